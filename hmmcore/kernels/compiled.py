"""How kernels are compiled, and the array types that they take.

Kernels run without numba's reference counting, whose atomic operations on shared arrays cost more
than the work in our inner loops. So a kernel cannot allocate: its caller passes every array in.
"""

import logging
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from hmmcore.kernels.cache.entries import KernelCache
from hmmcore.kernels.cache.linking import Linked, Whole

Bools = NDArray[np.bool_]
U8 = NDArray[np.uint8]
U16 = NDArray[np.uint16]
I8 = NDArray[np.int8]
I16 = NDArray[np.int16]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
F32 = NDArray[np.float32]
F64 = NDArray[np.float64]

# Widens an integer in a kernel, where numba would keep `int(x)` at the width of x.
int64 = cast(Callable[[Any], int], np.int64)

#: The logger that says why a first run is slow.
LOGGER = "hmmcore.compiled"

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_announced: set[bool] = set()


def _announce(obstacle: str | None) -> None:
    """Explain the wait once, and say once if later runs will wait too."""
    log, kept = logging.getLogger(LOGGER), obstacle is None
    if kept and not _announced:
        log.info("Compiling for this machine. Later runs skip this.")
    elif not kept and False not in _announced:
        log.info("Compiling for this machine. The result cannot be kept: %s.", obstacle)
    _announced.add(kept)


def _cached[Function: Callable[..., Any]](function: Function, **options: bool) -> Function:
    dispatcher = Whole(function, options | _OPTIONS)
    dispatcher._cache = KernelCache(function, _announce)
    return cast(Function, dispatcher)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    return _cached(function, nogil=True)


def object_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that reads or makes Python objects, and so must hold the GIL."""
    return _cached(function)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. Calling it from Python is not possible."""
    return cast(Function, Linked(function, {"forceinline": True, **_OPTIONS}))


def fixed_types(dispatcher: Callable[..., Any]) -> Callable[..., Any]:
    """Skip numba's choice of a compiled version, for a kernel that always gets the same types.

    Working out the types of nested tuples of arrays takes longer than tagging a sentence.
    """
    entry = None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = cast(Any, dispatcher).compile(tuple(map(numba.typeof, arguments)))
        return entry(*arguments)

    return call
