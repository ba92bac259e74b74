"""The kinds of page. A layout is a function from an `Author` to a `Scene`."""
