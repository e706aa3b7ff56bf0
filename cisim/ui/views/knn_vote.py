"""Inside one query: the samples in order of distance, and their votes."""

from itertools import pairwise

import numpy as np

from cisim.algorithms.prototypes import knn_story as story
from cisim.algorithms.prototypes.knn import Knn, KnnState
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour, shape_of
from cisim.ui.plots.marks import Axis, Boxes, Diagram, Figure, Handle, Mark, Points, Segments, Text, padded
from cisim.ui.view import Frame

KnnFrame = Frame[Knn, KnnState]

MOST_TALLIED = 4


def taken(frame: KnnFrame) -> int:
    """How many neighbours to show. Before the first step the whole answer is shown, so that a drag has an effect."""
    return frame.state.taken if frame.state.measured else frame.model.params.k


def answered(frame: KnnFrame) -> bool:
    return bool(frame.state.stop) or not frame.state.measured


def _name(model: Knn, code: int, room: float) -> str:
    """A class's name, or if that is too long its end, since names such as "Iris-setosa" differ there."""
    name, fits = str(model.data.classes[code]), max(2, int(room / 7))
    return name if len(name) <= fits else f"…{name[1 - fits :].lstrip()}"


def distances(frame: KnnFrame) -> Figure:
    """The nearest samples' distances in order, and where k cuts them off."""
    model, k, n = frame.model, frame.model.params.k, taken(frame)
    rows, d = model.ranking
    ranks = np.arange(1, len(d) + 1)
    codes = model.targets[rows] if model.classifies else np.zeros(len(d), np.int64)
    bars = np.column_stack([ranks - 0.4, 0 * d, ranks + 0.4, d])
    top, right = padded(0, d[-1] or 1.0)[1], len(d) + 0.7
    marks: list[Mark] = []
    for code in np.unique(codes).tolist():
        own = codes == code
        marks += [
            Boxes(bars[own & part], fill, 0, colour=code) for part, fill in ((ranks <= n, 0.8), (ranks > n, 0.25))
        ]
        if len(d) <= 60:
            marks.append(Points(np.column_stack([ranks, d])[own], shape_of(code), 7, colour=code))
    marks.append(Segments([k + 0.5, 0, k + 0.5, top], 2, dashed=True, colour="focus", label=f"k = {k}"))

    def choose(x: float, _y: float) -> Change:
        return Change({"k": int(np.clip(round(x), 1, model.most_k))})

    handle = Handle(k, 0, choose, "Click to set k", (0.3, 0, right, top))
    return Figure(marks, Axis("rank", (0.3, right), whole=True), Axis("distance", (0, top)), handles=[handle])


def vote(frame: KnnFrame) -> Diagram:
    """The neighbours as a list, beside the tally or the mean."""
    model, k, n = frame.model, frame.model.params.k, taken(frame)
    rows, d = model.ranking
    width, height = frame.diagram_size
    edge, fits = 0.6 * width, max(3, int((height - 34) / 19))
    length = min(fits, k + 2, len(rows))
    first = max(0, min((k if answered(frame) else n) + 2, len(rows)) - length)
    pitch = min(30, (height - 34) / length)
    columns = (edge * np.array([0.04, 0.16, 0.52, 0.77])).tolist()
    headings = ("#", model.data.target, "d", "weight" if model.params.votes == "weighted" else "sample")
    marks: list[Mark] = [
        Text(x, 13, text, (0, 0.5), size=11, colour="muted", room=0.35 * edge)
        for x, text in zip(columns, headings, strict=True)
    ]
    for line, place in enumerate(range(first, first + length)):
        y, i = 26 + (line + 0.5) * pitch, rows[place]
        ink: Colour = "ink" if place < n else "faint"
        if place == n - 1 and not answered(frame):
            marks.append(Boxes([4, y - pitch / 2, edge, y + pitch / 2], 0.07, 1.5, radius=4, colour="focus"))
        if place == k:
            marks.append(Segments([6, y - pitch / 2, edge, y - pitch / 2], dashed=True, colour="muted"))
        extra = str(model.train[i] + 1)
        if model.params.votes == "weighted":
            extra = num(model.weights[place], 3) if place < k else ""
        target = _name(model, model.targets[i], 0.35 * edge - 14) if model.classifies else story.target_of(model, i)
        cells = (str(place + 1), target, num(d[place], 3), extra)
        for column, (x, text) in enumerate(zip(columns, cells, strict=True)):
            indent = 14 if column == 1 and model.classifies else 0
            marks.append(Text(x + indent, y, text, (0, 0.5), colour=ink, room=0.35 * edge - indent))
        if model.classifies:
            code = int(model.targets[i])
            marks.append(Points((columns[1] + 4, y), shape_of(code), 10, colour=code, alpha=1 if place < n else 0.4))
    return Diagram(marks + (_tally if model.classifies else _mean)(frame, edge + 14, width - 10))


