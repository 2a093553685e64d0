"""Training in one process. The Beam pipeline runs the same steps, and gives the same bytes."""

import itertools
from collections.abc import Iterable, Sequence

from hmmcore.counts.counter import Counter
from hmmcore.estimation.estimate import estimate
from hmmcore.model.model import Model
from hmmcore.settings import Settings
from hmmcore.text.lists import TaggedWord, tagged_batch_of

_SENTENCES_AT_ONCE = 4096


def train(sentences: Iterable[Sequence[TaggedWord]], settings: Settings | None = None) -> Model:
    """A model of sentences of (word, tag) or (word, tag, layers), which are read once."""
    counter, remaining, done = Counter(), iter(sentences), 0
    while some := list(itertools.islice(remaining, _SENTENCES_AT_ONCE)):
        counter.add(tagged_batch_of(some, done))
        done += len(some)
    return estimate(counter.counts(), settings or Settings())
