"""A sorted table of counts, keyed by a row and three tags."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmcore.kernels.arrays import FIELD_BITS, key_of
from hmmcore.kernels.compiled import I64, Bools, fixed_types, kernel
from hmmcore.kernels.intrinsics import item, pick, put

# Two codes that stand where a tag would: a sentence's boundary, and "not known" or "any".
EDGE, GAP = 4094, 4095
ROW_SHIFT = 3 * FIELD_BITS


class Shape(NamedTuple):
    """What the fields of one of a corpus's tables hold. It is stored under `name`."""

    name: str
    row_is_word: bool = True
    before_is_tag: bool = True


#: A word, its tag, and the tags before and after it.
CONTEXTS = Shape("contexts")
#: A short word, and the three tags from its own on (so its own is `before`).
LEADING = Shape("leading")
#: A short word, its tag, the `code_of` the short word after it, and that word's tag.
PAIRS = Shape("pairs", before_is_tag=False)
#: Those that counting fills. `condense` keeps the last two for frequent words.
COUNTED = (CONTEXTS, LEADING, PAIRS)

# `condense` makes these of CONTEXTS: a word and its tag; the same with the tag on one side; with
# both sides; three tags; and one side for a class of words by case and ending, each word once.
WORDS, NEIGHBOURS, BETWEEN = Shape("words"), Shape("neighbours"), Shape("between")
TRIGRAMS, ENDINGS = Shape("trigrams", row_is_word=False), Shape("endings", row_is_word=False)


@kernel
def _count_runs(keys: I64, values: I64) -> int:
    size = run = 0
    for at in range(len(keys)):
        key = keys[at]
        fresh = at == 0 or key != item(keys, size - 1)
        size += fresh
        run = pick(fresh, 1, run + 1)
        put(keys, size - 1, key)
        put(values, size - 1, run)
    return size


# Arrays that were unpickled are read-only, which would compile this once for each mixture.
@fixed_types
@kernel
def _merge(keys: I64, values: I64, more_keys: I64, more: I64, out_keys: I64, out: I64) -> int:
    left = right = size = 0
    while left < len(keys) and right < len(more_keys):
        key, other = item(keys, left), item(more_keys, right)
        put(out_keys, size, pick(key < other, key, other))
        put(out, size, item(values, left) * (key <= other) + item(more, right) * (other <= key))
        left += key <= other
        right += other <= key
        size += 1
    for at in range(left, len(keys)):
        out_keys[size], out[size] = keys[at], values[at]
        size += 1
    for at in range(right, len(more_keys)):
        out_keys[size], out[size] = more_keys[at], more[at]
        size += 1
    return size


class Table(NamedTuple):
    """A count for each (row, tag, tag before, tag after) that occurred, sorted by `key_of` them."""

    keys: I64
    values: I64

    @classmethod
    def summed(cls, keys: I64, values: NDArray[Any], in_runs: bool = False) -> Table:
        """Add up the values of equal keys. `in_runs` is a hint that keys come in sorted runs."""
        order = np.argsort(keys, kind="stable" if in_runs else None)
        keys, values = keys[order], values[order]
        differs = keys[1:] != keys[:-1]
        if differs.all():
            return cls(keys, values)
        starts = np.flatnonzero(np.append(True, differs))
        return cls(keys[starts], np.add.reduceat(values, starts))

    @classmethod
    def counted(cls, keys: I64) -> Table:
        """How often each key occurs. The array is used up."""
        keys.sort()
        values = np.empty(len(keys), np.int64)
        size = _count_runs(keys, values)
        return cls(keys[:size], values[:size])

    @classmethod
    def merged(cls, tables: Sequence[Table]) -> Table:
        if len(tables) == 1:
            return tables[0]
        left, right = cls.merged(tables[: len(tables) // 2]), cls.merged(tables[len(tables) // 2 :])
        out = cls(*np.empty((2, len(left.keys) + len(right.keys)), np.int64))
        size = _merge(*left, *right, *out)
        return cls(out.keys[:size], out.values[:size])

    @property
    def row(self) -> I64:
        return self.keys >> ROW_SHIFT

    @property
    def tag(self) -> I64:
        return self.keys >> 2 * FIELD_BITS & GAP

    @property
    def before(self) -> I64:
        return self.keys >> FIELD_BITS & GAP

    @property
    def after(self) -> I64:
        return self.keys & GAP

    def where(self, chosen: Bools | I64) -> Table:
        return Table(self.keys[chosen], self.values[chosen])

    def renumbered(
        self, rows: I64 | None = None, tags: I64 | None = None, shape: Shape = CONTEXTS
    ) -> Table:
        """With row r called `rows[r]` and tag t `tags[t]`. Those that meet are added up."""
        keys = self.keys
        if tags is not None and (tags != np.arange(len(tags))).any():
            codes = np.arange(GAP + 1)
            codes[: len(tags)] = tags
            before = codes[self.before] if shape.before_is_tag else self.before
            keys = key_of(self.row, codes[self.tag], before, codes[self.after])
        if rows is not None and (rows != np.arange(len(rows))).any():
            keys = rows[self.row] << ROW_SHIFT | keys & ((1 << ROW_SHIFT) - 1)
        return self if keys is self.keys else Table.summed(keys, self.values)


NO_COUNTS = Table(np.empty(0, np.int64), np.empty(0, np.int64))
