"""Rewinding a run of a million steps: the worst seek, and the memory that its history takes."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

import cisim
from cisim.algorithms.registry import ENTRIES, find
from cisim.core.params import specs
from tests.benchmarks.timing import duration, heading, met, row, seconds

STEPS = 1_000_000
SEEK_GOAL = 0.1
BYTES_GOAL = 256e6
SEEKS = 40
PATIENCE = 120  # Seconds for one run. A slower algorithm is measured on the steps that it reached.

# For algorithms that would converge on their own example long before the millionth step.
HARDER_DATA = {"perceptron": "moons", "fuzzy-artmap": "circle-in-square:size=1000000"}
SETTINGS = {"fuzzy-artmap": {"test_fraction": 0}}


def long_run(id, steps):
    declared = specs(find(id).Parameters)
    limits = {name: int(declared[name].high) for name in ("epochs", "generations", "iterations") if name in declared}
    run = cisim.start(id, HARDER_DATA.get(id), **limits | SETTINGS.get(id, {}))
    run.engine.seek(steps, time.perf_counter() + PATIENCE)
    return run


def history_bytes(history):
    return history.log.rows.nbytes + sum(state.size() for state in [*history.checkpoints, *history.fixed_states()])


def worst_seek(run):
    """Seek at random, and to the far end of the widest gaps between checkpoints, where the replay is longest."""
    stored = np.array([0, *(state.position for state in run.engine.history.checkpoints), run.position])
    widest = stored[1:][np.argsort(np.diff(stored))[-SEEKS:]]
    random = np.random.default_rng(0)
    positions = random.permutation([*widest, *random.integers(0, run.position, SEEKS)])
    return max(seconds(run.seek, position) for position in positions.tolist())


def report(steps=STEPS):
    heading("Algorithm", "Steps", "Worst seek", "History", "Goal", "Met")
    short = []
    for id in ENTRIES:
        long_run(id, 2)  # Compiling would count as work, and upset the spacing of checkpoints.
        with threadpool_limits(1):
            run = long_run(id, steps)
            if run.position < steps and run.stop_reason:
                short.append(f"{id} ({run.position:,} steps)")
                continue
            reached = run.position
            size, seek = history_bytes(run.engine.history), worst_seek(run)
        goal = f"{duration(SEEK_GOAL)}, {BYTES_GOAL / 1e6:g} MB"
        row(
            id,
            f"{reached:,}",
            duration(seek),
            f"{size / 1e6:.1f} MB",
            goal,
            met(seek <= SEEK_GOAL and size <= BYTES_GOAL),
        )
    if short:
        print(f"\nThese end sooner: {', '.join(short)}.")
