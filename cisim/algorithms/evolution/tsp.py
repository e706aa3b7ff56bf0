"""The travelling salesman: the shortest round trip through all the cities, by a genetic algorithm.

How a tour is written decides which operators are safe:

    permutation   the cities in order; OX or PMX, and swap or inversion, always give a tour
    ordinal       each gene picks from the cities left; one cut always gives a tour, but scrambles its tail
    binary        each city's number in bits; one cut and bit flips hardly ever give a tour
"""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from cisim.algorithms.evolution import bitstring, lineage_story, ordinal, tsp_cities, tsp_story, tsp_tours
from cisim.algorithms.evolution.lineage import Lineage, LineageState
from cisim.algorithms.evolution.loop import EvolutionParams, generations_param, population_param
from cisim.algorithms.evolution.selection import Method
from cisim.algorithms.evolution.tsp_tours import Tours
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import Curve, Solution, within
from cisim.core.explanation import Notice, Phase
from cisim.core.params import param, specs
from cisim.data.dataset import Dataset, Instance
from cisim.data.problems import tsplib
from cisim.maths import chance

if TYPE_CHECKING:
    from cisim.data.tables import Table

_SHARED = specs(EvolutionParams)
_PERMUTATIONS = {"code": ["permutation"]}


class TspParams(EvolutionParams):
    population: int = population_param(150)
    generations: int = generations_param(300)
    selection: Method = param("tournament", "Selection", _SHARED["selection"].help, mid_run=True, more=True)
    tournament: int = param(
        3, "Entrants", _SHARED["tournament"].help, low=1, high=100, more=True, when={"selection": ["tournament"]}
    )
    crossover: float = param(
        0.7, "Crossover", _SHARED["crossover"].help, low=0, high=1, mid_run=True, slider=(0, 1), more=True
    )
    code: Literal["permutation", "ordinal", "binary"] = param(
        "permutation",
        "Code",
        "How a tour is written: the cities in order, each city's place among those left, or their numbers in bits.",
    )
    crossing: Literal["ox", "pmx"] = param(
        "ox",
        "Cross by",
        "A child keeps a stretch of one parent, and the other's cities in their order (OX) or in their places (PMX).",
        when=_PERMUTATIONS,
    )
    mutating: Literal["inversion", "swap"] = param(
        "inversion",
        "Mutate by",
        "Reverse the stretch between two cities, which changes two roads, or swap the two, which changes four.",
        mid_run=True,
        when=_PERMUTATIONS,
    )
    local_search: Literal["none", "2-opt"] = param(
        "none", "Local search", "2-opt exchanges pairs of roads in every child until no exchange helps.", mid_run=True
    )
    mutation: float = param(
        0.2,
        "Mutation",
        "p_m: the chance that a tour is mutated. In the other codes each of the L genes has the chance p_m/L.",
        low=0,
        high=1,
        mid_run=True,
        slider=(0, 1),
        more=True,
    )
    distance: tsp_cities.Distance = param(
        "euclidean",
        "Distance",
        "Straight lines; kilometres between degrees of longitude and latitude (sphere); or TSPLIB's EUC_2D (rounded), "
        "CEIL_2D, ATT, GEO and explicit matrix. A file sets its own.",
        more=True,
    )
    known: tuple[int, ...] | None = param(
        None, "Known tour", "A tour to compare with, as cities numbered from 1.", mid_run=True, more=True, blank="none"
    )


