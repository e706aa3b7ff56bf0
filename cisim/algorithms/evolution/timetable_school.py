"""The problem that a timetable solves: who must teach which class for how many hours, and in what week.

As a `Dataset`, a school has a row for each teacher and a column for each class, and the teachers' names as its target.
"""

import re
from collections.abc import Sequence

import numpy as np

from cisim.aliases import Bools, Ints
from cisim.core.explanation import count, listed, num
from cisim.data.dataset import Dataset, Instance
from cisim.errors import Problem

DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
MOST_TEACHERS, MOST_CLASSES, LONGEST_DAY = 200, 100, 16

_WISH = re.compile(rf"({'|'.join(DAYS)})[a-z]*\s*(?:(\d\d?)(?:\s*[-–]\s*(\d\d?))?)?", re.IGNORECASE | re.ASCII)


class School:
    """Raises `Problem` unless a timetable exists. By Kőnig's theorem one does if everyone's hours fit in the week."""

    def __init__(self, data: Dataset | None, days: int, per_day: int, wishes: str) -> None:
        if data is None or len(data) == 0:
            raise Problem("There are no teachers. Add a row to the Data table, or open a table of hours.")
        if len(data) > MOST_TEACHERS or len(data.features) > MOST_CLASSES:
            raise Problem(
                f"The table has {count(len(data), 'teacher')} and {count(len(data.features), 'class', 'classes')}; "
                f"the limits are {MOST_TEACHERS} and {MOST_CLASSES}."
            )
        self.days, self.per_day, self.hours = days, per_day, days * per_day
        self.teachers, self.classes = _names(data), data.features
        for t, c in np.argwhere((data.X < 0) | (np.round(data.X) != data.X))[:1]:
            raise Problem(
                f"{self.teachers[t]} has {num(data.X[t, c], 9)} hours with {self.classes[c]}: "
                "hours must be whole numbers, 0 or more."
            )
        if not data.X.any():
            raise Problem("No hours are required, so there is nothing to plan. Enter some in the Data table.")
        self._check_demand(data)
        self.required: Ints = data.X.astype(np.int64)
        self.lessons = int(self.required.sum())
        self.unheeded: list[str] = []
        """Wishes of teachers that the school does not have, or for hours outside its week."""
        self.avoided = self._read_wishes(wishes)

    def _check_demand(self, data: Dataset) -> None:
        demands = [(n, f"{name} must teach") for name, n in zip(self.teachers, data.X.sum(axis=1), strict=True)]
        demands += [(n, f"class {name} must attend") for name, n in zip(self.classes, data.X.sum(axis=0), strict=True)]
        excessive = sorted((demand for demand in demands if demand[0] > self.hours), key=lambda demand: -demand[0])
        if excessive:
            told = listed((f"{who} {num(n)} hours" for n, who in excessive), most=4)
            needed = int(np.ceil(excessive[0][0] / self.days))
            raise Problem(
                f"No timetable can exist: {told}, but a week of {count(self.days, 'day')} × "
                f"{count(self.per_day, 'hour')} has only {self.hours}. Lower the demand or lengthen the week.",
                {"hours": needed} if needed <= LONGEST_DAY else {},
            )

    def when(self, hour: int) -> str:
        return f"{DAYS[hour // self.per_day]} {hour % self.per_day + 1}"

    def _read_wishes(self, text: str) -> Bools:
        avoided = np.zeros((len(self.teachers), self.days, self.per_day), dtype=bool)
        rows = {_spelled(name): t for t, name in enumerate(self.teachers)}
        folded = {name.casefold(): t for name, t in rows.items()}
        for entry in filter(str.strip, text.split(";")):
            name, colon, times = entry.rpartition(":")
            t = rows.get(_spelled(name), folded.get(_spelled(name).casefold()))
            for time in times.split(","):
                wish = _WISH.fullmatch(time.strip())
                first, last = (int(wish[2] or 1), int(wish[3] or wish[2] or self.per_day)) if wish else (0, 0)
                if not (colon and wish and 1 <= first <= last):
                    raise Problem(
                        f"Cannot read {entry.strip()[:40]!r} in avoid. Write it as Ada: Mon, Tue 1-3; Bo: Fri 6."
                    )
                day = DAYS.index(wish[1].title())
                if t is None or day >= self.days or first > self.per_day:
                    self.unheeded.append(f"{name.strip()}: {time.strip()}")
                else:
                    avoided[t, day, first - 1 : last] = True
        return avoided.reshape(len(self.teachers), self.hours)

    def written(self, avoided: Bools) -> str:
        """The text that reads as these wishes."""
        entries = []
        for name, week in zip(self.teachers, avoided.reshape(-1, self.days, self.per_day), strict=True):
            times = []
            for day, hours in zip(DAYS, week, strict=False):
                for start, end in np.flatnonzero(np.diff(hours, prepend=False, append=False)).reshape(-1, 2):
                    span = f" {end}" if end - start == 1 else f" {start + 1}-{end}"
                    times.append(day if hours.all() else day + span)
            if times:
                entries.append(f"{_spelled(name)}: {', '.join(times)}")
        return "; ".join(entries)


