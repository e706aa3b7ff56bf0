"""What a user waits for: a table to open, and a command to return."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from cisim.algorithms.registry import ENTRIES
from cisim.data.tables import read_table
from cisim.files import resource
from tests.benchmarks.timing import best_times, duration, heading, met, row

COLUMNS = 20
SECONDS_PER_ROW = 1 / 100_000


def write_table(path, rows, separator, decimal, label):
    """Numbers with six decimals, and then a class."""
    numbers = np.random.default_rng(0).normal(size=(min(rows, 10_000), COLUMNS - 1))
    lines = [separator.join([*(f"{x:.6f}" for x in cells), label.format(i % 3)]) for i, cells in enumerate(numbers)]
    header = separator.join([*(f"x{j}" for j in range(1, COLUMNS)), "class"])
    body = "".join(f"{line}\n" for line in lines).replace(".", decimal)
    path.write_text(f"{header}\n{body * (rows // len(lines))}")


def open_table(path, rows):
    assert read_table(path).default_dataset().X.shape == (rows, COLUMNS - 1)


def tables(repeats, rows=100_000):
    heading("Table", "Size", "Opens in", "Goal", "Met")
    for name, length, *form in [
        ("commas", rows, ",", ".", "c{}"),
        ("semicolons, decimal commas", rows, ";", ",", "c{}"),
        ("commas, quoted labels", rows, ",", ".", '"c{}"'),
        ("commas", 10 * rows, ",", ".", "c{}"),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            write_table(path, length, *form)
            [best] = best_times([partial(open_table, path, length)], repeats)
        goal = length * SECONDS_PER_ROW
        row(name, f"{length:,} × {COLUMNS}", duration(best), duration(goal), met(best <= goal))


def commands(repeats):
    """The warm-up fills the cache of compiled kernels, as a user's first run does."""
    heading("Command", "Wall time")
    for words in [["--version"], ["list"], ["inspect", "iris.csv"], *(["run", id, "--json"] for id in ENTRIES)]:
        command = [sys.executable, "-m", "cisim", *words]
        call = partial(subprocess.run, command, cwd=resource("datasets"), capture_output=True, check=True)
        row(f"`cisim {' '.join(words)}`", duration(*best_times([call], repeats)))
