"""The Hopfield network: the stored patterns, a cue being repaired, and the energy going down."""

from functools import partial

import numpy as np

from cisim.algorithms.memories.capacity import of_hopfield
from cisim.algorithms.memories.hopfield import Hopfield, HopfieldState
from cisim.algorithms.memories.patterns import MOST_PATTERNS, hamming
from cisim.core.curves import decimate
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.marks import Axis, Diagram, Figure, Handle, Line, Mark, Message, Points, Segments, Text, padded
from cisim.ui.plots.pixels import Box, Button, Card, PixelGrid, shelf
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views import memory
from cisim.ui.views.hopfield_small import MOST_IN_MAP, MOST_IN_RING, network, states

HopfieldFrame = Frame[Hopfield, HopfieldState]
HINT = "Draw on a pattern or on the start. Click a heading to use that pattern as the cue."
SHORT_HINT = "Draw on the start to change the cue."


class HopfieldView(View[Hopfield]):
    speed = (10, "step")

    def main(self, model: Hopfield) -> Panels:
        small = {"Network": network} if model.n <= MOST_IN_RING else {}
        return {**small, "Recall": recall, **({"Draw": draw} if len(model.X) else {})}

    def upper(self, model: Hopfield) -> Panels:
        return {"Energy": energy, **({"Hamming": distances, "Capacity": capacity} if len(model.X) else {})}

    def lower(self, model: Hopfield) -> Panels:
        return {**({"States": states} if model.n <= MOST_IN_MAP else {}), "Nets": nets, "Weights": weights}


def _shelf(model: Hopfield, box: Box) -> tuple[list[Mark], list[Handle]]:
    cards, params = [], model.params
    for k, pattern in enumerate(model.X):
        removal = {"patterns": memory.without(model.X, k), "cue": memory.cue_without(params.cue, k)}
        buttons = [Button("×", "Forget it", Change(removal, label=f"Forgot pattern {k + 1}"))] * (len(model.X) > 1)
        lost = k in model.unstable
        title = (
            f"{k + 1} · unstable"
            if lost
            else f"{k + 1} · cue"
            if params.cue == k + 1 and params.start is None
            else f"pattern {k + 1}"
        )
        choose = Change({"cue": k + 1, "start": None}, label=f"Chose pattern {k + 1} as the cue")
        layer = (pattern, model.columns, memory.redraw_row("patterns", model.X, k))
        cards.append(Card(title, [layer], choose, buttons, "ink", "bad" if lost else None))
    add = Button(
        "+", "Add a blank pattern to draw on", Change({"patterns": memory.with_blank(model.X)}, label="Added a pattern")
    )
    return shelf(cards, add if len(cards) < MOST_PATTERNS else None, box)


def draw(frame: HopfieldFrame) -> Diagram:
    width, height = frame.diagram_size
    tall = max(height, 10 * len(frame.model.X))
    marks, handles = _shelf(frame.model, (6, 4, width - 12, tall - 8))
    return Diagram(marks, handles=handles, height=tall)


def recall(frame: HopfieldFrame) -> Diagram:
    model, shown, unit, (width, height) = frame.model, frame.shown, frame.phase.focus, frame.diagram_size
    roomy = height >= 260 and 0 < len(model.X) <= 12
    marks, handles = _shelf(model, (6, 2, width - 12, 0.27 * height)) if roomy else ([], [])
    top = 0.27 * height + 28 if roomy else 26
    tall = height - top - 48
    start, now, votes = (
        PixelGrid(model.n, model.columns, (left * width, top, share * width, tall))
        for left, share in ((0.02, 0.22), (0.29, 0.42), (0.76, 0.22))
    )
    marks += [*start.cells(model.first, "muted"), Text(start.middle, start.top - 12, "start", size=13, colour="muted")]
    marks.append(
        Segments([start.right + 6, top + tall / 2, now.left - 6, top + tall / 2], 2, arrow=True, colour="faint")
    )
    handles.append(start.pen(model.first, memory.redraw_start("start")))
    if shown.position == 0:
        handles.append(now.pen(model.first, memory.redraw_start("start")))

    restless = np.flatnonzero((shown.net != 0) & (np.sign(shown.net) != shown.o))
    marks += [
        *now.cells(shown.o, "accent"),
        Points(now.centres(restless), size=min(0.4 * now.cell, 12), colour="minus"),
    ]
    marks.append(Text(now.middle, now.top - 13, "outputs o", size=14, bold=True))

    if unit is None or model.together or frame.hurried:
        marks += votes.cells(np.sign(shown.net), "muted")
        caption, detail = "sign of each net", f"{len(restless)} would flip (dots)"
    else:
        heard = frame.before or shown
        terms = model.W[unit] * heard.o
        marks += votes.signed(terms)
        marks += [now.ringed([unit], "focus", 3), votes.ringed([unit], "focus")]
        caption, detail = f"votes on unit {unit + 1}", f"blue +, orange −\nnet = {num(heard.net[unit])}"
    marks.append(Text(votes.middle, votes.top - 12, caption, size=13, colour="muted"))
    marks.append(Text(votes.middle, votes.bottom + 5, detail, (0.5, 0), colour="muted"))

    match = model.match(shown.o)
    right = match is not None and not match.distance and not match.complement
    marks.append(
        Text(
            width / 2,
            height - 35,
            memory.verdict(match, "pattern"),
            size=14,
            bold=True,
            colour="good" if right else "ink",
        )
    )
    marks.append(Text(width / 2, height - 12, HINT if roomy else SHORT_HINT, colour="muted"))
    return Diagram(marks, handles=handles)


def energy(frame: HopfieldFrame) -> Figure:
    model, values, whole = frame.model, frame.shown.energies, frame.all_curves
    points = decimate(np.arange(len(values)) / model.sweep_length, values)
    last = max(frame.state.round + (not frame.state.stop), whole[-1, 1], 4 if model.together else 2)
    levels = -(model.X * model.nets(model.X)).sum(axis=1) / 2
    marks: list[Mark] = [Line(points, colour=0, label=f"E = −½ oᵀW o = {num(values[-1], 6)}")]
    if len(levels):
        lines = np.column_stack([0 * levels - 1, levels, 0 * levels + last + 1, levels])
        marks.insert(0, Segments(lines, dashed=True, colour="muted", alpha=0.7, label="stored patterns"))
    marks.append(Points(points if len(points) <= 20 else points[-1:], size=8, colour=0))
    heights = np.concatenate([frame.state.energies, whole[:, 2], levels])
    return Figure(
        marks,
        Axis("sweep", padded(0, last, 0.03), whole=True),
        Axis("energy", padded(heights.min(), heights.max(), 0.1)),
    )


def distances(frame: HopfieldFrame) -> Figure:
    return memory.distances({"from o": hamming(frame.model.X, frame.shown.o)}, frame.model.n, "pattern")


def capacity(frame: HopfieldFrame) -> Figure | Message:
    model, noise = frame.model, frame.model.params.noise
    rows = frame.later("capacity", partial(of_hopfield, model.n, noise, model.seed))
    return memory.capacity(
        rows, [(0.138 * model.n, f"0.138 n = {num(0.138 * model.n, 2)}")], len(model.X), noise, "pattern"
    )


def weights(frame: HopfieldFrame) -> Diagram:
    return memory.weights(frame.model.W, frame.diagram_size, ("o", "o"), frame.phase.focus)


def nets(frame: HopfieldFrame) -> Figure:
    reach = np.abs(frame.model.W).sum(axis=1).max()
    return memory.nets(frame.shown.net, frame.shown.o, "o", reach, frame.phase.focus)
