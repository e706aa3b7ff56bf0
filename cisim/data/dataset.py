"""A dataset: rows of numbers, with or without a target. It never changes; an edit makes a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cisim.aliases import Array, Bools, Floats, Ints
from cisim.errors import Problem, unknown

Label = str | int | float | bool

MOST_CELLS = 20_000_000
LARGEST_VALUE = 1e100  # Squares, and their sums, must stay finite.
MOST_GUESSED_CLASSES = 30
NAMED_THINGS = ("item", "city", "teacher")


class Dataset:
    """`X` has one row per sample. `y` holds labels, numbers, or one row of numbers per sample.

    Rows with a missing cell (NaN or None) are left out and counted in `dropped`.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        features: Sequence[str] = (),
        target: str = "",
        name: str = "data",
        classes: Sequence[Label] = (),
        ids: ArrayLike | None = None,
        extent: ArrayLike | None = None,
        dropped: int = 0,
    ) -> None:
        inputs, features = as_rows(X), [str(name) for name in features]
        if inputs.size > MOST_CELLS:
            raise Problem(f"The data has {inputs.size:,} cells; the limit is {MOST_CELLS:,}.")
        targets, whole = (None, np.ones(len(inputs), bool)) if y is None else _as_targets(y, len(inputs))
        if np.isnan(inputs).any():
            whole &= ~np.isnan(inputs).any(axis=1)
        identities = np.arange(len(inputs)) if ids is None else np.asarray(ids, dtype=np.int64)
        if identities.shape != (len(inputs),):
            raise Problem(f"There are {identities.size} ids for {len(inputs)} rows.")
        if not whole.all():
            inputs, identities = inputs[whole], identities[whole]
            targets = None if targets is None else targets[whole]
        if features and len(features) != inputs.shape[1]:
            raise Problem(f"There are {len(features)} feature names for {inputs.shape[1]} columns.")

        self.X: Floats = inputs
        self.y: Array | None = targets
        self.features = tuple(features) or tuple(f"x{j + 1}" for j in range(inputs.shape[1]))
        self.target = "" if targets is None else target or "y"
        self.name = name
        self.ids: Ints = identities
        """Each row's identity, which survives edits, so that a test row stays a test row."""
        self.dropped = dropped + int((~whole).sum())
        self.declared_classes = tuple(classes)
        self.declared_extent = None if extent is None else np.asarray(extent, dtype=float)

    def __len__(self) -> int:
        return len(self.X)

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}: {len(self)} rows, {len(self.features)} features, target {self.target!r}>"

    @property
    def numeric_target(self) -> bool:
        return self.y is not None and self.y.dtype.kind in "if"

    @cached_property
    def has_classes(self) -> bool:
        """Whether the target reads as labels: text, or a few whole numbers that repeat."""
        if self.y is None or self.y.ndim > 1:
            return False
        if self.declared_classes or not self.numeric_target:
            return True
        return reads_as_classes(self.y)

    @property
    def classes(self) -> tuple[Label, ...]:
        """The labels. Edits only append to them, so a class keeps its colour and its output neuron."""
        return self._coded[0]

    @property
    def codes(self) -> Ints:
        """Each row's index into `classes`."""
        return self._coded[1]

    @cached_property
    def _coded(self) -> tuple[tuple[Label, ...], Ints]:
        if self.y is None:
            return (), np.zeros(len(self), np.int64)
        present, inverse = np.unique(self.y, return_inverse=True)
        index = {label: i for i, label in enumerate(dict.fromkeys([*self.declared_classes, *present.tolist()]))}
        return tuple(index), np.array([index[label] for label in present.tolist()], np.int64)[inverse]

    @cached_property
    def extent(self) -> Floats:
        """Rows of lowest and highest values of each feature, then of a numeric target, that the plot covers.

        Edits keep it, so the axes hold still while points are painted or erased.
        """
        columns = self.X
        if self.y is not None and self.numeric_target and not self.has_classes:
            columns = np.column_stack([self.X, self.y])
        declared = self.declared_extent
        if declared is not None and declared.shape == (2, columns.shape[1]):
            return declared
        if len(columns) == 0:
            return np.tile([[0.0], [10.0]], columns.shape[1])
        return np.array([columns.min(axis=0), columns.max(axis=0)])

    def replaced(self, **changes: Any) -> "Dataset":
        """A copy with some of the constructor's arguments changed."""
        kept: dict[str, Any] = {
            "X": self.X,
            "y": self.y,
            "features": self.features,
            "target": self.target,
            "name": self.name,
            "classes": self.classes if self.has_classes else (),
            "ids": self.ids,
            "extent": self.extent,
            "dropped": self.dropped,
        }
        return Dataset(**(kept | changes))

    def with_rows(self, X: ArrayLike, y: ArrayLike | None = None) -> "Dataset":
        """A copy with rows added at the end."""
        rows = as_rows(X)
        first = int(self.ids.max(initial=-1)) + 1
        return self.replaced(
            X=np.vstack([self.X, rows]),
            y=None if self.y is None else np.concatenate([self.y, np.asarray(y)]) if len(self) else y,
            ids=np.concatenate([self.ids, first + np.arange(len(rows))]),
        )

    @property
    def names_rows(self) -> bool:
        """Whether the target gives each row a name of its own, which a new row must not copy."""
        if self.y is None or self.numeric_target or self.target not in NAMED_THINGS:
            return False
        return len(np.unique(self.y)) == len(self)

    def unused_names(self, n: int) -> list[str]:
        """For `n` new rows: "item 31", "item 32"."""
        taken = set(self.classes)
        names = (f"{self.target} {number}" for number in count(len(self) + 1))
        return list(islice((name for name in names if name not in taken), n))

    def without(self, rows: Bools) -> "Dataset":
        """A copy without the rows marked True."""
        return self.replaced(X=self.X[~rows], y=None if self.y is None else self.y[~rows], ids=self.ids[~rows])

    def following(self, old: "Dataset") -> "Dataset":
        """This data as an edit of `old`: classes keep their order, and rows seen before keep their identity."""
        if self.X.shape[1] != old.X.shape[1]:
            return self
        known = dict(zip((row.tobytes() for row in old.X), old.ids.tolist(), strict=True))
        first = int(old.ids.max(initial=-1)) + 1
        ids = [known.pop(row.tobytes(), first + i) for i, row in enumerate(self.X)]
        same_kind = old.has_classes and self.numeric_target == old.numeric_target
        return self.replaced(ids=ids, features=old.features, classes=old.classes if same_kind else ())

    def aimed_at(self, target: str | int) -> "Dataset":
        """The same table with another column, named or numbered from 1, as its target."""
        names = [*self.features, *([] if self.y is None else [self.target])]
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = str(target) if str(target) in names else numbered.get(str(target))
        if name is None:
            raise unknown("column", str(target), names)
        if name not in self.features:
            return self
        column = self.features.index(name)
        others = [feature for feature in self.features if feature != name]
        return Dataset(np.delete(self.X, column, 1), self.X[:, column], features=others, target=name, name=self.name)


