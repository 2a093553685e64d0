"""Score tagbeam and UDPipe 1 on the running text of every treebank, by the official scorer.

python benchmarks/splitting.py CORPORA [--split dev] [--only en_ewt] [--no-udpipe]
"""

import tempfile
from pathlib import Path

from corpora import path_of, raw_text_of, text_of
from official import official_f1
from processes import run
from udpipe_peer import comparison_arguments, udpipe_tagger

_SHOWN = ("Words", "Sentences", "UPOS")


def by_udpipe(folder: Path, name: str, text: bytes) -> str:
    return udpipe_tagger(folder, name, "tokenize")(text.decode())


def by_tagbeam(folder: Path, name: str, text: bytes) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        model, raw = Path(scratch, "model.hmm"), Path(scratch, "raw.txt")
        raw.write_bytes(text)
        run("train", path_of(folder, f"{name}-train"), "-o", model)
        run("tag", raw, "-m", model, "-o", Path(scratch, "out"))
        return Path(scratch, "out", "raw.conllu").read_text("utf-8")


def main() -> None:
    arguments = comparison_arguments(__doc__)
    folder, split = arguments.corpora, arguments.split
    names = sorted(path.name.split("-")[0] for path in folder.glob(f"*-{split}.conllu*"))
    systems = {"tagbeam": by_tagbeam} | ({} if arguments.no_udpipe else {"UDPipe 1": by_udpipe})

    columns = [f"{measure}, {system}" for measure in _SHOWN for system in systems]
    print(f"| Treebank | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name in arguments.only.split(",") if arguments.only else names:
        gold = path_of(folder, f"{name}-{split}")
        text = raw_text_of(gold)
        scores = [official_f1(text_of(gold), tag(folder, name, text)) for tag in systems.values()]
        cells = [f"{each[measure]:.2f}" for measure in _SHOWN for each in scores]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
