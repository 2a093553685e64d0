"""Writing sentences anew: a format lists the fields of its records, and one kernel fills them in.

A field outside `Each` has a value for every record, and a field inside it one for every word.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmcore.kernels.compiled import I32, I64, U8, Bools, inlined, kernel
from hmmcore.kernels.intrinsics import copy_bytes, item, put
from hmmcore.kernels.vocabulary import total_length
from hmmcore.text.results import Labels

_LITERAL, _LABEL, _NUMBER, _POSITION, _SLICE, _JSON_SLICE = range(6)
_QUOTE, _BACKSLASH, _ZERO, _U = b'"\\0u'
_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
_ESCAPED = re.compile(rb'[\x00-\x1f"\\]')
_MOST_DIGITS = 19
_PADDING = 32
_MOST_ESCAPED = len(rb"\u0000")


class Numbers(NamedTuple):
    """An integer of 0 or more. With no values, the word's position in its record, from 1.

    Zeros before a value bring it to `width` digits. Values have 32 bits, and count from `origin`.
    """

    values: NDArray[Any] | None = None
    width: int = 1
    origin: int = 0


class Slices(NamedTuple):
    """Spans of `data`, as they are or as the inside of a JSON string."""

    data: bytes
    spans: I32
    as_json: bool = False


Field = str | Labels | Numbers | Slices


class Each(NamedTuple):
    """Fields for each of a record's words, in the records that `only` marks or else in all.

    With `starts`, they are for other items than words, such as tokens: each record's first.
    """

    fields: Sequence[Field]
    between: str = ""
    only: Bools | None = None
    starts: I32 | None = None


class Edit(NamedTuple):
    """Fields that take the place of a span, for each word."""

    starts: I32
    ends: I32
    fields: Sequence[Field]


class _Program(NamedTuple):
    """A template as arrays.

    Attributes:
        sections: (sections, 5), the first step, the one after the last, the same for a record's
            last word, and where `Each.starts` and `Each.only` are in `values`, or -1.
        steps: (steps, 4), the kind, where its values start, and its place in `bounds` or `text`,
            or a number's width and origin.
        bounds: where each label starts in `text`, and then where the last one ends.
    """

    sections: I64
    steps: I64
    values: I32
    bounds: I64
    text: U8


def render(template: Sequence[Field | Each], records: I32) -> bytes:
    """Fill in the template for each record. `records` is like `Batch.sentences`."""
    builder = _Builder(records)
    for part in template:
        builder.add(part)
    output = np.empty(builder.room, np.uint8)
    return output[: _render(builder.program(), len(records) - 1, output)].tobytes()


def render_over(data: bytes, *edits: Edit) -> bytes:
    """`data` with each word's edits, which are in the order of the text."""
    lasts = np.append(np.int32(0), edits[-1].ends)
    resumes, fields = lasts[:-1], list[Field]()
    for starts, ends, new in edits:
        assert (starts >= resumes).all(), "edits overlap"
        fields += [Slices(data, np.stack([resumes, starts], axis=1)), *new]
        resumes = ends
    return render([Each(fields)], np.array([0, len(resumes)], np.int32)) + data[lasts[-1] :]


