"""The members that tagging writes into a line of JSON, as fields of a template."""

import json

import numpy as np

from hmmcore.batch import Batch
from hmmcore.compiled import I32, Bools
from hmmcore.formats.extras import FRACTION, Extras, as_json, digits, texts_field
from hmmcore.formats.options import CONFIDENCE_RESULTS, N_BEST, ReadOptions
from hmmcore.formats.rendering import Each, Field, Labels, Slices


def quoted_words(batch: Batch) -> list[Field]:
    return ['"', Slices(batch.data, batch.words, as_json=True), '"']


def word_fields(options: ReadOptions, tags: Labels, extras: Extras) -> list[Field | Each]:
    """The members that tagging adds to every record."""
    names = [json.dumps(name, ensure_ascii=False) for name in tags.names]
    key = json.dumps(options.tags_field, ensure_ascii=False)
    fields: list[Field | Each] = [f"{key}: [", Each([Labels(names, tags.chosen)], ", "), "]"]
    if extras.confidences is not None:
        values: list[list[Field]] = [
            [FRACTION, digits(extras.confidences)],
            [extras.flag("false", "true")],
        ]
        for name, value in zip(CONFIDENCE_RESULTS, values, strict=True):
            fields += [f', "{name}": [', Each(value, ", "), "]"]
    return fields


def n_best_fields(
    extras: Extras, sentences: I32, records: I32, is_text: Bools | None
) -> list[Field]:
    """A text has several sentences, so each of its sequences says at which word it starts."""
    if extras.n_best is None:
        return []
    items: list[list[str]] = [[] for _ in records[1:]]
    owners = np.searchsorted(records, sentences[:-1], "right") - 1
    for owner, first, sequences in zip(owners, sentences[:-1], extras.n_best, strict=True):
        start = int(first - records[owner]) if is_text is not None and is_text[owner] else None
        items[owner] += [as_json(sequence, start) for sequence in sequences]
    return [f', "{N_BEST}": [', texts_field([", ".join(each) for each in items]), "]"]
