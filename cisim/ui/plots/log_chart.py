"""Curves that span many orders of magnitude."""

from dataclasses import replace

import numpy as np

from cisim.aliases import Floats
from cisim.core.explanation import num
from cisim.ui.plots.charts import chart
from cisim.ui.plots.marks import Figure, padded
from cisim.ui.view import AnyFrame


def log_chart(frame: AnyFrame, name: str) -> Figure:
    """`chart` on a logarithmic axis, if no value is negative and they span two decades. Zero lies at the bottom."""
    members = [(column, curve) for column, curve in enumerate(frame.model.curves, 2) if curve.chart == name]
    columns = [column for column, _ in members]
    values = frame.all_curves[:, columns]
    positive = values[(values > 0) & (values < np.inf)]
    if (values < 0).any() or len(positive) == 0 or positive.max() < 100 * positive.min():
        return chart(frame, name)

    def powers(rows: Floats) -> Floats:
        rows = rows.copy()
        rows[:, columns] = np.log10(np.maximum(rows[:, columns], floor))
        return rows

    zero = bool((values == 0).any())
    low, high = int(np.floor(np.log10(positive.min()))) - zero, int(np.ceil(np.log10(positive.max())))
    floor = max(10.0**low, 5e-324)
    in_powers = replace(frame, curves=powers(frame.curves), all_curves=powers(frame.all_curves))
    figure = chart(in_powers, name, y_range=padded(low, high, 0.04))
    labels: dict[object, str] = {
        colour: f"{curve.label} {num(frame.curves[-1, column], 2)}" for colour, (column, curve) in enumerate(members)
    }
    marks = [replace(mark, label=labels[mark.colour]) if mark.label else mark for mark in figure.marks]
    stride = (high - low) // 5 + 1
    ticks = [(power, num(10.0**power, 3)) for power in range(low, min(high, 308) + 1) if power % stride == 0]
    if zero:
        ticks = [(low, "0"), *(tick for tick in ticks if tick[0] > low + stride / 2)]
    return replace(figure, marks=marks, y=replace(figure.y, ticks=ticks))
