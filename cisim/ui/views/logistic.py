"""Logistic regression: the probability map, and the samples on the sigmoid with the threshold and the reject band."""

from dataclasses import replace
from functools import partial

import numpy as np

from cisim.algorithms.regression.entropy import probabilities
from cisim.algorithms.regression.logistic import Logistic, LogisticState
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.charts import charts
from cisim.ui.plots.colours import shape_of
from cisim.ui.plots.halfplane import HalfPlane
from cisim.ui.plots.maps import tinted
from cisim.ui.plots.marks import Axis, Boxes, Diagram, Figure, Handle, Line, Mark, Points, Segments, Text
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import confusion
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views.coefficients import coefficients, move_to

LogisticFrame = Frame[Logistic, LogisticState]
MOST_ON_SIGMOID = 300
GREY = 9


class LogisticView(View[Logistic]):
    speed = (4, "phase")

    def main(self, model: Logistic) -> Panels:
        return {"Probability": probability}

    def upper(self, model: Logistic) -> Panels:
        return {**charts(model), "Terms": coefficients}

    def lower(self, model: Logistic) -> Panels:
        first: Panels = {"Sigmoid": sigmoid} if model.binary else {"Softmax": softmax}
        return {**first, "Confusion": confusion}


def _example(frame: LogisticFrame) -> int | None:
    """The training sample that the explanation speaks of."""
    return None if frame.hurried else frame.phase.focus


def probability(frame: LogisticFrame) -> Figure:
    model, state, plane = frame.model, frame.shown, Plane.of(frame)
    p, grid = model.params, plane.grid(6 if model.size < 30 else 12)
    chances = model.chances(state, model.scaler.scale(plane.lift(grid.points())))
    winner, best, even = chances.argmax(axis=0), chances.max(axis=0), 1 / len(chances)
    marks: list[Mark] = [grid.image(tinted(model.present[winner], 0.36 * (best - even) / (1 - even)))]
    if p.reject:
        unsure = model.decide(chances) == len(model.data.classes)
        edges = grid.contours(chances[1], p.reject) if model.binary else grid.contours(best, p.reject[1:])
        marks += [grid.image(tinted(GREY, 0.3 * unsure)), Line(edges, 1.5, dashed=True, label="undecided")]
    if model.binary:
        marks.append(Line(grid.contours(chances[1], [0.1, 0.3, 0.7, 0.9]), 1, colour="muted", alpha=0.45))
        marks.append(Line(grid.contours(chances[1], [p.threshold]), 2.5, label=f"h = {num(p.threshold)}"))
    else:
        second = np.partition(chances, -2, axis=0)[-2]
        leads = (np.where(winner == k, best - second, chances[k] - best) for k in np.unique(winner)[:-1])
        marks += [Line(grid.contours(lead, [0.0]), 2) for lead in leads]
    marks += plane.points(model.held_out)
    if (i := _example(frame)) is not None:
        marks.append(plane.ring([model.train[i]], "this sample"))

    handles = []
    if model.binary and p.degree == 1 and len(plane.projection.pair) == 2:
        shift = np.log(p.threshold / (1 - p.threshold)) * np.eye(model.size)[0]
        line = HalfPlane.on(plane, model.design.to_raw(state.w[0]) - shift)
        if not state.w.any():  # There is no boundary yet, so offer one to pull into place.
            weights = np.zeros(model.size)
            (left, right), _ = plane.window
            weights[[0, plane.projection.pair[0] + 1]] = np.array([-(left + right) / 2, 1]) * 8 / (right - left)
            line = HalfPlane.on(plane, weights)
            marks.append(Line(line.ends(), 1.5, dashed=True, colour="faint", label="drag to try a boundary"))
        if len(line.ends()):
            grips = line.along([0.15, 0.85])
            marks.append(Points(grips, size=11, colour="paper", edge="ink"))
            for grip, pivot in (grips, grips[::-1]):
                handles.append(Handle(grip[0], grip[1], partial(_turn, frame, line, shift, pivot), "Drag to turn it"))

    def probe(x: float, y: float) -> str:
        here = model.chances(state, model.scaler.scale(plane.lift((x, y))))
        likeliest = np.argsort(-here[:, 0])[:3]
        odds = [f"P({model.data.classes[model.present[k]]}) = {here[k, 0]:.3f}" for k in likeliest]
        return "\n".join([f"{model.data.target}: {model.answers()[model.decide(here)[0]]}", *odds])

    return plane.figure(marks, handles, probe)


