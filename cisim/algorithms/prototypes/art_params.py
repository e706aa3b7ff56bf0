"""The parameters of an ART module, which Fuzzy ART and Fuzzy ARTMAP share."""

from typing import Any

from cisim.core.params import param


def vigilance_param(default: float) -> Any:
    help = (
        "The least match that a category must have. No box grows beyond |R| = (1 − ρ)·n, so a higher ρ gives more, "
        "and smaller, boxes. Boxes that exist already stay."
    )
    return param(default, "Vigilance ρ", help, low=0, high=1, mid_run=True, slider=(0, 1))


def beta_param() -> Any:
    help = (
        "At 1 a box grows to the sample at once (fast learning). Below 1 it grows part of the way, while a new box "
        "still starts on its sample (fast commit, slow recode)."
    )
    return param(1.0, "Rate β", help, low=0, high=1, mid_run=True, slider=(0, 1))


def choice_param(**hints: Any) -> Any:
    help = "Among boxes that hold the sample, α > 0 makes the smallest win. A large α favours small boxes further away."
    return param(0.001, "Choice α", help, low=1e-9, high=1e6, mid_run=True, slider=(0.001, 10), **hints)
