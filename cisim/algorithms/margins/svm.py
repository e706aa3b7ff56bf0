"""The support vector machine (Cortes and Vapnik, 1995): the boundary with the widest margin in a kernel's space.

    f(x) = Σ αₜyₜK(xₜ, x) + b

A step improves two of the multipliers α (see `smo`). With more than two classes there is a machine for every pair of
them. The machines are trained one after another, and vote.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cisim.algorithms.margins import kernels, shrinking, smo
from cisim.algorithms.margins import svm_story as story
from cisim.algorithms.margins.svm_params import SvmParams
from cisim.aliases import Array, Bools, Floats, Ints
from cisim.core.algorithm import Curve, State, within
from cisim.core.explanation import Notice, Phase
from cisim.core.learner import Supervised
from cisim.data.dataset import Dataset
from cisim.errors import Problem

MOST_SAMPLES = 20_000  # At most smo.INDEX.
MOST_CLASSES = 30
MOST_COPIED_CELLS = 20_000_000


@dataclass(kw_only=True)
class SvmState(State):
    beta: Floats  # y·α of each machine's samples, one machine after another
    g: Floats  # y − Σ β·K, laid out like beta
    sums: Floats  # (machines, 4): the dual W, Σα, and how many α are free and at the bound
    base: Floats  # beta and g at the last review of all samples (see `shrinking`)
    base_age: int = 0  # steps since then
    working: int = 0  # the machine that takes the next step
    machine: int = 0  # this and the rest are the last step's
    i: int = 0
    j: int = 0
    similarity: float = 0.0  # K(xᵢ, xⱼ)
    peak: float = 0.0  # λ before clipping
    move: float = 0.0  # λ


@dataclass(frozen=True)
class Machine:
    minus: int
    plus: int
    """The classes labelled −1 and +1."""
    samples: Ints
    """Which training rows are of those classes."""
    part: slice
    """Where they are in the state's `beta` and `g`."""
    dual: smo.Dual

    def view(self, state: SvmState) -> tuple[smo.Dual, Floats, Floats]:
        return self.dual, state.beta[self.part], state.g[self.part]

    def alpha(self, state: SvmState) -> Floats:
        return np.abs(state.beta[self.part])

    def bias(self, state: SvmState) -> float:
        return smo.bias(*self.view(state))

    def violation(self, state: SvmState) -> float:
        return smo.violation(*self.view(state))

    def outputs(self, state: SvmState) -> Floats:
        """f(x) of its own samples."""
        return self.dual.y - state.g[self.part] + self.bias(state)

    def slacks(self, state: SvmState) -> Floats:
        """ξ = max(0, 1 − y·f(x))."""
        return np.maximum(0, 1 - self.dual.y * self.outputs(state))


