"""The edits that may lead from a word to its lemma, and the features that they are ranked by."""

from typing import NamedTuple

import numpy as np

from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I8, I32, I64, U8, inlined, int64
from hmmcore.kernels.hashing import ABSENT, both, find, index_of, mix, mixed, three
from hmmcore.kernels.intrinsics import put_all
from hmmcore.kernels.vocabulary import END, spans_of
from hmmcore.model.features import feature_key
from hmmcore.model.parts.layers import Lemmas
from hmmcore.text.spelling.letters import MAX_LETTERS, Letters, Spelling, hash_letters, keys_of

LONGEST_CUT, MOST_EDITS, FEATURES = 14, 32, 20
#: A rule is found by `mix` of one of these and a hash. The first is for the tail that it cuts. The
#: second is for the first letter of any tail, and such a rule must lead to a known lemma. A rule
#: that cuts a head too has the hash of that head's first letter in their place.
BY_TAIL, BY_LETTER = 1, 2
#: The columns of a rule. An edit has the same, with a length for the first, and then the length of
#: the tail that it cuts and the facts of its result.
HEAD, NEW_HEAD, NEW_TAIL, LEVEL, TAIL, FACTS = range(6)
#: From their top bits, a lemma's facts have a bit for each of its tags, its case, and from 1 to 3
#: how many forms it had. Tags from LAST_TAG on share a bit.
TAGS_SHIFT, CASE_SHIFT, LAST_TAG = 5, 2, 23
_SPACE = ord(" ")


class Lemmatizer(NamedTuple):
    """`Lemmas`, ready to be looked up.

    Attributes:
        letters, starts: affix a is the code points from `starts[a]`, and then a 0.
        heads: has a bit for the first letter, modulo 64, of each head that a rule cuts.
        finder, known: find a key's first rule, and a lemma's `facts`. The last of those is 0.
        spans, folded: the place and the `Spelling.folded` of each of the `irregular`.
    """

    letters: I32
    starts: I64
    heads: int
    finder: I64
    keys: I64
    rules: I32
    reaches: U8
    known: I64
    facts: I32
    weights: I8
    dotless: bool
    cells: I32
    irregular: U8
    spans: I32
    folded: I64

    @classmethod
    def of(cls, lemmas: Lemmas) -> Lemmatizer:
        affixes = lemmas.affixes.replace(b"\0", b" ").replace(bytes([END]), b"\0").decode()
        letters = np.frombuffer(affixes.encode("utf-32-le"), "<i4").astype(np.int32)
        known = lemmas.known.astype(np.int64)
        starts = np.append(0, np.flatnonzero(letters == 0) + 1)
        heads = letters[starts[lemmas.rules[:, HEAD]]].astype(np.int64)
        return cls(
            letters,
            starts,
            int(np.bitwise_or.reduce(1 << (heads[heads > 0] & 63))),
            index_of(lemmas.keys),
            np.append(lemmas.keys, 0),
            lemmas.rules,
            lemmas.reaches,
            index_of(mixed(0 * known, known)),
            np.append(lemmas.facts, np.int32(0)),
            lemmas.weights,
            lemmas.dotless,
            lemmas.cells,
            as_array(lemmas.irregular),
            spans_of(lemmas.irregular),
            keys_of(lemmas.irregular).folded,
        )


class Room(NamedTuple):
    """To work on one word.

    Attributes:
        cased: its code points as they are written.
        results: (MOST_EDITS,), the hash of each edit's, in small letters.
    """

    letters: Letters
    cased: I64
    edits: I64
    results: I64
    features: I64

    @classmethod
    def new(cls) -> Room:
        shapes = MAX_LETTERS + 2, (MOST_EDITS, FACTS + 1), MOST_EDITS, (MOST_EDITS, FEATURES)
        return cls(Letters.new(), *(np.zeros(shape, np.int64) for shape in shapes))


@inlined
def _extended(lemmatizer: Lemmatizer, state: int, affix: int) -> int:
    for at in range(lemmatizer.starts[affix], lemmatizer.starts[affix + 1] - 1):
        state = mix(state, int64(lemmatizer.letters[at]))
    return state


