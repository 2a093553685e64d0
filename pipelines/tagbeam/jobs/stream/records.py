"""What a stream remembers of an output, and how it tells that the input or the output changed."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from tagbeam import storage
from tagbeam.storage import StorageError
from tagbeam.storage.versioned import JsonFormat

FORMAT = JsonFormat(StorageError, "Delete it and its output.")


@dataclass(frozen=True)
class Record:
    """The records of version 0.1 have no digests.

    Attributes:
        stamp: the input's, when its text was last found to have `input_digest`.
        output_digest: of the bytes that the stream wrote. Any others at `output` are the user's.
        replaces: the digest of the earlier output, which `draft` may be renamed over.
    """

    input: str
    output: str
    version: int | None
    checksum: str
    words: int
    stamp: str
    draft: str
    input_digest: str | None = None
    output_digest: str | None = None
    replaces: str | None = None


def read_record(path: str) -> Record | None:
    return (
        None if storage.file_size(path) is None else FORMAT.read(storage.read(path), Record, path)
    )


class Times(NamedTuple):
    """The parts of a disk's stamp. `chmod`, `chown` and `ln` move only `changed`.

    So does an edit after which the time of modification is put back, as copying tools do.
    """

    size: int
    modified: int
    changed: int


def times_of(stamp: str) -> Times | None:
    """None for a store's stamp, which changes with the bytes alone."""
    found = re.fullmatch(r"(\d+):(-?\d+):(-?\d+)", stamp)
    return Times(*map(int, found.groups())) if found else None
