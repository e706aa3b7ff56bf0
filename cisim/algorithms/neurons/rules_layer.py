"""One layer of neurons under the general learning rule Δw = α·r·x, where the rules differ only in the signal r.

Hebb           r = f(net)
perceptron     r = d − sgn(net)
delta          r = (d − f(net))·f′(net)
Widrow-Hoff    r = d − net
correlation    r = d
winner         Δw = α·(x − w) for the neuron with the largest net alone, and w is brought back to length 1
"""

from dataclasses import dataclass

import numpy as np

from cisim.aliases import Floats, Ints
from cisim.maths.activations import exp, expm1
from cisim.maths.compiled import kernel

HEBB, PERCEPTRON, DELTA, WIDROW_HOFF, CORRELATION, WINNER = range(6)
SIGN, STEP, BIPOLAR, UNIPOLAR, TANH, LINEAR = range(6)
NET, OUTPUT, SLOPE, SIGNAL = range(4)
"""The rows of the values that a step leaves behind, which have a column per neuron."""

LARGEST_MOVE = 1e50  # Below this, nets and their squares stay finite.


@dataclass(frozen=True)
class Rule:
    code: int
    title: str
    signal: str
    activation: str
    """Its own. Only Hebb and delta can take another."""
    supervised: bool = True


RULES = {
    "hebb": Rule(HEBB, "Hebb", "f(net)", "sign", supervised=False),
    "perceptron": Rule(PERCEPTRON, "Perceptron", "d − sgn(net)", "sign"),
    "delta": Rule(DELTA, "Delta", "(d − f(net))·f′(net)", "bipolar"),
    "widrow-hoff": Rule(WIDROW_HOFF, "Widrow-Hoff", "d − net", "linear"),
    "correlation": Rule(CORRELATION, "Correlation", "d", "sign"),
    "winner": Rule(WINNER, "Winner-takes-all", "1 for the winner", "linear", supervised=False),
}


@kernel(forceinline=True)
def transfer(function: int, steepness: float, net: float) -> tuple[float, float]:
    """f(net) and f′(net)."""
    if function == LINEAR:
        return net, 1.0
    if function == SIGN:
        return (1.0 if net >= 0 else -1.0), 0.0
    if function == STEP:
        return (1.0 if net >= 0 else 0.0), 0.0
    if function == UNIPOLAR:
        o = 1 / (1 + exp(-steepness * net))
        return o, steepness * o * (1 - o)
    scale = steepness / 2 if function == BIPOLAR else steepness  # 2/(1 + e⁻ᶻ) − 1 = tanh(z/2)
    grown = expm1(2 * scale * net)
    o = grown / (grown + 2)
    return o, scale * (1 - o * o)


@kernel
def transfer_all(function: int, steepness: float, nets: Floats, outputs: Floats, slopes: Floats) -> None:
    for i in range(len(nets)):
        outputs[i], slopes[i] = transfer(function, steepness, nets[i])


@dataclass(frozen=True)
class Activation:
    code: int
    formula: str
    low: float = -1.0
    """The desired output for "no"; that for "yes" is 1."""

    def with_slope(self, nets: Floats, steepness: float) -> tuple[Floats, Floats]:
        outputs, slopes = np.empty(nets.shape), np.empty(nets.shape)
        transfer_all(self.code, steepness, nets.flatten(), outputs.reshape(-1), slopes.reshape(-1))
        return outputs, slopes


FUNCTIONS = {
    "sign": Activation(SIGN, "sgn(net)"),
    "step": Activation(STEP, "step(net)", low=0.0),
    "bipolar": Activation(BIPOLAR, "2/(1 + exp(−λ·net)) − 1"),
    "unipolar": Activation(UNIPOLAR, "1/(1 + exp(−λ·net))", low=0.0),
    "tanh": Activation(TANH, "tanh(λ·net)"),
    "linear": Activation(LINEAR, "net"),
}


