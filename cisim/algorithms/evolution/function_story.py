"""The genetic algorithm's bits, cuts and flips in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution.bitstring import Bits, written
from cisim.algorithms.evolution.loop import CROSS, SELECT
from cisim.algorithms.evolution.loop_story import Rows
from cisim.core.explanation import Notice, Phase, count, listed, num, term, vec

if TYPE_CHECKING:
    from cisim.algorithms.evolution.function import FunctionState, GaFunction

START, SWAP, FLIP, REPAIR = "Start", "Swap the tails", "Flip bits", "Repair"
EVALUATE, COUNT = "Decode and evaluate", "Count the schema"


def phases(model: GaFunction, before: FunctionState | None, state: FunctionState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    if before.stage == SELECT:
        return [loop_story.weighing(model, before, 2), loop_story.selecting(model, state, 2)]
    if before.stage == CROSS:
        pairing = loop_story.pairing(model, before, state, 3)
        return [pairing, _swapping(before, state)] if (state.mates >= 0).any() else [pairing]
    told = [_flipping(model, before, state)]
    if state.repaired.any():
        told.append(_repairing(model, state))
    told += [_evaluating(model, state), loop_story.keeping(model, state, 6)]
    return [*told, _counting(model, before, state)] if model.schema else told


def _short(bits: Bits, around: int = 0, most: int = 30) -> str:
    """Up to `most` bits near the place `around`."""
    first = max(0, min(int(around) - most // 2, len(bits) - most))
    return "…" * (first > 0) + written(bits[first : first + most]) + "…" * (first + most < len(bits))


def _decoding(model: GaFunction, state: FunctionState, row: int) -> tuple[str, ...]:
    coding, name = model.coding, model.objective.names[0]
    genes = state.population[row : row + 1]
    v, x, a, b = coding.numbers(genes)[0, 0], coding.decode(genes)[0], coding.low[0], coding.high[0]
    value = f"f{vec(x, 6, 4)} = {num(state.value[row], 7)}"
    if state.violation[row] > 0:
        value += f";  penalty = {num(model.params.penalty)}·{num(state.violation[row])}"
    return (
        f"{'Gray code ' * coding.gray}{_short(genes[0, : coding.k], most=52)}  →  v = {v}",
        f"{name} = a + v(b − a)/(2ᵏ − 1) = {num(a)} + {v}·{num(b - a)}/{coding.top} = {num(x[0], 6)}",
        value,
    )


def _opening(model: GaFunction, state: FunctionState) -> Phase:
    objective, coding = model.objective, model.coding
    ranges = [f"[{num(a)}, {num(b)}]" for a, b in zip(coding.low, coding.high, strict=True)]
    sentence = (
        f"{len(state.score)} chromosomes of {coding.length} bits look for the "
        f"{'maximum' if objective.maximise else 'minimum'} on {listed(ranges, ' × ', 3)}. "
        f"This is how {'' if len(ranges) == 1 else f'the first {coding.k} bits of '}number 1 "
        f"{'is' if len(ranges) == 1 else 'are'} read."
    )
    return Phase(START, 0, sentence, _decoding(model, state, 0), focus=Rows((0,)))


def _swapping(before: FunctionState, state: FunctionState) -> Phase:
    pair = loop_story.telling_pair(before, state)
    cut = int(state.cuts[pair[0]])

    def parted(bits: Bits) -> str:
        most = 24 if len(bits) <= 24 else 11
        return f"{_short(bits[:cut], cut, most)}|{_short(bits[cut:], 0, most)}"

    sentence = (
        f"Each pair is cut at a random place and swaps what follows. Numbers {pair[0] + 1} and {pair[1] + 1} "
        f"are cut after bit {cut}."
    )
    formulas = tuple(f"{parted(before.offspring[i])}  →  {parted(state.offspring[i])}   (no. {i + 1})" for i in pair)
    return Phase(SWAP, 3, sentence, formulas, focus=Rows(pair))


def _flipping(model: GaFunction, before: FunctionState, state: FunctionState) -> Phase:
    flips, chance = before.offspring != state.offspring, model.params.mutation
    formulas = [f"expected flips = p_m·bits = {num(chance)}·{flips.size} = {num(chance * flips.size)}"]
    sentence = f"Each bit flips with chance {num(chance)}, and {flips.sum()} of the {flips.size:,} did."
    if not flips.any():
        return Phase(FLIP, 4, sentence, tuple(formulas), focus=Rows())
    old, new = model.coding.decode(before.offspring), model.coding.decode(state.offspring)
    row = int(np.where(flips.any(axis=1), np.abs(new - old).sum(axis=1), -1).argmax())
    places = np.flatnonzero(flips[row])
    sentence += (
        f" Number {row + 1} moves furthest, through bit{'s' * (len(places) > 1)} "
        f"{listed(map(str, places + 1), most=4)}."
    )
    formulas.append(f"{_short(before.offspring[row], places[0])}  →  {_short(state.offspring[row], places[0])}")
    formulas.append(f"{_point(model, old[row])}  →  {_point(model, new[row])}")
    return Phase(FLIP, 4, sentence, tuple(formulas), focus=Rows((row,)))


def _point(model: GaFunction, x: np.ndarray, digits: int = 4) -> str:
    names = model.objective.names
    if len(names) == 1:
        return f"{names[0]} = {num(x[0], digits)}"
    return f"({listed(names, most=3)}) = {vec(x, digits, 3)}"


def _repairing(model: GaFunction, state: FunctionState) -> Phase:
    sentence = (
        f"{count(state.repaired.sum(), 'child', 'children')} broke the constraints. Each moves towards the nearest "
        "known feasible point until it is just inside, and is coded again."
    )
    rows = np.flatnonzero(state.repaired & (state.elite < 0))[:3]
    old, new = model.coding.decode(state.offspring[rows]), model.coding.decode(state.population[rows])
    formulas = tuple(
        f"no. {row + 1}:  {vec(a, most=3)}, out by {num(missed)}  →  {vec(b, most=3)}"
        for row, a, b, missed in zip(rows, old, new, model.objective.violation(old), strict=True)
    )
    return Phase(REPAIR, 5, sentence, formulas, focus=Rows(tuple(rows.tolist())))


def _evaluating(model: GaFunction, state: FunctionState) -> Phase:
    children = np.flatnonzero(state.elite < 0)
    row = int(children[state.score[children].argmax()])
    sentence = (
        f"The children are decoded and evaluated, and become generation {state.round}. The best is number {row + 1}."
    )
    if broken := int((state.violation[children] > 0).sum()):
        sentence += f" The penalty falls on {broken} outside the feasible region."
    return Phase(EVALUATE, 5, sentence, _decoding(model, state, row), focus=Rows((row,)))


def _counting(model: GaFunction, before: FunctionState, state: FunctionState) -> Phase:
    schema, p = model.schema, model.params
    assert schema is not None
    matched, now = int(schema.matches(before.population).sum()), schema.matches(state.population)
    ratio = schema.selected(before.population, model.wheel(before).p) / max(matched, 1)
    sentence = (
        f"The schema, of order {schema.order} and defining length {schema.defining_length}, went from {matched} to "
        f"{count(now.sum(), 'match', 'matches')}. The bound is on the expected count, so one run can fall below it."
    )
    losses = f"{num(p.crossover)}·{schema.defining_length}/{schema.length - 1} − {num(p.mutation)}·{schema.order}"
    advantage = "f(S)/f̄" if p.selection == "roulette" else "p(S)/p̄"
    result = f"= {num(state.schema_bound)}" if schema.survival(p.crossover, p.mutation) else "≤ 0"
    formulas = (
        f"bound = n·{advantage}·(1 − p_c·δ/(k − 1) − p_m·o)",
        f"= {matched}·{term(ratio)}·(1 − {losses}) {result}",
    )
    return Phase(COUNT, 1, sentence, formulas, focus=Rows())


def notices(model: GaFunction, state: FunctionState) -> list[Notice]:
    p, found = model.params, []
    leader = int(state.score.argmax())
    if 0 < state.best_violation < np.inf:
        text = f"No feasible individual yet: best is the nearest miss, out by {num(state.best_violation)}. "
        if not len(model.anchors):
            found.append(Notice(text + "A random search found none either: check the constraints and the domain."))
        else:
            found.append(Notice(text + "Raise the penalty, or repair.", fix={"handling": "repair"}))
    elif state.stop:
        if state.best_violation == 0:
            where = _point(model, model.coding.decode(state.best[None])[0], 6)
            text = f"Best after {count(state.round, 'generation')}: f = {num(state.best_value, 7)} at {where}."
            found.append(Notice(text, warning=False))
        if state.violation[leader] > 0.01 and p.handling == "penalty":
            text = "The fittest individual is infeasible: breaking the constraints gains more than the penalty costs."
            found.append(Notice(text, fix={"penalty": min(max(10 * p.penalty, 1), 1e100)}))
    if model.constrained and p.handling == "repair" and not len(model.anchors):
        found.append(Notice("Repair knows no feasible point to head for, so the penalty is used instead."))
    if p.mutation == 0 and model.diversity(state.population) == 0:
        text = "All chromosomes are the same, and without mutation nothing new can appear."
        found.append(Notice(text, fix={"mutation": 0.03}))
    return found + loop_story.notices(state)
