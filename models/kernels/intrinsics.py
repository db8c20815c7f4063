"""What the functions of `primitives.py` are in compiled code."""

import operator
from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import lower_builtin, overload, type_callable

from wordwell.models.kernels import jit, primitives

_FEATURES = binding.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
HAS_AVX512 = "+avx512f" in _FEATURES

_BYTE, _INT, _WORD, _FLOAT = ir.IntType(8), ir.IntType(32), ir.IntType(64), ir.FloatType()


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call to one of LLVM's intrinsics."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def shuffle(builder: Any, a: Any, b: Any, lanes: Sequence[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT, len(lanes))(list(lanes)))


def emit_prefetch(builder: Any, address: Any, *, to_write: bool) -> None:
    pointer = builder.bitcast(address, cgutils.voidptr_t)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _INT(int(to_write)), _INT(3), _INT(1))


# These are typed and lowered directly. As overloads, each use would be compiled as a function first.
type_callable(primitives.wrap)(lambda _: lambda number: types.uint64)
type_callable(primitives.signed)(lambda _: lambda number: types.int64)
type_callable(primitives.prefetch)(lambda _: lambda array, place: types.none)
type_callable(primitives.constant)(lambda _: lambda array, place: array.dtype)
type_callable(primitives.row_in)(lambda _: lambda matrix, row: matrix.copy(ndim=1))
type_callable(primitives.lowest_bit)(lambda _: lambda bits: types.int64)
type_callable(primitives.highest_bit)(lambda _: lambda bits: types.int64)
type_callable(primitives.half)(lambda _: lambda bits: types.float64)
type_callable(primitives.load_word)(lambda _: lambda text, at: types.uint64)
type_callable(primitives.equal_bits)(lambda _: lambda text, at, byte: types.uint64)
type_callable(primitives.copy_plain)(lambda _: lambda points, at, out, written, lowering: types.int64)
type_callable(primitives.sum_stored)(
    lambda _: lambda total, stored, bits, rows, scales, first, last: types.none
)


def _converted(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.cast(builder, values[0], signature.args[0], signature.return_type)


def _lowest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], cgutils.true_bit)


def _highest_bit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.sub(_WORD(63), builder.ctlz(values[0], cgutils.true_bit))


