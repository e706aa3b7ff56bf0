"""TSPLIB files of symmetric problems, and their tours (G. Reinelt, TSPLIB 95).

Cities become rows of x and y. An explicit matrix becomes the rows' targets, a column for each city.
"""

import contextlib
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from cisim.aliases import Floats
from cisim.data.dataset import Dataset, Instance
from cisim.data.problems.text import first_lines, number, read_lines
from cisim.errors import Problem

MOST_CITIES = 1000
METRICS = {"EUC_2D": "rounded", "CEIL_2D": "ceiling", "ATT": "att", "GEO": "geo", "EXPLICIT": "matrix"}
GEO_FEATURES = ("geo longitude", "geo latitude")
"""In degrees and minutes, DDD.MM, so they must not be taken for decimal degrees."""
TRIANGLES = {
    # Whether the numbers run along the rows of the upper triangle, and whether they include the diagonal.
    # The matrix is symmetric, so the columns of one triangle are the rows of the other.
    "UPPER_ROW": (True, False),
    "LOWER_ROW": (False, False),
    "UPPER_DIAG_ROW": (True, True),
    "LOWER_DIAG_ROW": (False, True),
    "UPPER_COL": (False, False),
    "LOWER_COL": (True, False),
    "UPPER_DIAG_COL": (False, True),
    "LOWER_DIAG_COL": (True, True),
}
SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION", "TOUR_SECTION")

_KEYWORD = re.compile(r"([A-Za-z][A-Za-z_]+)(?:\s*:|\s|$)(.*)")
_OPENING = re.compile(r"(NAME|TYPE|COMMENT|DIMENSION|EDGE_WEIGHT_TYPE)\s*:", re.IGNORECASE)


@dataclass
class Section:
    line: int
    rows: list[tuple[int, list[float]]] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.rows[-1][0] if self.rows else self.line

    def numbers(self) -> list[float]:
        return [value for _, values in self.rows for value in values]


