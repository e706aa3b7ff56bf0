"""The table of required hours, edited by clicking."""

import numpy as np

from cisim.algorithms.evolution.timetable_school import MOST_CLASSES, MOST_TEACHERS
from cisim.core.experiment import Change
from cisim.data.dataset import Dataset
from cisim.ui.plots.marks import Boxes, Diagram, Handle, Mark, Text
from cisim.ui.plots.week import MOST_LABELS, WeekGrid, class_colour
from cisim.ui.views.timetable_family import WeekFrame

LEFT, TOP, RIGHT, BOTTOM = 84, 44, 56, 48


def hours(frame: WeekFrame) -> Diagram:
    school, data, (width, height) = frame.model.school, frame.model.data, frame.diagram_size
    assert data is not None
    required, (teachers, classes) = school.required, school.required.shape
    down = float(np.clip((height - TOP - BOTTOM) / teachers, 15, 40))
    grid = WeekGrid(LEFT, TOP, min(width - LEFT - RIGHT, 110 * classes), down * teachers, teachers, 1, classes)
    _, _, right, bottom = grid.area
    taught, attended = required.sum(axis=1), required.sum(axis=0)
    size, middles = 12 if grid.across > 30 else 9, grid.x(np.arange(classes)) + grid.across / 2
    hint = "Click the left of a cell for an hour less, the right for one more. Data takes typing."
    marks: list[Mark] = [
        Text(10, 4, hint, (0, 0), size=11, colour="muted", room=width - 20),
        Boxes(grid.corners(required == 0)[: 10 * MOST_LABELS], 0.6, 0, colour="grid"),
        *grid.row_names(school.teachers, LEFT - 10),
        Text(right + 6, TOP - 3, f"of {school.hours}", (0, 1), size=11, colour="muted"),
        Text(LEFT - 5, bottom + 3, f"of {school.hours}", (1, 0), size=11, colour="muted"),
    ]
    for c, x in enumerate(middles.tolist()):
        marks.append(
            Boxes(grid.corners((required > 0) & (np.arange(classes) == c)), 0.4, 0, colour=class_colour(c + 1))
        )
        if grid.across >= 12:
            marks.append(Text(x, TOP - 3, school.classes[c], (0.5, 1), size=size, bold=True, room=grid.across))
            marks.append(Text(x, bottom + 3, str(attended[c]), (0.5, 0), size=size, bold=attended[c] == school.hours))
    marks += [
        Text(right + 8, grid.y(t + 0.5), str(n), (0, 0.5), bold=n == school.hours)
        for t, n in enumerate(taught.tolist())
    ]
    if grid.across >= 10:
        cells = np.argwhere(required)[: 3 * MOST_LABELS].tolist()
        marks += [Text(middles[c], grid.y(t + 0.5), str(required[t, c]), size=size) for t, c in cells]

    def wanted(x: float, y: float) -> tuple[int, int, int] | None:
        cell = grid.cell_at(x, y)
        return cell and (*cell, 1 if x >= middles[cell[1]] else -1)

    def obstacle(t: int, c: int, step: int) -> str:
        if step < 0:
            return "There is no hour to take away." if required[t, c] == 0 or school.lessons == 1 else ""
        full = (
            school.teachers[t]
            if taught[t] == school.hours
            else school.classes[c]
            if attended[c] == school.hours
            else ""
        )
        return full and f"{full} has no free hour left."

    def click(x: float, y: float) -> Change | None:
        if (edit := wanted(x, y)) is None or obstacle(*edit):
            return None
        t, c, step = edit

        def rows(now: Dataset) -> Dataset:
            if now.features != data.features:
                return now
            X = now.X.copy()
            X[now.ids == data.ids[t], c] = required[t, c] + step
            return now if np.array_equal(X, now.X) else now.replaced(X=X)

        return Change(rows=rows, label=f"Changed the hours of {school.teachers[t]}")

    def probe(x: float, y: float) -> str:
        if (edit := wanted(x, y)) is None:
            return ""
        t, c, step = edit
        return (
            obstacle(*edit)
            or f"{school.teachers[t]} with {school.classes[c]}: {required[t, c]} → {required[t, c] + step}"
        )

    handles = [Handle(0, 0, click, area=grid.area)]
    additions = [("+ Teacher", _with_teacher(data))] * (teachers < MOST_TEACHERS)
    additions += [("+ Class", _with_class(data))] * (classes < MOST_CLASSES)
    for k, (text, change) in enumerate(additions):
        area = (LEFT + 90 * k, bottom + 24, LEFT + 90 * k + 82, bottom + 44)
        marks += [
            Boxes([area], 0.1, 1, radius=4, colour="accent"),
            Text(area[0] + 41, bottom + 34, text, colour="accent"),
        ]
        handles.append(Handle(0, 0, lambda _x, _y, change=change: change, area=area))  # type: ignore[misc]
    return Diagram(marks, handles=handles, probe=probe, height=bottom + BOTTOM - 1)


# A press acts again on every move of the mouse, so these add only to data of the size that was drawn.


def _with_teacher(drawn: Dataset) -> Change:
    def rows(data: Dataset) -> Dataset:
        if data.X.shape != drawn.X.shape:
            return data
        named = data.y is not None and data.y.dtype.kind == "U"
        name = [f"T{len(data) + 1}"] if named else None if data.y is None else data.y[-1:]
        return data.with_rows(np.zeros_like(data.X[:1]), name)

    return Change(rows=rows, label="Added a teacher")


def _with_class(drawn: Dataset) -> Change:
    def rows(data: Dataset) -> Dataset:
        if data.X.shape != drawn.X.shape:
            return data
        n = len(data.features)
        name = next(f"C{k}" for k in range(n + 1, 2 * n + 2) if f"C{k}" not in data.features)
        return data.replaced(
            X=np.column_stack([data.X, np.zeros(len(data))]), features=[*data.features, name], extent=None
        )

    return Change(rows=rows, label="Added a class")
