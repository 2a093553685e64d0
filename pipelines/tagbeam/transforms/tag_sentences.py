"""Tagging a sentence an element."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from hmmcore.lists import batch_of, tag_lists
from hmmcore.tagger import Tagger
from tagbeam.tagging import Tally
from tagbeam.transforms import metrics
from tagbeam.transforms.batching import TagAll, TagElements


class TaggedSentence(NamedTuple):
    words: list[str]
    tags: list[str]


def tag_sentences(sentences: Sequence[list[str]], tagger: Tagger) -> Iterator[TaggedSentence]:
    batch = batch_of(sentences)
    decoded = tagger.decode(batch)
    unknown = batch.word_count - int(decoded.known.sum())
    metrics.report(Tally(batch.word_count, batch.sentence_count, unknown))
    tags = tag_lists(list(tagger.tags), decoded.tags, batch.sentences)
    return map(TaggedSentence, sentences, tags)


class TagSentences(TagElements):
    """From lists of words, bounded or not, to `TaggedSentence`, keeping timestamps and windows.

    Attributes:
        model: a collection of one `Model`, a model's path or URL, or a `Model`. An unbounded
            input follows a registry, and takes the latest of an unbounded collection of models.
    """

    PerKey: ClassVar[type["TagSentences"]]
    _result = TaggedSentence

    def _tag_all(self) -> TagAll:
        return tag_sentences


class TagSentencesPerKey(TagSentences):
    """From (key, list of words) to (key, `TaggedSentence`)."""

    _keyed = True


TagSentences.PerKey = TagSentencesPerKey
