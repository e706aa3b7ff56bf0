"""How well a supervised model does: its confusion matrices, or its residuals."""

import numpy as np

from cisim.aliases import Ints
from cisim.core.algorithm import AnyAlgorithm
from cisim.ui.plots.marks import Axis, Boxes, Diagram, Figure, Line, Mark, Points, Text, padded, round_up
from cisim.ui.view import AnyFrame, Panels

MOST_RESIDUALS = 1_000


def score_panels(model: AnyAlgorithm) -> Panels:
    return {"Confusion": confusion} if getattr(model, "classifies", True) else {"Residuals": residuals}


def confusion(frame: AnyFrame) -> Diagram:
    model = frame.model
    names = [str(name) for name in model.answers()]
    parts = [part for part in (("Training", model.train, model.X), ("Test", model.test, model.X_test)) if len(part[1])]
    matrices = []
    for _, rows, Z in parts:
        pairs = model.truth()[rows] * len(names) + model.respond(frame.shown, Z).argmax(axis=1)
        matrices.append(np.bincount(pairs, minlength=len(names) ** 2).reshape(len(names), -1))
    used = np.flatnonzero(sum(counts.sum(axis=0) + counts.sum(axis=1) for counts in matrices))
    names = [names[code] for code in used]

    width, height = frame.diagram_size
    margin = min(16 + 7 * max(map(len, names)), width / 5)
    side = min((width - margin - 14 * len(parts)) / len(parts), height - 72)
    left = margin + (width - margin - (side + 14) * len(parts)) / 2
    cell = side / len(names)
    marks: list[Mark] = [Text(width / 2, height - 12, "rows: true class   columns: predicted", size=11, colour="muted")]
    for k, ((title, rows, _), counts) in enumerate(zip(parts, matrices, strict=True)):
        x = left + k * (side + 14)
        heading = f"{title} {np.trace(counts) / len(rows):.1%}"
        marks += [Text(x + side / 2, 14, heading, bold=True), *_cells(counts[np.ix_(used, used)], x, 28, cell)]
        for i, name in enumerate(names if cell >= 11 else []):
            marks.append(Text(x + (i + 0.5) * cell, 38 + side, name, size=11, colour="muted", room=cell))
            if k == 0:
                marks.append(
                    Text(x - 6, 28 + (i + 0.5) * cell, name, (1, 0.5), size=11, colour="muted", room=margin - 8)
                )
    return Diagram(marks)


def _cells(counts: Ints, left: float, top: float, cell: float) -> list[Mark]:
    side = cell * len(counts)
    marks: list[Mark] = [Boxes([left, top, left + side, top + side], width=1, colour="faint")]
    for i, j in np.argwhere(counts):
        x, y, share = left + j * cell, top + i * cell, counts[i, j] / counts[i].sum()
        box = [x + 0.5, y + 0.5, x + cell - 0.5, y + cell - 0.5]
        marks.append(Boxes(box, 0.15 + 0.35 * share, 0, colour="good" if i == j else "bad"))
        if cell >= 8 * len(str(counts[i, j])):
            marks.append(Text(x + cell / 2, y + cell / 2, str(counts[i, j]), size=13 if cell > 30 else 10))
    return marks


def residuals(frame: AnyFrame) -> Figure:
    model = frame.model
    targets = model.data.y.reshape(len(model.data), -1)
    x_range = padded(targets.min(), targets.max())
    marks: list[Mark] = [Line([(x_range[0], 0), (x_range[1], 0)], 1, colour="muted")]
    largest = 0.25 * float(np.ptp(targets))
    for colour, (name, rows, Z) in enumerate((("training", model.train, model.X), ("test", model.test, model.X_test))):
        if len(rows):
            some = slice(None, None, len(rows) // MOST_RESIDUALS + 1)
            wanted = targets[rows[some]].ravel()
            errors = wanted - model.respond(frame.shown, np.ascontiguousarray(Z[some])).ravel()
            largest = max(largest, np.abs(errors).max())
            marks.append(
                Points(np.column_stack([wanted, errors]), size=6, hollow=colour == 1, colour=colour, label=name)
            )
    limit = 1.05 * round_up(largest)
    return Figure(marks, Axis(model.data.target, x_range), Axis("true − predicted", (-limit, limit)))
