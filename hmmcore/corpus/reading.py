"""Reading a file, a pipe or a byte range of a file as chunks of whole sentences."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from posixpath import splitext
from typing import BinaryIO

from hmmcore.corpus.chunk import Chunk, check_text, located
from hmmcore.corpus.labels import label_of
from hmmcore.corpus.ranges import Range, record_chunks
from hmmcore.errors import InputError, TaggerError, one_of
from hmmcore.files.streams import COMPRESSIONS, stored_blocks, transcoded
from hmmcore.formats.base import Format, Head
from hmmcore.formats.choosing import (
    FORMATS,
    adapted,
    may_be_table,
    named_format,
    output_format,
    recognise,
)
from hmmcore.formats.jsonl.format import JsonLines
from hmmcore.formats.options import READABLE, TEXT, ReadOptions, WriteOptions
from hmmcore.formats.parsing.faults import Fault, refuse_untagged
from hmmcore.formats.tables.format import Csv, Parquet
from hmmcore.formats.tables.header import Header, has_text_column
from hmmcore.formats.vertical.xml import Xml

CHUNK_SIZE = 1 << 19
# A file's format and layout are told from no more than this many of its first bytes.
_HEAD = 1 << 16


def splittable(name: str, options: ReadOptions) -> bool:
    """Whether byte ranges of this file can be read apart, as far as its name shows."""
    return not _name_parts(name)[2] and options.encoding == "utf-8"


def format_of(open_file: Callable[[], BinaryIO], name: str, options: ReadOptions) -> Format:
    """That of a file to tag. It is opened only if its name may stand for two."""
    suffix = _name_parts(name)[1].lower()
    if (format := named_format(suffix, options, gold=False)) is None:
        raise _no_format(name)
    if may_be_table(suffix, options):
        with suppress(TaggerError, Fault, OSError), open_file() as file:  # Its reader says more.
            head = Head(b"", False, False, suffix, options)
            if has_text_column(_longer(head, _text_blocks(file, name, options, _HEAD), [], True)):
                return FORMATS["tsv"]
    return format


def range_starts(
    open_file: Callable[[], BinaryIO],
    name: str,
    size: int,
    parts: int,
    options: ReadOptions,
    writing: WriteOptions | None,
) -> list[int]:
    """Of up to so many ranges that workers can read apart: to tag, or else to learn from."""
    if not splittable(name, options):
        return [0]
    format = named_format(_name_parts(name)[1], options, gold=True)
    if writing:
        format = format_of(open_file, name, options)
        # Each part would lack the start or the end of an element.
        if writing.output_format == "vertical" and not isinstance(format, JsonLines | Parquet):
            return [0]
    if isinstance(format, Parquet):
        from hmmcore.corpus.parsed import parquet

        with open_file() as file:
            return parquet.range_starts(file, name, parts)
    return [0] if isinstance(format, Csv | Xml) else [size * n // parts for n in range(parts)]


def output_name(
    open_file: Callable[[], BinaryIO], name: str, options: ReadOptions, writing: WriteOptions
) -> str:
    """The name for the tagged file: not compressed, and with a new extension for a new format."""
    stem, suffix, _ = _name_parts(name)
    format = format_of(open_file, name, options)
    target = output_format(format, replace(writing, layers=None) if writing.layers else writing)
    return stem + (suffix if target is format else target.suffixes[0])


def read_chunks(
    open_file: Callable[[], BinaryIO],
    name: str,
    options: ReadOptions,
    *,
    gold: bool,
    start: int = 0,
    stop: int | None = None,
    size: int = CHUNK_SIZE,
    label: str | None = None,
    suffix: str | None = None,
) -> Iterator[Chunk]:
    """Yield whole sentences as UTF-8. Ranges that tile a file yield each byte exactly once.

    Args:
        open_file: gives the stored bytes, and they are closed afterwards. For a range it may be
            called again, to find the line of an error. Otherwise a pipe will do.
        name: says the format and the compression, and starts each error message.
        gold: whether the tags are wanted, as for training and scoring.
        start, stop: a byte range, for a `splittable` file only.
        size: about how many bytes a chunk holds.
        label: starts each new sentence ID. A job with several files takes it from `labels_of`.
        suffix: the extension that a pipe is taken to have.
    """
    label = label or label_of(name.rpartition("/")[2])
    suffix = suffix or _name_parts(name)[1].lower()
    part = Range(start, stop, size, open_file)
    if part.is_partial and not splittable(name, options):
        raise ValueError(f"{name} can only be read whole")
    format = named_format(suffix, options, gold)
    if format is None and not gold:
        raise _no_format(name)
    with open_file() as file:
        blank = Chunk(name, b"", 0, 1, format or FORMATS["text"], options, gold, label=label)
        read = start
        for number, chunk in enumerate(_chunks(file, blank, format, suffix, part)):
            before, read = read, file.tell() if file.seekable() else chunk.offset + len(chunk.data)
            stored = chunk.stored if isinstance(format, Parquet) else max(read - before, 0)
            yield replace(chunk, stored=stored, is_first=number == 0)


def _chunks(
    file: BinaryIO, blank: Chunk, format: Format | None, suffix: str, part: Range
) -> Iterator[Chunk]:
    """By the reader of the file's format. Those of tables and of XML are slow to import."""
    name, options = blank.name, blank.options
    if isinstance(format, Parquet):
        from hmmcore.corpus.parsed.parquet import parquet_chunks

        return parquet_chunks(file, blank, part.start, part.stop, part.size)
    blocks = _text_blocks(file, name, options, _HEAD if part.is_partial else part.size)
    if isinstance(format, Xml):
        from hmmcore.corpus.parsed.xml import xml_chunks

        if blank.gold:
            raise InputError(f"{name}: {refuse_untagged(format.name).message}")
        return xml_chunks(blocks, blank, part.size)
    told = Head(b"", False, blank.gold, suffix, options)
    format, head = _settle_format(blocks, name, format, told, blank.gold or file.seekable())
    blank = replace(blank, format=format)
    if isinstance(format, Csv):
        from hmmcore.corpus.parsed.delimited import delimited_chunks

        header = format.header or Header((options.field or TEXT,), "\t", _HEAD, 1)
        return delimited_chunks(chain([b"".join(head)[header.body :]], blocks), blank, header)
    if not head[-1] and not part.is_partial and sum(map(len, head)) <= part.size:
        return iter([replace(blank, data=b"".join(head))])  # The head is all of a small file.
    return record_chunks(file, chain(head, blocks), blank, part)


