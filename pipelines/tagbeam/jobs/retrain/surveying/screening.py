"""Files that would harm a model in ways that its accuracy on the holdout does not show."""

import collections
from collections.abc import Collection, Iterator, Mapping
from functools import partial

from hmmcore.counts.counts import Counts
from hmmcore.counts.foreign_tags import TagCounts, objection, share_among
from hmmcore.counts.table import CONTEXTS
from hmmcore.text.overlap import Sentences
from tagbeam.jobs.retrain.gate import Holdout
from tagbeam.jobs.retrain.surveying.reading import Reading, stored_counts
from tagbeam.registry.ledger import Counted
from tagbeam.registry.store import Writer

# A copy has this share of its words, each with the tags around it, in the holdout too.
_COPIED, _FEWEST_WORDS = 0.9, 30


def leaks(
    files: Mapping[str, Reading], cleared: Collection[str], holdout: Sentences, *, force: bool
) -> Iterator[tuple[str, str]]:
    """The files to leave out, with the reason, so that the rest share only a few by chance.

    The sentences of all files count together, or a holdout could leak in a little at a time. Those
    of the `cleared` files were let in on an earlier night. `force` lets in all but copies.
    """
    sharing = {path: each.counted.shared for path, each in files.items() if each.counted.shared}
    earlier = {number for path in cleared for number in sharing.pop(path, ())}
    shared = set() if holdout.beyond_chance(earlier) else earlier
    for path in sorted(sharing, key=lambda path: (len(sharing[path]), path)):
        together = shared | set(sharing[path]) - earlier
        if files[path].is_copy or (holdout.beyond_chance(together) and not force):
            remedy = "remove the file" if files[path].is_copy else "pass --force"
            yield (
                path,
                f"{path}: has {len(sharing[path]):,} of the holdout's {len(holdout.hashes):,} long "
                "sentences, so the gate would test the model on its own training text. Take them "
                f"out of the holdout, or {remedy}.",
            )
        else:
            shared = together


def was_copy(registry: Writer, counted: Counted, holdout: Holdout) -> bool:
    """Whether a text that is gone was part of the holdout, as far as its counts show."""
    if not _FEWEST_WORDS <= counted.words * _COPIED <= holdout.tags.total():
        return False
    own = Counts.merge(stored_counts(registry, counted))
    beyond = Counts.merge([own, holdout.counts.negated()]).table(CONTEXTS).values
    return bool(beyond[beyond > 0].sum() <= (1 - _COPIED) * counted.words)


def foreign_tags(
    registry: Writer, files: Mapping[str, Reading], current: TagCounts, holdout: TagCounts
) -> Iterator[tuple[str, str]]:
    """The files whose tags do not belong with the current model's, with the reason.

    Where there is no model yet, the file that has most of the holdout's tags sets the standard.
    """

    def rank(path: str) -> tuple[float, int, str]:
        return -share_among(holdout, files[path].tags), -files[path].counted.words, path

    known = collections.Counter(current)
    for path in sorted(files, key=rank):
        file = files[path]
        counts = partial(stored_counts, registry, file.counted)
        if reason := objection(known, file.tags, file.cut_tag, counts):
            yield path, reason
        else:
            known.update(file.tags)
