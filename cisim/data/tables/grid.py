"""What every format is read into: columns of text that have not been given a meaning yet."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

from cisim.aliases import Progress
from cisim.data.dataset import MOST_CELLS
from cisim.errors import Problem

MOST_COLUMNS = 50_000
BLOCK_CELLS = 20_000  # Few enough that no call on a block keeps the window waiting.
JOINT = "\0"  # Text that holds it is refused as binary, so it can stand between cells.

Record = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""


@dataclass(frozen=True)
class Batch:
    """Records on consecutive lines, all equally long, as one block for each column: no Python runs for each row."""

    lines: range
    blocks: list[str]

    def records(self) -> Iterator[Record]:
        rows = zip(*(block.split(JOINT) for block in self.blocks), strict=True)
        return zip(self.lines, map(list, rows), strict=True)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. None means detect. A separator of one space stands for any run of blanks."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise Problem(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.separator not in (None, "  ") and (len(self.separator or "") != 1 or self.separator in '"\r\n\0'):
            raise Problem(f"The separator must be one character other than a quote, not {self.separator!r}.")


@dataclass
class Grid:
    """Each column is a list of blocks, and a block is many cells joined into one string.

    That takes about as much memory as the file; a string for every cell would take ten times as much.
    """

    names: list[str] | None
    blocks: list[list[str]]
    lines: "array[int]" = field(default_factory=lambda: array("q"))
    notes: list[str] = field(default_factory=list)
    nominal: dict[int, list[str]] = field(default_factory=dict)
    """The labels of the columns that the file declares to hold labels."""
    row_labels: bool = False
    declaration: str = ""

    def fill(self, rows: Iterable[Record | Batch]) -> None:
        """Append rows that have one cell for each column."""
        runs: Iterator[tuple[type, Iterator[Any]]] = groupby(rows, type)
        for kind, alike in runs:
            if kind is Batch:
                for batch in alike:
                    self._append(batch.lines, batch.blocks)
                continue
            while records := list(islice(alike, max(8, BLOCK_CELLS // len(self.blocks)))):
                columns = zip(*[cells for _, cells in records], strict=True)
                self._append([line for line, _ in records], map(JOINT.join, columns))

    def _append(self, lines: Iterable[int], blocks: Iterable[str]) -> None:
        self.lines.extend(lines)
        check_size(len(self.lines), len(self.blocks))
        for column, block in zip(self.blocks, blocks, strict=True):
            column.append(block)


def check_size(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise Problem(f"The table has {columns:,} columns; the limit is {MOST_COLUMNS:,}. Put each sample on a line.")
    if rows * columns > MOST_CELLS:
        raise Problem(
            f"The table has more than the limit of {MOST_CELLS:,} cells: with {columns:,} columns, "
            f"keep at most {MOST_CELLS // columns:,} rows."
        )


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one stage of a job."""
    return lambda share: progress(start + (end - start) * share)


def quoted(text: str) -> str:
    """A user's text, short and on one line, for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
