"""The page generator. Its pages train the bundled reader, and are rehearsed while adapting."""
