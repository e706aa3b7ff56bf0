import itertools
import warnings

import numpy as np
import pytest
from scipy import special
from sklearn.neural_network import MLPClassifier, MLPRegressor

import cisim
from cisim.core.experiment import Change
from cisim.data.catalogue import named_data
from cisim.errors import Problem
from tests.shared_data import shared

pytestmark = pytest.mark.filterwarnings("error")

FUNCTIONS = {
    "logistic": special.expit,
    "tanh": np.tanh,
    "linear": lambda z: z,
    "relu": lambda z: np.maximum(z, 0),
    "leaky": lambda z: np.where(z > 0, z, 0.01 * z),
    "prelu": lambda z: np.where(z > 0, z, 0.25 * z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(z)),
    "softmax": lambda z: special.softmax(z, axis=1),
}
BY_HAND = {"scaling": "none", "test_fraction": 0, "order": "fixed"}


def start(data=None, seed=0, **parameters):
    return cisim.start("mlp", data, seed, **parameters)


def layers(weights, sizes):
    for inputs, neurons in itertools.pairwise(sizes):
        yield np.reshape(weights[: neurons * (inputs + 1)], (neurons, -1))
        weights = weights[neurons * (inputs + 1) :]


def outputs(weights, sizes, names, X):
    for matrix, name in zip(layers(weights, sizes), names, strict=True):
        X = FUNCTIONS[name](matrix[:, 0] + X @ matrix[:, 1:].T)
    return X


def assert_sound(run):
    assert np.isfinite(list(run.metrics.values())).all()
    assert all(np.isfinite(value).all() for value in run.variables.values())
    assert "undefined" not in run.explain()
    assert run.engine.algorithm.accepts(run.engine.state)
    assert len(run.predict(run.data.X)) == len(run.data)


@pytest.mark.parametrize("output", ["softmax", "linear", "logistic"])
@pytest.mark.parametrize("hidden", [*([name] * 2 for name in list(FUNCTIONS)[:-1]), ["relu", "tanh"]], ids="-".join)
def test_the_gradient_matches_finite_differences(hidden, output):
    random, sizes, l2 = np.random.default_rng(1), (3, 5, 4, 3), 0.3
    X, w = random.normal(size=(150, 3)), random.normal(0, 0.7, 59)  # More rows than one pass takes.
    y = np.arange(150) % 3 if output == "softmax" else random.uniform(size=(150, 3))

    def objective(w):
        o = outputs(w, sizes, [*hidden, output], X)
        error = -np.log(o[np.arange(150), y]) if output == "softmax" else 0.5 * ((y - o) ** 2).sum(axis=1)
        return error.mean() + l2 / 2 * sum((matrix[:, 1:] ** 2).sum() for matrix in layers(w, sizes))

    settings = {"activation": hidden, "output": output, "weights": w, "rate": 1, "l2": l2, "batch_size": None}
    run = start(cisim.Dataset(X, y), hidden=[5, 4], **settings, **BY_HAND)
    assert run.metrics["loss"] + run.metrics["penalty"] == pytest.approx(objective(w), rel=1e-12)
    slopes = [(objective(w + h) - objective(w - h)) / 2e-6 for h in 1e-6 * np.eye(59)]
    np.testing.assert_allclose(w - run.step().variables["weights"], slopes, atol=1e-7)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
@pytest.mark.parametrize("classes", [True, False])
def test_training_follows_scikit_learn(optimizer, classes):
    data = named_data("blobs:size=47" if classes else "hill:size=47")
    peer = (MLPClassifier if classes else MLPRegressor)(
        hidden_layer_sizes=(5,),
        activation="tanh",
        solver="adam" if optimizer == "adam" else "sgd",
        momentum=0.9 * (optimizer == "momentum"),
        nesterovs_momentum=False,
        alpha=0,
        batch_size=10,
        learning_rate_init=0.01,
        shuffle=False,
        random_state=0,
        warm_start=True,
        max_iter=1,
    )

    def fit():
        with warnings.catch_warnings(action="ignore"):
            peer.fit(data.X, data.y)
        return np.concatenate([np.vstack([b, W]).T.ravel() for b, W in zip(peer.intercepts_, peer.coefs_, strict=True)])

    run = start(data, hidden=[5], weights=fit(), optimizer=optimizer, rate=0.01, epochs=5, **BY_HAND).finish()
    peer.max_iter = 5
    np.testing.assert_allclose(run.variables["weights"], fit(), atol=1e-4 if optimizer == "adam" else 1e-12)


def test_mazurs_example():
    run = cisim.load("mlp-mazur")
    assert run.metrics["loss"] == pytest.approx(0.298371109, abs=1e-9)
    run.step()
    np.testing.assert_allclose(run.variables["W2"][0], [0.35891648, 0.408666186], atol=1e-9)
    assert run.metrics["loss"] == pytest.approx(0.280471447, abs=1e-9)
    assert "0.45 − 0.5·0.08267 = 0.408666" in run.explain()
    np.testing.assert_allclose(run.finish().predict([0.05, 0.1]), [[0.01, 0.99]], atol=0.005)


