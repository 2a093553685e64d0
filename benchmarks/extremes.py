"""Inputs of awkward shapes: a pipe, one large gzip file, many small files, and thousands of tags.

python benchmarks/extremes.py CORPORA [--words 50M]
"""

import argparse
import gzip
import shutil
import tempfile
from pathlib import Path

from corpora import add_folder_argument, load, path_of
from processes import Cost, run, run_python
from synthetic import Language, amount, write_corpus

_FILES, _WORDS_A_FILE = 20_000, 250
_PIPE = """
import subprocess, sys
text = subprocess.Popen(["cat", sys.argv[1]], stdout=subprocess.PIPE).stdout
command = [sys.executable, "-m", "tagbeam", "tag", "-", "--format", "tokens", "-m", sys.argv[2]]
subprocess.run(command, stdin=text, stdout=subprocess.DEVNULL, check=True)
"""


def show(name: str, words: int, cost: Cost) -> None:
    rate = f"{words / cost.wall / 1e6:.2f}"
    print(f"| {name} | {words:,} | {cost.wall:.1f} | {rate} | {cost.peak_megabytes:.0f} |")


def shapes(source: Path, folder: Path, words: int) -> None:
    language, model = Language.load(source), folder / "model.hmm"
    run("train", source, "-o", model)
    (text,) = write_corpus(language, folder, words, format="tokens")
    show("`tag -`, from a pipe", words, run_python("-c", _PIPE, text, model)[0])
    with text.open("rb") as plain, gzip.open(f"{text}.gz", "wb", compresslevel=1) as packed:
        shutil.copyfileobj(plain, packed)
    cost, _ = run("tag", f"{text}.gz", "-m", model, "-o", folder / "one")
    show("`tag -o`, one gzip file", words, cost)
    write_corpus(language, folder / "small", _FILES * _WORDS_A_FILE, files=_FILES, format="tokens")
    cost, _ = run("tag", folder / "small", "-m", model, "-o", folder / "many")
    show(f"`tag -o`, {_FILES:,} files", _FILES * _WORDS_A_FILE, cost)


def many_tags(corpora: Path, folder: Path) -> None:
    """Brown's 456 tags, each divided 32 ways by its word's first letter."""
    sentences, path = load(corpora, "brown_raw", "train"), folder / "many.pos"
    tagged = [[f"{word}/{tag}.{ord(word[0]) % 32}" for word, tag in each] for each in sentences]
    path.write_text("".join(" ".join(each) + "\n" for each in tagged), "utf-8")
    tags = len({pair.rpartition("/")[2] for each in tagged for pair in each})
    words, model = sum(map(len, tagged)), folder / "many.hmm"
    show(f"`train`, {tags:,} tags", words, run("train", path, "-o", model)[0])
    show("`tag` with that model", words, run("tag", path, "-m", model)[0])
    show("The same, one sentence", 3, run("tag", "-", "-m", model, stdin="Dogs bark.\n")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_argument(parser)
    parser.add_argument("--words", type=amount, default="50M")
    arguments = parser.parse_args()
    print("| Command | Words | Seconds | M words/s | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        shapes(path_of(arguments.corpora, "en_ewt-train"), Path(folder), arguments.words)
        many_tags(arguments.corpora, Path(folder))


if __name__ == "__main__":
    main()
