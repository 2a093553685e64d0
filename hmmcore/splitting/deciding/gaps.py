"""Does a token end after this unit?"""

from hmmcore.kernels.compiled import I32, I64, U8, U16, Bools, inlined, kernel
from hmmcore.kernels.hashing import both, three
from hmmcore.kernels.intrinsics import item, put, put_all
from hmmcore.splitting.characters import DIGIT, PICTURE, STOP, Characters, is_wordlike
from hmmcore.splitting.deciding.linear import Judge, Questions, scorer, situation
from hmmcore.splitting.deciding.room import MOST_FEATURES, Room
from hmmcore.splitting.pieces import (
    END,
    KEY,
    PROFILE,
    SHAPE,
    START,
    WIDTH,
    add_piece,
    cell,
    is_blank,
    sort_of,
)
from hmmcore.splitting.proposing.compounds import (
    ENDING,
    SAVING,
    SPANNING,
    STARTING,
    join_known_words,
)
from hmmcore.splitting.proposing.habits import (
    RARITY_MASK,
    TAG_SHIFT,
    Habits,
    profile_at,
    spelling_key,
)
from hmmcore.splitting.proposing.units import find_units

_FEATURES = MOST_FEATURES
_MOST_UNITS = 12
_UNDERSCORE = ord("_")


def gap_questions(text: Characters, habits: Habits, room: Room) -> tuple[I32, Questions]:
    """The units, and the questions after them."""
    count, _ = propose_cuts(text, habits, room)
    units, cuts = room.units[:count], room.proposed[:count].copy()
    about = text, habits, units, cuts, room.paths.evidence
    return units, Questions.of(room, count, _FEATURES, _describe, *about)


@kernel
def propose_cuts(text: Characters, habits: Habits, room: Room) -> tuple[int, bool]:
    """Returns what `find_units` does."""
    count, foreign = find_units(text, habits, room.units, room.proposed)
    units, cuts = room.units[:count], room.proposed[:count]
    if habits.joins:
        join_known_words(text, habits, units, cuts, room.paths)
    _situations(text, units, cuts, room.situations)
    return count, foreign


@inlined
def decide_cuts(text: Characters, habits: Habits, judge: Judge, count: int, room: Room) -> None:
    """A mark between digits is cut from both or from neither."""
    units, cuts, scores = room.units[:count], room.cuts, room.scores
    _score(judge, (text, habits, units, room.proposed[:count], room.paths.evidence), count, room)
    for unit in range(count):
        cuts[unit] = scores[unit] > 0
        at = cell(units, unit, START)
        if item(text.kinds, at) >= STOP and text.kinds[at - 1] == text.kinds[at + 1] == DIGIT:
            cuts[unit - 1] = cuts[unit] = scores[unit - 1] + scores[unit] > 0


@inlined
def situation_after(text: Characters, pieces: I32, row: int, state: int) -> int:
    """From what is on the two sides of a gap and in it."""
    end, start = cell(pieces, row, END), cell(pieces, row + 1, START)
    sides = both(sort_of(text, max(end - 1, 0)), sort_of(text, start))
    inside = not (is_blank(pieces, row) | is_blank(pieces, row + 1))
    return inside * situation(both(sides, 2 * state + (start > end)))


@inlined
def _situations(text: Characters, units: I32, cuts: Bools, situations: U16) -> None:
    """A mark inside a word is another matter than one at its edge: `file_name`, but `_this_`."""
    kinds = text.kinds
    situations[0] = situations[len(units) - 1] = 0
    for unit in range(1, len(units) - 1):
        at = max(cell(units, unit, END), 2)
        following = min(at + 1, len(kinds) - 1)
        opens = (item(kinds, at - 1) >= STOP) & (not is_wordlike(item(kinds, at - 2)))
        closes = (item(kinds, following - 1) >= STOP) & (not is_wordlike(item(kinds, following)))
        state = 4 * opens + 2 * closes + cuts[unit]
        pictured = (item(kinds, at - 1) == PICTURE) | (item(kinds, following - 1) == PICTURE)
        stressed = closes & (item(text.codes, following - 1) == _UNDERSCORE)
        is_certain = pictured | stressed & is_wordlike(item(kinds, at - 1))
        put(situations, unit, (not is_certain) * situation_after(text, units, unit, state))


@inlined
def _word(text: Characters, habits: Habits, units: I32, first: int, last: int) -> tuple[int, int]:
    """The key and the profile of some units together."""
    if first == last:
        return cell(units, first, KEY), cell(units, first, PROFILE)
    key = spelling_key(text.codes, cell(units, first, START), cell(units, last, END))
    return key, profile_at(habits, key)


@inlined
def _first_of(cuts: Bools, unit: int) -> int:
    """The first unit of the proposed token that this one is in."""
    first = unit
    while not cuts[first - 1] and unit - first < _MOST_UNITS:
        first -= 1
    return first


@inlined
def _last_of(cuts: Bools, unit: int) -> int:
    last = unit
    while not cuts[last] and last - unit < _MOST_UNITS:
        last += 1
    return last


@inlined
def _around(units: I32, unit: int, column: int) -> tuple[int, int, int, int, int, int]:
    """A column of the three units on each side of a gap."""
    return (
        cell(units, unit - 2, column),
        cell(units, unit - 1, column),
        cell(units, unit, column),
        cell(units, unit + 1, column),
        cell(units, unit + 2, column),
        cell(units, unit + 3, column),
    )