def test_xor_lesson():
    run = cisim.load("mlp-xor").finish()
    assert run.stop_reason == "threshold"
    assert run.curves["loss"][-1] < 0.005 <= run.curves["loss"][-2]
    assert run.predict([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [0, 1, 1, 0]
    assert start("xor", 0, **run.parameters).finish().metrics["accuracy"] < 1
    assert run.change(activation="linear").finish().metrics["accuracy"] < 1
    assert "straight" in run.explain()


def test_spirals_lesson():
    run = cisim.load("mlp-spirals").finish()
    assert run.metrics["test_accuracy"] > 0.95
    assert run.change(hidden=[3]).finish().metrics["accuracy"] < 0.85


def test_symmetry_lesson():
    run = cisim.load("mlp-symmetry").finish()
    assert (run.variables["W1"] == run.variables["W1"][0]).all()
    assert run.metrics["accuracy"] < 0.8
    assert run.change(**run.engine.notices[0].fix).finish().metrics["accuracy"] > 0.97


def test_early_stopping_lesson():
    run = cisim.load("mlp-early-stopping").finish()
    curves, best = run.curves, int(run.metrics["best_epoch"])
    assert run.stop_reason == "validation"
    assert best == curves["validation_loss"].argmin() == run.metrics["epochs"] - 100
    assert curves["loss"][-1] < curves["loss"][best]
    assert run.metrics["validation_loss"] == curves["validation_loss"][best]
    assert run.change(patience=150).finish().metrics["epochs"] >= best + 150


def test_test_rows_play_no_part_in_training_or_stopping():
    run = start("moons", validation_fraction=0.3, epochs=30).finish()
    model, X = run.engine.algorithm, run.data.X.copy()
    assert sorted([*model.fitted, *model.validation, *model.test]) == list(range(200))
    X[model.test] *= 1000
    other = start(cisim.Dataset(X, run.data.y), validation_fraction=0.3, epochs=30).finish()
    np.testing.assert_array_equal(other.variables["weights"], run.variables["weights"])


@pytest.mark.parametrize(
    ("init", "deviation"), [("glorot", (2 / 264) ** 0.5), ("he", (2 / 64) ** 0.5), ("small", 0.058)]
)
def test_random_starts(init, deviation):
    W = start("digits", hidden=200, init=init, scaling="none").variables["W1"]
    assert W.std() == pytest.approx(deviation, rel=0.03)


@pytest.mark.parametrize("name", ["iris", "wine", "circles", "xor", "iris.data", "wine.data", "penguins.csv"])
def test_defaults_classify_well(name):
    metrics = start(shared("tables", name) if "." in name else name).finish().metrics
    assert metrics["accuracy"] >= 0.96
    assert metrics.get("test_accuracy", 1) >= 0.9


@pytest.mark.parametrize("output", ["auto", "logistic"])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e12, 0), (1e-12, 1e-12), (1e5, 3e5), (1, 1e12)])
def test_regression_works_in_any_units(unit, offset, output):
    data = named_data("parabola")
    X, y = data.X * unit + offset, data.y * unit + offset
    tuning = {} if output == "auto" else {"output": output, "optimizer": "adam", "rate": 0.01}
    run = start(cisim.Dataset(X, y), task="regression", test_fraction=0, **tuning).finish()
    rmse = np.sqrt(np.mean((run.predict(X) - y) ** 2))
    assert run.metrics["rmse"] == pytest.approx(rmse, rel=1e-3)
    assert rmse < 0.3 * y.std()


def test_variables_are_in_the_datas_own_units_and_can_be_typed_back():
    run = start("diabetes", epochs=3).finish()
    weights, X = run.variables["weights"], run.data.X
    np.testing.assert_allclose(outputs(weights, (10, 6, 6, 1), ["tanh", "tanh", "linear"], X)[:, 0], run.predict(X))
    np.testing.assert_allclose(start("diabetes", weights=weights).predict(X), run.predict(X))


