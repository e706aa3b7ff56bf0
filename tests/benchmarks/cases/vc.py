import numpy as np
from scipy.optimize import linprog

import cisim
from tests.benchmarks.case import Case


def prepare():
    X = np.random.default_rng(0).normal(size=(8, 2))
    rows = np.column_stack([np.ones(8), X])

    def theirs():
        # Like ours, it solves one of each pair of opposite labellings.
        signs = 2 * (np.arange(128)[:, None] >> np.arange(8) & 1) - 1
        return 2 * sum(
            linprog(np.zeros(3), -y[:, None] * rows, -np.ones(8), bounds=(None, None)).success for y in signs
        )

    def ours():
        return cisim.start("vc-dimension", cisim.Dataset(X)).finish().metrics["realised"]

    assert ours() == theirs()
    return ours, theirs


CASES = [Case("shattering, 8 points by half-planes", "scipy linprog", 2, prepare)]
