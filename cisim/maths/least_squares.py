"""The one least-squares routine: normal equations, output layers and consequents all go through it."""

from dataclasses import dataclass

import numpy as np

from cisim.aliases import Floats


@dataclass(frozen=True)
class Solution:
    weights: Floats
    rank: int
    """Below the number of columns, the matrix is singular and this is one of many equally good solutions."""
    condition: float
    """The ratio of the largest singular value to the smallest one kept, after columns are brought to one length."""


def least_squares(A: Floats, b: Floats, penalty: Floats | float = 0.0) -> Solution:
    """The w that minimises ‖A·w − b‖² + Σ penaltyⱼ·wⱼ², by the pseudo-inverse. `b` may have several columns."""
    roots = np.sqrt(np.broadcast_to(penalty, A.shape[1]))
    if roots.any():
        A, b = np.vstack([A, np.diag(roots)]), np.concatenate([b, np.zeros((len(roots), *b.shape[1:]))])
    # Without this a column in other units, 1e12 beside 1, would be mistaken for a singular matrix.
    lengths = np.linalg.norm(A, axis=0)
    lengths[lengths == 0] = 1.0
    w, _, rank, singular = np.linalg.lstsq(A / lengths, b)
    return Solution(
        np.ascontiguousarray((w.T / lengths).T), int(rank), float(singular[0] / singular[rank - 1]) if rank else 1.0
    )
