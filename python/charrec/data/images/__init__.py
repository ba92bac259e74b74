"""Image files, folders of them, and images made from fonts."""