def whole_text(file: BinaryIO, name: str, encoding: str) -> str:
    """A file that is small enough to hold, decompressed, decoded and checked as any input is."""
    data = b"".join(_text_blocks(file, name, ReadOptions(encoding=encoding), CHUNK_SIZE))
    with located(name, data):
        check_text(data)
    return data.decode()


def _name_parts(name: str) -> tuple[str, str, str]:
    """The stem, the format's extension, and the compression's in lower case."""
    stem, suffix = splitext(name)
    if suffix.lower() in COMPRESSIONS:
        return *splitext(stem), suffix.lower()
    return stem, suffix, ""


def _no_format(name: str) -> InputError:
    return InputError(
        f"{name}: the name does not show the format. Pass `format={one_of(READABLE)}`."
    )


def _text_blocks(file: BinaryIO, name: str, options: ReadOptions, size: int) -> Iterator[bytes]:
    blocks = stored_blocks(file, name, size)
    return blocks if options.encoding == "utf-8" else transcoded(blocks, name, options.encoding)


def _settle_format(
    blocks: Iterator[bytes], name: str, format: Format | None, head: Head, may_wait: bool
) -> tuple[Format, list[bytes]]:
    """The format as the file lays it out, and the blocks that were read to find that."""
    taken: list[bytes] = []
    while True:
        head = _longer(head, blocks, taken, may_wait)
        with located(name, head.data):
            if format is None:
                check_text(head.data)
            elif head.complete and isinstance(format, Csv):
                check_text(head.data[: head.data.find(b"\n") + 1])
            format = format or recognise(name, head.data.decode(), head.options)
            if found := adapted(format, head):
                return found, taken


def _longer(head: Head, blocks: Iterator[bytes], taken: list[bytes], whole: bool) -> Head:
    """With one more block, or all that a `whole` head needs. They are added to those `taken`."""
    while True:
        taken.append(block := next(blocks, b""))
        data = head.data + block[: _HEAD - len(head.data)]
        if not block:
            return head._replace(data=data.removesuffix(b"\n") + b"\n", complete=True)
        if len(data) == _HEAD:
            return head._replace(data=data[: _whole_end(data)], complete=True)
        head = head._replace(data=data)
        if not whole:
            return head


def _whole_end(data: bytes) -> int:
    """That of the last line in its second half, or else of the last word or the last character."""
    ends = (data.rfind(mark, len(data) // 2) + 1 for mark in (b"\n", b" "))
    return next(filter(None, ends), len(data.rstrip(bytes(range(0x80, 0xC0)))) - 1)
