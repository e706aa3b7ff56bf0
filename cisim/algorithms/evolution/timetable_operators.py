"""The operators on timetables. Each keeps one hard constraint and may break the other:

    cross by rows       keeps every teacher's hours, but makes clashes
    cross by columns    makes no clash, but gets the hours wrong
    swap runs or days   keeps the teacher's hours, but makes clashes

Repair mends both: first the hours, then the clashes.
"""

import numpy as np

from cisim.algorithms.evolution.timetable_faults import FREE, Weeks, attendance
from cisim.aliases import Bools, Ints
from cisim.maths import chance
from cisim.maths.compiled import kernel


def scattered(required: Ints, hours: int, n: int, seed: int) -> Weeks:
    """n timetables in which each teacher has the right lessons, at random hours."""
    counts = np.column_stack([hours - required.sum(axis=1), required])
    week = np.array([np.repeat(np.arange(len(row)), row) for row in counts], dtype=np.uint8)
    return np.ascontiguousarray(np.random.default_rng(seed).permuted(np.tile(week, (n, 1, 1)), axis=2))


@kernel
def cross(weeks: Weeks, mates: Ints, by_rows: bool, key: int, cuts: Ints) -> None:
    """Each pair swaps the teachers, or the hours, from a random cut on. `cuts` gets (first teacher, first hour)."""
    n, teachers, hours = weeks.shape
    for i in range(n):
        j = mates[i]
        if j < 0:
            cuts[i, 0] = cuts[i, 1] = 0
        elif j > i:
            cut = 1 + chance.below(key, i, (teachers if by_rows else hours) - 1)
            cuts[i, 0] = cuts[j, 0] = cut if by_rows else 0
            cuts[i, 1] = cuts[j, 1] = 0 if by_rows else cut
            for t in range(cuts[i, 0], teachers):
                for h in range(cuts[i, 1], hours):
                    weeks[i, t, h], weeks[j, t, h] = weeks[j, t, h], weeks[i, t, h]


@kernel
def swap(week: Weeks, t: int, a: int, b: int, length: int) -> None:
    """Exchange the `length` hours from a with those from b, for teacher t."""
    for h in range(length):
        week[t, a + h], week[t, b + h] = week[t, b + h], week[t, a + h]


@kernel
def swap_runs(weeks: Weeks, probability: float, longest: int, key: int, swaps: Ints) -> None:
    """Swap two adjacent runs of one teacher's hours. `swaps` gets (teacher, a, b, length), with length 0 for none."""
    n, teachers, hours = weeks.shape
    for i in range(n):
        t = a = length = 0
        if hours > 1 and chance.uniform(key, 4 * i) < probability:
            t = chance.below(key, 4 * i + 1, teachers)
            length = 1 + chance.below(key, 4 * i + 2, min(longest, hours // 2))
            a = chance.below(key, 4 * i + 3, hours - 2 * length + 1)
            swap(weeks[i], t, a, a + length, length)
        swaps[i, 0], swaps[i, 1], swaps[i, 2], swaps[i, 3] = t, a, a + length, length


@kernel
def swap_days(weeks: Weeks, probability: float, per_day: int, key: int, swaps: Ints) -> None:
    """Swap two of one teacher's days. `swaps` is filled as by `swap_runs`."""
    n, teachers, hours = weeks.shape
    days = hours // per_day
    for i in range(n):
        t = a = b = length = 0
        if days > 1 and chance.uniform(key, 4 * i) < probability:
            t, length = chance.below(key, 4 * i + 1, teachers), per_day
            a = chance.below(key, 4 * i + 2, days)
            b = (a + 1 + chance.below(key, 4 * i + 3, days - 1)) % days
            swap(weeks[i], t, a * per_day, b * per_day, length)
        swaps[i, 0], swaps[i, 1], swaps[i, 2], swaps[i, 3] = t, min(a, b) * per_day, max(a, b) * per_day, length


@kernel
def mend_hours(week: Weeks, required: Ints, key: int) -> int:
    """Drop surplus lessons, then add the missing ones, if possible when the class is free. Returns how many of both."""
    (teachers, hours), classes = week.shape, required.shape[1]
    present, surplus, changes = attendance(week, classes), np.zeros(classes + 1, np.int64), 0
    for t in range(teachers):
        for c in range(classes):
            surplus[c + 1] = -required[t, c]
        for h in range(hours):
            surplus[week[t, h]] += 1
        start = chance.below(key, t, hours)
        for c in range(1, classes + 1):
            for k in range(hours if surplus[c] > 0 else 0):
                h = (start + k) % hours
                if week[t, h] == c and surplus[c] > 0:
                    week[t, h], present[c, h] = FREE, present[c, h] - 1
                    surplus[c], changes = surplus[c] - 1, changes + 1
        for c in range(1, classes + 1):
            for k in range(2 * hours if surplus[c] < 0 else 0):  # The second time round, a clash will have to do.
                h = (start + k) % hours
                if week[t, h] == FREE and surplus[c] < 0 and (present[c, h] == 0 or k >= hours):
                    week[t, h], present[c, h] = c, present[c, h] + 1
                    surplus[c], changes = surplus[c] + 1, changes + 1
    return changes


@kernel
def shift_along_chain(week: Weeks, present: Weeks, t: int, a: int, b: int) -> None:
    """Teacher t swaps hours a and b. If that brings a busy class to a, its teacher there swaps too, and so on.

    If t's class has a clash at a and is free at b, this leaves fewer clashes (a Kempe chain).
    """
    swapped = np.zeros(len(week), np.bool_)
    while t >= 0:
        leaving, coming = week[t, a], week[t, b]
        week[t, a], week[t, b], swapped[t] = coming, leaving, True
        present[leaving, a] -= 1
        present[leaving, b] += 1
        present[coming, b] -= 1
        present[coming, a] += 1
        t = -1
        for other in range(len(week)):
            if coming != FREE and week[other, a] == coming and not swapped[other]:
                t = other


@kernel
def mend_clashes(week: Weeks, classes: int, most: int, key: int) -> int:
    """Move up to `most` clashing lessons, each to an hour when its class is free. Returns how many were moved."""
    teachers, hours = week.shape
    present, moved = attendance(week, classes), 0
    first_hour, first_teacher = chance.below(key, 0, hours), chance.below(key, 1, teachers)
    for k in range(hours):
        a = (first_hour + k) % hours
        for j in range(teachers):
            t = first_teacher + j - teachers * (first_teacher + j >= teachers)
            c = week[t, a]
            if present[c, a] > 1 and c != FREE and moved < most:
                b, start = -1, chance.below(key, 2 + moved, hours)
                for step in range(hours):
                    h = (start + step) % hours
                    if present[c, h] == 0:
                        b = h
                        if week[t, h] == FREE or present[week[t, h], a] == 0:  # Nobody else need move.
                            break
                shift_along_chain(week, present, t, a, b)
                moved += 1
    return moved


@kernel
def repair(weeks: Weeks, required: Ints, most_clashes: int, key: int, first: int) -> Bools:
    """Mend each timetable, and say which needed it. They are numbered from `first`, so one can be replayed alone."""
    changed = np.zeros(len(weeks), np.bool_)
    for i in range(len(weeks)):
        changes = mend_hours(weeks[i], required, chance.stream(key, 2 * (first + i)))
        changes += mend_clashes(weeks[i], required.shape[1], most_clashes, chance.stream(key, 2 * (first + i) + 1))
        changed[i] = changes > 0
    return changed
