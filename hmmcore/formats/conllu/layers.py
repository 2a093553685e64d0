"""The columns LEMMA, UPOS, XPOS and FEATS, where they are not the tag's."""

from collections.abc import Collection, Mapping

import numpy as np

from hmmcore.formats.parsing.scanning import TAB, find, trim
from hmmcore.formats.writing.rendering import Edit, Field, Slices, render_over
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, U8, Bools, kernel
from hmmcore.kernels.intrinsics import item
from hmmcore.text.results import Labels, Strings
from hmmcore.text.tagset import BLANK, LAYERS, NUMBERS, Layer

_FIRST, _MISC = NUMBERS["lemma"], NUMBERS["misc"]


def cells_of(data: bytes, words: I32, layers: Collection[Layer]) -> dict[Layer, I32]:
    """Of rows that were parsed without a fault, in the order of the columns."""
    cells = np.empty((len(LAYERS), *words.shape), np.int32)
    if layers:
        _cells_after(as_array(data), words, cells)
    return {
        layer: cells[NUMBERS[layer] - _FIRST] for layer in sorted(layers, key=NUMBERS.__getitem__)
    }


@kernel
def _cells_after(data: U8, words: I32, cells: I32) -> None:
    for word in range(len(words)):
        tab = find(data, item(words, 2 * word + 1), len(data), TAB)
        for column in range(len(cells)):
            start, tab = tab + 1, find(data, tab + 1, len(data), TAB)
            cells[column, word, 0], cells[column, word, 1] = trim(data, start, tab)


def with_layers(data: bytes, words: I32, layers: Mapping[Layer, Strings]) -> bytes:
    cells = cells_of(data, words, layers).items()
    return render_over(
        data, *(Edit(at[:, 0], at[:, 1], [Slices(*layers[name])]) for name, at in cells)
    )


def only_where(values: Strings, kept: Bools) -> Strings:
    blank = np.array([0, len(BLANK)], np.int32) + len(values.data)
    return Strings(values.data + BLANK.encode(), np.where(kept[:, None], values.spans, blank))


def new_cells(
    tags: Labels, number: int, layers: Mapping[Layer, Strings]
) -> tuple[list[Field], str]:
    """The fields from the word to the last layer, and the rest up to MISC with `{0}` for a tag.

    The tags are in the column of that `number`, even if a layer belongs there.
    """
    filled = {NUMBERS[name]: each for name, each in layers.items() if NUMBERS[name] != number}
    fields: list[Field] = []
    row = ""
    for column in range(_FIRST, _MISC):
        row += "\t"
        if column in filled:
            before = Labels([row.format(name) for name in tags.names], tags.chosen)
            fields += [before if "{" in row else row, Slices(*filled[column])]
            row = ""
        else:
            row += "{0}" if column == number else BLANK
    return fields, row + "\t"
