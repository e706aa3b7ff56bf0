"""The fuzzy connectives. AND and OR combine the grades along the first axis."""

from typing import Literal

import numpy as np

from cisim.aliases import Floats

And = Literal["min", "product", "mean", "gamma"]
Or = Literal["max", "probabilistic", "bounded"]
Hedge = Literal["", "very", "extremely", "somewhat"]

POWERS = {"": 1.0, "very": 2.0, "extremely": 3.0, "somewhat": 0.5}


def modify(grade: Floats, hedge: Hedge, negated: bool) -> Floats:
    """The hedge raises the grade to a power, and then NOT takes it from 1: "not very hot" is 1 − μ²."""
    hedged = grade ** POWERS[hedge] if hedge else grade
    return 1 - hedged if negated else hedged


def conjoin(grades: Floats, method: And, gamma: float = 0.5) -> Floats:
    """AND. With the compensating operators, mean and gamma, a high grade makes up for a low one."""
    if method == "min":
        return grades.min(axis=0)
    if method == "mean":
        return grades.mean(axis=0)
    if method == "product":
        return grades.prod(axis=0)
    return grades.prod(axis=0) ** (1 - gamma) * disjoin(grades, "probabilistic") ** gamma


def disjoin(grades: Floats, method: Or) -> Floats:
    """OR: the largest grade, 1 − Π(1 − μ), or min(1, Σμ)."""
    if method == "max":
        return grades.max(axis=0)
    if method == "bounded":
        return np.minimum(grades.sum(axis=0), 1)
    either = grades[0]
    for grade in grades[1:]:  # The same as 1 − Π(1 − μ), which would round very small grades to 0.
        either = either + grade * (1 - either)
    return either
