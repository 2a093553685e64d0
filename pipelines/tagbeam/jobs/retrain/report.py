"""What a night did."""

from dataclasses import dataclass, field
from typing import Literal

from tagbeam.jobs.retrain.gate import Loss
from tagbeam.jobs.retrain.surveying.survey import Rejection


@dataclass
class Report:
    """docs/retraining.md describes the fields, which `--json` prints."""

    outcome: Literal["promoted", "unchanged", "refused"] = "unchanged"
    version: int | None = None
    previous_version: int | None = None
    best_version: int | None = None
    candidate_accuracy: float | None = None
    current_accuracy: float | None = None
    best_accuracy: float | None = None
    splitting: dict[str, float] = field(default_factory=dict)
    layers: dict[str, float] = field(default_factory=dict)
    candidate_unknown_accuracy: float | None = None
    current_unknown_accuracy: float | None = None
    untagged_words: int = 0
    untagged_total: int = 0
    hints: int | None = None
    forgotten: int = 0
    reason: str | None = None
    tags: list[Loss] = field(default_factory=list)
    new_tags: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    reused: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    emptied: list[str] = field(default_factory=list)
    rejected: list[Rejection] = field(default_factory=list)

    @property
    def needs_attention(self) -> bool:
        return self.outcome == "refused" or bool(self.rejected)
