"""JSON Lines: an object a line, with a list of words or a raw text. Other members are kept."""

from hmmcore.formats.base import Format, Parsed, Source
from hmmcore.formats.jsonl.fields import (
    layer_fields,
    n_best_fields,
    opening,
    quoted_words,
    word_fields,
)
from hmmcore.formats.jsonl.records import Records
from hmmcore.formats.options import ReadOptions
from hmmcore.formats.writing.rendering import Each, render
from hmmcore.text.results import Decoded


class JsonLines(Format):
    name = tagged_as = "jsonl"
    suffixes = (".jsonl", ".ndjson")
    ends_at_blank_line = False
    holds = ("confidence", "n_best", "layers")

    @property
    def is_one_text(self) -> bool:
        return False

    def fits(self, lines: list[str], options: ReadOptions) -> bool:
        first = next((line for line in lines if line.strip()), "")
        return first.replace(" ", "").startswith('{"') and '":' in first.replace(" ", "")

    def read(self, source: Source) -> Parsed:
        records = Records(source)
        records.scan()
        return records.gold() if source.gold else records.untagged()

    def write(self, source: Source, parsed: Parsed, found: Decoded) -> bytes:
        batch, keys = parsed.batch, source.options.result_keys
        template = [
            "{" + opening(keys.tokens),
            Each(quoted_words(batch), ", "),
            "], ",
            *word_fields(keys, found),
            *n_best_fields(keys, found, batch.sentences, None),
            *layer_fields(keys, found),
            "}\n",
        ]
        return render(template, batch.sentences)
