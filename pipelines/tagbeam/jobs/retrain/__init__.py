"""The nightly job, which starts in `night.py`."""
