"""Tagging whole files for a stream, where a bad one must not stop the others."""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import apache_beam as beam

from hmmcore.corpus.chunk import Chunk
from hmmcore.errors import InputError, SettingsError
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.tagging.chunks import ChunkTagger
from hmmcore.text.results import Tally
from tagbeam import storage
from tagbeam.inputs.matching import InputFile
from tagbeam.storage.privacy import mode_for
from tagbeam.transforms.shared import metrics
from tagbeam.transforms.steps.tag_files import DraftName, new_draft
from tagbeam.wording import as_flags
from tagbeam.work.shards import Piece
from tagbeam.work.tag_loop import tag_chunks
from tagbeam.work.taggers import Artifact


class Outcome(NamedTuple):
    """A file was tagged whole into `draft`, unless there is a `fault`.

    Attributes:
        read, written: the digests of the file's text and of the draft.
    """

    path: str
    draft: DraftName
    tally: Tally = Tally()
    read: str = ""
    written: str = ""
    fault: str | None = None


def text_digest(path: str, options: ReadOptions) -> str:
    """What `Outcome.read` would be now."""
    digest = hashlib.sha256()
    for chunk in Piece(InputFile(path, path, 0)).chunks(options, WriteOptions()):
        digest.update(chunk.spelt())
    return digest.hexdigest()


def file_digest(path: str) -> str:
    """What `Outcome.written` is for a draft with this file's bytes."""
    with storage.reporting("read", path), storage.open_file(path) as file:
        return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()


def _chunks(chunks: Iterator[Chunk], see: Callable[[bytes], object]) -> Iterator[Chunk]:
    """A file that cannot be read is bad input. A draft that cannot be written is not."""
    try:
        for chunk in chunks:
            see(chunk.spelt())
            yield chunk
    except storage.StorageError as error:
        raise InputError(str(error)) from error


def _tag_file(
    source: InputFile, model: Artifact, options: ReadOptions, writing: WriteOptions, folder: str
) -> Outcome:
    def write(data: bytes) -> None:
        written.update(data)
        file.write(data)

    tagger, draft = ChunkTagger(model.tagger(), writing), new_draft()
    read, written = hashlib.sha256(), hashlib.sha256()
    mode = mode_for(source.path, folder)
    try:
        with storage.create(storage.join(folder, draft), mode=mode, durable=True) as file:
            tally = tag_chunks(
                _chunks(Piece(source).chunks(options, writing), read.update), tagger, write
            )
    except (InputError, SettingsError) as error:
        metrics.REJECTS.inc()
        return Outcome(source.path, draft, fault=as_flags(str(error)))
    metrics.report(tally)
    return Outcome(source.path, draft, tally, read.hexdigest(), written.hexdigest())


@dataclass(eq=False)
class TagArrivals(beam.PTransform):
    """Tag each file into a draft in `folder`, and give its Outcome."""

    files: Sequence[InputFile]
    model: Artifact
    options: ReadOptions
    writing: WriteOptions
    folder: str

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return (
            begin
            | "Files" >> beam.Create(self.files).with_output_types(InputFile)
            | "Tag" >> beam.Map(_tag_file, self.model, self.options, self.writing, self.folder)
        )
