"""The support vector machine's dual: the KKT conditions, the working pair in its box, and the machines that vote."""

from functools import partial

import numpy as np

from cisim.algorithms.margins import svm_story as story
from cisim.algorithms.margins.svm import Machine, Svm, SvmState
from cisim.core.curves import decimate
from cisim.core.explanation import num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.colours import shape_of
from cisim.ui.plots.marks import (
    Axis,
    Boxes,
    Diagram,
    Figure,
    Handle,
    Line,
    Mark,
    Message,
    Option,
    Points,
    Segments,
    Text,
    padded,
    round_up,
)
from cisim.ui.plots.scores import confusion
from cisim.ui.view import Frame

SvmFrame = Frame[Svm, SvmState]

MOST_PLOTTED = 1_500
QUICK_WORK = 5e7
"""Multiplications that a panel may spend in a frame."""


def chosen(frame: SvmFrame) -> int | None:
    """The machine that the user clicked, if any."""
    index = frame.options.get("machine")
    return index if type(index) is int and 0 <= index < len(frame.model.machines) else None


def machine_in_sight(frame: SvmFrame) -> Machine:
    index = chosen(frame)
    return frame.model.machines[frame.state.machine if index is None else index]


def working_pair(frame: SvmFrame, machine: Machine) -> tuple[int, int] | None:
    """The step's pair; before any step, and after an edit, the pair that comes next."""
    model, state = frame.model, frame.state
    if (
        machine is not model.machines[state.machine]
        or frame.hurried
        or (state.stop and frame.phase.name == story.CHECK)
    ):
        return None
    if frame.before is not None:
        return state.i, state.j
    return None if state.stop else model.next_pair(state)


