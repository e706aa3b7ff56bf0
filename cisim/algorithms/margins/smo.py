"""Sequential minimal optimisation (Platt, 1998), choosing pairs as libsvm does (Fan, Chen and Lin, 2005).

    maximise  W = Σ αₜ − ½ ΣΣ αₛαₜyₛyₜK(xₛ, xₜ)    with  0 ≤ αₜ ≤ C  and  Σ αₜyₜ = 0

It works on βₜ = yₜαₜ, which lies in [0, C] or [−C, 0], and keeps gₜ = yₜ − Σ βₛK(xₛ, xₜ). That is the slope of W along
βₜ, and also the bias that would put sample t on its margin. A sample whose β can rise needs b ≥ g, and one whose β can
fall needs b ≤ g. These are the KKT conditions, and their violation is how far the two demands overlap.
"""

import threading
from typing import NamedTuple

import numpy as np

from cisim.algorithms.margins.kernels import Kernel, fill_row
from cisim.aliases import Floats, Ints
from cisim.maths.compiled import kernel

CACHE_BYTES = 64 * 2**20
INDEX, NOBODY = 2**15 - 1, -(2**63)
"""The bits of a rank that hold a sample's number, which limits the samples; and the lowest rank."""
THINNEST = 1e-4
"""A hard margin is given up once it is shown to be thinner than this share of the data's size."""

GOING, OPTIMAL, NO_MARGIN = range(3)
Step = tuple[int, int, float, float, float]
"""i, j, K(xᵢ, xⱼ), λ before clipping, and λ."""


class Dual(NamedTuple):
    """One two-class problem."""

    K: Kernel
    X: Floats
    columns: Floats  # X transposed
    y: Floats  # ±1
    low: Floats  # the bounds of each β
    high: Floats
    diagonal: Floats  # K(xₜ, xₜ)
    size: float  # the squared reach of the data in feature space
    tolerance: float


class Cache(NamedTuple):
    """The latest rows of the kernel matrix. A row is the same whether it is found here or worked out again."""

    rows: Floats
    slot: Ints  # of each sample's row, or −1
    owner: Ints  # of each slot, or −1
    hand: Ints  # (1,): the slot that was filled last


_kept = threading.local()


