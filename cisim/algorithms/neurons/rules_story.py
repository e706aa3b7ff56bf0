"""The learning rules' steps in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.neurons.rules_layer import NET, OUTPUT, SIGNAL, safe_rate
from cisim.core.explanation import Notice, Phase, count, dot, num, sub, term, vec

if TYPE_CHECKING:
    from cisim.algorithms.neurons.rules import Rules, RulesState

NETS, SIGNALS, CHOOSE, UPDATE, END_EPOCH = (
    "Compute net",
    "Compute signal",
    "Find the winner",
    "Update weights",
    "End the epoch",
)

IDEAS = {
    "hebb": "Hebb needs no teacher: the signal is the neuron's own output, so whatever it does now is reinforced.",
    "perceptron": "The perceptron's signal is 0 when the sign is right, and ±2 when it is wrong.",
    "delta": "The delta signal is the error times the slope of f, so Δw is a step down the gradient of ½(d − o)².",
    "widrow-hoff": "Widrow-Hoff compares d with net itself, whatever the activation: it is the delta rule with f′ = 1.",
    "correlation": "The correlation signal is the desired output alone. What the neuron answers plays no part.",
    "winner": "The weight vectors have length 1, so the largest net marks the one nearest to x in angle.",
}


def pseudocode(model: Rules) -> tuple[str, ...]:
    if model.params.rule == "winner":
        return (
            "w ← unit vectors, one per neuron",
            "repeat, for each sample x:",
            "    net ← wᵀx for each neuron",
            "    the largest net wins",
            "    its w ← w + α·(x − w), then w ← w/‖w‖",
            "after each epoch, α ← decay·α",
        )
    return (
        "w ← 0" if model.params.rule == "correlation" else "w ← initial weights",
        f"repeat, for each sample {'(x, d)' if model.layer.rule.supervised else 'x'}:",
        "    net ← wᵀx",
        f"    r ← {model.layer.rule.signal}",
        "    w ← w + α·r·x",
        "until the epochs end",
    )


def spoken_of(state: RulesState) -> int:
    """The neuron that the last step moved most."""
    return int(np.abs(state.values[SIGNAL]).argmax())


def phases(model: Rules, before: RulesState | None, state: RulesState) -> list[Phase]:
    layer, many = model.layer, len(state.W) > 1
    if before is None:
        weights = tuple(f"w{sub(k + 1) * many} = {vec(w)}" for k, w in enumerate(state.W[:3]))
        return [Phase("Start", 0, f"{count(len(state.W), 'neuron')}. {IDEAS[model.params.rule]}", weights)]
    k, x = spoken_of(state), layer.X[state.sample]
    name = f"w{sub(k + 1) * many}"
    how = [text for text, so in ((" scaled", model.scaled), (" with a 1 in front for the bias", layer.bias)) if so]
    sentence = f"Sample {state.sample + 1}{',' * bool(how)}{' and'.join(how)}{',' * bool(how)} is x = {vec(x)}."
    formulas = [f"net{sub(k + 1) * many} = {name}ᵀx = {dot(before.W[k], x)} = {num(state.values[NET, k])}"]
    if many:
        sentence += f" Neuron {k + 1}, which will move most, is worked out."
        formulas.append(f"every net: {vec(state.values[NET])}")
    told = [Phase(NETS, 2, sentence, tuple(formulas), applied=False)]
    told += (_competing if model.params.rule == "winner" else _learning)(model, before, state, name)
    if state.round > before.round:
        told.append(_epoch_end(model, state))
    return told


def _learning(model: Rules, before: RulesState, state: RulesState, name: str) -> list[Phase]:
    layer, k = model.layer, spoken_of(state)
    net, o, slope, r = state.values[:, k]
    x, d = layer.X[state.sample], layer.targets[layer.kinds[state.sample], k]
    numbers = {"hebb": "", "correlation": "", "delta": f"({num(d)} − {term(o)})·{num(slope)} = "}
    working = numbers.get(model.params.rule, f"{num(d)} − {term(o)} = ")
    formulas = [f"r = {layer.rule.signal} = {working}{num(r)}"]
    if model.params.rule in ("hebb", "perceptron", "delta"):
        formulas.insert(0, f"f(net) = {layer.activation.formula} = {num(o)} at net = {num(net)}")
    if len(state.W) > 1:
        formulas.append(f"every r: {vec(state.values[SIGNAL])}")
    sentence = (
        f"The signal is {'positive' if r > 0 else 'negative'}, so {name} moves {'along' if r > 0 else 'against'} x."
    )
    if r == 0:
        sentence = "The signal is 0, so the weights stay."
    elif len(state.W) > 1:
        sentence += " Each other neuron follows its own signal."
    update = (
        f"Δw = α·r·x = {num(layer.rate)}·{term(r)}·{vec(x)}",
        f"{name} ← {vec(before.W[k])} + {vec(state.W[k] - before.W[k])}",
        f"{name} = {vec(state.W[k], 6)}",
    )
    return [
        Phase(SIGNALS, 3, IDEAS[model.params.rule], tuple(formulas), applied=False),
        Phase(UPDATE, 4, sentence, update),
    ]


def _competing(model: Rules, before: RulesState, state: RulesState, name: str) -> list[Phase]:
    k, rate = int(state.values[OUTPUT].argmax()), model.layer.rate_in(before.round)
    x, w = model.layer.X[state.sample], before.W[k]
    largest = f"max {vec(state.values[NET])} = {num(state.values[NET, k])}"
    update = (
        f"Δw = α·(x − w) = {num(rate)}·({vec(x)} − {vec(w)})",
        f"{name} ← (w + Δw) / ‖w + Δw‖ = {vec(state.W[k])}",
    )
    return [
        Phase(CHOOSE, 3, f"Neuron {k + 1} wins. {IDEAS['winner']}", (largest,), applied=False),
        Phase(UPDATE, 4, "The winner alone turns towards the sample, and is brought back to length 1.", update),
    ]


def _epoch_end(model: Rules, state: RulesState) -> Phase:
    layer, size = model.layer, len(state.order)
    formulas = [f"longest ‖w‖ = {num(np.linalg.norm(state.W, axis=1).max())}"]
    if model.params.rule == "winner":
        formulas = [f"α ← {num(layer.decay)}·{num(layer.rate_in(state.round - 1))} = {num(layer.rate_in(state.round))}"]
    elif layer.rule.supervised:
        formulas.insert(0, f"E = mean of ½‖d − o‖² = {num(state.error)} / {size} = {num(state.error / size)}")
    return Phase(END_EPOCH, 5, f"Epoch {state.round} has shown {count(size, 'sample')}.", tuple(formulas))


def notices(model: Rules, state: RulesState) -> list[Notice]:
    params, layer = model.params, model.layer
    found = []
    if state.stop == "diverged" or (state.stop and params.rule == "widrow-hoff" and _overshoots(model, state)):
        safe = max(min(safe_rate(layer.X), layer.rate / 2), 1e-30)
        text = (
            "It diverged: each update overshoots by more than it corrects. Use a smaller rate, or scale the features."
        )
        found.append(Notice(text, fix={"rate": safe}))
    elif params.rule == "delta" and params.activation in ("sign", "step"):
        text = f"The slope of {params.activation} is 0, so the delta rule moves nothing. Use a smooth activation."
        found.append(Notice(text, fix={"activation": "bipolar"}))
    elif state.stop and params.rule == "delta" and model.classifies and _saturated(model, state):
        text = "Stuck: the weights are so long that f is flat at the misjudged samples, and f′ ≈ 0 stops the learning."
        found.append(Notice(f"{text} Start again with a smaller rate.", fix={"rate": max(layer.rate / 10, 1e-30)}))
    elif state.stop == "converged":
        found.append(Notice("Converged: every signal in an epoch was 0.", warning=False))
    elif state.stop and params.rule == "winner" and len(idle := model.idle(state)):
        found.append(Notice(f"Neuron {idle[0] + 1} wins no sample, so it cannot learn. Drag it towards the data."))
    elif state.stop:
        grows = params.rule in ("hebb", "correlation")
        why = " Nothing in this rule holds the weights back, so more would only lengthen them." * grows
        found.append(Notice(f"Done after {count(state.round, 'epoch')}.{why}", warning=False))
    if params.weights and params.rule == "correlation":
        found.append(Notice("The correlation rule starts from zero, so the typed weights are not used.", warning=False))
    elif params.weights and len(params.rows) > len(state.W):
        found.append(Notice(f"Only {count(len(state.W), 'row')} of the typed weights can be used.", warning=False))
    return found


def _saturated(model: Rules, state: RulesState) -> bool:
    """Whether many samples are far from their targets, and yet most of those lie where f has no slope."""
    layer = model.layer
    outputs, slopes = layer.activation.with_slope(model.nets(state, model.X), model.params.steepness)
    wrong = np.abs(layer.targets[layer.kinds[model.train]] - outputs) > 0.9
    return bool(wrong.any(axis=1).mean() > 0.05 and np.median(slopes[wrong]) < 1e-4 * model.params.steepness)


def _overshoots(model: Rules, state: RulesState) -> bool:
    """Whether the last epoch's error is far above that of the untrained layer."""
    return state.error / len(state.order) > 4 * model.untrained_error
