"""The bidirectional memory: the stored pairs, the two layers passing a cue back and forth, and the energy."""

from functools import partial

import numpy as np

from cisim.algorithms.memories.bam import Bam, BamState
from cisim.algorithms.memories.capacity import of_bam
from cisim.algorithms.memories.patterns import MOST_PATTERNS, hamming
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Axis, Diagram, Figure, Handle, Line, Mark, Message, Points, Segments, Text, padded
from cisim.ui.plots.pixels import Box, Button, Card, PixelGrid, shelf
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views import memory

BamFrame = Frame[Bam, BamState]
HINT = "Draw on a pair or on the start. Click a heading to use that pair as the cue."


class BamView(View[Bam]):
    speed = (1, "phase")

    def main(self, model: Bam) -> Panels:
        return {"Recall": recall, "Draw": draw}

    def upper(self, model: Bam) -> Panels:
        if model.linear:
            return {"Answer": answer, "Hamming": distances}
        return {"Energy": energy, "Hamming": distances, "Capacity": capacity}

    def lower(self, model: Bam) -> Panels:
        return {"Weights": weights} if model.linear else {"Weights": weights, "Nets": nets}


def _rows(model: Bam) -> dict[str, Floats]:
    """What adding or removing a pair changes. The y keep step while autoassociation has set them aside."""
    return {"x_patterns": model.X} | ({"y_patterns": model.partners} if len(model.partners) == len(model.X) else {})


def _card(frame: BamFrame, k: int, lost: list[int]) -> Card:
    model, params = frame.model, frame.model.params
    sides = {"x": model.X} if params.auto else {"x": model.X, "y": model.Y}
    layers = [(rows[k], model.columns[s], memory.redraw_row(f"{s}_patterns", rows, k)) for s, rows in sides.items()]
    forgotten = k in model.forgotten
    others = [j + 1 for j in model.forgotten if j != k]
    if forgotten:
        buttons = [
            Button("+", "Store it again", Change({"forget": others or None}, label=f"Stored pair {k + 1} again"))
        ]
    else:
        buttons = [Button("−", "Forget it", Change({"forget": [*others, k + 1]}, label=f"Forgot pair {k + 1}"))]
    if forgotten and len(model.X) > 1:
        removal: dict[str, object] = {name: memory.without(rows, k) for name, rows in _rows(model).items()}
        removal |= {"forget": [j - (j > k) for j in others] or None, "cue": memory.cue_without(params.cue, k)}
        buttons.append(Button("×", "Remove it from the shelf", Change(removal, label=f"Removed pair {k + 1}")))
    cued = params.cue == k + 1 and getattr(params, model.side) is None
    note = "forgotten" if forgotten else "unstable" if k in lost and not model.linear else "cue" if cued else ""
    rim: Colour | None = "focus" if frame.phase.focus.pair == k else "bad" if note == "unstable" else None
    choose = Change({"cue": k + 1, "x": None, "y": None}, label=f"Chose pair {k + 1} as the cue")
    return Card(f"pair {k + 1}" + f" · {note}" * bool(note), layers, choose, buttons, "ink", rim, forgotten)


def _shelf(frame: BamFrame, box: Box) -> tuple[list[Mark], list[Handle]]:
    model = frame.model
    lost = model.unstable(frame.shown) if frame.shown.position >= len(model.changes) else []
    blank = {name: memory.with_blank(rows) for name, rows in _rows(model).items()}
    add = Button("+", "Add a blank pair to draw on", Change(blank, label="Added a pair"))
    return shelf(
        [_card(frame, k, lost) for k in range(len(model.X))], add if len(model.X) < MOST_PATTERNS else None, box
    )


def _error(frame: BamFrame, k: int) -> Floats:
    """What W got wrong about pair `k` before this step."""
    return np.round(frame.model.Y[k] - (frame.before or frame.state).W @ frame.model.X[k], 9)


def draw(frame: BamFrame) -> Diagram:
    width, height = frame.diagram_size
    tall = max(height, 12 * len(frame.model.X))
    marks, handles = _shelf(frame, (6, 4, width - 12, tall - 8))
    return Diagram(marks, handles=handles, height=tall)


