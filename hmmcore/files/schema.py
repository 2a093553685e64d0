"""What a stored file holds, field by field. A class may change without the file changing."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np


class Kind(NamedTuple):
    """How a value is written and read. Reading raises ValueError, TypeError or KeyError."""

    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _plain(wanted: type, write: Callable[[Any], Any]) -> Kind:
    def read(value: Any) -> Any:
        if type(value) is not wanted:
            raise TypeError(f"found {type(value).__name__} where {wanted.__name__} belongs")
        return value

    return Kind(write, read)


BOOL, INT, FLOAT, TEXT, BYTES = (_plain(each, each) for each in (bool, int, float, str, bytes))
ARRAY = _plain(np.ndarray, np.asarray)
#: Bytes as an array, which the container compresses.
COMPRESSED = Kind(lambda data: np.frombuffer(data, np.uint8), lambda it: ARRAY.read(it).tobytes())
#: Sorted integers, as the steps between them, which compress better.
RISING = Kind(lambda keys: np.diff(keys, prepend=0), lambda steps: ARRAY.read(steps).cumsum())
#: For a value that its owner checks.
AS_IT_IS = Kind(lambda value: value, lambda value: value)


def optional(kind: Kind) -> Kind:
    return Kind(
        lambda value: None if value is None else kind.write(value),
        lambda value: None if value is None else kind.read(value),
    )


def tuple_of(kind: Kind) -> Kind:
    return Kind(
        lambda items: list(map(kind.write, items)),
        lambda items: tuple(map(kind.read, _plain(list, list).read(items))),
    )


def map_of(kind: Kind) -> Kind:
    return Kind(
        lambda items: {name: kind.write(item) for name, item in items.items()},
        lambda items: {TEXT.read(name): kind.read(item) for name, item in dict(items).items()},
    )


def record(make: Callable[..., Any], **fields: Kind) -> Kind:
    """A map of exactly these fields, in this order. They are attributes of what `make` gives."""

    def read(stored: Mapping[str, Any]) -> Any:
        if odd := set(stored) ^ set(fields):
            raise ValueError(f"the field {min(odd)!r:.60} is missing or out of place")
        return make(**{name: kind.read(stored[name]) for name, kind in fields.items()})

    return Kind(
        lambda value: {name: kind.write(getattr(value, name)) for name, kind in fields.items()},
        read,
    )
