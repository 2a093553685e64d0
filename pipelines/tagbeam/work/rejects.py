"""The file of the records that a job skipped: a JSON object for each, in the order of the input."""

import contextlib
import hashlib
import itertools
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO

from hmmcore.corpus.chunk import Reject
from hmmcore.corpus.ranges import lines_at
from tagbeam import storage
from tagbeam.inputs.matching import InputFile
from tagbeam.storage.privacy import mode_for, narrowest
from tagbeam.wording import as_flags
from tagbeam.work.shards import Piece, Shard

#: Takes a bad record. With None in its place, the first one stops the job.
OnReject = Callable[[Reject], object] | None

_OPENING = b'{"file": '

_log = logging.getLogger(__name__)


class RejectsFile:
    """A job that is given one skips bad records. Afterwards `count` says how many."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.count = 0
        self._first: Reject | None = None
        self._inputs: dict[str, tuple[str, int]] = {}

    def check(self, inputs: Iterable[InputFile]) -> None:
        """Note the job's inputs. Refuse a path where writing would lose something, or not work."""
        paths = {file: storage.identity(file.path) for file in inputs}
        is_input = storage.identity(self.path) in paths.values()
        is_folder = not self.path or self.path.endswith("/") or any(storage.files_below(self.path))
        if is_input or is_folder or (storage.file_size(self.path) and not self._is_earlier()):
            raise storage.StorageError(
                f"{self.path}: is an input, or no file of rejects. Pass --rejects with a new name."
            )
        storage.make_folder(folder := storage.parent(self.path))
        self._inputs = {f.name: (path, mode_for(f.path, folder)) for f, path in paths.items()}

    def why_none_left(self) -> str | None:
        """For a job that had no words, if it skipped some."""
        first = self._first
        return first and (
            f"no record was good. {self.path} lists the {self.count:,} that were skipped, and the "
            f"first is {first.file}:{first.line}: {as_flags(first.reason)}"
        )

    def is_at(self, path: str) -> bool:
        """Whether this path, which a listing gave, is the list that an earlier run left."""
        return (
            os.path.basename(path) == os.path.basename(self.path)
            and storage.identity(path) == storage.identity(self.path)
            and self._is_earlier()
        )

    def clear(self) -> None:
        """Remove an earlier list, whole."""
        if self._is_earlier():
            folder, _, name = storage.absolute(self.path).rpartition("/")
            storage.delete(folder, [name])

    @contextlib.contextmanager
    def writing(self) -> Iterator[Callable[[Reject], None]]:
        """Replace what the list says of the checked inputs, and keep what it says of others."""

        def write(reject: Reject) -> None:
            self.count += 1
            self._first = self._first or reject
            path, mode = self._inputs[str(reject.file)]
            modes.add(mode)
            with storage.reporting("write", tempfile.gettempdir()):
                lines.write(_line(reject, path=path))

        modes: set[int] = set()
        # The list is read only at the end, since another job may be adding to it meanwhile.
        with tempfile.TemporaryFile() as lines:
            try:
                yield write
            except BaseException:
                if self.count:  # The output so far lacks these records.
                    with contextlib.suppress(storage.StorageError):
                        self._replace(lines, narrowest(modes))
                raise
            self._replace(lines, narrowest(modes))

    def gather(self, shards: Sequence[Shard], folder: str) -> None:
        """Join the parts that workers left in `folder`, and give each reject its line."""
        parts = {name for name, _ in storage.files_below(folder)}
        pieces = (piece for shard in shards for piece in shard if _part_name(piece) in parts)
        with self.writing() as write:
            for file, group in itertools.groupby(pieces, lambda piece: piece.file):
                paths = [storage.join(folder, _part_name(piece)) for piece in group]
                unnumbered = (each.offset or 0 for each in _read(paths) if each.line is None)
                lines = lines_at(file.open, unnumbered)
                for reject in _read(paths):
                    write(reject._replace(file=file.name, line=reject.line or next(lines)))

    def _replace(self, lines: BinaryIO, mode: int) -> None:
        read = {path for path, _ in self._inputs.values()}
        stale = {path in read for path, _ in self._earlier()}
        if not self.count and stale == {True}:
            self.clear()
        elif self.count or True in stale:
            with storage.create(self.path, mode=mode) as file:
                file.writelines(line for path, line in self._earlier() if path not in read)
                lines.seek(0)
                shutil.copyfileobj(lines, file)
            if False in stale:
                _log.warning("%s keeps an earlier run's rejects of other files.", self.path)

    def _earlier(self) -> Iterator[tuple[str | None, bytes]]:
        """Each line of the list, with the input that it is about."""
        if self._is_earlier():
            with storage.reporting("read", self.path), storage.open_file(self.path) as file:
                # A killed run may have left half a line.
                yield from ((_input_of(line), line) for line in file if line.endswith(b"\n"))

    def _is_earlier(self) -> bool:
        if not storage.file_size(self.path):
            return False
        with storage.open_file(self.path) as file:
            first = file.read(1 << 16)
        return first.startswith(_OPENING) and b'"reason": ' in first.partition(b"\n")[0]


@contextlib.contextmanager
def part(folder: str | None, piece: Piece) -> Iterator[OnReject]:
    """Where a worker puts a piece's rejects. Every attempt writes the same bytes to one name."""
    file = None

    def write(reject: Reject) -> None:
        nonlocal file
        if file is None:  # It is made only if there is something to put in it.
            assert folder is not None
            path, mode = storage.join(folder, _part_name(piece)), mode_for(piece.file.path, folder)
            file = stack.enter_context(storage.create(path, mode=mode))
        file.write(_line(reject))

    with contextlib.ExitStack() as stack:
        yield None if folder is None else write


def _part_name(piece: Piece) -> str:
    return hashlib.sha256(ascii((piece.file.path, piece.number)).encode()).hexdigest()


def _line(reject: Reject, **more: str) -> bytes:
    place = {"file": reject.file, "line": reject.line, "offset": reject.offset}
    fields = {**place, "reason": as_flags(reject.reason), "record": reject.element, **more}
    return json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _input_of(line: bytes) -> str | None:
    try:
        fields = json.loads(line)
        return str(fields.get("path") or storage.identity(fields["file"]))
    except ValueError, KeyError, TypeError, AttributeError:
        return None


def _read(paths: Iterable[str]) -> Iterator[Reject]:
    for path in paths:
        with storage.open_file(path) as file:
            for fields in map(json.loads, file):
                yield Reject(fields.pop("record"), **fields)
