import pytest

from cisim.algorithms.registry import find
from cisim.core.params import specs
from cisim.ui.fields import read_value


@pytest.mark.parametrize(
    ("id", "name", "typed", "value"),
    [
        ("perceptron", "epochs", "10.000", 10_000),
        ("perceptron", "weights", "1,2,3", [1, 2, 3]),
        ("perceptron", "weights", "(0.5, −1, 2e-1)", [0.5, -1, 0.2]),
        ("perceptron", "weights", "0,5 -1,5 2", [0.5, -1.5, 2]),
        ("perceptron", "weights", "0,5; -1,5; 2", [0.5, -1.5, 2]),
        ("perceptron", "weights", "", None),
        ("perceptron", "positive", "1", "1"),
        ("kmeans", "centroids", "1,2; 3,4", [[1, 2], [3, 4]]),
        ("kmeans", "centroids", "(1, 2), (3.5, 4)", [[1, 2], [3.5, 4]]),
        ("kmeans", "centroids", "[[1, 2]]", [[1, 2]]),
        ("mlp", "hidden", "8, 4", [8, 4]),
        ("ga-function", "function", "max(x, 1)", "max(x, 1)"),
    ],
)
def test_values_are_read_as_people_type_them(id, name, typed, value):
    assert read_value(typed, specs(find(id).Parameters)[name]) == value
