"""Data by name: generators such as `moons` or `moons:size=500,noise=0.2,seed=3`, and the bundled real sets."""

import csv
from dataclasses import dataclass
from functools import cache

import numpy as np

from cisim.data.dataset import Dataset
from cisim.data.generators import GENERATORS
from cisim.errors import Problem, unknown
from cisim.files import resource

LARGEST_SIZE = 1_000_000


@dataclass(frozen=True)
class RealSet:
    title: str
    credit: str
    classes: bool = True


REAL_SETS = {
    "iris": RealSet("Iris", "R. A. Fisher (1936), from E. Anderson's measurements"),
    "wine": RealSet("Wine", "M. Forina and others, PARVUS; S. Aeberhard"),
    "breast-cancer": RealSet("Breast cancer", "W. H. Wolberg, W. N. Street and O. L. Mangasarian (1995)"),
    "digits": RealSet("Digits", "E. Alpaydin and C. Kaynak (1998)"),
    "diabetes": RealSet("Diabetes", "B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004)", classes=False),
}


@dataclass(frozen=True)
class Recipe:
    """The settings of a generator. Its text is the name of the data that it makes."""

    generator: str
    size: int
    noise: float
    seed: int = 0

    @classmethod
    def parse(cls, name: str) -> "Recipe | None":
        """None unless `name` starts with the name of a generator."""
        generator, _, options = name.partition(":")
        if generator not in GENERATORS:
            return None
        given = {"size": str(GENERATORS[generator].size), "noise": str(GENERATORS[generator].noise), "seed": "0"}
        for option in filter(None, options.split(",")):
            key, _, value = option.partition("=")
            if key.strip() not in given:
                raise unknown("setting of a generator", key, given)
            given[key.strip()] = value
        try:
            return cls(generator, int(given["size"]), float(given["noise"]), int(given["seed"]))
        except ValueError:
            raise Problem(f"In {name!r}, size and seed must be whole numbers and noise a number.") from None

    def __str__(self) -> str:
        return f"{self.generator}:size={self.size},noise={self.noise!r},seed={self.seed}"

    def make(self) -> Dataset:
        if not (1 <= self.size <= LARGEST_SIZE and 0 <= self.noise <= 1e6 and self.seed >= 0):
            raise Problem("A generator takes a size from 1 to 1,000,000, noise from 0 to 1e6 and a seed of 0 or more.")
        generator = GENERATORS[self.generator]
        X, y = generator.make(self.size, self.noise, np.random.default_rng(self.seed))
        if generator.classes:
            return Dataset(X, y, name=str(self), target="class", classes=np.unique(y).tolist())
        return Dataset(X, y, name=str(self), features=["x"] if X.shape[1] == 1 else ())


def is_named(name: str) -> bool:
    return name in REAL_SETS or name.partition(":")[0] in GENERATORS


def named_data(name: str) -> Dataset:
    if name in REAL_SETS:
        return _real_set(name)
    recipe = Recipe.parse(name)
    if recipe is None:
        raise unknown("file or dataset", name, [*GENERATORS, *REAL_SETS])
    return recipe.make()


@cache
def _real_set(name: str) -> Dataset:
    with resource("datasets", f"{name}.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    cells = np.array(rows)
    y = cells[:, -1].astype({"digits": np.int64, "diabetes": float}.get(name, str))
    return Dataset(cells[:, :-1].astype(float), y, features=header[:-1], target=header[-1], name=name)
