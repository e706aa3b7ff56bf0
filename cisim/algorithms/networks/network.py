"""A layered network as Python code sees it: its shape, its first weights, and its answers."""

import itertools
from collections.abc import Sequence

import numpy as np

from cisim.algorithms.networks.backpropagation import CHUNK, SOFTMAX, Layers, block, forward
from cisim.aliases import Floats
from cisim.maths.activations import Activation
from cisim.maths.compiled import kernel

# With these two bounds, the outputs of the deepest network allowed are finite.
LARGEST_WEIGHT = 1e9
LARGEST_INPUT = 1e100


@kernel
def read_layers(net: Layers, weights: Floats, X: Floats, first: int) -> Floats:
    """The outputs of the neurons from layer `first` on, a row per row of X."""
    skipped, neurons = net.first_neuron[first], net.first_neuron[-1]
    found, rows = np.empty((len(X), neurons - skipped)), np.arange(len(X))
    z, o = np.empty(CHUNK * neurons), np.empty(CHUNK * neurons)
    for start in range(0, len(X), CHUNK):
        chunk = rows[start : start + CHUNK]
        forward(net, weights, X, chunk, z, o)
        for layer in range(first, len(net.size)):
            values, column = block(net, o, layer, len(chunk)), net.first_neuron[layer] - skipped
            for i in range(len(chunk)):
                for k in range(net.size[layer]):
                    found[start + i, column + k] = values[i, k]
    return found


class Network:
    """`sizes` begins with the inputs. `functions` has one entry per layer after them; None is softmax."""

    def __init__(self, sizes: Sequence[int], functions: Sequence[Activation | None]) -> None:
        self.sizes, self.functions = tuple(sizes), tuple(functions)
        counts = [(inputs + 1) * neurons for inputs, neurons in itertools.pairwise(sizes)]
        self.neuron_count, self.weight_count = sum(sizes), sum(counts)
        self.layers = Layers(
            np.array(sizes, np.int64),
            np.cumsum([0, *sizes], dtype=np.int64),
            np.cumsum([0, 0, *counts], dtype=np.int64),
            np.array([0, *(f.code if f else SOFTMAX for f in functions)], np.int64),
            np.array([0.0, *(f.a if f else 0.0 for f in functions)]),
        )

    def __str__(self) -> str:
        return "-".join(map(str, self.sizes))

    def matrices(self, weights: Floats) -> list[Floats]:
        """Views of flat `weights`, one per layer after the inputs, with a row per neuron: its bias, then W's row."""
        spans = itertools.pairwise(self.layers.first_weight[1:])
        return [weights[a:b].reshape(-1, size).T for (a, b), size in zip(spans, self.sizes[1:], strict=True)]

    @staticmethod
    def joined(matrices: Sequence[Floats]) -> Floats:
        """The inverse of `matrices`."""
        return np.concatenate([matrix.T.ravel() for matrix in matrices])

    def by_layer(self, values: Floats) -> list[Floats]:
        """One sample's z, o or δ, cut into layers from the inputs on."""
        return [values[a:b] for a, b in itertools.pairwise(self.layers.first_neuron)]

    def random_weights(self, method: str, seed: int) -> Floats:
        """Small weights, or Glorot's or He's, which keep the signal's variance from layer to layer."""
        random, weights = np.random.default_rng([seed, 1]), np.zeros(self.weight_count)
        for matrix in self.matrices(weights):
            neurons, inputs = matrix[:, 1:].shape
            if method == "small":
                matrix[:] = random.uniform(-0.1, 0.1, matrix.shape)
            elif method == "glorot":
                matrix[:, 1:] = random.uniform(-1, 1, (neurons, inputs)) * np.sqrt(6 / (inputs + neurons))
            else:
                matrix[:, 1:] = random.normal(0, np.sqrt(2 / inputs), (neurons, inputs))
        return weights

    def outputs(self, weights: Floats, Z: Floats, first: int | None = None) -> Floats:
        """The output layer's answer to each row, or that of every neuron from layer `first` on."""
        rows = np.ascontiguousarray(np.clip(Z, -LARGEST_INPUT, LARGEST_INPUT), dtype=float)
        return read_layers(self.layers, weights, rows, len(self.sizes) - 1 if first is None else first)
