"""The Beam counters that the transforms report, in the namespace `tagbeam`."""

from apache_beam.metrics import Metrics

from tagbeam.tagging import Tally

NAMESPACE = "tagbeam"

WORDS = Metrics.counter(NAMESPACE, "words")
SENTENCES = Metrics.counter(NAMESPACE, "sentences")
UNKNOWN_WORDS = Metrics.counter(NAMESPACE, "unknown_words")
REJECTS = Metrics.counter(NAMESPACE, "rejects")


def report(tally: Tally) -> None:
    WORDS.inc(tally.words)
    SENTENCES.inc(tally.sentences)
    UNKNOWN_WORDS.inc(tally.unknown)
