"""The line that ends every job."""

import time

import click


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.perf_counter()

    def report(self, verb: str, words: int, result: str = "") -> None:
        seconds = time.perf_counter() - self._start
        amount = f"{words:,} word" + "s" * (words != 1)
        line = f"{verb} {amount} in {seconds:.1f} s ({words / seconds:,.0f} words/s). {result}"
        click.echo(line.rstrip(), err=True)
