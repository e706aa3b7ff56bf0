import numpy as np
import pytest
import skfuzzy

from cisim.maths import membership

X = np.linspace(-2, 12, 141)


@pytest.mark.parametrize(
    ("shape", "parameters", "expected"),
    [
        ("triangle", (1, 4, 9), skfuzzy.trimf(X, [1, 4, 9])),
        ("triangle", (0, 0, 5), skfuzzy.trimf(X, [0, 0, 5])),
        ("triangle", (3, 10, 10), skfuzzy.trimf(X, [3, 10, 10])),
        ("trapezoid", (1, 2, 5, 9), skfuzzy.trapmf(X, [1, 2, 5, 9])),
        ("gaussian", (1.5, 5), skfuzzy.gaussmf(X, 5, 1.5)),
        ("bell", (2, 3, 6), skfuzzy.gbellmf(X, 2, 3, 6)),
        ("sigmoid", (-2, 4), skfuzzy.sigmf(X, 4, -2)),
    ],
)
def test_shapes_agree_with_scikit_fuzzy(shape, parameters, expected):
    assert membership.SHAPES[shape].grade(X, *parameters) == pytest.approx(expected, abs=1e-12)


def test_a_polylines_end_grades_hold_beyond_its_ends():
    assert membership.polyline(np.array([-40, 20, 99.0]), 10, 1, 16, 1, 21, 0) == pytest.approx([1, 0.2, 0])


def test_a_triangle_with_no_width_is_a_single_point():
    assert membership.triangle(np.array([1.9, 2, 2.1]), 2, 2, 2).tolist() == [0, 1, 0]


def test_extreme_values_give_grades_and_no_warning():
    far = np.array([-1e100, 1e100])
    assert membership.gaussian(far, 1e-300, 0).tolist() == [0, 0]
    assert membership.bell(far, 1e-12, 50, 0).tolist() == [0, 0]
    assert membership.sigmoid(far, 1e100, 0).tolist() == [0, 1]
    assert membership.triangle(far, 0, 1e-300, 2e-300).tolist() == [0, 0]


def test_an_outline_keeps_a_vertical_side_vertical():
    x = membership.outline("triangle", (3.33, 3.33, 7), 0, 10)
    assert np.trapezoid(membership.triangle(x, 3.33, 3.33, 7), x) == pytest.approx((7 - 3.33) / 2)
