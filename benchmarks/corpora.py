"""Real corpora as Python lists, for the benchmarks and the peers."""

import argparse
import gzip
import os
import re
from functools import partial
from itertools import pairwise
from pathlib import Path

from hmmcore.corpus.reading import read_chunks
from hmmcore.formats import ReadOptions
from hmmcore.splitting.given.running import running_text

#: Where the peers that are slow to train keep their models.
CACHE = Path.home() / ".cache" / "tagbeam-benchmarks"
Tagged = list[list[tuple[str, str]]]


def add_folder_argument(parser: argparse.ArgumentParser) -> None:
    default = os.environ.get("TAGBEAM_CORPORA")
    parser.add_argument(
        "corpora",
        type=Path,
        nargs="?" if default else None,
        default=default,
        help="a folder of files such as en_ewt-train.conllu.gz (default: $TAGBEAM_CORPORA)",
    )


def path_of(folder: Path, name: str) -> Path:
    """The file for a name such as `en_ewt-train`."""
    found = sorted(folder.glob(f"{name}.*"))
    if not found:
        raise SystemExit(f"{folder} has no file named {name}.*")
    return found[0]


def read(path: Path, column: str | None = None) -> Tagged:
    sentences: Tagged = []
    options = ReadOptions(tag_column=column)
    for chunk in read_chunks(partial(open, path, "rb"), str(path), options, gold=True):
        batch = chunk.batch()
        words, tags = (
            [batch.data[start:end].decode() for start, end in spans.tolist()]
            for spans in (batch.words, batch.tags)
        )
        pairs = list(zip(words, tags, strict=True))
        sentences += [pairs[first:last] for first, last in pairwise(batch.sentences.tolist())]
    return sentences


def text_of(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def raw_text_of(path: Path) -> bytes:
    chunks = read_chunks(lambda: path.open("rb"), path.name, ReadOptions(), gold=True, size=1 << 30)
    (chunk,) = chunks
    return running_text(chunk.batch()).data.rstrip() + b"\n"


def load(folder: Path, corpus: str, split: str) -> Tagged:
    """`corpus` is a name such as `brown`, or `en_ewt:xpos` for a CoNLL-U file's XPOS tags."""
    name, _, column = corpus.partition(":")
    return read(path_of(folder, f"{name}-{split}"), column or None)


def names_in(folder: Path, split: str) -> list[str]:
    """The corpora that have a training file and this split. English-EWT counts twice."""
    trained = sorted({path.name.split("-train.")[0] for path in folder.glob("*-train.*")})
    names = [name for name in trained if any(folder.glob(f"{name}-{split}.*"))]
    return sorted(names + ["en_ewt:xpos"] * ("en_ewt" in names))


def with_features(folder: Path) -> list[str]:
    """The treebanks with a layer of them. Thai and Chinese words have one only now and then."""
    names = []
    for path in sorted(folder.glob("*-test.conllu*")):
        values = re.findall(r"(?m)^\d+(?:\t[^\t]*){4}\t([^\t]*)", text_of(path))
        names += [path.name.split("-")[0]] * (values.count("_") < 0.7 * len(values))
    return names


def words_of(sentences: Tagged) -> list[list[str]]:
    return [[word for word, _ in sentence] for sentence in sentences]


def tags_of(sentences: Tagged) -> list[list[str]]:
    return [[tag for _, tag in sentence] for sentence in sentences]
