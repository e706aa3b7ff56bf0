"""The ticks of a McCulloch-Pitts circuit in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.core.explanation import Notice, Phase, count, dot, listed, num, vec

if TYPE_CHECKING:
    from cisim.algorithms.neurons.threshold import Threshold, ThresholdState


def summing(model: Threshold, unit: int) -> str:
    return f"Sum into {model.names[len(model.x) + unit]}"


def phases(model: Threshold, before: ThresholdState | None, state: ThresholdState) -> list[Phase]:
    inputs, units = model.names[: len(model.x)], model.names[len(model.x) :]
    if before is None:
        sentence = "Every unit is silent. A signal takes one tick to pass a unit, so each layer answers a tick later."
        return [Phase("Start", 0, sentence, (f"({', '.join(inputs)}) = {vec(model.x)}",))]
    told = [_sum(model, before, state, unit) for unit in range(len(units))]
    moves = [
        f"{units[unit]} {'fires' if state.outputs[unit] else 'falls silent'}"
        for unit in np.flatnonzero(state.outputs != before.outputs)
    ]
    sentence = f"Tick {state.position}: all units switch at once, and {listed(moves) or 'no output changes'}."
    change = f"({listed(units)}): {vec(before.outputs)} → {vec(state.outputs)}"
    return [*told, Phase("Tick the clock", 3 if moves else 4, sentence, (change,))]


def _sum(model: Threshold, before: ThresholdState, state: ThresholdState, unit: int) -> Phase:
    name, wired = model.names[len(model.x) + unit], np.flatnonzero(model.W[unit])
    signals, fires = np.append(model.x, before.outputs)[wired], state.outputs[unit]
    sources = listed(model.names[j] for j in wired) or "nothing"
    verdict = "reaches its threshold, so it will fire" if fires else "is below its threshold, so it will be silent"
    net = num(state.nets[unit])
    formulas = (
        f"net = wᵀx = {dot(model.W[unit, wired], signals) or 0} = {net}",
        f"net {'≥' if fires else '<'} T:  {net} {'≥' if fires else '<'} {num(model.T[unit])}, so {name} ← {fires}",
    )
    sentence = f"Unit {name} reads {sources} as of tick {before.position}. The sum {verdict}."
    return Phase(summing(model, unit), 2, sentence, formulas, applied=False, focus=unit)


def notices(model: Threshold, state: ThresholdState) -> list[Notice]:
    if state.stop == "settled":
        after = count(state.position - 1, "tick")
        return [Notice(f"Settled after {after}: the inputs {vec(model.x)} give y = {state.outputs[-1]}.", False)]
    if state.stop:
        period = state.position - int((state.trace == state.outputs).all(axis=1).argmax())
        cause = f"It never settles: feedback brings the same outputs back every {period} ticks."
        return [Notice(f"{cause} Change an input or a weight of the loop to stop it.")]
    return []
