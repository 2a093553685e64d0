"""Tagging to one stream, such as standard output. It is no pipeline, so it starts at once."""

import contextlib
import itertools
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from hmmcore.chunk import Display
from hmmcore.formats import ReadOptions, output_format
from hmmcore.reading import Chunk, read_chunks
from hmmcore.tagger import Tagger
from hmmcore.user_lexicon import UserLexicon
from tagbeam import progress
from tagbeam.inputs import STANDARD_INPUT, InputFile, match_inputs
from tagbeam.models import load_model
from tagbeam.rejects import RejectsFile
from tagbeam.shards import Piece
from tagbeam.storage import StorageError
from tagbeam.tagging import WORTH_THREADS, Tally, tag_chunks, tagging_threads


def tag_in_order(
    inputs: Sequence[str],
    model: str,
    write: Callable[[bytes], object],
    *,
    options: ReadOptions,
    rejects: RejectsFile | None = None,
    cores: int | None = None,
    display: Display | None = None,
    show_progress: bool = False,
    lexicon: UserLexicon | None = None,
) -> Tally:
    """Tag the inputs one after another. Each is matched before anything is written."""
    files: list[InputFile | None] = []
    for pattern in inputs:
        files += [None] if pattern == STANDARD_INPUT else match_inputs(pattern)
    tagger, output = Tagger(load_model(model), lexicon), _Output(write)
    if rejects:
        rejects.check(filter(None, files))
    files = list(dict.fromkeys(files))
    sizes = [file.size if file else _size_of_standard_input() for file in files]
    # A pipe has no size, whether it is standard input or has a name.
    total = sum(sizes) if all(sizes) else None
    threads = tagging_threads(cores) if total and total > WORTH_THREADS else 1

    def announce(chunk: Chunk) -> None:
        if chunk.offset == 0:
            output.end_sentence()
        output.needs_blank_line = output_format(chunk.format, options).ends_at_blank_line
        progress.advance(chunk.stored)

    chunks = itertools.chain.from_iterable(_chunks(file, options) for file in files)
    with (
        progress.showing("Tagging", total, when=show_progress),
        rejects.writing() if rejects else contextlib.nullcontext() as reject,
    ):
        return tag_chunks(chunks, tagger, output.write, reject, threads, display, announce)


def _size_of_standard_input() -> int:
    try:
        status = os.fstat(sys.stdin.fileno())
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def _chunks(file: InputFile | None, options: ReadOptions) -> Iterator[Chunk]:
    if file is None:
        options = replace(options, format=options.format or "text")
        return read_chunks(lambda: sys.stdin.buffer, "standard input", options, gold=False)
    return Piece(file).chunks(options, gold=False)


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
