"""Every interface on one thread, start-up aside, beside rustling's HMM on the same words."""

import json
import re
from collections.abc import Callable

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import read, words_of

from hmmcore import Tagger
from timing.bench import Bench, heading, in_turns, row

_CHARACTERS, _DOCUMENT_WORDS = 5_000_000, 20
# Each column's model, and the language of its prose. With none, the text is Brown's words.
_COLUMNS = {
    "Brown": ("en_ewt", None),
    "English prose": ("en_ewt", "en"),
    "Portuguese prose": ("pt_bosque", "pt"),
    "186 tags": ("brown", "en"),
}
# Each row's timer and input.
_ROWS = {
    "rustling `predict`": ("rustling", "lists"),
    "`Tagger.predict`": ("predict", "lists"),
    "`Tagger.tag`, 20 words a call": ("tag", "lists"),
    "`tokens`, file to file": ("file", "tok"),
    "`columns`": ("file", "tsv"),
    "`columns` with `--confidence`": ("confidence", "tsv"),
    "`conllu`": ("file", "conllu"),
    "`jsonl` of words": ("file", "jsonl"),
    "Raw text to CoNLL-U, the tag alone": ("file", "txt"),
    "Raw text to CoNLL-U, every layer": ("layers", "txt"),
    "`jsonl`, texts of 20 words, every layer": ("layers", "ndjson"),
    "`parquet`, likewise": ("layers", "parquet"),
    "`Tagger.annotate_table`, likewise": ("annotate_table", "parquet"),
    "`Tagger.annotate`, likewise": ("annotate", "parquet"),
    "`AnnotateText`, likewise": ("annotate_text", "parquet"),
    "`TagSentences`": ("tag_sentences", "tok"),
}


def _conllu(words: list[str]) -> str:
    """The other columns are filled, so that rows are about as long as a treebank's."""
    rest = "_\t_\tNumber=Sing\t0\tnmod\t0:nmod\t_"
    rows = (f"{n}\t{word}\t{word.lower()}\t{rest}\n" for n, word in enumerate(words, 1))
    return f"# text = {' '.join(words)}\n{''.join(rows)}\n"


def _prose(words: list[str]) -> str:
    return "".join(word if word in ".,;:?!" else f" {word}" for word in words).lstrip() + "\n"


def token_line(words: list[str]) -> str:
    return " ".join(word.replace(" ", "_") for word in words) + "\n"


_WRITERS: dict[str, Callable[[list[str]], str]] = {
    "tok": token_line,
    "tsv": lambda words: "\n".join(words) + "\n\n",
    "conllu": _conllu,
    "jsonl": lambda words: json.dumps({"tokens": words}) + "\n",
}


def documents_of(text: str, size: int = _DOCUMENT_WORDS) -> list[str]:
    """Words keep the white space after them."""
    words = re.findall(r"[^\s\x00-\x1f]+[ \n]*", text)
    return ["".join(words[at : at + size]).rstrip() for at in range(0, len(words), size)]


def write_inputs(bench: Bench, name: str, language: str | None) -> dict[str, int]:
    """Returns how many words the model finds in each."""
    if language:
        sentences = bench.sentences(text := bench.prose(language, _CHARACTERS), name)
    else:
        text = "".join(map(_prose, sentences := words_of(read(bench.corpus("brown")))))
    texts, stem = documents_of(text), bench.lists(sentences).with_suffix("")
    contents = {kind: "".join(map(write, sentences)) for kind, write in _WRITERS.items()}
    contents |= {"txt": text, "ndjson": "".join(json.dumps({"text": t}) + "\n" for t in texts)}
    for kind, content in contents.items():
        stem.with_suffix(f".{kind}").write_text(content, "utf-8")
    pq.write_table(pa.table({"id": range(len(texts)), "text": texts}), f"{stem}.parquet")
    count = Tagger.load(bench.model(name)).annotate_table
    words = dict.fromkeys(("lists", *_WRITERS), sum(map(len, sentences)))
    words["txt"] = len(count([text], layers=()))
    return words | dict.fromkeys(("ndjson", "parquet"), len(count(texts, layers=())))


def table(bench: Bench) -> None:
    cells, peaks = {label: list[str]() for label in _ROWS}, dict.fromkeys(_ROWS, 0.0)
    for name, language in _COLUMNS.values():
        words, model, corpus = write_inputs(bench, name, language), bench.model(name), bench.corpus
        jobs = {
            label: (
                timer,
                corpus(name) if timer == "rustling" else model,
                f"{bench.folder}/text.{kind}",
            )
            for label, (timer, kind) in _ROWS.items()
        }
        found = in_turns(jobs)
        rates = {label: words[_ROWS[label][1]] / each.seconds for label, each in found.items()}
        for label, rate in rates.items():
            cells[label].append(f"{rate / 1e6:.2f} ({rate / next(iter(rates.values())):.2f}×)")
            peaks[label] = max(peaks[label], found[label].cost.peak_megabytes)
    heading("Million words a second", *_COLUMNS, "Peak MB")
    for label in _ROWS:
        row(label, *cells[label], f"{peaks[label]:.0f}")
