"""Explicit float32 vectors for Numba kernels. LLVM lowers them to whatever the processor has.

Every operation also takes tuples, element by element, and spreads a scalar over the lanes. So one line of a
kernel can work on six rows that stay in registers. Nothing checks bounds.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic
from numba.extending import models, register_model

from wordwell.models.arrays import aligned_zeros as aligned_zeros
from wordwell.models.kernels.intrinsics import HAS_AVX512, broadcast, call, emit_prefetch, shuffle

LANES = 16 if HAS_AVX512 else 8
"""With narrower registers, the 13 vectors of 16 floats that training holds at once would spill."""
CACHE_LINE = 16
"""In floats. Rows are padded and aligned to it."""

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)


def padded(dim: int) -> int:
    return -(-dim // CACHE_LINE) * CACHE_LINE


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(f"float32x{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_vector = _VectorType()
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba_intrinsic


def _map(kinds: tuple[Any, ...], emit: Callable[..., Any], result: Any = _vector) -> Any:
    """The signature and code of an intrinsic that calls `emit(builder, *operands)` for each tuple element.

    An array operand arrives as the address of its first value, an integer as 64 bits, a float as a vector.
    """
    count = max((kind.count for kind in kinds if isinstance(kind, types.UniTuple)), default=0)
    returned = types.UniTuple(result, count) if count and result is not types.none else result

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        def operand(kind: Any, value: Any, place: int) -> Any:
            if isinstance(kind, types.UniTuple):
                return operand(kind.dtype, builder.extract_value(value, place), place)
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Float):
                return broadcast(builder, context.cast(builder, value, kind, types.float32), LANES)
            return (
                context.cast(builder, value, kind, types.int64) if isinstance(kind, types.Integer) else value
            )

        results = [
            emit(builder, *(operand(kind, value, place) for kind, value in zip(kinds, values, strict=True)))
            for place in range(count or 1)
        ]
        if result is types.none:
            return context.get_dummy_value()
        return context.make_tuple(builder, returned, results) if count else results[0]

    return returned(*kinds), generate


def _at(builder: Any, data: Any, row: Any, column: Any) -> Any:
    return builder.bitcast(builder.gep(builder.gep(data, [row]), [column]), _VECTOR.as_pointer())


def _fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, a, b, c)


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """The vector at `array.flat[row + column]`. Here and below, `row` is the offset of a row's first value."""
    return _map((array, row, column), lambda b, *place: b.load(_at(b, *place), align=4))


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(b: Any, data: Any, row: Any, column: Any, value: Any) -> None:
        b.store(value, _at(b, data, row, column), align=4)

    return _map((array, row, column, value), emit, types.none)


@intrinsic
def accumulate(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """Add to memory, one row after another, so a row that is named twice gets both."""

    def emit(b: Any, data: Any, row: Any, column: Any, value: Any) -> None:
        place = _at(b, data, row, column)
        b.store(b.fadd(b.load(place, align=4), value), place, align=4)

    return _map((array, row, column, value), emit, types.none)


@intrinsic
def prefetch(_: Any, array: Any, row: Any, column: Any) -> Any:
    """Start fetching a cache line that is about to be written."""
    return _map((array, row, column), lambda b, *at: emit_prefetch(b, _at(b, *at), to_write=True), types.none)


@intrinsic
def splat(_: Any, scalar: Any) -> Any:
    return _map((scalar,), lambda b, value: value)


@intrinsic
def mul(_: Any, x: Any, y: Any) -> Any:
    return _map((x, y), lambda b, x, y: b.fmul(x, y))


@intrinsic
def sub(_: Any, x: Any, y: Any) -> Any:
    return _map((x, y), lambda b, x, y: b.fsub(x, y))


@intrinsic
def fma(_: Any, x: Any, y: Any, z: Any) -> Any:
    """x * y + z."""
    return _map((x, y, z), _fma)


@intrinsic
def sigmoid(_: Any, scores: Any) -> Any:
    """Within 6e-5, as (1 + tanh(x / 2)) / 2 by Lambert's continued fraction. NaN stays NaN."""

    def emit(b: Any, scores: Any) -> Any:
        half, edge = _VECTOR(0.5), 4.97  # There the fraction reaches 1.
        x = b.fmul(scores, half)
        x = b.select(b.fcmp_ordered(">", x, _VECTOR(edge)), _VECTOR(edge), x)
        x = b.select(b.fcmp_ordered("<", x, _VECTOR(-edge)), _VECTOR(-edge), x)
        square = b.fmul(x, x)
        above, below = (
            reduce(lambda total, term: _fma(b, total, square, term), map(_VECTOR, terms))
            for terms in ((1.0, 378.0, 17325.0, 135135.0), (56.0, 6300.0, 124740.0, 270270.0))
        )
        return b.fadd(b.fdiv(b.fmul(x, above), below), half)

    return _map((scores,), emit)


@intrinsic
def weighted_sum(_: Any, weights: Any, vectors: Any, start: Any) -> Any:
    """`start` plus the sum of `weights[i] * vectors[i]`, all of them vectors."""

    def generate(context: Any, b: Any, _: Any, values: Any) -> Any:
        pairs = zip(cgutils.unpack_tuple(b, values[0]), cgutils.unpack_tuple(b, values[1]), strict=True)
        return reduce(lambda total, pair: _fma(b, pair[0], pair[1], total), pairs, values[2])

    return _vector(weights, vectors, start), generate


@intrinsic
def totals(_: Any, vectors: Any) -> Any:
    """One vector whose lane `i` is the sum of the lanes of `vectors[i]`. Later lanes are zero."""

    def generate(context: Any, b: Any, _: Any, values: Any) -> Any:
        level = list(cgutils.unpack_tuple(b, values[0]))
        even, odd = list(range(0, 2 * LANES, 2)), list(range(1, 2 * LANES, 2))
        for _step in range(LANES.bit_length() - 1):  # Each step halves the lanes that hold one vector's sum.
            pairs = zip(level[::2], [*level[1::2], _VECTOR(None)], strict=False)
            level = [b.fadd(shuffle(b, x, y, even), shuffle(b, x, y, odd)) for x, y in pairs]
        return level[0]

    return _vector(vectors), generate


@intrinsic
def lane(_: Any, vector: Any, place: Any) -> Any:
    return _map((vector, place), lambda b, vector, place: b.extract_element(vector, place), types.float32)
