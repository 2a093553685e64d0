"""Integer counts of a corpus. They add up in any order, and a model is a function of them alone."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hmmcore.counts.sampling.analyses import Analyses
from hmmcore.counts.sampling.sample import Sample
from hmmcore.counts.sampling.surroundings import Surroundings
from hmmcore.counts.table import CONTEXTS, GAP, NO_COUNTS, ROW_SHIFT, WORDS, Shape, Table
from hmmcore.errors import InputError
from hmmcore.kernels.compiled import I64, U8
from hmmcore.kernels.vocabulary import END, Vocabulary, select
from hmmcore.text.spelling.letters import keys_of
from hmmcore.text.tagset import MAX_TAGS

BUCKETS = 256


def check_tag_count(tags: Sequence[str]) -> None:
    if len(tags) > MAX_TAGS:
        examples = ", ".join(f"{tag!r:.30}" for tag in tags[-5:])
        raise InputError(
            f"found more than {MAX_TAGS:,} different tags, such as {examples}. "
            "If those are another column of a file, read it with `tag_column`."
        )


def bucket_of(folded: I64) -> I64:
    """The bucket of each case-folded word's hash. A partition is made of whole buckets."""
    return (folded >> 40) % BUCKETS


@dataclass(frozen=True, eq=False)
class Counts:
    """What training needs to know of a corpus.

    Attributes:
        words: packed, in their `counted` form and in no special order.
        tags: the name of each tag code.
        tables: those that are COUNTED, or else those that `condense` makes of them.
        sentences: how many had a tagged word.
        untagged: how many words were left out for having no tag.
        columns: how many tags came from each CoNLL-U column.
        sources: by file, how many words have each tag. This is never stored.
        sample, analyses: of a treebank's sentences, and of the words that have other layers.
            These are stored apart, and are not negated.
        surroundings: of the words of untagged text. The same holds for these.
    """

    words: bytes = b""
    tags: tuple[str, ...] = ()
    tables: Mapping[Shape, Table] = field(default_factory=dict)
    sentences: int = 0
    untagged: int = 0
    columns: Mapping[str, int] = field(default_factory=dict)
    sources: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    sample: Sample = field(default_factory=Sample)
    analyses: Analyses = field(default_factory=Analyses)
    surroundings: Surroundings = field(default_factory=Surroundings)

    def table(self, shape: Shape) -> Table:
        return self.tables.get(shape, NO_COUNTS)

    @property
    def tokens(self) -> int:
        return sum(int(self.table(shape).values.sum()) for shape in (CONTEXTS, WORDS))

    @property
    def entries(self) -> int:
        sampled = len(self.analyses.counts) + len(self.surroundings.keys)
        return sum(len(table.keys) for table in self.tables.values()) + sampled

    @property
    def word_count(self) -> int:
        """How many distinct words."""
        return self.words.count(END)

    @classmethod
    def merge(cls, parts: Iterable[Counts]) -> Counts:
        """The sum. It is quickest with the largest part first."""
        parts = list(parts)
        if len(parts) == 1:
            return parts[0]
        tags = sorted({tag for part in parts for tag in part.tags})
        check_tag_count(tags)
        codes = {tag: code for code, tag in enumerate(tags)}
        sizes = [part.word_count for part in parts]
        vocabulary = Vocabulary(min(sum(sizes), 4 * max(sizes, default=0)) + 1)
        tables: dict[Shape, list[Table]] = {}
        columns: dict[str, int] = {}
        sources: dict[str, Mapping[str, int]] = {}
        for part in parts:
            rows = vocabulary.intern_packed(part.words).astype(np.int64)
            renamed = np.array([codes[tag] for tag in part.tags], np.int64)
            for shape, table in part.renumbered_tables(rows, renamed).items():
                tables.setdefault(shape, []).append(table)
            columns = _added(columns, part.columns)
            for name, found in part.sources.items():
                sources[name] = _added(sources[name], found) if name in sources else found
        return cls(
            vocabulary.packed(),
            tuple(tags),
            {shape: Table.merged(each) for shape, each in tables.items()},
            sum(part.sentences for part in parts),
            sum(part.untagged for part in parts),
            columns,
            sources,
            Sample.merged(part.sample for part in parts),
            Analyses.merged(part.analyses for part in parts),
            Surroundings.merged(part.surroundings for part in parts),
        )

    def negated(self) -> Counts:
        """Merging these takes the counts out again. Call `without_zeros` on the result."""
        tables = {shape: Table(keys, -values) for shape, (keys, values) in self.tables.items()}
        columns = {column: -count for column, count in self.columns.items()}
        return Counts(self.words, self.tags, tables, -self.sentences, -self.untagged, columns)

    def without_zeros(self) -> Counts:
        """Without the entries, words and tags that are no longer counted."""
        tables = {shape: table.where(table.values != 0) for shape, table in self.tables.items()}
        words, tags = np.zeros(self.word_count, bool), np.zeros(GAP + 1, bool)
        for shape, table in tables.items():
            tags[table.tag] = tags[table.after] = True
            if shape.before_is_tag:
                tags[table.before] = True
            if shape.row_is_word:
                words[table.row] = True
        tags = tags[: len(self.tags)]
        return Counts(
            next(select(self.words, [np.flatnonzero(words)])),
            tuple(itertools.compress(self.tags, tags)),
            replace(self, tables=tables).renumbered_tables(words.cumsum() - 1, tags.cumsum() - 1),
            self.sentences,
            self.untagged,
            {column: count for column, count in self.columns.items() if count},
            self.sources,
            self.sample,
            self.analyses,
            self.surroundings,
        )

    def renumbered_tables(self, words: I64, tags: I64) -> dict[Shape, Table]:
        return {
            shape: table.renumbered(words if shape.row_is_word else None, tags, shape)
            for shape, table in self.tables.items()
        }

    def partition(self, count: int) -> list[Counts]:
        """Parts of uncondensed counts. All casings of a word go to the same part."""
        homes = _homes(self.words, count)
        word_groups = _groups(homes, count)
        positions = np.empty(len(homes), np.int64)
        for words in word_groups:
            positions[words] = np.arange(len(words))
        tables: list[dict[Shape, Table]] = [{} for _ in range(count)]
        for shape, table in self.tables.items():
            rows = table.row
            moved = Table(table.keys + ((positions[rows] - rows) << ROW_SHIFT), table.values)
            for part, entries in zip(tables, _groups(homes[rows], count), strict=True):
                part[shape] = moved.where(entries)
        parts = [
            Counts(packed, self.tags, part)
            for packed, part in zip(select(self.words, word_groups), tables, strict=True)
        ]
        parts[0] = replace(self, words=parts[0].words, tables=parts[0].tables)
        groups = _groups(_homes(self.surroundings.words, count), count)
        shares = zip(parts, self.surroundings.parts(groups), strict=True)
        return [replace(part, surroundings=share) for part, share in shares]


def _added(first: Mapping[str, int], second: Mapping[str, int]) -> dict[str, int]:
    return {name: first.get(name, 0) + second.get(name, 0) for name in (*first, *second)}


def _homes(words: bytes, count: int) -> U8:
    return (bucket_of(keys_of(words).folded) % count).astype(np.uint8)


def _groups(homes: U8, count: int) -> list[I64]:
    """The positions of each value of `homes`, in order."""
    ends = np.cumsum(np.bincount(homes, minlength=count))
    return np.split(np.argsort(homes, kind="stable"), ends[:-1])
