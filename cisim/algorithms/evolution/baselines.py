"""Two searches that keep a single chromosome, to compare with the genetic algorithm on equal evaluations.

Both use its coding, its fitness and its handling of constraints, and move by flipping one bit.

    hill climbing         try every neighbour and move to the best; where none is better, start again at random
    simulated annealing   try one neighbour; accept a loss Δ with chance exp(−Δ/T), as the temperature T falls
"""

from dataclasses import dataclass

import numpy as np

from cisim.algorithms.evolution.bitstring import Bits, random_bits
from cisim.algorithms.evolution.function import GaFunction
from cisim.algorithms.evolution.loop import Judged
from cisim.aliases import Floats, Progress, silent
from cisim.maths import chance

MOST_EVALUATIONS = 50_000
COOLING = 1e-4
"""The last temperature as a share of the first."""
AHEAD = 16
"""Annealing's proposals are computed this many at a time. Those after an accepted one are dropped unseen."""


@dataclass(frozen=True)
class Baselines:
    """The best feasible value after 1, 2, … evaluations; NaN until there is one."""

    hill_climbing: Floats
    annealing: Floats


def baselines(model: GaFunction, progress: Progress = silent) -> Baselines:
    budget = min(model.evaluations(model.params.generations), MOST_EVALUATIONS)
    key = chance.stream(model.seed, -2)
    return Baselines(
        climb(model, budget, chance.stream(key, 0), lambda done: progress(0.2 * done)),
        anneal(model, budget, chance.stream(key, 1), lambda done: progress(0.2 + 0.8 * done)),
    )


def climb(model: GaFunction, budget: int, key: int, progress: Progress = silent) -> Floats:
    length, seen = model.coding.length, list[float]()
    while len(seen) < budget:
        tried = model.judge(random_bits(1, length, chance.stream(key, len(seen))), key)
        seen += _feasible_scores(tried)
        here, score = tried.genes[0], tried.score[0]
        while len(seen) < budget:
            progress(len(seen) / budget)
            tried = model.judge(_neighbours(here, np.arange(length)), key)
            seen += _feasible_scores(tried)
            best = tried.score.argmax()
            if tried.score[best] <= score:
                break
            here, score = tried.genes[best], tried.score[best]
    return _records(model, seen[:budget])


def anneal(model: GaFunction, budget: int, key: int, progress: Progress = silent) -> Floats:
    """The first temperature is the typical spread of a few random chromosomes' fitness, which count as evaluations."""
    length, random = model.coding.length, np.random.default_rng(key)
    tried = model.judge(random_bits(min(10, budget), length, key), key)
    seen, defined = _feasible_scores(tried), tried.score[tried.score > -np.inf]
    here, score = tried.genes[tried.score.argmax()], tried.score.max()
    first = (float(np.abs(defined - defined.mean()).mean()) if len(defined) else 0.0) or 1.0
    temperature = first * COOLING ** np.linspace(0, 1, budget)
    places = random.integers(length, size=budget)
    bearable = -temperature * np.log1p(-random.random(budget))  # u < exp(−Δ/T) is the same as Δ < −T·ln u.
    while (done := len(seen)) < budget:
        progress(done / budget)
        tried = model.judge(_neighbours(here, places[done : done + AHEAD]), key)
        accepted = np.flatnonzero(tried.score >= score - bearable[done : done + AHEAD])
        if len(accepted):
            here, score = tried.genes[accepted[0]], tried.score[accepted[0]]
        seen += _feasible_scores(tried)[: accepted[0] + 1 if len(accepted) else None]
    return _records(model, seen)


def _neighbours(here: Bits, places: np.ndarray) -> Bits:
    genes = here[None].repeat(len(places), axis=0)
    genes[np.arange(len(places)), places] ^= 1
    return genes


def _feasible_scores(tried: Judged) -> list[float]:
    return np.where(tried.violation == 0, tried.score, -np.inf).tolist()


def _records(model: GaFunction, scores: list[float]) -> Floats:
    best = np.maximum.accumulate(scores)
    return np.where(best > -np.inf, model.sign * best, np.nan)
