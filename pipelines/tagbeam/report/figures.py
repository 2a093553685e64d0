"""A score's figures as people read them, on a terminal or on the page of `report.page`."""

from typing import TYPE_CHECKING

from tagbeam.wording import some_of

if TYPE_CHECKING:
    from hmmcore.evaluation.score import Score

LAYER_TITLES = {"upos": "UPOS", "xpos": "XPOS", "feats": "Features", "lemma": "Lemmas"}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.2%}"


def summary(score: Score) -> list[tuple[str, str, str, str]]:
    """Rows of what was scored, how many there were, the accuracy and its interval."""
    interval = " to ".join(map(percent, score.accuracy_interval or ()))
    return [
        ("All words", f"{score.tokens:,}", percent(score.accuracy), interval),
        ("Known words", f"{score.known:,}", percent(score.known_accuracy), ""),
        ("Unknown words", f"{score.unknown:,}", percent(score.unknown_accuracy), ""),
        ("Whole sentences", f"{score.sentences:,}", percent(score.sentence_accuracy), ""),
        *(
            (LAYER_TITLES[layer], f"{each.words:,}", percent(each.accuracy), "")
            for layer, each in score.layers.items()
        ),
    ]


def caution(score: Score) -> str:
    """What a reader must know before they trust the figures, if there is anything."""
    if not (files := score.trained_on):
        return ""
    unknown = sum(score.files[name].unknown for name in files)
    expected = sum(score.files[name].rare for name in files)
    return (
        f"The model was evidently trained on {some_of(files)}. Unknown words there: {unknown:,}, "
        f"where new text would have about {expected:,}. "
        "So these figures are too high. Score text that training did not see."
    )
