"""The ordinal code: an order of m things in which every one-cut crossover gives an order again.

Gene i lies in 1..m − i + 1. It says which of the things that are still on the list comes next:
(3, 3, 4, 1, 1, 1) takes 3, 4, 6, 1, 2, 5.
"""

import numpy as np
from numpy.typing import NDArray

from cisim.maths import chance
from cisim.maths.compiled import kernel

Genes = NDArray[np.int32]


@kernel
def random_codes(rows: int, m: int, key: int) -> Genes:
    genes = np.empty((rows, m), dtype=np.int32)
    for row in range(rows):
        for i in range(m):
            genes[row, i] = 1 + chance.below(key, row * m + i, m - i)
    return genes


@kernel
def decode(genes: Genes) -> Genes:
    """The orders, with things numbered from 0."""
    rows, m = genes.shape
    orders = np.empty((rows, m), dtype=np.int32)
    for row in range(rows):
        order = orders[row]  # Before i, what has been taken; from i on, the list.
        for i in range(m):
            order[i] = i
        for i in range(m):
            at = i + genes[row, i] - 1
            taken = order[at]
            for j in range(at, i, -1):
                order[j] = order[j - 1]
            order[i] = taken
    return orders


@kernel
def encode(orders: Genes) -> Genes:
    rows, m = orders.shape
    genes = np.empty((rows, m), dtype=np.int32)
    for row in range(rows):
        for i in range(m):
            place = 1
            for j in range(i + 1, m):
                place += orders[row, j] < orders[row, i]
            genes[row, i] = place
    return genes


@kernel
def mutate(genes: Genes, probability: float, key: int) -> None:
    """With `probability`, each gene is drawn afresh from its own range."""
    rows, m = genes.shape
    for row in range(rows):
        for i in range(m):
            draw = 2 * (row * m + i)
            if chance.uniform(key, draw) < probability:
                genes[row, i] = 1 + chance.below(key, draw + 1, m - i)


def in_range(genes: Genes) -> bool:
    return bool(np.all((genes >= 1) & (genes <= np.arange(genes.shape[-1], 0, -1))))