def _turn(frame: LogisticFrame, line: HalfPlane, shift: Floats, pivot: Floats, x: float, y: float) -> Change:
    theta = line.through(pivot, np.array([x, y])) + shift
    return move_to(frame, frame.model.design.from_raw(theta[None]), "Moved the boundary")


def sigmoid(frame: LogisticFrame) -> Figure:
    """Each sample at its score and its label. The line to the curve is its error h − y."""
    model, p, reach = frame.model, frame.model.params, 8.0
    some = slice(None, None, (model.m // MOST_ON_SIGMOID) // 2 * 2 + 1)  # An odd stride meets alternating classes.
    z, y = frame.shown.w[0] @ model.design.X[:, some], model.y[some]
    h, z = probabilities(z[None])[0], np.clip(z, -reach, reach)
    left, right = -1.08 * reach, 1.08 * reach
    scores = np.linspace(left, right, 90)
    marks: list[Mark] = []
    handles = [Handle(-6, p.threshold, _threshold, "Drag to move the threshold")]
    if p.reject:
        marks.append(Boxes([left, p.reject[0], right, p.reject[1]], 0.2, 0, colour=GREY, label="undecided"))
        for side, edge in enumerate(p.reject):
            handles.append(Handle(6, edge, partial(_band, p.reject, side), "Drag to move the reject band"))
    for k, code in enumerate(model.present.tolist()):
        mine = y == k
        marks.append(Segments(np.column_stack([z, y, z, h])[mine], colour=code, alpha=0.4))
        label = f"{str(model.data.classes[code])[:14]}: y = {k}"
        marks.append(Points(np.column_stack([z, y])[mine], shape_of(code), 8, colour=code, label=label))
    marks += [
        Line(np.column_stack([scores, probabilities(scores[None])[0]]), 2.5, colour="accent"),
        Line([(left, p.threshold), (right, p.threshold)], 1.2, dashed=True),
        Text(-6, p.threshold, f"threshold {num(p.threshold)}", (0.5, 1), (0, -7), size=11, colour="muted"),
        Points([(handle.x, handle.y) for handle in handles], size=11, colour="paper", edge="ink"),
    ]
    if (i := _example(frame)) is not None:
        score = float(np.clip(frame.shown.w[0] @ model.design.X[:, i], -reach, reach))
        ends = [score, model.y[i], score, model.worked(frame.shown.w, i)[0][0]]
        marks += [Segments(ends, 2.5, colour="focus"), Points(ends[2:], size=11, colour="focus")]
    return Figure(marks, Axis("score z = θᵀx", (left, right)), Axis("probability h", (-0.08, 1.08)), handles=handles)


def _probability(y: float) -> float:
    return round(min(max(y, 0.01), 0.99), 2)


def _threshold(_x: float, y: float) -> Change:
    return Change({"threshold": _probability(y)})


def _band(band: list[float], side: int, _x: float, y: float) -> Change:
    return Change({"reject": sorted([band[1 - side], _probability(y)])}, label="Moved the reject band")


def softmax(frame: LogisticFrame) -> Diagram:
    """One sample's way from scores to probabilities."""
    model, (width, height) = frame.model, frame.diagram_size
    i = (frame.before.round if frame.before is not None else 0) % model.m
    z, h = frame.shown.w @ model.design.X[:, i], model.worked(frame.shown.w, i)[0]
    row, own = float(np.clip((height - 60) / len(z), 18, 40)), model.data.classes[model.present[model.y[i]]]
    heading = Text(0, 38, "", colour="muted")
    marks: list[Mark] = [Text(10, 14, f"Sample {model.train[i] + 1}, of class {own}", (0, 0.5), bold=True)]
    for share, title in ((0.29, "score z"), (0.48, "e^(z − max)"), (0.78, "probability h")):
        marks.append(replace(heading, x=share * width, text=title))
    for k, code in enumerate(model.present.tolist()):
        y, start, room = 50 + (k + 0.5) * row, 0.61 * width, 0.26 * width
        marks += [
            Text(10, y, str(model.data.classes[code]), (0, 0.5), bold=bool(k == model.y[i]), room=0.2 * width),
            Text(0.29 * width, y, num(z[k], 3)),
            Text(0.48 * width, y, num(np.exp(z[k] - z.max()), 3)),
            Boxes([start, y - 0.3 * row, start + room, y + 0.3 * row], 0.12, 0, colour=code),
            Boxes([start, y - 0.3 * row, start + room * h[k], y + 0.3 * row], 0.9, 0, colour=code),
            Text(start + room + 5, y, f"{h[k]:.3f}", (0, 0.5)),
        ]
    return Diagram(marks, height=56 + row * len(z))
