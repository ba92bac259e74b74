"""What was read, from a whole page down to one character."""
