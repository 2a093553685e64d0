"""The table of formats, and the choice of one for a file."""

from hmmcore.errors import InputError, SettingsError, one_of
from hmmcore.formats.base import Format, Head
from hmmcore.formats.columns.format import Columns
from hmmcore.formats.columns.opening import DECLARATION, header_of, names_of
from hmmcore.formats.conllu.format import COLUMNS, Conllu
from hmmcore.formats.jsonl.format import JsonLines
from hmmcore.formats.lines.tokens import TokenLines
from hmmcore.formats.lines.wordtag import WordTag
from hmmcore.formats.options import ReadOptions, WriteOptions
from hmmcore.formats.prose.text import Text
from hmmcore.formats.tables.format import Csv, Parquet, Tsv
from hmmcore.formats.tables.header import has_text_column
from hmmcore.formats.vertical.format import Vertical
from hmmcore.formats.vertical.xml import Xml

FORMATS: dict[str, Format] = {
    format.name: format
    for format in (
        Conllu(),
        Columns(),
        WordTag(),
        JsonLines(),
        TokenLines(),
        Text(),
        Parquet(),
        Csv(),
        Tsv(),
        Xml(),
        Vertical(),
    )
}


def named_format(suffix: str, options: ReadOptions, gold: bool) -> Format | None:
    """The format that the options or the file's extension ask for."""
    if options.format:
        return FORMATS[options.format]
    named = next((each for each in FORMATS.values() if suffix.lower() in each.suffixes), None)
    # Any corpus may be called .txt, .csv or .xml.
    return None if gold and isinstance(named, Text | Csv | Xml) else named


def output_format(format: Format, writing: WriteOptions) -> Format:
    """Refuses a format that has no place for what the options ask for."""
    target = FORMATS[writing.output_format or format.tagged_as]
    for extra in writing.extras + ["layers"] * bool(writing.layers):
        if extra not in target.holds:
            holders = one_of(name for name, each in FORMATS.items() if extra in each.holds)
            raise SettingsError(
                f"the {target.name} format has no place for `{extra}`. "
                f"Pass `output_format={holders}`."
            )
    return target


def may_be_table(suffix: str, options: ReadOptions) -> bool:
    return suffix.lower() == ".tsv" and not options.format


def adapted(format: Format, head: Head) -> Format | None:
    """As `Format.adapted`, but a file's extension may cover more than one format."""
    if may_be_table(head.suffix, head.options) and not head.gold and has_text_column(head):
        format = Tsv()
    if isinstance(format, Conllu):
        if b"\n" not in head.data and not head.complete:
            return None
        header = header_of(head.data[: head.data.find(b"\n") + 1])
        if header and DECLARATION.match(header.text) and names_of(header) != COLUMNS:
            format = Columns()
    return format.adapted(head)


def recognise(name: str, head: str, options: ReadOptions) -> Format:
    """The one format that the first lines of a tagged file fit."""
    lines = [line.lstrip("\ufeff").rstrip("\r") for line in head.split("\n")]
    if not any(line.strip() for line in lines):
        return FORMATS["wordtag"]  # Blank lines are no sentences in any format.
    fitting = [format for format in FORMATS.values() if format.fits(lines, options)]
    if len(fitting) != 1:
        raise InputError(
            f"{name}:1: neither the name nor the first lines show a tagged format. "
            "Pass `format='conllu'`, columns (tabs or spaces between them, "
            "not commas or semicolons), wordtag or jsonl. Untagged text cannot be used here, "
            "but training takes it as `untagged`."
        )
    return fitting[0]
