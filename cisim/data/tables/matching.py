"""Arranging a second table as the features that a model was trained on."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from cisim.aliases import Floats
from cisim.data.dataset import Dataset
from cisim.data.tables.cells import any_number, spelled
from cisim.data.tables.columns import Column, key
from cisim.data.tables.encoding import amounts
from cisim.data.tables.grid import check_size, counted, quoted
from cisim.data.tables.table import Table
from cisim.errors import Problem

_UNNAMED = re.compile(r"column (\d+)")
_MADE_UP = re.compile(r"column \d+|x\d+")


@dataclass
class _Source:
    """A column of the training table: one feature, or one feature for each of its labels."""

    name: str
    features: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


def inputs_for(table: Table, data: Dataset) -> Floats:
    """One row for each row of `table`, one column for each of `data.features`, and NaN where a cell is missing."""
    check_size(table.rows, len(data.features))
    sources = _sources(data, table)
    columns = _by_name(table, sources) if table.options.header else None
    X = np.empty((table.rows, len(data.features)))
    for source, column in zip(sources, columns or _by_position(table, sources, data), strict=True):
        X[:, source.features] = _one_hot(column, source, table) if source.labels else _numbers(column, table)[:, None]
    return X


def _sources(data: Dataset, table: Table) -> list[_Source]:
    names = {column.name for column in table.columns}
    # A headerless table that is as wide as the features, and all numbers, is encoded already.
    encoded = not table.options.header and len(names) >= len(data.features) and all(c.numeric for c in table.columns)
    sources: list[_Source] = []
    for j, feature in enumerate(data.features):
        cuts = [found.start() for found in re.finditer("=", feature) if found.start()]
        if not cuts or encoded or feature in names or not np.isin(data.X[:, j], (0, 1)).all():
            sources.append(_Source(feature, [j]))
            continue
        cut = next((cut for cut in reversed(cuts) if feature[:cut] in names), cuts[0])
        if not (sources and sources[-1].labels and sources[-1].name == feature[:cut]):
            sources.append(_Source(feature[:cut]))
        sources[-1].features.append(j)
        sources[-1].labels.append(feature[cut + 1 :])
    return sources


def _by_name(table: Table, sources: list[_Source]) -> list[Column] | None:
    """None if the training data had no names of its own to look for."""
    exact = {column.name: column for column in table.columns}
    times = Counter(map(key, exact))
    loose = {key(name): column for name, column in exact.items() if times[key(name)] == 1}
    found = [exact.get(source.name) or loose.get(key(source.name)) for source in sources]
    lacking = [source.name for source, column in zip(sources, found, strict=True) if column is None]
    if not lacking:
        return [column for column in found if column]
    if len(lacking) == len(sources) and all(map(_MADE_UP.fullmatch, lacking)):
        return None
    raise Problem(
        f"{table.name} has no column {_listed(lacking)}, which the model needs. Its columns are {_listed(list(exact))}."
    )


def _by_position(table: Table, sources: list[_Source], data: Dataset) -> list[Column]:
    columns = list(table.columns)
    if len(columns) == len(sources):
        return columns
    if (placed := _as_in_training(columns, sources, data)) is not None:
        return placed
    for candidates in (columns, [column for column in columns if column.kind not in ("identifier", "date")]):
        if len(candidates) == len(sources):
            return candidates
        if len(candidates) == len(sources) + 1 and data.y is not None:
            target = _find_target(candidates, data, table)
            return [column for column in candidates if column is not target]
    raise Problem(
        f"{table.name} has {counted(len(columns), 'column')}, but the model needs {len(sources)}: "
        f"{_listed([source.name for source in sources])}. Give just those in that order, or name them in a header."
    )


def _as_in_training(columns: list[Column], sources: list[_Source], data: Dataset) -> list[Column] | None:
    """Where the training table had no header either, its made-up names say where each column stood."""
    places = [int(found[1]) - 1 for source in sources if (found := _UNNAMED.fullmatch(source.name))]
    if len(places) < len(sources) or max(places) >= len(columns):
        return None
    target = _UNNAMED.fullmatch(data.target)
    place = int(target[1]) - 1 if target else len(columns)
    # Without its target a table's later columns move up by one, and nothing else would show it.
    if place < max(places) and len(columns) > len(sources) + 1 and not _could_be_target(columns[place], data):
        return None
    return [columns[place] for place in places]


def _find_target(columns: list[Column], data: Dataset, table: Table) -> Column:
    named = [column for column in columns if table.options.header and key(column.name) == key(data.target)]
    fitting = [column for column in columns if _could_be_target(column, data)]
    if named or len(fitting) == 1:
        return (named or fitting)[0]
    if columns[-1] in fitting:
        return columns[-1]
    if columns[0] in fitting:
        return columns[0]
    raise Problem(
        f"{table.name} has one column more than the model needs, and it is not clear which is {data.target!r}. "
        "Remove it, or name the columns in a header."
    )


def _could_be_target(column: Column, data: Dataset) -> bool:
    if not data.has_classes:
        return column.numeric
    present = np.unique(column.values[~column.absent]).tolist() if column.numeric else column.labels
    return {_label_key(label) for label in present} <= {_label_key(label) for label in data.classes}


def _label_key(label: object) -> str:
    value = any_number(str(label))
    return key(str(label)) if value is None else spelled(value)


def _numbers(column: Column, table: Table) -> Floats:
    if not column.numeric and column.kind != "date":
        code = next((i for i, label in enumerate(column.labels) if any_number(label) is None), None)
        if code is None:
            return np.array([*map(any_number, column.labels), np.nan])[column.values]
        line = table.lines[int(np.argmax(column.values == code))]
        raise Problem(f"Line {line} has {quoted(column.labels[code])} in {column.name!r}, where a number is needed.")
    return amounts(column)


def _one_hot(column: Column, source: _Source, table: Table) -> Floats:
    exact = {label: i for i, label in enumerate(source.labels)}
    loose = {_label_key(label): i for label, i in exact.items()}
    rows = np.flatnonzero(~column.absent)
    _, firsts, inverse = np.unique(column.values[rows], return_index=True, return_inverse=True)
    places = []
    for row in rows[firsts].tolist():
        label = column.cell(row)
        place = exact.get(label, loose.get(_label_key(label)))
        if place is None:
            raise Problem(
                f"Line {table.lines[row]} has {quoted(label)} in {column.name!r}, which the model has not seen. "
                f"It knows {_listed(source.labels)}."
            )
        places.append(place)
    hot = np.full((table.rows, len(source.labels)), np.nan)
    hot[rows] = np.array(places, np.int64)[inverse, None] == np.arange(len(source.labels))
    return hot


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:8])) + (", …" if len(names) > 8 else "")
