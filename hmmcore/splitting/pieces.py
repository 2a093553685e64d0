"""Stretches of a text, as the rows of an array.

A text is first cut into *units*, which no token divides: a run of letters or of digits, a mark, or
a letter of a script without spaces. Units are then joined into *tokens*. Both are pieces.
"""

import numpy as np

from hmmcore.kernels.compiled import I32, inlined
from hmmcore.kernels.intrinsics import item, pick, put
from hmmcore.splitting.characters import SPACE, STOP, Characters

#: The columns: its first character, the one after its last, its `spelling_key`, that key's profile
#: among the `Habits`, and its shape. The lowest bit of the shape says that a space follows.
START, END, KEY, PROFILE, SHAPE = range(5)
WIDTH = 5
#: A break between paragraphs is this many blank rows, of shape 0, so that no feature sees past it.
MARGIN = 2


def room_for(pieces: int) -> I32:
    return np.empty((pieces, WIDTH), np.int32)


@inlined
def cell(pieces: I32, row: int, column: int) -> int:
    value: int = item(pieces, row * WIDTH + column)
    return value


@inlined
def is_blank(pieces: I32, row: int) -> bool:
    return cell(pieces, row, SHAPE) == 0


@inlined
def sort_of(text: Characters, at: int) -> int:
    """A letter's or a digit's kind, or which mark it is."""
    kind = item(text.kinds, at)
    sort: int = pick(kind < STOP, kind, item(text.codes, at) + STOP)
    return sort


@inlined
def add_piece(
    text: Characters, start: int, end: int, key: int, profile: int, pieces: I32, row: int
) -> None:
    kinds = text.kinds
    ending = item(kinds, end - 1) << 5 | pick(end - start > 1, item(kinds, start + 1), 0)
    put(pieces, row * WIDTH + START, start)
    put(pieces, row * WIDTH + END, end)
    put(pieces, row * WIDTH + KEY, key)
    put(pieces, row * WIDTH + PROFILE, profile)
    shape = sort_of(text, start) << 10 | ending
    put(pieces, row * WIDTH + SHAPE, shape << 1 | (item(kinds, end) == SPACE))


@inlined
def add_blank(at: int, pieces: I32, row: int) -> None:
    for column in range(WIDTH):
        put(pieces, row * WIDTH + column, pick(column <= END, at, 0))
