"""The RBF network: centres and widths over the data, each weighted bump under the sum, and the matrix Φ."""

from dataclasses import replace
from functools import partial

import numpy as np

from cisim.algorithms.networks import rbf_story as story
from cisim.algorithms.networks.rbf import Rbf, RbfState
from cisim.algorithms.networks.rbf_basis import NARROWEST, WIDEST
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num, sub
from cisim.ui.plots.charts import charts
from cisim.ui.plots.maps import tinted
from cisim.ui.plots.marks import (
    Axis,
    Diagram,
    Figure,
    Handle,
    Line,
    Mark,
    Option,
    Points,
    Segments,
    Text,
    padded,
)
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.plots.voronoi import voronoi
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views.rbf_hidden import hidden_space
from cisim.ui.views.readout import MOST_MATRIX_ROWS, answer_map, equations, numbered, residual_sticks, some_rows

RbfFrame = Frame[Rbf, RbfState]

MOST_BUMPS, MOST_NAMED = 60, 16


class RbfView(View[Rbf]):
    speed = (1, "phase")

    def main(self, model: Rbf) -> Panels:
        return {"Input space": input_space}

    def upper(self, model: Rbf) -> Panels:
        hidden: Panels = {"Hidden space": hidden_space}
        return {**charts(model), **hidden} if model.descends else {**hidden, **charts(model)}

    def lower(self, model: Rbf) -> Panels:
        return {"Bumps": bumps, "Matrix Φ": matrix, **score_panels(model)}


def _focus(frame: RbfFrame) -> story.Focus:
    return frame.phase.focus if frame.phase.focus and not frame.hurried else story.Focus()


def input_space(frame: RbfFrame) -> Figure:
    model, s, plane, focus = frame.model, frame.shown, Plane.of(frame), _focus(frame)
    flat = len(model.data.features) == 1
    centres = model.scaler.unscale(s.centres)
    xy = plane.project(centres)
    if flat:
        xy[:, 1] = np.interp(0.08, (0, 1), plane.window[1])
    points = plane.points(model.held_out)
    marks: list[Mark] = []
    note = ""
    if len(s.labels):
        borders = [mark for mark in voronoi(plane, s.centres, model.scaler) if isinstance(mark, Line)]
        marks += [replace(border, width=1, colour="faint") for border in borders]
        marks += _spokes(frame, plane, xy)
    if plane.projection.plots_target:
        lines, _, heights = _bump_lines(frame, plane, 0.0, lift=not s.weighted)
        marks += lines
        if np.ptp(heights) > 2 * np.ptp(plane.window[1]):
            note = "Wide bumps grow tall and cancel: see them whole in Bumps, or narrow σ."
        sticks = residual_sticks(frame, plane) if frame.phase.name == story.ERRORS else []
        marks += [*sticks, *points, *(plane.model_map(frame) if s.weighted else [])]
    else:
        cell = 7 if model.k * model.X.shape[1] <= 200 else 12 if model.k * model.X.shape[1] <= 5_000 else 24
        marks += answer_map(frame, plane, cell) if s.weighted else [_glow(frame, plane, 1.5 * cell)]
        marks += [*([] if flat else _circles(frame, plane, centres)), *points]

    handles = []
    if not flat:
        (left, right), level = plane.window[0], _cut(frame, plane)
        grip = (right - 0.025 * (right - left), level)
        marks += [
            Line([(left, level), (right, level)], 1, dashed=True, colour="muted"),
            Points(grip, "d", 11, colour="paper", edge="muted"),
            Text(*grip, "cut", (0.5, 1), (0, -7), 11, colour="muted"),
        ]
        handles.append(Handle(*grip, lambda _x, y: Option("cut", y), "Drag the cut along which Bumps is drawn"))
    marks += _highlights(frame, plane, xy)
    if model.exact and model.k > MOST_NAMED:
        marks.append(Points(xy[:2_000], size=3, edge="ink", label="centre"))
    else:
        marks.append(Points(xy, "+", 15 if model.k <= MOST_BUMPS else 9, label="centre"))
    for j in range(model.k) if model.k <= MOST_NAMED else [] if focus.centre is None else [focus.centre]:
        marks.append(Text(xy[j, 0], xy[j, 1], story.t(j), (0, 1), (6, -5), 13, bold=True, backdrop=not flat))
    if not model.exact:
        for j in range(min(model.k, 200)):
            drag = partial(_drag_centre, plane, centres, j)
            handles.append(Handle(xy[j, 0], xy[j, 1], drag, f"Drag centre {j + 1}"))
    if model.k <= MOST_BUMPS:
        j = int(xy[:, 0].argmin())
        unit = _radius(model, plane)[0]
        height = float(np.interp(0.2, (0, 1), plane.window[1])) if flat else xy[j, 1]  # Clear of the other centres
        grip = (xy[j, 0] + s.sigma * unit, height)
        marks += [
            Line([xy[j], (xy[j, 0], height), grip], 1.5, colour="accent"),
            Points(grip, size=11, colour="paper", edge="accent"),
            Text((xy[j, 0] + grip[0]) / 2, grip[1], "σ", (0.5, 1), (0, -1), 14, bold=True, colour="accent"),
        ]
        handles.append(Handle(*grip, partial(_drag_width, xy[j, 0], unit), "Drag to set the width σ"))
    return plane.figure(marks, handles, plane.model_probe(frame) if s.weighted else None, note)


