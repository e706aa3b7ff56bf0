import cmath

import numpy as np
import pytest

import cisim
from tests.pictures import every_picture
from tests.shared_data import shared

ID = "complex-neuron"


@pytest.mark.parametrize("seed", range(8))
def test_one_neuron_learns_xor_with_four_sectors(seed):
    data = cisim.load(f"{ID}-xor").data
    run = cisim.start(ID, data, seed, sectors=4).finish()
    assert run.stop_reason == "converged"
    assert run.predict([[1, 1], [1, -1], [-1, 1], [-1, -1]]).tolist() == [0, 1, 1, 0]


def test_two_sectors_cannot_and_the_tab_offers_four():
    run = cisim.load(f"{ID}-xor")
    assert run.finish().stop_reason == "converged"
    assert run.change(sectors=2).finish().stop_reason == "epochs"
    assert run.engine.notices[0].fix == {"sectors": 4}


def test_the_weights_0_i_1_are_xor():
    run = cisim.load(f"{ID}-by-hand")
    assert [complex(*run.step().variables["z"]) for _ in range(4)] == [1 + 1j, -1 + 1j, 1 - 1j, -1 - 1j]
    assert (run.stop_reason, run.metrics["updates"]) == ("converged", 0)


@pytest.mark.parametrize("sectors", [3, 6, 9])
def test_every_step_follows_the_rule(sectors):
    run = cisim.start(ID, "iris", sectors=sectors, rate=0.7, arc=120, order="fixed", test_fraction=0)
    X, w, width = run.data.X, run.variables["weights"] @ (1, 1j), 2 * np.pi / sectors
    inputs = np.exp(1j * np.radians(120) * (X.max(axis=0) - X) / np.ptp(X, axis=0))
    for row in [*range(150)] * 2:
        x = np.append(1, inputs[row])
        o = cmath.phase(w @ x) % (2 * np.pi) // width
        right = range(run.data.codes[row], sectors, 3)
        d = min(right, key=lambda j: abs(cmath.phase(w @ x / cmath.rect(1, (j + 0.5) * width))))
        w = w + 0.7 / 5 * (cmath.rect(1, d * width) - cmath.rect(1, o * width)) * x.conj()
    assert run.step(300).metrics["updates"] > 5
    assert run.variables["weights"] @ (1, 1j) == pytest.approx(w)


def test_a_border_belongs_to_the_sector_that_it_begins():
    model = cisim.start(ID, sectors=4).engine.algorithm
    sums = np.array([0, complex(-0.0, 0), 1, 1j, -1, complex(-1, -0.0), -1j, 1 - 1e-9j])
    assert model.sectors_of(sums).tolist() == [0, 0, 0, 1, 2, 2, 3, 3]


def test_a_correction_is_explained_and_drawn():
    run = cisim.load(f"{ID}-by-hand").change(weights=[[0, 0], [0, 0], [-1, 2]]).step()
    assert "z = −1 + 2i" in run.explain() and "d − o = 1 − i" in run.explain()
    assert all(every_picture(run.experiment, phase) for phase in range(3))


@pytest.mark.parametrize("values", [{"sectors": 3}, {"weights": [[1, 2]]}, {"weights": [[1], [2], [3]]}])
def test_values_that_do_not_fit_offer_a_fix(values):
    with pytest.raises(cisim.Problem) as caught:
        cisim.start(ID, **values)
    assert cisim.start(ID, **caught.value.fix)


def test_defaults_suit_a_real_file():
    assert cisim.start(ID, shared("tables", "wine.data"), target=1).finish().metrics["test_accuracy"] > 0.85
