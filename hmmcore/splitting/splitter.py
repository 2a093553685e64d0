"""The splitter. It has no word list or rule for one language: the lexicon stands in for both."""

from typing import NamedTuple

import numpy as np

from hmmcore.errors import InputError
from hmmcore.splitting.characters import characters_of
from hmmcore.splitting.habits import Habits
from hmmcore.splitting.sentences import split
from hmmcore.text.batch import Batch, Tokens

_MAX_BYTES = 2**31 - 2


class UnsegmentedError(InputError):
    """Text in a script that has no spaces, at a byte `offset`."""

    offset = 0


class Splitter(NamedTuple):
    """Threads may share one."""

    habits: Habits

    @classmethod
    def of(cls, lexicon: bytes) -> "Splitter":
        """From a corpus's packed words, the most frequent first."""
        return cls(Habits.of(lexicon))

    def sentences(self, text: str, sentence_per_line: bool = False) -> list[list[str]]:
        if not isinstance(text, str):
            raise TypeError(f"expected a string of raw text, found {text!r:.60}.")
        try:
            return self.split(text.encode(), sentence_per_line).word_lists()
        except UnicodeEncodeError as error:
            raise InputError(
                f"character {error.start} is a lone surrogate. "
                "Decode the text with its own encoding."
            ) from None

    def split(self, data: bytes, sentence_per_line: bool = False) -> Batch:
        """The sentences of valid UTF-8. Every visible character is in exactly one word."""
        if len(data) > _MAX_BYTES:
            raise InputError("this text is longer than 2 GB. Pass less at a time.")
        text = characters_of(data, sentence_per_line)
        words = np.empty((len(text.kinds), 2), np.int32)
        sentences = np.zeros(len(text.kinds) + 1, np.int32)
        count, ends, unsegmented = split(text, self.habits, sentence_per_line, words, sentences)
        if unsegmented >= 0:
            example = data[unsegmented : unsegmented + 36].decode(errors="ignore").split()[0]
            error = UnsegmentedError(
                f"{example!r} is in a script written without spaces, so it needs segmenting first. "
                "Put spaces between its words with a word segmenter for the language."
            )
            error.offset = unsegmented
            raise error
        tokens = Tokens.apart(words[:count])
        tokens.glued[:-1] = tokens.spans[:-1, 1] == tokens.spans[1:, 0]
        return Batch(data, tokens.spans, sentences[: ends + 1], tokens=tokens)
