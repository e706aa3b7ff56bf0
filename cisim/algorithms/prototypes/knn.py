"""k-nearest neighbours: keep the samples, and answer a query q from the k that are nearest to it.

    distance   euclidean √Σ(xⱼ − qⱼ)²,  cityblock Σ|xⱼ − qⱼ|,  chebyshev max|xⱼ − qⱼ|
    weight     v = 1 (plain votes) or 1/d (weighted)
    answer     the class with the largest Σv, or for numbers Σv·y / Σv

Nothing is trained, so the steps answer one query: the distances, each neighbour in turn, and the vote.
"""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal, Self, TypeVar

import numpy as np
from pydantic import field_validator

from cisim.algorithms.prototypes import knn_story as story
from cisim.algorithms.prototypes.knn_search import FURTHEST, Neighbours, Tree
from cisim.aliases import Array, Bools, Floats, Ints, Progress, silent
from cisim.core.algorithm import State
from cisim.core.explanation import Notice, Phase, count
from cisim.core.learner import Supervised
from cisim.core.params import Params, Scaling, param, scaling_param, test_fraction_param
from cisim.data.dataset import LARGEST_VALUE, Dataset
from cisim.data.scaling import Scaler
from cisim.errors import Problem

T = TypeVar("T")

MOST_K = 1000
RUNNERS_UP = 20  # ranked beyond the k nearest, to show who just missed
TOUCHING = 1e-150  # A nearer sample counts as lying on the query, since 1/d would overflow.
SCORING_WORK = 3e8  # in the units of `Knn.effort`: about half a second
BLOCK = 200_000  # neighbours held at a time


