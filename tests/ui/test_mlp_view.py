import numpy as np
import pytest

import cisim
from cisim.ui.plots.marks import Boxes, Image, Segments, Text
from cisim.ui.view import Frame
from cisim.ui.views.mlp import MlpView, activation, answer, curves, network

pytestmark = pytest.mark.filterwarnings("error")


def frames(run, size=(380, 230), **extra):
    rows = np.column_stack(list(run.curves.values()))
    return [
        Frame(m.algorithm, m.before, m.state, m.phase, rows, rows, size, size, None, **extra)
        for m in run.engine.moments()
    ]


def texts(picture):
    return [mark.text for mark in picture.marks if isinstance(mark, Text)]


def labelled(figure, label):
    return [mark for mark in figure.marks if mark.label.startswith(label)]


def lit(diagram):
    """The boxes in the focus colour: the layer's band, then the neuron's frame."""
    return [np.ravel(mark.corners) for mark in diagram.marks if isinstance(mark, Boxes) and mark.colour == "focus"]


def test_the_batch_is_ringed_unless_the_run_is_hurried():
    run = cisim.start("mlp", order="fixed", test_fraction=0).step(2)
    figure = answer(frames(run)[0])
    np.testing.assert_allclose(labelled(figure, "batch")[0].xy, run.data.X[10:20])
    np.testing.assert_allclose(labelled(figure, "this sample")[0].xy, run.data.X[19:20])
    assert not labelled(answer(frames(run, hurried=True)[0]), "batch")


def test_the_light_travels_forward_and_then_back():
    bands = [lit(network(frame))[0][0] for frame in frames(cisim.start("mlp").step())[:6]]
    assert np.sign(np.diff(bands)).tolist() == [1, 1, 0, -1, -1]


def test_mazurs_numbers_appear_as_they_are_computed():
    hidden, output, error, back, update, _ = (texts(network(f)) for f in frames(cisim.load("mlp-mazur").step()))
    assert "0.59" in hidden and "0.75" not in hidden
    assert "0.75" in output and "0.14" not in output
    assert "0.14" in error and "0.0088" not in error
    assert "0.0088" in back
    assert "0.409" in update


def test_weights_are_coloured_by_sign_and_can_be_probed():
    run = cisim.start("mlp", "sine", hidden=[1], weights=[0, 2, 0, -3], scaling="none")
    diagram = network(frames(run)[0])
    links = {mark.colour: np.ravel(mark.ends) for mark in diagram.marks if isinstance(mark, Segments)}
    for colour, told in (("plus", "w = 2"), ("minus", "w = −3")):
        assert diagram.probe(*(links[colour][:2] + links[colour][2:]) / 2).startswith(told)


def test_each_neuron_has_its_own_map_the_right_way_up():
    run = cisim.start("mlp", "xor", hidden=[1], output="logistic", weights=[-0.5, 0, 1, 0, 1], scaling="none")
    images = [mark for mark in network(frames(run)[0]).marks if isinstance(mark, Image)]
    hidden = images[2]
    assert len(images) == 4
    assert (hidden.rgba[:, 0] == hidden.rgba[:, -1]).all()
    assert hidden.rgba[-1, 0, 2] > hidden.rgba[0, 0, 2]  # Blue, for positive, where x2 is high
    assert hidden.window[1][1] < hidden.window[1][0]  # Pixels count downward.


def test_a_wide_layer_still_shows_the_neuron_being_explained():
    run = cisim.start("mlp", "digits", hidden=[128]).step()
    diagram = network(frames(run)[0])
    left, top, right, bottom = lit(diagram)[1]
    neuron = np.abs(run.variables["delta1"]).argmax() + 1
    assert f"neuron {neuron}\n" in diagram.probe((left + right) / 2, (top + bottom) / 2)
    assert len(diagram.marks) < 150


def test_the_best_epoch_is_marked():
    run = cisim.load("mlp-early-stopping").finish()
    *_, line, label = curves(frames(run)[-1], "Error E").marks
    best = run.curves["validation_loss"].argmin()
    assert (line.xy[0][0], label.text) == (best, f"best epoch {best}")


def test_neurons_sit_on_their_activation_curve():
    xy = labelled(activation(frames(cisim.start("mlp").step())[1]), "layer 2")[0].xy
    np.testing.assert_allclose(xy[:, 1], np.tanh(xy[:, 0]))


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        ("sine", {"rate": 100, "activation": "relu"}),
        ("hill", {"hidden": []}),
        ("wine", {"hidden": [3] * 8, "output": "linear", "validation_fraction": 0.2}),
        (cisim.Dataset([[1.0]], ["a"]), {}),
        (cisim.Dataset([1e12, 2e12], [[1e12, 0], [0, 1e-12]]), {}),
    ],
)
@pytest.mark.parametrize("size", [(120, 60), (900, 600)])
def test_every_panel_draws_awkward_runs(data, settings, size):
    run, view = cisim.start("mlp", data, epochs=2, **settings), MlpView()
    model = run.engine.algorithm
    for frame in [*frames(run, size), *frames(run.finish(), size)]:
        for panel in (view.main(model) | view.upper(model) | view.lower(model)).values():
            picture = panel(frame)
            assert picture.marks
            if picture.probe:
                assert isinstance(picture.probe(50.0, 40.0), str)