def _radius(model: Rbf, plane: Plane) -> Floats:
    """How far one scaled unit of distance reaches along each axis of the plot."""
    return np.linalg.norm(plane.projection.forward * model.scaler.span[:, None], axis=0)


def _glow(frame: RbfFrame, plane: Plane, cell: float) -> Mark:
    """Before there are weights: how strongly the most excited neuron responds."""
    grid, model = plane.grid(cell), frame.model
    strongest = model.hidden(frame.shown, model.scaler.scale(plane.lift(grid.points())))[:, 1:].max(axis=1)
    return grid.image(tinted(2, 0.22 * (strongest / (strongest.max() or 1)) ** 3))


def _circles(frame: RbfFrame, plane: Plane, centres: Floats) -> list[Mark]:
    if len(centres) > MOST_BUMPS:
        return []
    angles = np.append(np.linspace(0, 2 * np.pi, 49), np.nan)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]) * frame.shown.sigma * _radius(frame.model, plane)
    rings, lit = plane.project(centres)[:, None] + circle, _focus(frame).centre
    alpha = 0.25 if frame.shown.clustering or len(centres) > MOST_NAMED else 0.5
    marks: list[Mark] = [Line(rings.reshape(-1, 2), 1, colour="accent", alpha=alpha, label="r = σ")]
    return marks if lit is None or frame.shown.clustering else [*marks, Line(rings[lit], 2, colour="focus")]


def _spokes(frame: RbfFrame, plane: Plane, xy: Floats) -> list[Mark]:
    model, labels = frame.model, frame.shown.labels
    rows = some_rows(len(labels), 400)
    rows = rows[labels[rows] >= 0]
    if len(rows) == 0 or len(model.data.features) == 1:
        return []
    ends = np.hstack([plane.projection.locate(model.data, model.train[rows]), xy[labels[rows]]])
    return [Segments(ends, colour="muted", alpha=0.45)]


def _highlights(frame: RbfFrame, plane: Plane, xy: Floats) -> list[Mark]:
    focus, model = _focus(frame), frame.model
    marks: list[Mark] = []
    if frame.before is not None and frame.phase.name in (story.MOVE, story.CENTRES):
        old = plane.project(model.scaler.unscale(frame.before.centres))
        if len(model.data.features) == 1:
            old[:, 1] = xy[:, 1]
        marks += [Segments(np.hstack([old, xy]), 2), Points(old, size=6, hollow=True)]
    if focus.centre is not None:
        marks.append(Points(xy[focus.centre], size=24, hollow=True, colour="focus"))
    if focus.centre is not None and focus.other is not None:
        marks.append(Line(xy[[focus.centre, focus.other]], dashed=True, colour="focus", label="d_max"))
    if focus.row is not None:
        ring = plane.ring([model.train[focus.row]], "this point", 20)
        marks.append(ring)
        if focus.centre is not None:
            marks.append(Segments([*np.ravel(ring.xy), *xy[focus.centre]], 2, dashed=True, colour="focus"))
    return marks


def _drag_centre(plane: Plane, centres: Floats, j: int, x: float, y: float) -> Change:
    place = plane.lift((x, y), centres[j : j + 1])[0]
    return Change(state=lambda model, state: model.set_centre(state, j, place), label=f"Moved centre {j + 1}")


