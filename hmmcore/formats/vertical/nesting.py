"""Putting `<p>` and `<s>` among a file's own tags, so that all of them nest.

An inline element stays outside `<s>` if it holds whole sentences. One that reaches from the middle
of a sentence into the next is closed and opened again.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_OWN_ID = re.compile(r' (?:xml:)?id="[^"]*"')


class Within(NamedTuple):
    """Whether the file's own `<p>` and `<s>` are open."""

    paragraph: bool = False
    sentence: bool = False


class Mark(NamedTuple):
    """A tag, at a `place` in the text.

    Attributes:
        line: the tag as it is written.
        end: for an inline element's start, the position of its end among the marks.
        within: what holds after it, if it is a block's.
    """

    place: int
    line: str
    closes: bool
    end: int | None = None
    within: Within | None = None


class _Nester:
    def __init__(self, marks: Sequence[Mark], words: Sequence[int], starts: Sequence[int]) -> None:
        self._marks, self._words, self._starts = marks, words, set(starts)
        self._next, self._within = 0, Within()
        # The start tags of the open inline elements: those around sentences, and those inside.
        self._outer: list[Mark] = []
        self._inner: list[Mark] = []
        self._in_paragraph = self._in_sentence = False

    def place(self) -> int:
        """The word that the next tag goes before."""
        return self._words[self._next] if self._next < len(self._words) else -1

    def inside(self, until: int) -> str:
        """Pass the tags before that position, within a sentence."""
        marks, self._next = self._marks[self._next : until], until
        for mark in marks:
            if mark.closes:
                self._inner.pop()
            elif mark.end is not None:
                self._inner.append(mark)
        return "".join(mark.line for mark in marks)

    def at(self, word: int) -> int:
        """The position after the last tag that goes before this word."""
        until = self._next
        while until < len(self._words) and self._words[until] == word:
            until += 1
        return until

    def between(self, word: int, opens_paragraph: bool, is_last: bool) -> str:
        """All that goes between two sentences."""
        until = self.at(word)
        ends = (mark.end + 1 for mark in self._inner if mark.end is not None and mark.end < until)
        lines = [self.inside(next(ends, self._next))]
        lines += (self._marks[mark.end or 0].line for mark in reversed(self._inner))
        lines.append("</s>\n" * self._in_sentence)
        self._in_sentence = False
        lines += self._around(until, opens_paragraph, is_last)
        if not is_last:
            self._in_sentence = not self._within.sentence
            lines.append("<s>\n" * self._in_sentence)
            lines += (_OWN_ID.sub("", mark.line) for mark in self._inner)
        return "".join(lines) + self.inside(until)

    def _around(self, until: int, opens_paragraph: bool, is_last: bool) -> list[str]:
        """The tags that stand outside sentences, with `<p>` outside the inline ones."""
        lines = []
        while not self._inner:
            mark = self._marks[self._next] if self._next < until else None
            is_block = mark is not None and mark.within is not None
            if self._in_paragraph and (is_block or (opens_paragraph and not self._outer)):
                lines.append("</p>\n")
                self._in_paragraph = False
            is_settled = mark is None or (mark.end or 0) >= until
            if is_settled and not (
                self._in_paragraph or is_last or any(self._within) or self._outer
            ):
                lines.append("<p>\n")
                self._in_paragraph, opens_paragraph = True, False
            if mark is None or (mark.end is not None and self._words[mark.end] not in self._starts):
                break
            if mark.within is not None:
                self._within = mark.within
            elif mark.closes:
                self._outer.pop()
            elif mark.end is not None:
                self._outer.append(mark)
            lines.append(mark.line)
            self._next += 1
        return lines


def nested(
    marks: Sequence[Mark], words: Sequence[int], starts: Sequence[int], paragraphs: Sequence[bool]
) -> dict[int, str]:
    """The lines that go before each word, and after the last.

    Args:
        marks: a chunk's. The first and the last are blocks', though they may have no line.
        words: for each mark, the word that it goes before.
        starts, paragraphs: each sentence's first word, and whether a blank line is before it.
    """
    nester, lines = _Nester(marks, words, starts), {}
    for start, opens_paragraph in zip(starts, [*paragraphs, True], strict=True):
        while 0 <= (word := nester.place()) < start:
            lines[word] = nester.inside(nester.at(word))
        lines[start] = nester.between(start, opens_paragraph, start == starts[-1])
    return lines
