"""What the steps of the Hopfield network say about themselves. A phase's focus is the unit that it speaks of."""

from __future__ import annotations

from itertools import combinations, product
from typing import TYPE_CHECKING

import numpy as np

from cisim.core.explanation import Notice, Phase, count, dot, listed, num, sub, term, vec

if TYPE_CHECKING:
    from cisim.algorithms.memories.hopfield import Hopfield, HopfieldState
    from cisim.aliases import Floats


def pseudocode(model: Hopfield) -> tuple[str, ...]:
    together = ("repeat, for all units at once:", "    net ← W o", "    o ← sgn(net); at 0 keep o")
    singly = ("repeat, for each unit i in turn:", "    net ← Σⱼ wᵢⱼ oⱼ", "    oᵢ ← sgn(net); at 0 keep oᵢ")
    first = "W ← Σ x xᵀ − p I;  o ← the cue" if len(model.X) else "take W and the start o"
    return (
        first,
        *(together if model.together else singly),
        f"until {'a sweep is quiet' if model.shuffled else 'a state repeats'}",
    )


def phases(model: Hopfield, before: HopfieldState | None, state: HopfieldState) -> list[Phase]:
    if before is None:
        return [_start(model, state)]
    changed = before.o != state.o
    i = int(changed.argmax()) if model.together else model.unit_at(before.position)
    net, index = before.net[i], sub(i + 1)
    summed = f"net{index} = {dot(model.W[i], before.o)} = {num(net)}"
    old, new = before.energies[-1], state.energies[-1]
    energy = f"E = −½ oᵀW o = {num(new, 6)}" + (f", from {num(old, 6)}" if new != old else ", as before")
    name, line = model.upcoming(before), 4 if state.stop else 3
    if model.together:
        sums = (summed, f"net = W o = {vec(before.net, most=8)}")
        sentence = f"Every unit takes the sign of its net together: {changed.sum() or 'none'} of {model.n} changed."
        return [
            Phase(name, 2, "Every unit adds up the same old outputs through its row of W.", sums, False, i),
            Phase("Update every unit", line, sentence, (f"o = Γ(W o) = {vec(state.o, most=8)}", energy), focus=i),
        ]
    if changed[i]:
        sentence = f"Unit {i + 1} did not have the sign of its net, so it turns to {num(state.o[i])}."
    else:
        sentence = f"Unit {i + 1} {'already agrees with its net' if net else 'has a net of 0'}, so it keeps its value."
    formulas = [f"o{index} = sgn({num(net)}) = {num(state.o[i])}" if net else f"o{index} = {num(state.o[i])}", energy]
    if changed[i] and model.W[i, i] == 0 and (model.W[i] == model.W[:, i]).all():
        formulas.insert(1, f"ΔE = −Δo·net = −{term(state.o[i] - before.o[i])}·{term(net)} = {num(new - old)}")
    return [
        Phase(name, 2, f"Unit {i + 1} adds up the present outputs through row {i + 1} of W.", (summed,), False, i),
        Phase(f"Update unit {i + 1}", line, sentence, tuple(formulas), focus=i),
    ]


def _start(model: Hopfield, state: HopfieldState) -> Phase:
    energy = f"E = −½ oᵀW o = {num(state.energies[0], 6)}"
    if len(model.X) == 0 or model.n == 1:
        sentence = "The outputs are fed back as inputs through the weights, until they rest or repeat."
        return Phase("Start", 0, sentence, (f"o = {vec(state.o, most=8)}", energy))
    sentence = (
        f"Hebb's rule has stored {count(len(model.X), 'pattern')}: a weight counts those in which its two units agree, "
        "less those in which they differ."
    )
    return Phase(
        "Start", 0, sentence, (f"w₁,₂ = Σ x₁·x₂ = {dot(model.X[:, 0], model.X[:, 1])} = {num(model.W[0, 1])}", energy)
    )


def mixture(X: Floats, o: Floats) -> str:
    """`o` as the majority of three stored patterns or complements, if it is one."""
    overlaps = X @ o
    for trio in combinations(sorted(np.argsort(-np.abs(overlaps), kind="stable")[:5].tolist()), 3):
        for signs in product((1, -1), repeat=3):
            if (np.sign(np.array(signs) @ X[list(trio)]) == o).all():
                terms = [f"{'+' if sign > 0 else '−'} x{sub(k + 1)}" for sign, k in zip(signs, trio, strict=True)]
                return f"sgn({' '.join(terms).removeprefix('+ ')})"
    return ""


def notices(model: Hopfield, state: HopfieldState) -> list[Notice]:
    if not state.stop:
        return []
    if state.stop == "fixed point":
        return [_fixed_point(model, state)]
    fix: dict[str, object] = {}
    if (model.W != model.W.T).any():
        cause = "W is not symmetric, so the energy need not fall."
    elif (model.W.diagonal() < 0).any():
        cause = "A negative weight from a unit to itself lets it undo its own flip."
    elif model.together:
        cause, fix = "Units that move together can overshoot; one by one they settle.", {"update": "one-by-one"}
    else:
        cause = "It will settle, given more sweeps."
    if state.stop == "cycle":
        period = model.period(state)
        path = f": {' → '.join(vec(o) for o in state.visited[-period - 1 :])}" if model.n * period <= 8 else ""
        return [Notice(f"A cycle of {count(period, 'sweep')}{path}. {cause}", fix=fix)]
    if model.shuffled and "settle" not in cause:
        cause, fix = f"{cause} A fixed order can show a cycle.", {"order": "fixed"}
    return [Notice(f"No fixed point was confirmed in {count(state.round, 'sweep')}. {cause}", fix=fix)]


def _fixed_point(model: Hopfield, state: HopfieldState) -> Notice:
    match = model.match(state.o)
    if match is None:
        return Notice(f"A fixed point: Γ(W o) = o = {vec(state.o, most=8)}.", False)
    name = match.name("pattern")
    if match.distance == 0 and match.complement:
        return Notice(f"A fixed point: {name}, which is stored with it, since (−x)(−x)ᵀ = x xᵀ.")
    if match.distance == 0:
        return Notice(f"A fixed point: {name}.", False)
    blend, lost = mixture(model.X, state.o), model.unstable
    what = f"the mixture {blend}" if blend else f"{count(match.distance, 'unit')} from {name}"
    names = f"pattern{'s' * (len(lost) > 1)} {listed(str(k + 1) for k in lost)}"
    cause = (
        f"Crosstalk has unsettled {names}: store fewer, or less alike." if lost else "Try a cue nearer to a pattern."
    )
    return Notice(f"A spurious fixed point: {what}. {cause}")
