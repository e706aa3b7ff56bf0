"""Synthetic data. Each generator makes `size` points with noise of deviation `noise` from a random generator."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator as Random

from cisim.aliases import Array, Floats
from cisim.errors import Problem

Sample = tuple[Floats, Array]


@dataclass(frozen=True)
class Generator:
    title: str
    make: Callable[[int, float, Random], Sample]
    size: int
    noise: float
    classes: bool = True


def _letters(codes: Array) -> Array:
    return np.array(list("ABCDEFGH"))[codes.astype(int)]


def _blobs(centres: list[tuple[float, float]], size: int, noise: float, random: Random) -> Sample:
    codes = np.arange(size) % len(centres)
    return np.array(centres)[codes] + random.normal(0, noise, (size, 2)), _letters(codes)


def _gate(rule: Callable[[Array], Array], inputs: int, size: int, noise: float, random: Random) -> Sample:
    """The rows of a truth table, repeated until there are `size` of them."""
    rows = (np.arange(size)[:, None] >> np.arange(inputs)[::-1]) & 1
    return rows + random.normal(0, noise, rows.shape), rule(rows).astype(np.int64)


def _odd(rows: Array) -> Array:
    return rows.sum(axis=1) % 2


def _parity(size: int, noise: float, random: Random) -> Sample:
    inputs = size.bit_length() - 1
    if size != 1 << inputs or not 2 <= inputs <= 16:
        raise Problem("The size of parity is 2ⁿ for n bits, from 4 to 65,536: try 8 or 16.")
    return _gate(_odd, inputs, size, noise, random)


def _polar(radius: Array, angle: Array) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _circles(size: int, noise: float, random: Random) -> Sample:
    codes = np.arange(size) % 2
    points = _polar(0.45 + 0.55 * codes, random.uniform(0, 2 * np.pi, size))
    return points + random.normal(0, noise, (size, 2)), _letters(codes)


def _moons(size: int, noise: float, random: Random) -> Sample:
    codes = np.arange(size) % 2
    points = _polar(1 - 2 * codes, random.uniform(0, np.pi, size)) + np.outer(codes, [1, 0.5])
    return points + random.normal(0, noise, (size, 2)), _letters(codes)


def _spirals(size: int, noise: float, random: Random) -> Sample:
    codes = np.arange(size) % 2
    along = np.sqrt(np.linspace(0.01, 1, size))  # The root spaces the points evenly along an arm.
    points = _polar(along, 3.2 * np.pi * along + np.pi * codes)
    return points + random.normal(0, noise, (size, 2)), _letters(codes)


def _square(rule: Callable[[Floats], Array], size: int, noise: float, random: Random) -> Sample:
    """Points spread over the unit square. Noise blurs the labels, so the points stay inside."""
    points = random.uniform(0, 1, (size, 2))
    return points, _letters(rule(points + random.normal(0, noise, (size, 2))))


def _curve(f: Callable[[Floats], Floats], low: float, high: float, size: int, noise: float, random: Random) -> Sample:
    x = random.uniform(low, high, size)
    return x[:, None], f(x) + random.normal(0, noise, size)


def _hill(size: int, noise: float, random: Random) -> Sample:
    points = random.uniform(-2, 2, (size, 2))
    return points, 2 * points[:, 0] * np.exp(-(points**2).sum(axis=1)) + random.normal(0, noise, size)


GENERATORS = {
    "two-blobs": Generator("Two blobs", partial(_blobs, [(1.0, 2.6), (3.6, 0.6)]), 60, 0.6),
    "blobs": Generator("Three blobs", partial(_blobs, [(-2.6, -1.2), (0.0, 2.2), (2.8, -0.8)]), 150, 0.8),
    "five-blobs": Generator(
        "Five blobs", partial(_blobs, [(-4, -2), (-3, 2.4), (0, 0), (3.2, 2.6), (4.2, -1.8)]), 250, 0.85
    ),
    "and": Generator("AND", partial(_gate, lambda rows: rows.min(axis=1), 2), 4, 0),
    "or": Generator("OR", partial(_gate, lambda rows: rows.max(axis=1), 2), 4, 0),
    "xor": Generator("XOR", partial(_gate, _odd, 2), 4, 0),
    "parity": Generator("Parity", _parity, 8, 0),
    "circles": Generator("Circles", _circles, 200, 0.08),
    "moons": Generator("Moons", _moons, 200, 0.12),
    "spirals": Generator("Two spirals", _spirals, 300, 0.02),
    "checkerboard": Generator("Checkerboard", partial(_square, lambda p: np.floor(4 * p).sum(axis=1) % 2), 500, 0),
    "circle-in-square": Generator(
        "Circle in the square", partial(_square, lambda p: ((p - 0.5) ** 2).sum(axis=1) > 0.5 / np.pi), 200, 0
    ),
    "line": Generator("Line", partial(_curve, lambda x: 1 + 0.5 * x, 0, 10), 60, 0.4, classes=False),
    "parabola": Generator("Parabola", partial(_curve, lambda x: x**2 - x - 2, -3, 3), 80, 0.6, classes=False),
    "quartic": Generator("Quartic", partial(_curve, lambda x: x**4 + x**3 + x**2 + x, -1, 1), 50, 0, classes=False),
    "sine": Generator("Sine", partial(_curve, np.sin, 0, 2 * np.pi), 100, 0.1, classes=False),
    "sinc": Generator("sin(x)/x", partial(_curve, lambda x: np.sinc(x / np.pi), -10, 10), 200, 0.05, classes=False),
    "hill": Generator("Hill and hollow", _hill, 300, 0.02, classes=False),
}
