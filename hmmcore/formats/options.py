"""How to read an input, and what to write of it."""

import codecs
import string
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from hmmcore.errors import SettingsError, one_of
from hmmcore.model.model import Model
from hmmcore.text.results import check_n_best
from hmmcore.text.tagset import ALL, LAYERS, Column, Layer, layers_named

WRITABLE = ("conllu", "columns", "wordtag", "jsonl", "parquet", "vertical")
READABLE = (*WRITABLE[:-1], "tokens", "text", "csv", "tsv", "xml")
_MAX_COLUMN = 1000
#: The members of a JSON object that are read by default.
TOKENS, TEXT = "tokens", "text"


class ResultKeys(NamedTuple):
    """The members that tagging may add to a JSON object or a row."""

    tags: str
    tokens: str
    offsets: str
    sentence_starts: str
    confidences: str
    unknown: str
    n_best: str
    upos: str
    xpos: str
    feats: str
    lemmas: str

    def of_layer(self, layer: str) -> str:
        key: str = getattr(self, "lemmas" if layer == "lemma" else layer)
        return key

    @property
    def of_texts(self) -> tuple[str, ...]:
        """Those that a list of words does not get."""
        return self.tokens, self.offsets, self.sentence_starts

    @property
    def extras(self) -> tuple[str, ...]:
        return self.confidences, self.unknown, self.n_best


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about the inputs.

    Attributes:
        format: a name in READABLE, or None to go by each file's name.
        encoding: any text encoding that Python knows. It is stored under its standard name.
        tag_column: a CoNLL-U column's name, or a column's number counted from 1.
        separator: what stands between a word and its tag in `wordtag`.
        default_column: the CoNLL-U column to use when `tag_column` is None.
        sentence_per_line: whether each line of raw text is one sentence.
        field: the member of a JSON object, or the column, that holds its words or its text.
        tags_field: the one for its tags. With a `*`, which stands for `tags`, `tokens` and so on,
            it names all of the results.
        layers: those to read of tagged text beside the tags, as for `layers_named`.
    """

    format: str | None = None
    encoding: str = "utf-8"
    tag_column: Column | int | None = None
    separator: str = "/"
    default_column: Column = "upos"
    sentence_per_line: bool = False
    field: str | None = None
    tags_field: str = "tags"
    layers: str | Sequence[str] = (ALL,)

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", layers_named(self.layers))
        if self.format is not None and self.format not in READABLE:
            raise SettingsError(
                f"there is no format {self.format!r}. Pass `format={one_of(READABLE)}`."
            )
        keys = self.result_keys
        if keys.tags in ("", self.field or TEXT, *keys.of_texts):
            raise SettingsError(
                f"the tags cannot be called {self.tags_field!r}. Pass another `tags_field`."
            )
        if self.tag_column not in (None, "upos", "xpos", *range(1, _MAX_COLUMN + 1)):
            raise SettingsError(
                f"there is no tag column {self.tag_column!r}. "
                "Pass `tag_column` with 'upos', 'xpos' or a column's number, counted from 1."
            )
        if len(self.separator) != 1 or self.separator not in string.punctuation:
            raise SettingsError(
                f"{self.separator!r} cannot separate a word from its tag. "
                "Pass `separator` with one ASCII punctuation mark, such as / _ or |."
            )
        object.__setattr__(self, "encoding", _standard_name(self.encoding))

    @cached_property
    def result_keys(self) -> ResultKeys:
        pattern = self.tags_field if "*" in self.tags_field else "*"
        keys = ResultKeys._make(pattern.replace("*", name) for name in ResultKeys._fields)
        return keys if pattern == self.tags_field else keys._replace(tags=self.tags_field)

    @property
    def wanted_layers(self) -> list[Layer]:
        return [layer for layer in LAYERS if layer in self.layers or ALL in self.layers]

    def for_model(self, model: Model) -> ReadOptions:
        """The same options, with the model's own column as the default, and its layers."""
        return replace(self, default_column=model.column, layers=model.layers)


@dataclass(frozen=True)
class WriteOptions:
    """What the user wants of tagging.

    Attributes:
        output_format: a name in WRITABLE, or None to go by the input's.
        confidence: whether to write each tag's probability, and whether its word was unknown.
        n_best: how many of each sentence's best tag sequences to write.
        layers: those to write beside the tag, as for `layers_named`. None means all of them in
            CoNLL-U or vertical text that is made of raw text.
    """

    output_format: str | None = None
    confidence: bool = False
    n_best: int | None = None
    layers: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        if self.output_format not in (None, *WRITABLE):
            raise SettingsError(
                f"tags cannot be written as {self.output_format!r}. "
                f"Pass `output_format={one_of(WRITABLE)}`."
            )
        check_n_best(self.n_best)
        if self.layers is not None:
            object.__setattr__(self, "layers", layers_named(self.layers))

    def for_model(self, model: Model) -> WriteOptions:
        """The same options, naming just the model's layers beside its tag."""
        return replace(self, layers=self.layers and model.layers_among(self.layers))

    @property
    def extras(self) -> list[str]:
        """The names of the options that ask for more than the tags."""
        return ["n_best"] * bool(self.n_best) + ["confidence"] * self.confidence

    def extra_keys(self, reading: ReadOptions) -> list[str]:
        """The members that a JSON object gets after its tags."""
        keys = reading.result_keys
        extras = [keys.confidences, keys.unknown] * self.confidence
        extras += [keys.n_best] * bool(self.n_best)
        extras += map(keys.of_layer, self.layers or ())
        if taken := {reading.field, keys.tags}.intersection(extras):
            raise SettingsError(f"the results would overwrite {taken.pop()!r}. Rename that key.")
        return extras


def _standard_name(encoding: str) -> str:
    try:
        "a".encode(encoding)  # Unlike `lookup`, this refuses codecs such as base64.
    except LookupError, ValueError:
        raise SettingsError(
            f"there is no text encoding {encoding!r}. "
            "Pass `encoding` with a name such as utf-8, utf-16, latin-1 or cp1252."
        ) from None
    # The parsers pass over a byte-order mark themselves.
    return codecs.lookup(encoding).name.removesuffix("-sig")
