"""Shattering: the labelling in hand with its witness or its obstacle, and a gallery of all the labellings."""

import itertools
from functools import partial

import numpy as np

from cisim.algorithms.margins.vc import Shattering, ShatteringState
from cisim.algorithms.margins.vc_story import MEMBERS
from cisim.algorithms.margins.witnesses import Verdict
from cisim.aliases import Bools, Floats
from cisim.core.explanation import num, sub
from cisim.ui.plots.charts import charts
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.halfplane import HalfPlane
from cisim.ui.plots.marks import (
    Area,
    Axis,
    Boxes,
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
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views.vc_bound import bound, growth

VcFrame = Frame[Shattering, ShatteringState]

MOST_THUMBNAILS = 64
ABOVE, BELOW = 40, 18  # pixels kept clear of points, for the heading and the note
SIDES: tuple[tuple[bool, Colour, str], ...] = ((True, "plus", "o"), (False, "minus", "s"))
"""Each label with its colour and shape."""


class ShatteringView(View[Shattering]):
    speed = (2, "phase")

    def main(self, model: Shattering) -> Panels:
        return {"Points": points} if model.d <= 2 else {"Edge-on": edge_on, "Points": points}

    def upper(self, model: Shattering) -> Panels:
        return {"Bound": bound, "Growth": growth, **charts(model)}

    def lower(self, model: Shattering) -> Panels:
        return {"Labellings": gallery}


def _in_sight(frame: VcFrame) -> tuple[int | None, Verdict | None]:
    """The labelling that the user picked at this step, or else the step's own; and its verdict once that is told."""
    model, position = frame.model, frame.state.position
    step, _, picked = str(frame.options.get("labelling")).partition(":")
    if step == str(position) and picked.isdecimal() and len(picked) < 9 and int(picked) < model.labellings:
        return int(picked), model.decide(int(picked))
    if position == 0:
        return None, None
    return position - 1, model.decide(position - 1) if frame.phase.applied else None


def _pick(frame: VcFrame, k: int, _x: float, _y: float) -> Option:
    return Option("labelling", f"{frame.state.position}:{k}")


def _plane(frame: VcFrame) -> Plane:
    model = frame.model
    return Plane(model.data, frame.size, frame.window, frame.options.get("axes") if model.d > 2 else (0, 1), False)


def _roomy_plane(frame: VcFrame) -> Plane:
    """Zoomed out alike along both axes, until the heading and the note cover no point."""
    plane, height = _plane(frame), frame.size[1]
    if frame.window is None:
        (left, right), (bottom, top) = plane.window
        spare = min((ABOVE + BELOW) / max(height - ABOVE - BELOW, 1), 1)
        dx, dy = (right - left) * spare / 2, (top - bottom) * spare / (ABOVE + BELOW)
        plane.window = (left - dx, right + dx), (bottom - BELOW * dy, top + ABOVE * dy)
    return plane


def _heading(frame: VcFrame, k: int | None, verdict: Verdict | None, x: float, y: float) -> Text:
    model, member = frame.model, MEMBERS[frame.model.params.family]
    text = f"{model.labellings:,} labellings to try" if k is None else f"Labelling {k + 1:,}"
    colour: Colour = "ink" if verdict is None else "good" if verdict.possible else "bad"
    if verdict is not None:
        text += f": this {member} gives it" if verdict.possible else f": no {member} can give it"
    return Text(x, y, text, (0.5, 0), (0, 6), size=14, bold=True, backdrop=True, colour=colour)


def points(frame: VcFrame) -> Figure:
    model, plane = frame.model, _roomy_plane(frame)
    k, verdict = _in_sight(frame)
    every = plane.projection.locate(model.data, np.union1d(plane.drawn, np.arange(model.n)))
    xy, pixel = every[: model.n], np.ptp(plane.window, axis=1) / plane.size
    plus = model.labelling(k or 0)
    marks: list[Mark] = [Points(every[model.n :], size=6, colour="faint", label="unused" * (len(every) > model.n))]
    if verdict is not None:
        marks += _box(frame, plane, plus, verdict) if model.boxes else _half_space(frame, plane, xy, plus, verdict)
    elif not model.boxes:
        marks.append(Segments(_joined(xy), 1, dashed=True, colour="faint"))
    if len(model.data.features) == 1:
        marks.append(Line([(x, 0) for x in plane.window[0]], 1.5, colour="muted"))
    elif model.d == 1:
        floor = np.full(model.n, plane.window[1][0])
        marks.append(Segments(np.column_stack([xy, xy[:, 0], floor]), 1, dashed=True, colour="muted"))
    if k is None:
        marks.append(Points(xy, size=22, colour="muted", label="not labelled yet"))
    for label, colour, shape in SIDES if k is not None else ():
        marks.append(Points(xy[plus == label], shape, 23, colour=colour, label="+1" if label else "−1"))
    handles = []
    for t, (x, y) in enumerate(xy):
        sign = "?" if k is None else "+" if plus[t] else "−"
        shift = 14 if x + 42 * pixel[0] < plane.window[0][1] else -40
        (left, bottom), (right, top) = (x, y) + pixel * (shift, 6), (x, y) + pixel * (shift + 26, 26)
        marks += [
            Text(x, y, sign, size=15, bold=True, colour="paper"),
            Boxes([left, bottom, right, top], 0.12, 0, radius=5, colour="accent"),
            Text((left + right) / 2, (bottom + top) / 2, f"p{sub(t + 1)}", size=13, colour="accent"),
        ]
        flip = partial(_pick, frame, (k or 0) ^ (1 << t))
        handles.append(Handle(x, y, flip, "Click to flip this label", (left, bottom, right, top)))
    marks.append(_heading(frame, k, verdict, sum(plane.window[0]) / 2, plane.window[1][1]))
    note = "Drag a point to move it. Click its name to flip its label."
    if model.d > 2:
        note = f"Two of {model.d} dimensions. Edge-on shows the witness."
    elif model.d < len(model.data.features):
        note = f"This family sees only {' and '.join(model.data.features[: model.d])}."
    return plane.figure(marks, handles, note=note)


def _joined(xy: Floats) -> Floats:
    """A segment for each pair of points."""
    return np.array([(*a, *b) for a, b in itertools.combinations(xy, 2)]).reshape(-1, 4)


def _half_space(frame: VcFrame, plane: Plane, xy: Floats, plus: Bools, verdict: Verdict) -> list[Mark]:
    if not verdict.possible:
        marks: list[Mark] = []
        for label, colour, _ in SIDES:
            blended = xy[(verdict.evidence > 0) & (plus == label)]
            marks += [Area(blended[:3], colour=colour, alpha=0.15), Segments(_joined(blended), 3, colour=colour)]
        spot = (verdict.evidence * plus) @ xy
        return [*marks, Points(spot, size=38, hollow=True, colour="bad", label="must be both + and −")]
    if frame.model.d > 2:
        return []
    half = HalfPlane.on(plane, np.pad(verdict.witness, (0, len(frame.model.data.features) - frame.model.d)))
    return [
        Area(half.region(+1), colour="plus", alpha=0.16),
        Area(half.region(-1), colour="minus", alpha=0.12),
        Line(half.ends(), 2.5, label="witness f = 0"),
    ]


def _box(frame: VcFrame, plane: Plane, plus: Bools, verdict: Verdict) -> list[Mark]:
    model, corners = frame.model, np.transpose(plane.window).copy()
    marks: list[Mark] = [Boxes(corners.flatten(), 0.1 * verdict.possible, 0, colour="minus")]
    if not plus.any():
        return marks
    low, high = verdict.witness.reshape(2, -1)
    pixel = (np.ptp(plane.window, axis=1) / plane.size)[: model.d]
    # The witness is drawn with a little room, but never enough to reach a − point.
    gaps = (np.maximum(low - model.X[~plus], model.X[~plus] - high) / pixel).max(axis=1)
    room = pixel * min(20, gaps.min(initial=np.inf) / 2) * verdict.possible
    corners[:, : model.d] = low - room, high + room
    if verdict.possible:
        marks.append(Boxes(corners.ravel(), 1, 0, colour="paper"))
        return [*marks, Boxes(corners.ravel(), 0.18, 2.5, colour="plus", label="witness")]
    caught = plane.projection.locate(model.data, np.flatnonzero(verdict.evidence))
    return [
        Boxes(corners.ravel(), 0.12, 2, dashed=True, colour="plus", label="smallest around the +"),
        Points(caught, size=38, hollow=True, colour="bad", label="caught inside"),
    ]


def edge_on(frame: VcFrame) -> Figure:
    """In three or more dimensions: the points seen along the separating hyperplane, or their shares in the blends."""
    model = frame.model
    k, verdict = _in_sight(frame)
    plus, rows = model.labelling(k or 0), np.arange(model.n, 0, -1.0)
    values, name = np.zeros(model.n), "f(x) = w·x + b"
    if verdict is not None:
        values = verdict.evidence if verdict.possible else np.where(plus, 1, -1) * verdict.evidence
        name = name if verdict.possible else "share in the blend of − points (left) and of + points (right)"
    reach, (bottom, top) = 1.35 * (np.abs(values).max() or 1), (0.3, model.n + 0.7 + model.n / 8)
    marks: list[Mark] = []
    if verdict is not None and verdict.possible:
        marks += [
            Boxes([0, bottom, reach, top], 0.14, 0, colour="plus"),
            Boxes([-reach, bottom, 0, top], 0.12, 0, colour="minus"),
            Line([(0, bottom), (0, top)], 2.5, label="the hyperplane, seen edge-on"),
        ]
    xy = np.column_stack([values, rows])
    for label, colour, shape in SIDES:
        own = xy[plus == label]
        marks += [
            Segments(
                np.hstack([own * (0, 1), own]), 2 if verdict and verdict.possible else 9, colour=colour, alpha=0.5
            ),
            Points(own, shape, 18, colour="muted" if k is None else colour, label="+1" if label else "−1"),
        ]
    for x, y in xy if verdict is not None else ():
        side = 1 if x >= 0 else -1
        marks.append(
            Text(x, y, num(abs(x) if verdict and not verdict.possible else x, 3), (side < 0, 0.5), (15 * side, 0))
        )
    names = [(row, f"p{sub(t + 1)}") for t, row in enumerate(rows)]
    marks.append(_heading(frame, k, verdict, 0, top))
    return Figure(marks, Axis(name, (-reach, reach)), Axis("point", (bottom, top), names))


def gallery(frame: VcFrame) -> Diagram:
    """A cell for each labelling, with a picture of it while there is room."""
    state = frame.shown
    (width, height), total = frame.diagram_size, frame.model.labellings
    width, height = width - 12, height - 30
    columns = max(range(1, min(total, 64) + 1), key=lambda c: min(width / c, 1.25 * height / -(-total // c)))
    size = np.array([width / columns, height / -(-total // columns)])
    numbers = np.arange(total)
    origins = np.column_stack([numbers % columns, numbers // columns]) * size + (6, 4)
    gap = min(2, size.min() / 10)
    cells = np.hstack([origins + gap, origins + size - gap])
    tried, pictured = numbers < state.position, total <= MOST_THUMBNAILS
    fill, radius = (0.16, 4) if pictured else (0.6, 0)
    marks: list[Mark] = [
        Boxes(cells[~tried], 0.1 if pictured else 0.4, pictured, radius=radius, colour="faint"),
        Boxes(cells[tried & state.realised], fill, 0, radius=radius, colour="good"),
        Boxes(cells[tried & ~state.realised], 1.5 * fill, 1.2 * pictured, radius=radius, colour="bad"),
    ]
    if pictured:
        marks += _thumbnails(frame, origins, size)
    if (k := _in_sight(frame)[0]) is not None:
        marks.append(Boxes(cells[k], 0, 2.5, radius=radius, colour="focus"))
    realised = int(state.realised.sum())
    tally = f"{realised:,} realised (green), {state.position - realised:,} impossible (red), of {total:,}"
    marks.append(Text(6 + width / 2, height + 17, tally, colour="muted"))

    def pick(x: float, y: float) -> Option | None:
        column, row = ((x - 6, y - 4) // size).astype(int).tolist()
        picked = row * columns + column
        return _pick(frame, picked, x, y) if 0 <= column < columns and 0 <= picked < total else None

    return Diagram(
        marks, handles=[Handle(0, 0, pick, "Click to look at this labelling", (6, 4, width + 6, height + 4))]
    )


def _thumbnails(frame: VcFrame, origins: Floats, size: Floats) -> list[Mark]:
    model, state = frame.model, frame.shown
    xy = np.column_stack([np.arange(model.n) if model.d > 2 else model.X[:, 0], np.zeros(model.n)])
    if model.d == 2:
        xy[:, 1] = model.X[:, 1]
    ranges = np.array([padded(column.min(), column.max(), 0.6 if model.d == 2 else 0.25) for column in xy.T])
    first, span = np.array([ranges[0, 0], ranges[1, 1]]), np.ptp(ranges, axis=1) * (1, -1)
    spots = origins[:, None] + (xy - first) / span * size
    plus = np.array([model.labelling(k) for k in range(len(origins))])
    lines, boxes, dot = [], [], float(np.clip(size.min() / 6, 4, 12))
    plane = Plane(model.data, frame.size, (tuple(ranges[0]), tuple(ranges[1])), (0, 1), False)
    for k in np.flatnonzero(state.realised).tolist():
        if model.boxes and plus[k].any():
            boxes.append([*spots[k, plus[k]].min(axis=0) - 0.7 * dot, *spots[k, plus[k]].max(axis=0) + 0.7 * dot])
        elif not model.boxes and model.d == 2:
            weights = np.pad(model.decide(k).witness, (0, len(model.data.features) - 2))
            ends = (HalfPlane.on(plane, weights).ends() - first) / span
            lines += [(origins[k] + np.clip(ends * size, 2, size - 2)).ravel()] * (len(ends) == 2)
    return [
        Segments(np.reshape(lines, (-1, 4)), 1.3),
        Boxes(np.reshape(boxes, (-1, 4)), 0.15, 1, colour="plus"),
        *(Points(spots[plus == label], shape, dot, colour=colour) for label, colour, shape in SIDES),
    ]
