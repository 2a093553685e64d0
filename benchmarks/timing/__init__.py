"""The tables of speed.py, one a file."""
