import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import cisim
from tests.pictures import every_picture
from tests.shared_data import shared

both_methods = pytest.mark.parametrize("method", ["gradient", "normal"])
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 2)) + np.array([0.5, -1])
Y = 1 + X[:, 0] * X[:, 1] - 2 * X[:, 0] + RANDOM.normal(0, 0.3, 60)


def fit(data, **values):
    return cisim.start(
        "linear-regression", cisim.Dataset(*data) if isinstance(data, tuple) else data, **values
    ).finish()


def theta_of(peer):
    return np.append(peer.intercept_, peer.coef_)


def test_the_course_file():
    path = shared("tables", "ex1data1.txt")
    run = fit(path, scaling="none", rate=0.01, epochs=1500)
    assert run.variables["theta"] == pytest.approx([-3.6303, 1.1664], abs=5e-5)
    for run in (fit(path, method="normal"), fit(path)):
        assert run.variables["theta"] == pytest.approx([-3.8958, 1.1930], abs=5e-5)


@both_methods
@pytest.mark.parametrize("name", ["ENB2012_data.xlsx", "Consumo_cerveja.csv", "winequality-red.csv", "faithful.dat"])
def test_defaults_agree_with_scikit_learn_on_real_files(name, method):
    run = fit(shared("tables", name), method=method)
    rows, theta = run.data.X, run.variables["theta"]
    expected = make_pipeline(StandardScaler(), LinearRegression()).fit(rows, run.data.y).predict(rows)
    assert run.stop_reason in ("converged", "solved")
    assert run.predict(rows) == pytest.approx(expected, rel=1e-4)
    assert theta[0] + rows @ theta[1:] == pytest.approx(expected, rel=1e-4)


@both_methods
@pytest.mark.parametrize("scaling", ["standard", "minmax"])
@pytest.mark.parametrize("units", [(1, 1), (1e12, 1e-12)])
def test_polynomial_theta_is_in_the_units_of_the_data(method, scaling, units):
    def terms(a, b):
        return np.column_stack([a, b, a**2, b**2, a * b, a**3, b**3, a**2 * b, a * b**2])

    expected = theta_of(LinearRegression().fit(terms(*X.T), Y))
    theta = fit((X * units, Y), degree=3, method=method, scaling=scaling, epochs=10**6).variables["theta"]
    assert theta * np.append(1, terms(*units)) == pytest.approx(expected, abs=1e-3 if method == "gradient" else 1e-9)


@both_methods
def test_the_penalty_is_ridge_on_the_scaled_coefficients(method):
    unscaled = fit((X, Y), l2=7, scaling="none", method=method)
    assert unscaled.variables["theta"] == pytest.approx(theta_of(Ridge(7).fit(X, Y)), abs=1e-5)
    peer = make_pipeline(StandardScaler(), PolynomialFeatures(2), StandardScaler(), Ridge(7)).fit(X, Y)
    assert fit((X, Y), l2=7, degree=2, method=method).predict(X) == pytest.approx(peer.predict(X), abs=1e-5)


def test_cost_and_gradient_match_the_definition():
    def cost(theta):
        return (np.sum((theta[0] + X @ theta[1:] - Y) ** 2) + 3 * theta[1:] @ theta[1:]) / 120

    theta = np.array([0.3, -1, 2])
    run = cisim.start("linear-regression", cisim.Dataset(X, Y), theta=theta, l2=3, scaling="none")
    assert run.metrics["cost"] == pytest.approx(cost(theta))
    assert run.variables["gradient"] == pytest.approx(approx_fprime(theta, cost), abs=1e-5)


def test_test_rows_are_scored_but_not_fitted():
    run = fit((X, Y), test_fraction=0.25, method="normal")
    test = run.engine.algorithm.held_out
    errors = LinearRegression().fit(X[~test], Y[~test]).predict(X[test]) - Y[test]
    assert run.metrics["test_rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))


@both_methods
@pytest.mark.parametrize("degree", [1, 2])
def test_constant_and_repeated_columns_change_no_prediction(method, degree):
    wide = np.column_stack([X, np.full(60, 1e12 + 0.1), X[:, 0]])
    run = fit((wide, Y), method=method, degree=degree)
    assert run.predict(wide) == pytest.approx(fit((X, Y), method="normal", degree=degree).predict(X), abs=1e-4)
    assert run.variables["theta"][3] == 0 and "singular" in run.explain()


@pytest.mark.parametrize(
    ("values", "stop", "said"),
    [
        ({"rate": 100}, "diverged", "smaller rate"),
        ({"rate": 1e30}, "diverged", "smaller rate"),
        ({"rate": 1e-20}, "stalled", "above its minimum"),
        ({"rate": 2, "epochs": 9}, "epochs", "too large"),
    ],
)
def test_a_wrong_rate_is_never_called_converged(values, stop, said):
    run = fit("line", **values)
    assert run.stop_reason == stop and said in run.explain()
    assert np.isfinite(list(run.metrics.values())).all() and every_picture(run.experiment)


def test_an_exact_fit_converges():
    run = fit((X, 3 + X @ [2, -1]))
    assert run.stop_reason == "converged" and run.variables["theta"] == pytest.approx([3, 2, -1])


def test_too_many_terms_are_refused():
    with pytest.raises(cisim.Problem, match="limits"):
        fit("digits", degree=9)


@both_methods
def test_an_edit_after_the_end_refits(method):
    run = fit((X, Y), method=method, degree=2).change(cisim.Dataset(X[:40], Y[:40])).finish()
    expected = fit((X[:40], Y[:40]), method="normal", degree=2).variables["theta"]
    assert run.variables["theta"] == pytest.approx(expected, abs=1e-5)


def test_the_lesson_on_five_houses():
    errors = []
    for degree in (1, 2, 4):
        run = cisim.load("linear-regression-houses").change(degree=degree).finish()
        assert run.variables["theta"] == pytest.approx(np.polyfit(run.data.X[:, 0], run.data.y, degree)[::-1])
        errors.append(run.metrics["rmse"])
    assert errors[0] > errors[1] > 1e-9 > errors[2] and run.predict([165])[0] > 230


def test_the_lesson_on_scaling():
    slow = cisim.load("linear-regression-scaling").finish()
    fast = cisim.load("linear-regression-scaling").change(scaling="standard").finish()
    assert slow.position > 1500 and fast.position < 100
    assert slow.variables["theta"] == pytest.approx(fast.variables["theta"], abs=1e-5)


def test_the_lesson_by_hand():
    run = cisim.load("linear-regression-by-hand")
    assert run.metrics["cost"] == pytest.approx(62 / 6)
    assert run.step().variables["theta"] == pytest.approx([0.4, 29 / 30])
    assert "θ ← θ − α·g = (0, 0) − 0.1·(−4, −9.667)" in run.explain()
    assert run.finish().variables["theta"] == pytest.approx([-1, 2.5], abs=1e-5)
