"""Membership functions: the grade μ(x), from 0 to 1, with which x belongs to a fuzzy set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cisim.aliases import Floats


def trapezoid(x: Floats, a: float, b: float, c: float, d: float) -> Floats:
    """Rises from a to b, is 1 from b to c, and falls from c to d. A vertical side belongs to the top."""
    rising = (np.clip(x, a, b) - a) / (b - a) if a < b else np.where(x >= a, 1.0, 0.0)
    falling = (d - np.clip(x, c, d)) / (d - c) if c < d else np.where(x <= d, 1.0, 0.0)
    return np.minimum(rising, falling)


def triangle(x: Floats, a: float, b: float, c: float) -> Floats:
    """Rises from a to its peak at b, and falls to c."""
    return trapezoid(x, a, b, b, c)


def polyline(x: Floats, *corners: float) -> Floats:
    """Straight lines through x₁, μ₁, x₂, μ₂, …, with the end grades holding beyond the ends."""
    return np.clip(np.interp(x, corners[::2], corners[1::2]), 0, 1)


def gaussian(x: Floats, sigma: float, c: float) -> Floats:
    """exp(−(x − c)² / 2σ²)."""
    with np.errstate(over="ignore"):  # Far from c, infinity gives the right grade: 0.
        return np.exp(-0.5 * ((x - c) / sigma) ** 2)


def bell(x: Floats, a: float, b: float, c: float) -> Floats:
    """1 / (1 + |(x − c) / a|²ᵇ): half-width a, steepness b, centre c."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.abs((x - c) / a) ** (2 * b))


def sigmoid(x: Floats, a: float, c: float) -> Floats:
    """1 / (1 + exp(−a·(x − c))): it passes 0.5 at c, and falls if a is negative."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-a * (x - c)))


@dataclass(frozen=True)
class Shape:
    grade: Callable[..., Floats]
    needs: str
    """What its parameters must be, in words."""
    accepts: Callable[[Sequence[float]], bool]
    corners: Callable[[Sequence[float]], Sequence[float]]
    """The values of x that a drawing must not skip."""


def _ordered(p: Sequence[float]) -> bool:
    return all(a <= b for a, b in pairwise(p))


def _is_polyline(p: Sequence[float]) -> bool:
    pairs = len(p) >= 2 and len(p) % 2 == 0
    return pairs and all(a < b for a, b in pairwise(p[::2])) and all(0 <= grade <= 1 for grade in p[1::2])


SHAPES = {
    "triangle": Shape(triangle, "a ≤ b ≤ c", lambda p: len(p) == 3 and _ordered(p), lambda p: p),
    "trapezoid": Shape(trapezoid, "a ≤ b ≤ c ≤ d", lambda p: len(p) == 4 and _ordered(p), lambda p: p),
    "polyline": Shape(polyline, "x₁, μ₁, x₂, μ₂, … with x rising and μ in [0, 1]", _is_polyline, lambda p: p[::2]),
    "gaussian": Shape(gaussian, "σ > 0 and a centre", lambda p: len(p) == 2 and p[0] > 0, lambda p: p[1:]),
    "bell": Shape(bell, "a > 0, b > 0 and a centre", lambda p: len(p) == 3 and min(p[:2]) > 0, lambda p: p[2:]),
    "sigmoid": Shape(sigmoid, "a slope and a centre", lambda p: len(p) == 2, lambda p: p[1:]),
}


def outline(shape: str, parameters: Sequence[float], low: float, high: float, points: int = 61) -> Floats:
    """Values of x in [low, high] at which to draw a set, so that its corners and vertical sides stay sharp."""
    corners = np.array(SHAPES[shape].corners(parameters))
    beside = [np.nextafter(corners, -np.inf), corners, np.nextafter(corners, np.inf)]
    return np.unique(np.clip(np.concatenate([np.linspace(low, high, points), *beside]), low, high))
