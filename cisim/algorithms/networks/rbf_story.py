"""The stages of the RBF network in words and numbers. On screen, centres and points are numbered from 1."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.networks.readout import rms
from cisim.algorithms.prototypes.kmeans_distances import nearest_two
from cisim.core.explanation import Notice, Phase, count, dot, num, sub, term, vec
from cisim.core.params import MOST_ROUNDS

if TYPE_CHECKING:
    from cisim.algorithms.networks.rbf import Rbf, RbfState

ASSIGN, MOVE, WIDTH, HIDDEN = "Assign points", "Move centres", "Choose the width", "Fill in Φ"
SOLVE, BEGIN, SUM, ERRORS = "Solve for the weights", "Set first weights", "Add up the bumps", "Measure the errors"
WEIGHTS, CENTRES = "Update the weights", "Shift the centres"
FORMULAS = ("exp(−{r2} / (2·{s}²))", "√({r2} + {s}²)", "1 / √({r2} + {s}²)")


@dataclass(frozen=True)
class Focus:
    """The training row and the centres that a phase works through."""

    row: int | None = None
    centre: int | None = None
    other: int | None = None


def t(index: int) -> str:
    return f"t{sub(index + 1)}"


def pseudocode(model: Rbf) -> tuple[str, ...]:
    return (
        "put a centre t on every point" if model.exact else "place k centres t₁ … tₖ",
        "k-means: assign points, move each t" if model.clusters else "keep them there while Φ is formed",
        "σ ← d_max / √(2k)" if model.params.sigma is None else "σ ← the width you chose",
        "Φᵢⱼ ← " + FORMULAS[model.basis].format(r2="‖xᵢ − tⱼ‖²", s="σ"),
        "w ← Φ⁺·d" if model.solves else "each epoch: w ← w − α·∂E/∂w",
        *(["each epoch: t ← t − η·∂E/∂t"] if model.moves_centres else []),
        "o(x) = Σ wⱼ·φⱼ(x)" if model.exact else "o(x) = b + Σ wⱼ·φⱼ(x)",
    )


def upcoming(model: Rbf, state: RbfState) -> str:
    names = {"assign": ASSIGN, "move": MOVE, "width": WIDTH, "hidden": HIDDEN}
    return (names | {"solve": SOLVE if model.solves else BEGIN}).get(state.stage, ERRORS)


def phases(model: Rbf, before: RbfState | None, state: RbfState) -> list[Phase]:
    if before is None:
        return [_start(model, state)]
    if before.stage == "assign":
        return [_assign(model, before, state)]
    if before.stage == "move":
        return [_move(before, state)]
    if before.stage == "width":
        return [_width(model, state)]
    if before.stage == "hidden":
        return [_hidden(model, state)]
    if before.stage == "solve" and model.solves:
        return [_solve(model, state), _sum(model, state), _errors(model, state, applied=True)]
    if before.stage == "solve":
        sentence = f"Gradient descent starts from flat ground: every weight is 0. {model.coding()}"
        return [Phase(BEGIN, 4, sentence, (f"b = {vec(state.weights[0])}", f"E = {num(state.error)}"))]
    told = [_errors(model, before, applied=False)]
    if not model.solves:
        told.append(_weights(model, before, state))
    return [*told, _centres(model, before, state)] if model.moves_centres else told


def _units(model: Rbf) -> tuple[str, ...]:
    return () if model.params.scaling == "none" else (f"x, t and σ are in scaled units ({model.params.scaling}).",)


def _start(model: Rbf, s: RbfState) -> Phase:
    if model.exact:
        where = "Every distinct training point becomes a centre, so the sum can pass through them all."
    elif model.typed is not None:
        where = "The centres are where you put them."
    elif model.params.placement == "k-means++":
        where = f"k-means++ has picked {count(model.k, 'point')}, likely to lie far apart, as the first centres."
    else:
        where = f"The centres start on {count(model.k, 'random point')}."
    places = ",  ".join(f"{t(j)} = {vec(centre, 3, 3)}" for j, centre in enumerate(s.centres[:2]))
    sentence = f"Each hidden neuron responds to the distance from its centre. {where}"
    return Phase("Start", 0, sentence, (places + ",  …" * (model.k > 2), *_units(model)))


def _distance(model: Rbf, s: RbfState, row: int, j: int) -> tuple[str, float]:
    x, centre = model.X[row], s.centres[j]
    squared = float(((x - centre) ** 2).sum())
    parts = [f"({num(a)} − {term(b)})²" for a, b in zip(x[:2], centre[:2], strict=True)] + ["…"] * (len(x) > 2)
    return f"‖x − {t(j)}‖² = {' + '.join(parts)} = {num(squared)}", squared


def _assign(model: Rbf, before: RbfState, s: RbfState) -> Phase:
    row = int((before.labels != s.labels).argmax())
    j = int(s.labels[row])
    if s.stage == "move":
        sentence = f"k-means ignores the targets: each point joins its nearest centre. {s.changed:,} of them change"
        sentence += f", such as point {model.train[row] + 1}, which goes to {t(j)}."
    elif s.changed:
        sentence = f"k-means has had {count(s.round, 'iteration')}, which is its limit, so the centres stay here."
    else:
        sentence = "No point changes its centre, so k-means has settled. The centres stay here from now on."
    formulas = (_distance(model, s, row, j)[0], f"J = ½ Σ‖x − t‖² = {num(s.J, 6)}")
    return Phase(ASSIGN, 1, sentence, formulas, focus=Focus(row, j))


def _move(before: RbfState, s: RbfState) -> Phase:
    shifts = np.linalg.norm(s.centres - before.centres, axis=1)
    j = int(shifts.argmax())
    size = int(np.count_nonzero(s.labels == j))
    sentence = f"Each centre moves to the mean of its points. {t(j)} goes furthest, a distance of {num(shifts[j])}."
    mean = f"{t(j)} ← Σx / n = {vec(s.centres[j] * size, most=3)} / {size} = {vec(s.centres[j], most=3)}"
    formulas = (mean if size else f"{t(j)} has no points, and stays.", f"J = {num(before.J, 6)} → {num(s.J, 6)}")
    return Phase(MOVE, 1, sentence, formulas, focus=Focus(centre=j))


def _width(model: Rbf, s: RbfState) -> Phase:
    rule = f"d_max / √(2k) = {num(s.d_max)} / √{2 * model.k} = {num(s.d_max / np.sqrt(2 * model.k))}"
    if model.params.sigma is not None:
        formulas = (f"σ = {num(s.sigma)}", f"the usual rule would give {rule}")
        return Phase(WIDTH, 2, "All the neurons share the width that you chose.", (*formulas, *_units(model)))
    if s.d_max == 0:
        sentence = "With centres in one place there is no d_max, so twice the distance to the furthest point stands in."
        reach = s.sigma * np.sqrt(2 * model.k)
        return Phase(WIDTH, 2, sentence, (f"σ = {num(reach)} / √{2 * model.k} = {num(s.sigma)}", *_units(model)))
    shifted = s.centres - s.centres[0]
    squares = (shifted**2).sum(axis=1)
    i, j = sorted(divmod(int((squares[:, None] + squares - 2 * shifted @ shifted.T).argmax()), model.k))
    sentence = f"One width serves all the neurons. It follows from the two centres furthest apart, {t(i)} and {t(j)}."
    formulas = (f"d_max = ‖{t(i)} − {t(j)}‖ = {num(s.d_max)}", f"σ = {rule}")
    return Phase(WIDTH, 2, sentence, (*formulas, *_units(model)), focus=Focus(None, i, j))


def _hidden(model: Rbf, s: RbfState) -> Phase:
    squares = ((model.X[0] - s.centres) ** 2).sum(axis=1)
    j = int(np.where(squares > 0, squares, np.inf).argmin())  # Its own centre would make a dull example.
    distance, squared = _distance(model, s, 0, j)
    phi, formula = model.hidden(s, model.X[:1])[0, 1:], FORMULAS[model.basis]
    sentence = (
        f"Each point becomes a row of Φ, with a number per centre: its place in the hidden space. "
        f"This is the row of point {model.train[0] + 1}."
    )
    numbers = formula.format(r2=num(squared), s=num(s.sigma))
    value = f"φ{sub(j + 1)} = {formula.format(r2='r²', s='σ')} = {numbers} = {num(phi[j])}"
    return Phase(HIDDEN, 3, sentence, (f"r² = {distance}", value, f"φ(x) = {vec(phi)}"), focus=Focus(0, j))


def _for_output(model: Rbf, output: int) -> str:
    return f", for {model.output_names()[output]}" if model.D.shape[1] > 1 else ""


def _solve(model: Rbf, s: RbfState) -> Phase:
    unknowns = model.k + (not model.exact)
    sentence = (
        f"Φ·w = d is {count(len(model.X), 'linear equation')} in {count(unknowns, 'unknown')}, "
        f"and the pseudo-inverse gives the least squared error. {model.coding()}"
    )
    rule = f"(ΦᵀΦ + {num(model.params.l2)}·I)⁻¹Φᵀd" if model.params.l2 else "Φ⁺·d"
    formulas = [f"w = {rule} = {vec(s.weights[1:, 0])}{_for_output(model, 0)}"]
    if not model.exact:
        formulas.append(f"b = {num(s.weights[0, 0])}, the weight of a column of ones")
    return Phase(
        SOLVE, 4, sentence, (*formulas, f"rank {s.rank} of {unknowns}, condition number {num(s.condition, 3)}")
    )


def _sum(model: Rbf, s: RbfState) -> Phase:
    phi, output = model.hidden(s, model.X[:1])[0], int(model.D[0].argmax()) if model.classifies else 0
    w = s.weights[:, output]
    j = int(np.abs(w[1:] * phi[1:]).argmax())
    sentence = f"The output is the sum of the weighted bumps. At point {model.train[0] + 1}, {t(j)} counts most."
    terms = dot(w[1:], phi[1:], 4) if model.exact else f"{num(w[0])} + {dot(w[1:], phi[1:], 4)}"
    formulas = (f"o = {terms}", f"o = {num(phi @ w)}, where d = {num(model.D[0, output])}{_for_output(model, output)}")
    return Phase(SUM, len(model.pseudocode) - 1, sentence, formulas, focus=Focus(0, j))


def _errors(model: Rbf, s: RbfState, applied: bool) -> Phase:
    o = model.outputs(s, model.X)
    errors = model.D - o
    row, output = divmod(int(np.abs(errors).argmax()), errors.shape[1])
    sentence = f"The residual d − o is what the bumps leave unexplained. It is largest at point {model.train[row] + 1}."
    if model.error_text(np.abs(errors).max()) == "0":
        sentence = "The sum passes through every training point: all that is left of the residuals is rounding error."
        o, errors = model.D, np.zeros_like(errors)
    squares, ridge = num((errors**2).sum()), num((model.penalty @ s.weights**2).sum())
    total = f"(Σe² + λ·Σw²) / 2N = ({squares} + {ridge})" if model.params.l2 else f"Σe² / 2N = {squares}"
    error = s.error if errors.any() or model.params.l2 else 0
    formulas = (
        f"e = d − o = {num(model.D[row, output])} − {term(o[row, output])} = {num(errors[row, output])}",
        f"E = {total} / {2 * len(o):,} = {num(error)};  RMSE = {num(rms(errors))}",
    )
    return Phase(ERRORS, len(model.pseudocode) - 1, sentence, formulas, applied, Focus(row))


def _weights(model: Rbf, before: RbfState, s: RbfState) -> Phase:
    j, output = divmod(int(np.abs(s.weight_gradient[1:]).argmax()), s.weights.shape[1])
    name, slope = f"w{sub(j + 1)}", s.weight_gradient[j + 1, output]
    old, new = before.weights[j + 1, output], s.weights[j + 1, output]
    sentence = f"Every weight moves against its gradient. The steepest is {name}{_for_output(model, output)}."
    formulas = (
        f"∂E/∂{name} = −mean(e·φ{sub(j + 1)}){' + λ·w/N' if model.params.l2 else ''} = {num(slope)}",
        f"{name} ← {num(old)} − {num(s.rate)}·{term(slope)} = {num(new)}",
    )
    return Phase(WEIGHTS, 4, sentence, formulas, focus=Focus(centre=j))


def _centres(model: Rbf, before: RbfState, s: RbfState) -> Phase:
    j = int(np.abs(s.centre_gradient).max(axis=1).argmax())
    slope = vec(s.centre_gradient[j], 3, 3)
    formulas = [f"∂E/∂{t(j)} = −mean(e·w{sub(j + 1)}·∂φ{sub(j + 1)}/∂{t(j)}) = {slope}"]
    if np.array_equal(before.centres, s.centres):
        sentence = "A move against the gradient would not lower E, so the centres stay and their rate η is halved."
    else:
        then = ", and the weights are solved for again" if model.solves else ""
        sentence = f"Every centre moves against its gradient, {t(j)} the most{then}. E falls, so η grows by a fifth."
        old, new = vec(before.centres[j], 3, 3), vec(s.centres[j], 3, 3)
        formulas.append(f"{t(j)} ← {old} − {num(before.centre_rate, 3)}·{slope} = {new}")
    formulas.append(f"η: {num(before.centre_rate, 3)} → {num(s.centre_rate, 3)};  E = {num(s.error, 6)}")
    return Phase(CENTRES, 5, sentence, tuple(formulas), focus=Focus(centre=j))


def notices(model: Rbf, s: RbfState) -> list[Notice]:
    found, p = [], model.params
    if s.stop == "diverged" and p.rate and not model.solves:
        safe = float(f"{np.clip(model.safe_rate(model.hidden(s, model.X)), 1e-30, 1e30):.1g}")
        text = f"Diverged: at a rate of {num(p.rate)} each step overshoots further. Try {num(safe)}."
        found.append(Notice(text, fix={"rate": safe}))
    elif s.stop == "diverged":
        fix = {"scaling": "standard", "sigma": None}
        found.append(Notice("Diverged: the gradient is too large to hold. Scale the data, and leave σ blank.", fix=fix))
    elif s.stop == "epochs":
        more = {"epochs": min(10 * p.epochs, MOST_ROUNDS)} if p.epochs < MOST_ROUNDS else {}
        found.append(Notice(f"The epochs are over: {model.verdict(s)}.", warning=False, fix=more))
    elif s.stop and s.rank < model.k + (not model.exact):
        cause = "there are more unknowns than points" if s.rank >= len(model.X) else "some bumps are too alike"
        remedy = "" if s.rank >= len(model.X) else " Narrow them, or add a ridge."
        text = f"Solved: {model.verdict(s)}. Φ is singular (rank {s.rank}): {cause}.{remedy}"
        found.append(Notice(text, warning=bool(remedy), fix={"l2": 0.001} if remedy and p.l2 < 0.001 else {}))
    elif s.stop and model.classifies and model.k == p.k <= 100 and model.scores(s)["accuracy"] < 0.85:
        text = f"Solved: {model.verdict(s)}. More centres, or wider ones, may do better."
        found.append(Notice(text, warning=False, fix={} if model.exact else {"k": 3 * p.k}))
    elif s.stop:
        found.append(Notice(f"Solved: {model.verdict(s)}.", warning=False))
    if s.stop and p.basis == "gaussian" and model.k > 1 and not model.exact:
        gaps = nearest_two(s.centres, s.centres)[2]
        if np.median(gaps) > 6 * s.sigma and p.sigma is not None:
            text = "The bumps are far narrower than the gaps between them, where only the bias answers. Widen them."
            found.insert(s.stop == "diverged", Notice(text, fix={"sigma": None}))
    if model.k < p.k and not model.exact:
        text = f"There {'is' if model.k == 1 else 'are'} only {count(model.k, 'distinct training point')}"
        found.append(Notice(f"{text}, so k is {model.k} and not {p.k}.", warning=False, fix={"k": model.k}))
    return found
