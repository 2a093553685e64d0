"""Does a sentence end after this token?"""

from hmmcore.kernels.compiled import I32, I64, U8, U16, Bools, inlined, kernel
from hmmcore.kernels.hashing import both, three
from hmmcore.kernels.intrinsics import item, put, put_all
from hmmcore.splitting.characters import BREAK, DIGIT, LOWER, STOP, UPPER, Characters
from hmmcore.splitting.deciding.gaps import situation_after
from hmmcore.splitting.deciding.linear import Judge, Questions, scorer
from hmmcore.splitting.deciding.readings import tail_key
from hmmcore.splitting.deciding.room import Room
from hmmcore.splitting.pieces import END, KEY, PROFILE, SHAPE, START, cell, is_blank
from hmmcore.splitting.proposing.habits import CASING_SHIFT, RARITY_MASK, TAG_SHIFT, Habits
from hmmcore.splitting.proposing.sentences import propose_ends
from hmmcore.splitting.proposing.words import COLON, COMMA, DOT, SEMICOLON

_FEATURES = 44
_FARTHEST = 24
# A dot after a word this short may be an abbreviation's.
_SHORT = 3
_DOUBT = 2


def end_questions(text: Characters, habits: Habits, tokens: I32, room: Room) -> Questions:
    _propose(text, habits, tokens, room)
    about = text, tokens, room.proposed[: len(tokens)].copy(), room.insides
    return Questions.of(room, len(tokens), _FEATURES, _describe, *about)


@kernel
def _propose(text: Characters, habits: Habits, tokens: I32, room: Room) -> None:
    propose_ends(text, habits, tokens, room.proposed, room.insides)
    _situations(text, tokens, room.proposed, room.situations)


@inlined
def decide_ends(text: Characters, habits: Habits, tokens: I32, judge: Judge, room: Room) -> None:
    _propose(text, habits, tokens, room)
    _score(judge, (text, tokens, room.proposed, room.insides), len(tokens), room)
    _choose(text, tokens, room.scores, _DOUBT * judge.trust * judge.is_learned, room.ends)


@inlined
def _situations(text: Characters, tokens: I32, ends: Bools, situations: U16) -> None:
    """A treebank may open a sentence with a comma or a semicolon, but no other text means that."""
    situations[0] = situations[len(tokens) - 1] = 0
    for token in range(1, len(tokens) - 1):
        code = item(text.codes, cell(tokens, token + 1, START))
        goes_on = (code == COMMA) | (code == COLON) | (code == SEMICOLON)
        start = cell(tokens, token, START)
        leans = item(text.kinds, start) >= STOP and item(text.kinds, start - 1) > BREAK
        state = 2 * leans + ends[token]
        put(situations, token, (not goes_on) * situation_after(text, tokens, token, state))


@inlined
def _choose(text: Characters, tokens: I32, scores: I32, doubt: int, ends: Bools) -> None:
    """Before a small letter, only a long word and a dot readily end a capitalised sentence.

    Treebanks end some at colons, semicolons and cries, and readers of other prose object to that.
    So there a score must be above `doubt`.
    """
    cased = lettered = False
    for token in range(len(tokens) - 1):
        kind = item(text.kinds, cell(tokens, token, START))
        if not lettered and LOWER <= kind <= UPPER:
            cased, lettered = kind == UPPER, True
        small = item(text.kinds, cell(tokens, token + 1, START)) == LOWER
        if small and item(text.codes, cell(tokens, token, START)) == DOT:
            start, end = cell(tokens, token - 1, START), cell(tokens, token - 1, END)
            small = text.kinds[start] <= DIGIT and (
                end - start <= _SHORT or text.kinds[start] == DIGIT
            )
        ends[token] = is_blank(tokens, token) | (scores[token] > doubt * (cased & small))
        lettered &= not ends[token]
        cased &= not is_blank(tokens, token)
    ends[len(tokens) - 1] = True


