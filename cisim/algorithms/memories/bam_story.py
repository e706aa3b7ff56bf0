"""What the steps of the bidirectional memory say about themselves."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cisim.aliases import Floats
from cisim.core.explanation import Notice, Phase, count, dot, listed, num, sub, term, vec

if TYPE_CHECKING:
    from cisim.algorithms.memories.bam import Bam, BamState


@dataclass(frozen=True)
class Focus:
    pair: int | None = None
    """The pair that is being stored or forgotten."""
    layer: str = ""
    """The layer that is being updated, and its unit whose sum is written out."""
    unit: int = 0


def pseudocode(model: Bam) -> tuple[str, ...]:
    if model.orthogonal:
        store = ("    u ← x − its part along earlier u", "    W ← W + (y − W x) uᵀ / uᵀu")
        return ("W ← 0; for each pair:", *store, "recall: y ← W x")
    if model.linear:
        return ("W ← 0", "store a pair: W ← W + y xᵀ / n", "forget one: W ← W − y xᵀ / n", "recall: y ← W x")
    first, second = ("y ← sgn(W x)", "x ← sgn(Wᵀy)")[:: 1 if model.side == "x" else -1]
    return (
        "W ← 0",
        "store a pair: W ← W + y xᵀ",
        "forget one: W ← W − y xᵀ",
        f"repeat: {first}",
        f"    then {second}",
        "until a pass changes nothing",
    )


def upcoming(model: Bam, state: BamState) -> str:
    if state.position < len(model.changes):
        k, sign = model.changes[state.position]
        return (
            f"Orthogonalise x{sub(k + 1)}" if model.orthogonal else f"{'Store' if sign > 0 else 'Forget'} pair {k + 1}"
        )
    return "Recall y" if model.linear else f"Sum into {model.listener(state.round)}"


def phases(model: Bam, before: BamState | None, state: BamState) -> list[Phase]:
    if before is None:
        sentence = (
            f"The memory is empty. It will store {count(len(model.X), 'pair')} in one {model.m} × {model.n} matrix, "
            f"and then recall from the cue in {model.side}."
        )
        return [
            Phase("Start", 0, sentence, (f"{model.side} = {vec(model.first[model.side], most=10)}",), focus=Focus())
        ]
    if before.position < len(model.changes):
        return (_orthogonalised if model.orthogonal else _stored)(model, before, state)
    return (_answered if model.linear else _passed)(model, before, state)


def _tidy(values: Floats) -> Floats:
    """Without the 1e-17 that rounding leaves where a hand calculation gives 0."""
    return np.where(np.abs(values) < 1e-12, 0.0, values)


def _stored(model: Bam, before: BamState, state: BamState) -> list[Phase]:
    k, sign = model.changes[before.position]
    operator, scale = "+" if sign > 0 else "−", f" / {model.n}" if model.linear else ""
    sentence = (
        f"Pair {k + 1} raises the weight between every two of its units that agree, and lowers it where they differ. "
        "The other pairs are not needed."
        if sign > 0
        else f"Subtracting the same product leaves W as if pair {k + 1} had never been stored. Nothing is retrained."
    )
    old, new = _tidy(before.W), _tidy(state.W)
    formulas = [
        f"w{sub(i + 1)},{sub(j + 1)} ← w {operator} y{sub(i + 1)}·x{sub(j + 1)}{scale} = {num(old[i, j])} "
        f"{operator} {term(model.Y[k, i])}·{term(model.X[k, j])}{scale} = {num(new[i, j])}"
        for i, j in dict.fromkeys([(0, 0), (0, min(1, model.n - 1)), (model.m - 1, model.n - 1)])
    ]
    return [Phase(upcoming(model, before), 1 if sign > 0 else 2, sentence, tuple(formulas), focus=Focus(k))]


def _orthogonalised(model: Bam, before: BamState, state: BamState) -> list[Phase]:
    k = model.changes[before.position][0]
    x, u, name = model.X[k], _tidy(state.basis[k]), sub(k + 1)
    overlaps = _tidy(before.basis @ x)
    parts = [f"{term(overlaps[j] / (v @ v), 3)}·u{sub(j + 1)}" for j, v in enumerate(before.basis) if v.any()]
    sentence = (
        f"Gram-Schmidt takes from x{name} its part along each earlier u, (uᵀx / uᵀu)·u. The rest is new."
        if parts
        else "The first pattern has nothing to be orthogonal to, so it stays as it is."
    )
    formulas = (
        f"u{name} = {listed([f'x{name}', *parts], ' − ', 5)}",
        f"u{name} = {vec(u, 3)},   uᵀu = {num(float(u @ u))}",
    )
    first = Phase(upcoming(model, before), 1, sentence, formulas, False, Focus(k))
    if not u.any():
        sentence = f"x{name} is a blend of earlier patterns, which already fix the answer to it. W stays as it is."
        return [first, Phase(f"Skip pair {k + 1}", 2, sentence, focus=Focus(k))]
    sentence = f"W learns its error on y{name} along u{name} only, so earlier answers stay exact."
    error, old, new = _tidy(model.Y[k] - before.W @ x), _tidy(before.W[0]), _tidy(state.W[0])
    weight = f"w₁,₁ ← {num(old[0])} + {term(error[0])}·{term(u[0])} / {num(float(u @ u))} = {num(new[0])}"
    return [first, Phase(f"Store pair {k + 1}", 2, sentence, (f"y − W x = {vec(error, 3)}", weight), focus=Focus(k))]


def _answered(model: Bam, before: BamState, state: BamState) -> list[Phase]:
    sentence = "One product gives the answer. With no threshold, an error d in x comes out as W d."
    y = _tidy(state.y)
    formulas = (f"y₁ = {dot(_tidy(state.W[0]), state.x, 4)} = {num(y[0])}", f"y = W x = {vec(y, 3)}")
    return [Phase("Recall y", 3, sentence, formulas, focus=Focus(layer="y"))]


def _passed(model: Bam, before: BamState, state: BamState) -> list[Phase]:
    layer = model.listener(before.round)
    if layer == "y":
        W, heard, net, old, new, product = state.W, state.x, state.net_y, before.y, state.y, "W x"
    else:
        W, heard, net, old, new, product = state.W.T, state.y, state.net_x, before.x, state.x, "Wᵀy"
    changed, ties = int((old != new).sum()), int((net == 0).sum())
    focus, line = Focus(layer=layer, unit=int((old != new).argmax())), 3 + before.round % 2
    summing = Phase(
        f"Sum into {layer}",
        line,
        f"Each unit of {layer} adds up the other layer through its {'row' if layer == 'y' else 'column'} of W.",
        (
            f"net{sub(focus.unit + 1)} = {dot(W[focus.unit], heard)} = {num(net[focus.unit])}",
            f"net = {product} = {vec(net, most=10)}",
        ),
        False,
        focus,
    )
    sentence = f"Each unit takes the sign of its net: {changed or 'none'} of {len(new)} changed."
    if ties:
        sentence += f" At a net of 0, {count(ties, 'unit')} stayed as before."
    formulas = (
        f"{layer} = sgn(net) = {vec(new, most=10)}",
        f"E = −yᵀW x = {num(-(new * net).sum())}, from {num(-(old * net).sum())};   −Σ|w| = {num(-np.abs(W).sum())}",
    )
    return [summing, Phase(f"Threshold {layer}", 5 if state.stop else line, sentence, formulas, focus=focus)]


def notices(model: Bam, state: BamState) -> list[Notice]:
    if not state.stop:
        return []
    match, lost = model.match(state), model.unstable(state)
    if match is None:
        return [Notice("Every pair is forgotten, so there is nothing to recall.", fix={"forget": None})]
    name, away = match.name("pair"), count(match.distance, "unit")
    names = f"pair{'s' * (len(lost) > 1)} {listed(str(k + 1) for k in lost)}"
    if model.linear:
        if lost and not model.orthogonal:
            return [Notice(f"Crosstalk: the x are not orthogonal, so W x ≠ y for {names}.", fix={"gram_schmidt": True})]
        if lost:
            return [Notice(f"W cannot hold {names}: its x is a blend of earlier ones. Redraw it or forget it.")]
        return [Notice(f"The signs of y are {f'{away} from' if match.distance else 'those of'} {name}.", False)]
    if match.distance == 0 and match.complement:
        return [Notice(f"Stable on {name}, which is stored with it: (−y)(−x)ᵀ = y xᵀ.")]
    if match.distance == 0:
        return [Notice(f"Stable on {name}.", False)]
    unknown = int((state.x == 0).sum() + (state.y == 0).sum())
    if unknown:
        cause = f"A net of 0 left {count(unknown, 'unit')} unknown: try another cue."
    else:
        cause = f"Crosstalk has unsettled {names}: store fewer, or less alike." if lost else "Try less noise."
    return [Notice(f"Stable on a spurious state, {away} from {name}. {cause}")]
