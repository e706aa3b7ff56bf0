"""Gradient descent's steps in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.aliases import Floats
from cisim.core.explanation import Notice, Phase, count, num, term, vec
from cisim.core.params import MOST_ROUNDS

if TYPE_CHECKING:
    from cisim.algorithms.regression.descent import Descent, DescentState

SLOPE, MOVE, CLAMP = "Find the gradient", "Step downhill", "Clamp to the domain"


def place(x: Floats, digits: int = 4) -> str:
    return num(x[0], digits) if len(x) == 1 else vec(x, digits)


def phases(model: Descent, before: DescentState | None, state: DescentState) -> list[Phase]:
    names = model.objective.names
    x = names[0] if len(names) == 1 else f"({', '.join(names)})"
    slope = f"f′({x})" if len(names) == 1 else "∇f"
    if before is None:
        sentence = "Descent feels only the slope under its feet, so where it starts decides which minimum it finds."
        return [Phase("Start", 0, sentence, (f"{x} = {place(state.x)},  f = {num(state.value, 6)}",))]

    g, rate = before.gradient, model.rate_at(before.position)
    if len(names) == 1:
        sentence = f"The tangent {'rises' if g[0] > 0 else 'falls'} to the right, so downhill is to the "
        sentence += "left." if g[0] > 0 else "right."
        formulas = [f"{slope} = {num(g[0])}  at {x} = {place(before.x)}"]
    else:
        sentence = "The gradient points straight uphill, across the contours. The arrow shows the opposite way."
        formulas = [f"∇f = (∂f/∂{names[0]}, ∂f/∂{names[1]}) = {vec(g)}", f"‖∇f‖ = {num(np.hypot(*g))}"]
    told = [Phase(SLOPE, 2, sentence, tuple(formulas), applied=False)]

    aimed = before.x - rate * g
    clamped = not np.array_equal(aimed, state.x)
    formulas = [
        f"{x} ← {x} − α·{slope} = {place(before.x)} − {num(rate)}·{term(g[0]) if len(g) == 1 else vec(g)}"
        f" = {place(aimed)}"
    ]
    if model.params.decay:
        p = model.params
        formulas.insert(0, f"α = {num(p.rate)} / (1 + {num(p.decay)}·{before.position}) = {num(rate)}")
    outcome = f"f: {num(before.value, 7)} → {num(state.value, 7)}"
    if clamped:
        told.append(Phase(MOVE, 3, "This step would leave the domain.", tuple(formulas), applied=False))
        edge = f"{x} ← {place(state.x)}"
        return [*told, Phase(CLAMP, 4, "The point stops at the edge instead.", (edge, outcome))]
    sentence = "The step is the slope times the rate, so steps shorten as the ground levels out."
    if state.rises > before.rises:
        sentence = "The step jumped across the valley and landed no lower: the rate is too large here."
    elif g @ state.gradient < 0:
        sentence = "The step passed the bottom, so the next one turns back; but f still fell."
    return [*told, Phase(MOVE, 3, sentence, (*formulas, outcome))]


def notices(model: Descent, state: DescentState) -> list[Notice]:
    p = model.params
    smaller = {"rate": max(float(f"{p.rate / 10:.3g}"), 1e-30)}
    if state.stop == "diverged" and model.thrown_out(state):
        text = "Diverged: the rate is too large, and has thrown the point uphill to the edge of the domain."
        return [Notice(f"{text} Lower it, or let it decay.", fix=smaller)]
    if state.stop == "diverged":
        text = "Diverged: the next step lands where f or its slope is undefined or huge."
        return [Notice(f"{text} Use a smaller rate, or a domain that leaves that place out.", fix=smaller)]
    if state.stop == "converged":
        return [_resting(model, state)]
    if state.stop and state.rises > state.position / 10:
        text = f"f failed to fall in {state.rises:,} of {count(state.position, 'step')}: the rate is too large."
        return [Notice(f"{text} Lower it, or let it decay.", fix=smaller)]
    if state.stop:
        text = f"The steps ran out on a slope of {num(model.steepness(state), 3)}. Allow more, or raise the rate."
        return [Notice(text, fix={"epochs": min(10 * p.epochs, MOST_ROUNDS)})]
    return []


def _resting(model: Descent, state: DescentState) -> Notice:
    where, (best, least, spread) = place(state.x), model.lowest
    around = 1e-3 * (model.objective.high - model.objective.low) * model.compass()
    if (model.objective.f(model.clamp(state.x + around)) < state.value - 1e-9 * spread).any():
        text = f"The slope at {where} is within the tolerance, but there is lower ground beside it"
        return Notice(f"{text}: a top, a saddle or a plateau. Start elsewhere, or lower the tolerance.")
    edge = ", on the edge of the domain" if np.linalg.norm(state.gradient) > model.params.tolerance else ""
    if state.value > least + 1e-4 * min(spread, max(abs(least), 1.0)):
        text = f"Converged to a local minimum at {where}{edge}. Near {place(best, 3)} f is lower, {num(least)}"
        return Notice(f"{text}: start elsewhere to reach it.", warning=False)
    return Notice(f"Converged at {where}{edge}. A scan of the domain finds nothing lower.", warning=False)
