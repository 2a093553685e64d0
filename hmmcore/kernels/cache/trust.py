"""Which files no other user can change. A cached kernel is code, so whoever writes it runs it."""

import contextlib
import functools
import os
import stat
from pathlib import Path


def check_folder(folder: Path, *, create: bool = False, above: bool = False) -> None:
    """Raise OSError unless only this user and root can write the folder or put another there.

    `above` says that it is only on the way to the folder that will be used.
    """
    for step in (*reversed(folder.parents), folder):
        if create and not os.path.lexists(step):
            with contextlib.suppress(FileExistsError):
                step.mkdir(0o755)
        status, passing = step.lstat(), above or step != folder
        check(step, status, above=passing)
        if stat.S_ISLNK(status.st_mode):
            step.stat()  # Raises for a loop.
            check_folder(step.parent / step.readlink(), above=passing)


def check(path: Path, status: os.stat_result, *, above: bool = False) -> None:
    """Raise OSError if another user can write this one file, folder or link."""
    if os.name != "posix":  # Modes say nothing there, but a home is private.
        safe = above or path.is_relative_to(Path.home())
    elif status.st_uid not in (0, os.geteuid()):
        # In a user namespace, root's folders appear under another id.
        safe = above and status.st_uid == os.stat("/").st_uid and _is_closed(path, status, above)
    else:
        safe = _is_closed(path, status, above)
    if not safe:
        raise PermissionError(f"another user can write {path}")


def _is_closed(path: Path, status: os.stat_result, above: bool) -> bool:
    mode = status.st_mode
    # A link's mode means nothing. In a sticky folder, as /tmp is, nobody can move what is ours.
    if stat.S_ISLNK(mode) or (above and mode & stat.S_ISVTX):
        return True
    if mode & stat.S_IWOTH:
        return False
    return not mode & stat.S_IWGRP or (
        _is_private_group(status.st_gid, os.geteuid()) and not _has_access_list(path)
    )


@functools.cache
def _is_private_group(group_id: int, user_id: int) -> bool:
    """Systems with a umask of 002 give each user a group of the same name, with nobody else."""
    import grp  # Neither exists on Windows.
    import pwd

    try:
        group, user = grp.getgrgid(group_id), pwd.getpwuid(user_id)
    except KeyError:
        return False
    return (
        group.gr_name == user.pw_name
        and set(group.gr_mem) <= {user.pw_name}
        and all(other.pw_uid == user_id for other in pwd.getpwall() if other.pw_gid == group_id)
    )


def _has_access_list(path: Path) -> bool:
    """With one, the group's bits stand for every user that it names."""
    return hasattr(os, "listxattr") and "system.posix_acl_access" in os.listxattr(path)