class KnnParams(Params):
    k: int = param(5, "k", "How many of the nearest samples have a say.", low=1, high=MOST_K, slider=(1, 50))
    distance: Literal["euclidean", "cityblock", "chebyshev"] = param(
        "euclidean",
        "Distance",
        "The straight line (euclidean), the sum of the gaps in each feature (cityblock), or the largest gap "
        "(chebyshev). Their balls are a circle, a diamond and a square.",
    )
    votes: Literal["plain", "weighted"] = param(
        "plain", "Votes", "One vote for each neighbour (plain), or 1/distance, so that nearer ones count for more."
    )
    scaling: Scaling = scaling_param("none")
    query: tuple[float, ...] | None = param(
        None, "Query", "The point to answer for, in the data's own units: 0.5, 1. Or drag the star.", blank="the middle"
    )
    test_fraction: float = test_fraction_param()
    ties: Literal["first", "nearest"] = param(
        "first",
        "Tied vote",
        "A tie goes to the first of the tied classes, or to the one that has the nearest sample.",
        more=True,
    )
    task: Literal["auto", "classification", "regression"] = param(
        "auto", "Task", "Vote on a class, or average a number.", more=True
    )

    @field_validator("query", mode="before")
    @classmethod
    def _one_number_will_do(cls, query: object) -> object:
        return [query] if isinstance(query, int | float) else query

    @field_validator("query")
    @classmethod
    def _within_reach(cls, query: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if any(abs(value) > LARGEST_VALUE for value in query or ()):
            raise ValueError("values must be within ±1e100")
        return query


@dataclass(kw_only=True)
class KnnState(State):
    measured: bool = False
    taken: int = 0  # neighbours


class Knn(Supervised[KnnParams, KnnState]):
    Parameters = KnnParams
    takes = "targets"
    example = "moons:size=70,noise=0.28,seed=3"
    keeps_place = True
    round_name = "answer"
    pseudocode = (
        "store the samples;  given a query q:",
        "d ← the distance from q to each sample",
        "k times: take the nearest one left,",
        "    with the weight v = 1, or 1/d",
        "classes: answer the largest Σv",
        "numbers: answer Σv·y / Σv",
    )

    def __init__(self, params: KnnParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        assert self.data.y is not None
        self.most_k = min(MOST_K, len(self.X))
        if params.k > len(self.X):
            raise Problem(
                f"k = {params.k} is more than the {count(len(self.X), 'training sample')}. Lower k, or add points.",
                {"k": len(self.X)},
            )
        self.targets: Array = (
            self.data.codes[self.train]
            if self.classifies
            else self.data.y[self.train].reshape(len(self.X), -1).astype(float)
        )
        """Each training row's class, or its row of numbers."""
        n = self.X.shape[1]
        if params.query is not None and len(params.query) == n:
            self.query = np.array(params.query)
        else:  # The extent holds still while points are moved; a map of more features is a slice through the mean.
            self.query = (self.data.extent[:, :n] if n <= 2 else self.data.X).mean(axis=0)
        self.z = self.scaler.scale(self.query).clip(-FURTHEST, FURTHEST)
        self.settings = (params.k, params.distance, params.votes, params.scaling, params.ties, self.classifies)
        """All the parameters that matter, but for the query."""
        self.most_scored = max(20, int(SCORING_WORK / self.effort(max(params.k + 10, 30))))
        self._memory = _memory(self.data, self.held_out.tobytes())
        self._stored = self.train  # `thinned` leaves this whole.

    # The method

    def nearest(self, Z: Floats, k: int, scaling: Scaling | None = None) -> Neighbours:
        """The `k` training rows nearest to each scaled row."""
        scaling = scaling or self.params.scaling
        tree = self.remember(("tree", scaling), lambda: Tree.of(self._scaled(scaling)))
        return tree.nearest(Z, k, self.params.distance)

    def weigh(self, distances: Floats) -> Floats:
        """Where 1/d would be infinite, the samples that lie on the query share the whole vote."""
        if self.params.votes == "plain":
            return np.ones_like(distances)
        touching = distances < TOUCHING
        return np.where(touching[:, :1], touching, 1 / np.maximum(distances, TOUCHING))

    def combine(self, found: Neighbours) -> Floats:
        """Each class's share of the votes, or the mean of the targets."""
        v, targets = self.weigh(found.distances), self.targets[found.rows]
        if not self.classifies:
            mean: Floats = np.einsum("qk,qkt->qt", v, targets) / np.einsum("qk->q", v)[:, None]
            return mean
        classes = len(self.data.classes)
        ballots = targets + classes * np.arange(len(v))[:, None]
        totals = np.bincount(ballots.ravel(), v.ravel(), len(v) * classes)
        shares = totals.reshape(-1, classes) / np.einsum("qk->q", v)[:, None]
        if self.params.ties == "nearest":
            each = np.arange(len(v))
            winners = targets[each, totals[ballots].argmax(axis=1)]
            lead = shares[each, winners]
            shares = np.minimum(shares, np.nextafter(lead, 0)[:, None])
            shares[each, winners] = lead
        return shares

    def respond(self, state: KnnState, Z: Floats) -> Floats:
        k = self.params.k
        blocks = np.array_split(Z, len(Z) * k // BLOCK + 1)
        return np.concatenate([self.combine(self.nearest(block, k)) for block in blocks])

    # The query, step by step

    @cached_property
    def ranking(self) -> Neighbours:
        """The query's neighbours and the runners-up."""
        rows, distances = self.nearest(self.z[None], min(self.params.k + RUNNERS_UP, len(self.X)))
        return Neighbours(rows[0], distances[0])

    @cached_property
    def weights(self) -> Floats:
        return self.weigh(self.ranking.distances[None, : self.params.k]).ravel()

    @cached_property
    def answer(self) -> Floats:
        (rows, distances), k = self.ranking, self.params.k
        return self.combine(Neighbours(rows[None, :k], distances[None, :k])).ravel()

    def tally(self, taken: int) -> Floats:
        """Each class's votes from the first `taken` neighbours."""
        codes = self.targets[self.ranking.rows[:taken]]
        return np.bincount(codes, self.weights[:taken], len(self.data.classes)).astype(float)

    @property
    def on_a_sample(self) -> bool:
        return bool(self.ranking.distances[0] < TOUCHING)

    @property
    def tied(self) -> bool:
        totals = self.tally(self.params.k) if self.classifies else np.zeros(1)
        return bool(np.count_nonzero(totals == totals.max()) > 1)

    def start(self) -> KnnState:
        return KnnState()

    def step(self, state: KnnState) -> None:
        if not state.measured:
            state.measured = True
        elif state.taken < self.params.k:
            state.taken += 1
        else:
            state.round, state.stop = 1, "answered"
        state.position += 1

    # Scores

    def leave_one_out(self, ks: Ints, scaling: Scaling | None = None, progress: Progress = silent) -> Floats:
        """For each k, the error rate or RMSE of answering for training rows from the other training rows."""
        Z, asked, most = self._scaled(scaling or self.params.scaling), self._spread(len(self.X)), int(max(ks))
        errors, size = np.zeros(len(ks)), float(np.abs(self.targets).max() or 1)
        blocks = np.array_split(asked, min(len(asked), int(len(asked) * self.effort(most) / 2e7) + 1))
        for done, block in enumerate(blocks):
            progress(done / len(blocks))
            found = self.nearest(Z[block], most + 1, scaling)
            others = found.rows != block[:, None]
            others[others.all(axis=1), -1] = False  # Earlier copies of a row can crowd out the row itself.
            rows, distances = (part[others].reshape(-1, most) for part in found)
            for column, k in enumerate(ks):
                answer = self.combine(Neighbours(rows[:, :k], distances[:, :k]))
                if self.classifies:
                    errors[column] += np.count_nonzero(answer.argmax(axis=1) != self.targets[block])
                else:
                    errors[column] += (((answer - self.targets[block]) / size) ** 2).sum() / answer.shape[1]
        return errors / len(asked) if self.classifies else size * np.sqrt(errors / len(asked))

    def effort(self, k: int) -> float:
        """Roughly the operations that one query takes. The tree's saving fades as features are added."""
        rows, n = self.X.shape
        measured = min(rows, (k + 16 + rows / 4096) * 2 ** min(0.7 * n, 40))
        return float(measured * (n + 4) + k * k / 2)

    def thinned(self) -> Self:
        """This model, listing no more training or test rows than can be scored quickly. It answers the same."""
        twin, train, test = copy.copy(self), self._spread(len(self.train)), self._spread(len(self.test))
        twin.train, twin.X, twin.test, twin.X_test = (
            self.train[train],
            self.X[train],
            self.test[test],
            self.X_test[test],
        )
        return twin

    def _spread(self, rows: int) -> Ints:
        if rows <= self.most_scored:
            return np.arange(rows)
        # One from each stretch of the table, at random so as not to fall into step with a pattern of classes.
        edges = np.arange(self.most_scored + 1) * rows // self.most_scored
        return np.random.default_rng(0).integers(edges[:-1], edges[1:])

    def _scaled(self, scaling: Scaling) -> Floats:
        rows = self.data.X[self._stored]
        return Scaler.fit(rows, scaling).scale(rows)

    def metrics(self, state: KnnState) -> dict[str, float]:
        def score() -> dict[str, float]:
            found = self.thinned().scores(state)
            if self.params.k < len(self.X):
                found["loo_error"] = float(self.leave_one_out(np.array([self.params.k]))[0])
            return found

        return self.remember(("metrics", self.settings), score) | {"radius": self.ranking.distances[self.params.k - 1]}

    def remember(self, key: object, compute: Callable[[], T]) -> T:
        """Moving the query makes a new model, which need not repeat what was worked out for the same rows."""
        found: T | None = self._memory.pop(key, None)
        self._memory[key] = found = compute() if found is None else found
        for stale in list(self._memory)[:-24]:
            self._memory.pop(stale, None)
        return found

    def knows(self, key: object) -> bool:
        return key in self._memory

    def variables(self, state: KnnState) -> Mapping[str, Array]:
        n = state.taken if state.measured else self.params.k
        rows, distances = self.ranking
        found = {"neighbours": self.train[rows[:n]], "distances": distances[:n], "weights": self.weights[:n]}
        return found | ({"votes": self.tally(n)} if self.classifies else {"mean": self.answer}) | {"query": self.query}

    def explain(self, before: KnnState | None, state: KnnState) -> list[Phase]:
        return [story.phase(self, before, state)]

    def upcoming(self, state: KnnState) -> str:
        return story.upcoming(self, state)

    def notices(self, state: KnnState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: KnnState) -> bool:
        k = self.params.k
        expected = (state.position > 0, min(max(state.position - 1, 0), k), state.position == k + 2)
        return state.position <= k + 2 and (state.measured, state.taken, bool(state.stop)) == expected


@lru_cache(maxsize=2)
def _memory(_data: Dataset, _held_out: bytes) -> dict[object, Any]:
    return {}
