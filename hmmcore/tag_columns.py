"""The columns of CoNLL-U that can hold tags, and which of them a model's tags belong in."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from hmmcore.compiled import I64

Column = Literal["lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
#: Each column's number, counted from 1. The ID and the word come first.
NUMBERS: dict[Column, int] = {name: number for number, name in enumerate(get_args(Column), 3)}
UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
_FEW_WORDS = 20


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
