"""The support vector machine: margins, support vectors and slacks over the data, and the data lifted by the kernel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cisim.algorithms.margins import kernels
from cisim.algorithms.margins import svm_story as story
from cisim.algorithms.margins.svm import Machine, Svm
from cisim.aliases import Floats
from cisim.core.explanation import num
from cisim.ui.plots.charts import charts
from cisim.ui.plots.maps import Grid, regions, tinted
from cisim.ui.plots.marks import Figure, Line, Mark, Points, Segments, Text
from cisim.ui.plots.plane import Plane
from cisim.ui.view import Panels, View
from cisim.ui.views import svm_dual
from cisim.ui.views.svm_dual import SvmFrame, machine_in_sight, working_pair
from cisim.ui.views.svm_lifted import lifted

MOST_SLACKS = 60
LONGEST_CURVED = 0.3  # of the plot's shorter side
MAP_WORK = 4e6
"""Roughly the kernel values that one map may cost. Beyond it the grid gets coarser."""


class SvmView(View[Svm]):
    speed = (5, "step")

    def main(self, model: Svm) -> Panels:
        return {"Margins": margins, "Lifted": lifted}

    def upper(self, model: Svm) -> Panels:
        return {**charts(model), "Violation": svm_dual.violation}

    def lower(self, model: Svm) -> Panels:
        several = {"Votes": svm_dual.machines} if len(model.machines) > 1 else {}
        return {**several, "KKT": svm_dual.conditions, "Pair": svm_dual.pair, "Confusion": svm_dual.bounded_confusion}


def margins(frame: SvmFrame) -> Figure:
    model, state, plane = frame.model, frame.shown, Plane.of(frame)
    machine = machine_in_sight(frame)
    several = len(model.machines) > 1
    voting = several and state.stop == "converged" and svm_dual.chosen(frame) is None
    machines = model.machines if voting else [machine]
    pair, note = working_pair(frame, machine), ""
    marks: list[Mark]
    if voting:
        grid, values = _decisions(frame, plane, machines)
        marks, note = regions(grid, model.vote(values), width=2), "The vote. Click a machine in Votes for its margins."
    elif pair is not None and not machine.alpha(state).any():
        marks, note = (
            _first_pair(frame, plane, machine, pair),
            "Shading: the first pair's kernels, K(xᵢ, x) − K(xⱼ, x).",
        )
    else:
        grid, (f,) = _decisions(frame, plane, machines)
        marks = [
            grid.image(tinted(np.where(f > 0, machine.plus, machine.minus), _shade(f))),
            Line(grid.contours(f, [1]), 1.5, colour=machine.plus),
            Line(grid.contours(f, [-1]), 1.5, colour=machine.minus),
            Line(grid.contours(f, [0]), 2.4, label="f = 0"),
            *_slacks(frame, plane, machine, grid, f),
        ]
        note = f"{story.title(model, machine)}. " * several + "Margins at f = ±1. The larger a halo, the larger α."
    points = plane.points(model.held_out)
    if len(model.data.classes) > 4:
        points = [mark if isinstance(mark.colour, int) else replace(mark, label="") for mark in points]
    marks += [*_halos(frame, plane, machines), *points]
    if pair is not None and not voting:
        ring = plane.ring(model.rows(machine)[list(pair)], size=30)
        marks.append(ring)
        for name, (x, y) in zip("ij", np.asarray(ring.xy), strict=True):
            marks.append(Text(x, y, name, offset=(19, -17), size=14, bold=True, colour="focus"))

    def probe(x: float, y: float) -> str:
        f = model.decisions(state, model.scaler.scale(plane.lift((x, y))), machines)
        if voting:
            return f"{model.data.target}: {model.answers()[model.vote(f).argmax()]}"
        label = model.data.classes[machine.plus if f[0, 0] >= 0 else machine.minus]
        return f"f = {num(f[0, 0], 3)}: {label}"

    return plane.figure(marks, probe=probe, note=note if len(model.data.features) <= 2 else _short(note, several))


def _short(note: str, several: bool) -> str:
    """The note shares its line with the one about slices."""
    return note.partition(". ")[0] + "." if several and ". " in note else ""


def _shade(f: Floats) -> Floats:
    """Pale between the margins."""
    shade: Floats = 0.03 + 0.2 * np.minimum(np.abs(f), 1) ** 2
    return shade


def _decisions(frame: SvmFrame, plane: Plane, machines: Sequence[Machine]) -> tuple[Grid, Floats]:
    model, state, view = frame.model, frame.shown, plane.projection
    features = len(model.data.features)
    support = sum(int(np.count_nonzero(state.beta[machine.part])) for machine in machines)
    cost = min(support, len(model.X)) * (1 + features / 6)
    if model.K.kind == kernels.LINEAR or (model.K.kind == kernels.RBF and len(view.pair) == 2):
        cost = cost / 200 + features * (model.K.kind == kernels.LINEAR)
    cost += 8 * len(machines)
    grid = plane.grid(max(4, min(40, np.sqrt(np.prod(plane.size) * cost / MAP_WORK))))
    if len(view.pair) == 2:
        return grid, model.decision_map(state, view.centre, view.pair, grid.x, grid.y, machines)
    return grid, model.decisions(state, model.scaler.scale(plane.lift(grid.points())), machines)


def _first_pair(frame: SvmFrame, plane: Plane, machine: Machine, pair: tuple[int, int]) -> list[Mark]:
    """Before there is a boundary: the function that the first step will add to f."""
    model, grid = frame.model, plane.grid(6 if len(frame.model.data.features) < 50 else 20)
    Z = model.scaler.scale(plane.lift(grid.points()))
    (f,) = kernels.expand(model.K, machine.dual.X[list(pair)], np.array([[1.0, -1.0]]), Z)
    f /= np.abs(f).max() or 1
    levels = np.array([0.15, 0.4, 0.65, 0.9])
    return [
        grid.image(tinted(np.where(f > 0, machine.plus, machine.minus), 0.3 * np.abs(f))),
        Line(grid.contours(f, levels.tolist()), 1, colour=machine.plus, alpha=0.6),
        Line(grid.contours(f, (-levels).tolist()), 1, colour=machine.minus, alpha=0.6),
    ]


def _halos(frame: SvmFrame, plane: Plane, machines: Sequence[Machine]) -> list[Mark]:
    model = frame.model
    support, weights, _ = model.expansion(frame.shown, machines)
    alpha, rows = np.abs(weights).max(axis=0), model.train[support]
    drawn = np.isin(rows, plane.drawn)
    alpha, xy = alpha[drawn], plane.projection.locate(model.data, rows[drawn])
    least, most = (14, 25) if len(plane.drawn) <= 160 else (10, 18) if len(plane.drawn) <= 600 else (7, 11)
    sizes = np.round(np.sqrt(least**2 + (most**2 - least**2) * alpha / (alpha.max(initial=0) or 1)))
    marks: list[Mark] = [Points(xy[alpha == model.c], "o", most, colour="bad", edge="bad", alpha=0.2, label="α = C")]
    marks = marks if model.c < np.inf else []
    for size in np.unique(sizes[alpha < model.c]):
        marks.append(Points(xy[(sizes == size) & (alpha < model.c)], size=size, hollow=True, alpha=0.75))
    return [Points(xy[:0], hollow=True, label="free α"), *marks]


def _slacks(frame: SvmFrame, plane: Plane, machine: Machine, grid: Grid, f: Floats) -> list[Mark]:
    """From each support vector inside its margin to the nearest point of that margin.

    ξ is a gap in f. A segment shows it truly for the linear kernel, and for the others only while it is short. Until
    training ends, the margins are not yet those that the slacks are paid for.
    """
    model, state = frame.model, frame.shown
    inside = np.flatnonzero((machine.alpha(state) == model.c) & (machine.slacks(state) > 0.01))
    if state.stop != "converged" or len(model.data.features) != 2 or not 0 < len(inside) <= MOST_SLACKS:
        return []
    found, pixel = [np.empty((0, 4))], np.ptp(plane.window, axis=1) / plane.size
    for side in (-1, 1):
        margin = grid.contours(f, [side])
        margin = margin[np.isfinite(margin[:, 0])]
        xy = plane.projection.locate(model.data, model.rows(machine)[inside[machine.dual.y[inside] == side]])
        if len(margin) and len(xy):
            nearest = (((xy[:, None] - margin) / pixel) ** 2).sum(axis=2).argmin(axis=1)
            found.append(np.hstack([xy, margin[nearest]]))
    ends, (low, high) = np.concatenate(found), np.transpose(plane.window)
    # An end on the plot's edge is only the nearest point in sight.
    true = ((ends[:, 2:] > low + pixel) & (ends[:, 2:] < high - pixel)).all(axis=1)
    if model.K.kind != kernels.LINEAR:
        true &= np.hypot(*((ends[:, 2:] - ends[:, :2]) / pixel).T) <= LONGEST_CURVED * min(plane.size)
    return [Segments(ends[true], 1.6, colour="bad", label="slack ξ")] if true.any() else []
