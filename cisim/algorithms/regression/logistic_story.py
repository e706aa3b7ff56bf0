"""Logistic regression's steps in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.core.explanation import Notice, Phase, count, dot, num, term, vec
from cisim.core.params import MOST_ROUNDS

if TYPE_CHECKING:
    from cisim.algorithms.regression.logistic import Logistic, LogisticState

PREDICT, GRADIENT, UPDATE = "Find probabilities", "Find the gradient", "Update θ"


def phases(model: Logistic, before: LogisticState | None, state: LogisticState) -> list[Phase]:
    names = [str(model.data.classes[code]) for code in model.present]
    if before is None:
        sentence = f"h is the probability of class {names[1]} (y = 1) as against {names[0]} (y = 0)."
        if not model.binary:
            sentence = f"Each of the {len(names)} classes has its own θ, and softmax shares the probability among them."
        if not state.w.any():
            sentence += " With θ = 0 the classes are equally likely everywhere."
        return [Phase("Start", 0, sentence, (*_score(model, state), f"J = {num(state.cost, 6)}"))]

    # The samples take turns at being the example. With softmax the story follows the θ of that sample's class.
    i = before.round % model.m
    own, x = int(model.y[i]), model.design.X[:, i]
    k = 0 if model.binary else own
    z, (p, loss) = before.w @ x, model.worked(before.w, i)
    sentence = f"Sample {model.train[i] + 1}{', scaled,' * model.design.scaled} is of class {names[own]}"
    if model.binary:
        sentence += (
            f" (y = {own}). The sigmoid turns its score into a probability, and J is the mean of all the losses."
        )
        steps = (
            f"z = θᵀx = {dot(model.tidy(before.w[0]), x, 4)} = {num(z[0])}",
            f"h = 1 / (1 + e^{term(-z[0])}) = {num(p[0])}",
        )
        lost = "−ln h" if own else "−ln(1 − h)"
    else:
        sentence += ". Softmax turns its scores into probabilities; taking off the largest keeps the powers finite."
        steps = (f"z − max z = {vec(z, 3, 4)} − {term(z.max(), 3)}", f"h = e^(z − max z) / Σ = {vec(p, 3)}")
        lost = f"−ln {num(p[own], 3)}"
    formulas = (*steps, f"loss = {lost} = {num(loss)},  J = {num(before.cost, 6)}")
    told = [Phase(PREDICT, 2, sentence, formulas, applied=False, focus=i)]

    whose = "" if model.binary else f" These are the numbers for class {names[own]}."
    error, g = p[k] - (own if model.binary else 1), before.gradient[k]
    g = np.where(np.abs(g) < 1e-15 * model.reach, 0.0, g)
    old, new = model.tidy(before.w[k]), model.tidy(state.w[k])
    formulas_of_gradient = (
        f"this sample: (h − y)·x = {term(error)}·{vec(x, most=4)}",
        f"g = {'(Σ(h − y)·x + λθ)' if model.params.l2 else 'Σ(h − y)·x'} / {model.m} = {vec(g, most=4)}",
    )
    sentence = f"Each sample pulls on θ in proportion to its error h − y, so those on the wrong side pull most.{whose}"
    told.append(Phase(GRADIENT, 3, sentence, formulas_of_gradient, applied=False, focus=i))

    sentence = "All coefficients move at once, against the gradient."
    update = f"θ ← θ − α·g = {vec(old, most=3)} − {num(state.rate)}·{vec(g, most=3)}"
    if model.params.method == "newton":
        sentence = "Dividing by the curvature H aims at the bottom of the bowl. α is halved while J would rise."
        aim = (before.w[k] - state.w[k]) / (state.rate or 1.0)
        update = f"θ ← θ − α·H⁻¹g = {vec(old, most=3)} − {num(state.rate)}·{vec(aim, most=3)}"
    elif model.params.rate is None:
        sentence += " The flatter J is, the larger the automatic rate."
    elif state.rises > before.rises:
        sentence = "All coefficients move at once, but so far that they cross the valley and J rises."
    result = f"θ = {vec(new, most=4)},  J: {num(before.cost, 6)} → {num(state.cost, 6)}"
    return [*told, Phase(UPDATE, 4, sentence + whose, (update, result, *_score(model, state)))]


def _score(model: Logistic, state: LogisticState) -> tuple[str, ...]:
    units = "   (in the units of the data)" * model.design.scaled
    return (f"z = {model.polynomial(state.w[0], 6)}{units * (model.size < 5)}",) if model.binary else ()


def notices(model: Logistic, state: LogisticState) -> list[Notice]:
    p = model.params
    if state.stop == "diverged":
        return [
            Notice("Diverged: the next step sends J far up. Use a smaller rate, or leave it blank.", fix={"rate": None})
        ]
    if state.stop != "converged" and state.rises > max(2, state.round / 10) and p.rate and p.method == "gradient":
        text = f"J has risen in {state.rises:,} of {count(state.round, 'epoch')}: the rate is too large."
        return [Notice(f"{text} Use a smaller one, or leave it blank.", fix={"rate": None})]
    if not state.stop:
        return []
    if not p.l2 and model.separates(state):
        text = "The classes are separable, so J has no minimum: θ grows for ever and the map only hardens."
        return [Notice(f"{text} A penalty λ gives it one.", warning=False, fix={"l2": 1.0})]
    if state.stop == "converged":
        text = f"Converged after {count(state.round, 'epoch')}: the gradient is all but 0, at J = {num(state.cost, 6)}."
        return [Notice(text, warning=False)]
    cause = "The epochs ran out" if state.stop == "epochs" else "J has stalled"
    text = f"{cause} on a slope of {num(model.steepness(state), 2)}."
    if p.scaling == "none":
        return [Notice(f"{text} Scaling the features makes the valley rounder.", fix={"scaling": "standard"})]
    if p.method == "gradient" and model.newton_fits:
        return [Notice(f"{text} Newton's method needs far fewer steps.", fix={"method": "newton"})]
    if state.stop == "stalled":
        return [Notice(f"{text} Rounding hides any further fall: raise the tolerance, or add a penalty λ.")]
    return [Notice(f"{text} Allow more epochs, or add a penalty λ.", fix={"epochs": min(10 * p.epochs, MOST_ROUNDS)})]
