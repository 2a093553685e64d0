"""The one place that reads a path's scheme."""

import re

from tagbeam.storage.stores.base import Store
from tagbeam.storage.stores.beam_files import BeamFiles
from tagbeam.storage.stores.buckets.cloud_storage import CloudStorage
from tagbeam.storage.stores.buckets.s3 import S3
from tagbeam.storage.stores.disk import Disk

_URL = re.compile(r"([a-zA-Z][-a-zA-Z0-9+.]*)://")
_DISK, _OTHERS = Disk(), BeamFiles()
_BUCKETS: dict[str, Store] = {"s3": S3(), "gs": CloudStorage()}


def store_of(path: str) -> Store:
    """No store loads its client, or Beam, until it is asked for a file."""
    url = _URL.match(path)
    return _BUCKETS.get(url[1], _OTHERS) if url else _DISK
