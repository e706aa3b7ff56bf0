"""The control surface: one output over one or two inputs, with the others held where they are."""

from functools import lru_cache, partial

import numpy as np

from cisim.algorithms.fuzzy.inference import Inference, InferenceParams
from cisim.algorithms.fuzzy.inference_story import amount
from cisim.algorithms.fuzzy.stages import Stage
from cisim.algorithms.fuzzy.system import Variable
from cisim.aliases import Array, Floats, Progress, silent
from cisim.core.experiment import Change
from cisim.core.explanation import listed, num
from cisim.ui.plots.maps import Grid, tinted
from cisim.ui.plots.marks import (
    Area,
    Axis,
    Boxes,
    Diagram,
    Figure,
    Handle,
    Line,
    Mark,
    Message,
    Picture,
    Points,
    Segments,
    Text,
    padded,
)
from cisim.ui.plots.membership import rounded
from cisim.ui.views.inference_parts import InferenceFrame, moved, reached

FLAT, MESH, CURVE = 97, 33, 401  # points along each axis
QUICK = 1.6e8  # A surface that takes more additions than this is computed in the background.
WORKING = Message("Working out the surface…")
HOLE = "no rule fires"
# The colours of series 0 and 1, with a middle that is not the paper's, so that holes stand out.
RAMP = np.array([(43, 140, 214), (160, 208, 226), (246, 236, 190), (246, 190, 110), (236, 138, 28)])
NOWHERE = np.empty((0, 2))


def _sweep(params: InferenceParams, axes: tuple[int, ...], side: int, progress: Progress = silent) -> Floats:
    """(points, outputs), with the first axis changing fastest."""
    model = Inference(params, None, 0)
    X = np.tile(model.x, (side ** len(axes), 1))
    for i, values in zip(
        axes, np.meshgrid(*(np.linspace(model.low[i], model.high[i], side) for i in axes)), strict=True
    ):
        X[:, i] = values.ravel()
    results = []
    pieces = np.array_split(X, 1 if progress is silent else side)
    for k, piece in enumerate(pieces):
        progress(k / len(pieces))
        results.append(model.infer(piece))
    return np.concatenate(results)


_remembered = lru_cache(maxsize=16)(_sweep)


def swept(frame: InferenceFrame, o: int, axes: tuple[int, ...], side: int) -> Floats | None:
    model = frame.model
    # The plotted inputs do not shape the surface, so dragging them finds it ready.
    held = tuple(0.0 if i in axes else x for i, x in enumerate(model.x.tolist()))
    params = model.params.model_copy(update={"inputs": held})
    work = sum((len(output.rules) + 1) * (output.width + 100) for output in model.conclusions) * side ** len(axes)
    if work <= QUICK:
        return _remembered(params, axes, side)[:, o]
    found = frame.later(("surface", axes, side), partial(_sweep, params, axes, side))
    return None if found is None else found[:, o]


def _title(variable: Variable) -> str:
    return f"{variable.name} ({variable.unit})" if variable.unit else variable.name


def _axis(variable: Variable, remark: str = "") -> Axis:
    return Axis(_title(variable) + remark, (variable.low, variable.high))


def _extent(z: Floats, variable: Variable) -> tuple[float, float]:
    found = z[~np.isnan(z)]
    if not len(found):
        return variable.low, variable.high
    noise = 1e-9 * (variable.high - variable.low)
    low, high = (0.0 if abs(end) < noise else float(end) for end in (found.min(), found.max()))
    return (low, high) if high - low > noise else padded(low, low)


def _held(model: Inference, axes: tuple[int, ...]) -> str:
    others = [f"{v.name} = {amount(v, model.x[i])}" for i, v in enumerate(model.system.inputs) if i not in axes]
    return f", with {listed(others, most=3)}" if others else ""


def _place(model: Inference, axes: tuple[int, ...], *position: float) -> dict[int, float]:
    return {i: rounded(at, float(model.low[i]), float(model.high[i])) for i, at in zip(axes, position, strict=False)}


def _drag(model: Inference, axes: tuple[int, ...], x: float, y: float) -> Change:
    return moved(model, _place(model, axes, x, y))


