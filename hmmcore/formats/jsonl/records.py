"""The objects of JSON Lines as a batch, with the places for their results."""

import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np

from hmmcore.errors import InputError
from hmmcore.formats.base import Documents, Parsed, Source
from hmmcore.formats.jsonl.earlier import kept_apart, list_beside, replaced_keys
from hmmcore.formats.jsonl.fields import record_fields
from hmmcore.formats.jsonl.members import value_at, without
from hmmcore.formats.jsonl.texts import with_texts
from hmmcore.formats.options import TEXT, TOKENS, ResultKeys
from hmmcore.formats.parsing.faults import Fault, FileFault, quoted
from hmmcore.formats.parsing.overwriting import Cells, Claim, first_data
from hmmcore.formats.writing.extras import texts_field
from hmmcore.formats.writing.rendering import render
from hmmcore.formats.writing.structure import ID, document_ids
from hmmcore.kernels.arrays import as_array
from hmmcore.kernels.compiled import I32, I64
from hmmcore.splitting.splitter import UnsegmentedError
from hmmcore.text.batch import Batch
from hmmcore.text.lists import batch_of, tagged_batch_of, with_layer
from hmmcore.text.places import Places, Texts
from hmmcore.text.results import Decoded
from hmmcore.text.tagset import Layer

_SURROGATE = re.compile("[\ud800-\udfff]")


def _are_values(values: Any, words: Any) -> bool:
    is_list = type(values) is list and len(values) == len(words)
    return is_list and {str, NoneType}.issuperset(map(type, values))


