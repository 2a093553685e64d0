"""The splitter. It has no word list or rule for one language: the model stands in for both."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hmmcore.errors import InputError
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32
from hmmcore.model.model import Model
from hmmcore.model.parts.splitting import Splitting
from hmmcore.splitting.characters import (
    STOP,
    UNSPACED,
    Characters,
    characters_of,
)
from hmmcore.splitting.deciding.linear import Judge
from hmmcore.splitting.deciding.readings import WHOLE, RuleFinder
from hmmcore.splitting.deciding.room import rooms_for
from hmmcore.splitting.deciding.steps import cut_units, read_tokens
from hmmcore.splitting.given.words import Listed
from hmmcore.splitting.pieces import END, PROFILE, START
from hmmcore.splitting.proposing.habits import Habits
from hmmcore.splitting.proposing.units import SEVERAL_WORDS
from hmmcore.splitting.sections import SECTION, WINDOW, forced_cuts, joined, sections
from hmmcore.splitting.spelling_out import (
    Rules,
    spell_out,
    with_plain_spaces,
    without_broken_lines,
)
from hmmcore.text.batch import Batch
from hmmcore.text.places import Places, Texts

_MAX_BYTES = 2**30
# A BREAK at each end of a text, and the margins that they make.
_EDGES = 4
_NO_BREAKS = np.empty(0, np.int64)


class UnsegmentedError(InputError):
    """A script without spaces that the model does not know, at a byte `offset` and in a `text`."""

    offset = text = 0


class TooManyWordsError(InputError):
    """A text is past `Splitter.most_words`."""


class Splitter(NamedTuple):
    """Threads may share one. `listed` finds the words that stay whole, if the user gave any."""

    habits: Habits
    gaps: Judge
    ends: Judge
    readings: Judge
    finder: RuleFinder
    rules: Rules
    listed: Listed | None = None
    most_words: int = _MAX_BYTES

    @classmethod
    def of(cls, model: Model, whole: Collection[str] = ()) -> Splitter:
        made = cls.made(Habits.of(model.lexicon.words, model.lexicon.usual[:, 0]), model.splitting)
        return made._replace(listed=Listed.of(whole)) if whole else made

    @classmethod
    def untrained(cls, words: bytes = b"") -> Splitter:
        """From packed words alone, the most frequent first."""
        return cls.made(Habits.of(words, np.zeros(len(words), np.uint16)), Splitting.empty())

    @classmethod
    def made(cls, habits: Habits, learned: Splitting) -> Splitter:
        gaps, ends, readings = map(Judge.of, (learned.gaps, learned.ends, learned.readings))
        rules = learned.expansions
        return cls(habits, gaps, ends, readings, RuleFinder.of(rules), Rules.of(rules))

    def sentences(self, text: str, sentence_per_line: bool = False) -> list[list[str]]:
        return self.split(encoded(text), sentence_per_line).word_lists()

    def split(
        self,
        data: bytes,
        sentence_per_line: bool = False,
        breaks: Iterable[int] | None = None,
        strict: bool = True,
    ) -> Batch:
        """The sentences of valid UTF-8. Every visible character is in exactly one token.

        Args:
            breaks: its `forced_cuts`, if it is not one whole text.
            strict: whether to refuse a text that is mostly in a script that the model cannot split.
        """
        check_length(data)
        breaks = list(forced_cuts(data) if breaks is None else breaks)
        sentence_per_line = bool(sentence_per_line)  # Its kernels have `fixed_types`.
        if len(data) <= 2 * SECTION:
            return self._split(data, sentence_per_line, breaks, strict)
        parts, words = [], 0
        for start, end, inner in sections(data, breaks, sentence_per_line):
            part = self._split(data[start:end], sentence_per_line, inner, strict and not start)
            parts.append((start, end, part))
            if (words := words + part.word_count) > self.most_words:
                raise TooManyWordsError(
                    f"this text has more than {self.most_words:,} words, the limit. Split it."
                )
        return joined(data, parts, sentence_per_line)

    def _split(
        self, data: bytes, sentence_per_line: bool, breaks: Sequence[int], strict: bool
    ) -> Batch:
        habits, listed, breaks = self.habits, self.listed, () if sentence_per_line else breaks
        characters, room = rooms_for(len(data) + len(breaks) + _EDGES, habits.joins)
        text = characters_of(data, sentence_per_line, breaks, characters)
        cuts = np.array(breaks, np.int64) if breaks else _NO_BREAKS
        units, wraps, foreign = cut_units(as_array(data), text, cuts, habits, self.gaps, room)
        if listed:
            listed.keep_whole(data, text, room.units[:units], room.cuts)
        learned = habits, self.ends, self.finder, self.readings
        count, spaced = read_tokens(text, units, sentence_per_line, *learned, room)
        tokens, chosen = room.tokens[:count], room.chosen
        if foreign and strict:
            self._check_scripts(data, text, tokens)
        if listed:
            several = np.flatnonzero(chosen[:count] != WHOLE)
            chosen[
                several[listed.has(data, text, tokens[several, START], tokens[several, END])]
            ] = WHOLE
        batch = spell_out(data, text, tokens, room.ends, self.rules, chosen)
        if wraps:
            batch = without_broken_lines(batch, text, room.units[:units], room.lines[:wraps])
        if spaced:
            batch = with_plain_spaces(batch, text, room.units[:units][~room.cuts[:units], END])
        return batch

    def split_each(
        self, texts: Texts, sentence_per_line: bool, strict: bool = False
    ) -> tuple[Batch, Places]:
        """The sentences of many texts at once, each as if it were alone."""
        data, starts = texts
        long = np.flatnonzero(np.diff(starts) > WINDOW).tolist() if len(data) >= WINDOW else []
        breaks = [int(starts[n]) + cut for n in long for cut in forced_cuts(texts.text(n))]
        try:
            batch = self.split(data, sentence_per_line, breaks, strict)
        except UnsegmentedError as error:
            error.text = int(starts.searchsorted(error.offset, "right")) - 1
            raise
        return batch, Places.of(batch, starts)

    def _check_scripts(self, data: bytes, text: Characters, tokens: I32) -> None:
        """Refuse a text that is mostly unknown runs of a script that the model cannot split."""
        sizes, kinds = tokens[:, END] - tokens[:, START], text.kinds[tokens[:, START]].astype(int)
        foreign = (kinds >= UNSPACED) & (kinds < STOP) & (self.habits.scripts >> kinds & 1 == 0)
        refused = foreign & (sizes >= SEVERAL_WORDS) & (tokens[:, PROFILE] == 0)
        if 2 * sizes[refused].sum() > (sizes + (sizes > 0)).sum():
            offset = int(text.offsets[tokens[refused.argmax(), START]])
            example = data[offset : offset + 36].decode(errors="ignore").split()[0]
            error = UnsegmentedError(
                f"{example!r} is in a script written without spaces, which this model cannot "
                "split. Use a model of that language, or put spaces between the words."
            )
            error.offset = offset
            raise error


def check_length(data: bytes) -> None:
    if len(data) > _MAX_BYTES:
        raise InputError("this text is longer than 1 GB. Pass less at a time.")


def text_or_empty(text: Any) -> str:
    """pandas has NaN for a missing text."""
    return "" if text is None or (isinstance(text, float) and math.isnan(text)) else text


def encoded(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected a string of raw text, found {text!r:.60}.")
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f"character {error.start} is a lone surrogate. Decode the text with its own encoding."
        ) from None
