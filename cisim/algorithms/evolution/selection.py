"""Selection, for any representation: all it sees is each individual's score.

A larger score is better, and −∞ stands for an individual whose value is undefined.

    roulette     pᵢ = Fᵢ / ΣF, with the fitness F shifted so that none is negative
    rank         pᵢ = rankᵢ / Σrank, from 1 for the worst to n for the best
    tournament   the best of a few drawn at random
"""

from typing import Literal, NamedTuple

import numpy as np

from cisim.aliases import Floats, Ints
from cisim.maths import chance
from cisim.maths.compiled import kernel

Method = Literal["roulette", "tournament", "rank"]


class Wheel(NamedTuple):
    weights: Floats
    """What the chances are proportional to: the shifted fitness F, or the rank."""
    shift: float
    p: Floats
    """Each individual's chance in one draw."""
    q: Floats
    """qᵢ = p₁ + … + pᵢ."""


def wheel(score: Floats, method: Method, always_shift: bool, tournament: int) -> Wheel:
    """The chances under any method. Tournaments do not spin a wheel, but their chances can be drawn as one."""
    if method == "roulette":
        weights, shift = shifted(score, always_shift)
    else:
        ordered, shift = np.sort(score), 0.0
        worse, no_better = ordered.searchsorted(score, "left"), ordered.searchsorted(score, "right")
        if method == "rank":  # Equals share their ranks.
            weights = np.where(score > -np.inf, (worse + 1 + no_better) / 2, 0.0)
        else:  # The winner has this score if no entrant is better and not all are worse.
            n = len(score)
            weights = ((no_better / n) ** tournament - (worse / n) ** tournament) / (no_better - worse)
    return Wheel(weights, shift, *shares(weights, score))


@kernel
def shifted(score: Floats, always: bool) -> tuple[Floats, float]:
    """A wheel has no negative slices: if there is a negative score, or `always`, the worst is moved to 0."""
    worst = np.inf
    for value in score:
        if -np.inf < value < worst:
            worst = value
    shift = -worst if worst < 0 or (always and worst < np.inf) else 0.0
    fitness = np.empty(len(score))
    for i in range(len(score)):
        fitness[i] = max(score[i] + shift, 0.0)
    return fitness, shift


@kernel
def shares(weights: Floats, score: Floats) -> tuple[Floats, Floats]:
    """p and q. If every weight is 0, all whose value is defined get the same chance; failing that, everyone."""
    n, total, defined = len(weights), 0.0, 0
    for i in range(n):
        total += weights[i]
        defined += score[i] > -np.inf
    p, q, running = np.empty(n), np.empty(n), 0.0
    for i in range(n):
        p[i] = weights[i] / total if total > 0 else (score[i] > -np.inf) / defined if defined else 1 / n
        running += p[i]
        q[i] = running
    for i in range(n):
        q[i] /= running  # Rounding must not leave a gap at the end of the wheel.
    return p, q


@kernel
def spin(q: Floats, key: int, spins: Floats, chosen: Ints) -> None:
    """For each place, draw r in (0, 1] and choose the i with qᵢ₋₁ < r ≤ qᵢ."""
    for place in range(len(chosen)):
        r = 1 - chance.uniform(key, place)
        i, span = 0, len(q)
        while span > 1:  # Bisection.
            half = span >> 1
            i += half * (q[i + half - 1] < r)
            span -= half
        spins[place], chosen[place] = r, i


@kernel
def hold_tournaments(score: Floats, key: int, entrants: Ints, chosen: Ints) -> None:
    """For each place, draw a row of entrants, with replacement, and choose the best."""
    size = entrants.shape[1]
    for place in range(len(chosen)):
        for j in range(size):
            entrant = entrants[place, j] = chance.below(key, place * size + j, len(score))
            if j == 0 or score[entrant] > score[chosen[place]]:
                chosen[place] = entrant


@kernel
def pair_off(probability: float, key: int, draws: Floats, mates: Ints) -> None:
    """Each individual draws r, and mates if r < p_c, with the next one that does. −1 is no mate."""
    waiting = -1
    for i in range(len(mates)):
        draws[i], mates[i] = chance.uniform(key, i), -1
        if draws[i] < probability:
            if waiting < 0:
                waiting = i
            else:
                mates[i], mates[waiting], waiting = waiting, i, -1


def fittest(score: Floats, count: int) -> Ints:
    """The `count` highest scores' indices, best first."""
    return score.argmax(axis=0, keepdims=True) if count == 1 else np.argsort(-score, kind="stable")[:count]
