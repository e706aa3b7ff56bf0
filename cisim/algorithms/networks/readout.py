"""What the RBF network and the extreme learning machine share: linear outputs on one hidden layer.

With the hidden layer fixed, the outputs are linear in their weights, so least squares finds those in one solve.
"""

from abc import abstractmethod
from typing import Any

import numpy as np

from cisim.aliases import Bools, Floats
from cisim.core.algorithm import P, S
from cisim.core.explanation import num, sub
from cisim.core.learner import Supervised
from cisim.core.params import param
from cisim.data.dataset import MOST_CELLS, Dataset
from cisim.errors import Problem

LARGEST = 1e140
"""Weights and outputs stay within this, so that their products and squares are finite."""
BLOCK = 2048
"""Rows that go through the hidden layer together, which bounds the memory and keeps the work in the cache."""


def task_param(**hints: Any) -> Any:
    help = "Learn labels or numbers. With auto, text and a few repeating whole numbers are labels."
    return param("auto", "Task", help, **hints)


def ridge_param(**hints: Any) -> Any:
    help = "Adds λ times the sum of the squared output weights to the sum of squared errors, which smooths the fit."
    return param(0.0, "Ridge λ", help, low=0, high=1e12, mid_run=True, **hints)


class Readout(Supervised[P, S]):
    """The target d of a class is 1 at its own output and 0 at the others. Two classes share one output."""

    takes = "targets"

    def __init__(self, params: P, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        classes = len(self.data.classes) if self.classifies else 0
        if classes * len(self.data) > MOST_CELLS:
            raise Problem(f"{len(self.data):,} rows × {classes} classes is more than {MOST_CELLS:,} targets.")
        if self.classifies:
            targets = np.eye(classes)[:, int(classes == 2) :][self.data.codes]
        else:
            targets = np.asarray(self.data.y, dtype=float).reshape(len(self.data), -1)
        if targets.shape[1] == 0:
            raise Problem("The target has no columns. Choose a target column.")
        self.D: Floats = targets[self.train]
        self.D_test: Floats = targets[self.test]

    @abstractmethod
    def hidden(self, state: S, Z: Floats) -> Floats:
        """What the output weights multiply, a row per scaled row of `Z`."""

    @abstractmethod
    def output_weights(self, state: S) -> Floats:
        """A row per column of `hidden`, and a column per output."""

    def outputs(self, state: S, Z: Floats) -> Floats:
        weights = self.output_weights(state)
        o = np.empty((len(Z), weights.shape[1]))
        for first in range(0, len(Z), BLOCK):
            o[first : first + BLOCK] = self.hidden(state, Z[first : first + BLOCK]) @ weights
        return np.clip(o, -LARGEST, LARGEST, out=o)

    def respond(self, state: S, Z: Floats) -> Floats:
        o = self.outputs(state, Z)
        return self.class_scores(o) if self.classifies else o

    def class_scores(self, o: Floats) -> Floats:
        if len(self.data.classes) == 2:
            return np.clip(np.hstack([1 - o, o]), 0, 1)
        o = o - np.minimum(o.min(axis=1, keepdims=True), 0)  # Shifting and shrinking a row keeps its winner.
        return o / np.maximum(o.max(axis=1, keepdims=True), 1)

    def output_names(self) -> list[str]:
        outputs = self.D.shape[1]
        if self.classifies:
            return [str(label) for label in self.data.classes[-outputs:]]
        return [self.data.target + (sub(k + 1) if outputs > 1 else "") for k in range(outputs)]

    def coding(self) -> str:
        """The targets, in a sentence."""
        if not self.classifies:
            return f"The target d is {self.data.target}."
        if len(self.data.classes) == 2:
            return f"The target d is 0 for {self.data.classes[0]} and 1 for {self.data.classes[1]}."
        return "Each class has an output, whose target d is 1 for that class and otherwise 0."

    def error_text(self, error: float, digits: int = 4) -> str:
        """An error as it is shown: 0 if it is only rounding, which nobody could check by hand."""
        rounding = 1e-9 * np.ptp(self.D) + 1e-14 * np.abs(self.D).max()
        return num(0 if abs(error) < rounding else error, digits)

    def verdict(self, state: S) -> str:
        """The scores, in words."""
        scores = self.scores(state).values()
        values = [f"{value:.1%}" if self.classifies else self.error_text(value, 3) for value in scores]
        tested = f" and {values[1]} on the test rows" if len(values) > 1 else ""
        return f"{'accuracy' if self.classifies else 'RMSE'} {values[0]} on the training rows{tested}"


def rms(errors: Floats) -> float:
    """The root of the mean square. NaN, for a curve's absent value, if there are no errors."""
    return float(np.sqrt(np.mean(errors**2))) if errors.size else np.nan


def plain(weights: Floats) -> Floats:
    """Output weights as users get them: flat if there is one output."""
    return weights[..., 0] if weights.shape[-1] == 1 else weights
