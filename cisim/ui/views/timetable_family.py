"""Where a timetable comes from: its parents, the cut, the mutation and the repair."""

from typing import NamedTuple

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution import timetable_story as story
from cisim.algorithms.evolution.loop import CROSS, MUTATE, SELECT
from cisim.algorithms.evolution.timetable import Timetable, TimetableState
from cisim.algorithms.evolution.timetable_faults import Weeks, clashing
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Boxes, Diagram, Handle, Mark, Option, Segments, Text
from cisim.ui.plots.week import WeekGrid
from cisim.ui.view import Frame
from cisim.ui.views.ga_selection import focus

WeekFrame = Frame[Timetable, TimetableState]
FIRST, SECOND, CROSSED, MUTATED, REPAIRED = range(5)
MOST_TILES = 400


class Stage(NamedTuple):
    place: int
    title: str
    week: Weeks


def child_of(frame: WeekFrame) -> int:
    """The one that was clicked, or else the one that the explanation speaks of."""
    state, clicked = frame.state, frame.options.get("child")
    if isinstance(clicked, int | float) and 0 <= clicked < len(state.score):
        return int(clicked)
    if frame.before is not None and frame.phase.name == loop_story.KEEP:
        return story.telling_child(frame.before, state)
    return next(iter(focus(frame)), 0)


def stages(frame: WeekFrame, i: int) -> list[Stage]:
    """Individual i's history, as far as this phase has got."""
    state, before, phase = frame.state, frame.before, "" if frame.hurried else frame.phase.name
    if before is None or phase == loop_story.WEIGH:
        return [Stage(FIRST, f"No. {i + 1}", (state.current if before is None else before.population)[i])]
    parent, mate = int(state.chosen[i]), int(state.mates[i])
    told = [Stage(FIRST, f"Parent {parent + 1}", before.population[parent])]
    if state.stage == CROSS:
        return told
    if mate >= 0:
        told.append(Stage(SECOND, f"Parent {state.chosen[mate] + 1}", before.population[state.chosen[mate]]))
    if phase != loop_story.PAIR:
        told.append(
            Stage(
                CROSSED, "Crossed" if mate >= 0 else "Copied", (state if state.stage == MUTATE else before).offspring[i]
            )
        )
    if state.stage == SELECT:
        mutated = state.runs[i, 3] or state.day_swaps[i, 3]
        told.append(Stage(MUTATED, "Mutated" if mutated else "No mutation", state.offspring[i]))
        if phase != story.SWAP:
            told.append(Stage(REPAIRED, "Repaired" if state.repaired[i] else "No repair", frame.model.mended(state, i)))
    return told


def operator_marks(frame: WeekFrame, i: int, stage: Stage, grid: WeekGrid) -> list[Mark]:
    """What the operator that led to this stage did. In a parent, the part that is not passed on is veiled."""
    state, (teachers, hours) = frame.state, stage.week.shape
    if frame.before is None:
        return []
    if stage.place == REPAIRED:
        return [grid.outlines(stage.week != state.offspring[i], "focus", 1.5 if grid.across > 9 else 1)]
    if stage.place == MUTATED:
        swaps = [swap for swap in (state.runs[i].tolist(), state.day_swaps[i].tolist()) if swap[3]]
        runs = [grid.span((t, t + 1), (h, h + length)) for t, a, b, length in swaps for h in (a, b)]
        return [Boxes(runs, 0, 2, colour="focus")]
    early = frame.phase.name in (loop_story.WEIGH, loop_story.PAIR) and not frame.hurried
    t, h = state.cuts[i].tolist()
    if state.stage == CROSS or early or state.mates[i] < 0 or t >= teachers or h >= hours:
        return []
    tail, head = grid.span((t, teachers), (h, hours)), grid.span((0, t or teachers), (0, h or hours))
    cut = (tail[0] - 3, tail[1], tail[2] + 3, tail[1]) if t else (tail[0], tail[1] - 2, tail[0], tail[3] + 2)
    veil = [Boxes([tail if stage.place == FIRST else head], 0.75, 0, colour="paper")] * (stage.place != CROSSED)
    return [*veil, Segments([cut], 2, colour="focus")]


