"""Fuzzy ARTMAP's parameters, and what a run of it remembers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from cisim.algorithms.prototypes.art_params import beta_param, choice_param, vigilance_param
from cisim.aliases import Floats, Ints
from cisim.core.algorithm import State
from cisim.core.params import Order, Params, order_param, param, test_fraction_param

MOST_EPOCHS = 10_000


class ArtmapParams(Params):
    vigilance: float = vigilance_param(0.0)
    beta: float = beta_param()
    epochs: int = param(
        20,
        "Epochs",
        "1 is a single pass. With more, it goes on until there is no error, or nothing changes.",
        low=1,
        high=MOST_EPOCHS,
        mid_run=True,
        slider=(1, 50),
    )
    voters: int = param(
        1,
        "Voters",
        "How many networks learn side by side, each in its own order. Their votes are the class probabilities.",
        low=1,
        high=25,
        slider=(1, 25),
    )
    order: Order = order_param("shuffled")
    test_fraction: float = test_fraction_param()
    task: Literal["auto", "classification", "regression"] = param(
        "auto", "Task", "Link boxes to classes, or to the boxes that ART_b draws around numeric targets.", more=True
    )
    vigilance_b: float = param(
        0.92,
        "ART_b ρ",
        "For regression: no box of ART_b spans more than 1 − ρ_b of the target's range.",
        low=0,
        high=1,
        mid_run=True,
        more=True,
        slider=(0, 1),
        when={"task": ("auto", "regression")},
    )
    choice: float = choice_param(more=True)
    delta: float = param(
        0.001,
        "Tracking δ",
        "How far above a wrong category's match the vigilance is raised. A sample is rejected if that passes 1.",
        low=0,
        high=1,
        mid_run=True,
        more=True,
    )
    map_vigilance: float = param(
        1.0,
        "Map ρ_ab",
        "The least match that the map field accepts. That match is 1 or 0, so only ρ_ab = 0 lets a wrong link pass.",
        low=0,
        high=1,
        mid_run=True,
        more=True,
    )
    scaling: Literal["minmax", "global", "none"] = param(
        "minmax",
        "Scaling",
        "Bring inputs into [0, 1]: each feature by its own range (minmax), all by one range (global), or not at all "
        "(none), for data that is there already. Only training rows set the scale.",
        more=True,
    )


class Network(NamedTuple):
    """One voter."""

    w: Floats  # (categories, 2n): ART_a
    links: Ints  # (categories,): the map field
    w_b: Floats  # (categories of ART_b, 2 × targets); none for classes


def _no_indices() -> Ints:
    return np.empty(0, np.int64)


def _no_numbers() -> Floats:
    return np.empty(0)


@dataclass(kw_only=True)
class ArtmapState(State):
    # The voters' networks, one after another.
    w: Floats
    links: Ints
    w_b: Floats
    counts: Ints  # (voters, 2): the categories of ART_a and of ART_b
    births: Ints = field(default_factory=_no_indices)  # the step that committed each of the first one's categories

    # The lowest and highest values ever trained on, which outlive their rows because the boxes do.
    bounds: Floats  # (2, n)
    bounds_b: Floats  # (2, targets)

    # This epoch.
    queue: Ints = field(default_factory=_no_indices)  # its samples, if they are not all of them
    cursor: int = 0  # samples seen
    mistakes: int = 0  # samples on which a map field refused a category
    changes: int = 0  # boxes committed or grown
    rejected: Ints = field(default_factory=_no_indices)  # the samples that the first network rejected
    settled: str = ""  # "converged" or "stable", if another epoch would be of no use

    # Data that came later.
    added: Ints = field(default_factory=_no_indices)  # the samples that the latest edit brought
    begun: int = 0  # the epochs completed before it

    # The first network's last step.
    sample: int = 0
    target: int = 0  # its class, or its category in ART_b
    match_b: float = 1.0  # its match with that category
    choices: Floats = field(default_factory=_no_numbers)
    matches: Floats = field(default_factory=_no_numbers)
    refused: Ints = field(default_factory=_no_indices)  # those that resonated but had a wrong link, in turn
    raised: Floats = field(default_factory=_no_numbers)  # ρ after each of those
    category: int = -1  # the one that learnt
    outcome: int = 0

    def networks(self) -> list[Network]:
        ends = np.cumsum(self.counts, axis=0).tolist()
        return [
            Network(self.w[a:a_end], self.links[a:a_end], self.w_b[b:b_end])
            for (a, b), (a_end, b_end) in zip([[0, 0], *ends], ends, strict=False)
        ]

    def first(self) -> Network:
        """The network that is drawn and explained."""
        a, b = self.counts[0]
        return Network(self.w[:a], self.links[:a], self.w_b[:b])

    def keep(self, networks: Sequence[Network]) -> None:
        self.w, self.links, self.w_b = (np.concatenate(part) for part in zip(*networks, strict=True))
        self.counts = np.array([(len(network.w), len(network.w_b)) for network in networks], np.int64)
