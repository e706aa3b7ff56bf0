import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge

import cisim
from tests.shared_data import shared

BASES = {
    "gaussian": lambda r, s: np.exp(-(r**2) / (2 * s**2)),
    "multiquadric": lambda r, s: np.sqrt(r**2 + s**2),
    "inverse": lambda r, s: 1 / np.sqrt(r**2 + s**2),
}
RANDOM = np.random.default_rng(0)
X, PROBES = RANDOM.uniform(-2, 2, (40, 3)), RANDOM.uniform(-2, 2, (25, 3))
Y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2]


def start(X=X, y=Y, **values):
    return cisim.start("rbf", cisim.Dataset(X, y), **{"scaling": "none", "test_fraction": 0} | values)


def test_xor_maps_to_the_course_table():
    run = cisim.load("rbf-xor").finish()
    assert run.data.X.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    expected = [[0.1353, 1], [0.3679, 0.3679], [0.3679, 0.3679], [1, 0.1353]]
    assert run.variables["hidden"] == pytest.approx(np.array(expected), abs=5e-5)
    assert run.predict(run.data.X).tolist() == [0, 1, 1, 0]
    assert [*run.variables["weights"], *run.variables["bias"]] == pytest.approx([-2.5027, -2.5027, 2.8413], abs=1e-4)
    assert "exp(−2 / (2·0.7071²)) = 0.1353" in run.seek(2).explain()


@pytest.mark.filterwarnings("ignore:`degree`")
@pytest.mark.parametrize("basis", BASES)
def test_interpolation_agrees_with_scipy(basis):
    run = cisim.start("rbf", cisim.Dataset(X, Y), placement="all", basis=basis, sigma=0.8, scaling="none").finish()
    kernel, epsilon = basis.replace("inverse", "inverse_multiquadric"), 1 / 0.8 / (2**0.5 if basis == "gaussian" else 1)
    peer = RBFInterpolator(X, Y, kernel=kernel, epsilon=epsilon, degree=-1)
    assert run.predict(PROBES) == pytest.approx(peer(PROBES), abs=1e-9)
    assert run.predict(X) == pytest.approx(Y, abs=1e-9)


@pytest.mark.parametrize("l2", [0, 0.3])
def test_each_stage_agrees_with_scikit_learn(l2):
    run = start(placement="k-means", centres=X[:5], l2=l2).finish()
    centres = KMeans(5, init=X[:5], n_init=1, tol=0).fit(X).cluster_centers_
    sigma = pdist(centres).max() / np.sqrt(10)
    peer = Ridge(l2).fit(BASES["gaussian"](cdist(X, centres), sigma), Y)
    assert run.variables["centres"] == pytest.approx(centres)
    assert run.metrics["sigma"] == pytest.approx(sigma)
    assert [*run.variables["weights"], *run.variables["bias"]] == pytest.approx([*peer.coef_, peer.intercept_])


