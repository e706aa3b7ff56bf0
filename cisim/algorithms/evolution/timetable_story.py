"""A generation of timetables in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution.loop import CROSS, SELECT
from cisim.algorithms.evolution.loop_story import Rows
from cisim.algorithms.evolution.timetable_faults import CLASHES, HARD, SOFT, WRONG_HOURS, Weeks, clashing
from cisim.core.explanation import Notice, Phase, count, listed, num

if TYPE_CHECKING:
    from cisim.algorithms.evolution.timetable import Timetable, TimetableState

START, EXCHANGE, SWAP, REPAIR, EVALUATE = (
    "Start",
    "Cut and exchange",
    "Swap hours and days",
    "Repair",
    "Count the faults",
)


def phases(model: Timetable, before: TimetableState | None, state: TimetableState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    if before.stage == SELECT:
        return [loop_story.weighing(model, before, 1), loop_story.selecting(model, state, 1)]
    if before.stage == CROSS:
        pairing = loop_story.pairing(model, before, state, 2)
        return [pairing, _exchanging(model, before, state)] if (state.mates >= 0).any() else [pairing]
    child = telling_child(before, state)
    told = [_swapping(model, before, state, child)]
    if state.repaired.any():
        told.append(_repairing(model, state, child if state.repaired[child] else int(state.repaired.argmax())))
    return [*told, _evaluating(model, state, child), loop_story.keeping(model, state, 6)]


def telling_child(before: TimetableState, state: TimetableState) -> int:
    """The first of the surviving children that went through most of mutation, repair and crossover."""
    mutated = (before.offspring != state.offspring).any(axis=(1, 2))
    return int(np.argmax(8 * (state.elite < 0) + 4 * mutated + 2 * state.repaired + (state.mates >= 0)))


def hard_faults(model: Timetable, week: Weeks) -> str:
    faults = model.faults(week[None])[0]
    told = [count(faults[CLASHES], "clash", "clashes")] * bool(faults[CLASHES])
    return ", ".join(told + [count(faults[WRONG_HOURS], "wrong hour")] * bool(faults[WRONG_HOURS])) or "valid"


def _sums(model: Timetable, week: Weeks) -> tuple[str, ...]:
    faults = model.faults(week[None])[0]
    hard, soft = faults[HARD].sum(), faults[SOFT] @ model.weights
    terms = " + ".join(f"{num(weight)}·{n}" for weight, n in zip(model.weights, faults[SOFT], strict=True))
    penalty = model.params.penalty
    return (
        "f = weighted class gaps + teacher gaps + unwanted + imbalance + overtime",
        f"f = {terms} = {num(soft)}",
        f"cost = f + penalty·(clashes + wrong hours) = {num(soft)} + {num(penalty)}·"
        f"({faults[CLASHES]} + {faults[WRONG_HOURS]}) = {num(soft + penalty * hard)}",
    )


def _opening(model: Timetable, state: TimetableState) -> Phase:
    school, i = model.school, int(np.lexsort((state.value, state.violation))[0])
    sentence = (
        f"{len(state.score)} timetables scatter {count(school.lessons, 'lesson')} over {count(school.hours, 'hour')}. "
        f"The best is number {i + 1}: {hard_faults(model, state.population[i])}."
    )
    return Phase(START, 0, sentence, _sums(model, state.population[i]), focus=Rows((i,)))


def _exchanging(model: Timetable, before: TimetableState, state: TimetableState) -> Phase:
    pair, school = loop_story.telling_pair(before, state), model.school
    teacher, hour = state.cuts[pair[0]].tolist()
    if teacher:
        cut, lesson = (
            f"the rows below {school.teachers[teacher - 1]}",
            "Every teacher keeps the right hours, but classes can clash.",
        )
    else:
        cut, lesson = (
            f"the hours after {school.when(hour - 1)}",
            "Whole hours bring no new clash, but lessons get lost or doubled.",
        )
    formulas = tuple(
        f"no. {i + 1}:  {hard_faults(model, before.offspring[i])}  →  {hard_faults(model, state.offspring[i])}"
        for i in pair
    )
    sentence = f"Numbers {pair[0] + 1} and {pair[1] + 1} exchange {cut}. {lesson}"
    return Phase(EXCHANGE, 2, sentence, formulas, focus=Rows(pair))


def _swapping(model: Timetable, before: TimetableState, state: TimetableState, child: int) -> Phase:
    school, n = model.school, len(state.score)
    runs, days = np.count_nonzero(state.runs[:, 3]), np.count_nonzero(state.day_swaps[:, 3])
    sentence = (
        f"In {runs} of the {n} children a teacher swaps two adjacent runs of hours, and in {days} two whole days."
    )
    formulas = []
    for t, a, b, length in (state.runs[child].tolist(), state.day_swaps[child].tolist()):
        if length:
            spans = [school.when(h) + (f"–{school.when(h + length - 1)}" if length > 1 else "") for h in (a, b)]
            formulas.append(f"{school.teachers[t]}:  {spans[0]}  ↔  {spans[1]}")
    if formulas:
        sentence += f" This is number {child + 1}."
        formulas.append(
            f"{hard_faults(model, before.offspring[child])}  →  {hard_faults(model, state.offspring[child])}"
        )
    return Phase(SWAP, 3, sentence, tuple(formulas), applied=False, focus=Rows((child,)))


def _repairing(model: Timetable, state: TimetableState, child: int) -> Phase:
    school, old, new = model.school, state.offspring[child], model.mended(state, child)
    sentence = f"Repair restores the required hours of {count(state.repaired.sum(), 'child', 'children')}."
    if model.most_mended:
        sentence = (
            f"Repair changes {count(state.repaired.sum(), 'child', 'children')}: it restores the required hours, then "
            f"moves up to {count(model.most_mended, 'clashing lesson')} to hours when the class is free."
        )
    formulas = [f"no. {child + 1}:  {hard_faults(model, old)}  →  {hard_faults(model, new)}"]
    left, came = (old != new) & (old > 0), (old != new) & (new > 0)
    clashed = left & clashing(old, len(school.classes))
    for t, h in np.argwhere(clashed if clashed.any() else left)[:2].tolist():
        went = [school.when(to) for to in np.flatnonzero(came[t] & (new[t] == old[t, h])).tolist()]
        lesson = f"{school.teachers[t]} with {school.classes[old[t, h] - 1]}"
        formulas.append(f"{lesson}:  {school.when(h)}  →  {listed(went, ' or ', 3) or 'dropped'}")
    return Phase(REPAIR, 4, sentence, tuple(formulas), applied=False, focus=Rows((child,)))


def _evaluating(model: Timetable, state: TimetableState, child: int) -> Phase:
    born = np.count_nonzero(model.evaluate(state.offspring)[1] == 0)
    sentence = (
        f"Of {len(state.score)} children {born} were valid at birth, and {np.count_nonzero(state.violation == 0)} of "
        f"the new generation are. This is the cost of number {child + 1}."
    )
    return Phase(EVALUATE, 5, sentence, _sums(model, state.population[child]), focus=Rows((child,)))


def notices(model: Timetable, state: TimetableState) -> list[Notice]:
    told, p = [], model.params
    if state.stop and state.best_violation > 0:
        fix: dict[str, object] = {"repair": "clashes"} if p.repair != "clashes" else {"moves": model.school.lessons}
        text = f"A valid timetable exists, but the best one found has {hard_faults(model, state.best)}."
        told.append(Notice(f"{text} Let repair do more, or run longer.", fix=fix))
    elif state.stop:
        text = f"The best timetable is valid, and its soft faults cost {num(state.best_value)}."
        told.append(Notice(text, warning=False))
    if model.school.unheeded:
        wishes = listed(model.school.unheeded, "; ", 3)
        fix = {"avoid": model.school.written(model.school.avoided)}
        told.append(Notice(f"These wishes name no teacher or hour of this school, and are ignored: {wishes}.", fix=fix))
    return told
