"""Fetching a Universal Dependencies treebank from a release of its repository."""

import gzip
import http.client
import os
import re
import shutil
import tarfile
import urllib.error
import urllib.request
import zlib
from pathlib import Path
from typing import NamedTuple

from hmmcore.errors import SettingsError, TaggerError
from tagbeam import storage
from tagbeam.work import progress

_NAME = re.compile(r"(?:UD_)?([A-Za-z_]+-[A-Za-z0-9_]+)")
# Files in the archive's one top folder. Deeper ones are the treebank's working sources.
_WANTED = re.compile(r"[^/]+/(\w[\w.-]*\.conllu|LICEN[CS]E(?:\.txt|\.md)?|README(?:\.txt|\.md)?)")
_LICENCE = re.compile(r"^License:[ \t]*(\S.*?)\s*$", re.MULTILINE)
_MOST_BYTES = 8 << 30
_BLOCK = 1 << 16


class DownloadError(TaggerError):
    """A treebank cannot be fetched."""


class Treebank(NamedTuple):
    """A downloaded treebank.

    Attributes:
        licence: its name, if the treebank's README gives one.
        has_text: False where the words are withheld for copyright, and each is `_`.
    """

    folder: Path
    files: list[Path]
    licence: str | None
    has_text: bool


def download(name: str, within: str, *, base_url: str, release: str, timeout: float) -> Treebank:
    """Make the folder `within/UD_name`, whole or not at all."""
    if not (named := _NAME.fullmatch(name)):
        raise SettingsError(f"{name!r} is no treebank's name. Give one such as English-EWT.")
    if not base_url.startswith(("https://", "http://")):
        raise SettingsError(f"{base_url}: --base-url must start with https:// or http://.")
    if not storage.is_local(within):
        raise SettingsError(f"{within}: give a folder on this machine, and copy it afterwards.")
    folder = Path(within, f"UD_{named[1]}")
    if os.path.lexists(folder):
        raise DownloadError(f"{folder}: exists already. Remove it, or pass another folder with -o.")
    url = f"{base_url.rstrip('/')}/{folder.name}/archive/refs/tags/r{release}.tar.gz"
    with (
        storage.reporting("write", str(folder)),
        storage.scratch_folder(str(folder.parent)) as scratch,
    ):
        archive, draft = Path(scratch, "archive"), Path(scratch, "draft")
        _fetch(url, archive, timeout)
        draft.mkdir()
        try:
            readme = _unpack(archive, draft)
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise DownloadError(f"{url}: is not a whole archive ({error}). Try again.") from error
        if not any(draft.glob("*.conllu")):
            raise DownloadError(f"{url}: holds no .conllu file. Choose another treebank.")
        draft.rename(folder)
    licence = _LICENCE.search(readme)
    files = sorted(folder.glob("*.conllu"))
    return Treebank(
        folder, files, licence[1] if licence else None, "Includes text: no" not in readme
    )


def _fetch(url: str, path: Path, timeout: float) -> None:
    try:
        with (
            urllib.request.urlopen(url, timeout=timeout) as response,
            path.open("wb") as file,
            progress.showing("Downloading", response.length),
        ):
            while block := response.read(_BLOCK):
                progress.advance(file.write(block))
                _check_size(file.tell())
    except urllib.error.HTTPError as error:
        error.close()
        remedy = "Try again later."
        if error.code == http.HTTPStatus.NOT_FOUND:
            remedy = "Check the name at universaldependencies.org, and that --release has it."
        raise DownloadError(f"{url}: the server answered {error.code}. {remedy}") from error
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            cause = f"no answer in {timeout:g} s (--timeout)"
        raise DownloadError(f"{url}: cannot download: {cause}. Try again.") from error


def _unpack(archive: Path, folder: Path) -> str:
    """Write the corpus and its licence into `folder`, and return the README's text."""
    readme, size = "", 0
    with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as members:
        for member in members:
            size += member.size
            _check_size(size)
            wanted = _WANTED.fullmatch(member.name)
            if not (wanted and member.isfile() and (content := members.extractfile(member))):
                continue
            if wanted[1].startswith("README"):
                readme += content.read(1 << 20).decode(errors="replace")
            else:
                with (folder / wanted[1]).open("wb") as file:
                    shutil.copyfileobj(content, file)
        while stream.read(_BLOCK):  # gzip's checksum is at its very end.
            pass
    return readme


def _check_size(size: int) -> None:
    if size > _MOST_BYTES:
        raise DownloadError(f"the archive holds over {_MOST_BYTES >> 30} GB. Check --base-url.")
