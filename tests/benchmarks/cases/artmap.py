import numpy as np
from artlib.optimized.backends.cpp.FuzzyARTMAP import FuzzyARTMAP

import cisim
from tests.benchmarks.case import Case

DELTA = 1e-10  # artlib's default. No sample is rejected at it, so both sides learn the same weights.


def prepare():
    X = np.random.default_rng(0).uniform(size=(100_000, 2))
    y = (((X - 0.5) ** 2).sum(axis=1) > 0.5 / np.pi).astype(int)
    settings = {"epochs": 1, "order": "fixed", "scaling": "none", "test_fraction": 0, "delta": DELTA}

    def ours():
        return cisim.start("fuzzy-artmap", cisim.Dataset(X, y), **settings).finish().variables["weights"]

    def theirs():
        return FuzzyARTMAP(rho=0.0, alpha=0.001, beta=1.0).fit(np.hstack([X, 1 - X]), y, epsilon=DELTA).module_a.W

    np.testing.assert_allclose(ours(), theirs(), atol=1e-12)
    return ours, theirs


CASES = [Case("Fuzzy ARTMAP, 100,000 points", "artlib, C++ back end", 10, prepare)]
