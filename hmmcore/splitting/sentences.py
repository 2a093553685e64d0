"""The walk over a text's words, and where its sentences end."""

from hmmcore.kernels.compiled import I32, inlined, kernel
from hmmcore.splitting.characters import (
    BREAK,
    CLOSER,
    DIGIT,
    LOWER,
    STOP,
    UNSPACED,
    UPPER,
    Characters,
    is_wordlike,
)
from hmmcore.splitting.habits import Habits, weight_of
from hmmcore.splitting.words import COLON, COMMA, COMMON, DOT, SEMICOLON, word_end

# What the words so far say about an end after them.
_GOES_ON, _ABBREVIATED, _MAY_END, _ENDS = range(4)
# An unknown word with this many letters of a script that has no spaces is taken for several.
_UNSEGMENTED = 5


@inlined
def _starts_sentence(text: Characters, habits: Habits, state: int, start: int, end: int) -> bool:
    kinds, codes, _ = text
    code = codes[start]
    if (kinds[start] == STOP) | (code == COMMA) | (code == SEMICOLON) | (code == COLON):
        return False
    if kinds[start - 1] > BREAK:  # Only a stop and a capital make up for a missing space.
        return kinds[start - 1] == STOP and kinds[start] == UPPER and state == _ENDS
    if kinds[start] == CLOSER and kinds[end] <= BREAK and kinds[start - 2] == STOP:
        return False
    if state == _ABBREVIATED:  # `etc. The` ends a sentence, and `Mr. Smith` does not.
        is_capitalised = kinds[start] == UPPER and kinds[start + 1] == LOWER
        return is_capitalised and weight_of(habits, codes, start, end) > COMMON
    return state == _ENDS or kinds[start] != LOWER


@inlined
def _state_after(
    text: Characters, habits: Habits, state: int, previous: int, start: int, end: int
) -> int:
    kinds, codes, _ = text
    if kinds[start] == STOP:
        # After an unknown word, a dot may be an abbreviation's.
        sure = end - start == 1 and weight_of(habits, codes, previous, start) > 0
        return _ENDS if sure else _MAY_END
    if kinds[start] == CLOSER:
        return min(state, _MAY_END)
    return _ABBREVIATED if codes[end - 1] == DOT and is_wordlike(kinds[start]) else _GOES_ON


@kernel
def split(
    text: Characters, habits: Habits, per_line: bool, words: I32, sentences: I32
) -> tuple[int, int, int]:
    """Fill `words` and `sentences` as in a `Batch`.

    Returns their numbers, and the offset of a sentence that is mostly unsegmented text, or -1.
    """
    kinds, codes, offsets = text
    count = ends = at = opening = previous = unsegmented = 0
    state = _GOES_ON
    while at < len(kinds):
        end = at + 1
        is_word = kinds[at] > BREAK
        closes = kinds[at] == BREAK
        if is_word:
            end = word_end(text, habits, at)
            if state != _GOES_ON and not per_line:
                numbers_a_list = count - sentences[ends] == 2 and kinds[opening] == DIGIT
                closes = not numbers_a_list and _starts_sentence(text, habits, state, at, end)
        if closes and count > sentences[ends]:
            if 2 * unsegmented > previous - opening + 1:
                return count, ends, offsets[opening]
            ends += 1
            sentences[ends] = count
            state, unsegmented = _GOES_ON, 0
        if is_word:
            if count == sentences[ends]:
                opening = previous = at
            words[count, 0], words[count, 1] = offsets[at], offsets[end]
            count += 1
            unspaced = kinds[at] == UNSPACED or kinds[end - 1] == UNSPACED
            if unspaced and end - at >= _UNSEGMENTED and weight_of(habits, codes, at, end) == 0:
                unsegmented += end - at
            state = _state_after(text, habits, state, previous, at, end)
            previous = at
        at = end
    return count, ends, -1
