"""The rows of a table as a batch: its texts, or its lists of words."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hmmcore.formats.base import Documents, Parsed, Rows, Source
from hmmcore.formats.options import TEXT, TOKENS
from hmmcore.formats.parsing.faults import Fault, FileFault, quoted
from hmmcore.formats.tables.arrays import (
    as_bytes,
    has_strings,
    is_list,
    is_text,
    strings_of,
    texts_of,
)
from hmmcore.formats.tables.header import column_called
from hmmcore.formats.tables.writing import as_json_lines, origin_of, with_results
from hmmcore.formats.writing.structure import ID, document_ids
from hmmcore.kernels.compiled import I32, I64
from hmmcore.splitting.splitter import UnsegmentedError
from hmmcore.text.batch import TAGS, Batch
from hmmcore.text.places import Places
from hmmcore.text.tagset import BLANK, BLANK_IS_VALUE, UNWRITABLE


def untagged_rows(source: Source) -> Parsed:
    table = source.content.table
    column = table[field := _content_of(source)]
    if of_texts := is_text(column.type):
        per_line, strict = source.options.sentence_per_line, source.is_start
        try:
            texts = texts_of(_checked(column, np.arange(len(column) + 1)))
            batch, places = source.splitter().split_each(texts, per_line, strict)
        except UnsegmentedError as error:
            raise FileFault(error.text, str(error)) from None
    else:
        places = Places.of_lists(batch := _words_of(column))
        batch = replace(batch, sentences=np.unique(batch.sentences))
    documents = Documents(places, np.full(len(table), of_texts), partial(_ids, source))
    from_text = np.ones(batch.word_count, bool) if of_texts else None
    parsed = Parsed(batch, partial(_rows_of, places.firsts), {}, from_text, documents)
    fills = {"parquet": with_results, "jsonl": as_json_lines}
    return parsed._replace(
        fills={name: partial(each, source, field, parsed) for name, each in fills.items()}
    )


def gold_rows(source: Source) -> Parsed:
    table, keys = source.content.table, source.options.result_keys
    words, name = table[_content_of(source)], column_called(keys.tags, table.schema.names)
    tags = _named_labels(table, name) if name else None
    if not is_list(words.type) or tags is None or not has_strings(tags.type):
        raise FileFault(
            0,
            f"expected a list of words and a list of strings {keys.tags!r}, in "
            f"{_described(table)}. Pass `field` and `tags_field` if they have other names "
            "(untagged text cannot be used here).",
        )
    batch = _words_of(words)
    if (odd := _firsts(tags)[1:] != batch.sentences[1:]).any():
        raise Fault(int(odd.argmax()), "its words and tags differ in number. Give each word a tag.")
    batch = _with_column(batch, TAGS, tags)
    for layer in source.options.wanted_layers:
        key = keys.of_layer(layer)
        values = _named_labels(table, key) if key != name and key in table.schema.names else None
        if values is not None and has_strings(values.type):
            batch = _with_column(batch, layer, values)
    firsts = batch.sentences
    return Parsed(replace(batch, sentences=np.unique(firsts)), partial(_rows_of, firsts))


def _described(table: pa.RecordBatch) -> str:
    return "the columns " + ", ".join(
        f"{quoted(each.name)} ({each.type})" for each in list(table.schema)[:20]
    )


def _content_of(source: Source) -> str:
    """A list `tokens` comes before a string `text`, unless an earlier run made it of a text."""
    table, field = source.content.table, source.options.field
    if not (field or source.gold) and origin_of(table, TOKENS) in table.schema.names:
        field = origin_of(table, TOKENS)
    for wanted, fits in ((field or TOKENS, has_strings), (field or TEXT, is_text)):
        name = column_called(wanted, table.schema.names)
        if name and table.schema.names.count(name) == 1 and fits(table[name].type):
            return name
    raise FileFault(
        0,
        f"expected one column {field or TEXT!r} of strings, or {field or TOKENS!r} of lists of "
        f"them, in {_described(table)}. Pass `field` with the one that holds the text.",
    )


def _named_labels(table: pa.RecordBatch, name: str) -> pa.Array:
    """Hugging Face stores tags as numbers, and their names with the schema."""
    column = table[name]
    try:
        feature = json.loads(table.schema.metadata[b"huggingface"])["info"]["features"][name]
        names = pa.array(feature["feature"]["names"], pa.string())
        numbers = column.flatten()
        numbers = pc.if_else(pc.less(numbers, 0), None, numbers)
        return pa.ListArray.from_arrays(_firsts(column), names.take(numbers))
    except LookupError, TypeError, ValueError, AttributeError, pa.ArrowException:
        return column


def _firsts(lists: pa.Array) -> I32:
    sizes = pc.list_value_length(lists).fill_null(0).to_numpy()
    return np.append(0, sizes.cumsum()).astype(np.int32)


def _rows_of(firsts: I32 | I64, words: I64) -> I64:
    return firsts.searchsorted(words, "right") - 1


def _checked(values: pa.Array, firsts: I32 | I64) -> pa.Array:
    """`as_bytes`, of values that belong to the rows with these `firsts`."""
    try:
        return as_bytes(values)
    except pa.ArrowInvalid:
        for number in range(len(values)):
            try:
                values[number].as_py()
            except UnicodeDecodeError:
                row = int(_rows_of(firsts, np.array(number)))
                raise Fault(row, "its text is not UTF-8. Write the file again.") from None
        raise FileFault(0, "a column's text is not UTF-8. Write the file again.") from None


def _words_of(lists: pa.Array) -> Batch:
    firsts = _firsts(lists)
    data, words = strings_of(_checked(lists.flatten(), firsts))
    if (empty := words[:, 0] == words[:, 1]).any():
        raise Fault(int(_rows_of(firsts, empty.argmax())), "a word is empty or null. Remove it.")
    return Batch(data, words, firsts)


def _with_column(batch: Batch, name: str, lists: pa.Array) -> Batch:
    """A list of another length than its words' is left out, as is what no format could write."""
    firsts = _firsts(lists)
    values = _checked(lists.flatten(), firsts)
    data, spans = strings_of(values)
    gaps = pc.match_substring_regex(values, UNWRITABLE if name != TAGS else "^$")
    if name not in BLANK_IS_VALUE:
        gaps = pc.or_(gaps, pc.equal(values, BLANK.encode()))
    spans[gaps.to_numpy(zero_copy_only=False)] = 0
    fits, cells = np.diff(firsts) == np.diff(batch.sentences), np.zeros_like(batch.words)
    cells[fits.repeat(np.diff(batch.sentences))] = spans[fits.repeat(np.diff(firsts))]
    columns = {**batch.columns, name: cells + np.int32(len(batch.data))}
    return replace(batch, data=batch.data + data, columns=columns)


def _ids(source: Source) -> list[str]:
    rows: Rows = source.content
    name = column_called(ID, rows.table.schema.names)
    given = rows.table[name].to_pylist() if name else [None] * len(rows.table)
    return document_ids(given, source.label, rows.numbers.tolist())
