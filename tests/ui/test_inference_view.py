from itertools import product

import numpy as np
import pytest

import cisim
from cisim.algorithms.fuzzy.examples import SYSTEMS
from cisim.aliases import silent
from cisim.ui.plots.marks import Image, Table, Text
from cisim.ui.view import Frame, view_of


def start(system="heater", **values):
    return cisim.start("fuzzy-inference", system=system, **values)


def panels(run, size=(600, 420), phase=-1, study=lambda key, compute: compute(silent)):
    moment, view, none = run.engine.moments()[phase], view_of("fuzzy-inference"), np.empty((0, 2))
    model = moment.algorithm
    frame = Frame(model, moment.before, moment.state, moment.phase, none, none, size, size, study)
    return {name: draw(frame) for name, draw in {**view.main(model), **view.upper(model), **view.lower(model)}.items()}


def texts(picture):
    return [mark.text for mark in picture.marks if isinstance(mark, Text)]


def dragged(run, handle, x, y):
    run.experiment = run.experiment.changed(handle.drag(x, y))
    return run


def grid_system(inputs, terms):
    def variable(name):
        sets = [{"name": f"t{k}", "shape": "gaussian", "parameters": [0.3, k / terms]} for k in range(terms)]
        return {"name": name, "terms": sets}

    rules = [
        {
            "when": [{"variable": f"x{i}", "term": f"t{k}"} for i, k in enumerate(choice)],
            "then": [{"variable": "y", "term": f"t{sum(choice) % terms}"}],
        }
        for choice in product(range(terms), repeat=inputs)
    ]
    return {"inputs": [variable(f"x{i}") for i in range(inputs)], "outputs": [variable("y")], "rules": rules}


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("defuzzifier", ["centroid", "weighted-sum"])
def test_every_panel_draws_at_every_step(system, defuzzifier):
    run = start(system, defuzzifier=defuzzifier, aggregation="sum")
    for position in range(len(SYSTEMS[system].rules) + 5):
        for picture in panels(run.seek(position), (380, 230) if position % 2 else (600, 420)).values():
            assert picture.rows if isinstance(picture, Table) else picture.marks


def test_the_stages_fill_in_as_the_run_goes():
    run = start()
    assert {"comfortable", "keep", "20 °C", "?"} <= set(texts(panels(run)["Rules"]))
    assert "0.83" not in texts(panels(run)["Rules"])
    first = texts(panels(run.step(), phase=0)["Rules"])
    assert "0.83" in first and "0.91" not in first
    assert "0.91" in texts(panels(run)["Rules"])
    assert "0.7105" not in texts(panels(run.seek(7))["Rules"])
    assert "0.7105" in texts(panels(run.finish())["Rules"])


def test_dragging_in_the_rows_keeps_the_step_and_shows_the_new_values():
    run = start().finish()
    handle = panels(run)["Rules"].handles[1]
    pixels_per_degree = (handle.area[2] - handle.area[0] - 10) / 12
    dragged(run, handle, handle.x - 0.1 * pixels_per_degree, 100)
    assert (run.position, run.parameters["inputs"]) == (8, [20, -1.6, 11])
    assert "0.7586" in texts(panels(run)["Rules"])
    assert dragged(run, handle, 1e6, 0).parameters["inputs"] == [20, 6, 11]


def test_dragging_on_the_surface_into_a_hole():
    run = start().finish()
    surface = panels(run)["Surface"]
    image = next(mark for mark in surface.marks if isinstance(mark, Image))
    rows, columns, _ = image.rgba.shape
    opacity = image.rgba[rows // 2, :, 3]
    assert opacity[columns * (20 - 10) // 23] == 255 and opacity[columns * (28 - 10) // 23] == 0
    assert "no rule fires" in [mark.label for mark in surface.marks]
    assert surface.probe(20, -1.5).endswith("gas flow = 0.7105") and surface.probe(28, 0).endswith("undefined")
    dragged(run, surface.handles[0], 28.01, 0.02)
    assert run.parameters["inputs"] == [28, 0, 11] and "undefined" in texts(panels(run)["Rules"])


def test_a_surface_that_is_all_hole_draws():
    assert panels(start("greenhouse", alpha=1, and_method="product").finish())["Surface 1"].marks


def test_a_large_system_shows_the_rule_in_hand_and_sweeps_in_the_background():
    run = start(grid_system(3, 5)).step(101)
    pictures = panels(run, study=lambda key, compute: None)
    assert "100" in texts(pictures["Rules"]) and any("more rules" in text for text in texts(pictures["Rules"]))
    assert pictures["Surface"].text.startswith("Working")
