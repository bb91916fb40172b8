"""The one matrix product behind every convolution and gradient, generated as LLVM.

    out[m, :width] = max(floor, start[m] + sum over k of left[m, columns[k]] * right[k])

A matrix is a flat array and the offset of each row, so rows may overlap, repeat or be scattered.
With a row for each cell and a column for each (tap, channel), the product is a convolution. With
the two swapped it is that convolution's weight gradient. `left` sets the number of rows.

Loads bound the speed, so each value of `left` is used for two vectors:

- `multiply` takes two vectors of each row at a time, and `width` is a multiple of both.
- `multiply_pairs` takes one vector, and two neighbouring floats of `left` for each column. A row
  of `right` interleaves their weights, so it is twice as wide.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from syntaxlab.models.nca.kernel import vector
from syntaxlab.models.nca.kernel.vector import LANES, Builder

RELU, LINEAR = 0.0, float("-inf")
_TILE = 8 if LANES == 16 else 6  # rows held in registers; AVX-512 has twice as many
_OFFSETS = types.int64[::1]
_ROWS = types.Tuple([types.float32[::1], _OFFSETS])
_SIGNATURE = types.void(_ROWS, _ROWS, _ROWS, _OFFSETS, _ROWS, types.int64, types.float32)
_int = ir.IntType(64)


class _Matrix:
    def __init__(self, context: Any, builder: Builder, value: Any) -> None:
        self.builder = builder
        self.data, self.rows = (
            context.make_array(kind)(context, builder, part)
            for kind, part in zip(_ROWS, cgutils.unpack_tuple(builder, value), strict=True)
        )

    def row(self, index: Any) -> Any:
        offset = self.builder.load(self.builder.gep(self.rows.data, [index]))
        return self.builder.gep(self.data.data, [offset])


def _product(paired: bool) -> Any:
    def generate(context: Any, builder: Builder, _signature: Any, values: Any) -> Any:
        out, start, left, right = (_Matrix(context, builder, values[k]) for k in (0, 1, 2, 4))
        columns = context.make_array(_OFFSETS)(context, builder, values[3])
        width, floor = values[5], vector.emit_splat(builder, values[6])
        take = vector.emit_broadcast_pair if paired else vector.emit_broadcast
        sums = [[cgutils.alloca_once(builder, vector.FLOATS) for _ in "ab"] for _ in range(_TILE)]
        last = builder.sub(left.rows.nitems, _int(1))

        def halves(at: Any) -> list[Any]:
            return [at, builder.add(at, _int(LANES))]

        def accumulate(rows: list[Any], n: Any) -> None:
            bases = [left.row(m) for m in rows]
            for total in sums:
                for half in total:
                    builder.store(ir.Constant(vector.FLOATS, None), half)
            with cgutils.for_range(builder, columns.nitems) as k:
                # An empty barrier, or LLVM interleaves iterations and runs out of registers.
                builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
                column, row = builder.load(builder.gep(columns.data, [k.index])), right.row(k.index)
                weights = [vector.emit_load(builder, row, at) for at in halves(n)]
                for base, total in zip(bases, sums, strict=True):
                    value = take(builder, base, column)
                    for half, weight in zip(total, weights, strict=True):
                        builder.store(
                            vector.emit_fma(builder, value, weight, builder.load(half)), half
                        )

        def finish(rows: list[Any], n: Any) -> None:
            results = []  # all are read before any is written, as `out` may be `start`
            for m, total in zip(rows, sums, strict=True):
                parts = [builder.load(half) for half in total]
                if paired:
                    parts = [vector.emit_pair_sums(builder, *parts)]
                for at, part in zip(halves(n), parts, strict=False):
                    value = builder.fadd(part, vector.emit_load(builder, start.row(m), at))
                    results.append((out.row(m), at, vector.emit_at_least(builder, value, floor)))
            for result in results:
                vector.emit_store(builder, *result)

        with cgutils.for_range_slice(builder, _int(0), left.rows.nitems, _int(_TILE)) as (top, _):
            rows = [builder.add(top, _int(m)) for m in range(_TILE)]
            rows = [builder.select(builder.icmp_signed("<", m, last), m, last) for m in rows]
            step = _int(LANES if paired else 2 * LANES)
            with cgutils.for_range_slice(builder, _int(0), width, step) as (n, _):
                accumulate(rows, builder.add(n, n) if paired else n)
                finish(rows, n)
        return context.get_dummy_value()

    return intrinsic(
        lambda _, out, start, left, columns, right, width, floor: (_SIGNATURE, generate)
    )


multiply, multiply_pairs = _product(paired=False), _product(paired=True)
