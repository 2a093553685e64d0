"""Whether some text has a corpus's tag set, which may grow, or another one."""

import collections
import math
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np

from hmmcore.counts.counts import Counts
from hmmcore.counts.table import CONTEXTS, EDGE, GAP
from hmmcore.errors import InputError
from hmmcore.text.tagset import UPOS

#: How many words have each tag.
TagCounts = Mapping[str, int]

_TAGS_NAMED = 8
# Fewer words than this say nothing about a tag set.
_ENOUGH_WORDS = 10
# Of the words with a new tag, the share that another new tag follows. It is near 1 for an unrelated
# tag set and near 0.2 for a related one. A new genre's tags stand among the old ones.
_IN_RUNS, _PAIRS_BY_CHANCE = 0.15, 2


def check_one_tag_set(files: Mapping[str, TagCounts]) -> None:
    """Refuse a corpus in which two files have unrelated tag sets."""
    known: collections.Counter[str] = collections.Counter()
    names = sorted(files, key=lambda name: (-sum(files[name].values()), name))
    for name in names:
        if _are_unrelated(known, files[name]):
            raise InputError(
                f"{names[0]} and {name} have unrelated tag sets: the first has "
                f"{named(files[names[0]])}, and the second {named(files[name])}. Train a model on "
                "each, or pass the `tag_column` in which they agree."
            )
        known.update(files[name])


def objection(
    known: TagCounts, tags: TagCounts, cut_tag: str | None, counts: Callable[[], Iterable[Counts]]
) -> str | None:
    """Why a file's tags do not belong with the known ones, or None if they do.

    Args:
        cut_tag: the tag in the file's very last bytes, if no line end follows it.
        counts: gives the file's counts, which are seldom needed.
    """
    new = _new_tags(known, tags)
    if not (known and new):
        return None
    if _are_unrelated(known, tags) or (
        len(new) > _most_new_tags(known, sum(tags.values())) and _in_runs(new, counts()) > _IN_RUNS
    ):
        return f"it has tags of another tag set: {named(new)}"
    spellings = {_folded(tag): tag for tag in sorted(known, key=known.__getitem__)}
    # Some tag sets, such as Prague's, tell tags apart by case.
    if len(known) - len(spellings) < 2 and (odd := [t for t in new if _folded(t) in spellings]):
        pairs = (f"{tag!r:.40} for {spellings[_folded(tag)]!r:.40}" for tag in odd[:_TAGS_NAMED])
        return f"it has known tags in another spelling: {', '.join(pairs)}"
    if cut_tag and new.get(cut_tag) == 1 and any(tag.startswith(cut_tag) for tag in known):
        return f"it ends in the middle of a tag, with {cut_tag!r:.40}"
    return None


def named(tags: TagCounts) -> str:
    """The commonest tags, for a message."""
    ranked = sorted(tags, key=lambda tag: (-tags[tag], tag))
    more = f" and {len(tags) - _TAGS_NAMED:,} more" * (len(tags) > _TAGS_NAMED)
    return " ".join(tag[:40] for tag in ranked[:_TAGS_NAMED]) + more


def share_among(tags: TagCounts, others: Collection[str]) -> float:
    """Of the words, those whose tag is one of `others`."""
    return sum(n for tag, n in tags.items() if tag in others) / max(sum(tags.values()), 1)


def _new_tags(known: TagCounts, tags: TagCounts) -> dict[str, int]:
    """A corpus of universal tags has all of that set, whether it has met them or not."""
    new = {tag: words for tag, words in tags.items() if tag not in known}
    if new and share_among(known, UPOS) > 0.5:
        return {tag: words for tag, words in new.items() if tag not in UPOS}
    return new


def _are_unrelated(known: TagCounts, tags: TagCounts) -> bool:
    """Whether most words on each side have a tag that the other lacks, and not by chance."""
    if sum(tags.values()) < _ENOUGH_WORDS or share_among(tags, _new_tags(known, tags)) <= 0.5:
        return False
    # By Turing's estimate, this share of further words would have a new tag.
    unseen = (_seen_once(known) + 1) / (sum(known.values()) + 1)
    return unseen < 0.25 and share_among(known, tags) < 0.5


def _most_new_tags(known: TagCounts, words: int) -> float:
    """The most new tags that more text of the same set brings, by Heaps' law and three sigmas."""
    growth = (_seen_once(known) + 1) / len(known)
    expected = len(known) * ((1 + words / sum(known.values())) ** growth - 1)
    return float(expected + 3 * math.sqrt(expected) + 2)


def _in_runs(new: TagCounts, parts: Iterable[Counts]) -> float:
    followed = by_new = 0
    for counts in parts:
        is_new, table = np.zeros(GAP + 1, bool), counts.table(CONTEXTS)
        is_new[: len(counts.tags)] = [tag in new for tag in counts.tags]
        table = table.where(is_new[table.tag] & (table.after < EDGE))
        followed += int(table.values.sum())
        by_new += int(table.values[is_new[table.after] & (table.after != table.tag)].sum())
    return (by_new - _PAIRS_BY_CHANCE) / max(followed, 1)


def _seen_once(tags: TagCounts) -> int:
    return sum(words == 1 for words in tags.values())


def _folded(tag: str) -> str:
    """Without case, width, spaces or characters that do not show."""
    letters = unicodedata.normalize("NFKC", tag).casefold()
    return "".join(each for each in letters if unicodedata.category(each)[0] not in "CZ")