@kernel
def _describe(
    text: Characters,
    habits: Habits,
    units: I32,
    cuts: Bools,
    evidence: U8,
    places: I64,
    features: I64,
) -> None:
    for row in range(len(places)):
        unit = places[row]
        first, last = _first_of(cuts, unit), _last_of(cuts, unit + 1)
        # The proposed tokens on each side, or the two parts of the one that spans the gap.
        left, left_profile = _word(text, habits, units, first, unit)
        right, right_profile = _word(text, habits, units, unit + 1, last)
        _, whole_profile = _word(text, habits, units, first, last)
        left_rarity, right_rarity = left_profile & RARITY_MASK, right_profile & RARITY_MASK
        left_tag = left_profile >> TAG_SHIFT if left_profile else -1
        right_tag = right_profile >> TAG_SHIFT if right_profile else -1
        ending = starting = spanning = saving = earlier = earlier_profile = later = (
            later_profile
        ) = 0
        if habits.joins:
            earlier, earlier_profile = _word(
                text, habits, units, _first_of(cuts, first - 1), first - 1
            )
            later, later_profile = _word(text, habits, units, last + 1, _last_of(cuts, last + 1))
            ending, starting = evidence[unit, ENDING], evidence[unit, STARTING]
            spanning, saving = evidence[unit, SPANNING], evidence[unit, SAVING]
        k3, k2, k1, n1, n2, n3 = _around(units, unit, KEY)
        s3, s2, s1, t1, t2, t3 = _around(units, unit, SHAPE)
        _, p2, p1, q1, q2, _ = _around(units, unit, PROFILE)
        how = 2 * (s1 & 1) + cuts[unit]
        sides = both(sort_of(text, cell(units, unit, END) - 1), t1 >> 11)
        length = min(cell(units, unit, END) - cell(units, first, START), 6)
        values = (
            both(how, sides),
            both(how & 2, k1),
            both(how & 2, n1),
            both(how & 2, k2),
            both(how & 2, n2),
            three(how & 2, k1, n1),
            three(how & 2, k2, k1),
            three(how & 2, n1, n2),
            both(how & 2, three(k2, k1, n1)),
            both(how & 2, three(k1, n1, n2)),
            both(how & 2, three(k3, k2, k1)),
            both(how & 2, three(n1, n2, n3)),
            three(how, s1, t1),
            three(s2, s1, t1),
            three(s1, t1, t2),
            both(both(s2, s1), both(t1, t2)),
            both(both(s3, s2), both(s1, t1)),
            both(both(s1, t1), both(t2, t3)),
            three(how, k1, t1),
            three(how, s1, n1),
            three(how, k2, sides),
            three(how, n2, sides),
            both(how, left),
            both(how, right),
            three(how, left, right),
            three(how, left, right_tag),
            three(how, left_tag, right),
            both(both(how, sides), both(left_tag, right_tag)),
            both(both(how, sides), both(left_rarity >> 2, right_rarity >> 2)),
            three(how, sides, (whole_profile & RARITY_MASK) >> 2),
            both(both(how, sides), both(unit - first, last - unit)),
            three(both(how, sides), p2 >> 6, q1 >> 6),
            three(both(how, sides), p1 >> 6, q2 >> 6),
            three(both(how, sides), p1 >> 6, q1 >> 6),
            three(both(how, sides), (p1 & RARITY_MASK) >> 2, (q1 & RARITY_MASK) >> 2),
            three(both(how, ending), starting, spanning),
            both(how, saving >> 2),
            three(how, cuts[unit - 1] + 2 * cuts[unit + 1], saving >> 3),
            three(how, k1, starting),
            three(how, n1, ending),
            three(how & 2, k2, n1),
            three(how & 2, k1, n2),
            both(both(how, k1 == n1), both(k2 == n1, k1 == n2)),
            both(three(how, sides, t2 >> 11), three(s1, length, left_profile != 0)),
            three(how, left_profile >> 6, right_profile >> 6),
            three(how & 2, left, right),
            both(how & 2, left),
            both(how & 2, right),
            three(how, earlier, left),
            three(how, right, later),
            three(both(how, earlier_profile >> 8), left_tag, right_tag),
            three(both(how, later_profile >> 8), left_tag, right_tag),
            three(
                both(how, earlier_profile != 0),
                later_profile != 0,
                both(left_tag < 0, right_tag < 0),
            ),
        )
        put_all(features, row * len(values), values)


_score = scorer(_describe, _FEATURES)


@kernel
def join_units(text: Characters, habits: Habits, units: I32, cuts: Bools, tokens: I32) -> int:
    """Fill in the `tokens`. Returns their number."""
    count = first = 0
    for unit in range(len(units)):
        if cuts[unit]:
            if first == unit:
                for column in range(WIDTH):
                    put(tokens, count * WIDTH + column, cell(units, unit, column))
            else:
                start, end = cell(units, first, START), cell(units, unit, END)
                key, profile = _word(text, habits, units, first, unit)
                add_piece(text, start, end, key, profile, tokens, count)
            count, first = count + 1, unit + 1
    return count
