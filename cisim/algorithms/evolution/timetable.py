"""A genetic algorithm for the school timetable. An individual is a teachers × hours matrix of classes.

    cost = Σ weight · soft faults + penalty · (clashes + wrong hours)

The loop is `Evolution`'s. The faults are counted in `timetable_faults`, and the operators are in `timetable_operators`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from cisim.algorithms.evolution import loop_story, timetable_school
from cisim.algorithms.evolution import timetable_operators as operators
from cisim.algorithms.evolution import timetable_story as story
from cisim.algorithms.evolution.loop import (
    Evolution,
    EvolutionParams,
    EvolutionState,
    generations_param,
    population_param,
)
from cisim.algorithms.evolution.selection import Method
from cisim.algorithms.evolution.timetable_faults import HARD, NAMES, SOFT, Weeks, count_faults
from cisim.algorithms.evolution.timetable_school import DAYS, LONGEST_DAY, School
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, Solution, within
from cisim.core.explanation import Notice, Phase
from cisim.core.params import param, specs
from cisim.data.dataset import Dataset, Instance
from cisim.errors import Problem
from cisim.maths import chance

if TYPE_CHECKING:
    from cisim.data.tables import Table

MOST_CELLS = 2_000_000
"""In a whole population: it bounds the time of a step."""


def _weight(default: float, label: str, fault: str) -> Any:
    return param(default, label, f"The cost of each {fault}.", low=0, high=1e6, more=True)


class TimetableParams(EvolutionParams):
    population: int = population_param(100)
    generations: int = generations_param(600)
    selection: Method = param("tournament", "Selection", specs(EvolutionParams)["selection"].help, mid_run=True)
    crossover: float = param(
        0.3, "Crossover", specs(EvolutionParams)["crossover"].help, low=0, high=1, mid_run=True, slider=(0, 1)
    )
    cut: Literal["rows", "columns"] = param(
        "rows", "Cross by", "Parents exchange whole teachers (rows) or whole hours (columns).", mid_run=True
    )
    mutation: float = param(
        0.6,
        "Mutation",
        "p_m: the chance that one teacher of a child swaps two adjacent runs of hours.",
        low=0,
        high=1,
        mid_run=True,
        slider=(0, 1),
    )
    repair: Literal["none", "hours", "clashes"] = param(
        "clashes",
        "Repair",
        "What is mended in each child: nothing, the required hours, or those and then clashes.",
        mid_run=True,
    )
    moves: int | None = param(
        None,
        "Moves",
        "The most clashing lessons that repair moves in one child. If blank, one for every 50 lessons, and at least 2.",
        low=1,
        high=100_000,
        mid_run=True,
        more=True,
        when={"repair": ["clashes"]},
    )
    run_length: int = param(
        3, "Longest run", "The most hours in each of two swapped runs.", low=1, high=56, mid_run=True, more=True
    )
    day_swap: float = param(
        0.1,
        "Day swap",
        "The chance that one teacher of a child swaps two days.",
        low=0,
        high=1,
        mid_run=True,
        more=True,
    )
    days: int = param(5, "Days", "School days in a week, from Monday.", low=1, high=len(DAYS), more=True)
    hours: int = param(6, "Hours a day", "Teaching hours in a day.", low=1, high=LONGEST_DAY, more=True)
    avoid: str = param(
        "",
        "Avoid",
        "When teachers would rather not teach, as in Ada: Mon, Tue 1-3; Bo: Fri 6. Or click the timetable.",
        more=True,
    )
    daily_maximum: int = param(
        4, "Daily max", "A teacher's lessons beyond this in a day are overtime.", low=1, high=LONGEST_DAY, more=True
    )
    penalty: float = _weight(30, "Penalty", "hard violation: a clash, or an hour too many or too few")
    class_gap_weight: float = _weight(10, "Class gap", "free hour between two lessons of a class")
    teacher_gap_weight: float = _weight(1, "Teacher gap", "free hour between two lessons of a teacher")
    preference_weight: float = _weight(3, "Unwanted", "lesson at an hour that its teacher would avoid")
    balance_weight: float = _weight(2, "Imbalance", "lesson by which a class's day is longer or shorter than its mean")
    overtime_weight: float = _weight(2, "Overtime", "lesson beyond a teacher's daily maximum")


@dataclass(kw_only=True)
class TimetableState(EvolutionState):
    cuts: Ints  # (n, 2): the first teacher and the first hour that came from the mate
    runs: Ints  # (n, 4): teacher, a, b and length of the runs that were swapped; length 0 if none were
    day_swaps: Ints  # the same for the days


class Timetable(Evolution[TimetableParams, TimetableState]):
    Parameters = TimetableParams
    takes = "problem"
    example = "school"
    instances = {"school": timetable_school.school, "tiny": timetable_school.tiny, "packed": timetable_school.packed}  # noqa: RUF012
    sign = -1.0
    constrained = True
    pseudocode = (
        "P ← lessons at random hours; repeat:",
        "    select a pool from P, by cost",
        "    cross pairs by rows or columns",
        "    swap runs of hours, or days",
        "    repair the hours, then clashes",
        "    P ← the pool, with its faults counted",
        "    keep the elite, and the best ever",
    )
    curves = (
        Curve("best", "best valid", "Cost"),
        Curve("generation_best", "best", "Cost"),
        Curve("mean", "mean", "Cost"),
        Curve("worst", "worst", "Cost"),
        Curve("diversity", "cells unlike the neighbour's", "Diversity"),
        Curve("feasible", "in the population", "Valid"),
        Curve("born_feasible", "before repair", "Valid"),
    )

    def __init__(self, params: TimetableParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        p = params
        self.school = school = School(data, p.days, p.hours, p.avoid)
        if p.population > (most := MOST_CELLS // school.avoided.size):
            raise Problem(f"A school of this size allows a population of at most {most:,}.", {"population": most})
        self.weights = np.array(
            [p.class_gap_weight, p.teacher_gap_weight, p.preference_weight, p.balance_weight, p.overtime_weight], float
        )
        self.most_mended = (p.moves or max(school.lessons // 50, 2)) if p.repair == "clashes" else 0

    @classmethod
    def from_table(cls, table: "Table") -> Instance:
        from cisim.algorithms.evolution.timetable_table import read_school

        return read_school(table)

    def start(self) -> TimetableState:
        n = self.params.population
        first = self.founded(operators.scattered(self.school.required, self.school.hours, n, self.seed))
        cuts, runs, day_swaps = (np.zeros((n, width), dtype=np.int64) for width in (2, 4, 4))
        return TimetableState(**vars(first), cuts=cuts, runs=runs, day_swaps=day_swaps)

    def cross(self, state: TimetableState, key: int) -> None:
        operators.cross(state.offspring, state.mates, self.params.cut == "rows", key, state.cuts)

    def mutate(self, state: TimetableState, key: int) -> None:
        p = self.params
        operators.swap_runs(state.offspring, p.mutation, p.run_length, chance.stream(key, 0), state.runs)
        operators.swap_days(state.offspring, p.day_swap, p.hours, chance.stream(key, 1), state.day_swaps)

    def repair(self, genes: Weeks, key: int, first: int = 0) -> Bools:
        if self.params.repair == "none":
            return super().repair(genes, key)
        return operators.repair(genes, self.school.required, self.most_mended, key, first)

    def mended(self, state: TimetableState, child: int) -> Weeks:
        """A child of the generation just made, after repair. One whose place went to the elite is repaired again."""
        if state.elite[child] < 0:
            week: Weeks = state.population[child]
            return week
        weeks = state.offspring[child : child + 1].copy()
        self.repair(weeks, chance.stream(chance.stream(self.seed, state.position), -1), child)
        week = weeks[0]
        return week

    def faults(self, weeks: Weeks) -> Ints:
        school = self.school
        return count_faults(weeks, school.required, school.avoided, school.per_day, self.params.daily_maximum)

    def evaluate(self, genes: Weeks) -> tuple[Floats, Floats]:
        faults = self.faults(genes)
        return (faults[:, SOFT] * self.weights).sum(axis=1), faults[:, HARD].sum(axis=1, dtype=float)

    def penalty(self, violation: Floats) -> Floats:
        return self.params.penalty * violation

    def diversity(self, genes: Weeks) -> float:
        """The share of cells in which a timetable differs from the next one, whose place is a matter of chance."""
        return float(np.count_nonzero(genes[1:] != genes[:-1]) / genes[1:].size)

    def logged(self, state: TimetableState) -> list[float]:
        born = self.faults(state.offspring)[:, HARD].sum(axis=1)
        return [*super().logged(state), float(np.mean(state.violation == 0)), float(np.mean(born == 0))]

    def explain(self, before: TimetableState | None, state: TimetableState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: TimetableState) -> str:
        return (loop_story.WEIGH, loop_story.PAIR, story.SWAP)[state.stage]

    def notices(self, state: TimetableState) -> list[Notice]:
        return story.notices(self, state)

    def metrics(self, state: TimetableState) -> dict[str, float]:
        found = super().metrics(state)
        found.pop("violation", None)
        faults = self.faults(state.best[None])[0].tolist()
        return {"hard_violations": sum(faults[HARD]), **found, **dict(zip(NAMES, faults, strict=True))}

    def variables(self, state: TimetableState) -> Mapping[str, Array]:
        return {
            "timetable": state.best.astype(np.int64),
            "required": self.school.required.copy(),
            "cost": -state.score + 0.0,
            "violations": state.violation.copy(),
        }

    def solution(self, state: TimetableState) -> Solution:
        """A week for each class and for each teacher, an hour a line. A clash lists all its teachers."""
        school, week = self.school, state.best
        by_class = [[""] * school.hours for _ in school.classes]
        for t, h in np.argwhere(week).tolist():
            cells = by_class[week[t, h] - 1]
            cells[h] += (" + " if cells[h] else "") + school.teachers[t]
        by_teacher = np.array(["", *school.classes])[week].tolist()

        def lines(names: tuple[str, ...], weeks: list[list[str]]) -> list[list[object]]:
            return [
                [name, hour + 1, *cells[hour :: school.per_day]]
                for name, cells in zip(names, weeks, strict=True)
                for hour in range(school.per_day)
            ]

        days = DAYS[: school.days]
        return {
            "Timetable per class": (["class", "hour", *days], lines(school.classes, by_class)),
            "Timetable per teacher": (["teacher", "hour", *days], lines(school.teachers, by_teacher)),
        }

    def accepts(self, state: TimetableState) -> bool:
        school = self.school
        teachers, hours = school.avoided.shape
        return (
            super().accepts(state)
            and all(
                weeks.dtype == np.uint8 and within(weeks, 0, len(school.classes) + 1)
                for weeks in (state.population, state.offspring, state.best)
            )
            and within(state.cuts[:, 0], 0, teachers + 1)
            and within(state.cuts[:, 1], 0, hours + 1)
            and all(
                within(swaps[:, 0], 0, teachers)
                and within(swaps[:, 1:], 0, hours + 1)
                and within(swaps[:, 1:3] + swaps[:, 3:], 0, hours + 1)
                for swaps in (state.runs, state.day_swaps)
            )
        )
