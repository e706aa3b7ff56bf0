"""Cities and items from ordinary tables. Columns are found by name."""

import re
from collections.abc import Sequence

import numpy as np

from cisim.aliases import Array, Floats
from cisim.data.dataset import Dataset, Instance
from cisim.data.problems import knapsack, tsplib
from cisim.data.problems.text import is_number
from cisim.data.tables import Column, Table
from cisim.data.tables.columns import key
from cisim.errors import Problem


def cities(table: Table) -> Instance:
    """x and y, longitude and latitude, any two columns of numbers, or a square table of distances."""
    numeric = [column for column in table.columns if column.numeric and column.kind != "date"]
    counter = bool(numeric) and len(numeric) > 2 and (np.diff(numeric[0].values) == 1).all()
    for distance, features, across, up in (
        ("geo", tsplib.GEO_FEATURES, tsplib.GEO_FEATURES[:1], tsplib.GEO_FEATURES[1:]),
        ("euclidean", ("x", "y"), ["x"], ["y"]),
        ("sphere", ("longitude", "latitude"), ["longitude", "lon", "lng", "long"], ["latitude", "lat"]),
    ):
        if (x := _named(table, across)) and (y := _named(table, up)):
            to = [column for column in numeric if re.fullmatch(r"to \d+", column.name)]
            if len(to) == table.rows > 1:
                return _matrix(table, _numbers(table, to), _numbers(table, [x, y]))
            data = Dataset(_numbers(table, [x, y]), _names(table), features=features, target="city", name=table.name)
            return Instance(data, {"distance": distance, "known": None})
    if 2 < table.rows <= tsplib.MOST_CITIES and len(numeric) - table.rows in (0, 1):
        square = np.column_stack([column.values for column in numeric[-table.rows :]])
        if not np.nan_to_num(square.diagonal()).any():
            square = np.where(np.isnan(square), square.T, square)  # A road atlas prints one triangle.
            np.fill_diagonal(square, 0)
            if np.isnan(square).any():
                i, j = np.argwhere(np.isnan(square))[0]
                raise Problem(f"{table.name}, line {table.lines[int(i)]}: the distance to city {j + 1} is missing.")
            return _matrix(table, square, tsplib.placed_by_scaling(square))
    pair = [column for column in numeric[int(counter) :] if column.kind == "number"]
    if len(pair) != 2:
        raise Problem(f"{table.name} needs columns named x and y, or longitude and latitude, or a square of distances.")
    features = (pair[0].name, pair[1].name)
    data = Dataset(_numbers(table, pair), _names(table), features=features, target="city", name=table.name)
    return Instance(data, {"distance": "euclidean", "known": None})


def _matrix(table: Table, distances: Floats, xy: Floats) -> Instance:
    data = Dataset(xy, distances, features=("x", "y"), target="to", name=table.name)
    return Instance(data, {"distance": "matrix", "known": None})


def items(table: Table) -> Instance:
    """Weight and value, and perhaps a name and the capacity."""
    weight = _named(table, ["weight", "weights", "w", "mass", "size", "volume"])
    value = _named(table, ["value", "values", "v", "profit", "profits", "p", "price", "worth", "benefit"])
    if weight is None or value is None:
        raise Problem(f"{table.name} needs a column named weight and one named value. It may have a capacity too.")
    capacity = None
    if column := _named(table, ["capacity"]):
        given = np.unique(column.values[~column.absent])
        if not column.numeric or len(given) != 1:
            raise Problem(f"{table.name}: the column {column.name!r} must hold one number.")
        capacity = float(given[0])
    X = _numbers(table, [weight, value])
    data = Dataset(X, _names(table), features=knapsack.FEATURES, target="item", name=table.name)
    return Instance(data, {"capacity": capacity})


def _named(table: Table, names: Sequence[str]) -> Column | None:
    """A unit in brackets does not count: Weight (kg)."""
    plain = {key(re.sub(r"[(\[].*", "", column.name)): column for column in reversed(table.columns)}
    return next((plain[name] for name in names if name in plain), None)


def _numbers(table: Table, columns: Sequence[Column]) -> Floats:
    """A row with a gap is refused and not dropped, since that would silently be another problem."""
    for column in columns:
        _refuse_words(table, column)
        if column.missing:
            raise Problem(f"{table.name}, line {table.lines[int(column.absent.argmax())]}: {column.name!r} is missing.")
    return np.column_stack([column.values for column in columns])


def _refuse_words(table: Table, column: Column) -> None:
    stray = column.stray
    if not column.numeric:
        cells = ((table.lines[row], column.cell(row)) for row in range(table.rows))
        stray = next(((line, cell) for line, cell in cells if cell and not is_number(cell.replace(",", "."))), None)
    if stray:
        raise Problem(f"{table.name}, line {stray[0]}: {stray[1][:30]!r} under {column.name!r} is not a number.")
    if not column.numeric:
        raise Problem(f"{table.name}: the column {column.name!r} must hold only numbers.")


def _names(table: Table) -> Array | None:
    column = next((column for column in table.columns if column.labels), None)
    return None if column is None else np.array([*column.labels, "?"])[column.values]
