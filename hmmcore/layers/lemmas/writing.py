"""From an edit to a lemma's bytes, with the capitals that it keeps."""

from hmmcore.kernels.compiled import U8, inlined, int64
from hmmcore.kernels.hashing import both, mix, three
from hmmcore.kernels.intrinsics import put, put_all
from hmmcore.layers.lemmas.rules import (
    CASE_SHIFT,
    FACTS,
    FEATURES,
    HEAD,
    NEW_HEAD,
    NEW_TAIL,
    TAIL,
    Lemmatizer,
    Room,
    has_tag,
)
from hmmcore.text.spelling.letters import (
    CAPITALISED,
    MAX_LETTERS,
    OTHER,
    Spelling,
    code_point,
    hash_letters,
)

#: Which capitals a lemma keeps.
NONE, EVERY, FIRST = range(3)
_I, _DOTLESS, _SIGMA, _FINAL_SIGMA = map(ord, "IıΣς")
_AT, _SLASH, _BACKSLASH, _DOT, _HASH, _LETTER, _ZERO, _NINE = b"@/\\.#a09"


@inlined
def read_letters(lemmatizer: Lemmatizer, text: U8, word: Spelling, room: Room) -> bool:
    """After `spell`. Returns whether rules apply: not to an address, a number or a mark."""
    if word.end - word.start > MAX_LETTERS or word.case == OTHER:
        return False
    (alphabet, lower, heads), at = room.letters, word.start
    letters = run = code = 0
    for place in range(word.length):
        point, at = code_point(text, at)
        room.cased[place] = point
        if point == _I and lemmatizer.dotless:
            lower[place] = _DOTLESS
        elif point == _SIGMA and place == word.length - 1 and place > 0:
            lower[place] = _FINAL_SIGMA
        heads[place + 1] = mix(heads[place], lower[place])
        is_letter = point >= len(alphabet) or alphabet[lower[place], 1] == _LETTER
        letters, run = letters + is_letter, (run + 1) * is_letter
        code |= (point != lower[place]) & (_ZERO <= lower[0] <= _NINE)
        is_host = run == 2 and place > 3 and lower[place - 2] == _DOT
        if is_host | (point == _AT) | (point == _SLASH) | (point == _BACKSLASH) | (point == _HASH):
            return False
    # `1990s` may have an ending, but `0xFF` and `3a4` are codes.
    return letters > 0 and (letters == run or not _ZERO <= lower[0] <= _NINE) and not code


@inlined
def describe_casings(word: Spelling, tag: int, bundle: int, room: Room, number: int) -> int:
    """Replace the edits' features by those of the casings of one. Returns how many it may have."""
    edit, capitals = room.edits[number], 0
    for at in range(edit[HEAD], word.length - edit[TAIL]):
        capitals |= (room.cased[at] != room.letters.lower[at]) << (at > 0)
    # `LONDON` may be `London`, but `UNESCO` is not `Unesco` unless the corpus says so.
    is_name = edit[FACTS] >> CASE_SHIFT & 7 == CAPITALISED + 1
    count = 1 + (capitals > 0) + (capitals > 1 and is_name)
    for casing in range(count if count > 1 else 0):
        facts, ending = (
            edit[FACTS],
            hash_letters(room.letters, max(word.length - 3, 0), word.length),
        )
        how = three(casing + 100, word.case, capitals)
        tagged = both(how, tag)
        values = (
            both(1, tagged),
            three(2, how, bundle),
            three(3, how, both(has_tag(facts, tag), facts >> CASE_SHIFT & 7)),
            three(4, tagged, both(has_tag(facts, tag), facts >> CASE_SHIFT & 7)),
            three(5, tagged, word.shape),
            three(6, tagged, number == 0),
            three(7, tagged, ending),
            three(8, tagged, min(word.length, 7)),
        )
        put_all(room.features, casing * FEATURES, values)
        for column in range(len(values), FEATURES):
            room.features[casing, column] = 0
    return count


@inlined
def _append_letter(out: U8, size: int, point: int) -> int:
    more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
    put(out, size, point >> 6 * more | 0xFF80 >> more if more else point)
    for place in range(1, more + 1):
        put(out, size + place, 0x80 | point >> 6 * (more - place) & 0x3F)
    return size + more + 1


@inlined
def _append_affix(lemmatizer: Lemmatizer, affix: int, out: U8, size: int) -> int:
    for at in range(lemmatizer.starts[affix], lemmatizer.starts[affix + 1] - 1):
        size = _append_letter(out, size, int64(lemmatizer.letters[at]))
    return size


@inlined
def append_lemma(
    lemmatizer: Lemmatizer, length: int, room: Room, number: int, casing: int, out: U8, size: int
) -> int:
    edit = room.edits[number]
    # `CARRIES` is never `CARRy`.
    shouts = edit[NEW_TAIL] != 0 and room.cased[length - 1] != room.letters.lower[length - 1]
    size = _append_affix(lemmatizer, edit[NEW_HEAD], out, size)
    for at in range(edit[HEAD], length - edit[TAIL]):
        keeps = (casing != NONE and at == 0) or (casing == EVERY and not shouts)
        size = _append_letter(out, size, room.cased[at] if keeps else room.letters.lower[at])
    return _append_affix(lemmatizer, edit[NEW_TAIL], out, size)
