"""McCulloch-Pitts units: the circuit with its signals, the truth table, the ticks, and each unit's line."""

from functools import partial

import numpy as np

from cisim.algorithms.neurons.threshold import LARGEST_THRESHOLD, Threshold, ThresholdState
from cisim.aliases import Floats, Ints
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Axis, Boxes, Diagram, Figure, Handle, Line, Mark, Points, Segments, Text
from cisim.ui.view import Frame, Panels, View

ThresholdFrame = Frame[Threshold, ThresholdState]


class ThresholdView(View[Threshold]):
    speed = (1, "phase")

    def main(self, model: Threshold) -> Panels:
        return {"Circuit": circuit}

    def upper(self, model: Threshold) -> Panels:
        return {"Truth table": truth_table, **({"Lines": lines} if len(model.x) == 2 else {})}

    def lower(self, model: Threshold) -> Panels:
        return {"Ticks": ticks}


def _button(x: float, y: float, reach: float, change: Change, tip: str) -> Handle:
    return Handle(x, y, lambda _x, _y: change, tip, (x - reach, y - reach, x + reach, y + reach))


def layout(model: Threshold, size: tuple[int, int]) -> tuple[Floats, float]:
    """The centre of each input and unit, a column to each layer, and the radius that lets them fit."""
    depth = np.zeros(len(model.names), int)
    for signal, row in enumerate(model.W, len(model.x)):
        depth[signal] = 1 + depth[:signal][row[:signal] != 0].max(initial=0)
    counts, (width, height) = np.bincount(depth), size
    rank = np.array([np.sum(depth[:signal] == depth[signal]) for signal in range(len(depth))])
    radius = min(30, 0.24 * (height - 30) / counts.max(), 0.15 * width / len(counts) + 4)
    left, right = 2 * radius + 14, width - 3.4 * radius
    xy = np.column_stack([left + (right - left) * depth / depth.max(), (rank + 0.5) / counts[depth] * (height - 30)])
    return xy, float(radius)


def circuit(frame: ThresholdFrame) -> Diagram:
    model, (width, height) = frame.model, frame.diagram_size
    xy, radius = layout(model, frame.diagram_size)
    signals, inputs = np.append(model.x, frame.shown.outputs), len(model.x)
    marks, handles = _wires(frame, xy, radius, signals)
    for signal, ((x, y), on) in enumerate(zip(xy.tolist(), signals.tolist(), strict=True)):
        unit, name = signal - inputs, model.names[signal]
        box = [x - radius, y - radius, x + radius, y + radius]
        corner = radius if unit >= 0 else 0.25 * radius
        rim: Colour = "focus" if unit == frame.phase.focus else "good" if on else "muted"
        marks += [
            Boxes(box, 1, 0, radius=corner, colour="good" if on else "paper"),
            Boxes(box, 0, 4 if rim == "focus" else 2, radius=corner, colour=rim),
            Text(x, y, str(on), size=max(10, int(0.85 * radius)), bold=True, colour="paper" if on else "muted"),
        ]
        if unit < 0:
            toggled = Change({"inputs": (model.x ^ (np.arange(inputs) == signal)).tolist()}, label=f"Toggled {name}")
            marks.append(Text(x - radius - 8, y, name, (1, 0.5), size=16, bold=True))
            handles.append(_button(x, y, radius, toggled, f"Click to set {name} to {1 - on}"))
            continue
        if unit == frame.phase.focus:
            name += f":  net = {num(frame.state.nets[unit])}"
        above: Colour = "focus" if rim == "focus" else "ink"
        marks.append(Text(x, y - radius - 13, name, size=15, bold=True, colour=above, backdrop=True))
        marks.append(Text(x, y + radius + 14, f"T = {num(model.T[unit])}", size=13, backdrop=True))
        for change, sign, verb in ((-1, "−", "Lower"), (1, "+", "Raise")):
            spot, thresholds = (x + 35 * change, y + radius + 14), model.T.copy()
            thresholds[unit] = np.clip(thresholds[unit] + change, -LARGEST_THRESHOLD, LARGEST_THRESHOLD)
            marks += [Points(spot, size=17, colour="grid", edge="faint"), Text(*spot, sign, size=13)]
            edit = Change({"thresholds": thresholds.tolist()}, label="Changed a threshold")
            handles.append(_button(*spot, 9, edit, f"{verb} the threshold of {model.names[signal]}"))
    x, y = xy[-1]
    marks += [
        Segments([x + radius, y, x + 2.6 * radius, y], 3, arrow=True, colour="good" if signals[-1] else "faint"),
        Text(width - 12, 16, f"tick {frame.shown.position}", (1, 0.5), size=15, bold=True, colour="muted"),
        Text(width / 2, height - 12, "Click an input, a weight, or − and + beside a threshold.", colour="muted"),
    ]
    return Diagram(marks, handles=handles)


