"""What Beam's file systems lack on S3 and Cloud Storage, through the clients that Beam sets up.

A *stamp* is the store's mark of an object's state: an ETag, or a generation.
"""

import copy
import os
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO, Protocol, cast

# Beam's 16 MiB would be fetched for every look at a file's head or at a shard's end.
_READ_BUFFER = 256 << 10
_NOT_FOUND = 404
_CONFLICTS = (409, 412)

_connecting = threading.Lock()
_latest: tuple[object, dict[str, str], "S3"] | None = None


class Bucket(Protocol):
    def stamps(self, folder: str) -> Iterator[tuple[str, str]]:
        """The URL and the stamp of each object directly in a folder."""

    def read_stamped(self, url: str) -> tuple[bytes, str] | None:
        """An object's bytes with their stamp, or None if there is no such object."""

    def write_if(self, url: str, data: bytes, stamp: str | None) -> str | None:
        """Write only over that stamp (None: over nothing). The new stamp, or None if refused."""


def _split(url: str) -> tuple[str, str]:
    bucket, _, key = url.partition("://")[2].partition("/")
    return bucket, key


def _status(error: Exception) -> int | None:
    response = getattr(error, "response", None) or {}
    return cast(int | None, response.get("ResponseMetadata", {}).get("HTTPStatusCode"))


class S3:
    """One client for the process. Beam's file system makes a new one for every operation."""

    def __init__(self, options: Any) -> None:
        from apache_beam.io.aws.clients.s3.boto3_client import Client
        from apache_beam.options.pipeline_options import PipelineOptions

        self._beam_client = Client(options or PipelineOptions([]))
        self._client = self._beam_client.client

    @staticmethod
    def shared(options: Any) -> "S3":
        global _latest
        variables = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
        with _connecting:
            if _latest is None or _latest[0] is not options or _latest[1] != variables:
                _latest = options, variables, S3(options)
            return _latest[2]

    def open(self, url: str, mode: str) -> BinaryIO:
        return cast(BinaryIO, self._io().open(url, mode, _READ_BUFFER))

    def sizes(self, prefix: str) -> Iterator[tuple[str, int]]:
        """The URL and the size of each object whose URL starts so."""
        yield from self._io().list_files(prefix)

    def delete(self, urls: list[str]) -> None:
        for error in filter(None, self._io().delete_paths(urls).values()):
            raise error

    def size(self, url: str) -> int | None:
        found = self._call("head_object", url, (_NOT_FOUND,))
        return int(found["ContentLength"]) if found else None

    def read(self, url: str) -> bytes:
        return bytes(self._call("get_object", url, ())["Body"].read())

    def write(self, url: str, data: bytes) -> None:
        self._call("put_object", url, (), Body=data)

    def stamps(self, folder: str) -> Iterator[tuple[str, str]]:
        bucket, prefix = _split(folder + "/")
        pages = self._client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=bucket, Prefix=prefix, Delimiter="/"):
            for found in page.get("Contents", ()):
                yield f"s3://{bucket}/{found['Key']}", found["ETag"]

    def read_stamped(self, url: str) -> tuple[bytes, str] | None:
        found = self._call("get_object", url, (_NOT_FOUND,))
        return (found["Body"].read(), found["ETag"]) if found else None

    def write_if(self, url: str, data: bytes, stamp: str | None) -> str | None:
        condition = {"IfMatch": stamp} if stamp else {"IfNoneMatch": "*"}
        written = self._call("put_object", url, _CONFLICTS, Body=data, **condition)
        return str(written["ETag"]) if written else None

    def _io(self) -> Any:
        from apache_beam.io.aws.s3io import S3IO

        # Beam's wrapper remembers one download, so each use needs a copy of its own.
        return S3IO(copy.copy(self._beam_client))

    def _call(self, operation: str, url: str, expected: tuple[int, ...], **more: Any) -> Any:
        """The response, or None for a failure with an `expected` HTTP status."""
        bucket, key = _split(url)
        try:
            return getattr(self._client, operation)(Bucket=bucket, Key=key, **more)
        except self._client.exceptions.ClientError as error:
            if _status(error) in expected:
                return None
            raise


class CloudStorage:
    def __init__(self, options: Any) -> None:
        from apache_beam.io.gcp.gcsio import GcsIO

        self._client = GcsIO(pipeline_options=options).client

    def stamps(self, folder: str) -> Iterator[tuple[str, str]]:
        bucket, prefix = _split(folder + "/")
        for blob in self._client.list_blobs(bucket, prefix=prefix, delimiter="/"):
            yield f"gs://{bucket}/{blob.name}", str(blob.generation)

    def read_stamped(self, url: str) -> tuple[bytes, str] | None:
        from google.api_core.exceptions import NotFound

        blob = self._blob(url)
        try:
            # The download's own headers set the generation.
            return blob.download_as_bytes(), str(blob.generation)
        except NotFound:
            return None

    def write_if(self, url: str, data: bytes, stamp: str | None) -> str | None:
        from google.api_core.exceptions import PreconditionFailed

        blob = self._blob(url)
        blob.cache_control = "no-store"
        try:
            blob.upload_from_string(data, if_generation_match=int(stamp or 0))
        except PreconditionFailed:
            return None
        return str(blob.generation)

    def _blob(self, url: str) -> Any:
        bucket, key = _split(url)
        return self._client.bucket(bucket).blob(key)
