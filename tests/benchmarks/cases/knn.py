import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import cisim
from cisim.data.catalogue import named_data
from tests.benchmarks.case import Case


def prepare():
    data = named_data("moons:size=2000,noise=0.25")
    grid = np.dstack(np.meshgrid(*np.linspace(*data.extent, 256).T)).reshape(-1, 2)

    def ours():
        # A new dataset each time, so that building the tree is timed on both sides.
        return cisim.start("knn", cisim.Dataset(data.X, data.codes), k=5, test_fraction=0).finish().predict(grid)

    def theirs():
        return KNeighborsClassifier(5).fit(data.X, data.codes).predict(grid)

    np.testing.assert_array_equal(ours(), theirs())
    return ours, theirs


CASES = [Case("kNN, 256 × 256 map of 2,000 points", "scikit-learn", 2, prepare)]
