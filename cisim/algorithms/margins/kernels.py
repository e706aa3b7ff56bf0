"""Kernels K(x, z) = φ(x)·φ(z): scalar products in a space of features that is never built.

linear  x·z        polynomial  (γ x·z + r)ᵖ        rbf  exp(−γ‖x − z‖²)        sigmoid  tanh(γ x·z + r)
"""

from typing import NamedTuple

import numpy as np

from cisim.aliases import Floats
from cisim.maths.activations import exp, expm1
from cisim.maths.compiled import kernel as compiled

NAMES = ("linear", "polynomial", "rbf", "sigmoid")
LINEAR, POLYNOMIAL, RBF, SIGMOID = range(4)
BLOCK = 2**17
"""Kernel values worked out at a time: a megabyte, which stays in the processor's cache."""
NEGLIGIBLE = 300.0
"""e⁻³⁰⁰ stands in for anything smaller, because products that underflow are a hundred times slower."""


class Kernel(NamedTuple):
    kind: int
    gamma: float
    coef0: float
    degree: int


@compiled(fastmath={"contract"})
def finish(K: Kernel, values: Floats) -> None:
    """Turn squared distances (rbf) or scalar products (the others) into values of K, in place."""
    if K.kind == RBF:
        for t in range(len(values)):
            values[t] = exp(-min(K.gamma * values[t], NEGLIGIBLE))
    elif K.kind == POLYNOMIAL:
        for t in range(len(values)):
            values[t] = (K.gamma * values[t] + K.coef0) ** K.degree
    elif K.kind == SIGMOID:
        for t in range(len(values)):
            grown = expm1(2 * (K.gamma * values[t] + K.coef0))
            values[t] = grown / (grown + 2)


@compiled(fastmath={"contract"})
def fill_row(K: Kernel, x: Floats, columns: Floats, row: Floats) -> None:
    """row[t] ← K(x, column t)."""
    for t in range(len(row)):
        row[t] = 0.0
    for feature in range(len(x)):
        value, others = x[feature], columns[feature]
        if K.kind == RBF:
            for t in range(len(row)):
                row[t] += (value - others[t]) * (value - others[t])
        else:
            for t in range(len(row)):
                row[t] += value * others[t]
    finish(K, row)


@compiled
def _fill_rows(K: Kernel, X: Floats, columns: Floats, rows: Floats) -> None:
    for s in range(len(X)):
        fill_row(K, X[s], columns, rows[s])


def gram(K: Kernel, X: Floats, Z: Floats) -> Floats:
    """K(x, z), with a row for each x and a column for each z."""
    rows = np.empty((len(X), len(Z)))
    _fill_rows(K, np.ascontiguousarray(X), Z.T.copy(), rows)
    return rows


def diagonal(K: Kernel, X: Floats) -> Floats:
    """K(x, x) for each row."""
    values = np.zeros(len(X)) if K.kind == RBF else np.einsum("ij,ij->i", X, X)
    finish(K, values)
    return values


def expand(K: Kernel, centres: Floats, weights: Floats, Z: Floats) -> Floats:
    """Σₛ weights[m, s]·K(centre s, z), with a row for each m and a column for each z."""
    with np.errstate(all="ignore"):  # A polynomial overflows far from the data, where only its sign matters.
        if K.kind == LINEAR:
            return np.nan_to_num((weights @ centres) @ Z.T)
        sums, size = np.empty((len(weights), len(Z))), max(64, BLOCK // max(centres.shape[0], centres.shape[1]))
        for start in range(0, len(Z), size):
            sums[:, start : start + size] = weights @ gram(K, centres, Z[start : start + size])
        return np.nan_to_num(sums)


def expand_on_grid(
    K: Kernel, centres: Floats, weights: Floats, through: Floats, pair: tuple[int, ...], x: Floats, y: Floats
) -> Floats:
    """`expand` where two features run over `x` and `y` and the rest are those of `through`: (m, len(y), len(x)).

    A Gaussian is a product of one Gaussian per axis, so a map of r × c points needs r + c exponentials per centre,
    not r·c, and then one matrix product.
    """
    if K.kind != RBF:
        Z = np.tile(through, (len(y) * len(x), 1))
        Z[:, pair[0]], Z[:, pair[1]] = np.tile(x, len(y)), np.repeat(y, len(x))
        return expand(K, centres, weights, Z).reshape(-1, len(y), len(x))
    across, up = gram(K, centres[:, pair[:1]], x[:, None]), gram(K, centres[:, pair[1:]], y[:, None])
    hidden = gram(K, np.delete(through, pair)[None], np.delete(centres, pair, axis=1))[0]
    sums = np.empty((len(weights), len(y), len(x)))
    for m, row in enumerate(weights * hidden):
        used = np.flatnonzero(np.abs(row) > 1e-40)
        np.matmul((up[used] * row[used, None]).T, across[used], out=sums[m])
    return sums
