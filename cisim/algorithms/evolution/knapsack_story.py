"""The knapsack's penalties, repairs and decoder in words and numbers."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.evolution import lineage_story as story
from cisim.algorithms.evolution import ordinal
from cisim.algorithms.evolution.lineage import LineageState
from cisim.algorithms.evolution.lineage_story import written
from cisim.algorithms.evolution.loop_story import Rows
from cisim.aliases import Array, Floats
from cisim.core.explanation import Notice, Phase, count, listed, num

if TYPE_CHECKING:
    from cisim.algorithms.evolution.knapsack import Knapsack

REPAIR = "Repair"
PENALTIES = {
    "log-penalty": "log₂(1 + {})",
    "linear-penalty": "{}",
    "quadratic-penalty": "({})²",
    "exponential-penalty": "(exp({}) − 1)",
}
FIRST_OUT = {
    "random-repair": "at random",
    "lightest-repair": "the lightest first",
    "greedy-repair": "those of least value per weight first",
}


def phases(model: Knapsack, before: LineageState | None, state: LineageState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    return story.phases(model, before, state, partial(_crossing, model, state), partial(_finishing, model, state))


def _sum(amounts: Floats) -> str:
    result = num(amounts.sum(), 7)
    return f"{listed(map(num, amounts), ' + ')} = {result}" if len(amounts) > 1 else result


def _judging(model: Knapsack, genes: Array) -> tuple[str, ...]:
    sack = model.sacks(genes[None])[0] == 1
    value, excess = model.evaluate(genes[None])
    weighed = f"weight = {_sum(model.weights[sack])} {'>' if excess[0] else '≤'} {num(model.capacity, 7)}"
    valued = f"f = Σ value = {_sum(model.values[sack])}"
    if model.decodes:
        order = ordinal.decode(genes[None])[0] + 1
        return f"genes {written(genes, room=27)}  →  items {written(order, room=27)}", weighed, valued
    if not excess[0]:
        return f"genes  {written(genes)}", weighed, valued
    handling, fitness = model.params.handling, num(value[0] - model.penalty(excess)[0], 6)
    if handling in PENALTIES:
        form, numbers = PENALTIES[handling], f"{num(model.rho)}·{num(excess[0])}"
        verdict = f"F = f − {form.format('ρe')} = {num(value[0], 6)} − {form.format(numbers)} = {fitness}"
    elif handling == "constant-penalty":
        verdict = f"F = f − the value of all items = {num(value[0], 6)} − {num(model.values.sum(), 6)} = {fitness}"
    else:
        verdict = "eliminated: it loses to every sack that fits"
    return f"{weighed}, so e = {num(excess[0])}", valued, verdict


def _opening(model: Knapsack, state: LineageState) -> Phase:
    how = "Each is an order in which to try the items" if model.decodes else "A 1 packs an item"
    valid = (state.violation == 0).sum()
    fit = f"{state.repaired.sum()} had to be repaired" if model.repairs else f"{valid} of the sacks are valid"
    sentence = (
        f"{len(state.score)} random chromosomes choose among {count(model.m, 'item')} for a sack that holds "
        f"{num(model.capacity, 7)}. {how}; {fit}. This is number 1."
    )
    return Phase(story.START, 0, sentence, _judging(model, state.population[0]), focus=Rows((0,)))


def _crossing(model: Knapsack, state: LineageState, row: int) -> Phase:
    excess = model.evaluate(state.crossed[row][None])[1][0]
    remark = f"The child is {num(excess)} too heavy." if excess else "The child fits."
    return story.swapping(state, row, "Every gene stays within its range." if model.decodes else remark)


def _finishing(model: Knapsack, state: LineageState, row: int) -> list[Phase]:
    what = "gene i is drawn afresh from 1..m − i + 1" if model.decodes else "a bit flips"
    told = [story.mutating(model, state, row, f"With the chance {num(model.mutation, 3)}, {what}.")]
    n = len(state.score)
    if state.repaired[row]:
        out, names = np.flatnonzero(state.offspring[row] > state.children[row]), model.names()
        out = out[np.argsort(model.ratios[out], kind="stable")]
        was, dropped = model.weights[state.offspring[row] == 1].sum(), model.weights[out].sum()
        sentence = (
            f"{state.repaired.sum()} of the {n} children are too heavy. Items come out until each fits, "
            f"{FIRST_OUT[model.params.handling]}. Number {row + 1} loses {count(len(out), 'item')}."
        )
        items = (f"{names[i][:12]} ({num(model.values[i])}/{num(model.weights[i])})" for i in out)
        formulas = (
            f"out (value/weight):  {listed(items, most=3)}",
            f"weight = {num(was, 7)} − {num(dropped, 7)} = {num(was - dropped, 7)} ≤ {num(model.capacity, 7)}",
        )
        told.append(Phase(REPAIR, story.REPAIR_LINE, sentence, formulas, focus=Rows((row,))))
    fitting = np.count_nonzero(model.evaluate(state.children)[1] == 0)
    sentence = f"{fitting} of the {n} children fit into the sack. This is how number {row + 1} is judged."
    judged = _judging(model, state.children[row])
    return [*told, Phase(story.EVALUATE, story.EVALUATE_LINE, sentence, judged, focus=Rows((row,)))]


def notices(model: Knapsack, state: LineageState) -> list[Notice]:
    found = []
    if model.weights.min() > model.limit:
        lightest, capacity = num(model.weights.min(), 7), num(model.capacity, 7)
        text = f"The sack holds nothing: the lightest item weighs {lightest}, and the capacity is {capacity}."
        found.append(Notice(text, fix={"capacity": None}))
    elif state.best_violation > 0:
        text = "No sack has fitted yet, so the best is the empty one. Repair always gives sacks that fit."
        found.append(Notice(text, fix={"handling": "greedy-repair"}))
    elif state.stop:
        text = f"The best sack is worth {num(state.best_value, 7)}, from generation {state.best_round}. "
        if model.optimum is None:
            text += "The exact optimum is too costly to work out."
        elif gap := model.metrics(state)["gap"]:
            text += f"That is {num(100 * gap, 2)}% short of the exact optimum, {num(model.optimum, 7)}."
        else:
            text += "That is the exact optimum."
        found.append(Notice(text, warning=False))
    if model.weights.sum() <= model.limit:
        found.append(Notice("All the items fit at once, so there is nothing to choose.", fix={"capacity": None}))
    return found
