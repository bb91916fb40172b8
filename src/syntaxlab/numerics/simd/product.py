"""The one matrix product behind every convolution and gradient, generated as LLVM.

    out[m, :width] = max(floor, start[m] + sum over k of left[m, columns[k]] * right[k])

A matrix is a flat array and the offset of each row, so rows may overlap, repeat or be scattered.
With a row for each cell and a column for each (tap, channel), the product is a convolution. With
the two swapped it is that convolution's weight gradient. `left` sets the number of rows.
`start` may be None or a pair of matrices to add up. `floor` may be None, and zero is a ReLU.

Loads bound the speed, so each value of `left` is used for two vectors:

- `multiply` takes two vectors of each row at a time, and `width` is a multiple of both.
- `multiply_pairs` takes one vector, and two neighbouring floats of `left` for each column. A row
  of `right` interleaves their weights, so it is twice as wide.
"""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from syntaxlab.numerics.simd import vector
from syntaxlab.numerics.simd.vector import LANES, Builder

_TILE = 8 if LANES == 16 else 6  # rows held in registers; AVX-512 has twice as many
_TAIL = 4  # a smaller tile, for the last few rows
_OFFSETS = types.int64[::1]
_ROWS = types.Tuple([types.float32[::1], _OFFSETS])
_int = ir.IntType(64)


class _Matrix:
    """A matrix in the generated code: a flat array and the offset of each row."""

    def __init__(self, context: Any, builder: Builder, value: Any) -> None:
        self.builder = builder
        self.data, self.rows = (
            context.make_array(kind)(context, builder, part)
            for kind, part in zip(_ROWS, cgutils.unpack_tuple(builder, value), strict=True)
        )

    def row(self, index: Any) -> Any:
        """Emit code that gives a pointer to the row of this index."""
        offset = self.builder.load(self.builder.gep(self.rows.data, [index]))
        return self.builder.gep(self.data.data, [offset])


class _Product:
    """The generator of the LLVM code for one matrix product.

    It works in tiles. A tile is a few rows, two vectors wide, whose sums are held in registers.
    """

    def __init__(
        self, paired: bool, context: Any, builder: Builder, signature: Any, values: Any
    ) -> None:
        out, start, left, columns, right, self.width, floor = values
        _, start_type, *_, floor_type = signature.args
        self.paired, self.builder = paired, builder
        self.out, self.left, self.right = (_Matrix(context, builder, m) for m in (out, left, right))
        self.columns = context.make_array(_OFFSETS)(context, builder, columns)
        starts = {types.none: [], _ROWS: [start]}.get(start_type)
        starts = cgutils.unpack_tuple(builder, start) if starts is None else starts
        self.starts = [_Matrix(context, builder, matrix) for matrix in starts]
        self.floor = None if floor_type == types.none else vector.emit_splat(builder, floor)

    def emit(self) -> None:
        """Emit the whole product: a loop over full tiles, then a smaller tile for any rows left."""
        builder, count = self.builder, self.left.rows.nitems
        whole = builder.sdiv(builder.add(count, _int(_TILE - _TAIL - 1)), _int(_TILE))
        rest = builder.mul(whole, _int(_TILE))
        with cgutils.for_range_slice(builder, _int(0), rest, _int(_TILE)) as (top, _):
            self._emit_rows(top, _TILE)
        with builder.if_then(builder.icmp_signed("<", rest, count)):
            self._emit_rows(rest, _TAIL)

    def _emit_rows(self, top: Any, size: int) -> None:
        """Emit code for `size` rows of the matrix product, from row `top`, across the whole width.

        Rows beyond the end of the matrix are replaced by its last row, which is computed again.
        """
        builder = self.builder
        last = builder.sub(self.left.rows.nitems, _int(1))
        rows = [builder.add(top, _int(m)) for m in range(size)]
        rows = [builder.select(builder.icmp_signed("<", m, last), m, last) for m in rows]
        step = _int(LANES if self.paired else 2 * LANES)
        with cgutils.for_range_slice(builder, _int(0), self.width, step) as (n, _):
            self._finish(rows, n, self._accumulate(rows, builder.add(n, n) if self.paired else n))

    def _halves(self, at: Any) -> list[Any]:
        """Return the offsets of two consecutive SIMD vectors, the first of which starts at `at`."""
        return [at, self.builder.add(at, _int(LANES))]

    def _accumulate(self, rows: list[Any], n: Any) -> list[list[Any]]:
        """Emit the matrix product's inner loop for `rows`, at offset `n` in the right matrix.

        Return two SIMD vectors of sums for each row.
        """
        builder, zero = self.builder, ir.Constant(vector.FLOATS, None)
        take = vector.emit_broadcast_pair if self.paired else vector.emit_broadcast
        bases = [self.left.row(m) for m in rows]
        sums = [[cgutils.alloca_once_value(builder, zero) for _ in range(2)] for _ in rows]
        with cgutils.for_range(builder, self.columns.nitems) as k:
            # An empty barrier, or LLVM interleaves iterations and runs out of registers.
            builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
            column = builder.load(builder.gep(self.columns.data, [k.index]))
            row = self.right.row(k.index)
            weights = [vector.emit_load(builder, row, at) for at in self._halves(n)]
            for base, total in zip(bases, sums, strict=True):
                value = take(builder, base, column)
                for half, weight in zip(total, weights, strict=True):
                    builder.store(vector.emit_fma(builder, value, weight, builder.load(half)), half)
        return [[builder.load(half) for half in total] for total in sums]

    def _finish(self, rows: list[Any], n: Any, sums: list[list[Any]]) -> None:
        """Emit code that stores the product's `sums` in these `rows` of the output, at column `n`.

        It first adds any bias matrices, and clamps the result from below if the product has a
        floor.
        """
        builder = self.builder
        results = []  # all are read before any is written, as `out` may be `start`
        for m, halves in zip(rows, sums, strict=True):
            values = [vector.emit_pair_sums(builder, *halves)] if self.paired else halves
            for at, value in zip(self._halves(n), values, strict=False):
                if terms := [vector.emit_load(builder, s.row(m), at) for s in self.starts]:
                    value = builder.fadd(value, functools.reduce(builder.fadd, terms))
                if self.floor:
                    value = vector.emit_at_least(builder, value, self.floor)
                results.append((self.out.row(m), at, value))
        for result in results:
            vector.emit_store(builder, *result)


def _product(paired: bool) -> Any:
    """Build a Numba intrinsic that multiplies two matrices, with an optional bias and ReLU.

    If `paired`, it reads two adjacent floats of the left matrix at a time, and expects their
    weights to be interleaved in the right matrix.
    """

    def generate(context: Any, builder: Builder, signature: Any, values: Any) -> Any:
        _Product(paired, context, builder, signature, values).emit()
        return context.get_dummy_value()

    def typed(start: Any, floor: Any) -> Any:
        if start != types.none:
            start = types.UniTuple(_ROWS, 2) if isinstance(start[0], types.BaseTuple) else _ROWS
        floor = floor if floor == types.none else types.float32
        return types.void(_ROWS, start, _ROWS, _OFFSETS, _ROWS, types.int64, floor), generate

    return intrinsic(lambda _, out, start, left, columns, right, width, floor: typed(start, floor))


multiply, multiply_pairs = _product(paired=False), _product(paired=True)
