"""Is this token several words, by this rule? `Expansions` says what a rule is."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, U16, Bools, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, both, chained_index_of, find, mix, three
from hmmcore.kernels.intrinsics import item, pick, put_all
from hmmcore.model.parts.splitting import Expansions
from hmmcore.splitting.characters import STOP, Characters
from hmmcore.splitting.deciding.linear import Questions, situation
from hmmcore.splitting.pieces import END, KEY, PROFILE, SHAPE, START, cell, is_blank
from hmmcore.splitting.proposing.habits import (
    CASING_SHIFT,
    RARITY_MASK,
    Habits,
    extended,
    profile_at,
    spelling_key,
)

_FEATURES = 24
_MOST_READINGS = 6
_LAST_BITS = 0xFFFF
# A token that is expanded by one rule at least half the time has a share of this or more.
_USUALLY = 3


class RuleFinder(NamedTuple):
    """`Expansions`, ready to be looked up.

    Attributes:
        slots, repeats: a chained index of its keys.
        present: by a key's last 16 bits, whether there is one. Most are missing, and this is quick.
        affixes: (pairs, 2), the lengths of head and tail that open rules have, the longest first.
    """

    slots: I64
    repeats: I64
    present: Bools
    rules: I32
    shares: I32
    margins: I32
    affixes: I32

    @classmethod
    def of(cls, expansions: Expansions) -> "RuleFinder":
        keys, rules, shares, margins = expansions[:4]
        affixes = np.unique(margins[rules[shares == 0]], axis=0)
        affixes = affixes[np.argsort(-affixes.sum(axis=1), kind="stable")]
        present = np.zeros(_LAST_BITS + 1, bool)
        present[keys & _LAST_BITS] = True
        index = chained_index_of(keys)
        return cls(*index, present, rules, shares.astype(np.int32), margins, affixes)


class Readings(NamedTuple):
    """The readings that are worth weighing: a token's number, and an entry of `Expansions`."""

    tokens: I32
    entries: I32
    proposed: Bools
    situations: U16


def reading_questions(
    text: Characters, habits: Habits, tokens: I32, finder: RuleFinder
) -> tuple[Readings, Questions]:
    room = _MOST_READINGS * len(tokens) if len(finder.rules) else 0
    found = Readings(*(np.empty(room, kind) for kind in ("i4", "i4", bool, "u2")))
    count = _find_readings(text, tokens, finder, found) if room else 0
    found = Readings._make(each[:count] for each in map(np.asarray, found))
    describe = partial(_describe, text, habits, tokens, finder, found)
    return found, Questions(found.proposed, found.situations, _FEATURES, describe)


@inlined
def affix_key(codes: I32, start: int, end: int, head: int, tail: int) -> int:
    """For a token's first and last letters, or with a `head` of -1 for all of it."""
    if head < 0:
        return mix(0, spelling_key(codes, start, end))
    state = head + 1
    for at in range(head + tail):
        state = extended(state, item(codes, at + pick(at < head, start, end - head - tail)))
    return mix(1, state)


@inlined
def _entry(finder: RuleFinder, key: int) -> int:
    return find(finder.slots, key) if finder.present[key & _LAST_BITS] else ABSENT


@inlined
def _add(finder: RuleFinder, entry: int, token: int, found: Readings, count: int, most: int) -> int:
    while entry != ABSENT and count < most:
        share = finder.shares[entry]
        found.tokens[count], found.entries[count] = token, entry
        found.proposed[count], found.situations[count] = share >= _USUALLY, situation(share + 1)
        entry, count = finder.repeats[entry], count + 1
    return count


@kernel
def _find_readings(text: Characters, tokens: I32, finder: RuleFinder, found: Readings) -> int:
    """Those that a token was seen with, or else, unless it is a known word, the open ones."""
    count = 0
    for token in range(len(tokens)):
        entry, most = _entry(finder, mix(0, cell(tokens, token, KEY))), count + _MOST_READINGS
        if entry != ABSENT and not is_blank(tokens, token):
            count = _add(finder, entry, token, found, count, most)
        elif cell(tokens, token, PROFILE) == 0:
            start, end = cell(tokens, token, START), cell(tokens, token, END)
            for pair in range(len(finder.affixes)):
                head, tail = finder.affixes[pair, 0], finder.affixes[pair, 1]
                if head + tail < end - start and text.kinds[start + head] < STOP:
                    entry = _entry(finder, affix_key(text.codes, start, end, head, tail))
                    count = _add(finder, entry, token, found, count, most)
    return count


@inlined
def _manner(tokens: I32, token: int) -> int:
    profile = cell(tokens, token, PROFILE)
    return profile >> CASING_SHIFT + 2 if profile else -cell(tokens, token, SHAPE)


@inlined
def tail_key(text: Characters, tokens: I32, token: int, letters: int) -> int:
    end = cell(tokens, token, END)
    return spelling_key(text.codes, max(end - letters, cell(tokens, token, START)), end)


@kernel
def _describe(
    text: Characters,
    habits: Habits,
    tokens: I32,
    finder: RuleFinder,
    found: Readings,
    places: I64,
    features: I64,
) -> None:
    for row in range(len(places)):
        token, entry = found.tokens[places[row]], found.entries[places[row]]
        rule, share = finder.rules[entry], finder.shares[entry]
        start = cell(tokens, token, START) + finder.margins[rule, 0]
        end = cell(tokens, token, END) - finder.margins[rule, 1]
        start = min(start, cell(tokens, token, END))
        host = spelling_key(text.codes, start, end)
        profile = profile_at(habits, host)
        tag = profile >> CASING_SHIFT + 2 if profile else -1
        key, how = cell(tokens, token, KEY), min(share, 1)
        before, after = _manner(tokens, token - 1), _manner(tokens, token + 1)
        values = (
            share + 0,
            both(how, rule),
            both(rule, key),
            both(how, host),
            both(how, tag),
            three(how, rule, tag),
            both(how, (profile & RARITY_MASK) >> 2),
            three(how, rule, profile != 0),
            three(how, rule, cell(tokens, token, SHAPE)),
            three(how, min(end - start, 8), profile != 0),
            both(rule, spelling_key(text.codes, max(start, end - 1), end)),
            both(rule, spelling_key(text.codes, max(start, end - 2), end)),
            both(rule, spelling_key(text.codes, max(start, end - 3), end)),
            both(how, spelling_key(text.codes, max(start, end - 3), end)),
            both(rule, before),
            both(rule, after),
            both(rule, cell(tokens, token - 1, KEY)),
            both(rule, cell(tokens, token + 1, KEY)),
            both(rule, tail_key(text, tokens, token - 1, 2)),
            both(rule, tail_key(text, tokens, token + 1, 2)),
            three(rule, _manner(tokens, token - 2), before),
            three(rule, after, _manner(tokens, token + 2)),
            three(how, tag, after),
            three(how, tag, before),
        )
        put_all(features, row * len(values), values)
