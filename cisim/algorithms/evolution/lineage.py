"""The loop for a problem in the Data table, with a record of how each child came about."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from cisim.algorithms.evolution import bitstring
from cisim.algorithms.evolution.loop import Evolution, EvolutionParams, EvolutionState, Judged
from cisim.aliases import Array, Ints
from cisim.core.algorithm import within
from cisim.data.dataset import Dataset
from cisim.errors import Problem

MOST_GENES = 1_000_000


@dataclass(kw_only=True)
class LineageState(EvolutionState):
    """Row i of `pool`, `crossed`, `offspring` and `children` is one individual on its way through a generation."""

    pool: Array  # as selected
    crossed: Array  # after crossover
    children: Array  # after mutation and repair, before the elite took some places
    cuts: Ints  # (n, 2): genes cuts[i, 0]..cuts[i, 1] − 1 are its own parent's, the rest its mate's


P = TypeVar("P", bound=EvolutionParams)


class Lineage(Evolution[P, LineageState]):
    takes = "problem"
    data: Dataset

    @abstractmethod
    def recombine(self, state: LineageState, key: int) -> None:
        """Cross each pair of `state.mates` in `state.offspring`, and fill in `state.cuts`."""

    @abstractmethod
    def legal(self, genes: Array) -> bool:
        """Whether rows read from a file are chromosomes of this code."""

    def same_problem(self, old: Self) -> bool:
        return self.data is old.data

    def spelt(self, genes: Array) -> Array:
        """The genes as people write them."""
        return genes

    def cross_at_one_cut(self, state: LineageState, key: int) -> None:
        cuts = np.zeros(len(state.mates), dtype=np.int64)
        if state.offspring.shape[1] > 1:
            bitstring.cross_at_one_cut(state.offspring, state.mates, key, cuts)
        state.cuts[:, 1] = cuts

    def refuse_oversized(self, length: int) -> None:
        if self.params.population * length > MOST_GENES:
            raise Problem(
                f"{self.params.population:,} chromosomes of {length:,} genes pass the limit of {MOST_GENES:,} genes. "
                "Use a smaller population.",
                {"population": MOST_GENES // length},
            )

    def first_generation(self, genes: Array) -> LineageState:
        fields: dict[str, Any] = vars(self.founded(genes))
        cuts = np.zeros((len(genes), 2), dtype=np.int64)
        children = fields["population"].copy()
        return LineageState(**fields, pool=genes.copy(), crossed=genes.copy(), children=children, cuts=cuts)

    def select(self, state: LineageState, key: int) -> None:
        super().select(state, key)
        state.pool[:] = state.offspring

    def cross(self, state: LineageState, key: int) -> None:
        self.recombine(state, key)
        state.crossed[:] = state.offspring

    def succeed(self, state: LineageState, children: Judged) -> None:
        state.children[:] = children.genes
        super().succeed(state, children)

    def carry(self, old: Self, state: LineageState) -> LineageState | None:
        """While the rows stay the same ones, the genes keep their meaning and need only be judged again."""
        if not np.array_equal(self.data.ids, old.data.ids):
            return None
        if not self.same_problem(old):
            record = self.judge(state.best[None], self.seed)
            state.best, state.best_value = record.genes[0], float(record.value[0])
            state.best_violation = float(record.violation[0])
            state.population, state.value, state.violation, state.score, _ = self.judge(state.population, self.seed)
            self.remember_best(state)
        return super().carry(self, state)

    def names(self) -> list[str]:
        """Of the rows: their labels, or their numbers if they have none."""
        if self.data.y is None or self.data.numeric_target:
            return [str(row + 1) for row in range(len(self.data))]
        return [str(label) for label in self.data.y]

    def accepts(self, state: LineageState) -> bool:
        stages = (state.population, state.pool, state.crossed, state.offspring, state.children, state.best[None])
        return super().accepts(state) and all(map(self.legal, stages)) and within(state.cuts, 0, len(state.best) + 1)
