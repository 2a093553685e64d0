"""Whole documents for Python and Beam, with results that point back into their text."""
