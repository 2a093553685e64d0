"""Bytes on a disk: our container, compression, and writing that a crash cannot spoil."""
