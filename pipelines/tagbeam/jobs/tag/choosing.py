"""The files that `tag` reads: those that the user names, less what tagging itself wrote."""

import logging
import os
from collections import Counter

from hmmcore.errors import InputError
from tagbeam import storage
from tagbeam.inputs.earlier_outputs import EarlierOutputs
from tagbeam.inputs.matching import InputFile, Inputs, match_inputs
from tagbeam.work.rejects import RejectsFile

_log = logging.getLogger(__name__)


def files_to_tag(inputs: Inputs, rejects: RejectsFile | None = None) -> list[InputFile]:
    """As `match_inputs`, but folders and globs leave out earlier outputs and the job's rejects."""
    patterns = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    found = [_match(os.fspath(pattern), rejects) for pattern in patterns]
    if len(found) == 1:
        return found[0]
    files: dict[str, InputFile] = {}
    for matched in found:
        for file in matched:
            files.setdefault(storage.identity(file.path), file)
    return list(files.values())


def _match(pattern: str, rejects: RejectsFile | None) -> list[InputFile]:
    matched = match_inputs(pattern)
    if matched[0].name == pattern:
        return matched
    named = storage.split_pattern(pattern)[0]
    named = named and storage.join(named, "")
    earlier = EarlierOutputs()
    passed: Counter[str] = Counter()
    files = []
    for file in matched:
        if folder := earlier.folder_of(named, file.name.removeprefix(named)):
            passed[folder] += 1
        elif rejects and rejects.is_at(file.path):
            _log.warning("Passed over %s, which is the list of rejects.", file.name)
        else:
            files.append(file)
    for folder, count in passed.items():
        outputs = f"{count:,} earlier output" + "s" * (count != 1)
        _log.warning("Passed over %s in %s. To tag those, name that folder.", outputs, folder)
    if not files:
        raise InputError(f"{pattern}: matches only files that tagbeam wrote. Check the path.")
    return files
