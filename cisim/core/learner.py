"""What algorithms that learn from a table share: checking it, holding rows out, and scaling."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Algorithm, P, S
from cisim.data.dataset import Dataset, as_rows
from cisim.data.scaling import Scaler
from cisim.data.split import hold_out
from cisim.errors import Problem

MOST_CLASSES = 200


class Learner(Algorithm[P, S]):
    """Reads the parameters `scaling` and `test_fraction`, where they are declared."""

    data: Dataset
    held_out: Bools

    def __init__(self, params: P, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        if data is None or len(data) == 0:
            why = f"All {data.dropped:,} rows have missing cells" if data is not None and data.dropped else ""
            raise Problem(f"{why or 'There are no points'}. Paint some, or choose other data.")
        super().__init__(params, data, seed)
        if held_out is None:
            held_out = hold_out(self.groups(), getattr(params, "test_fraction", 0.0), seed)
        if held_out.all():
            raise Problem("Every point that is left is a test point. Paint more, or start again.")
        self.held_out = held_out
        self.train: Ints = np.flatnonzero(~held_out)
        """The row of the data behind each row of `X`."""
        self.test: Ints = np.flatnonzero(held_out)
        rows = data.X[self.train] if len(self.test) else data.X
        self.scaler = Scaler.fit(rows, getattr(params, "scaling", "none"))
        self.X: Floats = self.scaler.scale(rows)
        """The training rows, scaled. It may be the data's own array: never write to it."""
        self.X_test: Floats = self.scaler.scale(data.X[self.test])

    def groups(self) -> Ints:
        """The split takes the same share of each group."""
        return np.zeros(len(self.data), np.int64)

    def inputs(self, X: ArrayLike) -> Floats:
        """Users' rows, checked and scaled."""
        return self.scaler.scale(checked_rows(X, len(self.data.features)))


class Supervised(Learner[P, S]):
    """Learns a label or a number per row. An algorithm that does both declares `task`: auto, or one of the two."""

    def __init__(self, params: P, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        self.classifies = self.takes != "numbers"
        if data is not None and len(data):
            self.classifies = self._classifies(data, getattr(params, "task", "auto"))
        super().__init__(params, data, seed, held_out)

    def _classifies(self, data: Dataset, task: str) -> bool:
        if data.y is None:
            raise Problem("This algorithm learns from a target, and the data has none. Choose a target column.")
        either = data.has_classes if task == "auto" else task == "classification"
        if not (either if self.takes == "targets" else self.takes == "classes"):
            if not data.numeric_target:
                fix = {"task": "classification"} if self.takes == "targets" else None
                raise Problem(f"Regression needs numbers, but {data.target} holds labels.", fix)
            return False
        if data.y.ndim > 1:
            raise Problem("Classification needs one column of labels, but the target has several.")
        if len(data.classes) > MOST_CLASSES:
            raise Problem(
                f"{data.target} has {len(data.classes):,} different values, and the limit is {MOST_CLASSES} classes. "
                "Choose another target, or a regression method."
            )
        return True

    def groups(self) -> Ints:
        return self.data.codes if self.classifies else super().groups()

    @abstractmethod
    def respond(self, state: S, Z: Floats) -> Floats:
        """The model's answer to scaled rows, one row each.

        For classes, a score in [0, 1] per class of `data.classes`, the largest winning; otherwise the predicted
        numbers in the target's own units.
        """

    def answers(self) -> Array:
        """The label that each column of a classifier's response stands for."""
        return np.array(self.data.classes)

    def truth(self) -> Ints:
        """The column of a classifier's response that is right, for each row of the data."""
        return self.data.codes

    def predict(self, state: S, X: ArrayLike) -> Array:
        answer = self.respond(state, self.inputs(X))
        if self.classifies:
            return self.answers()[answer.argmax(axis=1)]
        return answer[:, 0] if answer.shape[1] == 1 else answer

    def scores(self, state: S) -> dict[str, float]:
        """`accuracy` or `rmse` on the training rows, and `test_accuracy` or `test_rmse` if any are held out."""
        assert self.data.y is not None
        found = {}
        for prefix, rows, Z in (("", self.train, self.X), ("test_", self.test, self.X_test)):
            if len(rows):
                answer = self.respond(state, Z)
                if self.classifies:
                    found[f"{prefix}accuracy"] = float(np.mean(answer.argmax(axis=1) == self.truth()[rows]))
                else:
                    errors = answer - self.data.y[rows].reshape(answer.shape)
                    largest = np.abs(errors).max() or 1.0  # Dividing first keeps the squares finite.
                    found[f"{prefix}rmse"] = float(largest * np.sqrt(np.mean((errors / largest) ** 2)))
        return found


def checked_rows(X: ArrayLike, width: int) -> Floats:
    """`X` as whole rows of `width` numbers. A flat list of that length is one row."""
    rows = as_rows(X)
    if np.ndim(X) == 1 and len(rows) in (0, width):
        rows = rows.reshape(-1, width)
    if rows.shape[1] != width:
        raise Problem(f"The model takes {width} numbers per row, but these rows have {rows.shape[1]}.")
    if np.isnan(rows).any():
        raise Problem(f"Row {np.isnan(rows).any(axis=1).argmax() + 1} has a missing cell, so it cannot be predicted.")
    return rows
