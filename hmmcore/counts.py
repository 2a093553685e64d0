"""Integer counts of a corpus. They add up in any order, and a model is a function of them alone."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from hmmcore.compiled import I64, Bools
from hmmcore.errors import InputError
from hmmcore.vocabulary import END, Vocabulary, select
from hmmcore.words.spelling import keys_of

MAX_TAGS = 4000
# Two codes that stand where a tag would: a sentence's boundary, and "not known" or "any".
EDGE, GAP = 4094, 4095
BUCKETS = 256

_TAG_BITS = 12
_TAG_MASK = (1 << _TAG_BITS) - 1
_ROW_SHIFT = 3 * _TAG_BITS
# The tables whose rows are positions in `Counts.words`.
_BY_WORD = ("contexts", "leading", "pairs", "words", "neighbours", "between")


def key_of(row: Any, tag: Any, before: Any = GAP, after: Any = GAP) -> Any:
    """Four fields as one integer, or four arrays of them as one array."""
    return ((row << _TAG_BITS | tag) << _TAG_BITS | before) << _TAG_BITS | after


class Table(NamedTuple):
    """A count for each (row, tag, tag before, tag after) that occurred, sorted by `key_of` them."""

    keys: I64
    values: I64

    @classmethod
    def summed(cls, keys: I64, values: I64, in_runs: bool = False) -> "Table":
        """Add up the values of equal keys. `in_runs` is a hint that keys come in sorted runs."""
        if not len(keys):
            return cls(keys, values)
        order = np.argsort(keys, kind="stable" if in_runs else None)
        keys = keys[order]
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        return cls(keys[starts], np.add.reduceat(values[order], starts))

    @classmethod
    def joined(cls, tables: Sequence["Table"]) -> "Table":
        if len(tables) == 1:
            return tables[0]
        keys, values = map(np.concatenate, zip(*tables, strict=True))
        return cls.summed(keys, values, in_runs=True)

    @property
    def row(self) -> I64:
        return self.keys >> _ROW_SHIFT

    @property
    def tag(self) -> I64:
        return self.keys >> 2 * _TAG_BITS & _TAG_MASK

    @property
    def before(self) -> I64:
        return self.keys >> _TAG_BITS & _TAG_MASK

    @property
    def after(self) -> I64:
        return self.keys & _TAG_MASK

    def where(self, chosen: Bools | I64) -> "Table":
        return Table(self.keys[chosen], self.values[chosen])

    def renumbered(
        self, rows: I64 | None = None, tags: I64 | None = None, keep_before: bool = False
    ) -> "Table":
        """With row r called `rows[r]` and tag t `tags[t]`. Those that meet are added up."""
        keys = self.keys
        if tags is not None and (tags != np.arange(len(tags))).any():
            codes = np.arange(_TAG_MASK + 1)
            codes[: len(tags)] = tags
            before = self.before if keep_before else codes[self.before]
            keys = key_of(self.row, codes[self.tag], before, codes[self.after])
        if rows is not None and (rows != np.arange(len(rows))).any():
            keys = rows[self.row] << _ROW_SHIFT | keys & ((1 << _ROW_SHIFT) - 1)
        return self if keys is self.keys else Table.summed(keys, self.values)


NO_COUNTS = Table(np.empty(0, np.int64), np.empty(0, np.int64))


def check_tag_count(tags: Sequence[str]) -> None:
    if len(tags) > MAX_TAGS:
        examples = ", ".join(f"{tag!r:.30}" for tag in tags[-5:])
        raise InputError(
            f"found more than {MAX_TAGS:,} different tags, such as {examples}. "
            "If those are not tags, name the right column with --tag-column."
        )


def bucket_of(folded: I64) -> I64:
    """The bucket of each case-folded word's hash. A partition is made of whole buckets."""
    return (folded >> 40) % BUCKETS


