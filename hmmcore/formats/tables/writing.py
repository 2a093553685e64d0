"""Results as columns of lists: beside a table's own, or in a new table."""

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.formats.base import Parsed, Source
from hmmcore.formats.jsonl.fields import record_fields
from hmmcore.formats.options import TEXT, ResultKeys
from hmmcore.formats.parsing.faults import FileFault
from hmmcore.formats.tables.arrays import array_of, is_list, lists_of
from hmmcore.formats.writing.rendering import Slices, render
from hmmcore.formats.writing.structure import ID
from hmmcore.kernels.compiled import I32
from hmmcore.kernels.vocabulary import pack, spans_of
from hmmcore.text.places import Places
from hmmcore.text.results import Decoded, Strings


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


def with_results(source: Source, parsed: Parsed, found: Decoded) -> pa.RecordBatch:
    assert parsed.documents is not None
    keys, places = source.options.result_keys, parsed.documents.places
    columns = _results(keys, found, places.firsts)
    if parsed.from_text is not None:
        columns = _tokens(keys, parsed, places.firsts) | columns | _places(keys, places)
    table = _without_results(source, parsed)
    for name, values in columns.items():
        table = table.append_column(name, values)
    return table


def as_json_lines(source: Source, parsed: Parsed, found: Decoded) -> bytes:
    assert parsed.documents is not None
    table = _without_results(source, parsed)
    # Python's dates and times hold less than Arrow's.
    columns = [each.cast(pa.string()) if _is_time(each.type) else each for each in table.columns]
    encode = msgspec.json.Encoder(enc_hook=str).encode
    try:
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


def _without_results(source: Source, parsed: Parsed) -> pa.RecordBatch:
    """The table, less what an earlier run wrote. Anything else under a result's name is refused."""
    table, keys = source.content.table, source.options.result_keys
    names, of_texts = table.schema.names, parsed.from_text is not None
    written = {keys.tags, *source.writing.extra_keys(source.options), *keys.of_texts * of_texts}
    if written.isdisjoint(names):
        return table
    words = keys.tokens if of_texts or not source.options.field else source.options.field
    aligned = {name for name in names if words in names and _lines_up(table[name], table[words])}
    ours = {name for name in aligned if not pa.types.is_integer(table[name].type.value_type)}
    if of_texts:
        ours = ours | {keys.sentence_starts} if {keys.tags, keys.offsets} <= ours else set()
    if taken := sorted(written.intersection(names) - ours):
        prefix = f"{source.options.field or TEXT}_"
        raise FileFault(
            0,
            f"the column {taken[0]!r} holds something else than an earlier result, and tagging "
            f"would overwrite it. Pass `tags_field='{prefix}*'` to give the results other names.",
        )
    extras = {keys.confidences, keys.unknown}
    # New words would no longer fit the old words' other results.
    stale = ours.intersection(keys) if of_texts else extras if extras <= ours else set()
    return table.drop_columns([name for name in names if name in written | stale])


def _lines_up(values: pa.Array, words: pa.Array) -> bool:
    if not (is_list(values.type) and is_list(words.type)):
        return False
    return (
        pc.all(pc.equal(pc.list_value_length(values), pc.list_value_length(words))).as_py()
        is not False
    )
