"""`place` is an empty folder on each kind of store in turn. Servers listen on loopback."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from apache_beam.io.filesystem import FileMetadata, FileSystem

SCHEME = "plugin://"


def on_disk(url):
    return Path(url.removeprefix(SCHEME + "host"))


class PluginFileSystem(FileSystem):
    """A file system of Beam's that tagbeam knows nothing of. It keeps its objects on the disk."""

    @classmethod
    def scheme(cls):
        return SCHEME.removesuffix("://")

    def has_dirs(self):
        return False

    def _list(self, prefix):
        paths = on_disk(prefix.rpartition("/")[0]).rglob("*")
        urls = [f"{SCHEME}host{path}" for path in paths if path.is_file()]
        return [self.metadata(url) for url in urls if url.startswith(prefix)]

    def exists(self, url):
        return on_disk(url).is_file()

    def metadata(self, url):
        status = on_disk(url).stat()
        return FileMetadata(url, status.st_size, status.st_mtime)

    def open(self, url, compression_type):
        return on_disk(url).open("rb")

    def create(self, url, compression_type):
        on_disk(url).parent.mkdir(parents=True, exist_ok=True)
        return on_disk(url).open("wb")

    def rename(self, sources, targets):
        for source, target in zip(sources, targets, strict=True):
            os.renames(on_disk(source), on_disk(target))

    def delete(self, urls):
        for url in urls:
            on_disk(url).unlink()

    join = split = mkdirs = copy = size = last_updated = None


@pytest.fixture(params=["disk", "s3", "gs", "beam"])
def place(request, tmp_path):
    """`put` and `held` go round tagbeam, by the store's own means."""
    kind, folder = request.param, tmp_path / "place"
    if kind == "s3":
        bucket, _ = request.getfixturevalue("s3")
        url = "s3://texts/place"

        def put(name, data=b""):
            bucket.put_object(Key=f"place/{name}", Body=data)

        def held():
            return {
                o.key.removeprefix("place/"): o.get()["Body"].read() for o in bucket.objects.all()
            }

    elif kind == "gs":
        bucket, url = request.getfixturevalue("gs"), "gs://texts/place"

        def put(name, data=b""):
            bucket.blob(f"place/{name}").upload_from_string(data)

        def held():
            return {
                b.name.removeprefix("place/"): b.download_as_bytes() for b in bucket.list_blobs()
            }

    else:
        folder.mkdir()
        bucket, url = None, str(folder) if kind == "disk" else f"{SCHEME}host{folder}"

        def put(name, data=b""):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)

        def held():
            files = filter(Path.is_file, folder.rglob("*"))
            return {str(path.relative_to(folder)): path.read_bytes() for path in files}

    return SimpleNamespace(kind=kind, url=url, put=put, held=held, bucket=bucket)
