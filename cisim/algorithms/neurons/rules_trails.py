"""Every rule run on the same samples, for comparison."""

from dataclasses import dataclass

import numpy as np

from cisim.algorithms.neurons.rules import Rules
from cisim.algorithms.neurons.rules_layer import RULES
from cisim.aliases import Floats, Ints, Progress
from cisim.errors import Problem

MOST_STOPS, MOST_EPOCHS, MOST_NUMBERS, MOST_PRODUCTS = 400, 2_000, 1_000_000, 20_000_000


@dataclass(frozen=True)
class Trail:
    bias: bool
    positions: Ints
    weights: Floats
    """(positions, neurons, inputs)."""
    stop: str
    """Empty if the trail ends before the run does."""


def trails(model: Rules, progress: Progress) -> dict[str, Trail]:
    """The weights along a run from the start with each rule that the data allows, within a bound on work and memory."""
    found = {}
    for i, rule in enumerate(RULES):
        try:
            twin = Rules(model.params.changed({"rule": rule}), model.data, model.seed, model.held_out)
        except Problem:
            continue
        state = twin.start()
        steps = min(len(twin.train) * min(twin.params.epochs, MOST_EPOCHS), MOST_PRODUCTS // state.W.size + 1)
        stride = -(-steps // int(np.clip(MOST_NUMBERS // state.W.size, 1, MOST_STOPS)))
        positions, weights = [0], [state.W.copy()]
        while state.position < steps and not state.stop:
            progress((i + state.position / steps) / len(RULES))
            twin.advance(state, stride)
            positions.append(state.position)
            weights.append(state.W.copy())
        found[rule] = Trail(twin.layer.bias, np.array(positions), np.array(weights), state.stop)
    return found
