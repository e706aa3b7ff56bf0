"""The salesman's crossovers, mutations and shortcuts in words and numbers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.evolution import lineage_story as story
from cisim.algorithms.evolution.lineage import LineageState
from cisim.algorithms.evolution.lineage_story import written
from cisim.algorithms.evolution.loop_story import Rows
from cisim.aliases import Array
from cisim.core.explanation import Notice, Phase, count, listed, num

if TYPE_CHECKING:
    from cisim.algorithms.evolution.tsp import Tsp

CROSS, SHORTEN = "Cross the tours", "Shorten by 2-opt"


def phases(model: Tsp, before: LineageState | None, state: LineageState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    return story.phases(model, before, state, partial(_crossing, model, state), partial(_finishing, model, state))


def _measuring(model: Tsp, genes: Array) -> tuple[str, ...]:
    tour = model.decode(genes[None])[0]
    (length,), (missed,) = model.evaluate(genes[None])
    lines = [] if model.params.code == "permutation" else [f"genes  {written(genes)}"]
    lines.append(f"cities  {written(tour + 1)}")
    if missed:
        fined = num(length + missed * model.fine, 6)
        return (*lines, f"f + fine·cities missed = {num(length, 6)} + {num(model.fine)}·{num(missed)} = {fined}")
    roads = listed(map(num, model.distances[tour, np.roll(tour, -1)]), " + ")
    return (*lines, f"f = Σ d = {roads} = {num(length, 7)}")


def _opening(model: Tsp, state: LineageState) -> Phase:
    how = {
        "permutation": "as the cities in order",
        "ordinal": "as each city's place among those not yet visited",
        "binary": f"with {count(model.bits, 'bit')} for each city",
    }[model.params.code]
    improved = ", and shortened by 2-opt" * (model.params.local_search == "2-opt")
    sentence = f"{len(state.score)} random tours of {model.n} cities are written {how}{improved}. This is number 1."
    return Phase(story.START, 0, sentence, _measuring(model, state.population[0]), focus=Rows((0,)))


def _crossing(model: Tsp, state: LineageState, row: int) -> Phase:
    if model.params.code == "ordinal":
        return story.swapping(state, row, "The child is a tour, but its tail now picks from another list of cities.")
    if model.params.code == "binary":
        missed = int(model.evaluate(state.crossed[row][None])[1][0])
        result = f"misses {count(missed, 'city', 'cities')}, so it is no tour" if missed else "happens to be a tour"
        return story.swapping(state, row, f"The child {result}.")
    mate, (first, end) = int(state.mates[row]), state.cuts[row].tolist()
    rest = f"OX fills in the rest, from the second cut on, in the order of its mate, {mate + 1}."
    if model.params.crossing == "pmx":
        rest = f"PMX takes the rest from its mate, {mate + 1}, and maps any city that would come twice."
    lines = {"parent": state.pool[row], "mate": state.pool[mate], "child": state.crossed[row]}
    formulas = tuple(f"{written(tour + 1, (first, end), end)}   {name}" for name, tour in lines.items())
    sentence = f"Child {row + 1} keeps its parent's stops {first + 1} to {end}. {rest}"
    return Phase(CROSS, story.CROSS_LINE, sentence, formulas, focus=Rows((row, mate)))


def _finishing(model: Tsp, state: LineageState, row: int) -> list[Phase]:
    p = model.params
    if p.code == "permutation":
        what = "a stretch reversed" if p.mutating == "inversion" else "two cities swapped"
        rule = f"With the chance {num(p.mutation)}, a tour has {what}."
    else:
        what = "flips" if p.code == "binary" else "is drawn afresh"
        rule = f"With the chance {num(p.mutation)}/{model.length}, a gene {what}."
    told = [story.mutating(model, state, row, rule)]
    if state.repaired.any():
        was, now = model.evaluate(np.array([state.offspring[row], state.children[row]]))[0]
        sentence = (
            "2-opt exchanges two roads for two shorter ones until no such pair is left, which undoes every crossing. "
            f"It shortens {state.repaired.sum()} of the {len(state.repaired)} children."
        )
        formulas = (
            "exchange a-b, c-d for a-c, b-d if  d(a, c) + d(b, d) < d(a, b) + d(c, d)",
            f"number {row + 1}:  f = {num(was, 7)} − {num(was - now, 6)} = {num(now, 7)}",
        )
        told.append(Phase(SHORTEN, story.REPAIR_LINE, sentence, formulas, focus=Rows((row,))))
    valid = np.count_nonzero(model.evaluate(state.children)[1] == 0)
    sentence = (
        f"{valid} of the {len(state.score)} children visit every city once. This is how number {row + 1} is measured."
    )
    measured = _measuring(model, state.children[row])
    return [*told, Phase(story.EVALUATE, story.EVALUATE_LINE, sentence, measured, focus=Rows((row,)))]


def notices(model: Tsp, state: LineageState) -> list[Notice]:
    found = []
    if state.stop:
        text = f"The shortest tour found is {num(state.best_value, 7)} long, from generation {state.best_round}."
        if model.known_length:
            gap = state.best_value / model.known_length - 1
            relation = f"{abs(gap):.2%} {'longer' if gap > 0 else 'shorter'} than" if abs(gap) > 1e-12 else "as long as"
            text += f" That is {relation} the known tour."
        found.append(Notice(text, warning=False))
    if model.n <= 3:
        found.append(Notice(f"Through {model.n} cities there is only one round trip. Add more to give it a choice."))
    if model.params.known and model.known_length is None:
        text = f"The known tour is not used, since it does not name each of the {model.n} cities once."
        found.append(Notice(text, fix={"known": None}))
    return found