@dataclass
class Records:
    """A source's objects.

    Attributes:
        lines: the number of each one's line in the source, from 0.
        contents: each one's list of words, or its text.
        layers: of gold text, the values that some records have.
        around: the source in pieces. Record i's new members go between pieces i and i + 1.
        old_tags: by record, the list that its new tags replace.
        relied_on: a record, its text's key, a list that stays, and the tokens that it goes with.
    """

    source: Source
    lines: list[int] = field(default_factory=list)
    contents: list[Any] = field(default_factory=list)
    ids: list[Any] = field(default_factory=list)
    tags: list[Any] = field(default_factory=list)
    layers: dict[Layer, dict[int, list[str | None]]] = field(default_factory=dict)
    around: list[str] = field(default_factory=list)
    old_tags: dict[int, list[Any]] = field(default_factory=dict)
    relied_on: list[tuple[int, str, str, list[Any]]] = field(default_factory=list)

    @cached_property
    def keys(self) -> ResultKeys:
        return self.source.options.result_keys

    def scan(self) -> None:
        options, gold = self.source.options, self.source.gold
        first_key, second_key = (options.field,) * 2 if options.field else (TOKENS, TEXT)
        keys = self.keys
        list_results = [keys.tags, *self.source.writing.extra_keys(options)]
        text_results = [*list_results, *keys.of_texts]
        # Confidences never come without the list of unknown words.
        list_signs = (*list_results, keys.unknown, keys.n_best)
        text_signs = (*text_results, keys.unknown, keys.n_best)
        layer_keys = {layer: keys.of_layer(layer) for layer in options.wanted_layers}
        layer_keys = {layer: key for layer, key in layer_keys.items() if key != keys.tags}
        rest = ""
        for number, line in enumerate(self.source.data.decode().split("\n")):
            start = len(line) - len(line.lstrip("\ufeff \t\r"))
            if start == len(line):
                rest += line + "\n"
                continue
            try:
                record, end = value_at(line, start)
            except (ValueError, RecursionError) as error:
                raise self._not_an_object(number, getattr(error, "msg", "too large")) from None
            if type(record) is not dict or line[end:].strip(" \t\r"):
                raise self._not_an_object(number, quoted(line))
            content = record.get(first_key)
            if type(content) is not list:
                content = record.get(second_key)
                # Python writes a missing value as NaN.
                if not gold and (content is None or content != content):
                    is_null = record.get(first_key, "") is None
                    content = "" if second_key in record else [] if is_null else None
                if type(content) not in ((str, list) if options.field else (str,)):
                    raise self._no_content(number, record)
            self.lines.append(number)
            self.contents.append(content)
            if gold:
                self.tags.append(record.get(keys.tags))
                for layer, key in layer_keys.items():
                    if _are_values(record.get(key), content):
                        self.layers.setdefault(layer, {})[len(self.tags) - 1] = record[key]
                continue
            self.ids.append(record.get(ID))
            is_text = type(content) is str
            replaced = None
            if not record.keys().isdisjoint(text_signs if is_text else list_signs):
                key = second_key if is_text else first_key
                replaced = self._make_room(record, key, text_results if is_text else list_results)
            if replaced and not record.keys().isdisjoint(replaced):
                before, after = without(line, replaced)
            else:
                before, after = line[: end - 1] + ", ", line[end - 1 :]
            self.around.append(rest + before)
            rest = after + "\n"
        self.around.append(rest[:-1])

    def gold(self) -> Parsed:
        key = self.keys.tags
        sentences = []
        for line, words, tags in zip(self.lines, self.contents, self.tags, strict=True):
            if type(words) is not list or type(tags) is not list:
                raise self._fault(
                    line,
                    f"expected a list of words and a list {key!r}. Pass `field` and `tags_field` "
                    "if they have other names (untagged text cannot be used here).",
                )
            if len(words) != len(tags):
                raise self._fault(
                    line,
                    f"{len(words)} words have {len(tags)} tags. Give each word its tag, or null.",
                )
            sentences.append(list(zip(words, tags, strict=True)))
        try:
            batch = tagged_batch_of(sentences)
        except TypeError, InputError:
            raise self._bad_item() from None
        for layer, values in self.layers.items():
            batch = with_layer(batch, layer, values)
        return Parsed(batch, lambda words: self._places(batch.sentences, words))

    def untagged(self) -> Parsed:
        is_text = np.array([type(content) is str for content in self.contents], bool)
        try:
            batch = batch_of([[] if type(each) is str else each for each in self.contents])
            texts = [each.encode() if type(each) is str else b"" for each in self.contents]
        except TypeError, InputError, UnicodeEncodeError:
            raise self._bad_item() from None
        places = Places.of_lists(batch)
        if is_text.any():
            batch, places = with_texts(batch, *self._split(texts))
        records, documents = places.firsts, Documents(places, is_text, self._ids)
        # A record with no words is no sentence.
        sentences = replace(batch, sentences=np.unique(batch.sentences))

        def fill(found: Decoded) -> bytes:
            self._check_old_words(batch, records)
            self._check_old_tags(found.names)
            fields = record_fields(self.keys, batch, documents, found)
            rest = self.around[-1].encode()
            return render([texts_field(self.around[:-1]), *fields], records) + rest

        from_text = is_text.repeat(np.diff(records))
        return Parsed(
            sentences, partial(self._places, records), {"jsonl": fill}, from_text, documents
        )

    def _split(self, texts: list[bytes]) -> tuple[Batch, Places]:
        try:
            per_line, strict = self.source.options.sentence_per_line, self.source.is_start
            return self.source.splitter().split_each(Texts.of(texts), per_line, strict)
        except UnsegmentedError as error:
            raise FileFault(int(self._line_starts()[self.lines[error.text]]), str(error)) from None

    def _ids(self) -> list[str]:
        offsets = (self._line_starts()[self.lines] + self.source.offset).tolist()
        return document_ids(self.ids, self.source.label, offsets)

    def _make_room(self, record: dict[str, Any], key: str, written: list[str]) -> list[str]:
        """The members to remove from the latest record. Notes what can only be checked later."""
        try:
            replaced = replaced_keys(record, self.keys, key, written)
        except ValueError as error:
            raise self._fault(self.lines[-1], str(error)) from None
        index, tokens = len(self.lines) - 1, record.get(self.keys.tokens)
        if tags := record.get(self.keys.tags):
            self.old_tags[index] = tags
        if type(record[key]) is str and tokens and (kept := list_beside(record, tokens, replaced)):
            self.relied_on.append((index, key, kept, tokens))
        return replaced

    def _check_old_words(self, batch: Batch, records: I32) -> None:
        for index, key, kept, tokens in self.relied_on:
            spans = batch.words[records[index] : records[index + 1]].tolist()
            if [batch.data[start:end].decode() for start, end in spans] != tokens:
                raise self._fault(
                    self.lines[index],
                    f"{key!r} is split into other words than {self.keys.tokens!r} holds, so "
                    f"{kept!r} would no longer fit them. "
                    f"Pass {kept_apart(key, self.keys)}.",
                )

    def _check_old_tags(self, names: Sequence[str]) -> None:
        """A list of topics or of numbered labels may be as long as the list of words."""
        own, others = {*names, "", "_"}, {}
        for index, old in self.old_tags.items():
            if not {str, NoneType}.issuperset(map(type, old)):
                raise self._not_tags(index)
            if not own.issuperset(old):
                # The words have no say, as a text's may have changed since.
                others[index] = [("_", _SURROGATE.sub("?", tag or "")) for tag in old]
        if not others:
            return
        batch = tagged_batch_of(others.values())
        claim = Claim.NOTHING if self.keys.tags == "tags" else Claim.TAGS
        cells = Cells.of(batch, np.asarray(batch.tags))
        if (word := first_data(cells, names, claim, trusted=claim is Claim.NOTHING)) is not None:
            raise self._not_tags(list(others)[batch.sentences.searchsorted(word, "right") - 1])

    def _not_tags(self, index: int) -> Fault:
        return self._fault(
            self.lines[index],
            f"{self.keys.tags!r} holds {reprlib.repr(self.old_tags[index])}, which are not tags of "
            "the model, and tagging would overwrite them. Pass `tags_field` with another name.",
        )

    def _line_starts(self) -> I64:
        return np.append(0, np.flatnonzero(as_array(self.source.data) == ord("\n")) + 1)

    def _places(self, records: I32, words: I64) -> I64:
        owners = np.searchsorted(records, words, "right") - 1
        return self._line_starts()[np.array(self.lines, np.int64)[owners]]

    def _fault(self, line: int, message: str) -> Fault:
        return Fault(int(self._line_starts()[line]), message)

    def _not_an_object(self, line: int, cause: str) -> Fault:
        return self._fault(
            line,
            f"not a JSON object on one line ({cause}). "
            "Correct the line, or pass `format` if the file is not JSON Lines.",
        )

    def _no_content(self, line: int, record: dict[str, Any]) -> Fault:
        name = self.source.options.field
        wanted = f"list or string {name!r}" if name else f"list {TOKENS!r} and no string {TEXT!r}"
        return self._fault(
            line,
            f"the object has no {wanted}. Its keys are {quoted(', '.join(record))}. "
            "Pass `field` with the one that holds the words or the text.",
        )

    def _bad_item(self) -> Fault:
        for number, content in enumerate(self.contents):
            words = content if type(content) is list else [content or " "]
            tags = [tag for tag in self.tags[number] if tag not in (None, "")] if self.tags else []
            for item in chain(words, tags):
                if type(item) is not str or not item or _SURROGATE.search(item):
                    return self._fault(
                        self.lines[number],
                        f"found {reprlib.repr(item)} where text belongs. Words and tags "
                        "are strings that are not empty and have no lone surrogates.",
                    )
        raise AssertionError("a batch was refused for no reason")
