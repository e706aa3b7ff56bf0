"""The steps of the extreme learning machine in words and numbers. On screen, neurons and points count from 1."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.core.explanation import Notice, Phase, count, dot, num, sub, term, vec

if TYPE_CHECKING:
    from cisim.algorithms.networks.elm import Elm, ElmState

DRAW, COLUMN, SOLVE, ERRORS = "Draw a neuron", "Add its column to H", "Solve for β", "Measure the errors"


def phases(model: Elm, before: ElmState | None, state: ElmState) -> list[Phase]:
    """The focus of a phase is the training row that it works through, if any."""
    if before is None:
        sentence = "The hidden neurons are drawn at random and never trained. Only the output weights β are found."
        first = f"With no neurons yet the output is 0, so RMSE = √mean(d²) = {num(state.rmse)}"
        return [Phase("Start", 0, sentence, (model.coding(), first, *_units(model)))]
    return [_draw(model, state), _column(model, state), _solve(model, state), _errors(model, before, state)]


def _units(model: Elm) -> tuple[str, ...]:
    return () if model.params.scaling == "none" else (f"The neurons see scaled inputs ({model.params.scaling}).",)


def _draw(model: Elm, s: ElmState) -> Phase:
    n, spread = len(s.beta), num(model.params.spread)
    bias, *weights = model.neurons[n - 1]
    origin = f"are drawn evenly from (−{spread}, {spread}), with no look at the data"
    if any(model.params.weights[n - 1 : n] if model.params.weights else ()):
        origin = "are the ones that you chose"
    sentence = f"The weights and bias of neuron {n} {origin}. They will never change."
    return Phase(DRAW, 2, sentence, (f"w{sub(n)} = {vec(weights)},  b{sub(n)} = {num(bias)}", *_units(model)), False)


def _column(model: Elm, s: ElmState) -> Phase:
    n, x = len(s.beta), model.X[0]
    neuron, h = model.neurons[n - 1], model.hidden(s, model.X[:7])[:, -1]
    sentence = f"Its output at every training point is column {n} of H. This is the cell of point {model.train[0] + 1}."
    cells = vec(h[:4])[:-1] + (", …)" if len(model.X) > 4 else ")")
    formulas = (
        f"z = w·x + b = {dot(neuron[1:], x, 3)} + {term(neuron[0])} = {num(neuron[1:] @ x + neuron[0])}",
        f"h = g(z) = {model.g.formula} = {num(h[0])}",
        f"column {n} = {cells}",
    )
    return Phase(COLUMN, 3, sentence, formulas, False, 0)


def _solve(model: Elm, s: ElmState) -> Phase:
    n, l2 = len(s.beta), model.params.l2
    sentence = (
        f"H·β = d is {count(len(model.X), 'linear equation')} in {count(n, 'unknown')}. "
        "One solve gives the β with the least squared error: there is no rate, and there are no epochs."
    )
    rule = f"(HᵀH + {num(l2)}·I)⁻¹Hᵀd" if l2 else "H⁺·d"
    which = f", for {model.output_names()[0]}" if s.beta.shape[1] > 1 else ""
    rank = f"rank {s.rank} of {n}, condition number {num(s.condition, 3)}"
    if s.rank < n:
        rank += ": some columns add nothing"
    return Phase(SOLVE, 4, sentence, (f"β = {rule} = {vec(s.beta[:, 0], most=5)}{which}", rank))


def _errors(model: Elm, before: ElmState, s: ElmState) -> Phase:
    h, output = model.hidden(s, model.X[:1])[0], int(model.D[0].argmax()) if model.classifies else 0
    o, d = h @ s.beta[:, output], model.D[0, output]
    if model.error_text(d - o) == "0":
        o = d
    if s.rmse < 1e-7 * np.abs(model.D).max():
        sentence = "The output meets every training target: all that is left is rounding error."
    elif s.rmse < 0.999 * before.rmse:
        sentence = f"The new neuron cuts the training error by {1 - s.rmse / before.rmse:.1%}."
    else:
        sentence = "The new neuron hardly helps: the earlier ones already do its work."
    formulas = (
        f"o = Σ β·h = {dot(s.beta[:, output], h, 3)} = {num(o)}",
        f"e = d − o = {num(d)} − {term(o)} = {model.error_text(d - o)}",
        f"RMSE = √mean(e²): {model.error_text(before.rmse)} → {model.error_text(s.rmse)}",
    )
    return Phase(ERRORS, 5, f"{sentence} Here is point {model.train[0] + 1}.", formulas, focus=0)


def notices(model: Elm, s: ElmState) -> list[Notice]:
    if not s.stop:
        return []
    n, p, scores = len(s.beta), model.params, model.scores(s)
    text = f"With {count(n, 'neuron')}: {model.verdict(s)}."
    if s.rank < min(n, len(model.X)) and s.rank <= 2 and p.scaling == "none" and model.g.title != "linear":
        return [Notice(f"{text} The neurons are flat over the data. Scale it.", fix={"scaling": "standard"})]
    overfits = scores.get("test_rmse", 0) > 3 * scores.get("rmse", 0) + 1e-6 * np.abs(model.D).max()
    if (overfits or scores.get("test_accuracy", 1) < scores.get("accuracy", 0) - 0.15) and p.l2 < 0.001:
        return [Notice(f"{text} It overfits: use fewer neurons, or a ridge.", fix={"l2": 0.001})]
    if s.rank < len(model.X) <= n and not p.l2 and model.error_text(s.rmse) != "0":
        text += f" H has rank {s.rank} of {len(model.X)}, too low for an exact fit: the neurons, or some points, are"
        text += " too alike. Try a larger spread."
    elif s.rank < min(n, len(model.X)):
        text += f" H has rank {s.rank}, so the rest add nothing."
    return [Notice(text, warning=False)]
