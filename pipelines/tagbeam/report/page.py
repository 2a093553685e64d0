"""A score as one HTML page, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import jinja2

from hmmcore.evaluation.score import Score
from tagbeam.report.figures import caution, percent, summary
from tagbeam.wording import some_of

# More tags than this do not fit across a screen with their counts legible.
_MAP_TAGS = 28
_CONFUSIONS = 40


class _HeatMap(NamedTuple):
    """Words by (gold, predicted). None stands for all the tags that have no row of their own."""

    tags: list[str | None]
    cells: Counter[tuple[str | None, str | None]]
    most_errors: int


def _heat_map(score: Score) -> _HeatMap:
    errors = Counter({each.tag: each.errors for each in score.by_tag()})
    shown = {tag for tag, _ in errors.most_common(_MAP_TAGS)}
    cells: Counter[tuple[str | None, str | None]] = Counter()
    for (gold, predicted), words in score.confusions.items():
        row, column = (tag if tag in shown else None for tag in (gold, predicted))
        if row is not None or gold != predicted:
            cells[row, column] += words
    wrong = [words for (row, column), words in cells.items() if row is None or row != column]
    others = [None] if len(errors) > len(shown) else []
    return _HeatMap([*sorted(shown), *others], cells, max(wrong, default=1))


def render(score: Score, model: str, gold: Sequence[str]) -> bytes:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("tagbeam.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(percent=percent, count="{:,}".format)
    mistakes = score.mistakes()[:_CONFUSIONS]
    page = pages.get_template("page.html").render(
        score=score,
        model=model,
        gold=some_of(gold),
        caution=caution(score),
        summary=summary(score),
        tags=score.by_tag(),
        heat=_heat_map(score),
        mistakes=mistakes,
        anchors={mistake[:2]: number for number, mistake in enumerate(mistakes, 1)},
    )
    return page.encode(errors="backslashreplace")  # A file's name need not be UTF-8.
