"""Whether the cells beside some words are tags, in a file that nothing says is a corpus."""

from collections.abc import Collection, Sequence

from hmmcore.formats.parsing.conventions.stops import is_stop
from hmmcore.formats.parsing.spans import Spans
from hmmcore.text.tagset import UPOS

_FEW, _LONGEST = 3, 16


def are_tags(words: Sequence[str], cells: Sequence[str], known: Collection[str] = UPOS) -> bool:
    """Most are `known` tags in capitals. Or stops have some too, and they are few or capitals."""
    if len(cells) < _FEW or any(len(cell) > _LONGEST or " " in cell for cell in cells):
        return False
    own = [cell for cell in cells if cell in known and cell.isupper()]
    if 3 * len(own) > 2 * len(cells) and len(set(own)) > 1:
        return True
    marks = sum(is_stop(word) or word == "," for word in words)
    alike = 2 * sum(map(str.isupper, cells)) > len(cells) or 2 * len(set(cells)) <= len(set(words))
    return 0 < marks <= len(words) / 2 and alike


def words_and_cells(data: bytes, spans: Spans) -> tuple[list[str], list[str]]:
    words, cells = (
        [data[start:end].decode() for start, end in each.tolist()] for each in spans[:2]
    )
    return words, cells
