"""Tagging to one stream, such as standard output. It is no pipeline, so it starts at once."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

from hmmcore.formats import ReadOptions, output_format
from hmmcore.reading import Chunk, read_chunks
from hmmcore.tagger import Tagger
from tagbeam.inputs import STANDARD_INPUT, InputFile, match_inputs
from tagbeam.models import load_model
from tagbeam.rejects import RejectsFile
from tagbeam.shards import Piece
from tagbeam.storage import StorageError
from tagbeam.tagging import Tally, tag_chunks


def tag_in_order(
    inputs: Sequence[str],
    model: str,
    stream: BinaryIO,
    *,
    options: ReadOptions,
    rejects: RejectsFile | None = None,
) -> Tally:
    """Tag the inputs one after another. Each is matched before anything is written."""
    files: list[InputFile | None] = []
    for pattern in inputs:
        files += [None] if pattern == STANDARD_INPUT else match_inputs(pattern)
    tagger, output = Tagger(load_model(model)), _Output(stream)
    if rejects:
        rejects.check(filter(None, files))
    tally = Tally()
    with rejects.writing() if rejects else contextlib.nullcontext() as reject:
        for file in dict.fromkeys(files):
            output.end_sentence()
            for chunk in _chunks(file, options):
                output.needs_blank_line = output_format(chunk.format, options).ends_at_blank_line
                tally += tag_chunks([chunk], tagger, output.write, reject)
    return tally


def _chunks(file: InputFile | None, options: ReadOptions) -> Iterator[Chunk]:
    if file is None:
        options = replace(options, format=options.format or "text")
        return read_chunks(lambda: sys.stdin.buffer, "standard input", options, gold=False)
    return Piece(file).chunks(options, gold=False)


class _Output:
    """Keeps a file that has no final line end from running into the next."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._tail = b"\n\n"
        self.needs_blank_line = False

    def write(self, data: bytes) -> None:
        try:
            self._stream.write(data)
            self._stream.flush()
        except BrokenPipeError:
            raise  # The reader has seen enough, as with `| head`. The command ends in silence.
        except OSError as error:
            raise StorageError(f"cannot write the output: {error.strerror}.") from error
        self._tail = (self._tail + data[-4:].replace(b"\r", b""))[-2:]

    def end_sentence(self) -> None:
        while not self._tail.endswith(b"\n\n" if self.needs_blank_line else b"\n"):
            self.write(b"\n")
