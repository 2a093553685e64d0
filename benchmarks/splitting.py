"""Score the splitter on the `# text` lines of treebanks, with a model of each one's training set.

    python benchmarks/splitting.py CORPORA [--part dev] [--errors N] [TREEBANK...]

CORPORA holds files such as en_ewt-train.conllu.gz. A word is right when both its ends are. A word
that the text does not spell out, as `de` and `o` in Portuguese `do`, always counts as missed.
Token F1 scores such a contraction as the one token that it is written as. For sentence F1, the
sentences of each paragraph (or else document) are joined by spaces and split again.
"""

import argparse
import gzip
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import hmmcore
from hmmcore.splitting.splitter import Splitter

Span = tuple[int, int]


class Sentence(NamedTuple):
    text: bytes
    opens_paragraph: bool
    tagged: list[tuple[str, str]]
    #: Each written token, with the words that it stands for.
    tokens: list[tuple[bytes, list[bytes]]]


def read(path: Path) -> Iterator[Sentence]:
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line for line in lines if line.startswith("# text = "))[9:]
        sentence = Sentence(text.encode(), "# newpar" in block or "# newdoc" in block, [], [])
        covered = 0
        for number, form, _, tag, *_ in (line.split("\t") for line in lines if line[0] != "#"):
            if "-" in number:
                covered = int(number.partition("-")[2])
                sentence.tokens.append((form.encode(), []))
            elif "." not in number:
                if int(number) > covered:
                    sentence.tokens.append((form.encode(), []))
                sentence.tokens[-1][1].append(form.encode())
                sentence.tagged.append((form, tag))
        yield sentence


def gold_spans(sentence: Sentence) -> set[Span]:
    """The spans of the words, and of each contraction whose words have none."""
    spans, at = set(), 0
    for token, words in sentence.tokens:
        at = sentence.text.index(token, at)
        for part in words if b"".join(words) == token else [token]:
            spans.add((at, at + len(part)))
            at += len(part)
    return spans


def word_scores(splitter: Splitter, sentences: list[Sentence], errors: int) -> tuple[float, float]:
    found = words = tokens = right_words = right_tokens = 0
    missed: Counter[bytes] = Counter()
    for sentence in sentences:
        ours = {(start, end) for start, end in splitter.split(sentence.text).words.tolist()}
        gold = gold_spans(sentence)
        contractions = {token for token, parts in sentence.tokens if b"".join(parts) != token}
        found += len(ours)
        words += len(sentence.tagged)
        tokens += len(gold)
        right_tokens += len(ours & gold)
        right_words += sum(sentence.text[a:b] not in contractions for a, b in ours & gold)
        missed.update(sentence.text[a:b] for a, b in ours - gold)
    if errors:
        print(*(f"{word.decode()}×{n}" for word, n in missed.most_common(errors)))
    return 2 * right_words / (found + words), 2 * right_tokens / (found + tokens)


def sentence_score(splitter: Splitter, sentences: list[Sentence]) -> float:
    parts = [(b"\n\n" if each.opens_paragraph else b" ") + each.text for each in sentences]
    ends = accumulate(map(len, parts))
    gold = {(end - len(each.text), end) for end, each in zip(ends, sentences, strict=True)}
    batch = splitter.split(b"".join(parts))
    starts, stops = batch.words[batch.sentences[:-1], 0], batch.words[batch.sentences[1:] - 1, 1]
    ours = set(zip(starts.tolist(), stops.tolist(), strict=True))
    return 2 * len(ours & gold) / (len(ours) + len(gold))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("treebanks", nargs="*", default=["en_ewt", "pt_bosque", "hu_szeged"])
    parser.add_argument("--part", default="test", choices=["dev", "test"])
    parser.add_argument("--errors", type=int, default=0, help="show this many wrong words")
    arguments = parser.parse_intermixed_args()
    print(f"{'':12}{'Word F1':>10}{'Token F1':>10}{'Sentence F1':>13}")
    for name in arguments.treebanks:
        training = read(arguments.corpora / f"{name}-train.conllu.gz")
        splitter = Splitter.of(hmmcore.train(each.tagged for each in training).lexicon.words)
        sentences = list(read(arguments.corpora / f"{name}-{arguments.part}.conllu.gz"))
        words, tokens = word_scores(splitter, sentences, arguments.errors)
        ends = sentence_score(splitter, sentences)
        print(f"{name:12}{100 * words:10.2f}{100 * tokens:10.2f}{100 * ends:13.2f}")


if __name__ == "__main__":
    main()
