"""One interface timed on one thread, start-up aside. speed.py runs each in a process of its own.

    python benchmarks/interfaces.py TIMER MODEL_OR_CORPUS TEXT

It prints the best of a few runs in seconds. Each run of ours has a new tagger, so none gains from
the words that an earlier one met. Only Beam's workers keep theirs.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from pathlib import Path

import corpora

from hmmcore import Tagger
from hmmcore.formats import ReadOptions
from hmmcore.formats.options import WriteOptions
from hmmcore.tagging.chunks import ChunkTagger
from tagbeam.inputs.matching import match_inputs
from tagbeam.work.shards import Piece
from tagbeam.work.tag_loop import tag_chunks

RUNS, ENOUGH_SECONDS = 5, 2
SENTENCE_WORDS = 20
# Prepares one run, and returns the part to time.
Timer = Callable[[], Callable[[], object]]


def _lists(text: Path) -> list[list[str]]:
    return [line.split("\t") for line in text.read_text("utf-8").splitlines()]


def rustling(corpus: str, text: Path) -> Timer:
    from peers import fit_rustling

    return partial(partial, fit_rustling(corpora.read(Path(corpus))).predict, _lists(text))


def udpipe(treebank: str, text: Path) -> Timer:
    """`treebank` is the corpora's folder and a name. More training would not make it quicker."""
    from udpipe_peer import udpipe_tagger

    tag = udpipe_tagger(Path(treebank).parent, Path(treebank).name, "tokenize", passes=1)
    return partial(partial, tag, text.read_text("utf-8"))


def spacy(treebank: str, text: Path) -> Timer:
    from spacy_peer import spacy_pipeline

    paragraphs = text.read_text("utf-8").split("\n\n")
    load = partial(spacy_pipeline, Path(treebank).parent, Path(treebank).name)
    return lambda: partial(list, load().pipe(paragraphs))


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
    """A call for each text."""

    def run(tagger: Tagger) -> None:
        for each in texts:
            tagger.annotate(each)

    texts = _column(text).to_pylist()
    return lambda: partial(run, Tagger.load(model))


def _in_beam(read: Callable[[], object], step: Callable[[], object]) -> Timer:
    """An element is a sentence or a text, from a file to a count, on one worker."""
    import apache_beam as beam

    from tagbeam.runner.runner import Runner

    def build(pipeline: beam.Pipeline) -> beam.PCollection:
        return pipeline | read() | step() | beam.combiners.Count.Globally()

    return lambda: partial(Runner(["--direct_num_workers=1"]).run, build)


def tag_sentences(model: str, text: Path) -> Timer:
    import apache_beam as beam

    from tagbeam.transforms import TagSentences

    return _in_beam(
        lambda: beam.io.ReadFromText(str(text)), lambda: beam.Map(str.split) | TagSentences(model)
    )


def annotate_text(model: str, text: Path) -> Timer:
    import apache_beam as beam

    from tagbeam.transforms import AnnotateText

    return _in_beam(
        lambda: beam.io.ReadFromParquet(str(text), columns=["text"]),
        lambda: beam.Map(itemgetter("text")) | AnnotateText(model),
    )


def best_time(timer: Timer) -> float:
    times: list[float] = []
    while len(times) < RUNS and (len(times) < 2 or sum(times) < ENOUGH_SECONDS):
        run = timer()
        started = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - started)
        del result
    return min(times)


if __name__ == "__main__":
    print(best_time(globals()[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))))
