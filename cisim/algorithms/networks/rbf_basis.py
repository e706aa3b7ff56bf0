"""The hidden layer of an RBF network: radial functions of r = ‖x − t‖, their width, and their gradients."""

import numpy as np

from cisim.aliases import Floats
from cisim.maths.activations import exp
from cisim.maths.compiled import kernel

BASES = ("gaussian", "multiquadric", "inverse")
GAUSSIAN, MULTIQUADRIC, INVERSE = range(3)
NARROWEST, WIDEST = 1e-100, 1e110


@kernel
def design(columns: Floats, centres: Floats, basis: int, sigma: float, bias: float) -> Floats:
    """Φᵀ, (1 + centres, points): a row of `bias`, then each centre's φ. `columns` is Xᵀ, so that loops run along it."""
    features, n = columns.shape
    phi = np.zeros((1 + len(centres), n))
    for i in range(n):
        phi[0, i] = bias
    scale = -0.5 / sigma**2
    for j in range(len(centres)):
        row = phi[1 + j]
        for f in range(features):
            x, t = columns[f], centres[j, f]
            for i in range(n):
                row[i] += (x[i] - t) ** 2
        if basis == GAUSSIAN:
            for i in range(n):
                # A tail of 1e-300 in place of 0 would invite a weight of 1e300.
                value = exp(row[i] * scale)
                row[i] = value if value > 1e-30 else 0.0
        elif basis == MULTIQUADRIC:
            for i in range(n):
                row[i] = np.sqrt(min(row[i], 1e240) + sigma**2)
        else:
            for i in range(n):
                row[i] = 1 / np.sqrt(row[i] + sigma**2)
    return phi


def largest_distance(points: Floats) -> float:
    """d_max. Measuring from one of the points keeps the digits that a far-off origin would cost."""
    shifted = points - points[0]
    squares = (shifted**2).sum(axis=1)
    return float(np.sqrt(max((squares[:, None] + squares - 2 * shifted @ shifted.T).max(), 0)))


def centre_gradient(X: Floats, centres: Floats, basis: int, sigma: float, phi: Floats, delta: Floats) -> Floats:
    """∂E/∂tⱼ = Σᵢ δᵢⱼ·gᵢⱼ·(xᵢ − tⱼ), where δ = ∂E/∂φ, and g = −φ′(r)/r is φ/σ², −1/φ or φ³."""
    g = phi / sigma**2 if basis == GAUSSIAN else -1 / phi if basis == MULTIQUADRIC else phi**3
    pull = delta * g
    return pull.T @ (X - X[0]) - pull.sum(axis=0)[:, None] * (centres - X[0])
