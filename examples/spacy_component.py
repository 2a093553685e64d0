"""tagbeam as a spaCy component, which sets the tags, lemmas and features of spaCy's own tokens.

python examples/spacy_component.py MODEL TEXT
"""

import sys

import spacy
from spacy.language import Language

import hmmcore

ATTRIBUTES = {"upos": "pos_", "xpos": "tag_", "lemma": "lemma_"}


@Language.factory("tagbeam", assigns=["token.pos", "token.tag", "token.morph", "token.lemma"])
class Component:
    def __init__(self, nlp: Language, name: str, model: str):
        self.tagger = hmmcore.Tagger.load(model)
        # spaCy's `pos_` takes nothing but the universal tags.
        self.tag_layer = "upos" if self.tagger.model.has_upos_tags else "xpos"

    def __call__(self, doc):
        spans = doc.sents if doc.has_annotation("SENT_START") else [doc]
        sentences = [[token for token in span if not token.is_space] for span in spans]
        words = [[token.text for token in tokens] for tokens in sentences]
        for tokens, found in zip(
            sentences, self.tagger.analyze_sents(words, layers="all"), strict=True
        ):
            for layer, values in {self.tag_layer: found.tags, **found.layers}.items():
                for token, value in zip(tokens, values, strict=True):
                    if layer == "feats":
                        token.set_morph(value)
                    else:
                        setattr(token, ATTRIBUTES[layer], value)
        return doc


def main(model, text):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("tagbeam", config={"model": model})
    for token in nlp(text):
        if not token.is_space:
            print(token.text, token.pos_, token.tag_, token.lemma_, token.morph, sep="\t")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