def test_the_chosen_task_is_told_and_can_be_overridden():
    data = cisim.Dataset(np.arange(20), np.arange(20) // 5)
    assert "classification" in start(data).explain()
    assert "regression" in start(data, task="regression").explain()


def test_phases_go_forward_and_back_layer_by_layer():
    run = start().step()
    assert [moment.phase.name for moment in run.engine.moments()] == [
        "Forward to layer 1",
        "Forward to layer 2",
        "Forward to the output",
        "Find the output δ",
        "Backward to layer 2",
        "Backward to layer 1",
        "Update weights",
    ]


@pytest.mark.parametrize("settings", [{"optimizer": "adam", "validation_fraction": 0.2}, {"batch_size": 150}])
def test_single_steps_equal_one_run(settings):
    model = start("moons", rate=0.01, **settings).engine.algorithm
    stepped, ran = model.start(), model.start()
    for _ in range(40):
        model.advance(stepped, 1)
    model.advance(ran, 40)
    np.testing.assert_equal(vars(stepped), vars(ran))


@pytest.mark.parametrize("output", ["softmax", "logistic", "linear"])
def test_new_rows_and_a_new_class_keep_what_was_learnt(output):
    run = start("two-blobs", output=output).finish()
    probes = np.random.default_rng(0).uniform(-2, 6, (300, 2))
    answers, position = run.predict(probes), run.position
    rows = np.random.default_rng(1).normal((9, 9), 0.5, (30, 2))
    run.experiment = run.experiment.changed(Change(rows=lambda data: data.with_rows(rows, ["C"] * 30)))
    assert (run.position, run.stop_reason, len(run.variables["W3"])) == (position, None, 3)
    np.testing.assert_array_equal(run.predict(probes), answers)
    assert "diverged" not in run.step().explain()
    assert run.finish().metrics["epochs"] == 400
    assert set(run.predict(rows)) == {"C"}


def test_new_rows_keep_the_fitted_curve():
    run = start("sine").step(333)
    before = run.predict(run.data.X)
    run.change(run.data.with_rows([[20.0], [30.0]], [50.5, 70.5]))
    assert run.position == 333
    np.testing.assert_allclose(run.predict(run.data.X[:100]), before, atol=1e-9)


def test_the_optimizer_and_batch_can_change_in_mid_run():
    run = start().step(21).change(optimizer="adam", rate=0.01, batch_size=7)
    assert run.position == 21
    assert_sound(run.step())
    assert run.finish().metrics["accuracy"] == 1
    end = run.position
    assert (run.change(epochs=201).stop_reason, run.position) == (None, end)
    assert run.finish().change(rate=0.02).position == 0


def test_divergence_stops_at_the_last_good_state():
    run = start("sine", rate=100).finish()
    assert run.stop_reason == "diverged"
    assert_sound(run)
    same = start("sine", rate=100).seek(run.position)
    np.testing.assert_equal(vars(same.engine.state) | {"stop": "diverged"}, vars(run.engine.state))
    assert start("sine", **run.engine.notices[0].fix).finish().stop_reason == "epochs"


@pytest.mark.parametrize("data", ["circles", "iris", "xor"])
@pytest.mark.parametrize("settings", [{}, {"activation": "relu"}, {"optimizer": "adam"}])
def test_a_rate_of_100_is_explained_even_where_outputs_are_bounded(data, settings):
    run = start(data, rate=100, **settings).finish()
    assert_sound(run)
    if run.metrics["accuracy"] < 0.9:
        assert "diverged" in run.engine.notices[0].text
        assert run.engine.notices[0].fix["rate"] <= 0.1


@pytest.mark.parametrize("scaling", ["standard", "minmax", "none"])
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[1, 2]], ["a"]),
        ([[1, 2]], [0.5]),
        ([[1, 1]] * 6, list("ababab")),
        ([[1, 5, 1], [2, 5, 2], [3, 5, 3], [np.nan, 5, 4]], list("aabb")),
        (np.eye(3, 40), [0.5, 1.5, 2.5]),
        ([[1e12], [2e12], [3e12]], [1.5e12, 0.5, -1e12]),
        ([[1e-12], [2e-12], [3e-12]], list("abc")),
        ([[1e100], [-1e100], [0]], [1e100, 0.5, -1e100]),
    ],
)
def test_awkward_data_stays_finite(X, y, scaling):
    for activation in ("tanh", "relu"):
        run = start(cisim.Dataset(X, y), scaling=scaling, activation=activation, epochs=20)
        assert_sound(run)
        assert_sound(run.finish())


def test_unscaled_huge_numbers_are_named_as_the_cause():
    run = start(cisim.Dataset([[1e12], [2e12], [3e12]], [1.5e12, 0.5, -1e12]), scaling="none").finish()
    assert run.engine.notices[0].fix == {"scaling": "standard"}


def test_one_class_is_pointed_out():
    assert "one class" in start(cisim.Dataset([[1], [2]], ["a", "a"])).explain()


@pytest.mark.parametrize(
    ("data", "settings", "words"),
    [
        (cisim.Dataset(np.empty((0, 2)), []), {}, "no points"),
        ("xor", {"hidden": [0]}, "1 to 1,024"),
        ("xor", {"hidden": None}, "hidden"),
        ("xor", {"hidden": [1024, 1024]}, "fewer neurons"),
        ("xor", {"activation": "swish"}, "choose from"),
        ("xor", {"activation": ["tanh"] * 3}, "3 functions for 2"),
        ("xor", {"weights": [1, 2]}, "needs 74"),
        ("xor", {"weights": [1e30]}, "within"),
        ("xor", {"batch_size": 0}, "batch_size"),
        ("sine", {"output": "softmax"}, "regression"),
        ("sine", {"output": "logistic", "scaling": "none"}, "between 0 and 1"),
        ("iris", {"task": "regression"}, "needs numbers"),
    ],
)
def test_bad_input_is_named(data, settings, words):
    with pytest.raises(Problem, match=words):
        start(data, **settings)


@pytest.mark.parametrize("damage", [{"cursor": 160}, {"batch": 161}, {"order": np.full(160, -1)}, {"updates": -1}])
def test_damaged_states_are_refused(damage):
    run = start()
    vars(run.engine.state).update(damage)
    assert not run.engine.algorithm.accepts(run.engine.state)
