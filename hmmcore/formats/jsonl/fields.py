"""The members that tagging writes into a line of JSON, as fields of a template."""

import json

import numpy as np

from hmmcore.formats.base import Documents
from hmmcore.formats.options import ResultKeys
from hmmcore.formats.writing.extras import FRACTION, as_json, digits, texts_field
from hmmcore.formats.writing.rendering import Each, Field, Numbers, Slices
from hmmcore.kernels.compiled import I32, Bools
from hmmcore.text.batch import Batch
from hmmcore.text.results import Decoded, Labels


def quoted_words(batch: Batch) -> list[Field]:
    return ['"', Slices(batch.data, batch.words, as_json=True), '"']


def opening(key: str) -> str:
    """The start of a member that is a list."""
    return f"{json.dumps(key, ensure_ascii=False)}: ["


def word_fields(keys: ResultKeys, found: Decoded) -> list[Field | Each]:
    """The members that tagging adds to every record."""
    names = [json.dumps(name, ensure_ascii=False) for name in found.names]
    fields: list[Field | Each] = [opening(keys.tags), Each([Labels(names, found.tags)], ", "), "]"]
    if found.confidences is not None:
        values: list[list[Field]] = [
            [FRACTION, digits(found)],
            [Labels(["true", "false"], found.known)],
        ]
        for name, value in zip((keys.confidences, keys.unknown), values, strict=True):
            fields += [", " + opening(name), Each(value, ", "), "]"]
    return fields


def n_best_fields(
    keys: ResultKeys, found: Decoded, records: I32, is_text: Bools | None
) -> list[Field]:
    """A text has several sentences, so each of its sequences says at which word it starts."""
    if found.paths is None:
        return []
    items: list[list[str]] = [[] for _ in records[1:]]
    owners = np.searchsorted(records, found.sentences[:-1], "right") - 1
    for owner, first, sequences in zip(owners, found.sentences[:-1], found.n_best(), strict=True):
        start = int(first - records[owner]) if is_text is not None and is_text[owner] else None
        items[owner] += [as_json(sequence, start) for sequence in sequences]
    return [", " + opening(keys.n_best), texts_field([", ".join(each) for each in items]), "]"]


def layer_fields(keys: ResultKeys, found: Decoded) -> list[Field | Each]:
    fields: list[Field | Each] = []
    for layer, values in found.layers.items():
        each = Each(['"', Slices(*values, as_json=True), '"'], ", ")
        fields += [", " + opening(keys.of_layer(layer)), each, "]"]
    return fields


def record_fields(
    keys: ResultKeys, batch: Batch, documents: Documents, found: Decoded
) -> list[Field | Each]:
    """All the members that tagging adds to a document, or to a record of words."""
    places, is_text, _ = documents
    fields = word_fields(keys, found)
    fields += n_best_fields(keys, found, places.firsts, is_text) + layer_fields(keys, found)
    if not is_text.any():
        return fields

    def text_member(before: str, items: Each, after: str) -> list[Field | Each]:
        return [
            Labels(["", before], is_text),
            items._replace(only=is_text),
            Labels(["", after], is_text),
        ]

    offsets, (sentences, starts) = places.offsets, places.sentence_starts()
    span: list[Field] = ["[", Numbers(offsets[:, 0]), ", ", Numbers(offsets[:, 1]), "]"]
    firsts = Each([Numbers(starts)], ", ", starts=sentences)
    return [
        *text_member(opening(keys.tokens), Each(quoted_words(batch), ", "), "], "),
        *fields,
        *text_member(", " + opening(keys.offsets), Each(span, ", "), "]"),
        *text_member(", " + opening(keys.sentence_starts), firsts, "]"),
    ]