def _half(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Its sign and other bits go to their places in a float64, whose exponent is then 1008 too small."""
    placed = builder.and_(
        builder.shl(builder.sext(values[0], _WORD), _WORD(42)), _WORD(1 << 63 | 0x7FFF << 42)
    )
    return builder.fmul(builder.bitcast(placed, ir.DoubleType()), ir.DoubleType()(2.0**1008))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Of the item that an array and a place name."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(data, [context.cast(builder, values[1], signature.args[1], types.int64)])


def _prefetch(context: Any, builder: Any, *call: Any) -> Any:
    emit_prefetch(builder, _address(context, builder, *call), to_write=False)
    return context.get_dummy_value()


def _constant(context: Any, builder: Any, *call: Any) -> Any:
    return builder.load(_address(context, builder, *call))


def _row_in(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.get_function(operator.getitem, signature)(builder, values)


def _load_word(context: Any, builder: Any, *call: Any) -> Any:
    return builder.load(builder.bitcast(_address(context, builder, *call), _WORD.as_pointer()), align=1)


def _equal_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    block, address = ir.VectorType(_BYTE, 64), _address(context, builder, signature, values)
    left = builder.sub(context.make_array(signature.args[0])(context, builder, values[0]).nitems, values[1])
    last = cgutils.alloca_once(builder, block)
    is_last, copy = builder.icmp_signed("<", left, _WORD(64)), builder.bitcast(last, address.type)
    with builder.if_then(is_last, likely=False):
        builder.store(block(None), last)
        cgutils.raw_memcpy(builder, copy, address, left, 1)
    loaded = builder.load(builder.bitcast(builder.select(is_last, copy, address), last.type), align=1)
    wanted = broadcast(builder, builder.trunc(values[2], _BYTE), 64)
    return builder.bitcast(builder.icmp_unsigned("==", loaded, wanted), _WORD)


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT(0))
    return shuffle(builder, first, first, [0] * lanes)


def _operands(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Arrays with their fields, and numbers in 64 bits."""
    return [
        context.make_array(kind)(context, builder, value)
        if isinstance(kind, types.Array)
        else context.cast(builder, value, kind, types.int64)
        for kind, value in zip(signature.args, values, strict=True)
    ]


def _copy_plain(context: Any, b: Any, *call: Any) -> Any:
    points, at, out, written, lowering = _operands(context, b, *call)
    wide, narrow = ir.VectorType(_INT, primitives.PLAIN_RUN), ir.VectorType(_BYTE, primitives.PLAIN_RUN)
    loaded = b.load(b.bitcast(b.gep(points.data, [at]), wide.as_pointer()), align=4)
    run = b.trunc(b.select(b.icmp_unsigned("<", loaded, wide(127)), loaded, wide(127)), narrow)
    capitals, *others = (
        b.icmp_unsigned("<=", b.sub(run, narrow(low)), narrow(high - low))
        for low, high in (b"AZ", b"az", b"09", b"  ")
    )
    run = b.select(capitals, b.add(run, broadcast(b, b.trunc(lowering, _BYTE), primitives.PLAIN_RUN)), run)
    run = run if call[0].args[2].dtype == types.uint8 else b.zext(run, wide)
    b.store(run, b.bitcast(b.gep(out.data, [written]), run.type.as_pointer()), align=1)
    plain = b.bitcast(reduce(b.or_, others, capitals), ir.IntType(primitives.PLAIN_RUN))
    return b.cttz(b.not_(b.zext(plain, _WORD)), cgutils.true_bit)


def _sum_stored(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    total, stored, bits, rows, scales, first, last = _operands(context, builder, signature, values)
    summing = _Summing(builder, total.data, stored, rows, scales.data, first, last)
    if signature.args[1].dtype == types.float32:
        summing.emit(32)
        return context.get_dummy_value()
    with builder.if_else(builder.icmp_signed("==", bits, _WORD(4))) as branches:
        for branch, known_bits in zip(branches, (4, 8), strict=True):
            with branch:
                summing.emit(known_bits)
    return context.get_dummy_value()


class _Summing(NamedTuple):
    """The code of `sum_stored`, which takes the columns a stretch at a time, the widest first."""

    builder: Any
    total: Any
    stored: Any
    rows: Any
    scales: Any
    first: Any
    last: Any

    def emit(self, bits: int) -> None:
        b, column = self.builder, _WORD(0)
        width = b.extract_value(self.stored.shape, 1)
        for size in (128, 64, 32, primitives.LANES):
            # The last stretch may overlap the one before, and writes the same sums again.
            left = b.add(b.sub(width, column), _WORD(size - 1 if size == primitives.LANES else 0))
            count, latest = b.udiv(left, _WORD(size)), b.sub(width, _WORD(size))
            with cgutils.for_range(b, count) as loop:
                start = self._least(b.add(column, b.mul(loop.index, _WORD(size))), latest)
                self._stretch(bits, width, start, size)
            column = b.add(column, b.mul(count, _WORD(size)))

    def _stretch(self, bits: int, width: Any, column: Any, size: int) -> None:
        b, floats, ints = self.builder, ir.VectorType(_FLOAT, size), ir.VectorType(_INT, size)
        sums = [cgutils.alloca_once_value(b, floats(None)) for _ in range(2 if bits == 4 else 1)]
        with cgutils.for_range_slice(b, self.first, self.last, _WORD(1)) as (at, _):
            soon = self._least(b.add(at, _WORD(primitives.AHEAD)), b.sub(self.rows.nitems, _WORD(1)))
            for line in range(0, size, 16 if bits == 32 else 64):
                emit_prefetch(b, b.gep(self._item(soon, width, column), [_WORD(line)]), to_write=False)
            kind = floats if bits == 32 else ir.VectorType(_BYTE, size)
            parts = [b.load(b.bitcast(self._item(at, width, column), kind.as_pointer()), align=1)]
            if bits < 32:
                codes = b.zext(parts[0], ints)
                parts = [codes, b.lshr(codes, ints(4))] if bits == 4 else [codes]
                parts = [self._levels(part, bits) for part in parts]
            scale = broadcast(b, b.load(b.gep(self.scales, [at])), size)
            for part, place in zip(parts, sums, strict=True):
                b.store(call(b, f"llvm.fmuladd.v{size}f32", floats, part, scale, b.load(place)), place)
        for half, place in enumerate(sums):
            target = b.gep(self.total, [b.add(column, width) if half else column])
            b.store(b.load(place), b.bitcast(target, floats.as_pointer()), align=4)

    def _levels(self, codes: Any, bits: int) -> Any:
        """Those that the lowest bits stand for. AVX-512 looks up 16 of them in one step."""
        b, size, middle = self.builder, codes.type.count, (2**bits - 1) / 2
        floats = ir.VectorType(_FLOAT, size)
        if bits != 4 or not HAS_AVX512:
            return b.fsub(b.sitofp(b.and_(codes, codes.type(2**bits - 1)), floats), floats(middle))
        table = ir.VectorType(_FLOAT, 16)([level - middle for level in range(16)])
        lanes = (shuffle(b, codes, codes, range(at, at + 16)) for at in range(0, size, 16))
        parts = [call(b, "llvm.x86.avx512.permvar.sf.512", table.type, table, each) for each in lanes]
        while len(parts) > 1:
            parts = [
                shuffle(b, x, y, range(2 * x.type.count))
                for x, y in zip(parts[::2], parts[1::2], strict=True)
            ]
        return parts[0]

    def _item(self, at: Any, width: Any, column: Any) -> Any:
        b = self.builder
        row = b.sext(b.load(b.gep(self.rows.data, [at])), _WORD)
        return b.gep(self.stored.data, [b.add(b.mul(row, width), column)])

    def _least(self, x: Any, y: Any) -> Any:
        return call(self.builder, "llvm.smin.i64", _WORD, x, y)


lower_builtin(primitives.wrap, types.Any)(_converted)
lower_builtin(primitives.signed, types.Any)(_converted)
lower_builtin(primitives.equal_bits, types.Array, types.Integer, types.Integer)(_equal_bits)
lower_builtin(primitives.copy_plain, types.VarArg(types.Any))(_copy_plain)
lower_builtin(primitives.sum_stored, types.VarArg(types.Any))(_sum_stored)
lower_builtin(primitives.highest_bit, types.uint64)(_highest_bit)
lower_builtin(primitives.half, types.uint16)(_half)
lower_builtin(primitives.lowest_bit, types.uint64)(_lowest_bit)
for _primitive, _lowered in (
    (primitives.prefetch, _prefetch),
    (primitives.constant, _constant),
    (primitives.row_in, _row_in),
    (primitives.load_word, _load_word),
):
    lower_builtin(_primitive, types.Array, types.Integer)(_lowered)


def _add_scaled(total, values, row, scale):  # type: ignore[no-untyped-def]
    for column in range(len(total)):
        total[column] += values[row, column] * np.float32(scale)


def _add_levels(total, codes, row, shift, mask, scale):  # type: ignore[no-untyped-def]
    middle = np.float32(mask / 2)
    for column in range(len(total)):
        total[column] += (np.float32(np.uint8(codes[row, column] >> shift & mask)) - middle) * np.float32(
            scale
        )


def _dot(x, y):  # type: ignore[no-untyped-def]
    total = 0.0
    for at in range(len(x)):
        total += np.float64(x[at]) * np.float64(y[at])
    return total


_INLINED = jit.OPTIONS | {"forceinline": True}
overload(primitives.add_scaled, _INLINED, strict=False)(lambda *_: _add_scaled)
overload(primitives.add_levels, _INLINED, strict=False)(lambda *_: _add_levels)
overload(primitives.dot, _INLINED | {"fastmath": {"reassoc", "contract"}}, strict=False)(lambda *_: _dot)
