"""Six learning rules for one layer of neurons. A step shows the layer one sample, and each neuron moves by

    Δw = α·r·x

The signals r are in `rules_layer`. This file turns a table into inputs and desired outputs, and runs the epochs.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from cisim.algorithms.neurons import rules_story as story
from cisim.algorithms.neurons.rules_layer import FUNCTIONS, RULES, Layer, safe_rate
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase, count
from cisim.core.learner import Supervised
from cisim.core.params import Order, Params, epochs_param, order_param, param, test_fraction_param
from cisim.data.dataset import Dataset
from cisim.data.scaling import Scaler
from cisim.errors import Problem
from cisim.maths import chance

LARGEST_VALUE, USUAL_RATE = 1e40, 0.05
Weight = Annotated[float, Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]
FREE_ACTIVATION, FREE_SIZE = {"rule": ("hebb", "delta")}, {"rule": ("hebb", "winner")}


class RulesParams(Params):
    rule: Literal["hebb", "perceptron", "delta", "widrow-hoff", "correlation", "winner"] = param(
        "delta", "Rule", "Which learning signal r goes into Δw = α·r·x; winner is winner-takes-all."
    )
    activation: Literal["auto", "sign", "step", "bipolar", "unipolar", "tanh"] = param(
        "auto", "Activation", "The function f; auto is sign for Hebb and bipolar for delta.", when=FREE_ACTIVATION
    )
    neurons: int | None = param(
        None, "Neurons", "How many neurons learn without a teacher.", low=1, high=200, when=FREE_SIZE
    )
    rate: float | None = param(
        None,
        "Rate α",
        "The learning rate α. Left empty it is 0.05, or for Widrow-Hoff less if the inputs are so long that it would "
        "overshoot.",
        low=1e-30,
        high=1e30,
        mid_run=True,
        slider=(0.001, 10),
        blank="auto",
    )
    decay: float = param(
        0.8,
        "Decay",
        "α is multiplied by this after each epoch.",
        low=0,
        high=1,
        slider=(0, 1),
        when={"rule": ("winner",)},
    )
    epochs: int = epochs_param(10)
    bias: bool = param(
        True,
        "Bias",
        "Put a 1 in front of each input, so that a neuron's line can leave the origin.",
        when={"rule": tuple(RULES)[:-1]},
    )
    weights: tuple[Weight, ...] | tuple[tuple[Weight, ...], ...] | None = param(
        None,
        "Start w",
        "The initial weights on the scaled inputs, a row per neuron: 1, -1; 0, 0.5. One more number in front is the "
        "bias, used while Bias is on.",
        blank="random",
    )
    steepness: float = param(
        1.0,
        "Steepness λ",
        "How sharply the smooth activations rise.",
        low=1e-6,
        high=1e6,
        slider=(0.1, 10),
        more=True,
        when=FREE_ACTIVATION,
    )
    order: Order = order_param("shuffled", more=True)
    scaling: Literal["auto", "none", "minmax", "standard"] = param(
        "auto",
        "Scaling",
        "Rescale each feature before training. auto leaves data that lies around 0 and within ±6 as it is, and "
        "brings other data to mean 0 and deviation 1 (standard).",
        more=True,
    )
    test_fraction: float = test_fraction_param(0.0, more=True)
    task: Literal["auto", "classification", "regression"] = param(
        "auto", "Task", "Read the target as classes, or as the desired outputs d themselves (regression).", more=True
    )

    @property
    def rows(self) -> list[Floats]:
        """The typed weights, a row per neuron."""
        typed = self.weights or ()
        return [np.array(row, float) for row in (typed if not typed or isinstance(typed[0], tuple) else [typed])]


@dataclass(kw_only=True)
class RulesState(State):
    W: Floats  # (neurons, inputs), on scaled inputs
    values: Floats  # (4, neurons): the last step's net, f(net), f′(net) and r
    order: Ints  # of this epoch's samples, as rows of the data
    cursor: int = 0  # samples seen in this epoch
    sample: int = 0  # the last step's row
    error: float = 0.0  # summed over this epoch


class Rules(Supervised[RulesParams, RulesState]):
    Parameters = RulesParams
    takes = "targets"
    example = "blobs:size=30,noise=0.7,seed=2"

    def __init__(self, params: RulesParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        self.rule = RULES[params.rule]
        super().__init__(params, data, seed, held_out)
        self.scaling = params.scaling
        if self.scaling == "auto":
            low, high = self.X.min(), self.X.max()
            self.scaling = "none" if low <= 0 <= high and 0.5 <= max(-low, high) <= 6 else "standard"
            self.scaler = Scaler.fit(self.X, self.scaling)
            self.X, self.X_test = self.scaler.scale(self.X), self.scaler.scale(self.X_test)
        self.scaled = self.scaling != "none"
        self.present: list[int] = np.flatnonzero(np.bincount(self.data.codes)).tolist() if self.classifies else []
        """The classes that have rows."""
        self.layer = self._layer()
        self.pseudocode = story.pseudocode(self)
        errors = (Curve("error", "training", "Error"), Curve("test_error", "test", "Error"))
        self.curves = (*(() if params.rule == "hebb" else errors), Curve("length", "longest ‖w‖", "‖w‖"))

    def _classifies(self, data: Dataset, task: str) -> bool:
        if self.rule.supervised:
            if data.y is None:
                raise Problem(
                    f"The {self.rule.title} rule needs desired outputs, and the data has no target. Choose a target "
                    "column, or a rule that needs no teacher.",
                    {"rule": "hebb"},
                )
            return super()._classifies(data, task)
        return data.has_classes and len(data.classes) <= 200

    def _layer(self) -> Layer:
        p, X = self.params, self.scaler.scale(self.data.X)
        free = p.rule in FREE_ACTIVATION["rule"] and p.activation != "auto"
        activation, bias = FUNCTIONS[p.activation if free else self.rule.activation], p.bias and p.rule != "winner"
        targets, kinds = self._desired(activation.low)
        if bias:
            X = np.column_stack([np.ones(len(X)), X])
        longest = float(max(X.max(), -X.min()))
        if max(longest, np.abs(targets).max()) > LARGEST_VALUE:
            raise Problem("Inputs and desired outputs must be within ±1e40. Scale them, or use other units.")
        start, decay = self._initial(targets.shape[1], bias), p.decay if p.rule == "winner" else 1.0
        rate = p.rate or (min(USUAL_RATE, safe_rate(X[self.train])) if p.rule == "widrow-hoff" else USUAL_RATE)
        return Layer(self.rule, activation, p.steepness, rate, decay, X, bias, longest, targets, kinds, start)

    def _desired(self, low: float) -> tuple[Floats, Ints]:
        """The kinds of desired output, with a column per neuron, and the kind of each row."""
        data, p = self.data, self.params
        if not self.rule.supervised:
            classes = len(self.present)
            if p.rule == "hebb":
                neurons = len(p.rows) or (classes if classes > 2 else 1)
            else:  # A competition takes at least two.
                neurons = next(n for n in (len(p.rows), classes, 3) if n > 1)
            return np.zeros((1, p.neurons or neurons)), np.zeros(len(data), np.int64)
        if not self.classifies:
            return np.array(data.y, float, order="C").reshape(len(data), -1), np.arange(len(data))
        targets = np.where(np.eye(len(data.classes), dtype=bool), 1.0, low)
        if len(self.present) == 1 and data.numeric_target and float(data.classes[self.present[0]]) <= 0:
            targets[:] = low  # A lone class called 0 or −1 means "no".
        return (targets if len(self.present) > 2 else targets[:, self.present[-1:]].copy()), data.codes

    def _initial(self, neurons: int, bias: bool) -> Floats:
        features = len(self.data.features)
        if self.params.rule == "correlation":
            return np.zeros((neurons, bias + features))
        W = np.random.default_rng(self.seed).normal(0, 0.6, (neurons, 1 + features)) / np.sqrt(features)
        W[:, 0] = 0
        for k, row in enumerate(self.params.rows[:neurons]):
            if len(row) not in (features, features + 1):
                needed = f"weights needs {count(features, 'number')} per neuron, one per feature"
                raise Problem(f"{needed}, after the bias if there is one.", {"weights": None})
            W[k, -len(row) :] = row
        W = W if bias else W[:, 1:].copy()
        if self.params.rule != "winner":
            return W
        lengths = np.linalg.norm(W, axis=1, keepdims=True)
        if not lengths.all():
            raise Problem("Winner-takes-all cannot bring a zero weight vector to length 1.", {"weights": None})
        unit: Floats = W / lengths
        return unit

    def start(self) -> RulesState:
        W = self.layer.start.copy()
        return RulesState(W=W, values=np.zeros((4, len(W))), order=self.train.copy())

    def advance(self, state: RulesState, steps: int) -> Floats:
        s, layer, rows = state, self.layer, []
        while steps > 0 and not s.stop:
            order = self._order(s.round) if s.cursor == 0 else s.order
            samples, rate = order[s.cursor : s.cursor + steps], layer.rate_in(s.round)
            W, values, error = s.W.copy(), s.values.copy(), s.error if s.cursor else 0.0
            taken, total = layer.learn(s.W, s.values, samples, rate, error)
            if taken < len(samples):  # The refused step may have moved some neurons, so redo the good ones alone.
                layer.learn(W, values, samples[:taken], rate, error)
                s.W, s.values, s.stop = W, values, "diverged"
            if taken:
                s.order, s.sample, s.error = order, int(samples[taken - 1]), total
                s.position, s.cursor, steps = s.position + taken, s.cursor + taken, steps - taken
            if s.cursor == len(order):
                s.round, s.cursor = s.round + 1, 0
                rows.append([s.position, s.round, *self._logged(s, s.error / len(order))])
                s.stop = self._ending(s)
        return np.array(rows, float).reshape(-1, 2 + len(self.curves))

    def _order(self, epoch: int) -> Ints:
        order = np.empty_like(self.train)
        chance.arrange(order, self.params.order == "shuffled", chance.stream(self.seed, epoch))
        return self.train[order] if len(self.test) else order

    def _ending(self, state: RulesState) -> str:
        if self.params.rule == "perceptron" and state.cursor == 0 and state.error == 0:
            return "converged"
        return "epochs" if state.round >= self.params.epochs else ""

    def _logged(self, state: RulesState, error: float) -> list[float]:
        length = max(math.hypot(*w) for w in state.W.tolist())
        if self.params.rule == "hebb":
            return [length]
        return [error, self.mean_error(state.W, self.test) if len(self.test) else np.nan, length]

    def mean_error(self, W: Floats, rows: Ints) -> float:
        """The mean of ½‖d − o‖², or for winner-takes-all of ½‖x − w‖²: a pass at rate 0."""
        return self.layer.learn(W.copy(), np.zeros((4, len(W))), rows, 0.0, 0.0)[1] / len(rows)

    @cached_property
    def untrained_error(self) -> float:
        return max(self.mean_error(W, self.train) for W in (self.layer.start, 0 * self.layer.start))

    def opening(self, state: RulesState) -> list[float]:
        return self._logged(state, self.mean_error(state.W, self.train))

    def carry(self, old: Self, state: RulesState) -> RulesState | None:
        if (self.present, self.scaling, self.layer.start.shape) != (old.present, old.scaling, state.W.shape):
            return None
        if self.data is not old.data:
            state.order, state.cursor, state.sample = self.train.copy(), 0, 0
        self._reopen(state)
        return state

    def _reopen(self, state: RulesState) -> None:
        """An edit may have spoilt a perfect epoch."""
        ending = self._ending(state)
        if ending == "converged" and self.mean_error(state.W, self.train) > 0:
            ending = "epochs" if state.round >= self.params.epochs else ""
        state.stop = ending

    def set_weights(self, state: RulesState, neuron: int, w: Floats) -> None:
        """Put other weights into a run. The epoch begins again, to try them on every sample."""
        length = np.linalg.norm(w) if self.params.rule == "winner" else 1.0
        if length > 0:
            state.W[neuron], state.cursor = w / length, 0
        self._reopen(state)

    def steps_left_in_round(self, state: RulesState) -> int:
        return len(self.train) - state.cursor

    def planned_rounds(self) -> int:
        return self.params.epochs

    def nets(self, state: RulesState, Z: Floats) -> Floats:
        W = self.layer.with_bias(state.W)
        return W[:, 0] + Z @ W[:, 1:].T

    def respond(self, state: RulesState, Z: Floats) -> Floats:
        nets = self.nets(state, Z)
        if not (self.classifies and self.rule.supervised):
            return self.layer.activation.with_slope(nets, self.params.steepness)[0]
        # Every activation rises, so the largest net has the largest output, and unlike signs nets seldom tie.
        scores = np.zeros((len(Z), len(self.data.classes)))
        chosen = nets.argmax(axis=1)
        if len(self.present) <= 2:
            chosen = np.where(nets[:, 0] >= 0, self.present[-1], self.present[0])
        scores[np.arange(len(Z)), chosen] = 1
        return scores

    def predict(self, state: RulesState, X: ArrayLike) -> Array:
        """With no teacher there are no labels: Hebb gives f(net), and winner-takes-all the winner, from 0."""
        if self.rule.supervised:
            return super().predict(state, X)
        outputs = self.respond(state, self.inputs(X))
        if self.params.rule == "winner":
            return outputs.argmax(axis=1)
        return outputs[:, 0] if len(state.W) == 1 else outputs

    def idle(self, state: RulesState) -> Ints:
        """The neurons whose net is the largest for no sample."""
        return np.flatnonzero(np.bincount(self.nets(state, self.X).argmax(axis=1), minlength=len(state.W)) == 0)

    def metrics(self, state: RulesState) -> dict[str, float]:
        found = self.scores(state) if self.rule.supervised else {}
        if self.params.rule != "hebb":
            found["error"] = self.mean_error(state.W, self.train)
        return found | {"length": float(np.linalg.norm(state.W, axis=1).max()), "epochs": state.round}

    def variables(self, state: RulesState) -> Mapping[str, Array]:
        found = {"weights": state.W}
        if self.scaled and self.params.rule != "winner":
            found = {"weights": self.scaler.unscale_weights(self.layer.with_bias(state.W)), "scaled_weights": state.W}
        found = {name: W[0] if len(W) == 1 else W for name, W in found.items()}
        return found | dict(zip(("net", "output", "slope", "signal"), state.values, strict=True))

    def explain(self, before: RulesState | None, state: RulesState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: RulesState) -> str:
        return story.NETS

    def notices(self, state: RulesState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: RulesState) -> bool:
        rows = within(np.append(state.order, state.sample), 0, len(self.data))
        return super().accepts(state) and rows and within(state.cursor, 0, len(self.train))