def recall(frame: BamFrame) -> Diagram:
    model, shown, focus, (width, height) = frame.model, frame.shown, frame.phase.focus, frame.diagram_size
    roomy = height >= 260 and len(model.X) <= 12
    marks, handles = _shelf(frame, (6, 2, width - 12, 0.29 * height)) if roomy else ([], [])
    top = 0.29 * height + 30 if roomy else 26
    tall = height - top - 50

    starts = ["x"] if model.linear else ["x", "y"]
    for place, side in enumerate(starts):
        part = (tall + 24) / len(starts)
        values = model.first[side]
        grid = PixelGrid(len(values), model.columns[side], (14, top + place * part, 0.16 * width, part - 24), 24)
        marks += [*grid.cells(values, "muted"), Text(grid.middle, grid.top - 10, f"start {side}", colour="muted")]
        handles.append(grid.pen(values, memory.redraw_start(side)))
    marks.append(Segments([0.16 * width + 26, top - 16, 0.16 * width + 26, top + tall], colour="grid"))

    left, room = 0.16 * width + 38, 0.84 * width - 50 - 68
    share = float(np.clip(model.columns["x"] / (model.columns["x"] + model.columns["y"]), 0.3, 0.7))
    boxes = {"x": (left, top, share * room, tall), "y": (left + share * room + 68, top, (1 - share) * room, tall)}
    grids = {side: PixelGrid(len(model.first[side]), model.columns[side], box) for side, box in boxes.items()}
    for side, grid in grids.items():
        values, title = getattr(shown, side), side
        if model.orthogonal and focus.pair is not None:
            new = frame.state.basis[focus.pair] if side == "x" else _error(frame, focus.pair)
            title = "u, the new part of x" if side == "x" else "y − W x"
            marks += [*grid.signed(new), *grid.numbers(new, 0 * new)]
        else:
            marks += grid.cells(values, "accent")
        if focus.layer == side and frame.before is not None:
            marks += grid.numbers(getattr(frame.state, f"net_{side}"), values)
            title = "y = W x" if model.linear else f"{side}, with its nets"
            if not model.linear:
                old = getattr(frame.before, side)
                marks.append(
                    grid.ringed(np.flatnonzero((old != getattr(frame.state, side)) & (old != 0)), "minus", 2.5)
                )
                if not frame.phase.applied:
                    marks.append(grid.ringed([focus.unit], "focus", 3))
        marks.append(Text(grid.middle, grid.top - 13, title, size=14, bold=True))
        if shown.round == 0 and side in starts and title == side:
            handles.append(grid.pen(values, memory.redraw_start(side)))

    a, b, middle = grids["x"].right + 9, grids["y"].left - 9, top + tall / 2
    arrows = [("y", "W x", a, b, 0)] if model.linear else [("y", "W x", a, b, -1), ("x", "Wᵀy", b, a, 1)]
    for side, text, tail, tip, lane in arrows:
        lit, y = focus.layer == side, middle + 14 * lane
        marks.append(Segments([tail, y, tip, y], 4 if lit else 2, arrow=True, colour="focus" if lit else "faint"))
        marks.append(
            Text((a + b) / 2, y + 19 * (lane or -1), text, size=14, bold=lit, colour="focus" if lit else "muted")
        )

    match = model.match(shown)
    status = "Ready to recall" if shown.position >= len(model.changes) else "Building W from the pairs"
    if shown.round:
        status = memory.verdict(match, "pair")
    if model.linear and shown.round and match:
        status = f"By its signs: {status[0].lower()}{status[1:]}"
    right = bool(shown.round and match and not match.distance and not match.complement)
    marks.append(Text(left + room / 2 + 34, height - 36, status, size=14, bold=True, colour="good" if right else "ink"))
    marks.append(
        Text(width / 2, height - 12, HINT if roomy else "The stored pairs are in the Draw panel.", colour="muted")
    )
    return Diagram(marks, handles=handles)


