"""An XML file in chunks, through expat. Nothing outside the file is ever read."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from html import escape
from html.entities import name2codepoint
from itertools import chain
from xml.parsers import expat

from hmmcore.corpus.boundaries import MAX_RECORD, too_long
from hmmcore.corpus.chunk import Chunk, latest
from hmmcore.corpus.parsed.elements import Element, Event, laid_out
from hmmcore.errors import InputError
from hmmcore.formats.parsing.faults import Fault, quoted
from hmmcore.splitting.sections import WINDOW

_DEEPEST = 1000
# Entities may make a file this many times as long, and this many bytes longer still.
_MOST_GROWTH, _SLACK = 10, 1 << 20
# An element weighs as much as this many characters.
_TAG = 64
_HTML_DTD = "".join(
    f'<!ENTITY {name} "&#{point};">' for name, point in name2codepoint.items() if point > 0x7F
)
_HTML = re.compile(rb"(?i)<!DOCTYPE html\s*>")
_REFERENCE = re.compile(rb"&([\w.:-]+);")
_START_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{5}[.!?])\s(?=\s*[A-Z])")
_OWN_TEXT = ("text", "tei", "tei.2", "teicorpus")


@dataclass(frozen=True, eq=False)
class XmlChunk(Chunk):
    """Its `content` is a list of `Mark`s, and its `line` is about where it starts in the file."""

    def place_of(self, fault: Fault) -> str:
        return self.name

    def emptied(self) -> Chunk:
        return replace(self, data=b"", content=self.content[:1])


class _Reader:
    """Gathers events, and cuts them into chunks where a block starts or a long text has an end."""

    def __init__(self, blank: Chunk, size: int) -> None:
        self._blank, self._size = blank, size
        self.ready: list[Chunk] = []
        self._events: list[Event] = []
        self._outer: Element | None = None
        self._open: Element | None = None
        self._depth = self._weight = self._offset = self._grown = self._read = self._texts = 0
        self._declared = {b"amp", b"lt", b"gt", b"quot", b"apos"}
        self._named, self._last = set[bytes](), b""
        self._shallowest, self._has_dtd = _DEEPEST, False
        self._before, self._wraps, self._line = b"", False, 1
        encoding = None if blank.options.encoding == "utf-8" else "utf-8"
        self._parser = parser = expat.ParserCreate(encoding)
        parser.buffer_text, parser.buffer_size = True, 4 * WINDOW
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.SkippedEntityHandler = self._text, self._undeclared
        parser.EntityDeclHandler = lambda name, *_: self._declared.add(name.encode())
        parser.ExternalEntityRefHandler = self._external
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)

    def feed(self, block: bytes) -> None:
        """No bytes end the file."""
        if not self._read and _HTML.search(block):
            self._parser.UseForeignDTD(True)
        self._read += len(block)
        self._named = set(_REFERENCE.findall(self._last + block)) - self._declared
        self._last = block[-WINDOW:]
        try:
            self._parser.Parse(block, not block)
        except InputError:
            raise
        except expat.ExpatError as error:
            if not self._read:
                raise self._error("the file is empty, which XML cannot be. Remove it.") from None
            raise self._error(
                f"not well-formed XML ({expat.ErrorString(error.code)}). Correct it, or pass "
                "`encoding` or another `format`."
            ) from None
        except ValueError, LookupError:
            raise self._error("its encoding is not one of XML's own. Pass `encoding`.") from None
        if self._read - self._parser.CurrentByteIndex > MAX_RECORD:
            raise self._error(too_long("tag") + " Shorten it.")
        if not block:
            self._flush()

    def _error(self, message: str) -> InputError:
        return InputError(f"{self._blank.name}:{self._parser.CurrentLineNumber}: {message}")

    def _grow(self, size: int) -> None:
        self._grown += size
        self._weight += size
        if self._grown > _MOST_GROWTH * self._read + _SLACK:
            raise self._error(
                f"its entities make it over {_MOST_GROWTH} times as long. Remove them."
            )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise self._error(f"elements lie more than {_DEEPEST:,} deep. Flatten them.")
        outer, element = self._open, Element(name, attributes, self._open)
        if attributes and self._has_dtd and self._named:
            self._check_references()
        if name == "text" and not attributes.keys() & {"id", "xml:id"}:
            self._texts += 1  # Corpus tools tell texts apart by it.
            attributes["id"] = self._blank.label + f"-{self._texts}" * (self._texts > 1)
        if 2 * self._weight >= self._size:
            self._shallowest = min(self._shallowest, self._depth)
        if outer and self._weight >= self._size:
            element.settle()
            # Text that is still to come may show a deeper one to be inline.
            is_sure = element.is_block or self._depth == self._shallowest
            if (is_sure and not element.is_inline) or self._weight >= 4 * self._size:
                self._flush()
        self._grow(len(name) + sum(map(len, attributes.values())))
        self._weight += _TAG
        self._events.append(element)
        self._open = element

    def _check_references(self) -> None:
        """Where a file has a DTD, expat drops an unknown entity from an attribute in silence."""
        self._named -= self._declared
        tag = _START_TAG.match(self._parser.GetInputContext() or b"") if self._named else None
        for name in _REFERENCE.findall(tag[0]) if tag else ():
            if name not in self._declared:
                self._undeclared(name.decode(), False)

    def _end(self, name: str) -> None:
        assert self._open is not None
        self._events.append(None)
        self._open, self._depth = self._open.parent, self._depth - 1

    def _text(self, text: str) -> None:
        assert self._open is not None
        self._open.has_text = self._open.has_text or not text.isspace()
        self._grow(len(text))
        if self._weight >= 2 * self._size and (cut := self._cut_in(text)):
            self._events.append(text[:cut])
            self._flush()
            text = text[cut:]
        if self._events and isinstance(last := self._events[-1], str) and len(last) < WINDOW:
            text = last + text
            self._events.pop()
        self._events.append(text)

    def _cut_in(self, text: str) -> int:
        """At a sentence's end, and failing that anywhere. 0 if it can wait."""
        if found := _SENTENCE_END.search(text):
            return found.end()
        return (text.find(" ") + 1 or len(text)) * (self._weight >= 3 * self._size)

    def _undeclared(self, name: str, is_parameter: bool) -> None:
        if not is_parameter:
            raise self._error(f"the entity {quoted(name)} is not in this file. Write it out.")

    def _external(self, context: str | None, _: object, address: str | None, __: object) -> int:
        """A DTD is not read, but most declare HTML's entities, so those stand in for it."""
        if context is not None:
            raise self._error(
                f"{quoted(address or '')} is another file, and is not read. Write it out."
            )
        self._parser.ExternalEntityParserCreate(None, "utf-8").Parse(
            _HTML_DTD * (not self._has_dtd), True
        )
        self._has_dtd = True
        return 1

    def _flush(self) -> None:
        if self._open:
            self._open.make_block()
        is_first, is_last, blank = self._outer is None, self._open is None, self._blank
        data, marks = laid_out(self._events, self._outer, blank.options.sentence_per_line)
        if is_first:
            kinds = {event.kind for event in self._events if isinstance(event, Element)}
            self._wraps = kinds.isdisjoint(_OWN_TEXT)
        if self._wraps and is_first:
            marks[0] = marks[0]._replace(line=f'<text id="{escape(blank.label)}">\n')
        if self._wraps and is_last:
            marks[-1] = marks[-1]._replace(line="</text>\n")
        own = {"data": data, "offset": self._offset, "line": self._line, "before": self._before}
        self.ready.append(XmlChunk.like(blank, **own, content=marks, is_last=is_last))
        self._offset, self._before = self._offset + len(data), latest(self._before, data)
        self._events, self._outer, self._weight = [], self._open, 0
        self._shallowest = _DEEPEST
        self._line = self._parser.CurrentLineNumber


def xml_chunks(blocks: Iterable[bytes], blank: Chunk, size: int) -> Iterator[Chunk]:
    """`blank` has what they all share."""
    reader = _Reader(blank, size)
    for block in chain(filter(None, blocks), [b""]):
        reader.feed(block)
        yield from reader.ready
        reader.ready.clear()
