"""Compile every kernel into the cache, by running each kind of job once on the bundled sample."""

import contextlib
import json
import re
import tempfile
from importlib.resources import files
from pathlib import Path

import click.testing

import hmmcore
from tagbeam.cli import main

SAMPLE = (files("tagbeam") / "sample/train.pos").read_text("utf-8")
ODD = "A co-\nopera\xadtion, 10\xa0000 \\/ <b> &amp; 你好.\r\n\nSHOUTING IS RUDE.\n"
OUTPUTS = ("conllu", "columns", "jsonl", "parquet", "vertical", "wordtag")


def run(command: str, *, to: str | None = None) -> None:
    result = click.testing.CliRunner().invoke(main, command.split(), catch_exceptions=False)
    if result.exit_code not in (0, 3):
        raise SystemExit(f"tagbeam {command}: {result.stderr}")
    if to:
        Path(to).write_bytes(result.stdout_bytes)


def write_inputs() -> None:
    """The treebank is the bundled model's work. Its copy has no spaces, as Chinese has none."""
    tokens = re.sub(r"/[^/\s]+(?!\S)", "", SAMPLE)
    text = re.sub(r" (?=[.,?!]|n't|'\w)", "", tokens)
    words = tokens.split()
    shuffled = (" ".join(words[at::97]) for at in range(97))
    contents = {
        "a.pos": SAMPLE,
        "a.tok": tokens + "1\\/2\n",
        "a.txt": text + ODD,
        "feed.txt": "\n".join(f"{a} {b}" for a in set(words) for b in words[:6])
        + "\n".join(shuffled),
        "texts.jsonl": json.dumps({"text": ODD}) + '\n{"tokens": ["a"]}\n',
        "a.csv": "id,text\n1,Dogs bark.\n",
        "a.xml": "<text><p>Dogs <hi>bark</hi> &amp; run.</p><s>Go.</s></text>",
        "list.tsv": "\n".join(words),
        "words.lexicon": "New York\tPROPN\n",
    }
    for name, content in contents.items():
        Path(name).write_text(content, "utf-8")
    for name in OUTPUTS:
        layers = "--layers all" * (name != "wordtag")
        run(f"tag a.txt -m builtin:en --output-format {name} {layers}", to=f"tagged.{name}")
    ideographs = {letter: 0x4E00 + letter for letter in range(ord("a"), ord("z") + 1)}
    rows = [row.split("\t") for row in Path("tagged.conllu").read_text("utf-8").splitlines()]
    for row in (row for row in rows if len(row) > 1):
        row[1], row[9] = row[1].lower().translate(ideographs), "SpaceAfter=No"
    Path("wide.conllu").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")


def run_jobs() -> None:
    for name in OUTPUTS:
        format = "columns" if name == "vertical" else name
        run(f"train tagged.{name} --format {format} -o a.hmm")
        layers = "lemma" if name == "vertical" else "all"
        more = f"--layers {layers} --confidence" * (name != "wordtag")
        run(f"tag tagged.{name} --format {format} -m builtin:en {more}", to=f"again.{name}")
        run(f"tag again.{name} --format {format} -m builtin:en")
        run(f"tag a.tok -m builtin:en --output-format {name}")
    run("tag a.tok a.txt texts.jsonl a.csv a.xml list.tsv -m builtin:en -o out")
    run("tag a.txt tagged.conllu -m builtin:en --n-best 2 --lexicon words.lexicon")
    run("train wide.conllu -o wide.hmm")
    run("evaluate wide.conllu -m wide.hmm --raw")
    run("evaluate tagged.conllu -m builtin:en --report report.html")
    run("sweep a.pos --test tagged.wordtag --format wordtag --strategy A --whole-words 9")
    run("retrain --corpus tagged.conllu --untagged feed.txt --holdout a.pos --registry m --force")
    run("train tagged.conllu --untagged feed.txt -o a.hmm")
    run("inspect builtin:en --word owls --text owls")
    tagger = hmmcore.Tagger.load("builtin:en")
    tagger.annotate_table([ODD])
    tagger.analyze(["Dogs", "bark"], fixed={0: "NOUN"})
    hmmcore.Document.from_bytes(tagger.annotate(ODD).to_bytes()).to_conllu()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs()
        run_jobs()
