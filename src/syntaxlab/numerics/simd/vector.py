"""A SIMD vector of float32 for Numba, which LLVM compiles to the instructions that the CPU has.

Arrays are flat and offsets count floats. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from syntaxlab.numerics.jit import CPU_FEATURES

LANES = 16 if "+avx512f" in CPU_FEATURES else 8
FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)

Vector = Any  # a value that exists only in compiled code
Builder = Any  # an llvmlite IRBuilder


class VectorType(types.Type):
    """Numba's type for a vector of `LANES` floats."""

    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    """The data model that tells Numba to represent a `VectorType` as an LLVM vector."""

    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, FLOATS)


_VECTOR, _ARRAY = VectorType(), types.float32[::1]


def _instruction(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator that turns a function that emits LLVM code into a Numba intrinsic.

    `result` and `arguments` are the intrinsic's Numba types. The decorated function is called with
    an IR builder and the arguments' LLVM values, where an array is a pointer to its data.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Builder, _signature: Any, values: Any) -> Any:
            operands = [
                context.make_array(kind)(context, builder, value).data if kind == _ARRAY else value
                for kind, value in zip(arguments, values, strict=True)
            ]
            emitted = emit(builder, *operands)
            return context.get_dummy_value() if result == types.void else emitted

        typed = result(*arguments), generate
        by_arity = [lambda _, a: typed, lambda _, a, b: typed, lambda _, a, b, c: typed]
        return intrinsic(by_arity[len(arguments) - 1])

    return decorate


def _address(builder: Builder, data: Any, offset: Any) -> Any:
    """Emit a pointer to the vector that starts `offset` floats into `data`."""
    return builder.bitcast(builder.gep(data, [offset]), FLOATS.as_pointer())


def _shuffle(builder: Builder, left: Any, right: Any, lanes: Any) -> Any:
    """Emit a vector made of lanes picked from the vectors `left` and `right`.

    `lanes` lists the indices to pick, which count through `left` and then through `right`.
    """
    return builder.shuffle_vector(left, right, ir.Constant(_INTEGERS, list(lanes)))


def emit_splat(builder: Builder, value: Any) -> Any:
    """Emit a vector that has the float `value` in every lane."""
    first = builder.insert_element(ir.Constant(FLOATS, None), value, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _call(builder: Builder, name: str, *values: Any) -> Any:
    """Emit a call of the LLVM vector intrinsic of this name, such as "fabs"."""
    kind = ir.FunctionType(FLOATS, [FLOATS] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, values)


def emit_load(builder: Builder, data: Any, offset: Any) -> Vector:
    """Emit a load of the vector that starts `offset` floats into `data`."""
    return builder.load(_address(builder, data, offset), align=4)


def emit_store(builder: Builder, data: Any, offset: Any, value: Vector) -> None:
    """Emit a store of `value` at `offset` floats into `data`."""
    builder.store(value, _address(builder, data, offset), align=4)


def emit_broadcast(builder: Builder, data: Any, offset: Any) -> Vector:
    """Emit a vector that has data[offset] in every lane."""
    return emit_splat(builder, builder.load(builder.gep(data, [offset])))


def emit_broadcast_pair(builder: Builder, data: Any, offset: Any) -> Vector:
    """Emit a vector whose lanes alternate between data[offset] and data[offset + 1].

    The two floats are loaded as one double, which takes a single instruction.
    """
    half, double = LANES // 2, ir.DoubleType()
    pair = builder.load(builder.bitcast(builder.gep(data, [offset]), double.as_pointer()), align=4)
    blank = ir.Constant(ir.VectorType(double, half), None)
    first = builder.insert_element(blank, pair, ir.IntType(32)(0))
    lanes = ir.Constant(ir.VectorType(ir.IntType(32), half), None)
    return builder.bitcast(builder.shuffle_vector(first, first, lanes), FLOATS)


def emit_fma(builder: Builder, a: Vector, b: Vector, c: Vector) -> Vector:
    """Emit the fused multiply-add a * b + c."""
    return _call(builder, "fmuladd", a, b, c)


def emit_at_least(builder: Builder, value: Vector, floor: Vector) -> Vector:
    """Emit the maximum of `value` and `floor` in each lane.

    A NaN in `value` is kept, so that a model that has diverged is noticed.
    """
    return builder.select(builder.fcmp_ordered(">", floor, value), floor, value)


def emit_pair_sums(builder: Builder, left: Vector, right: Vector) -> Vector:
    """Emit the sums of neighbouring lanes: first those of `left`, then those of `right`."""
    even, odd = (_shuffle(builder, left, right, range(k, 2 * LANES, 2)) for k in (0, 1))
    return builder.fadd(even, odd)


splat = _instruction(_VECTOR, types.float32)(emit_splat)
load = _instruction(_VECTOR, _ARRAY, types.intp)(emit_load)
store = _instruction(types.void, _ARRAY, types.intp, _VECTOR)(emit_store)
fma = _instruction(_VECTOR, _VECTOR, _VECTOR, _VECTOR)(emit_fma)
at_least = _instruction(_VECTOR, _VECTOR, _VECTOR)(emit_at_least)
pair_sums = _instruction(_VECTOR, _VECTOR, _VECTOR)(emit_pair_sums)


@_instruction(_VECTOR, _VECTOR)
def magnitude(builder: Builder, value: Vector) -> Vector:
    """Return the absolute value of each lane."""
    return _call(builder, "fabs", value)


@_instruction(_VECTOR, _VECTOR, _VECTOR, _VECTOR)
def where_positive(builder: Builder, test: Vector, then: Vector, otherwise: Vector) -> Vector:
    """Return `then` in the lanes where `test` is positive or NaN, and `otherwise` in the rest."""
    positive = builder.fcmp_unordered(">", test, ir.Constant(FLOATS, None))
    return builder.select(positive, then, otherwise)


@_instruction(types.int64, _VECTOR)
def positive_lanes(builder: Builder, value: Vector) -> Any:
    """Return a bit mask of the lanes that are positive or NaN."""
    positive = builder.fcmp_unordered(">", value, ir.Constant(FLOATS, None))
    return builder.zext(builder.bitcast(positive, ir.IntType(LANES)), ir.IntType(64))


@_instruction(_VECTOR, _VECTOR)
def nearest_integer(builder: Builder, value: Vector) -> Vector:
    return _call(builder, "rint", value)


@_instruction(_VECTOR, _VECTOR)
def power_of_two(builder: Builder, exponent: Vector) -> Vector:
    """Return 2 ** exponent for whole exponents in [-126, 127], by writing the float's bits."""
    shifted = builder.fadd(exponent, ir.Constant(FLOATS, [2.0**23 + 127] * LANES))
    bits = builder.shl(builder.bitcast(shifted, _INTEGERS), ir.Constant(_INTEGERS, [23] * LANES))
    return builder.bitcast(bits, FLOATS)


def _overload_operator(symbol: Callable[..., Any], name: str) -> None:
    """Make the Python operator `symbol` compile to the LLVM instruction `name` on two vectors."""
    apply = _instruction(_VECTOR, _VECTOR, _VECTOR)(
        lambda builder, a, b: getattr(builder, name)(a, b)
    )
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _VECTOR else None)


_overload_operator(operator.add, "fadd")
_overload_operator(operator.sub, "fsub")
_overload_operator(operator.mul, "fmul")
_overload_operator(operator.truediv, "fdiv")