def _drag_width(origin: float, unit: float, x: float, _y: float) -> Change:
    return Change({"sigma": float(f"{np.clip(abs(x - origin) / unit, NARROWEST, WIDEST):.3g}")})


def _cut(frame: RbfFrame, plane: Plane) -> float:
    """The height of the line along which the bumps are drawn. It passes through the point whose sum is explained."""
    (low, high), row = plane.projection.home[1], _focus(frame).row
    if row is not None and frame.phase.name in (story.HIDDEN, story.SUM):
        return float(plane.project(frame.model.data.X[frame.model.train[row]])[1])
    level = frame.options.get("cut")
    return level if isinstance(level, float) and low <= level <= high else (low + high) / 2


def _output(frame: RbfFrame) -> int:
    explained = frame.model.classifies and frame.phase.name == story.SUM
    return int(frame.model.D[0].argmax()) if explained else 0


def _bump_lines(frame: RbfFrame, plane: Plane, level: float, lift: bool = False) -> tuple[list[Mark], Floats, Floats]:
    """wⱼ·φⱼ along a level line of the plane, or φⱼ alone before there are weights; and their x and heights.

    `lift` fits them into the foot of the plot, whose axis is the target's.
    """
    model, s, lit = frame.model, frame.shown, _focus(frame).centre
    x = np.linspace(*plane.window[0], 120)
    heights = model.hidden(s, model.scaler.scale(plane.lift(np.column_stack([x, np.full(len(x), level)]))))[:, 1:]
    if s.weighted:
        heights = heights * s.weights[1:, _output(frame)]
    elif lift:
        low, high = plane.window[1]
        heights = low + (high - low) * (0.08 + 0.2 * heights / (heights.max() or 1))
    shown = some_rows(model.k, MOST_BUMPS)
    lines = np.full((len(shown), len(x) + 1, 2), np.nan)
    lines[:, :-1, 0], lines[:, :-1, 1] = x, heights.T[shown]
    name = "wⱼ·φⱼ" if s.weighted else "φⱼ, not to scale" if lift else "φⱼ"
    marks: list[Mark] = [Line(lines.reshape(-1, 2), 1.3, colour=2, alpha=0.75, label=name)]
    if lit is not None:
        marks.append(Line(np.column_stack([x, heights[:, lit]]), 2.2, colour="focus"))
    return marks, x, heights


def bumps(frame: RbfFrame) -> Figure:
    model, s, plane = frame.model, frame.shown, Plane.of(frame)
    plane.window, level, lit = plane.projection.home, _cut(frame, plane), _focus(frame).centre
    marks, x, heights = _bump_lines(frame, plane, level)
    if lit is not None:
        marks[-1] = replace(marks[-1], label=f"centre {lit + 1}")
    ends = [0.0, heights.min(), heights.max()]
    if s.weighted:
        bias = s.weights[0, _output(frame)]
        total = bias + heights.sum(axis=1)
        if not model.exact:
            marks.append(Line([(x[0], bias), (x[-1], bias)], 1.2, dashed=True, colour="muted", label="b"))
        marks.append(Line(np.column_stack([x, total]), 3, colour="accent", label="sum o"))
        ends += [total.min(), total.max(), bias]
    along, across = plane.projection.labels
    if len(model.data.features) > 1:
        along = f"{along}, along the cut at {across.partition(' (')[0]} = {num(level, 3)}"
    name = f"output for {model.output_names()[_output(frame)]}" if s.weighted else "φ"

    def probe(at: float, y: float) -> str:
        values = heights[int(np.abs(x - at).argmin())]
        j = int(np.abs(values - y).argmin())
        return f"{f'w{sub(j + 1)}·' if s.weighted else ''}φ{sub(j + 1)} = {num(values[j])}"

    return Figure(marks, Axis(along, plane.window[0]), Axis(name, padded(min(ends), max(ends))), probe=probe)


def matrix(frame: RbfFrame) -> Diagram:
    model, s, focus = frame.model, frame.shown, _focus(frame)
    rows, skip = some_rows(len(model.X), MOST_MATRIX_ROWS, focus.row), int(model.exact)
    phi = model.hidden(s, model.X[rows])[:, skip:]
    column = None if focus.centre is None else focus.centre + 1 - skip
    names = ("Φ", "w" if model.exact else "b, w")
    weights = s.weights[skip:] if s.weighted else None
    return equations(frame, phi, rows, weights, names, ["1", *numbered("φ", model.k)][skip:], (focus.row, column))
