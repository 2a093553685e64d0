"""Where stops and capitals suggest that sentences end."""

from hmmcore.kernels.compiled import I32, U8, Bools, inlined, int64
from hmmcore.splitting.characters import (
    BREAK,
    CLOSER,
    DIGIT,
    LOWER,
    STOP,
    UPPER,
    Characters,
    is_unspaced,
    is_wordlike,
)
from hmmcore.splitting.pieces import END, PROFILE, START, cell, is_blank
from hmmcore.splitting.proposing.habits import Habits, weight_of
from hmmcore.splitting.proposing.words import COLON, COMMA, COMMON, DOT, SEMICOLON

# What the tokens so far say about an end after them.
_GOES_ON, _ABBREVIATED, _MAY_END, _ENDS = range(4)
#: What a token is inside of: a quotation, one that began in this sentence, a bracket, and a
#: sentence whose first letter is a capital.
QUOTED, QUOTED_HERE, BRACKETED, CAPITALISED = 1, 2, 4, 8
_QUOTE, _LEFT_QUOTE, _RIGHT_QUOTE, _LEFT_ANGLE, _OPEN, _CLOSE = map(ord, '"“”«()')
# The marks from here on are as wide as an ideograph, and no space follows them.
_WIDE = 0x3000
_LONGEST_QUOTATION = 1000


@inlined
def _is_quote(code: int) -> bool:
    return (code == _QUOTE) | (code == _LEFT_QUOTE) | (code == _RIGHT_QUOTE)


@inlined
def _is_wide(text: Characters, at: int) -> bool:
    beside = is_unspaced(text.kinds[at - 1]) | is_unspaced(text.kinds[at + 1])
    return bool(text.codes[at] >= _WIDE) or (beside and bool(text.codes[at] != DOT))


@inlined
def _leaning(text: Characters, at: int) -> int:
    """1 if a mark touches only what follows it, -1 if only what is before, and else 0."""
    return int64(text.kinds[at + 1] > BREAK) - int64(text.kinds[at - 1] > BREAK)


@inlined
def _opens(text: Characters, at: int, inside: int) -> bool:
    """A quotation mark leans on its quotation. A lone one is the opposite of its neighbours."""
    if _leaning(text, at):
        return _leaning(text, at) > 0
    following = at + 1
    while text.kinds[following] != BREAK and not _is_quote(text.codes[following]):
        following += 1
    if text.kinds[following] == BREAK or following - at > _LONGEST_QUOTATION:
        return False
    leaning = _leaning(text, following)
    return leaning < 0 if leaning else not inside & QUOTED


@inlined
def _starts_sentence(
    text: Characters, habits: Habits, tokens: I32, token: int, state: int, wide: bool, inside: int
) -> bool:
    kinds, codes, _ = text
    start, end = cell(tokens, token, START), cell(tokens, token, END)
    code = int64(codes[start])
    if (kinds[start] == STOP) | (code == COMMA) | (code == SEMICOLON) | (code == COLON):
        return False
    if wide:
        return bool(kinds[start] != CLOSER) or code == _LEFT_QUOTE
    if kinds[start - 1] > BREAK:  # Only a stop and a capital make up for a missing space.
        return kinds[start - 1] == STOP and kinds[start] == UPPER and state == _ENDS
    if kinds[start] == CLOSER and kinds[end] <= BREAK and kinds[start - 2] == STOP:
        return code in (_LEFT_QUOTE, _LEFT_ANGLE) or (
            code == _QUOTE and _opens(text, start, inside)
        )
    if state == _ABBREVIATED:  # `etc. The` ends a sentence, and `Mr. Smith` does not.
        is_capitalised = kinds[start] == UPPER and kinds[start + 1] == LOWER
        return is_capitalised and weight_of(habits, codes, start, end) > COMMON
    if state == _MAY_END and kinds[start] > STOP and kinds[end] != BREAK:
        return bool(kinds[cell(tokens, token + 1, START)] != LOWER)  # `"Who?" - he asked.`
    if kinds[start] != LOWER:
        return True
    # In speech, whoever opens with a capital means the small letter of `Oh! dear`.
    after_dot = codes[cell(tokens, token - 1, START)] == DOT
    spoken = inside & CAPITALISED != 0 and inside & QUOTED != 0
    return state == _ENDS and (after_dot or not spoken)


@inlined
def _state_after(text: Characters, tokens: I32, state: int, token: int) -> int:
    kinds, codes, _ = text
    start, end = cell(tokens, token, START), cell(tokens, token, END)
    if kinds[start] == STOP:
        # After an unknown word, a dot may be an abbreviation's.
        sure = end - start == 1 and cell(tokens, token - 1, PROFILE) != 0
        return _ENDS if sure else _MAY_END
    if kinds[start] == CLOSER:
        return min(state, _MAY_END)
    return _ABBREVIATED if codes[end - 1] == DOT and is_wordlike(kinds[start]) else _GOES_ON


@inlined
def _inside_after(text: Characters, at: int, inside: int) -> int:
    code = text.codes[at]
    if _is_quote(code):
        opens = _opens(text, at, inside)
        return inside | QUOTED | QUOTED_HERE if opens else inside & ~(QUOTED | QUOTED_HERE)
    return (
        inside | BRACKETED if code == _OPEN else inside & ~BRACKETED if code == _CLOSE else inside
    )


@inlined
def propose_ends(text: Characters, habits: Habits, tokens: I32, ends: Bools, insides: U8) -> None:
    """Mark the tokens that end a sentence. A paragraph's last does, and so does a blank."""
    state = opening = inside = 0
    wide = lettered = False
    for token in range(len(tokens) - 1):
        closes, start = (
            is_blank(tokens, token) | is_blank(tokens, token + 1),
            cell(tokens, token, START),
        )
        if closes:
            inside = 0
        else:
            state = _state_after(text, tokens, state, token)
            if text.kinds[start] >= STOP:
                inside = _inside_after(text, start, inside)
                wide = _is_wide(text, start) if text.kinds[start] == STOP else wide
            elif not lettered and text.kinds[start] != DIGIT:
                inside, lettered = inside | CAPITALISED * (text.kinds[start] == UPPER), True
            if state != _GOES_ON:
                numbered = text.kinds[cell(tokens, opening, START)] == DIGIT
                if not (numbered and token == opening + 1):
                    wide &= state != _ABBREVIATED
                    closes = _starts_sentence(text, habits, tokens, token + 1, state, wide, inside)
        ends[token], insides[token] = closes, inside
        if closes:
            state, opening, inside = _GOES_ON, token + 1, inside & QUOTED
            lettered = False
    ends[len(tokens) - 1] = True
