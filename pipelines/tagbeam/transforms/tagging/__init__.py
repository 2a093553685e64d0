"""The transforms that tag an element at a time."""
