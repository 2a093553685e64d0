"""Tagging a raw text an element."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import ClassVar

from hmmcore.tagger import Tagger
from tagbeam.transforms.batching import TagAll, TagElements
from tagbeam.transforms.tag_sentences import TaggedSentence, tag_sentences


def _tag_texts(texts: Sequence[str], tagger: Tagger, per_line: bool) -> list[list[TaggedSentence]]:
    split = [tagger.splitter.sentences(text, per_line) for text in texts]
    tagged = tag_sentences(list(chain.from_iterable(split)), tagger)
    return [list(islice(tagged, len(sentences))) for sentences in split]


@dataclass(eq=False)
class TagText(TagElements):
    """From strings, bounded or not, to lists of `TaggedSentence`, keeping timestamps and windows.

    Attributes:
        model: as for `TagSentences`. Its lexicon also guides the splitting.
        sentence_per_line: whether each line of a text is one sentence.
    """

    sentence_per_line: bool = False

    PerKey: ClassVar[type["TagText"]]
    _result = list[TaggedSentence]

    def _tag_all(self) -> TagAll:
        return partial(_tag_texts, per_line=self.sentence_per_line)


class TagTextPerKey(TagText):
    """From (key, string) to (key, list of `TaggedSentence`)."""

    _keyed = True


TagText.PerKey = TagTextPerKey
