"""The metrics and variables of a step as a table, with the rows that the step changed marked."""

import numpy as np

from cisim.aliases import Array
from cisim.core.explanation import num
from cisim.ui.plots.marks import Table
from cisim.ui.view import AnyFrame

MOST_ROWS = 40
MOST_COLUMNS = 16


def variables_table(frame: AnyFrame) -> Table:
    model, state = frame.model, frame.shown
    previous = model.variables(frame.before) if frame.before is not None and not frame.hurried else {}
    rows = [(name, num(value, 6)) for name, value in model.metrics(state).items()]
    changed = []
    for name, value in model.variables(state).items():
        old = dict(_lines(name, np.asarray(previous[name]))) if name in previous else None
        for label, text in _lines(name, np.asarray(value)):
            if old is not None and old.get(label) != text:
                changed.append(len(rows))
            rows.append((label, text))
    return Table(("Name", "Value"), rows, changed)


def _lines(name: str, value: Array) -> list[tuple[str, str]]:
    if value.ndim < 2:
        return [(name, _row(value.ravel()))]
    lines = [(f"{name} {i + 1}", _row(row.ravel())) for i, row in enumerate(value[:MOST_ROWS])]
    return lines if len(value) <= MOST_ROWS else [*lines, (name, f"… {len(value):,} rows in all")]


def _row(values: Array) -> str:
    text = ",  ".join(num(v, 5) if values.dtype.kind in "fiu" else str(v) for v in values[:MOST_COLUMNS])
    return text if len(values) <= MOST_COLUMNS else f"{text}, … ({len(values):,} in all)"
