"""What `cisim run` prints."""

import math
from typing import Any

import numpy as np

from cisim.aliases import Array
from cisim.cli.console import aligned
from cisim.core.explanation import count
from cisim.core.run import Run

_MOST_SHOWN = 40
"""Entries of one variable. A longer one is cut short in the text, though never in JSON."""


def result(id: str, run: Run, explain: bool, predictions: list[Any] | None) -> dict[str, Any]:
    """The object that `--json` prints."""
    found = {
        "algorithm": id,
        "position": run.position,
        "stop_reason": run.stop_reason,
        "metrics": run.metrics,
        "variables": run.variables,
        "notices": [notice.text for notice in run.notices],
    }
    if explain:
        found["explanation"] = run.explain()
    if predictions is not None:
        found["predictions"] = predictions
    return found


def described(title: str, run: Run, result: dict[str, Any]) -> str:
    """The same result, for people."""
    rounds = count(run.state.round, run.algorithm.round_name)
    status = f"stop reason: {run.stop_reason}" if run.stop_reason else "it can go on"
    lines = [f"{title}: {count(run.position, 'step')}, {rounds}; {status}"]
    # An explanation ends with the notices.
    lines += ["", result["explanation"]] if "explanation" in result else result["notices"]
    lines += ["", "Metrics", *aligned([(name, _cell(value)) for name, value in result["metrics"].items()])]
    rows = [
        ("" if i else name, line)
        for name, values in result["variables"].items()
        for i, line in enumerate(_array(values).splitlines())
    ]
    lines += ["", "Variables", *aligned(rows)]
    if "predictions" in result:
        lines += ["", "Predictions", *(f"  {_cell(value)}" for value in result["predictions"])]
    return "\n".join(lines)


def _array(values: Array) -> str:
    formatter: Any = {"float_kind": lambda value: _cell(float(value))}
    text = np.array2string(values, max_line_width=96, separator=", ", formatter=formatter, threshold=_MOST_SHOWN)
    shape = " × ".join(f"{length:,}" for length in values.shape)
    return f"{text}  ({shape})" if values.size > _MOST_SHOWN else text


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, float):
        if math.isnan(value):
            return "undefined"
        return f"{value + 0.0:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value + 0.0:.6g}"
    return "?" if value is None else str(value)