def _probe(model: Inference, o: int, axes: tuple[int, ...], x: float, y: float) -> str:
    values, output = _place(model, axes, x, y), model.system.outputs[o]
    crisp = model.infer(np.array([[values.get(i, held) for i, held in enumerate(model.x)]]))[0, o]
    if np.isnan(crisp):
        result = f"{output.name} is undefined"
    else:
        classes = model.system.kind == "classes"
        result = f"{output.name} = {output.terms[int(crisp)].name if classes else amount(output, crisp)}"
    inputs = model.system.inputs
    return "\n".join([*(f"{inputs[i].name} = {amount(inputs[i], value)}" for i, value in values.items()), result])


def _coloured(z: Floats, low: float, high: float) -> Array:
    place = np.nan_to_num((z - low) / (high - low)) * (len(RAMP) - 1)
    channels = [np.interp(place, range(len(RAMP)), channel) for channel in RAMP.T]
    return np.column_stack([*channels, 255 * ~np.isnan(z)]).astype(np.uint8)


def _hatching(grid: Grid, holes: Array) -> Line:
    """Diagonal strokes through the holes."""
    rows, columns = np.divmod(np.arange(len(holes)), grid.columns)
    starts = np.flatnonzero(holes & ((rows - columns) % 5 == 0) & (rows < grid.rows - 1) & (columns < grid.columns - 1))
    starts = starts[np.argsort(rows[starts] - columns[starts], kind="stable")]
    follows = np.diff(starts) == grid.columns + 1
    first, last = starts[np.append(True, ~follows)[: len(starts)]], starts[np.append(~follows, True)[: len(starts)]]
    points = grid.points()
    strokes = np.stack([points[first], points[last + grid.columns + 1], np.full((len(first), 2), np.nan)], axis=1)
    return Line(strokes.reshape(-1, 2), 1, colour="faint", label=HOLE)


def surface(o: int, axes: tuple[int, int], frame: InferenceFrame) -> Picture:
    model, z = frame.model, swept(frame, o, axes, FLAT)
    if z is None:
        return WORKING
    across, up, output = model.system.inputs[axes[0]], model.system.inputs[axes[1]], model.system.outputs[o]
    grid, holes = Grid(((across.low, across.high), (up.low, up.high)), FLAT, FLAT), np.isnan(z)
    marks: list[Mark] = []
    if model.system.kind == "classes":
        codes = np.nan_to_num(z, nan=-1).astype(int)
        marks.append(grid.image(tinted(codes, 0.45 * ~holes), smooth=False))
        for code in np.unique(codes[~holes])[:10].tolist():
            marks.append(Points(NOWHERE, "s", colour=code, label=output.terms[code].name))
    elif not holes.all():
        low, high = _extent(z, output)
        marks += [
            grid.image(_coloured(z, low, high)),
            Line(grid.contours(z, np.linspace(low, high, 10)[1:-1].tolist()), 1, colour="muted", alpha=0.45),
        ]
        least, most = (f"{output.name} from {amount(output, low, 3)}", f"to {amount(output, high, 3)}")
        if np.nanmax(z) - np.nanmin(z) > (high - low) / 2:
            marks += [Points(NOWHERE, "s", colour=0, label=least), Points(NOWHERE, "s", colour=1, label=most)]
        else:
            level = f"{output.name} {amount(output, (low + high) / 2, 3)} throughout"
            marks.append(Points(NOWHERE, "s", hollow=True, colour="muted", label=level))
    if holes.any():
        marks.append(_hatching(grid, holes))
    x, y = model.x[list(axes)]
    marks += [
        Segments([(across.low, y, across.high, y), (x, up.low, x, up.high)], dashed=True, colour="focus", alpha=0.7),
        Points((x, y), size=14, colour="focus"),
    ]
    area = (across.low, up.low, across.high, up.high)
    handle = Handle(x, y, partial(_drag, model, axes), "Drag to set both inputs", area)
    bottom = _axis(across, _held(model, axes))
    return Figure(marks, bottom, _axis(up), handles=[handle], probe=partial(_probe, model, o, axes))


