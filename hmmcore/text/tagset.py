"""Tag sets, and the column of CoNLL-U that each belongs in."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, get_args

from hmmcore.errors import SettingsError
from hmmcore.kernels.compiled import I64

Column = Literal["lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
#: Each column's number, counted from 1. The ID and the word come first.
NUMBERS: dict[Column, int] = {name: number for number, name in enumerate(get_args(Column), 3)}
Layer = Literal["upos", "xpos", "feats", "lemma"]
LAYERS: tuple[Layer, ...] = get_args(Layer)
#: The layers that are chosen together, so that they agree.
BUNDLED = LAYERS[:3]
ALL = "all"
UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
#: Finds a value that some format could not write.
UNWRITABLE = r"[\x00-\x1f]|^ | $"
#: CoNLL-U's empty cell. It is a gap, except in the columns where it says that there is nothing.
BLANK = "_"
BLANK_IS_VALUE: tuple[Column, ...] = ("feats",)
MAX_TAGS = 4000
_FEW_WORDS = 20
_TAGS_SHOWN = 20


def mostly_upos(tags: Sequence[str], counts: I64) -> bool:
    """Whether the words with other tags are strays: at most a tenth, or few and a minority.

    A bare majority is not enough. The older universal set of 12 tags shares four words in five
    with UPOS, and its `.` and `PRT` are no strays.
    """
    words = counts[: len(tags)].tolist()
    total: int = sum(words)
    others: int = sum(count for tag, count in zip(tags, words, strict=True) if tag not in UPOS)
    return 10 * others <= total or (others <= _FEW_WORDS and 2 * others < total)


def voted_column(tags: Sequence[str], counts: I64, read_from: Mapping[str, int]) -> Column:
    """Each word votes for the column that it was read from, or else for one that suits the tags."""
    votes = {column: read_from.get(column, 0) for column in NUMBERS}
    others = int(counts[: len(tags)].sum()) - sum(votes.values())
    suited: Column = "upos" if mostly_upos(tags, counts) else "xpos"
    votes[suited] += others
    return max(votes, key=lambda column: (votes[column], column == suited))


def new_column(column: Column, upos_tags: bool) -> Column:
    """Where new CoNLL-U has a model's tags. CoNLL-X has others than UPOS in that column."""
    return "xpos" if column == "upos" and not upos_tags else column


def layers_named(names: str | Iterable[str]) -> tuple[str, ...]:
    """From a list, or names with commas between: those of LAYERS in that order, or ALL alone."""
    listed = names.split(",") if isinstance(names, str) else list(names)
    found = {str(name).strip().lower() for name in listed} - {""}
    if unknown := sorted(found - {*LAYERS, ALL}):
        raise SettingsError(
            f"there is no layer {unknown[0]!r:.60}. "
            f"Pass `layers` with some of {', '.join(LAYERS)}, or with {ALL}."
        )
    return (ALL,) if ALL in found else tuple(layer for layer in LAYERS if layer in found)


def no_such_tag(tag: object, tags: Sequence[str]) -> str:
    shown = " ".join(tags[:_TAGS_SHOWN]) + " …" * (len(tags) > _TAGS_SHOWN)
    return f"the model has no tag {tag!r:.60}. Use one of its {len(tags)}: {shown}."
