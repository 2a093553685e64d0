"""Tagging a sentence an element."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import ClassVar, NamedTuple

from hmmcore.tagging.tagger import Tagger
from hmmcore.text.lists import batch_of, tag_lists
from hmmcore.text.results import Analysis, Tally, check_n_best
from hmmcore.text.tagset import layers_named
from tagbeam.transforms.shared import metrics
from tagbeam.transforms.shared.batching import TagAll, TagElements


class TaggedSentence(NamedTuple):
    words: list[str]
    tags: list[str]


def tag_sentences(sentences: Sequence[list[str]], tagger: Tagger) -> Iterator[TaggedSentence]:
    decoded = tagger.decode(batch_of(sentences))
    metrics.report(Tally.of(decoded))
    tags = tag_lists(decoded)
    # A named tuple's own constructor is Python code, and would take a tenth of the time.
    return map(partial(tuple.__new__, TaggedSentence), zip(sentences, tags, strict=True))


def _analyze(
    sentences: Sequence[list[str]], tagger: Tagger, n_best: int | None, layers: tuple[str, ...]
) -> list[Analysis]:
    found = tagger.analyze_sents(sentences, n_best=n_best, layers=layers)
    unknown = sum(sum(each.unknown) for each in found)
    metrics.report(Tally(sum(len(each.words) for each in found), len(found), unknown))
    return found


@dataclass(eq=False)
class TagWords(TagElements):
    """Base of `TagSentences` and `TagText`, with the options that they share.

    Attributes:
        confidence: give an `Analysis` in place of each `TaggedSentence`.
        n_best: the same, with this many tag sequences in it.
        layers: the same, with these layers in it.
    """

    _: KW_ONLY
    confidence: bool = False
    n_best: int | None = None
    layers: str | Sequence[str] = ()

    def __post_init__(self) -> None:
        check_n_best(self.n_best)
        self.layers = layers_named(self.layers)

    @property
    def _sentence(self) -> type:
        return Analysis if self.confidence or self.n_best or self.layers else TaggedSentence

    def _tag_all(self) -> TagAll:
        if self._sentence is Analysis:
            return partial(_analyze, n_best=self.n_best, layers=tuple(self.layers))
        return tag_sentences


class TagSentences(TagWords):
    """From lists of words, bounded or not, to `TaggedSentence`, keeping timestamps and windows.

    Attributes:
        model: a collection of one `Model`, a model's path or URL, or a `Model`. An unbounded
            input follows a registry, and takes the latest of an unbounded collection of models.
    """

    PerKey: ClassVar[type[TagSentences]]

    @property
    def _result(self) -> object:  # type: ignore[override]
        return self._sentence


class TagSentencesPerKey(TagSentences):
    """From (key, list of words) to (key, `TaggedSentence`)."""

    _keyed = True


TagSentences.PerKey = TagSentencesPerKey
