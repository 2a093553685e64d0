"""The Beam counters that the transforms report, in the namespace `tagbeam`."""

from collections.abc import Callable

from apache_beam.metrics import Metrics

from hmmcore.corpus.chunk import Reject
from hmmcore.text.results import Tally

NAMESPACE = "tagbeam"

WORDS = Metrics.counter(NAMESPACE, "words")
SENTENCES = Metrics.counter(NAMESPACE, "sentences")
UNKNOWN_WORDS = Metrics.counter(NAMESPACE, "unknown_words")
REJECTS = Metrics.counter(NAMESPACE, "rejects")


def counting_rejects(write: Callable[[Reject], object]) -> Callable[[Reject], object]:
    def counted(reject: Reject) -> object:
        REJECTS.inc()
        return write(reject)

    return counted


def report(tally: Tally) -> None:
    WORDS.inc(tally.words)
    SENTENCES.inc(tally.sentences)
    UNKNOWN_WORDS.inc(tally.unknown)
