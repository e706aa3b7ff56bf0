"""The steps of k-means in words and numbers. On screen, centroids and points are numbered from 1."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cisim.aliases import Floats
from cisim.core.explanation import Notice, Phase, count, listed, num, sub, term, vec
from cisim.core.params import MOST_ROUNDS

if TYPE_CHECKING:
    from cisim.algorithms.prototypes.kmeans import KMeans, KMeansState

PICK, ASSIGN, CHECK, MOVE = "Pick a centroid", "Assign points", "Check for changes", "Move centroids"
REFILL, RESTART, KEEP = "Refill empty cluster", "Start again", "Keep the best"


@dataclass(frozen=True)
class Focus:
    """The point and the centroids that a phase works through."""

    row: int | None = None
    centroid: int | None = None
    rival: int | None = None


def mu(index: int | np.integer) -> str:
    return f"μ{sub(int(index) + 1)}"


def upcoming(model: KMeans, state: KMeansState) -> str:
    ending = RESTART if model.restarts_next(state) else KEEP
    if state.stage == "move" and model.params.empty == "refill" and not model.sizes(state).all():
        return REFILL
    return {"pick": PICK, "assign": ASSIGN, "move": MOVE}.get(state.stage, ending)


def phases(model: KMeans, before: KMeansState | None, state: KMeansState) -> list[Phase]:
    if before is None:
        sentence = f"{_placed(model, state)} Drag a centroid to choose another start."
        return [Phase("Start", 0, sentence, _start_formulas(model, state))]
    if before.stage == "pick":
        return [_pick(before, state)]
    if before.stage == "assign":
        return [_assign(model, before, state), _check(model, before, state)]
    if before.stage == "move":
        refill = [_refill(model, before, state)] if upcoming(model, before) == REFILL else []
        return [*refill, _move(model, before, state)]
    if state.stage == "done":
        return [_keep(state)]
    verdict = "the best so far" if before.costs.min(initial=np.inf) > before.J else "no better than before"
    sentence = f"Start {state.attempt} ended at J = {num(before.J)}, {verdict}. {_placed(model, state)}"
    return [Phase(RESTART, 5, sentence, _start_formulas(model, state))]


def _placed(model: KMeans, state: KMeansState) -> str:
    if model.typed is not None and state.attempt == 0:
        return "The centroids start where you put them."
    if model.params.init == "k-means++":
        return f"k-means++ puts μ₁ on a random point, number {state.sample + 1}."
    return f"The centroids start at random {'points of the data' if model.params.init == 'samples' else 'places'}."


def _start_formulas(model: KMeans, state: KMeansState) -> tuple[str, ...]:
    shown = 3 if state.centroids.shape[1] <= 2 else 2
    lines = [f"{mu(j)} = {vec(place, 3 if model.k > 1 else 4, 4)}" for j, place in enumerate(state.centroids[:shown])]
    places = ",  ".join(lines) + (",  …" if len(state.centroids) > shown else "")
    scaled = () if model.params.scaling == "none" else ("All numbers here are in scaled units.",)
    if state.stage == "pick":
        return places, f"D(x) = distance to the nearest centroid;  Σ D² = {num(2 * state.J)}", *scaled
    return places, *scaled


def _pick(before: KMeansState, state: KMeansState) -> Phase:
    row, j = state.sample, len(before.centroids)
    weight, total = before.weights[row], 2 * before.J
    sentence = (
        f"A point's chance to become {mu(j)} is its share of D², the squared distance to the nearest centroid so far. "
        f"Point {row + 1} is drawn."
    )
    odds = f"P = D² / Σ D² = {num(weight)} / {num(total)} = {num(weight / total)}" if total else "Every D² is 0."
    even = f"an even draw would give 1 / {len(before.weights):,} = {num(1 / len(before.weights))}"
    return Phase(PICK, 0, sentence, (odds, even, f"{mu(j)} ← {vec(state.centroids[j])}"), focus=Focus(row, j))


def _squares(x: Floats, centroid: Floats) -> str:
    parts = [f"({num(a)} − {term(b)})²" for a, b in zip(x[:2], centroid[:2], strict=True)]
    return " + ".join(parts + ["…"] * (len(x) > 2))


def _assign(model: KMeans, before: KMeansState, state: KMeansState) -> Phase:
    switched = before.labels != state.labels
    row = int(switched.argmax())
    x, old, new = model.X[row], int(before.labels[row]), int(state.labels[row])
    squared = ((x - state.centroids) ** 2).sum(axis=1)
    ranked = [int(j) for j in np.argsort(squared, kind="stable") if j != new]
    rivals = [old] if old not in (-1, new) else ranked[:1]
    deed = (
        f"joins {mu(new)}" if old < 0 else f"stays with {mu(new)}" if old == new else f"leaves {mu(old)} for {mu(new)}"
    )
    tie = ": on a tie the lower number wins" if rivals and squared[rivals[0]] == squared[new] else ""
    sentence = f"Each point goes to its nearest centroid. Point {row + 1}, x = {vec(x, most=4)}, {deed}{tie}."
    formulas = [f"‖x − {mu(j)}‖² = {_squares(x, state.centroids[j])} = {num(squared[j])}" for j in (new, *rivals)]
    return Phase(ASSIGN, 2, sentence, tuple(formulas), focus=Focus(row, new, *rivals))


def _cost(before: KMeansState, state: KMeansState) -> str:
    fall = f", down from {num(before.J, 6)}" if state.J < before.J else ""
    return f"J = ½ Σ‖x − μ‖² = ½·{num(2 * state.J, 6)} = {num(state.J, 6)}{fall}"


def _check(model: KMeans, before: KMeansState, state: KMeansState) -> Phase:
    changes = f"{state.changed:,} of {count(len(model.X), 'point')} changed cluster"
    if state.converged:
        sentence = "No point changed cluster, so no mean would change: the centroids have settled."
    elif state.stage == "end":
        sentence = f"{changes}, but the limit of {count(model.params.iterations, 'iteration')} has been reached."
    elif (before.labels < 0).all():
        sentence = "Every point has just joined a cluster, so the centroids must move."
    elif state.changed == 0:
        sentence = "No point changed cluster, but since the edit the centroids have yet to move to their means."
    else:
        sentence = f"{changes}, so the means have changed and the centroids must move again."
    sizes = f"cluster sizes = {listed((f'{size}' for size in model.sizes(state)), most=10)}"
    return Phase(CHECK, 3, sentence, (sizes, _cost(before, state)))


def _refill(model: KMeans, before: KMeansState, state: KMeansState) -> Phase:
    rows = np.flatnonzero(before.labels != state.labels)
    if len(rows) == 0:
        return Phase(REFILL, 4, "A cluster is empty, but every point lies on a centroid already.", applied=False)
    row = int(rows[state.labels[rows].argmin()])
    old, new = int(before.labels[row]), int(state.labels[row])
    x, centroid = model.X[row], before.centroids[old]
    others = f" So do {len(rows) - 1} more, with the next furthest." if len(rows) > 2 else ""
    others = " Another takes the next furthest." if len(rows) == 2 else others
    sentence = f"{mu(new)} has no points, so no mean. It takes point {row + 1}, the furthest from its centroid.{others}"
    formula = f"‖x − {mu(old)}‖² = {_squares(x, centroid)} = {num(((x - centroid) ** 2).sum())}"
    return Phase(REFILL, 4, sentence, (formula,), applied=False, focus=Focus(row, new))


def _move(model: KMeans, before: KMeansState, state: KMeansState) -> Phase:
    sizes = model.sizes(state)
    shifts = np.linalg.norm(state.centroids - before.centroids, axis=1)
    j = int(np.where(sizes > 0, shifts, -1).argmax())
    size, mean = int(sizes[j]), state.centroids[j]
    sentence = f"Each centroid moves to the mean of its points. {mu(j)} goes furthest, a distance of {num(shifts[j])}."
    if shifts[j] == 0:
        sentence = "Each centroid is at the mean of its points already, so none moves."
    total = vec(mean * size, most=4)
    if 1 < size * len(mean) <= 8:
        total = f"({' + '.join(vec(x, 3) for x in model.X[state.labels == j])})"
    formulas = (f"{mu(j)} ← Σx / n = {total} / {size}", f"{mu(j)} = {vec(mean)}", _cost(before, state))
    return Phase(MOVE, 4, sentence, formulas, focus=Focus(centroid=j))


def start_numbers(state: KMeansState) -> range:
    """The number, from 1, of the start behind each of `state.costs`."""
    last = state.attempt + (state.stage == "done")
    return range(last - len(state.costs) + 1, last + 1)


def _keep(state: KMeansState) -> Phase:
    number = start_numbers(state)[int(state.costs.argmin())]
    alike = int(np.isclose(state.costs, state.J, rtol=1e-9, atol=0).sum())
    sentence = (
        f"Start {number} had the lowest J, so its centroids are kept. {alike} of {len(state.costs)} got that low."
    )
    return Phase(KEEP, 5, sentence, (f"J = min{vec(state.costs, most=8)} = {num(state.J)}",))


def notices(model: KMeans, state: KMeansState) -> list[Notice]:
    found = []
    if state.stop == "iterations":
        more = {"iterations": min(10 * model.params.iterations, MOST_ROUNDS)}
        found.append(Notice("The iterations ran out before the assignments settled. Allow more.", fix=more))
    elif state.stop:
        text = f"Converged at J = {num(state.J, 6)}: no assignment changed."
        if model.params.restarts == 1 and 1 < model.k < len(model.X):
            found.append(Notice(f"{text} Another start may end lower.", warning=False, fix={"restarts": 10}))
        else:
            found.append(Notice(text, warning=False))
    empty = np.flatnonzero(model.sizes(state) == 0)
    if len(empty) and (state.labels >= 0).all():
        cause = f"Empty cluster: no point is nearest to {listed(map(mu, empty), most=4)}."
        if model.params.empty == "stay":
            found = [Notice(f"{cause} Drag it among the points, or let it be refilled.", fix={"empty": "refill"})]
        elif state.stage == "move":
            found.append(Notice(f"{cause} The next move gives it the point that is furthest from its centroid."))
        elif state.converged:
            found.append(Notice(f"{cause} The points are too close to tell apart: scale them, or lower k."))
    return found
