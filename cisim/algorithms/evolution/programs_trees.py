"""Formulas as trees, and the operators that grow, cut and run them.

A tree is a row of symbols in prefix order, padded with 0: x·(x + 1) is  × x + x 1.  A subtree is then an unbroken
stretch of the row, and crossover is the exchange of two stretches. The root has depth 0.
"""

import numpy as np
from numpy.typing import NDArray

from cisim.aliases import Bools, Floats, Ints
from cisim.maths import chance
from cisim.maths.compiled import kernel

Trees = NDArray[np.uint8]

ADD, SUBTRACT, MULTIPLY, DIVIDE, SIN, COS, EXP, LOG, SQRT, LEAF = range(1, 11)
"""Symbols from LEAF on are the constants, and then the features."""
MOST_NODES, MOST_DEPTH = 255, 17
TWIG_DEPTH, TWIG_NODES = 2, 7
"""Of the subtrees that mutation grows."""
NEAR_ZERO = 1e-9
INNER_CUTS = 0.9
"""Half of a tree's nodes are leaves, and swapping those changes little, so most cuts go to a function (Koza)."""


@kernel
def arity(symbol: int) -> int:
    return 0 if symbol >= LEAF or symbol == 0 else 2 if symbol <= DIVIDE else 1


@kernel
def end_of(tree: Trees, node: int) -> int:
    """Just past the subtree at `node`."""
    owed = 1
    while owed:
        owed += arity(tree[node]) - 1
        node += 1
    return node


@kernel
def depths(tree: Trees) -> Ints:
    """The depth of each node."""
    size = end_of(tree, np.int64(0))  # type: ignore[arg-type]
    found, waiting, top = np.empty(size, np.int64), np.zeros(size + 1, np.int64), 0
    for node in range(size):
        found[node] = waiting[top]
        top -= 1
        for _ in range(arity(tree[node])):
            top += 1
            waiting[top] = found[node] + 1
    return found


@kernel
def grow(tree: Trees, functions: Ints, leaves: Ints, depth: int, full: bool, key: int) -> None:
    """A random tree. A full one has all its leaves at `depth`; otherwise a branch may end sooner."""
    waiting, top = np.zeros(depth + 2, np.int64), 0
    for node in range(len(tree)):
        if top < 0:
            tree[node] = 0
            continue
        level, top = waiting[top], top - 1
        goes_on = level < depth and (full or level == 0 or chance.uniform(key, 2 * node) < 0.6)
        choices = functions if goes_on else leaves
        tree[node] = choices[chance.below(key, 2 * node + 1, len(choices))]
        for _ in range(arity(tree[node])):
            top += 1
            waiting[top] = level + 1


@kernel
def graft(stock: Trees, cut: int, donor: Trees, start: int) -> Trees:
    """`stock` with its subtree at `cut` replaced by the donor's at `start`, unpadded."""
    resume, taken = end_of(stock, cut), end_of(donor, start) - start
    child = np.empty(cut + taken + end_of(stock, np.int64(0)) - resume, np.uint8)  # type: ignore[arg-type]
    for i in range(len(child)):
        child[i] = (
            stock[i] if i < cut else donor[start + i - cut] if i < cut + taken else stock[resume + i - cut - taken]
        )
    return child


@kernel
def replace_if_fits(tree: Trees, child: Trees, most_depth: int) -> bool:
    if len(child) > len(tree):
        return False
    for depth in depths(child):
        if depth > most_depth:
            return False
    for i in range(len(tree)):
        tree[i] = child[i] if i < len(child) else 0
    return True


@kernel
def choose_cut(tree: Trees, key: int) -> int:
    size = end_of(tree, np.int64(0))  # type: ignore[arg-type]
    inner, draw = size > 1 and chance.uniform(key, 0) < INNER_CUTS, 1
    while True:
        node = chance.below(key, draw, size)
        if (tree[node] < LEAF) == inner:
            return node
        draw += 1


