"""Tagging a sentence an element."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import ClassVar, NamedTuple

from hmmcore.errors import InputError, SettingsError
from hmmcore.tagging.tagger import Tagger
from hmmcore.tagging.user_lexicon import LexiconSource, UserLexicon
from hmmcore.text.lists import batch_of, tag_lists
from hmmcore.text.results import Analysis, check_n_best
from tagbeam.transforms.shared import metrics
from tagbeam.transforms.shared.batching import TagAll, TagElements
from tagbeam.work.tag_loop import Tally
from tagbeam.work.taggers import load_lexicon, restricted


class TaggedSentence(NamedTuple):
    words: list[str]
    tags: list[str]


def tag_sentences(sentences: Sequence[list[str]], tagger: Tagger) -> Iterator[TaggedSentence]:
    batch = batch_of(sentences)
    decoded = tagger.decode(batch)
    unknown = batch.word_count - int(decoded.known.sum())
    metrics.report(Tally(batch.word_count, batch.sentence_count, unknown))
    tags = tag_lists(list(tagger.tags), decoded.tags, batch.sentences)
    # A named tuple's own constructor is Python code, and would take a tenth of the time.
    return map(partial(tuple.__new__, TaggedSentence), zip(sentences, tags, strict=True))


def _analyze(sentences: Sequence[list[str]], tagger: Tagger, n_best: int | None) -> list[Analysis]:
    found = tagger.analyze_sents(sentences, n_best=n_best)
    unknown = sum(sum(each.unknown) for each in found)
    metrics.report(Tally(sum(len(each.words) for each in found), len(found), unknown))
    return found


def _with_lexicon(
    sentences: Sequence[list[str]], tagger: Tagger, tag: TagAll, lexicon: UserLexicon
) -> Iterable[object]:
    try:
        tagger = restricted(tagger, lexicon)
    except InputError as error:
        # It is no element's fault, so it must not turn them all into dead letters.
        raise SettingsError(str(error)) from error
    return tag(sentences, tagger)


@dataclass(eq=False)
class TagWords(TagElements):
    """Base of `TagSentences` and `TagText`, with the options that they share.

    Attributes:
        confidence: give an `Analysis` in place of each `TaggedSentence`.
        n_best: the same, with this many tag sequences in it.
        lexicon: the only tags that some words may take, as a mapping or a file's path or URL.
            It is read as the pipeline is built.
    """

    _: KW_ONLY
    confidence: bool = False
    n_best: int | None = None
    lexicon: "LexiconSource | None" = None

    def __post_init__(self) -> None:
        check_n_best(self.n_best)

    @property
    def _sentence(self) -> type:
        return Analysis if self.confidence or self.n_best else TaggedSentence

    def _tag_all(self) -> TagAll:
        tag: TagAll = tag_sentences
        if self._sentence is Analysis:
            tag = partial(_analyze, n_best=self.n_best)
        lexicon = load_lexicon(self.lexicon)
        return partial(_with_lexicon, tag=tag, lexicon=lexicon) if lexicon else tag


class TagSentences(TagWords):
    """From lists of words, bounded or not, to `TaggedSentence`, keeping timestamps and windows.

    Attributes:
        model: a collection of one `Model`, a model's path or URL, or a `Model`. An unbounded
            input follows a registry, and takes the latest of an unbounded collection of models.
    """

    PerKey: ClassVar[type["TagSentences"]]

    @property
    def _result(self) -> object:  # type: ignore[override]
        return self._sentence


class TagSentencesPerKey(TagSentences):
    """From (key, list of words) to (key, `TaggedSentence`)."""

    _keyed = True


TagSentences.PerKey = TagSentencesPerKey
