"""The multilayer perceptron: its answer over the data, its curves, and one sample's way through the network."""

from dataclasses import replace
from functools import partial

import numpy as np

from cisim.algorithms.networks import mlp_story as story
from cisim.algorithms.networks.mlp import Mlp, MlpState
from cisim.aliases import Floats
from cisim.core.explanation import num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.maps import Grid
from cisim.ui.plots.marks import Axis, Diagram, Figure, Line, Mark, Points, Text, padded, round_up
from cisim.ui.plots.network import Layer, Spotlight, network_diagram
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.view import Frame, Panels, View

MlpFrame = Frame[Mlp, MlpState]

MOST_HIGHLIGHTED = 100
"""A larger batch would bury the plot in halos, so only its followed sample is marked."""


class MlpView(View[Mlp]):
    speed = (50, "step")

    def main(self, model: Mlp) -> Panels:
        return {"Decision map" if model.classifies else "Fit": answer}

    def upper(self, model: Mlp) -> Panels:
        return {curve.chart: partial(curves, name=curve.chart) for curve in model.curves}

    def lower(self, model: Mlp) -> Panels:
        return {"Network": network, **({"f(z)": activation} if model.params.hidden else {}), **score_panels(model)}


def _focus(frame: MlpFrame) -> story.Focus | None:
    focus: story.Focus | None = None if frame.hurried else frame.phase.focus
    return focus


def answer(frame: MlpFrame) -> Figure:
    model, plane = frame.model, Plane.of(frame)
    cell = 7 if model.network.weight_count < 3_000 else 14 if model.network.weight_count < 50_000 else 28
    fit, points = plane.model_map(frame, cell), plane.points(model.held_out)
    halos: list[Mark] = []
    batch = model.fitted[model.last_batch(frame.state)]
    if _focus(frame) and 1 < len(batch) <= MOST_HIGHLIGHTED:
        halos.append(replace(plane.ring(batch, "batch", 22), hollow=False, alpha=0.35))
    marks = [*halos, *points, *fit] if plane.projection.plots_target else [*fit, *halos, *points]
    if len(model.validation):
        xy = plane.projection.locate(model.data, np.intersect1d(model.validation, plane.drawn))
        marks.append(Points(xy, "x", size=7, label="validation"))
    if _focus(frame):
        marks.append(plane.ring(batch[-1:], "this sample", 26))
    return plane.figure(marks, probe=plane.model_probe(frame))


def curves(frame: MlpFrame, name: str) -> Figure:
    figure = chart(frame, name)
    if not len(frame.model.validation):
        return figure
    best = frame.state.best_epoch
    line = Line([(best, height) for height in figure.y.range], 1.5, dashed=True)
    late = best > figure.x.range[1] / 2
    label = Text(best, figure.y.range[1], f"best epoch {best:,}", (late, 0), (-5 if late else 5, 3), 11, backdrop=True)
    return replace(figure, marks=[*figure.marks, line, label])


def network(frame: MlpFrame) -> Diagram:
    model, net, focus = frame.model, frame.model.network, _focus(frame)
    weights = frame.shown.weights if focus else model.answering(frame.shown)
    maps, matrices = _maps(frame, weights), [None, *net.matrices(weights)]
    _, values, deltas = (net.by_layer(row) for row in frame.state.trace)
    titles = ["input", *(f.title if f else "softmax" for f in net.functions)]
    titles[1:-1] = [f"{index}: {title}" for index, title in enumerate(titles[1:-1], 1)]
    layers = []
    for index, size in enumerate(net.sizes):
        reached = focus is not None and (focus.stage != "forward" or index <= focus.layer)
        blamed = focus is not None and index > 0 and (focus.stage == "update" or index >= focus.layer)
        layers.append(
            Layer(
                titles[index],
                size,
                matrices[index],
                maps[index],
                values=values[index] if reached else None,
                deltas=deltas[index] if blamed and focus and focus.stage != "forward" else None,
            )
        )
    layers[0] = replace(layers[0], names=model.data.features)
    outputs, target = net.sizes[-1], model.data.target
    if model.classifies:
        codes = range(len(model.data.classes))[-outputs:]
        layers[-1] = replace(layers[-1], names=[str(model.data.classes[code]) for code in codes], colours=codes)
    else:
        layers[-1] = replace(layers[-1], names=[f"{target}{k + 1}" if outputs > 1 else target for k in range(outputs)])
    spot = None
    if focus:
        hidden_delta = focus.stage == "backward" and focus.layer < len(layers) - 1
        spot = Spotlight(focus.layer, focus.neuron, hidden_delta, focus.source)
    return network_diagram(layers, frame.diagram_size, spot, f"{net}, {story.task(model)}")


def _maps(frame: MlpFrame, weights: Floats) -> list[Floats]:
    """Every neuron's output over the plane of the main plot, or along its one feature, layer by layer."""
    model, projection = frame.model, Plane.of(frame).projection
    side = 20 if frame.diagram_size[1] > 300 and model.network.weight_count < 3_000 else 12
    shape: tuple[int, ...] = (side, side)
    xy = Grid(projection.home, side, side).points()
    if len(model.data.features) == 1:
        shape, xy = (2 * side,), Grid(projection.home, 2 * side, 1).points()
    outputs = model.network.outputs(weights, model.scaler.scale(projection.lift(xy)), first=0)
    return model.network.by_layer(outputs.T.reshape(-1, *shape))


def activation(frame: MlpFrame) -> Figure:
    """f and f′ of a hidden layer, with its neurons where this sample puts them: those on the flats pass no δ."""
    net, focus = frame.model.network, _focus(frame)
    layer = min(focus.layer if focus else 1, len(net.sizes) - 2)
    f, sums = net.functions[layer - 1], net.by_layer(frame.state.trace[0])[layer]
    assert f is not None
    reach = max(round_up(np.abs(sums).max()), 5) if focus else 5
    z = np.linspace(-reach, reach, 201)
    marks: list[Mark] = [
        Line(np.column_stack([z, f(z)]), 2.5, colour=0, label=f.title),
        Line(np.column_stack([z, f.derivative(z)]), dashed=True, colour=1, label="slope f′"),
    ]
    if focus:
        neurons = np.column_stack([sums, f(sums)])
        marks.append(Points(neurons, size=8, label=f"layer {layer}"))
        if focus.layer == layer:
            marks.append(Points(neurons[focus.neuron], size=20, hollow=True, colour="focus"))
    heights = np.concatenate([f(z), f.derivative(z)])

    def probe(x: float, _y: float) -> str:
        return f"f({num(x, 3)}) = {num(float(f(x)))}\nf′ = {num(float(f.derivative(x)))}"

    y_axis = Axis("f(z)", padded(heights.min(), heights.max(), 0.1))
    return Figure(marks, Axis("sum z", (-reach, reach)), y_axis, probe=probe)
