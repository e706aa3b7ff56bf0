"""What the panels of fuzzy inference share: how far the story has got, dragging, and the plot of a result."""

from dataclasses import replace
from functools import partial

import numpy as np

from cisim.algorithms.fuzzy.conclusions import Conclusions, Sets, Votes
from cisim.algorithms.fuzzy.inference import Inference, InferenceState
from cisim.algorithms.fuzzy.stages import Stage
from cisim.algorithms.fuzzy.system import Term, Variable
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.marks import Area, Boxes, Handle, Mark, Points, Segments
from cisim.ui.plots.membership import Cell, traced
from cisim.ui.view import Frame

InferenceFrame = Frame[Inference, InferenceState]

MOST_DRAWN = 500  # points of an aggregate


def stage_of(frame: InferenceFrame) -> Stage:
    return frame.model.stage(frame.state.position)


def reached(frame: InferenceFrame, stage: Stage, index: int) -> bool:
    """Whether the story has told `stage` for the input, rule or output `index`."""
    if stage == Stage.FIRE:
        return index < frame.model.fired(frame.state)
    now = stage_of(frame)
    return now > stage or (now == stage and (frame.phase.focus is None or index <= frame.phase.focus))


def in_focus(frame: InferenceFrame, stage: Stage, index: int) -> bool:
    if stage == Stage.FIRE:
        return stage_of(frame) == stage and index == frame.state.position - 2
    return stage_of(frame) == stage and frame.phase.focus in (index, None)


def trace(variable: Variable, term: Term) -> tuple[Floats, Floats]:
    return traced(term.shape, term.parameters, variable.low, variable.high)


def moved(model: Inference, values: dict[int, float]) -> Change:
    """The edit that gives new values to some inputs."""
    inputs = [values.get(i, x) for i, x in enumerate(model.x.tolist())]
    told = " and ".join(f"{model.system.inputs[i].name} to {num(value)}" for i, value in values.items())
    return Change({"inputs": inputs}, label=f"Set {told}")


def input_handle(model: Inference, i: int, cell: Cell) -> Handle:
    """A press anywhere in the cell moves the input there."""
    area = (cell.left - 5, cell.top, cell.right + 5, cell.bottom + 10)
    tip = f"Drag to set {model.system.inputs[i].name}"
    return Handle(cell.x(model.x[i]), cell.bottom, partial(_drag, model, i, cell), tip, area)


def _drag(model: Inference, i: int, cell: Cell, x: float, _y: float) -> Change:
    return moved(model, {i: cell.value(x)})


def output_cell(output: Conclusions, left: float, top: float, right: float, bottom: float) -> Cell:
    """Classes stand side by side, at 0, 1, 2..."""
    if isinstance(output, Votes):
        return Cell(left, top, right, bottom, -0.5, output.width - 0.5)
    return Cell(left, top, right, bottom, output.variable.low, output.variable.high)


def spike(cell: Cell, z: float, height: float, colour: int, size: float = 8) -> list[Mark]:
    x, y = cell.x(z), cell.y(height)
    return [Segments([x, cell.bottom, x, y], 3, colour=colour), Points((x, y), size=size, colour=colour)]


def bar(cell: Cell, code: int, height: float, fill: float) -> Boxes:
    return Boxes([cell.x(code - 0.3), cell.y(height), cell.x(code + 0.3), cell.bottom], fill, 1.2, colour=code)


def with_headroom(frame: InferenceFrame, o: int, cell: Cell) -> Cell:
    """Aggregating by sum can pass 1."""
    if isinstance(frame.model.conclusions[o], Sets | Votes):
        return replace(cell, ceiling=max(1.0, frame.state.aggregate[frame.model.spans[o]].max()))
    return cell


def aggregate_marks(frame: InferenceFrame, o: int, cell: Cell) -> list[Mark]:
    """What the rules conclude together."""
    output, state = frame.model.conclusions[o], frame.state
    total = state.aggregate[frame.model.spans[o]]
    if isinstance(output, Votes):
        return [bar(cell, code, total[code], 0.65) for code in np.flatnonzero(total).tolist()]
    if not isinstance(output, Sets):
        return spikes(frame, o, cell)
    kept = np.linspace(0, len(total) - 1, min(len(total), MOST_DRAWN)).astype(int)
    y, mu = output.y[kept], total[kept]
    marks: list[Mark] = [cell.fill(y, mu, "accent", 0.4), cell.curve(y, mu, "accent", 2)]
    if len(y) <= cell.width / 6:
        marks.append(Points(cell.xy(y, mu), size=6, colour="accent"))
    return marks


def spikes(frame: InferenceFrame, o: int, cell: Cell) -> list[Mark]:
    output, state = frame.model.conclusions[o], frame.state
    return [
        mark
        for k, r in strongest(frame, o)
        for mark in spike(cell, state.implied[o, r], state.strengths[r], output.terms[k])
    ]


def strongest(frame: InferenceFrame, o: int, most: int = 24) -> list[tuple[int, int]]:
    """The rules that fire for an output: their places among its conclusions, and among all rules."""
    rules = frame.model.conclusions[o].rules
    w = frame.state.strengths[rules]
    return [(k, int(rules[k])) for k in np.argsort(-w, kind="stable")[:most].tolist() if w[k] > 0]


def pointer(cell: Cell, value: float, line: bool = True) -> list[Mark]:
    """The crisp result, with the pivot on which the aggregate balances."""
    x, y = cell.x(value), cell.bottom
    pivot = Area([(x, y), (x - 6, y + 10), (x + 6, y + 10)], colour="focus")
    return [Segments([x, cell.top, x, y], 2.5, colour="focus"), pivot] if line else [pivot]
