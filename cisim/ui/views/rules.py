"""Learning rules: weight vectors moving over the data, the activation with its slope, and the six rules at once."""

from functools import partial

import numpy as np

from cisim.algorithms.neurons import rules_story as story
from cisim.algorithms.neurons.rules import Rules, RulesState
from cisim.algorithms.neurons.rules_layer import FUNCTIONS, NET, OUTPUT, SLOPE
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num, sub
from cisim.ui.plots.charts import charts
from cisim.ui.plots.halfplane import HalfPlane
from cisim.ui.plots.maps import regions
from cisim.ui.plots.marks import Axis, Boxes, Diagram, Figure, Handle, Line, Mark, Points, Segments, Text, round_up
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views.rules_compared import colour_of, compared

RulesFrame = Frame[Rules, RulesState]
MOST_ARROWS = 12


class RulesView(View[Rules]):
    speed = (20, "step")

    def main(self, model: Rules) -> Panels:
        return {"Weights": weights}

    def upper(self, model: Rules) -> Panels:
        return {"Six rules": compared, **charts(model)}

    def lower(self, model: Rules) -> Panels:
        first: Panels = {"Nets": nets} if model.params.rule == "winner" else {"f(net)": activation}
        return {**first, "All f": activations, **(score_panels(model) if model.rule.supervised else {})}


def weights(frame: RulesFrame) -> Figure:
    model, plane = frame.model, Plane.of(frame)
    stepping = frame.before is not None and not frame.hurried and frame.phase.name != story.END_EPOCH
    marks = [*_answers(frame, plane), *plane.points(model.held_out)]
    if stepping:
        marks.append(plane.ring([frame.state.sample], "x"))
    probe = plane.model_probe(frame) if model.rule.supervised else partial(_probe, frame, plane)
    if plane.projection.plots_target:
        return plane.figure(marks, probe=probe)

    zoom, origin = _zoom(frame, plane), _tips(model, plane, 0 * frame.shown.W, 1)[0]
    tips = _tips(model, plane, frame.shown.W[:MOST_ARROWS], zoom)
    if model.params.rule == "winner" and len(model.data.features) == 2:
        angles = np.linspace(0, 2 * np.pi, 97)
        circle = _tips(model, plane, np.column_stack([np.cos(angles), np.sin(angles)]), zoom)
        marks.append(Line(circle, 1, colour="muted", label="‖w‖ = 1"))
    if stepping and frame.before is not None:
        sample = plane.project(model.data.X[[frame.state.sample]])[0]
        marks.append(Segments([*origin, *sample], 1.5, dashed=True, colour="focus"))
        if frame.phase.name == story.UPDATE:
            old = _tips(model, plane, frame.before.W[:MOST_ARROWS], zoom)
            marks += [
                Segments([[*origin, *tip] for tip in old], 1.5, colour="muted", label="before"),
                Segments(np.hstack([old, tips]), 3, colour="focus", label="Δw"),
            ]
    handles = []
    per_pixel = np.ptp(plane.window, axis=1) / plane.size
    for k, tip in enumerate(tips):
        colour, outwards = colour_of(model, model.rule, k, len(tips)), (tip - origin) / per_pixel * (1, -1)
        offset = 20 * outwards / np.hypot(*outwards) if outwards.any() else (0, -16)
        marks.append(Segments([*origin, *tip], 3.5, arrow=True, colour=colour))
        if outwards.any():
            name = f"w{sub(k + 1) * (len(tips) > 1)}"
            marks.append(Text(tip[0], tip[1], name, offset=(offset[0], offset[1]), size=14, bold=True, backdrop=True))
        if len(plane.projection.pair) == 2 and (model.params.rule != "correlation" or frame.state.position):
            marks.append(Points(tip, size=8, hollow=True))
            handles.append(Handle(tip[0], tip[1], partial(_move, frame, plane, zoom, k), "Drag the weight vector"))
    marks.append(Points(origin, size=7))
    note = "" if zoom == 1 else f"Arrows: w × {num(zoom)}."
    return plane.figure(marks, handles, probe, note, sliced=True)


def _answers(frame: RulesFrame, plane: Plane) -> list[Mark]:
    """What the layer says everywhere."""
    model, W = frame.model, frame.shown.W
    if model.rule.supervised and not model.classifies:
        return plane.model_map(frame)
    if plane.projection.plots_target:
        return []
    grid = plane.grid()
    net = model.nets(frame.shown, model.scaler.scale(plane.lift(grid.points())))
    net /= 2 * np.abs(net).max() or 1
    if model.params.rule == "winner":
        return regions(grid, 0.5 + net, "faint")
    marks: list[Mark] = []
    if model.rule.supervised and W.any():
        # Each class's net, so that its region fades where another's comes close.
        scores = net if len(W) > 1 else np.zeros((len(net), len(model.data.classes)))
        if len(W) == 1:
            scores[:, model.present[0]], scores[:, model.present[-1]] = -net[:, 0], net[:, 0]
        marks = regions(grid, 0.5 + scores, None)
    for k, w in enumerate(model.scaler.unscale_weights(model.layer.with_bias(W[:MOST_ARROWS]))):
        colour = colour_of(model, model.rule, k, len(W))
        marks.append(Line(HalfPlane.on(plane, w).ends(), 1.5, colour=colour, label="" if k else "net = 0"))
    return marks


def _tips(model: Rules, plane: Plane, W: Floats, zoom: float) -> Floats:
    """Weight vectors share the space of the scaled inputs."""
    return plane.project(model.scaler.unscale(zoom * W[:, model.layer.bias :]))


