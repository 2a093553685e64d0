"""From a stored file to blocks of UTF-8: decompression, other encodings and pipes."""

import codecs
import io
import select
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from posixpath import splitext
from typing import Any, BinaryIO

from hmmcore.errors import InputError

COMPRESSIONS = (".gz", ".bz2", ".zst")
# A pipe that is silent for this many seconds has paused, and what it gave so far is passed on.
_PAUSE = 0.002
_COMPRESSED_BLOCK = 1 << 17


def stored_blocks(file: BinaryIO, name: str, size: int) -> Iterator[bytes]:
    """Decompressed, if the name says so."""
    suffix = splitext(name)[1].lower()
    if suffix in COMPRESSIONS:
        return _decompressed_blocks(file, name, suffix, size)
    return _plain_blocks(file, size)


def _plain_blocks(file: BinaryIO, size: int) -> Iterator[bytes]:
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
    except OSError, ValueError:  # Not every stream can be watched.
        return False


def _any_zstd() -> zstd.ZstdDecompressor:
    """Also for a file made with `--long=31`, which the library refuses unless it is told."""
    widest = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdDecompressor(options={widest: widest.bounds()[1]})


class _Streams(io.RawIOBase):
    """The text of compressed streams that follow one another, with only zeros between or after.

    `bz2.BZ2File` takes a damaged stream for the end of the file, and `ZstdFile` refuses the zeros.
    """

    def __init__(self, file: BinaryIO, decompressor: Callable[[], Any]) -> None:
        self._file, self._decompressor = file, decompressor
        self._stream = decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        text = b""
        while not text:
            data = b""
            if self._stream.eof:
                if not (data := self._after_padding()):
                    return 0
                self._stream = self._decompressor()
            elif self._stream.needs_input and not (data := self._file.read(_COMPRESSED_BLOCK)):
                raise EOFError
            text = self._stream.decompress(data, len(buffer))
        buffer[: len(text)] = text
        return len(text)

    def _after_padding(self) -> bytes:
        data: bytes = self._stream.unused_data.lstrip(b"\0")
        while not data and (block := self._file.read(_COMPRESSED_BLOCK)):
            data = block.lstrip(b"\0")
        return data


def _decompressed_blocks(file: BinaryIO, name: str, suffix: str, size: int) -> Iterator[bytes]:
    """Damage to any stream is an error, as is a missing end, which Beam would not notice."""
    unpacked: io.BufferedIOBase
    damage: type[Exception]
    if suffix == ".gz":
        import gzip

        unpacked, damage = gzip.GzipFile(fileobj=file, mode="rb"), gzip.BadGzipFile
    elif suffix == ".bz2":
        import bz2

        unpacked, damage = io.BufferedReader(_Streams(file, bz2.BZ2Decompressor)), OSError
    else:
        unpacked, damage = io.BufferedReader(_Streams(file, _any_zstd)), zstd.ZstdError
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
            "Pass `encoding` with the file's encoding."
        ) from None
