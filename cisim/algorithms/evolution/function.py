"""The genetic algorithm on a function of real variables (Holland, 1975).

A chromosome holds k bits for each variable. Mates swap their bits after one cut, and each bit flips with chance p_m.
A point that breaks the constraints either loses  penalty × violation  of its fitness, or is moved until it keeps them.
`loop.py` has the generation itself.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import field_validator

from cisim.algorithms.evolution import bitstring, loop_story
from cisim.algorithms.evolution import function_story as story
from cisim.algorithms.evolution.bitstring import Bits, Coding
from cisim.algorithms.evolution.loop import LARGEST, SELECT, Evolution, EvolutionParams, EvolutionState
from cisim.algorithms.evolution.objective import PRESETS, Objective
from cisim.algorithms.evolution.schema import Schema
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, within
from cisim.core.explanation import Notice, Phase, count, listed
from cisim.core.params import Params, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.maths import chance

MOST_BITS = 1_000_000
"""In a whole population."""
SCOUTS, MOST_ANCHORS, HALVINGS = 4096, 128, 12


class ObjectiveParams(Params):
    function: str = param(
        "waves",
        "Function",
        "A preset, or a formula such as x sin(10πx) + 1 or x^2 - y^3 + 2x sin y.",
        presets=tuple(PRESETS),
    )
    domain: tuple[float, ...] | None = param(
        None,
        "Domain",
        "From and to, for all variables or for each in turn: -1, 2. Blank is the preset's own, or else −5 to 5.",
    )
    goal: Literal["auto", "max", "min"] = param(
        "auto", "Goal", "Maximise or minimise. Auto is the preset's own goal, or else max."
    )
    constraints: str | None = param(
        None,
        "Constraints",
        "Such as 1 <= x^3 - cos y + y^2 <= 5; x >= 0. Blank is the preset's own; none removes those.",
        more=True,
    )

    @field_validator("domain", mode="before")
    @classmethod
    def _flat(cls, value: object) -> object:
        """Intervals may come as pairs, or as text: [−3, 12.1] × [4.1, 5.8]."""
        if isinstance(value, str):
            return re.findall(r"[^\s,;×()\[\]]+", value.replace("−", "-")) or None
        if isinstance(value, list) and all(isinstance(pair, list) for pair in value):
            return [limit for pair in value for limit in pair]
        return value


class FunctionParams(EvolutionParams, ObjectiveParams):
    mutation: float = param(
        0.03, "Mutation", "p_m: the chance that a bit flips.", low=0, high=1, mid_run=True, slider=(0, 0.2)
    )
    bits: int = param(22, "Bits k", "The bits for each variable.", low=2, high=52, more=True)
    gray: bool = param(False, "Gray code", "Code numbers so that neighbours differ in a single bit.", more=True)
    handling: Literal["penalty", "repair"] = param(
        "penalty", "Handling", "A point that breaks the constraints loses fitness, or is moved inside.", more=True
    )
    penalty: float = param(
        10.0,
        "Penalty",
        "The fitness lost for each unit by which the constraints are broken.",
        low=0,
        high=1e100,
        more=True,
        when={"handling": ["penalty"]},
    )
    pattern: str | None = param(
        None, "Schema", "A schema to follow, such as 1**0*. Stars fill the rest.", more=True, blank="none"
    )
    chromosomes: str | None = param(
        None, "Start with", "Chromosomes for the first generation: 01101, 11000. Others are random.", more=True
    )


@dataclass(kw_only=True)
class FunctionState(EvolutionState):
    cuts: Ints  # the bits that each offspring kept in crossover, or 0 if it had no mate
    schema_bound: float = np.nan  # on the matches expected in this generation, worked out from the one before


class GaFunction(Evolution[FunctionParams, FunctionState]):
    Parameters = FunctionParams
    pseudocode = (
        "P ← random chromosomes, evaluated",
        "repeat, for each generation:",
        "    select a pool from P, by fitness",
        "    cross pairs, chosen with chance p_c",
        "    flip each bit with chance p_m",
        "    P ← the pool, decoded and evaluated",
        "    keep the elite, and the best ever",
    )

    def __init__(self, params: FunctionParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.objective = Objective(params.function, params.domain, params.goal, params.constraints)
        self.coding = Coding(self.objective.low, self.objective.high, params.bits, params.gray)
        self.sign = 1.0 if self.objective.maximise else -1.0
        self.constrained = self.objective.constraints is not None
        if params.population * self.coding.length > MOST_BITS:
            raise Problem(
                f"{params.population:,} chromosomes of {self.coding.length:,} bits pass the limit of {MOST_BITS:,} "
                "bits. Use a smaller population or fewer bits.",
                {"population": MOST_BITS // self.coding.length},
            )
        self.schema = Schema(params.pattern, self.coding.length) if params.pattern else None
        if self.constrained:
            self.curves = (*self.curves, Curve("feasible", "share of the population", "Feasible"))
        if self.schema:
            observed, bound = Curve("schema_count", "observed", "Schema"), Curve("schema_bound", "bound", "Schema")
            self.curves = (*self.curves, observed, bound)

    def start(self) -> FunctionState:
        genes = bitstring.random_bits(self.params.population, self.coding.length, chance.stream(self.seed, 0))
        typed = re.findall(r"[^\s,;]+", self.params.chromosomes or "")
        if len(typed) > len(genes) or any(len(text) != self.coding.length or text.strip("01") for text in typed):
            raise Problem(
                f"chromosomes takes up to {len(genes)} strings of {self.coding.length} zeros and ones.",
                {"chromosomes": None},
            )
        for row, text in enumerate(typed):
            genes[row] = [int(bit) for bit in text]
        state = FunctionState(**vars(self.founded(genes)), cuts=np.zeros(len(genes), dtype=np.int64))
        if state.best_violation == np.inf and not self.defined(self.coding.points(self.scouts)).any():
            what = "The function or a constraint" if self.constrained else "The function"
            raise Problem(f"{what} is undefined or infinite at all {SCOUTS:,} points tried. Check it and the domain.")
        return state

    def cross(self, state: FunctionState, key: int) -> None:
        bitstring.cross_at_one_cut(state.offspring, state.mates, key, state.cuts)

    def mutate(self, state: FunctionState, key: int) -> None:
        bitstring.flip(state.offspring, self.params.mutation, key)

    def select(self, state: FunctionState, key: int) -> None:
        super().select(state, key)
        if self.schema:
            survival = self.schema.survival(self.params.crossover, self.params.mutation)
            state.schema_bound = self.schema.selected(state.population, self.wheel(state).p) * survival

    def evaluate(self, genes: Bits) -> tuple[Floats, Floats]:
        X = self.coding.decode(genes)
        return self.objective.f(X), self.objective.violation(X)

    def defined(self, X: Floats) -> Bools:
        return (np.abs(self.objective.f(X)) < LARGEST) & np.isfinite(self.objective.violation(X))

    def penalty(self, violation: Floats) -> Floats:
        if not self.constrained:
            return violation
        with np.errstate(all="ignore"):
            return self.params.penalty * violation

    @cached_property
    def scouts(self) -> Ints:
        """Random grid points, which show where the function is defined and feasible."""
        return self.coding.numbers(bitstring.random_bits(SCOUTS, self.coding.length, chance.stream(self.seed, -1)))

    @cached_property
    def anchors(self) -> Ints:
        """Feasible grid points for repair to head for."""
        return self.scouts[self.objective.violation(self.coding.points(self.scouts)) == 0][:MOST_ANCHORS]

    def repair(self, genes: Bits, key: int) -> Bools:
        """Bisect the line to the nearest anchor, to find where it enters the feasible region."""
        if not (self.constrained and self.params.handling == "repair" and len(self.anchors)):
            return super().repair(genes, key)
        v = self.coding.numbers(genes)
        broken = self.objective.violation(self.coding.points(v)) != 0
        if broken.any():
            outside = v[broken]
            distance = sum((outside[:, j, None] * 1.0 - self.anchors[:, j]) ** 2 for j in range(v.shape[1]))
            inside = self.anchors[np.argmin(distance, axis=1)]
            for _ in range(HALVINGS):
                middle = (inside + outside) // 2
                feasible = self.objective.violation(self.coding.points(middle))[:, None] == 0
                inside, outside = np.where(feasible, middle, inside), np.where(feasible, outside, middle)
            genes[broken] = self.coding.genes(inside)
        return broken

    def diversity(self, genes: Bits) -> float:
        return bitstring.mean_distance(genes)

    def logged(self, state: FunctionState) -> list[float]:
        values = super().logged(state)
        if self.constrained:
            values.append(float(np.mean((state.violation == 0) & (state.score > -np.inf))))
        if self.schema:
            values += [float(self.schema.matches(state.population).sum()), state.schema_bound]
        return values

    def set_chromosome(self, state: FunctionState, row: int, bits: Bits) -> None:
        """Put other bits into one row of the individuals as they stand."""
        if state.stage != SELECT:
            state.offspring[row] = bits
            return
        stored = (state.population, state.value, state.violation, state.score, state.repaired)
        for array, judged in zip(stored, self.judge(bits[None], self.seed), strict=True):
            array[row] = judged[0]
        state.elite[row] = -1
        if state.position == 0:  # The first generation has no past to remember.
            state.best_value, state.best_violation = np.nan, np.inf
        self.remember_best(state)

    def metrics(self, state: FunctionState) -> dict[str, float]:
        found = super().metrics(state)
        if self.schema:
            found["schema_order"], found["schema_length"] = self.schema.order, self.schema.defining_length
            found["schema_count"] = int(self.schema.matches(state.current).sum())
            if np.isfinite(state.schema_bound):
                found["schema_bound"] = state.schema_bound
        return found

    def variables(self, state: FunctionState) -> Mapping[str, Array]:
        X, wheel = self.coding.decode(state.current), self.wheel(state)
        return {
            "best_x": self.coding.decode(state.best[None])[0],
            "x": X,
            "f": self.objective.f(X),
            "p": wheel.p,
            "q": wheel.q,
            "best_chromosome": state.best,
            "chromosomes": state.current,
        }

    def predict(self, state: FunctionState, X: ArrayLike) -> Floats:
        """The function's value at each row."""
        names = self.objective.names
        try:
            points = np.array(X, dtype=float, ndmin=2)
        except (TypeError, ValueError):
            points = np.empty(0)
        if points.shape[1:] != (len(names),):
            raise Problem(f"The function takes rows of {count(len(names), 'number')}: {listed(names)}.")
        return self.objective.f(points)

    def input_names(self) -> tuple[str, ...]:
        return self.objective.names

    def explain(self, before: FunctionState | None, state: FunctionState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: FunctionState) -> str:
        return (loop_story.WEIGH, loop_story.PAIR, story.FLIP)[state.stage]

    def notices(self, state: FunctionState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: FunctionState) -> bool:
        return (
            super().accepts(state)
            and all(within(genes, 0, 2) for genes in (state.population, state.offspring, state.best))
            and within(state.cuts, 0, self.coding.length)
        )
