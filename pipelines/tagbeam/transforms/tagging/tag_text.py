"""Tagging a raw text an element."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from types import GenericAlias
from typing import ClassVar

import numpy as np

from hmmcore.splitting.splitter import encoded
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.places import Texts
from tagbeam.transforms.shared.batching import TagAll
from tagbeam.transforms.tagging.tag_sentences import TagWords


def _tag_texts(
    texts: Sequence[str], tagger: Tagger, tag: TagAll, per_line: bool
) -> list[list[object]]:
    batch, places = tagger.splitter.split_each(Texts.of(list(map(encoded, texts))), per_line)
    sizes = np.diff(batch.sentences.searchsorted(places.firsts))
    tagged = iter(tag(batch.word_lists(), tagger))
    return [list(islice(tagged, size)) for size in sizes.tolist()]


@dataclass(eq=False)
class TagText(TagWords):
    """From strings, bounded or not, to lists of `TaggedSentence`, keeping timestamps and windows.

    Attributes:
        model: as for `TagSentences`. It also splits the text.
        sentence_per_line: whether each line of a text is one sentence.
    """

    sentence_per_line: bool = False

    PerKey: ClassVar[type[TagText]]

    @property
    def _result(self) -> object:  # type: ignore[override]
        return GenericAlias(list, self._sentence)

    def _tag_all(self) -> TagAll:
        return partial(_tag_texts, tag=super()._tag_all(), per_line=self.sentence_per_line)


class TagTextPerKey(TagText):
    """From (key, string) to (key, list of `TaggedSentence`)."""

    _keyed = True


TagText.PerKey = TagTextPerKey
