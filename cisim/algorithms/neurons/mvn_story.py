"""The complex neuron's steps in words and numbers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from cisim.core.explanation import Notice, Phase, count, listed, num

if TYPE_CHECKING:
    from cisim.algorithms.neurons.mvn import Mvn, MvnState

SUM, COMPARE, UPDATE, END_EPOCH = "Compute the sum", "Find the sector", "Update weights", "End the epoch"
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def written(z: complex, digits: int = 3) -> str:
    """0.5 − 2i, without a part that is 0 but for rounding."""
    real, imaginary = (part if abs(part) > 1e-12 * abs(z) else 0.0 for part in (z.real, z.imag))
    if imaginary == 0:
        return num(real, digits)
    size = "i" if abs(imaginary) == 1 else f"{num(abs(imaginary), digits)}i"
    if real == 0:
        return size if imaginary > 0 else f"−{size}"
    return f"{num(real, digits)} {'+' if imaginary > 0 else '−'} {size}"


def root_name(sector: int) -> str:
    return f"ε{str(sector).translate(_RAISED)}"


def _vector(values: Iterable[complex]) -> str:
    return f"({listed(map(written, values), most=4)})"


def phases(model: Mvn, before: MvnState | None, state: MvnState) -> list[Phase]:
    k, names, w = len(model.roots), model.data.classes, state.w @ (1, 1j)
    if before is None:
        share = "one to each class" if k == len(model.present) else "which the classes take in turn"
        sentence = (
            f"The powers of ε = exp(2πi/{k}) cut the plane into {k} sectors, {share}. "
            "Features become points on the unit circle."
        )
        return [Phase("Start", 0, sentence, (f"w = {_vector(w)}",))]
    row, x, z = model.train[state.sample], model.circled[state.sample], complex(*state.z)
    old = before.w @ (1, 1j)
    terms = listed(
        [written(old[0]), *(f"({written(a)})({written(b)})" for a, b in zip(old[1:], x[1:], strict=True))], " + ", 3
    )
    sentence = f"Sample {row + 1}, put on the unit circle, is x = {_vector(x[1:])}. Each input turns its weight."
    told = [Phase(SUM, 2, sentence, (f"z = {terms}", f"z = {written(z)}"), applied=False)]

    o, d, mistake = model.roots[state.output], model.roots[state.desired], state.output != state.desired
    formulas = [f"arg z = {num(np.angle(z, deg=True) % 360)}°, so o = {root_name(state.output)} = {written(o)}"]
    sentence = f"z lies in sector {state.output}, of class {names[model.owners[state.output]]}"
    if not mistake:
        told.append(Phase(COMPARE, 3, f"{sentence}. That is right, so the weights stay.", tuple(formulas)))
    else:
        sentence += f": a mistake. The nearest sector of class {names[model.data.codes[row]]} is {state.desired}."
        formulas.append(f"d = {root_name(state.desired)} = {written(d)};  d − o = {written(d - o)}")
        told.append(Phase(COMPARE, 4, sentence, tuple(formulas), applied=False))
        sentence = (
            "Each weight takes an equal share of the error, turned back by its input, so z moves by exactly α·(d − o)."
        )
        update = (
            f"Δw = α/(n + 1)·(d − o)·x̄ = {num(model.params.rate)}/{len(x)}·({written(d - o)})·x̄",
            f"x̄ = {_vector(x.conj())}",
            f"w = {_vector(w)}",
        )
        told.append(Phase(UPDATE, 5, sentence, update))
    if state.round > before.round:
        sentence = f"Epoch {state.round} had {count(state.mistakes, 'mistake')} in {count(len(state.order), 'sample')}."
        told.append(Phase(END_EPOCH, 6, sentence, (f"w = {_vector(w)}",)))
    return told


def notices(model: Mvn, state: MvnState) -> list[Notice]:
    if state.stop == "converged":
        return [Notice(f"Converged after {count(state.updates, 'update')}: an epoch had no mistake.", warning=False)]
    if not state.stop:
        return []
    classes, text = len(model.present), f"The epochs ran out, with {count(state.mistakes, 'mistake')} in the last."
    if len(model.roots) == classes:
        return [
            Notice(f"{text} One sector per class may be too few: let them alternate.", fix={"sectors": 2 * classes})
        ]
    more = {"sectors": len(model.roots) + classes} if len(model.roots) + classes <= min(4 * classes, 40) else {}
    return [Notice(f"{text} Try more sectors, more epochs or a new seed; one neuron may not be enough.", fix=more)]
