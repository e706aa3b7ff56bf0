"""What linear and logistic regression share: parameters, the design matrix, and θ in and out of the data's units."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from cisim.algorithms.regression.design import LARGEST, Design
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import S
from cisim.core.explanation import listed, num
from cisim.core.learner import Supervised
from cisim.core.params import Params, Scaling, param, scaling_param, test_fraction_param
from cisim.data.dataset import Dataset
from cisim.errors import Problem


class RegressionParams(Params):
    degree: int = param(1, "Degree", "Add every product of up to so many features.", low=1, high=15, slider=(1, 9))
    l2: float = param(
        0.0,
        "Penalty λ",
        "Adds λ/(2m)·Σθⱼ² to the cost, never for θ₀. It acts on the scaled coefficients, unless scaling is none.",
        low=0,
        high=1e30,
        mid_run=True,
        slider=(0, 10),
    )
    scaling: Scaling = scaling_param("standard")
    test_fraction: float = test_fraction_param(0.0, more=True)


def automatic_rate_param() -> Any:
    help = "The learning rate α. Left blank, it follows from the cost's curvature, and the cost falls at every step."
    return param(None, "Rate α", help, low=1e-30, high=1e30, mid_run=True, when={"method": ["gradient"]})


def theta_param(**hints: Any) -> Any:
    help = "The coefficients to start from, θ₀ first and in the data's own units."
    return param(None, "Start θ", help, blank="zeros", more=True, **hints)


R = TypeVar("R", bound=RegressionParams)


class Regression(Supervised[R, S]):
    def __init__(self, params: R, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.m = len(self.X)
        self.design = Design(self.X, self.scaler, params.scaling, params.degree, len(self.data))
        self.size = len(self.design.terms)
        self.penalty = np.append(0.0, np.full(self.size - 1, params.l2))
        """λ for each coefficient: θ₀ goes free."""

    def first_weights(self, typed: list[float] | None, shape: tuple[int, ...]) -> Floats:
        if typed is None:
            return np.zeros(shape)
        if len(typed) != np.prod(shape):
            each = "" if len(typed) == 0 or np.prod(shape) == self.size else ", for each class in turn"
            terms = listed(self.design.names())
            raise Problem(f"theta needs {np.prod(shape)} numbers, for the terms {terms}{each}.", {"theta": None})
        with np.errstate(all="ignore"):
            w = self.design.from_raw(np.reshape(typed, shape))
            if not np.abs(w).max() * np.abs(self.design.X).max() < LARGEST:
                raise Problem("theta is too large: θᵀx must stay within ±1e100.", {"theta": None})
        return w

    def coefficients(self, w: Floats) -> Mapping[str, Array]:
        found = {"theta": self.design.to_raw(w)}
        return found | {"scaled_theta": w} if self.design.scaled else found

    @cached_property
    def reach(self) -> Floats:
        """The largest size of each term."""
        return np.abs(self.design.X).max(axis=1)

    def tidy(self, w: Floats) -> Floats:
        """For display: 0 in place of a coefficient whose share of θᵀx is only rounding error."""
        shares = np.abs(w) * self.reach
        return np.where((shares > 0) & (shares < 1e-14 * shares.max()), 0.0, w)

    def polynomial(self, w: Floats, most: int = 5) -> str:
        """θᵀx written out in the data's own units: 1.2 − 0.5·x."""
        theta, names = self.design.to_raw(self.tidy(w)), self.design.names()
        parts = [f"{'−' if c < 0 else '+'} {num(abs(c))}·{name}" for c, name in zip(theta[:most], names, strict=False)]
        return " ".join([num(theta[0]), *parts[1:], *["+ …"] * (len(theta) > most)])
