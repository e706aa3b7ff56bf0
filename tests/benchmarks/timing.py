"""How everything in the benchmark is timed and printed."""

import gc
import math
import time

from threadpoolctl import threadpool_limits

ENOUGH = 20.0
"""Seconds after which slow work is not repeated a third time."""


def best_times(functions, repeats):
    """Each function's best wall time on one thread, after a warm-up. They take turns, so a busy spell hits all."""
    for function in functions:
        function()
    best = [math.inf] * len(functions)
    began = time.perf_counter()
    # Only libraries that are loaded can be limited, and the warm-up has loaded them.
    with threadpool_limits(1):
        for done in range(repeats):
            if done >= 2 and time.perf_counter() - began > ENOUGH:
                break
            for i, function in enumerate(functions):
                gc.collect()
                best[i] = min(best[i], seconds(function))
    return best


def seconds(function, *args):
    began = time.perf_counter()
    function(*args)
    return time.perf_counter() - began


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def met(condition):
    return "yes" if condition else "**no**"


def heading(*names):
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)
