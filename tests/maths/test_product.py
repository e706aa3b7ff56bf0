import itertools

import numpy as np
import pytest

from cisim.maths.product import multiply


@pytest.mark.parametrize("layout", ["C", "F"])
def test_every_shape_of_edge_matches_numpy_and_stays_in_bounds(layout):
    random = np.random.default_rng(0)
    for rows, depth, columns in itertools.product(range(1, 10), (1, 2, 7), range(1, 25)):
        A, B = random.normal(size=(rows, depth)).copy(layout), random.normal(size=(depth, columns))
        framed = np.full((rows + 2, columns), 7.0)
        multiply(A, B, framed[1:-1])
        np.testing.assert_allclose(framed[1:-1], A @ B, atol=1e-14)
        assert (framed[[0, -1]] == 7).all()
