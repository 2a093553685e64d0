"""Real corpora and their models, which a test process trains once."""

from functools import cache, partial

from hmmcore import Settings
from hmmcore.corpus.reading import read_chunks
from hmmcore.counts.counter import Counter
from hmmcore.estimation.estimate import estimate
from hmmcore.formats import ReadOptions


def batches(corpora, name, column=None):
    (path,) = corpora.glob(f"{name}.*")
    options = ReadOptions(tag_column=column, layers=() if column else "all")
    chunks = read_chunks(partial(open, path, "rb"), str(path), options, gold=True)
    return [chunk.batch() for chunk in chunks]


def trained(corpora, name, column=None, **settings):
    return _trained(corpora, name, column, **settings)


@cache
def _trained(corpora, name, column, **settings):
    counter = Counter()
    for batch in batches(corpora, f"{name}-train", column):
        counter.add(batch)
    return estimate(counter.counts(), Settings(**settings))
