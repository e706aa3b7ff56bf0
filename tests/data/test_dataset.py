import numpy as np
import pytest
from sklearn import datasets

import cisim
from cisim.data.catalogue import named_data
from cisim.data.generators import GENERATORS
from cisim.data.scaling import Scaler


def test_rows_with_missing_cells_are_dropped_and_counted():
    data = cisim.Dataset([[1, 2], [np.nan, 3], [4, None], [5, 6], [7, 8]], ["a", "b", "a", None, "b"])
    assert (data.X.tolist(), data.y.tolist(), data.dropped) == ([[1, 2], [7, 8]], ["a", "b"], 3)


def test_nan_among_text_labels_is_missing():
    assert cisim.Dataset([[0], [1], [2]], ["a", float("nan"), "b"], features=np.array(["x"])).classes == ("a", "b")


def test_later_changes_to_the_callers_array_do_not_reach_a_run():
    X = np.ones((2, 2))
    data = cisim.Dataset(X)
    X[:] = 0
    assert data.X.all()


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1, 2], [3]], None, "one length"),
        ([["a"]], None, "numbers"),
        ([[np.inf]], None, "Row 1"),
        ([[1]], [1, 2], "1 rows"),
    ],
)
def test_bad_arrays_are_refused(X, y, cause):
    with pytest.raises(cisim.Problem, match=cause):
        cisim.Dataset(X, y)


def test_a_class_keeps_its_number_through_edits():
    data = cisim.Dataset([[0], [1]], ["m", "z"]).with_rows([[2]], ["a"]).without(np.array([True, False, False]))
    assert (data.classes, data.codes.tolist()) == (("m", "z", "a"), [1, 2])


@pytest.mark.parametrize("name", [name for name in GENERATORS if name != "parity"])
def test_generators_follow_size_noise_and_seed(name):
    def made(noise, seed):
        data = named_data(f"{name}:size=200,noise={noise},seed={seed}")
        return data.X.tolist(), data.y.tolist()

    assert len(made(0.1, 1)[0]) == 200
    assert made(0.1, 2) != made(0.1, 1) == made(0.1, 1) != made(0.3, 1)


def test_the_circle_covers_half_the_square():
    assert np.mean(named_data("circle-in-square:size=100000").y == "A") == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize("name", ["iris", "wine", "breast-cancer", "digits", "diabetes"])
def test_bundled_sets_equal_scikit_learns(name):
    peer = getattr(datasets, f"load_{name.replace('-', '_')}")(**({"scaled": False} if name == "diabetes" else {}))
    data = named_data(name)
    assert np.allclose(data.X, peer.data)
    assert (
        len(set(zip(data.y.tolist(), peer.target.tolist(), strict=True))) == len(set(peer.target)) == len(set(data.y))
    )


@pytest.mark.parametrize("method", ["none", "minmax", "global", "standard"])
def test_weights_mean_the_same_in_either_units(method):
    random = np.random.default_rng(0)
    X, w = np.column_stack([random.normal(50, 9, (20, 2)), np.full(20, 0.1)]), random.normal(size=4)
    scaler = Scaler.fit(X, method)
    plain = scaler.unscale_weights(w)
    assert plain[0] + X @ plain[1:] == pytest.approx(w[0] + scaler.scale(X) @ w[1:])
    assert scaler.scale_weights(plain) == pytest.approx(w)