def _wires(frame: ThresholdFrame, xy: Floats, radius: float, signals: Ints) -> tuple[list[Mark], list[Handle]]:
    model = frame.model
    wires: list[Mark] = []
    badges: list[Mark] = []
    handles = []
    for unit, source in np.argwhere(model.W).tolist():
        start, end = xy[source], xy[len(model.x) + unit]
        colour: Colour = "good" if signals[source] else "faint"
        thickness, alpha = 3.5 if signals[source] else 2, 1 if frame.phase.focus in (None, unit) else 0.4
        if start[0] < end[0]:
            along = (end - start) / np.hypot(*(end - start))
            tail, tip = start + radius * along, end - (radius + 2) * along
            # A quarter of the way along, the wires between two layers lie furthest apart.
            spot = start + along * max(0.25 * np.hypot(*(end - start)), radius + 15)
        else:  # Feedback goes back over the top.
            top = max(min(start[1], end[1]) - 2.4 * radius, 12)
            tip = end - 0.75 * radius
            tail = tip - 0.7 * radius
            turn = start[0] + 1.5 * radius
            wires.append(Line([start, (turn, start[1]), (turn, top), (tail[0], top), tail], thickness, colour=colour))
            spot = np.array([(turn + tail[0]) / 2, top])
        wires.append(Segments([*tail, *tip], thickness, arrow=True, colour=colour, alpha=alpha))
        excites, flipped = model.W[unit, source] > 0, model.W.copy()
        flipped[unit, source] *= -1
        badges += [
            Points(spot, size=26 if radius > 20 else 20, colour="paper", edge="plus" if excites else "minus"),
            Text(spot[0], spot[1], "+1" if excites else "−1", size=12 if radius > 20 else 10, bold=True),
        ]
        change = Change({"weights": flipped.tolist()}, label="Flipped a weight")
        handles.append(_button(spot[0], spot[1], 12, change, f"Click to make it {'inhibit' if excites else 'excite'}"))
    return wires + badges, handles


def truth_table(frame: ThresholdFrame) -> Diagram:
    model, (width, height) = frame.model, frame.diagram_size
    rows, inputs = model.truth_table, len(model.x)
    pitch = float(np.clip((height - 8) / (len(rows) + 1), 17, 44))
    cell = min(64, (width - 32) / len(model.names))
    left, size = (width - cell * len(model.names)) / 2, 15 if pitch > 26 else 12
    right, bottom = width - left, pitch * (len(rows) + 1)
    rules = [[left, pitch, right, pitch], [left + inputs * cell, 4, left + inputs * cell, bottom]]
    marks: list[Mark] = [Segments(rules, colour="faint")]
    marks += [
        Text(left + (j + 0.5) * cell, pitch / 2, name, size=size, bold=True) for j, name in enumerate(model.names)
    ]
    handles = []
    for i, row in enumerate(rows.tolist(), 1):
        box = (left, i * pitch + 1, right, (i + 1) * pitch - 1)
        if row[:inputs] == model.x.tolist():
            marks.append(Boxes(box, 0.1, 1.5, radius=4, colour="accent"))
        for j, value in enumerate(row):
            text, colour = "?" if value < 0 else str(value), _ink(value)
            marks.append(
                Text(left + (j + 0.5) * cell, (i + 0.5) * pitch, text, size=size, bold=j == len(row) - 1, colour=colour)
            )
        handles.append(Handle(*box[:2], partial(_choose, row[:inputs]), "Click to set these inputs", box))
    return Diagram(marks, handles=handles, height=bottom + 4)


def _ink(value: int) -> Colour:
    return "bad" if value < 0 else "good" if value else "muted"


def _choose(inputs: list[int], _x: float, _y: float) -> Change:
    return Change({"inputs": inputs}, label="Chose the inputs")


def ticks(frame: ThresholdFrame) -> Figure:
    """A timing diagram: a lane to each signal, high while it is 1."""
    model, trace = frame.model, frame.shown.trace
    levels = np.column_stack([np.tile(model.x, (len(trace), 1)), trace])
    edges = np.repeat(np.arange(len(trace) + 1), 2)[1:-1]
    marks: list[Mark] = [Boxes([len(trace) - 1, -99, len(trace), 99], 0.08, 0, colour="accent")]
    for lane, level in enumerate(levels.T):
        high = [(t, -lane - 0.3, t + 1, -lane + 0.3) for t in np.flatnonzero(level)]
        marks += [
            Boxes(np.array(high).reshape(-1, 4), 0.3, 0, colour="good"),
            Line(np.column_stack([edges, 0.6 * np.repeat(level, 2) - lane - 0.3]), 1.6),
        ]
    lanes = [(-float(lane), name) for lane, name in enumerate(model.names)]
    last = max(len(trace), len(model.W) + 1, 4)
    return Figure(marks, Axis("tick", (0, last), whole=True), Axis("", (0.4 - len(lanes), 0.6), lanes))


def lines(frame: ThresholdFrame) -> Figure:
    """The four inputs, and the line that each unit fed by them alone draws between firing and silence."""
    model, table = frame.model, frame.model.truth_table
    marks: list[Mark] = []
    for unit, (row, threshold) in enumerate(zip(model.W, model.T, strict=True)):
        w = row[:2]
        if w.any() and not row[2:].any():
            # Nets are whole, so half a unit below the threshold parts the same points and touches none.
            foot, along = 0.5 + (threshold - 0.5 - w.sum() / 2) * w / (w @ w), np.array([-w[1], w[0]])
            marks += [
                Line([foot - 3 * along, foot + 3 * along], colour=unit, label=model.names[2 + unit]),
                Segments([*foot, *(foot + 0.18 * w)], 2, arrow=True, colour=unit),
            ]
    marks += [
        Points(table[table[:, -1] == 1, :2], size=14, colour="good", label="y = 1"),
        Points(table[table[:, -1] == 0, :2], size=13, hollow=True, colour="muted", label="y = 0"),
        Points(model.x, size=26, hollow=True, colour="focus"),
    ]
    handles = [_button(x, y, 0.2, _choose([x, y], x, y), "Click to set these inputs") for x, y in table[:, :2].tolist()]
    bits, half = [(0.0, "0"), (1.0, "1")], 0.85 * max(frame.size[0] / frame.size[1], 1)
    return Figure(marks, Axis("x₁", (0.5 - half, 0.5 + half), bits), Axis("x₂", (-0.35, 1.35), bits), handles=handles)
