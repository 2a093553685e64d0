"""Users' text on a terminal, where it must stay text."""

import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click

# Control characters, and those that reorder or break the rest of the line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_LAYOUT = re.compile(r"(\t|\r?\n)")
_GAP = "  "


def printable(text: str) -> str:
    """One line of text, with whatever a terminal would obey spelt out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """As `printable`, but tabs and line ends are kept."""
    parts = _LAYOUT.split(text)
    parts[::2] = map(printable, parts[::2])
    return "".join(parts)


def interlinear(sentence: Iterable[tuple[str, str]], width: int) -> str:
    """Words above their coloured tags, wrapped to `width` cells, each pair of lines then a gap."""
    return "".join(
        f"{words.rstrip()}\n{click.style(tags.rstrip(), fg='cyan')}\n\n"
        for words, tags in _wrapped(sentence, width)
    )


def _wrapped(sentence: Iterable[tuple[str, str]], width: int) -> Iterator[tuple[str, str]]:
    from rich.cells import cell_len

    words, tags, used = "", "", 0
    for pair in sentence:
        word, tag = map(printable, pair)
        cells = max(cell_len(word), cell_len(tag))
        if used and used + cells > width:
            yield words, tags
            words, tags, used = "", "", 0
        words += word + " " * (cells - cell_len(word)) + _GAP
        tags += tag + " " * (cells - cell_len(tag)) + _GAP
        used += cells + len(_GAP)
    if used:
        yield words, tags


def aligned(rows: Sequence[Sequence[str]], flush: Callable[[str, int], str] = str.rjust) -> str:
    """The first column flush left, and the others flush right unless another way is given."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = (
        "  ".join([row[0].ljust(first), *map(flush, row[1:], widths, strict=True)]) for row in rows
    )
    return "\n".join(map(str.rstrip, lines))


def program() -> str:
    """What starts this command when it is pasted, also where its environment is not activated."""
    script = Path(sys.executable).with_name("tagbeam")
    if (found := shutil.which("tagbeam")) and (not script.exists() or script.samefile(found)):
        return "tagbeam"
    return shlex.join([str(script)] if script.exists() else [sys.executable, "-m", "tagbeam"])
