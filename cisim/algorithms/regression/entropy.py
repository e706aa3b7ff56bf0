"""Scores as probabilities, and their cross-entropy. Arrays have a row per θ and a column per sample."""

import numpy as np

from cisim.aliases import Floats
from cisim.maths.activations import exp
from cisim.maths.compiled import kernel


def probabilities(z: Floats) -> Floats:
    return cross_entropy(z, np.zeros_like(z))[0]


def cross_entropy(z: Floats, Y: Floats) -> tuple[Floats, float]:
    """h, and Σ −ln(the probability of the true class), where `Y` is 1 for that class and 0 for the rest.

    One row of scores goes through the sigmoid, and several through softmax. Both take the largest score off before
    raising e to it, and the loss comes from the scores, so neither e^1000 nor ln 0 can arise.
    """
    if len(z) == 1:
        h = np.empty(z.shape)
        return h, sigmoid(z.ravel(), Y.ravel(), h[0])
    shifted = z - z.max(axis=0)
    h = np.exp(shifted)
    totals = h.sum(axis=0)
    h /= totals
    return h, float(np.log(totals).sum() - np.vdot(Y, shifted))


@kernel(fastmath={"reassoc", "contract"})
def sigmoid(z: Floats, y: Floats, h: Floats) -> float:
    """h ← 1 / (1 + e^−z), which is the softmax of z and 0. Returns the summed loss."""
    loss = 0.0
    # Logarithms are slow, and a sum of them is the logarithm of a product: 512 factors of at most 2 stay finite.
    for first in range(0, len(z), 512):
        scores, labels, out = z[first : first + 512], y[first : first + 512], h[first : first + 512]
        product = 1.0
        for i in range(len(scores)):
            power = exp(-abs(scores[i]))
            out[i] = (1.0 if scores[i] >= 0 else power) / (1 + power)
            product *= 1 + power
            loss += scores[i] * ((1.0 if scores[i] >= 0 else 0.0) - labels[i])
        loss += np.log(product)
    return loss


def hessian(X: Floats, h: Floats) -> Floats:
    """The second derivatives of the summed loss, with one block of X·diag(hₐ·(δₐᵦ − hᵦ))·Xᵀ for each pair of θs."""
    n = len(X)
    H = np.empty((len(h), n, len(h), n))
    for a in range(len(h)):
        for b in range(a + 1):
            H[a, :, b] = H[b, :, a] = (X * (h[a] * ((a == b) - h[b]))) @ X.T
    return H.reshape(len(h) * n, -1)
