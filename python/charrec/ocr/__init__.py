"""From pixels to values: detect, recognise, decode and calibrate. Each stage works alone."""
