"""One interface timed on one thread, start-up aside. speed.py runs each in a process of its own.

    python benchmarks/interfaces.py TIMER MODEL_OR_CORPUS TEXT

It prints the best of a few runs in seconds. Each run of ours has a new tagger, so none gains from
the words that an earlier one met.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import corpora

from hmmcore import Model, Tagger
from hmmcore.corpus.reading import read_chunks
from hmmcore.counts.condensing import condense
from hmmcore.counts.counter import Counter
from hmmcore.counts.table import WORDS
from hmmcore.estimation.splitting.fit import fit_splitting
from hmmcore.estimation.words.lexicon import in_model_order, whole_lexicon, word_totals
from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions
from hmmcore.tagging.chunks import ChunkTagger
from tagbeam.inputs.matching import match_inputs
from tagbeam.work.shards import Piece
from tagbeam.work.tag_loop import tag_chunks

RUNS = 5
SENTENCE_WORDS, CALLS = 20, 20_000
# Prepares one run, and returns the part to time.
Timer = Callable[[], Callable[[], object]]


def _lists(text: Path) -> list[list[str]]:
    return [line.split("\t") for line in text.read_text("utf-8").splitlines()]


def rustling(corpus: str, text: Path) -> Timer:
    """`corpus` is a file, with `:xpos` after it for that column."""
    from peers import fit_rustling

    path, _, column = corpus.partition(":")
    peer = fit_rustling(corpora.read(Path(path), column or None))
    return partial(partial, peer.predict, _lists(text))


def predict(model: str, text: Path) -> Timer:
    sentences = _lists(text)
    return lambda: partial(Tagger.load(model).predict, sentences)


def tag(model: str, text: Path) -> Timer:
    """The text cut into sentences of SENTENCE_WORDS, a call for each."""
    words = [word for sentence in _lists(text) for word in sentence]
    sentences = [words[at : at + SENTENCE_WORDS] for at in range(0, len(words), SENTENCE_WORDS)]

    def run(tagger: Tagger) -> None:
        for sentence in sentences:
            tagger.tag(sentence)

    return lambda: partial(run, Tagger.load(model))


def file(model: str, text: Path, confidence: bool = False, layers: str = "") -> Timer:
    def run(tagger: Tagger) -> None:
        with text.with_suffix(".out").open("wb") as output:
            chunks = Piece(*match_inputs(text)).chunks(ReadOptions(), writing)
            tag_chunks(chunks, ChunkTagger(tagger, writing), output.write)

    def prepare() -> Callable[[], None]:
        text.with_suffix(".out").unlink(missing_ok=True)
        tagger = Tagger.load(model)
        tagger.warm_up()
        return partial(run, tagger)

    writing = WriteOptions(confidence=confidence, layers=layers)
    return prepare


def confidence(model: str, text: Path) -> Timer:
    return file(model, text, confidence=True)


def layers(model: str, text: Path) -> Timer:
    return file(model, text, layers="all")


def _column(text: Path) -> object:
    import pyarrow.parquet

    return pyarrow.parquet.read_table(text)["text"]


def annotate_table(model: str, text: Path) -> Timer:
    def prepare() -> Callable[[], object]:
        tagger = Tagger.load(model)
        tagger.warm_up()
        return partial(tagger.annotate_table, texts)

    texts = _column(text)
    return prepare


def annotate(model: str, text: Path) -> Timer:
    """CALLS different texts, a call for each."""

    def run(tagger: Tagger) -> None:
        for each in texts:
            tagger.annotate(each)

    texts = _column(text)[:CALLS].to_pylist()
    return lambda: partial(run, Tagger.load(model))


def load(model: str, _: Path) -> Timer:
    return lambda: lambda: Tagger(Model.load(model))


def count(_: str, text: Path) -> Timer:
    def run() -> None:
        counter = Counter()
        for chunk in read_chunks(partial(open, text, "rb"), text.name, ReadOptions(), gold=True):
            counter.add(chunk.batch())
        counter.counts()

    return lambda: run


def learn_to_split(_: str, text: Path) -> Timer:
    counter = Counter()
    for chunk in read_chunks(partial(open, text, "rb"), text.name, ReadOptions(), gold=True):
        counter.add(chunk.batch())
    sample, counts = counter.counts().sample, in_model_order(condense(counter.counts()))
    totals = word_totals(counts.table(WORDS), counts.word_count)
    return lambda: partial(fit_splitting, sample, whole_lexicon(counts), totals)


def beam(model: str, text: Path) -> Timer:
    """A sentence an element. A `model` of `identity` puts an identity `Map` in our place."""
    import apache_beam as beam

    from tagbeam.runner.runner import Runner
    from tagbeam.transforms import TagSentences

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        step = beam.Map(lambda words: words) if model == "identity" else TagSentences(model)
        lines = pipeline | beam.io.ReadFromText(str(text))
        return lines | beam.Map(str.split) | step | beam.combiners.Count.Globally()

    return lambda: partial(Runner(["--direct_num_workers=1"]).run, build)


TIMERS = {
    timer.__name__: timer
    for timer in (
        rustling,
        predict,
        annotate,
        annotate_table,
        tag,
        file,
        confidence,
        layers,
        load,
        count,
        learn_to_split,
        beam,
    )
}


def best_time(timer: Timer) -> float:
    times = []
    for _ in range(RUNS):
        run = timer()
        started = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - started)
        del result
    return min(times)


if __name__ == "__main__":
    print(best_time(TIMERS[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))))
