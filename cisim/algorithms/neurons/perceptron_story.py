"""The perceptron's steps in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.core.explanation import Notice, Phase, count, dot, listed, num, term, vec
from cisim.core.params import MOST_ROUNDS

if TYPE_CHECKING:
    from cisim.algorithms.neurons.perceptron import Perceptron, PerceptronState

ACTIVATE, COMPARE, UPDATE, END_EPOCH = "Compute activation", "Compare with label", "Update weights", "End the epoch"


def phases(model: Perceptron, before: PerceptronState | None, state: PerceptronState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    x, y, a = model.inputs_with_1[state.sample], model.y[state.sample], state.activation
    row = model.train[state.sample]
    sign = "+1" if y > 0 else "−1"
    length = np.linalg.norm(before.w[1:])
    scaled = "" if model.params.scaling == "none" else " scaled and"
    formulas = [f"a = w·x = {dot(before.w, x)} = {num(a)}"]
    if length > 0:
        formulas.append(
            f"distance to the line = |a| / ‖(w₁, w₂, …)‖ = {num(abs(a))} / {num(length)} = {num(abs(a) / length)}"
        )
    sentence = f"Sample {row + 1},{scaled} with a 1 in front for the bias, is x = {vec(x)}."
    told = [Phase(ACTIVATE, 2, sentence, tuple(formulas), applied=False)]

    mistake = state.updates > before.updates
    verdict = "lies on its own side, so the weights stay"
    if mistake:
        verdict = "gives activation 0, which counts as a mistake" if a == 0 else "lies on the wrong side: a mistake"
    sentence = f"The sample is of class {model.data.classes[model.data.codes[row]]} (y = {sign}) and {verdict}."
    product = f"y·a = ({sign})·{term(a)} = {num(y * a)} {'≤' if mistake else '>'} 0"
    told.append(Phase(COMPARE, 3, sentence, (product,), applied=not mistake))
    if mistake:
        sentence = f"{'Adding' if y > 0 else 'Subtracting'} α·x moves the line so that it suits this sample better."
        update = f"w ← w + α·y·x = {vec(before.w)} + {num(model.params.rate)}·({sign})·{vec(x)}"
        told.append(Phase(UPDATE, 4, sentence, (update, f"w = {vec(state.w)}")))
    if state.round > before.round:
        told.append(_epoch_end(model, before, state))
    return told


def _opening(model: Perceptron, state: PerceptronState) -> Phase:
    names = model.data.classes
    minus = "every other class" if model.minus is None else f"class {names[model.minus]}"
    line = "Drag the line's handles to choose another start." if state.w[1:].any() else "Zero weights draw no line yet."
    return Phase("Start", 0, f"Class {names[model.plus]} is +1 and {minus} is −1. {line}", (f"w = {vec(state.w)}",))


def _epoch_end(model: Perceptron, before: PerceptronState, state: PerceptronState) -> Phase:
    sentence = f"Epoch {state.round} had {count(state.mistakes, 'mistake')} in {count(len(model.y), 'sample')}."
    formulas = [f"w = {vec(state.w)}"]
    if model.params.pocket:
        better = state.pocket_errors < before.pocket_errors
        sentence += " These weights are the best yet, and go into the pocket." if better else " The pocket stays."
        formulas.append(f"pocket = {vec(state.pocket)}, wrong on {count(state.pocket_errors, 'sample')}")
    return Phase(END_EPOCH, 5, sentence, tuple(formulas))


def notices(model: Perceptron, state: PerceptronState) -> list[Notice]:
    if state.stop == "converged":
        return [Notice(f"Converged after {count(state.updates, 'update')}: an epoch had no mistake.", warning=False)]
    if not state.stop:
        return []
    separation = model.separation
    if separation.overlap is None:
        more = {"epochs": min(10 * model.params.epochs, MOST_ROUNDS)}
        scaled = model.params.scaling != "none"
        return [
            Notice(
                f"The epochs ran out, but a separating line exists, so more of them will find one"
                f"{'' if scaled else '; scaling the features often helps too'}.",
                fix=more,
            )
        ]
    rows = model.train[separation.overlap] + 1
    plus, minus = (listed(map(str, rows[model.y[separation.overlap] == sign]), most=4) for sign in (1, -1))
    remedy = (
        "A hidden layer can." if model.params.pocket else "Keep the best line in the pocket, or use a hidden layer."
    )
    return [
        Notice(
            f"It will never converge: no line separates the classes, since a blend of samples {plus} (+1) "
            f"equals a blend of {minus} (−1). {remedy}",
            fix={} if model.params.pocket else {"pocket": True},
        )
    ]
