"""Handing a pipeline's few results back to the driver, through a folder that both can reach.

Others may be able to write there too. So results are msgpack, which holds no code, and the driver
builds only the type that it expects.
"""

from typing import Any

import msgpack
import msgspec

from hmmcore.errors import TaggerError
from tagbeam import storage

# A file's name need not be UTF-8.
_TEXT = "surrogateescape"


class JobError(TaggerError):
    """The runner did not finish a pipeline."""


def hand_back(results: list[Any], path: str, mode: int | None) -> None:
    if storage.folder_is_missing(storage.parent(path)):
        raise JobError(
            f"{path}: the workers cannot reach this folder. "
            "Give the output, or --temp_location, as a URL or a folder that they share."
        )
    plain = msgspec.to_builtins(results, builtin_types=[bytes])
    storage.write(path, msgpack.packb(plain, unicode_errors=_TEXT), mode=mode)


def receive[Result](path: str, kind: type[Result]) -> list[Result]:
    data = storage.read(path)
    try:
        plain = msgpack.unpackb(data, use_list=False, strict_map_key=False, unicode_errors=_TEXT)
        return [msgspec.convert(each, kind, builtin_types=[bytes]) for each in plain]
    except (ValueError, TypeError) as error:
        raise JobError(
            f"{path}: is not what the workers should have left ({error}). "
            "Check that they have this version of tagbeam, and run the job again."
        ) from None
