"""Whether a hyperplane separates two classes, with the evidence either way."""

from dataclasses import dataclass

import numpy as np

from cisim.aliases import Floats, Ints


@dataclass(frozen=True)
class Separation:
    margin: float | None
    """γ = min y·(u·x) for the best unit vector u found, each x having a 1 in front. None if there is no separator."""
    overlap: Ints | None
    """If there is no separator: a few samples whose two convex hulls already meet."""


def separate(X: Floats, y: Floats) -> Separation:
    """`y` is ±1."""
    # Whether a separator exists does not depend on units, so it is decided where rounding does least harm.
    low, span = X.min(axis=0), np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1.0)
    unit = _signed((X - low) / span, y)
    w, blend = _shortest(unit)
    if not (unit @ w > 0).all():
        return Separation(None, np.flatnonzero(blend > 1e-9 * blend.max()))
    signed = _signed(X, y)
    slopes = w[1:] / span
    candidates = [np.append(w[0] - slopes @ low, slopes), _shortest(signed / np.abs(signed).max())[0]]
    margins = [(signed @ u).min() / np.linalg.norm(u) for u in candidates if u.any()]
    return Separation(max(0.0, *map(float, margins)), None)


def _signed(X: Floats, y: Floats) -> Floats:
    return np.column_stack([y, X * y[:, None]])


def _shortest(Z: Floats) -> tuple[Floats, Floats]:
    """The direction of the shortest w with Z·w ≥ 1, and the rows' multipliers (Lawson and Hanson's least distance)."""
    from scipy.optimize import nnls

    goal = np.append(np.zeros(Z.shape[1]), 1.0)
    multipliers, _ = nnls(np.vstack([Z.T, np.ones(len(Z))]), goal, maxiter=30 * sum(Z.shape))
    return multipliers @ Z, multipliers
