"""Generated pages with their text and boxes, to train the reader and to test it."""
