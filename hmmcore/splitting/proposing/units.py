"""The walk over a text that finds its units, and proposes which of them end a token."""

from hmmcore.kernels.compiled import I32, Bools, inlined
from hmmcore.kernels.intrinsics import item, put
from hmmcore.splitting.characters import (
    BREAK,
    CASELESS,
    DIGIT,
    LOWER,
    SPACE,
    UPPER,
    WRAP,
    Characters,
    is_unspaced,
)
from hmmcore.splitting.pieces import (
    KEY,
    MARGIN,
    PROFILE,
    WIDTH,
    add_blank,
    add_piece,
    cell,
    is_blank,
)
from hmmcore.splitting.proposing.habits import (
    LONGEST,
    Habits,
    extended,
    finished,
    profile_at,
    spelling_key,
    weight_of,
)
from hmmcore.splitting.proposing.wholes import broken_word, whole_end
from hmmcore.splitting.proposing.words import COMMA, word_end

#: An unknown run of this many letters, in a script that has no spaces, is taken for several words.
SEVERAL_WORDS = 5
_MANY_WORDS = 6


@inlined
def _unit_end(text: Characters, start: int, limit: int) -> int:
    at, kind = start + 1, item(text.kinds, start)
    while at < limit:
        before, kind = kind, item(text.kinds, at)
        letters = (max(before, kind) <= CASELESS) & ((before != LOWER) | (kind != UPPER))
        if not (letters | (before == DIGIT) & (kind == DIGIT)):
            break
        at += 1
    return at


@inlined
def _plain_word(text: Characters, start: int) -> tuple[int, int]:
    """The end and key of a mark alone, or of letters before a space or a comma. Else its end is 0.

    That is most of any text, and `word_end` has nothing to weigh there.
    """
    kinds, codes, _ = text
    end, state = start + 1, extended(1, item(codes, start))
    letters = item(kinds, start) <= CASELESS
    while letters & ((item(kinds, end) == LOWER) | (item(kinds, end) == CASELESS)):
        state = extended(state, item(codes, end))
        end += 1
    closed = (item(kinds, end) <= BREAK) | letters & (item(codes, end) == COMMA)
    closed &= (end - start <= LONGEST) & (item(codes, end) != WRAP)
    if closed & (item(kinds, end) > BREAK):
        closed = item(kinds, end + 1) <= BREAK
    return closed * end, finished(state)


@inlined
def _whole(text: Characters, habits: Habits, start: int) -> tuple[int, int]:
    """Likewise for one of `wholes`."""
    end = whole_end(text, start)
    return (end, spelling_key(text.codes, start, end)) if end else broken_word(text, habits, start)


@inlined
def _unspaced_end(text: Characters, at: int) -> int:
    while is_unspaced(text.kinds[at]):
        at += 1
    return at


@inlined
def _is_segmented(text: Characters, habits: Habits, at: int) -> bool:
    """Whether someone has put spaces between the words of the paragraph that starts here.

    Thai has spaces between phrases, some of one word, so a long unknown run calls for more proof.
    """
    words = others = longest = 0
    while text.kinds[at] != BREAK:
        end = _unspaced_end(text, at)
        if end > at:
            apart = text.kinds[at - 1] <= BREAK and text.kinds[end] <= BREAK
            known = apart and weight_of(habits, text.codes, at, end) > 0
            words, others = words + known, others + (not known)
            longest = longest if known else max(longest, end - at)
        at = max(end, at + 1)
    return words >= (max(others, 2) if longest < SEVERAL_WORDS else others + _MANY_WORDS)


@inlined
def find_units(text: Characters, habits: Habits, units: I32, cuts: Bools) -> tuple[int, bool]:
    """Returns their number, and whether any is a long run in a script that cannot be split."""
    kinds = text.kinds
    count = at = scripts = 0
    foreign = False
    while at < len(kinds):
        kind, end = item(kinds, at), at + 1
        if kind == BREAK:
            for _ in range(MARGIN):
                add_blank(at, units, count)
                cuts[count] = True
                count += 1
            if habits.scripts and end < len(kinds):
                scripts = 0 if _is_segmented(text, habits, end) else habits.scripts
        elif kind > BREAK:
            plain_end, key = _plain_word(text, at)
            if not plain_end and not is_unspaced(kind):
                plain_end, key = _whole(text, habits, at)
            if plain_end:
                add_piece(text, at, plain_end, key, 0, units, count)
                cuts[count] = True
                count, at = count + 1, plain_end + (item(kinds, plain_end) == SPACE)
                continue
            if not is_unspaced(kind):
                end = word_end(text, habits, at)
            elif not scripts >> kind & 1:
                end = _unspaced_end(text, at)
                foreign |= end - at >= SEVERAL_WORDS and not habits.scripts >> kind & 1
            while at < end:
                stop = end if is_unspaced(kind) else _unit_end(text, at, end)
                add_piece(text, at, stop, spelling_key(text.codes, at, stop), 0, units, count)
                cuts[count] = stop == end
                count, at = count + 1, stop
        at = end
    # Apart from the walk, these loads can wait for memory together.
    for unit in range(count):
        profile = profile_at(habits, cell(units, unit, KEY))
        put(units, unit * WIDTH + PROFILE, 0 if is_blank(units, unit) else profile)
    return count, foreign
