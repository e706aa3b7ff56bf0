"""The parameters of the multilayer perceptron."""

import re
from typing import Any, Literal

from pydantic import field_validator

from cisim.algorithms.networks.network import LARGEST_WEIGHT
from cisim.core.params import (
    MOST_ROUNDS,
    Order,
    Params,
    Scaling,
    epochs_param,
    order_param,
    param,
    rate_param,
    test_fraction_param,
)
from cisim.maths.activations import ACTIVATIONS

MOST_LAYERS, WIDEST_LAYER = 8, 1024


class MlpParams(Params):
    hidden: tuple[int, ...] = param(
        (6, 6),
        "Hidden",
        f"The neurons in each hidden layer, such as 8, 4: up to {MOST_LAYERS} layers of {WIDEST_LAYER:,}, or none.",
    )
    activation: str = param(
        "tanh",
        "Activation",
        "The hidden neurons' function f: one name for all layers, or one per layer, such as relu, tanh.",
        presets=tuple(ACTIVATIONS),
    )
    rate: float = rate_param(0.1)
    batch_size: int | None = param(
        10,
        "Batch size",
        "The samples whose gradients are averaged for each update, from 1 to the whole training set.",
        low=1,
        high=10**9,
        mid_run=True,
        blank="whole set",
    )
    optimizer: Literal["sgd", "momentum", "adam"] = param(
        "sgd",
        "Optimizer",
        "Plain gradient descent (sgd), descent with momentum, or Adam, which usually wants a rate near 0.01.",
        mid_run=True,
    )
    epochs: int = epochs_param(200)
    task: Literal["auto", "classification", "regression"] = param(
        "auto", "Task", "Learn labels or numbers. With auto, text and a few repeating whole numbers are labels."
    )
    output: Literal["auto", "softmax", "linear", "logistic"] = param(
        "auto",
        "Output",
        "softmax with cross-entropy, or linear or logistic with ½‖d − o‖². "
        "With auto: softmax for classes, linear for numbers.",
        more=True,
    )
    slope: float | None = param(
        None,
        "Slope a",
        "The a of leaky and prelu (a·z) and of elu (a·(eᶻ − 1)), for z ≤ 0. Left blank: 0.01, 0.25 and 1.",
        low=0,
        high=10,
        more=True,
    )
    momentum: float = param(
        0.9,
        "Momentum β",
        "The share of the last change (momentum), or of the mean gradient (Adam's β₁), that is kept.",
        low=0,
        high=0.9999,
        mid_run=True,
        more=True,
        slider=(0, 0.99),
        when={"optimizer": ("momentum", "adam")},
    )
    l2: float = param(
        0.0,
        "L2 λ",
        "Adds (λ/2)·Σ‖W‖² to the error, which keeps weights small. Biases are not penalised.",
        low=0,
        high=1e6,
        mid_run=True,
        more=True,
    )
    init: Literal["glorot", "he", "small"] = param(
        "glorot",
        "Random start",
        "Glorot's weights suit tanh and logistic, He's suit ReLU; small ones are uniform in ±0.1.",
        more=True,
    )
    weights: tuple[float, ...] | None = param(
        None,
        "Start w",
        "Typed weights in the data's own units: layer by layer, neuron by neuron, each bias first. "
        "A single number makes them all equal, which shows the symmetry problem.",
        more=True,
        blank="random",
    )
    threshold: float = param(
        0.0,
        "Stop below",
        "Stop when the mean training error E at the end of an epoch is below this. 0 never stops.",
        low=0,
        high=1e30,
        mid_run=True,
        more=True,
    )
    validation_fraction: float = param(
        0.0,
        "Validation",
        "The share of the training rows set aside to stop on, when their error no longer falls. Never test rows.",
        low=0,
        high=0.9,
        more=True,
        slider=(0, 0.9),
    )
    patience: int = param(
        20,
        "Patience",
        "Stop after this many epochs with no new lowest validation error, and answer with the best epoch's weights.",
        low=1,
        high=MOST_ROUNDS,
        mid_run=True,
        more=True,
    )
    test_fraction: float = test_fraction_param(more=True)
    order: Order = order_param("shuffled", more=True)
    scaling: Scaling = param(
        "standard",
        "Scaling",
        "Rescale each feature, and a numeric target, to [0, 1] (minmax) or to mean 0 and deviation 1 (standard). "
        "Only training rows set the scale, and plots stay in the data's own units.",
        more=True,
    )

    @field_validator("hidden", "weights", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        """Also takes one number, numbers in text, and nested lists such as a matrix per layer."""
        if isinstance(value, str):
            return re.findall(r"[^\s,;()\[\]]+", value)
        return None if value is None else _flattened(value, depth=3)

    @field_validator("hidden")
    @classmethod
    def _layers_fit(cls, sizes: tuple[int, ...]) -> tuple[int, ...]:
        if len(sizes) > MOST_LAYERS or not all(1 <= size <= WIDEST_LAYER for size in sizes):
            raise ValueError(f"there can be up to {MOST_LAYERS} layers, each of 1 to {WIDEST_LAYER:,} neurons")
        return sizes

    @field_validator("weights")
    @classmethod
    def _weights_fit(cls, weights: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if any(abs(weight) > LARGEST_WEIGHT * 1e100 for weight in weights or ()):
            raise ValueError("these numbers are far too large")
        return weights or None

    @field_validator("activation", mode="before")
    @classmethod
    def _known_functions(cls, value: Any) -> str:
        names = re.findall(r"[^\s,;()\[\]'\"]+", str(value).lower().replace("sigmoid", "logistic"))
        if not names or not set(names) <= set(ACTIVATIONS):
            raise ValueError(f"choose from {', '.join(ACTIVATIONS)}")
        return ", ".join(names)


def _flattened(value: Any, depth: int) -> list[Any]:
    if depth == 0 or not isinstance(value, list | tuple):
        return [value]
    return [item for part in value for item in _flattened(part, depth - 1)]
