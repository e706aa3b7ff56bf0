import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cisim.errors import Problem
from cisim.maths.formula import Constraints, Formula

x, y = 0.7, -1.3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x sin(10πx) + 1", x * math.sin(10 * math.pi * x) + 1),
        ("x*sin(10*pi*x)+1", x * math.sin(10 * math.pi * x) + 1),
        ("x² − y³ + 2x sin y", x**2 - y**3 + 2 * x * math.sin(y)),
        ("f(x, y) = xy + xsiny", x * y + x * math.sin(y)),
        ("2^3", 8),
        ("2^3^2", 512),
        ("2**-1", 0.5),
        ("-x^2", -(x**2)),
        ("x⁻²", x**-2),
        ("1/2x", x / 2),
        ("sin 2x cos y", math.sin(2 * x) * math.cos(y)),
        ("sin x²", math.sin(x**2)),
        ("sin²x + cos(x)^2", 1),
        ("(x + 1)(x − 1)", x**2 - 1),
        ("3|y| + ||y| − 2|", 4.6),
        ("√2x", math.sqrt(2) * x),
        ("2e^x + 1e-3", 2 * math.exp(x) + 0.001),
        ("max(x, y, 0.9) · min(x, y)", 0.9 * y),
        ("ln x + log10(100) + log₂ 8 + SIN(0)", math.log(x) + 5),
    ],
)
def test_reads_mathematics_as_it_is_written(text, expected):
    assert Formula(text, ["x", "y"])(np.array([[x, y]] * 2)) == pytest.approx([expected] * 2)


def test_finds_its_variables_in_natural_order():
    assert Formula("y − x").variables == ("x", "y")
    formula = Formula("x10 − x₂ / x_1")
    assert formula.variables == ("x1", "x2", "x10")
    assert formula(np.array([[2.0, 6, 10]])) == [7]


def test_given_variables_may_be_words():
    assert Formula("2 lambda + speed", ["speed", "lambda"])(np.array([[1.0, 3]])) == [7]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", ["1/(x − x)", "sqrt(−x)", "9^9^9^9", "ln 0", "(−8)^0.5"])
def test_undefined_values_come_back_quietly(text):
    assert not np.isfinite(Formula(text, ["x"])(np.ones((1, 1)))).any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("sin(x", r"\) is missing"),
        ("x)", "no \\( to match"),
        ("x +", "ends"),
        ("sine(x", "missing"),
        ("sqr(x)", "Did you mean 'sqrt'"),
        ("0,5x", "Decimals take a point"),
        ("2 3", "sign is missing"),
        ("sin(x, y)", "one argument"),
        ("x < 1", "comparison"),
        ("sin⁻¹ x", "two things"),
        ("1e999", "too large"),
        ("x.real", "no name"),
        ("__import__('os')", "no name"),
        ("x; y", "';'"),
        ("(" * 100 + "x" + ")" * 100, "nested"),
        ("-" * 900 + "x", "nested"),
        ("x+" * 400 + "x", "operations"),
        ("x" * 2000, "longer"),
    ],
)
def test_bad_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(Problem, match=cause):
        Formula(text)


PIECES = [*"xye12.,+-*/^()|²⁻π√≤=; _é½٣'", "sin", "max", "x1", "1e3"]


@settings(max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=8))
def test_any_text_gives_values_or_a_problem(text):
    with suppress(Problem):
        formula = Formula(text)
        assert formula(np.ones((3, len(formula.variables)))).shape == (3,)
    with suppress(Problem):
        assert Constraints(text, ["x", "y"]).violation(np.ones((3, 2))).shape == (3,)


def test_chained_constraints_measure_the_miss():
    band = Constraints("1 ≤ x³ − cos y + y² ≤ 5", ["x", "y"])
    points = np.array([[0.0, 0], [1.5, 0], [2, 0]])  # The middle is −1, 2.375 and 7.
    assert band.violation(points) == pytest.approx([2, 0, 2])
    assert band.excess(points) == pytest.approx([2, -1.375, 2])


def test_several_constraints_add_up():
    both = Constraints("x >= 1; y < 0 and x + y = 1", ["x", "y"])
    assert both.violation(np.array([[2.0, -1], [0, 3]])) == pytest.approx([0, 1 + 3 + 1.999])


@pytest.mark.parametrize(("text", "cause"), [("x + 1", "needs ≤"), ("z < 1", "no name 'z'"), ("x < 0,5", "point")])
def test_bad_constraints_are_refused(text, cause):
    with pytest.raises(Problem, match=cause):
        Constraints(text, ["x", "y"])
