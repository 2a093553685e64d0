"""Score the layers of tagbeam and UDPipe 1 on gold words, and time both from raw text.

    python benchmarks/layers.py CORPORA [--split dev] [--only en_ewt] [--no-udpipe]

Scores are the official scorer's. Both taggers are timed on one thread with their models loaded, on
the running text of the same split. Ours starts with an empty cache of words, which a short text
never repays, so it is also timed on all the text of the treebank.
"""

import re
import tempfile
import time
from functools import partial
from pathlib import Path

import interfaces
from corpora import path_of, raw_text_of, text_of
from official import official_f1
from processes import run, run_python
from udpipe_peer import comparison_arguments, udpipe_tagger

_SHOWN = ("XPOS", "UFeats", "Lemmas")
_RATES = ("Words/s", "On all its text", "UDPipe 1")
_ROW = re.compile(r"(?m)^(\d+\t[^\t]*)(?:\t[^\t]*){4}")
_HAS_FEATURES = re.compile(r"(?m)^\d+(?:\t[^\t]*){4}\t\w+=")
_HAS_XPOS = re.compile(r"(?m)^\d+(?:\t[^\t]*){3}\t[^_]")
# Thai and Chinese words have a feature now and then, which is not a layer worth scoring.
_LEAST_SHARE = 0.3


def rate_on(paths: list[Path], model: Path) -> float:
    raw = model.with_name("raw.txt")
    raw.write_bytes(b"\n".join(map(raw_text_of, paths)))
    words = sum(len(_ROW.findall(text_of(path))) for path in paths)
    return words / float(run_python(interfaces.__file__, "layers", model, raw)[1])


def row(folder: Path, name: str, split: str, scratch: Path, with_peer: bool) -> list[str]:
    gold = text_of(path := path_of(folder, f"{name}-{split}"))
    model, bare = scratch / "model.hmm", scratch / "bare.conllu"
    text, words = _ROW.subn(r"\1\t_\t_\t_\t_", gold)
    bare.write_text(text, "utf-8")
    training, _ = run("train", path_of(folder, f"{name}-train"), "-o", model)
    outputs = [run("tag", bare, "-m", model, "--layers", "all")[1]]
    rates = [rate_on([path], model), rate_on(sorted(folder.glob(f"{name}-*")), model)]
    if with_peer:
        outputs.append(udpipe_tagger(folder, name, "conllu")(text))
        tag, raw = udpipe_tagger(folder, name, "tokenize"), raw_text_of(path).decode()
        started = time.perf_counter()
        tag(raw)
        rates.append(words / (time.perf_counter() - started))
    scores = list(map(partial(official_f1, gold), outputs))
    shown = [measure != "XPOS" or _HAS_XPOS.search(gold) for measure in _SHOWN]
    return [
        *(
            " / ".join(f"{each[m]:.2f}" for each in scores) if has else ""
            for m, has in zip(_SHOWN, shown, strict=True)
        ),
        *(f"{rate:,.0f}" + f" ({rate / rates[-1]:.0f}×)" * with_peer for rate in rates[:2]),
        f"{rates[-1]:,.0f}" * with_peer,
        f"{training.wall:.1f}",
        f"{model.stat().st_size / 1e6:.2f}",
    ]


def has_features(path: Path) -> bool:
    text = text_of(path)
    return len(_HAS_FEATURES.findall(text)) > _LEAST_SHARE * len(_ROW.findall(text))


def main() -> None:
    arguments = comparison_arguments(__doc__)
    folder, split = arguments.corpora, arguments.split
    paths = filter(has_features, sorted(folder.glob(f"*-{split}.conllu*")))

    print("A cell with two figures has tagbeam's, then UDPipe 1's.\n")
    columns = ["Treebank", *_SHOWN, *_RATES, "Training s", "Model MB"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    names = arguments.only.split(",") if arguments.only else [p.name.split("-")[0] for p in paths]
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            cells = row(folder, name, split, Path(scratch), not arguments.no_udpipe)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
