"""Small treebanks with spacing, in made-up ways of writing the bundled, model-labelled sample."""

import io
from functools import cache
from pathlib import Path

from hmmcore.corpus.reading import read_chunks
from hmmcore.counts.counter import Counter
from hmmcore.estimation.estimate import estimate
from hmmcore.formats import ReadOptions

SAMPLE = Path(__file__).parents[2] / "pipelines" / "tagbeam" / "sample"
CONTRACTED = {("of", "the"): "ofe", ("in", "the"): "nel", ("to", "the"): "tothe"}
LAYERS = ("lemma", "xpos", "feats")
IRREGULAR = {"is": "be", "was": "be", "were": "be", "went": "go"}
SPACED = {("at", "the"), ("on", "the"), ("for", "the"), ("it", "is")}


def sentences_of(part):
    lines = (SAMPLE / f"{part}.pos").read_text("utf-8").splitlines()
    return [[tuple(pair.rsplit("/", 1)) for pair in line.split()] for line in lines]


def ideographs(text):
    return "".join(chr(0x4E00 + ord(c.lower())) if c.isalpha() else c for c in text)


def tokens_of(sentence, style):
    """As (form, words). `english` has clitics, `fused` also contractions and words with spaces."""
    tokens = []
    for word, tag in sentence:
        form, words = tokens[-1] if tokens else ("", [])
        if style == "unspaced":
            word = "。" if word == "." else ideographs(word)
        elif word == "n't" or (word[0] == "'" and word[1:].isalpha()):
            tokens[-1] = form + word, [*words, (word, tag)]
            continue
        elif style == "fused" and (form, word) in CONTRACTED:
            tokens[-1] = CONTRACTED[form, word], [*words, (word, tag)]
            continue
        elif style == "fused" and (form, word) in SPACED:
            tokens[-1] = f"{form} {word}", [(f"{form} {word}", tag)]
            continue
        tokens.append((word, [(word, tag)]))
    return tokens


def layers_of(word, tag, before=""):
    """By a made-up grammar, in which only the word before shows a noun's `Definite`."""
    small = word if tag == "PROPN" else word.lower()
    values = {"lemma": IRREGULAR.get(small, small), "xpos": tag[:3].lower(), "feats": "_"}
    if tag == "NOUN":
        plural, definite = small.endswith("s"), "Def" if before.lower() == "the" else "Ind"
        values["feats"] = f"Definite={definite}|Number={'Plur' if plural else 'Sing'}"
        values |= {"lemma": small[:-1], "xpos": "nns"} if plural and small[1:] else {}
    return values


def with_layers(sentence):
    befores = ["", *(word for word, _ in sentence)]
    return [
        (*pair, layers_of(*pair, before)) for pair, before in zip(sentence, befores, strict=False)
    ]


def conllu(sentences, style="english", first=0, layers=()):
    rows = []
    for number, sentence in enumerate(sentences, first):
        rows += ["# newpar"] * (number % 7 == 0) + [f"# sent_id = s{number}"]
        tokens, at, before = tokens_of(sentence, style), 1, ""
        for (form, words), (following, _) in zip(tokens, [*tokens[1:], ("A", [])], strict=True):
            glued = style == "unspaced" or following in ".,;:?!)" or form == "("
            misc = "SpaceAfter=No" if glued else "_"
            if len(words) > 1:
                rows.append(f"{at}-{at + len(words) - 1}\t{form}" + "\t_" * 7 + f"\t{misc}")
            for word, tag in words:
                own = misc if len(words) == 1 else "_"
                values = layers_of(word, tag, before)
                lemma, xpos, feats = (values[each] if each in layers else "_" for each in LAYERS)
                rows.append(f"{at}\t{word}\t{lemma}\t{tag}\t{xpos}\t{feats}\t_\t_\t_\t{own}")
                at, before = at + 1, word
        rows.append("")
    return "\n".join([*rows, ""])


def batches_of(text, size=1 << 20):
    data = text.encode()
    chunks = read_chunks(lambda: io.BytesIO(data), "x.conllu", ReadOptions(), gold=True, size=size)
    return [chunk.batch() for chunk in chunks]


def counts_of(batches):
    counter = Counter()
    for batch in batches:
        counter.add(batch)
    return counter.counts()


@cache
def model_of(style, layers=()):
    return estimate(counts_of(batches_of(conllu(sentences_of("train"), style, 0, layers))))
