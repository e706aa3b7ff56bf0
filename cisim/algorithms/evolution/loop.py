"""The evolutionary loop, for any representation and problem. A generation is three steps:

    select    fill a mating pool with copies of the population, the fitter more often
    cross     pair some of the pool off, and let each pair exchange genes
    mutate    change genes at random; then repair, evaluate, keep the elite, and call that the population

A problem subclasses `Evolution` with its genes (one row per individual), its operators and its objective.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self, TypeVar

import numpy as np

from cisim.algorithms.evolution import selection
from cisim.algorithms.evolution.selection import Method
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Algorithm, Curve, State, within
from cisim.core.params import MOST_ROUNDS, Params, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.maths import chance
from cisim.maths.compiled import kernel

SELECT, CROSS, MUTATE = range(3)
LARGEST = 1e300
"""A value beyond this counts as undefined, since a population's sum could overflow."""


def population_param(default: int, **hints: Any) -> Any:
    return param(default, "Population", "How many individuals there are.", low=2, high=5000, slider=(2, 500), **hints)


def generations_param(default: int, **hints: Any) -> Any:
    help = "How many rounds of selection, crossover and mutation to run."
    return param(default, "Generations", help, low=1, high=MOST_ROUNDS, mid_run=True, slider=(1, 10_000), **hints)


class EvolutionParams(Params):
    population: int = population_param(50)
    generations: int = generations_param(150)
    selection: Method = param(
        "roulette",
        "Selection",
        "Chances in proportion to fitness (roulette) or to rank, or the best of a few drawn at random (tournament).",
        mid_run=True,
    )
    tournament: int = param(
        3, "Entrants", "How many enter each tournament.", low=1, high=100, when={"selection": ["tournament"]}
    )
    crossover: float = param(
        0.7, "Crossover", "p_c: the chance that an individual mates.", low=0, high=1, mid_run=True, slider=(0, 1)
    )
    elitism: int = param(
        1,
        "Elitism",
        "How many of the best individuals survive unchanged, in place of the worst children. 0 turns it off.",
        low=0,
        high=5000,
        mid_run=True,
        more=True,
    )
    shift: Literal["if-negative", "always"] = param(
        "if-negative",
        "Shift",
        "When the roulette moves the worst fitness to 0. Doing so always keeps up the pressure among near equals.",
        mid_run=True,
        more=True,
        when={"selection": ["roulette"]},
    )


@dataclass(kw_only=True)
class EvolutionState(State):
    population: Array  # (n, genes): the last generation that was evaluated
    value: Floats  # its objective, in the problem's own units
    violation: Floats  # by how much it breaks the constraints
    score: Floats  # ±value − penalty: larger is better, −∞ if undefined
    repaired: Bools
    elite: Ints  # for each row, the row of the generation before that was kept in its place, or −1
    offspring: Array  # the next generation in the making: selected, then crossed, then mutated
    chosen: Ints  # the row of the population that each offspring was copied from
    spins: Floats  # the r that chose it, or
    entrants: Ints  # (n, tournament size) the tournament it won
    draws: Floats  # the r that decided whether it mates
    mates: Ints  # its mate among the offspring, or −1
    best: Array  # the best genes ever; feasible ones beat all others
    best_value: float = np.nan
    best_violation: float = np.inf  # infinite until some value is defined
    best_round: int = 0

    @property
    def stage(self) -> int:
        """The next step: SELECT, CROSS or MUTATE."""
        return self.position % 3

    @property
    def current(self) -> Array:
        """The individuals as the last step left them."""
        return self.population if self.stage == SELECT else self.offspring


class Judged(NamedTuple):
    genes: Array
    value: Floats
    violation: Floats
    score: Floats
    repaired: Bools


@kernel
def scores(value: Floats, sign: float, penalty: Floats) -> Floats:
    score = np.empty(len(value))
    for i in range(len(value)):
        penalised = sign * value[i] - penalty[i]
        score[i] = penalised if abs(penalised) < LARGEST else -np.inf
    return score


@kernel
def survey(score: Floats, violation: Floats) -> tuple[int, float, float, float, float]:
    """The leader (least violation, then highest score; −1 if none is defined), the highest, mean and lowest score,
    and the share that is feasible."""
    leader, highest, lowest, total, defined, feasible = -1, -np.inf, np.inf, 0.0, 0, 0
    for i in range(len(score)):
        if score[i] > -np.inf:
            highest, lowest, total = max(highest, score[i]), min(lowest, score[i]), total + score[i]
            defined, feasible = defined + 1, feasible + (violation[i] == 0)
            if leader < 0 or (-violation[i], score[i]) > (-violation[leader], score[leader]):
                leader = i
    if not defined:
        return -1, np.nan, np.nan, np.nan, 0.0
    return leader, highest, total / defined, lowest, feasible / len(score)


P = TypeVar("P", bound=EvolutionParams)
S = TypeVar("S", bound=EvolutionState)


