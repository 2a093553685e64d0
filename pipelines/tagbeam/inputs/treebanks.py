"""Telling the parts of a Universal Dependencies treebank by their files' names."""

import logging
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Literal

from hmmcore.errors import InputError
from hmmcore.files.streams import COMPRESSIONS
from tagbeam.inputs.matching import InputFile
from tagbeam.wording import some_of

Purpose = Literal["training", "retraining", "scoring"]

# The parts that serve each purpose. A treebank gives the first that it has.
_SERVING = {"training": ("train",), "retraining": ("train",), "scoring": ("test", "dev")}
_STEM = r"(?P<treebank>.+)-ud-(?P<part>train|dev|test)(-[\w-]+)?"
_COMPRESSED = f"({'|'.join(map(re.escape, COMPRESSIONS))})?"
_PART = re.compile(rf"{_STEM}\.conllu{_COMPRESSED}", re.IGNORECASE)
# A release has each part's raw text beside it.
_RAW_PART = re.compile(rf"{_STEM}\.txt{_COMPRESSED}", re.IGNORECASE)
_PAPERS = re.compile(r"(LICEN[CS]E|README)(\.txt|\.md)?|stats\.xml", re.IGNORECASE)
_WORKING_FOLDER = "not-to-release"

_log = logging.getLogger(__name__)


def part_of(file: InputFile) -> str | None:
    """`train`, `dev` or `test`, if the file is named as a treebank's."""
    named = _PART.fullmatch(posixpath.basename(file.path))
    return named["part"].lower() if named else None


def serving(purpose: Purpose, source: str, files: list[InputFile]) -> list[InputFile]:
    """Of the `files` that one input stands for, those that are meant for the purpose."""
    parts = [file for file in files if part_of(file) and not _picks(source, file)]
    if not parts:
        return files
    others = _in_no_part(parts, files, grows=purpose == "retraining")
    treebanks: dict[str, list[InputFile]] = defaultdict(list)
    for file in parts:
        if file not in others:
            treebanks[file.path[: file.path.lower().rindex("-ud-")]].append(file)
    unwanted = set(others)
    for own in treebanks.values():
        present = set(map(part_of, own))
        wanted = next((part for part in _SERVING[purpose] if part in present), None)
        unwanted.update(file for file in own if part_of(file) != wanted)
    kept = [file for file in files if file not in unwanted]
    if not kept:
        raise InputError(
            f"{source}: holds a treebank with no file for {purpose} "
            f"(*-ud-{_SERVING[purpose][0]}.conllu). Choose another treebank or, to use what it "
            f"has, name the file: {parts[0].name}"
        )
    if unwanted:
        # Files at the top come first, or a clone's working sources would hide them.
        left_out = sorted(
            unwanted, key=lambda file: (file.path.count("/"), not part_of(file), file)
        )
        _log.warning(
            "%s holds a treebank, so %s keeps to %s. Left out: %s. Name a file to have it read.",
            source,
            purpose,
            *(
                some_of([file.name.removeprefix(f"{source.rstrip('/')}/") for file in group])
                for group in (kept, left_out)
            ),
        )
    return kept


def _picks(source: str, file: InputFile) -> bool:
    """Whether an input chooses a file by its name, as `*.conllu` does, and not with its folder."""
    folder, name = file.path.split("/")[-2:]
    last = posixpath.basename(source)
    return source == file.name or (fnmatchcase(name, last) and not fnmatchcase(folder, last))


def _in_no_part(
    parts: Sequence[InputFile], files: Sequence[InputFile], grows: bool
) -> set[InputFile]:
    """What else comes with treebanks: their papers, raw text and working sources.

    A folder that has a treebank's papers is that treebank's own, with all that is below it. In any
    other, and in a corpus that `grows`, the files beside the parts are the user's.
    """
    homes = {posixpath.dirname(file.path) for file in parts}
    places = {file: posixpath.split(file.path) for file in files}
    owned = homes & {
        folder for folder, name in places.values() if _PAPERS.fullmatch(name) and not grows
    }
    closed = tuple(f"{home}/" if home in owned else f"{home}/{_WORKING_FOLDER}/" for home in homes)
    return {
        file
        for file, (folder, name) in places.items()
        if (folder if part_of(file) else file.path).startswith(closed)
        or (folder in homes and _RAW_PART.fullmatch(name))
        # The papers of a treebank, or of a collection of them.
        or (_PAPERS.fullmatch(name) and any(f"{home}/".startswith(f"{folder}/") for home in homes))
    }
