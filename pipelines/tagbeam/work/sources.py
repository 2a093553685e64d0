"""What a job is told about its inputs, and what it tells its workers."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from hmmcore.errors import NoTextError, SettingsError
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam import storage
from tagbeam.inputs.matching import InputFile
from tagbeam.wording import about_untagged
from tagbeam.work import progress
from tagbeam.work.rejects import RejectsFile
from tagbeam.work.shards import Shard, plan_shards


class Plan(NamedTuple):
    """With no `rejects_folder`, a bad record stops the job. `untagged` text is split roughly."""

    shards: Sequence[Shard]
    options: ReadOptions
    rejects_folder: str | None = None
    untagged: bool = False


class UntaggedSources(NamedTuple):
    """Text to learn from beside a corpus. `given` has fields of `ReadOptions` for it alone."""

    inputs: Sequence[str] = ()
    given: Mapping[str, Any] = {}

    def options(self, corpus: ReadOptions) -> ReadOptions:
        shared = ReadOptions(
            encoding=corpus.encoding, separator=corpus.separator, field=corpus.field
        )
        try:
            return replace(shared, **self.given)
        except SettingsError as error:
            raise SettingsError(about_untagged(str(error))) from None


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
