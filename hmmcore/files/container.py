"""The container of everything that we store: msgpack with a magic, a version and a checksum.

The file is one map of `magic`, `version`, `checksum` (SHA-256 of the body) and `body`. The body is
msgpack too. An array in it is a map of `dtype`, `shape` and `zstd`. That holds the lowest byte
of every item, then the next byte of every item and so on, which compresses well.
"""

import hashlib
import math
import os
from collections.abc import Callable, Iterator, Sequence
from compression import zstd
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from hmmcore.errors import ArtifactError
from hmmcore.files.atomic import replacing
from hmmcore.files.schema import AS_IT_IS, Kind

MAX_ARRAY_BYTES = 1 << 33
# Our arrays shrink tenfold or so. A small file that claims far more is refused unopened.
_FREE_BYTES = 1 << 26
_MAX_EXPANSION = 200
_MAP_OF_FOUR = b"\x84"
_DTYPES = ("|u1", "<u2", "<i4", "<i8", "|i1", "<f2", "<f4")


def _pack_array(array: NDArray[Any]) -> dict[str, Any]:
    little = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
    planes = little.reshape(-1).view(np.uint8).reshape(-1, little.itemsize).T
    compressed = zstd.compress(planes.tobytes())
    return {"dtype": little.dtype.str, "shape": array.shape, "zstd": compressed}


class _ArrayReader:
    """Unpacks arrays while their declared sizes stay within what the file can honestly hold."""

    def __init__(self, file_size: int) -> None:
        self._room = min(_FREE_BYTES + _MAX_EXPANSION * file_size, MAX_ARRAY_BYTES)

    def __call__(self, fields: dict[str, Any]) -> Any:
        if "dtype" not in fields:
            return fields
        if fields["dtype"] not in _DTYPES or any(
            type(n) is not int or n < 0 for n in fields["shape"]
        ):
            raise ValueError("an array has an unknown type or shape")
        size = math.prod(fields["shape"]) * np.dtype(fields["dtype"]).itemsize
        self._room -= size
        if self._room < 0:
            raise ValueError(f"an array declares {size:,} bytes, over the limit for this file")
        data = zstd.ZstdDecompressor().decompress(fields["zstd"], size + 1)
        if len(data) != size:
            raise ValueError("an array's size disagrees with its shape")
        planes = np.frombuffer(data, np.uint8).reshape(np.dtype(fields["dtype"]).itemsize, -1)
        return planes.T.copy().reshape(-1).view(fields["dtype"]).reshape(fields["shape"])


@dataclass(frozen=True)
class Container:
    """One kind of stored file.

    Attributes:
        kind: what messages call it. The magic is `tagbeam-<kind>`.
        remedy: what a user does about a broken one.
        schema: its fields, in the newest version.
        migrations: item n turns the fields of version n + 1 into those of the next, in place.
    """

    kind: str
    remedy: str
    schema: Kind = AS_IT_IS
    migrations: Sequence[Callable[[dict[str, Any]], None]] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def write(self, value: object) -> bytes:
        return self.pack(self.schema.write(value))

    def read[Value](self, data: bytes, name: str, finish: Callable[[Any], Value]) -> Value:
        """`finish` makes the value from what the schema read, or raises a ValueError."""
        fields = self.unpack(data, name)
        with self._consistent(name):
            return finish(self.schema.read(fields))

    def pack(self, fields: dict[str, Any]) -> bytes:
        body = msgpack.packb(fields, default=_pack_array)
        checksum = hashlib.sha256(body).hexdigest()
        header = {"magic": f"tagbeam-{self.kind}", "version": self.version, "checksum": checksum}
        packed: bytes = msgpack.packb({**header, "body": body})
        return packed

    def opens(self, data: bytes) -> bool:
        """Whether these bytes begin as a file of this kind does, as far as they go."""
        opening = _MAP_OF_FOUR + msgpack.packb("magic") + msgpack.packb(f"tagbeam-{self.kind}")
        return bool(opening.startswith(data[: len(opening)]))

    def unpack(self, data: bytes, name: str) -> dict[str, Any]:
        """The fields, as in the newest version. Refuses a foreign, newer, cut or altered file."""
        if not self.opens(data):
            raise ArtifactError(f"{name}: not a tagbeam {self.kind} file. Check the path.")
        envelope = self._envelope(data, name)
        with self._consistent(name):
            fields = dict(msgpack.unpackb(envelope["body"], object_hook=_ArrayReader(len(data))))
            for migrate in self.migrations[envelope["version"] - 1 :]:
                migrate(fields)
            return fields

    @contextmanager
    def _consistent(self, name: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError, zstd.ZstdError) as error:
            raise self._broken(name, f"is inconsistent ({error})") from None

    def _envelope(self, data: bytes, name: str) -> dict[str, Any]:
        altered = self._broken(name, "was altered or damaged (its checksum does not match)")
        reader = msgpack.Unpacker(max_buffer_size=0, max_array_len=64, max_map_len=64)
        reader.feed(data)
        try:
            envelope = dict(reader.unpack())
        except msgpack.OutOfData:
            raise self._broken(name, f"is cut off after {len(data):,} bytes") from None
        except ValueError, TypeError:
            raise altered from None
        version, body = envelope.get("version"), envelope.get("body")
        if type(version) is int and version > self.version:
            raise ArtifactError(
                f"{name}: written by a newer tagbeam, in {self.kind} format {version}; "
                f"this one reads up to {self.version}. Upgrade tagbeam."
            )
        known = type(version) is int and version > 0
        whole = known and isinstance(body, bytes) and reader.tell() == len(data)
        if not whole or hashlib.sha256(envelope["body"]).hexdigest() != envelope.get("checksum"):
            raise altered
        return envelope

    def _broken(self, name: str, cause: str) -> ArtifactError:
        return ArtifactError(f"{name}: the {self.kind} file {cause}. {self.remedy}")


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a local file, so that a reader or a crash finds the old bytes or the new."""
    with replacing(path, durable=True) as file:
        file.write(data)
