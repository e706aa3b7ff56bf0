"""The support vector machine's steps in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.margins.kernels import LINEAR, POLYNOMIAL, RBF, SIGMOID
from cisim.algorithms.margins.shrinking import SMALL
from cisim.core.explanation import Notice, Phase, count, num, term
from cisim.core.params import MOST_ROUNDS

if TYPE_CHECKING:
    from cisim.algorithms.margins.svm import Machine, Svm, SvmState

CHOOSE, SOLVE, UPDATE, CHECK = "Choose a pair", "Solve for the pair", "Move the multipliers", "Check KKT"


def phases(model: Svm, before: SvmState | None, state: SvmState) -> list[Phase]:
    if before is None:
        return [_opening(model)]
    return [tell(model, model.machines[state.machine], before, state) for tell in (_choose, _solve, _update, _check)]


def title(model: Svm, machine: Machine) -> str:
    return f"{model.data.classes[machine.plus]} against {model.data.classes[machine.minus]}"


def _opening(model: Svm) -> Phase:
    names, first, K = model.data.classes, model.machines[0], model.K
    sides = f"Class {names[first.plus]} is +1 and class {names[first.minus]} is −1."
    if len(model.machines) > 1:
        sides = f"Each pair of classes gets a machine, {len(model.machines)} in all, and they will vote."
    inner = f"{num(K.gamma)} x·z + {term(K.coef0)}"
    formula = {
        LINEAR: "x·z",
        POLYNOMIAL: f"({inner})^{K.degree}",
        RBF: f"exp(−{num(K.gamma)} ‖x − z‖²)",
        SIGMOID: f"tanh({inner})",
    }[K.kind]
    box = f"0 ≤ α ≤ {num(model.c)}" if model.c < np.inf else "α ≥ 0"
    return Phase(
        "Start",
        0,
        f"{sides} Every multiplier α is 0, so there is no boundary yet. Each step improves two of them.",
        (
            f"f(x) = Σ αₜyₜK(xₜ, x) + b,   K(x, z) = {formula}",
            f"maximise W = Σα − ½ ΣΣ αₛαₜyₛyₜK(xₛ, xₜ) with {box} and Σαy = 0",
        ),
    )


def _sign(y: float) -> str:
    return "(+1)" if y > 0 else "(−1)"


def _choose(model: Svm, machine: Machine, before: SvmState, state: SvmState) -> Phase:
    (dual, _, g), rows, i, j = machine.view(before), model.rows(machine) + 1, state.i, state.j
    which = f"{title(model, machine)}: " if len(model.machines) > 1 else ""
    sentence = (
        f"{which}g is the bias that puts a sample on its margin. Sample i = {rows[i]} needs b ≥ {num(g[i])}, the most "
        f"of all{' in play' * (len(g) > SMALL)}, but j = {rows[j]}, the partner that gains most, needs b ≤ {num(g[j])}."
    )
    formulas = tuple(
        f"g{name} = y{name} − Σ αyK(x, x{name}) = {_sign(dual.y[t])} − {term(dual.y[t] - g[t])} = {num(g[t])}"
        for name, t in (("ᵢ", i), ("ⱼ", j))
    )
    return Phase(CHOOSE, 2, sentence, formulas, applied=False)


def _solve(model: Svm, machine: Machine, before: SvmState, state: SvmState) -> Phase:
    (dual, beta, g), i, j = machine.view(before), state.i, state.j
    own, other = dual.diagonal[[i, j]]
    eta = own + other - 2 * state.similarity
    formulas = [f"η = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ = {num(own)} + {term(other)} − 2·{term(state.similarity)} = {num(eta)}"]
    if eta > 1e-12 * dual.size:
        formulas.append(f"λ = (gᵢ − gⱼ)/η = ({num(g[i])} − {term(g[j])}) / {num(eta)} = {num(state.peak)}")
        sentence = "To keep Σαy = 0 the pair moves along a line. There W is a parabola, whose peak lies "
        sentence += "outside the box, so the move is clipped." if state.move < state.peak else "inside the box."
    else:
        sentence = "η is not positive, so W has no peak along this pair's line: the move goes as far as it may."
    if state.move < state.peak:
        rooms = f"{num(dual.high[i] - beta[i])}, {num(beta[j] - dual.low[j])}"
        formulas.append(f"λ ← min(λ, room of αᵢ, room of αⱼ) = min({num(state.peak)}, {rooms}) = {num(state.move)}")
    return Phase(SOLVE, 3, sentence, tuple(formulas), applied=False)


def _update(model: Svm, machine: Machine, before: SvmState, state: SvmState) -> Phase:
    old, new, rows, y = machine.alpha(before), machine.alpha(state), model.rows(machine) + 1, machine.dual.y
    fates, formulas = [], []
    for name, t, sign in (("ᵢ", state.i, "+"), ("ⱼ", state.j, "−")):
        fate = f"{'is' if old[t] else 'becomes'} a free support vector"
        if new[t] in (0, model.c):
            fate = "reaches the bound α = C" if new[t] else "is no longer a support vector"
        fates.append(f"{rows[t]} {fate}")
        formulas.append(
            f"α{name} ← α{name} {sign} y{name}λ = {num(old[t])} {sign} {_sign(y[t])}·{num(state.move)} = {num(new[t])}"
        )
    was, now = before.sums[state.machine, 0], state.sums[state.machine, 0]
    formulas.append(f"W ← W + λ(gᵢ − gⱼ) − ηλ²/2 = {num(was, 6)} + {num(now - was)} = {num(now, 6)}")
    return Phase(UPDATE, 4, f"Sample {fates[0]}, and sample {fates[1]}.", tuple(formulas))


def _check(model: Svm, machine: Machine, before: SvmState, state: SvmState) -> Phase:
    (dual, beta, g), violation = machine.view(state), machine.violation(state)
    least, most = g[beta < dual.high].max(initial=-np.inf), g[beta > dual.low].min(initial=np.inf)
    met = violation < dual.tolerance
    sentence = f"Some samples need b ≥ {num(least, 5)} and others b ≤ {num(most, 5)}"
    sentence += ". One bias now suits them all, within the tolerance." if met else ", so no bias suits them all yet."
    if state.working != state.machine:
        sentence += f" Next: {title(model, model.machines[state.working])}."
    verdict = f"{'<' if met else '≥'} {num(dual.tolerance)}"
    free = int(state.sums[state.machine, 2])
    source = f"mean g of {count(free, 'free support vector')}" if free else "midway between the two needs"
    formulas = (
        f"violation = max(0, {num(least, 6)} − {term(most, 6)}) = {num(violation)} {verdict}",
        f"b = {source} = {num(machine.bias(state))}",
    )
    return Phase(CHECK, 5, sentence, formulas)


def notices(model: Svm, state: SvmState) -> list[Notice]:
    params = model.params
    if state.stop == "converged":
        support = len(model.expansion(state, model.machines)[0])
        text = f"Converged: {count(support, 'support vector')} of {len(model.X):,} samples decide the boundary alone."
        return [Notice(text, warning=False)]
    if state.stop == "not separable":
        which = f" for {title(model, model.machines[state.machine])}" if len(model.machines) > 1 else ""
        why = f"the classes' convex hulls come within {num(2 * model.widest(state), 2)} of each other in feature space"
        if params.kernel == "sigmoid":
            why = "the sigmoid is not a true scalar product"
        return [
            Notice(
                f"No usable hard margin{which}: {why}, and α keeps growing. Use a soft margin, or another kernel.",
                fix={"margin": "soft"},
            )
        ]
    if not state.stop:
        return []
    text = f"The steps ran out at a KKT violation of {num(model.machines[state.working].violation(state))}."
    if params.scaling == "none":
        return [Notice(f"{text} SMO is far quicker on scaled features.", fix={"scaling": "standard"})]
    if params.iterations < MOST_ROUNDS:
        return [Notice(f"{text} Allow more, or lower C.", fix={"iterations": min(10 * params.iterations, MOST_ROUNDS)})]
    return [Notice(f"{text} A soft margin with a lower C needs fewer.", fix={"margin": "soft", "c": min(params.c, 1)})]
