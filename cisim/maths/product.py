"""The matrix product, for use inside kernels.

A network multiplies small matrices millions of times. At those sizes BLAS spends longer preparing than multiplying,
and at larger ones it starts threads that compete with the window. Here each entry is summed in one fixed order, so
a row's result does not depend on the rows beside it.
"""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic

from cisim.aliases import Floats
from cisim.maths.compiled import kernel

ROWS = 4


def _tile(columns: int) -> Any:
    """A function `(A, B, C, i, j)` that computes ROWS × `columns` entries of C = A·B, from (i, j) on.

    numba has no vector type with which to keep those sums in registers, so this writes the loop in LLVM's terms:

        for k:  for each row r:  sums[r] += A[i + r, k] · B[k, j : j + columns]
    """
    vector = ir.VectorType(ir.DoubleType(), columns)
    zeros = ir.Constant(vector, None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds, (i, j) = signature.args, arguments[3:]
        A, B, C = ((kinds[n], context.make_array(kinds[n])(context, builder, arguments[n])) for n in range(3))
        height, depth = cgutils.unpack_tuple(builder, A[1].shape)

        def entry(matrix: Any, row: Any, column: Any, kind: Any) -> Any:
            pointer = cgutils.get_item_pointer(context, builder, *matrix, [row, column])
            return builder.bitcast(pointer, kind.as_pointer())

        # Rows past the end repeat the last one, which gets the same values again.
        last = builder.sub(height, i.type(1))
        rows = [builder.add(i, i.type(r)) for r in range(ROWS)]
        rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
        sums = [cgutils.alloca_once_value(builder, zeros) for _ in rows]
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{columns}f64"
        )
        everywhere = ir.Constant(ir.VectorType(ir.IntType(32), columns), None)
        with cgutils.for_range(builder, depth) as loop:
            b = builder.load(entry(B, loop.index, j, vector), align=8)
            for row, total in zip(rows, sums, strict=True):
                a = builder.load(entry(A, row, loop.index, ir.DoubleType()))
                spread = builder.shuffle_vector(builder.insert_element(zeros, a, ir.IntType(32)(0)), zeros, everywhere)
                builder.store(builder.call(multiply_add, [spread, b, builder.load(total)]), total)
        for row, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), entry(C, row, j, vector), align=8)

    @intrinsic
    def tile(_context: Any, A: Any, B: Any, C: Any, i: Any, j: Any) -> Any:
        if B.layout == C.layout == "C" and A.dtype == B.dtype == C.dtype == types.float64:
            return types.void(A, B, C, types.intp, types.intp), generate
        return None

    return tile


_tile8, _tile4, _tile2, _tile1 = (_tile(columns) for columns in (8, 4, 2, 1))


@kernel
def multiply(A: Floats, B: Floats, C: Floats) -> None:
    """C ← A·B. The shapes are not checked. A may be a transposed view; B and C must be C-contiguous."""
    j = 0
    while j < C.shape[1]:
        left = C.shape[1] - j
        columns = 8 if left >= 8 else 4 if left >= 4 else 2 if left >= 2 else 1
        for i in range(0, len(C), ROWS):
            if columns == 8:
                _tile8(A, B, C, i, j)
            elif columns == 4:
                _tile4(A, B, C, i, j)
            elif columns == 2:
                _tile2(A, B, C, i, j)
            else:
                _tile1(A, B, C, i, j)
        j += columns


@kernel
def transposed(A: Floats) -> Floats:
    """Aᵀ as a C-contiguous copy."""
    copy = np.empty((A.shape[1], A.shape[0]))
    for j in range(A.shape[1]):
        for i in range(A.shape[0]):
            copy[j, i] = A[i, j]
    return copy
