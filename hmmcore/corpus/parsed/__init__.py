"""The files that a library parses, and that are therefore not cut as bytes: tables and XML."""
