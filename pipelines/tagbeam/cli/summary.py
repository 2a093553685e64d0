"""The line that ends every job."""

import time
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tagbeam.work.rejects import RejectsFile

#: With fewer, a job's time is nearly all start-up.
_WORDS_FOR_A_RATE = 1_000_000


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    def report(
        self, verb: str, words: int, result: str = "", rejects: RejectsFile | None = None
    ) -> None:
        if rejects and rejects.count and not words:
            click.echo(f"Warning: {rejects.why_none_left()}", err=True)
        elif rejects and rejects.count:
            records = f"{rejects.count:,} bad record" + "s" * (rejects.count != 1)
            click.echo(f"Skipped {records}. See {rejects.path}", err=True)
        seconds = self.seconds
        amount = f"{words:,} word" + "s" * (words != 1)
        rate = f" ({words / seconds:,.0f} words/s)" if words >= _WORDS_FOR_A_RATE else ""
        line = f"{verb} {amount} in {seconds:.1f} s{rate}. {result}"
        click.echo(line.rstrip(), err=True)


def hints_line(count: int) -> str:
    if count:
        return f"Untagged text gave hints for {count:,} spellings."
    return (
        "Warning: untagged text gave no hints. It takes more text, in the corpus's language and "
        "with spaces between its words."
    )
