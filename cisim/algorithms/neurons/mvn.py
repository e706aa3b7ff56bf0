"""The multi-valued neuron (Aizenberg): complex weights, and inputs and output on the unit circle.

The k-th roots of unity εʲ cut the plane into k sectors, which the classes take in turn. The output o is the root at
which the sector of z = w₀ + Σ wᵢxᵢ begins. A step shows the neuron one sample, and with d the root of the nearest
sector of the right class,

    if o ≠ d:   w ← w + α/(n + 1)·(d − o)·x̄

It stops after an epoch with no mistake.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from cisim.algorithms.neurons import mvn_story as story
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase
from cisim.core.learner import Supervised
from cisim.core.params import Order, Params, epochs_param, order_param, param, rate_param, test_fraction_param
from cisim.data.dataset import Dataset
from cisim.data.scaling import Scaler
from cisim.errors import Problem
from cisim.maths import chance
from cisim.maths.compiled import kernel

Complexes = NDArray[np.complex128]
Part = Annotated[float, Field(ge=-1e50, le=1e50)]


class MvnParams(Params):
    sectors: int | None = param(
        None,
        "Sectors",
        "Into how many sectors the plane is cut: a multiple of the number of classes, which take them in turn.",
        low=2,
        high=400,
        blank="two per class",
    )
    rate: float = rate_param(1.0)
    epochs: int = epochs_param(200)
    order: Order = order_param("shuffled")
    weights: tuple[tuple[Part, ...], ...] | None = param(
        None, "Start w", "The initial weights, w₀ first, as real and imaginary parts: 0, 0; 0, 1; 1, 0", blank="random"
    )
    test_fraction: float = test_fraction_param(more=True)
    arc: float = param(
        180.0,
        "Input arc",
        "The degrees of the unit circle that each feature is spread over, its largest value at 0°. At 180, two values "
        "become +1 and −1.",
        low=1,
        high=359,
        slider=(10, 350),
        more=True,
    )


@dataclass(kw_only=True)
class MvnState(State):
    w: Floats  # (1 + features, 2): real and imaginary parts
    z: Floats  # (2,): the last step's sum
    order: Ints  # of this epoch's samples
    cursor: int = 0  # samples seen in this epoch
    mistakes: int = 0  # in this epoch
    updates: int = 0
    sample: int = 0  # the last step's
    output: int = 0  # the sector of its z
    desired: int = 0  # the nearest sector of its class


def as_complex(parts: Floats) -> Complexes:
    """Rows of real and imaginary parts as complex numbers, in the same memory."""
    return parts.view(np.complex128)[:, 0]


def on_circle(turns: Floats) -> Complexes:
    """exp(2πi·turns), exact at the quarter turns, which a hand calculation lands on."""
    parts = np.stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)], axis=-1)
    parts[np.abs(parts) < 1e-15] = 0
    return parts.view(np.complex128)[..., 0]


@kernel
def bearing(z: complex, k: int) -> float:
    """The angle of z, measured in sectors: 0 ≤ it < k. A border belongs to the sector that it begins."""
    angle = math.atan2(z.imag + 0.0, z.real + 0.0) * k / (2 * math.pi) + 1e-12  # Rounding must not cross a border.
    angle = angle + k if angle < 0 else angle
    return angle if angle < k else 0.0


@kernel
def locate(sums: Complexes, k: int, sectors: Ints) -> None:
    for i in range(len(sums)):
        sectors[i] = int(bearing(sums[i], k))


@kernel
def present(
    w: Complexes, data: tuple[Complexes, Ints, Complexes], classes: int, samples: Ints, rate: float
) -> tuple[int, complex, int, int]:
    """Show the neuron `samples` in turn. Returns its mistakes, and the last sum with its sector and the desired one."""
    X, y, roots = data
    k, mistakes, z, output, desired = len(roots), 0, 0j, 0, 0
    for i in samples:
        z = 0j
        for j in range(len(w)):
            z += w[j] * X[i, j]
        angle = bearing(z, k)
        output = desired = int(angle)
        ahead = (y[i] - output) % classes  # Sectors to go, anticlockwise, to the next of the right class.
        if ahead:
            mistakes += 1
            up, down = output + ahead, output + ahead - classes
            desired = (up if up - angle <= angle - (down + 1) else down) % k
            share = rate / len(w) * (roots[desired] - roots[output])
            for j in range(len(w)):
                w[j] += share * X[i, j].conjugate()
    return mistakes, z, output, desired


class Mvn(Supervised[MvnParams, MvnState]):
    Parameters = MvnParams
    takes = "classes"
    example = "xor:size=40,noise=0.18,seed=3"
    pseudocode = (
        "w ← initial weights",
        "repeat, for each sample x:",
        "    z ← w₀ + w₁x₁ + … + wₙxₙ",
        "    o ← the root of z's sector",
        "    d ← that of the nearest right sector",
        "    w ← w + α/(n + 1)·(d − o)·x̄",
        "until an epoch has no mistake",
    )
    curves = (
        Curve("mistakes", "in each epoch", "Mistakes"),
        Curve("error", "training", "Error rate"),
        Curve("test_error", "test", "Error rate"),
    )

    def __init__(self, params: MvnParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.present: Ints = np.flatnonzero(np.bincount(self.data.codes))
        """The classes that have rows."""
        classes = len(self.present)
        if classes == 1:
            raise Problem(
                f"Every point is of class {self.data.classes[self.present[0]]}. Add points of a second class."
            )
        k = params.sectors or 2 * classes
        if k % classes:
            raise Problem(
                f"{classes} classes cannot share {k} sectors equally. Choose a multiple of {classes}.",
                {"sectors": None},
            )
        self.roots = on_circle(np.arange(k) / k)
        self.owners: Ints = self.present[np.arange(k) % classes]
        """The class of each sector."""
        self.scaler = Scaler.fit(self.X, "minmax")
        self.X, self.X_test = self.scaler.scale(self.X), self.scaler.scale(self.X_test)
        self.circled, circled_test = self.encode(self.X), self.encode(self.X_test)
        y = np.searchsorted(self.present, self.data.codes)
        self._train, self._test = (self.circled, y[self.train], self.roots), (circled_test, y[self.test], self.roots)

    def encode(self, Z: Floats) -> Complexes:
        """Features scaled to [0, 1] as points on the unit circle, after a 1 for w₀."""
        return on_circle(np.column_stack([np.zeros(len(Z)), (1 - Z) * (self.params.arc / 360)]))

    def start(self) -> MvnState:
        size, typed = self.circled.shape[1], self.params.weights
        if typed is not None and [len(row) for row in typed] != [2] * size:
            needed = f"weights needs {size} pairs of a real and an imaginary part: w₀, then one per feature."
            raise Problem(needed, {"weights": None})
        w = np.random.default_rng(self.seed).uniform(-0.5, 0.5, (size, 2)) if typed is None else np.array(typed, float)
        return MvnState(w=w, z=np.zeros(2), order=np.arange(len(self.train)))

    def advance(self, state: MvnState, steps: int) -> Floats:
        s, p, rows = state, self.params, []
        while steps > 0 and not s.stop:
            if s.cursor == 0:
                chance.arrange(s.order, p.order == "shuffled", chance.stream(self.seed, s.round))
                s.mistakes = 0
            samples = s.order[s.cursor : s.cursor + steps]
            made, z, s.output, s.desired = present(as_complex(s.w), self._train, len(self.present), samples, p.rate)
            s.z[:], s.sample = (z.real, z.imag), int(samples[-1])
            s.mistakes, s.updates = s.mistakes + made, s.updates + made
            s.position, s.cursor, steps = s.position + len(samples), s.cursor + len(samples), steps - len(samples)
            if s.cursor == len(s.order):
                s.round, s.cursor = s.round + 1, 0
                rows.append([s.position, s.round, s.mistakes, self._error(s, self._train), self._error(s, self._test)])
                s.stop = "converged" if s.mistakes == 0 else "epochs" if s.round >= p.epochs else ""
        return np.array(rows, float).reshape(-1, 5)

    def _error(self, state: MvnState, data: tuple[Complexes, Ints, Complexes]) -> float:
        """The share of mistakes in a pass at rate 0."""
        rows = np.arange(len(data[1]))
        if len(rows) == 0:
            return np.nan
        return present(as_complex(state.w.copy()), data, len(self.present), rows, 0.0)[0] / len(rows)

    def carry(self, old: Self, state: MvnState) -> MvnState | None:
        if not np.array_equal(self.owners, old.owners):
            return None
        if self.data is not old.data:
            state.order, state.cursor, state.sample = np.arange(len(self.train)), 0, 0
        elif state.cursor == 0 and state.mistakes == 0 and self._error(state, self._train) == 0:
            state.stop = "converged"
        if not state.stop and state.round >= self.params.epochs:
            state.stop = "epochs"
        return state

    def set_weights(self, state: MvnState, w: Floats) -> None:
        """Put other weights into a run. The epoch begins again, to test them on every sample."""
        state.w, state.cursor = w.copy(), 0
        state.stop = "epochs" if state.round >= self.params.epochs else ""

    def steps_left_in_round(self, state: MvnState) -> int:
        return len(self.train) - state.cursor

    def planned_rounds(self) -> int:
        return self.params.epochs

    def sectors_of(self, sums: Complexes) -> Ints:
        sectors = np.empty(len(sums), np.int64)
        locate(sums, len(self.roots), sectors)
        return sectors

    def respond(self, state: MvnState, Z: Floats) -> Floats:
        """The winner's score falls to 0 at its sector's borders, which lets a map draw them smoothly."""
        circled = self.circled if Z is self.X else self._test[0] if Z is self.X_test else self.encode(Z)
        sums = circled @ as_complex(state.w)
        sectors, k = self.sectors_of(sums), len(self.roots)
        inside = np.abs(np.sin(np.angle(sums) * k / 2))
        scores = np.zeros((len(Z), len(self.data.classes)))
        scores[np.arange(len(Z)), self.owners[sectors]] = np.clip(3 * inside, 1e-9, 1)
        return scores

    def metrics(self, state: MvnState) -> dict[str, float]:
        found = {"accuracy": 1 - self._error(state, self._train)}
        if len(self.test):
            found["test_accuracy"] = 1 - self._error(state, self._test)
        return found | {"epochs": state.round, "mistakes": state.mistakes, "updates": state.updates}

    def variables(self, state: MvnState) -> Mapping[str, Array]:
        return {"weights": state.w, "z": state.z, "sector": np.array(state.output), "desired": np.array(state.desired)}

    def explain(self, before: MvnState | None, state: MvnState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: MvnState) -> str:
        return story.SUM

    def notices(self, state: MvnState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: MvnState) -> bool:
        samples = within(np.append(state.order, [state.cursor, state.sample]), 0, len(self.train))
        sectors = within(np.array([state.output, state.desired]), 0, len(self.roots))
        return super().accepts(state) and samples and sectors and bool(np.isfinite(state.w).all())
