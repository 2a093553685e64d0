"""What a file is called in the `sent_id`s of new CoNLL-U. Different names stay different."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from os.path import commonprefix
from posixpath import splitext

from hmmcore.files.streams import COMPRESSIONS
from hmmcore.formats.choosing import FORMATS

_FORMAT_SUFFIXES = {suffix for format in FORMATS.values() for suffix in format.suffixes}
_UNSAFE = re.compile(r"[^\w.-]+")


def label_of(relative_path: str) -> str:
    """`a/my news.1.txt.gz` is `a:my%20news.1`. In a `sent_id`, a slash would name a language."""
    return ":".join(map(_escaped, _stem(relative_path).split("/")))


def labels_of(paths: Sequence[str]) -> list[str]:
    """For the different files of one job: `news`, or where that is taken `a:news` or `news+tok`."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[_stem(path.rpartition("/")[2])].append(path)
    labels = {}
    for group in namesakes.values():
        shared = len(commonprefix([path.split("/")[:-1] for path in group]))  # noqa: RUF071 (lists)
        below = [label_of("/".join(path.split("/")[shared:])) for path in group]
        uses = Counter(below)
        for path, label in zip(group, below, strict=True):
            extension = path.removeprefix(_stem(path))[1:]
            labels[path] = label if uses[label] == 1 else f"{label}+{extension}"
    return [labels[path] for path in paths]


def _stem(path: str) -> str:
    """Only an extension that we read is dropped: `.1` or `.de` may be all that tells two apart."""
    for known in (COMPRESSIONS, _FORMAT_SUFFIXES):
        stem, suffix = splitext(path)
        path = stem if suffix.lower() in known else path
    return path


def _escaped(name: str) -> str:
    return _UNSAFE.sub(
        lambda unsafe: "%" + unsafe[0].encode(errors="surrogateescape").hex("%").upper(), name
    )
