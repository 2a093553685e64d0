"""UDPipe 1, trained on our corpora.

It takes up to an hour on one treebank, so its models are kept in ~/.cache/tagbeam-benchmarks.
Delete one to have it trained again.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from corpora import CACHE, add_folder_argument, path_of, text_of
from ufal import udpipe

# Half of its default epochs or fewer, with one model for tags and one for lemmas.
_TOKENIZER = "epochs={}"
_TAGGER = (
    "models=2;iterations={};templates_1=tagger;use_lemma_1=0;provide_lemma_1=0;"
    "templates_2=lemmatizer;use_lemma_2=1;provide_lemma_2=1;"
    "use_xpostag_2=0;use_feats_2=0;provide_xpostag_2=0;provide_feats_2=0"
)


def comparison_arguments(usage: str) -> argparse.Namespace:
    """The command line of a benchmark that scores tagbeam beside UDPipe on each treebank."""
    parser = argparse.ArgumentParser(
        description=usage, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_folder_argument(parser)
    parser.add_argument("--split", default="test")
    parser.add_argument("--only", help="treebanks, with commas between")
    parser.add_argument("--no-udpipe", action="store_true")
    return parser.parse_args()


def _sentences(path: Path) -> udpipe.Sentences:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(text_of(path))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    return sentences


def udpipe_model(folder: Path, name: str, passes: int) -> udpipe.Model:
    if not (path := CACHE / f"{name}-{passes}.udpipe").exists():
        training = _sentences(path_of(folder, f"{name}-train"))
        heldout = next(map(_sentences, folder.glob(f"{name}-dev.*")), training)
        error = udpipe.ProcessingError()
        effort = _TOKENIZER.format(2 * passes), _TAGGER.format(passes), "none"
        trained = udpipe.Trainer.train("morphodita_parsito", training, heldout, *effort, error)
        if error.occurred():
            raise SystemExit(f"UDPipe failed on {name}: {error.message}")
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(trained)
    return udpipe.Model.load(str(path))


def udpipe_tagger(folder: Path, name: str, reads: str, passes: int = 10) -> Callable[[str], str]:
    """To CoNLL-U, from raw text if it `reads` "tokenize", or from "conllu"."""
    model = udpipe_model(folder, name, passes)
    steps = udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE
    return lambda text: str(udpipe.Pipeline(model, reads, *steps, "conllu").process(text))