class File:
    """The keywords and sections of a file, not yet checked against each other."""

    def __init__(self, path: Path) -> None:
        self.keywords: dict[str, tuple[int, str]] = {}
        self.sections: dict[str, Section] = {}
        section, lines = None, read_lines(path)
        if not lines:
            raise Problem("The file is empty.")
        for at, text in lines:
            if text.startswith("#"):
                continue
            if match := _KEYWORD.match(text):
                name, text = match[1].upper(), match[2].strip()
                if name == "EOF":
                    break
                if name in self.sections:
                    raise Problem(f"Line {at}: there is a second {name}.")
                if not name.endswith("_SECTION"):
                    self.keywords[name], section = (at, text), None
                    self._check_early(name)
                    continue
                if name not in SECTIONS:
                    raise Problem(f"Line {at}: {name[:40]} is not supported.")
                section = self.sections[name] = Section(at)
            if section is None:
                raise Problem(f"Line {at}: {text[:30]!r} is neither a TSPLIB keyword nor inside a section.")
            if text:
                section.rows.append((at, [number(word, at) for word in text.split()]))

    def _check_early(self, name: str) -> None:
        """So that a file of another kind, or a huge one, is refused for that reason and at once."""
        if name == "TYPE":
            self.choice(name, ["TSP", "TOUR"])
        elif name == "DIMENSION":
            self.dimension()

    def choice(self, name: str, supported: list[str]) -> str:
        if name not in self.keywords:
            raise Problem(f"The keyword {name} is missing.")
        at, text = self.keywords[name]
        value = (text.upper().split() or ["(blank)"])[0]
        if value not in supported:
            raise Problem(f"Line {at}: {name} {value[:30]} is not supported. cisim reads {', '.join(supported)}.")
        return value

    def dimension(self) -> int:
        if "DIMENSION" not in self.keywords:
            raise Problem("The keyword DIMENSION is missing.")
        at, text = self.keywords["DIMENSION"]
        n = number(text, at)
        if not (n.is_integer() and 1 <= n <= MOST_CITIES):
            raise Problem(f"Line {at}: DIMENSION is {text}, but must be a whole number from 1 to {MOST_CITIES:,}.")
        return int(n)

    def section(self, name: str) -> Section:
        if name not in self.sections:
            raise Problem(f"{name} is missing. The file may be cut off.")
        return self.sections[name]

    def places(self, name: str) -> Floats:
        n, section = self.dimension(), self.section(name)
        xy = np.full((n, 2), np.nan)
        for at, values in section.rows:
            if len(values) != 3:
                raise Problem(f"Line {at} must hold three numbers, a city's number, x and y, but has {len(values)}.")
            if not (values[0].is_integer() and 1 <= values[0] <= n):
                raise Problem(f"Line {at}: there is no city {values[0]:g}, since DIMENSION is {n}.")
            if not np.isnan(xy[int(values[0]) - 1, 0]):
                raise Problem(f"Line {at}: city {values[0]:g} is given twice.")
            xy[int(values[0]) - 1] = values[1:]
        if len(section.rows) < n:
            raise Problem(f"{name} ends at line {section.end}, after {len(section.rows)} of the {n} cities.")
        return xy

    def matrix(self) -> Floats:
        n, layout = self.dimension(), self.choice("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *TRIANGLES])
        section = self.section("EDGE_WEIGHT_SECTION")
        cells = np.ones((n, n), bool)
        if layout in TRIANGLES:
            upper, diagonal = TRIANGLES[layout]
            cells = np.triu(cells, 1 - diagonal) if upper else np.tril(cells, diagonal - 1)
        numbers = section.numbers()
        if len(numbers) != cells.sum():
            raise Problem(
                f"EDGE_WEIGHT_SECTION ends at line {section.end} with {len(numbers):,} numbers, but {layout} "
                f"needs {cells.sum():,} for {n} cities."
            )
        matrix = np.zeros((n, n))
        matrix[cells] = numbers
        matrix = np.where(cells, matrix, matrix.T)
        np.fill_diagonal(matrix, 0)
        return matrix


def recognises(path: Path) -> bool:
    if path.suffix.lower() in (".tsp", ".atsp", ".tour"):
        return True
    opening = [match[1].upper() for _, text in first_lines(path)[:20] if (match := _OPENING.match(text))]
    return "DIMENSION" in opening and len(opening) > 1


def read(path: Path) -> Instance:
    """NAME.opt.tour beside NAME.tsp becomes the known tour. Opening a tour opens the problem beside it."""
    stem = re.sub(r"(\.opt)?\.tour$|\.tsp$", "", path.name, flags=re.IGNORECASE)
    if path.suffix.lower() == ".tour":
        tour, cities = read_tour(path), path.with_name(f"{stem}.tsp")
        if not cities.is_file():
            raise Problem(f"{path.name} is a tour without its cities: there is no {cities.name} beside it.")
        instance = _read_problem(cities)
        if len(tour) != len(instance.data):
            raise Problem(f"{path.name} has {len(tour)} cities, but {cities.name} has {len(instance.data)}.")
    else:
        instance, tour, beside = _read_problem(path), [], path.with_name(f"{stem}.opt.tour")
        with contextlib.suppress(Problem, OSError):  # It was not asked for, so it must not be in the way.
            tour = read_tour(beside) if beside.is_file() else []
    return Instance(instance.data, {**instance.values, "known": tour if len(tour) == len(instance.data) else None})


def _read_problem(path: Path) -> Instance:
    try:
        file = File(path)
        metric = METRICS[file.choice("EDGE_WEIGHT_TYPE", list(METRICS))]
        if metric != "matrix":
            xy, names = file.places("NODE_COORD_SECTION"), ("x", "y")
            if metric == "geo":  # The file has the latitude first; a map has it upwards.
                xy, names = xy[:, ::-1], GEO_FEATURES
            return Instance(Dataset(xy, features=names, name=path.name), {"distance": metric})
        matrix = file.matrix()
        shown = next((name for name in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION") if name in file.sections), None)
        if file.keywords.get("DISPLAY_DATA_TYPE", (0, ""))[1].upper() == "TWOD_DISPLAY":
            shown = "DISPLAY_DATA_SECTION"
        xy = file.places(shown) if shown else placed_by_scaling(matrix)
        return Instance(Dataset(xy, matrix, features=("x", "y"), target="to", name=path.name), {"distance": metric})
    except Problem as problem:
        raise _in_file(path, problem) from None


def read_tour(path: Path) -> list[int]:
    """The cities in order, numbered from 1."""
    try:
        file = File(path)
        section = file.section("TOUR_SECTION")
        numbers = section.numbers()
        tour = numbers[: numbers.index(-1)] if -1 in numbers else numbers
        n = file.dimension() if "DIMENSION" in file.keywords else len(tour)
        if sorted(tour) != list(range(1, n + 1)):
            raise Problem(f"TOUR_SECTION ends at line {section.end} without naming each of {n} cities once.")
        return [int(city) for city in tour]
    except Problem as problem:
        raise _in_file(path, problem) from None


def _in_file(path: Path, problem: Problem) -> Problem:
    return problem if path.name in str(problem) else Problem(f"{path.name}: {problem}")


def placed_by_scaling(matrix: Floats) -> Floats:
    """Classical multidimensional scaling: points in the plane whose distances come near the matrix's."""
    squares = ((matrix + matrix.T) / 2) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    xy = np.zeros((len(matrix), 2))
    xy[:, : len(matrix)] = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    return xy * np.where(xy[0] < 0, -1, 1)  # An eigenvector's sign is arbitrary.
