"""Words with the only tags that they may take, given at tagging time."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from hmmcore.errors import InputError
from hmmcore.text.spelling.forms import counted
from hmmcore.text.tagset import no_such_tag

type LexiconSource = UserLexicon | Mapping[str, Collection[str]] | str | os.PathLike[str]


class _Entry(NamedTuple):
    """`line` is None for an item of a mapping. A file's cell of `tags` may hold several."""

    line: int | None
    word: str
    tags: Sequence[str]

    @property
    def plain_word(self) -> str:
        return counted(self.word.encode()).decode()


@dataclass(frozen=True)
class UserLexicon:
    """It is checked against a model only when a `Tagger` is made of the two.

    Attributes:
        packed: the entries as JSON, because a pipeline copies its steps often.
    """

    name: str
    digest: str
    packed: bytes = field(compare=False, repr=False)

    @classmethod
    def of(cls, source: LexiconSource) -> UserLexicon:
        if isinstance(source, UserLexicon):
            return source
        if isinstance(source, str | os.PathLike):
            return cls.load(source)
        if not isinstance(source, Mapping):
            raise TypeError(f"a lexicon is a path or maps words to tags, found {source!r:.60}.")
        return cls._of_entries("the lexicon", (_checked_item(*item) for item in source.items()))

    @classmethod
    def load(cls, path: str | os.PathLike[str], encoding: str = "utf-8") -> UserLexicon:
        with open(path, "rb") as file:
            return cls.read(file, os.fspath(path), encoding)

    @classmethod
    def read(cls, file: BinaryIO, name: str, encoding: str = "utf-8") -> UserLexicon:
        from hmmcore.corpus.reading import whole_text  # Tagging lists needs none of the formats.
        from hmmcore.formats.lexicon import read_entries

        return cls._of_entries(name, read_entries(whole_text(file, name, encoding), name))

    @classmethod
    def _of_entries(cls, name: str, entries: Iterable[tuple[object, ...]]) -> UserLexicon:
        packed = json.dumps(list(entries)).encode()
        return cls(name, hashlib.sha256(packed).hexdigest(), packed)

    def _entries(self) -> list[_Entry]:
        return list(map(_Entry._make, json.loads(self.packed)))

    def numbered(self, tags: Sequence[str]) -> dict[str, set[int]]:
        """Each word's tags as positions in `tags`."""
        numbers = {tag: number for number, tag in enumerate(tags)}
        allowed: dict[str, set[int]] = {}
        for entry in self._entries():
            pooled = allowed.setdefault(entry.plain_word, set())
            for cell in entry.tags:
                for tag in [cell] if cell in numbers or entry.line is None else cell.split():
                    if tag not in numbers:
                        hint = " Put a tab after a word that holds a space." * bool(entry.line)
                        raise InputError(f"{self._place(entry)}: {no_such_tag(tag, tags)}{hint}")
                    pooled.add(numbers[tag])
        return allowed

    def check_sizes(self, allowed: Mapping[str, Collection[int]], most: int) -> None:
        """Refuse a word that `numbered` gave more than `most` tags, at its last line."""
        crowded = {word for word, tags in allowed.items() if len(tags) > most}
        for entry in reversed(self._entries()) if crowded else ():
            if entry.plain_word in crowded:
                raise InputError(
                    f"{self._place(entry)}: {entry.word!r:.60} has more than {most} tags, the "
                    "limit for one word. Keep the likeliest, or leave the word out."
                )

    def _place(self, entry: _Entry) -> str:
        return f"{self.name}:{entry.line}" if entry.line else f"{self.name}[{entry.word!r:.60}]"


def _checked_item(word: str, tags: Collection[str]) -> _Entry:
    listed = tuple(tags) if isinstance(tags, Iterable) and not isinstance(tags, str) else (tags,)
    if not all(isinstance(text, str) for text in (word, *listed)):
        raise TypeError(f"a lexicon maps strings to lists of strings, found {(word, tags)!r:.60}.")
    if not word or re.search("[\ud800-\udfff]", word):
        raise InputError(f"the lexicon's word {word!r:.60} is empty or holds a lone surrogate.")
    if not listed:
        raise InputError(f"the lexicon gives {word!r:.60} no tag. Give it one, or leave it out.")
    return _Entry(None, word, sorted(listed))
