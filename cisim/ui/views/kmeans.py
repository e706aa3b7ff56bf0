"""k-means: centroids with their trails and cells, the cost J, the elbow plot, and each cluster's part in J."""

from dataclasses import replace
from functools import partial

import numpy as np

from cisim.algorithms.prototypes import kmeans_story as story
from cisim.algorithms.prototypes.kmeans import KMeans, KMeansState
from cisim.algorithms.prototypes.kmeans_distances import nearest
from cisim.algorithms.prototypes.kmeans_elbow import STARTS, elbow
from cisim.algorithms.prototypes.kmeans_story import Focus, mu
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import count, num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.colours import Colour, shape_of
from cisim.ui.plots.marks import (
    Axis,
    Boxes,
    Diagram,
    Figure,
    Handle,
    Line,
    Mark,
    Message,
    Points,
    Segments,
    Text,
    padded,
    round_up,
)
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.voronoi import voronoi
from cisim.ui.view import Control, Frame, Panels, View

KMeansFrame = Frame[KMeans, KMeansState]
MOST_NAMED = 20
MOST_SPOKES = 400


class KMeansView(View[KMeans]):
    speed = (2, "phase")
    controls = (
        Control("cells", "Cells", "Show the Voronoi cells: the places that are nearest to each centroid.", True),
        Control("trails", "Trails", "Show where each centroid has been.", True),
        Control("spokes", "Spokes", "Join each point to its centroid. J is half the sum of their squares.", False),
    )

    def main(self, model: KMeans) -> Panels:
        return {"Clusters": clusters}

    def upper(self, model: KMeans) -> Panels:
        found: Panels = {"Cost J": cost, "Reassigned": partial(chart, name="Points reassigned")}
        return {**found, "Elbow": elbow_plot, **({"Starts": starts} if model.params.restarts > 1 else {})}

    def lower(self, model: KMeans) -> Panels:
        return {"This step": this_step, **({"Classes": classes} if model.data.has_classes else {})}


def _focus(frame: KMeansFrame) -> Focus:
    return Focus() if frame.hurried or frame.phase.focus is None else frame.phase.focus


def _drawing(frame: KMeansFrame) -> KMeansState | None:
    """The state whose D² weights are to be shown: those of the draw just made, or else of the one to come."""
    if frame.phase.name == story.PICK:
        return frame.before
    return frame.shown if frame.shown.stage == "pick" else None


def clusters(frame: KMeansFrame) -> Figure:
    model, state, plane, focus = frame.model, frame.shown, Plane.of(frame), _focus(frame)
    places = plane.project(model.scaler.unscale(state.centroids))
    cells, drawing = frame.options.get("cells", True) and len(places) > 1, _drawing(frame)
    marks = voronoi(plane, state.centroids, model.scaler) if cells and drawing is None else []
    if frame.options.get("spokes"):
        marks += _spokes(plane, state, places, plane.drawn, 0.45)
    elif frame.phase.name == story.MOVE and focus.centroid is not None:
        marks += _spokes(plane, state, places, plane.drawn[state.labels[plane.drawn] == focus.centroid], 0.3)
    marks += plane.points(groups=state.labels.astype(np.int64)) if drawing is None else _weighted(plane, drawing)
    if frame.options.get("trails", True):
        marks += _trails(plane, model, state)
    marks += _highlights(frame, plane, places)

    low, high = np.transpose(plane.window)
    margin = (high - low) * 12 / frame.size
    beyond = ((places < low) | (places > high)).any(axis=1)
    # A centroid that is out of sight waits at the edge, where it can be dragged back.
    places = np.where(beyond[:, None], places.clip(low + margin, high - margin), places)
    marks += _centroids(places, beyond, (low + high) / 2)
    handles = [
        Handle(x, y, partial(_drag, frame, plane, j), f"Drag to move {mu(j)}") for j, (x, y) in enumerate(places)
    ]

    def probe(x: float, y: float) -> str:
        label, squared = nearest(model.scaler.scale(plane.lift((x, y))), state.centroids)
        return f"nearest: {mu(label[0])}, at {num(np.sqrt(squared[0]), 3)}"

    return plane.figure(marks, handles, probe, sliced=bool(cells) and drawing is None)


