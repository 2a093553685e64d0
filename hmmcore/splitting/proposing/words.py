"""Where a word ends. Each function looks within one run of characters between white space.

The ratios were chosen on the development sets of English, Portuguese and Hungarian treebanks.
"""

from hmmcore.kernels.compiled import I32, inlined
from hmmcore.splitting.characters import (
    BREAK,
    DIGIT,
    LOWER,
    SPACE,
    STOP,
    SYMBOL,
    UPPER,
    Characters,
    is_wordlike,
    letters_end,
)
from hmmcore.splitting.proposing.habits import Habits, head_key, mark_key, weight_at, weight_of

DOT, COMMA, COLON, SEMICOLON = b".,:;"
_SLASH, _APOSTROPHE = b"/'"
_LONGEST_KNOWN = 16

# How much weight a reading needs, as a share of its rival's.
_MARK_INSIDE = 1.0  # words with a mark inside, against the mark alone
_HEAD = 0.5  # words that start with `anti-`, against `anti`
_LONGER = 0.01  # `:)` against `:`
_ABBREVIATION = 0.3  # `no.` against `no`, where a sentence could end
_MID_SENTENCE = 0.1  # the same, before a small letter, a digit or a comma
# The weights of the words at rank 5,000, 1,000, 100 and 20.
_RARE, _CLITIC, COMMON, _VERY_COMMON = 0.0002, 0.001, 0.01, 0.05


@inlined
def _joins(text: Characters, habits: Habits, start: int, mark: int) -> bool:
    """Whether the word goes on past a mark that has letters or digits on both sides."""
    kinds, codes, _ = text
    code = codes[mark]
    if (kinds[mark - 1] == DIGIT) & (kinds[mark + 1] == DIGIT):
        if (code == DOT) | (code == COMMA) | (code == COLON) | (code == _SLASH):
            return True
    elif code == DOT:  # As in names of files and hosts, unless a space was forgotten.
        return not (kinds[mark + 1] == UPPER and kinds[mark - 1] != UPPER)
    if code == _APOSTROPHE:
        return True
    alone = weight_of(habits, codes, mark, mark + 1)
    if weight_at(habits, mark_key(text, mark)) > _MARK_INSIDE * alone:
        return True
    head = weight_at(habits, head_key(codes, start, mark))
    return head > max(_HEAD * weight_of(habits, codes, start, mark), _RARE)


@inlined
def _takes_dot(
    text: Characters, habits: Habits, start: int, dot: int, bare: float, dotted: float
) -> bool:
    """Whether this is an abbreviation or an ordinal, given the weights without and with the dot."""
    kinds, codes, _ = text
    following = dot + 1
    if codes[following] == DOT:
        return False
    following += kinds[following] == SPACE
    kind = kinds[following]
    goes_on = (kind == LOWER) | (kind == DIGIT) | (codes[following] == COMMA)
    if kinds[dot - 1] == DIGIT:
        return goes_on and dotted > _MID_SENTENCE * bare
    if kind == BREAK:
        return dotted > bare
    if dot - start > 2 and codes[dot - 2] == DOT:
        return True
    if dot - start == 1 and kinds[start] == UPPER:  # An initial. `A.` needs a name after it.
        name = weight_of(habits, codes, following, letters_end(kinds, following))
        return bare < _VERY_COMMON or (kind == UPPER and name < _RARE)
    return dotted > (_MID_SENTENCE if goes_on else _ABBREVIATION) * bare


@inlined
def _known_end(text: Characters, habits: Habits, start: int, end: int) -> int:
    """The end of the longest word of the lexicon that is a likely reading, or else `end`."""
    kinds, codes, _ = text
    shortest = weight_of(habits, codes, start, end)
    at = first_end = end
    while kinds[at] > BREAK and at - start < _LONGEST_KNOWN:
        at = max(letters_end(kinds, at), at + 1)
        weight = weight_of(habits, codes, start, at)
        if at - 1 == first_end and codes[first_end] == DOT and is_wordlike(kinds[start]):
            if _takes_dot(text, habits, start, first_end, shortest, weight):
                end = at
        elif weight > _LONGER * shortest and codes[at - 1] != COMMA:
            cuts_a_word = is_wordlike(kinds[start]) and is_wordlike(kinds[at])
            end = end if cuts_a_word else at
    return end


@inlined
def _clitic_cut(codes: I32, habits: Habits, start: int, mark: int, end: int) -> int:
    """Where a frequent word with an apostrophe, such as `n't` or `l'`, parts from its host."""
    best = max(weight_of(habits, codes, start, end), _CLITIC)
    found = end
    for cut in range(max(mark - 1, start + 1), mark + 2):
        first, last = (start, cut) if cut > mark else (cut, end)
        weight = weight_of(habits, codes, first, last)
        if weight > best:
            best, found = weight, cut
    return found


@inlined
def _marks_end(text: Characters, start: int) -> int:
    """Stops go together, as in `?!`, and so does a repeated symbol, as in `--`."""
    kinds, codes, _ = text
    end = start + 1
    while (kinds[start] == STOP and kinds[end] == STOP) or (
        kinds[start] == SYMBOL and codes[end] == codes[start]
    ):
        end += 1
    return end


@inlined
def _number_end(text: Characters, habits: Habits, start: int, end: int) -> int:
    """Parts `375mm` if the corpus knows `mm` and no such compound."""
    kinds, codes, _ = text
    unit = end
    while kinds[unit - 1] == LOWER or kinds[unit - 1] == UPPER:
        unit -= 1
    if unit == end or kinds[unit - 1] != DIGIT:
        return end
    for at in range(start, unit):
        if kinds[at] < DIGIT:
            return end
    known = weight_of(habits, codes, start, end) > 0
    return unit if not known and weight_of(habits, codes, unit, end) > 0 else end


@inlined
def word_end(text: Characters, habits: Habits, start: int) -> int:
    kinds, codes, _ = text
    end = letters_end(kinds, start)
    if kinds[end] <= BREAK and kinds[start] != DIGIT:
        return end
    apostrophe = 0
    if end == start:
        end = _marks_end(text, start)
    else:
        while kinds[end] > BREAK and is_wordlike(kinds[end + 1]):
            if not _joins(text, habits, start, end):
                break
            apostrophe = end if codes[end] == _APOSTROPHE else apostrophe
            end = letters_end(kinds, end + 1)
    cut = end
    if apostrophe:
        cut = _clitic_cut(codes, habits, start, apostrophe, end)
    elif kinds[start] == DIGIT:
        cut = _number_end(text, habits, start, end)
    return cut if cut < end or kinds[end] <= BREAK else _known_end(text, habits, start, end)
