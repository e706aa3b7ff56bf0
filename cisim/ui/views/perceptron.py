"""The perceptron: its line over the data, the neuron with this sample's numbers, and updates against their bound."""

from functools import partial

import numpy as np

from cisim.algorithms.neurons import perceptron_story as story
from cisim.algorithms.neurons.perceptron import Perceptron, PerceptronState
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num, sub
from cisim.ui.plots.charts import chart, charts
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.halfplane import HalfPlane
from cisim.ui.plots.marks import Area, Diagram, Figure, Handle, Line, Mark, Points, Segments, Text, padded
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import score_panels
from cisim.ui.view import Frame, Panels, View

PerceptronFrame = Frame[Perceptron, PerceptronState]


class PerceptronView(View[Perceptron]):
    speed = (20, "step")

    def main(self, model: Perceptron) -> Panels:
        return {"Boundary": boundary}

    def upper(self, model: Perceptron) -> Panels:
        return {**charts(model), "Updates": updates}

    def lower(self, model: Perceptron) -> Panels:
        return {"Neuron": neuron, **score_panels(model)}


def boundary(frame: PerceptronFrame) -> Figure:
    model, plane = frame.model, Plane.of(frame)

    def half(w: Floats) -> HalfPlane:
        return HalfPlane.on(plane, model.scaler.unscale_weights(w))

    line, answering = half(frame.shown.w), half(model.answering(frame.shown))
    minus: Colour = "faint" if model.minus is None else model.minus
    marks: list[Mark] = [
        Area(answering.region(+1), colour=model.plus, alpha=0.14),
        Area(answering.region(-1), colour=minus, alpha=0.14),
    ]
    stepping = frame.before is not None and not frame.hurried
    if stepping and frame.before is not None and frame.phase.name == story.UPDATE:
        marks.append(Line(half(frame.before.w).ends(), dashed=True, colour="muted", label="before"))
    if model.params.pocket:
        marks.append(Line(answering.ends(), 2.5, colour="good", label="pocket"))
    marks = [*marks, *plane.points(model.held_out), Line(line.ends(), 2.5, label="w·x = 0")]

    handles = []
    if len(line.ends()):
        grips = line.along([0.25, 0.75])
        foot, tip = line.normal(44)
        beyond = foot + 1.25 * (tip - foot)
        marks += [Segments([*foot, *tip], 2, arrow=True), Text(beyond[0], beyond[1], "w", bold=True, size=14)]
        if len(plane.projection.pair) == 2:
            marks.append(Points(grips, size=11, colour="paper", edge="ink"))
            for grip, pivot in (grips, grips[::-1]):
                handles.append(Handle(grip[0], grip[1], partial(_turn, frame, line, pivot), "Drag to turn the line"))
    if stepping and frame.phase.name != story.END_EPOCH:
        ring = plane.ring([model.train[frame.state.sample]], "this sample")
        if len(line.ends()) and len(model.data.features) == 2:
            sample = np.ravel(ring.xy)
            marks.append(Segments([*sample, *line.nearest(sample)], 2, dashed=True, colour="focus"))
        marks.append(ring)
    if frame.state.stop == "epochs" and model.separation.overlap is not None:
        marks.append(plane.ring(model.train[model.separation.overlap], "no line parts these"))
    return plane.figure(marks, handles, plane.model_probe(frame), sliced=True)


def _turn(frame: PerceptronFrame, line: HalfPlane, pivot: Floats, x: float, y: float) -> Change:
    weights = line.through(pivot, np.array([x, y]))
    if frame.state.position == 0:
        return Change({"weights": [float(f"{w:.6g}") for w in weights]}, label="Moved the line")
    return Change(state=lambda model, state: model.set_weights(state, weights), label="Moved the line")


def updates(frame: PerceptronFrame) -> Figure:
    bound = frame.model.bound()
    if bound is None:
        why = "No bound: no line separates the classes." if frame.model.separation.margin is None else ""
        figure = chart(frame, "Updates")
        return Figure(figure.marks, figure.x, figure.y, note=why or "The bound R²/γ² holds from zero weights only.")
    label = (
        f"bound R²/γ² = {num(frame.model.radius, 3)}² / {num(frame.model.separation.margin or 0, 3)}² = {num(bound)}"
    )
    limit = Line([(0, bound), (max(frame.model.params.epochs, 11), bound)], dashed=True, colour="bad", label=label)
    return chart(frame, "Updates", [limit], padded(0, max(bound, frame.all_curves[:, -1].max(initial=0))))


def neuron(frame: PerceptronFrame) -> Diagram:
    model, state = frame.model, frame.state
    width, height = frame.diagram_size
    w = frame.shown.w
    x = model.inputs_with_1[state.sample] if frame.before is not None else None
    shown = min(len(w), max(3, int((height - 30) / 40)))
    left, middle, right, centre = 0.2 * width, 0.64 * width, 0.86 * width, height / 2 - 8
    marks: list[Mark] = []
    for j in range(shown):
        y = (j + 0.5) * (height - 16) / shown
        strength = abs(w[j]) / (np.abs(w).max() or 1)
        colour: Colour = "faint" if w[j] == 0 else "plus" if w[j] > 0 else "minus"
        changed = frame.phase.name == story.UPDATE and not frame.hurried
        name = "bias" if j == 0 else model.data.features[j - 1]
        marks += [
            Segments([left, y, middle, centre], 1.5 + 4 * strength, colour=colour),
            Points((left, y), size=38, colour="paper", edge="muted"),
            Text(left, y, "1" if j == 0 else "" if x is None else num(x[j], 3), size=11),
            Text(left - 25, y, name, (1, 0.5), colour="muted", room=left - 28),
            Text(
                left + 0.42 * (middle - left),
                y + 0.42 * (centre - y),
                f"w{sub(j)} = {num(w[j], 3)}",
                backdrop=True,
                bold=changed,
                colour="focus" if changed else "ink",
            ),
        ]
    marks += [
        Segments([middle, centre, right - 21, centre], 2, arrow=True, colour="muted"),
        Points(
            (middle, centre), size=46, colour="paper", edge="focus" if frame.phase.name == story.ACTIVATE else "ink"
        ),
        Text(middle, centre, "Σ", size=20),
        Points((right, centre), size=40, colour="paper", edge="focus" if frame.phase.name == story.COMPARE else "ink"),
        Text(right, centre - 32, "sign", colour="muted"),
    ]
    if x is not None:
        y, right_answer = model.y[state.sample], model.y[state.sample] * state.activation > 0
        marks += [
            Text(middle, centre + 36, f"a = {num(state.activation, 3)}"),
            Text(right, centre, {1: "+1", 0: "0", -1: "−1"}[int(np.sign(state.activation))], size=14, bold=True),
            Text(right, centre + 36, f"y = {'+1' if y > 0 else '−1'}"),
        ]
        if frame.phase.name != story.ACTIVATE:
            verdict: Colour = "good" if right_answer else "bad"
            marks.append(Text(right, centre + 54, "right" if right_answer else "mistake", bold=True, colour=verdict))
    if shown < len(w):
        marks.append(Text(8, height - 4, f"and {len(w) - shown} more inputs", (0, 1), size=11, colour="muted"))
    return Diagram(marks)