def _spelled(name: str) -> str:
    """A name as the wishes can hold it."""
    return " ".join(name.replace(";", ",").split())


def _names(data: Dataset) -> tuple[str, ...]:
    """Namesakes are numbered, so that wishes and exports can tell them apart."""
    if data.y is None or data.y.ndim > 1:
        return tuple(f"T{t + 1}" for t in range(len(data)))
    names: list[str] = []
    for label in data.y.tolist():
        name, n = str(label), 1
        while name in names:
            n += 1
            name = f"{label} ({n})"
        names.append(name)
    return tuple(names)


def as_data(name: str, teachers: Sequence[str], classes: Sequence[str], hours: Sequence[Sequence[float]]) -> Dataset:
    return Dataset(hours, list(teachers), features=list(classes), target="teacher", name=name)


def school() -> Instance:
    hours = {
        "Ada": (5, 5, 5, 0, 0, 0),
        "Boole": (0, 0, 0, 5, 5, 5),
        "Curie": (2, 2, 2, 2, 3, 3),
        "Darwin": (2, 2, 2, 2, 2, 2),
        "Eliot": (5, 0, 5, 0, 4, 0),
        "Frost": (0, 5, 0, 5, 0, 4),
        "Goethe": (3, 3, 3, 3, 3, 3),
        "Hume": (2, 2, 2, 2, 2, 2),
        "Ibsen": (1, 1, 1, 1, 2, 2),
        "Joule": (0, 0, 2, 2, 2, 2),
        "Kahlo": (2, 2, 1, 1, 0, 0),
        "Liszt": (1, 1, 1, 1, 1, 1),
    }
    data = as_data("school", list(hours), ["1A", "1B", "2A", "2B", "3A", "3B"], list(hours.values()))
    wishes = "Ada: Fri 4-6; Curie: Mon; Hume: Tue 1-3; Kahlo: Thu, Fri; Liszt: Mon, Tue"
    return Instance(data, {"days": 5, "hours": 6, "daily_maximum": 4, "avoid": wishes})


def tiny() -> Instance:
    data = as_data("tiny", ["Ada", "Boole", "Curie"], ["1A", "1B"], [(2, 1), (1, 2), (1, 1)])
    return Instance(data, {"days": 2, "hours": 3, "daily_maximum": 2, "avoid": "Curie: Mon"})


def packed() -> Instance:
    """Ten teachers and ten classes, and not one free hour for any of them."""
    first = [6, 5, 4, 4, 3, 3, 2, 2, 1, 0]
    classes = [f"{year}{letter}" for year in "12345" for letter in "AB"]
    teachers = ["Ada", "Boole", "Curie", "Darwin", "Eliot", "Frost", "Goethe", "Hume", "Ibsen", "Joule"]
    data = as_data("packed", teachers, classes, [first[-t:] + first[:-t] for t in range(10)])
    return Instance(data, {"days": 5, "hours": 6, "daily_maximum": 6, "avoid": ""})