@kernel
def swap_subtrees(trees: Trees, mates: Ints, most_depth: int, key: int, cuts: Ints, refused: Bools) -> None:
    """Mates exchange a subtree. A child past the limits is refused, and its parent stays."""
    for i in range(len(trees)):
        cuts[i], refused[i] = choose_cut(trees[i], chance.stream(key, i)) if mates[i] >= 0 else -1, False
    for i in range(len(trees)):
        j = mates[i]
        if j > i:
            first, second = graft(trees[i], cuts[i], trees[j], cuts[j]), graft(trees[j], cuts[j], trees[i], cuts[i])
            refused[i] = not replace_if_fits(trees[i], first, most_depth)
            refused[j] = not replace_if_fits(trees[j], second, most_depth)


@kernel
def interpret(tree: Trees, constants: Floats, columns: Floats, protected: bool, stack: Floats) -> None:
    """Leave the tree's value at each point in `stack[0]`. `columns` has a row per feature.

    Read backwards, prefix order is a stack program. Protected, a/0 = 1, ln a is ln|a| with ln 0 = 0, and √a is √|a|.
    """
    top, m = -1, columns.shape[1]
    for node in range(end_of(tree, np.int64(0)) - 1, -1, -1):  # type: ignore[arg-type]
        symbol = tree[node]
        top += 1 - arity(symbol)
        out, left = stack[top], stack[top + 1]
        if symbol >= LEAF + len(constants):
            column = columns[symbol - LEAF - len(constants)]
            for k in range(m):
                out[k] = column[k]
        elif symbol >= LEAF:
            for k in range(m):
                out[k] = constants[symbol - LEAF]
        elif symbol == ADD:
            for k in range(m):
                out[k] = left[k] + out[k]
        elif symbol == SUBTRACT:
            for k in range(m):
                out[k] = left[k] - out[k]
        elif symbol == MULTIPLY:
            for k in range(m):
                out[k] = left[k] * out[k]
        elif symbol == DIVIDE:
            for k in range(m):
                out[k] = 1.0 if protected and abs(out[k]) < NEAR_ZERO else left[k] / out[k]
        else:
            for k in range(m):
                a = out[k]
                if symbol == SIN:
                    out[k] = np.sin(a)
                elif symbol == COS:
                    out[k] = np.cos(a)
                elif symbol == EXP:
                    out[k] = np.exp(a)
                elif symbol == SQRT:
                    out[k] = np.sqrt(abs(a) if protected else a)
                else:
                    out[k] = 0.0 if protected and abs(a) < NEAR_ZERO else np.log(abs(a) if protected else a)


@kernel
def errors(trees: Trees, constants: Floats, columns: Floats, y: Floats, protected: bool, rescale: bool) -> Floats:
    """For each tree t, the RMSE of a + b·t, then a and b. They are 0 and 1, or with `rescale` the least squares."""
    m = len(y)
    found, stack = np.empty((len(trees), 3)), np.empty((MOST_DEPTH + 2, m))
    for i in range(len(trees)):
        interpret(trees[i], constants, columns, protected, stack)
        t, a, b = stack[0], 0.0, 1.0
        if rescale:
            mean_t, mean_y, covariance, variance = 0.0, 0.0, 0.0, 0.0
            for k in range(m):
                mean_t, mean_y = mean_t + t[k], mean_y + y[k]
            mean_t, mean_y = mean_t / m, mean_y / m
            for k in range(m):
                covariance += (t[k] - mean_t) * (y[k] - mean_y)
                variance += (t[k] - mean_t) ** 2
            # A tree that is constant but for rounding must not have its rounding errors magnified.
            b = covariance / variance if variance > 1e-26 * m * mean_t**2 else 0.0
            a = mean_y - b * mean_t
        total = 0.0
        for k in range(m):
            total += (a + b * t[k] - y[k]) ** 2
        found[i, 0], found[i, 1], found[i, 2] = np.sqrt(total / m), a, b
    return found


def well_formed(trees: Trees, symbols: int, most_depth: int) -> bool:
    """Whether each row is one whole tree of known symbols, and then padding."""
    if (trees >= symbols).any():
        return False
    owed = 1 + np.cumsum(np.where(trees >= LEAF, -1, np.where(trees <= DIVIDE, 1, 0)), axis=1)
    whole = (owed == 0).any(axis=1)
    inside = np.arange(trees.shape[1]) <= (owed == 0).argmax(axis=1)[:, None]
    return bool(whole.all() and ((trees > 0) == inside).all()) and all(depths(t).max() <= most_depth for t in trees)
