"""Training in one process. The Beam pipeline runs the same steps, and gives the same bytes."""

import itertools
from collections.abc import Iterable, Sequence

from hmmcore.counts.counter import Counter
from hmmcore.counts.counts import Counts
from hmmcore.counts.untagged.counter import UntaggedCounter
from hmmcore.estimation.estimate import estimate
from hmmcore.model.model import Model
from hmmcore.settings import Settings
from hmmcore.splitting.rough import Untagged, rough_batches, size_of
from hmmcore.text.lists import TaggedWord, tagged_batch_of

_SENTENCES_AT_ONCE = 4096
_UNTAGGED_AT_ONCE = 1 << 18


def train(
    sentences: Iterable[Sequence[TaggedWord]],
    settings: Settings | None = None,
    untagged: Iterable[Untagged] | None = None,
) -> Model:
    """A model of sentences of (word, tag) or (word, tag, layers), which are read once.

    `untagged` has strings of raw text or lists of words, from which it learns about rare words.
    """
    settings = settings or Settings()
    if isinstance(untagged, str | bytes):
        raise TypeError("`untagged` takes several texts, not one string or a path. Pass [text].")
    if untagged is not None:
        settings.check_untagged()
    counter, remaining, done = Counter(), iter(sentences), 0
    while some := list(itertools.islice(remaining, _SENTENCES_AT_ONCE)):
        counter.add(tagged_batch_of(some, done))
        done += len(some)
    parts = [counter.counts(), *([] if untagged is None else [_untagged_counts(untagged)])]
    return estimate(Counts.merge(parts), settings)


def _untagged_counts(items: Iterable[Untagged]) -> Counts:
    counter, size = UntaggedCounter(), 0

    def group(item: Untagged) -> int:
        nonlocal size
        size += size_of(item)
        return size // _UNTAGGED_AT_ONCE

    for _, some in itertools.groupby(items, group):
        for batch in rough_batches(some):
            counter.add(batch)
    return counter.counts()
