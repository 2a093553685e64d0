"""The rules of `Lemmas`, from words and their lemmas."""

import collections
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import I32, I64, U8, U16
from hmmcore.kernels.hashing import mixed
from hmmcore.kernels.vocabulary import pack
from hmmcore.layers.lemmas.rules import BY_LETTER, BY_TAIL, LONGEST_CUT
from hmmcore.text.spelling.letters import keys_of

_MOST_BY_TAIL, _MOST_BY_LETTER = 6, 4
# A bundle's reach covers this share of its words, among which its tag's count as so many.
_REACHED, _TAG_WEIGHT = 0.993, 10
# One odd word, such as `went`, must not teach that first letters may go.
_LEAST_WITH_HEAD = 4
_LEVELS = (1, 2, 3, 6, 20, 100)


class Edit(NamedTuple):
    """What stands around the longest stem that a word and its lemma share."""

    head: str
    tail: str
    new_head: str
    new_tail: str


def edit_between(word: str, lemma: str) -> Edit | None:
    """Both are in small letters. None if no rule could hold the edit."""
    if word == lemma:
        return None
    start, its_start, size = 0, 0, len(commonprefix([word, lemma]))  # noqa: RUF071 (letters)
    if 2 * size <= min(len(word), len(lemma)):
        match = SequenceMatcher(None, word, lemma, autojunk=False).find_longest_match()
        start, its_start, size = match if match.size > size + 1 else (0, 0, size)
    edit = Edit(word[:start], word[start + size :], lemma[:its_start], lemma[its_start + size :])
    return edit if size and max(map(len, edit)) <= LONGEST_CUT else None


def affixes_of(edits: Iterable[Edit]) -> list[str]:
    return sorted({"", *(each for e in edits for each in (e.head, e.new_head, e.new_tail))})


def rules_of(edits: Iterable[Edit], affixes: list[str]) -> tuple[I64, I32]:
    """The commonest for each key, as `Lemmas.keys` and `Lemmas.rules`."""
    counts, by_letter = collections.Counter(edits), collections.Counter[Edit]()
    for head, tail, new_head, new_tail in counts:
        if tail and not head and not new_head:
            by_letter[Edit("", tail[0], "", new_tail)] += 1
    # Whatever its first letter, a tail may leave a known lemma.
    by_letter.update({edit._replace(new_tail=""): len(counts) for edit in list(by_letter)})
    ranked = [
        (edit, is_exact, count)
        for is_exact, some in ((True, counts), (False, by_letter))
        for edit, count in sorted(some.items(), key=lambda each: (-each[1], each[0]))
        if count >= (_LEAST_WITH_HEAD if edit.head or edit.new_head else 1 if is_exact else 2)
    ]
    taken, chosen = collections.Counter[tuple[str, str, bool]](), []
    for edit, is_exact, count in ranked:
        taken[key := (edit.head[:1], edit.tail, is_exact)] += 1
        if taken[key] <= (_MOST_BY_TAIL if is_exact else _MOST_BY_LETTER):
            chosen.append((edit, count * is_exact))
    numbers = {affix: number for number, affix in enumerate(affixes)}
    levels = np.searchsorted(_LEVELS, [count for _, count in chosen], "right")
    rules = [(numbers[e.head], numbers[e.new_head], numbers[e.new_tail]) for e, _ in chosen]
    heads = keys_of(pack(edit.head[:1].encode() for edit, _ in chosen)).folded
    kinds = np.where(levels == 0, BY_LETTER, np.where(heads == 0, BY_TAIL, heads))
    keys = mixed(kinds, keys_of(pack(edit.tail.encode() for edit, _ in chosen)).folded)
    order = np.argsort(keys, kind="stable")
    return keys[order], np.c_[np.reshape(rules, (-1, 3)), levels].astype(np.int32)[order]


def reaches_of(edits: Sequence[Edit | None], bundles: I32, tags: U16) -> U8:
    """`Lemmas.reaches`, from some words' edits and bundles. A rare bundle goes by its tag."""
    counts = np.zeros((len(tags), LONGEST_CUT + 1))
    np.add.at(
        counts, (bundles, np.array([len(each.tail) if each else 0 for each in edits], int)), 1
    )
    by_tag = np.zeros((int(tags.max()) + 1, LONGEST_CUT + 1))
    np.add.at(by_tag, tags, counts)
    by_tag += counts.sum(axis=0) / max(len(edits), 1)
    counts += _TAG_WEIGHT * (by_tag / by_tag.sum(axis=1, keepdims=True).clip(1))[tags]
    reached = counts.cumsum(axis=1) >= _REACHED * counts.sum(axis=1, keepdims=True)
    reaches: U8 = reached.argmax(axis=1).astype(np.uint8)
    return reaches
