"""Shrinking: on large problems, SMO sets aside the samples that are far from being chosen.

Every `PERIOD` steps all samples are reviewed. Their β and g at that moment are the `base`, which alone decides who is
in play until the next review. The others' g is worked out from the base whenever the steps pause, so the state is
always whole, and is the same wherever the pauses fall.
"""

import numpy as np

from cisim.algorithms.margins import smo
from cisim.aliases import Floats, Ints
from cisim.maths.compiled import kernel

PERIOD = 250
SMALL = 500
"""With no more samples than this, all stay in play."""


def in_play(dual: smo.Dual, beta: Floats, g: Floats) -> Ints:
    """The samples that are part of some pair which violates the KKT conditions."""
    if len(g) <= SMALL:
        return np.arange(len(g))
    top, bottom = smo.survey(dual, beta, g)
    return np.flatnonzero(((beta < dual.high) & (g >= g[bottom])) | ((beta > dual.low) & (g <= g[top])))


@kernel
def _catch_up(dual: smo.Dual, cache: smo.Cache, beta: Floats, g: Floats, base_beta: Floats, base_g: Floats) -> None:
    for t in range(len(g)):
        g[t] = base_g[t]
    for s in range(len(g)):
        if beta[s] != base_beta[s]:
            change, row = beta[s] - base_beta[s], smo.kernel_row(dual, cache, s, s)
            for t in range(len(g)):
                g[t] -= change * row[t]


def climb(
    dual: smo.Dual, beta: Floats, g: Floats, base_beta: Floats, base_g: Floats, sums: Floats, log: Floats
) -> tuple[int, int, smo.Step]:
    """`smo.climb` among the samples in play. The violation that it logs and judges by is theirs."""
    samples, cache = in_play(dual, base_beta, base_g), smo.cache_for(dual)
    if len(samples) > len(g) // 2:  # Picking them out would cost more than it saves.
        return smo.climb(dual, dual, np.arange(len(g)), cache, beta, g, sums, log)
    few = dual._replace(
        y=dual.y[samples], low=dual.low[samples], high=dual.high[samples], diagonal=dual.diagonal[samples]
    )
    few_beta, few_g = beta[samples], g[samples]
    result = smo.climb(few, dual, samples, cache, few_beta, few_g, sums, log)
    beta[samples] = few_beta
    _catch_up(dual, cache, beta, g, base_beta, base_g)
    g[samples] = few_g
    return result
