"""Sentence ends that the typography shows: notes after a stop, short forms and titles."""

from hmmcore.kernels.compiled import I32, Bools, inlined
from hmmcore.splitting.characters import (
    BREAK,
    CASELESS,
    DIGIT,
    LOWER,
    RAISED,
    SPACE,
    STOP,
    UPPER,
    Characters,
)
from hmmcore.splitting.pieces import END, PROFILE, START, cell, is_blank
from hmmcore.splitting.proposing.habits import CASING_SHIFT, RARITY_MASK
from hmmcore.splitting.proposing.words import DOT

_LEFT, _RIGHT, _STAR, _UNDERSCORE, _ELLIPSIS, _BRACKET = map(ord, "[]*_…(")
_RAISED = tuple(map(ord, RAISED + "†‡"))
_LONGEST_NOTE, _SHORT_FORM, _LONGEST_TITLE = 24, 3, 16
# The rarity of the word at rank 30 or so, and the casing of one that mostly has a capital.
_RARE, _MOSTLY_CAPITALS, _LATELY = 13, 2, 30


@inlined
def _note_end(text: Characters, at: int) -> int:
    """After any `[4]`, `²` or `**` that lean on a stop."""
    kinds, codes, _ = text
    start = at
    while at - start < _LONGEST_NOTE:
        close = at + 1
        while codes[at] == _LEFT and kinds[close] == DIGIT:
            close += 1
        if close > at + 1 and codes[close] == _RIGHT:
            at = close + 1
        elif (codes[at] == _STAR) | (codes[at] == _UNDERSCORE) or (
            kinds[at] >= CASELESS and codes[at] in _RAISED
        ):
            at += 1
        else:
            break
    return at


@inlined
def _is_cased(text: Characters, tokens: I32, token: int) -> bool:
    """Whether the writer has lately used a capital."""
    for earlier in range(token, max(token - _LATELY, 0), -1):
        if is_blank(tokens, earlier):
            break
        if text.kinds[cell(tokens, earlier, START)] == UPPER:
            return True
    return False


@inlined
def _is_in_title(text: Characters, tokens: I32, token: int) -> bool:
    """Whether its paragraph is a few words in Title Case, most of which are usually small."""
    first = token
    while not is_blank(tokens, first - 1) and token - first < _LONGEST_TITLE:
        first -= 1
    raised = 0
    for near in range(first, first + _LONGEST_TITLE):
        if is_blank(tokens, near):
            return near > token and 2 * raised > near - first
        if text.kinds[cell(tokens, near, START)] != UPPER:
            break
        raised += cell(tokens, near, PROFILE) >> CASING_SHIFT & 3 < _MOSTLY_CAPITALS
    return False


@inlined
def _goes_on(text: Characters, tokens: I32, stop: int) -> bool:
    """After `Fig.` before a number, an item's `1.`, and `al.` or `…` before a small letter."""
    kinds, codes, _ = text
    mark, following = cell(tokens, stop, START), kinds[cell(tokens, stop + 1, START)]
    if codes[mark] != DOT or cell(tokens, stop, END) > mark + 1:
        return bool(codes[mark] == _ELLIPSIS and following == LOWER)
    start = cell(tokens, stop - 1, START)
    size, rarity = mark - start, cell(tokens, stop - 1, PROFILE) & RARITY_MASK
    if kinds[mark - 1] <= BREAK:
        return False
    if kinds[start] == DIGIT:
        return is_blank(tokens, stop - 2) and size < 3
    is_new, is_capitalised = rarity == 0, kinds[start] == UPPER and kinds[start + 1] == LOWER
    if kinds[start] > UPPER or (0 < rarity < _RARE and not is_capitalised):
        return False
    if following == LOWER:
        short = size < _SHORT_FORM + is_new * (1 + 2 * is_capitalised)
        return bool(short and not 0 < rarity < _RARE and _is_cased(text, tokens, stop))
    if codes[cell(tokens, stop + 1, START)] == _BRACKET and size < _SHORT_FORM:
        following = kinds[cell(tokens, stop + 2, START)]
    return bool(following == DIGIT and size < _SHORT_FORM + (2 if is_new else is_capitalised))


@inlined
def settle_ends(text: Characters, tokens: I32, ends: Bools) -> None:
    kinds = text.kinds
    for token in range(2, len(tokens) - 2):
        end = cell(tokens, token, END)
        bare = kinds[cell(tokens, token, START)] == UPPER and not is_blank(tokens, token + 1)
        if (
            ends[token]
            and bare
            and not is_blank(tokens, token)
            and _is_in_title(text, tokens, token)
        ):
            ends[token] = False
        if kinds[cell(tokens, token, START)] != STOP or is_blank(tokens, token + 1):
            continue
        after, last = _note_end(text, end), token
        if after > end and kinds[after] == SPACE and kinds[after + 1] != LOWER:
            while cell(tokens, last, END) < after:
                ends[last], last = False, last + 1
            ends[last] = True
        elif ends[token] and _goes_on(text, tokens, token):
            ends[token] = False
