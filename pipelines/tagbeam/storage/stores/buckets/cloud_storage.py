"""Google Cloud Storage. A stamp is a generation."""

import contextlib
import errno
import io
import os
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from tagbeam.storage.stores.buckets.bucket import Bucket, for_each, split
from tagbeam.storage.stores.remote import Object

PART_BYTES = 32 << 20
# Each is a request, and one is made for every look at a file's head or at a shard's end.
_READ_BYTES = 4 << 20


class CloudStorage(Bucket):
    extra, module, variables = "gcp", "google.cloud.storage", ("GOOGLE_", "STORAGE_EMULATOR_")

    def connect(self, options: Any) -> Any:
        from apache_beam.io.gcp.gcsio import GcsIO

        return GcsIO(pipeline_options=options).client

    def look_up(self, url: str) -> Object | None:
        blob = self._stored(url)
        return Object(url, blob.size, str(blob.generation)) if blob else None

    def starting_with(self, prefix: str, *, deep: bool = True) -> Iterator[Object]:
        bucket, start = split(prefix)
        depth = None if deep else "/"
        for blob in self.client(prefix).list_blobs(bucket, prefix=start, delimiter=depth):
            yield Object(f"gs://{bucket}/{blob.name}", blob.size, str(blob.generation))

    def open(self, path: str) -> BinaryIO:
        if not (blob := self._stored(path)):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return io.BufferedReader(blob.open("rb", chunk_size=_READ_BYTES, raw_download=True))

    def read(self, path: str) -> bytes:
        return bytes(self._blob(path).download_as_bytes(raw_download=True))

    @contextlib.contextmanager
    def create(self, path: str, mode: int | None, durable: bool) -> Iterator[BinaryIO]:
        upload = self._blob(path).open("wb", chunk_size=PART_BYTES, ignore_flush=True)
        try:
            yield upload
            upload.close()
        except BaseException:
            # If it cannot be called off, the garbage collector would close it, and so finish it.
            upload.close = lambda: None
            with contextlib.suppress(Exception):  # The first error is the one to tell.
                upload.terminate()
            raise

    def write(self, path: str, data: bytes, mode: int | None) -> None:
        self._blob(path).upload_from_string(data, content_type="application/octet-stream")

    def copy(self, source: str, target: str) -> None:
        original, copy = self._blob(source), self._blob(target)
        token = copy.rewrite(original)[0]
        while token:
            token = copy.rewrite(original, token)[0]

    def remove(self, urls: Sequence[str]) -> None:
        for_each(self._remove, urls)

    def read_stamped(self, url: str) -> tuple[bytes, str] | None:
        blob = self._blob(url)
        from google.api_core.exceptions import NotFound

        try:
            # The download's own headers set the generation.
            return blob.download_as_bytes(), str(blob.generation)
        except NotFound:
            return None

    def write_if(self, url: str, data: bytes, stamp: str | None) -> str | None:
        blob = self._blob(url)
        from google.api_core.exceptions import PreconditionFailed

        blob.cache_control = "no-store"
        try:
            blob.upload_from_string(data, if_generation_match=int(stamp or 0))
        except PreconditionFailed:
            return None
        return str(blob.generation)

    def _remove(self, url: str) -> None:
        blob = self._blob(url)
        blob.bucket.delete_blobs([blob], on_error=lambda missing: None)

    def _blob(self, url: str) -> Any:
        bucket, key = split(url)
        return self.client(url).bucket(bucket).blob(key)

    def _stored(self, url: str) -> Any:
        """The blob with its size and generation, or None."""
        bucket, key = split(url)
        return self.client(url).bucket(bucket).get_blob(key)
