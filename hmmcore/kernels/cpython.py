"""The few functions of CPython's stable C API that kernels call. An object is its `id`."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils

from hmmcore.kernels.intrinsics import intrinsic


def _function(name: str, result: Any, count: int) -> Callable[..., int]:
    function: Callable[..., int] = types.ExternalFunction(name, result(*[types.intp] * count))
    return function


list_size = _function("PyList_Size", types.intp, 1)
list_item = _function("PyList_GetItem", types.intp, 2)
new_list = _function("PyList_New", types.intp, 1)
set_list_item = _function("PyList_SetItem", types.intc, 3)
utf8_of = _function("PyUnicode_AsUTF8AndSize", types.intp, 2)
add_reference = _function("Py_IncRef", types.void, 1)
clear_error = _function("PyErr_Clear", types.void, 0)
pause_collector = _function("PyGC_Disable", types.intc, 0)
resume_collector = _function("PyGC_Enable", types.intc, 0)


@intrinsic
def copy_memory(typing_context: Any, target: Any, source: Any, size: Any) -> Any:
    """Between two addresses. A constant size compiles to a load and a store."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        to, start = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
        cgutils.raw_memcpy(builder, to, start, arguments[2], 1)
        return context.get_dummy_value()

    return types.void(types.intp, types.intp, types.intp), build
