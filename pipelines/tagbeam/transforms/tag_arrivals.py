"""Tagging whole files for a stream, where a bad one must not stop the others."""

import functools
import os
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import apache_beam as beam

from hmmcore.errors import InputError, SettingsError
from hmmcore.formats import ReadOptions
from hmmcore.reading import Chunk
from hmmcore.tagger import Tagger
from tagbeam import storage
from tagbeam.inputs import InputFile
from tagbeam.models import load_model
from tagbeam.shards import Piece
from tagbeam.tagging import Tally, tag_chunks
from tagbeam.transforms import metrics

_loading = threading.Lock()


class Outcome(NamedTuple):
    """A file was tagged whole into `draft`, unless there is a `fault`."""

    path: str
    draft: str
    tally: Tally
    fault: str | None = None


def tagger_at(path: str) -> Tagger:
    """The tagger of a file that never changes. It outlasts a pipeline, as a side input does not."""
    with _loading:
        return _load(path)


@functools.lru_cache(maxsize=1)
def _load(path: str) -> Tagger:
    return Tagger(load_model(path))


def _chunks(source: InputFile, options: ReadOptions) -> Iterator[Chunk]:
    """A file that cannot be read is bad input. A draft that cannot be written is not."""
    try:
        yield from Piece(source).chunks(options, gold=False)
    except storage.StorageError as error:
        raise InputError(str(error)) from error


def _tag_file(source: InputFile, model: str, options: ReadOptions, folder: str) -> Outcome:
    tagger = tagger_at(model)
    draft = storage.join(folder, uuid.uuid4().hex)
    with storage.create(draft) as file:
        try:
            tally = tag_chunks(_chunks(source, options), tagger, file.write)
        except (InputError, SettingsError) as error:
            metrics.REJECTS.inc()
            return Outcome(source.path, draft, Tally(), str(error))
        if not storage.is_url(draft):
            file.flush()
            os.fsync(file.fileno())
    metrics.report(tally)
    return Outcome(source.path, draft, tally)


@dataclass(eq=False)
class TagArrivals(beam.PTransform):
    """Tag each file into a draft in `folder` with the model file `model`, and give its Outcome."""

    files: Sequence[InputFile]
    model: str
    options: ReadOptions
    folder: str

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection:
        return (
            begin
            | "Files" >> beam.Create(self.files).with_output_types(InputFile)
            | "Tag" >> beam.Map(_tag_file, self.model, self.options, self.folder)
        )
