"""An XML file's elements and text as the `Mark`s and the prose of a chunk.

An element is inline if it stands in running text and holds no block. The names here are those of
TEI, HTML and DocBook that the text around them does not settle.
"""

import re
from dataclasses import dataclass
from html import escape

from hmmcore.formats.vertical.nesting import Mark, Within
from hmmcore.text.places import BETWEEN_TEXTS


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_PROSE = _names("p s l ab head para h1 h2 h3 h4 h5 h6")
_BLOCKS = _PROSE | _names(
    "text doc body div lg sp speaker stage list item li ul ol dt dd table row tr cell td th note "
    "footnote figure section chapter blockquote"
)
_INLINE = _names("hi emph em strong i b sub sup span w c pc lb br pb supplied unclear ex")
# These, and the children of the next, part the words on their two sides.
_SPACED, _ALTERNATIVES = _names("lb br w fw space desc"), _names("choice subst app")
_CODE = ("script", "style")
_BLANK_LINE = re.compile(r"\n[ \t]*\n\s*")


@dataclass(eq=False, slots=True)
class Element:
    name: str
    attributes: dict[str, str]
    parent: Element | None
    has_text: bool = False
    is_block: bool = False
    is_inline: bool = False
    within: Within = Within()  # noqa: RUF009 (a tuple)
    kind: str = ""

    def __post_init__(self) -> None:
        self.kind = kind = self.name.rpartition(":")[2].lower()
        outer = _within(self.parent)
        self.within = Within(outer.paragraph or kind == "p", outer.sentence or kind == "s")
        if kind in _BLOCKS or self.parent is None:
            self.make_block()

    def make_block(self) -> None:
        element: Element | None = self
        while element and not element.is_block:
            element.is_block, element = True, element.parent

    def settle(self) -> None:
        """Once its parent is settled."""
        outer = self.parent
        in_prose = outer is not None and (outer.has_text or outer.is_inline or outer.kind in _PROSE)
        self.is_inline = not self.is_block and (in_prose or self.kind in _INLINE)

    @property
    def is_spaced(self) -> bool:
        among = self.parent is not None and self.parent.kind in _ALTERNATIVES
        return not self.joins and (self.kind in _SPACED or among)

    @property
    def joins(self) -> bool:
        """TEI's way to say that a word goes on in the next line."""
        return self.attributes.get("break") == "no"

    def start_tag(self, is_empty: bool) -> str:
        values = "".join(f' {key}="{_escaped(value)}"' for key, value in self.attributes.items())
        return f"<{self.name}{values}{'/' * is_empty}>\n"


#: Text, an element's start, or None for the end of the innermost that is open.
Event = str | Element | None


def _within(element: Element | None) -> Within:
    return element.within if element else Within()


def _are_apart(first: Element | None, second: Element) -> bool:
    """Two that touch are two words, as a forename and a surname are, unless one is only a style."""
    return first is not None and first.has_text and _INLINE.isdisjoint((first.kind, second.kind))


def _escaped(value: str) -> str:
    value = escape(value, quote=False).replace('"', "&quot;")
    return (
        value
        if value.isprintable()
        else re.sub(r"[\t\n\r\x85\u2028\u2029]", lambda found: f"&#{ord(found[0])};", value)
    )


class _Prose:
    """Text that is written as it comes. A chunk's `Mark`s point into it."""

    def __init__(self, keeps_lines: bool) -> None:
        self.data, self._keeps_lines = bytearray(), keeps_lines
        self._joining = False

    def add(self, text: str, within: Within) -> None:
        if self._joining:
            text = text.lstrip()
            self._joining = not text
        if not self._keeps_lines:
            paragraphs = [text] if any(within) else _BLANK_LINE.split(text)
            text = "\n\n".join(each.replace("\n", " ") for each in paragraphs)
        self.data += text.encode()

    def join(self) -> None:
        self._joining = True
        while self.data[-1:].isspace() and not self.data.endswith(BETWEEN_TEXTS):
            self.data.pop()
        if self.data.endswith(b"-") and not self._keeps_lines:
            self.data += b"\n"  # The splitter knows whether the hyphen belongs to the word.

    def end_block(self) -> None:
        if self.data and not self.data.endswith(BETWEEN_TEXTS):
            self.data += BETWEEN_TEXTS


def laid_out(
    events: list[Event], outer: Element | None, keeps_lines: bool
) -> tuple[bytes, list[Mark]]:
    """`outer` is the element that is open before the events. All that stay open are blocks."""
    prose, starts = _Prose(keeps_lines), list[int]()
    closed: Element | None = None
    marks = [Mark(0, "", False, None, _within(outer))]
    for before, event, after in zip([None, *events], events, [*events[1:], ""], strict=False):
        if isinstance(event, str):
            prose.add("" if outer and outer.kind in _CODE else event, _within(outer))
        elif event is not None:
            event.settle()
            outer, is_empty = event, after is None
            if not event.is_inline:
                prose.end_block()
            elif event.joins:
                prose.join()
            elif event.is_spaced or (before is None and _are_apart(closed, event)):
                prose.data += b" "
            if event.is_inline and not is_empty:
                starts.append(len(marks))
            within = None if event.is_inline else event.within
            if is_empty and within:
                within = _within(event.parent)
            marks.append(Mark(len(prose.data), event.start_tag(is_empty), False, None, within))
        elif outer is not None:
            element = closed = outer
            outer = outer.parent
            if before is element:
                continue
            if element.is_inline:
                start = starts.pop()
                marks[start] = marks[start]._replace(end=len(marks))
                prose.data += b" " * element.is_spaced
            else:
                prose.end_block()
            within = None if element.is_inline else _within(outer)
            marks.append(Mark(len(prose.data), f"</{element.name}>\n", True, None, within))
    prose.end_block()
    marks.append(Mark(len(prose.data), "", False, None, _within(outer)))
    return bytes(prose.data), marks
