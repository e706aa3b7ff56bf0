"""Forward and backward passes through a layered network (Rumelhart, Hinton and Williams, 1986).

Layer 0 is the input, and layer L the output. For one sample with target d:

    forward     zˡ = Wˡ·oˡ⁻¹ + bˡ,   oˡ = f(zˡ)
    output      δᴸ = o − d            softmax with E = −Σ d·ln o
                δᴸ = (o − d)·f′(z)    otherwise, with E = ½‖d − o‖²
    backward    δˡ = (Wˡ⁺¹)ᵀ·δˡ⁺¹ · f′(zˡ)
    gradient    ∂E/∂Wˡ = δˡ·(oˡ⁻¹)ᵀ,   ∂E/∂bˡ = δˡ

The passes take m samples at once, one per row, so each product above appears transposed. All the weights share one
flat array, and so do all the z, all the o and all the δ; `matrix` and `block` cut out one layer's part.
"""

import math
from typing import NamedTuple

import numpy as np

from cisim.aliases import Floats, Ints
from cisim.maths.activations import activate, softmax, times_derivative
from cisim.maths.compiled import kernel
from cisim.maths.product import multiply, transposed

SOFTMAX = -1
"""The code of the output layer's function, beside those of `cisim.maths.activations`."""
CHUNK = 128
"""The most samples in one pass. Their values stay in the processor's cache, however large the batch."""


class Layers(NamedTuple):
    """The shape of a network. Each array has an entry per layer, and the two `first_` arrays end with the total."""

    size: Ints
    first_neuron: Ints
    first_weight: Ints
    function: Ints
    a: Floats


@kernel(forceinline=True)
def matrix(net: Layers, weights: Floats, layer: int) -> Floats:
    """A layer's weights, a column per neuron: its bias, then a row per input."""
    part = weights[net.first_weight[layer] : net.first_weight[layer + 1]]
    return part.reshape((net.size[layer - 1] + 1, net.size[layer]))


@kernel(forceinline=True)
def flat(net: Layers, values: Floats, layer: int, m: int) -> Floats:
    """A layer's values for m samples, one sample after another."""
    return values[m * net.first_neuron[layer] : m * net.first_neuron[layer + 1]]


@kernel(forceinline=True)
def block(net: Layers, values: Floats, layer: int, m: int) -> Floats:
    """The same values, a row per sample."""
    return flat(net, values, layer, m).reshape((m, net.size[layer]))


@kernel
def forward(net: Layers, weights: Floats, X: Floats, rows: Ints, z: Floats, o: Floats) -> Floats:
    """Fill z and o for the given rows of X. Returns the output layer's o."""
    m = len(rows)
    inputs = block(net, o, 0, m)
    for i in range(m):
        row = np.uint64(rows[i])  # Unsigned indices spare numba the test for negative ones.
        for j in range(X.shape[1]):
            inputs[i, j] = X[row, j]
    for layer in range(1, len(net.size)):
        W, sums = matrix(net, weights, layer), block(net, z, layer, m)
        multiply(inputs, W[1:], sums)
        for i in range(m):
            for k in range(net.size[layer]):
                sums[i, k] += W[0, k]
        if net.function[layer] == SOFTMAX:
            softmax(flat(net, z, layer, m), flat(net, o, layer, m), net.size[layer])
        else:
            activate(net.function[layer], net.a[layer], flat(net, z, layer, m), flat(net, o, layer, m))
        inputs = block(net, o, layer, m)
    return inputs


@kernel
def loss(net: Layers, outputs: Floats, D: Floats, rows: Ints) -> float:
    """Σ E over the given rows of the targets D."""
    total = 0.0
    for i in range(len(rows)):
        for k in range(D.shape[1]):
            d = D[rows[i], k]
            if net.function[-1] != SOFTMAX:
                total += 0.5 * (d - outputs[i, k]) ** 2
            elif d > 0:
                total -= d * math.log(outputs[i, k])
    return total


@kernel
def backward(net: Layers, weights: Floats, D: Floats, rows: Ints, o: Floats, delta: Floats, gradient: Floats) -> None:
    """After `forward`, fill δ, and `gradient` with Σ ∂E/∂w over the rows."""
    m, last = len(rows), len(net.size) - 1
    outputs, errors = block(net, o, last, m), block(net, delta, last, m)
    for i in range(m):
        for k in range(net.size[last]):
            errors[i, k] = outputs[i, k] - D[rows[i], k]
    for layer in range(last, 0, -1):
        if net.function[layer] != SOFTMAX:
            times_derivative(net.function[layer], net.a[layer], flat(net, o, layer, m), flat(net, delta, layer, m))
        errors, G = block(net, delta, layer, m), matrix(net, gradient, layer)
        multiply(block(net, o, layer - 1, m).T, errors, G[1:])
        for k in range(net.size[layer]):
            G[0, k] = 0.0
        for i in range(m):
            for k in range(net.size[layer]):
                G[0, k] += errors[i, k]
        if layer > 1:
            multiply(errors, transposed(matrix(net, weights, layer)[1:]), block(net, delta, layer - 1, m))
