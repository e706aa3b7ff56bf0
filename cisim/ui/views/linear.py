"""Linear regression: the fit with its errors, the path on the contours of J, and the matrices of the normal method."""

from functools import lru_cache, partial

import numpy as np

from cisim.algorithms.regression import linear_story as story
from cisim.algorithms.regression.linear import Linear, LinearState
from cisim.aliases import Floats
from cisim.core.experiment import Change
from cisim.core.explanation import num, sub
from cisim.ui.plots.charts import chart
from cisim.ui.plots.maps import Grid, tinted
from cisim.ui.plots.marks import (
    Axis,
    Boxes,
    Diagram,
    Figure,
    Handle,
    Line,
    Mark,
    Points,
    Segments,
    Text,
    Window,
    padded,
)
from cisim.ui.plots.plane import Plane
from cisim.ui.plots.scores import residuals
from cisim.ui.plots.trail import arrow, trail
from cisim.ui.view import Frame, Panels, View
from cisim.ui.views.coefficients import coefficients, move_to

LinearFrame = Frame[Linear, LinearState]
MOST_ERRORS = 300


class LinearView(View[Linear]):
    speed = (5, "step")

    def main(self, model: Linear) -> Panels:
        panels = {"Fit": fit, "Predicted": predicted}
        return dict(reversed(panels.items())) if len(model.data.features) > 2 else panels

    def upper(self, model: Linear) -> Panels:
        first: Panels = {"Cost J": partial(chart, name="Cost J")}
        if model.params.method == "normal":
            first = {"Matrices": matrices}
        return {**first, "Terms": coefficients, **({"Degrees": degrees} if len(model.data.features) == 1 else {})}

    def lower(self, model: Linear) -> Panels:
        return {"Contours": contours, "Residuals": residuals}


def _curve(model: Linear, state: LinearState, window: Window) -> Floats:
    x, (bottom, top) = np.linspace(*window[0], 2 if model.size == 2 else 240), window[1]
    h = model.respond(state, model.scaler.scale(x[:, None]))[:, 0]
    return np.column_stack([x, np.clip(h, bottom - 1e4 * (top - bottom), top + 1e4 * (top - bottom))])


