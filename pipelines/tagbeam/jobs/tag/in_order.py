"""Tagging to one stream, such as standard output. It is no pipeline, so it starts at once."""

import contextlib
import io
import itertools
import logging
import os
import stat
import sys
from collections.abc import Callable, Iterable
from typing import IO, Any

from hmmcore.corpus.chunk import Chunk
from hmmcore.corpus.reading import read_chunks
from hmmcore.errors import InputError
from hmmcore.formats.choosing import output_format
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.tagging.chunks import ChunkTagger, Display
from hmmcore.tagging.tagger import Tagger
from hmmcore.text.results import Tally
from tagbeam.inputs.matching import STANDARD_INPUT, InputFile
from tagbeam.jobs.tag.choosing import files_to_tag
from tagbeam.models import load_model
from tagbeam.storage import StorageError
from tagbeam.work import progress
from tagbeam.work.shards import Piece, chunk_size, labelled
from tagbeam.work.sources import Sources
from tagbeam.work.tag_loop import WORTH_THREADS, Tagging, tag_chunks

_STANDARD_INPUT = "standard input", "/dev/stdin"

_log = logging.getLogger(__name__)


def tag_in_order(
    sources: Sources,
    model: str,
    how: Tagging,
    write: Callable[[bytes], object],
    *,
    display: Display | None = None,
    label: str | None = None,
    destination: os.stat_result | None = None,
) -> Tally:
    """Tag the inputs one after another. Each is matched before anything is written.

    Args:
        label: of a progress bar, if there is to be one.
        destination: the file that `write` fills, if it is a regular one. It is never read.
    """
    files: list[InputFile] = []
    rejects = sources.rejects
    for pattern in sources.inputs:
        files += (
            [_standard_input()] if pattern == STANDARD_INPUT else files_to_tag(pattern, rejects)
        )
    files = list(dict.fromkeys(files))
    if destination:
        files = _apart_from(destination, files)
    files = labelled(files)
    loaded = load_model(model)
    how = how._replace(writing=how.writing.for_model(loaded))
    tagger, output = ChunkTagger(Tagger(loaded, how.lexicon), how.writing, display), _Output(write)
    if rejects:
        rejects.check(files)
    sizes = [file.size for file in files]
    # A pipe has no size, whether it is standard input or has a name.
    total = sum(sizes) if all(sizes) else None
    threads = how.threads if total and total > WORTH_THREADS else 1

    def announce(chunk: Chunk) -> None:
        target = output_format(chunk.format, how.writing)
        if chunk.is_first and target.name != "parquet":
            output.end_sentence()
        output.needs_blank_line = target.ends_at_blank_line
        progress.advance(chunk.stored)

    chunks = itertools.chain.from_iterable(_chunks(f, sources.options, how.writing) for f in files)
    with (
        progress.showing(label, total),
        rejects.writing() if rejects else contextlib.nullcontext() as reject,
    ):
        return tag_chunks(chunks, tagger, output.write, reject, threads, announce)


def file_behind(stream: IO[Any]) -> os.stat_result | None:
    """The status of the regular file that a standard stream is redirected to or from."""
    try:
        status = os.fstat(stream.fileno())
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _standard_input() -> InputFile:
    status = file_behind(sys.stdin)
    return InputFile(*_STANDARD_INPUT, status.st_size if status else 0)


def _status(file: InputFile) -> os.stat_result | None:
    """None for what this machine's disks do not hold."""
    if (file.name, file.path) == _STANDARD_INPUT:
        return file_behind(sys.stdin)
    try:
        return os.stat(file.path)
    except OSError:
        return None


def _apart_from(destination: os.stat_result, files: list[InputFile]) -> list[InputFile]:
    """Even a file that is named is only passed over, because the shell names it for `s/* > s/x`."""
    own = [f for f in files if (status := _status(f)) and os.path.samestat(status, destination)]
    if own and own == files:
        raise InputError(f"{own[0].name}: is the output too. Send the output to another file.")
    for file in own:
        _log.warning("Passed over %s, which is this command's output.", file.name)
    return [file for file in files if file not in own]


def _chunks(file: InputFile, options: ReadOptions, writing: WriteOptions) -> Iterable[Chunk]:
    if (file.name, file.path) == _STANDARD_INPUT:
        return read_chunks(
            lambda: sys.stdin.buffer,
            file.name,
            options,
            gold=False,
            size=chunk_size(writing),
            label="standard_input",
            suffix=".txt",
        )
    # With `| tee s/x`, the output is a file that was empty and may fill at any time.
    if not file.size and (now := _status(file)) and stat.S_ISREG(now.st_mode):
        if not now.st_size:
            return read_chunks(io.BytesIO, file.name, options, gold=False)
        _log.warning("Passed over %s, which was empty when this command started.", file.name)
        return ()
    return Piece(file).chunks(options, writing)


class _Output:
    """Keeps a file that has no final line end from running into the next."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._tail = b"\n\n"
        self.needs_blank_line = False

    def write(self, data: bytes) -> None:
        try:
            self._write(data)
        except BrokenPipeError:
            raise  # The reader has seen enough, as with `| head`. The command ends in silence.
        except OSError as error:
            raise StorageError(f"cannot write the output: {error.strerror}.") from error
        self._tail = (self._tail + data[-4:].replace(b"\r", b""))[-2:]

    def end_sentence(self) -> None:
        while not self._tail.endswith(b"\n\n" if self.needs_blank_line else b"\n"):
            self.write(b"\n")
