"""The fields of a model file, and the migrations from its earlier versions.

A model also holds hashes, which no migration can change. docs/architecture.md says what that fixes.
"""

from typing import Any

import numpy as np

from hmmcore.files.container import Container
from hmmcore.files.schema import (
    ARRAY,
    AS_IT_IS,
    BOOL,
    BYTES,
    COMPRESSED,
    FLOAT,
    INT,
    RISING,
    TEXT,
    optional,
    record,
    tuple_of,
)
from hmmcore.model.features import part_features
from hmmcore.model.parts import layers, splitting, tagging
from hmmcore.model.rows import Backoff, Rows
from hmmcore.settings import Settings

_ROWS = record(Rows, sizes=ARRAY, columns=ARRAY, values=ARRAY)
_BACKOFF = record(Backoff, keys=ARRAY, leftover=ARRAY, bonuses=_ROWS, weight=FLOAT)
_LEXICON = record(tagging.Lexicon, words=COMPRESSED, usual=ARRAY, counts=_ROWS)
_HINTS = record(tagging.Hints, keys=RISING, drops=_ROWS, weight=FLOAT)
_GUESS = record(tagging.Guess, features=ARRAY, weights=_ROWS, step=FLOAT, marks=ARRAY, hints=_HINTS)
_CLASSIFIER = record(splitting.Classifier, situations=ARRAY, weights=ARRAY, trust=INT)
_SPLITTING = record(
    splitting.Splitting,
    gaps=_CLASSIFIER,
    ends=_CLASSIFIER,
    readings=_CLASSIFIER,
    expansions=record(
        splitting.Expansions,
        keys=ARRAY,
        rules=ARRAY,
        shares=ARRAY,
        margins=ARRAY,
        sizes=ARRAY,
        words=ARRAY,
        literals=BYTES,
    ),
)
_LAYERS = record(
    layers.Layers,
    names=tuple_of(TEXT),
    bundles=record(
        layers.Bundles,
        names=COMPRESSED,
        tags=ARRAY,
        values=ARRAY,
        lanes=ARRAY,
        seen=_ROWS,
        weights=ARRAY,
        margins=ARRAY,
    ),
    lemmas=optional(
        record(
            layers.Lemmas,
            affixes=COMPRESSED,
            keys=ARRAY,
            rules=ARRAY,
            reaches=ARRAY,
            known=ARRAY,
            facts=ARRAY,
            weights=ARRAY,
            dotless=BOOL,
            cells=ARRAY,
            irregular=COMPRESSED,
        )
    ),
)

_MODEL = record(
    dict,
    settings=record(
        Settings,
        preset=TEXT,
        whole_words=AS_IT_IS,
        ending_length=optional(INT),
        strategy=optional(TEXT),
    ),
    tags=tuple_of(TEXT),
    column=TEXT,
    tokens=INT,
    sentences=INT,
    untagged=INT,
    tag_counts=ARRAY,
    transitions=record(
        tagging.Transitions,
        bigrams=_BACKOFF,
        trigrams=_BACKOFF,
        final_weight=FLOAT,
        good_turing=record(tagging.GoodTuring, unseen=FLOAT, slope=optional(FLOAT), fitted=BOOL),
    ),
    context=record(
        tagging.Context,
        classes=_BACKOFF,
        neighbours=_BACKOFF,
        between=_BACKOFF,
        leading=_BACKOFF,
        pairs=_BACKOFF,
    ),
    lexicon=_LEXICON,
    guess=optional(_GUESS),
    endings=optional(record(tagging.Endings, keys=ARRAY, counts=_ROWS, length=INT)),
    scoring=record(
        tagging.Scoring,
        log_priors=ARRAY,
        opening_weight=FLOAT,
        min_share=FLOAT,
        most_candidates=INT,
        most_coverage=FLOAT,
        sharpness=FLOAT,
        reads_names=BOOL,
        plain_words=BOOL,
    ),
    splitting=_SPLITTING,
    caseless=optional(record(tagging.Caseless, lexicon=_LEXICON, guess=_GUESS, dotless=BOOL)),
    layering=optional(_LAYERS),
)


def _spread_feature_0(guess: dict[str, Any], tags: int) -> None:
    """An overflow made all of version 1's `part_features` 0. So each gets the weights of that."""
    rows, features = guess["weights"], part_features(tags).astype(np.int32)
    for row in np.flatnonzero(guess["features"] == 0)[:1]:
        first = int(rows["sizes"][:row].sum())
        cells = slice(first, first + int(rows["sizes"][row]))
        guess["features"] = np.append(guess["features"], features)
        for name, part in (("columns", cells), ("values", cells), ("sizes", slice(row, row + 1))):
            rows[name] = np.concatenate([rows[name], *[rows[name][part]] * len(features)])


def _from_version_1(fields: dict[str, Any]) -> None:
    """These numbers were constants of its decoder. They must not follow those of training."""
    fields["transitions"] = {key: fields.pop(key) for key in ("bigrams", "trigrams", "good_turing")}
    counts = fields["tag_counts"][:-1].clip(1)
    if fields["endings"] is None:
        fields["guess"]["step"], fields["transitions"]["final_weight"] = 1 / 16, 1.0
        fields["guess"]["marks"] = np.empty((0, len(counts)), np.float32)
        _spread_feature_0(fields["guess"], len(counts))
        fields["guess"]["hints"] = _HINTS.write(tagging.Hints.empty())
        log_priors = 0.9 * np.log(counts / counts.sum())
        scoring = {
            "opening_weight": 3.0,
            "min_share": 0.01,
            "most_candidates": 24,
            "sharpness": 0.85,
        }
    else:
        fields["endings"]["length"] = fields["settings"]["ending_length"]
        fields["transitions"]["final_weight"], log_priors = 0.0, np.log(counts)
        scoring = {
            "opening_weight": 0.0,
            "min_share": 0.0,
            "most_candidates": 256,
            "sharpness": 1.0,
        }
    fields["scoring"] = dict(scoring, log_priors=log_priors.astype("f4"), most_coverage=0.9999)
    fields["splitting"] = _SPLITTING.write(splitting.Splitting.empty())
    fields["layering"] = fields["caseless"] = None
    fields["scoring"]["reads_names"] = fields["scoring"]["plain_words"] = False
    fields["lexicon"]["words"] = COMPRESSED.write(fields["lexicon"]["words"])


FORMAT = Container("model", "Copy it again, or train a new one.", _MODEL, (_from_version_1,))
