"""A progress bar for the job that this process is running, if someone is watching."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

# A job that is over within this many seconds shows no bar, and does not wait for rich to load.
_DELAY = 1.0


class _Bar:
    def __init__(self, label: str, total: int | None) -> None:
        self._label, self._total = label, total
        self._done = 0
        self._counting = threading.Lock()
        self.ended = threading.Event()

    def advance(self, size: int) -> None:
        with self._counting:
            self._done += size

    def draw(self) -> None:
        if self.ended.wait(_DELAY):
            return
        from rich import progress
        from rich.console import Console

        with progress.Progress(
            progress.SpinnerColumn(finished_text=" "),
            progress.TextColumn(self._label),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.DownloadColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        ) as display:
            task = display.add_task("", total=self._total)
            while not self.ended.wait(0.1):
                # Work goes on after the last byte is read, so the bar must not look finished.
                done = min(self._done, self._total * 0.99) if self._total else self._done
                display.update(task, completed=done, refresh=True)


# The local runner's workers are threads that get pickled copies of their steps, so a global is
# their only way back to the job.
_listeners: list[Callable[[int], None]] = []


def advance(size: int) -> None:
    """Say that this many more bytes have been read."""
    for listener in _listeners:
        listener(size)


@contextlib.contextmanager
def showing(label: str | None, total: int | None) -> Iterator[None]:
    """Draw a bar of `total` bytes on standard error, given a label and a terminal."""
    if not (label and sys.stderr.isatty()):
        yield
        return
    bar = _Bar(label, total)
    painter = threading.Thread(target=bar.draw, daemon=True)
    _listeners.append(bar.advance)
    painter.start()
    try:
        yield
    finally:
        _listeners.remove(bar.advance)
        bar.ended.set()
        painter.join()
