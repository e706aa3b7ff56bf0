"""The distances between cities, and the built-in maps."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from cisim.aliases import Floats
from cisim.core.explanation import count, num
from cisim.data.dataset import Dataset, Instance
from cisim.data.problems.tsplib import MOST_CITIES
from cisim.errors import Problem

Distance = Literal["euclidean", "sphere", "rounded", "ceiling", "att", "geo", "matrix"]
EARTH_RADIUS = 6371.0
TSPLIB_RADIUS, TSPLIB_PI = 6378.388, 3.141592  # Its published lengths depend on these very digits.


def distances(data: Dataset, distance: Distance) -> Floats:
    if not 2 <= len(data) <= MOST_CITIES:
        remedy = "Choose Point and click on the map." if len(data) < 2 else "Delete some."
        raise Problem(f"A tour takes 2 to {MOST_CITIES:,} cities, not {len(data):,}. {remedy}")
    if len(data.features) != 2:
        raise Problem(f"Cities have two coordinates, but this data has {count(len(data.features), 'column')}.")
    if distance == "matrix":
        return _given(data)
    x, y = data.X.T
    if distance in ("sphere", "geo") and (np.abs(y) > 90).any():
        raise Problem(f"City {np.abs(y).argmax() + 1} has a latitude beyond ±90°.", {"distance": "euclidean"})
    squares = (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2
    found: Floats
    match distance:
        case "euclidean":
            found = np.sqrt(squares)
        case "rounded":
            found = np.floor(np.sqrt(squares) + 0.5)
        case "ceiling":
            found = np.ceil(np.sqrt(squares))
        case "att":
            found = np.ceil(np.sqrt(squares / 10))
        case "sphere":
            found = EARTH_RADIUS * _angles(np.radians(data.X))
        case "geo":
            degrees = np.trunc(data.X)
            found = np.floor(TSPLIB_RADIUS * _angles(TSPLIB_PI * (degrees + 5 * (data.X - degrees) / 3) / 180) + 1)
    np.fill_diagonal(found, 0)
    return found


def _angles(radians: Floats) -> Floats:
    """Between points on a sphere, by the haversine formula."""
    east, north = radians.T
    across = np.outer(np.cos(north), np.cos(north)) * np.sin((east[:, None] - east) / 2) ** 2
    angles: Floats = 2 * np.arcsin(np.sqrt((np.sin((north[:, None] - north) / 2) ** 2 + across).clip(0, 1)))
    return angles


def _given(data: Dataset) -> Floats:
    """A row's identity is its column, so cities can be deleted."""
    if data.y is None or data.y.ndim != 2:
        raise Problem("These cities come with no table of distances.", {"distance": "euclidean"})
    if not 0 <= data.ids.min() <= data.ids.max() < data.y.shape[1]:
        message = "The table of distances has no column for a new city. Undo, or measure on the map."
        raise Problem(message, {"distance": "euclidean"})
    found = np.ascontiguousarray(data.y[:, data.ids], dtype=float)
    np.fill_diagonal(found, 0)
    for i, j in np.argwhere((found != found.T) | (found < 0))[:1]:
        raise Problem(
            f"From city {i + 1} to {j + 1} it is {num(found[i, j], 9)}, and back {num(found[j, i], 9)}. "
            "Distances must be the same both ways, and not negative."
        )
    return found


def _scattered(n: int) -> Floats:
    """Random, but no two so close that their markers would overlap."""
    random = np.random.RandomState(n)  # The legacy generator's numbers never change.
    xy = np.empty((0, 2))
    while len(xy) < n:
        city = np.round(random.uniform((0, 0), (140, 90)))
        if np.hypot(*(xy - city).T).min(initial=np.inf) > 55 / np.sqrt(n):
            xy = np.vstack([xy, city])
    return xy


def _circle(n: int) -> Floats:
    angles = 2 * np.pi * (7 * np.arange(n) % n) / n
    return 50 * np.column_stack([np.cos(angles), np.sin(angles)])


def _grid(side: int) -> Floats:
    return 10.0 * np.column_stack(np.divmod(np.arange(side * side), side))


def _instance(name: str, make: Callable[[int], Floats], size: int) -> Instance:
    return Instance(Dataset(make(size), features=("x", "y"), name=name), {"distance": "euclidean", "known": None})


INSTANCES = {
    name: partial(_instance, name, make, size)
    for name, make, size in (
        ("30-cities", _scattered, 30),
        ("8-cities", _scattered, 8),
        ("100-cities", _scattered, 100),
        ("200-cities", _scattered, 200),
        ("ring", _circle, 24),
        ("grid", _grid, 8),
        ("blank-map", _scattered, 0),
    )
}
