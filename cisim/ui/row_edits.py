"""The edits of the data table. Each finds its rows by identity, since other edits may reach the data first.

Columns are numbered from 0: the features, then the target's.
"""

from typing import Any

import numpy as np

from cisim.aliases import Ints
from cisim.core.experiment import Change
from cisim.data.dataset import LARGEST_VALUE, Dataset, Label
from cisim.errors import Problem
from cisim.ui.fields import read_number

LONGEST_LABEL = 100


def column_names(data: Dataset) -> list[str]:
    if data.y is not None and data.y.ndim == 2:
        return [*data.features, *(f"{data.target} {k + 1}" for k in range(data.y.shape[1]))]
    return [*data.features, *([] if data.y is None else [data.target])]


def cell(data: Dataset, row: int, column: int) -> Label:
    width = len(data.features)
    value: Label = (
        data.X[row, column] if data.y is None or column < width else np.ravel(data.y[row])[column - width]
    ).item()
    return value


def exact(value: Label) -> str:
    """Text that reads back as the same value."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def read_cell(data: Dataset, column: int, text: str, classifies: bool) -> Label:
    """What typed text means in a column. Raises `Problem` if it will not do there."""
    text = text.strip()
    if not text:
        raise Problem("A cell cannot be empty. Delete the row instead.")
    is_target = column >= len(data.features)
    if is_target and not data.numeric_target:
        if len(text) > LONGEST_LABEL and text not in data.classes:
            raise Problem(f"A new class can have at most {LONGEST_LABEL} characters in its name.")
        truth = data.y is not None and data.y.dtype.kind == "b" and text.lower() in ("true", "false")
        return text.lower() == "true" if truth else text
    try:
        number = read_number(text)
    except Problem:
        if is_target and classifies and data.has_classes and len(text) <= LONGEST_LABEL:
            return text
        raise Problem(f"{text[:30]!r} is not a number. Type one such as 1.5, 1,5 or 2e-3.") from None
    if abs(number) > LARGEST_VALUE:
        raise Problem("Values must be within ±1e100.")
    return int(number) if is_target and abs(number) <= 2**53 and number == int(number) else float(number)


def set_cell(identity: int, column: int, value: Label) -> Change:
    def edit(data: Dataset) -> Dataset:
        rows = np.flatnonzero(data.ids == identity)
        if len(rows) == 0 or column >= len(column_names(data)) or cell(data, rows[0], column) == value:
            return data
        changes: dict[str, Any] = {}
        if column < len(data.features):
            changes["X"] = data.X.copy()
            changes["X"][rows, column] = value
        else:
            changes = _with_target(data, rows[0], column - len(data.features), value)
        if column < data.extent.shape[1] and not isinstance(value, str):
            # The axes hold still under edits, but a typed value has to come into sight.
            extent = changes["extent"] = data.extent.copy()
            extent[:, column] = min(extent[0, column], value), max(extent[1, column], value)
        return data.replaced(**changes)

    return Change(rows=edit, label="Edited a cell")


def _with_target(data: Dataset, row: int, column: int, value: Label) -> dict[str, Any]:
    """The target's type widens to hold the value: whole numbers to fractions, short text to long, labels to text."""
    assert data.y is not None
    y, changes = data.y, {}
    if isinstance(value, str) and y.dtype.kind != "U":
        changes["classes"] = [exact(label) for label in data.classes]
        y = np.array(changes["classes"])[data.codes]
    y = y.astype(np.result_type(y, np.array(value)))
    y.reshape(len(y), -1)[row, column] = value
    return {**changes, "y": y}


def add_row(like: int | None) -> Change:
    """A copy of the row with the identity `like`; or else a row in the middle of the plot, of the first class."""

    def add(data: Dataset) -> Dataset:
        rows = np.flatnonzero(data.ids == like)
        middle, width = data.extent.mean(axis=0), len(data.features)
        if data.names_rows:
            return data.with_rows(data.X[rows] if len(rows) else [middle[:width]], data.unused_names(1))
        if len(rows):
            return data.with_rows(data.X[rows], None if data.y is None else data.y[rows])
        y: Any = None
        if data.y is not None:
            y = [data.classes[0] if data.classes else "A"] if data.has_classes else middle[width:]
            y = np.reshape(y, (1, *data.y.shape[1:]))
        return data.with_rows([middle[:width]], y)

    return Change(rows=add, label="Added a row")


def delete_rows(identities: Ints) -> Change:
    def delete(data: Dataset) -> Dataset:
        doomed = np.isin(data.ids, identities)
        return data.without(doomed) if doomed.any() else data

    return Change(rows=delete, label="Deleted a row" if len(identities) == 1 else f"Deleted {len(identities):,} rows")
