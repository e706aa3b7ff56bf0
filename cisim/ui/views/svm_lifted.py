"""The data lifted along w in the kernel's feature space, where the curved boundary is a flat plane."""

import numpy as np

from cisim.aliases import Floats
from cisim.ui.plots.colours import shape_of
from cisim.ui.plots.maps import Grid
from cisim.ui.plots.marks import Area, Diagram, Handle, Line, Mark, Option, Points, Segments, Text
from cisim.ui.plots.plane import Plane
from cisim.ui.views.svm_dual import SvmFrame, machine_in_sight

MESH = 25
MOST_LIFTED = 600
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)], dtype=float)
SLIDERS = {"turn": (0.32, "Turn"), "tilt": (0.16, "Tilt")}
"""Each one's option, with its default share of the track and its label."""


def lifted(frame: SvmFrame) -> Diagram:
    model, state, machine, plane = frame.model, frame.shown, machine_in_sight(frame), Plane.of(frame)
    width, height = frame.diagram_size
    some = slice(None, None, len(machine.samples) // MOST_LIFTED + 1)
    f, y, alpha = machine.outputs(state)[some], machine.dual.y[some], machine.alpha(state)[some]
    home = np.array(plane.projection.home)
    middle, half = home.mean(axis=1), np.ptp(home, axis=1) / 2
    floor = (plane.projection.locate(model.data, model.rows(machine)[some]) - middle) / half
    tallest = max(2.0, float(np.abs(f).max()))
    turn, tilt = _share(frame, "turn") * 2 * np.pi - np.pi / 2, _share(frame, "tilt") * np.pi / 2

    def seen(xy: Floats, z: Floats | float) -> Floats:
        across, away = (xy @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]).T
        up = (height - 100) * (0.33 * away * np.sin(tilt) + 0.4 * z / tallest * np.cos(tilt))
        return np.column_stack([width / 2 + 0.3 * width * across, height / 2 - 4 - up])

    below: list[Mark] = []
    above: list[Mark] = []
    cut: list[Mark] = []
    if len(model.data.features) <= 2:  # With more, the points do not lie on any one slice's surface.
        grid = Grid(((-1, 1), (-1, 1)), MESH, MESH)
        nodes = grid.points()
        (z,) = model.decisions(state, model.scaler.scale(plane.lift(middle + half * nodes)), [machine])
        index = np.arange(MESH**2).reshape(MESH, MESH)
        start = np.concatenate([index[::2, :-1].ravel(), index[:-1, ::2].ravel()])
        end = np.concatenate([index[::2, 1:].ravel(), index[1:, ::2].ravel()])
        wires = np.hstack([seen(nodes[start], z[start]), seen(nodes[end], z[end])])
        level, fits = z[start] + z[end], np.maximum(np.abs(z[start]), np.abs(z[end])) <= 1.05 * tallest
        below.append(Segments(wires[fits & (level < 0)], colour=machine.minus, alpha=0.35))
        above.append(Segments(wires[fits & (level > 0)], colour=machine.plus, alpha=0.35))
        cut.append(Line(seen(grid.contours(z, [0]), 0), 2))
    for layer, here in ((below, f < 0), (above, f >= 0)):
        layer.append(Points(seen(floor, f)[here & (alpha > 0)], size=15, hollow=True, alpha=0.55))
        for code, side in ((machine.minus, -1), (machine.plus, 1)):
            layer.append(Points(seen(floor, f)[here & (y == side)], shape_of(code), 9, colour=code))

    sheet = seen(SQUARE, 0)
    marks = [*below, Area(sheet, colour="muted", alpha=0.16), Line(sheet, 1, colour="muted"), *cut, *above]
    corner = SQUARE[[int(sheet[:, 0].argmin())] * 5]
    pole = seen(corner, np.array([-tallest, -1, 0, 1, tallest]))
    marks.append(Segments([*pole[0], *pole[-1]], 1.2, arrow=True, colour="muted"))
    if pole[1, 1] - pole[2, 1] > 11:
        for (left, top), name in zip(pole[1:4], ("−1", "0", "+1"), strict=True):
            marks.append(Text(left, top, f"{name} –", (1, 0.5), size=11, colour="muted"))
    marks.append(Text(pole[-1, 0], pole[-1, 1], "f", (0.5, 1), bold=True, colour="muted"))
    for edge, name in zip(([0, -1.3], [1.3, 0]), plane.projection.labels, strict=True):
        left, top = seen(np.array([edge]), 0)[0]
        marks.append(Text(left, top + 6, name, size=11, colour="muted", room=110))
    caption = "Each point is raised to f = w·φ(x) + b. The flat plane f = 0 cuts out the boundary."
    marks.append(Text(width / 2, 14, caption, colour="muted", room=width - 12))
    handles = []
    for k, name in enumerate(SLIDERS):
        track, handle = _slider(frame, name, width * (0.14 + 0.46 * k), 0.3 * width, height - 18)
        marks += track
        handles.append(handle)
    return Diagram(marks, handles=handles)


def _share(frame: SvmFrame, name: str) -> float:
    value = frame.options.get(name)
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else SLIDERS[name][0]


def _slider(frame: SvmFrame, name: str, left: float, length: float, y: float) -> tuple[list[Mark], Handle]:
    def slide(x: float, _y: float) -> Option:
        return Option(name, min(max((x - left) / length, 0.0), 1.0))

    marks: list[Mark] = [
        Text(left - 12, y, SLIDERS[name][1], (1, 0.5), colour="muted"),
        Segments([left, y, left + length, y], 3, colour="faint"),
        Points((left + _share(frame, name) * length, y), size=14, colour="accent"),
    ]
    return marks, Handle(left, y, slide, f"Drag to {name} the view", (left - 8, y - 12, left + length + 8, y + 12))