def _zoom(frame: RulesFrame, plane: Plane) -> float:
    """A power of two that keeps the arrows in sight. It depends on the data, until the weights outgrow it."""
    model, W = frame.model, frame.shown.W
    origin = _tips(model, plane, 0 * W, 1)[0]
    room = np.ptp(plane.projection.home, axis=1) / 2
    unit = np.abs(plane.projection.forward * model.scaler.span[:, None]).max(axis=0)
    reach = np.maximum(np.abs(_tips(model, plane, W, 1) - origin).max(axis=0), unit)
    return float(2 ** np.floor(np.log2(1 / max((reach / room).max(), 1e-200))))


def _move(frame: RulesFrame, plane: Plane, zoom: float, k: int, x: float, y: float) -> Change:
    model, W = frame.model, frame.state.W.copy()
    row = model.scaler.unscale(zoom * W[[k], model.layer.bias :])
    W[k, model.layer.bias :] = np.clip(model.scaler.scale(plane.lift((x, y), row))[0] / zoom, -1e30, 1e30)
    if frame.state.position == 0:
        return Change({"weights": [[float(f"{w:.4g}") for w in row] for row in W]}, label="Moved a weight vector")
    return Change(state=lambda rules, state: rules.set_weights(state, k, W[k]), label="Moved a weight vector")


def _probe(frame: RulesFrame, plane: Plane, x: float, y: float) -> str:
    answer = frame.model.predict(frame.shown, plane.lift((x, y)))[0]
    if frame.model.params.rule == "winner":
        return f"neuron {answer + 1} wins"
    return f"f(net) = {', '.join(num(o, 3) for o in np.ravel(answer)[:4])}"


def activation(frame: RulesFrame) -> Figure:
    model, state = frame.model, frame.state
    layer, reach = model.layer, 5.0
    net = np.linspace(-reach, reach, 161)
    o, slope = layer.activation.with_slope(net, layer.steepness)
    top = 2.5 if model.params.rule == "widrow-hoff" else max(1.25, 1.1 * slope.max())
    marks: list[Mark] = [
        Segments([[-reach, 0, reach, 0], [0, -top, 0, top]], colour="faint"),
        Line(np.column_stack([net, o]), 2.5, colour="accent", label=f"f = {layer.activation.formula}"),
        Line(np.column_stack([net, slope]), 2, colour="good", label="f′"),
    ]
    if frame.before is not None and not frame.hurried:
        k = story.spoken_of(state)
        # A net beyond the axis is shown at its end.
        at, output = np.clip(state.values[NET, k], -reach, reach), np.clip(state.values[OUTPUT, k], -top, top)
        if layer.rule.supervised:
            d = np.clip(layer.targets[layer.kinds[state.sample], k], -top, top)
            marks += [
                Segments([at, output, at, d], 2, colour="focus"),
                Points((at, d), "d", 9, hollow=True, colour="focus", label="d"),
            ]
        marks += [Points((at, state.values[SLOPE, k]), colour="good"), Points((at, output), size=11, colour="focus")]
    return Figure(marks, Axis("net", (-1.05 * reach, 1.05 * reach)), Axis("", (-min(top, 2.5), top)))


def activations(frame: RulesFrame) -> Diagram:
    """The five functions with their derivatives, to choose from."""
    model, (width, height) = frame.model, frame.diagram_size
    net, wide, tall = np.linspace(-4, 4, 65), width / 3, height / 2
    marks: list[Mark] = []
    handles = []
    for i, (name, function) in enumerate(list(FUNCTIONS.items())[:5]):
        left, top = i % 3 * wide, i // 3 * tall
        x, y, unit = left + wide / 2, top + tall / 2 + 9, (tall - 34) / 2
        chosen, across = function is model.layer.activation, x + net * (wide - 20) / 8
        o, slope = function.with_slope(net, model.params.steepness)
        marks += [
            Text(x, top + 12, name, bold=chosen, colour="accent" if chosen else "ink"),
            Segments([[across[0], y, across[-1], y], [x, y - unit, x, y + unit]], colour="faint"),
            Line(np.column_stack([across, y - unit * np.minimum(slope, 1.1)]), 1.6, colour="good"),
            Line(np.column_stack([across, y - unit * o]), 2, colour="accent"),
        ]
        if model.params.rule in ("hebb", "delta"):
            area = (left, top, left + wide, top + tall)
            handles.append(Handle(x, y, partial(_choose, name), f"Click to use {function.formula}", area))
    marks += [
        Text(2.2 * wide, 1.5 * tall - 14, "— f(net)", (0, 0.5), bold=True, colour="accent"),
        Text(2.2 * wide, 1.5 * tall + 4, "— f′(net)", (0, 0.5), bold=True, colour="good"),
        Text(2.2 * wide, 1.5 * tall + 22, f"λ = {num(model.params.steepness)}", (0, 0.5), colour="muted"),
    ]
    return Diagram(marks, handles=handles)


def _choose(name: str, _x: float, _y: float) -> Change:
    return Change({"activation": name})


def nets(frame: RulesFrame) -> Figure:
    """The competition: each neuron's net for this sample."""
    values = frame.state.values
    marks: list[Mark] = []
    limit = 1.25 * round_up(frame.model.layer.longest * 0.99)
    limit = max(limit, 1.25 * np.abs(values[NET]).max())
    for k, net in enumerate(values[NET]):
        won = bool(values[OUTPUT, k]) and frame.phase.name != story.NETS
        marks.append(Boxes([k + 0.65, 0, k + 1.35, net], 0.9 if won else 0.3, colour=k))
        if won:
            marks.append(Text(k + 1, max(net, 0), "winner", offset=(0, -10), bold=True))
    note = "" if frame.state.position else "Take a step to see the neurons compete."
    x = Axis("neuron", (0.4, values.shape[1] + 0.6), whole=True)
    return Figure(marks, x, Axis("net", (-limit, limit)), note=note)