def test_k_means_plus_plus_spreads_its_centres():
    clumps = np.repeat([0.0, 100, 200, 300], 20) + np.tile(np.linspace(0, 1, 20), 4)
    for seed in range(5):
        assert sorted(start(clumps, clumps, k=4, seed=seed).variables["centres"][:, 0] // 100) == [0, 1, 2, 3]


@pytest.mark.parametrize("basis", BASES)
def test_gradients_agree_with_finite_differences(basis):
    targets = np.column_stack([Y, X[:, 0]])
    run = start(y=targets, placement="gradient", method="gradient", k=3, basis=basis, sigma=0.9, l2=0.5).step(8)
    before = run.engine.state.copy()
    after = run.step().engine.state

    def error():
        o = before.weights[0] + BASES[basis](cdist(X, before.centres), 0.9) @ before.weights[1:]
        return (((o - targets) ** 2).sum() + 0.5 * (before.weights[1:] ** 2).sum()) / (2 * len(X))

    assert before.error == pytest.approx(error())
    for values, gradient in ((before.weights, after.weight_gradient), (before.centres, after.centre_gradient)):
        for index in np.ndindex(values.shape):
            values[index] += 1e-6
            above = error()
            values[index] -= 2e-6
            assert gradient[index] == pytest.approx((above - error()) / 2e-6, abs=1e-7)
            values[index] += 1e-6


def test_descent_reaches_the_solved_weights():
    settings = {"centres": X[:3], "sigma": 1.0, "l2": 0.2}
    descended, solved = start(method="gradient", epochs=1200, **settings).finish(), start(**settings).finish()
    assert descended.predict(PROBES) == pytest.approx(solved.predict(PROBES), abs=1e-5)


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("method", ["gradient", "pseudo-inverse"])
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_moving_centres_never_raise_the_error(basis, method, unit):
    run = start(X * unit, Y * unit, placement="gradient", method=method, basis=basis, epochs=30).finish()
    errors = run.curves["rmse"]
    assert run.stop_reason == "epochs" and (np.diff(errors) <= 1e-12 * unit).all()
    assert method == "gradient" or errors[-1] < 0.8 * errors[0]


def test_a_rate_of_100_diverges_and_the_offered_rate_does_not():
    run = start(method="gradient", rate=100).finish()
    assert run.stop_reason == "diverged" and np.isfinite(list(run.metrics.values())).all()
    assert run.change(**run.engine.notices[0].fix).finish().stop_reason == "epochs"


def test_one_centre_gets_a_width_from_the_data():
    run = cisim.start("rbf", "circles", k=1).finish()
    assert run.metrics["accuracy"] > 0.95 and "no d_max" in run.seek(run.position - 2).explain()


def test_k_is_lowered_to_the_distinct_points():
    run = cisim.start("rbf", "xor").finish()
    assert (run.metrics["k"], run.metrics["accuracy"]) == (4, 1) and "only 4 distinct" in run.explain()


def test_a_singular_matrix_is_named_and_the_ridge_mends_it():
    run = cisim.start("rbf", "sine", placement="all", sigma=2).finish()
    assert "singular" in run.engine.notices[0].text
    assert "singular" not in run.change(**run.engine.notices[0].fix).explain()


@pytest.mark.parametrize(
    "values",
    [{"placement": "all"}, {"k": 1000}, {"centres": [[1]]}, {"centres": [[1e300, 0]]}, {"centres": []}, {"sigma": 0}],
)
def test_impossible_settings_are_refused(values):
    with pytest.raises(cisim.Problem):
        cisim.start("rbf", "moons:size=5000", **values)


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("sigma", [1e-100, 1e110])
@pytest.mark.parametrize("method", ["gradient", "pseudo-inverse"])
def test_extreme_widths_stay_finite(basis, sigma, method):
    run = start(y=Y * 1e99, placement="gradient", basis=basis, sigma=sigma, method=method, epochs=3).finish()
    assert np.isfinite([*run.metrics.values(), *run.predict(PROBES * 1e99)]).all() and run.explain()


def test_edits_after_the_solve_refit_at_once_and_are_saved(tmp_path):
    run = start(placement="all", sigma=1.0).finish().change(cisim.Dataset(X[:30], Y[:30])).change(sigma=0.7)
    assert run.position == 3
    run.save(tmp_path / "run.cisim")
    expected = start(X[:30], Y[:30], placement="all", sigma=0.7).finish().predict(PROBES)
    assert cisim.load(tmp_path / "run.cisim").predict(PROBES) == pytest.approx(expected)


def test_typed_centres_stay_put_until_k_changes():
    run = start().change(centres=X[:2]).finish()
    assert run.variables["centres"].tolist() == X[:2].tolist()
    assert run.change(k=3).parameters["centres"] is None


@pytest.mark.parametrize(("name", "least"), [("iris.data", 0.9), ("wine.data", 0.9), ("diabetes.arff", 0.68)])
def test_defaults_learn_real_files(name, least):
    assert cisim.start("rbf", shared("tables", name)).finish().metrics["accuracy"] > least


def test_the_interpolation_lesson():
    run = cisim.load("rbf-interpolation").finish()
    assert run.metrics["rmse"] < 1e-12
    assert abs(run.change(sigma=0.1).predict([[1.7]])[0]) < 0.01
    assert run.change(sigma=1.5).metrics["rmse"] < 1e-8 and np.abs(run.variables["weights"]).max() > 100
    assert run.change(l2=0.1).metrics["rmse"] > 0.1 and np.abs(run.variables["weights"]).max() < 5


def test_the_moving_centres_lesson():
    run = cisim.load("rbf-moving-centres").finish()
    assert run.variables["centres"] == pytest.approx(np.array([[-1, 0], [1, 0]]) / np.sqrt(2), abs=0.15)
    assert run.metrics["rmse"] < run.change(placement="k-means").finish().metrics["rmse"] / 2


def test_exact_interpolation_is_explained_with_errors_of_zero():
    assert "E = Σe² / 2N = 0 / 20 = 0;  RMSE = 0" in cisim.load("rbf-interpolation").finish().explain()