@kernel(forceinline=True)
def signal(rule: int, d: float, o: float, slope: float) -> float:
    """r, from the desired output d and o = f(net). The perceptron's f is the sign, and Widrow-Hoff's the identity."""
    if rule == HEBB:
        return o
    if rule == CORRELATION:
        return d
    if rule == DELTA:
        return (d - o) * slope
    return d - o


@kernel
def present(
    W: Floats,
    values: Floats,
    data: tuple[Floats, Floats, Ints],
    samples: Ints,
    settings: tuple[int, int, float, float, float],
    error: float,
) -> tuple[int, float]:
    """Show `samples` in turn to a layer with a row of `W` per neuron, adding each ½‖d − o‖² to `error`.

    Returns how many were taken, and the error. If the weights would run away it stops part-way through a sample.
    """
    X, targets, kinds = data
    rule, function, steepness, rate, longest = settings
    neurons, width = W.shape
    for taken in range(len(samples)):
        i = np.uint64(samples[taken])  # Unsigned indices spare numba the test for negative ones.
        kind, squares = np.uint64(kinds[i]), 0.0
        for k in range(neurons):
            net = 0.0
            for j in range(width):
                net += W[k, j] * X[i, j]
            d = targets[kind, k]
            o, slope = transfer(function, steepness, net)
            r = signal(rule, d, o, slope)
            if not abs(rate * r) * longest < LARGEST_MOVE:
                return taken, error
            values[NET, k], values[OUTPUT, k], values[SLOPE, k], values[SIGNAL, k] = net, o, slope, r
            squares += (d - o) * (d - o)
            for j in range(width):
                W[k, j] += rate * r * X[i, j]
        error += squares / 2
    return len(samples), error


@kernel
def compete(W: Floats, values: Floats, X: Floats, samples: Ints, rate: float, error: float) -> tuple[int, float]:
    """Winner-takes-all on `samples` in turn, adding each ½‖x − w‖² to `error`."""
    neurons, width = W.shape
    for i in samples:
        winner = 0
        for k in range(neurons):
            net = 0.0
            for j in range(width):
                net += W[k, j] * X[i, j]
            values[NET, k], values[OUTPUT, k], values[SIGNAL, k] = net, 0.0, 0.0
            if net > values[NET, winner]:
                winner = k
        values[OUTPUT, winner], values[SIGNAL, winner] = 1.0, 1.0
        squares = 0.0
        for j in range(width):
            gap = X[i, j] - W[winner, j]
            error += gap * gap / 2
            squares += (W[winner, j] + rate * gap) ** 2
        if squares > 0:  # A move that lands on the origin has no direction, and is not made.
            for j in range(width):
                W[winner, j] = (W[winner, j] + rate * (X[i, j] - W[winner, j])) / np.sqrt(squares)
    return len(samples), error


def safe_rate(X: Floats) -> float:
    """A round rate at which no Widrow-Hoff update overshoots: each removes the share α·‖x‖² of its sample's error."""
    return float(f"{0.5 / max(np.einsum('ij,ij->i', X, X).max(), 1e-30):.1g}")


@dataclass(frozen=True)
class Layer:
    """A rule with all that it needs in order to learn from one table."""

    rule: Rule
    activation: Activation
    steepness: float
    rate: float
    decay: float
    X: Floats
    """Every row of the table, scaled, with a 1 in front if there is a `bias`."""
    bias: bool
    longest: float
    """The largest number in `X`, in size."""
    targets: Floats
    kinds: Ints
    """The desired outputs for row i are `targets[kinds[i]]`."""
    start: Floats

    def rate_in(self, epoch: int) -> float:
        return self.rate * self.decay**epoch

    def learn(self, W: Floats, values: Floats, samples: Ints, rate: float, error: float) -> tuple[int, float]:
        if self.rule.code == WINNER:
            return compete(W, values, self.X, samples, rate, error)
        settings = (self.rule.code, self.activation.code, self.steepness, rate, self.longest)
        return present(W, values, (self.X, self.targets, self.kinds), samples, settings, error)

    def with_bias(self, W: Floats) -> Floats:
        """The weights with the bias first, which is 0 if there is none."""
        return W if self.bias else np.column_stack([np.zeros(len(W)), W])
