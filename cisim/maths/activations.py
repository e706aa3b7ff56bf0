"""Activation functions o = f(z) and their derivatives, for whole arrays of neurons at once.

Kernels call `activate` and `times_derivative` with a function's code; other code uses `ACTIVATIONS[name]`.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cisim.aliases import Floats
from cisim.maths.compiled import kernel

LINEAR, LOGISTIC, TANH, RELU, LEAKY, ELU = range(6)

_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # ln 2 in two parts, so that k·ln 2 is exact
_TAYLOR = tuple(1 / math.factorial(n) for n in range(14))


@kernel(fastmath={"contract"}, forceinline=True)
def _exponential(x: float) -> tuple[float, float]:
    """(s, p) with eˣ = s·(1 + p), to the last digit or two for |x| ≤ 700 and constant beyond.

    The C library's exp takes one number at a time. This has no call and no branch, so loops over it are vectorised.
    """
    x = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    k = np.floor(x * (1 / math.log(2)) + 0.5)
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    # Taylor's series for eʳ − 1, in three parts that the processor can work on side by side.
    c, r2 = _TAYLOR, r * r
    r4 = r2 * r2
    low = c[2] + c[3] * r + (c[4] + c[5] * r) * r2
    middle = c[6] + c[7] * r + (c[8] + c[9] * r) * r2
    high = c[10] + c[11] * r + (c[12] + c[13] * r) * r2
    # Adding 2⁵² leaves k + 1023 in the lowest bits, and the shift makes that the exponent of 2ᵏ.
    power = np.int64(np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return power, r + r2 * (low + r4 * (middle + r4 * high))


@kernel(fastmath={"contract"}, forceinline=True)
def exp(x: float) -> float:
    s, p = _exponential(x)
    return s * p + s


@kernel(fastmath={"contract"}, forceinline=True)
def expm1(x: float) -> float:
    """eˣ − 1, with no loss of digits near 0."""
    s, p = _exponential(x)
    return s * p + (s - 1)


@kernel
def activate(function: int, a: float, z: Floats, o: Floats) -> None:
    """o ← f(z), on flat arrays. `a` shapes the negative side of the leaky ReLU and of ELU."""
    if function == LOGISTIC:
        for i in range(len(z)):
            o[i] = 1 / (1 + exp(-z[i]))
    elif function == TANH:
        for i in range(len(z)):
            grown = expm1(2 * z[i])
            o[i] = grown / (grown + 2)
    elif function == RELU:
        for i in range(len(z)):
            o[i] = 0.0 if z[i] <= 0 else z[i]
    elif function == LEAKY:
        for i in range(len(z)):
            o[i] = a * z[i] if z[i] <= 0 else z[i]
    elif function == ELU:
        for i in range(len(z)):
            below = a * expm1(z[i])
            o[i] = below if z[i] <= 0 else z[i]
    else:
        for i in range(len(z)):
            o[i] = z[i]


@kernel
def times_derivative(function: int, a: float, o: Floats, delta: Floats) -> None:
    """δ ← δ·f′(z), on flat arrays. Each derivative follows from the output o = f(z), given that a ≥ 0."""
    if function == LOGISTIC:
        for i in range(len(o)):
            delta[i] *= o[i] * (1 - o[i])
    elif function == TANH:
        for i in range(len(o)):
            delta[i] *= 1 - o[i] * o[i]
    elif function == RELU:
        for i in range(len(o)):
            delta[i] *= 1.0 if o[i] > 0 else 0.0
    elif function == LEAKY:
        for i in range(len(o)):
            delta[i] *= 1.0 if o[i] > 0 else a
    elif function == ELU:
        for i in range(len(o)):
            delta[i] *= 1.0 if o[i] > 0 else o[i] + a


@kernel
def softmax(z: Floats, o: Floats, width: int) -> None:
    """oₖ ← e^zₖ / Σ e^z, within each run of `width` numbers of the flat arrays."""
    rows, shares = z.reshape((-1, width)), o.reshape((-1, width))
    for i in range(len(rows)):
        largest = rows[i, 0]  # Subtracting it changes nothing, and keeps the powers finite.
        for k in range(width):
            largest = max(largest, rows[i, k])
        for k in range(width):
            shares[i, k] = rows[i, k] - largest
    for i in range(len(o)):
        o[i] = exp(o[i])
    for i in range(len(rows)):
        total = 0.0
        for k in range(width):
            total += shares[i, k]
        for k in range(width):
            shares[i, k] /= total


@dataclass(frozen=True)
class Activation:
    title: str
    code: int
    formula: str
    """f(z), as text."""
    derivative_formula: str
    """f′, as text in terms of the output o."""
    a: float = 0.0

    def __call__(self, z: ArrayLike) -> Floats:
        net = np.array(z, dtype=float, order="C")
        o = np.empty_like(net)
        activate(self.code, self.a, net.reshape(-1), o.reshape(-1))
        return o

    def derivative(self, z: ArrayLike) -> Floats:
        o = self(z)
        slopes = np.ones_like(o)
        times_derivative(self.code, self.a, o.reshape(-1), slopes.reshape(-1))
        return slopes


ACTIVATIONS = {
    "logistic": Activation("logistic", LOGISTIC, "1 / (1 + e⁻ᶻ)", "o·(1 − o)"),
    "tanh": Activation("tanh", TANH, "tanh z", "1 − o²"),
    "linear": Activation("linear", LINEAR, "z", "1"),
    "relu": Activation("ReLU", RELU, "max(0, z)", "1 if z > 0, else 0"),
    "leaky": Activation("leaky ReLU", LEAKY, "z if z > 0, else a·z", "1 if z > 0, else a", a=0.01),
    "prelu": Activation("PReLU", LEAKY, "z if z > 0, else a·z", "1 if z > 0, else a", a=0.25),
    "elu": Activation("ELU", ELU, "z if z > 0, else a·(eᶻ − 1)", "1 if z > 0, else o + a", a=1.0),
}
