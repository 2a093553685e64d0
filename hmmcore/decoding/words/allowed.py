"""The tags that a user allows some words to take."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, I64, inlined
from hmmcore.kernels.hashing import index_of
from hmmcore.kernels.vocabulary import pack
from hmmcore.text.spelling.letters import keys_of

# An allowed tag that the model rules out altogether still gets this share.
_LEAST_SHARE = 1e-12


class Allowed(NamedTuple):
    """Row r allows the tags from `starts[r]`, rising. For each tag t, row t allows that alone.

    Attributes:
        finder: finds a word's row by `Spelling.exact`, less `first_word`.
    """

    finder: I64
    first_word: int
    starts: I64
    tags: I64

    @classmethod
    def of(
        cls, words: Mapping[str, Collection[int]], tag_count: int, plain: Callable[[bytes], bytes]
    ) -> Allowed:
        """Words that have one plain form pool their tags. Each needs at least one."""
        keys = keys_of(plain(pack(word.encode() for word in words))).exact.tolist()
        pooled: dict[int, set[int]] = {}
        for key, tags in zip(keys, words.values(), strict=True):
            pooled.setdefault(key, set()).update(tags)
        rows = [[tag] for tag in range(tag_count)] + [sorted(tags) for tags in pooled.values()]
        return cls(
            index_of(np.array(list(pooled), np.int64)),
            tag_count,
            np.cumsum([0, *map(len, rows)], dtype=np.int64),
            np.array([tag for row in rows for tag in row], np.int64),
        )


@inlined
def restrict(allowed: Allowed, row: int, shares: F32) -> None:
    """Leave a share to every tag of the row, and none to the others."""
    at = allowed.starts[row]
    for tag in range(len(shares)):
        if at < allowed.starts[row + 1] and allowed.tags[at] == tag:
            shares[tag] = max(shares[tag], _LEAST_SHARE)
            at += 1
        else:
            shares[tag] = 0
