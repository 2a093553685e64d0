"""Machine operations for the innermost loops, which numba has no spelling for."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = _intrinsic

#: How many bytes `window_bits` compares at once.
WINDOW = 32


def _address(context: Any, builder: Any, kind: Any, value: Any, index: Any, items: Any = 1) -> Any:
    """Of `items` in a contiguous array, read as flat. Checked under NUMBA_BOUNDSCHECK."""
    array = context.make_array(kind)(context, builder, value)
    if context.enable_boundscheck:
        size = index.type(items) if isinstance(items, int) else items
        edges = builder.add(array.nitems, index.type(1))
        for edge in (index, size, builder.add(index, size)):
            cgutils.do_boundscheck(context, builder, edge, edges)
    return builder.gep(array.data, [index], inbounds=True)


@intrinsic
def item(typing_context: Any, array: Any, index: Any) -> Any:
    """`array.flat[index]` as a 64-bit integer, without the test for a negative index."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = builder.load(_address(context, builder, array, *arguments))
        return context.cast(builder, value, array.dtype, types.int64)

    return types.int64(array, types.int64), build


@intrinsic
def put(typing_context: Any, array: Any, index: Any, value: Any) -> Any:
    """`array.flat[index] = value`, likewise."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        narrow = context.cast(builder, arguments[2], types.int64, array.dtype)
        builder.store(narrow, _address(context, builder, array, *arguments[:2]))
        return context.get_dummy_value()

    return types.void(array, types.int64, types.int64), build


@intrinsic
def put_all(typing_context: Any, array: Any, index: Any, values: Any) -> Any:
    """`array.flat[index : index + len(values)] = values`. A loop over a tuple would branch."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _address(context, builder, array, arguments[0], arguments[1], len(values))
        for number, kind in enumerate(values):
            value = builder.extract_value(arguments[2], number)
            place = builder.gep(first, [cgutils.intp_t(number)])
            builder.store(context.cast(builder, value, kind, array.dtype), place)
        return context.get_dummy_value()

    return types.void(array, types.int64, values), build


@intrinsic
def pick(typing_context: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise`, which LLVM may not turn into a branch."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = builder.select(*arguments)
        result.set_metadata("unpredictable", builder.module.add_metadata([]))
        return result

    return types.int64(types.boolean, types.int64, types.int64), build


@intrinsic
def load_eight(typing_context: Any, data: Any, start: Any) -> Any:
    """Eight bytes as one integer."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, data, arguments[0], arguments[1], items=8)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.int64(data, types.int64), build


@intrinsic
def window_bits(typing_context: Any, data: Any, at: Any, byte: Any) -> Any:
    """Bit i says whether data[at + i] is the byte, by one vector comparison of a whole WINDOW."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), WINDOW)
        address = _address(context, builder, data, arguments[0], arguments[1], items=WINDOW)
        window = builder.load(builder.bitcast(address, vector.as_pointer()), align=1)
        first = builder.insert_element(vector(None), arguments[2], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WINDOW)(None))
        equal = builder.icmp_unsigned("==", window, repeated)
        return builder.zext(builder.bitcast(equal, ir.IntType(WINDOW)), ir.IntType(64))

    return types.int64(data, types.int64, types.uint8), build


@intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), build


@intrinsic
def bit_count(typing_context: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), build


@intrinsic
def copy_bytes(typing_context: Any, target: Any, at: Any, data: Any, start: Any, size: Any) -> Any:
    """`target[at : at + size] = data[start : start + size]`"""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count = arguments[4]
        to = _address(context, builder, target, arguments[0], arguments[1], count)
        source = _address(context, builder, data, arguments[2], arguments[3], count)
        cgutils.raw_memcpy(builder, to, source, count, 1)
        return context.get_dummy_value()

    return types.void(target, types.int64, data, types.int64, types.int64), build


def _sixteen(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    lanes = ir.VectorType(context.get_data_type(kind.dtype), 16)
    address = _address(context, builder, kind, array, index, items=16)
    return builder.bitcast(address, lanes.as_pointer())


def _plus(builder: Any, total: Any, addend: Any) -> Any:
    if isinstance(total.type.element, ir.IntType):
        return builder.add(total, builder.sext(addend, total.type))
    return builder.fadd(total, addend)


@intrinsic
def add_sixteen(typing_context: Any, sums: Any, at: Any, values: Any, start: Any) -> Any:
    """`sums[at : at + 16] += values.flat[start : start + 16]`, for floats or signed integers."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        target = _sixteen(context, builder, sums, *arguments[:2])
        addend = builder.load(_sixteen(context, builder, values, *arguments[2:]), align=1)
        builder.store(_plus(builder, builder.load(target, align=1), addend), target, align=1)
        return context.get_dummy_value()

    return types.void(sums, types.int64, values, types.int64), build


@intrinsic
def sum_sixteens(
    typing_context: Any, sums: Any, at: Any, values: Any, starts: Any, count: Any
) -> Any:
    """`sums[at : at + 16]` becomes the sum of `values[s + at :][:16]` for s in `starts[:count]`.

    Unlike `add_sixteen` in a loop, this keeps the sum in a register.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place, lanes = arguments[1], _sixteen(context, builder, sums, *arguments[:2])
        total = cgutils.alloca_once_value(builder, lanes.type.pointee(None))
        with cgutils.for_range(builder, arguments[4]) as loop:
            start = builder.load(_address(context, builder, starts, arguments[3], loop.index))
            row = _sixteen(context, builder, values, arguments[2], builder.add(start, place))
            builder.store(_plus(builder, builder.load(total), builder.load(row, align=1)), total)
        builder.store(builder.load(total), lanes, align=1)
        return context.get_dummy_value()

    return types.void(sums, types.int64, values, starts, types.int64), build


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Start to load an address into the cache. Any address is safe."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        options = [cgutils.int32_t(option) for option in (0, 3, 1)]  # to read, to keep, as data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(arguments[0], cgutils.voidptr_t), *options])
        return context.get_dummy_value()

    return types.void(types.intp), build


@intrinsic
def address_of(typing_context: Any, array: Any, index: Any) -> Any:
    """Of `array.flat[index]`, which need not exist."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.ptrtoint(
            builder.gep(data, [arguments[1]]), context.get_value_type(types.intp)
        )

    return types.intp(array, types.int64), build
