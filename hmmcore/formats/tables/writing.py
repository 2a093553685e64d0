"""Results as columns of lists: beside a table's own, or in a new table."""

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.formats.base import Parsed, Source
from hmmcore.formats.jsonl.earlier import kept_apart
from hmmcore.formats.jsonl.fields import record_fields
from hmmcore.formats.options import ResultKeys
from hmmcore.formats.parsing.faults import FileFault
from hmmcore.formats.tables.arrays import array_of, has_strings, lists_of
from hmmcore.formats.writing.rendering import Slices, render
from hmmcore.formats.writing.structure import ID
from hmmcore.kernels.compiled import I32
from hmmcore.kernels.vocabulary import pack, spans_of
from hmmcore.text.places import Places
from hmmcore.text.results import Decoded, Strings

_ORIGIN = b"tagbeam.field"


def new_rows(source: Source, parsed: Parsed, found: Decoded) -> pa.RecordBatch:
    """A row for each of another format's documents, or else for each sentence."""
    keys, batch, documents = source.options.result_keys, parsed.batch, parsed.documents
    firsts = documents.places.firsts if documents else batch.sentences
    columns = _tokens(keys, parsed, firsts) | _results(keys, found, firsts)
    if documents:
        placed = _places(keys, documents.places)
        placed = {key: pc.if_else(documents.is_text, each, None) for key, each in placed.items()}
        columns = {ID: pa.array(documents.ids(), pa.string()), **columns, **placed}
    return pa.record_batch(columns)


def with_results(source: Source, field: str, parsed: Parsed, found: Decoded) -> pa.RecordBatch:
    assert parsed.documents is not None
    keys, places = source.options.result_keys, parsed.documents.places
    columns = _results(keys, found, places.firsts)
    if parsed.from_text is not None:
        columns = _tokens(keys, parsed, places.firsts) | columns | _places(keys, places)
    table = _without_results(source, field, parsed.from_text is not None)
    for name, values in columns.items():
        table = table.append_column(pa.field(name, values.type, metadata={_ORIGIN: field}), values)
    return table


def as_json_lines(source: Source, field: str, parsed: Parsed, found: Decoded) -> bytes:
    assert parsed.documents is not None
    table = _without_results(source, field, parsed.from_text is not None)
    # Python's dates and times hold less than Arrow's.
    columns = [each.cast(pa.string()) if _is_time(each.type) else each for each in table.columns]
    encode = msgspec.json.Encoder(enc_hook=str).encode
    try:
        if len(set(table.schema.names)) < len(columns):
            raise ValueError("two have one name")
        rows = pa.record_batch(columns, table.schema.names).to_pylist()
        objects = pack(msgspec.json.format(encode(row), indent=0)[:-1] for row in rows)
    except (TypeError, ValueError) as error:
        raise FileFault(
            0, f"JSON cannot hold a column ({error}). Pass `output_format='parquet'`."
        ) from None
    fields = record_fields(source.options.result_keys, parsed.batch, parsed.documents, found)
    own = Slices(objects, spans_of(objects))
    return render([own, ", ", *fields, "}\n"], parsed.documents.places.firsts)


def _is_time(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_time(kind))


def _tokens(keys: ResultKeys, parsed: Parsed, firsts: I32) -> dict[str, pa.Array]:
    return {keys.tokens: lists_of(firsts, array_of(Strings(parsed.batch.data, parsed.batch.words)))}


def _results(keys: ResultKeys, found: Decoded, firsts: I32) -> dict[str, pa.Array]:
    columns: dict[str, object] = {keys.tags: found.labels}
    if found.confidences is not None:
        columns |= {keys.confidences: found.confidences, keys.unknown: ~found.known}
    columns |= {keys.of_layer(layer): values for layer, values in found.layers.items()}
    return {name: lists_of(firsts, array_of(values)) for name, values in columns.items()}


def _places(keys: ResultKeys, places: Places) -> dict[str, pa.Array]:
    pairs = np.arange(0, places.offsets.size + 1, 2, dtype=np.int32)
    sentences, starts = places.sentence_starts()
    return {
        keys.offsets: lists_of(
            places.firsts, lists_of(pairs, pa.array(places.offsets.reshape(-1)))
        ),
        keys.sentence_starts: lists_of(sentences, pa.array(starts)),
    }


def origin_of(table: pa.RecordBatch, name: str) -> str | None:
    """For a column that an earlier run wrote, the one that it tagged."""
    marks = table.schema.field(name).metadata if table.schema.names.count(name) == 1 else None
    return marks[_ORIGIN].decode() if marks and _ORIGIN in marks else None


def _without_results(source: Source, field: str, of_texts: bool) -> pa.RecordBatch:
    """The table, less an earlier run's results for `field`, or the tags that its words have."""
    table, keys = source.content.table, source.options.result_keys
    written = {keys.tags, *source.writing.extra_keys(source.options), *keys.of_texts * of_texts}
    origins = field, origin_of(table, field) or field
    ours = {name for name in keys if name != field and origin_of(table, name) in origins}
    # New words would no longer fit the old words' other results.
    stale = ours if of_texts else ours.intersection(keys.extras)
    for name in written.intersection(table.schema.names) - ours:
        if of_texts or name in keys.extras or not _lines_up(table, name, field):
            raise FileFault(
                0,
                f"the column {name!r} holds something else than an earlier result for {field!r}, "
                f"and tagging would overwrite it. Pass {kept_apart(field, keys)}.",
            )
    return table.select(
        [n for n, name in enumerate(table.schema.names) if name not in written | stale]
    )


def _lines_up(table: pa.RecordBatch, name: str, words: str) -> bool:
    if table.schema.names.count(name) > 1 or not has_strings(table[name].type):
        return False
    same = pc.equal(pc.list_value_length(table[name]), pc.list_value_length(table[words]))
    return pc.all(same).as_py() is not False
