"""What a job is told about its inputs, and what it tells its workers."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hmmcore.errors import NoTextError
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam import storage
from tagbeam.inputs.matching import InputFile
from tagbeam.work import progress
from tagbeam.work.rejects import RejectsFile
from tagbeam.work.shards import Shard, plan_shards


class Plan(NamedTuple):
    """With no `rejects_folder`, a bad record stops the job."""

    shards: Sequence[Shard]
    options: ReadOptions
    rejects_folder: str | None = None


@dataclass(frozen=True)
class Sources:
    """These inputs, read this way. With `rejects`, bad records are skipped and listed there."""

    inputs: Sequence[str]
    options: ReadOptions = field(default_factory=ReadOptions)
    shard_size: int | None = None
    rejects: RejectsFile | None = None

    def shards(
        self, files: Sequence[InputFile], writing: WriteOptions | None = None
    ) -> list[Shard]:
        return plan_shards(files, self.options, self.shard_size, writing)

    @contextlib.contextmanager
    def reading(
        self, shards: Sequence[Shard], label: str | None, within: str | None = None
    ) -> Iterator[Plan]:
        """Show progress under `label`, if any. Rejects are listed once all has been read."""
        files, rejects = {piece.file for shard in shards for piece in shard}, self.rejects
        with progress.showing(label, sum(file.size for file in files)):
            if rejects is None:
                yield Plan(shards, self.options)
                return
            rejects.check(files)
            with storage.scratch_folder(within or storage.parent(rejects.path)) as folder:
                try:
                    yield Plan(shards, self.options, folder)
                except NoTextError as error:
                    rejects.gather(shards, folder)
                    raise NoTextError(rejects.why_none_left() or str(error)) from None
                rejects.gather(shards, folder)
