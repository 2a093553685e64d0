"""Reading a file, a pipe or a byte range of a file as chunks of whole sentences."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from posixpath import splitext
from typing import BinaryIO

from hmmcore.corpus.boundaries import blocks_between, cut_after, whole_records, with_offsets
from hmmcore.corpus.chunk import Chunk, check_text, located
from hmmcore.corpus.labels import label_of
from hmmcore.errors import InputError, one_of
from hmmcore.files.streams import COMPRESSIONS, stored_blocks, transcoded
from hmmcore.formats.base import Format
from hmmcore.formats.choosing import FORMATS, named_format, output_format, recognise
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.formats.parsing.faults import Fault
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
    format = _format_to_tag(name, options)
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
    """
    label = label or label_of(name.rpartition("/")[2])
    ranged = start > 0 or stop is not None
    if ranged and not splittable(name, options):
        raise ValueError(f"{name} can only be read whole")
    with open_file() as file:
        blocks = _text_blocks(file, name, options, _HEAD if ranged else size)
        format, head = _settle_format(blocks, name, options, gold)
        end = format.record_end(options)
        pieces, line, read = with_offsets(chain(head, blocks)), 1, start
        try:
            if ranged:
                begin = cut_after(file, start, end) if start else 0
                if begin is None or (stop is not None and stop <= start):
                    return
                stop = None if stop is None else cut_after(file, stop, end)
                pieces = with_offsets(blocks_between(file, begin, stop, size), begin)
            for offset, data, is_rest in whole_records(pieces, end):
                first = partial(_line_at, open_file, offset) if start else line
                before, read = read, file.tell() if file.seekable() else offset + len(data)
                facts = read - before, label, is_rest and stop is None
                yield Chunk(name, data, offset, first, format, options, gold, *facts)
                line += count_lines(as_array(data))
        except Fault as fault:
            line = _line_at(open_file, fault.offset) if ranged else line
            raise InputError(f"{name}:{line}: {fault.message}") from None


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


def _format_to_tag(name: str, options: ReadOptions) -> Format:
    format = named_format(_name_parts(name)[1], options, gold=False)
    if format is None:
        raise InputError(
            f"{name}: the name does not show the format. Pass `format={one_of(FORMATS)}`."
        )
    return format


def _text_blocks(file: BinaryIO, name: str, options: ReadOptions, size: int) -> Iterator[bytes]:
    blocks = stored_blocks(file, name, size)
    return blocks if options.encoding == "utf-8" else transcoded(blocks, name, options.encoding)


def _settle_format(
    blocks: Iterator[bytes], name: str, options: ReadOptions, gold: bool
) -> tuple[Format, list[bytes]]:
    """The file's format, and the blocks that were read to find it: as few as will do."""
    suffix = _name_parts(name)[1]
    format = named_format(suffix, options, gold) if gold else _format_to_tag(name, options)
    taken: list[bytes] = []
    head = b""
    complete = False
    while True:
        with located(name, head, 1):
            if complete and format is None:
                check_text(head)
                format = recognise(name, head.decode(), options)
            if format and (adapted := format.adapted(head, complete, gold)):
                return adapted, taken
        block = next(blocks, b"")
        taken.append(block)
        head += block[: _HEAD - len(head)]
        complete = not block or len(head) == _HEAD
        if complete:
            head = _whole_lines(head) if block else head + b"\n"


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
