"""The radial basis function network: a weighted sum of bumps, each around a centre t.

    o(x) = b + Σⱼ wⱼ·φ(‖x − tⱼ‖)          E = (Σ ‖d − o‖² + λ·Σ w²) / 2N

It learns in stages: place the centres, choose their width, form the matrix Φ of every φ at every point, and find the
weights, either as Φ⁺d or by gradient descent on E. Gradient descent can move the centres too.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cisim.algorithms.networks import rbf_story as story
from cisim.algorithms.networks.rbf_basis import BASES, NARROWEST, WIDEST, centre_gradient, design, largest_distance
from cisim.algorithms.networks.rbf_params import MOST_CENTRES, RbfParams
from cisim.algorithms.networks.readout import LARGEST, Readout, plain, rms
from cisim.algorithms.prototypes.kmeans_distances import Labels, nearest
from cisim.algorithms.prototypes.kmeans_steps import Lloyd, distinct, pick, random_samples, reweigh, unassigned
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase, count
from cisim.data.dataset import MOST_CELLS, Dataset
from cisim.errors import Problem
from cisim.maths import chance
from cisim.maths.least_squares import least_squares

MOST_WORK = 2 * 10**9  # rows × k × (k + features): about a second, in a step that cannot be interrupted
MOST_ITERATIONS = 300  # of k-means
STAGES = ("assign", "move", "width", "hidden", "solve", "descend", "done")


@dataclass(kw_only=True)
class RbfState(State):
    centres: Floats  # (k, features), scaled
    weights: Floats  # (1 + k, outputs), the bias first
    labels: Labels  # each point's centre while k-means runs, or −1; empty otherwise
    weight_gradient: Floats  # the last epoch's ∂E/∂w
    centre_gradient: Floats  # and its ∂E/∂t
    stage: str  # what comes next: one of STAGES
    sigma: float = 1.0  # until the width is chosen, what it would be for these centres
    d_max: float = 0.0
    J: float = 0.0  # the cost of k-means
    changed: int = 0  # points that the last assignment gave another centre
    epoch: int = 0
    error: float = 0.0  # E
    rate: float = 0.0  # the last epoch's α
    centre_rate: float = 0.0  # the next epoch's η
    rank: int = 0  # of Φ at the last solve
    condition: float = 1.0

    @property
    def clustering(self) -> bool:
        return self.stage in ("assign", "move")

    @property
    def weighted(self) -> bool:
        return self.stage in ("descend", "done")


class Rbf(Readout[RbfParams, RbfState]):
    Parameters = RbfParams
    example = "moons"

    def __init__(self, params: RbfParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.basis = BASES.index(params.basis)
        self.exact = params.placement == "all"
        self.clusters = params.placement in ("k-means", "k-means++")
        self.solves = params.method == "pseudo-inverse"
        self.moves_centres = params.placement == "gradient"
        self.descends = self.moves_centres or not self.solves
        self.typed = self._typed()
        self.k = self._count()
        self.penalty = np.append(0.0, np.full(self.k, params.l2))
        self.lloyd = Lloyd(self.X)
        self.pseudocode = story.pseudocode(self)
        self.round_name = "iteration" if not self.descends else "round" if self.clusters else "epoch"
        errors = (Curve("rmse", "training", "RMSE"), Curve("test_rmse", "test", "RMSE"))
        self.curves = errors * self.descends + (Curve("J", "k-means cost J:", "Cost J"),) * self.clusters

    def _typed(self) -> Floats | None:
        typed, width = self.params.centres, self.X.shape[1]
        if typed is None or self.exact:
            return None
        if any(len(row) != width for row in typed):
            raise Problem(f"Each row of centres needs {count(width, 'number')}, one per feature.", {"centres": None})
        return self._scaled(np.array(typed))

    def _scaled(self, centres: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = self.scaler.scale(centres)
        if not (np.abs(scaled) <= WIDEST).all():
            raise Problem("The centres lie too far from the data to measure. Put them nearer.", {"centres": None})
        return scaled

    def _count(self) -> int:
        """k, which is lowered to the number of distinct points."""
        (n, features), k = self.X.shape, MOST_CENTRES + 1 if self.exact else self.params.k
        if self.typed is None:
            k = len(distinct(self.X, np.arange(n), k))
        affordable = int((np.sqrt(features**2 + 4 * MOST_WORK / n) - features) / 2)
        most = max(1, min(MOST_CENTRES, MOST_CELLS // n, affordable))
        if k > most and self.exact:
            raise Problem(
                f"A centre on each of {n:,} points needs a matrix that grows with their square; the limit here is "
                f"{most:,} centres. Let k-means choose fewer.",
                {"placement": "k-means++"},
            )
        if k > most:
            raise Problem(f"With {count(n, 'training row')}, k can be at most {most:,}.", {"k": most})
        return k

    def start(self) -> RbfState:
        centres, weights = self._first_centres(), np.zeros((1 + self.k, self.D.shape[1]))
        state = RbfState(
            centres=centres,
            weights=weights,
            labels=unassigned(len(self.X) if self.clusters else 0),
            weight_gradient=np.zeros_like(weights),
            centre_gradient=np.zeros_like(centres),
            stage="assign" if self.clusters else "width",
        )
        self._measure_width(state)
        return state

    def _first_centres(self) -> Floats:
        key = chance.stream(self.seed, 1)
        if self.exact:
            return self.X[distinct(self.X, np.arange(len(self.X)), self.k)]
        if self.typed is not None:
            return self.typed.copy()
        if self.params.placement != "k-means++":
            return random_samples(self.X, self.k, key)
        rows, squares = [chance.below(key, 0, len(self.X))], np.full(len(self.X), np.inf)
        while len(rows) < self.k:
            squares = reweigh(self.X, squares, self.X[rows[-1]])
            rows.append(pick(squares, chance.uniform(key, len(rows))))
        return self.X[rows]

    def step(self, state: RbfState) -> Sequence[float] | None:
        s, stage = state, state.stage
        if stage == "descend":
            return self._descend(s)
        s.position += 1
        if stage == "assign":
            s.changed, s.J = self.lloyd.assign(s.centres, s.labels)
            s.stage = "move" if s.changed and s.round < MOST_ITERATIONS else "width"
        elif stage == "move":
            self.lloyd.move(s.centres, s.labels)
            s.J, s.stage, s.round = self.lloyd.cost(s.centres, s.labels), "assign", s.round + 1
            self._measure_width(s)
            return (np.nan, np.nan) * self.descends + (s.J,)
        elif stage == "width":
            self._measure_width(s)
            s.stage, s.labels = "hidden", unassigned(0)
        elif stage == "hidden":
            s.stage = "solve"  # Φ follows from the centres and σ, and is too large to keep in every state.
        else:
            self._first_weights(s)
        return None

    def _measure_width(self, s: RbfState) -> None:
        """σ = d_max/√(2k). A lone centre has no d_max, so twice the distance to the furthest point stands in."""
        s.d_max = largest_distance(s.centres)
        reach = s.d_max or 2 * float(np.sqrt(nearest(self.X, s.centres[:1])[1].max())) or 1.0
        s.sigma = self.params.sigma or float(np.clip(reach / np.sqrt(2 * self.k), NARROWEST, WIDEST))

    def hidden(self, state: RbfState, Z: Floats) -> Floats:
        """Φ, with a first column for the bias. Exact interpolation has no bias, so there that column is 0."""
        return design(np.ascontiguousarray(Z.T), state.centres, self.basis, state.sigma, float(not self.exact)).T

    def output_weights(self, state: RbfState) -> Floats:
        return state.weights

    def _first_weights(self, s: RbfState) -> None:
        s.weights = np.zeros_like(s.weights)
        if not self.exact:
            s.weights[0] = self.D.mean(axis=0)
        self._fit(s)
        # ∂E/∂t is in units of d²/σ, so this η makes the first move a fair share of σ, whatever the units.
        s.centre_rate = min(s.sigma**2 / max(float(self.D.var(axis=0).sum()), 1e-60), 1e280)
        s.stage = "descend" if self.descends else "done"
        self._stop_if_over(s)

    def _fit(self, s: RbfState) -> Floats:
        """Bring E, and the weights if they are solved for, up to date with the centres. Returns Φ."""
        phi = self.hidden(s, self.X)
        if self.solves:
            solution = least_squares(phi, self.D, self.penalty)
            s.weights, s.rank = np.clip(solution.weights, -LARGEST, LARGEST), solution.rank
            s.condition = solution.condition
        s.error = self.cost(phi, s.weights)
        return phi

    def cost(self, phi: Floats, weights: Floats) -> float:
        with np.errstate(over="ignore"):
            total = ((phi @ weights - self.D) ** 2).sum() + (self.penalty @ weights**2).sum()
        return min(float(total) / (2 * len(phi)), 1e300)

    def _descend(self, s: RbfState) -> Sequence[float] | None:
        """One epoch on all the rows: w ← w − α·∂E/∂w and t ← t − η·∂E/∂t."""
        n, phi, new = len(self.X), self.hidden(s, self.X), s.copy()
        with np.errstate(all="ignore"):
            errors = (phi @ s.weights - self.D) / n
            if self.moves_centres:
                delta = errors @ s.weights[1:].T
                new.centre_gradient = centre_gradient(self.X, s.centres, self.basis, s.sigma, phi[:, 1:], delta)
            if not self.solves:
                new.weight_gradient = phi.T @ errors + self.penalty[:, None] * s.weights / n
                new.rate = self.params.rate or self.safe_rate(phi)
                new.weights = s.weights - new.rate * new.weight_gradient
                new.error = self.cost(phi, new.weights)
        blown = not self.solves and self.params.rate and new.error > max(s.error, 1e9 * float((self.D**2).mean()))
        if blown or not ((np.abs(new.weights) <= LARGEST).all() and np.isfinite(new.centre_gradient).all()):
            s.stop = "diverged"
            return None
        if self.moves_centres:
            new = self._move_centres(new)
        vars(s).update(vars(new))
        s.position, s.round, s.epoch = s.position + 1, s.round + 1, s.epoch + 1
        self._stop_if_over(s)
        training = np.sqrt(2 * s.error / self.D.shape[1])
        if self.params.l2:
            training = rms(self.outputs(s, self.X) - self.D)
        return (training, rms(self.outputs(s, self.X_test) - self.D_test)) + (np.nan,) * self.clusters

    def safe_rate(self, phi: Floats) -> float:
        """Mean ‖φ‖² + λ/N is at least the largest curvature of E, so its inverse never overshoots."""
        return len(phi) / max(float(np.einsum("ij,ij", phi, phi)) + self.params.l2, 1e-200)

    def _move_centres(self, s: RbfState) -> RbfState:
        """No one η suits both flat and steep ground: a move that raises E is taken back, and η is halved."""
        with np.errstate(over="ignore"):
            centres = np.clip(s.centres - s.centre_rate * s.centre_gradient, -WIDEST, WIDEST)
        trial = replace(s, centres=centres, centre_rate=min(1.2 * s.centre_rate, 1e280))
        self._fit(trial)
        return trial if trial.error < s.error else replace(s, centre_rate=max(s.centre_rate / 2, 1e-280))

    def _stop_if_over(self, s: RbfState) -> None:
        s.stop = "solved" if s.stage == "done" else "epochs" if s.epoch >= self.params.epochs else ""

    def planned_rounds(self) -> int | None:
        return self.params.epochs if self.descends and not self.clusters else None

    def carry(self, old: Self, state: RbfState) -> RbfState | None:
        s = state
        if self.data is not old.data:
            if self.D.shape[1] != old.D.shape[1] or (self.k != old.k and not self.exact):
                return None
            s.centres = self._first_centres() if self.exact else self._scaled(old.scaler.unscale(s.centres))
            if self.k != old.k:
                s.weights, s.weight_gradient = np.zeros((2, 1 + self.k, self.D.shape[1]))
                s.centre_gradient = np.zeros_like(s.centres)
        if self.data is not old.data or self.params.sigma != old.params.sigma:
            self._adapt(s)
        elif s.weighted:
            self._fit(s)
            self._stop_if_over(s)
        return s

    def set_centre(self, state: RbfState, index: int, place: Floats) -> None:
        """Put a centre somewhere else, given in the data's own units. Solved weights follow at once."""
        state.centres[index] = self._scaled(place[None])[0]
        self._adapt(state)

    def _adapt(self, s: RbfState) -> None:
        self._measure_width(s)
        if len(s.labels):
            s.stage, s.labels = "assign", unassigned(len(self.X))
        elif s.weighted:
            self._fit(s)
            self._stop_if_over(s)

    def metrics(self, state: RbfState) -> dict[str, float]:
        found = self.scores(state) | {"sigma": state.sigma, "k": self.k}
        if state.weighted:
            found["loss"] = state.error
        if state.weighted and self.solves:
            found["rank"] = state.rank
        return found | {"epochs": state.epoch} if self.descends else found

    def variables(self, state: RbfState) -> Mapping[str, Array]:
        found = {"weights": plain(state.weights[1:]), "bias": state.weights[0]}
        found |= {"centres": self.scaler.unscale(state.centres), "sigma": np.array(state.sigma)}
        if state.weighted and self.solves:
            found["condition"] = np.array(state.condition)
        if len(self.X) * self.k <= 250_000:  # The window asks for the variables on every frame.
            found["hidden"] = self.hidden(state, self.X)[:, 1:]
        return found

    def explain(self, before: RbfState | None, state: RbfState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: RbfState) -> str:
        return story.upcoming(self, state)

    def notices(self, state: RbfState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: RbfState) -> bool:
        s = state
        amounts = np.array([s.d_max, s.J, s.error, s.rate, s.centre_rate, s.condition, s.epoch, s.changed, s.rank])
        return (
            super().accepts(replace(s, labels=unassigned(len(self.X) if self.clusters else 0)))
            and s.stage in STAGES
            and s.labels.shape in ([(len(self.X),)] if s.clustering else [(len(self.X),), (0,)])
            and within(s.labels, 0 if s.stage == "move" else -1, self.k)
            and (self.clusters or not len(s.labels))
            and (s.stage != "descend" or self.descends)
            and (s.stage != "done" or bool(s.stop))
            and NARROWEST <= s.sigma <= WIDEST
            and bool((np.abs(s.centres) <= WIDEST).all() and (np.abs(s.weights) <= LARGEST).all())
            and bool(((amounts >= 0) & np.isfinite(amounts)).all())
        )
