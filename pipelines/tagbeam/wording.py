"""Phrases that messages share."""

import re
from collections.abc import Sequence

_NAMED = 5
# What a message quotes is the user's own text, so it is matched only to be passed over.
_ARGUMENT = re.compile(
    r"""(?<!\w)(?:'[^'\n]*'|"[^"\n]*")|"""
    "`((?:untagged_)?(?:format|encoding|field)|tag_column|separator|sentence_per_line|tags_field"
    "|output_format|confidence|n_best|preset|whole_words|ending_length|strategy|raw|layers"
    "|untagged)(?:=([^`]+))?`"
)


def some_of(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
    return ", ".join(names[:_NAMED]) + more


def flag(name: str, value: object) -> str:
    """How a command is given an argument's value."""
    spelt = f"--{name.replace('_', '-')}"
    if value is None or value is False:
        return f"no {spelt}"
    if isinstance(value, tuple):
        value = ",".join(value) or "''"
    return spelt if value is True else f"{spelt} {value}"


def as_flags(message: str) -> str:
    """The core's message for a command's user: `tag_column='xpos'` becomes --tag-column xpos."""

    def replacement(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        return flag(found[1], re.sub(r"'([\w.-]+)'", r"\1", found[2]) if found[2] else True)

    return _ARGUMENT.sub(replacement, message)


def about_untagged(message: str) -> str:
    """A reader's message, naming the arguments that a job has for its untagged text."""
    return re.sub("`(?=(?:format|encoding|field)[`=])", "`untagged_", message)
