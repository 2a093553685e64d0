"""Which of the words that were found in a text stand for which gold words.

This follows the CoNLL 2018 shared task, whose scorer is Universal Dependencies' official one. Words
match by their place. Where either side has a multiword token, they match by spelling instead.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Word(NamedTuple):
    """`start` and `end` are its token's. `form` is in small letters."""

    start: int
    end: int
    is_part: bool
    form: str


def aligned(gold: Sequence[Word], found: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """The positions of each pair."""
    left = right = 0
    while left < len(gold) and right < len(found):
        ours, theirs = gold[left], found[right]
        if ours.is_part or theirs.is_part:
            reach = ours.end if ours.is_part else theirs.end
            left += not ours.is_part and ours.start < theirs.start
            right += not theirs.is_part and theirs.start < ours.start
            left_end, right_end = _stretch_end(gold, found, left, right, reach)
            for one, other in _in_common(gold[left:left_end], found[right:right_end]):
                yield left + one, right + other
            left, right = left_end, right_end
        elif ours[:2] == theirs[:2]:
            yield left, right
            left, right = left + 1, right + 1
        elif ours.start <= theirs.start:
            left += 1
        else:
            right += 1


def _stretch_end(
    gold: Sequence[Word], found: Sequence[Word], left: int, right: int, reach: int
) -> tuple[int, int]:
    """Go on through both sides as far as `reach`, which each multiword token on the way extends."""

    def within(words: Sequence[Word], at: int) -> bool:
        if at == len(words):
            return False
        return words[at].start < reach if words[at].is_part else words[at].end <= reach

    while within(gold, left) or within(found, right):
        if right == len(found) or (left < len(gold) and gold[left].start <= found[right].start):
            word, left = gold[left], left + 1
        else:
            word, right = found[right], right + 1
        reach = max(reach, word.end) if word.is_part else reach
    return left, right


def _in_common(gold: Sequence[Word], found: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence of their forms."""
    longest = [[0] * (len(found) + 1) for _ in range(len(gold) + 1)]
    for left in reversed(range(len(gold))):
        row, below = longest[left : left + 2]
        for right in reversed(range(len(found))):
            same = gold[left].form == found[right].form
            row[right] = max(below[right + 1] + same, below[right], row[right + 1])
    left = right = 0
    while left < len(gold) and right < len(found):
        if gold[left].form == found[right].form:
            yield left, right
            left, right = left + 1, right + 1
        elif longest[left][right] == longest[left + 1][right]:
            left += 1
        else:
            right += 1
