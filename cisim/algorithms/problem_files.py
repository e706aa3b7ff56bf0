"""Which algorithm a problem file is meant for. This is asked of every file that is opened, so it imports no model."""

from pathlib import Path

from cisim.algorithms.registry import ENTRIES
from cisim.data.problems import knapsack, tsplib

RECOGNISERS = {"ga-tsp": tsplib.recognises, "ga-knapsack": knapsack.recognises}


def solver_of(path: Path) -> str | None:
    """None for an ordinary table, and for a file that cannot be read."""
    return next((id for id, recognises in RECOGNISERS.items() if id in ENTRIES and recognises(path)), None)