class Svm(Supervised[SvmParams, SvmState]):
    Parameters = SvmParams
    takes = "classes"
    example = "moons:size=100,noise=0.18,seed=9"
    round_name = "iteration"
    pseudocode = (
        "α ← 0",
        "repeat:",
        "    choose i, j that violate KKT",
        "    λ ← (gᵢ − gⱼ)/η, clipped",
        "    αᵢ += yᵢλ,  αⱼ −= yⱼλ",
        "until violation < tolerance",
    )
    curves = (
        Curve("dual", "objective W", "Dual"),
        Curve("violation", "KKT violation", "Violation"),
        Curve("free", "free", "Support"),
        Curve("bound", "at the bound", "Support"),
    )

    def __init__(self, params: SvmParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        codes = self.data.codes[self.train]
        self.present: list[int] = np.flatnonzero(np.bincount(codes)).tolist()
        self._check_size()
        self.c = params.c if params.margin == "soft" else np.inf
        self.K = kernels.Kernel(
            kernels.NAMES.index(params.kernel),
            params.gamma or 1 / (self.X.shape[1] * (max(float(self.X.var()), 1e-200) if np.ptp(self.X) else 1.0)),
            float(params.kernel == "polynomial") if params.coef0 is None else params.coef0,
            params.degree,
        )
        diagonal = kernels.diagonal(self.K, self.X)
        size = self._size(diagonal)
        self.machines: list[Machine] = []
        end = 0
        for minus, plus in itertools.combinations(self.present, 2):
            samples = np.flatnonzero((codes == minus) | (codes == plus))
            X, y = self.X[samples], np.where(codes[samples] == plus, 1.0, -1.0)
            low, high = np.minimum(y * self.c, 0), np.maximum(y * self.c, 0)
            dual = smo.Dual(self.K, X, X.T.copy(), y, low, high, diagonal[samples], size, params.tolerance)
            self.machines.append(Machine(minus, plus, samples, slice(end, end := end + len(y)), dual))

    def _check_size(self) -> None:
        classes = len(self.present)
        if classes == 1:
            name = self.data.classes[self.present[0]]
            raise Problem(f"Every training point is of class {name}. Add points of a second class to separate.")
        if classes > MOST_CLASSES:
            raise Problem(
                f"{classes} classes need {classes * (classes - 1) // 2:,} machines, and the limit is {MOST_CLASSES} "
                "classes. Choose another target."
            )
        most = min(MOST_SAMPLES, MOST_COPIED_CELLS // ((classes - 1) * self.X.shape[1]))
        if len(self.X) > most:
            raise Problem(
                f"There are {len(self.X):,} training rows. The work grows with their square, so the limit here is "
                f"{most:,}. Use a sample of the data."
            )

    def _size(self, diagonal: Floats) -> float:
        """The largest squared distance from the first sample in feature space, if arithmetic can tell it."""
        scaled = self.params.scaling == "standard"
        fix: dict[str, object] = {"gamma": None, "coef0": None} if scaled else {"scaling": "standard"}
        remedy = "Choose other settings for the kernel." if scaled else "Scale the features."
        row = kernels.gram(self.K, self.X[:1], self.X)[0]
        largest = np.abs(np.append(diagonal, row)).max()
        if not largest < 1e100:
            raise Problem(f"The kernel's values pass 1e100 on this data. {remedy}", fix)
        size = float(np.abs(diagonal[0] + diagonal - 2 * row).max())
        if size > max(1e-11 * largest, 1e-100):
            return size
        if np.ptp(self.X, axis=0).any():
            raise Problem(f"The kernel gives all points the same value but for rounding. {remedy}", fix)
        return 1.0

    def start(self) -> SvmState:
        y = np.concatenate([machine.dual.y for machine in self.machines])
        beta = np.zeros(len(y))
        return SvmState(beta=beta, g=y, sums=np.zeros((len(self.machines), 4)), base=np.array([beta, y]))

    def opening(self, state: SvmState) -> Sequence[float]:
        return 0, 2, 0, 0

    def advance(self, state: SvmState, steps: int) -> Floats:
        s, logs, first = state, [np.empty((0, 4))], state.position + 1
        while (left := min(first + steps - 1, self.params.iterations) - s.position) > 0 and not s.stop:
            s.machine, machine = s.working, self.machines[s.working]
            (dual, beta, g), (base_beta, base_g) = machine.view(s), s.base[:, machine.part]
            log = np.empty((min(left, shrinking.PERIOD - s.base_age), 4))
            taken, outcome, last = shrinking.climb(dual, beta, g, base_beta, base_g, s.sums[s.machine], log)
            s.i, s.j, s.similarity, s.peak, s.move = last
            s.position, s.base_age = s.position + taken, s.base_age + taken
            others = (s.sums[: s.machine].sum(axis=0) + s.sums[s.machine + 1 :].sum(axis=0)) * (1, 0, 1, 1)
            logs.append(log[:taken] + others)
            if outcome != smo.GOING or s.base_age == shrinking.PERIOD:
                base_beta[:], base_g[:], s.base_age = beta, g, 0
            if outcome == smo.NO_MARGIN:
                s.stop = "not separable"
            elif outcome == smo.OPTIMAL:
                self._move_on(s, s.machine)
        if not s.stop and s.position >= self.params.iterations:
            s.stop = "iterations"
        s.round, positions = s.position, np.arange(first, s.position + 1)
        return np.column_stack([positions, positions, np.concatenate(logs)])

    def _move_on(self, state: SvmState, first: int) -> None:
        """Turn to the next machine that needs training, if one does."""
        for index in range(first, len(self.machines)):
            if self.machines[index].violation(state) >= self.params.tolerance:
                state.working = index
                return
        state.stop = "converged"

    def carry(self, old: Self, state: SvmState) -> SvmState | None:
        """Each sample keeps its α as far as the constraints allow, so only what the edit upset is trained again."""
        if self.present != old.present or len(np.unique(old.data.ids)) < len(old.data):
            return None
        if self.data is not old.data or self.c != old.c:
            if self.c == np.inf and old.margin_is_lost(state):
                return None
            kept, state = state, self.start()
            state.position = state.round = kept.position
            for index, (machine, was) in enumerate(zip(self.machines, old.machines, strict=True)):
                known = dict(zip(old.ids(was), kept.beta[was.part].tolist(), strict=True))
                dual, beta, g = machine.view(state)
                beta[:] = np.clip([known.get(identity, 0.0) for identity in self.ids(machine)], dual.low, dual.high)
                plus, minus = beta[beta > 0].sum(), -beta[beta < 0].sum()
                if abs(plus - minus) > 1e-12 * (plus + minus):
                    beta[beta > 0 if plus > minus else beta < 0] *= min(plus, minus) / max(plus, minus)
                g -= kernels.expand(self.K, dual.X[beta != 0], beta[None, beta != 0], dual.X)[0]
                state.sums[index] = smo.summed(dual, beta, g)
        self._move_on(state, 0)
        state.machine, state.base, state.base_age = state.working, np.array([state.beta, state.g]), 0
        state.i = state.j = 0
        if not state.stop and state.position >= self.params.iterations:
            state.stop = "iterations"
        return state

    def margin_is_lost(self, state: SvmState) -> bool:
        return self.widest(state) < smo.THINNEST * np.sqrt(self.machines[0].dual.size)

    def widest(self, state: SvmState) -> float:
        """‖w‖/Σα of the last step's machine, which no hard margin can exceed."""
        objective, total = state.sums[state.machine, :2]
        return float(np.sqrt(max(2 * (total - objective), 0)) / total) if total > 0 else np.inf

    def ids(self, machine: Machine) -> list[int]:
        found: list[int] = self.data.ids[self.rows(machine)].tolist()
        return found

    def rows(self, machine: Machine) -> Ints:
        """The row of the data behind each of a machine's samples."""
        return self.train[machine.samples]

    def next_pair(self, state: SvmState) -> tuple[int, int]:
        dual, beta, g = self.machines[state.working].view(state)
        i, _ = smo.survey(dual, beta, g)
        return i, smo.partner(dual, beta, g, i, kernels.gram(self.K, dual.X[i : i + 1], dual.X)[0])

    def planned_rounds(self) -> int:
        return self.params.iterations

    def expansion(self, state: SvmState, machines: Sequence[Machine]) -> tuple[Ints, Floats, Floats]:
        """The training rows that are support vectors, each machine's y·α for them, and each machine's bias."""
        used = [np.flatnonzero(state.beta[machine.part]) for machine in machines]
        support = np.unique(np.concatenate([m.samples[own] for m, own in zip(machines, used, strict=True)]))
        weights = np.zeros((len(machines), len(support)))
        for row, machine, own in zip(weights, machines, used, strict=True):
            row[np.searchsorted(support, machine.samples[own])] = state.beta[machine.part][own]
        return support, weights, np.array([machine.bias(state) for machine in machines])

    def decisions(self, state: SvmState, Z: Floats, machines: Sequence[Machine] = ()) -> Floats:
        """f(z) for scaled rows: a row for each of `machines`, by default all, and a column for each z."""
        if Z is self.X and len(self.machines) == 1:
            return self.machines[0].outputs(state)[None]
        support, weights, biases = self.expansion(state, machines or self.machines)
        return kernels.expand(self.K, self.X[support], weights, Z) + biases[:, None]

    def decision_map(
        self, state: SvmState, through: Floats, pair: tuple[int, ...], x: Floats, y: Floats, machines: Sequence[Machine]
    ) -> Floats:
        """`decisions` on the grid of `x` and `y` along two features, row by row. All in the data's own units."""
        support, weights, biases = self.expansion(state, machines)
        x, y = ((axis - self.scaler.offset[j]) / self.scaler.span[j] for axis, j in zip((x, y), pair, strict=True))
        sums = kernels.expand_on_grid(self.K, self.X[support], weights, self.scaler.scale(through), pair, x, y)
        return sums.reshape(len(machines), -1) + biases[:, None]

    def vote(self, decisions: Floats) -> Floats:
        """A score per class: its worst result against another, from 0 at f = −1 to 1 at +1, with the vote's winner top.

        A tied vote goes to the first class, as in libsvm.
        """
        shape = (len(self.data.classes), decisions.shape[1])
        votes, worst = np.zeros(shape, np.int8), np.full(shape, -1.0)
        worst[self.present] = 1
        for machine, f in zip(self.machines, decisions, strict=True):
            for code, won, lead in ((machine.plus, f >= 0, f), (machine.minus, f < 0, -f)):
                votes[code] += won
                np.minimum(worst[code], lead, out=worst[code])
        scores = (np.maximum(worst, -1) + 1) / 2.000001
        scores[votes.argmax(axis=0), np.arange(shape[1])] = scores.max(axis=0) + 1e-9
        return scores.T

    def respond(self, state: SvmState, Z: Floats) -> Floats:
        size = 2**22 // len(self.machines)
        if len(Z) > size:
            return np.concatenate([self.respond(state, Z[start : start + size]) for start in range(0, len(Z), size)])
        return self.vote(self.decisions(state, Z))

    def metrics(self, state: SvmState) -> dict[str, float]:
        objective, total = state.sums[:, :2].sum(axis=0)
        support, weights, _ = self.expansion(state, self.machines)
        slack = sum(float(machine.slacks(state).sum()) for machine in self.machines)
        found = self.scores(state) | {
            "dual": objective,
            "kkt_violation": max(machine.violation(state) for machine in self.machines),
            "support_vectors": len(support),
            "at_bound": int((np.abs(weights) == self.c).any(axis=0).sum()),
            "slack": slack,
        }
        if self.c < np.inf:
            found["primal"] = total - objective + self.c * slack
        if len(self.machines) == 1 and total > objective:
            found["margin"] = 2 / np.sqrt(2 * (total - objective))
        return found

    def variables(self, state: SvmState) -> Mapping[str, Array]:
        """With several machines, all but `support` have a row or an entry for each."""
        support, weights, biases = self.expansion(state, self.machines)
        slacks = np.zeros_like(weights)
        for row, machine in zip(slacks, self.machines, strict=True):
            row[np.isin(support, machine.samples)] = machine.slacks(state)[np.isin(machine.samples, support)]
        each = 0 if len(self.machines) == 1 else slice(None)
        found = {"alpha": np.abs(weights)[each], "support": self.train[support], "bias": biases, "slacks": slacks[each]}
        if self.params.kernel == "linear":
            found["weights"] = self.scaler.unscale_weights(np.column_stack([biases, weights @ self.X[support]]))[each]
        return found

    def explain(self, before: SvmState | None, state: SvmState) -> list[Phase]:
        return story.phases(self, before, state)

    def upcoming(self, state: SvmState) -> str:
        return story.CHOOSE

    def notices(self, state: SvmState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: SvmState) -> bool:
        return (
            super().accepts(state)
            and within(np.array([state.working, state.machine]), 0, len(self.machines))
            and within(np.array([state.i, state.j]), 0, len(self.machines[state.machine].samples))
            and all(np.isfinite(values).all() for values in (state.beta, state.g, state.sums, state.base))
            and within(state.base_age, 0, shrinking.PERIOD)
        )
