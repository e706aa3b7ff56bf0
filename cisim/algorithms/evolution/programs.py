"""Genetic programming (Koza, 1992), here for symbolic regression: the individuals are formulas, held as trees.

The fitness is a formula's root mean square error on the training rows. Mates exchange subtrees, mutation grows a new
subtree in place of an old one, and a child that passes the depth limit is replaced by its parent.
`loop.py` has the generation itself, and `programs_trees.py` the operators.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution import programs_story as story
from cisim.algorithms.evolution import programs_text as text
from cisim.algorithms.evolution import programs_trees as trees
from cisim.algorithms.evolution.loop import (
    SELECT,
    Evolution,
    EvolutionParams,
    EvolutionState,
    generations_param,
    population_param,
)
from cisim.algorithms.evolution.programs_trees import LEAF, MOST_DEPTH, MOST_NODES, TWIG_DEPTH, TWIG_NODES, Trees
from cisim.algorithms.evolution.selection import Method
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, within
from cisim.core.explanation import Notice, Phase, num
from cisim.core.learner import Supervised
from cisim.core.params import param, test_fraction_param
from cisim.data.dataset import LARGEST_VALUE, Dataset
from cisim.errors import Problem, unknown
from cisim.maths import chance

MOST_FEATURES, MOST_CONSTANTS = 200, 40
MOST_CASES, MOST_WORK = 2000, 600_000
"""The most rows that a fitness is measured on, and the most of those times the population."""
FIRST_DEPTH = 4
EXACT = 1e-10
"""An error this small, as a share of the target's deviation, is only rounding."""
SPELLINGS = {name: symbol for symbol, name in enumerate(text.FUNCTION_NAMES) if name} | {
    "-": trees.SUBTRACT,
    "*": trees.MULTIPLY,
    "×": trees.MULTIPLY,
    "/": trees.DIVIDE,
    "log": trees.LOG,
    "sqrt": trees.SQRT,
}


class ProgramsParams(EvolutionParams):
    population: int = population_param(500)
    generations: int = generations_param(40)
    selection: Method = param(
        "tournament",
        "Selection",
        "The best of a few drawn at random (tournament), or chances in proportion to fitness (roulette) or to rank.",
        mid_run=True,
    )
    tournament: int = param(
        4, "Entrants", "How many enter a tournament.", low=1, high=100, more=True, when={"selection": ["tournament"]}
    )
    crossover: float = param(
        0.9, "Crossover", "p_c: the chance that a tree mates.", low=0, high=1, mid_run=True, slider=(0, 1)
    )
    mutation: float = param(
        0.2,
        "Mutation",
        "p_m: the chance that a tree has a subtree regrown.",
        low=0,
        high=1,
        mid_run=True,
        slider=(0, 1),
    )
    depth: int = param(
        6, "Depth limit", "The most levels below the root.", low=1, high=MOST_DEPTH, slider=(1, MOST_DEPTH)
    )
    functions: str = param(
        "+ - * / sin cos",
        "Functions",
        "What inner nodes may be: any of + - * / sin cos exp log sqrt, with spaces between.",
        presets=("+ - *", "+ - * /", "+ - * / sin cos", "+ - * / sin cos exp log sqrt"),
    )
    constants: tuple[float, ...] | None = param(
        (1.0,), "Constants", "The numbers that a leaf may be, besides the features: 1, 2, 0.5.", blank="none"
    )
    rescale: Literal["auto", "on", "off"] = param(
        "auto",
        "Rescale",
        "Judge a + b·tree, with the best a and b, so that a tree needs only the right shape. Auto does so unless the "
        "data has one feature and a target whose largest size is 0.1 to 20.",
        more=True,
    )
    protected: bool = param(
        True, "Protected", "Take a/0 as 1, and ln and √ of |a|. Otherwise such a tree is undefined.", more=True
    )
    test_fraction: float = test_fraction_param(more=True)


@dataclass(kw_only=True)
class ProgramsState(EvolutionState):
    cuts: Ints  # the node at which each offspring was cut in crossover, or −1
    cross_refused: Bools  # the child passed the limits, so its parent stayed
    sites: Ints  # the node that mutation replaced, or −1
    twigs: Trees  # what it grew there
    mutation_refused: Bools


