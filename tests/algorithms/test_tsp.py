import csv
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest

import cisim
from cisim.algorithms.evolution import tsp_tours
from cisim.core.experiment import Change
from cisim.data.problems import tsplib
from tests.pictures import every_picture
from tests.shared_data import shared

NAMES = ["att48", "bays29", "berlin52", "eil51", "gr17", "kroA100", "ulysses16"]
SQUARE = (
    "NAME: s\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
    "1 0 0\n2 0 3.2\n3 4.2 3.2\n4 4.2 0\nEOF\n"
)
MATRIX = [[0, 3, 5, 4], [3, 0, 6, 7], [5, 6, 0, 8], [4, 7, 8, 0]]


def length(X, tour):
    return sum(np.hypot(*(X[a] - X[b])) for a, b in pairwise([*tour, tour[0]]))


def opened(tmp_path, text, name="cities.tsp", **values):
    (tmp_path / name).write_text(text)
    return cisim.start("ga-tsp", tmp_path / name, generations=3, **values)


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        (tsp_tours.order_crossover, [2, 1, 8, 4, 5, 6, 7, 9, 3]),
        (tsp_tours.mapped_crossover, [1, 8, 2, 4, 5, 6, 7, 9, 3]),
    ],
)
def test_crossovers_give_the_children_in_michalewicz(operator, expected):
    own, mate = np.arange(9, dtype=np.int32), np.array([4, 5, 2, 1, 8, 7, 6, 9, 3], np.int32) - 1
    child = np.empty_like(own)
    operator(own, mate, 3, 7, child, np.empty((2, 10), np.int32))
    assert (child + 1).tolist() == expected


@pytest.mark.parametrize("values", [{}, {"crossing": "pmx", "mutating": "swap"}, {"code": "ordinal"}])
def test_every_child_is_a_tour_and_small_maps_are_solved(values):
    run = cisim.start("ga-tsp", "8-cities", generations=40, mutation=0.5, **values).finish()
    X = run.data.X
    assert (np.sort(run.variables["tours"]) == np.arange(8)).all()
    assert run.variables["lengths"] == pytest.approx([length(X, tour) for tour in run.variables["tours"]])
    assert run.metrics["best"] == pytest.approx(length(X, run.variables["tour"]))
    assert run.metrics["best"] == pytest.approx(min(length(X, (0, *p)) for p in permutations(range(1, 8))))


@pytest.mark.parametrize("code", ["permutation", "ordinal", "binary"])
def test_no_exchange_of_two_roads_helps_after_2_opt(code):
    run = cisim.start("ga-tsp", population=3, local_search="2-opt", code=code)
    for tour in run.variables["tours"].tolist():
        others = ([*tour[:i], *tour[i:j][::-1], *tour[j:]] for i, j in combinations(range(31), 2))
        assert min(length(run.data.X, other) for other in others) > length(run.data.X, tour) - 1e-9
    assert "Shorten by 2-opt" in run.change(mutation=1, crossover=1).step(3).explain() or code == "binary"


@pytest.mark.parametrize("name", NAMES)
def test_tsplib_instances_are_solved_within_one_percent(name):
    with shared("tsp", "optima.csv").open() as file:
        optimum = next(float(row["optimum"]) for row in csv.DictReader(file) if row["name"] == name)
    metrics = cisim.start("ga-tsp", shared("tsp", f"{name}.tsp"), local_search="2-opt").finish().metrics
    assert optimum <= metrics["best"] <= 1.01 * optimum
    assert name == "gr17" or metrics["known"] == optimum


def test_a_grid_of_196_cities_is_solved_within_one_percent():
    grid = cisim.Dataset(np.column_stack(np.divmod(np.arange(196), 14)))
    assert cisim.start("ga-tsp", grid, local_search="2-opt", generations=100).finish().metrics["best"] <= 1.01 * 196


@pytest.mark.parametrize(("kind", "expected"), [("EUC_2D", 14), ("CEIL_2D", 18), ("ATT", 8)])
def test_distances_are_rounded_as_tsplib_says(tmp_path, kind, expected):
    assert opened(tmp_path, SQUARE.replace("EUC_2D", kind)).metrics["best"] == expected


