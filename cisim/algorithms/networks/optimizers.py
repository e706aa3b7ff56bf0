"""Three ways to turn a gradient g into a change of weights.

sgd        w ← w − α·g
momentum   v ← β·v − α·g;   w ← w + v
adam       m ← β·m + (1 − β)·g;   v ← β₂·v + (1 − β₂)·g²;   w ← w − α·m̂ / (√v̂ + ε)      (Kingma and Ba, 2015)
           where m̂ = m / (1 − βᵗ) and v̂ = v / (1 − β₂ᵗ) make up for starting from zero, t updates ago
"""

import math

from cisim.aliases import Floats
from cisim.maths.compiled import kernel

OPTIMIZERS = ("sgd", "momentum", "adam")
SGD, MOMENTUM, ADAM = range(3)
"""Each code is also the number of rows of `memory` that its optimizer keeps: none; v; m and v."""
BETA2, EPSILON = 0.999, 1e-8


@kernel(forceinline=True)
def _flushed(value: float) -> float:
    """A dead neuron's averages decay into subnormal numbers, on which processors are many times slower."""
    return 0.0 if abs(value) < 1e-200 else value


@kernel
def update(optimizer: int, rate: float, beta: float, t: int, w: Floats, g: Floats, memory: Floats) -> None:
    if optimizer == SGD:
        for i in range(len(w)):
            w[i] -= rate * g[i]
    elif optimizer == MOMENTUM:
        v = memory[0]
        for i in range(len(w)):
            v[i] = _flushed(beta * v[i] - rate * g[i])
            w[i] += v[i]
    else:
        m, v = memory[0], memory[1]
        m_boost, v_boost = 1 / (1 - beta ** float(t)), 1 / (1 - BETA2 ** float(t))
        for i in range(len(w)):
            m[i] = _flushed(beta * m[i] + (1 - beta) * g[i])
            v[i] = _flushed(BETA2 * v[i] + (1 - BETA2) * g[i] * g[i])
            w[i] -= rate * m_boost * m[i] / (math.sqrt(v_boost * v[i]) + EPSILON)
