"""Units of work of about one size: ranges of large files, and groups of small ones."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hmmcore.corpus.chunk import Chunk
from hmmcore.corpus.labels import labels_of
from hmmcore.corpus.reading import CHUNK_SIZE, read_chunks, splittable
from hmmcore.errors import SettingsError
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
        name, opener = self.file.name, partial(storage.open_file, self.file.path)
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
    files: Sequence[InputFile], options: ReadOptions, shard_size: int | None = None
) -> list[Shard]:
    """Divide files by their names and sizes alone, so the plan is the same on every runner."""
    if shard_size is None:
        share = sum(file.size for file in files) // _SHARDS_WANTED
        shard_size = min(max(share, _SMALLEST_SHARD), _LARGEST_SHARD)
    if shard_size < 1:
        raise SettingsError(f"the shard size is {shard_size}. Give a number of bytes above 0.")
    shards: list[Shard] = []
    room = 0
    for file in files:
        if file.size > shard_size and splittable(file.name, options):
            shards += [[piece] for piece in _split(file, -(-file.size // shard_size))]
            room = 0
            continue
        cost = file.size + _FILE_COST
        if cost > room:
            shards.append([])
            room = shard_size
        shards[-1].append(Piece(file))
        room -= cost
    return shards


def _split(file: InputFile, parts: int) -> list[Piece]:
    starts = [file.size * number // parts for number in range(parts)]
    stops = [*starts[1:], None]
    return [Piece(file, starts[number], stops[number], number, parts) for number in range(parts)]
