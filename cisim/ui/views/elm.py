"""The extreme learning machine: random neurons over the data, the matrix H, and a race against backpropagation."""

from dataclasses import replace
from functools import partial

import numpy as np

from cisim.algorithms.networks import elm_story as story
from cisim.algorithms.networks.elm import LARGEST_WEIGHT, Elm, ElmState
from cisim.algorithms.networks.elm_race import race
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num, vec
from cisim.ui.plots.charts import chart
from cisim.ui.plots.halfplane import HalfPlane
from cisim.ui.plots.marks import Axis, Boxes, Diagram, Figure, Handle, Line, Mark, Message, Points, Text, padded
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views.readout import MOST_MATRIX_ROWS, answer_map, equations, numbered, residual_sticks, some_rows

ElmFrame = Frame[Elm, ElmState]

MOST_DRAWN = 40


class ElmView(View[Elm]):
    speed = (4, "phase")

    def main(self, model: Elm) -> Panels:
        return {"Decision map" if model.classifies else "Fit": answer}

    def upper(self, model: Elm) -> Panels:
        return {"RMSE": errors, "Race": race_chart}

    def lower(self, model: Elm) -> Panels:
        return {"Neurons": neurons, "Matrix H": matrix, **score_panels(model)}


def answer(frame: ElmFrame) -> Figure:
    model, plane = frame.model, Plane.of(frame)
    points = plane.points(model.held_out)
    if plane.projection.plots_target:
        return _fit(frame, plane, points)
    size = len(frame.shown.beta) * model.X.shape[1]
    marks = answer_map(frame, plane, 7 if size < 1_000 else 14) if size else []
    marks += [*_borders(frame, plane), *points, *_ring(frame, plane)]
    return plane.figure(marks, probe=plane.model_probe(frame), sliced=True)


def _ring(frame: ElmFrame, plane: Plane) -> list[Mark]:
    row = None if frame.hurried else frame.phase.focus
    return [] if row is None else [plane.ring([frame.model.train[row]], "this point", 20)]


def _fit(frame: ElmFrame, plane: Plane, points: list[Mark]) -> Figure:
    """The fitted curve, over a strip that holds the neurons of which it is a sum."""
    model, n = frame.model, len(frame.state.beta)
    if frame.window is None:
        low, high = plane.window[1]
        plane.window = (plane.window[0], (low - 0.3 * (high - low), high))
    (left, right), (low, high) = plane.window
    x = np.linspace(left, right, 160)
    Z = model.scaler.scale(x[:, None])
    shown = some_rows(n or model.params.neurons, MOST_DRAWN, n - 1 if n else None)
    h = model.activate(model.neurons[shown], Z)
    bottom, top = min(h.min(), 0), max(h.max(), 1)
    floor, ceiling = low + 0.02 * (high - low), low + 0.24 * (high - low)
    lines = np.full((len(shown), len(x) + 1, 2), np.nan)
    lines[:, :-1, 0], lines[:, :-1, 1] = x, floor + (ceiling - floor) * (h.T - bottom) / (top - bottom)
    title = f"hidden outputs h, from {num(bottom, 2)} to {num(top, 2)}" if n else "the neurons still to come"
    marks: list[Mark] = [
        Boxes([left, low, right, low + 0.26 * (high - low)], 0.07, 0, colour=2),
        Line(lines.reshape(-1, 2), 1.2, colour=2, alpha=0.7 if n else 0.35),
        Text(right, low + 0.26 * (high - low), title, (1, 1), (-4, -1), 11, colour="muted"),
    ]
    if n:
        marks.append(Line(lines[-1], 2.5, colour="focus", label=f"neuron {n}"))
    if frame.phase.name == story.ERRORS and not frame.hurried:
        marks += [replace(stick, label="", alpha=0.35) for stick in residual_sticks(frame, plane)]
    marks += points
    if frame.before is not None and frame.phase.applied and not frame.hurried:
        marks.append(Line(np.column_stack([x, model.outputs(frame.before, Z)]), 1.5, dashed=True, colour="muted"))
    return plane.figure([*marks, *plane.model_map(frame), *_ring(frame, plane)], probe=plane.model_probe(frame))


def _borders(frame: ElmFrame, plane: Plane) -> list[Mark]:
    """The line on which each neuron's sum is 0."""
    model, n = frame.model, len(frame.state.beta)
    shown = some_rows(n or model.params.neurons, MOST_DRAWN, n - 1 if n else None)
    ends = [HalfPlane.on(plane, model.scaler.unscale_weights(model.neurons[j])).ends() for j in shown]
    alpha = 0.45 if n <= 12 else 0.22
    lines = np.vstack([part for line in ends for part in (np.reshape(line, (-1, 2)), (np.nan, np.nan))])
    marks: list[Mark] = [Line(lines, 1, colour=2, alpha=alpha, label="w·x + b = 0" if n else "neurons to come")]
    return [*marks, Line(ends[-1], 2.5, colour="focus", label=f"neuron {n}")] if n and len(ends[-1]) else marks


def errors(frame: ElmFrame) -> Figure:
    """One wild test error must not flatten the rest of the curves."""
    values = np.nan_to_num(frame.all_curves[:, 2:])
    top = min(values.max(initial=0), 2 * values[:1].max(initial=0))
    axis = Axis("neurons", (0, 1.02 * max(frame.model.params.neurons, len(values) - 1)), whole=True)
    return replace(chart(frame, "RMSE", y_range=padded(0, top)), x=axis)