def _tally(frame: KnnFrame, left: float, right: float) -> list[Mark]:
    """A column per class, which the votes build block by block."""
    model, n, floor = frame.model, taken(frame), frame.diagram_size[1] - 28
    final, voters = model.tally(model.params.k), model.targets[model.ranking.rows[:n]]
    codes = np.sort(
        np.argsort(-model.answer, kind="stable")[: np.clip(np.count_nonzero(final), 2, MOST_TALLIED)]
    ).tolist()
    pitch, unit = (right - left) / len(codes), (floor - 48) / final.max()
    marks: list[Mark] = [Text((left + right) / 2, 13, "votes", size=11, colour="muted")]
    for column, code in enumerate(codes):
        x, half = left + (column + 0.5) * pitch, min(0.38 * pitch, 40)
        totals = np.cumsum([0, *model.weights[:n][voters == code]])
        y = floor - unit * (totals if len(totals) <= 30 else totals[[0, -1]])
        blocks = [(x - half, bottom - 1, x + half, min(top + 1, bottom - 2)) for bottom, top in pairwise(y)]
        wins = answered(frame) and code == model.answer.argmax()
        marks += [
            Boxes(
                np.reshape(blocks, (-1, 4)), 0.45 if answered(frame) and not wins else 0.85, 0, radius=2, colour=code
            ),
            Text(x, y[-1] - 10, num(totals[-1], 3), size=14 if wins else 12, bold=wins),
            Text(x, floor + 13, _name(model, code, pitch), bold=wins, room=pitch),
        ]
    return [*marks, Segments([left, floor, right, floor], colour="faint")]


def _mean(frame: KnnFrame, left: float, right: float) -> list[Mark]:
    """The neighbours' targets up a scale, each as large as its weight, and the mean that balances them."""
    model, n, floor = frame.model, min(taken(frame), 60), frame.diagram_size[1] - 16
    targets = model.targets[model.ranking.rows[: model.params.k], 0]
    low, high = padded(targets.min(), targets.max())
    ends = [targets.min(), targets.max()]
    *heights, bottom, top, mean = np.interp([*targets, *ends, model.answer[0]], (low, high), (floor, 30)).tolist()
    x = left + 48
    marks: list[Mark] = [
        Text((left + right) / 2, 13, "targets and mean", size=11, colour="muted"),
        Segments([x, floor, x, 30], colour="faint"),
        *(
            Text(x - 10, y, num(end, 3), (1, 0.5), size=11, colour="muted")
            for y, end in zip((bottom, top), ends, strict=True)
        ),
    ]
    sizes = 5 + 9 * np.sqrt(model.weights / model.weights.max())
    marks += [Points((x, heights[place]), size=sizes[place], colour=0, alpha=0.7) for place in range(n)]
    if answered(frame):
        marks += [
            Segments([x - 8, mean, x + 16, mean], 2.5, colour="focus"),
            Text(x + 20, mean, num(model.answer[0]), (0, 0.5), bold=True, colour="focus"),
        ]
    return marks
