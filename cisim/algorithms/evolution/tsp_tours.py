"""Tours as permutations of the cities 0..n − 1, one row each, and the operators that keep them permutations."""

import numpy as np
from numpy.typing import NDArray

from cisim.aliases import Bools, Floats, Ints
from cisim.maths import chance
from cisim.maths.compiled import kernel

Tours = NDArray[np.int32]
MOST_COMPARED = 30


@kernel
def lengths(tours: Tours, distances: Floats) -> Floats:
    found = np.empty(len(tours))
    for row in range(len(tours)):
        total, here = 0.0, np.uint32(tours[row, -1])  # Unsigned indices spare the test for counting from the end.
        for i in range(tours.shape[1]):
            there = np.uint32(tours[row, i])
            total += distances[here, there]
            here = there
        found[row] = total
    return found


@kernel
def two_places(key: int, row: int, n: int) -> tuple[int, int]:
    """Two different places in 0..n − 1, the lower first."""
    a, b = chance.below(key, 3 * row, n), chance.below(key, 3 * row + 1, n - 1)
    return (a, b + 1) if a <= b else (b, a)


@kernel
def order_crossover(own: Tours, mate: Tours, first: int, end: int, child: Tours, scratch: Tours) -> None:
    """OX: keep own[first:end]. From `end` on, and round, fill in the other cities in the order that the mate has."""
    n = len(own)
    wanted, rest, found = scratch[0], scratch[1], 0
    for i in range(n):
        wanted[np.uint32(own[i])] = i < first or i >= end
    for start, stop in ((end, n), (0, end)):
        for city in mate[start:stop]:
            rest[np.uint32(found)] = city
            found += wanted[np.uint32(city)]
    for i in range(n):
        child[i] = own[i] if first <= i < end else rest[np.uint32(i - end if i >= end else i + n - end)]


@kernel
def mapped_crossover(own: Tours, mate: Tours, first: int, end: int, child: Tours, scratch: Tours) -> None:
    """PMX: keep own[first:end], and the mate's other cities in their places. One that the stretch already has is
    replaced by the city that the mate has in its place there, until it is new."""
    place = scratch[0]
    for i in range(len(own)):
        place[own[i]] = i
    for i in range(len(own)):
        city = own[i]
        if not first <= i < end:
            city = mate[i]
            while first <= place[city] < end:
                city = mate[place[city]]
        child[i] = city


@kernel
def cross(parents: Tours, mates: Ints, mapped: bool, key: int, cuts: Ints, children: Tours) -> None:
    """Both children of a pair are cut at the same two places."""
    n = parents.shape[1]
    scratch = np.empty((2, n + 1), dtype=np.int32)
    for row, mate in enumerate(mates):
        first, last = two_places(key, min(row, mate), n) if mate >= 0 else (0, -1)
        cuts[row, 0], cuts[row, 1] = first, last + 1
        if mate >= 0 and mapped:
            mapped_crossover(parents[row], parents[mate], first, last + 1, children[row], scratch)
        elif mate >= 0:
            order_crossover(parents[row], parents[mate], first, last + 1, children[row], scratch)


@kernel
def mutate(tours: Tours, probability: float, inversion: bool, key: int) -> None:
    """With `probability`, a tour has two cities swapped, or the whole stretch between them reversed."""
    for row in range(len(tours)):
        if chance.uniform(key, 3 * row + 2) < probability:
            a, b = two_places(key, row, tours.shape[1])
            for k in range((b - a + 1) // 2 if inversion else 1):
                tours[row, a + k], tours[row, b - k] = tours[row, b - k], tours[row, a + k]


@kernel
def reverse(tour: Tours, place: Tours, first: int, last: int) -> None:
    """Reverse from `first` to `last`, round the end if need be; or the rest, which gives the same tour, if shorter."""
    n = len(tour)
    size = (last - first) % n + 1
    if 2 * size > n:
        first, last, size = (last + 1) % n, (first - 1) % n, n - size
    for _ in range(size // 2):
        tour[first], tour[last] = tour[last], tour[first]
        place[tour[first]], place[tour[last]] = first, last
        first, last = first + 1 if first + 1 < n else 0, last - 1 if last else n - 1


@kernel
def two_opt(tours: Tours, distances: Floats, nearest: Tours) -> Bools:
    """Replace roads a-b and c-d by a-c and b-d for as long as that shortens a tour. Says which tours changed.

    One of the new roads must be shorter than the old one beside it, so c is sought only among cities nearer than b.
    """
    n = tours.shape[1]
    changed, place = np.zeros(len(tours), dtype=np.bool_), np.empty(n, dtype=np.int32)
    for row, tour in enumerate(tours):
        for i in range(n):
            place[tour[i]] = i
        a, quiet = 0, 0
        while quiet < n:
            quiet += 1
            for way in (1 - n, -1):  # Onwards and back: a negative index counts from the end.
                b = tour[place[a] + way]
                for c in nearest[a]:
                    if distances[a, c] >= distances[a, b]:
                        break
                    d = tour[place[c] + way]
                    old, new = distances[a, b] + distances[c, d], distances[a, c] + distances[b, d]
                    if c != a and new < old * (1 - 1e-12):
                        first, last = (c, b) if way == -1 else (b, c)
                        reverse(tour, place, place[first], place[last])
                        changed[row], quiet = True, 0
                        break
            if quiet:
                a = a + 1 if a + 1 < n else 0
    return changed


@kernel
def unshared_roads(tours: Tours) -> float:
    """The share of a tour's roads that the next tour lacks, on average over the first few."""
    pairs, n = min(len(tours) - 1, MOST_COMPARED), tours.shape[1]
    after, unshared = np.empty(n, dtype=np.int32), 0
    for row in range(pairs):
        for i in range(n):
            after[tours[row, i - 1]] = tours[row, i]
        for i in range(n):
            a, b = tours[row + 1, i - 1], tours[row + 1, i]
            unshared += (after[a] != b) & (after[b] != a)
    return unshared / (pairs * n)
