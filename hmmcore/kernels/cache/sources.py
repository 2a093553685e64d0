"""The sources that a kernel is made of: its module, and the project's modules that it imports."""

import functools
import hashlib
import os
import re
import sys
import time
from collections.abc import Iterator
from importlib.util import resolve_name
from typing import Any, NamedTuple

_STARTED = time.time()
_PROJECT = __name__.partition(".")[0]
# Parsing would slow every start. This also finds imports in comments, which does no harm.
_IMPORTED = re.compile(rb"import[ \t]+(\((?:#.*|[^)])*+\)|.*(?:(?<=\\)\n.*)*)")
_NEVER_RUN = re.compile(rb"\nif TYPE_CHECKING:\n(?:    .*\n|\n)*")
_NAME = re.compile(r"[\w.]+")


class _Source(NamedTuple):
    name: str
    path: str


def digest(module: str) -> str:
    """Raises OSError if the sources cannot be read, or may not be the ones that are running."""
    digests = []
    for source in needed_by(module):
        loader = sys.modules[source.name.partition(".")[0]].__loader__
        changed = os.stat(getattr(loader, "archive", source.path)).st_ctime
        if _STARTED < changed <= time.time():
            raise OSError(f"{source.path} has changed since this program started")
        digests.append((source.name, _read(source)[0]))
    return hashlib.sha256(repr(sorted(digests)).encode()).hexdigest()


@functools.cache
def needed_by(module: str) -> frozenset[_Source]:
    path = getattr(sys.modules.get(module), "__file__", None) or ""
    if not path.endswith(".py"):
        raise OSError(f"{module} has no source file")
    found, waiting = set(), {_Source(module, path)}
    while waiting:
        found.add(source := waiting.pop())
        waiting |= _read(source)[1] - found
    return frozenset(found)


@functools.cache
def _read(source: _Source) -> tuple[str, set[_Source]]:
    """A source's digest, and the sources that it imports."""
    text = _content(source).replace(b"\r\n", b"\n")
    # What a package imports for type checkers, it may import on first use.
    run = text if _is_package(source) else _NEVER_RUN.sub(b"\n", text)
    packages = (_PROJECT, source.name.partition(".")[0])
    names = _imports(run, source, packages)
    return hashlib.sha256(text).hexdigest(), set(filter(None, map(_find, names)))


def _imports(text: bytes, source: _Source, packages: tuple[str, ...]) -> Iterator[str]:
    for match in _IMPORTED.finditer(text):
        before = text[text.rfind(b"\n", 0, match.start()) + 1 : match.start()].split()
        names = _NAME.findall(match[1].decode(errors="replace"))
        if before[-2:-1] != [b"from"]:
            for name in names:
                parts = name.split(".")
                if parts[0] in packages:  # `import a.b` gives the names of `a` too.
                    yield from (".".join(parts[: end + 1]) for end in range(len(parts)))
            continue
        package = source.name if _is_package(source) else source.name.rpartition(".")[0]
        try:
            origin = resolve_name(before[-1].decode(errors="replace"), package)
        except ImportError:
            continue
        if origin.partition(".")[0] not in packages:
            continue
        if (found := _find(origin)) and not _is_package(found):
            yield origin
        else:
            members = [f"{origin}.{name}" for name in names] or [origin]
            yield from (member if _find(member) else origin for member in members)


@functools.cache
def _find(name: str) -> _Source | None:
    """Without importing it, so that the answer does not depend on what has run."""
    package, *parts = name.split(".")
    for root in getattr(sys.modules[package], "__path__", ()):
        stem = os.path.join(root, *parts)
        for path in (stem + ".py", os.path.join(stem, "__init__.py")):
            try:
                _content(_Source(name, path))
            except OSError:
                continue
            return _Source(name, path)
    return None


@functools.cache
def _content(source: _Source) -> bytes:
    # The loader reads from a zip archive too.
    loader: Any = sys.modules[source.name.partition(".")[0]].__loader__
    if hasattr(loader, "archive"):
        return bytes(loader.get_data(source.path))
    with open(source.path, "rb") as file:
        return file.read()


def _is_package(source: _Source) -> bool:
    return os.path.basename(source.path) == "__init__.py"
