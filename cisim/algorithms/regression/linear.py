"""Linear regression: h = θᵀx, fitted by batch gradient descent or by the normal equations.

    J = (Σ(h − y)² + λ·Σθⱼ²) / 2m,  j ≥ 1
    gradient:  θ ← θ − α·(Xᵀ(Xθ − y) + λ·I′θ) / m,  where I′ is the identity with a 0 for θ₀
    normal:    θ = (XᵀX + λ·I′)⁺·Xᵀy

`w` is θ for the design matrix as it was scaled; `variables` gives θ in the data's own units.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from cisim.algorithms.regression import linear_story as story
from cisim.algorithms.regression.common import Regression, RegressionParams, automatic_rate_param, theta_param
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase
from cisim.core.params import epochs_param, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem
from cisim.maths.compiled import kernel
from cisim.maths.least_squares import Solution, least_squares

GRADIENT_ONLY = {"method": ["gradient"]}
GENTLE_RATE = 0.2
"""The automatic rate is no larger, or one scaled feature would be fitted in a single step, with nothing to watch."""
BLOW_UP = 1e12
"""J has diverged when it is so many times what it was at the start."""
NORMAL_STEPS = (story.DESIGN, story.EQUATIONS, story.SOLVE)
STOPS = ("", "converged", "diverged")


class LinearParams(RegressionParams):
    method: Literal["gradient", "normal"] = param(
        "gradient", "Method", "Batch gradient descent, or the normal equations solved by the pseudo-inverse."
    )
    rate: float | None = automatic_rate_param()
    epochs: int = epochs_param(50_000, when=GRADIENT_ONLY)
    theta: list[float] | None = theta_param(when=GRADIENT_ONLY)
    tolerance: float = param(
        1e-14,
        "Tolerance",
        "J has stopped falling when an epoch lowers it by no more than this share.",
        low=0,
        high=1,
        mid_run=True,
        more=True,
        when=GRADIENT_ONLY,
    )


@dataclass(kw_only=True)
class LinearState(State):
    w: Floats
    cost: float
    gradient: Floats
    """At `w`: the next epoch follows it."""
    settled: int = 0
    """1 once an epoch has failed to lower J."""


@kernel(fastmath={"reassoc", "contract"})
def measure(w: Floats, rows: Floats, m: int, l2: float, gradient: Floats) -> float:
    """J at `w`, with its gradient written to `gradient`. Each row holds the terms x, and then y."""
    n, total = len(w), 0.0
    for j in range(n):
        gradient[j] = l2 * w[j] / m if j > 0 else 0.0
        total += l2 * w[j] * w[j] if j > 0 else 0.0
    for i in range(len(rows)):
        error = -rows[i, n]
        for j in range(n):
            error += w[j] * rows[i, j]
        total += error * error
        share = error / m
        for j in range(n):
            gradient[j] += share * rows[i, j]
    return total / (2 * m)


@kernel
def descend(
    w: Floats,
    gradient: Floats,
    cost: float,
    data: tuple[Floats, int, Floats, int],
    settings: tuple[float, float, float, float],
    log: Floats,
) -> tuple[int, float, int]:
    """Take an epoch for each row of `log`. Returns how many were taken, J, and an index into `STOPS`."""
    rows, m, test_rows, test_m = data
    rate, l2, enough, ceiling = settings
    moved, slope = np.empty(len(w)), np.empty(len(w))
    for epoch in range(len(log)):
        for j in range(len(w)):
            moved[j] = w[j] - rate * gradient[j]
        new_cost = measure(moved, rows, m, l2, slope)
        if not new_cost <= ceiling:
            return epoch, cost, 2
        for j in range(len(w)):
            w[j], gradient[j] = moved[j], slope[j]
        log[epoch, 2], log[epoch, 4], log[epoch, 5] = new_cost, w[0], w[1]
        log[epoch, 3] = measure(w, test_rows, test_m, 0.0, slope) if test_m else np.nan
        if cost - new_cost <= enough * cost:
            return epoch + 1, new_cost, 1
        cost = new_cost
    return len(log), cost, 0


def condense(X: Floats, y: Floats) -> Floats:
    """At most terms + 1 rows (x, y) with the same Σ(θᵀx − y)² as the data for every θ, and so the same gradient.

    They are the R of [X y] = QR: Q only rotates the vector of errors. An epoch then takes no longer for more samples.
    """
    rows = np.vstack([X, y]).T
    return np.ascontiguousarray(np.linalg.qr(rows, mode="r") if len(rows) > rows.shape[1] else rows)


class Linear(Regression[LinearParams, LinearState]):
    Parameters = LinearParams
    takes = "numbers"
    example = "line:size=30,noise=0.5,seed=3"
    curves = (
        Curve("cost", "training", "Cost J"),
        Curve("test_cost", "test", "Cost J"),
        Curve("scaled_theta0", "θ₀", "Path"),
        Curve("scaled_theta1", "θ₁", "Path"),
    )

    def __init__(self, params: LinearParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        assert self.data.y is not None
        if self.data.y.ndim > 1:
            raise Problem("Linear regression fits one target, and this data has several. Choose one column.")
        self.y: Floats = self.data.y[self.train].astype(float)
        self.rows = condense(self.design.X, self.y)
        self.test_rows = self.rows[:0]
        if len(self.test):
            self.test_rows = condense(self.design(self.X_test), self.data.y[self.test].astype(float))
        self.pseudocode = (
            "θ ← 0" if params.theta is None else "θ ← the start",
            "repeat:",
            "    h ← θᵀx, for every sample",
            "    gⱼ ← (Σ(h − y)·xⱼ + λθⱼ) / m" if params.l2 else "    gⱼ ← Σ(h − y)·xⱼ / m",
            "    θ ← θ − α·g",
            "until J stops falling",
        )
        if params.method == "normal":
            left = "XᵀX + λI′" if params.l2 else "XᵀX"
            self.pseudocode = ("X ← a row per sample", f"form {left} and Xᵀy", f"θ ← ({left})⁺·Xᵀy", "errors ← Xθ − y")

    @cached_property
    def equations(self) -> tuple[Floats, Floats]:
        """XᵀX + λI′ and Xᵀy, for display and for the curvature. Solving with them would square the rounding error."""
        X = self.design.X
        return X @ X.T + np.diag(self.penalty), X @ self.y

    @cached_property
    def curvature(self) -> float:
        """The largest second derivative of J in any direction. Descent is stable at rates below 2 / curvature."""
        return float(np.linalg.eigvalsh(self.equations[0])[-1]) / self.m

    @property
    def rate(self) -> float:
        return self.params.rate or min(GENTLE_RATE, 1 / self.curvature)

    @property
    def unstable(self) -> bool:
        return self.rate * self.curvature >= 2 - 1e-9

    @cached_property
    def exact(self) -> Solution:
        # Long columns gather rounding error as they are condensed, which would hide a singular matrix.
        solution = least_squares(self.design.X.T, self.y, self.penalty)
        solution.weights[self.design.idle] = 0
        return solution

    @cached_property
    def least_cost(self) -> float:
        return self.at(self.exact.weights).cost

    def at_minimum(self, state: LinearState) -> bool:
        slack = 1e-7 * self.least_cost + 1e-12 * self.y.var() + 1e-26 * np.mean(self.y**2)
        return bool(state.cost <= self.least_cost + slack)

    def at(self, w: Floats) -> LinearState:
        gradient = np.empty(self.size)
        return LinearState(w=w, cost=measure(w, self.rows, self.m, self.params.l2, gradient), gradient=gradient)

    def start(self) -> LinearState:
        typed = self.params.theta if self.params.method == "gradient" else None
        return self.at(self.first_weights(typed, (self.size,)))

    def opening(self, state: LinearState) -> Sequence[float]:
        tested = len(self.test)
        test_cost = measure(state.w, self.test_rows, tested, 0.0, np.empty(self.size)) if tested else np.nan
        return [state.cost, test_cost, *state.w[:2]]

    @cached_property
    def _ceiling(self) -> float:
        return min(BLOW_UP * max(self.start().cost, self.at(np.zeros(self.size)).cost), 1e250)

    def advance(self, state: LinearState, steps: int) -> Floats:
        p = self.params
        if p.method == "normal":
            return super().advance(state, steps)
        log = np.empty((max(min(steps, p.epochs - state.round), 0), 6))
        # At an unstable rate a J that fails to fall is no sign of a minimum.
        enough = -np.inf if self.unstable else p.tolerance
        data = (self.rows, self.m, self.test_rows, len(self.test))
        ceiling = self._ceiling if self.unstable else 1e300
        taken, state.cost, stop = descend(
            state.w, state.gradient, state.cost, data, (self.rate, p.l2, enough, ceiling), log
        )
        log[:taken, :2] = state.position + 1 + np.arange(taken)[:, None]
        state.position = state.round = state.position + taken
        state.settled, state.stop = int(STOPS[stop] == "converged"), STOPS[stop]
        self._judge(state)
        return log[:taken]

    def _judge(self, state: LinearState) -> None:
        if state.settled:
            state.stop = "converged" if self.at_minimum(state) else "stalled"
        elif not state.stop and state.round >= self.params.epochs:
            state.stop = "epochs"

    def step(self, state: LinearState) -> Sequence[float] | None:
        """The normal method: the matrix, the equations, the solution."""
        state.position += 1
        if state.position < len(NORMAL_STEPS):
            return None
        self._solve(state)
        return self.opening(state)

    def _solve(self, state: LinearState) -> None:
        self.set_weights(state, self.exact.weights.copy())
        state.round, state.stop = 1, "solved"

    def set_weights(self, state: LinearState, w: Floats) -> None:
        there = self.at(w)
        state.w, state.cost, state.gradient, state.settled, state.stop = w, there.cost, there.gradient, 0, ""
        self._judge(state)

    def carry(self, old: Self, state: LinearState) -> LinearState:
        if self.params.method == "normal":
            self.set_weights(state, np.zeros(self.size))
            if state.position >= len(NORMAL_STEPS):
                self._solve(state)
        else:
            same = self.data is old.data
            self.set_weights(state, state.w if same else self.design.from_raw(old.design.to_raw(state.w)))
        return state

    def planned_rounds(self) -> int:
        return self.params.epochs if self.params.method == "gradient" else 1

    def respond(self, state: LinearState, Z: Floats) -> Floats:
        return (state.w @ self.design(Z))[:, None]

    def metrics(self, state: LinearState) -> dict[str, float]:
        cost, test_cost = self.opening(state)[:2]
        squares = 2 * measure(state.w, self.rows, self.m, 0.0, np.empty(self.size))
        found = {"cost": cost, "rmse": np.sqrt(squares)}
        if np.ptp(self.y) > 0 and squares < 1e100 * float(self.y.var()):
            found["r2"] = 1 - squares / self.y.var()
        if len(self.test) and np.isfinite(test_cost):
            found |= {"test_cost": test_cost, "test_rmse": np.sqrt(2 * test_cost)}
        return found | {"epochs": state.round, "rate": self.rate} if self.params.method == "gradient" else found

    def variables(self, state: LinearState) -> Mapping[str, Array]:
        return {**self.coefficients(state.w), "gradient": state.gradient}

    def explain(self, before: LinearState | None, state: LinearState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: LinearState) -> str:
        return story.ERRORS if self.params.method == "gradient" else NORMAL_STEPS[min(state.position, 2)]

    def notices(self, state: LinearState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: LinearState) -> bool:
        return super().accepts(state) and within(state.settled, 0, 2)
