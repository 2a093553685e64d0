"""Amazon S3 and servers like it. A stamp is an ETag, with its quotes."""

import contextlib
import copy
import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO, cast

from tagbeam.storage.stores.buckets.bucket import Bucket, split
from tagbeam.storage.stores.remote import Object

#: An object has at most 10,000 parts.
PART_BYTES = 32 << 20
# Beam's 16 MiB would be fetched for every look at a file's head or at a shard's end.
_READ_BUFFER = 256 << 10
_KEYS_PER_DELETE = 1000
_NOT_FOUND = 404
_CONFLICTS = (409, 412)


class S3(Bucket):
    extra, module, variables = "aws", "boto3", ("AWS_",)

    def connect(self, options: Any) -> Any:
        from apache_beam.io.aws.clients.s3.boto3_client import Client

        return Client(options)

    def look_up(self, url: str) -> Object | None:
        found = self._call("head_object", url, (_NOT_FOUND,))
        return Object(url, found["ContentLength"], found["ETag"]) if found else None

    def starting_with(self, prefix: str, *, deep: bool = True) -> Iterator[Object]:
        depth = {} if deep else {"Delimiter": "/"}
        for url, found in self._listed("list_objects_v2", "Contents", prefix, **depth):
            yield Object(url, found["Size"], found["ETag"])

    def open(self, path: str) -> BinaryIO:
        # Beam's wrapper remembers one download, so each use needs a copy of its own.
        client = copy.copy(self.client(path))
        from apache_beam.io.aws.s3io import S3IO

        return cast(BinaryIO, S3IO(client).open(path, "rb", _READ_BUFFER))

    def read(self, path: str) -> bytes:
        return bytes(self._call("get_object", path)["Body"].read())

    @contextlib.contextmanager
    def create(self, path: str, mode: int | None, durable: bool) -> Iterator[BinaryIO]:
        upload = _Upload(lambda operation, **more: self._call(operation, path, **more))
        try:
            yield cast(BinaryIO, upload)
            upload.finish()
        except BaseException:
            with contextlib.suppress(Exception):  # The first error is the one to tell.
                upload.abort()
            raise

    def copy(self, source: str, target: str) -> None:
        bucket, key = split(source)
        self._boto(source).copy({"Bucket": bucket, "Key": key}, *split(target))

    def remove(self, urls: Sequence[str]) -> None:
        for start in range(0, len(urls), _KEYS_PER_DELETE):
            keys = [{"Key": split(url)[1]} for url in urls[start : start + _KEYS_PER_DELETE]]
            answer = self._boto(urls[0]).delete_objects(
                Bucket=split(urls[0])[0], Delete={"Objects": keys, "Quiet": True}
            )
            for error in answer.get("Errors", ()):
                raise OSError(f"{error['Key']}: {error['Message']}")

    def abort_uploads(self, prefix: str, wanted: Callable[[str], bool]) -> None:
        for url, found in self._listed("list_multipart_uploads", "Uploads", prefix):
            if wanted(url):
                self._call("abort_multipart_upload", url, UploadId=found["UploadId"])

    def read_stamped(self, url: str) -> tuple[bytes, str] | None:
        found = self._call("get_object", url, (_NOT_FOUND,))
        return (found["Body"].read(), found["ETag"]) if found else None

    def write_if(self, url: str, data: bytes, stamp: str | None) -> str | None:
        condition = {"IfMatch": stamp} if stamp else {"IfNoneMatch": "*"}
        written = self._call("put_object", url, _CONFLICTS, Body=data, **condition)
        return str(written["ETag"]) if written else None

    def _boto(self, url: str) -> Any:
        return self.client(url).client

    def _listed(
        self, operation: str, field: str, prefix: str, **more: str
    ) -> Iterator[tuple[str, Any]]:
        bucket, start = split(prefix)
        pages = self._boto(prefix).get_paginator(operation)
        for page in pages.paginate(Bucket=bucket, Prefix=start, **more):
            yield from ((f"s3://{bucket}/{each['Key']}", each) for each in page.get(field, ()))

    def _call(self, operation: str, url: str, expected: tuple[int, ...] = (), **more: Any) -> Any:
        """The response, or None for a failure with an `expected` HTTP status."""
        client, (bucket, key) = self._boto(url), split(url)
        try:
            return getattr(client, operation)(Bucket=bucket, Key=key, **more)
        except client.exceptions.ClientError as error:
            if error.response.get("ResponseMetadata", {}).get("HTTPStatusCode") in expected:
                return None
            raise


class _Upload(io.BufferedIOBase):
    """A small object takes one request, and a large one goes in parts as it is written."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call
        self._waiting = bytearray()
        self._id: str | None = None
        self._parts: list[dict[str, Any]] = []

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return len(self._parts) * PART_BYTES + len(self._waiting)

    def write(self, data: Any) -> int:
        view = memoryview(data)
        self._waiting += view
        while len(self._waiting) > PART_BYTES:
            self._send_part()
        return view.nbytes

    def finish(self) -> None:
        if self._id is None:
            self._call("put_object", Body=self._waiting)
            return
        self._send_part()
        parts = {"Parts": self._parts}
        self._call("complete_multipart_upload", UploadId=self._id, MultipartUpload=parts)

    def abort(self) -> None:
        if self._id is not None:
            self._call("abort_multipart_upload", UploadId=self._id)

    def _send_part(self) -> None:
        self._id = self._id or self._call("create_multipart_upload")["UploadId"]
        number, body = len(self._parts) + 1, self._waiting[:PART_BYTES]
        sent = self._call("upload_part", UploadId=self._id, PartNumber=number, Body=body)
        self._parts.append({"PartNumber": number, "ETag": sent["ETag"]})
        del self._waiting[:PART_BYTES]