@dataclass(frozen=True)
class Instance:
    """A problem to solve: its rows, and the values of the parameters that are part of it, such as a capacity."""

    data: Dataset
    values: Mapping[str, object] = field(default_factory=dict)


def reads_as_classes(numbers: Array) -> bool:
    """Whether a column of numbers is more likely to hold labels than amounts."""
    if len(numbers) == 0 or (numbers != np.round(numbers)).any():
        return False
    distinct = len(np.unique(numbers))
    return distinct <= 2 or distinct <= min(MOST_GUESSED_CLASSES, len(numbers) // 2)


def as_rows(X: ArrayLike) -> Floats:
    """A private copy of `X` as a matrix of floats. A flat list is one feature."""
    try:
        rows = np.array(X, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise Problem(f"X must be rows of numbers, all of one length: {error}") from error
    if rows.ndim == 1:
        rows = rows.reshape(-1, 1)
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise Problem(f"X must be rows of one or more numbers, but its shape is {rows.shape}.")
    _refuse_huge(rows, "X")
    return rows


def _refuse_huge(numbers: Array, name: str) -> None:
    huge = np.abs(numbers) > LARGEST_VALUE
    if huge.any():
        where = tuple(np.argwhere(huge)[0])
        raise Problem(f"Row {where[0] + 1} of {name} holds {numbers[where]:g}; values must be within ±1e100.")


def _as_targets(y: ArrayLike, rows: int) -> tuple[Array, Bools]:
    """The targets as text, truth values, int64 or float64, and which of them are not missing."""
    try:
        targets = np.array(y)
        if targets.dtype.kind == "U" and not isinstance(y, np.ndarray):
            targets = np.array(y, dtype=object)  # Among text, numpy would turn a missing label into "nan".
    except ValueError as error:
        raise Problem("y must hold one label, one number or one row of numbers per sample.") from error
    if targets.ndim == 2 and targets.shape[1] == 1:
        targets = targets[:, 0]
    if targets.ndim not in (1, 2) or len(targets) != rows:
        raise Problem(f"X has {rows} rows, but y has the shape {targets.shape}.")
    present = np.ones(targets.shape, bool)
    if targets.dtype.kind == "O":
        present = np.vectorize(lambda cell: cell is not None and cell == cell, otypes=[bool])(targets)
        targets[~present] = targets[present][0] if present.any() else 0
        targets = np.array(targets.tolist())
    if targets.dtype.kind == "f":
        targets = targets.astype(np.float64)
        present &= ~np.isnan(targets)
        _refuse_huge(targets, "y")
    elif targets.dtype.kind in "iu":
        targets = targets.astype(np.int64)
    elif targets.ndim == 2:
        raise Problem("A target with several columns must hold numbers.")
    elif targets.dtype.kind != "b":
        targets = targets.astype(str)
    return targets, present if targets.ndim == 1 else np.asarray(present.all(axis=1))
