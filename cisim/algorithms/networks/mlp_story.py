"""The multilayer perceptron's steps in words and numbers.

They follow the last sample of the batch, and in each layer one neuron whose arithmetic is written out.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from cisim.algorithms.networks.optimizers import BETA2
from cisim.aliases import Floats
from cisim.core.explanation import Notice, Phase, count, dot, listed, num, sub, term, vec
from cisim.core.params import MOST_ROUNDS
from cisim.maths.activations import LINEAR, RELU

if TYPE_CHECKING:
    from cisim.algorithms.networks.mlp import Mlp, MlpState


@dataclass(frozen=True)
class Focus:
    """What a phase speaks of. Layer 0 is the input; `source` is the neuron that an updated weight comes from."""

    stage: Literal["forward", "backward", "update"]
    layer: int
    neuron: int
    source: int | None = None


def phases(model: Mlp, before: MlpState | None, state: MlpState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    step = _Step(model, before, state)
    with np.errstate(all="ignore"):  # The last steps before divergence hold huge numbers.
        told = [step.forward(layer) for layer in range(1, step.last + 1)]
        told += [step.output_error(), *(step.backward(layer) for layer in range(step.last - 1, 0, -1)), step.update()]
    return [*told, _epoch_end(model, state)] if state.round > before.round else told


def forward_name(model: Mlp, layer: int) -> str:
    return "Forward to the output" if layer == len(model.network.sizes) - 1 else f"Forward to layer {layer}"


def task(model: Mlp) -> str:
    return "classification" if model.classifies else "regression"


def _opening(model: Mlp, state: MlpState) -> Phase:
    network = model.network
    kind = count(len(model.data.classes), "label") if model.classifies else "numbers"
    sentence = (
        f"The task is {task(model)}, with {kind} in “{model.data.target}”. "
        f"The {network} network has {model.output} "
        f"output and {network.weight_count:,} {'typed' if model.params.weights else 'random'} weights."
    )
    error = "−Σ d·ln o" if model.output == "softmax" else "½‖d − o‖²"
    formulas = [f"E = {error}; its mean over the training samples is {num(state.losses[0], 6)}"]
    if model.params.scaling != "none":
        scaled = "inputs" if model.classifies else "inputs and targets"
        formulas.append(f"The network sees scaled {scaled} ({model.params.scaling}).")
    return Phase("Start", 0, sentence, tuple(formulas))


class _Step:
    def __init__(self, model: Mlp, before: MlpState, state: MlpState) -> None:
        self.model, self.before, self.state = model, before, state
        network = model.network
        self.last = len(network.sizes) - 1
        self.z, self.o, self.delta = (network.by_layer(values) for values in state.trace)
        self.W = dict(enumerate(network.matrices(before.weights), 1))
        self.f = dict(enumerate(network.functions, 1))
        self.sample = int(model.last_batch(state)[-1])
        self.d = model.samples.D[self.sample]

    def neuron(self, layer: int) -> int:
        """The one most to blame."""
        return int(np.abs(self.delta[layer]).argmax())

    def forward(self, layer: int) -> Phase:
        k, f = self.neuron(layer), self.f[layer]
        w, z, o, n = self.W[layer][k], self.z[layer], self.o[layer], sub(k + 1)
        does = (
            "Softmax turns the sums into probabilities." if f is None else f"Each neuron applies {f.title} to its sum."
        )
        if f is not None and f.code == LINEAR:
            does = "Each linear neuron gives its sum as it is."
        if layer == 1:
            row, scaled = self.model.fitted[self.sample] + 1, "" if self.model.params.scaling == "none" else ", scaled,"
            among = f"Follow the last of this batch of {self.state.batch:,}. " if self.state.batch > 1 else ""
            sentence = f"{among}Sample {row}{scaled} is x = {vec(self.o[0], 3, 4)}. {does}"
        else:
            sentence = f"The outputs of layer {layer - 1} are weighted and summed. {does}"
        if f is None:
            top = z.max() if np.abs(z).max() > 20 else 0.0  # Large powers would be unreadable, or infinite.
            power = f"exp(z{n} − max) / Σ exp(z − max)" if top else f"exp(z{n}) / Σ exp(z)"
            applied = f"{power} = {num(np.exp(z[k] - top))} / {num(np.exp(z - top).sum())}"
        else:
            applied = f"f({num(z[k])})"
        inputs, rule = "x" if layer == 1 else "o", "" if f is None else f",   with f(z) = {f.formula}"
        formulas = (
            *_sum(f"z{n} = b + w·{inputs} = {num(w[0])} + ", w[1:], self.o[layer - 1], f" = {num(z[k])}"),
            f"o{n} = {applied} = {num(o[k])}{rule}",
            f"o = {vec(o)}",
        )
        return Phase(forward_name(self.model, layer), 2, sentence, formulas[:3], False, Focus("forward", layer, k))

    def output_error(self) -> Phase:
        model, k, f = self.model, self.neuron(self.last), self.f[self.last]
        o, d, delta, n = self.o[self.last], self.d, self.delta[self.last], sub(k + 1)
        wanted = f"The target is d = {vec(d, most=4)}"
        if model.classifies:
            wanted = f"The class is {model.data.classes[model.data.codes[model.fitted[self.sample]]]}, so d = "
            wanted += vec(d, most=4)
        if f is None:
            error = f"−Σ d·ln o = −ln {num(o[d.argmax()])}"
        else:
            squares = listed((f"({num(p)} − {term(q)})²" for p, q in zip(d, o, strict=True)), " + ", 3)
            error = f"½‖d − o‖² = ½·[{squares}]"
        rule = f"o{n} − d{n} = {num(o[k])} − {term(d[k])}"
        if f is not None and f.code != LINEAR:
            rule = f"(o − d)·o·(1 − o) = ({num(o[k])} − {term(d[k])})·{num(o[k])}·{num(1 - o[k])}"
        sentence = f"{wanted}. Each output's δ says how fast the error E grows with that neuron's sum z."
        formulas = (
            f"E = {error} = {num(self.state.sample_loss)}",
            f"δ{n} = {rule} = {num(delta[k])}",
            f"δ = {vec(delta)}",
        )
        return Phase("Find the output δ", 3, sentence, formulas, False, Focus("backward", self.last, k))

    def backward(self, layer: int) -> Phase:
        k, f = self.neuron(layer), self.f[layer]
        assert f is not None
        slope, n = float(f.derivative(self.z[layer][k])), sub(k + 1)
        outgoing, result = self.W[layer + 1][:, k + 1], num(self.delta[layer][k])
        sentence = (
            f"The δs flow back along the same weights. Each neuron of layer {layer} sums those of the neurons it "
            "feeds, times its own slope f′."
        )
        formulas = (
            f"f′(z{n}) = {f.derivative_formula} = {num(slope)},   as o{n} = {num(self.o[layer][k])}",
            *_sum(f"δ{n} = f′·Σ w·δ = {num(slope)}·[", outgoing, self.delta[layer + 1], f"] = {result}"),
            f"δ = {vec(self.delta[layer], 3)}",
        )
        return Phase(f"Backward to layer {layer}", 4, sentence, formulas[:3], False, Focus("backward", layer, k))

    def update(self) -> Phase:
        network, p, state = self.model.network, self.model.params, self.state
        steepness = [np.abs(g[:, 1:]) for g in network.matrices(state.gradient)]
        layer = 1 + int(np.argmax([g.max() for g in steepness]))
        k, j = divmod(int(steepness[layer - 1].argmax()), steepness[layer - 1].shape[1])
        w, new, g, *memory = (
            network.matrices(values)[layer - 1][k, j + 1]
            for values in (self.before.weights, state.weights, state.gradient, *state.memory)
        )
        product = f"{term(self.delta[layer][k])}·{term(self.o[layer - 1][j])}"
        penalty, decay = (" + λ·w", f" + {num(p.l2)}·{term(w)}") if p.l2 else ("", "")
        gradient = f"g = δ·o{penalty} = {product}{decay} = {num(g)}"
        if state.batch > 1:
            gradient = f"g = mean(δ·o){penalty} = (… + {product}) / {state.batch}{decay} = {num(g)}"
        if p.optimizer == "sgd":
            lines = [f"w ← w − α·g = {num(w, 6)} − {num(p.rate)}·{term(g)} = {num(new, 6)}"]
        elif p.optimizer == "momentum":
            old = network.matrices(self.before.memory[0])[layer - 1][k, j + 1]
            lines = [
                f"v ← β·v − α·g = {num(p.momentum)}·{term(old)} − {num(p.rate)}·{term(g)} = {num(memory[0])}",
                f"w ← w + v = {num(w, 6)} + {term(memory[0])} = {num(new, 6)}",
            ]
        else:
            m, v = memory[0] / (1 - p.momentum**state.updates), memory[1] / (1 - BETA2**state.updates)
            lines = [
                f"running means of g and g², corrected for their start at 0: m = {num(m)}, v = {num(v)}",
                f"w ← w − α·m/√v = {num(w, 6)} − {num(p.rate)}·{term(m)}/{num(np.sqrt(v))} = {num(new, 6)}",
            ]
        source = f"input {j + 1}" if layer == 1 else f"neuron {j + 1} of layer {layer - 1}"
        goal = f"output {k + 1}" if layer == self.last else f"neuron {k + 1} of layer {layer}"
        sentence = f"Every weight and bias moves against its gradient g. Here is the one from {source} to {goal}."
        return Phase("Update weights", 5, sentence, (gradient, *lines), True, Focus("update", layer, k, j))


def _sum(head: str, weights: Floats, values: Floats, tail: str) -> list[str]:
    """A scalar product on one line or two, with every term if there are few enough to check by hand."""
    if len(weights) <= 2:
        return [f"{head}{dot(weights, values)}{tail}"]
    terms = [f"{term(w, 3)}·{term(value, 3)}" for w, value in zip(weights, values, strict=True)]
    first = min(len(terms) // 2, 3)
    rest = terms[first:] if len(terms) <= 6 else [terms[first], "…", terms[-1]]
    return [f"{head}{' + '.join(terms[:first])}", f"      + {' + '.join(rest)}{tail}"]


def _epoch_end(model: Mlp, state: MlpState) -> Phase:
    sentence = f"Epoch {state.round:,} is over: the network has seen every training sample once more."
    formulas = [f"mean training E = {num(state.losses[0], 6)}"]
    if len(model.validation):
        formulas.append(f"mean validation E = {num(state.losses[1], 6)}")
        formulas.append(f"lowest validation E = {num(state.losses[2], 6)}, at epoch {state.best_epoch:,}")
    return Phase("End the epoch", 6, sentence, tuple(formulas))


def notices(model: Mlp, state: MlpState) -> list[Notice]:
    if state.stop == "diverged" and state.round >= state.first_epoch + model.params.epochs:
        return [_too_fast(model, f"Training diverged, and ended with an error of {num(state.losses[0], 3)}")]
    if state.stop == "diverged":
        return [_too_fast(model, "Training diverged, and stopped before the step that would blow the weights up")]
    found = [notice] if (notice := _trouble(model, state)) else []
    if model.params.validation_fraction and not len(model.validation):
        text = "There are too few rows to set any aside for validation. Add rows, or raise the share."
        found.append(Notice(text))
    return [*found, _ending(model, state)] if state.stop else found


def _too_fast(model: Mlp, what: str) -> Notice:
    p = model.params
    if _badly_scaled(model):
        return Notice(f"{what}: the data's numbers are too large. Scale them.", fix={"scaling": "standard"})
    rate = max(min(p.rate / 10, 0.01 if p.optimizer != "sgd" else 0.1), 1e-30)
    if p.l2 * rate > 1:
        return Notice(f"{what}: the penalty overshoots when α·λ is above 2. Use a smaller λ.", fix={"l2": 0.001})
    return Notice(f"{what}: each step overshoots at the rate {num(p.rate)}. Try a smaller rate.", fix={"rate": rate})


def _badly_scaled(model: Mlp) -> bool:
    return model.params.scaling == "none" and model.largest_value > 100


def _trouble(model: Mlp, state: MlpState) -> Notice | None:
    """The first reason, if there is one, why this network is not learning."""
    p, network = model.params, model.network
    if model.classifies and len(model.data.classes) == 1:
        return Notice("Every point is of one class, so there is nothing to tell apart. Add points of another.")
    error, first = state.losses[0], model.first_figures[0]
    if error > 3 * first + 1 and state.round > state.best_epoch:
        return _too_fast(model, f"Training has diverged, with the error up from {num(first, 3)} to {num(error, 3)}")
    if (
        p.weights
        and state.round
        and any(len(m) > 1 and np.allclose(m, m[0], 1e-6, 0) for m in network.matrices(state.weights)[:-1])
    ):
        text = "Neurons that start equal get equal δs and stay equal, so a whole layer acts as one. Start at random."
        return Notice(text, fix={"weights": None})
    if not state.stop or state.stop == "threshold" or error < 0.5 * first:
        return None
    if p.scaling == "none" and not 0.01 < model.largest_value <= 100:
        return Notice(
            "It has learnt little: the data's numbers are far from 1. Scale them.", fix={"scaling": "standard"}
        )
    for layer, f in enumerate(network.functions[:-1], 1):
        if f is not None and f.code == RELU:
            outputs = network.outputs(state.weights, model.samples.X[:500], layer)[:, : network.sizes[layer]]
            if not outputs.any():
                text = f"Every ReLU of layer {layer} is dead: it gives 0, so no δ passes. Try leaky, or a smaller rate."
                return Notice(text, fix={"activation": "leaky"})
    if model.classifies and all(f is not None and f.code == LINEAR for f in network.functions[:-1]):
        text = "With no nonlinear hidden layer, the boundaries can only be straight. Add one."
        return Notice(text, fix={"hidden": list(p.hidden) or [6], "activation": "tanh"})
    return None


def _ending(model: Mlp, state: MlpState) -> Notice:
    p = model.params
    if state.stop == "threshold":
        return Notice(f"The error fell below {num(p.threshold)} after {count(state.round, 'epoch')}.", warning=False)
    best = f"Answers now come from the weights of the best epoch, {state.best_epoch:,}."
    if state.stop == "validation":
        return Notice(f"Stopped early: no lower validation error for {count(p.patience, 'epoch')}. {best}", False)
    text = f"Finished {count(state.round, 'epoch')}, with a mean training error of {num(state.losses[0], 3)}."
    unfinished = state.losses[0] > 0.1 * model.first_figures[0] and p.epochs < MOST_ROUNDS
    more = {"epochs": min(5 * p.epochs, MOST_ROUNDS)} if unfinished else {}
    return Notice(f"{text} {best}" if len(model.validation) else text, warning=False, fix=more)
