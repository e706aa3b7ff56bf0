import numpy as np
import pytest
from scipy import special

from cisim.maths.activations import ACTIVATIONS, softmax

KNOWN = {
    "logistic": special.expit,
    "tanh": np.tanh,
    "linear": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "leaky": lambda z: np.where(z > 0, z, 0.01 * z),
    "prelu": lambda z: np.where(z > 0, z, 0.25 * z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(np.minimum(z, 0))),
}


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_values_are_right_to_the_last_digits(name):
    sizes = np.concatenate([np.logspace(-300, 300, 601), np.linspace(0, 40, 4001)])
    z = np.concatenate([sizes, -sizes])
    np.testing.assert_allclose(ACTIVATIONS[name](z), KNOWN[name](z), rtol=2e-15, atol=1e-303)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_derivatives_match_finite_differences(name):
    z = np.linspace(-4, 4, 100)
    slopes = (KNOWN[name](z + 1e-6) - KNOWN[name](z - 1e-6)) / 2e-6
    np.testing.assert_allclose(ACTIVATIONS[name].derivative(z), slopes, atol=1e-8)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_nan_is_not_hidden(name):
    assert np.isnan(ACTIVATIONS[name]([np.nan] * 20)).all()


def test_softmax_takes_huge_sums():
    z = np.array([[1.0, 2, 3], [1e200, -1e200, 0], [-900, -901, -902]])
    o = np.empty(9)
    softmax(z.ravel(), o, 3)
    np.testing.assert_allclose(o.reshape(3, 3), special.softmax(z, axis=1), rtol=1e-14, atol=1e-300)
