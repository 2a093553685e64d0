"""The few functions of CPython's stable C API that kernels call. An object is its `id`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from hmmcore.intrinsics import intrinsic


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


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        options = [cgutils.int32_t(option) for option in (0, 3, 1)]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), *options])
        return context.get_dummy_value()

    return types.void(types.intp), build


@intrinsic
def address_of(typing_context: Any, array: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.ptrtoint(data, context.get_value_type(types.intp))

    return types.intp(array), build
