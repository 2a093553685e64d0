"""The file formats. `choosing.py` has their table."""

from hmmcore.formats.options import ReadOptions

__all__ = ["ReadOptions"]
