"""Evolution strategies (Rechenberg and Schwefel) and evolutionary programming (Fogel).

An individual is a real point x together with its own step sizes σ. Mutation changes σ first, and then uses it:

    σⱼ′ = σⱼ · exp(τ′·N + τ·Nⱼ)        xⱼ′ = xⱼ + σⱼ′·zⱼ        N, Nⱼ and zⱼ are standard normal

so good step sizes are inherited along with the good points that they found. The three steps of `loop.py` become:

    select    copy a parent for each child
    cross     recombine pairs, if the strategy does; then adapt σ (in (1+1), by the 1/5 rule)
    mutate    move x, evaluate, and choose the μ survivors
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cisim.algorithms.evolution import selection
from cisim.algorithms.evolution import strategy_story as story
from cisim.algorithms.evolution.loop import LARGEST, SELECT, Evolution, EvolutionState, Judged
from cisim.algorithms.evolution.objective import Objective
from cisim.algorithms.evolution.strategy_params import COMMA, PLUS, PROGRAMMING, SINGLE, StrategyParams
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, same_shapes, within
from cisim.core.explanation import Notice, Phase, count, listed
from cisim.core.learner import checked_rows
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.maths import chance
from cisim.maths.compiled import kernel

SMALLEST_STEP = 1e-15
"""As a share of the domain. Below it a step would be lost in rounding, and could never grow back."""
SCOUTS = 4096


@dataclass(kw_only=True)
class StrategyState(EvolutionState):
    """A row of genes is x followed by σ. `population` has μ rows and `offspring` has λ."""

    recombined: Floats  # the offspring before σ was adapted
    step_noise: Floats  # (λ, 1 + d): N, then each Nⱼ
    noise: Floats  # (λ, d): z
    child_value: Floats
    child_score: Floats
    survivors: Ints  # where each parent came from: 0..μ − 1 are the parents before, and then come their children
    wins: Ints  # of those parents and children, in evolutionary programming
    successes: int = 0  # children that beat their parent, since the 1/5 rule last looked


@kernel
def uniforms(key: int, rows: int, columns: int) -> Floats:
    drawn = np.empty((rows, columns))
    for i in range(rows):
        for j in range(columns):
            drawn[i, j] = chance.uniform(key, i * columns + j)
    return drawn


def normals(key: int, rows: int, columns: int) -> Floats:
    """Standard normal numbers, by the method of Box and Muller."""
    size = rows * columns
    u, v = uniforms(key, 2, (size + 1) // 2)
    radius, angle = np.sqrt(-2 * np.log(1 - u)), 2 * np.pi * v
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])[:size].reshape(rows, columns)


class Strategy(Evolution[StrategyParams, StrategyState]):
    Parameters = StrategyParams

    def __init__(self, params: StrategyParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.objective = Objective(params.function, params.domain, params.goal, params.constraints)
        self.sign = 1.0 if self.objective.maximise else -1.0
        self.constrained = self.objective.constraints is not None
        self.d = len(self.objective.names)
        self.width = self.objective.high - self.objective.low
        self.mating = params.strategy in (COMMA, PLUS)
        self.mu = 1 if params.strategy == SINGLE else params.population
        self.lam = params.offspring if self.mating else self.mu
        if params.strategy == COMMA and self.lam < self.mu:
            message = f"(μ,λ) picks {self.mu} survivors among the children, but there are only {self.lam}."
            raise Problem(message, {"offspring": min(7 * self.mu, 5000)})
        self.pseudocode = story.PSEUDOCODE[params.strategy]
        self.curves = (
            *self.curves,
            Curve("sigma", "mean σ", "Steps"),
            Curve("feasible", "share of the parents", "Feasible"),
            *(Curve(f"leader_{name}", name, "Path") for name in self.objective.names[:2]),
        )

    def start(self) -> StrategyState:
        mu, lam, d, low, origin = self.mu, self.lam, self.d, self.objective.low, self.params.origin
        X = low + self.width * uniforms(chance.stream(self.seed, 0), mu, d)
        if origin is not None:
            if len(origin) != d or not np.all((low <= origin) & (self.objective.high >= origin)):
                message = f"The start needs {count(d, 'number')} inside the domain, for {listed(self.objective.names)}."
                raise Problem(message, {"origin": None})
            X[:] = origin
        first = self.founded(np.hstack([X, np.tile(self.params.sigma * self.width, (mu, 1))]))
        if first.best_violation == np.inf:
            value, violation = self.evaluate(low + self.width * uniforms(chance.stream(self.seed, -1), SCOUTS, d))
            if not ((np.abs(value) < LARGEST) & np.isfinite(violation)).any():
                raise Problem(f"The function is undefined at all {SCOUTS:,} points tried. Check it and the domain.")
        first.chosen = np.arange(lam) % mu
        first.offspring = first.population[first.chosen]
        first.spins, first.draws, first.mates = np.zeros(lam), np.ones(lam), np.full(lam, -1)
        first.entrants = np.zeros((lam, self.params.tournament), dtype=np.int64)
        return StrategyState(
            **vars(first),
            recombined=first.offspring.copy(),
            step_noise=np.zeros((lam, 1 + d)),
            noise=np.zeros((lam, d)),
            child_value=np.zeros(lam),
            child_score=np.zeros(lam),
            survivors=np.arange(mu),
            wins=np.zeros(mu + lam, dtype=np.int64),
        )

    def select(self, state: StrategyState, key: int) -> None:
        if not self.mating:
            state.offspring = state.population.copy()
        elif self.params.selection == "uniform":
            selection.spin(np.arange(1, self.mu + 1) / self.mu, key, state.spins, state.chosen)
            state.offspring = state.population[state.chosen]
        else:
            super().select(state, key)

    def cross(self, state: StrategyState, key: int) -> None:
        if self.mating and self.params.recombination != "none":
            self.recombine(state, chance.stream(key, 0))
        else:
            state.mates.fill(-1)
        state.recombined = state.offspring.copy()
        if self.params.strategy == SINGLE:
            change = self.one_fifth_rule(state)
        else:
            state.step_noise = normals(chance.stream(key, 1), self.lam, 1 + self.d)
            shared, own = self.learning_rates()
            change = np.exp(shared * state.step_noise[:, :1] + own * state.step_noise[:, 1:])
        sigma = np.minimum(np.maximum(state.offspring[:, self.d :] * change, SMALLEST_STEP * self.width), self.width)
        state.offspring[:, self.d :] = sigma
        if self.params.strategy == SINGLE:  # σ belongs to the search, and must outlive a child that fails.
            state.population[:, self.d :] = sigma

    def recombine(self, state: StrategyState, key: int) -> None:
        rows = np.arange(self.lam)
        mates = np.where(state.mates < 0, rows, state.mates)
        own, other = state.offspring, state.offspring[mates]
        if self.params.recombination == "intermediate":
            state.offspring = (own + other) / 2
        else:  # A pair tosses one coin for each variable, and σⱼ goes with xⱼ.
            swapped = uniforms(key, self.lam, self.d)[np.minimum(rows, mates)] < 0.5
            state.offspring = np.where(np.hstack([swapped, swapped]), other, own)

    def learning_rates(self) -> tuple[float, float]:
        """τ′ and τ."""
        if self.params.adaptation == "each":
            return 1 / math.sqrt(2 * self.d), 1 / math.sqrt(2 * math.sqrt(self.d))
        return (1 / math.sqrt(self.d) if self.params.adaptation == "shared" else 0.0), 0.0

    def rule_is_due(self, state: StrategyState) -> bool:
        return state.round > 0 and state.round % self.params.period == 0

    def one_fifth_rule(self, state: StrategyState) -> Floats:
        """The factor for σ: longer steps if more than a fifth of the last k succeeded, and shorter ones if fewer."""
        if not self.rule_is_due(state):
            return np.ones(1)
        surplus, state.successes = 5 * state.successes - self.params.period, 0
        return np.full(1, 1.0 if self.params.adaptation == "none" else self.params.factor ** -int(np.sign(surplus)))

    def mutate(self, state: StrategyState, key: int) -> None:
        state.noise = normals(key, self.lam, self.d)
        state.offspring[:, : self.d] += state.offspring[:, self.d :] * state.noise

    def repair(self, genes: Floats, key: int) -> Bools:
        """A point that has left the domain is mirrored back at its edge."""
        X, low, high = genes[:, : self.d], self.objective.low, self.objective.high
        outside = (low > X) | (high < X)
        if outside.any():
            mirrored = high - np.abs((X - low) % (2 * self.width) - self.width)
            X[outside] = np.clip(mirrored, low, high)[outside]
        return np.asarray(outside.any(axis=1))

    def evaluate(self, genes: Floats) -> tuple[Floats, Floats]:
        X = genes[:, : self.d]
        return self.objective.f(X), self.objective.violation(X)

    def penalty(self, violation: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.params.penalty * violation

    def succeed(self, state: StrategyState, children: Judged) -> None:
        parents = Judged(state.population, state.value, state.violation, state.score, state.repaired)
        everyone = Judged(*(np.concatenate(pair) for pair in zip(parents, children, strict=True)))
        state.child_value, state.child_score = children.value, children.score
        if self.params.strategy == SINGLE:
            state.successes += bool(children.score[0] > state.score[0])
        if self.params.strategy == PROGRAMMING:
            key = chance.stream(chance.stream(self.seed, state.position), -2)
            met = (uniforms(key, 2 * self.mu, self.params.opponents) * 2 * self.mu).astype(np.int64)
            state.wins = (everyone.score[:, None] >= everyone.score[met]).sum(axis=1)
            state.survivors = np.lexsort((-everyone.score, -state.wins))[: self.mu]
        else:
            old = selection.fittest(state.score, self.params.elitism if self.params.strategy == COMMA else self.mu)
            # Children come first and so win ties, which lets the search drift across a plateau.
            rivals = np.concatenate([self.mu + np.arange(self.lam), old])
            state.survivors = rivals[selection.fittest(everyone.score[rivals], self.mu)]
        if self.constrained:  # The best feasible child may lose to infeasible ones, and must still be on record.
            state.population, state.value, state.violation, state.score, state.repaired = everyone
            record = state.best
            self.remember_best(state)
            state.best_round += state.best is not record
        kept = Judged._make(column[state.survivors] for column in everyone)
        state.population, state.value, state.violation, state.score, state.repaired = kept

    def diversity(self, genes: Floats) -> float:
        """The root mean square distance from the centre, as a share of the domain."""
        spread = (genes[:, : self.d] - genes[:, : self.d].sum(axis=0) / len(genes)) / self.width
        return math.sqrt((spread * spread).sum() / len(genes))

    def mean_sigma(self, state: StrategyState) -> float:
        return float(state.population[:, self.d :].sum()) / (self.mu * self.d)

    def logged(self, state: StrategyState) -> list[float]:
        feasible = np.count_nonzero((state.violation == 0) & (state.score > -np.inf)) / self.mu
        leader = state.population[state.score.argmax(), : min(self.d, 2)]
        return [*super().logged(state), self.mean_sigma(state), feasible, *leader]

    def evaluations(self, generation: int) -> int:
        return self.mu + self.lam * generation

    def set_parent(self, state: StrategyState, row: int, genes: Floats) -> None:
        """Put other genes into one parent, between generations."""
        if state.stage != SELECT:
            return
        stored = (state.population, state.value, state.violation, state.score, state.repaired)
        for array, judged in zip(stored, self.judge(genes[None], 0), strict=True):
            array[row] = judged[0]
        if state.position == 0:  # The first generation has no past to remember.
            state.best_value, state.best_violation = np.nan, np.inf
        self.remember_best(state)

    def metrics(self, state: StrategyState) -> dict[str, float]:
        return super().metrics(state) | {"sigma": self.mean_sigma(state)}

    def variables(self, state: StrategyState) -> Mapping[str, Array]:
        X, sigma = np.hsplit(state.population, 2)
        return {"best_x": state.best[: self.d], "x": X, "sigma": sigma, "f": state.value}

    def predict(self, state: StrategyState, X: ArrayLike) -> Floats:
        """The function's value at each row."""
        return self.objective.f(checked_rows(X, self.d))

    def input_names(self) -> tuple[str, ...]:
        return self.objective.names

    def explain(self, before: StrategyState | None, state: StrategyState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: StrategyState) -> str:
        return story.upcoming(self, state)

    def notices(self, state: StrategyState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: StrategyState) -> bool:
        return (
            same_shapes(state, self.start())
            and state.round == state.position // 3
            and all(within(rows, 0, self.mu) for rows in (state.chosen, state.entrants))
            and within(state.mates, -1, self.lam)
            and within(state.survivors, 0, self.mu + self.lam)
            and within(state.successes, 0, self.params.period + 1)
            and all(np.abs(genes).max() < 1e110 for genes in (state.population, state.offspring, state.recombined))
            and all((genes[:, self.d :] > 0).all() for genes in (state.population, state.offspring, state.recombined))
            and bool(np.all((np.abs(state.score) < LARGEST) | (state.score == -np.inf)))
        )
