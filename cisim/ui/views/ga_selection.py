"""Panels that every evolutionary tab can share: the wheel, and its table."""

from collections.abc import Mapping, Sequence

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution.loop import SELECT
from cisim.aliases import Ints
from cisim.core.explanation import count, num
from cisim.ui.plots.marks import Diagram, Mark, Table, Text
from cisim.ui.plots.wheel import Roulette
from cisim.ui.view import AnyFrame

SELECTING = (loop_story.WEIGH, loop_story.SPIN, loop_story.COMPETE)
MOST_ROWS = 200


def focus(frame: AnyFrame) -> list[int]:
    """The rows that the explanation speaks of."""
    told = frame.phase.focus
    return list(told.rows) if isinstance(told, loop_story.Rows) and not frame.hurried else []


def _lit(frame: AnyFrame) -> list[int]:
    """The same, as rows of the population rather than of the pool."""
    if frame.phase.name == loop_story.WEIGH:
        return focus(frame)
    return frame.state.chosen[focus(frame)].tolist() if frame.phase.name in SELECTING else []


def _copies(frame: AnyFrame) -> Ints | None:
    state = frame.state
    if state.stage == SELECT or frame.phase.name == loop_story.WEIGH:
        return None
    return np.bincount(state.chosen, minlength=len(state.score))


def wheel(frame: AnyFrame) -> Diagram:
    model, state = frame.model, frame.state
    width, height = frame.diagram_size
    chances, lit, copies = model.wheel(state), _lit(frame), _copies(frame)
    radius = max(min(height / 2, (width - 130) / 2) - 28, 10)
    roulette = Roulette(chances.q, radius + 30, height / 2, radius)
    marks: list[Mark] = roulette.slices(lit)
    if frame.phase.name == loop_story.SPIN and lit:
        marks += roulette.spins(state.spins, len(lit))

    basis = {"roulette": "slices by fitness", "rank": "slices by rank", "tournament": "chances of winning"}
    left, room = 2 * radius + 64, width - 2 * radius - 68
    lines = [basis[model.params.selection], *([f"shifted by {num(chances.shift)}"] if chances.shift else [])]
    marks.append(Text(left, 10, f"Generation {state.round}", (0, 0), bold=True, room=room))
    marks += [Text(left, 28 + 15 * i, line, (0, 0), size=11, colour="muted", room=room) for i, line in enumerate(lines)]
    leaders = np.argsort(-chances.p, kind="stable")[: int(np.clip((height - 90) // 17, 0, 12))].tolist()
    table = [("no.", "p", "" if copies is None else "copies")]
    table += [(str(i + 1), f"{chances.p[i]:.1%}", "" if copies is None else str(copies[i])) for i in leaders]
    for line, (cells, i) in enumerate(zip(table, [None, *leaders], strict=True)):
        for x, cell in zip((22, 70, 116), cells, strict=True):
            y = 68 + 17 * line
            marks.append(
                Text(
                    left + x, y, cell, (1, 0), size=11, colour="muted" if i is None else "focus" if i in lit else "ink"
                )
            )

    def probe(x: float, y: float) -> str:
        i = roulette.slice_at(x, y)
        if i is None:
            return ""
        told = f"no. {i + 1}: f = {num(state.value[i])}\np = {num(chances.p[i])}, q = {num(chances.q[i])}"
        return told if copies is None else f"{told}\n{count(copies[i], 'copy', 'copies')}"

    return Diagram(marks, probe=probe)


def table(frame: AnyFrame, described: Mapping[str, Sequence[str]]) -> Table:
    """`described` holds columns that say what the first `MOST_ROWS` individuals are."""
    model, state = frame.model, frame.state
    chances, copies = model.wheel(state), _copies(frame)
    columns = {"f": state.value}
    if model.params.selection == "rank":
        columns["rank"] = chances.weights
    elif model.params.selection == "roulette":
        columns["F"] = chances.weights
    elif model.constrained:
        columns["F"] = state.score
    columns |= {"p": chances.p, "q": chances.q}
    values = np.column_stack(list(columns.values()))[:MOST_ROWS].tolist()
    rows = [[str(i + 1), *map(num, row), "" if copies is None else str(copies[i])] for i, row in enumerate(values)]
    for row, *texts in zip(rows, *described.values(), strict=True):
        row[1:1] = texts
    lit = [i for i in _lit(frame) if i < len(rows)]
    if len(rows) < len(state.value):
        rows.append(["…", *[""] * (len(described) + len(columns)), f"{len(state.value) - len(rows)} more"])
    return Table(["no.", *described, *columns, "copies"], rows, lit)
