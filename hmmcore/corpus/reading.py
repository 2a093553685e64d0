"""Reading a file, a pipe or a byte range of a file as chunks of whole sentences."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from posixpath import splitext
from typing import BinaryIO

from hmmcore.corpus.boundaries import Kind, blocks_between, cut_after, whole_records, with_offsets
from hmmcore.corpus.chunk import Chunk, check_text, located
from hmmcore.corpus.labels import label_of
from hmmcore.errors import InputError, one_of
from hmmcore.files.streams import COMPRESSIONS, stored_blocks, transcoded
from hmmcore.formats.base import Format, Head
from hmmcore.formats.choosing import FORMATS, adapted, named_format, output_format, recognise
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.formats.parsing.scanning import count_lines
from hmmcore.kernels.arrays import as_array

CHUNK_SIZE = 1 << 19
# A file's format and layout are told from no more than this many of its first bytes.
_HEAD = 1 << 16


def splittable(name: str, options: ReadOptions) -> bool:
    """Whether byte ranges of this file can be read apart."""
    return not _name_parts(name)[2] and options.encoding == "utf-8"


def output_name(name: str, options: ReadOptions, writing: WriteOptions) -> str:
    """The name for the tagged file: not compressed, and with a new extension for a new format."""
    stem, suffix, _ = _name_parts(name)
    if (format := named_format(suffix, options, gold=False)) is None:
        raise _no_format(name)
    target = output_format(format, replace(writing, layers=None))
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
    ranged = start > 0 or stop is not None
    if ranged and not splittable(name, options):
        raise ValueError(f"{name} can only be read whole")
    with open_file() as file:
        blocks = _text_blocks(file, name, options, _HEAD if ranged else size)
        told = Head(b"", False, gold, suffix, options)
        format, head = _settle_format(blocks, name, told, gold or file.seekable())
        end = format.record_end(options)
        pieces, line, read = with_offsets(chain(head, blocks)), 1, start
        if ranged:
            begin = cut_after(file, start, end, stop) if start else 0
            if begin is None or (stop is not None and stop <= start):
                return
            stop = None if stop is None else cut_after(file, stop, end)
            pieces = with_offsets(blocks_between(file, begin, stop, size), begin)
        for offset, data, kind in whole_records(pieces, end):
            if kind is not Kind.PASSED_OVER:
                first = partial(_line_at, open_file, offset) if start else line
                before, read = read, file.tell() if file.seekable() else offset + len(data)
                facts = (
                    read - before,
                    label,
                    kind is Kind.LAST and stop is None,
                    kind is Kind.TOO_LONG,
                )
                yield Chunk(name, data, offset, first, format, options, gold, *facts)
            line += count_lines(as_array(data))


def whole_text(file: BinaryIO, name: str, encoding: str) -> str:
    """A file that is small enough to hold, decompressed, decoded and checked as any input is."""
    data = b"".join(_text_blocks(file, name, ReadOptions(encoding=encoding), CHUNK_SIZE))
    with located(name, data, 1):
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
        f"{name}: the name does not show the format. Pass `format={one_of(FORMATS)}`."
    )


def _text_blocks(file: BinaryIO, name: str, options: ReadOptions, size: int) -> Iterator[bytes]:
    blocks = stored_blocks(file, name, size)
    return blocks if options.encoding == "utf-8" else transcoded(blocks, name, options.encoding)


def _settle_format(
    blocks: Iterator[bytes], name: str, head: Head, may_wait: bool
) -> tuple[Format, list[bytes]]:
    """The file's format, and the blocks that were read to find it. `head` is still empty."""
    format = named_format(head.suffix, head.options, head.gold)
    if format is None and not head.gold:
        raise _no_format(name)
    taken: list[bytes] = []
    while True:
        taken.append(block := next(blocks, b""))
        data = head.data + block[: _HEAD - len(head.data)]
        if complete := not block or len(data) == _HEAD:
            data = _whole_lines(data) if block else data.removesuffix(b"\n") + b"\n"
        head = head._replace(data=data, complete=complete)
        with located(name, data, 1):
            if complete and format is None:
                check_text(data)
                format = recognise(name, data.decode(), head.options)
            if format and (complete or not may_wait) and (found := adapted(format, head)):
                return found, taken


def _whole_lines(head: bytes) -> bytes:
    return head[: (head.rfind(b"\n") + 1) or (head.rfind(b" ") + 1)]


def lines_at(open_file: Callable[[], BinaryIO], offsets: Iterable[int]) -> Iterator[int]:
    """The line of each of some rising offsets in a plain file, which is read once."""
    line, at = 1, 0
    with open_file() as file:
        for offset in offsets:
            while at < offset and (block := file.read(min(offset - at, CHUNK_SIZE))):
                line += count_lines(as_array(block))
                at += len(block)
            yield line


def _line_at(open_file: Callable[[], BinaryIO], offset: int) -> int:
    (line,) = lines_at(open_file, [offset])
    return line
