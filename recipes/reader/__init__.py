"""How the bundled reader is trained."""
