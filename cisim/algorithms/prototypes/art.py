"""A Fuzzy ART module (Carpenter, Grossberg and Rosen, 1991): categories that are boxes, and the contest among them.

An input a in [0, 1]ⁿ is complement coded, A = (a, 1 − a), so that |A| = n. A category w = (u, 1 − v) is the box with
the corners u and v, whose sides add up to |R| = n − |w|. With ∧ the minimum and |·| the sum of the components:

    choice      Tⱼ = |A∧wⱼ| / (α + |wⱼ|)        the largest is tried first, the lowest index on ties
    resonance   |A∧wⱼ| / |A| ≥ ρ                otherwise j is reset and the next one is tried
    learning    w ← β(A∧w) + (1 − β)w           or, if every category is reset, a new one: w = A
"""

from typing import NamedTuple

import numpy as np

from cisim.aliases import Floats, Ints
from cisim.core.explanation import num
from cisim.errors import Problem
from cisim.maths.compiled import kernel

ROUNDING = 1e-12
"""a + (1 − a) is not always 1 in floating point, and a point must still match its own box at ρ = 1."""

LANES = 16
"""The processor works on so many categories at a time, and is slower on a remainder than on a few blank ones."""

INSIDE, GREW, COMMITTED = 0, 1, 2
"""What a sample did to its category."""


class Module(NamedTuple):
    """Categories laid out for the contest, which works on many at once: one per column, with room for more."""

    w: Floats  # (2n, room)
    norms: Floats  # |wⱼ|
    choices: Floats  # Tⱼ for the latest input
    matches: Floats  # |A∧wⱼ| / |A| for the latest input

    @classmethod
    def holding(cls, weights: Floats, spare: int = 0) -> "Module":
        """`weights` has a row per category."""
        room = len(weights) + spare + LANES
        module = cls(np.zeros((weights.shape[1], room)), np.zeros(room), np.empty(room), np.empty(room))
        _fill(module, np.ascontiguousarray(weights))
        return module

    def weights(self, count: int) -> Floats:
        return self.w[:, :count].T.copy()


def check_range(low: float, high: float) -> None:
    """Refuse inputs that are to be coded as they are, but do not lie in [0, 1]."""
    if low < 0 or high > 1:
        raise Problem(
            f"Complement coding needs inputs in [0, 1], and these run from {num(low)} to {num(high)}. "
            "Set scaling to minmax or global.",
            {"scaling": "minmax"},
        )


def complement_code(a: Floats) -> Floats:
    """Rows A = (a, 1 − a). What lies outside [0, 1] counts as lying on its edge."""
    A = np.empty((len(a), 2 * a.shape[1]))
    _code(np.ascontiguousarray(a), A)
    return A


def corners(weights: Floats) -> tuple[Floats, Floats]:
    """The lower and upper corner of each box."""
    n = weights.shape[-1] // 2
    return weights[..., :n], np.maximum(weights[..., :n], 1 - weights[..., n:])


def spanning(lower: Floats, upper: Floats) -> Floats:
    """The weights of the boxes with these corners."""
    return np.hstack([lower, 1 - upper]).clip(0, 1)


def sizes(weights: Floats) -> Floats:
    """|R|, the sum of each box's sides."""
    lower, upper = corners(weights)
    return (upper - lower).sum(axis=-1)


@kernel(inline="always")
def compete(module: Module, count: int, A: Floats, i: int, choice: float) -> None:
    """Work out every category's choice and match for the input in row `i`."""
    w, norms, choices, matches = module
    n = A.shape[1] // 2
    for j in range(_padded(count)):
        matches[j] = _least(A[i, 0], w[0, j]) + _least(A[i, n], w[n, j])
    for k in range(1, n):
        a, complement = A[i, k], A[i, n + k]
        for j in range(_padded(count)):
            matches[j] += _least(a, w[k, j]) + _least(complement, w[n + k, j])
    share = 1 / n
    for j in range(_padded(count)):
        choices[j] = matches[j] / (choice + norms[j])
        matches[j] *= share


@kernel(inline="always")
def search(module: Module, count: int, vigilance: float, after: int) -> int:
    """The first category to resonate, in order of choice, or −1. `after` is where the search stands, or −1 at first.

    Trying and resetting categories one by one ends at the best of those that pass, so one sweep finds it.
    """
    _, _, choices, matches = module
    ceiling = np.inf if after < 0 else choices[after]
    winner, best = -1, -1.0
    for j in range(count):
        T = choices[j]
        if best < T <= ceiling and matches[j] >= vigilance - ROUNDING and (ceiling > T or j > after):
            winner, best = j, T
    return winner


@kernel(inline="always")
def learn(module: Module, J: int, A: Floats, i: int, beta: float) -> int:
    """Stretch box `J` towards the input in row `i`."""
    w, norms, _, _ = module
    norm = 0.0
    for k in range(A.shape[1]):
        if A[i, k] < w[k, J]:
            w[k, J] = beta * A[i, k] + (1 - beta) * w[k, J]
        norm += w[k, J]
    outcome = GREW if norm < norms[J] - ROUNDING else INSIDE
    norms[J] = norm
    return outcome


@kernel(inline="always")
def commit(module: Module, J: int, A: Floats, i: int) -> int:
    """Make `J` a box that is just the input in row `i`, whatever β is: fast commit."""
    w, norms, _, _ = module
    norms[J] = 0.0
    for k in range(A.shape[1]):
        w[k, J] = A[i, k]
        norms[J] += A[i, k]
    return COMMITTED


@kernel
def cluster(
    module: Module, count: int, A: Floats, samples: Ints, settings: tuple[float, float, float], results: Ints
) -> int:
    """Learn `samples` in turn without labels, and return the new count of categories.

    `results` gets a row of the samples' categories, and a row of their outcomes.
    """
    vigilance, choice, beta = settings
    for t in range(len(samples)):
        i = samples[t]
        compete(module, count, A, i, choice)
        J = search(module, count, vigilance, -1)
        if J >= 0:
            results[0, t], results[1, t] = J, learn(module, J, A, i, beta)
        else:
            results[0, t], results[1, t] = count, commit(module, count, A, i)
            count += 1
    return count


def winners(weights: Floats, A: Floats, choice: float, vigilance: float = 0.0) -> Ints:
    """The category that each row of `A` chooses, with no learning; −1 if none meets the `vigilance`."""
    found = np.empty(len(A), np.int64)
    _choose(Module.holding(weights), len(weights), A, float(choice), float(vigilance), found)
    return found


@kernel
def _choose(module: Module, count: int, A: Floats, choice: float, vigilance: float, found: Ints) -> None:
    for i in range(len(A)):
        compete(module, count, A, i, choice)
        found[i] = search(module, count, vigilance, -1)


@kernel
def _fill(module: Module, weights: Floats) -> None:
    for j in range(len(weights)):
        commit(module, j, weights, j)


@kernel
def _code(a: Floats, A: Floats) -> None:
    n = a.shape[1]
    for i in range(len(a)):
        for k in range(n):
            A[i, k] = min(max(a[i, k], 0.0), 1.0)
            A[i, n + k] = 1 - A[i, k]


@kernel(inline="always")
def _padded(count: int) -> int:
    return (count + LANES - 1) // LANES * LANES


@kernel(inline="always")
def _least(a: float, b: float) -> float:
    """`min` without its test for NaN."""
    return a if a < b else b