def _spokes(plane: Plane, state: KMeansState, places: Floats, rows: np.ndarray, alpha: float) -> list[Mark]:
    rows = rows[:: len(rows) // MOST_SPOKES + 1]
    labels, xy = state.labels[rows], plane.project(plane.data.X[rows])
    ends = np.column_stack([xy, places[labels]])
    return [Segments(ends[labels == j], colour=j, alpha=alpha) for j in np.unique(labels[labels >= 0]).tolist()]


def _weighted(plane: Plane, state: KMeansState) -> list[Mark]:
    """The points with areas in proportion to D². Sizes are rounded so that a few marks hold them all."""
    xy, weights = plane.project(plane.data.X[plane.drawn]), state.weights[plane.drawn]
    widest = 34 if len(xy) <= 30 else 20 if len(xy) <= 600 else 10
    sizes = np.maximum(np.round(widest * np.sqrt(weights / (weights.max() or 1))), 4)
    key = Points(xy[:0], colour="muted", alpha=0.55, label="area = D², the weight in the draw")
    return [key, *(Points(xy[sizes == size], size=size, colour="muted", alpha=0.55) for size in np.unique(sizes)[::-1])]


def _trails(plane: Plane, model: KMeans, state: KMeansState) -> list[Mark]:
    if (state.trail == state.trail[:1]).all():
        return []
    paths = plane.project(model.scaler.unscale(state.trail[:, :60])).transpose(1, 0, 2)
    broken = np.concatenate([paths, np.full((len(paths), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    marks: list[Mark] = [Line(broken, 1.8, label="trail")]
    if len(paths) <= MOST_NAMED:
        marks.append(Points(paths[:, 1:-1].reshape(-1, 2), size=6))
    return [*marks, Points(paths[:, 0], "s", 10, colour="paper", edge="ink", label="start")]


def _highlights(frame: KMeansFrame, plane: Plane, places: Floats) -> list[Mark]:
    before, state, focus = frame.before, frame.state, _focus(frame)
    marks: list[Mark] = []
    if before is None or frame.hurried:
        return marks
    if frame.phase.name == story.CHECK:
        old, new = before.labels[plane.drawn], state.labels[plane.drawn]
        if len(switched := plane.drawn[(old != new) & (old >= 0)]):
            xy = plane.project(plane.data.X[switched])
            marks.append(Points(xy, size=15 if len(old) <= 600 else 9, hollow=True, alpha=0.6, label="changed cluster"))
    if focus.row is not None:
        ring = plane.ring([focus.row], f"point {focus.row + 1}", 36 if frame.phase.name == story.PICK else 24)
        for j in () if frame.phase.name == story.PICK else (focus.centroid, focus.rival):
            if j is not None:
                ends = [*np.ravel(ring.xy), *places[j]]
                marks.append(Segments(ends, 2, dashed=j != focus.centroid, colour="focus"))
        marks.append(ring)
    return marks


def _centroids(places: Floats, beyond: np.ndarray, middle: Floats) -> list[Mark]:
    if len(places) > MOST_NAMED:
        return [Points(places, size=10, label="centroid")]
    marks: list[Mark] = [Points(places, size=27)]
    for j, (x, y) in enumerate(places):
        marks += [Points((x, y), size=22, colour=j, edge=j), Text(x, y, str(j + 1), bold=True, colour="paper")]
        if beyond[j]:
            side = 1 if x > middle[0] else 0
            marks.append(Text(x, y, "out of sight", (side, 0.5), (18 - 36 * side, 0), 11, backdrop=True))
    return marks


def _drag(frame: KMeansFrame, plane: Plane, index: int, x: float, y: float) -> Change:
    model, label = frame.model, f"Moved centroid {index + 1}"
    place = plane.lift((x, y), model.scaler.unscale(frame.shown.centroids[index]))[0]
    if frame.state.position > 0:
        return Change(state=lambda model, state: model.set_centroid(state, index, place), label=label)
    # The parameter is there to be read and retyped, so it gets no more digits than a pixel is worth.
    span = np.ptp(model.data.extent[:, : len(place)], axis=0)
    digits = 3 - np.floor(np.log10(np.where(span > 0, span, 1))).astype(int)
    rows = model.first_centroids().tolist()
    rows[index] = [round(value, int(n)) for value, n in zip(place.tolist(), digits, strict=True)]
    return Change({"centroids": rows}, label=label)


def this_step(frame: KMeansFrame) -> Figure | Diagram:
    focus, drawing = _focus(frame), _drawing(frame)
    if drawing is not None:
        return _lottery(drawing, focus.row if frame.phase.name == story.PICK else None)
    model, state = frame.model, frame.shown
    if frame.phase.name == story.ASSIGN and focus.row is not None:
        squared = ((model.X[focus.row] - state.centroids) ** 2).sum(axis=1)
        notes = ["nearest" if j == focus.centroid else "" for j in range(model.k)]
        return _bars(
            frame, f"‖x − μ‖² from point {focus.row + 1} to each centroid", squared, notes, np.argsort(squared)
        )
    labels = state.labels
    if labels.min() < 0:
        labels = np.where(labels < 0, nearest(model.X, state.centroids)[0], labels)
    away = model.X - state.centroids.take(labels, axis=0)
    parts = np.bincount(labels, np.einsum("ij,ij->i", away, away), model.k) / 2
    notes = [count(size, "point") if size else "empty" for size in np.bincount(labels, minlength=model.k)]
    title = f"Each cluster's part of J = {num(state.J)}" + (", once assigned" if state.labels.min() < 0 else "")
    return _bars(frame, title, parts, notes, np.argsort(-parts))


def _bars(frame: KMeansFrame, title: str, values: Floats, notes: list[str], ranking: np.ndarray) -> Diagram:
    """A bar per centroid, or for as many from the top of `ranking` as fit."""
    width, height = frame.diagram_size
    shown = np.sort(ranking[: max(2, int((height - 50) / 16))]).tolist()
    more = len(values) - len(shown)
    pitch = min(60, (height - 38 - 14 * bool(more)) / len(shown))
    left, room, largest = 58, width - 58 - 140, values[shown].max() or 1
    marks: list[Mark] = [Text(12, 16, title, (0, 0.5), bold=True, room=width - 24)]
    for place, j in enumerate(shown):
        y, end, chosen = 32 + (place + 0.5) * pitch, left + room * (values[j] / largest), j == _focus(frame).centroid
        ink: Colour = "focus" if chosen else "ink"
        marks += [
            Points((17, y), shape_of(j), 10, colour=j),
            Text(28, y, mu(j), (0, 0.5), size=13, bold=chosen, colour=ink),
            Boxes([left, y - 0.3 * pitch, end + 1, y + 0.3 * pitch], 0.85, 0, radius=2, colour=j),
            Text(end + 7, y, num(values[j]), (0, 0.5), bold=chosen, colour=ink),
            Text(width - 10, y, notes[j], (1, 0.5), size=11, colour="bad" if notes[j] == "empty" else "muted"),
        ]
    if more:
        marks.append(Text(12, height - 10, f"and {more} more", (0, 0.5), size=11, colour="muted"))
    return Diagram(marks)


def _lottery(state: KMeansState, picked: int | None) -> Figure:
    """Each point's chance in a k-means++ draw, from the nearest to the furthest."""
    weights, n = state.weights, len(state.weights)
    chances = weights / weights.sum() * 100 if weights.any() else np.full(n, 100 / n)
    edges = np.unique(np.linspace(0, n, 121).astype(int))
    heights = np.sort(chances)[edges[1:] - 1]
    marks: list[Mark] = [
        Boxes(
            np.column_stack([edges[:-1], 0 * heights, edges[1:], heights]), 0.45, 0, colour="muted", label="D² / Σ D²"
        ),
        Line([(0, 100 / n), (n, 100 / n)], 1.5, dashed=True, label="even draw"),
    ]
    if picked is not None:
        x, y = np.count_nonzero(chances < chances[picked]) + 0.5, chances[picked]
        marks += [
            Segments([x, 0, x, y], 2, colour="focus"),
            Points((x, y), colour="focus", label=f"point {picked + 1}"),
        ]
    x_axis = Axis("points, from nearest to furthest", (0, 1.02 * n), whole=True)
    return Figure(marks, x_axis, Axis(f"chance to be {mu(len(state.centroids))}, %", (0, 1.08 * chances.max())))


def cost(frame: KMeansFrame) -> Figure:
    """The axis starts from 0, so that a small fall in J looks small."""
    logged = frame.all_curves[:, 2]
    figure = chart(frame, "Cost J", y_range=padded(0, logged.max() if len(logged) else frame.state.J))
    return figure if len(logged) else replace(figure, note="The curve begins once every centroid is placed.")


def elbow_plot(frame: KMeansFrame) -> Figure | Message:
    model = frame.model
    found = frame.later("elbow", partial(elbow, model))
    if found is None:
        return Message("Clustering with each k…")
    curve, top = np.column_stack([found.k, found.J]), found.J.max()
    marks: list[Mark] = [
        Line(curve, colour="accent", label=f"best of {STARTS} starts"),
        Points(curve, size=7, colour="accent"),
    ]
    if frame.shown.stage != "pick":
        now = (model.k, min(frame.shown.J, 1.06 * top))
        marks.append(Points(now, size=15, hollow=True, colour="focus", label=f"this run: {num(frame.shown.J)}"))

    def probe(x: float, y: float) -> str:
        k, J = curve[np.abs(found.k - x).argmin()]
        return f"k = {k:.0f}: J = {num(J)}"

    note = "" if found.rows == len(model.X) else f"Estimated from {found.rows:,} of the points."
    x_axis = Axis("clusters k", (0.5, max(found.k[-1], model.k) + 0.5), whole=True)
    return Figure(marks, x_axis, Axis("Cost J", padded(0, top, 0.08)), note=note, probe=probe)


def starts(frame: KMeansFrame) -> Figure:
    state = frame.shown
    numbers, costs = np.array(story.start_numbers(state)), state.costs
    bars = np.column_stack([numbers - 0.35, 0 * costs, numbers + 0.35, costs])
    marks: list[Mark] = []
    if len(costs):
        best = int(costs.argmin())
        marks += [
            Boxes(np.delete(bars, best, axis=0), 0.45, 0, colour="muted"),
            Boxes(bars[best], 0.85, 0, colour="good", label=f"best: {num(costs[best])}"),
        ]
    ceiling = 1.3 * costs.max() if costs.any() else round_up(state.J)
    if state.stage != "done":
        running = [state.attempt + 0.65, 0, state.attempt + 1.35, min(state.J, ceiling)]
        marks.append(Boxes(running, 0.15, colour="focus", label=f"this start: {num(state.J)}"))
    return Figure(
        marks, Axis("start", (0.4, frame.model.params.restarts + 0.6), whole=True), Axis("final J", (0, ceiling))
    )


def classes(frame: KMeansFrame) -> Diagram | Message:
    """How the clusters line up with the data's own classes, which k-means never sees."""
    data, labels, k = frame.model.data, frame.shown.labels, frame.model.k
    width, height = frame.diagram_size
    names, assigned = [str(name) for name in data.classes], labels >= 0
    if not assigned.any():
        return Message("No point has a cluster yet.")
    margin = min(20 + 7 * max(map(len, names)), width / 4)
    wide, tall = min(64, (width - margin - 12) / k), min(56, (height - 72) / len(names))
    if min(wide, tall) < 3:
        return Message("There are too many clusters or classes to compare here.")
    counts = np.bincount(data.codes[assigned] * k + labels[assigned], minlength=k * len(names)).reshape(-1, k)
    left, purity = margin + (width - margin - 12 - k * wide) / 2, counts.max(axis=0).sum() / counts.sum()
    marks: list[Mark] = [
        Text(12, 16, f"{purity:.1%} are in their cluster's commonest class", (0, 0.5), bold=True, room=width - 24),
        Text(width / 2, height - 11, "The classes are only compared, never used to fit.", size=11, colour="muted"),
        Boxes([left, 48, left + k * wide, 48 + len(names) * tall], width=1, colour="faint"),
    ]
    marks += [Text(left + (j + 0.5) * wide, 38, mu(j), size=12 if wide > 26 else 10) for j in range(k) if wide >= 16]
    for i, name in enumerate(names if tall >= 10 else []):
        marks.append(Text(left - 6, 48 + (i + 0.5) * tall, name, (1, 0.5), size=11, colour="muted", room=margin - 8))
    for i, j in np.argwhere(counts).tolist():
        x, y, text = left + j * wide, 48 + i * tall, str(counts[i, j])
        marks.append(Boxes([x, y, x + wide, y + tall], 0.1 + 0.5 * counts[i, j] / counts[:, j].sum(), 0, colour=j))
        if tall >= 10 and wide >= 7 * len(text):
            marks.append(Text(x + wide / 2, y + tall / 2, text, size=13 if tall > 24 else 10))
    return Diagram(marks)
