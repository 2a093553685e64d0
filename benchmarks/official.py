"""Universal Dependencies' official scorer, for files that have no trees."""

import io

from udtools.udeval import evaluate, load_conllu

MEASURES = ("Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "Lemmas")


def _loaded(conllu: str) -> object:
    """It insists on a tree, so every word hangs from its sentence's first."""
    lines = []
    for line in conllu.split("\n"):
        cells = line.split("\t")
        if cells[0].isdigit():
            cells[6:9] = ("0", "root", "_") if cells[0] == "1" else ("1", "dep", "_")
        if not line.startswith("#") and "." not in cells[0]:
            lines.append("\t".join(cells))
    return load_conllu(io.StringIO("\n".join(lines)), "a file", {})


def official_f1(gold: str, found: str) -> dict[str, float]:
    """In percent."""
    scores = evaluate(_loaded(gold), _loaded(found))
    return {name: 100 * scores[name].f1 for name in MEASURES}