def _errors(frame: LinearFrame, x: Floats, y: Floats, h: Floats) -> Segments:
    lit = frame.phase.name in (story.ERRORS, story.RESIDUALS) and not frame.hurried
    ends = np.column_stack([x, y, x, h])[:: len(x) // MOST_ERRORS + 1]
    return Segments(ends, 1.5 if lit else 1, colour="focus" if lit else "muted", alpha=0.65, label="errors")


def _plane(frame: LinearFrame) -> Plane:
    """A curve through a handful of points swings far beyond them, and that is the thing to see."""
    plane = Plane.of(frame)
    if plane.projection.plots_target and frame.window is None and frame.model.params.degree > 1 and frame.model.m < 12:
        plane.window = plane.window[0], padded(*plane.window[1], 0.55)
    return plane


def fit(frame: LinearFrame) -> Figure:
    model, plane = frame.model, _plane(frame)
    stepping = frame.before is not None and not frame.hurried
    ring = [plane.ring([frame.phase.focus])] if stepping and frame.phase.focus is not None else []
    if not plane.projection.plots_target:
        marks = [*plane.model_map(frame), *plane.points(model.held_out), *ring]
        return plane.figure(marks, probe=plane.model_probe(frame))
    (left, right), (bottom, top) = plane.window
    if frame.window is None and -0.6 * (top - bottom) < -bottom < 0.1 * (top - bottom):
        bottom = -0.08 * top  # The fit starts at h = 0, which should be in sight.
        plane.window = (left, right), (bottom, top)

    some = slice(None, None, model.m // MOST_ERRORS + 1)
    h = np.clip(frame.shown.w @ model.design.X[:, some], 2 * bottom - top, 2 * top - bottom)
    marks = [_errors(frame, model.data.X[model.train[some], 0], model.y[some], h), *plane.points(model.held_out)]
    if stepping and frame.before is not None and frame.phase.name == story.UPDATE:
        marks.append(Line(_curve(model, frame.before, plane.window), 1.5, dashed=True, colour="muted", label="before"))
    marks += [
        Line(_curve(model, frame.shown, plane.window), 2.5, colour="accent", label="fit"),
        Text(left, top, f"h = {model.polynomial(frame.shown.w)}", (0, 0), (8, 6), bold=True, backdrop=True),
        *ring,
    ]
    handles = []
    if model.size == 2 and model.params.method == "gradient":
        x = left + np.array([0.15, 0.85]) * (right - left)
        grips = np.column_stack([x, model.predict(frame.shown, x[:, None])])
        marks.append(Points(grips, size=11, colour="paper", edge="accent"))
        handles = [
            Handle(a[0], a[1], partial(_tilt, frame, a[0], b), "Drag to move the line") for a, b in (grips, grips[::-1])
        ]
    return plane.figure(marks, handles, plane.model_probe(frame))


def _tilt(frame: LinearFrame, x: float, pivot: Floats, _x: float, y: float) -> Change:
    slope = (y - pivot[1]) / (x - pivot[0])
    return move_to(frame, frame.model.design.from_raw(np.array([y - slope * x, slope])), "Moved the line")


def predicted(frame: LinearFrame) -> Figure:
    """Every feature at once: a perfect fit puts each sample on the diagonal."""
    model = frame.model
    assert model.data.y is not None
    low, high = span = padded(model.data.y.min(), model.data.y.max(), 0.12)
    marks: list[Mark] = [Line([(low, low), (high, high)], colour="accent", label="h = y")]
    for name, rows, Z in (("training", model.train, model.X), ("test", model.test, model.X_test)):
        if len(rows):
            some = slice(None, None, len(rows) // 1000 + 1)
            y, h = model.data.y[rows[some]], model.respond(frame.shown, Z[some])[:, 0]
            h = np.clip(h, low + 0.01 * (high - low), high - 0.01 * (high - low))
            if name == "training":
                marks.insert(0, _errors(frame, y, y, h))
            marks.append(Points(np.column_stack([y, h]), size=7, hollow=name == "test", colour=0, label=name))
    note = "A prediction out of sight is drawn at the edge."
    return Figure(marks, Axis(f"true {model.data.target}", span), Axis("predicted, h", span), note=note)


def _cost_at(model: Linear, xy: Floats) -> Floats:
    """J over (θ₀, θ₁), with the other coefficients at their best values. It is a quadratic about its minimum."""
    away = (xy - model.exact.weights[:2]) @ model.rows[:, :2].T
    penalty = model.params.l2 * (xy[:, 1] - model.exact.weights[1]) ** 2
    cost: Floats = model.least_cost + ((away**2).sum(axis=1) + penalty) / (2 * model.m)
    return cost


@lru_cache(maxsize=2)
def _bowl(model: Linear, window: Window) -> list[Mark]:
    grid = Grid(window, 90, 60)
    with np.errstate(all="ignore"):
        height = np.sqrt(np.maximum(_cost_at(model, grid.points()) - model.least_cost, 0))
    if not 0 < height.max() < np.inf:
        return []
    height /= height.max()
    lines = grid.contours(height, (np.linspace(0, 1, 11)[1:-1] ** 1.4).tolist())
    return [grid.image(tinted(1, 0.4 * height)), Line(lines, 1, colour="muted", alpha=0.55)]


def contours(frame: LinearFrame) -> Figure:
    model, here = frame.model, frame.shown.w[:2]
    best = model.exact.weights[:2]
    # One scale for both axes, so that the path crosses the contours at right angles. A start that is
    # being dragged must not move them, so they depend on the data alone.
    unit = 1.5 * (np.abs(best) / frame.size).max() or 0.01
    (left, bottom), (right, top) = (0.55 * best + sign * unit * np.array(frame.size) / 2 for sign in (-1, 1))
    window = frame.window or ((float(left), float(right)), (float(bottom), float(top)))
    (left, right), (bottom, top) = window
    far = 1e3 * np.array([right - left, top - bottom])
    marks: list[Mark] = [*_bowl(model, window), Points(best, "star", 16, colour="good", label="minimum")]
    handles = []
    if model.params.method == "gradient":
        marks += trail(frame.curves[:, -2:], lambda xy: np.clip(xy, best - far, best + far))
        if not frame.shown.stop:
            pointer = arrow(here, -frame.shown.gradient[:2], window, frame.size, 36)
            marks.append(Segments(pointer, 2, arrow=True, colour="focus", label="−g"))

        def move(x: float, y: float) -> Change:
            return move_to(frame, np.append([x, y], frame.shown.w[2:]), "Moved θ")

        handles = [Handle(here[0], here[1], move, "Click to put θ here", (left, bottom, right, top))]
    marks.append(Points(here, size=12, colour="focus", label="θ"))
    x, y = (f"{'scaled ' * model.design.scaled}θ{sub(j)}" for j in (0, 1))
    return Figure(
        marks,
        Axis(x, window[0]),
        Axis(y, window[1]),
        note="A slice, with the other θⱼ at their best." if model.size > 2 else "",
        handles=handles,
        probe=lambda x, y: f"J = {num(_cost_at(model, np.array([[x, y]]))[0])}",
        zoomable=True,
    )


def matrices(frame: LinearFrame) -> Diagram:
    """X·θ ≈ y while the matrix is being built, and then the normal equations."""
    model, position = frame.model, frame.state.position
    width, height = frame.diagram_size
    titles, A, b = ("X", "θ", "≈", "y"), model.design.X.T, model.y
    if position > 1:
        titles, (A, b) = ("XᵀX + λI′" if model.params.l2 else "XᵀX", "θ", "=", "Xᵀy"), model.equations
    columns = min(model.size, max(int(width - 60) // 62 - 2, 1))
    cell, most = min((width - 60) / (columns + 2), 84), max(int(height - 58) // 21, 2)
    left = (width - 44 - cell * (columns + 2)) / 2
    top = max((height - 21 * min(most, len(A))) / 2, 32)
    marks: list[Mark] = []
    blocks = ((A, 0.0, titles[0]), (frame.state.w[:, None], columns * cell + 16, "θ"))
    for values, shift, title in (*blocks, (b[:, None], (columns + 1) * cell + 44, titles[3])):
        shown, x = values[:most, :columns], left + shift
        right, unknown = x + cell * shown.shape[1], title == "θ" and position < 3
        box = [x, top, right, top + 21 * len(shown)]
        marks.append(Boxes(box, 0.08, 1, radius=4, colour="focus" if title == "θ" else "accent"))
        marks.append(Text((x + right) / 2, top - 13, title, bold=True, size=13))
        for (i, j), value in np.ndenumerate(shown):
            # What rounding leaves of a sum that is exactly 0 would only puzzle.
            text = num(0 if position > 1 and model.design.scaled and abs(value) < 1e-12 * abs(values[0, 0]) else value)
            text = f"θ{sub(i)}" if unknown else text
            marks.append(Text(x + (j + 0.5) * cell, top + 21 * i + 11, text, room=cell - 2))
    marks.append(Text(left + columns * cell + 8, top + 21, "·", size=16))
    marks.append(Text(left + (columns + 1) * cell + 30, top + 21, titles[2], size=16))
    part = "; its top left corner is shown" if len(A) > most or columns < model.size else ""
    marks.append(
        Text(width / 2, height - 11, f"{titles[0]} is {len(A):,} × {model.size}{part}", size=11, colour="muted")
    )
    return Diagram(marks)


@lru_cache(maxsize=2)
def _rivals(model: Linear) -> list[tuple[Linear, LinearState]]:
    fits = []
    for degree in (1, 2, 4):
        params = model.params.model_copy(update={"degree": degree, "method": "normal"})
        rival = Linear(params, model.data, model.seed, model.held_out)
        fits.append((rival, rival.at(rival.exact.weights)))
    return fits


def degrees(frame: LinearFrame) -> Figure:
    """The best fits of degrees 1, 2 and 4, with their errors on the test rows if there are any."""
    model, plane = frame.model, _plane(frame)
    metric = "test_rmse" if len(model.test) else "rmse"
    marks: list[Mark] = []
    for colour, (rival, state) in enumerate(_rivals(model), 1):
        error = rival.metrics(state).get(metric, np.inf)
        label = f"{rival.params.degree}: {num(error if error > 1e-12 * np.abs(model.y).max() else 0, 3)}"
        marks.append(
            Line(_curve(rival, state, plane.window), colour=colour, label=label if colour > 1 else f"degree {label}")
        )
    rows = plane.drawn[:: len(plane.drawn) // 300 + 1]
    marks.append(Points(plane.projection.locate(model.data, rows), size=7, colour=0))
    axes = (Axis(label, span) for label, span in zip(plane.projection.labels, plane.window, strict=True))
    return Figure(marks, *axes, note=f"Each best fit, with its {'test' if len(model.test) else 'training'} RMSE.")
