"""The two steps of tagging: a word's best few bundles, once, and then the choice in a sentence."""

from hmmcore.kernels.compiled import I32, U8, U16, fixed_types, inlined, kernel
from hmmcore.kernels.intrinsics import item, pick, put, put_all
from hmmcore.layers.bundles.context import Sentence, context_features
from hmmcore.layers.bundles.tables import Chooser, differing_blocks, score_of, slot_of, sum_lanes
from hmmcore.layers.bundles.words import (
    EVIDENCE,
    TAG,
    USUAL,
    Scratch,
    list_candidates,
    word_features,
)
from hmmcore.text.spelling.letters import Spelling, spell

#: An *entry* is a tagged word's profile, then its first choice, their number and the blocks of
#: lanes in which they differ.
FIRST, COUNT, BLOCKS = range(USUAL + 1, USUAL + 4)
ENTRY_SIZE = BLOCKS + 1
#: A *choice* is a bundle, its score so far, and the span of its lemma once that is known.
BUNDLE, SCORE, LEMMA = range(3)
CHOICE_SIZE = 4
MOST_CHOICES = 24


@inlined
def _score_all(
    chooser: Chooser, word: Spelling, tag: int, seen: int, count: int, scratch: Scratch
) -> int:
    """Fill in the scratch's scores by the word alone. Returns the best."""
    weights, best, evidence = chooser.weights, -(1 << 62), 0
    size = word_features(chooser, word, tag, scratch.letters, scratch.features)
    sum_lanes(weights, scratch.features, size, chooser.tag_blocks[tag], scratch.sums)
    for place in range(count):
        if place <= seen:
            evidence = 0
            for at in range(place * EVIDENCE, place * EVIDENCE + EVIDENCE):
                evidence += item(weights, slot_of(item(scratch.evidence, at), weights))
        bundle = item(scratch.candidates, place)
        score = (
            evidence + item(chooser.biases, bundle) + score_of(chooser, bundle, tag, scratch.sums)
        )
        put(scratch.scores, place, score)
        best = max(best, score)
    return best


@inlined
def _keep_best(count: int, best: int, margin: int, scratch: Scratch) -> int:
    """Move the candidates with some hope to the front. Returns their number."""
    candidates, scores = scratch.candidates, scratch.scores
    while True:
        kept = 0
        for place in range(count):
            score = item(scores, place)
            put(candidates, kept, item(candidates, place))
            put(scores, kept, score)
            kept += score >= best - margin
        if kept <= MOST_CHOICES or margin == 0:
            return min(kept, MOST_CHOICES)
        count, margin = kept, margin * 7 // 8


@fixed_types
@kernel
def describe(
    chooser: Chooser, scratch: Scratch, text: U8, tags: U16, entries: I32, choices: I32, used: int
) -> int:
    """Fill the entries of packed words, and add their choices to the `used`. Returns how many."""
    at = 0
    for number in range(len(tags)):
        word, tag = spell(text, at, scratch.letters), item(tags, number)
        seen, count = list_candidates(chooser, word, tag, scratch, entries[number])
        if count > 1:
            best = _score_all(chooser, word, tag, seen, count, scratch)
            count = _keep_best(count, best, item(chooser.margins, tag), scratch)
        for place in range(count):
            choice = item(scratch.candidates, place), item(scratch.scores, place), 0, 0
            put_all(choices, (used + place) * CHOICE_SIZE, choice)
        blocks = differing_blocks(chooser, scratch.candidates[:count]) if count > 1 else 0
        put_all(entries, number * ENTRY_SIZE + FIRST, (used, count, blocks))
        at, used = word.end + 1, used + count
    return used


@fixed_types
@kernel
def choose(
    chooser: Chooser, scratch: Scratch, whole: Sentence, sentences: I32, choices: I32, chosen: I32
) -> None:
    """Fill in each word's bundle, and its row of `choices`."""
    entries, rows, bundles, _, _ = whole
    for number in range(len(sentences) - 1):
        start, end = item(sentences, number), item(sentences, number + 1)
        sentence = Sentence(entries, rows, bundles, start, end)
        for at in range(start, end):
            entry = item(rows, at) * ENTRY_SIZE
            first = best = item(entries, entry + FIRST)
            blocks = item(entries, entry + BLOCKS)
            if blocks:
                size = context_features(chooser, sentence, at, scratch.features)
                sum_lanes(chooser.weights, scratch.features, size, blocks, scratch.sums)
                most, tag = -(1 << 62), item(entries, entry + TAG)
                for choice in range(first, first + item(entries, entry + COUNT)):
                    score = score_of(
                        chooser, item(choices, choice * CHOICE_SIZE), tag, scratch.sums
                    )
                    score += item(choices, choice * CHOICE_SIZE + SCORE)
                    best, most = pick(score > most, choice, best), max(score, most)
            put(chosen, at, best)
            put(bundles, at, item(choices, best * CHOICE_SIZE + BUNDLE))
