import numpy as np
import pytest

import cisim
from cisim.aliases import silent
from cisim.ui.plots.bitgrid import BitGrid
from cisim.ui.plots.marks import Image, Line, Points
from cisim.ui.plots.wheel import Roulette
from cisim.ui.view import Frame, view_of
from cisim.ui.views import ga

pytestmark = pytest.mark.filterwarnings("error")


def frames(run, size=(380, 230), **more):
    rows, studies = run.engine.history.log.rows, {}

    def study(key, compute):
        return studies.get(key) or studies.setdefault(key, compute(silent))

    return [
        Frame(at.algorithm, at.before, at.state, at.phase, rows, rows, size, size, study, **more)
        for at in run.engine.moments()
    ]


def labelled(figure, label):
    return next(mark for mark in figure.marks if mark.label.startswith(label))


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"function": "constrained", "handling": "repair", "selection": "rank", "pattern": "1*0"},
        {"function": "0", "population": 2, "bits": 2, "selection": "tournament"},
        {"function": "ln x + 1/floor(x)", "constraints": "sqrt(x) > 9", "mutation": 1},
        {"function": "x y z exp(300x)", "population": 1200, "crossover": 0, "mutation": 0},
    ],
)
def test_every_panel_draws_every_phase(parameters):
    run, view = cisim.start("ga-function", generations=1, **parameters), view_of("ga-function")
    model = run.engine.algorithm
    for position in range(4):
        run.seek(position)
        zoomed_away = frames(run, window=((50, 60), (50, 60)), hurried=True)[-1]
        for frame in [*frames(run), zoomed_away]:
            for panel in {**view.main(model), **view.upper(model), **view.lower(model)}.values():
                picture = panel(frame)
                if panel is ga.population:
                    assert all(np.isfinite(mark.xy).all() for mark in picture.marks if isinstance(mark, Points))
                if getattr(picture, "probe", None):
                    assert isinstance(picture.probe(100, 100), str)


def test_individuals_lie_on_the_curve():
    x, y = labelled(ga.population(frames(cisim.start("ga-function"), (600, 420))[0]), "individual").xy.T
    assert len(x) == 50 and y == pytest.approx(x * np.sin(10 * np.pi * x) + 1)


def test_the_feasible_region_is_shaded():
    run = cisim.start("ga-function", constraints="0 ≤ x ≤ 1")
    (box,) = labelled(ga.population(frames(run)[0]), "feasible").corners
    assert box[[0, 2]] == pytest.approx([0, 1], abs=0.01)
    figure = ga.population(frames(cisim.start("ga-function", function="sphere", constraints="x² + y² ≤ 9"))[0])
    shade = [mark for mark in figure.marks if isinstance(mark, Image)][-1]
    assert (shade.rgba[..., 3] > 0).mean() == pytest.approx(9 * np.pi / 10.24**2, abs=0.02)
    edge = [mark for mark in figure.marks if isinstance(mark, Line)][-1].xy
    assert np.nanmax(np.abs(np.hypot(*edge.T) - 3)) < 0.01


@pytest.mark.parametrize("position", [0, 3])
def test_dragging_an_individual_recodes_and_evaluates_it(position):
    run = cisim.start("ga-function", gray=True).seek(position)
    change = ga.population(frames(run)[-1]).handles[7].drag(1.85, 0)
    run = cisim.api.Run(run.experiment.changed(change))
    assert run.position == position and run.variables["x"][7] == pytest.approx([1.85])
    assert run.metrics["best"] >= 2.8499


def test_clicking_a_bit_flips_it():
    run = cisim.load("ga-function-by-hand")
    diagram = ga.bits(frames(run)[0])
    (left, _), (top, _) = next(mark for mark in diagram.marks if isinstance(mark, Image)).window
    run = cisim.api.Run(run.experiment.changed(diagram.handles[0].drag(left + 2, top + 2)))
    assert run.variables["f"][0] == 29**2


def test_the_table_has_p_and_q():
    table = ga.chances(frames(cisim.load("ga-function-by-hand"))[0])
    row = dict(zip(table.header, table.rows[1], strict=True))
    assert (row["bits"], row["f"], row["p"], row["q"]) == ("11000", "576", "0.4923", "0.6368")


def test_the_wheel_runs_clockwise_from_the_top():
    wheel = Roulette(np.array([0.25, 0.5, 1]), 0, 0, 10)
    assert [wheel.slice_at(*xy) for xy in [(3, -3), (3, 3), (-3, 0), (20, 0)]] == [0, 1, 2, None]


def test_the_bit_grid_finds_the_cells_it_draws():
    grid = BitGrid(50, 22, (0, 0, 380, 200))
    for row, place in [(0, 0), (30, 5), (49, 21)]:
        centre = grid.corners(np.array([row]), place, place + 1).reshape(2, 2).mean(axis=0)
        assert grid.cell_at(*centre) == (row, place)
