"""Chromosomes of bits, one row each, and how they stand for numbers.

k bits, read as a whole number v, give x = a + v·(b − a)/(2ᵏ − 1). In Gray code neighbouring v differ in one bit.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cisim.aliases import Floats, Ints
from cisim.maths import chance
from cisim.maths.compiled import kernel

Bits = NDArray[np.uint8]


@kernel
def random_bits(rows: int, length: int, key: int) -> Bits:
    genes = np.empty((rows, length), dtype=np.uint8)
    for i in range(rows):
        for j in range(length):
            genes[i, j] = chance.below(key, i * length + j, 2)
    return genes


@kernel
def cross_at_one_cut(genes: Bits, mates: Ints, key: int, cuts: Ints) -> None:
    """Each pair keeps its first `cut` bits, 1 to length − 1 of them, and swaps the rest. No mate is a cut of 0."""
    length = genes.shape[1]
    for i, mate in enumerate(mates):
        if mate < 0:
            cuts[i] = 0
        elif i < mate:
            cut = cuts[i] = cuts[mate] = 1 + chance.below(key, i, length - 1)
            one, other = genes[i, cut:], genes[mate, cut:]
            for j in range(len(one)):
                one[j], other[j] = other[j], one[j]


@kernel
def flip(genes: Bits, probability: float, key: int) -> None:
    """Flip each bit with `probability`.

    The gaps between flips are geometric, so drawing those is the same as a draw for every bit, and far less work.
    """
    if probability == 0:
        return
    bits, scale = genes.reshape(-1), 1 / math.log1p(-probability)
    at = -1
    for draw in range(len(bits)):
        gap = math.log(1 - chance.uniform(key, draw)) * scale
        if not gap < len(bits) - at - 1:
            break
        at += 1 + int(gap)
        bits[at] ^= 1


@kernel
def mean_distance(genes: Bits) -> float:
    """The share of bits in which two different rows differ, on average: 0.5 for random rows."""
    n, length = genes.shape
    ones = np.zeros(length, dtype=np.int32)
    for i in range(n):
        for j in range(length):
            ones[j] += genes[i, j]
    differing = 0
    for j in range(length):
        differing += ones[j] * (n - ones[j])
    return differing / (length * n * (n - 1) / 2)


@kernel
def whole_numbers(genes: Bits, k: int, gray: bool) -> Ints:
    """v for each run of k bits, the most significant first."""
    runs = genes.reshape(-1, k)
    v = np.empty(len(runs), dtype=np.int64)
    for i in range(len(runs)):
        number = np.int64(0)
        for j in range(k):
            number |= np.int64(runs[i, j]) << ((k - 1 - j) & 63)
        if gray:  # Each binary digit is the parity of the Gray digits up to it.
            for shift in (1, 2, 4, 8, 16, 32):
                number ^= number >> shift
        v[i] = number
    return v.reshape(len(genes), genes.shape[1] // k)


@kernel
def spread(v: Ints, low: Floats, high: Floats, top: int) -> Floats:
    """x = a + v·(b − a)/top, never past b through rounding."""
    x = np.empty(v.shape)
    for j in range(len(low)):
        for i in range(len(v)):
            x[i, j] = min(low[j] + v[i, j] * (high[j] - low[j]) / top, high[j])
    return x


@dataclass(frozen=True)
class Coding:
    """k bits for each variable, between `low` and `high`."""

    low: Floats
    high: Floats
    k: int
    gray: bool

    @property
    def length(self) -> int:
        return self.k * len(self.low)

    @property
    def top(self) -> int:
        return (1 << self.k) - 1

    def numbers(self, genes: Bits) -> Ints:
        return whole_numbers(genes, self.k, self.gray)

    def points(self, v: Ints) -> Floats:
        return spread(v, self.low, self.high, self.top)

    def decode(self, genes: Bits) -> Floats:
        return self.points(self.numbers(genes))

    def genes(self, v: Ints) -> Bits:
        code = v ^ (v >> 1) if self.gray else v
        return ((code[:, :, None] >> np.arange(self.k)[::-1]) & 1).astype(np.uint8).reshape(len(v), self.length)

    def encode(self, X: Floats) -> Bits:
        """The chromosomes of the grid points nearest to X."""
        share = (np.clip(X, self.low, self.high) - self.low) / (self.high - self.low)
        return self.genes(np.rint(share * self.top).astype(np.int64))


def written(bits: Bits) -> str:
    return (bits + ord("0")).tobytes().decode()