@inlined
def _add_edits(
    lemmatizer: Lemmatizer, kind: int, key: int, end: int, tail: int, room: Room, count: int
) -> int:
    """Those of the rules with one key that fit. The stem's `end` is where the tail starts."""
    rules, letters, key = lemmatizer.rules, room.letters, mix(kind, key)
    rule = find(lemmatizer.finder, key)
    while (
        rule != ABSENT and rule < len(rules) and lemmatizer.keys[rule] == key and count < MOST_EDITS
    ):
        head, new_head, new_tail = rules[rule, HEAD], rules[rule, NEW_HEAD], rules[rule, NEW_TAIL]
        level, start = rules[rule, LEVEL], lemmatizer.starts[head + 1] - lemmatizer.starts[head] - 1
        rule += 1
        if start >= end or _SPACE in (letters.lower[start], letters.lower[end - 1]):
            continue
        if _extended(lemmatizer, 0, head) != letters.heads[start]:
            continue
        result = letters.heads[end]
        if start or new_head:
            result = _extended(lemmatizer, 0, new_head)
            for at in range(start, end):
                result = mix(result, letters.lower[at])
        result = _extended(lemmatizer, result, new_tail)
        facts = lemmatizer.facts[find(lemmatizer.known, feature_key(result))]
        fresh = facts != 0 or kind != BY_LETTER
        for earlier in range(count):
            fresh &= room.results[earlier] != result
        put_all(room.edits, count * (FACTS + 1), (start, new_head, new_tail, level, tail, facts))
        room.results[count] = result
        count += fresh
    return count


@inlined
def list_edits(lemmatizer: Lemmatizer, word: Spelling, bundle: int, room: Room) -> int:
    """Returns their number. The first leaves the word as it is."""
    letters, length = room.letters, word.length
    facts = lemmatizer.facts[find(lemmatizer.known, feature_key(letters.heads[length]))]
    put_all(room.edits, 0, (0, 0, 0, -1, 0, facts))
    room.results[0], count = letters.heads[length], 1
    for tail in range(min(length, lemmatizer.reaches[bundle] + 1)):
        end = length - tail
        key = hash_letters(letters, end, length)
        for way in range(2 + (tail > 0 and end > 1)):
            if way == 1 and not lemmatizer.heads >> (letters.lower[0] & 63) & 1:
                continue
            kind = BY_TAIL if way == 0 else letters.heads[1] if way == 1 else BY_LETTER
            key = mix(0, letters.lower[end]) if way == 2 else key
            count = _add_edits(lemmatizer, kind, key, end, tail, room, count)
    return count


@inlined
def has_tag(facts: int, tag: int) -> int:
    """0 for an unknown lemma, 1 for one of other tags, and 2 for one of this tag."""
    return (facts != 0) + (facts >> TAGS_SHIFT + min(tag, LAST_TAG) & 1)


@inlined
def describe_edit(word: Spelling, tag: int, bundle: int, room: Room, number: int) -> None:
    edit, lower = room.edits[number], room.letters.lower
    end, facts = word.length - edit[TAIL], edit[FACTS]
    added = three(edit[HEAD] and room.letters.heads[edit[HEAD]], edit[NEW_HEAD], edit[NEW_TAIL])
    what = both(added, hash_letters(room.letters, end, word.length))
    one, two, more = lower[end - 1], lower[end - 2] * (end > 1), lower[end - 3] * (end > 2)
    known, tagged, stem = has_tag(facts, tag), both(what, tag), min(end - edit[HEAD], 6)
    # How much more it cuts than any rule that was seen with this word's tail.
    beyond, first_cut = edit[TAIL], lower[end] * (edit[TAIL] > 0)
    for other in range(number):
        beyond = edit[TAIL] - room.edits[other, TAIL] if room.edits[other, LEVEL] else beyond
    values = (
        three(1, edit[LEVEL], known),
        three(2, both(known, facts & 3), both(stem, number == 0)),
        both(3, tagged),
        three(4, what, bundle),
        three(5, tagged, one),
        three(6, tagged, both(one, two)),
        three(7, what, three(one, two, more)),
        three(8, added, bundle),
        three(9, min(edit[TAIL], 8), bundle),
        three(10, both(added, tag), one),
        three(11, both(added, tag), both(one, two)),
        three(12, added, three(one, two, more)),
        three(13, what, known),
        three(14, both(tag, number == 0), both(known, word.shape)),
        three(15, both(tag, number == 0), stem),
        three(16, both(tag, known), both(word.case, facts >> CASE_SHIFT & 7)),
        three(17, both(tag, number == 0), facts >> TAGS_SHIFT),
        three(18, edit[LEVEL] == 0, both(min(beyond, 4), edit[NEW_TAIL] != 0)),
        three(19, added, both(one, first_cut)),
        three(20, both(edit[LEVEL] == 0, known), both(min(edit[TAIL], 6), edit[NEW_TAIL] != 0)),
    )
    put_all(room.features, number * FEATURES, values)
