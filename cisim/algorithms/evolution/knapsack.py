"""The knapsack: choose the items of most value whose weight is within the capacity, by a genetic algorithm.

A chromosome has a bit for each item, so crossover and mutation can overfill the sack. There are three answers:

    penalty   subtract a function of ρe, with e the excess weight and ρ the best value per weight of any item
    repair    take items out until the sack closes
    decoder   let the genes be an order of the items, and pack each in turn if it fits
"""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from cisim.algorithms.evolution import bitstring, knapsack_items, knapsack_story, lineage_story, ordinal
from cisim.algorithms.evolution.bitstring import Bits
from cisim.algorithms.evolution.lineage import Lineage, LineageState
from cisim.algorithms.evolution.loop import EvolutionParams, generations_param, population_param
from cisim.algorithms.evolution.selection import Method
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, Solution, within
from cisim.core.explanation import Notice, Phase
from cisim.core.params import param, specs
from cisim.data.dataset import Dataset, Instance
from cisim.data.problems import knapsack as files
from cisim.errors import Problem
from cisim.maths import chance
from cisim.maths.compiled import kernel

if TYPE_CHECKING:
    from cisim.data.tables import Table

Handling = Literal[
    "log-penalty",
    "linear-penalty",
    "quadratic-penalty",
    "exponential-penalty",
    "constant-penalty",
    "elimination",
    "random-repair",
    "lightest-repair",
    "greedy-repair",
    "decoder",
]
MOST_DECODED = 1000
HEAVIEST_PENALTY = 1e290
_SHARED = specs(EvolutionParams)


class KnapsackParams(EvolutionParams):
    population: int = population_param(200)
    generations: int = generations_param(300)
    selection: Method = param("tournament", "Selection", _SHARED["selection"].help, mid_run=True)
    tournament: int = param(
        2, "Entrants", _SHARED["tournament"].help, low=1, high=100, more=True, when={"selection": ["tournament"]}
    )
    handling: Handling = param(
        "greedy-repair",
        "Too heavy",
        "What becomes of an overfull sack: a penalty, elimination, or repair by taking out random items, the lightest "
        "or those of least value per weight (greedy). The decoder never makes one.",
    )
    capacity: float | None = param(
        None, "Capacity", "The most weight that the sack holds.", low=0, high=1e100, mid_run=True, blank="half of all"
    )
    mutation: float | None = param(
        None,
        "Mutation",
        "p_m: the chance that a gene changes. If blank, about one gene changes, or up to three in a tight sack.",
        low=0,
        high=1,
        mid_run=True,
        more=True,
    )


@kernel(fastmath={"reassoc"})
def total(sacks: Bits, amounts: Floats) -> Floats:
    """The weight, or the value, of each sack."""
    found = np.empty(len(sacks))
    for row in range(len(sacks)):
        amount = 0.0
        for item in range(len(amounts)):
            amount += sacks[row, item] * amounts[item]
        found[row] = amount
    return found


@kernel
def unpack(sacks: Bits, weights: Floats, limit: float, order: Ints, shuffled: bool, key: int) -> Bools:
    """Take items out of each overfull sack in `order`, or at random, until it closes. Says which were overfull."""
    overfull, order = total(sacks, weights) > limit, order.copy()
    for row, sack in enumerate(sacks):
        if overfull[row]:
            if shuffled:
                chance.arrange(order, True, chance.stream(key, row))
            load = 0.0  # Adding up what stays, from the far end, is exact where subtracting would not be.
            for item in order[::-1]:
                load += sack[item] * weights[item]
                if load > limit and weights[item] > 0:
                    sack[item] = 0
    return overfull


@kernel
def pack(orders: ordinal.Genes, weights: Floats, limit: float) -> Bits:
    """Offer the items in each order, and pack those that still fit."""
    sacks = np.zeros(orders.shape, dtype=np.uint8)
    for row, order in enumerate(orders):
        load = 0.0
        for item in order:
            if load + weights[item] <= limit:
                sacks[row, item] = 1
                load += weights[item]
    return sacks


