"""Units of work of about one size: ranges of large files, and groups of small ones."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from hmmcore.corpus.chunk import Chunk
from hmmcore.corpus.labels import labels_of
from hmmcore.corpus.reading import CHUNK_SIZE, range_starts, read_chunks
from hmmcore.errors import InputError, SettingsError
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam import storage
from tagbeam.inputs.matching import InputFile

_SMALLEST_SHARD = 8 << 20
_LARGEST_SHARD = 128 << 20
_SHARDS_WANTED = 64
# Opening a file costs about as much as reading this many bytes.
_FILE_COST = 32 << 10


class Piece(NamedTuple):
    """Part `number` (from 0) of a file's `parts`: the sentences that belong to a byte range."""

    file: InputFile
    start: int = 0
    stop: int | None = None
    number: int = 0
    parts: int = 1

    def chunks(self, options: ReadOptions, writing: WriteOptions | None = None) -> Iterator[Chunk]:
        """For tagging, or with no `writing` for their gold tags."""
        name, opener = self.file.name, self.file.open
        read = partial(read_chunks, start=self.start, stop=self.stop, label=self.file.label)
        with storage.reporting("read", name):
            yield from read(opener, name, options, gold=not writing, size=chunk_size(writing))


Shard = list[Piece]


def chunk_size(writing: WriteOptions | None) -> int:
    """The output of the K best sequences is K times as large."""
    return CHUNK_SIZE // ((writing and writing.n_best) or 1)


def labelled(files: Sequence[InputFile]) -> list[InputFile]:
    """The files of one tagging job, whose sentence IDs must all differ."""
    labels = labels_of([file.path for file in files])
    return [file._replace(label=label) for file, label in zip(files, labels, strict=True)]


def plan_shards(
    files: Sequence[InputFile],
    options: ReadOptions,
    shard_size: int | None = None,
    writing: WriteOptions | None = None,
) -> list[Shard]:
    """Divide files by their names, sizes and any row groups, so every runner has the same plan."""
    if shard_size is None:
        share = sum(file.size for file in files) // _SHARDS_WANTED
        shard_size = min(max(share, _SMALLEST_SHARD), _LARGEST_SHARD)
    if shard_size < 1:
        raise SettingsError(f"the shard size is {shard_size}. Give a number of bytes above 0.")
    shards: list[Shard] = []
    room = 0
    for file in files:
        if file.size > shard_size:
            shards += [
                [piece] for piece in _split(file, -(-file.size // shard_size), options, writing)
            ]
            room = 0
            continue
        cost = file.size + _FILE_COST
        if cost > room:
            shards.append([])
            room = shard_size
        shards[-1].append(Piece(file))
        room -= cost
    return shards


def _split(
    file: InputFile, parts: int, options: ReadOptions, writing: WriteOptions | None
) -> list[Piece]:
    starts = [0]
    with suppress(InputError, storage.StorageError, OSError):  # Its reader says what is wrong.
        starts = range_starts(file.open, file.name, file.size, parts, options, writing)
    ranges = enumerate(zip(starts, [*starts[1:], None], strict=True))
    return [Piece(file, start, stop, number, len(starts)) for number, (start, stop) in ranges]
