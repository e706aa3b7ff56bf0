"""Gradient descent on a function of one or two variables.

    x ← x − α·∇f(x),  clamped to the domain,  where α = rate / (1 + decay·t) after t steps

A typed formula comes without its derivative, so the gradient is measured by central differences.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import field_validator

from cisim.algorithms.evolution.objective import Objective
from cisim.algorithms.regression import descent_story as story
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import Algorithm, Curve, State, within
from cisim.core.explanation import Notice, Phase, count, listed
from cisim.core.learner import checked_rows
from cisim.core.params import MOST_ROUNDS, Params, param, rate_param
from cisim.data.dataset import Dataset
from cisim.errors import Problem

LARGEST = 1e100


@dataclass(frozen=True)
class Preset:
    formula: str
    domain: tuple[float, ...] | None = None
    start: tuple[float, ...] | None = None


PRESETS = {
    "valleys": Preset("15 + x sin x + 1/(x² + 3)", (0, 15), (2.5,)),
    "parabola": Preset("x²", (-5, 5), (4,)),
    "bowl": Preset("x² + y²", (-6, 6, -4, 4), (-5, 3)),
    "ravine": Preset("x² + 10y²", (-6, 6, -4, 4), (-5, 3)),
    "saddle": Preset("x² − y² + y⁴/8", (-4.5, 4.5, -3, 3), (-4, 0.01)),
    "himmelblau": Preset("(x² + y − 11)² + (x + y² − 7)²", (-5, 5), (0, -0.5)),
    "rosenbrock": Preset("100(y − x²)² + (1 − x)²", (-2, 2, -1, 3), (-1.2, 1)),
}


class DescentParams(Params):
    function: str = param(
        "valleys", "Function", "A preset, or a formula in one or two variables: x^2 + 3 sin y.", presets=tuple(PRESETS)
    )
    start: list[float] | None = param(None, "Start", "Where to begin: one number per variable. Or click on the plot.")
    rate: float = rate_param(0.02)
    decay: float = param(
        0.0, "Decay", "After t steps the rate is α / (1 + decay·t).", low=0, high=1e6, mid_run=True, slider=(0, 1)
    )
    epochs: int = param(
        1000, "Steps", "The most steps to take.", low=1, high=MOST_ROUNDS, mid_run=True, slider=(1, 10_000)
    )
    domain: list[float] | None = param(
        None, "Domain", "From and to, for all variables or for each in turn. Steps are clamped to it."
    )
    tolerance: float = param(
        1e-5, "Tolerance", "The run has converged when the slope is no steeper.", low=0, mid_run=True, more=True
    )

    @field_validator("start", mode="before")
    @classmethod
    def _one_number_is_a_list(cls, value: object) -> object:
        return [value] if isinstance(value, int | float) else value

    def changed(self, values: Mapping[str, object]) -> Self:
        """A preset comes with its own start and domain."""
        function = values.get("function", self.function)
        fresh = function != self.function and str(function) in PRESETS
        return super().changed({"start": None, "domain": None, **values} if fresh else values)


@dataclass(kw_only=True)
class DescentState(State):
    x: Floats
    value: float
    gradient: Floats
    """At `x`: the next step follows it."""
    rises: int = 0
    """Steps in which f did not fall."""


class Descent(Algorithm[DescentParams, DescentState]):
    Parameters = DescentParams
    uses_seed = False
    round_name = "iteration"
    pseudocode = (
        "x ← the start",
        "repeat:",
        "    g ← ∇f(x)",
        "    x ← x − α·g",
        "    clamp x to the domain",
        "until the slope is nearly 0",
    )

    def __init__(self, params: DescentParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed)
        self.preset = PRESETS.get(params.function.strip().lower(), Preset(params.function))
        self.objective = Objective(self.preset.formula, params.domain or self.preset.domain, "min", "none")
        names = self.objective.names
        if len(names) > 2:
            raise Problem(f"The function has {len(names)} variables ({listed(names)}). Use one or two.")
        self.curves = (
            Curve("value", "f", "Value"),
            Curve("slope", "‖∇f‖", "Slope"),
            *(Curve(name, name, "Position") for name in names),
        )

    def start(self) -> DescentState:
        low, high = self.objective.low, self.objective.high
        x = self.clamp(np.array(self.preset.start or low + 0.85 * (high - low), dtype=float))
        if self.params.start is not None:
            x = np.array(self.params.start)
            if len(x) != len(low):
                wanted = f"{count(len(low), 'number')}, for {listed(self.objective.names)}"
                raise Problem(f"start needs {wanted}.", {"start": None})
            if (self.clamp(x) != x).any():
                raise Problem("The start lies outside the domain. Move it, or widen the domain.", {"start": None})
        measured = self.measure(x)
        if measured is None:
            raise Problem(
                f"f or its slope is undefined or beyond ±1e100 at {story.place(x)}. Choose another start or domain.",
                None if self.params.start is None else {"start": None},
            )
        return DescentState(x=x, value=measured[0], gradient=measured[1])

    def clamp(self, x: Floats) -> Floats:
        return np.minimum(np.maximum(x, self.objective.low), self.objective.high)

    def measure(self, x: Floats) -> tuple[float, Floats] | None:
        """f(x) and ∇f(x), or None where they are undefined. At an edge the difference is one-sided."""
        reach = 1e-6 * np.minimum(self.objective.high - self.objective.low, np.maximum(np.abs(x), 1))
        nudges = np.diag(np.maximum(reach, np.spacing(np.abs(x))))
        above, below = self.clamp(x + nudges), self.clamp(x - nudges)
        f = self.objective.f(np.concatenate([above, below, x[None]]))
        if not (np.abs(f) < LARGEST).all():
            return None
        gradient = (f[: len(x)] - f[len(x) : -1]) / (above - below).diagonal()
        return (float(f[-1]), gradient) if (np.abs(gradient) < LARGEST).all() else None

    def rate_at(self, steps: int) -> float:
        return self.params.rate / (1 + self.params.decay * steps)

    def steepness(self, state: DescentState) -> float:
        """‖∇f‖, without the parts that only push against an edge of the domain."""
        blocked = state.x == np.where(state.gradient > 0, self.objective.low, self.objective.high)
        return float(np.linalg.norm(state.gradient[~blocked]))

    def step(self, state: DescentState) -> Sequence[float] | None:
        x = self.clamp(state.x - self.rate_at(state.position) * state.gradient)
        measured = self.measure(x)
        if measured is None:
            state.stop = "diverged"
            return None
        # Rounding alone can hold f still after a tiny step, but only an overshoot turns the gradient round.
        overshot = measured[0] == state.value and measured[1] @ state.gradient < 0
        state.rises += int(measured[0] > state.value or overshot)
        state.x, (state.value, state.gradient) = x, measured
        state.position = state.round = state.position + 1
        self._judge(state)
        return self.opening(state)

    def _judge(self, state: DescentState) -> None:
        if self.steepness(state) <= self.params.tolerance:
            state.stop = "converged"
        elif state.round >= self.params.epochs:
            state.stop = "epochs"
        if state.stop and self.thrown_out(state):
            state.stop = "diverged"

    def thrown_out(self, state: DescentState) -> bool:
        """Whether the point has climbed to an edge, so that only the clamp keeps it from flying off."""
        on_edge = (state.x == self.objective.low) | (state.x == self.objective.high)
        return bool(state.rises and on_edge.any() and state.value > self.start().value)

    def opening(self, state: DescentState) -> Sequence[float]:
        return [state.value, self.steepness(state), *state.x]

    def carry(self, old: Self, state: DescentState) -> DescentState:
        self._judge(state)
        return state

    def planned_rounds(self) -> int:
        return self.params.epochs

    def compass(self) -> Floats:
        """Offsets of −1, 0 and 1 in every variable."""
        return np.array(list(product((-1.0, 0.0, 1.0), repeat=len(self.objective.names))))

    @cached_property
    def lowest(self) -> tuple[Floats, float, float]:
        """The lowest point of a scan of the domain, f there, and the range of f. Descent itself never sees this."""
        low, high = self.objective.low, self.objective.high
        sides = np.linspace(low, high, 3001 if len(low) == 1 else 121).T
        X = np.vstack([np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, len(low)), self.start().x])
        f = self.objective.f(X)
        X, f = X[np.abs(f) < LARGEST], f[np.abs(f) < LARGEST]
        return X[f.argmin()], float(f.min()), float(np.ptp(f))

    def metrics(self, state: DescentState) -> dict[str, float]:
        return {"value": state.value, "slope": self.steepness(state), "rate": self.rate_at(state.position)}

    def variables(self, state: DescentState) -> Mapping[str, Array]:
        return {"x": state.x, "gradient": state.gradient}

    def predict(self, state: DescentState, X: ArrayLike) -> Array:
        """f at each row."""
        values = self.objective.f(checked_rows(X, len(state.x)))
        if not np.isfinite(values).all():
            raise Problem(f"The function is undefined at row {np.isfinite(values).argmin() + 1}.")
        return values

    def input_names(self) -> Sequence[str]:
        return self.objective.names

    def explain(self, before: DescentState | None, state: DescentState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: DescentState) -> str:
        return story.SLOPE

    def notices(self, state: DescentState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: DescentState) -> bool:
        return super().accepts(state) and within(state.rises, 0, state.position + 1)
