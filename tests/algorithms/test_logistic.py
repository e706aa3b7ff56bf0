import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.preprocessing import StandardScaler

import cisim
from tests.pictures import every_picture
from tests.shared_data import shared

both_methods = pytest.mark.parametrize("method", ["gradient", "newton"])
two_and_more = pytest.mark.parametrize("classes", [2, 4])


def problem(classes):
    random = np.random.default_rng(classes)
    X = random.normal(size=(150, 2)) + np.array([1, -0.5])
    return X, (X @ random.normal(size=(2, classes)) + random.normal(0, 2, (150, classes))).argmax(axis=1)


def start(data, **values):
    return cisim.start("logistic-regression", cisim.Dataset(*data) if isinstance(data, tuple) else data, **values)


def chances(theta, X):
    z = theta[..., 0] + X @ theta[..., 1:].T
    return np.column_stack([expit(-z), expit(z)]) if theta.ndim == 1 else softmax(z, axis=1)


def peer(X, y, C):
    return LogisticRegression(C=C, tol=1e-10, max_iter=5000, solver="newton-cg").fit(X, y)


@pytest.mark.parametrize("values", [{}, {"rate": 1}, {"method": "newton", "scaling": "none"}])
def test_the_course_file(values):
    run = start(shared("tables", "ex2data1.txt"), **values).finish()
    assert (run.metrics["cost"], run.metrics["accuracy"]) == pytest.approx((0.2035, 0.89), abs=5e-5)
    assert run.variables["theta"] == pytest.approx([-25.161, 0.20623, 0.20147], rel=1e-3)


@pytest.mark.parametrize(
    ("name", "l2"), [("diabetes.arff", 0), ("jain.txt", 0), ("iris.data", 1), ("wine.data", 1), ("penguins.csv", 1)]
)
def test_defaults_agree_with_scikit_learn_on_real_files(name, l2):
    run = start(shared("tables", name), l2=l2).finish()
    Z = StandardScaler().fit_transform(run.data.X)
    expected = peer(Z, run.data.codes, 1 / (l2 or 1e-12)).predict_proba(Z)
    assert run.stop_reason == "converged"
    assert chances(run.variables["theta"], run.data.X) == pytest.approx(expected, abs=1e-3)


@both_methods
@two_and_more
def test_unscaled_it_is_scikit_learns_penalty(method, classes):
    X, y = problem(classes)
    run, other = start((X, y), l2=4, scaling="none", method=method).finish(), peer(X, y, 0.25)
    assert run.variables["theta"] == pytest.approx(np.c_[other.intercept_, other.coef_].squeeze(), abs=1e-4)
    assert (run.predict(X) == other.predict(X)).all()
    assert (np.diff(run.curves["cost"]) <= 0).all()


@both_methods
def test_polynomial_theta_is_in_the_units_of_the_data(method):
    def terms(a, b):
        return np.column_stack([a, b, a**2, b**2, a * b])

    (X, y), units = problem(2), (1e12, 1e-9)
    theta, other = (
        start((X * units, y), degree=2, method=method).finish().variables["theta"],
        peer(terms(*X.T), y, 1e12),
    )
    assert theta * np.append(1, terms(*units)) == pytest.approx(np.append(other.intercept_, other.coef_), abs=1e-4)


@two_and_more
def test_cost_gradient_and_a_typed_rate_match_the_definition(classes):
    X, y = problem(classes)
    theta = np.random.default_rng(1).normal(size=3 if classes == 2 else (classes, 3))

    def cost(flat):
        return log_loss(y, chances(flat.reshape(theta.shape), X)) + 2 * (flat.reshape(-1, 3)[:, 1:] ** 2).sum() / 300

    run = start((X, y), theta=theta.ravel(), l2=2, scaling="none", rate=0.3)
    gradient = approx_fprime(theta.ravel(), cost).reshape(theta.shape)
    assert run.metrics["cost"] == pytest.approx(cost(theta.ravel()))
    assert run.variables["gradient"] == pytest.approx(gradient, abs=1e-5)
    assert run.step().variables["theta"] == pytest.approx(theta - 0.3 * gradient, abs=1e-5)


@pytest.mark.parametrize("scaling", ["none", "standard"])
def test_the_circle_of_radius_2(scaling):
    run = cisim.load("logistic-regression-circle").change(scaling=scaling)
    ring = np.column_stack([np.cos(np.arange(20)), np.sin(np.arange(20))])
    assert run.variables["theta"] == pytest.approx([-4, 0, 0, 1, 1, 0], abs=1e-12)
    assert set(run.predict(1.999 * ring)) == {"inside"} and set(run.predict(2.001 * ring)) == {"outside"}
    assert run.change(theta=[-9, 0, 0, 1, 1, 0]).finish().metrics["accuracy"] == 1


def test_the_threshold_and_the_band_decide():
    run = start(([[-1], [1]], ["no", "yes"]), theta=[0, 1], scaling="none")
    h = np.array([0.1, 0.3, 0.6, 0.9])
    rows = np.log(h / (1 - h))[:, None]
    assert run.predict(rows).tolist() == ["no", "no", "yes", "yes"]
    assert run.change(threshold=0.25).predict(rows).tolist() == ["no", "yes", "yes", "yes"]
    assert run.change(reject=[0.2, 0.8]).predict(rows).tolist() == ["no", "undecided", "undecided", "yes"]
    with pytest.raises(cisim.Problem, match="lower first"):
        run.change(reject=[0.8, 0.2])


def test_the_lessons_on_rejecting_and_softmax():
    run = cisim.load("logistic-regression-reject").finish()
    assert run.metrics["decided_accuracy"] > run.change(reject=None).metrics["accuracy"]
    assert run.stop_reason == "converged"
    assert cisim.load("logistic-regression-softmax").finish().metrics["accuracy"] == pytest.approx(146 / 150)


@two_and_more
@pytest.mark.parametrize("rate", [100, 1e30])
def test_a_rate_that_is_too_large_is_named(classes, rate):
    run = start(problem(classes), rate=rate, epochs=50, reject=[0.2, 0.8]).finish()
    assert run.engine.notices[0].fix == {"rate": None}
    assert np.isfinite(list(run.metrics.values())).all() and every_picture(run.experiment)


@both_methods
def test_separable_classes_are_named(method):
    run = start("and", method=method).finish()
    assert run.metrics["accuracy"] == 1 and "separable" in run.explain()


@pytest.mark.parametrize("change", [lambda X: X * 1e-12, lambda X: X + 1e12, lambda X: X * 1e90])
def test_awkward_unscaled_units_never_pass_for_convergence(change):
    X, y = problem(2)
    run, best = start((change(X), y), scaling="none", epochs=100).finish(), start((X, y)).finish().metrics["cost"]
    assert run.stop_reason != "converged" or run.metrics["cost"] == pytest.approx(best)
    assert every_picture(run.experiment)


def test_symmetric_data_is_explained_with_zeros_and_no_rounding_error():
    told = cisim.load("logistic-regression-circle").step(2).explain()
    assert "+ 0·x₁ + 0·x₂" in told
    assert "e−" not in told


def test_a_tiny_coefficient_of_a_huge_feature_is_still_shown():
    data = cisim.Dataset([[-1e15], [1e15]], [0, 1])
    assert "1e−15·x" in cisim.start("logistic-regression", data, scaling="none", theta=[1, 1e-15]).explain()
