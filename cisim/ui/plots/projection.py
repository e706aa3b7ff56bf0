"""Which two directions of the data the plane shows."""

import hashlib
from dataclasses import dataclass

import numpy as np

from cisim.aliases import Array, Floats
from cisim.data.dataset import Dataset
from cisim.data.scaling import Scaler
from cisim.ui.plots.marks import Window, padded

PRINCIPAL = "principal components"
MOST_SUMMARISED = 5_000


@dataclass(frozen=True)
class Projection:
    """xy = X·forward + shift, and a step in the plane is a step of `backward` in the data."""

    forward: Floats  # (features, 2)
    shift: Floats  # (2,)
    backward: Floats  # (2, features)
    centre: Floats
    """Maps are a slice through this point."""
    labels: tuple[str, str]
    home: Window
    pair: tuple[int, ...] = ()
    """The features along the axes: two, one, or none for principal components."""
    plots_target: bool = False
    """The vertical axis is the numeric target of a single feature."""

    def project(self, X: Floats) -> Floats:
        return X @ self.forward + self.shift

    def lift(self, xy: Floats, X: Floats | None = None) -> Floats:
        """The rows that lie at `xy` and are otherwise like `X`, or like the centre."""
        base = self.centre if X is None else X
        if not self.pair:
            return base + (xy - self.project(base)) @ self.backward
        rows = np.array(np.broadcast_to(base, (len(xy), len(self.centre))))
        rows[:, self.pair] = xy[:, : len(self.pair)]
        return rows

    def locate(self, data: Dataset, rows: Array | slice = slice(None)) -> Floats:
        """Where rows of the data are plotted."""
        xy = self.project(data.X[rows])
        if self.plots_target and data.y is not None:
            xy[:, 1] = data.y[rows]
        return xy


_recent: dict[object, Projection] = {}


def projection(data: Dataset, axes: object, regression: bool) -> Projection:
    """`axes` is a pair of feature numbers, `PRINCIPAL`, or None for the most telling pair.

    Painting keeps the data's extent, and with it the projection, so the picture does not turn under the brush.
    """
    key = (data.name, data.features, hashlib.sha1(data.extent.tobytes()).digest(), str(axes), regression)
    found = _recent.get(key)
    if found is None:
        if len(_recent) > 32:
            _recent.clear()
        found = _recent[key] = _fit(data, axes, regression)
    return found


def _fit(data: Dataset, axes: object, regression: bool) -> Projection:
    d = len(data.features)
    rows = slice(None, None, len(data) // MOST_SUMMARISED + 1)
    X = data.X[rows] if len(data) else data.extent[:, :d]
    centre = X.mean(axis=0)
    if axes == PRINCIPAL and d > 2 and len(X) > 2:
        scaler = Scaler.fit(X, "standard")
        _, strengths, directions = np.linalg.svd(scaler.scale(X), full_matrices=False)
        top = directions[:2] * np.sign(directions[[0, 1], np.abs(directions[:2]).argmax(axis=1)])[:, None]
        shares = strengths[:2] ** 2 / max((strengths**2).sum(), 1e-300)
        forward = (top / scaler.span).T
        xy = (X - centre) @ forward
        first, second = (f"component {i + 1} ({shares[i]:.0%} of the variance)" for i in (0, 1))
        home = (padded(xy[:, 0].min(), xy[:, 0].max()), padded(xy[:, 1].min(), xy[:, 1].max()))
        return Projection(forward, -centre @ forward, top * scaler.span, centre, (first, second), home)
    if d == 1:
        plots_target = regression and data.y is not None and data.y.ndim == 1 and data.numeric_target
        heights = np.array([-1.0, 1.0])
        if plots_target and data.y is not None:
            heights = data.extent[:, 1] if data.extent.shape[1] > 1 else np.array([data.y.min(), data.y.max()])
        home = (padded(*data.extent[:, 0]), padded(heights[0], heights[1], 0.12))
        labels = (data.features[0], data.target if plots_target else "")
        return Projection(np.eye(1, 2), np.zeros(2), np.eye(2, 1), centre, labels, home, (0,), plots_target)
    chosen = isinstance(axes, list | tuple) and len(set(map(str, axes))) == len(axes) == 2
    if chosen and isinstance(axes, list | tuple) and all(type(j) is int and 0 <= j < d for j in axes):
        i, j = axes
    else:
        i, j = _telling_pair(data, X, rows)
    backward = np.zeros((2, d))
    backward[[0, 1], [i, j]] = 1
    share = 0.3 if len(data) < 10 else 0.08
    low, high = data.extent
    home = (padded(low[i], high[i], share), padded(low[j], high[j], share))
    return Projection(backward.T, np.zeros(2), backward, centre, (data.features[i], data.features[j]), home, (i, j))


def _telling_pair(data: Dataset, X: Floats, rows: slice) -> tuple[int, int]:
    """The two features that say most about the target, taken one at a time."""
    if X.shape[1] == 2 or data.y is None or data.y.ndim > 1 or len(data) == 0:
        return 0, 1
    Z = Scaler.fit(X, "standard").scale(X)
    if data.has_classes:
        codes = data.codes[rows]
        sizes = np.maximum(np.bincount(codes), 1)
        told = np.array([(np.bincount(codes, column) ** 2 / sizes).sum() for column in Z.T])
    else:
        told = np.abs((data.y[rows] - data.y[rows].mean()) @ Z)
    # Two-valued features, such as one-hot ones, would pile the points on top of each other.
    spread = np.array([len(np.unique(column)) > 2 for column in X.T])
    i, j = sorted(np.lexsort((-told, ~spread))[:2].tolist())
    return i, j
