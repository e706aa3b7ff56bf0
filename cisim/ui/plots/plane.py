"""The plane on which data and decision maps are drawn, in the data's own units."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.explanation import num
from cisim.core.learner import MOST_CLASSES
from cisim.data.dataset import Dataset
from cisim.ui.plots.colours import Colour, shape_of
from cisim.ui.plots.maps import Grid, heat, regions
from cisim.ui.plots.marks import Axis, Brush, Figure, Handle, Line, Mark, Points, Window
from cisim.ui.plots.projection import projection
from cisim.ui.view import AnyFrame

MOST_DRAWN = 2_000
MOST_IN_LEGEND = 10


class Plane:
    """With more than two features it shows a pair of them, or two principal components, and maps are a slice."""

    def __init__(
        self, data: Dataset, size: tuple[int, int], window: Window | None, axes: object, regression: bool
    ) -> None:
        self.data, self.size, self.regression = data, size, regression
        self.projection = projection(data, axes, regression)
        self.window = window or self._home()
        self.drawn: Ints = np.arange(len(data))
        """The rows that get a marker."""
        if len(data) > MOST_DRAWN:
            # Multiples of the golden ratio spread evenly without falling into step with any period of the rows.
            self.drawn = np.unique((np.arange(MOST_DRAWN) * 0.6180339887498949 % 1 * len(data)).astype(np.int64))
        self._sliced = False

    @classmethod
    def of(cls, frame: AnyFrame) -> "Plane":
        regression = not getattr(frame.model, "classifies", True)
        return cls(frame.model.data, frame.size, frame.window, frame.options.get("axes"), regression)

    def _home(self) -> Window:
        """Features of like size get one scale, so that right angles and circles look right."""
        (left, right), (bottom, top) = home = self.projection.home
        if len(self.projection.pair) == 1 or not 0.25 < (right - left) / (top - bottom) < 4:
            return home
        unit = max((right - left) / self.size[0], (top - bottom) / self.size[1])
        x, y, dx, dy = (left + right) / 2, (bottom + top) / 2, unit * self.size[0] / 2, unit * self.size[1] / 2
        return (x - dx, x + dx), (y - dy, y + dy)

    def project(self, X: Floats) -> Floats:
        """Where rows in the data's units, such as centroids, lie on the plane."""
        return self.projection.project(X)

    def lift(self, xy: Any, X: Floats | None = None) -> Floats:
        """Rows in the data's units at `xy`. Features out of sight are those of `X`, or the data's means."""
        return self.projection.lift(np.reshape(xy, (-1, 2)), X)

    def grid(self, cell: float = 7) -> Grid:
        """Points `cell` pixels apart over what is in sight."""
        self._sliced = len(self.data.features) > 2
        columns, rows = (int(np.clip(side / cell, 8, 900 / cell)) for side in self.size)
        return Grid(self.window, columns, rows)

    def model_map(self, frame: AnyFrame, cell: float = 7) -> list[Mark]:
        """What a supervised model answers everywhere: class regions, a fitted curve, or a heat map."""
        model, state = frame.model, frame.shown

        def respond(xy: Floats) -> Floats:
            answer: Floats = model.respond(state, model.scaler.scale(self.lift(xy)))
            return answer

        if self.projection.plots_target:
            x = np.linspace(*self.window[0], 240)
            fit = np.column_stack([x, respond(np.column_stack([x, x]))[:, 0]])
            return [Line(fit, 2.5, colour="accent", label="model")]
        grid = self.grid(cell)
        if model.classifies:
            return regions(grid, respond(grid.points()))
        values = respond(grid.points())[:, 0]
        low, high = self._target_range()
        lines = grid.contours(values, np.linspace(low, high, 9)[1:-1].tolist())
        return [grid.image(heat(values, low, high, 0.45)), Line(lines, 1, colour="muted", alpha=0.6)]

    def _target_range(self) -> tuple[float, float]:
        assert self.data.y is not None
        y = self.data.y.reshape(len(self.data), -1)[:, 0]
        return float(y.min()), float(y.max())

    def points(self, held_out: Bools | None = None, groups: Ints | None = None) -> list[Mark]:
        """The data by class, with test rows hollow. `groups` colours the rows instead; −1 is grey."""
        rows = self.drawn
        xy = self.projection.locate(self.data, rows)
        size = 14 if len(rows) <= 12 else 10 if len(rows) <= 160 else 8 if len(rows) <= 600 else 5
        codes, names = (groups[rows], {}) if groups is not None else self._kinds()
        test = np.zeros(len(rows), bool) if held_out is None else held_out[rows]
        marks: list[Mark] = []
        for code in np.unique(codes).tolist():
            colour: Colour = "muted" if code < 0 else code
            shape, chosen = shape_of(max(code, 0)), codes == code
            marks.append(Points(xy[chosen & ~test], shape, size, colour=colour, label=names.get(code, "")))
            if test.any():
                marks.append(Points(xy[chosen & test], shape, size - 1, hollow=True, colour=colour))
        if test.any():
            marks.append(Points(xy[:0], hollow=True, colour="muted", label="test"))
        return marks

    def _kinds(self) -> tuple[Ints, dict[int, str]]:
        """A code for each drawn row, and the legend's names for the codes."""
        data, rows = self.data, self.drawn
        if data.y is None or len(data) == 0:
            return np.full(len(rows), -1), {}
        if self.projection.plots_target:
            return np.zeros(len(rows), np.int64), {0: "training"}
        if not data.numeric_target or (not self.regression and data.y.ndim == 1 and len(data.classes) <= MOST_CLASSES):
            return data.codes[rows], dict(enumerate(map(str, data.classes[:MOST_IN_LEGEND])))
        middle = sum(self._target_range()) / 2
        above = data.y.reshape(len(data), -1)[rows, 0] > middle
        return above.astype(np.int64), {0: f"{data.target} ≤ {num(middle)}", 1: f"{data.target} > {num(middle)}"}

    def ring(self, rows: Array | Sequence[int], label: str = "", size: float = 24) -> Points:
        """Rings around rows of the data: the samples that the explanation speaks of."""
        xy = self.projection.locate(self.data, np.asarray(rows, dtype=np.int64))
        return Points(xy, size=size, hollow=True, colour="focus", label=label)

    def model_probe(self, frame: AnyFrame) -> Callable[[float, float], str]:
        """What a supervised model says under the cursor."""
        model, state = frame.model, frame.shown

        def probe(x: float, y: float) -> str:
            answer = model.respond(state, model.scaler.scale(self.lift((x, y))))[0]
            if not model.classifies:
                return f"{self.data.target} = {', '.join(num(value) for value in answer[:4])}"
            share = f" ({answer.max():.0%})" if 0 < answer.max() < 1 else ""
            return f"{self.data.target}: {model.answers()[answer.argmax()]}{share}"

        return probe

    def figure(
        self,
        marks: Sequence[Mark],
        handles: Sequence[Handle] = (),
        probe: Callable[[float, float], str] | None = None,
        note: str = "",
        sliced: bool = False,
    ) -> Figure:
        """The finished plot, open to the paint tools. Set `sliced` if a model is drawn without the help of `grid`."""
        view, notes = self.projection, [note]
        if self._sliced or (sliced and len(self.data.features) > 2):
            where = "through the mean" if not view.pair else "with the other features at their means"
            notes.append(f"The map is a slice {where}.")
        if len(self.drawn) < len(self.data):
            notes.append(f"A sample of {len(self.drawn):,} of the {len(self.data):,} rows is drawn.")

        def place(xy: Floats, X: Floats | None) -> tuple[Floats, Array | None]:
            return view.lift(xy, X), xy[:, 1] if view.plots_target else None

        def told(x: float, y: float) -> str:
            where = f"({num(x, 3)}, {num(y, 3)})" if view.labels[1] else num(x, 3)
            return f"{where}\n{probe(x, y)}" if probe else where

        return Figure(
            marks,
            Axis(view.labels[0], self.window[0]),
            Axis(view.labels[1], self.window[1], ticks=None if view.labels[1] else ()),
            note=" ".join(filter(None, notes)),
            handles=handles,
            probe=told,
            brush=Brush(view.locate, place, self.drawn, self.data.features),
            zoomable=True,
        )
