"""The six rules side by side: the same samples in the same order, and the path of each weight vector."""

from functools import partial

import numpy as np

from cisim.algorithms.neurons.rules import Rules, RulesState
from cisim.algorithms.neurons.rules_layer import RULES, Rule
from cisim.algorithms.neurons.rules_trails import trails
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour
from cisim.ui.plots.marks import Boxes, Diagram, Handle, Line, Mark, Message, Points, Segments, Text
from cisim.ui.plots.plane import Plane
from cisim.ui.view import Frame

MOST_POINTS, MOST_PATHS = 60, 6


def colour_of(model: Rules, rule: Rule, neuron: int, neurons: int) -> Colour:
    """A neuron that stands for a class has its colour."""
    if neurons > 1:
        return neuron
    return model.present[-1] if model.classifies and rule.supervised else "ink"


def compared(frame: Frame[Rules, RulesState]) -> Diagram | Message:
    model, (width, height) = frame.model, frame.diagram_size
    found = frame.later("trails", partial(trails, model))
    if found is None:
        return Message("Running the six rules…")
    plane = Plane.of(frame)
    forward = plane.projection.forward * model.scaler.span[:, None]
    forward = forward / np.where(forward.any(axis=0), np.linalg.norm(forward, axis=0), 1) * (1, -1)
    some = np.arange(0, len(model.X), len(model.X) // MOST_POINTS + 1)
    cloud, wide, tall = model.X[some] @ forward, width / 3, height / 2
    cloud /= np.abs(cloud).max() or 1
    marks: list[Mark] = []
    handles = []
    for i, (name, rule) in enumerate(RULES.items()):
        left, top = i % 3 * wide, i // 3 * tall
        box, chosen = (left + 3, top + 3, left + wide - 3, top + tall - 3), name == model.params.rule
        centre, radius = np.array([left + wide / 2, top + tall / 2 + 1]), min(wide - 16, tall - 42) / 2
        marks += [
            Boxes(box, 0.05 * chosen, 1.5 if chosen else 1, radius=6, colour="accent" if chosen else "grid"),
            Text(centre[0], top + 13, rule.title, bold=True, room=wide - 10),
        ]
        trail = found.get(name)
        if trail is None:
            marks.append(Text(centre[0], centre[1], "needs a target", colour="muted"))
            continue
        marks.append(Points(centre + radius * cloud, size=4 if radius < 60 else 6, colour="faint", alpha=0.7))
        seen = max(int(np.searchsorted(trail.positions, frame.shown.position, "right")), 1)
        paths = trail.weights[:, :MOST_PATHS, trail.bias :] @ forward
        # Each rule has its own scale, set by its whole run so that it holds still, unless that run explodes.
        scale = radius / (np.abs(paths[:seen] if trail.stop == "diverged" else paths).max() or 1)
        for k in range(paths.shape[1]):
            marks += _path(centre, centre + scale * paths[:seen, k], colour_of(model, rule, k, paths.shape[1]))
        caption = f"‖w‖ = {num(np.linalg.norm(trail.weights[seen - 1], axis=1).max(), 3)}"
        if frame.shown.position > trail.positions[-1]:
            caption = trail.stop if trail.stop == "diverged" else f"{caption}, {trail.stop or 'cut short'}"
        marks.append(Text(centre[0], top + tall - 12, caption, size=11, colour="muted", room=wide - 10))
        handles.append(
            Handle(centre[0], centre[1], partial(_choose, name), f"r = {rule.signal}\nClick to follow this rule", box)
        )
    return Diagram(marks, handles=handles)


def _path(origin: Floats, points: Floats, colour: Colour) -> list[Mark]:
    return [Line(points, 1, colour=colour, alpha=0.6), Segments([*origin, *points[-1]], 2, arrow=True, colour=colour)]


def _choose(rule: str, _x: float, _y: float) -> Change:
    return Change({"rule": rule})
