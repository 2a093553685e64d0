"""What a sentence says of a word's bundle. The words before it have theirs already."""

from typing import NamedTuple

from hmmcore.kernels.compiled import I32, I64, inlined
from hmmcore.kernels.hashing import both, three
from hmmcore.kernels.intrinsics import item, put_all
from hmmcore.layers.bundles.tables import NO_BUNDLE, Chooser
from hmmcore.layers.bundles.words import TAG, THREE_LAST, TWO_LAST, USUAL, WORD
from hmmcore.model.parts.layers import MOST_ITEMS

_FARTHEST, _MOST_FAR = 10, 4


class Sentence(NamedTuple):
    """The words from `start` to `end`.

    Attributes:
        profiles: a row starts with one. Row 0 is for the places beyond the sentence.
        rows, bundles: (words,), each one's row there, and its bundle once it is chosen.
    """

    profiles: I32
    rows: I32
    bundles: I32
    start: int
    end: int


@inlined
def _neighbour(sentence: Sentence, at: int, is_chosen: bool) -> tuple[int, int, int, int, int]:
    """Its tag, word, endings and bundle."""
    profiles, inside = sentence.profiles, sentence.start <= at < sentence.end
    row = item(sentence.rows, at) * profiles.shape[1] if inside else 0
    return (
        item(profiles, row + TAG),
        item(profiles, row + WORD),
        item(profiles, row + TWO_LAST),
        item(profiles, row + THREE_LAST),
        item(sentence.bundles, at) if is_chosen and inside else item(profiles, row + USUAL),
    )


@inlined
def _add_items(chooser: Chooser, bundle: int, feature: int, out: I64, count: int) -> int:
    if bundle != NO_BUNDLE:
        for at in range(bundle * MOST_ITEMS, bundle * MOST_ITEMS + MOST_ITEMS):
            if item(chooser.lanes, at) == 0:
                break
            out[count] = both(feature, item(chooser.lanes, at))
            count += 1
    return count


@inlined
def _add_far(
    sentence: Sentence, at: int, step: int, tag: int, usual: int, out: I64, count: int
) -> int:
    """The nearest word of each tag in one direction, for agreement at a distance."""
    met = found = 0
    for distance in range(1, _FARTHEST):
        place = at + step * distance
        if not sentence.start <= place < sentence.end or found == _MOST_FAR:
            break
        its_tag, word, ending, _, bundle = _neighbour(sentence, place, step < 0)
        if not met >> (its_tag & 63) & 1 and distance > 1:
            what = ending if bundle == NO_BUNDLE else bundle
            out[count] = three(both(50 + step, tag), its_tag, what)
            out[count + 1] = three(54 + step, tag, word)
            out[count + 2] = three(both(58 + step, tag), both(its_tag, what), met)
            out[count + 3] = three(
                both(62 + step, usual), both(its_tag, what), both(found, met >> (tag & 63) & 1)
            )
            count, found = count + 4, found + 1
        met |= 1 << (its_tag & 63)
    return count


@inlined
def context_features(chooser: Chooser, sentence: Sentence, at: int, out: I64) -> int:
    """Returns how many it wrote."""
    tag, word, two, _, usual = _neighbour(sentence, at, False)
    t2, w2, _, _, b2 = _neighbour(sentence, at - 2, True)
    t1, w1, e1, _, b1 = _neighbour(sentence, at - 1, True)
    u1, x1, f1, g1, c1 = _neighbour(sentence, at + 1, False)
    u2, x2, f2, _, c2 = _neighbour(sentence, at + 2, False)
    values = (
        three(20, tag, b1),
        three(21, tag, both(b2, t1)),
        three(22, tag, both(u1, c1)),
        three(23, both(tag, u1), both(u2, c2)),
        three(24, tag, w1),
        three(25, tag, x1),
        three(26, tag, both(w2, t1)),
        three(27, tag, both(x2, u1)),
        three(28, tag, both(u1, f1)),
        three(29, tag, g1),
        three(30, tag, both(t1, e1)),
        three(31, word, t1),
        three(32, word, u1),
        three(33, word, b1),
        three(34, word, c1),
        three(35, tag, both(t1, t2)),
        three(36, tag, both(u1, u2)),
        three(37, word, w1),
        three(38, word, x1),
        three(39, both(tag, u1), both(u2, f2)),
        three(40, both(tag, two), both(t1, u1)),
        three(41, usual, both(t1, u1)),
    )
    put_all(out, 0, values)
    count = _add_items(chooser, b1, three(42, tag, t1), out, len(values))
    count = _add_items(chooser, c1, three(43, tag, u1), out, count)
    count = _add_far(sentence, at, -1, tag, usual, out, count)
    return _add_far(sentence, at, 1, tag, usual, out, count)
