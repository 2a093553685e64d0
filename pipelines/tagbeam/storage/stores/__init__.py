"""The `Store` interface, and an implementation for each kind of store."""