class Knapsack(Lineage[KnapsackParams]):
    Parameters = KnapsackParams
    example = "hike"
    instances = knapsack_items.INSTANCES
    constrained = True
    pseudocode = (
        "make a population of random sacks",
        "repeat: select the fitter more often",
        "    cross pairs at one cut",
        "    mutate each gene with chance p_m",
        "    if wanted, repair the overfull",
        "    fitness = Σ value − any penalty",
        "    keep the best",
    )
    curves = (
        Curve("best", "best ever", "Value"),
        Curve("generation_best", "best", "Value"),
        Curve("mean", "mean", "Value"),
        Curve("worst", "worst", "Value"),
        Curve("diversity", "in the population", "Diversity"),
        Curve("feasible", "share that fit", "Valid"),
        Curve("born_feasible", "before repair", "Valid"),
    )

    def __init__(self, params: KnapsackParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.weights, self.values = knapsack_items.weights_and_values(self.data)
        self.m = len(self.weights)
        self.decodes, self.repairs = params.handling == "decoder", params.handling.endswith("repair")
        if self.decodes and self.m > MOST_DECODED:
            raise Problem(f"The decoder takes up to {MOST_DECODED:,} items.", {"handling": "greedy-repair"})
        self.refuse_oversized(self.m)
        self.capacity = float(self.weights.sum() / 2) if params.capacity is None else params.capacity
        self.limit = self.capacity * (1 + 1e-12)
        """0.1 + 0.2 must fit into 0.3."""
        self.ratios = self.values / self.weights.clip(knapsack_items.LIGHTEST)
        self.rho = float(self.ratios[self.weights > 0].max(initial=0))
        # A tight sack holds few items, and gets better only if several are exchanged at once.
        changes = max(3 - 5 * min(self.capacity, self.weights.sum()) / (self.weights.sum() or 1), 1)
        self.mutation = min(changes / self.m, 0.1) if params.mutation is None else params.mutation
        first_out = self.weights if params.handling == "lightest-repair" else self.ratios
        self.unpacking = np.argsort(np.where(self.weights > self.limit, -1, first_out), kind="stable")

    @classmethod
    def from_file(cls, path: Path) -> Instance | None:
        return files.read(path) if files.resembles(path) else None

    @classmethod
    def from_table(cls, table: "Table") -> Instance:
        from cisim.data.problems import columns

        return columns.items(table)

    def sacks(self, genes: Array) -> Bits:
        """For each row, a 1 for each item that it packs."""
        return pack(ordinal.decode(genes), self.weights, self.limit) if self.decodes else genes

    def legal(self, genes: Array) -> bool:
        return ordinal.in_range(genes) if self.decodes else within(genes, 0, 2)

    def same_problem(self, old: Self) -> bool:
        return super().same_problem(old) and self.capacity == old.capacity

    # The operators.

    def start(self) -> LineageState:
        draw = ordinal.random_codes if self.decodes else bitstring.random_bits
        return self.first_generation(draw(self.params.population, self.m, chance.stream(self.seed, 0)))

    def recombine(self, state: LineageState, key: int) -> None:
        self.cross_at_one_cut(state, key)

    def mutate(self, state: LineageState, key: int) -> None:
        (ordinal.mutate if self.decodes else bitstring.flip)(state.offspring, self.mutation, key)

    def repair(self, genes: Array, key: int) -> Bools:
        if not self.repairs:
            return super().repair(genes, key)
        return unpack(genes, self.weights, self.limit, self.unpacking, self.params.handling == "random-repair", key)

    def evaluate(self, genes: Array) -> tuple[Floats, Floats]:
        sacks = self.sacks(genes)
        load = total(sacks, self.weights)
        return total(sacks, self.values), (load - self.capacity) * (load > self.limit)

    def penalty(self, violation: Floats) -> Floats:
        worth = self.rho * violation
        match self.params.handling:
            case "log-penalty":
                return np.log2(1 + worth)
            case "quadratic-penalty":
                return np.minimum(worth, HEAVIEST_PENALTY**0.5) ** 2
            case "exponential-penalty":
                return np.expm1(np.minimum(worth, np.log(HEAVIEST_PENALTY)))
            case "constant-penalty":
                return np.where(violation > 0, self.values.sum(), 0.0)
            case "elimination":
                return np.where(violation > 0, np.inf, 0.0)
        return np.minimum(worth, HEAVIEST_PENALTY)

    def diversity(self, genes: Array) -> float:
        return bitstring.mean_distance(self.sacks(genes))

    # Results.

    def logged(self, state: LineageState) -> list[float]:
        n = len(state.score)
        unrepaired = 1 - np.count_nonzero(state.repaired) / n if self.repairs else np.nan
        return [*super().logged(state), 1 - np.count_nonzero(state.violation) / n, unrepaired]

    @cached_property
    def optimum(self) -> float | None:
        return knapsack_items.optimum(self.weights, self.values, self.limit)

    def best_sack(self, state: LineageState) -> Bools:
        """The empty sack, until one that fits has been found."""
        return (self.sacks(state.best[None])[0] == 1) & (state.best_violation == 0)

    def metrics(self, state: LineageState) -> dict[str, float]:
        found, sack = super().metrics(state), self.best_sack(state)
        found.pop("violation", None)
        best = state.best_value if state.best_violation == 0 else 0.0
        found |= {"best": best, "weight": float(self.weights[sack].sum()), "capacity": self.capacity}
        if self.optimum is not None:
            found |= {"optimum": self.optimum, "gap": max(round(1 - best / self.optimum, 12), 0) if self.optimum else 0}
        return found

    def variables(self, state: LineageState) -> Mapping[str, Array]:
        sack = self.best_sack(state).astype(np.int64)
        return {"sack": sack, "fitness": state.score.copy(), "chromosomes": state.current.astype(np.int64)}

    def solution(self, state: LineageState) -> Solution:
        names, packed = self.names(), np.flatnonzero(self.best_sack(state)).tolist()
        rows = [(i + 1, names[i], float(self.weights[i]), float(self.values[i])) for i in packed]
        return {"Best sack": (("item", "name", "weight", "value"), rows)}

    def explain(self, before: LineageState | None, state: LineageState) -> list[Phase]:
        return knapsack_story.phases(self, before, state)

    def upcoming(self, state: LineageState) -> str:
        return lineage_story.upcoming(state)

    def notices(self, state: LineageState) -> list[Notice]:
        return knapsack_story.notices(self, state)
