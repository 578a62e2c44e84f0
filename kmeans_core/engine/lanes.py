"""`Lanes`: one number for each of several rows, held in the processor's vector registers.

In a kernel, `a + b`, `a - b` and `a * b` work on all lanes at once, as they would on
small NumPy arrays, but nothing is allocated or written to memory. LLVM splits the vectors to
suit the processor. This file only teaches numba the type; the k-means is in the kernels.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Four running sums of this many lanes must fit in the registers.
_WIDE = config.CPU_NAME is None and binding.get_host_cpu_features().get("avx512f", False)
LANES = 32 if _WIDE else 8

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_SINGLES = ir.VectorType(ir.FloatType(), LANES)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Lanes{LANES}")


_lanes = Lanes()


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, args: Any, kind: Any = _VECTOR) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    line = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, kind.as_pointer()), [line])


@intrinsic
def load(_: Any, array: Any, line: Any) -> Any:
    """`array[line]`, for a contiguous array of shape (lines, LANES)."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8, typ=_VECTOR)

    return _lanes(array, line), emit


@intrinsic
def store(_: Any, array: Any, line: Any, value: Any) -> Any:
    """`array[line] = value`, in the array's precision."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        value = builder.fptrunc(args[2], _SINGLES) if array.dtype == types.float32 else args[2]
        builder.store(value, _address(context, builder, signature, args, value.type), align=4)

    return types.void(array, line, value), emit


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def repeat(_: Any, value: Any) -> Any:
    """One number in every lane."""
    return _lanes(types.float64), lambda _c, builder, _s, args: _spread(builder, args[0])


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(a < b, then, otherwise)`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", args[0], args[1]), args[2], args[3])

    return _lanes(a, b, then, otherwise), emit


@intrinsic
def copy_block(_: Any, tile: Any, lane: Any, X: Any, rows: Any, column: Any) -> Any:
    """`tile[column:column + 8, lane:lane + 8] = X[rows[lane:lane + 8], column:column + 8].T`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        lane, column = args[1], args[4]
        tile, X, rows = (
            context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 2, 3)
        )
        eight, index = ir.VectorType(ir.DoubleType(), 8), lane.type

        def address(array: Any, line: Any, place: Any) -> Any:
            offset = builder.add(builder.mul(line, builder.extract_value(array.shape, 1)), place)
            return builder.bitcast(builder.gep(array.data, [offset]), eight.as_pointer())

        lines = []
        for i in range(8):
            row = builder.load(builder.gep(rows.data, [builder.add(lane, index(i))]))
            lines.append(builder.load(address(X, row, column), align=8, typ=eight))
        # Swapping the off-diagonal corners of squares of 2, then 4, then 8, transposes the block.
        for side in (1, 2, 4):
            upper = [j + (8 - side if j & side else 0) for j in range(8)]
            picks = [ir.VectorType(cgutils.int32_t, 8)([j + by for j in upper]) for by in (0, side)]
            lines = [
                builder.shuffle_vector(lines[i & ~side], lines[i | side], picks[bool(i & side)])
                for i in range(8)
            ]
        for i, line in enumerate(lines):
            builder.store(line, address(tile, builder.add(column, index(i)), lane), align=8)

    return types.void(tile, types.intp, X, rows, types.intp), emit


@intrinsic
def multiply_block(_: Any, out: Any, block: Any, tile: Any) -> Any:
    """`out[:8] = block.T @ tile`, in single precision, for a block of shape (columns, 8)."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        out, block, tile = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, args, strict=True)
        )
        sums = [cgutils.alloca_once_value(builder, _SINGLES(None)) for _ in range(8)]
        with cgutils.for_range(builder, builder.extract_value(block.shape, 0)) as loop:
            line = builder.gep(builder.bitcast(tile.data, _SINGLES.as_pointer()), [loop.index])
            values = builder.load(line, align=4, typ=_SINGLES)
            factors = builder.gep(block.data, [builder.mul(loop.index, loop.index.type(8))])
            for i, total in enumerate(sums):
                factor = _spread(builder, builder.load(cgutils.gep(builder, factors, i)))
                term = builder.fmul(values, factor, flags=("contract",))
                builder.store(builder.fadd(builder.load(total), term, flags=("contract",)), total)
        for i, total in enumerate(sums):
            line = cgutils.gep(builder, builder.bitcast(out.data, _VECTOR.as_pointer()), i)
            builder.store(builder.fpext(builder.load(total), _VECTOR), line, align=8)

    return types.void(out, block, tile), emit


@intrinsic
def prefetch(_: Any, X: Any, place: Any) -> Any:
    """Start to bring `X.flat[place]` into the cache. A place past the end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to read, and to keep; not code
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])

    return types.void(X, types.intp), emit


def _llvm_function(builder: Any, name: str, args: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, args)


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    return _lanes(value), lambda _c, builder, _s, args: _llvm_function(builder, "sqrt", args)


@intrinsic
def absolute(_: Any, value: Any) -> Any:
    return _lanes(value), lambda _c, builder, _s, args: _llvm_function(builder, "fabs", args)


def _teach(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def result_type(_: Any) -> Any:
        return lambda a, b: _lanes if a == b == _lanes else None

    @lower_builtin(function, Lanes, Lanes)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args, flags=("contract",))


_teach(operator.add, "fadd")
_teach(operator.sub, "fsub")
_teach(operator.mul, "fmul")
