"""The points as the hidden layer of an RBF network sees them. There a straight line can part them (Cover's theorem)."""

import numpy as np

from cisim.algorithms.networks.rbf import Rbf, RbfState
from cisim.aliases import Floats
from cisim.core.explanation import num, vec
from cisim.ui.plots.colours import shape_of
from cisim.ui.plots.maps import Grid, regions
from cisim.ui.plots.marks import Axis, Figure, Line, Mark, Points, Text, padded
from cisim.ui.view import Frame
from cisim.ui.views.readout import some_rows


def hidden_space(frame: Frame[Rbf, RbfState]) -> Figure:
    model, s = frame.model, frame.shown
    lit = None if frame.hurried or frame.phase.focus is None else frame.phase.focus.row
    rows = some_rows(len(model.X), int(np.clip(40_000 // model.k, 100, 500)), lit)
    phi = model.hidden(s, model.X[rows])[:, 1:]
    directions, labels = _directions(phi, s)
    xy = phi @ directions
    if not model.classifies:
        xy[:, 1], labels[1] = model.D[rows, 0], model.output_names()[0]
    few = len(rows) <= 8
    x, y = (padded(column.min(), column.max(), 0.25 if few else 0.08) for column in xy.T)

    marks: list[Mark] = []
    if s.weighted:
        # The outputs on the plane of the picture, which is laid through the mean of the points.
        slopes, mean = directions.T @ s.weights[1:], phi.mean(axis=0)
        offset = s.weights[0] + mean @ s.weights[1:] - mean @ directions @ slopes
        if not model.classifies:
            if model.k != 2:
                line = [(at, offset[0] + at * slopes[0, 0]) for at in x]
                marks.append(Line(line, colour="accent", label="the output: linear here"))
        elif len(model.data.classes) <= 3:  # The borders of more classes do not fit in one plane.
            grid = Grid((x, y), 40, 24)
            marks += regions(grid, model.class_scores(grid.points() @ slopes + offset))
    codes = model.data.codes[model.train[rows]] if model.classifies else np.zeros(len(rows), int)
    for code in np.unique(codes).tolist():
        marks.append(Points(xy[codes == code], shape_of(code), 12 if few else 6, colour=code))
    if few and model.classifies:
        for spot in np.unique(np.round(xy / np.ptp([x, y], axis=1), 6), axis=0, return_index=True)[1]:
            same = np.isclose(xy, xy[spot], rtol=1e-6, atol=0).all(axis=1)
            text = " and ".join(vec(row, 3, 3) for row in model.data.X[model.train[rows[same]]][:2])
            marks.append(Text(xy[spot, 0], xy[spot, 1], text, (0.5, 0), (0, 8), 11))
    if lit is not None:
        marks.append(Points(xy[rows == lit], size=18, hollow=True, colour="focus"))

    def probe(at: float, height: float) -> str:
        i = int((((xy - (at, height)) / np.ptp([x, y], axis=1)) ** 2).sum(axis=1).argmin())
        return f"nearest: point {model.train[rows[i]] + 1}\nφ = {vec(phi[i])}\nd = {num(model.D[rows[i], 0])}"

    note = f"{model.k} dimensions, seen from one side" if model.k > 2 else ""
    return Figure(marks, Axis(labels[0], x), Axis(labels[1], y), note=note, probe=probe)


def _directions(phi: Floats, s: RbfState) -> tuple[Floats, list[str]]:
    """Two perpendicular directions to look along: those that the outputs use, then those of the widest spread."""
    k = phi.shape[1]
    if k <= 2:
        return np.eye(k, 2), ["φ₁", "φ₂" if k == 2 else ""]
    rest = phi - phi.mean(axis=0)
    rest /= np.abs(rest).max() or 1.0
    found: list[Floats] = []
    labels = []
    for index, w in enumerate(s.weights[1:, :2].T):
        w = w / (np.abs(w).max() or 1.0)
        w = w - sum((u @ w) * u for u in found)
        if np.linalg.norm(w) > 1e-9:
            found.append(w / np.linalg.norm(w))
            labels.append("φ along the weights w" if index == 0 else "φ across w")
            rest = rest - np.outer(rest @ found[-1], found[-1])
    while len(found) < 2:
        u = rest[0] + 1e-6 * np.cos(np.arange(k))
        for _ in range(20):  # Power iteration: a full decomposition would be slow with a thousand centres.
            u = rest.T @ (rest @ u)
            u /= np.linalg.norm(u) or 1.0
        labels.append("φ across w" if s.weights[1:].any() else f"φ, component {len(found) + 1}")
        found.append(u)
        rest = rest - np.outer(rest @ u, u)
    return np.column_stack(found), labels