@inlined
def _rough(distance: int) -> int:
    return distance if distance < 5 else 4 + (distance + 3) // 6


@inlined
def _manner(tokens: I32, token: int) -> int:
    """Its shape, with its usual tag and casing."""
    profile = cell(tokens, token, PROFILE)
    return both(cell(tokens, token, SHAPE), (profile >> CASING_SHIFT) + (profile != 0))


@kernel
def _describe(
    text: Characters, tokens: I32, ends: Bools, insides: U8, places: I64, features: I64
) -> None:
    for row in range(len(places)):
        token = places[row]
        behind = ahead = 1
        while not ends[token - behind] and behind < _FARTHEST:
            behind += 1
        while not ends[token + ahead] and ahead < _FARTHEST:
            ahead += 1
        opens = is_blank(tokens, token - behind)
        k2, k1 = cell(tokens, token - 1, KEY), cell(tokens, token, KEY)
        n1, n2 = cell(tokens, token + 1, KEY), cell(tokens, token + 2, KEY)
        s2, s1 = cell(tokens, token - 1, SHAPE), cell(tokens, token, SHAPE)
        t1, t2 = cell(tokens, token + 1, SHAPE), cell(tokens, token + 2, SHAPE)
        m3, m2, m1 = _manner(tokens, token - 2), _manner(tokens, token - 1), _manner(tokens, token)
        o1, o2 = _manner(tokens, token + 1), _manner(tokens, token + 2)
        profile = cell(tokens, token + 1, PROFILE)
        casing = both(t1, (profile >> CASING_SHIFT & 3) + (profile != 0))
        how = ends[token] + 0
        capital = both(how, t1 >> 11)
        length = min(cell(tokens, token - 1, END) - cell(tokens, token - 1, START), 6)
        values = (
            how,
            both(capital, s1),
            both(capital, k1),
            both(capital, n1),
            both(capital, m1),
            both(how, o1),
            both(how, casing),
            three(how, s1, casing),
            three(how, m1, casing),
            three(how, m1, o1),
            three(how, s1, both(t1, n1)),
            three(t1, k1, n1),
            three(capital, k2, k1),
            three(capital, k2, s1),
            three(capital, n1, n2),
            three(capital, m2, m1),
            three(capital, m2, s1),
            three(how, o1, o2),
            three(how, casing, t2),
            three(capital, n1, o2),
            three(capital, m2, k1),
            three(both(how, s2), s1, t1),
            three(both(how, s1), t1, t2),
            three(both(s2, s1), t1, t2),
            three(both(capital, m3), m2, s1),
            three(both(capital, s1), _rough(behind), opens),
            three(both(capital, s1), _rough(ahead), is_blank(tokens, token + ahead + 1)),
            three(both(capital, cell(tokens, token - behind + 1, KEY)), _rough(behind), s1 >> 11),
            three(both(capital, s1), length, (cell(tokens, token - 1, PROFILE) & RARITY_MASK) >> 3),
            three(how, casing, (profile & RARITY_MASK) >> 2),
            three(capital, s1, insides[token]),
            both(how, insides[token]),
            three(how, s1, both(t1, t2 >> 11)),
            three(how, s1 >> 11, t1 >> 11),
            both(capital, tail_key(text, tokens, token, 2)),
            both(capital, tail_key(text, tokens, token + 1, 3)),
            three(capital, s1, tail_key(text, tokens, token - 1, 3)),
            three(capital, _rough(behind), _rough(ahead)),
            three(how, _rough(behind), casing),
            both(how, k1),
            both(how, m1),
            both(how, cell(tokens, token, PROFILE) >> TAG_SHIFT),
            three(capital, s1 >> 11, cell(tokens, token - behind + 1, SHAPE)),
            three(capital, s1 >> 11, cell(tokens, token + ahead, KEY)),
        )
        put_all(features, row * len(values), values)


_score = scorer(_describe, _FEATURES)