@dataclass(frozen=True, eq=False)
class Counts:
    """What training needs to know of a corpus.

    Counting fills three tables:

        contexts     a word, its tag, and the tags before and after it
        leading      a short word, and the three tags from its own on (so its own is `before`)
        pairs        a short word, its tag, the `code_of` the short word after it (as `before`), and
                     that word's tag

    `estimation.condense` keeps the last two for frequent words, and makes these of the first:

        words        a word and its tag
        trigrams     three tags
        neighbours   a word, its tag, and the tag on one side
        endings      the same for a class of words by case and ending, each word counted once
        between      `contexts`, for frequent words

    Attributes:
        words: packed, in their plain form and in no special order.
        tags: the name of each tag code.
        sentences: how many had a tagged word.
        untagged: how many words were left out for having no tag.
        columns: how many tags came from each CoNLL-U column.
    """

    words: bytes = b""
    tags: tuple[str, ...] = ()
    tables: Mapping[str, Table] = field(default_factory=dict)
    sentences: int = 0
    untagged: int = 0
    columns: Mapping[str, int] = field(default_factory=dict)

    def table(self, name: str) -> Table:
        return self.tables.get(name, NO_COUNTS)

    @property
    def tokens(self) -> int:
        return sum(int(self.table(name).values.sum()) for name in ("contexts", "words"))

    @property
    def entries(self) -> int:
        return sum(len(table.keys) for table in self.tables.values())

    @property
    def word_count(self) -> int:
        """How many distinct words."""
        return self.words.count(END)

    @classmethod
    def merge(cls, parts: Iterable["Counts"]) -> "Counts":
        """The sum. It is quickest with the largest part first."""
        parts = list(parts)
        if len(parts) == 1:
            return parts[0]
        tags = sorted({tag for part in parts for tag in part.tags})
        check_tag_count(tags)
        codes = {tag: code for code, tag in enumerate(tags)}
        sizes = [part.word_count for part in parts]
        vocabulary = Vocabulary(min(sum(sizes), 4 * max(sizes, default=0)) + 1)
        tables: dict[str, list[Table]] = {}
        columns: dict[str, int] = {}
        for part in parts:
            rows = vocabulary.intern_packed(part.words).astype(np.int64)
            renamed = np.array([codes[tag] for tag in part.tags], np.int64)
            for name, table in part.renumbered_tables(rows, renamed).items():
                tables.setdefault(name, []).append(table)
            for column, count in part.columns.items():
                columns[column] = columns.get(column, 0) + count
        return cls(
            vocabulary.packed(),
            tuple(tags),
            {name: Table.joined(each) for name, each in tables.items()},
            sum(part.sentences for part in parts),
            sum(part.untagged for part in parts),
            columns,
        )

    def negated(self) -> "Counts":
        """Merging these takes the counts out again. Call `without_zeros` on the result."""
        tables = {name: Table(keys, -values) for name, (keys, values) in self.tables.items()}
        columns = {column: -count for column, count in self.columns.items()}
        return Counts(self.words, self.tags, tables, -self.sentences, -self.untagged, columns)

    def without_zeros(self) -> "Counts":
        """Without the entries, words and tags that are no longer counted."""
        tables = {name: table.where(table.values != 0) for name, table in self.tables.items()}
        words, tags = np.zeros(self.word_count, bool), np.zeros(_TAG_MASK + 1, bool)
        for name, table in tables.items():
            tags[table.tag] = tags[table.after] = True
            if name != "pairs":
                tags[table.before] = True
            if name in _BY_WORD:
                words[table.row] = True
        tags = tags[: len(self.tags)]
        return Counts(
            next(select(self.words, [np.flatnonzero(words)])),
            tuple(itertools.compress(self.tags, tags)),
            replace(self, tables=tables).renumbered_tables(words.cumsum() - 1, tags.cumsum() - 1),
            self.sentences,
            self.untagged,
            {column: count for column, count in self.columns.items() if count},
        )

    def renumbered_tables(self, words: I64, tags: I64) -> dict[str, Table]:
        return {
            name: table.renumbered(words if name in _BY_WORD else None, tags, name == "pairs")
            for name, table in self.tables.items()
        }

    def partition(self, count: int) -> list["Counts"]:
        """Parts of uncondensed counts. All casings of a word go to the same part."""
        homes = (bucket_of(keys_of(self.words).folded) % count).astype(np.uint8)
        word_groups = _groups(homes, count)
        positions = np.empty(len(homes), np.int64)
        for words in word_groups:
            positions[words] = np.arange(len(words))
        tables: list[dict[str, Table]] = [{} for _ in range(count)]
        for name, table in self.tables.items():
            rows = table.row
            moved = Table(table.keys + ((positions[rows] - rows) << _ROW_SHIFT), table.values)
            for part, entries in zip(tables, _groups(homes[rows], count), strict=True):
                part[name] = moved.where(entries)
        parts = [
            Counts(packed, self.tags, part)
            for packed, part in zip(select(self.words, word_groups), tables, strict=True)
        ]
        parts[0] = replace(self, words=parts[0].words, tables=parts[0].tables)
        return parts


def _groups(homes: np.typing.NDArray[np.uint8], count: int) -> list[I64]:
    """The positions of each value of `homes`, in order."""
    ends = np.cumsum(np.bincount(homes, minlength=count))
    return np.split(np.argsort(homes, kind="stable"), ends[:-1])