def response(o: int, frame: InferenceFrame) -> Picture:
    """The surface of a system with one input is a curve."""
    model, state, z = frame.model, frame.state, swept(frame, o, (0,), CURVE)
    if z is None:
        return WORKING
    across, output = model.system.inputs[0], model.system.outputs[o]
    x, (bottom, top) = np.linspace(across.low, across.high, CURVE), padded(*_extent(z, output), 0.12)
    ticks = [(float(k), term.name) for k, term in enumerate(output.terms)] if model.system.kind == "classes" else None
    marks: list[Mark] = []
    edges = np.flatnonzero(np.diff(np.isnan(z), prepend=False, append=False)).reshape(-1, 2)
    if len(edges):
        gaps = [(x[max(first - 1, 0)], bottom, x[min(last, CURVE - 1)], top) for first, last in edges]
        marks.append(Boxes(gaps, 0.3, 0, colour="faint", label=HOLE))
    marks += [
        Line(np.column_stack([x, z]), 2.5, colour="accent"),
        Segments([model.x[0], bottom, model.x[0], top], 1.5, dashed=True, colour="focus"),
    ]
    if reached(frame, Stage.DEFUZZIFY, o) and state.defined[o]:
        marks.append(Points((model.x[0], state.outputs[o]), size=13, colour="focus"))
    area = (across.low, bottom, across.high, top)
    handle = Handle(model.x[0], (bottom + top) / 2, partial(_drag, model, (0,)), f"Drag to set {across.name}", area)
    up = Axis(_title(output), (bottom, top), ticks)
    return Figure(marks, _axis(across), up, handles=[handle], probe=partial(_probe, model, o, (0,)))


def relief(o: int, axes: tuple[int, int], frame: InferenceFrame) -> Picture:
    """The surface as a wire mesh over its floor, seen from the corner where both inputs are lowest."""
    model, state, z = frame.model, frame.state, swept(frame, o, axes, MESH)
    if z is None:
        return WORKING
    across, up, output = model.system.inputs[axes[0]], model.system.inputs[axes[1]], model.system.outputs[o]
    (width, height), (low, high) = frame.diagram_size, _extent(z, output)
    wide, tall = max(width - 70, 10), max(height - 46, 10)

    def seen(u: Floats | float, v: Floats | float, h: Floats | float) -> Floats:
        x, y = 48 + wide * (0.36 + 0.64 * u - 0.36 * v), 18 + tall * (1 - 0.17 * u - 0.3 * v - 0.53 * h)
        return np.stack(np.broadcast_arrays(x, y), axis=-1)

    front, side = seen(0.55, 0, 0), seen(0, 0.5, 0)
    floor = np.array([seen(0, 0, 0), seen(1, 0, 0), seen(1, 1, 0), seen(0, 1, 0)])
    marks: list[Mark] = [
        Area(floor, colour="grid", alpha=0.7),
        Line([seen(0, 1, 1), floor[3], floor[0], floor[1]], 1, colour="muted"),
        Text(8, 2, _title(output) + _held(model, axes), (0, 0), size=11, bold=True, room=width - 16),
        Text(front[0], front[1], _title(across), (0, 0), (0, 4), size=11, bold=True),
        Text(side[0], side[1], _title(up), (1, 0), (-6, 2), size=11, bold=True),
    ]
    for at, value, anchor in (
        (floor[0] + (2, 2), across.low, (0, 0)),
        (floor[1] + (0, 2), across.high, (0.5, 0)),
        (floor[0] - (6, 0), up.low, (1, 0)),
        (floor[3] + (4, 6), up.high, (0.5, 0)),
        (floor[3] - (4, 0), low, (1, 1)),
        (seen(0, 1, 1) - (4, 0), high, (1, 0.5)),
    ):
        marks.append(Text(at[0], at[1], num(value, 3), anchor, size=10, colour="muted"))
    h = ((z - low) / (high - low)).reshape(MESH, MESH)
    u, v = np.meshgrid(*[np.linspace(0, 1, MESH)] * 2)
    nodes = seen(u, v, h)
    for wires in (nodes[::2], nodes.transpose(1, 0, 2)[::2]):
        broken = np.concatenate([wires, np.full((len(wires), 1, 2), np.nan)], axis=1)
        marks.append(Line(broken.reshape(-1, 2), 1, colour="accent", alpha=0.8))
    here = ((model.x - model.low) / (model.high - model.low))[list(axes)]
    foot = seen(here[0], here[1], 0)
    marks.append(Points(foot, size=8, hollow=True, colour="focus"))
    if reached(frame, Stage.DEFUZZIFY, o) and state.defined[o]:
        tip = seen(here[0], here[1], (state.outputs[o] - low) / (high - low))
        marks += [Segments([*foot, *tip], 1.5, dashed=True, colour="focus"), Points(tip, size=12, colour="focus")]
    return Diagram(marks)
