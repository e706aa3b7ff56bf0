import numpy as np
import pytest
from PySide6.QtCore import Qt

import cisim
from cisim.ui.plots.marks import Figure
from tests.pictures import every_picture


def test_dragging_a_neuron_changes_only_it_and_solves_again(launch):
    user = launch("elm")
    user.press(Qt.Key.Key_End)
    old = user.snapshot.moment
    handle = user.tab.places["lower"].picture.handles[5]
    user.drag((handle.x, handle.y), (0.2, 0.2), (0.5, -0.4), place="lower")
    new = user.snapshot.moment
    assert new.algorithm.neurons[5] == pytest.approx([-0.4, 0.5], abs=0.03)
    assert np.flatnonzero((new.algorithm.neurons != old.algorithm.neurons).any(axis=1)).tolist() == [5]
    assert new.state.position == 20 and not np.allclose(new.state.beta, old.state.beta)

    entry = user.tab.form.rows["weights"].entry
    dragged, text = user.snapshot.setup.params.weights, entry.text()
    user.control(Qt.Key.Key_Z)
    assert user.snapshot.setup.params.weights is None
    user.set("weights", text)
    assert user.snapshot.setup.params.weights == dragged


def test_the_race_runs_in_the_background(launch):
    user = launch("elm")
    place = user.tab.places["upper"]
    place.choose("Race")
    user.until(lambda: isinstance(place.picture, Figure) and "time" in place.picture.x.label)
    assert any(mark.label.startswith("ELM") for mark in place.picture.marks)


def test_the_matrix_gains_its_column_before_beta_is_solved_for():
    run = cisim.load("elm-exact").step()
    for phase, known in enumerate([(False, False), (True, False), (True, True)]):
        probe = every_picture(run.experiment, phase)["Matrix H"].probe
        assert tuple("not yet" not in probe(x, 30) for x in (15, 400)) == known