class _Builder:
    def __init__(self, records: I32) -> None:
        #: No output is longer.
        self.room = _PADDING
        self._sections: list[tuple[int, int, int, int, int]] = []
        self._steps: list[tuple[int, int, int, int]] = []
        self._values: list[NDArray[Any]] = [records]
        self._bounds: list[int] = []
        self._text: list[bytes] = []

    def add(self, part: Field | Each) -> None:
        each, records = part if isinstance(part, Each) else Each([part]), self._values[0]
        starts, times = -1, len(records) - 1
        if each.starts is not None:
            starts, times = self._store(each.starts), int(each.starts[-1])
        elif each is part:
            starts, times = 0, int(records[-1])
        first = len(self._steps)
        self._steps += self._steps_of(each.fields, times)
        closing = len(self._steps)
        self._steps += self._steps_of([each.between] if each.between else [], times)
        only = -1 if each.only is None else self._store(each.only)
        self._sections.append((first, len(self._steps), closing, starts, only))

    def program(self) -> _Program:
        return _Program(
            np.array(self._sections, np.int64),
            np.array(self._steps, np.int64),
            np.concatenate(self._values, dtype=np.int32),
            np.array(self._bounds, np.int64),
            np.frombuffer(b"".join([*self._text, bytes(_PADDING)]), np.uint8),
        )

    def _steps_of(self, fields: Sequence[Field], times: int) -> Iterator[tuple[int, int, int, int]]:
        for field in fields:
            if isinstance(field, str):
                self.room += times * len(field.encode())
                yield _LITERAL, 0, self._store_names([field]), 0
            elif isinstance(field, Labels):
                first = self._store_names(field.names)
                self.room += _most_length(np.diff(self._bounds[first:]), field.chosen)
                yield _LABEL, self._store(field.chosen), first, 0
            elif isinstance(field, Slices):
                size = total_length(field.spans)
                escapes = field.as_json and _ESCAPED.search(field.data)
                self.room += size * (_MOST_ESCAPED if escapes else 1)
                kind = _JSON_SLICE if escapes else _SLICE
                yield kind, self._store(field.spans.reshape(-1)), self._store_text(field.data), 0
            else:
                self.room += times * _MOST_DIGITS
                if field.values is None:
                    yield _POSITION, 0, 1, 1
                else:
                    yield _NUMBER, self._store(field.values), field.width, field.origin

    def _store(self, values: NDArray[Any]) -> int:
        self._values.append(values)
        return sum(map(len, self._values)) - len(values)

    def _store_text(self, data: bytes) -> int:
        if not any(data is each for each in self._text):
            self._text.append(data)
        return sum(map(len, takewhile(lambda each: each is not data, self._text)))

    def _store_names(self, names: Sequence[str]) -> int:
        encoded = [name.encode() for name in names]
        first = len(self._bounds)
        self._bounds.append(self._store_text(b"".join(encoded)))
        for name in encoded:
            self._bounds.append(self._bounds[-1] + len(name))
        return first


def _most_length(lengths: I64, chosen: NDArray[Any]) -> int:
    longest = int(lengths.max(initial=0))
    return longest * len(chosen) if longest <= 2 * _PADDING else int(lengths.take(chosen).sum())


@inlined
def _append_number(output: U8, size: int, number: int, width: int) -> int:
    if number < 100 and width == 1:
        put(output, size, _ZERO + number // 10)
        size += number > 9
        put(output, size, _ZERO + number % 10)
        return size + 1
    end = size + 1
    rest = number
    while rest > 9:
        rest //= 10
        end += 1
    end = max(end, size + width)
    for at in range(end - 1, size - 1, -1):
        output[at] = _ZERO + number % 10
        number //= 10
    return end


@inlined
def _append_json(output: U8, size: int, text: U8, start: int, end: int) -> int:
    for at in range(start, end):
        byte = text[at]
        if byte < 0x20:
            output[size], output[size + 1] = _BACKSLASH, _U
            output[size + 2] = output[size + 3] = _ZERO
            output[size + 4] = _HEX[byte >> 4]
            byte = _HEX[byte & 15]
            size += _MOST_ESCAPED - 1
        elif byte in (_QUOTE, _BACKSLASH):
            output[size] = _BACKSLASH
            size += 1
        output[size] = byte
        size += 1
    return size


@kernel
def _render(program: _Program, records: int, output: U8) -> int:
    sections, steps, values, bounds, text = program
    size = 0
    for record in range(records):
        for section in range(len(sections)):
            first_step, stop = sections[section, 0], sections[section, 1]
            last_stop = sections[section, 2]
            starts, only = sections[section, 3], sections[section, 4]
            if only >= 0 and not values[only + record]:
                continue
            first, last = record, record + 1
            if starts >= 0:
                first, last = item(values, starts + record), item(values, starts + record + 1)
            for word in range(first, last):
                for at in range(4 * first_step, 4 * (last_stop if word == last - 1 else stop), 4):
                    kind, base, place = item(steps, at), item(steps, at + 1), item(steps, at + 2)
                    if kind <= _LABEL:
                        place += item(values, base + word) if kind == _LABEL else 0
                        start, end = item(bounds, place), item(bounds, place + 1)
                    elif kind <= _POSITION:
                        number = item(values, base + word) if kind == _NUMBER else word - first
                        size = _append_number(output, size, number + item(steps, at + 3), place)
                        continue
                    else:
                        start = place + item(values, base + 2 * word)
                        end = place + item(values, base + 2 * word + 1)
                    if kind == _JSON_SLICE:
                        size = _append_json(output, size, text, start, end)
                        continue
                    # A copy of fixed length is one instruction. What follows overwrites its excess.
                    copy_bytes(output, size, text, start, _PADDING)
                    if end - start > _PADDING:
                        copy_bytes(output, size, text, start, end - start)
                    size += end - start
    return size
