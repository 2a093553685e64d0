"""A sweep as a picture: accuracy against the number of whole words."""

import importlib.util
import io
import itertools
from typing import TYPE_CHECKING

from hmmcore.errors import SettingsError, TaggerError
from hmmcore.evaluation.sweep import Cell, Findings
from tagbeam import storage

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FORMATS = ("png", "svg", "pdf")
# Each strategy's colour, marker and line, told apart also where lines meet or colour is lost.
_STYLES = {"A": "C0o-", "B": "C1s-", "C": "C2^--", "D": "C4v--"}
_CLOSE_UP_POINTS = 1.5


class Plot:
    """Making one checks that it can be drawn, so that a long sweep does not end in that error."""

    def __init__(self, path: str) -> None:
        self._path, self._format = path, path.rpartition(".")[2].lower()
        if self._format not in _FORMATS:
            raise SettingsError(f"{path}: --plot takes a file that ends in .png, .svg or .pdf.")
        if importlib.util.find_spec("matplotlib") is None:
            raise TaggerError("--plot needs matplotlib. Run: pip install 'tagbeam[plot]'")
        storage.make_folder(storage.parent(path))

    def draw(self, findings: Findings) -> None:
        """A column for each ending length: all its cells above, and a close-up of the best."""
        from matplotlib.figure import Figure

        by_length = itertools.groupby(findings.cells, lambda cell: cell.settings.ending_length)
        blocks = {length: list(cells) for length, cells in by_length}
        figure = Figure(figsize=(1.5 + 4 * len(blocks), 6.5), layout="constrained")
        wide, close = figure.subplots(2, len(blocks), sharex=True, sharey="row", squeeze=False)
        default, best = 100 * (findings.default.accuracy or 0), 100 * findings.best.accuracy
        for (length, cells), above, below in zip(blocks.items(), wide, close, strict=True):
            for axes in (above, below):
                _draw_lines(axes, cells, findings.words)
            above.axhline(default, color="0.3", linestyle=":", label="default model")
            above.set_title(f"Endings of L = {length}")
            below.set_xlabel("Whole words, N")
        close[0].set_ylim(best - _CLOSE_UP_POINTS, best + _CLOSE_UP_POINTS / 10)
        wide[0].set_ylabel("Accuracy, %")
        close[0].set_ylabel("Accuracy near the best, %")
        wide[-1].legend(loc="lower right")
        image = io.BytesIO()
        figure.savefig(image, format=self._format)
        storage.write(self._path, image.getvalue())


def _draw_lines(axes: Axes, cells: list[Cell], words: int) -> None:
    for strategy, row in itertools.groupby(cells, lambda cell: str(cell.settings.strategy)):
        points = [(_words_kept(cell, words), 100 * cell.accuracy) for cell in row]
        axes.plot(*zip(*points, strict=True), _STYLES[strategy], label=strategy, markersize=5)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.3)


def _words_kept(cell: Cell, words: int) -> int:
    count = cell.settings.whole_words
    return min(count, words) if isinstance(count, int) else words
