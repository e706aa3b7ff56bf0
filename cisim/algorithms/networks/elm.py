"""The extreme learning machine (Huang, Zhu and Siew, 2006): a random hidden layer that is never trained.

    Hᵢⱼ = g(wⱼ·xᵢ + bⱼ)          β = H⁺·d,  or with a ridge  β = (HᵀH + λI)⁻¹Hᵀd

A step adds one neuron and solves for β again. It need not go back to the rows for that: if [H d] = Q·R, where Q
changes no lengths, then ‖H·β − d‖ = ‖R·(β, −1)‖, for the first n neurons as much as for all. So one small triangle R
serves every step.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import field_validator

from cisim.algorithms.networks import elm_story as story
from cisim.algorithms.networks.readout import BLOCK, LARGEST, Readout, plain, ridge_param, rms, task_param
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import Curve, State, same_shapes
from cisim.core.explanation import Notice, Phase, count
from cisim.core.params import Params, Scaling, param, scaling_param, test_fraction_param
from cisim.data.dataset import LARGEST_VALUE, Dataset
from cisim.errors import Problem
from cisim.maths.activations import ACTIVATIONS
from cisim.maths.least_squares import least_squares

MOST_NEURONS = 500
MOST_WORK = 4 * 10**9  # rows × columns × (columns + features): about a second, in a step that cannot be interrupted
LARGEST_WEIGHT = 1e6


class ElmParams(Params):
    neurons: int = param(
        20, "Neurons", "How many hidden neurons to add.", low=1, high=MOST_NEURONS, mid_run=True, slider=(1, 200)
    )
    activation: Literal["logistic", "tanh", "relu", "linear"] = param(
        "logistic", "Activation", "The hidden neurons' function g.", mid_run=True
    )
    spread: float = param(
        1.0,
        "Spread",
        "Hidden weights and biases are drawn evenly from (−spread, spread). Larger ones make steeper neurons.",
        low=1e-6,
        high=LARGEST_WEIGHT,
        mid_run=True,
        slider=(0.1, 30),
    )
    l2: float = ridge_param()
    task: Literal["auto", "classification", "regression"] = task_param()
    weights: tuple[tuple[float, ...] | None, ...] | None = param(
        None,
        "Hidden w",
        "Typed or dragged neurons, a row each: the bias, then a weight per scaled feature. "
        "Those with null for a row, and those after the last row, stay random.",
        mid_run=True,
        more=True,
        blank="random",
    )
    test_fraction: float = test_fraction_param(more=True)
    scaling: Scaling = scaling_param("standard", more=True)

    @field_validator("weights")
    @classmethod
    def _weights_fit(cls, rows: Any) -> Any:
        if any(abs(weight) > LARGEST_WEIGHT for row in rows or () for weight in row or ()):
            raise ValueError("they must be within ±1e6")
        return rows or None


@dataclass(kw_only=True)
class ElmState(State):
    beta: Floats  # (neurons so far, outputs)
    rmse: float = 0.0  # of the outputs, on the training rows
    rank: int = 0  # of H
    condition: float = 1.0


class Elm(Readout[ElmParams, ElmState]):
    Parameters = ElmParams
    example = "sinc"
    round_name = "neuron"
    pseudocode = (
        "H ← a matrix with no columns",
        "repeat, for each new neuron:",
        "    draw w and b at random, and fix them",
        "    add the column g(w·x + b) to H",
        "    β ← H⁺·d",
        "    o(x) = Σ βⱼ·g(wⱼ·x + bⱼ)",
    )
    curves = (Curve("rmse", "training", "RMSE"), Curve("test_rmse", "test", "RMSE"))

    def __init__(self, params: ElmParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        rows, features = self.data.X.shape
        most = int((np.sqrt(features**2 + 4 * MOST_WORK / rows) - features) / 2) - self.D.shape[1]
        most = min(most, MOST_WORK // 400 // features)  # The hidden weights themselves take memory.
        if params.neurons > most:
            limit = f"there can be at most {count(most, 'neuron')}" if most > 0 else "there are too many outputs"
            size = f"{count(rows, 'row')} of {count(features, 'feature')}"
            raise Problem(f"With {size}, {limit}.", {"neurons": most} if most > 0 else None)
        self.g = ACTIVATIONS[params.activation]
        # Drawn row by row, so that asking for more neurons leaves the first ones as they were.
        self.neurons = params.spread * np.random.default_rng([seed, 2]).uniform(-1, 1, (params.neurons, 1 + features))
        """A row per neuron: b, then w."""
        for j, row in enumerate((params.weights or ())[: params.neurons]):
            if row is not None and len(row) != 1 + features:
                text = f"Each row of weights needs {1 + features} numbers: the bias, then one per feature."
                raise Problem(text, {"weights": None})
            self.neurons[j] = row or self.neurons[j]

    def activate(self, neurons: Floats, Z: Floats) -> Floats:
        """H = g(w·x + b), a row per row of `Z` and a column per neuron."""
        z = neurons[:, 1:] @ np.clip(Z, -LARGEST_VALUE, LARGEST_VALUE).T
        z += neurons[:, :1]
        h = self.g(z)
        h[np.abs(h) < 1e-30] = 0.0  # A tail of 1e-300 in place of 0 would invite a β of 1e300.
        return h.T

    def hidden(self, state: ElmState, Z: Floats) -> Floats:
        return self.activate(self.neurons[: len(state.beta)], Z)

    def output_weights(self, state: ElmState) -> Floats:
        return state.beta

    def _triangle(self, Z: Floats, D: Floats) -> Floats:
        """The R of [H d], built up a block of rows at a time."""
        R = np.empty((0, len(self.neurons) + D.shape[1]))
        for first in range(0, len(Z), BLOCK):
            rows = slice(first, first + BLOCK)
            block = np.hstack([self.activate(self.neurons, Z[rows]), D[rows]])
            R = np.asarray(np.linalg.qr(np.vstack([R, block]), mode="r"))
        return R

    @cached_property
    def R(self) -> Floats:
        return self._triangle(self.X, self.D)

    @cached_property
    def R_test(self) -> Floats:
        return self._triangle(self.X_test, self.D_test)

    def _rmse(self, R: Floats, beta: Floats, rows: int) -> float:
        errors = np.clip(R[:, : len(beta)] @ beta - R[:, len(self.neurons) :], -LARGEST, LARGEST)
        return rms(errors) * float(np.sqrt(len(R) / max(rows, 1)))

    def start(self) -> ElmState:
        return ElmState(beta=np.empty((0, self.D.shape[1])), rmse=rms(self.D))

    def opening(self, state: ElmState) -> Sequence[float]:
        return rms(self.D), rms(self.D_test)

    def solved(self, n: int) -> ElmState:
        """The state with the first `n` neurons."""
        solution = least_squares(self.R[:n, :n], self.R[:n, len(self.neurons) :], self.params.l2)
        beta = np.clip(solution.weights, -LARGEST, LARGEST)
        return ElmState(
            position=n,
            round=n,
            stop="neurons" if n == len(self.neurons) else "",
            beta=beta,
            rmse=self._rmse(self.R, beta, len(self.X)),
            rank=solution.rank,
            condition=solution.condition,
        )

    def step(self, state: ElmState) -> Sequence[float]:
        vars(state).update(vars(self.solved(len(state.beta) + 1)))
        return state.rmse, self._rmse(self.R_test, state.beta, len(self.test))

    def planned_rounds(self) -> int:
        return self.params.neurons

    def carry(self, old: Self, state: ElmState) -> ElmState | None:
        """β depends on nothing that came before, so after any edit it is just solved for again."""
        return self.solved(len(state.beta)) if 0 < len(state.beta) <= len(self.neurons) else None

    def metrics(self, state: ElmState) -> dict[str, float]:
        return self.scores(state) | {"neurons": len(state.beta), "rank": state.rank}

    def variables(self, state: ElmState) -> Mapping[str, Array]:
        neurons = self.scaler.unscale_weights(self.neurons[: len(state.beta)])
        found = {"beta": plain(state.beta), "weights": neurons[:, 1:], "biases": neurons[:, 0]}
        found["condition"] = np.array(state.condition)
        if len(self.X) * len(self.neurons) <= 250_000:  # The window asks for the variables on every frame.
            found["hidden"] = self.hidden(state, self.X)
        return found

    def explain(self, before: ElmState | None, state: ElmState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: ElmState) -> str:
        return story.DRAW

    def notices(self, state: ElmState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: ElmState) -> bool:
        s = state
        return (
            same_shapes(s, self.start(), growing=("beta",))
            and s.position == len(s.beta) < len(self.neurons) + bool(s.stop)
            and 0 <= s.rank <= len(s.beta)
            and bool((np.abs(s.beta) <= LARGEST).all() and np.isfinite([s.rmse, s.condition]).all())
        )