def cache_for(dual: Dual) -> Cache:
    """Each thread has one cache, so the runs that Undo keeps alive hold none."""
    if getattr(_kept, "y", None) is not dual.y:
        n = len(dual.y)
        slots = min(n, max(2, CACHE_BYTES // (8 * n)))
        if len(getattr(_kept, "memory", ())) < slots * n:
            _kept.memory = np.empty(slots * n)
        rows = _kept.memory[: slots * n].reshape(slots, n)
        _kept.y, _kept.cache = dual.y, Cache(rows, np.full(n, -1), np.full(slots, -1), np.full(1, -1))
    cache: Cache = _kept.cache
    return cache


@kernel
def kernel_row(dual: Dual, cache: Cache, t: int, keep: int) -> Floats:
    """Row t of the kernel matrix. It may push out any other row but `keep`."""
    if cache.slot[t] < 0:
        slot = (cache.hand[0] + 1) % len(cache.owner)
        if cache.owner[slot] == keep:
            slot = (slot + 1) % len(cache.owner)
        if cache.owner[slot] >= 0:
            cache.slot[cache.owner[slot]] = -1
        cache.hand[0], cache.owner[slot], cache.slot[t] = slot, t, slot
        fill_row(dual.K, dual.X[t], dual.columns, cache.rows[slot])
    row: Floats = cache.rows[cache.slot[t]]
    return row


@kernel
def _picked(row: Floats, samples: Ints, spare: Floats) -> Floats:
    if len(samples) == len(row):
        return row
    for t in range(len(samples)):
        spare[t] = row[np.uint64(samples[t])]
    return spare


@kernel(inline="always")
def _ranked(value: float, t: int) -> int:
    """A whole number that sorts as `value` does, with t in its last bits.

    The processor finds the largest of such numbers several at a time, which it cannot do for a value and its index.
    """
    bits = np.float64(value).view(np.int64)
    ordered = bits ^ 0x7FFF_FFFF_FFFF_FFFF if bits < 0 else bits
    return ordered & ~INDEX | t  # type: ignore[return-value]


@kernel
def survey(dual: Dual, beta: Floats, g: Floats) -> tuple[int, int]:
    """The sample with the largest g of those whose β can rise, and the one with the least of those that can fall."""
    low, high = dual.low, dual.high
    top = bottom = NOBODY
    for t in range(len(g)):
        rank = _ranked(g[t], t)
        top = max(top, rank if beta[t] < high[t] else NOBODY)
        bottom = max(bottom, rank ^ ~INDEX if beta[t] > low[t] else NOBODY)
    return top & INDEX, bottom & INDEX


@kernel
def partner(dual: Dual, beta: Floats, g: Floats, i: int, row: Floats) -> int:
    """The j with which i gains most: an unclipped step adds (gᵢ − gⱼ)²/2η to W."""
    low, diagonal, flat = dual.low, dual.diagonal, 1e-12 * dual.size
    best, top, own = 0, g[i], diagonal[i]
    for t in range(len(g)):
        rise, eta = top - g[t], own + diagonal[t] - 2 * row[t]
        gain = rise * rise / (eta if eta > flat else flat)
        best = max(best, _ranked(abs(gain) if (beta[t] > low[t]) & (rise > 0) else 0.0, t))
    return best & INDEX


@kernel
def climb(
    dual: Dual, whole: Dual, samples: Ints, cache: Cache, beta: Floats, g: Floats, sums: Floats, log: Floats
) -> tuple[int, int, Step]:
    """Take a step for each row of `log`, and write there W, the KKT violation, and the free and bound α after it.

    `dual`, `beta` and `g` cover `samples` of the `whole` problem. `sums` holds W, Σα and those two counts. Returns the
    steps taken, how things stand, and the last step.
    """
    low, high, last = dual.low, dual.high, (0, 0, 0.0, 0.0, 0.0)
    spare_i, spare_j = np.empty(len(g)), np.empty(len(g))
    i, _ = survey(dual, beta, g)
    for step in range(len(log)):
        row_i = _picked(kernel_row(whole, cache, samples[i], samples[i]), samples, spare_i)
        j = partner(dual, beta, g, i, row_i)
        row_j = _picked(kernel_row(whole, cache, samples[j], samples[i]), samples, spare_j)

        # Along βᵢ + λ, βⱼ − λ the dual is a parabola. If it is flat or upside down, the best λ is at the box's wall.
        rise, eta = g[i] - g[j], dual.diagonal[i] + dual.diagonal[j] - 2 * row_i[j]
        peak = rise / max(eta, 1e-12 * dual.size)
        move = min(peak, high[i] - beta[i], beta[j] - low[j])
        for t, wall, change in ((i, high[i], move), (j, low[j], -move)):
            C = high[t] - low[t]
            sums[3 if abs(beta[t]) == C else 2] -= beta[t] != 0
            beta[t] = wall if move == abs(wall - beta[t]) else min(max(beta[t] + change, low[t]), high[t])
            sums[3 if abs(beta[t]) == C else 2] += beta[t] != 0
        for t in range(len(g)):
            g[t] -= move * (row_i[t] - row_j[t])
        sums[0] += move * (rise - move * eta / 2)
        sums[1] += move * (dual.y[i] - dual.y[j])
        last = (samples[i], samples[j], row_i[j], peak, move)

        i, lowest = survey(dual, beta, g)
        violation = max(g[i] - g[lowest], 0.0)
        log[step, 0], log[step, 1], log[step, 2], log[step, 3] = sums[0], violation, sums[2], sums[3]
        # ‖w‖² = 2(Σα − W), and no hard margin is wider than ‖w‖/Σα.
        if high[0] - low[0] == np.inf and 2 * (sums[1] - sums[0]) < THINNEST**2 * dual.size * sums[1] ** 2:
            return step + 1, NO_MARGIN, last
        if violation < dual.tolerance:
            return step + 1, OPTIMAL, last
    return len(log), GOING, last


def violation(dual: Dual, beta: Floats, g: Floats) -> float:
    top, bottom = survey(dual, beta, g)
    return max(float(g[top] - g[bottom]), 0.0)


def bias(dual: Dual, beta: Floats, g: Floats) -> float:
    """The mean g of the free support vectors, which lie on the margin; with none, the middle of what is demanded."""
    free = (beta > dual.low) & (beta < dual.high)
    return float(g[free].mean() if free.any() else g[list(survey(dual, beta, g))].mean())


def summed(dual: Dual, beta: Floats, g: Floats) -> Floats:
    """The `sums` that `climb` keeps, from scratch."""
    alpha = np.abs(beta)
    bound = np.count_nonzero(alpha == dual.high - dual.low)
    return np.array([beta @ (dual.y + g) / 2, alpha.sum(), np.count_nonzero(alpha) - bound, bound])
