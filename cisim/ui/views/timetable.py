"""The timetable as the teachers and the classes see it, with its faults marked."""

from dataclasses import replace
from functools import partial

import numpy as np

from cisim.algorithms.evolution import timetable_story as story
from cisim.algorithms.evolution.timetable import Timetable
from cisim.algorithms.evolution.timetable_faults import CLASHES, FREE, WRONG_HOURS, attendance, clashing, gaps_in
from cisim.algorithms.evolution.timetable_school import DAYS
from cisim.core.experiment import Change
from cisim.core.explanation import listed, num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.marks import Axis, Boxes, Diagram, Figure, Handle, Line, Mark, Points, Segments, Table, Text, padded
from cisim.ui.plots.week import WeekGrid
from cisim.ui.view import Control, Panels, View
from cisim.ui.views.ga_selection import MOST_ROWS, table, wheel
from cisim.ui.views.timetable_family import FIRST, Stage, WeekFrame, child_of, family, operator_marks, stages
from cisim.ui.views.timetable_hours import hours

BEST, CHILD = "best ever", "the child"
FAULTS = ("clashes", "wrong hours", "class gaps", "teacher gaps", "unwanted hours", "imbalance", "overtime")
TOP, BETWEEN, BOTTOM = 40, 12, 26


class TimetableView(View[Timetable]):
    speed = (100, "step")
    paints = False
    controls = (
        Control("show", "Show", "The best timetable so far, or the one in the Child panel", BEST, (BEST, CHILD)),
    )

    def main(self, model: Timetable) -> Panels:
        return {"Timetable": timetable, "Required hours": hours}

    def upper(self, model: Timetable) -> Panels:
        return {
            "Cost": cost,
            "Valid": partial(chart, name="Valid", y_range=padded(0, 1)),
            "Diversity": partial(chart, name="Diversity"),
            "Faults": faults,
        }

    def lower(self, model: Timetable) -> Panels:
        return {"Child": family, "Wheel": wheel, "Table": chances}


def _subject(frame: WeekFrame) -> tuple[Stage, int | None]:
    """What the main plot shows, and which child that is."""
    if frame.options.get("show") != CHILD:
        return Stage(FIRST, f"Best ever, from generation {frame.shown.best_round}", frame.shown.best), None
    i = child_of(frame)
    stage = stages(frame, i)[-1]
    return stage._replace(title=stage.title if stage.place == FIRST else f"Child {i + 1}: {stage.title.lower()}"), i


def timetable(frame: WeekFrame) -> Diagram:
    model, school, (width, height) = frame.model, frame.model.school, frame.diagram_size
    (stage, child), (teachers, classes) = _subject(frame), school.required.shape
    left = min(max(14 + 7.3 * max(map(len, school.teachers + school.classes)), 50), max(width / 6, 50))
    week, wide = stage.week, max(width - left - 12, 20)
    down = float(np.clip((height - TOP - BETWEEN - BOTTOM) / (teachers + classes), 4, 56))
    upper = WeekGrid(left, TOP, wide, down * teachers, teachers, school.days, school.per_day)
    lower = replace(upper, top=upper.area[3] + BETWEEN, height=down * classes, rows=classes)

    clashes, present = clashing(week, classes), attendance(week, classes)[1:]
    taught_by = np.zeros((classes + 1, school.hours), np.int64)
    taught_by[week, np.arange(school.hours)] = np.arange(1, teachers + 1)[:, None]
    verdict, value = story.hard_faults(model, week), model.evaluate(week[None])[0][0]
    marks: list[Mark] = [
        Text(10, 3, stage.title, (0, 0), bold=True, room=width * 0.45),
        Text(
            width - 12,
            3,
            f"{verdict}; soft faults cost {num(value)}",
            (1, 0),
            bold=True,
            room=width * 0.52,
            colour="good" if verdict == "valid" else "bad",
        ),
        *upper.day_names(DAYS),
        *upper.row_names(school.teachers, left - 8),
        *upper.lessons(week, clashes),
        Segments(upper.corners(school.avoided & (week == FREE), min(2, down / 4))[:, [0, 3, 2, 1]], colour="faint"),
        upper.outlines(school.avoided & (week > FREE), "ink"),
        _dots(upper, gaps_in(week > FREE, school.per_day), hollow=False),
        *lower.row_names(school.classes, left - 8),
        *lower.lessons((present > 0) * np.arange(1, classes + 1)[:, None], present > 1),
        _dots(lower, gaps_in(present > 0, school.per_day), hollow=True),
        *_key(max(min(left, width - 455), 6), lower.area[3] + BOTTOM / 2 + 1),
    ]
    if not frame.hurried:  # Hundreds of labels take longer to paint than all the rest.
        marks += upper.labels(week, school.classes, clashes)
        marks += lower.labels(taught_by[1:] * (present == 1), school.teachers, present > 1)
        marks += lower.labels(present * (present > 1), [f"×{n + 1}" for n in range(present.max())], present > 1)
    if child is not None:
        marks += operator_marks(frame, child, stage, upper)

    def probe(x: float, y: float) -> str:
        if cell := upper.cell_at(x, y):
            t, h = cell
            told = f"{school.teachers[t]}, {school.when(h)}: {('free', *school.classes)[week[cell]]}"
            return (
                told
                + ", in a clash" * bool(clashes[cell])
                + "\nwould rather not teach then" * bool(school.avoided[cell])
            )
        if cell := lower.cell_at(x, y):
            c, h = cell
            names = listed((school.teachers[t] for t in np.flatnonzero(week[:, h] == c + 1)), " + ")
            return f"{school.classes[c]}, {school.when(h)}: {names or 'free'}"
        return ""

    def wish(x: float, y: float) -> Change | None:
        if (cell := upper.cell_at(x, y)) is None:
            return None
        avoided = school.avoided.copy()
        avoided[cell] ^= True
        return Change({"avoid": school.written(avoided)}, label=f"Changed a wish of {school.teachers[cell[0]]}")

    handle = Handle(0, 0, wish, "Click to mark or clear an hour to avoid", upper.area)
    return Diagram(marks, handles=[handle], probe=probe, height=lower.area[3] + BOTTOM - 1)


