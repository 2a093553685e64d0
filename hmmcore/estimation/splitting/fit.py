"""From gold sentences to `Splitting`, by putting to them the questions that raw text will get."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hmmcore.counts.sampling.records import batch_of_records
from hmmcore.counts.sampling.sample import Sample
from hmmcore.estimation.splitting.regression import Lesson, Recipe, fit_classifier
from hmmcore.estimation.splitting.rules import Seen, find_rules
from hmmcore.kernels.compiled import I64, Bools
from hmmcore.kernels.vocabulary import Vocabulary, select
from hmmcore.model.parts.splitting import Splitting
from hmmcore.model.parts.tagging import Lexicon
from hmmcore.splitting.characters import BREAK, SPACE, Characters, character_spans, characters_of
from hmmcore.splitting.deciding.ends import end_questions
from hmmcore.splitting.deciding.gaps import gap_questions, join_units
from hmmcore.splitting.deciding.readings import RuleFinder, reading_questions
from hmmcore.splitting.deciding.room import Room
from hmmcore.splitting.given.running import running_text
from hmmcore.splitting.pieces import END, MARGIN, START
from hmmcore.splitting.proposing.habits import Habits, frequent_part
from hmmcore.text.batch import Batch
from hmmcore.text.spelling.forms import plain

_FOLDS = 10
_GAPS = Recipe(trust=1.0, least_wrong=0.001, most_slots=1 << 20, rate=0.1)
_ENDS = Recipe(trust=1.5, least_wrong=0.003, most_slots=1 << 19, rate=0.3)
_READINGS = Recipe(trust=0.5, least_wrong=0.001, most_slots=1 << 18, rate=0.1)


class _Gold(NamedTuple):
    """The sentences as running text.

    Attributes:
        spans: (tokens, 2), in its characters.
        sentences: (sentences + 1,), each one's first token.
        token_ends, sentence_ends: (characters,), whether one ends just before each.
        spaced: (characters,), whether each is in a sentence whose spacing is known.
    """

    text: Characters
    spans: I64
    sentences: I64
    token_ends: Bools
    sentence_ends: Bools
    spaced: Bools


def fit_splitting(records: Sample, lexicon: Lexicon, totals: I64) -> Splitting:
    """`totals` has the occurrences of each word of the lexicon in the whole corpus."""
    sample = batch_of_records(records.records)
    if not _says_more_than_words(sample):
        return Splitting.empty()
    gold = _gold_of(sample)
    seen = find_rules(gold.text, gold.spans, _multiword(sample))
    bounds = np.unique(np.linspace(0, sample.sentence_count, _FOLDS + 1).astype(int))
    habits = _habits_without(sample, sample.sentences[bounds], lexicon, totals)
    folds = [
        _lessons(gold, seen, each, *tokens)
        for each, tokens in zip(habits, pairwise(gold.sentences[bounds]), strict=True)
    ]
    gaps, ends, readings = map(
        fit_classifier, zip(*folds, strict=True), (_GAPS, _ENDS, _READINGS), strict=True
    )
    return Splitting(gaps, ends, readings, seen.expansions(np.ones(len(gold.spans), bool)))


def _says_more_than_words(sample: Batch) -> bool:
    """If not, it is a list of words that happens to be CoNLL-U, and gives the same model as one."""
    assert sample.tokens is not None
    spans, _, glued = sample.tokens
    spaced = (b" " in sample.data[start:end] for start, end in spans)
    return bool(glued.any()) or len(spans) < sample.word_count or any(spaced)


def _gold_of(sample: Batch) -> _Gold:
    assert sample.tokens is not None
    data, spans = running_text(sample)
    text = characters_of(data)
    spans = character_spans(text, spans)
    sentences = sample.tokens.words.searchsorted(sample.sentences)
    token_ends, sentence_ends = np.zeros((2, len(text.kinds)), bool)
    token_ends[spans[:, 1]] = sentence_ends[spans[sentences[1:] - 1, 1]] = True
    # A corpus that never says `SpaceAfter=No` does not show how its marks are written.
    has_glue = np.logical_or.reduceat(sample.tokens.glued, sentences[:-1])
    has_glue |= 2 * has_glue.sum() > len(has_glue)
    owners = (np.cumsum(sentence_ends) - sentence_ends).clip(max=len(has_glue) - 1)
    return _Gold(text, spans, sentences, token_ends, sentence_ends, has_glue[owners])


def _multiword(sample: Batch) -> dict[int, tuple[str, ...]]:
    assert sample.tokens is not None
    starts = sample.tokens.words
    return {
        token: tuple(
            sample.data[start:end].decode()
            for start, end in sample.words[starts[token] : starts[token + 1]].tolist()
        )
        for token in np.flatnonzero(np.diff(starts) > 1).tolist()
    }


def _habits_without(sample: Batch, bounds: I64, lexicon: Lexicon, totals: I64) -> Iterator[Habits]:
    """For each fold of words, those of the corpus without it.

    With its own words known, a fold would teach far more trust in the lexicon than new text earns.
    """
    words = frequent_part(lexicon.words)
    vocabulary, spelt = Vocabulary(), Vocabulary()
    count = len(vocabulary.intern_packed(words))
    numbers = spelt.intern(sample.data, sample.words)
    numbers = vocabulary.intern_packed(plain(spelt.packed()))[numbers]
    for first, last in pairwise(bounds):
        rest = totals[:count] - np.bincount(numbers[first:last], minlength=count)[:count]
        order = np.argsort(-rest, kind="stable")[: np.count_nonzero(rest > 0)]
        yield Habits.of(next(select(words, [order])), lexicon.usual[order, 0])


def _lessons(
    gold: _Gold, seen: Seen, habits: Habits, first: int, last: int
) -> tuple[Lesson, Lesson, Lesson]:
    """Of the tokens between two. Each step is asked about the right answers of the one before."""
    place = slice(gold.spans[first, 0] - 1, gold.spans[last - 1, 1] + 1)
    text = Characters(
        gold.text.kinds[place].copy(), gold.text.codes[place], gold.text.offsets[place]
    )
    text.kinds[[0, -1]] = BREAK
    room = Room.new(len(text.kinds) + MARGIN, habits.joins)
    units, gaps = gap_questions(text, habits, room)
    after = units[:, END] + place.start
    cuts = gold.token_ends[after] | (gaps.situations == 0)
    usable = gold.spaced[after] | (gold.text.kinds[after] == SPACE)

    tokens = room.tokens[: join_units(text, habits, units, cuts, room.tokens)]
    starts, stops = (tokens[:, column] + place.start for column in (START, END))
    ends = end_questions(text, habits, tokens, room)

    others = np.ones(len(gold.spans), bool)
    others[first:last] = False
    finder = RuleFinder.of(seen.expansions(others))
    (owners, entries), readings = reading_questions(text, habits, tokens, finder, room)
    numbers = gold.spans[:, 0].searchsorted(starts[owners]).clip(max=len(gold.spans) - 1)
    return (
        Lesson(gaps, cuts, usable),
        Lesson(ends, gold.sentence_ends[stops], np.ones(len(tokens), bool)),
        Lesson(
            readings,
            seen.rules[numbers] == finder.rules[entries],
            gold.spans[numbers, 1] == stops[owners],
        ),
    )