def energy(frame: BamFrame) -> Figure:
    model = frame.model
    X, Y = model.X[model.kept], model.Y[model.kept]
    W = Y.T @ X  # As it will be when recall begins.
    floor, levels = 0 - float(np.abs(W).sum()), -(Y @ W * X).sum(axis=1)
    points, whole = frame.curves[:, 1:], frame.all_curves[:, 1:]
    last = max(len(whole) - 1, 4)
    marks: list[Mark] = [
        Segments(
            np.column_stack([0 * levels - 1, levels, 0 * levels + last + 1, levels]), colour="good", label="pairs"
        ),
        Line(whole, 1, colour=0, alpha=0.3),
        Line(points, colour=0, label="E = −yᵀW x"),
        Points(points, size=8, colour=0),
        Segments([-1, floor, last + 1, floor], 1.5, dashed=True, colour="muted", label=f"−Σ|w| = {num(floor)}"),
    ]
    marks += [Text(x, e, num(e), (0, 1), (4, -3)) for x, e in points[-8:].tolist()]
    high = whole[:, 1].max(initial=0)
    note = "" if len(points) else "Recall begins once the pairs are stored."
    y = Axis("energy", padded(floor - 0.1 * (high - floor) * bool(note), high, 0.22))
    return Figure(marks, Axis("layer update", (-0.2, last + 0.6), whole=True), y, note=note)


def answer(frame: BamFrame) -> Figure:
    """The linear associator's output against the y that is paired with the cue."""
    model, y = frame.model, frame.shown.y
    k = int(hamming(model.X, frame.shown.x).argmin())
    places, reach = np.arange(1, model.m + 1), max(1.2, float(np.abs(y).max()))
    marks: list[Mark] = [
        Points(np.column_stack([places, model.Y[k]]), size=9, hollow=True, colour="muted", label=f"y of pair {k + 1}")
    ]
    if frame.shown.round:
        marks.append(Segments(np.column_stack([places, model.Y[k], places, y]), 1.5, colour="bad", label="error"))
        marks.append(Points(np.column_stack([places, y]), size=6, colour="accent", label="W x"))
    return Figure(marks, Axis("unit of y", (0.3, model.m + 0.7), whole=True), Axis("output", padded(-reach, reach)))


def distances(frame: BamFrame) -> Figure:
    model, shown = frame.model, frame.shown
    layers = {"in x": hamming(model.X, shown.x), "in y": hamming(model.Y, shown.y)}
    return memory.distances(layers, model.n + model.m, "pair")


def capacity(frame: BamFrame) -> Figure | Message:
    model, noise, least = frame.model, frame.model.params.noise, min(frame.model.m, frame.model.n)
    sizes = (model.n, model.m) if model.side == "x" else (model.m, model.n)
    rows = frame.later("capacity", partial(of_bam, *sizes, noise, model.seed))
    limits = [(least**0.5, f"√min(m, n) = {num(least**0.5, 2)}"), (least, f"min(m, n) = {least}")]
    return memory.capacity(rows, limits, len(model.kept), noise, "pair")


def weights(frame: BamFrame) -> Diagram:
    model, focus = frame.model, frame.phase.focus
    if frame.shown.position == 0 and model.changes:
        k = model.changes[0][0]
        coming = np.outer(model.Y[k], model.X[k])
        return memory.weights(coming, frame.diagram_size, ("y", "x"), preview=f"W = 0. To come: y xᵀ of pair {k + 1}")
    row, column = (focus.unit if focus.layer == side else None for side in "yx")
    return memory.weights(frame.shown.W, frame.diagram_size, ("y", "x"), row, column)


def nets(frame: BamFrame) -> Figure:
    focus, shown = frame.phase.focus, frame.shown
    layer = focus.layer or frame.model.listener(0)
    net = shown.W @ shown.x if layer == "y" else shown.W.T @ shown.y
    reach = np.abs(shown.W).sum(axis=int(layer == "y")).max()
    return memory.nets(net, getattr(shown, layer), layer, reach, focus.unit if focus.layer else None)
