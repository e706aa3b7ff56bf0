"""Logistic regression: h = 1 / (1 + e^(−θᵀx)) for two classes, and softmax over one θ per class for more.

    J = (Σ −ln(the probability of the true class) + λ/2·Σθⱼ²) / m,  j ≥ 1
    g = (Σ(h − y)·x + λθ) / m
    gradient:  θ ← θ − α·g
    newton:    θ ← θ − α·H⁻¹g,  where H holds the second derivatives of J

Newton's α starts at 1, and an automatic α at 1 over the curvature. Either is halved for as long as J would rise.

`w` is θ for the design matrix as it was scaled; `variables` gives θ in the data's own units.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import field_validator

from cisim.algorithms.regression import logistic_story as story
from cisim.algorithms.regression.common import Regression, RegressionParams, automatic_rate_param, theta_param
from cisim.algorithms.regression.entropy import cross_entropy, hessian, probabilities
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase
from cisim.core.params import epochs_param, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.maths.least_squares import least_squares

UNDECIDED = "undecided"
BLOW_UP = 1e3
"""J starts near 1, and a step that raises it past this has diverged."""
MOST_HALVINGS = 200
MOST_SCORES = 20_000_000
MOST_NEWTON_COEFFICIENTS = 700
MOST_NEWTON_WORK = 2e9


class LogisticParams(RegressionParams):
    rate: float | None = automatic_rate_param()
    threshold: float = param(
        0.5,
        "Threshold",
        "Of two classes, the second is predicted where its probability is at least this.",
        low=0.001,
        high=0.999,
        mid_run=True,
        at_once=True,
        slider=(0.02, 0.98),
    )
    reject: list[float] | None = param(
        None,
        "Reject band",
        "Such as 0.2, 0.8: no decision between these probabilities; with more classes, where none reaches the upper.",
        mid_run=True,
        at_once=True,
        blank="none",
    )
    method: Literal["gradient", "newton"] = param(
        "gradient", "Method", "Batch gradient descent, or Newton's method: far fewer, dearer steps.", more=True
    )
    epochs: int = epochs_param(10_000, more=True)
    theta: list[float] | None = theta_param()
    tolerance: float = param(
        1e-6,
        "Tolerance",
        "The run has converged when no slope of J, for standardised terms, is steeper.",
        low=0,
        high=1,
        mid_run=True,
        more=True,
    )

    @field_validator("reject")
    @classmethod
    def _is_a_band(cls, band: list[float] | None) -> list[float] | None:
        if band is not None and not (len(band) == 2 and 0 < band[0] <= band[1] < 1):
            raise ValueError("It takes two probabilities between 0 and 1, the lower first, such as [0.2, 0.8]")
        return band


@dataclass(kw_only=True)
class LogisticState(State):
    w: Floats
    """One row for two classes, and otherwise a row per class."""
    cost: float
    gradient: Floats
    """At `w`: the next epoch follows it."""
    rate: float = 0.0
    """The α of the last epoch."""
    next_rate: float = 0.0
    """The α to try first in the next one, if the rate is automatic."""
    rises: int = 0
    """Epochs in which J rose."""


class Logistic(Regression[LogisticParams, LogisticState]):
    Parameters = LogisticParams
    takes = "classes"
    example = "two-blobs:size=80,noise=1.2,seed=1"
    curves = (Curve("cost", "training", "Cost J"), Curve("test_cost", "test", "Cost J"))

    def __init__(self, params: LogisticParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        codes = self.data.codes
        self.present: Ints = np.flatnonzero(np.bincount(codes))
        """The classes that have points."""
        if len(self.present) == 1:
            raise Problem(f"Every point is of class {self.data.classes[codes[0]]}. Add points of a second class.")
        if len(self.present) * len(codes) > MOST_SCORES:
            raise Problem(f"Rows times classes may be at most {MOST_SCORES:,}. Use fewer of either.")
        self.binary = len(self.present) == 2
        self.y: Ints = self.present.searchsorted(codes[self.train])
        scored = self.present[1:, None] if self.binary else self.present[:, None]
        self.Y, self.Y_test = ((codes[rows] == scored).astype(float) for rows in (self.train, self.test))
        self.test_terms = self.design(self.X_test)
        self.shape = (len(scored), self.size)
        unknowns = len(scored) * self.size
        self.newton_fits = unknowns <= MOST_NEWTON_COEFFICIENTS and self.m * unknowns**2 <= MOST_NEWTON_WORK
        if params.method == "newton" and not self.newton_fits:
            raise Problem(
                f"Newton's method takes at most {MOST_NEWTON_COEFFICIENTS} coefficients, and rows × coefficients² to "
                f"2e9; here there are {unknowns:,} and {self.m:,} rows. Use gradient descent.",
                {"method": "gradient"},
            )
        self._means, spreads = self.design.X.mean(axis=1), self.design.X.std(axis=1)
        self._means[0] = 0
        self._spreads = np.where(spreads > 1e-14 * np.abs(self._means), spreads, 1.0)
        self.pseudocode = (
            "θ ← 0" if params.theta is None else "θ ← the start",
            "repeat:",
            f"    h ← {'sigmoid' if self.binary else 'softmax'}(θᵀx), each sample",
            "    g ← (Σ(h − y)·x + λθ) / m" if params.l2 else "    g ← Σ(h − y)·x / m",
            "    θ ← θ − α·g" if params.method == "gradient" else "    θ ← θ − α·H⁻¹g",
            "until g is nearly 0",
        )

    @cached_property
    def safe_rate(self) -> float:
        """1 over a bound on the curvature of J, so J falls from anywhere."""
        X = self.design.X
        bend = (0.25 if self.binary else 0.5) * np.linalg.eigvalsh(X @ X.T if self.size <= self.m else X.T @ X)[-1]
        return float(self.m / (bend + self.params.l2))

    def measure(self, w: Floats) -> tuple[float, Floats]:
        """J and its gradient."""
        h, loss = cross_entropy(w @ self.design.X, self.Y)
        pull = self.penalty * w
        return (loss + float(np.vdot(pull, w)) / 2) / self.m, ((h - self.Y) @ self.design.X.T + pull) / self.m

    def start(self) -> LogisticState:
        w = self.first_weights(self.params.theta, self.shape)
        cost, gradient = self.measure(w)
        return LogisticState(w=w, cost=cost, gradient=gradient)

    def step(self, state: LogisticState) -> Sequence[float] | None:
        p = self.params
        if p.method == "newton":
            direction, rate = self._newton(state), 1.0
        else:
            direction, rate = state.gradient, p.rate or max(state.next_rate, self.safe_rate)
        automatic = p.method == "newton" or p.rate is None
        with np.errstate(all="ignore"):
            for _ in range(MOST_HALVINGS):
                w = state.w - rate * direction
                cost, gradient = self.measure(w)
                if cost <= state.cost or not automatic:
                    break
                rate /= 2
        if not cost <= max(state.cost, BLOW_UP) or (automatic and cost > state.cost):
            state.stop = "stalled" if automatic else "diverged"
            return None
        # 1 over the curvature that this step met (Barzilai and Borwein). J flattens as the fit sharpens, so
        # a rate that is safe at the start would crawl at the end.
        moved, turned = w - state.w, gradient - state.gradient
        along, bend = float(np.vdot(moved, turned)), float(np.vdot(turned, turned))
        state.next_rate = min(along / bend, 1e30) if along > 0 and bend > 0 else 2 * rate
        state.rises += cost > state.cost * (1 + 1e-12)
        state.w, state.cost, state.gradient, state.rate = w, cost, gradient, rate
        state.position = state.round = state.position + 1
        self._judge(state)
        if automatic and not moved.any() and not state.stop:
            state.stop = "stalled"
        return self.opening(state)

    def _newton(self, state: LogisticState) -> Floats:
        """H⁻¹g."""
        X = self.design.X
        H = (hessian(X, probabilities(state.w @ X)) + np.diag(np.tile(self.penalty, len(state.w)))) / self.m
        # Softmax ignores a shift of every θ, so H is singular. A trace of damping keeps steps out of such directions.
        units = np.tile(np.sqrt(np.mean(X**2, axis=1) + self.penalty / self.m), len(state.w))
        units[units == 0] = 1.0
        damped = H / np.outer(units, units) + 1e-12 * np.eye(len(H))
        move: Floats = (least_squares(damped, state.gradient.ravel() / units).weights / units).reshape(self.shape)
        if not self.binary:
            move -= (move if not self.params.l2 else move * (self.penalty == 0)).mean(axis=0)
        return move

    def steepness(self, state: LogisticState) -> float:
        """The largest slope of J if the terms were standardised, so that it does not depend on their units."""
        return float(np.abs((state.gradient - state.gradient[:, :1] * self._means) / self._spreads).max())

    def _judge(self, state: LogisticState) -> None:
        if self.steepness(state) <= self.params.tolerance:
            state.stop = "converged"
        elif state.round >= self.params.epochs:
            state.stop = "epochs"

    def opening(self, state: LogisticState) -> Sequence[float]:
        tested = len(self.test)
        return [state.cost, cross_entropy(state.w @ self.test_terms, self.Y_test)[1] / tested if tested else np.nan]

    def set_weights(self, state: LogisticState, w: Floats) -> None:
        state.w, (state.cost, state.gradient), state.next_rate, state.stop = w, self.measure(w), 0.0, ""
        self._judge(state)

    def carry(self, old: Self, state: LogisticState) -> LogisticState | None:
        if not np.array_equal(self.present, old.present):
            return None
        if self.data is not old.data:
            self.set_weights(state, self.design.from_raw(old.design.to_raw(state.w)))
        elif self.params.l2 != old.params.l2:
            self.set_weights(state, state.w)
        else:
            self._judge(state)
        if self.params.rate != old.params.rate:
            state.rises = 0
        return state

    def planned_rounds(self) -> int:
        return self.params.epochs

    def worked(self, w: Floats, i: int) -> tuple[Floats, float]:
        """h and the loss for one training sample."""
        h, loss = cross_entropy(w @ self.design.X[:, [i]], self.Y[:, [i]])
        return h[:, 0], loss

    def separates(self, state: LogisticState) -> bool:
        """Whether every training sample scores highest in its own class. Then doubling θ always lowers J."""
        z = state.w @ self.design.X
        if self.binary:
            return bool((z * (2 * self.Y - 1) > 0).all())
        return bool(((z * self.Y).sum(axis=0) > np.where(self.Y > 0, -np.inf, z).max(axis=0)).all())

    def chances(self, state: LogisticState, Z: Floats) -> Floats:
        """(present classes, rows): each class's probability."""
        h = probabilities(state.w @ self.design(Z))
        return np.vstack([1 - h, h]) if self.binary else h

    def decide(self, chances: Floats) -> Ints:
        """The index into `answers` for each column of `chances`."""
        low, high = self.params.reject or (0.0, 0.0)
        if self.binary:
            winner, unsure = (chances[1] >= self.params.threshold).astype(int), (low < chances[1]) & (chances[1] < high)
        else:
            winner, unsure = chances.argmax(axis=0), chances.max(axis=0) < high
        return np.where(unsure, len(self.data.classes), self.present[winner])

    def respond(self, state: LogisticState, Z: Floats) -> Floats:
        """1 for the decision. The threshold and the band come between it and the largest probability."""
        return np.eye(len(self.answers()))[self.decide(self.chances(state, Z))]

    def answers(self) -> Array:
        return np.array([*self.data.classes, UNDECIDED], dtype=object) if self.params.reject else super().answers()

    def metrics(self, state: LogisticState) -> dict[str, float]:
        cost, test_cost = self.opening(state)
        found = {"cost": cost} | self.scores(state) | ({"test_cost": test_cost} if np.isfinite(test_cost) else {})
        if self.params.reject:
            found["rejected"] = float(np.mean(self.decide(self.chances(state, self.X)) == len(self.data.classes)))
            if found["rejected"] < 1:
                found["decided_accuracy"] = min(found["accuracy"] / (1 - found["rejected"]), 1.0)
        return found | {"epochs": state.round} | ({"rate": state.rate} if state.round else {})

    def variables(self, state: LogisticState) -> Mapping[str, Array]:
        rows = 0 if self.binary else slice(None)
        return {**self.coefficients(state.w[rows]), "gradient": state.gradient[rows]}

    def explain(self, before: LogisticState | None, state: LogisticState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: LogisticState) -> str:
        return story.PREDICT

    def notices(self, state: LogisticState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: LogisticState) -> bool:
        return super().accepts(state) and within(state.rises, 0, state.position + 1)
