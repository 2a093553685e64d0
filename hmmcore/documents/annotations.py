"""What is found in documents, as arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from hmmcore.kernels.compiled import F32, Bools
from hmmcore.text.places import Places
from hmmcore.text.results import Labels, Strings
from hmmcore.text.tagset import LAYERS, Column, Layer


class Annotations(NamedTuple):
    """The words of some documents, a column for each field of `Word`.

    Attributes:
        column: where the tags belong in CoNLL-U, and so which layer they are.
    """

    places: Places
    forms: Strings
    tags: Labels
    column: Column
    layers: Mapping[Layer, Strings]
    known: Bools
    confidences: F32 | None

    def fields(self) -> dict[str, Any]:
        """The columns that it has, by their names in `Word`."""
        layers: dict[Column, Any] = {self.column: self.tags}
        layers.update(self.layers.items())
        found: dict[str, Any] = {"form": self.forms, "start": self.places.offsets[:, 0]}
        found |= {"end": self.places.offsets[:, 1], "tag": self.tags}
        found |= {layer: layers[layer] for layer in LAYERS if layer in layers}
        if self.confidences is not None:
            found |= {"confidence": self.confidences, "unknown": ~self.known}
        return found

    def between(self, first: int, last: int) -> Annotations:
        """Some words, as one document."""
        own = slice(first, last)
        _, offsets, opens = self.places
        return Annotations(
            Places(np.array([0, last - first], np.int32), offsets[own], opens[own]),
            Strings(self.forms.data, self.forms.spans[own]),
            Labels(self.tags.names, self.tags.chosen[own]),
            self.column,
            {name: Strings(data, spans[own]) for name, (data, spans) in self.layers.items()},
            self.known[own],
            None if self.confidences is None else self.confidences[own],
        )
