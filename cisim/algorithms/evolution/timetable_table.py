"""A school read from a table, in either of two layouts.

teacher, 1A, 1B, avoid          teacher, class, hours
Ada,     5,  3,  Fri 4-6        Ada,     1A,    5
Boole,   ,   4,                 Ada,     1B,    3
"""

from collections.abc import Sequence

import numpy as np

from cisim.algorithms.evolution.timetable_school import MOST_CLASSES, MOST_TEACHERS, as_data
from cisim.aliases import Floats
from cisim.data.dataset import Instance
from cisim.data.problems.text import is_number
from cisim.data.tables import Table
from cisim.data.tables.columns import Column, key
from cisim.errors import Problem

TEACHER, CLASS, HOURS = ("teacher", "teachers", "name"), ("class", "group", "form"), ("hours", "lessons", "periods")
WISHES, TOTALS, IGNORED = ("avoid", "preferences"), ("total", "sum"), ("subject", "id", "no", "no.")


def read_school(table: Table) -> Instance:
    if table.rows > MOST_TEACHERS * MOST_CLASSES or len(table.columns) > MOST_CLASSES + 5:
        raise Problem(f"{table.name} is too large: the limits are {MOST_TEACHERS} teachers and {MOST_CLASSES} classes.")
    wishes = _named(table.columns, WISHES)
    columns = [each for each in table.columns if each is not wishes and key(each.name) not in TOTALS + IGNORED]
    teacher = _named(columns, TEACHER) or next((each for each in columns[:1] if not each.numeric), None)
    columns = [each for each in columns if each is not teacher]
    if not columns:
        raise Problem(f"{table.name} needs a column of teachers' names, then a column of hours for each class.")
    names = [teacher.cell(row) if teacher else f"T{row + 1}" for row in range(table.rows)]
    rows = [row for row, name in enumerate(names) if key(name) not in TOTALS]
    classes = [each.name for each in columns]
    if rows and not table.options.header and key(names[0]) in ("", *TEACHER):  # Classes called 1, 2, 3 look like data.
        classes, rows = [each.cell(0) for each in columns], rows[1:]
    for row in rows:
        if not names[row]:
            raise Problem(f"{table.name}, line {table.lines[row]}: the teacher has no name.")
    names = [names[row] for row in rows]
    avoid = "; ".join(
        f"{name.replace(';', ',')}: {wishes.cell(row).replace(';', ',')}"
        for name, row in zip(names, rows, strict=True)
        if wishes and wishes.cell(row)
    )

    group, amount = _named(columns, CLASS), _named(columns, HOURS)
    if not (group and amount) and len(columns) == 2 and len(set(names)) < len(names) and not columns[0].numeric:
        group, amount = columns
    if group and amount:
        groups = [group.cell(row) for row in rows]
        if "" in groups:
            raise Problem(f"{table.name}, line {table.lines[rows[groups.index('')]]}: the class has no name.")
        names, classes, hours = _crossed(names, groups, _hours(table, amount, rows))
    else:
        hours = np.column_stack([_hours(table, each, rows) for each in columns])
    if not names:
        raise Problem(f"{table.name} lists no teachers.")
    return Instance(as_data(table.name, names, classes, hours.tolist()), {"avoid": avoid})


def _named(columns: Sequence[Column], names: Sequence[str]) -> Column | None:
    return next((column for column in columns if key(column.name) in names), None)


def _hours(table: Table, column: Column, rows: Sequence[int]) -> Floats:
    """An empty cell is 0. One that the table's reader could not use looks empty too, but must not pass for 0."""

    def refusal(line: int, cell: str) -> Problem:
        return Problem(
            f"{table.name}, line {line}: {cell[:30]!r} under {column.name!r} is not a whole number of hours."
        )

    if column.stray:
        raise refusal(*column.stray)
    cells = [column.cell(row) for row in rows]
    for row, cell in zip(rows, cells, strict=True):
        if cell not in ("", "-") and not (is_number(cell) and float(cell) >= 0 and float(cell).is_integer()):
            raise refusal(table.lines[row], cell)
    return np.array([0.0 if cell in ("", "-") else float(cell) for cell in cells])


def _crossed(teachers: list[str], classes: list[str], amounts: Floats) -> tuple[list[str], list[str], Floats]:
    """Lines about the same teacher and class add up."""
    rows, columns = ({name: i for i, name in enumerate(dict.fromkeys(names))} for names in (teachers, classes))
    if len(rows) > MOST_TEACHERS or len(columns) > MOST_CLASSES:
        raise Problem(
            f"The table has {len(rows):,} teachers and {len(columns):,} classes; "
            f"the limits are {MOST_TEACHERS} and {MOST_CLASSES}."
        )
    hours = np.zeros((len(rows), len(columns)))
    for teacher, group, amount in zip(teachers, classes, amounts, strict=True):
        hours[rows[teacher], columns[group]] += amount
    return list(rows), list(columns), hours
