"""Time whole documents with every layer beside rustling's HMM, and weigh large files.

    python benchmarks/documents.py CORPORA [--megabytes 1000]

The texts are the untagged English books and news. The large files take twice their size of $TMPDIR.
"""

import argparse
import itertools
import re
import shutil
import tempfile
from collections.abc import Callable
from html import escape
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import add_folder_argument, path_of
from interfaces import CALLS
from processes import run
from speed import Bench, show, show_rate

from hmmcore import Tagger
from hmmcore.files.zstandard import zstd

_WORDS = 3_000_000
_SIZES = {"20 words": 20, "100,000 words": 100_000}


def documents_of(words: list[str], size: int) -> list[str]:
    """Words keep the white space after them."""
    return ["".join(words[at : at + size]).rstrip() for at in range(0, len(words), size)]


def write_parquet(path: Path, texts: list[str], size: int) -> None:
    """In one row group, for as long as pyarrow lets it grow."""
    column = pa.array(texts)
    copies = pa.chunked_array([column] * -(-size // column.nbytes))
    table = pa.table({"text": copies[: len(column) * size // column.nbytes]})
    pq.write_table(table, path, compression="none", use_dictionary=False, row_group_size=1 << 26)


def write_xml(path: Path, texts: list[str], size: int) -> None:
    paragraphs = (
        f'<p n="{n}">{escape(text)} <hi>{n}</hi></p>\n'
        for n, text in enumerate(itertools.cycle(texts))
    )
    with path.open("wb") as file:
        file.write(b"<TEI><text><body>\n")
        while file.tell() < size:
            file.write("".join(itertools.islice(paragraphs, 1000)).encode())
        file.write(b"</body></text></TEI>\n")


def weigh(
    bench: Bench,
    name: str,
    write: Callable[[Path, list[str], int], None],
    texts: list[str],
    size: int,
) -> None:
    path, output = bench.folder / name, bench.folder / "tagged"
    for part in (size // 10, size):
        write(path, texts, part)
        cost, _ = run("tag", path, "-m", bench.model, "--layers", "all", "-o", output)
        show(
            f"`tagbeam tag -o`, {path.stat().st_size / 1e6:,.0f} MB of `{name}`",
            f"{cost.wall:.0f} s",
            "",
            cost,
        )
        shutil.rmtree(output)
    path.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_folder_argument(parser)
    parser.add_argument("--megabytes", type=int, default=1000, help="the large files' size")
    arguments = parser.parse_args()
    corpora, words = arguments.corpora, []
    for name in ("books", "news"):
        text = zstd.decompress((corpora / f"untagged/en/{name}.txt.zst").read_bytes()).decode()
        words += re.findall(r"[^\s\x00-\x1f]+[ \n]*", text)[: _WORDS // 2]

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(
            corpora,
            Path(folder),
            *(path_of(corpora, f"{name}-train") for name in ("en_ewt", "brown")),
        )
        jobs, counts = {"rustling `predict`": ("rustling", bench.training)}, [bench.words]
        for name, size in _SIZES.items():
            texts, path = documents_of(words, size), bench.folder / f"{size}.parquet"
            pq.write_table(pa.table({"id": range(len(texts)), "text": texts}), path)
            jobs[f"`annotate_table`, {name}"] = "annotate_table", bench.model, path
            jobs[f"Parquet to Parquet, {name}"] = "layers", bench.model, path
            counts += [len(Tagger.load(bench.model).annotate_table(texts))] * 2
        *rates, (rate, cost) = bench.in_turns(
            *jobs.values(), ("annotate", bench.model, bench.folder / "20.parquet")
        )
        print("\n| Interface | Result | Ratio | Peak MB |\n|---|---|---|---|")
        for name, count, timed in zip(jobs, counts, rates, strict=True):
            show_rate(name, timed[0] * count / bench.words, timed[1], rates[0][0], "R")
        show("`annotate`, 20 words", f"{bench.words / rate / CALLS * 1e6:.0f} µs a call", "", cost)
        if arguments.megabytes:
            texts = documents_of(words, 60)
            weigh(bench, "x.parquet", write_parquet, texts, arguments.megabytes * 10**6)
            weigh(bench, "x.xml", write_xml, texts, arguments.megabytes * 10**6)


if __name__ == "__main__":
    main()
