"""Making room for new members in a line of JSON, while the others keep their bytes."""

import json
import re
from collections.abc import Collection, Iterator

_SPACE = re.compile(r"[ \t\r\n]*")
value_at = json.JSONDecoder().raw_decode


def without(line: str, keys: Collection[str]) -> tuple[str, str]:
    """A valid object's line before and after the last of these members, with all of them gone.

    The first part ends where a member can start, and the second goes on after one.
    """
    before, copied, resume = "", 0, 0
    for key, start, end, following in _members(line):
        if key in keys:
            before += line[copied:start]
            copied, resume = following, end
    return before, line[resume:]


def _members(line: str) -> Iterator[tuple[str, int, int, int]]:
    """Each member's key, start and end, and the start of the next."""
    at = _skip(line, line.index("{") + 1)
    while line[at] == '"':
        key, colon = value_at(line, at)
        _, end = value_at(line, _skip(line, _skip(line, colon) + 1))
        following = _skip(line, end)
        if line[following] == ",":
            following = _skip(line, following + 1)
        yield key, at, end, following
        at = following


def _skip(line: str, at: int) -> int:
    space = _SPACE.match(line, at)
    return space.end() if space else at
