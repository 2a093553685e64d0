"""From what a user names to the tagged files that they mean, with each text once."""

import hashlib
import logging
import os
import posixpath
from collections import defaultdict

from hmmcore.errors import InputError
from hmmcore.files.streams import COMPRESSIONS, stored_blocks
from tagbeam import storage
from tagbeam.inputs.matching import InputFile, Inputs, match_inputs
from tagbeam.inputs.treebanks import Purpose, part_of, serving
from tagbeam.wording import some_of

_BLOCK = 1 << 16

_log = logging.getLogger(__name__)


def corpus_files(inputs: Inputs, purpose: Purpose = "training") -> list[InputFile]:
    """As `match_inputs`, without compressed copies or a treebank's files for other purposes."""
    several = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    sources = [os.fspath(source) for source in several]
    files = match_inputs(sources)
    if any(map(part_of, files)):
        # One input may name a file that another, its folder, leaves out.
        meant = {
            storage.identity(file.path)
            for source in dict.fromkeys(sources)
            for file in serving(purpose, source, match_inputs(source))
        }
        files = [file for file in files if storage.identity(file.path) in meant]
        if purpose != "scoring" and {"train", "test"} <= set(map(part_of, files)):
            tests = some_of([file.name for file in files if part_of(file) == "test"])
            _log.warning("Training reads a test set too: %s. Its folder would leave it out.", tests)
    return _without_copies(files, set(sources))


def plain_path(file: InputFile) -> str:
    """The path that a file shares with its twins: its own, less any compression's extension."""
    stem, suffix = posixpath.splitext(file.path)
    return stem if suffix.lower() in COMPRESSIONS else file.path


def _without_copies(files: list[InputFile], named: set[str]) -> list[InputFile]:
    twins: dict[str, list[InputFile]] = defaultdict(list)
    for file in files:
        twins[plain_path(file)].append(file)
    copies: dict[InputFile, InputFile] = {}
    for group in (group for group in twins.values() if len(group) > 1):
        # The plain file comes first, and it alone can be read in parallel.
        first, *others = sorted(group, key=lambda file: len(file.path))
        text = _digest(first)
        for other in others:
            if _digest(other) == text:
                copies[other] = first
            elif {first.name, other.name} <= named:
                _log.warning("%s and %s differ, so both are read.", first.name, other.name)
            else:
                raise InputError(
                    f"{first.name} and {other.name}: are named as copies of one text, but they "
                    "differ. Remove the one that is out of date, or rename one to have both read."
                )
    if copies:
        pairs = [f"{copy.name} (of {kept.name})" for copy, kept in copies.items()]
        _log.warning("Each text is counted once. Copies left out: %s.", some_of(pairs))
    return [file for file in files if file not in copies]


def _digest(file: InputFile) -> bytes:
    """Of what a file holds when it is decompressed."""
    digest = hashlib.sha256()
    with storage.reporting("read", file.name), storage.open_file(file.path) as stored:
        for block in stored_blocks(stored, file.name, _BLOCK):
            digest.update(block)
    return digest.digest()
