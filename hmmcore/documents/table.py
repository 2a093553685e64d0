"""A column of texts in, and a table with a row for each word out."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.documents.annotations import Annotations
from hmmcore.errors import InputError
from hmmcore.formats.tables.arrays import array_of, as_bytes, is_text, parts_of, texts_of
from hmmcore.splitting.sections import SECTION
from hmmcore.text.places import SENTENCE, Texts

_ROWS_AT_ONCE = 1 << 15


def words_table(texts: Any, annotate: Callable[[Texts], Annotations]) -> pa.Table:
    batches, done = [], 0
    for part in _parts(_column_of(texts)):
        batches.append(_rows(annotate(texts_of(part)), done))
        done += len(part)
    return pa.Table.from_batches(batches or [_rows(annotate(Texts.of([])), 0)])


def _column_of(texts: Any) -> pa.ChunkedArray:
    if isinstance(texts, str | bytes | dict) or hasattr(texts, "columns"):
        raise TypeError(f"expected a list or a column of texts, found {type(texts).__name__}.")
    try:
        if hasattr(texts, "to_arrow"):  # Polars.
            texts = texts.to_arrow()
        if not isinstance(texts, pa.Array | pa.ChunkedArray):
            texts = pa.array(texts, from_pandas=True)
    except UnicodeEncodeError:
        raise InputError(
            "a text holds a lone surrogate. Decode it with its own encoding."
        ) from None
    except pa.ArrowException as error:
        raise TypeError(f"expected strings or nulls: {error}") from None
    column = texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column))])
    if not is_text(column.type):
        raise TypeError(f"expected strings or nulls, found {column.type}.")
    return column


def _parts(column: pa.ChunkedArray) -> Iterator[pa.Array]:
    """`as_bytes`, about a section at a time."""
    for first in range(0, len(column), _ROWS_AT_ONCE):
        try:
            chunks = [as_bytes(each) for each in column[first : first + _ROWS_AT_ONCE].chunks]
        except pa.ArrowInvalid as error:
            raise InputError(f"a text from number {first} on is not UTF-8 ({error}).") from None
        values = chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
        yield from map(values.__getitem__, parts_of(pc.binary_length(values).to_numpy(), SECTION))


def _rows(words: Annotations, first: int) -> pa.RecordBatch:
    places = words.places
    sentences, _ = places.sentence_starts()
    numbers = np.arange(sentences[-1], dtype=np.int32) - sentences[:-1].repeat(np.diff(sentences))
    sizes = np.diff(np.flatnonzero(places.opens & SENTENCE), append=len(places.opens))
    columns = {
        "document": np.arange(first, first + len(sentences) - 1).repeat(np.diff(places.firsts)),
        "sentence": numbers.repeat(sizes),
        **words.fields(),
    }
    arrays = {id(values): values for values in columns.values()}  # The tag is also a layer.
    arrays = {key: array_of(values) for key, values in arrays.items()}
    return pa.record_batch({name: arrays[id(values)] for name, values in columns.items()})
