"""Where a linear function of the features is zero, positive and negative on the plane."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cisim.aliases import Floats
from cisim.ui.plots.plane import Plane


@dataclass(frozen=True)
class HalfPlane:
    plane: Plane
    weights: Floats
    """Bias first, in the data's units."""
    corners: Floats
    values: Floats
    """The function at the window's four corners."""

    @classmethod
    def on(cls, plane: Plane, weights: Floats) -> "HalfPlane":
        (left, right), (bottom, top) = plane.window
        corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
        return cls(plane, weights, corners, weights[0] + plane.lift(corners) @ weights[1:])

    def _crossing(self, i: int) -> list[Floats]:
        """Where the line crosses the window's edge from corner i to the next, if it does."""
        a, b = self.values[i], self.values[(i + 1) % 4]
        if (a > 0) == (b > 0):
            return []
        return [self.corners[i] + a / (a - b) * (self.corners[(i + 1) % 4] - self.corners[i])]

    def ends(self) -> Floats:
        """The line's two ends, or none if it is out of sight."""
        return np.array([point for i in range(4) for point in self._crossing(i)]).reshape(-1, 2)

    def region(self, sign: int) -> Floats:
        """The polygon in which the function has that sign."""
        points = []
        for i in range(4):
            points += [self.corners[i]] * bool(sign * self.values[i] > 0) + self._crossing(i)
        return np.array(points).reshape(-1, 2)

    def along(self, shares: Sequence[float]) -> Floats:
        start, end = self.ends()
        return start + np.outer(shares, end - start)

    def _gradient(self) -> Floats:
        return self.plane.projection.backward @ self.weights[1:]

    def normal(self, pixels: float) -> tuple[Floats, Floats]:
        """An arrow from the middle of the line to its positive side, at a right angle on the screen."""
        unit = (self.corners[2] - self.corners[0]) / self.plane.size
        direction = self._gradient() * unit
        foot = self.along([0.5])[0]
        return foot, foot + pixels * unit * direction / (np.hypot(*direction) or 1)

    def nearest(self, point: Floats) -> Floats:
        gradient = self._gradient() / np.hypot(*self._gradient())
        nearest: Floats = point - (point - self.ends()[0]) @ gradient * gradient
        return nearest

    def through(self, pivot: Floats, point: Floats) -> Floats:
        """Weights whose line passes through both points, with the same steepness and the same side positive."""
        normal, old = np.array([pivot[1] - point[1], point[0] - pivot[0]]), self._gradient()
        if not normal.any():
            return self.weights
        weights = self.weights.copy()
        normal *= np.copysign(np.hypot(*old) / np.hypot(*normal), normal @ old)
        weights[1:][list(self.plane.projection.pair)] = normal
        weights[0] = -(self.plane.lift(pivot) @ weights[1:])[0]
        return weights
