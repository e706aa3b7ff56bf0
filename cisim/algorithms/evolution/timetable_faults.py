"""What is wrong with a timetable.

A timetable is a matrix `week[teacher, hour]` that holds a class, counted from 1, or FREE. A cell has room for one
class, so the representation itself keeps a teacher from being in two places. Everything else has to be counted.
"""

import numpy as np
from numpy.typing import NDArray

from cisim.aliases import Bools, Ints
from cisim.maths.compiled import kernel

Weeks = NDArray[np.uint8]
"""One timetable (teachers, hours), or a population of them."""
FREE = 0

CLASHES, WRONG_HOURS, CLASS_GAPS, TEACHER_GAPS, UNWANTED, IMBALANCE, OVERTIME = range(7)
HARD, SOFT = slice(0, CLASS_GAPS), slice(CLASS_GAPS, None)
NAMES = ("clashes", "wrong_hours", "class_gaps", "teacher_gaps", "unwanted_hours", "imbalance", "overtime")


@kernel
def attendance(week: Weeks, classes: int) -> Weeks:
    """`[class, hour]`: how many teachers the class has then. Row 0 counts the teachers who are free."""
    present = np.zeros((classes + 1, week.shape[1]), np.uint8)
    for t in range(week.shape[0]):
        for h in range(week.shape[1]):
            present[week[t, h], h] += 1
    return present


@kernel
def day_of(rows: Weeks, row: int, start: int, length: int) -> tuple[int, int]:
    """How many hours of a day are busy, and how many free ones lie between those."""
    busy, first, last = 0, 0, -1
    for h in range(start, start + length):
        if rows[row, h]:
            first = first if busy else h
            busy, last = busy + 1, h
    return busy, last - first + 1 - busy


@kernel
def count_faults(weeks: Weeks, required: Ints, avoided: Bools, per_day: int, daily_maximum: int) -> Ints:
    """For each timetable, a count of each kind of fault."""
    (n, teachers, hours), classes = weeks.shape, required.shape[1]
    faults, taught = np.zeros((n, 7), np.int64), np.zeros(classes + 1, np.int64)
    due = np.zeros(classes + 1, np.int64)
    for t in range(teachers):
        for c in range(classes):
            due[c + 1] += required[t, c]
    for i in range(n):
        week = weeks[i]
        for t in range(teachers):
            for h in range(hours):
                taught[week[t, h]] += 1
                faults[i, UNWANTED] += avoided[t, h] and week[t, h] != FREE
            for c in range(1, classes + 1):
                faults[i, WRONG_HOURS] += abs(taught[c] - required[t, c - 1])
                taught[c] = 0
            for start in range(0, hours, per_day):
                busy, gaps = day_of(week, t, start, per_day)
                faults[i, TEACHER_GAPS] += gaps
                faults[i, OVERTIME] += max(busy - daily_maximum, 0)
        present = attendance(week, classes)
        for c in range(1, classes + 1):
            for h in range(hours):
                faults[i, CLASHES] += max(np.int64(present[c, h]) - 1, 0)
            # In a balanced week, every day has the mean number of lessons, rounded down or up.
            fewest, most = due[c] * per_day // hours, -(-due[c] * per_day // hours)
            for start in range(0, hours, per_day):
                busy, gaps = day_of(present, c, start, per_day)
                faults[i, CLASS_GAPS] += gaps
                faults[i, IMBALANCE] += max(fewest - busy, busy - most, 0)
    return faults


def clashing(week: Weeks, classes: int) -> Bools:
    """The lessons whose class has another one at the same hour."""
    shared: Bools = attendance(week, classes)[week, np.arange(week.shape[1])] > 1
    return shared & (week > FREE)


def gaps_in(busy: Bools, per_day: int) -> Bools:
    """The free hours that have a busy one before and after them on the same day."""
    days = busy.reshape(-1, per_day)
    begun, unfinished = np.logical_or.accumulate(days, 1), np.logical_or.accumulate(days[:, ::-1], 1)[:, ::-1]
    gaps: Bools = begun & unfinished & ~days
    return gaps.reshape(busy.shape)
