"""A score as plain tables."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from tagbeam.cli.terminal import aligned, printable
from tagbeam.report.figures import LAYER_TITLES, caution, percent, summary

if TYPE_CHECKING:
    from hmmcore.evaluation.raw.score import RawScore
    from hmmcore.evaluation.score import Score

_CONFUSIONS = 10


def all_tables(score: Score) -> str:
    """The accuracy comes last, so that a long tag set does not push it off the screen."""
    tables = [_tag_table(score), _confusion_table(score), accuracy_table(score)]
    return "\n\n".join(filter(None, [*tables, printable(caution(score))]))


def accuracy_table(score: Score) -> str:
    return _table(["", "Count", "Accuracy", "95% interval"], summary(score))


def raw_table(score: RawScore) -> str:
    rows = [
        [
            LAYER_TITLES.get(name, name.title()),
            f"{each.gold:,}",
            *map(percent, (each.precision, each.recall, each.f1)),
        ]
        for name, each in score.measures().items()
    ]
    return _table(["", "Count", "Precision", "Recall", "F1"], rows)


def _tag_table(score: Score) -> str:
    rows = [
        [each.tag, f"{each.gold:,}", *map(percent, (each.precision, each.recall, each.f1))]
        for each in score.by_tag()
    ]
    return _table(["Tag", "Words", "Precision", "Recall", "F1"], rows)


def _confusion_table(score: Score) -> str:
    errors = score.tokens - score.correct
    rows = [
        [gold, predicted, f"{words:,}", percent(words / errors)]
        for gold, predicted, words in score.mistakes()[:_CONFUSIONS]
    ]
    return _table(["Gold", "Tagged as", "Words", "Of all errors"], rows) if rows else ""


def _table(header: list[str], rows: Sequence[Sequence[str]]) -> str:
    cells = [header, *([printable(cell) for cell in row] for row in rows)]
    first, _, rest = aligned(cells).partition("\n")
    return f"{click.style(first, bold=True)}\n{rest}"
