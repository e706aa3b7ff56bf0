"""From columns to the numbers of a dataset."""

import re
from collections.abc import Sequence

import numpy as np

from cisim.aliases import Array, Bools, Floats
from cisim.data.dataset import MOST_CELLS, Dataset, Label
from cisim.data.tables.columns import MOST_LABELS, Column
from cisim.data.tables.grid import quoted
from cisim.errors import Problem

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?)?")
_MOST_LABEL_BYTES = 400_000_000


def is_one_hot(column: Column) -> bool:
    return not column.numeric and column.kind != "date"


def complete_rows(columns: Sequence[Column], rows: int) -> Bools:
    complete = np.ones(rows, bool)
    for column in columns:
        if column.missing:
            complete &= ~column.absent
    return complete


def encode(name: str, features: Sequence[Column], targets: Sequence[Column], classes: Sequence[Label] = ()) -> Dataset:
    """Text features become one feature of zeros and ones for each label. Rows with a gap are dropped."""
    if not features:
        raise Problem(f"{name} has no column to use as a feature. Check the separator, or choose the features.")
    rows = len(features[0].values)
    kept = complete_rows([*features, *targets], rows)
    if not kept.any():
        worst = max([*features, *targets], key=lambda column: column.missing)
        raise Problem(f"Every row has a missing cell. Leave out {worst.name!r}, which lacks {worst.missing:,}.")
    names = _feature_names(features, int(kept.sum()))
    X = np.empty((int(kept.sum()), len(names)))
    j = 0
    for column in features:
        width = len(column.labels) if is_one_hot(column) else 1
        X[:, j : j + width] = (
            column.values[kept, None] == np.arange(width) if is_one_hot(column) else amounts(column)[kept, None]
        )
        j += width
    y = None
    if len(targets) > 1:
        y = np.column_stack([amounts(column)[kept] for column in targets])
    elif targets:
        y = _target_values(targets[0], kept, classes)
        if not classes and is_one_hot(targets[0]):
            classes = [targets[0].labels[code] for code in np.unique(targets[0].values[kept])]
        elif classes and isinstance(classes[0], str) != (y.dtype.kind == "U"):
            classes = ()
    target = targets[0].name.removesuffix(" 1" if len(targets) > 1 else "") if targets else ""
    return Dataset(X, y, features=names, target=target, name=name, classes=classes, dropped=rows - len(X))


def _feature_names(features: Sequence[Column], rows: int) -> list[str]:
    widest = max(features, key=lambda column: len(column.labels) if is_one_hot(column) else 0)
    width = sum(len(column.labels) if is_one_hot(column) else 1 for column in features)
    if is_one_hot(widest) and (len(widest.labels) > MOST_LABELS or rows * width > MOST_CELLS):
        raise Problem(
            f"{widest.name!r} has {len(widest.labels):,} different labels, too many to give each a feature "
            f"(at most {MOST_LABELS:,}, and {MOST_CELLS:,} cells in all). Leave it out."
        )
    names = []
    for column in features:
        names += [f"{column.name}={label}" for label in column.labels] if is_one_hot(column) else [column.name]
    return names


def amounts(column: Column) -> Floats:
    """A column of numbers as it is, and one of dates as days since 1970."""
    if column.numeric:
        return column.values
    days = np.full(len(column.labels) + 1, np.nan)  # The last is for the index -1.
    for i, label in enumerate(column.labels):
        if column.kind != "date":
            raise Problem(f"{column.name!r} should hold numbers, but holds text such as {quoted(label)}.")
        try:
            # 01/02/2024 is one day in Europe and another in America.
            moment = np.datetime64(label if _ISO_DATE.fullmatch(label) else "unclear", "s")
        except ValueError as error:
            raise Problem(
                f"To use {column.name!r}, write its dates as year-month-day (2024-12-31), not as {quoted(label)}."
            ) from error
        days[i] = moment.astype(np.int64) / 86_400
    return days[column.values]


def _target_values(column: Column, kept: Bools, classes: Sequence[Label]) -> Array:
    if is_one_hot(column):
        # numpy gives every label the room of the longest.
        if 4 * max(map(len, column.labels)) * len(kept) > _MOST_LABEL_BYTES:
            raise Problem(f"{column.name!r} holds texts too long to be classes. Choose another target.")
        y = np.array(column.labels)[column.values[kept]]
        return np.strings.lower(y) == "true" if classes and isinstance(classes[0], bool) else y
    y = amounts(column)[kept]
    whole = (y == np.round(y)).all() and np.abs(y).max() <= 2**53
    return y.astype(np.int64) if whole and not (classes and isinstance(classes[0], float)) else y
