"""The folder that tagging fills: what its files are called, and when they may be replaced."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from hmmcore.corpus.reading import output_name
from hmmcore.errors import InputError
from hmmcore.formats.options import ReadOptions, WriteOptions
from tagbeam import storage
from tagbeam.inputs.earlier_outputs import MANIFEST, listed_outputs
from tagbeam.inputs.matching import InputFile
from tagbeam.storage import StorageError
from tagbeam.work.shards import Piece

SUCCESS = "_SUCCESS"
REJECTS = "_rejects.jsonl"
_DRAFTS = "_tagbeam-drafts-"


def output_names(
    pieces: Sequence[Piece], options: ReadOptions, writing: WriteOptions
) -> dict[Piece, str]:
    """Name each piece's output after its file's path below the inputs' common folder."""
    paths = [[part for part in piece.file.path.split("/") if part] for piece in pieces]
    folders = [path[:-1] for path in paths]
    common = len(os.path.commonprefix(folders))  # noqa: RUF071 (it compares lists of whole names)
    owners: dict[str, Piece] = {}
    name_of = cache(lambda file, name: output_name(file.open, name, options, writing))
    for piece, path in zip(pieces, paths, strict=True):
        name = "/".join([*path[common:-1], name_of(piece.file, path[-1])])
        if piece.parts > 1:
            stem, extension = os.path.splitext(name)
            width = max(5, len(str(piece.parts)))
            name = f"{stem}-{piece.number:0{width}}-of-{piece.parts:0{width}}{extension}"
        # A key in an object store may hold "..", which on a disk would lead out of the folder.
        reserved = name in (SUCCESS, REJECTS, MANIFEST, storage.LOCK) or name.startswith(_DRAFTS)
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
        """Refuse a folder that is no place for these files."""
        if storage.file_size(self._path) is not None:
            raise StorageError(f"{self._name}: is a file. Give a folder for the output.")
        inside = storage.join(storage.identity(self._path), "")
        for file in () if storage.folder_is_missing(self._path) else inputs:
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

    @contextlib.contextmanager
    def drafts(self) -> Iterator[str]:
        """Be the folder's only writer, and give a place for drafts. Those of killed runs go."""
        storage.make_folder(self._path)
        with storage.locked(self._path, required=False) as self._lock:
            self._replaceable()
            names = [name for name, _ in storage.files_below(self._path)]
            storage.delete(self._path, [name for name in names if name.startswith(_DRAFTS)])
            with storage.scratch_folder(self._path, _DRAFTS) as folder:
                yield folder

    def publish(self, folder: str, drafts: Mapping[str, str]) -> None:
        """Replace earlier outputs with the drafts in `folder`, whose names are given by output.

        Stopped at any step, this leaves no `_SUCCESS` beside an incomplete set, and no output that
        the manifest does not list. So the next run can take over.
        """
        self._lock.confirm()
        earlier = self._replaceable()
        storage.delete(self._path, [name for name in earlier if name == SUCCESS])
        storage.delete(self._path, [name for name in earlier if name != SUCCESS])
        manifest = json.dumps({"outputs": sorted(drafts)}, indent=1) + "\n"
        storage.write(storage.join(self._path, MANIFEST), manifest.encode())
        within = folder.removeprefix(storage.join(self._path, ""))
        storage.move(self._path, [(f"{within}/{draft}", name) for name, draft in drafts.items()])
        storage.write(storage.join(self._path, SUCCESS), b"")

    def _replaceable(self) -> list[str]:
        """The files of an earlier run, provided that nothing else is in the way."""
        ours = listed_outputs(self._path) | {SUCCESS}
        earlier = []
        for name, _ in storage.files_below(self._path):
            if name in ours:
                earlier.append(name)
            elif name in self._outputs or not storage.is_hidden(name):
                raise StorageError(
                    f"{self._name}: holds {name}, which tagbeam did not write. "
                    "Give a new or empty folder."
                )
        if SUCCESS in earlier and not self._overwrite:
            raise StorageError(
                f"{self._name}: holds a finished output. Pass --overwrite to replace it."
            )
        return earlier