def neurons(frame: ElmFrame) -> Figure:
    """Each neuron as a point: its first two weights, or its one weight and its bias."""
    model, n, spread = frame.model, len(frame.state.beta), frame.model.params.spread
    pair = Plane.of(frame).projection.pair or (0, 1)
    columns = [1, 0] if len(pair) == 1 else [1 + pair[0], 1 + pair[1]]
    xy = model.neurons[:, columns]
    marks: list[Mark] = [
        Boxes([-spread, -spread, spread, spread], 0.06, 1, dashed=True, colour=2),
        Points(xy[n:], size=8, hollow=True, colour="faint", label="to come"),
        Points(xy[:n], size=10, colour=2, label="in use"),
    ]
    if n:
        marks.append(Points(xy[n - 1], size=18, hollow=True, colour="focus", label=f"neuron {n}"))
    if len(xy) <= MOST_DRAWN:
        marks += [Text(xy[j, 0], xy[j, 1], str(j + 1), (0, 1), (5, -2), 10, colour="muted") for j in range(n)]
    # Dragging stops short of the edge, so that the axes hold still under the cursor.
    reach = max(1.2 * spread, float(np.abs(xy).max()) / 0.97)
    handles = [
        Handle(xy[j, 0], xy[j, 1], partial(_drag, model, j, columns, 0.97 * reach), f"Drag to change neuron {j + 1}")
        for j in range(len(xy))
    ]

    def probe(x: float, y: float) -> str:
        j = int(((xy - (x, y)) ** 2).sum(axis=1).argmin())
        beta = f"\nβ = {vec(frame.shown.beta[j])}" if j < len(frame.shown.beta) else ""
        return f"neuron {j + 1}\nw = {vec(model.neurons[j, 1:])}\nb = {num(model.neurons[j, 0])}{beta}"

    names = [f"weight of {model.data.features[column - 1]}" if column else "bias b" for column in columns]
    return Figure(marks, Axis(names[0], (-reach, reach)), Axis(names[1], (-reach, reach)), handles=handles, probe=probe)


def _drag(model: Elm, j: int, columns: list[int], limit: float, x: float, y: float) -> Change:
    neuron, limit = model.neurons[j].copy(), min(limit, LARGEST_WEIGHT)
    neuron[columns] = np.clip((x, y), -limit, limit)
    rows = list(model.params.weights or ())
    rows += [None] * (j + 1 - len(rows))
    rows[j] = tuple(float(f"{value:.5g}") for value in neuron)
    return Change({"weights": rows}, label=f"Moved neuron {j + 1}")


def matrix(frame: ElmFrame) -> Diagram:
    model, n, row = frame.model, len(frame.state.beta), None if frame.hurried else frame.phase.focus
    rows, width = some_rows(len(model.X), MOST_MATRIX_ROWS, row), model.params.neurons
    filled = n - (frame.phase.name == story.DRAW)
    H = np.full((len(rows), width), np.nan)
    H[:, :filled] = model.activate(model.neurons[:filled], model.X[rows])
    beta = frame.shown.beta if len(frame.shown.beta) else None
    return equations(frame, H, rows, beta, ("H", "β"), numbered("h", width), (row, n - 1 if n else None))


def race_chart(frame: ElmFrame) -> Figure | Message:
    model = frame.model
    result = frame.later("race", partial(race, model))
    if result is None:
        return Message("Racing against backpropagation…")
    laps, start, scale = result.laps, np.log10(max(result.seconds, 1e-6)), 100 if model.classifies else 1
    x, y, error = np.log10(laps[:, 0].clip(1e-6)), scale * laps[:, 2], scale * result.error
    span = padded(min(start, x[0]), max(start, x[-1]), 0.08)
    marks: list[Mark] = [
        Line(np.column_stack([x, y]), colour=1, label="backpropagation (Adam)"),
        Line([(start, error), (span[1], error)], 1.2, dashed=True, colour=2),
        Points((start, error), "star", 17, colour=2, label=f"ELM {_time(result.seconds)}"),
    ]
    if result.level is None:
        note = f"Not level after {_time(laps[-1, 0])} and {num(laps[-1, 1], 3)} epochs."
    else:
        seconds, epochs, _ = result.level
        note = f"Level after {_time(seconds)}, {num(epochs, 3)} epochs: {num(seconds / 10**start, 2)}× the time."
        marks.append(Points((np.log10(max(seconds, 1e-6)), scale * result.level[2]), colour=1))
    top = max(float(y.max()), error) or 1.0
    marks.append(Text(span[1], 1.2 * top, note, (1, 0), (-4, 2), 11, backdrop=True, room=frame.size[0] - 8))
    ticks = [(power, _time(10.0**power)) for power in range(-6, 3) if span[0] <= power <= span[1]]
    name = f"{'test' if len(model.test) else 'training'} {'error %' if model.classifies else 'RMSE'}"
    axis = Axis("training time on this computer", span, ticks)
    return Figure(marks, axis, Axis(name, (-0.06 * top, 1.2 * top)), probe=partial(_lap, x, laps, scale))


def _lap(x: Floats, laps: Floats, scale: float, at: float, _y: float) -> str:
    seconds, epochs, error = laps[np.abs(x - at).argmin()]
    return f"{num(epochs, 3)} epochs, {_time(seconds)}\nerror {num(scale * error, 3)}"


def _time(seconds: float) -> str:
    return f"{num(seconds, 2)} s" if seconds >= 1 else f"{num(1000 * seconds, 2)} ms"
