"""Phrases that messages share."""

from collections.abc import Sequence

_NAMED = 5


def some_of(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
    return ", ".join(names[:_NAMED]) + more
