"""A function to optimise, as a curve or a contour map, with its feasible region."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cisim.algorithms.evolution.loop import LARGEST
from cisim.algorithms.evolution.objective import Objective
from cisim.aliases import Floats
from cisim.core.explanation import num
from cisim.ui.plots.maps import Grid, heat, tinted
from cisim.ui.plots.marks import Axis, Boxes, Figure, Handle, Line, Mark, Range, Text, Window, padded

SAMPLES = 1200
GREEN = 2


@dataclass(frozen=True)
class Landscape:
    """With more than two variables it is a slice, in the first two, through the point whose others are `rest`."""

    objective: Objective
    window: Window
    size: tuple[int, int]
    rest: tuple[float, ...]

    @classmethod
    def of(cls, objective: Objective, size: tuple[int, int], window: Window | None, through: Floats) -> "Landscape":
        return cls(objective, window or _home(objective), size, tuple(through[2:].tolist()))

    @property
    def is_curve(self) -> bool:
        return len(self.objective.names) == 1

    def project(self, X: Floats) -> Floats:
        """Where points lie on the picture. On a curve, a value that is out of sight or undefined lies at the edge."""
        if not self.is_curve:
            return X[:, :2]
        bottom, top = self.window[1]
        f = np.nan_to_num(self.objective.f(X), nan=bottom if self.objective.maximise else top)
        return np.column_stack([X[:, 0], np.clip(f, bottom, top)])

    def lift(self, xy: Floats) -> Floats:
        return xy[:, :1] if self.is_curve else np.column_stack([xy, np.tile(self.rest, (len(xy), 1))])

    def figure(self, marks: Sequence[Mark], handles: Sequence[Handle] = ()) -> Figure:
        objective = self.objective
        names, note = objective.names, str(objective)
        if objective.constraints:
            note += f"  subject to  {objective.constraints.text}"
        if not self.is_curve:
            note = f"{'A slice through the best point. ' * bool(self.rest)}{note}.  Orange is high."
        return Figure(
            [*_scenery(self), *marks],
            Axis(names[0], self.window[0]),
            Axis(f"f({names[0]})" if self.is_curve else names[1], self.window[1]),
            note=note,
            handles=handles,
            probe=self._probe,
            zoomable=True,
        )

    def caption(self, text: str) -> Text:
        return Text(self.window[0][0], self.window[1][1], text, (0, 0), (8, 6), bold=True, backdrop=True)

    def _probe(self, x: float, y: float) -> str:
        X = self.lift(np.array([[x, y]]))
        told = f"f({num(x)}{'' if self.is_curve else f', {num(y)}'}) = {num(self.objective.f(X)[0], 6)}"
        missed = self.objective.violation(X)[0]
        return told if missed == 0 else f"{told}\ninfeasible, out by {num(missed)}"


def _values(objective: Objective, X: Floats) -> Floats:
    f = objective.f(X)
    return np.where(np.abs(f) < LARGEST, f, np.nan)


@lru_cache(maxsize=8)
def _home(objective: Objective) -> Window:
    low, high = objective.low, objective.high
    if len(low) > 1:
        # Optima often lie on the edge, where the caption and the note must not cover them.
        return padded(low[0], high[0], 0.02), padded(low[1], high[1], 0.1)
    f = _values(objective, np.linspace(low, high, SAMPLES))
    f = f[np.isfinite(f)] if np.isfinite(f).any() else np.zeros(1)
    least, lower, upper, most = np.quantile(f, [0, 0.02, 0.98, 1])
    if upper > lower:  # A pole must not flatten the rest.
        least, most = max(least, lower - 3 * (upper - lower)), min(most, upper + 3 * (upper - lower))
    return padded(low[0], high[0], 0.02), padded(least, most, 0.12)


@lru_cache(maxsize=8)
def _scenery(landscape: Landscape) -> list[Mark]:
    """What stays the same from step to step, and so is worked out once."""
    objective = landscape.objective
    seen = [
        (max(a, low), min(b, high))
        for (a, b), low, high in zip(landscape.window, objective.low, objective.high, strict=False)
    ]
    if any(a >= b for a, b in seen):
        return []
    return _curve(landscape, seen[0]) if landscape.is_curve else _map(landscape, (seen[0], seen[1]))


def _curve(landscape: Landscape, span: Range) -> list[Mark]:
    objective, (bottom, top) = landscape.objective, landscape.window[1]
    x = np.linspace(*span, min(SAMPLES, landscape.size[0]))
    f = np.clip(_values(objective, x[:, None]), 2 * bottom - top, 2 * top - bottom)
    marks: list[Mark] = [Line(np.column_stack([x, f]), 1.5, colour="muted")]
    if objective.constraints:
        changes = np.diff(objective.violation(x[:, None]) == 0, prepend=False, append=False)
        runs = [(x[first], bottom, x[end - 1], top) for first, end in np.flatnonzero(changes).reshape(-1, 2)]
        marks.insert(0, _feasible(np.reshape(runs, (-1, 4))))
    return marks


def _map(landscape: Landscape, window: Window) -> list[Mark]:
    objective, cell = landscape.objective, 9 if landscape.rest else 4
    grid = Grid(window, *(int(np.clip(side / cell, 8, 800 / cell)) for side in landscape.size))
    X = landscape.lift(grid.points())
    f = _values(objective, X)
    ordered = np.sort(f[np.isfinite(f)])
    marks: list[Mark] = []
    if len(ordered) and ordered[0] < ordered[-1]:
        # Half by value and half by rank, so that neither a narrow peak nor a wide valley loses its detail.
        height = ((f - ordered[0]) / (ordered[-1] - ordered[0]) + ordered.searchsorted(f) / len(ordered)) / 2
        lines = grid.contours(height, np.linspace(0, 1, 10)[1:-1].tolist())
        if len(lines) > 6000:  # A rugged map would be all lines, and slow to paint.
            lines = grid.contours(height, [0.1, 0.9])
        marks.append(grid.image(heat(height, 0, 1, 0.3 if objective.constraints else 0.5)))
        marks.append(Line(lines, 1, colour="muted", alpha=0.4))
    if objective.constraints:
        missed = objective.violation(X)
        marks += [grid.image(tinted(GREEN, 0.35 * (missed == 0))), _feasible(np.empty((0, 4)))]
        marks.append(Line(grid.contours(objective.constraints.excess(X), [0.0]), 1.5, colour=GREEN))
    return marks


def _feasible(corners: Floats) -> Boxes:
    return Boxes(corners, fill=0.25, width=0, colour=GREEN, label="feasible")
