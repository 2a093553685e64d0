"""Permissions for a file that holds an input's text, so that it shows that text to nobody new."""

import functools
import operator
import os
import stat
from collections.abc import Iterable

from tagbeam import storage

_ANYONE = 0o666


def mode_for(source: str, folder: str) -> int:
    """The widest mode for a file in `folder` that quotes `source`. The umask narrows it further."""
    mode = storage.file_mode(source)
    if mode is None:
        return _ANYONE
    others = mode & stat.S_IROTH
    group = mode & stat.S_IRGRP and (others or _would_share_group(source, folder))
    return 0o600 | (0o060 if group else 0) | (0o006 if others else 0)


def narrowest(modes: Iterable[int]) -> int:
    return functools.reduce(operator.and_, modes, _ANYONE)


def _would_share_group(source: str, folder: str) -> bool:
    try:
        theirs, place = os.stat(source).st_gid, os.stat(folder)
    except OSError:
        return False
    # Linux gives a new file its maker's group unless the folder says otherwise. BSD never does.
    inherits = place.st_mode & stat.S_ISGID or os.uname().sysname != "Linux"
    return theirs == (place.st_gid if inherits else os.getegid())
