"""One row of the benchmark. A tab joins by adding a file with a list `CASES` to `cases/`."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    work: str
    peer: str
    goal: float
    """How many times faster than the peer cisim should be."""
    prepare: Callable
    """Builds the inputs, and returns two functions that do equal work on them: ours, and the peer's."""