class Tsp(Lineage[TspParams]):
    Parameters = TspParams
    example = "30-cities"
    instances = tsp_cities.INSTANCES
    sign = -1.0
    pseudocode = (
        "make a population of random tours",
        "repeat: select the shorter more often",
        "    cross pairs of them",
        "    mutate some children",
        "    if wanted, shorten each by 2-opt",
        "    measure each: f = Σ d(city, next city)",
        "    keep the best",
    )
    curves = (
        Curve("best", "best ever", "Length"),
        Curve("generation_best", "best", "Length"),
        Curve("mean", "mean", "Length"),
        Curve("worst", "worst", "Length"),
        Curve("diversity", "in the population", "Diversity"),
        Curve("feasible", "share that are tours", "Valid"),
    )

    def __init__(self, params: TspParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.distances = tsp_cities.distances(self.data, params.distance)
        self.n = len(self.distances)
        self.constrained = params.code == "binary"
        self.bits = (self.n - 1).bit_length()
        self.length = self.n * (self.bits if self.constrained else 1)
        self.refuse_oversized(self.length)
        self.fine = 2 * float(self.distances.max()) or 1.0
        """For each city that is missed: no less than any detour to it."""
        self.known_length: float | None = None
        if params.known and sorted(params.known) == list(range(1, self.n + 1)):
            self.known_length = float(tsp_tours.lengths(np.array([params.known], np.int32) - 1, self.distances)[0])

    @classmethod
    def from_file(cls, path: Path) -> Instance | None:
        return tsplib.read(path) if tsplib.recognises(path) else None

    @classmethod
    def from_table(cls, table: "Table") -> Instance:
        from cisim.data.problems import columns

        return columns.cities(table)

    # The three codes.

    def decode(self, genes: Array) -> Tours:
        """The cities that each row visits, from 0. Bits may name a city twice, or one that does not exist."""
        if self.params.code == "binary":
            return bitstring.whole_numbers(genes, self.bits, False).astype(np.int32)
        return ordinal.decode(genes) if self.params.code == "ordinal" else genes

    def encode(self, tours: Tours) -> Array:
        if self.params.code == "binary":
            digits = (tours[:, :, None] >> np.arange(self.bits)[::-1]) & 1
            return digits.astype(np.uint8).reshape(len(tours), self.length)
        return ordinal.encode(tours) if self.params.code == "ordinal" else tours

    def spelt(self, genes: Array) -> Array:
        return genes + 1 if self.params.code == "permutation" else genes

    def legal(self, genes: Array) -> bool:
        if self.params.code == "permutation":
            return bool((np.sort(genes) == np.arange(self.n)).all())
        return ordinal.in_range(genes) if self.params.code == "ordinal" else within(genes, 0, 2)

    def missed(self, tours: Tours) -> Bools:
        """For each row, the cities that it leaves out."""
        missed = np.ones((len(tours), 1 << self.bits), dtype=bool)
        np.put_along_axis(missed, tours, False, axis=1)
        return missed[:, : self.n]

    # The operators.

    def start(self) -> LineageState:
        """Every code begins with the same valid tours, so what follows is the work of its operators."""
        codes = ordinal.random_codes(self.params.population, self.n, chance.stream(self.seed, 0))
        return self.first_generation(self.encode(ordinal.decode(codes)))

    def recombine(self, state: LineageState, key: int) -> None:
        if self.params.code == "permutation":
            tsp_tours.cross(state.pool, state.mates, self.params.crossing == "pmx", key, state.cuts, state.offspring)
        else:
            self.cross_at_one_cut(state, key)

    def mutate(self, state: LineageState, key: int) -> None:
        p = self.params
        if p.code == "permutation":
            tsp_tours.mutate(state.offspring, p.mutation, p.mutating == "inversion", key)
        elif p.code == "ordinal":
            ordinal.mutate(state.offspring, p.mutation / self.length, key)
        else:
            bitstring.flip(state.offspring, p.mutation / self.length, key)

    @cached_property
    def nearest(self) -> Tours:
        return np.argsort(self.distances, axis=1, kind="stable").astype(np.int32)

    def repair(self, genes: Array, key: int) -> Bools:
        changed = np.zeros(len(genes), dtype=bool)
        if self.params.local_search == "2-opt":
            tours = self.decode(genes)
            valid = ~self.missed(tours).any(axis=1) if self.constrained else ~changed
            tours = tours[valid]
            changed[valid] = tsp_tours.two_opt(tours, self.distances, self.nearest)
            genes[valid] = self.encode(tours)
        return changed

    def evaluate(self, genes: Array) -> tuple[Floats, Floats]:
        tours = self.decode(genes)
        if not self.constrained:
            return tsp_tours.lengths(tours, self.distances), np.zeros(len(genes))
        # At a city that does not exist, the salesman stays at the last one that does.
        last = np.maximum.accumulate(np.where(tours < self.n, np.arange(self.n), -1), axis=1)
        stays = np.take_along_axis(tours, np.where(last < 0, last[:, -1:], last), axis=1).clip(max=self.n - 1)
        return tsp_tours.lengths(stays, self.distances), self.missed(tours).sum(axis=1, dtype=float)

    def penalty(self, violation: Floats) -> Floats:
        return self.fine * violation

    def diversity(self, genes: Array) -> float:
        if self.constrained:
            return bitstring.mean_distance(genes)
        return tsp_tours.unshared_roads(self.decode(genes[: tsp_tours.MOST_COMPARED + 1]))

    # Results.

    def logged(self, state: LineageState) -> list[float]:
        return [*super().logged(state), 1 - np.count_nonzero(state.violation) / len(state.violation)]

    def best_tour(self, state: LineageState) -> Tours:
        """From city 0."""
        tour = self.decode(state.best[None])[0]
        return np.roll(tour, -int(tour.argmin())) % self.n

    def metrics(self, state: LineageState) -> dict[str, float]:
        found = super().metrics(state) | {"feasible": float(np.mean(state.violation == 0))}
        if self.known_length:
            found |= {"known": self.known_length, "gap": state.best_value / self.known_length - 1}
        return found

    def variables(self, state: LineageState) -> Mapping[str, Array]:
        """Cities are rows of the data, from 0."""
        tours = self.decode(state.population)
        return {"tour": self.best_tour(state).astype(np.int64), "lengths": state.value.copy(), "tours": tours.copy()}

    def solution(self, state: LineageState) -> Solution:
        tour, names = self.best_tour(state), self.names()
        onward = self.distances[tour, np.roll(tour, -1)].tolist()
        rows = [
            (i + 1, city + 1, names[city], *self.data.X[city].tolist(), onward[i])
            for i, city in enumerate(tour.tolist())
        ]
        return {"Best tour": (("stop", "city", "name", *self.data.features, "distance to next"), rows)}

    def explain(self, before: LineageState | None, state: LineageState) -> list[Phase]:
        return tsp_story.phases(self, before, state)

    def upcoming(self, state: LineageState) -> str:
        return lineage_story.upcoming(state)

    def notices(self, state: LineageState) -> list[Notice]:
        return tsp_story.notices(self, state)
