"""The discrete Hopfield network (Hopfield, 1982): one layer that feeds back into itself.

    o(t + 1) = Γ(W o(t))

Γ takes the sign of each net, and a unit keeps its value at a net of 0. Hebb's rule stores p patterns as
W = Σ x xᵀ − p I. If W is symmetric, with no negative diagonal, and units go one by one, every flip lowers the energy
E = −½ oᵀW o, so the network comes to rest. Otherwise it may cycle.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from cisim.algorithms.memories import hopfield_story as story
from cisim.algorithms.memories import patterns
from cisim.algorithms.memories.examples import PATTERNS, TALL, WEIGHTS
from cisim.algorithms.memories.patterns import MOST_UNITS, Match, Rows, Signal, threshold
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Algorithm, Curve, State
from cisim.core.explanation import Notice, Phase
from cisim.core.params import Order, Params, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem

MOST_SWEEPS = 100


class HopfieldParams(Params):
    example: Literal["pictures", "lookalikes", "four-units", "seesaw", "chase"] = param(
        "pictures",
        "Network",
        "Patterns stored by Hebb's rule, or (seesaw, chase) given weights. Choosing one clears any edits.",
    )
    update: Literal["one-by-one", "all-at-once"] = param(
        "one-by-one", "Update", "One unit a step (asynchronous), or every unit from the same old state (synchronous)."
    )
    order: Order = param(
        "shuffled",
        "Order",
        "Visit the units by number (fixed), or in a new order each sweep (shuffled).",
        when={"update": ["one-by-one"]},
    )
    cue: int = patterns.cue_param("pattern")
    noise: float = patterns.noise_param(0.2)
    weights: tuple[tuple[Annotated[float, Field(ge=-1e15, le=1e15)], ...], ...] | None = param(
        None,
        "Weights",
        "A square matrix to use in place of stored patterns. Row i holds the weights into unit i: 0, -1; -1, 0",
        blank="the example's",
    )
    start: Signal | None = param(
        None, "Start", "The outputs at the start: 1, -1, or 0 for unknown.", blank="from the cue", more=True
    )
    columns: int | None = patterns.columns_param("Columns")
    sweeps: int = param(30, "Sweeps", "The most passes over all the units.", low=1, high=MOST_SWEEPS, more=True)
    patterns: Rows | None = param(
        None, "Patterns", "A row of 1 and -1 per pattern, with ; between rows.", blank="the example's", more=True
    )

    def changed(self, values: Mapping[str, object]) -> Self:
        """A drawn start would hide a new cue, and edits to one network would not fit another."""
        new = {name for name, value in values.items() if value != getattr(self, name, None)}
        cleared: dict[str, object] = {}
        if new & {"example", "cue", "noise"}:
            cleared |= {"start": None}
        if "example" in new:
            cleared |= {"patterns": None, "weights": None, "columns": None, "cue": 1}
        if values.get("patterns") is not None:
            cleared |= {"weights": None}
        return super().changed({**cleared, **values})


@dataclass(kw_only=True)
class HopfieldState(State):
    o: Floats  # (n,)
    net: Floats  # (n,): W o
    visited: Floats  # (1 + sweeps, n): o at the start and after each sweep
    energies: Floats  # (1 + steps,)


def hebb(X: Floats) -> Floats:
    return X.T @ X - len(X) * np.eye(X.shape[1])


class Hopfield(Algorithm[HopfieldParams, HopfieldState]):
    Parameters = HopfieldParams
    keeps_place = True
    round_name = "sweep"
    curves = (Curve("energy", "E", "Energy"),)

    def __init__(self, params: HopfieldParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed)
        rows: Sequence[Sequence[float]] | None = params.weights
        if rows is None and params.patterns is None:
            rows = WEIGHTS.get(params.example)
        if rows is None:
            stored = PATTERNS[params.example] if params.patterns is None else params.patterns
            self.X = patterns.checked_patterns(stored, "patterns")
            self.W = hebb(self.X)
        elif 1 <= len(rows) <= MOST_UNITS and all(len(row) == len(rows) for row in rows):
            self.X, self.W = np.zeros((0, len(rows))), np.array(rows, float)
        else:
            raise Problem(f"weights must be square, with 1 to {MOST_UNITS} rows: 0, -1; -1, 0.", {"weights": None})
        self.n = len(self.W)
        self.columns = patterns.columns_for(self.n, params.columns or TALL.get(self.n), "columns")
        self.together = params.update == "all-at-once"
        self.shuffled = params.order == "shuffled" and not self.together
        self.sweep_length = 1 if self.together else self.n
        self.pseudocode = story.pseudocode(self)
        self._rounding = 1e-13 * np.abs(self.W).sum(axis=1)
        if params.start is not None:
            self.first = patterns.checked_start(params.start, self.n, "start")
        else:
            cue = self.X[patterns.cue_index(params.cue, len(self.X), "pattern")] if len(self.X) else np.ones(self.n)
            self.first = patterns.noisy(cue, params.noise, seed)

    def nets(self, o: Floats) -> Floats:
        """W o, for one state or a row each. Typed weights such as 0.1 + 0.2 − 0.3 must make a true 0."""
        net = o @ self.W.T
        return np.where(np.abs(net) <= self._rounding, 0, net)

    @cached_property
    def orders(self) -> list[Ints]:
        """The order of the units in each sweep."""
        sweeps = range(1, self.params.sweeps + 1)
        return [patterns.shuffled(self.n, self.seed, sweep) if self.shuffled else np.arange(self.n) for sweep in sweeps]

    def unit_at(self, position: int) -> int:
        """The unit that is updated after that many steps, when they go one by one."""
        return int(self.orders[position // self.n % len(self.orders)][position % self.n])

    def start(self) -> HopfieldState:
        return self._state_at(self.first)

    def _state_at(self, o: Floats) -> HopfieldState:
        net = self.nets(o)
        return HopfieldState(o=o.copy(), net=net, visited=np.array([o]), energies=np.array([0 - o @ net / 2]))

    def opening(self, state: HopfieldState) -> Sequence[float]:
        return (state.energies[0],)

    def step(self, state: HopfieldState) -> Sequence[float] | None:
        if self.together:
            state.o = threshold(state.net, state.o)
            state.net = self.nets(state.o)
        else:
            i = self.unit_at(state.position)
            if state.net[i] != 0 and state.o[i] != np.sign(state.net[i]):
                state.o[i] = np.sign(state.net[i])
                state.net = self.nets(state.o)
        state.energies = np.append(state.energies, 0 - state.o @ state.net / 2)
        state.position += 1
        if state.position % self.sweep_length:
            return None
        state.round += 1
        state.visited = np.vstack([state.visited, state.o])
        if period := self.period(state):
            state.stop = "fixed point" if period == 1 else "cycle"
        elif state.round >= self.params.sweeps:
            state.stop = "sweeps ended"
        return (state.energies[-1],)

    def period(self, state: HopfieldState) -> int:
        """The sweeps after which the state repeats for ever: 1 at a fixed point, 0 if that is not known."""
        seen = np.flatnonzero((state.visited[:-1] == state.visited[-1]).all(axis=1))
        period = len(state.visited) - 1 - int(seen[-1]) if len(seen) else 0
        # In another order the same state may lead elsewhere, so a return to it is no cycle.
        return 0 if self.shuffled and period > 1 else period

    def steps_left_in_round(self, state: HopfieldState) -> int:
        return self.sweep_length - state.position % self.sweep_length

    def match(self, o: Floats) -> Match | None:
        return patterns.nearest(self.X, range(len(self.X)), o)

    @cached_property
    def unstable(self) -> list[int]:
        """The stored patterns that are not fixed points."""
        return [int(k) for k in np.flatnonzero((self.nets(self.X) * self.X < 0).any(axis=1))]

    def predict(self, state: HopfieldState, X: ArrayLike) -> Array:
        """The fixed point that each cue leads to."""
        cues = patterns.checked_cues(X, self.n).copy()
        for row, cue in enumerate(cues):
            trial = self._state_at(cue)
            while not trial.stop:
                self.step(trial)
            if trial.stop != "fixed point":
                raise Problem(f"Row {row + 1} reaches no fixed point ({trial.stop}). Run it as start to see why.")
            cues[row] = trial.o
        return cues

    def input_names(self) -> Sequence[str]:
        return [f"o{j + 1}" for j in range(self.n)]

    def metrics(self, state: HopfieldState) -> dict[str, float]:
        found = {"energy": state.energies[-1], "period": self.period(state), "sweeps": state.round}
        if len(self.X):
            found |= patterns.match_metrics(self.match(state.o)) | {"stable_patterns": len(self.X) - len(self.unstable)}
        return found

    def variables(self, state: HopfieldState) -> Mapping[str, Array]:
        distances = {"hamming": patterns.hamming(self.X, state.o)} if len(self.X) else {}
        return {"outputs": state.o, "net": state.net, **distances, "visited": state.visited, "weights": self.W}

    def explain(self, before: HopfieldState | None, state: HopfieldState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: HopfieldState) -> str:
        return "Sum into every unit" if self.together else f"Sum into unit {self.unit_at(state.position) + 1}"

    def notices(self, state: HopfieldState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: HopfieldState) -> bool:
        return (
            state.o.shape == state.net.shape == (self.n,)
            and state.round == state.position // self.sweep_length
            and state.visited.shape == (state.round + 1, self.n)
            and state.energies.shape == (state.position + 1,)
            and bool(np.isin(np.append(state.visited, state.o), (-1, 0, 1)).all())
            and bool((np.abs(np.append(state.net, state.energies)) < 1e30).all())
        )
