"""A value of sixteen floats for numba, as LLVM vector code. LLVM splits it on narrower CPUs.

Each operation follows the type of its arguments, float32 or float64. Nothing checks bounds, and
nothing is reordered: the certificate's rounding model covers every operation here.
"""

import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from hardwire.support.arrays import Array
from hardwire.support.compiled import kernel

LANES = 16
SIGMOID, TANH, RELU = range(3)
ACTIVATION_CODES = {"sigmoid": SIGMOID, "tanh": TANH, "relu": RELU}

_INTS = ir.VectorType(ir.IntType(32), LANES)
VANISHES = -20.0  # From here down the logistic is under 2^-28, and in float32 it is taken as 0.
_ROUNDER = 1.5 * 2.0**23  # Adding this rounds a float32 to an integer, left in its low bits.
_LOG_2_HEAD = 355 / 512  # Few enough bits that its product with that integer is exact.


class _Lanes(numba.types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"{element}x{LANES}")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    return cast("Callable[..., Any]", intrinsic(typer))


def _emit(code: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, values: code(builder, *values)


def _constant(like: Any, value: float) -> Any:
    return ir.Constant(like.type, [value] * LANES)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    suffix = "f32" if kind.element == ir.FloatType() else "f64"
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    name = f"llvm.{name}.v{LANES}{suffix}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), vectors)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    vector = context.get_value_type(_Lanes(signature.args[0].dtype))
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


@_operation
def load(_: Any, array: Any, place: Any) -> Any:
    """``array[place:place + 16]``, of a contiguous array."""
    return _Lanes(array.dtype)(array, numba.intp), (
        lambda context, builder, *rest: builder.load(_address(context, builder, *rest), align=4)
    )


@_operation
def store(_: Any, array: Any, place: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return numba.void(array, numba.intp, _Lanes(array.dtype)), code


@_operation
def splat(_: Any, value: Any) -> Any:
    """One float in every lane."""
    return _Lanes(value)(value), _emit(_splat)


def _splat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(_INTS, None))


@_operation
def add(_: Any, left: Any, right: Any) -> Any:
    return left(left, left), _emit(lambda builder, *values: builder.fadd(*values))


@_operation
def subtract(_: Any, left: Any, right: Any) -> Any:
    return left(left, left), _emit(lambda builder, *values: builder.fsub(*values))


@_operation
def multiply(_: Any, left: Any, right: Any) -> Any:
    return left(left, left), _emit(lambda builder, *values: builder.fmul(*values))


@_operation
def above(_: Any, values: Any, floors: Any) -> Any:
    """A bit for each lane that is above its floor, or is NaN."""

    def code(builder: Any, one: Any, two: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered(">", one, two), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return numba.int64(values, values), _emit(code)


@_operation
def lowest_bit(_: Any, bits: Any) -> Any:
    return bits(bits), _emit(lambda builder, value: builder.cttz(value, ir.IntType(1)(1)))


@_operation
def narrow(_: Any, values: Any, spare_bits: Any, tiny: Any, largest: Any) -> Any:
    """float32s, rounded to nearest even in a format that has ``spare_bits`` fewer."""

    def code(builder: Any, x: Any, spare: Any, least: Any, most: Any) -> Any:
        if x.type.element != ir.FloatType():
            return x
        shift = _splat(builder, builder.trunc(spare, ir.IntType(32)))
        least, most = (_splat(builder, builder.fptrunc(v, ir.FloatType())) for v in (least, most))
        bits, one = builder.bitcast(x, _INTS), ir.Constant(_INTS, [1] * LANES)
        under_half = builder.lshr(builder.sub(builder.shl(one, shift), one), one)
        is_odd = builder.and_(builder.lshr(bits, shift), one)
        kept = builder.lshr(builder.add(builder.add(bits, under_half), is_odd), shift)
        normal = builder.bitcast(builder.shl(kept, shift), x.type)
        # Beside this number, a float32's last bit is worth the format's least subnormal.
        scale = builder.uitofp(builder.shl(one, shift), x.type)
        offset = builder.fmul(builder.fmul(least, scale), _constant(x, 1.5))
        subnormal = builder.fsub(builder.fadd(x, offset), offset)
        is_small = builder.fcmp_unordered("<", _call(builder, "fabs", x), least)  # Or NaN.
        overflows = builder.fcmp_ordered(">", _call(builder, "fabs", normal), most)
        normal = builder.select(overflows, builder.fmul(normal, _constant(x, math.inf)), normal)
        return builder.select(is_small, subnormal, normal)

    return values(values, numba.int64, numba.float64, numba.float64), _emit(code)


@_operation
def fma(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """``left * right + addend``."""
    return left(left, left, left), _emit(
        lambda builder, *values: _call(builder, "fmuladd", *values)
    )


@_operation
def where_equal(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def code(builder: Any, one: Any, two: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered("==", one, two), *choices)

    return left(left, left, left, left), _emit(code)


def _at_least(builder: Any, x: Any, floor: float) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, _constant(x, floor)), _constant(x, floor), x)


def _logistic(builder: Any, z: Any) -> Any:
    """1 / (1 + exp(-z)). float64 uses the C library's exp.

    float32 writes -z = m ln 2 + r with |r| < 0.35, sums Taylor's series to r^6, and adds m to the
    exponent's bits. With u = 2^-24, the remainder is under 3u and the roundings under 6u, both
    relative, fused or not. The logistic passes on a quarter of that and adds 2u: under 5u, and
    under 11u for tanh, where the contract allows 16u. Taking it as 0 costs far less.
    """
    one, x = _constant(z, 1.0), builder.fneg(z)
    if z.type.element != ir.FloatType():
        return builder.fdiv(one, builder.fadd(one, _call(builder, "exp", x)))

    def fused(left: Any, factor: float, addend: Any) -> Any:
        return _call(builder, "fmuladd", left, _constant(z, factor), addend)

    # Where it vanishes the power may be garbage, but the quotient is then set to 0 anyway.
    vanishes = builder.fcmp_ordered(">=", x, _constant(z, -VANISHES))
    x = _at_least(builder, x, VANISHES)
    shifted = fused(x, 1 / math.log(2), _constant(z, _ROUNDER))
    m = builder.fsub(shifted, _constant(z, _ROUNDER))
    r = fused(m, _LOG_2_HEAD - math.log(2), fused(m, -_LOG_2_HEAD, x))
    series = _constant(z, 1 / 720)
    for power in range(5, -1, -1):
        series = _call(builder, "fmuladd", series, r, _constant(z, 1 / math.factorial(power)))
    exponent = builder.shl(builder.bitcast(shifted, _INTS), ir.Constant(_INTS, [23] * LANES))
    power_of_e = builder.bitcast(builder.add(builder.bitcast(series, _INTS), exponent), z.type)
    divisor = builder.select(vanishes, _constant(z, math.inf), builder.fadd(one, power_of_e))
    return builder.fdiv(one, divisor)


@_operation
def sigmoid(_: Any, sums: Any) -> Any:
    return sums(sums), _emit(_logistic)


@_operation
def tanh(_: Any, sums: Any) -> Any:
    def code(builder: Any, z: Any) -> Any:
        half = _logistic(builder, builder.fadd(z, z))
        return _call(builder, "fmuladd", half, _constant(z, 2.0), _constant(z, -1.0))

    return sums(sums), _emit(code)


@_operation
def relu(_: Any, sums: Any) -> Any:
    return sums(sums), _emit(lambda builder, z: _at_least(builder, z, 0.0))


def _activate(code: int, sums: Any) -> Any:
    if code == SIGMOID:
        return sigmoid(sums)
    return tanh(sums) if code == TANH else relu(sums)


activate: Callable[[int, Any], Any] = numba.njit(inline="always")(_activate)


@kernel
def aligned(size: int, like: Array) -> Array:
    """Zeros of the type of ``like`` that start on a cache line, with a vector to spare."""
    raw = np.zeros(size + 2 * LANES, dtype=like.dtype)
    skip = -np.int64(raw.ctypes.data) % 64 // raw.itemsize
    return raw[skip : skip + size + LANES]


@kernel
def activate_all(code: int, sums: Array, values: Array) -> None:
    """The activation of an array whose length is a multiple of 16, to measure error and speed."""
    for place in range(0, len(sums) - LANES + 1, LANES):
        store(values, place, activate(code, load(sums, place)))
