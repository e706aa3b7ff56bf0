import numpy as np
from artlib.optimized.backends.cpp.FuzzyART import FuzzyART

import cisim
from tests.benchmarks.case import Case


def prepare():
    X = np.random.default_rng(0).uniform(size=(100_000, 2))
    settings = {"vigilance": 0.8, "epochs": 1, "order": "fixed", "scaling": "none"}

    def ours():
        return cisim.start("fuzzy-art", cisim.Dataset(X), **settings).finish().variables["weights"]

    def theirs():
        return FuzzyART(rho=0.8, alpha=0.001, beta=1.0).fit(np.hstack([X, 1 - X])).W

    np.testing.assert_allclose(ours(), theirs(), atol=1e-12)
    return ours, theirs


CASES = [Case("Fuzzy ART, 100,000 points", "artlib, C++ back end", 2, prepare)]
