"""Real corpora and their models, which a test process trains once."""

from functools import cache, partial

from hmmcore import Settings
from hmmcore.corpus.reading import read_chunks
from hmmcore.counts.counter import Counter
from hmmcore.counts.counts import Counts
from hmmcore.counts.untagged.counter import UntaggedCounter
from hmmcore.estimation.estimate import estimate
from hmmcore.formats import ReadOptions


def batches(corpora, name, column=None):
    (path,) = corpora.glob(f"{name}.*")
    options = ReadOptions(tag_column=column, layers=() if column else "all")
    chunks = read_chunks(partial(open, path, "rb"), str(path), options, gold=True)
    return [chunk.batch() for chunk in chunks]


def trained(corpora, name, column=None, untagged=None, **settings):
    return _trained(corpora, name, column, untagged, **settings)


@cache
def _trained(corpora, name, column, untagged, **settings):
    counter, more = Counter(), UntaggedCounter()
    for batch in batches(corpora, f"{name}-train", column):
        counter.add(batch)
    for path in corpora.glob(untagged) if untagged else ():
        for chunk in read_chunks(partial(open, path, "rb"), str(path), ReadOptions(), gold=False):
            for batch in chunk.rough_batches(None):
                more.add(batch)
    return estimate(Counts.merge([counter.counts(), more.counts()]), Settings(**settings))
