"""What numba asks for a kernel before it compiles one, and hands the result to afterwards."""

import contextlib
import hashlib
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite.binding import parse_assembly
from numba.core import caching, compiler, config, serialize, sigutils
from numba.core.types.containers import BaseTuple

from hmmcore.kernels.cache import folder, sources

_VERSIONS = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
# Those of numba's settings that change the code. The ones that name a CPU are in `magic_tuple`.
_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "DEBUG_JIT",
    "DEBUG_NRT",
    "DISABLE_INTEL_SVML",
    "ENABLE_AVX",
    "ENABLE_PROFILING",
    "EXTEND_VARIABLE_LIFETIMES",
    "JIT_COVERAGE",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """One kernel's cache.

    `announce` is called before a compilation with None, and whenever the result cannot be kept
    with the reason.
    """

    def __init__(self, function: Callable[..., Any], announce: Callable[[str | None], None]):
        self._function, self._announce = function, announce
        self._target: Path | None = None

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._target = None
        try:
            name = self._name(signature, context)
        except Exception as error:  # Naming and saving rest on numba's insides, which may change.
            self._announce(str(error))
            return None
        refusals = []
        for choice in folder.choices(self._function.__module__):
            with contextlib.suppress(Exception):  # Compiling again replaces a bad entry.
                parts = pickle.loads(folder.read(choice, name))
                return compiler.CompileResult._rebuild(context, *parts)
            try:
                folder.prepare(choice)
            except OSError as error:
                refusals.append(_reason(choice, error))
            else:
                self._target = choice
                self._announce(None)
                return None
        self._announce(f"{'; '.join(refusals)}. Set NUMBA_CACHE_DIR to a folder of your own")
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._target is None:
            return
        if result.library.has_dynamic_globals:
            self._announce(f"{self._function.__name__} holds an address in this process")
            return
        try:
            name = self._name(signature, result.target_context)
            folder.write(self._target, name, serialize.dumps(_without_bitcode(*result._reduce())))
        except OSError as error:
            self._announce(_reason(self._target, error))
        except Exception as error:
            self._announce(str(error))

    def _name(self, signature: Any, context: Any) -> str:
        function = self._function
        key = (
            sources.digest(function.__module__),
            function.__module__,
            function.__qualname__,
            function.__code__.co_firstlineno,
            function.__code__.co_code,
            [serialize.dumps(cell.cell_contents) for cell in function.__closure__ or ()],
            [_described(kind) for kind in sigutils.normalize_signature(signature)[0]],
            context.codegen().magic_tuple(),
            [getattr(config, name, None) for name in _SETTINGS],
            _VERSIONS,
        )
        return f"{function.__name__.strip('<>')}-{hashlib.sha256(repr(key).encode()).hexdigest()}"


def _without_bitcode(library: Any, function: Any, *rest: Any) -> tuple[Any, ...]:
    """No kernel is linked with a stored one, and reading its bitcode would slow every start."""
    name, kind, (machine_code, _) = library
    stub = f'define void @"{function.llvm_cpython_wrapper_name}"() {{ ret void }}'
    return (name, kind, (machine_code, parse_assembly(stub).as_bitcode())), function, *rest


def _described(kind: Any) -> object:
    """numba's name for a named tuple leaves out its fields, whose order is compiled in."""
    if not isinstance(kind, BaseTuple):
        return str(kind)
    home = getattr(kind, "instance_class", tuple)
    return home.__module__, home.__name__, getattr(kind, "fields", ()), [*map(_described, kind)]


def _reason(place: Path, error: OSError) -> str:
    return f"{place}: {error.strerror}" if error.strerror else str(error)
