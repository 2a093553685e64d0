"""The file of the records that a job skipped: a JSON object for each, in the order of the input."""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from hmmcore.reading import Reject, lines_at
from tagbeam import storage
from tagbeam.inputs import InputFile
from tagbeam.shards import Piece, Shard

#: Takes a bad record. With None in its place, the first one stops the job.
OnReject = Callable[[Reject], object] | None

_OPENING = b'{"file": '


class RejectsFile:
    """A job that is given one skips bad records. Afterwards `count` says how many."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.count = 0

    def check(self, inputs: Iterable[InputFile]) -> None:
        """Refuse a path where writing would lose something, or could not work."""
        is_input = storage.identity(self.path) in {storage.identity(file.path) for file in inputs}
        is_folder = not self.path or self.path.endswith("/") or any(storage.files_below(self.path))
        if is_input or is_folder or (storage.file_size(self.path) and not self._is_earlier()):
            raise storage.StorageError(
                f"{self.path}: is an input, or no file of rejects. Pass --rejects with a new name."
            )

    def clear(self) -> None:
        """Remove an earlier run's rejects, which would be taken for this one's."""
        if self._is_earlier():
            folder, _, name = storage.absolute(self.path).rpartition("/")
            storage.delete(folder, [name])

    @contextlib.contextmanager
    def writing(self) -> Iterator[Callable[[Reject], None]]:
        def counted(reject: Reject) -> None:
            self.count += 1
            write(reject)

        self.clear()
        storage.make_folder(storage.parent(self.path))
        with _writing(self.path) as write:
            yield counted

    def gather(self, shards: Sequence[Shard], folder: str) -> None:
        """Join the parts that workers left in `folder`, and give each reject its line."""
        parts = {name for name, _ in storage.files_below(folder)}
        pieces = (piece for shard in shards for piece in shard if _part_name(piece) in parts)
        with self.writing() as write:
            for file, group in itertools.groupby(pieces, lambda piece: piece.file):
                paths = [storage.join(folder, _part_name(piece)) for piece in group]
                unnumbered = (each.offset or 0 for each in _read(paths) if each.line is None)
                lines = lines_at(partial(storage.open_file, file.path), unnumbered)
                for reject in _read(paths):
                    write(reject if reject.line else reject._replace(line=next(lines)))

    def _is_earlier(self) -> bool:
        if not storage.file_size(self.path):
            return False
        with storage.open_file(self.path) as file:
            first = file.read(1 << 16)
        return first.startswith(_OPENING) and b'"reason": ' in first.partition(b"\n")[0]


@contextlib.contextmanager
def gathering(
    rejects: RejectsFile | None, shards: Sequence[Shard], within: str | None = None
) -> Iterator[str | None]:
    """A folder for the workers' `part`s. They are joined if the pipeline inside succeeds."""
    if rejects is None:
        yield None
        return
    rejects.check(piece.file for shard in shards for piece in shard)
    with storage.scratch_folder(within or storage.parent(rejects.path), "_tagbeam-") as folder:
        yield folder
        rejects.gather(shards, folder)


def part(folder: str | None, piece: Piece) -> contextlib.AbstractContextManager[OnReject]:
    """Where a worker puts a piece's rejects. Every attempt writes the same bytes to one name."""
    if folder is None:
        return contextlib.nullcontext()
    return _writing(storage.join(folder, _part_name(piece)))


def _part_name(piece: Piece) -> str:
    return hashlib.sha256(ascii((piece.file.path, piece.number)).encode()).hexdigest()


@contextlib.contextmanager
def _writing(path: str) -> Iterator[Callable[[Reject], None]]:
    """The file is made only if there is something to put in it."""
    with contextlib.ExitStack() as stack:
        file = None

        def write(reject: Reject) -> None:
            nonlocal file
            file = file or stack.enter_context(storage.create(path))
            place = {"file": reject.file, "line": reject.line, "offset": reject.offset}
            line = json.dumps(
                {**place, "reason": reject.reason, "record": reject.element}, ensure_ascii=False
            )
            file.write(line.encode(errors="backslashreplace") + b"\n")

        yield write


def _read(paths: Iterable[str]) -> Iterator[Reject]:
    for path in paths:
        with storage.open_file(path) as file:
            for fields in map(json.loads, file):
                yield Reject(fields.pop("record"), **fields)
