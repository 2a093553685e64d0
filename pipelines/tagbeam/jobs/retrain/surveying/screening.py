"""Files that would harm a model in ways that its accuracy on the holdout does not show."""

import collections
from collections.abc import Collection, Iterator, Mapping
from functools import partial

from hmmcore.counts.foreign_tags import TagCounts, objection, share_among
from hmmcore.text.overlap import Sentences
from tagbeam.jobs.retrain.surveying.reading import Reading, stored_counts
from tagbeam.registry.store import Writer


def leaks(
    files: Mapping[str, Reading], accepted: Collection[str], holdout: Sentences
) -> Iterator[tuple[str, str]]:
    """The files to leave out, with the reason, so that the rest share only a few by chance.

    The sentences of all files count together, or a holdout could leak in a little at a time.
    """
    shared: set[int] = set()
    sharing = {path: each.counted.shared for path, each in files.items() if each.counted.shared}
    for path in sorted(sharing, key=lambda path: (path not in accepted, len(sharing[path]), path)):
        if files[path].copied > 0.5 or holdout.beyond_chance(shared.union(sharing[path])):
            yield (
                path,
                f"{path}: has {len(sharing[path]):,} of the holdout's {len(holdout.hashes):,} long "
                "sentences, so the gate would test the model on its own training text. "
                "Take them out of the corpus or out of the holdout.",
            )
        else:
            shared.update(sharing[path])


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