class Programs(Evolution[ProgramsParams, ProgramsState], Supervised[ProgramsParams, ProgramsState]):
    Parameters = ProgramsParams
    takes = "numbers"
    example = "quartic"
    sign = -1.0
    pseudocode = (
        "P ← random trees, evaluated",
        "repeat, for each generation:",
        "    select a pool from P, by error",
        "    swap subtrees, within the limit",
        "    regrow a subtree with chance p_m",
        "    P ← the pool, run on the data",
        "    keep the elite, and the best ever",
    )
    curves = (
        Curve("best", "best ever", "Record"),
        Curve("generation_best", "best", "Error"),
        Curve("mean", "mean", "Error"),
        Curve("worst", "worst", "Error"),
        Curve("diversity", "share of different trees", "Diversity"),
        Curve("test_rmse", "test", "Error"),
        Curve("mean_size", "mean", "Nodes"),
        Curve("size", "best tree", "Nodes"),
        Curve("within_limit", "within the limit", "Valid"),
        Curve("defined", "defined", "Valid"),
    )

    def __init__(self, params: ProgramsParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        assert self.data.y is not None
        features, y = self.data.features, self.data.y.reshape(len(self.data), -1).astype(float)
        if y.shape[1] > 1:
            raise Problem(f"A formula gives one number, but the target has {y.shape[1]} columns. Choose one.")
        if len(features) > MOST_FEATURES:
            raise Problem(f"The data has {len(features):,} features, and the limit is {MOST_FEATURES}. Choose fewer.")
        self.constants = np.array(params.constants or (), dtype=float)
        if len(self.constants) > MOST_CONSTANTS or (np.abs(self.constants) > LARGEST_VALUE).any():
            raise Problem(f"There can be up to {MOST_CONSTANTS} constants, within ±1e100.", {"constants": None})
        self.functions = _functions(params.functions)
        self.names = (*text.FUNCTION_NAMES, *(num(c, 12) for c in self.constants), *features)
        # However many constants there are, a leaf is a feature at least half of the time.
        variables = np.arange(LEAF + len(self.constants), len(self.names))
        repeats = max(-(-len(self.constants) // len(features)), 2)
        self.leaves = np.append(np.arange(LEAF, LEAF + len(self.constants)), np.tile(variables, repeats))
        self.width = min(2 ** (params.depth + 1) - 1, MOST_NODES)

        most = min(MOST_CASES, MOST_WORK // params.population)
        cases, checks = (_sample(rows, most, seed) for rows in (self.train, self.test))
        self.columns, self.y = np.array(self.data.X[cases].T, order="C"), y[cases, 0]
        self.X_check, self.y_check = self.data.X[checks], y[checks, 0]
        modest = len(features) == 1 and 0.1 <= np.abs(self.y).max() <= 20
        self.rescales = params.rescale == "on" or (params.rescale == "auto" and not modest)
        self.exact = EXACT * float(self.y.std() or np.abs(self.y).max())

    def start(self) -> ProgramsState:
        """Ramped half-and-half: depths from 2 up in turn, and at each depth half of the trees are full."""
        n, deepest = self.params.population, min(FIRST_DEPTH, self.params.depth)
        ramp = range(min(2, deepest), deepest + 1)
        genes, key = np.zeros((n, self.width), np.uint8), chance.stream(self.seed, 0)
        for i, tree in enumerate(genes):
            trees.grow(tree, self.functions, self.leaves, ramp[i // 2 % len(ramp)], i % 2 == 0, chance.stream(key, i))
        return ProgramsState(
            **vars(self.founded(genes)),
            cuts=np.full(n, -1),
            cross_refused=np.zeros(n, dtype=bool),
            sites=np.full(n, -1),
            twigs=np.zeros((n, TWIG_NODES), np.uint8),
            mutation_refused=np.zeros(n, dtype=bool),
        )

    def cross(self, state: ProgramsState, key: int) -> None:
        trees.swap_subtrees(state.offspring, state.mates, self.params.depth, key, state.cuts, state.cross_refused)

    def mutate(self, state: ProgramsState, key: int) -> None:
        state.sites.fill(-1)
        state.twigs.fill(0)
        state.mutation_refused.fill(False)
        for i in range(len(state.offspring)):
            if chance.uniform(key, i) < self.params.mutation:
                tree, twig, own = state.offspring[i], state.twigs[i], chance.stream(key, -2 - i)
                state.sites[i] = site = chance.below(own, 0, trees.end_of(tree, 0))
                depth = chance.below(own, 1, TWIG_DEPTH + 1)
                trees.grow(twig, self.functions, self.leaves, depth, False, chance.stream(own, 2))
                child = trees.graft(tree, site, twig, 0)
                state.mutation_refused[i] = not trees.replace_if_fits(tree, child, self.params.depth)

    def fits(self, genes: Trees) -> Floats:
        """A row (error, a, b) for each tree."""
        return trees.errors(genes, self.constants, self.columns, self.y, self.params.protected, self.rescales)

    def evaluate(self, genes: Trees) -> tuple[Floats, Floats]:
        return self.fits(genes)[:, 0].copy(), np.zeros(len(genes))

    def remember_best(self, state: EvolutionState) -> None:
        """Of several trees that fit exactly, the smallest is the answer."""
        super().remember_best(state)
        exact = np.flatnonzero(state.value <= self.exact)
        if len(exact) and state.round:
            i = exact[np.count_nonzero(state.population[exact], axis=1).argmin()]
            state.best, state.best_value, state.stop = state.population[i].copy(), float(state.value[i]), "exact"

    def step(self, state: ProgramsState) -> list[float] | None:
        values = super().step(state)
        if state.stop and state.best_value <= self.exact:  # Even in the last generation allowed.
            state.stop = "exact"
        return None if values is None else list(values)

    def diversity(self, genes: Trees) -> float:
        return (len(set(map(bytes, genes))) - 1) / (len(genes) - 1)

    def outputs(self, tree: Trees, X: Floats) -> Floats:
        """A tree's value at each row, which is not finite where it is undefined."""
        _, a, b = self.fits(tree[None])[0] if self.rescales else (0.0, 0.0, 1.0)
        found = np.empty(len(X))
        for first in range(0, len(X), MOST_CASES):
            columns = np.array(X[first : first + MOST_CASES].T, order="C")
            stack = np.empty((MOST_DEPTH + 2, columns.shape[1]))
            trees.interpret(tree, self.constants, columns, self.params.protected, stack)
            found[first : first + MOST_CASES] = stack[0]
        with np.errstate(all="ignore"):
            return np.where(np.abs(a + b * found) <= 1e3 * LARGEST_VALUE, a + b * found, np.nan)

    def respond(self, state: ProgramsState, Z: Floats) -> Floats:
        """The best formula, or the mean target where that is undefined."""
        return np.nan_to_num(self.outputs(state.best, Z), nan=self.y.mean())[:, None]

    def formula(self, tree: Trees) -> str:
        body = text.written(tree, self.names)
        if not self.rescales:
            return body
        _, a, b = self.fits(tree[None])[0]
        return f"{num(a, 7)} {'−' if b < 0 else '+'} {num(abs(b), 7)}·({body})"

    def simplified(self, tree: Trees) -> str:
        """The formula multiplied out, if that is shorter and has the same values on the data; or else as it stands."""
        first = LEAF + len(self.constants)
        used = (np.unique(tree[tree >= first]).astype(int) - first).tolist()
        _, a, b = self.fits(tree[None])[0].tolist()
        formula, polynomial = self.formula(tree), text.expand(tree, self.constants, used, a * (abs(a) > self.exact), b)
        if polynomial is None:
            return formula
        X = self.columns.T[:100]
        with np.errstate(all="ignore"):
            if not np.abs(text.value_of(polynomial, X[:, used]) - self.outputs(tree, X)).max() <= 1e4 * self.exact:
                return formula
        return min(text.polynomial_text(polynomial, [self.data.features[j] for j in used]), formula, key=len)

    def shares(self, state: ProgramsState) -> tuple[float, float]:
        """Of the last children, those that never passed the limits; of the population, those that are defined."""
        return 1 - float(np.mean(state.cross_refused | state.mutation_refused)), float(np.mean(state.score > -np.inf))

    def logged(self, state: ProgramsState) -> list[float]:
        test = np.nan
        if len(self.y_check):
            test = float(np.sqrt(np.mean((self.respond(state, self.X_check)[:, 0] - self.y_check) ** 2)))
        mean_size = np.count_nonzero(state.population) / len(state.population)
        return [*super().logged(state), test, mean_size, trees.end_of(state.best, 0), *self.shares(state)]

    def carry(self, old: Self, state: ProgramsState) -> ProgramsState | None:
        """The trees outlive a change of rows, and are judged afresh."""
        if self.data is not old.data:
            _, state.value, state.violation, state.score, _ = self.judge(state.population, 0)
            state.best_value, state.best_violation = np.nan, np.inf
            Evolution.remember_best(self, state)
        if state.stage == SELECT and state.round and state.best_value <= self.exact:
            state.stop = "exact"
        elif state.stage == SELECT and state.round >= self.params.generations:
            state.stop = "generations"
        return state

    def metrics(self, state: ProgramsState) -> dict[str, float]:
        levels = trees.depths(state.best)
        shape = {"size": len(levels), "depth": int(levels.max()), "defined": self.shares(state)[1]}
        return super().metrics(state) | self.scores(state) | shape

    def variables(self, state: ProgramsState) -> Mapping[str, Array]:
        return {
            "formula": np.array([self.simplified(state.best)]),
            "tree": np.array([self.formula(state.best)]),
            "errors": state.value,
            "sizes": np.count_nonzero(state.population, axis=1),
        }

    def explain(self, before: ProgramsState | None, state: ProgramsState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: ProgramsState) -> str:
        return (loop_story.WEIGH, loop_story.PAIR, story.REGROW)[state.stage]

    def notices(self, state: ProgramsState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: ProgramsState) -> bool:
        if not super().accepts(state):
            return False
        grown = state.twigs[state.sites >= 0]
        return (
            all(
                trees.well_formed(genes, len(self.names), self.params.depth)
                for genes in (state.population, state.offspring, state.best[None])
            )
            and trees.well_formed(grown, len(self.names), TWIG_DEPTH)
            and all(within(nodes, -1, self.width) for nodes in (state.cuts, state.sites))
        )


def _functions(typed: str) -> Ints:
    words = typed.lower().replace(",", " ").split()
    names = [name for word in words for name in (list(word) if set(word) <= set("+-*/−×÷") else [word])]
    if not names:
        raise Problem("Name at least one function, such as + - * /.", {"functions": "+ - * /"})
    for name in names:
        if name not in SPELLINGS:
            raise unknown("function", name, SPELLINGS)
    return np.array(sorted({SPELLINGS[name] for name in names}), dtype=np.int64)


def _sample(rows: Ints, most: int, seed: int) -> Ints:
    return rows if len(rows) <= most else np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
