"""Gradient descent: the path over the function, what each rate would do from here, and four rates side by side."""

from functools import lru_cache

import numpy as np

from cisim.algorithms.regression import descent_story as story
from cisim.algorithms.regression.descent import Descent, DescentState
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.landscape import Landscape
from cisim.ui.plots.marks import Axis, Figure, Handle, Line, Mark, Message, Picture, Points, Segments, Text, padded
from cisim.ui.plots.trail import arrow, trail
from cisim.ui.view import Frame, Panels, View

DescentFrame = Frame[Descent, DescentState]
COMPARED_STEPS = 30


class DescentView(View[Descent]):
    speed = (10, "step")

    def main(self, model: Descent) -> Panels:
        return {"Landscape": landscape}

    def upper(self, model: Descent) -> Panels:
        return {"Four rates": rates, "Value": lambda f: chart(f, "Value"), "Slope": lambda f: chart(f, "Slope")}

    def lower(self, model: Descent) -> Panels:
        return {"Step length": step_length}


def landscape(frame: DescentFrame) -> Figure:
    model, here = frame.model, frame.shown
    land = Landscape.of(model.objective, frame.size, frame.window, here.x)
    spot = land.project(here.x[None])[0]
    visited = frame.curves[:, -len(here.x) :]
    marks: list[Mark] = [Points(land.project(model.lowest[0][None]), "star", 15, colour="good", label="lowest")]
    marks += trail(visited, land.project)
    marks.append(Points(land.project(visited[:1]), size=13, hollow=True, colour="accent", label="start"))
    if land.is_curve:
        along = np.array([1.0, here.gradient[0]])
        ends = [arrow(spot, sign * along, land.window, frame.size, 75)[2:] for sign in (-1, 1)]
        marks.append(Line(ends, 2, colour=1, label="tangent"))
    downhill = np.append(-here.gradient, 0)[:2]
    if model.steepness(here) > model.params.tolerance:
        pointer = arrow(spot, downhill, land.window, frame.size, 48)
        marks.append(Segments(pointer, 2.5, arrow=True, colour="focus", label="downhill, −∇f"))
    marks += [
        Points(spot, size=14, colour="focus"),
        land.caption(f"f = {num(here.value, 6)} at {story.place(here.x)}"),
    ]
    if frame.state.position == 0:
        (_, right), (_, top) = land.window
        marks.append(Text(right, top, "Click anywhere to start there", (1, 0), (-8, 6), colour="muted", backdrop=True))

    def begin(x: float, y: float) -> Change:
        low, high = model.objective.low, model.objective.high
        decimals = 3 - int(np.floor(np.log10((high - low).min())))
        start = np.clip(np.round([x, y][: len(low)], decimals), low, high)
        return Change({"start": start.tolist()}, restart=True, label="Moved the start")

    (left, right), (bottom, top) = land.window
    return land.figure(marks, [Handle(spot[0], spot[1], begin, "Click to start here", (left, bottom, right, top))])


def step_length(frame: DescentFrame) -> Picture:
    """f after one step from here, for every rate. The gradient promises the straight line."""
    model, here = frame.model, frame.shown
    rate, promise = model.rate_at(here.position), float(here.gradient @ here.gradient)
    if model.steepness(here) <= model.params.tolerance:
        return Message("There is no way downhill from here, so no rate would move the point.")
    span = float((model.objective.high - model.objective.low).min())
    alphas = np.linspace(0, max(1.5 * rate, min(80 * rate, 0.35 * span / np.sqrt(promise))), 160)
    alphas = np.sort(np.append(alphas, rate))
    values = model.objective.f(model.clamp(here.x - alphas[:, None] * here.gradient))
    values = np.where(np.abs(values) < 1e150, values, np.nan)
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    chosen = float(values[alphas.searchsorted(rate)])
    if low < here.value:  # A steep far side must not flatten the dip.
        high = float(np.nanmax([min(high, here.value + (here.value - low)), chosen]))
    y_range, last = padded(low, high, 0.15), float(alphas[-1])
    reach = min(last, (here.value - y_range[0]) / promise)
    marks: list[Mark] = [
        Line([(0, here.value), (last, here.value)], 1, colour="faint"),
        Line([(0, here.value), (reach, here.value - reach * promise)], 1.5, dashed=True, colour=1, label="tangent"),
        Line(np.column_stack([alphas, np.minimum(values, 2 * y_range[1] - low)]), colour="accent", label="true f"),
        Points((rate, chosen), size=13, colour="focus", label=f"α = {num(rate, 3)}"),
    ]

    def choose(x: float, _y: float) -> Change | None:
        return Change({"rate": float(f"{x * model.params.rate / rate:.3g}")}) if 1e-20 < x < 1e20 else None

    handles = [Handle(rate, chosen, choose, "Drag to change the rate")] if np.isfinite(chosen) else []
    return Figure(marks, Axis("rate α of the next step", (0, last)), Axis("f after it", y_range), handles=handles)


@lru_cache(maxsize=4)
def _compared(model: Descent) -> list[tuple[str, Floats]]:
    rate, runs = model.params.rate, []
    for name, factor, decay in (("α/10", 0.1, 0.0), ("α", 1, 0.0), ("25α", 25, 0.0), ("25α, decaying", 25, 1.0)):
        other = Descent(model.params.model_copy(update={"rate": factor * rate, "decay": decay}), None, 0)
        state = other.start()
        first = state.value
        values = np.append(first, other.advance(state, COMPARED_STEPS)[:, 2])
        runs.append((name, np.column_stack([np.arange(len(values)), values])))
    return runs


def rates(frame: DescentFrame) -> Figure:
    runs = _compared(frame.model)
    values = np.concatenate([points[:, 1] for _, points in runs])
    low, high, first = values.min(), values.max(), values[0]
    high = min(high, first + 2 * (first - low)) if low < first else high
    marks: list[Mark] = [
        Line(np.minimum(points, [np.inf, 3 * high - 2 * low]), 2.5 if name == "α" else 1.5, colour=colour, label=name)
        for (name, points), colour in zip(runs, (9, 0, 5, 2), strict=True)
    ]
    return Figure(marks, Axis("steps from the same start", (0, COMPARED_STEPS)), Axis("f", padded(low, high)))
