"""A row is a document, or a list of words. Every column is kept, and the results are new ones."""

from dataclasses import dataclass
from typing import ClassVar

from hmmcore.formats.base import Format, Head, Output, Parsed, Source
from hmmcore.formats.parsing.faults import refuse_untagged
from hmmcore.formats.tables.header import Header, find_header, no_header
from hmmcore.text.results import Decoded


class Table(Format):
    ends_at_blank_line = False

    @property
    def is_one_text(self) -> bool:
        return False

    def read(self, source: Source) -> Parsed:
        from hmmcore.formats.tables.reading import gold_rows, untagged_rows

        return gold_rows(source) if source.gold else untagged_rows(source)


class Parquet(Table):
    name = tagged_as = "parquet"
    suffixes = (".parquet", ".pq")
    holds = ("confidence", "layers")

    def write(self, source: Source, parsed: Parsed, found: Decoded) -> Output:
        from hmmcore.formats.tables.writing import new_rows

        return new_rows(source, parsed, found)


@dataclass(frozen=True)
class Csv(Table):
    name = "csv"
    tagged_as = "jsonl"
    suffixes: ClassVar[tuple[str, ...]] = (".csv",)
    delimiters = ",;\t|"

    header: Header | None = None

    def adapted(self, head: Head) -> Format | None:
        if head.gold:
            raise refuse_untagged(self.name)
        if header := find_header(head, self.delimiters):
            return type(self)(header)
        if head.complete and head.data.decode(errors="replace").strip(
            "\ufeff \r\n" + self.delimiters
        ):
            raise no_header(head)
        return self if head.complete else None


class Tsv(Csv):
    name = "tsv"
    suffixes = ()
    delimiters = "\t"