def _dots(grid: WeekGrid, cells: np.ndarray, hollow: bool) -> Mark:
    centres = grid.corners(cells).reshape(-1, 2, 2).mean(axis=1)
    size = min(grid.across, grid.down, 18) / 2
    return Points(centres, size=size if hollow else 0.6 * size, hollow=hollow, colour="bad" if hollow else "muted")


def _key(x: float, y: float) -> list[Mark]:
    box = np.array([x, y - 5, x + 10, y + 5])
    marks: list[Mark] = [
        Boxes([box], 1, 0, colour="bad"),
        Points((x + 58, y), size=8, hollow=True, colour="bad"),
        Points((x + 138, y), size=5, colour="muted"),
        Segments([(x + 218, y + 5, x + 228, y - 5)], colour="faint"),
        Boxes([box + np.array([311, 0, 311, 0])], colour="ink"),
    ]
    texts = {15: "clash", 67: "class gap", 145: "teacher gap", 232: "hour to avoid", 326: "unwanted"}
    return marks + [Text(x + dx, y, text, (0, 0.5), size=11, colour="muted") for dx, text in texts.items()]


def cost(frame: WeekFrame) -> Figure:
    """On a logarithmic scale, since the first clashes cost a hundred times as much as the last gaps."""
    figure = chart(frame, "Cost")
    marks: list[Mark] = []
    for mark in figure.marks:
        if isinstance(mark, Line | Points) and mark.colour != 0:  # The best valid one heads the main plot.
            xy = np.array(mark.xy, dtype=float).reshape(-1, 2)
            xy[:, 1] = np.log10(1 + np.maximum(xy[:, 1], 0))
            marks.append(replace(mark, xy=xy))
    top = float(np.log10(1 + max(figure.y.range[1], 10)))
    ticks = [(0.0, "0"), *((float(np.log10(1 + 10**k)), num(10**k)) for k in range(1, int(top) + 1))]
    return replace(figure, marks=marks, y=Axis("cost", padded(0, top, 0.04), ticks))


def faults(frame: WeekFrame) -> Table:
    model, p = frame.model, frame.model.params
    counts = model.faults(_subject(frame)[0].week[None])[0]
    weights = np.array([p.penalty, p.penalty, *model.weights])
    rows = [
        [name, str(n), num(weight), num(n * weight)] for name, n, weight in zip(FAULTS, counts, weights, strict=True)
    ]
    rows.append(["total", "", "", num(counts @ weights)])
    return Table(["fault", "count", "weight", "cost"], rows, [k for k in (CLASHES, WRONG_HOURS) if counts[k]])


def chances(frame: WeekFrame) -> Table:
    return table(frame, {"hard": [num(n) for n in frame.state.violation[:MOST_ROWS]]})
