"""Every way of handling an overfull sack, on the same items with the same seed and budget."""

from typing import NamedTuple, get_args

import numpy as np

from cisim.algorithms.evolution.knapsack import MOST_DECODED, Handling, Knapsack
from cisim.aliases import Floats, Progress

MOST_GENES_COMPARED = 30_000_000
MOST_GENERATIONS = 1000


class Record(NamedTuple):
    """One entry for each generation, from 0."""

    best: Floats
    feasible: Floats


def compare(model: Knapsack, progress: Progress) -> dict[str, Record]:
    p = model.params
    generations = min(p.generations, MOST_GENERATIONS, MOST_GENES_COMPARED // (p.population * model.m))
    handlings = [name for name in get_args(Handling) if name != "decoder" or model.m <= MOST_DECODED]
    feasible = [curve.name for curve in model.curves].index("feasible")
    records = {}
    for done, handling in enumerate(handlings):
        rival = Knapsack(p.changed({"handling": handling}), model.data, model.seed)
        state = rival.start()
        rows = [rival.opening(state)]
        for generation in range(generations):
            progress((done + generation / generations) / len(handlings))
            rows.append(rival.advance(state, 3)[0, 2:].tolist())
        log = np.array(rows)
        records[handling] = Record(np.nan_to_num(log[:, 0]), log[:, feasible])
    return records
