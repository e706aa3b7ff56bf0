"""Linear regression's steps in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cisim.core.explanation import Notice, Phase, count, dot, listed, num, term, vec
from cisim.core.params import MOST_ROUNDS

if TYPE_CHECKING:
    from cisim.algorithms.regression.linear import Linear, LinearState

ERRORS, GRADIENT, UPDATE = "Measure the errors", "Find the gradient", "Update θ"
DESIGN, EQUATIONS, SOLVE, RESIDUALS = "Build the matrix X", "Form the equations", "Solve for θ", "Check the residuals"
SHOWN = 6
"""A sum is written out from its first few terms and its last."""


def phases(model: Linear, before: LinearState | None, state: LinearState) -> list[Phase]:
    if before is None:
        sentence = "The fit starts flat. Each grey line is one sample's error, and J is half their mean square."
        if state.w.any():
            sentence = "Each grey line is one sample's error, and J is half their mean square."
        line = 0 if model.params.method == "gradient" else None
        return [Phase("Start", line, sentence, (_fit(model, state), f"J = {num(state.cost, 6)}"))]
    return _epoch(model, before, state) if model.params.method == "gradient" else _normal(model, state)


def _fit(model: Linear, state: LinearState) -> str:
    return f"h = {model.polynomial(state.w)}{'   (in the units of the data)' * model.design.scaled}"


def _errors(model: Linear, state: LinearState, name: str, line: int, applied: bool) -> Phase:
    x, errors = model.design.X[:, 0], state.w @ model.design.X[:, :SHOWN] - model.y[:SHOWN]
    squares = " + ".join([*(f"{term(e, 3)}²" for e in errors[:3]), *["…"] * (model.m > 3)])
    formulas = (
        f"h = θᵀx = {dot(state.w, x, 3)} = {num(float(state.w @ x))},  h − y = {num(errors[0])}",
        f"J = ({squares}{' + λ·Σθⱼ²' * bool(model.params.l2)}) / (2·{model.m}) = {num(state.cost, 6)}",
    )
    scaled = ", with x scaled" * model.design.scaled
    sentence = f"Each sample's prediction h is compared with its y. Here is sample {model.train[0] + 1}{scaled}."
    return Phase(name, line, sentence, formulas, applied=applied, focus=model.train[0])


def _epoch(model: Linear, before: LinearState, state: LinearState) -> list[Phase]:
    X, g, l2 = model.design.X[:, :2], before.gradient, model.params.l2
    errors, more = before.w @ X - model.y[:2], " + …" * (model.m > 2)
    penalty = f" + {num(l2)}·{term(before.w[1])}" * bool(l2)
    slopes = (
        f"g₀ = Σ(h − y) / m = ({' + '.join(map(term, errors))}{more}) / {model.m} = {num(g[0])}",
        f"g₁ = {'(Σ(h − y)·x₁ + λθ₁)' if l2 else 'Σ(h − y)·x₁'} / m = "
        f"({dot(errors, X[1])}{more}{penalty}) / {model.m} = {num(g[1])}",
    )
    sentence = "All coefficients move at once, against the gradient, and J falls."
    if state.cost > before.cost * (1 + 1e-9):
        sentence = "All coefficients move at once, but so far that they cross the valley and J rises."
    update = (
        f"θ ← θ − α·g = {vec(before.w, most=3)} − {num(model.rate)}·{vec(g, most=3)}",
        f"θ = {vec(state.w, most=4)},  J: {num(before.cost, 6)} → {num(state.cost, 6)}",
        _fit(model, state),
    )
    why = (
        "Each coefficient's slope is the mean of the errors, each weighted by the term that the coefficient multiplies."
    )
    return [
        _errors(model, before, ERRORS, 2, applied=False),
        Phase(GRADIENT, 3, why, slopes, applied=False),
        Phase(UPDATE, 4, sentence, update),
    ]


def _normal(model: Linear, state: LinearState) -> list[Phase]:
    X, left = model.design.X, "XᵀX + λI′" if model.params.l2 else "XᵀX"
    if state.position == 1:
        terms = f"({listed(model.design.names())}){', scaled' * model.design.scaled}"
        sentence = f"Each of the {count(model.m, 'sample')} becomes a row of X, with the terms {terms}."
        row = f"sample {model.train[0] + 1}:  x = {vec(X[:, 0])},  y = {num(model.y[0])}"
        return [Phase(DESIGN, 0, sentence, (f"X is {model.m:,} × {model.size:,}", row), focus=model.train[0])]
    if state.position == 2:
        A, b = model.equations
        sentence = "At the minimum every slope of J is 0. That is one linear equation for each coefficient."
        if model.params.l2:
            sentence += " I′ is the identity with a 0 for θ₀."
        lines = (f"({left})·θ = Xᵀy", f"first row of {left} = {vec(A[0])}", f"Xᵀy = {vec(b)}")
        return [Phase(EQUATIONS, 1, sentence, lines)]
    sentence = "The pseudo-inverse solves them all at once, with no rate and no epochs."
    solved = (f"θ = ({left})⁺·Xᵀy = {vec(state.w)}", _fit(model, state))
    return [Phase(SOLVE, 2, sentence, solved), _errors(model, state, RESIDUALS, 3, applied=True)]


def notices(model: Linear, state: LinearState) -> list[Notice]:
    p = model.params
    if p.method == "gradient" and (state.stop == "diverged" or (model.unstable and state.position)):
        limit = f"J falls only for rates below {num(2 / model.curvature, 3)} on this data"
        opening = "Diverged" if state.stop == "diverged" else "The rate is too large"
        return [Notice(f"{opening}: {limit}. Use a smaller rate, or leave it blank.", fix={"rate": None})]
    if not state.stop:
        return []
    if not model.at_minimum(state):
        cause = "The epochs ran out" if state.stop == "epochs" else "J has stalled"
        text = f"{cause} at J = {num(state.cost, 6)}, above its minimum of {num(model.least_cost, 6)}."
        if p.scaling == "none":
            return [Notice(f"{text} Scaling the features makes the valley rounder.", fix={"scaling": "standard"})]
        if state.stop == "epochs" and p.epochs < MOST_ROUNDS // 10:
            return [Notice(f"{text} Allow more, or use the normal method.", fix={"epochs": 10 * p.epochs})]
        return [Notice(f"{text} The normal method goes straight there.", fix={"method": "normal"})]
    if model.exact.rank < model.size:
        cause = "there are more terms than samples" if model.size > model.m else "some terms are constant or redundant"
        text = f"XᵀX is singular (rank {model.exact.rank} of {model.size}): {cause}. This θ is one of many that fit"
        return [Notice(f"{text} equally well; a penalty λ makes it unique.", fix={} if p.l2 else {"l2": 1.0})]
    if model.size == model.m > 2 and not p.l2:
        text = "There are as many coefficients as samples, so the fit passes through them all, noise included."
        return [Notice(f"{text} Lower the degree, or add a penalty λ.", warning=False)]
    done = "Solved" if p.method == "normal" else f"After {count(state.round, 'epoch')}"
    return [Notice(f"{done}: J is at its minimum, {num(state.cost, 6)}.", warning=False)]
