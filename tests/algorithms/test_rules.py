import numpy as np
import pytest
from sklearn.linear_model import SGDRegressor

import cisim
from cisim.algorithms.neurons.rules_layer import FUNCTIONS, RULES
from cisim.algorithms.neurons.rules_trails import trails
from cisim.aliases import silent
from tests.pictures import every_picture
from tests.shared_data import shared
from tests.test_contracts import examine, fingerprint, hard_data

ID = "learning-rules"
BY_HAND = {"order": "fixed", "scaling": "none"}
TEXTBOOK = {
    "sign": np.sign,
    "step": lambda z: 1.0 * (z > 0),
    "bipolar": lambda z: 2 / (1 + np.exp(-z)) - 1,
    "unipolar": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
}


@pytest.mark.parametrize(
    ("lesson", "weights"),
    [
        ("hebb", [1, -3.5, 4.5, 0.5]),
        ("perceptron", [0.6, -0.4, 0.1, 0.5]),
        ("delta", [0.947372, -0.929630, 0.016081, 0.504649]),
    ],
)
def test_the_worked_examples(lesson, weights):
    run = cisim.load(f"{ID}-{lesson}").finish()
    assert run.position == 3
    assert run.variables["weights"] == pytest.approx(weights, abs=5e-7)
    assert every_picture(run.experiment, studies=True)


def test_the_explanation_has_the_steps_numbers():
    run = cisim.load(f"{ID}-perceptron").step()
    assert "r = d − sgn(net) = −1 − 1 = −2" in run.explain() and "(0.8, −0.6, 0, 0.7)" in run.explain()
    assert "the weights stay" in run.step().explain()


@pytest.mark.parametrize("name", TEXTBOOK)
def test_activations_and_their_slopes(name):
    net, f = np.linspace(-4, 4, 20), TEXTBOOK[name]
    outputs, slopes = FUNCTIONS[name].with_slope(net, 1.7)
    assert outputs == pytest.approx(f(1.7 * net))
    assert slopes == pytest.approx((f(1.7 * (net + 1e-6)) - f(1.7 * (net - 1e-6))) / 2e-6, abs=1e-8)


def test_the_bipolar_slope_at_zero_is_half_the_steepness():
    assert FUNCTIONS["bipolar"].with_slope(np.zeros(1), 3.0)[1] == 1.5


@pytest.mark.parametrize("name", ["bipolar", "unipolar", "tanh"])
def test_a_delta_step_goes_down_the_gradient(name):
    x, w = np.array([1, 0.4, -1.3]), np.array([0.2, -0.7, 0.1])
    data = cisim.Dataset([x[1:]], [0.6])
    run = cisim.start(ID, data, activation=name, steepness=2, rate=0.3, weights=w, **BY_HAND).step()

    def error(w):
        return (0.6 - TEXTBOOK[name](2 * w @ x)) ** 2 / 2

    gradient = np.array([error(w + h) - error(w - h) for h in 1e-6 * np.eye(3)]) / 2e-6
    assert run.variables["weights"] == pytest.approx(w - 0.3 * gradient, abs=1e-8)


def test_widrow_hoff_agrees_with_scikit_learn():
    run = cisim.start(ID, "hill", rule="widrow-hoff", rate=0.01, weights=[0, 0, 0], **BY_HAND).finish()
    peer = SGDRegressor(penalty=None, learning_rate="constant", eta0=0.01, max_iter=10, tol=None, shuffle=False)
    peer.fit(run.data.X, run.data.y)
    assert run.variables["weights"] == pytest.approx([*peer.intercept_, *peer.coef_])
    assert run.predict(run.data.X) == pytest.approx(peer.predict(run.data.X))


def test_correlation_sums_d_times_x_from_zero():
    run = cisim.start(ID, "two-blobs", rule="correlation", rate=1, epochs=1, bias=False, weights=[5, 5], **BY_HAND)
    assert run.finish().variables["weights"] == pytest.approx(np.where(run.data.y == "B", 1, -1) @ run.data.X)


def test_the_winner_alone_turns_at_a_decaying_rate():
    run = cisim.start(ID, rule="winner", rate=0.3, decay=0.5, epochs=3, **BY_HAND)
    W = run.variables["weights"]
    for rate in (0.3, 0.15, 0.075):
        for x in run.data.X:
            w = W[np.argmax(W @ x)]
            w += rate * (x - w)
            w /= np.linalg.norm(w)
    assert run.finish().variables["weights"] == pytest.approx(W)


def test_each_winner_takes_one_cluster():
    run = cisim.load(f"{ID}-winner").finish()
    assert run.predict(run.data.X).tolist() == run.data.codes.tolist()


def test_a_neuron_that_never_wins_is_pointed_out():
    data = cisim.Dataset([[1, 0.1], [1, -0.1]])
    assert "Neuron 2 wins no" in cisim.start(ID, data, rule="winner", weights=[[1, 0], [-1, 0]]).finish().explain()


def test_a_large_rate_stops_at_the_last_finite_state_and_offers_a_cure():
    run, stepped = (cisim.start(ID, rule="widrow-hoff", rate=100) for _ in range(2))
    while not stepped.stop_reason:
        stepped.step()
    assert run.finish().stop_reason == "diverged" and fingerprint(run) == fingerprint(stepped)
    examine(run)
    assert every_picture(run.experiment, studies=True)
    assert cisim.start(ID, rule="widrow-hoff", **run.engine.notices[0].fix).finish().metrics["accuracy"] > 0.9


def test_delta_with_a_flat_activation_says_why_nothing_moves():
    assert "moves nothing" in cisim.start(ID, activation="sign").step().explain()


def test_the_side_by_side_trails_are_the_six_runs():
    found = trails(cisim.start(ID).engine.algorithm, silent)
    for rule in RULES:
        assert (found[rule].weights[-1] == cisim.start(ID, rule=rule).finish().variables["weights"]).all()


@pytest.mark.parametrize("rule", ["hebb", "widrow-hoff", "winner"])
def test_hard_data_under_other_rules(rule):
    for case, rows in hard_data().items():
        if case == "no points" or (case, rule) == ("no target", "widrow-hoff"):
            continue
        run = cisim.start(ID, cisim.Dataset(*rows), rule=rule, epochs=1, scaling="none").finish()
        examine(run)
        assert every_picture(run.experiment, studies=rule == "winner")


@pytest.mark.parametrize("rule", ["perceptron", "delta", "widrow-hoff"])
def test_defaults_suit_a_real_file(rule):
    run = cisim.start(ID, shared("tables", "wine.data"), target=1, rule=rule, test_fraction=0.3).finish()
    assert run.metrics["test_accuracy"] > 0.9
    W = run.variables["weights"]
    assert (run.predict(run.data.X) == np.array(run.data.classes)[(W[:, 0] + run.data.X @ W[:, 1:].T).argmax(1)]).all()


def test_a_huge_rate_saturates_the_delta_rule_and_the_run_says_so():
    assert "smaller rate" in cisim.start("learning-rules", rule="delta", rate=100).finish().explain()
    assert "Stuck" not in cisim.start("learning-rules", "xor", rule="delta").finish().explain()
