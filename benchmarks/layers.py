"""Score the layers of tagbeam and UDPipe 1 on gold words, by the official scorer.

python benchmarks/layers.py CORPORA [--split dev] [--only en_ewt] [--no-udpipe]
"""

import re
import tempfile
from functools import partial
from pathlib import Path

from corpora import path_of, text_of, with_features
from official import official_f1
from processes import run
from udpipe_peer import comparison_arguments, udpipe_tagger

_SHOWN = ("XPOS", "UFeats", "Lemmas")
_ROW = re.compile(r"(?m)^(\d+\t[^\t]*)(?:\t[^\t]*){4}")
_HAS_XPOS = re.compile(r"(?m)^\d+(?:\t[^\t]*){3}\t[^_]")


def row(folder: Path, name: str, split: str, scratch: Path, with_peer: bool) -> list[str]:
    gold = text_of(path_of(folder, f"{name}-{split}"))
    model, bare = scratch / "model.hmm", scratch / "bare.conllu"
    text = _ROW.sub(r"\1\t_\t_\t_\t_", gold)
    bare.write_text(text, "utf-8")
    run("train", path_of(folder, f"{name}-train"), "-o", model)
    outputs = [run("tag", bare, "-m", model, "--layers", "all")[1]]
    if with_peer:
        outputs.append(udpipe_tagger(folder, name, "conllu")(text))
    scores = list(map(partial(official_f1, gold), outputs))
    shown = [measure != "XPOS" or _HAS_XPOS.search(gold) for measure in _SHOWN]
    return [
        *(
            " / ".join(f"{each[m]:.2f}" for each in scores) if has else ""
            for m, has in zip(_SHOWN, shown, strict=True)
        ),
        f"{model.stat().st_size / 1e6:.2f}",
    ]


def main() -> None:
    arguments = comparison_arguments(__doc__)
    folder, split = arguments.corpora, arguments.split

    print("A cell with two figures has tagbeam's, then UDPipe 1's.\n")
    columns = ["Treebank", *_SHOWN, "Model MB"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    names = arguments.only.split(",") if arguments.only else with_features(folder)
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            cells = row(folder, name, split, Path(scratch), not arguments.no_udpipe)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
