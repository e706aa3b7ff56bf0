"""Shattering in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.aliases import Bools, Floats
from cisim.core.explanation import Notice, Phase, count, listed, num, sub, term, vec

if TYPE_CHECKING:
    from cisim.algorithms.margins.vc import Shattering, ShatteringState

LABEL, WITNESS, IMPOSSIBLE, CONCLUDE = "Label the points", "Find a witness", "Show it impossible", "Conclude"
MEMBERS = {"intervals": "interval", "half-planes": "half-plane", "rectangles": "rectangle", "half-spaces": "half-space"}


def phases(model: Shattering, before: ShatteringState | None, state: ShatteringState) -> list[Phase]:
    member = MEMBERS[model.params.family]
    if before is None:
        return [_opening(model)]
    plus = model.labelling(state.position - 1)
    question = f"Labelling {state.position:,} of {model.labellings:,}. Does some {member} hold every + point and no −?"
    told = [Phase(LABEL, 1, question, (f"y = ({', '.join('+' if label else '−' for label in plus)})",), applied=False)]
    possible = bool(state.realised[state.position - 1])
    tell = _box if model.boxes else _separator if possible else _blends
    sentence, formulas = tell(model, state, plus)
    told.append(Phase(WITNESS if possible else IMPOSSIBLE, 3 if possible else 4, sentence, formulas))
    if state.stop:
        realised = int(state.realised.sum())
        sentence = f"{model.params.family.capitalize()} give {realised:,} of the {model.labellings:,} labellings."
        told.append(Phase(CONCLUDE, 5, sentence, _bound(model)))
    return told


def _opening(model: Shattering) -> Phase:
    sentence = (
        f"Can {model.params.family} give {count(model.n, 'point')} all {model.labellings:,} labellings with + and −? "
        "If so, they shatter the set. Drag, add or erase points to try other sets."
    )
    return Phase("Start", 0, sentence, _bound(model))


def _bound(model: Shattering) -> tuple[str, ...]:
    N, eta = model.params.samples, num(model.params.eta)
    h, found = min(model.h, 2 * N), model.metrics(model.start())
    return (
        "test error ≤ training error + √((h(ln(2N/h) + 1) − ln(η/4))/N)",
        f"= {num(found['training_error'], 3)} + √(({h}·(ln({2 * N}/{h}) + 1) − ln({eta}/4))/{N}) = "
        f"{num(found['training_error'], 3)} + {found['confidence']:.4f};  measured: {num(found['test_error'], 3)}",
    )


def _box(model: Shattering, state: ShatteringState, plus: Bools) -> tuple[str, tuple[str, ...]]:
    member = MEMBERS[model.params.family]
    if not plus.any():
        return f"Yes: there are no + points, so any {member} away from the points will do.", ()
    low, high = state.witness.reshape(2, -1)
    box = " × ".join(f"[{num(a)}, {num(b)}]" for a, b in zip(low, high, strict=True))
    if not state.evidence.any():
        return f"Yes: the smallest {member} around the + points holds no − point.", (f"{member} = {box}",)
    t = int(state.evidence.argmax())
    sentence = f"No: even the smallest {member} around the + points holds p{sub(t + 1)}, so all the others do too."
    return sentence, (f"p{sub(t + 1)} = {vec(model.X[t]) if model.d > 1 else num(model.X[t, 0])} lies in {box}",)


def _separator(model: Shattering, state: ShatteringState, plus: Bools) -> tuple[str, tuple[str, ...]]:
    b, *w = state.witness
    terms = listed((f"{term(weight)}·x{sub(j)}" for j, weight in enumerate(w, 1)), " + ", 4)
    sentence = "Yes: f is positive at every + point and negative at every − point."
    if plus.all() or not plus.any():
        sentence = "Yes: all the labels agree, so a boundary far away will do, or a constant f."
    return sentence, (f"f(x) = {terms} + {term(b)}", f"f at the points = {vec(state.evidence, 3, 10)}")


def _blends(model: Shattering, state: ShatteringState, plus: Bools) -> tuple[str, tuple[str, ...]]:
    def blend(shares: Floats) -> str:
        parts = listed((f"{num(shares[t], 3)}·p{sub(t + 1)}" for t in np.flatnonzero(shares).tolist()), " + ", 4)
        return f"{parts} = {vec(shares @ model.X, most=4)}"

    sentence = (
        "No: a blend of + points equals a blend of − points. A linear f would have to be both positive and negative "
        "at that spot."
    )
    return sentence, (f"+ points:  {blend(state.evidence * plus)}", f"− points:  {blend(state.evidence * ~plus)}")


def notices(model: Shattering, state: ShatteringState) -> list[Notice]:
    n, h, family = model.n, model.dimension, model.params.family
    if state.stop == "shattered":
        more = f"No {h + 1} points can be: add one and see." if n == h else "Add a point and try again."
        return [Notice(f"Shattered, so the VC dimension of {family} is at least {n}. {more}", warning=False)]
    if not state.stop:
        return []
    if n <= h:
        text = f"Not shattered, but one shattered set is enough, and some {count(n, 'point')} can be. Move these."
    else:
        text = f"Not shattered, and no {n} points can be: the VC dimension of {family} is {h}."
    return [Notice(text, warning=False)]
