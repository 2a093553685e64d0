"""The few functions of CPython's stable C API that kernels call. An object is its `id`."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic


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
copy_memory = _function("memcpy", types.intp, 3)


@intrinsic  # type: ignore[untyped-decorator]
def address_of(typing_context: Any, array: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.ptrtoint(data, context.get_value_type(types.intp))

    return types.intp(array), build
