"""Knapsack instances in the layouts of the usual collections.

n capacity          or n and the capacity on a line each (kplib)
value weight        n lines
0 1 1 0 …           optionally the best selection (Pisinger), which is not used
"""

from pathlib import Path

from cisim.data.dataset import Dataset, Instance
from cisim.data.problems.text import Line, first_lines, is_number, number, read_lines
from cisim.errors import Problem

FEATURES = ("weight", "value")


def recognises(path: Path) -> bool:
    """Whether the file can hardly be anything else: it is named like one, or is a whole one."""
    lines = first_lines(path)
    if path.suffix.lower() == ".kp":
        return True
    if not _could_be(lines):
        return False
    if "_kp_" in path.name or path.name.startswith("knapPI"):
        return True
    try:
        return len(_parse(lines, path.name).data) > 2
    except Problem:
        return False


def resembles(path: Path) -> bool:
    """Whether a file that is known to be about a knapsack is in these layouts, perhaps damaged, and not a table."""
    return path.suffix.lower() == ".kp" or _could_be(first_lines(path))


def _could_be(lines: list[Line]) -> bool:
    rows = [text.split() for _, text in lines if not text.startswith("#")][:1]
    return bool(rows) and len(rows[0]) <= 2 and all(map(is_number, rows[0])) and float(rows[0][0]).is_integer()


def read(path: Path) -> Instance:
    lines = read_lines(path)
    try:
        return _parse(lines, path.name)
    except Problem as problem:
        raise Problem(f"{path.name}: {problem}") from None


def _parse(lines: list[Line], name: str) -> Instance:
    rows = [(at, [number(word, at) for word in text.split()]) for at, text in lines if not text.startswith("#")]
    if not rows:
        raise Problem("The file is empty.")
    start = 2 if len(rows[0][1]) == 1 else 1
    head = [value for _, values in rows[:start] for value in values]
    if len(head) != 2 or head[0] < 1 or not head[0].is_integer() or head[1] < 0:
        raise Problem(f"Line {rows[0][0]}: the file must begin with the number of items and the capacity.")
    n = int(head[0])
    items, rest = rows[start : start + n], rows[start + n :]
    for at, values in items:
        if len(values) != 2:
            raise Problem(f"Line {at} must hold two numbers, an item's value and its weight, but has {len(values)}.")
        if min(values) < 0:
            raise Problem(f"Line {at}: a value or a weight cannot be negative.")
    if len(items) < n:
        raise Problem(
            f"The file ends at line {rows[-1][0]}, after {len(items)} of the {n:,} items that line {rows[0][0]} "
            "announces. If it is a plain table, head its columns weight and value."
        )
    selection = [value for _, values in rest for value in values]
    if rest and (len(selection) != n or not set(selection) <= {0, 1}):
        raise Problem(
            f"Line {rest[0][0]} follows the {n} items that line {rows[0][0]} announces, but is not {n} zeros and ones."
        )
    return Instance(Dataset([values[::-1] for _, values in items], features=FEATURES, name=name), {"capacity": head[1]})
