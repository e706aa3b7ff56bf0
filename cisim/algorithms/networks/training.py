"""The training loop of a layered network. A step is one batch B:

g = (1/|B|)·Σ ∂E/∂w + λ·w      no λ·w for biases; it is the gradient of the penalty (λ/2)·Σ‖W‖²
w ← w − α·g                    or another optimizer's rule
"""

import math
from typing import NamedTuple

import numpy as np

from cisim.algorithms.networks.backpropagation import CHUNK, Layers, backward, block, forward, loss
from cisim.algorithms.networks.network import LARGEST_WEIGHT
from cisim.algorithms.networks.optimizers import update
from cisim.aliases import Floats, Ints
from cisim.maths import chance
from cisim.maths.compiled import kernel

STOPS = ("", "threshold", "validation", "epochs", "diverged")
THRESHOLD, VALIDATION, OUT_OF_EPOCHS, DIVERGED = 1, 2, 3, 4
LARGEST_FIGURE = 1e300


class Samples(NamedTuple):
    """Inputs and targets as the network sees them: rows to fit, then rows to validate, then rows to test."""

    X: Floats
    D: Floats
    fitted: int
    validated: int
    span: Floats
    """What one unit of each output is in the target's own units. Empty for classes."""


class Settings(NamedTuple):
    optimizer: int
    rate: float
    beta: float
    l2: float
    batch_size: int
    shuffled: bool
    seed: int
    last_epoch: int
    threshold: float
    patience: int


@kernel
def assess(net: Layers, weights: Floats, data: Samples, first: int, end: int) -> tuple[float, float]:
    """The mean E of rows first..end − 1, and their accuracy or their RMSE. Both are NaN if there are no rows."""
    if first == end:
        return math.nan, math.nan
    D, rows = data.D, np.arange(first, end)
    z, o = np.empty(CHUNK * net.first_neuron[-1]), np.empty(CHUNK * net.first_neuron[-1])
    total, score = 0.0, 0.0
    for start in range(0, len(rows), CHUNK):
        chunk = rows[start : start + CHUNK]
        outputs = forward(net, weights, data.X, chunk, z, o)
        total += loss(net, outputs, D, chunk)
        for i, row in enumerate(chunk):
            if len(data.span):
                for k in range(D.shape[1]):
                    score += (data.span[k] * (D[row, k] - outputs[i, k])) ** 2 / D.shape[1]
            elif D.shape[1] == 1:
                score += (outputs[i, 0] > 0.5) == (D[row, 0] > 0.5)
            else:
                winner = 0
                for k in range(D.shape[1]):
                    winner = k if outputs[i, k] > outputs[i, winner] else winner
                score += D[row, winner]
    score = min(score / len(rows), LARGEST_FIGURE)
    return min(total / len(rows), LARGEST_FIGURE), math.sqrt(score) if len(data.span) else score


@kernel
def survey(net: Layers, weights: Floats, data: Samples, row: Floats) -> None:
    """Fill a row of the curves: E on the fitted, validation and test rows, then the score on each."""
    bounds = (0, data.fitted, data.fitted + data.validated, len(data.X))
    for part in range(3):
        row[part], row[3 + part] = assess(net, weights, data, bounds[part], bounds[part + 1])


@kernel
def average(net: Layers, weights: Floats, gradient: Floats, samples: int, l2: float) -> None:
    """Turn the sum over a batch into its mean, and add the penalty's gradient."""
    share = 1 / samples
    for layer in range(1, len(net.size)):
        first, end, biases = net.first_weight[layer], net.first_weight[layer + 1], net.size[layer]
        g, w = gradient[first:end], weights[first:end]
        for i in range(len(g)):
            g[i] *= share
        if l2:
            for i in range(biases, len(g)):
                g[i] += l2 * w[i]


@kernel
def runaways(values: Floats, limit: float) -> int:
    """How many values are beyond ±limit, or not numbers."""
    found = 0
    for i in range(len(values)):
        found += not abs(values[i]) <= limit
    return found


@kernel
def stop_code(settings: Settings, epoch: int, error: float, best_epoch: int, validating: bool) -> int:
    if error < settings.threshold:
        return THRESHOLD
    if validating and epoch - best_epoch >= settings.patience:
        return VALIDATION
    return OUT_OF_EPOCHS if epoch >= settings.last_epoch else 0


@kernel
def train(
    net: Layers,
    data: Samples,
    settings: Settings,
    arrays: tuple[Floats, Floats, Floats, Floats, Ints, Floats, Floats],
    counters: tuple[int, int, int, int, int],
    steps: int,
) -> tuple[tuple[int, int, int, int, int], int, float, int, Floats]:
    """Take `steps` steps. Returns the counters, the last batch's size and last sample's E, a stop code, and curves.

    After DIVERGED the arrays are spoilt, and only the position is of use.
    """
    weights, gradient, memory, best, order, trace, losses = arrays
    position, epoch, cursor, updates, best_epoch = counters
    room = min(CHUNK, settings.batch_size) * net.first_neuron[-1]
    z, o, delta, part = np.zeros(room), np.empty(room), np.zeros(room), np.empty(len(weights))
    per_epoch = (data.fitted + settings.batch_size - 1) // settings.batch_size
    rows, logged = np.empty((steps // per_epoch + 1, 8)), 0
    batch, chunk, stop = order[:0], order[:0], 0
    for _ in range(steps):
        if cursor == 0:
            chance.arrange(order, settings.shuffled, chance.stream(settings.seed, epoch))
        batch = order[cursor : cursor + settings.batch_size]
        for start in range(0, len(batch), CHUNK):
            chunk = batch[start : start + CHUNK]
            forward(net, weights, data.X, chunk, z, o)
            backward(net, weights, data.D, chunk, o, delta, part if start else gradient)
            if start:
                for i in range(len(gradient)):
                    gradient[i] += part[i]
        average(net, weights, gradient, len(batch), settings.l2)
        update(settings.optimizer, settings.rate, settings.beta, updates + 1, weights, gradient, memory)
        # Adam's steps are small whatever the gradient, but the gradient's square must stay finite.
        if runaways(weights, LARGEST_WEIGHT) or (len(memory) == 2 and runaways(gradient, 1e150)):
            stop = DIVERGED
            break
        position, cursor, updates = position + 1, cursor + len(batch), updates + 1

        if cursor == data.fitted:
            epoch, cursor = epoch + 1, 0
            row = rows[logged]
            row[0], row[1], logged = position, epoch, logged + 1
            survey(net, weights, data, row[2:])
            losses[0], losses[1] = row[2], row[3] if data.validated else 0.0
            if data.validated and row[3] < losses[2]:
                best_epoch, losses[2] = epoch, row[3]
                for i in range(len(best)):
                    best[i] = weights[i]
            stop = stop_code(settings, epoch, row[2], best_epoch, data.validated > 0)
            if stop:
                break

    m = len(chunk)
    for layer in range(len(net.size)):
        for kind, values in enumerate((z, o, delta)):
            last = block(net, values, layer, m)[m - 1]
            for k in range(len(last)):
                trace[kind, net.first_neuron[layer] + k] = last[k] if layer or kind == 1 else 0.0
    error = loss(net, block(net, o, len(net.size) - 1, m)[m - 1 :], data.D, chunk[m - 1 :])
    return (position, epoch, cursor, updates, best_epoch), len(batch), min(error, LARGEST_FIGURE), stop, rows[:logged]
