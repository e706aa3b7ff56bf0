"""Small plots of fuzzy sets, many of which share one `Diagram`."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from cisim.aliases import Floats
from cisim.core.explanation import num
from cisim.maths.membership import SHAPES, outline
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Area, Line, Mark, Segments, Text


@lru_cache(maxsize=512)
def traced(shape: str, parameters: tuple[float, ...], low: float, high: float) -> tuple[Floats, Floats]:
    """Points x and grades μ(x) that draw a set. They are shared: do not change them."""
    x = outline(shape, parameters, low, high)
    return x, SHAPES[shape].grade(x, *parameters)


def clipped(x: Floats, mu: Floats, level: float) -> tuple[Floats, Floats]:
    """min(level, μ), with a corner wherever the set crosses the level."""
    k = np.flatnonzero((mu[:-1] < level) != (mu[1:] < level))
    crossings = x[k] + (x[k + 1] - x[k]) * ((level - mu[k]) / (mu[k + 1] - mu[k]))
    return np.insert(x, k + 1, crossings), np.insert(np.minimum(mu, level), k + 1, level)


def beneath(x: Floats, mu: Floats) -> tuple[Floats, Floats]:
    """The polygon between a set and the axis."""
    return np.concatenate([x[:1], x, x[-1:]]), np.concatenate([[0], mu, [0]])


def rounded(value: float, low: float, high: float) -> float:
    """A dragged value, kept in range and cut to the digits that a student would type."""
    digits = -int(np.floor(np.log10((high - low) / 100)))
    return min(max(round(float(value), digits), low), high) + 0.0


@dataclass(frozen=True)
class Cell:
    """A rectangle of pixels that shows values from `low` to `high` against grades from 0 to `ceiling`."""

    left: float
    top: float
    right: float
    bottom: float
    low: float
    high: float
    ceiling: float = 1.0

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def x(self, value: float) -> float:
        return self.left + self.width * (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)

    def y(self, grade: float) -> float:
        return self.bottom - (self.bottom - self.top) * grade / self.ceiling

    def value(self, x: float) -> float:
        """The value under a pixel."""
        return rounded(self.low + (self.high - self.low) * (x - self.left) / self.width, self.low, self.high)

    def xy(self, values: ArrayLike, grades: ArrayLike) -> Floats:
        points = np.empty((np.size(values), 2))
        points[:, 0] = self.left + self.width * np.subtract(values, self.low) / (self.high - self.low)
        points[:, 1] = self.bottom - (self.bottom - self.top) * np.divide(grades, self.ceiling)
        return points

    def curve(self, x: Floats, mu: Floats, colour: Colour, width: float = 1.6, alpha: float = 1.0) -> Line:
        return Line(self.xy(x, mu), width, colour=colour, alpha=alpha)

    def fill(self, x: Floats, mu: Floats, colour: Colour, alpha: float) -> Area:
        return Area(self.xy(*beneath(x, mu)), colour=colour, alpha=alpha)

    def axis(self) -> Segments:
        return Segments([self.left, self.bottom, self.right, self.bottom], colour="faint")

    def ends(self, drop: float = 2) -> list[Mark]:
        """The range, written under the two ends."""
        return [
            Text(self.left, self.bottom + drop, num(self.low, 3), (0, 0), size=10, colour="muted"),
            Text(self.right, self.bottom + drop, num(self.high, 3), (1, 0), size=10, colour="muted"),
        ]
