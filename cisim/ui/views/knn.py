"""k-nearest neighbours: the query and its ball over the decision map, and the error against k."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from cisim.algorithms.prototypes.knn import Knn
from cisim.aliases import Floats, Ints, Progress, silent
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.core.params import Scaling
from cisim.data.dataset import LARGEST_VALUE
from cisim.ui.plots.maps import Grid, regions
from cisim.ui.plots.marks import (
    Area,
    Axis,
    Figure,
    Handle,
    Line,
    Mark,
    Message,
    Picture,
    Points,
    Segments,
    Text,
    padded,
)
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.view import Control, Panels, View
from cisim.ui.views.knn_vote import KnnFrame, answered, distances, taken, vote

T = TypeVar("T")

MAP_WORK = 1e7  # in the units of `Knn.effort`
HALVINGS = 4  # of a cell of the map, to place the boundary within it
MOST_NUMBERED = 15
MOST_SPOKES = 150
AT_ONCE = 2000  # Data with no more cells is scored within the frame, so that nothing flickers under a drag.


class KnnView(View[Knn]):
    speed = (1, "phase")
    controls = (Control("map", "Map", "Colour the plane by the answer that a query there would get.", True),)

    def main(self, model: Knn) -> Panels:
        return {"Neighbours": neighbours}

    def upper(self, model: Knn) -> Panels:
        return {"Error by k": error_by_k, "Distances": distances}

    def lower(self, model: Knn) -> Panels:
        return {"Vote": vote, **dict.fromkeys(score_panels(model), scores)}


def neighbours(frame: KnnFrame) -> Figure:
    model, plane, n = frame.model, Plane.of(frame), taken(frame)
    query = plane.project(model.query)
    rows = model.train[model.ranking.rows[:n]]
    xy = plane.projection.locate(model.data, rows[:MOST_SPOKES])
    if plane.projection.plots_target:
        query[1] = model.answer[0]
    marks = list(_decision_map(frame, plane)) if frame.options.get("map", True) else []
    sliced = bool(marks)
    ends = xy
    if frame.state.measured and not n:
        ends = plane.projection.locate(model.data, model.train[:: len(model.train) // MOST_SPOKES + 1])
    elif plane.projection.pair:
        ball = _ball(model, plane, query, model.ranking.distances[n - 1])
        label = f"ball, d = {num(model.ranking.distances[n - 1], 3)}"
        marks += [Area(ball, colour="paper", alpha=0.55), Line(ball, 2, colour="focus", label=label)]
    spokes = np.hstack([np.broadcast_to(query, ends.shape), ends])
    if plane.projection.plots_target:
        spokes[:, 1] = spokes[:, 3]  # Only x counts towards the distance.
    marks.append(Segments(spokes, 1.2 if n else 0.8, colour="ink" if n else "muted", alpha=0.6 if n else 0.4))
    marks += plane.points(model.held_out)
    if n and not answered(frame):
        marks.append(plane.ring(rows[-1:], f"neighbour {n}", 20))
    pin, handle = _query(frame, plane, query)
    marks += _ranks(plane, xy, query) + pin
    note = "Distances use every feature." if len(model.query) > 2 else ""
    return plane.figure(marks, [handle], plane.model_probe(frame), note, sliced)


def _decision_map(frame: KnnFrame, plane: Plane) -> list[Mark]:
    model = frame.model
    cell = float(np.clip(np.sqrt(np.prod(frame.size) * model.effort(model.params.k) / MAP_WORK), 6, 80))
    key = ("map", model.settings, plane.window, frame.size, str(frame.options.get("axes")))
    if model.classifies:
        return model.remember(key, lambda: _class_map(frame, plane, cell))
    marks = model.remember(key, lambda: plane.model_map(frame, cell))
    return [mark for mark in marks if mark.label or not isinstance(mark, Line)]  # The contours of steps are only noise.


def _class_map(frame: KnnFrame, plane: Plane, cell: float) -> list[Mark]:
    model, grid = frame.model, plane.grid(cell)

    def shares(xy: Floats) -> Floats:
        return model.respond(frame.shown, model.scaler.scale(plane.lift(xy)))

    votes = shares(grid.points())
    boundary = _boundary(grid, votes.argmax(axis=1), lambda xy: shares(xy).argmax(axis=1))
    return [*regions(grid, votes, None), Line(boundary, 1.2, alpha=0.65)]


def _boundary(grid: Grid, winners: Ints, classify: Callable[[Floats], Ints]) -> Floats:
    """Votes jump, so a contour of them is a staircase. Each crossing is found by bisection along its cell's side."""
    lines = [grid.contours(winners == code, [0.5]) for code in np.unique(winners)[:-1]]
    line = np.concatenate([np.empty((0, 2)), *lines])
    real = np.isfinite(line[:, 0])
    corner, cell = np.transpose(grid.window)[0], np.ptp(grid.window, axis=1) / (grid.columns - 1, grid.rows - 1)
    last = (grid.columns - 1, grid.rows - 1)
    middles = (np.round(2 * (line[real] - corner) / cell) / 2).clip(0, last)
    near, far = np.floor(middles), np.ceil(middles)
    own = winners[(near @ (1, grid.columns)).astype(np.int64)]
    # A boundary that crosses most cells is noise at this scale, and not worth more than the map itself cost.
    for _ in range(min(HALVINGS, len(winners) // len(near)) if len(near) else 0):
        middles = (near + far) / 2
        same = (classify(corner + cell * middles) == own)[:, None]
        near, far = np.where(same, middles, near), np.where(same, far, middles)
    line[real] = corner + cell * (near + far) / 2
    return line


def _ball(model: Knn, plane: Plane, centre: Floats, radius: float) -> Floats:
    """The outline of what lies within `radius`: a circle, diamond or square, stretched by the scaling."""
    reach = radius * model.scaler.span[list(plane.projection.pair)]
    if len(reach) == 1:
        left, right, (bottom, top) = centre[0] - reach[0], centre[0] + reach[0], padded(*plane.window[1])
        return np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])
    angles = np.linspace(0, 2 * np.pi, 97)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    order = {"euclidean": 2, "cityblock": 1, "chebyshev": np.inf}[model.params.distance]
    outline: Floats = centre + reach * circle / np.linalg.norm(circle, order, axis=1, keepdims=True)
    return outline


