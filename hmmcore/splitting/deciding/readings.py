"""Is this token several words, by this rule? `Expansions` says what a rule is."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, Bools, inlined, kernel
from hmmcore.kernels.hashing import ABSENT, both, chained_index_of, find, mix, three
from hmmcore.kernels.intrinsics import item, pick, put, put_all
from hmmcore.model.parts.splitting import Expansions
from hmmcore.splitting.characters import STOP, Characters
from hmmcore.splitting.deciding.linear import Judge, Questions, scorer, situation
from hmmcore.splitting.deciding.room import MOST_READINGS, Room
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
#: The rule of a token that is one word.
WHOLE = -1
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
    def of(cls, expansions: Expansions) -> RuleFinder:
        keys, rules, shares, margins = expansions[:4]
        affixes = np.unique(margins[rules[shares == 0]], axis=0)
        affixes = affixes[np.argsort(-affixes.sum(axis=1), kind="stable")]
        present = np.zeros(_LAST_BITS + 1, bool)
        present[keys & _LAST_BITS] = True
        index = chained_index_of(keys)
        numbers = (
            np.array(each, np.int32, order="C") for each in (rules, shares, margins, affixes)
        )
        return cls(*index, present, *numbers)


def reading_questions(
    text: Characters, habits: Habits, tokens: I32, finder: RuleFinder, room: Room
) -> tuple[I32, Questions]:
    """The `Room.readings` that are worth weighing, and the questions about them."""
    count = _find_readings(text, tokens, finder, room)
    about = text, habits, tokens, finder, room.readings
    return room.readings[:, :count], Questions.of(room, count, _FEATURES, _describe, *about)


@inlined
def decide_readings(
    text: Characters, habits: Habits, tokens: I32, finder: RuleFinder, judge: Judge, room: Room
) -> None:
    """Choose each token's best. Of equal ones, the last wins."""
    for token in range(len(tokens)):
        put(room.chosen, token, WHOLE)
    count = _find_readings(text, tokens, finder, room)
    _score(judge, (text, habits, tokens, finder, room.readings), count, room)
    last, best = -1, 0
    for reading in range(count):
        token, score = room.readings[0, reading], room.scores[reading]
        if score > 0 and (token != last or score >= best):
            room.chosen[token], last, best = finder.rules[room.readings[1, reading]], token, score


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
def _add(finder: RuleFinder, entry: int, token: int, found: Room, count: int, most: int) -> int:
    while entry != ABSENT and count < most:
        share = finder.shares[entry]
        found.readings[0, count], found.readings[1, count] = token, entry
        found.proposed[count], found.situations[count] = share >= _USUALLY, situation(share + 1)
        entry, count = finder.repeats[entry], count + 1
    return count


@kernel
def _find_readings(text: Characters, tokens: I32, finder: RuleFinder, found: Room) -> int:
    """Those that a token was seen with, or else, unless it is a known word, the open ones."""
    count = 0
    for token in range(len(tokens) if len(finder.rules) else 0):
        entry, most = _entry(finder, mix(0, cell(tokens, token, KEY))), count + MOST_READINGS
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
    readings: I32,
    places: I64,
    features: I64,
) -> None:
    for row in range(len(places)):
        token, entry = readings[0, places[row]], readings[1, places[row]]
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


_score = scorer(_describe, _FEATURES)