def conditions(frame: SvmFrame) -> Figure:
    """Each sample's α against y·f(x). At the optimum all of them lie on the staircase."""
    model, state, machine = frame.model, frame.shown, machine_in_sight(frame)
    y, alpha = machine.dual.y, machine.alpha(state)
    xy = np.column_stack([y * machine.outputs(state), alpha])
    soft = model.c < np.inf and not 0 < alpha.max() < 0.02 * model.c
    top = model.c if soft else round_up(alpha.max())
    left, right = -1.5, 3.0
    xy[:, 0] = np.clip(xy[:, 0], left, right)
    stairs = [(left, top), (1, top), (1, 0), (right, 0)] if soft else [(1, 1.2 * top), (1, 0), (right, 0)]
    marks: list[Mark] = [
        Boxes([left - 1, -top, 0, 2 * top], 0.07, 0, colour="bad", label="wrong side"),
        Line(stairs, 7, colour="good", alpha=0.3, label="where KKT holds"),
        Text(right, 0, "beyond: α = 0", (1, 1), (0, -8), size=11, colour="muted"),
        Text(1, top / 2, "on the margin: free", (0, 0.5), (9, 0), size=11, colour="muted"),
    ]
    if soft:
        marks.append(Text(left, top, "inside the margin: α = C", (0, 0), (0, 7), size=11, colour="muted"))
    some = slice(None, None, len(y) // MOST_PLOTTED + 1)
    for code, side in ((machine.minus, -1), (machine.plus, 1)):
        marks.append(Points(xy[some][y[some] == side], shape_of(code), 8, colour=code))
    if (working := working_pair(frame, machine)) is not None:
        marks.append(Points(xy[list(working)], size=18, hollow=True, colour="focus"))
    return Figure(marks, Axis("y·f(x)", padded(left, right, 0.03)), Axis("α", padded(0, top, 0.12)))


def pair(frame: SvmFrame) -> Figure | Message:
    """The two multipliers in their box, on the line that keeps Σαy = 0."""
    model, state, before = frame.model, frame.state, frame.before
    if before is None:
        return Message("Take a step to see two multipliers move inside their box.")
    machine, both = model.machines[state.machine], [state.i, state.j]
    old, new = machine.alpha(before)[both], machine.alpha(state)[both]
    direction = machine.dual.y[both] * (1, -1)
    reach = max(old.max(), new.max()) or 1.0
    side = model.c if reach > 0.1 * model.c else round_up(1.2 * reach)
    wall = min(model.c, 9 * side)
    peak = old + min(state.peak, 9 * side) * direction
    marks: list[Mark] = [
        Boxes([0, 0, wall, wall], 0.08, 1.5, colour="accent", label="allowed"),
        Line([old - 3 * side * direction, old + 3 * side * direction], 1.2, True, colour="muted", label="Σαy = 0"),
    ]
    if frame.phase.name != story.CHOOSE:
        marks += [
            Points(peak, "d", 12, hollow=True, colour="good", label="peak of W"),
            Segments([*old, *new], 2.5, arrow=True, colour="focus"),
        ]
    marks.append(Points(new if frame.phase.applied else old, size=10, colour="focus"))
    x, y = (
        Axis(f"α{name} (sample {row + 1})", (-0.3 * side, 1.4 * side))
        for name, row in zip("ᵢⱼ", model.rows(machine)[both], strict=True)
    )
    return Figure(marks, x, y)


def violation(frame: SvmFrame) -> Figure:
    """On a logarithmic axis, since it falls by orders of magnitude."""
    goal = np.log10(frame.model.params.tolerance)
    x, marks = chart(frame, "Violation").x, list[Mark]()
    top: float = 1.0
    for rows, alpha in ((frame.all_curves, 0.3), (frame.curves, 1.0)):
        points = decimate(rows[:, 1], rows[:, 3], 128)
        label = f"KKT violation {num(points[-1, 1], 3)}" if alpha == 1 and len(points) else ""
        points[:, 1] = np.log10(np.maximum(points[:, 1], 10 ** (goal - 1)))
        top = max(top, np.ceil(points[:, 1].max(initial=0)))
        marks.append(Line(points, 1.6, colour=0, alpha=alpha, label=label))
    marks += [
        Points(points[-1:], size=7, colour=0),
        Line([(0, goal), (x.range[1], goal)], 1.5, True, colour="good", label="tolerance"),
    ]
    powers = np.arange(np.ceil(goal - 1), top + 1, (top - goal) // 6 + 1)
    return Figure(marks, x, Axis("violation", padded(goal - 1, top), [(p, num(10.0**p)) for p in powers]))


def machines(frame: SvmFrame) -> Diagram:
    """A cell for each pair of classes, with its number of support vectors."""
    model, state = frame.model, frame.shown
    width, height = frame.diagram_size
    names, order = [str(name) for name in model.data.classes], {code: k for k, code in enumerate(model.present)}
    count = len(order) - 1
    left, top = min(24 + 7 * max(map(len, names)), width / 4), 24
    wide, tall = min((width - left - 12) / count, 130), min((height - top - 26) / count, 70)
    left += (width - left - 12 - wide * count) / 2
    marks: list[Mark] = [
        Text(width / 2, height - 12, "Support vectors of each machine. Click to see one.", size=11, colour="muted")
    ]
    for k in range(count if tall >= 11 else 0):
        plus, minus = model.present[k + 1], model.present[k]
        marks.append(Text(left - 6, top + (k + 0.5) * tall, names[plus], (1, 0.5), colour=plus, room=left - 8))
        marks.append(Text(left + (k + 0.5) * wide, top - 10, names[minus], colour=minus, room=wide - 2))
    handles = []
    for index, machine in enumerate(model.machines):
        x, y = left + order[machine.minus] * wide, top + (order[machine.plus] - 1) * tall
        box, support = (x + 1, y + 1, x + wide - 1, y + tall - 1), int(state.sums[index, 2:].sum())
        working = index == state.working and state.stop != "converged"
        fill = 0.2 if support or working else 0.04
        marks.append(Boxes(box, fill, 0, radius=3, colour="focus" if working else "good" if support else "muted"))
        if index == chosen(frame):
            marks.append(Boxes(box, 0, 2, radius=3, colour="accent"))
        if tall >= 11:
            marks.append(Text(x + wide / 2, y + tall / 2, str(support or "–"), size=14 if tall > 30 else 10))
        pick = partial(_pick, None if index == chosen(frame) else index)
        handles.append(Handle(x, y, pick, story.title(model, machine), area=box))
    return Diagram(marks, handles=handles)


def _pick(index: int | None, _x: float, _y: float) -> Option:
    return Option("machine", index)


def bounded_confusion(frame: SvmFrame) -> Diagram | Message:
    model, state = frame.model, frame.shown
    support = min(int(np.count_nonzero(state.beta)), len(model.X))
    if len(model.data) * support * (6 + len(model.data.features)) <= QUICK_WORK:
        return confusion(frame)
    if not state.stop:
        return Message("With this many support vectors, the matrix is worked out when the run ends.")
    found = frame.later(("confusion", state.position, frame.diagram_size), lambda _progress: confusion(frame))
    return found or Message("Classifying every row…")