class Evolution(Algorithm[P, S]):
    round_name = "generation"
    curves: Sequence[Curve] = (
        Curve("best", "best ever", "Fitness"),
        Curve("generation_best", "best", "Fitness"),
        Curve("mean", "mean", "Fitness"),
        Curve("worst", "worst", "Fitness"),
        Curve("diversity", "in the population", "Diversity"),
    )
    sign = 1.0
    """+1 to maximise, −1 to minimise."""
    constrained = False

    def __init__(self, params: P, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        if params.elitism >= params.population:
            message = (
                f"An elite of {params.elitism} leaves no room for children in a population of {params.population}."
            )
            raise Problem(message, {"elitism": 1})

    # What a problem brings.

    @abstractmethod
    def cross(self, state: S, key: int) -> None:
        """Recombine each pair of `state.mates` in `state.offspring`."""

    @abstractmethod
    def mutate(self, state: S, key: int) -> None:
        """Change `state.offspring` at random."""

    @abstractmethod
    def evaluate(self, genes: Array) -> tuple[Floats, Floats]:
        """Each row's value, and by how much it breaks the constraints."""

    @abstractmethod
    def diversity(self, genes: Array) -> float:
        """How unlike each other the rows are: 0 if all are the same."""

    def repair(self, genes: Array, key: int) -> Bools:
        """Make rows feasible in place, and say which were changed."""
        return np.zeros(len(genes), dtype=bool)

    def penalty(self, violation: Floats) -> Floats:
        return violation

    # The loop.

    def founded(self, genes: Array) -> EvolutionState:
        """The state in which `genes` are the first generation."""
        n = len(genes)
        population, value, violation, score, repaired = self.judge(genes, self.seed)
        state = EvolutionState(
            population=population,
            value=value,
            violation=violation,
            score=score,
            repaired=repaired,
            elite=np.full(n, -1),
            offspring=genes,
            chosen=np.arange(n),
            spins=np.zeros(n),
            entrants=np.zeros((n, self.params.tournament), dtype=np.int64),
            draws=np.ones(n),
            mates=np.full(n, -1),
            best=population[0].copy(),
        )
        self.remember_best(state)
        return state

    def step(self, state: S) -> Sequence[float] | None:
        stage = state.stage
        state.position += 1
        key = chance.stream(self.seed, state.position)
        if stage == SELECT:
            self.select(state, key)
        elif stage == CROSS:
            selection.pair_off(self.params.crossover, chance.stream(key, -1), state.draws, state.mates)
            self.cross(state, key)
        else:
            self.mutate(state, key)
            self.succeed(state, self.judge(state.offspring, chance.stream(key, -1)))
            state.round += 1
            self.remember_best(state)
            if state.round >= self.params.generations:
                state.stop = "generations"
            return self.logged(state)
        return None

    def wheel(self, state: S) -> selection.Wheel:
        return selection.wheel(
            state.score, self.params.selection, self.params.shift == "always", self.params.tournament
        )

    def select(self, state: S, key: int) -> None:
        if self.params.selection == "tournament":
            selection.hold_tournaments(state.score, key, state.entrants, state.chosen)
        else:
            selection.spin(self.wheel(state).q, key, state.spins, state.chosen)
        state.offspring = state.population.take(state.chosen, axis=0)

    def judge(self, genes: Array, key: int) -> Judged:
        """Repair a copy of `genes`, and evaluate it."""
        genes = genes.copy()
        repaired = self.repair(genes, key)
        value, violation = self.evaluate(genes)
        return Judged(genes, value, violation, scores(value, self.sign, self.penalty(violation)), repaired)

    def succeed(self, state: S, children: Judged) -> None:
        """The children become the population, but for the worst, whose places go to the elite."""
        state.elite.fill(-1)
        if count := self.params.elitism:
            places, elite = selection.fittest(-children.score, count), selection.fittest(state.score, count)
            for place, kept in zip(places.tolist(), elite.tolist(), strict=True):
                children.genes[place], children.value[place] = state.population[kept], state.value[kept]
                children.violation[place], children.score[place] = state.violation[kept], state.score[kept]
                state.elite[place] = kept
        state.population, state.value, state.violation, state.score, state.repaired = children

    def remember_best(self, state: EvolutionState) -> None:
        i = survey(state.score, state.violation)[0]
        if i < 0:
            return
        value, violation = float(state.value[i]), float(state.violation[i])
        if (-violation, self.sign * value) > (-state.best_violation, self.sign * state.best_value):
            state.best, state.best_round = state.population[i].copy(), state.round
            state.best_value, state.best_violation = value, violation

    def logged(self, state: S) -> list[float]:
        """The curves' values: fitness in the problem's own units, with any penalty."""
        _, highest, mean, lowest, _ = survey(state.score, state.violation)
        best = state.best_value if state.best_violation == 0 else np.nan
        return [best, self.sign * highest, self.sign * mean, self.sign * lowest, self.diversity(state.population)]

    def opening(self, state: S) -> Sequence[float]:
        return self.logged(state)

    def evaluations(self, generation: int) -> int:
        return self.params.population * (generation + 1)

    def steps_left_in_round(self, state: S) -> int:
        return 3 - state.stage

    def planned_rounds(self) -> int:
        return self.params.generations

    def carry(self, old: Self, state: S) -> S | None:
        if state.round >= self.params.generations and state.stage == SELECT:
            state.stop = "generations"
        return super().carry(old, state)

    def metrics(self, state: S) -> dict[str, float]:
        """A figure that no individual defines is left out."""
        _, _, mean, lowest, feasible = survey(state.score, state.violation)
        found = {"best": state.best_value, "mean": self.sign * mean, "worst": self.sign * lowest}
        found["diversity"] = self.diversity(state.population)
        if self.constrained:
            found |= {"feasible": feasible, "violation": state.best_violation}
        found |= {"generations": state.round, "evaluations": self.evaluations(state.round)}
        return {name: value for name, value in found.items() if np.isfinite(value)}

    def accepts(self, state: S) -> bool:
        n = self.params.population
        return (
            super().accepts(state)
            and state.round == state.position // 3
            and all(within(rows, 0, n) for rows in (state.chosen, state.entrants))
            and all(within(rows, -1, n) for rows in (state.mates, state.elite))
            and bool(np.all((np.abs(state.score) < LARGEST) | (state.score == -np.inf)))
        )
