"""The folder that tagging fills: what its files are called, and when they may be replaced."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

from hmmcore.errors import InputError
from hmmcore.formats import ReadOptions
from hmmcore.reading import output_name
from tagbeam import storage
from tagbeam.inputs import InputFile, is_hidden
from tagbeam.shards import Piece
from tagbeam.storage import StorageError

SUCCESS = "_SUCCESS"
REJECTS = "_rejects.jsonl"
# Lists the outputs that we wrote. No other file of the user's is ever replaced or deleted.
_MANIFEST = "_tagbeam.json"
_DRAFTS = "_tagbeam-drafts-"


def output_names(pieces: Sequence[Piece], options: ReadOptions) -> dict[Piece, str]:
    """Name each piece's output after its file's path below the inputs' common folder."""
    paths = [[part for part in piece.file.path.split("/") if part] for piece in pieces]
    folders = [path[:-1] for path in paths]
    common = len(os.path.commonprefix(folders))  # noqa: RUF071 (it compares lists of whole names)
    owners: dict[str, Piece] = {}
    for piece, path in zip(pieces, paths, strict=True):
        name = "/".join([*path[common:-1], output_name(path[-1], options)])
        if piece.parts > 1:
            stem, extension = os.path.splitext(name)
            width = max(5, len(str(piece.parts)))
            name = f"{stem}-{piece.number:0{width}}-of-{piece.parts:0{width}}{extension}"
        # A key in an object store may hold "..", which on a disk would lead out of the folder.
        reserved = name in (SUCCESS, REJECTS, _MANIFEST) or name.startswith(_DRAFTS)
        if reserved or ".." in path[common:]:
            raise InputError(f"{piece.file.name}: an output cannot be called {name}. Rename it.")
        if (other := owners.setdefault(name, piece)) is not piece:
            raise InputError(
                f"{other.file.name} and {piece.file.name} would both be written to {name}. "
                "Rename one, or tag them apart."
            )
    return {piece: name for name, piece in owners.items()}


class OutputFolder:
    """Workers write drafts into a subfolder, and `publish` moves the whole set into place."""

    def __init__(self, name: str, outputs: set[str], *, overwrite: bool) -> None:
        self._name = name
        self._path = storage.absolute(name)
        self._outputs = outputs
        self._overwrite = overwrite

    def check(self, inputs: Iterable[InputFile], rejects: str | None = None) -> None:
        """Refuse a folder in which writing would lose something."""
        if storage.file_size(self._path) is not None:
            raise StorageError(f"{self._name}: is a file. Give a folder for the output.")
        inside = storage.join(storage.identity(self._path), "")
        for file in inputs:
            if storage.identity(file.path).startswith(inside):
                raise StorageError(
                    f"{self._name}: holds the input {file.name}. Give another output folder."
                )
        if rejects and storage.identity(rejects).startswith(inside):
            name = storage.identity(rejects).removeprefix(inside)
            if name != REJECTS:
                raise StorageError(
                    f"{self._name}: cannot hold {name}. Pass --rejects with a path outside it."
                )
        self._replaceable()

    def drafts(self) -> AbstractContextManager[str]:
        """A place for this run's drafts, once those of killed runs are cleared away."""
        stale = [name for name, _ in storage.files_below(self._path) if name.startswith(_DRAFTS)]
        storage.delete(self._path, stale)
        return storage.scratch_folder(self._path, _DRAFTS)

    def publish(self, drafts: Mapping[str, str]) -> None:
        """Replace earlier outputs with drafts, given by output name.

        Stopped at any step, this leaves no `_SUCCESS` beside an incomplete set, and no output that
        the manifest does not list. So the next run can take over.
        """
        if missing := self._outputs - drafts.keys():
            raise StorageError(f"{self._name}: the runner lost {min(missing)}. Run the job again.")
        earlier = self._replaceable()
        storage.delete(self._path, [name for name in earlier if name == SUCCESS])
        storage.delete(self._path, [name for name in earlier if name != SUCCESS])
        manifest = json.dumps({"outputs": sorted(drafts)}, indent=1) + "\n"
        storage.write(storage.join(self._path, _MANIFEST), manifest.encode())
        prefix = storage.join(self._path, "")
        storage.move(self._path, [(d.removeprefix(prefix), name) for name, d in drafts.items()])
        storage.write(storage.join(self._path, SUCCESS), b"")

    def _replaceable(self) -> list[str]:
        """The files of an earlier run, provided that nothing else is in the way."""
        ours = self._listed() | {SUCCESS}
        earlier = []
        for name, _ in storage.files_below(self._path):
            if name in ours:
                earlier.append(name)
            elif name in self._outputs or not is_hidden(name):
                raise StorageError(
                    f"{self._name}: holds {name}, which tagbeam did not write. "
                    "Give a new or empty folder."
                )
        if SUCCESS in earlier and not self._overwrite:
            raise StorageError(
                f"{self._name}: holds a finished output. Pass --overwrite to replace it."
            )
        return earlier

    def _listed(self) -> set[str]:
        path = storage.join(self._path, _MANIFEST)
        if storage.file_size(path) is None:
            return set()
        data = storage.read(path)
        try:
            return set(json.loads(data)["outputs"])
        except (ValueError, KeyError, TypeError):
            raise StorageError(f"{path}: is damaged. Give a new or empty folder.") from None