@pytest.mark.parametrize("layout", ["FULL_MATRIX", *tsplib.TRIANGLES])
def test_every_layout_of_a_matrix_is_read(tmp_path, layout):
    cells = [(j, i) if "COL" in layout else (i, j) for i in range(4) for j in range(4)]
    if layout != "FULL_MATRIX":
        cells = [(i, j) for i, j in cells if ("DIAG" in layout if i == j else (i < j) == ("UPPER" in layout))]
    head = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n"
    run = opened(tmp_path, head + " ".join(str(MATRIX[i][j]) for i, j in cells))
    assert run.engine.algorithm.distances.tolist() == MATRIX
    fewer = run.experiment.changed(Change(rows=lambda data: data.without(data.ids == 1)))
    assert fewer.run.metrics["best"] == 5 + 8 + 4


def test_scaling_recovers_a_flat_map():
    X = np.random.default_rng(0).normal(size=(9, 2))
    distances = np.hypot(*(X[:, None] - X).T)
    placed = tsplib.placed_by_scaling(distances)
    assert np.hypot(*(placed[:, None] - placed).T) == pytest.approx(distances)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (SQUARE[: SQUARE.index("4 4.2")], "ends at line 8, after 3 of the 4"),
        (SQUARE[: SQUARE.index(" 0\nEOF")], "Line 9 must hold three"),
        (SQUARE[:30], "EDGE_WEIGHT_TYPE is missing"),
        (SQUARE.replace("EUC_2D", "EUC_3D"), "Line 4: EDGE_WEIGHT_TYPE EUC_3D"),
        (SQUARE.replace("TSP", "ATSP"), "Line 2: TYPE ATSP"),
        (SQUARE.replace(": 4", ": 85900"), "Line 3: DIMENSION"),
        (SQUARE.replace("3 4.2", "2 4.2"), "Line 8: city 2 is given twice"),
        (SQUARE.replace("0 3.2", "0 nan"), "Line 7: 'nan'"),
        (SQUARE.replace("EOF", "FIXED_EDGES_SECTION"), "Line 10: FIXED_EDGES_SECTION"),
    ],
)
def test_a_bad_file_names_its_line_or_keyword(tmp_path, text, told):
    with pytest.raises(cisim.Problem, match=told):
        opened(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("town;Y;X\nA;0;0\nB;0;3\nC;4;0\n", 12),
        ("1 0 0\n2 0 3\n3 4 0\n", 12),
        ("from,A,B,C\nA,0,3,4\nB,3,0,9\nC,4,9,0\n", 16),
        ("name,lat,lon\npole,90,0\nhere,0,0\nthere,0,90\n", 3 * 6371 * np.pi / 2),
    ],
)
def test_cities_are_read_from_tables(tmp_path, text, expected):
    assert opened(tmp_path, text, "cities.csv").metrics["best"] == pytest.approx(expected)


@pytest.mark.parametrize("code", ["permutation", "ordinal", "binary"])
def test_two_cities_have_one_tour(code):
    run = cisim.start("ga-tsp", cisim.Dataset([[0, 0], [3, 4]]), code=code, local_search="2-opt", generations=3)
    assert run.finish().metrics["best"] == 10
    assert "only one round trip" in run.explain()
    assert every_picture(run.experiment)


def test_the_lessons_show_what_they_claim():
    plain = cisim.start("ga-tsp").finish().metrics["best"]
    binary = cisim.load("ga-tsp-binary").finish()
    assert binary.curves["feasible"][0] == 1 and binary.curves["feasible"][1] < 1 / 3 < binary.curves["feasible"][-1]
    assert binary.metrics["best"] > 2 * plain
    assert cisim.load("ga-tsp-ordinal").finish().metrics["best"] > 1.4 * plain
    first_crossing = cisim.load("ga-tsp-order").step(2).explain()
    for line in ("2 1 | 4 6 | 7 3 8 5   parent", "5 7 | 1 2 | 3 4 6 8   mate", "1 2 | 4 6 | 3 8 5 7   child"):
        assert line in first_crossing
    helped = cisim.load("ga-tsp-2-opt").finish().metrics["best"]
    assert cisim.start("ga-tsp", "100-cities").finish().metrics["best"] > 1.4 * helped
