"""spaCy's pipeline for the CPU, trained on our corpora to give what tagbeam gives.

It is only timed, so it gets one pass of training. Delete its folder to have it trained again.
"""

from pathlib import Path

import spacy
from corpora import CACHE, path_of, text_of
from spacy.cli.init_config import init_config
from spacy.training import Example
from spacy.training.converters import conllu_to_docs

_STEPS = ["tagger", "morphologizer", "trainable_lemmatizer", "senter"]


def spacy_pipeline(folder: Path, name: str) -> spacy.Language:
    if not (path := CACHE / f"{name}.spacy").exists():
        config = init_config(lang=name[:2], pipeline=_STEPS, optimize="efficiency")
        nlp = spacy.util.load_model_from_config(config, auto_fill=True)
        documents = conllu_to_docs(text_of(path_of(folder, f"{name}-train")), no_print=True)
        examples = [Example(nlp.make_doc(each.text), each) for each in documents]
        optimizer = nlp.initialize(lambda: examples)
        for some in spacy.util.minibatch(examples, 8):
            nlp.update(some, sgd=optimizer)
        CACHE.mkdir(parents=True, exist_ok=True)
        nlp.to_disk(path)
    return spacy.load(path)
