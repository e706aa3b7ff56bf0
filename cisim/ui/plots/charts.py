"""An algorithm's curves against its rounds."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cisim.core.algorithm import AnyAlgorithm
from cisim.core.curves import decimate
from cisim.core.explanation import num
from cisim.ui.plots.marks import Axis, Figure, Line, Mark, Points, Range, padded, round_up

if TYPE_CHECKING:
    from cisim.ui.view import AnyFrame, Panels


def charts(model: AnyAlgorithm) -> Panels:
    return {curve.chart: partial(chart, name=curve.chart) for curve in model.curves}


def chart(frame: AnyFrame, name: str, extra: Sequence[Mark] = (), y_range: Range | None = None) -> Figure:
    """The curves of the chart `name`, with their latest values in the legend, and faint where they are rewound."""
    model, past, whole = frame.model, frame.curves, frame.all_curves
    marks: list[Mark] = []
    heights = [np.empty(0)]
    members = [(column, curve) for column, curve in enumerate(model.curves, 2) if curve.chart == name]
    for colour, (column, curve) in enumerate(members):
        points = decimate(whole[:, 1], whole[:, column], 128)
        heights.append(points[np.isfinite(points[:, 1]), 1])
        if len(heights[-1]) == 0:
            continue
        if len(past) < len(whole):
            marks.append(Line(points, 1, colour=colour, alpha=0.3))
            points = decimate(past[:, 1], past[:, column], 128)
        label = f"{curve.label} {num(points[-1, 1], 3)}" if len(points) else curve.label
        marks.append(Line(points, 2 if len(points) < 150 else 1.4, dashed=False, colour=colour, label=label))
        marks.append(Points(points if len(whole) <= 20 else points[-1:], size=7, colour=colour))
    reached = max(whole[-1, 1] if len(whole) else 0, 10)
    last = min(round_up(reached), max(model.planned_rounds() or np.inf, reached))
    x = Axis(model.round_name, (0, 1.02 * last), whole=True)
    return Figure([*marks, *extra], x, Axis(name.lower() if name[1:].islower() else name, y_range or _range(heights)))


def _range(heights: list[np.ndarray]) -> Range:
    values = np.concatenate(heights)
    if len(values) == 0:
        return padded(0, 1)
    low, high = values.min(), values.max()
    if low >= 0 and low < 0.6 * high:
        low = 0.0
    step = round_up((high - low) / 8) if high > low else round_up(abs(high) / 4)
    return padded(np.floor(low / step) * step, np.ceil(high / step) * step, 0.04)