def _ranks(plane: Plane, xy: Floats, query: Floats) -> list[Mark]:
    """Each neighbour's rank, on its far side from the query, where there is room to read it."""
    if len(xy) > MOST_NUMBERED:
        return []
    pixels = (xy - query) / np.ptp(plane.window, axis=1) * plane.size * (1, -1)
    marks: list[Mark] = []
    used = [np.zeros(2)]
    for rank, ((x, y), at) in enumerate(zip(xy.tolist(), pixels, strict=True), 1):
        dx, dy = (13 * at / max(np.hypot(*at), 1e-9)).tolist()
        if np.hypot(*(np.vstack([*used, pixels]) - at - (dx, dy)).T).min() > 10:
            used.append(np.add(at, (dx, dy)))
            marks.append(Text(x, y, str(rank), offset=(dx, dy), size=11, bold=True))
    return marks


def _query(frame: KnnFrame, plane: Plane, query: Floats) -> tuple[list[Mark], Handle]:
    """The query's marker and handle, which wait at the edge while the query is out of sight."""
    model = frame.model
    x, y = (float(np.clip(at, *padded(*ends, -0.02))) for at, ends in zip(query, plane.window, strict=True))
    answer = model.data.classes[model.answer.argmax()] if model.classifies else num(model.answer[0])
    label = f"query → {answer}" if answered(frame) else "query"
    if not all(low <= at <= high for at, (low, high) in zip(query, plane.window, strict=True)):
        label += " (out of sight)"
    # Rounded to about a pixel, the numbers are short enough to check by hand.
    digits = 3 - int(np.floor(np.log10(3 * np.ptp(plane.window, axis=1).min())))

    def move(x: float, y: float) -> Change:
        row = plane.lift((round(x, digits), round(y, digits)), model.query)[0]
        return Change({"query": row.clip(-LARGEST_VALUE, LARGEST_VALUE).tolist()}, label="Moved the query")

    return [Points((x, y), "star", 19, colour="focus", label=label)], Handle(x, y, move, "Drag the query")


def _soon(frame: KnnFrame, key: object, compute: Callable[[Progress], T]) -> T | None:
    """A result that does not depend on the query, worked out in the background if the data is large."""
    model, key = frame.model, (key, frame.model.settings)
    if model.data.X.size <= AT_ONCE or model.knows(key):
        return model.remember(key, lambda: compute(silent))
    return frame.later(key, lambda progress: model.remember(key, lambda: compute(progress)))


def error_by_k(frame: KnnFrame) -> Figure | Message:
    """The leave-one-out error, with this scaling and with another."""
    model, p = frame.model, frame.model.params
    if len(model.X) < 2:
        return Message("Leaving one out needs two training samples or more.")
    last = min(len(model.X) - 1, max(30, p.k + 10))
    ks = np.union1d(np.linspace(1, last, min(last, 30)).round(), [min(p.k, last)]).astype(np.int64)
    other: Scaling = "standard" if p.scaling == "none" else "none"
    scalings = [p.scaling, other] if model.X.shape[1] > 1 else [p.scaling]
    errors = _soon(frame, "by k", lambda progress: [model.leave_one_out(ks, scaling, progress) for scaling in scalings])
    if errors is None:
        return Message("Leaving out each sample in turn…")
    low, high = padded(0, float(np.max(errors)) or 0.1)
    best, own = errors[0].argmin(), np.column_stack([ks, errors[0]])
    marks: list[Mark] = [
        Segments([p.k, low, p.k, high], 1.5, dashed=True, colour="focus"),
        Line(own, colour="accent", label=f"scaling {p.scaling}"),
        *(Line(np.column_stack([ks, y]), 1.4, dashed=True, colour="muted", label=f"if {other}") for y in errors[1:]),
        Points(own[best], size=14, hollow=True, colour="good", label=f"best k = {ks[best]}"),
        Points(own[ks == p.k], size=9, colour="focus"),
    ]

    def choose(x: float, _y: float) -> Change:
        return Change({"k": int(np.clip(round(x), 1, min(last + 1, model.most_k)))})

    right = max(last, p.k) + 0.7
    return Figure(
        marks,
        Axis("k", (0.3, right), whole=True),
        Axis("leave-one-out " + ("error" if model.classifies else "RMSE"), (low, high)),
        handles=[Handle(p.k, 0, choose, "Click to set k", (0.3, low, right, high))],
    )


def scores(frame: KnnFrame) -> Picture:
    (panel,) = score_panels(frame.model).values()
    picture = _soon(frame, ("scores", frame.diagram_size), lambda _: panel(replace(frame, model=frame.model.thinned())))
    return picture or Message("Answering for every sample…")
