"""Threshold units (McCulloch and Pitts, 1943).

Signals are 0 or 1, and a wire excites (+1) or inhibits (−1). A step is one tick of a clock, at which every unit
reads the signals of the tick before:

    o ← 1 if wᵀx ≥ T, else 0

Nothing is learnt: weights and thresholds are chosen by hand.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from cisim.algorithms.neurons import threshold_story as story
from cisim.aliases import Array, Bools, Ints
from cisim.core.algorithm import Algorithm, State, same_shapes, within
from cisim.core.explanation import Notice, Phase, count, sub, vec
from cisim.core.learner import checked_rows
from cisim.core.params import Params, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem

MOST_INPUTS, MOST_UNITS, LARGEST_THRESHOLD = 5, 8, 20


@dataclass(frozen=True)
class Circuit:
    weights: Sequence[Sequence[int]]
    """A row per unit, with a column per input and then per unit. 0 is no wire. The last unit is the output."""
    thresholds: Sequence[int]


CIRCUITS = {
    "not": Circuit([[-1, 0]], [0]),
    "and": Circuit([[1, 1, 0]], [2]),
    "or": Circuit([[1, 1, 0]], [1]),
    "nand": Circuit([[-1, -1, 0]], [-1]),
    "nor": Circuit([[-1, -1, 0]], [0]),
    "majority": Circuit([[1, 1, 1, 0]], [2]),
    "xor": Circuit([[1, -1, 0, 0, 0], [-1, 1, 0, 0, 0], [0, 0, 1, 1, 0]], [1, 1, 1]),
    "parity": Circuit([*[[1, 1, 1, 0, 0, 0, 0]] * 3, [0, 0, 0, 1, -1, 1, 0]], [1, 2, 3, 1]),
    "oscillator": Circuit([[1, -1]], [1]),
}


class ThresholdParams(Params):
    circuit: Literal["not", "and", "or", "nand", "nor", "majority", "xor", "parity", "oscillator"] = param(
        "xor", "Circuit", "The wiring to start from. Choosing one clears the inputs, thresholds and weights below."
    )
    inputs: tuple[Annotated[int, Field(ge=0, le=1)], ...] | None = param(
        None, "Inputs", "The input signals, each 0 or 1. A click on an input toggles it.", blank="1, then zeros"
    )
    thresholds: tuple[Annotated[int, Field(ge=-LARGEST_THRESHOLD, le=LARGEST_THRESHOLD)], ...] | None = param(
        None, "Thresholds", "The threshold T of each unit, a whole number; the output's is last.", blank="the circuit's"
    )
    weights: tuple[tuple[Annotated[int, Field(ge=-1, le=1)], ...], ...] | None = param(
        None,
        "Weights",
        "A row per unit, the output last, with a weight from each input and then from each unit: 1, -1, or 0 for no "
        "wire. XOR is 1, -1, 0, 0, 0; -1, 1, 0, 0, 0; 0, 0, 1, 1, 0",
        blank="the circuit's",
    )

    def changed(self, values: Mapping[str, object]) -> Self:
        """Edits to one circuit would not fit another."""
        other = values.get("circuit", self.circuit) != self.circuit
        return super().changed({**dict.fromkeys(["inputs", "thresholds", "weights"] if other else []), **values})


@dataclass(kw_only=True)
class ThresholdState(State):
    trace: Ints  # (1 + ticks, units): every unit's output at every tick so far
    nets: Ints  # (units,): the last tick's wᵀx

    @property
    def outputs(self) -> Ints:
        latest: Ints = self.trace[-1]
        return latest


class Threshold(Algorithm[ThresholdParams, ThresholdState]):
    Parameters = ThresholdParams
    keeps_place = True
    uses_seed = False
    round_name = "tick"
    pseudocode = (
        "set the inputs; every unit starts at 0",
        "at each tick:",
        "    for each unit: net ← wᵀx",
        "    all at once: o ← 1 if net ≥ T, else 0",
        "until no output changes",
    )

    def __init__(self, params: ThresholdParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed)
        circuit = CIRCUITS[params.circuit]
        rows = circuit.weights if params.weights is None else params.weights
        units, inputs = len(rows), len(rows[0]) - len(rows) if rows else 0
        if len({len(row) for row in rows}) != 1 or units > MOST_UNITS or not 1 <= inputs <= MOST_INPUTS:
            raise Problem(
                f"weights needs a row for each of 1 to {MOST_UNITS} units, and in each row a weight for each of 1 to "
                f"{MOST_INPUTS} inputs and then for each unit (0 for no wire).",
                {"weights": None},
            )
        thresholds = params.thresholds
        if thresholds is None:
            thresholds = tuple(circuit.thresholds) if len(circuit.thresholds) == units else (1,) * units
        if len(thresholds) != units:
            raise Problem(f"thresholds needs {count(units, 'number')}, one per unit.", {"thresholds": None})
        if params.inputs is not None and len(params.inputs) != inputs:
            raise Problem(f"inputs needs {count(inputs, 'value')} of 0 or 1 for this circuit.", {"inputs": None})
        self.W: Ints = np.array(rows, np.int64)
        self.T: Ints = np.array(thresholds, np.int64)
        self.x: Ints = np.array(params.inputs or [1] + [0] * (inputs - 1), np.int64)
        self.names = [*(f"x{sub(j + 1)}" for j in range(inputs)), *(f"h{sub(j)}" for j in range(1, units)), "y"]

    def start(self) -> ThresholdState:
        return ThresholdState(trace=np.zeros((1, len(self.T)), np.int64), nets=np.zeros(len(self.T), np.int64))

    def tick(self, x: Ints, outputs: Ints) -> tuple[Ints, Ints]:
        """The nets and the next outputs, for one row of signals or for many."""
        nets = np.concatenate([x, outputs], axis=-1) @ self.W.T
        return nets, (nets >= self.T).astype(np.int64)

    def step(self, state: ThresholdState) -> Sequence[float]:
        state.nets, outputs = self.tick(self.x, state.outputs)
        seen = (state.trace == outputs).all(axis=1)
        state.stop = "settled" if seen[-1] else "oscillates" if seen.any() else ""
        state.trace = np.vstack([state.trace, outputs])
        state.position += 1
        state.round += 1
        return ()

    @cached_property
    def truth_table(self) -> Ints:
        """Each row of inputs with the output that each unit ends on; −1 where it keeps changing."""
        X = (np.arange(2 ** len(self.x))[:, None] >> np.arange(len(self.x))[::-1]) & 1
        outputs = [np.zeros((len(X), len(self.T)), np.int64)]
        # After as many ticks as there are states, every row is in its cycle; as many again go all the way round it.
        states = 2 ** len(self.T)
        while len(outputs) <= 2 * states and not (len(outputs) > 1 and (outputs[-1] == outputs[-2]).all()):
            outputs.append(self.tick(X, outputs[-1])[1])
        cycle = np.array(outputs[states:] or outputs[-1:])
        return np.column_stack([X, np.where(np.ptp(cycle, axis=0) > 0, -1, cycle[-1])])

    def predict(self, state: ThresholdState, X: ArrayLike) -> Array:
        rows = checked_rows(X, len(self.x))
        if not np.isin(rows, (0, 1)).all():
            raise Problem("The inputs of a McCulloch-Pitts circuit must be 0 or 1.")
        y: Ints = self.truth_table[rows.astype(np.int64) @ (1 << np.arange(len(self.x))[::-1]), -1]
        if (y < 0).any():
            raise Problem(f"The output never settles for the inputs {vec(rows[y.argmin()])}.")
        return y

    def input_names(self) -> Sequence[str]:
        return [f"x{j + 1}" for j in range(len(self.x))]

    def metrics(self, state: ThresholdState) -> dict[str, float]:
        return {"output": int(state.outputs[-1]), "ticks": state.position}

    def variables(self, state: ThresholdState) -> Mapping[str, Array]:
        return {
            "outputs": state.outputs,
            "nets": state.nets,
            "inputs": self.x,
            "thresholds": self.T,
            "weights": self.W,
            "truth_table": self.truth_table,
        }

    def explain(self, before: ThresholdState | None, state: ThresholdState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: ThresholdState) -> str:
        return story.summing(self, 0)

    def notices(self, state: ThresholdState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: ThresholdState) -> bool:
        shaped = same_shapes(state, self.start(), growing=["trace"])
        return shaped and len(state.trace) == state.position + 1 and within(state.trace, 0, 2)
