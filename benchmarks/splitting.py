"""Score tagbeam and UDPipe 1 on the running text of every treebank, by the official scorer.

    python benchmarks/splitting.py CORPORA [--split dev] [--only en_ewt] [--no-udpipe]

UDPipe takes up to an hour to train on one treebank, so its models are kept in
~/.cache/tagbeam-benchmarks. Delete one to have it trained again.
"""

import argparse
import gzip
import tempfile
from pathlib import Path

from corpora import add_folder_argument, path_of, raw_text_of
from official import official_f1
from processes import run
from ufal import udpipe

CACHE = Path.home() / ".cache" / "tagbeam-benchmarks"
# Half of its default epochs or fewer, with one model for tags and one for lemmas.
_TOKENIZER = "epochs=20"
_TAGGER = (
    "models=2;iterations=10;templates_1=tagger;use_lemma_1=0;provide_lemma_1=0;"
    "templates_2=lemmatizer;use_lemma_2=1;provide_lemma_2=1;"
    "use_xpostag_2=0;use_feats_2=0;provide_xpostag_2=0;provide_feats_2=0"
)
_SHOWN = ("Words", "Sentences", "UPOS")


def text_of(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def _sentences(path: Path) -> udpipe.Sentences:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(text_of(path))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    return sentences


def udpipe_model(folder: Path, name: str) -> udpipe.Model:
    if not (path := CACHE / f"{name}.udpipe").exists():
        training = _sentences(path_of(folder, f"{name}-train"))
        heldout = next(map(_sentences, folder.glob(f"{name}-dev.*")), training)
        error = udpipe.ProcessingError()
        trained = udpipe.Trainer.train(
            "morphodita_parsito", training, heldout, _TOKENIZER, _TAGGER, "none", error
        )
        if error.occurred():
            raise SystemExit(f"UDPipe failed on {name}: {error.message}")
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(trained)
    return udpipe.Model.load(str(path))


def by_udpipe(folder: Path, name: str, text: bytes) -> str:
    model, steps = udpipe_model(folder, name), (udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE)
    return udpipe.Pipeline(model, "tokenize", *steps, "conllu").process(text.decode())


def by_tagbeam(folder: Path, name: str, text: bytes) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        model, raw = Path(scratch, "model.hmm"), Path(scratch, "raw.txt")
        raw.write_bytes(text)
        run("train", path_of(folder, f"{name}-train"), "-o", model)
        run("tag", raw, "-m", model, "-o", Path(scratch, "out"))
        return Path(scratch, "out", "raw.conllu").read_text("utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_folder_argument(parser)
    parser.add_argument("--split", default="test")
    parser.add_argument("--only", help="treebanks, with commas between")
    parser.add_argument("--no-udpipe", action="store_true")
    arguments = parser.parse_args()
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