def family(frame: WeekFrame) -> Diagram:
    model, school, (width, height) = frame.model, frame.model.school, frame.diagram_size
    i, wide, high = child_of(frame), (width - 30) / 2, (height - 6) / 3
    told, marks = stages(frame, i), list[Mark]()
    grids = [
        WeekGrid(
            10 + (wide + 10) * (place % 2),
            19 + high * (place // 2),
            wide,
            high - 21,
            len(school.teachers),
            school.days,
            school.per_day,
        )
        for place in range(6)
    ]
    if frame.before is None:  # There is no history to show, so some of the others take its place.
        weeks = frame.state.current
        others = [(i + place) % len(weeks) for place in range(min(len(weeks), 5))]
        told = [Stage(place, f"No. {j + 1}", weeks[j]) for place, j in enumerate(others)]
    for stage in told:
        grid, clashes = grids[stage.place], clashing(stage.week, len(school.classes))
        faults = story.hard_faults(model, stage.week)
        colour: Colour = "good" if faults == "valid" else "bad"
        marks += [
            Text(grid.left, grid.top - 2, stage.title, (0, 1), size=11, bold=True),
            Text(
                grid.left + wide,
                grid.top - 2,
                faults.replace(" hours", "").replace(" hour", ""),
                (1, 1),
                size=11,
                colour=colour,
                room=wide - 68,
            ),
            *grid.lessons(stage.week, clashes),
            *grid.labels(stage.week, school.classes, clashes),
            *operator_marks(frame, i, stage, grid),
        ]
    filled = {stage.place for stage in told}
    for place, name in enumerate(("", "second parent", "crossover", "mutation", "repair")):
        if place not in filled:
            x1, y1, x2, y2 = area = grids[place].area
            text = "no mate" if place == SECOND and CROSSED in filled else name
            marks += [
                Boxes([area], 0, 1, dashed=True, colour="faint"),
                Text((x1 + x2) / 2, (y1 + y2) / 2, text, size=11, colour="muted"),
            ]
    tiles = Tiles(frame, i, grids[-1].area)

    def probe(x: float, y: float) -> str:
        for stage in told:
            if cell := grids[stage.place].cell_at(x, y):
                lesson = ("free", *school.classes)[stage.week[cell]]
                return f"{school.teachers[cell[0]]}, {school.when(cell[1])}: {lesson}"
        return tiles.probe(x, y)

    return Diagram([*marks, *tiles.marks()], handles=[tiles.handle()], probe=probe)


class Tiles:
    """The individuals to choose from, green if valid."""

    def __init__(self, frame: WeekFrame, chosen: int, area: tuple[float, float, float, float]) -> None:
        state, phase = frame.state, "" if frame.hurried else frame.phase.name
        weeks = state.current
        if frame.before is not None:
            earlier = {loop_story.WEIGH: frame.before.population, loop_story.PAIR: frame.before.offspring}
            weeks = (earlier | {story.SWAP: state.offspring}).get(phase, weeks)
        self.value, self.violation = (
            (state.value, state.violation) if weeks is state.population else frame.model.evaluate(weeks)
        )
        self.chosen, self.area, self.n = chosen, area, min(len(weeks), MOST_TILES)
        self.pinned = frame.options.get("child") == chosen
        wide, high = max(area[2] - area[0], 1), max(area[3] - area[1], 1)
        self.side, self.columns = max((min(wide / k, high / -(-self.n // k), 30), k) for k in range(1, self.n + 1))

    def marks(self) -> list[Mark]:
        (left, top, right, _), side = self.area, self.side
        row, column = np.divmod(np.arange(self.n), self.columns)
        corners = np.array([left, top, left - 1, top - 1]) + side * np.column_stack([column, row, column + 1, row + 1])
        valid = self.violation == 0
        return [
            Text(left, top - 2, f"No. {self.chosen + 1} of {len(valid)}", (0, 1), size=11, bold=True, colour="focus"),
            Text(right, top - 2, f"{valid.mean():.0%} valid", (1, 1), size=11, colour="muted"),
            Boxes(corners[valid[: self.n]], 0.55, 0, colour="good"),
            Boxes(corners[~valid[: self.n]], 0.35, 0, colour="bad"),
            Boxes(corners[self.chosen : self.chosen + 1], float(self.pinned), 2, colour="focus"),
        ]

    def at(self, x: float, y: float) -> int | None:
        column, row = int((x - self.area[0]) // self.side), int((y - self.area[1]) // self.side)
        i = row * self.columns + column
        return i if 0 <= column < self.columns and 0 <= i < self.n else None

    def probe(self, x: float, y: float) -> str:
        i = self.at(x, y)
        return "" if i is None else f"no. {i + 1}: f = {num(self.value[i])}, hard violations: {num(self.violation[i])}"

    def handle(self) -> Handle:
        return Handle(0, 0, self.choose, "Click a child to follow it, and again to let go", self.area)

    def choose(self, x: float, y: float) -> Option | None:
        i = self.at(x, y)
        return None if i is None else Option("child", None if self.pinned and i == self.chosen else i)
