"""Tagging from chunks to an open file: the one loop behind every job that writes tagged text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from hmmcore.reading import Chunk, Reject
from hmmcore.tagger import Tagger


@dataclass(frozen=True)
class Tally:
    """How much text was tagged."""

    words: int = 0
    sentences: int = 0
    unknown: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.words + other.words, self.sentences + other.sentences, self.unknown + other.unknown
        )


def tag_chunks(
    chunks: Iterable[Chunk],
    tagger: Tagger,
    write: Callable[[bytes], object],
    reject: Callable[[Reject], object] | None = None,
) -> Tally:
    """With `reject`, a bad record goes there and is left out. Otherwise it raises an InputError."""
    tally = Tally()
    for chunk in chunks:
        for tagged in chunk.tagged_parts(tagger, reject):
            write(tagged.data)
            tally += Tally(tagged.words, tagged.sentences, tagged.unknown)
    return tally
