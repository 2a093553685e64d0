"""Phrases that messages share."""

import re
from collections.abc import Sequence

_NAMED = 5
_ARGUMENT = re.compile(
    "`(format|encoding|tag_column|separator|sentence_per_line|field|tags_field|output_format"
    "|confidence|n_best|preset|whole_words|ending_length|strategy)(?:=([^`]+))?`"
)


def some_of(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
    return ", ".join(names[:_NAMED]) + more


def as_flags(message: str) -> str:
    """The core's message for a command's user: `tag_column='xpos'` becomes --tag-column xpos."""

    def flag(found: re.Match[str]) -> str:
        value = re.sub(r"'([\w.-]+)'", r"\1", found[2] or "").replace("True", "")
        return f"--{found[1].replace('_', '-')} {value}".rstrip()

    return _ARGUMENT.sub(flag, message)
