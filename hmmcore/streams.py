"""From a stored file to blocks of UTF-8: decompression, other encodings and pipes."""

import codecs
import io
import select
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from hmmcore.errors import InputError
from hmmcore.zstandard import zstd

COMPRESSIONS = (".gz", ".bz2", ".zst")
# A pipe that is silent for this many seconds has paused, and what it gave so far is passed on.
_PAUSE = 0.002


def plain_blocks(file: BinaryIO, size: int) -> Iterator[bytes]:
    """Blocks of at most `size` bytes. A pipe's blocks end early where its writer pauses."""
    if isinstance(file, io.BufferedReader) and not file.seekable():
        return iter(lambda: _read_until_pause(file, size), b"")
    return iter(lambda: file.read(size), b"")


def _read_until_pause(pipe: io.BufferedReader, size: int) -> bytes:
    parts = []
    while size and (part := pipe.read1(size)):
        parts.append(part)
        size -= len(part)
        if not _has_more(pipe):
            break
    return b"".join(parts)


def _has_more(pipe: io.BufferedReader) -> bool:
    try:
        return bool(select.select([pipe], [], [], _PAUSE)[0])
    except (OSError, ValueError):  # Not every stream can be watched.
        return False


def decompressed_blocks(file: BinaryIO, name: str, suffix: str, size: int) -> Iterator[bytes]:
    """These libraries notice a missing end, which Beam's own decompression does not."""
    unpacked: io.BufferedIOBase
    damage: type[Exception]
    if suffix == ".gz":
        import gzip

        unpacked, damage = gzip.GzipFile(fileobj=file, mode="rb"), gzip.BadGzipFile
    elif suffix == ".bz2":
        import bz2

        unpacked, damage = bz2.BZ2File(file), OSError
    else:
        unpacked, damage = zstd.ZstdFile(file), zstd.ZstdError
    try:
        with unpacked:
            yield from iter(lambda: unpacked.read(size), b"")
        if file.seekable() and file.tell() == 0:  # gzip takes no bytes for an empty text.
            raise EOFError
    except EOFError:
        raise InputError(f"{name}: the compressed file is cut off. Copy it again.") from None
    except (damage, zlib.error) as error:
        if getattr(error, "errno", None):  # The disk's fault, not the file's.
            raise
        raise InputError(
            f"{name}: not a whole {suffix} file ({error}). "
            f"Copy it again, or take {suffix} off its name if it is not compressed."
        ) from None


def transcoded(blocks: Iterable[bytes], name: str, encoding: str) -> Iterator[bytes]:
    line = 1
    try:
        for text in codecs.iterdecode(blocks, encoding):
            yield text.encode()
            line += text.count("\n")
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(error.encoding, "ignore").count("\n")
        raise InputError(
            f"{name}:{line}: the bytes here are not {encoding}. "
            "Pass --encoding with the file's encoding."
        ) from None
