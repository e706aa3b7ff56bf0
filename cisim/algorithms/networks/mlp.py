"""The multilayer perceptron, trained by backpropagation.

A step sends one batch forward through the layers, sends its errors δ backward, and moves every weight against its
mean gradient. The mathematics is in `backpropagation.py`, `training.py` and `optimizers.py`; this file fits a network
to a table: it chooses the output layer, scales the targets, and carries the weights across edits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cisim.algorithms.networks import mlp_story as story
from cisim.algorithms.networks.mlp_params import MlpParams
from cisim.algorithms.networks.network import LARGEST_INPUT, LARGEST_WEIGHT, Network
from cisim.algorithms.networks.optimizers import OPTIMIZERS
from cisim.algorithms.networks.training import DIVERGED, STOPS, Samples, Settings, stop_code, survey, train
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase, count
from cisim.core.learner import Supervised
from cisim.data.dataset import MOST_CELLS, Dataset
from cisim.data.scaling import Scaler
from cisim.data.split import hold_out
from cisim.errors import Problem
from cisim.maths.activations import ACTIVATIONS, Activation

MOST_WEIGHTS = 500_000
MOST_WORK = 10**10
"""Rows × weights. The step that ends an epoch sends every row through the network, and cannot be interrupted."""
PARTS = (("", "training"), ("validation_", "validation"), ("test_", "test"))


@dataclass(kw_only=True)
class MlpState(State):
    weights: Floats  # flat, on scaled inputs and targets: see Network.matrices
    gradient: Floats  # the last step's g, laid out like the weights
    memory: Floats  # the optimizer's: (0, 1 or 2, weights)
    best: Floats  # the weights of best_epoch; empty without validation rows
    order: Ints  # of this epoch's samples
    trace: Floats  # (3, neurons): z, o and δ of the last sample in the last batch
    losses: Floats  # mean E at the last epoch's end: training, validation; then the lowest validation E
    cursor: int = 0  # samples seen in this epoch
    updates: int = 0  # since the optimizer's memory was empty
    best_epoch: int = 0
    first_epoch: int = 0  # `epochs` counts from here
    batch: int = 0  # samples in the last step
    sample_loss: float = 0.0  # E of the traced sample


class Mlp(Supervised[MlpParams, MlpState]):
    Parameters = MlpParams
    takes = "targets"
    example = "circles"
    pseudocode = (
        "W, b ← initial weights",
        "repeat, for each batch of samples (x, d):",
        "    forward: z ← W·o + b,  o ← f(z)",
        "    at the output: δ ← ∂E/∂z",
        "    backward: δ ← f′(z)·Wᵀδ",
        "    update: W ← W − α·mean(δ·oᵀ)",
        "until the epochs or the error say stop",
    )

    def __init__(self, params: MlpParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.output = params.output if params.output != "auto" else "softmax" if self.classifies else "linear"
        self.network = self._network()
        aside = hold_out(self.groups()[self.train], params.validation_fraction, seed + 1)
        self.fitted, self.validation = self.train[~aside], self.train[aside]
        """Rows of the data. The first are those that the weights are fitted to."""
        targets = self._targets()
        self.target_scaler = self._target_scaler(targets[self.train])
        rows = np.concatenate([self.fitted, self.validation, self.test])
        self.samples = Samples(
            np.clip(np.vstack([self.X[~aside], self.X[aside], self.X_test]), -LARGEST_INPUT, LARGEST_INPUT),
            np.clip(self.target_scaler.scale(targets[rows]), -LARGEST_INPUT, LARGEST_INPUT),
            len(self.fitted),
            len(self.validation),
            np.empty(0) if self.classifies else self.target_scaler.span,
        )
        self.batch_size = min(params.batch_size or len(self.fitted), len(self.fitted))
        charts = (("loss", "Error E"), ("accuracy", "Accuracy") if self.classifies else ("rmse", "RMSE"))
        self.curves = tuple(Curve(prefix + name, label, chart) for name, chart in charts for prefix, label in PARTS)

    def _network(self) -> Network:
        p, y = self.params, self.data.y
        assert y is not None
        if self.output == "softmax" and not self.classifies:
            raise Problem("Softmax gives the probabilities of classes, but the task is regression.", {"output": "auto"})
        outputs = len(self.data.classes) if self.classifies else y[0].size
        if self.classifies and self.output == "logistic" and outputs == 2:
            outputs = 1  # 0 for the first class, 1 for the second
        last = None if self.output == "softmax" else ACTIVATIONS[self.output]
        network = Network([len(self.data.features), *p.hidden, outputs], [*self._hidden_functions(), last])
        weights, rows = network.weight_count, len(self.data)
        if outputs == 0 or rows * outputs > MOST_CELLS:
            raise Problem(f"{rows:,} rows × {outputs:,} outputs must be from 1 to {MOST_CELLS:,} targets.")
        if weights > min(MOST_WEIGHTS, MOST_WORK // rows):
            raise Problem(
                f"A {network} network has {weights:,} weights; with {count(rows, 'row')} the limit is "
                f"{min(MOST_WEIGHTS, MOST_WORK // rows):,}. Use fewer neurons."
            )
        return network

    def _hidden_functions(self) -> list[Activation]:
        p, names = self.params, self.params.activation.split(", ")
        if len(names) not in (1, len(p.hidden)):
            raise Problem(
                f"activation names {len(names)} functions for {count(len(p.hidden), 'hidden layer')}. "
                "Give one for all, or one for each; output sets the last layer's.",
                {"activation": names[0]},
            )
        functions = [ACTIVATIONS[name] for name in (names * len(p.hidden))[: len(p.hidden)]]
        return functions if p.slope is None else [replace(f, a=p.slope) for f in functions]

    def _targets(self) -> Floats:
        """d for every row of the data, in its own units."""
        outputs = self.network.sizes[-1]
        if not self.classifies:
            return np.asarray(self.data.y, dtype=float).reshape(-1, outputs)
        return np.eye(len(self.data.classes))[:, -outputs:][self.data.codes]

    def _target_scaler(self, targets: Floats) -> Scaler:
        if self.classifies or self.output == "linear":
            scaler = Scaler.fit(targets, "none" if self.classifies else self.params.scaling)
            if not self.classifies and self.params.scaling != "none":
                # A constant target has no spread to measure errors against, so its size serves.
                size = np.where(scaler.offset == 0, 1.0, np.abs(scaler.offset))
                return Scaler(scaler.offset, np.where(np.ptp(targets, axis=0) > 0, scaler.span, size))
            return scaler
        if self.params.scaling == "none":
            if targets.min() >= 0 and targets.max() <= 1:
                return Scaler.fit(targets, "none")
            raise Problem(
                f"Logistic outputs lie between 0 and 1, and {self.data.target} does not. Use linear ones, or scaling.",
                {"output": "linear"},
            )
        unit = Scaler.fit(targets, "minmax")  # Then into [0.1, 0.9], since 0 and 1 need infinite weights.
        return Scaler(unit.offset - unit.span / 8, unit.span * 1.25)

    def in_own_units(self, weights: Floats) -> list[Floats]:
        """Each layer's matrix, for a network that takes unscaled inputs and, if linear, gives unscaled outputs."""
        matrices = self.network.matrices(weights.copy())
        with np.errstate(all="ignore"):
            matrices[0] = self.scaler.unscale_weights(matrices[0])
            if self.output == "linear":
                matrices[-1] *= self.target_scaler.span[:, None]
                matrices[-1][:, 0] += self.target_scaler.offset
        return [np.nan_to_num(matrix) for matrix in matrices]

    def from_own_units(self, matrices: Sequence[Floats]) -> Floats | None:
        """The inverse of `in_own_units`, or None if the weights would be too large."""
        scaled = [matrix.copy() for matrix in matrices]
        with np.errstate(all="ignore"):
            if self.output == "linear":
                scaled[-1][:, 0] -= self.target_scaler.offset
                scaled[-1] /= self.target_scaler.span[:, None]
            scaled[0] = self.scaler.scale_weights(scaled[0])
        weights = self.network.joined(scaled)
        return weights if (np.abs(weights) <= LARGEST_WEIGHT).all() else None

    @cached_property
    def first_weights(self) -> Floats:
        typed, size = self.params.weights, self.network.weight_count
        if typed is None:
            return self.network.random_weights(self.params.init, self.seed)
        if len(typed) not in (1, size):
            raise Problem(
                f"weights has {len(typed):,} numbers, but a {self.network} network needs {size:,} "
                "(for each neuron its bias, then one per input), or a single number for all.",
                {"weights": None},
            )
        weights: Floats | None = np.full(size, typed[0])
        if len(typed) > 1:
            parts = np.split(np.array(typed), self.network.layers.first_weight[2:-1])
            weights = self.from_own_units(
                [p.reshape(n, -1) for p, n in zip(parts, self.network.sizes[1:], strict=True)]
            )
        if weights is None or np.abs(weights).max() > LARGEST_WEIGHT:
            raise Problem("weights must be within ±1e9 once the data is scaled.", {"weights": None})
        return weights

    def start(self) -> MlpState:
        return self._state_with(self.first_weights.copy())

    def _state_with(self, weights: Floats) -> MlpState:
        training, validation = np.nan_to_num(self.figures(weights)[:2])
        return MlpState(
            weights=weights,
            gradient=np.zeros(len(weights)),
            memory=np.zeros((OPTIMIZERS.index(self.params.optimizer), len(weights))),
            best=weights.copy() if len(self.validation) else np.empty(0),
            order=np.arange(len(self.fitted)),
            trace=np.zeros((3, self.network.neuron_count)),
            losses=np.array([training, validation, validation]),
        )

    def figures(self, weights: Floats) -> Floats:
        """The value of each curve for these weights."""
        row = np.empty(len(self.curves))
        survey(self.network.layers, weights, self.samples, row)
        return row

    @cached_property
    def first_figures(self) -> Floats:
        return self.figures(self.first_weights)

    @cached_property
    def largest_value(self) -> float:
        """The size of the largest input or numeric target that the network sees."""
        return float(max(np.abs(self.samples.X).max(), 0 if self.classifies else np.abs(self.samples.D).max()))

    def opening(self, state: MlpState) -> list[float]:
        return list(self.figures(state.weights))

    def _settings(self, state: MlpState) -> Settings:
        p = self.params
        optimizer, shuffled, last = OPTIMIZERS.index(p.optimizer), p.order == "shuffled", state.first_epoch + p.epochs
        return Settings(
            optimizer, p.rate, p.momentum, p.l2, self.batch_size, shuffled, self.seed, last, p.threshold, p.patience
        )

    def advance(self, state: MlpState, steps: int) -> Floats:
        if steps < 1:
            return np.empty((0, 2 + len(self.curves)))
        s, settings = state, self._settings(state)
        # The order can be long, and only a new epoch changes it.
        reorders = s.cursor == 0 or steps > self.steps_left_in_round(s)
        order, gradient, trace = s.order.copy() if reorders else s.order, s.gradient.copy(), s.trace.copy()
        arrays = (s.weights.copy(), gradient, s.memory.copy(), s.best.copy(), order, trace, s.losses.copy())
        counters = (s.position, s.round, s.cursor, s.updates, s.best_epoch)
        steps = min(steps, max(settings.last_epoch - s.round, 1) * -(-len(self.fitted) // self.batch_size) + 1)
        counters, batch, error, stop, rows = train(self.network.layers, self.samples, settings, arrays, counters, steps)
        if stop == DIVERGED:  # The copies are spoilt, so take the good steps again from the originals.
            rows = self.advance(s, counters[0] - s.position)
        else:
            s.weights, s.gradient, s.memory, s.best, s.order, s.trace, s.losses = arrays
            s.position, s.round, s.cursor, s.updates, s.best_epoch = counters
            s.batch, s.sample_loss = batch, error
        s.stop = STOPS[stop]
        if s.stop == "epochs" and self.overshoots(s):
            s.stop = "diverged"
        return rows

    def overshoots(self, state: MlpState) -> bool:
        """Whether steps that are too long keep it from learning. Bounded activations can hide that from overflow."""
        error, first = state.losses[0], self.first_figures[0]
        risen = error > 3 * first + 1 and state.round > state.best_epoch
        return bool(risen or (self.params.rate >= 10 and error >= 0.5 * first))

    def carry(self, old: Self, state: MlpState) -> MlpState | None:
        if self.data is not old.data:
            return self._carry_to_new_rows(old, state)
        if self.params.optimizer != old.params.optimizer:
            state.memory, state.updates = np.zeros((OPTIMIZERS.index(self.params.optimizer), len(state.weights))), 0
        settings, validating = self._settings(state), len(self.validation) > 0
        if state.round >= settings.last_epoch or (state.cursor == 0 and state.batch):
            state.stop = STOPS[stop_code(settings, state.round, state.losses[0], state.best_epoch, validating)]
        return state

    def _carry_to_new_rows(self, old: Self, state: MlpState) -> MlpState | None:
        """Keep the function that the network computes, although the scaling and the classes may have changed."""
        matrices = old.in_own_units(state.weights)
        if self.classifies:
            matrices[-1] = self._output_neurons(old, matrices[-1])
        weights = self.from_own_units(matrices) if len(matrices[-1]) == self.network.sizes[-1] else None
        if weights is None:
            return None
        fresh = self._state_with(weights)
        fresh.position, fresh.round, fresh.best_epoch = state.position, state.round, state.round
        # New data deserves training, so a run that had used up its epochs gets them again.
        used_up = state.round >= state.first_epoch + self.params.epochs
        fresh.first_epoch = state.round if used_up else state.first_epoch
        return fresh

    def _output_neurons(self, old: Self, matrix: Floats) -> Floats:
        """A neuron per class. That of a new class starts below the mean of the others, so no answer changes yet."""
        if len(matrix) < len(old.data.classes):
            matrix = np.vstack([-matrix, matrix])  # 1 − σ(z) = σ(−z)
        known = dict(zip(old.data.classes, matrix, strict=True))
        newcomer = matrix.mean(axis=0)
        newcomer[0] -= 1
        return np.array([known.get(label, newcomer) for label in self.data.classes])[-self.network.sizes[-1] :]

    def steps_left_in_round(self, state: MlpState) -> int:
        return -(-(len(self.fitted) - state.cursor) // self.batch_size)

    def planned_rounds(self) -> int:
        return self.params.epochs

    def last_batch(self, state: MlpState) -> Ints:
        """The last step's samples, as indices into `fitted` and `samples`. The last of them is traced."""
        end = state.cursor or len(state.order)
        return state.order[end - state.batch : end]

    def answering(self, state: MlpState) -> Floats:
        """The weights that predictions use: the best epoch's, once a run with validation rows is over."""
        return state.best if len(state.best) and state.stop in ("validation", "epochs") else state.weights

    def respond(self, state: MlpState, Z: Floats) -> Floats:
        o = self.network.outputs(self.answering(state), Z)
        if not self.classifies:
            with np.errstate(over="ignore"):
                return np.clip(self.target_scaler.unscale(o), -1e300, 1e300)
        if self.output == "linear":  # Shifting and shrinking a row, unlike clipping it, keeps its winner.
            o -= np.minimum(o.min(axis=1, keepdims=True), 0)
            return o / np.maximum(o.max(axis=1, keepdims=True), 1)
        return np.hstack([1 - o, o]) if o.shape[1] < len(self.data.classes) else o

    def metrics(self, state: MlpState) -> dict[str, float]:
        weights = self.answering(state)
        figures = dict(zip((curve.name for curve in self.curves), self.figures(weights).tolist(), strict=True))
        names = [*list(figures)[3:], *list(figures)[:3]]
        found = {name: figures[name] for name in names if not np.isnan(figures[name])} | {"epochs": state.round}
        if self.params.l2:
            found["penalty"] = self.params.l2 / 2 * sum((m[:, 1:] ** 2).sum() for m in self.network.matrices(weights))
        return found | {"best_epoch": state.best_epoch} if len(self.validation) else found

    def variables(self, state: MlpState) -> Mapping[str, Array]:
        matrices, found = self.in_own_units(self.answering(state)), {}
        for layer, matrix in enumerate(matrices, 1):
            found[f"W{layer}"], found[f"b{layer}"] = matrix[:, 1:], matrix[:, 0]
        for name, values in zip(("z", "o", "delta"), state.trace, strict=True):
            found |= {f"{name}{layer}": part for layer, part in enumerate(self.network.by_layer(values)) if layer}
        return found | {"weights": np.concatenate([matrix.ravel() for matrix in matrices])}

    def explain(self, before: MlpState | None, state: MlpState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: MlpState) -> str:
        return story.forward_name(self, 1)

    def notices(self, state: MlpState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: MlpState) -> bool:
        n = len(self.fitted)
        numbers = (state.gradient, state.memory, state.trace, state.losses, state.sample_loss)
        return (
            super().accepts(state)
            and within(np.append(state.order, state.cursor), 0, n)
            and 0 <= state.batch <= (state.cursor or n)
            and state.updates >= 0
            and within(np.array([state.best_epoch, state.first_epoch]), 0, state.round + 1)
            and bool((np.abs(np.append(state.weights, state.best)) <= LARGEST_WEIGHT).all())
            and all(np.isfinite(values).all() for values in numbers)
        )
