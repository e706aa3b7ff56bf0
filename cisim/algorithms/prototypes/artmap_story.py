"""Fuzzy ARTMAP's steps in words and numbers, candidate by candidate, and its boxes as rules."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes.artmap_field import REJECTED
from cisim.algorithms.prototypes.artmap_state import MOST_EPOCHS, ArtmapState
from cisim.core.explanation import Notice, Phase, count, listed, num, sub, vec

if TYPE_CHECKING:
    from cisim.algorithms.prototypes.artmap import Artmap

CODE, ART_B, CHOOSE, TEST, RESET = "Code the sample", "Run ART_b", "Choose a category", "Test vigilance", "Reset"
RESET_MANY, MAP, TRACK, REJECT = "Reset the next ones", "Ask the map field", "Track the match", "Reject the sample"
LEARN, COMMIT, END_EPOCH = "Learn", "Commit a category", "End the epoch"

TOLD_RESETS = 2  # in a row; more than one beyond these are told together


@dataclass(frozen=True)
class Contest:
    """Where the search stands in a phase."""

    vigilance: float
    candidate: int = -1
    out: int = 0
    """How many categories, in order of choice, have been reset."""


def ranking(state: ArtmapState) -> list[int]:
    """The categories of the last contest, in the order in which they are tried."""
    return list(np.argsort(-state.choices, kind="stable").tolist())


def phases(model: Artmap, before: ArtmapState | None, state: ArtmapState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    step = _Step(model, before, state)
    step.code()
    if not model.classifies:
        step.run_art_b()
    for J, raised in zip(state.refused.tolist(), state.raised.tolist(), strict=True):
        step.search_until(J)
        step.track(J, raised)
    if state.outcome == REJECTED:
        step.reject()
    elif state.outcome == art.COMMITTED:
        step.search_until(None)
        step.commit()
    else:
        step.search_until(state.category)
        step.learn(state.category)
    return step.told + ([_epoch_end(model, state)] if state.round > before.round else [])


class _Step:
    def __init__(self, model: Artmap, before: ArtmapState, state: ArtmapState) -> None:
        self.model, self.before, self.state, self.p = model, before, state, model.params
        self.A, self.B = (coded[state.sample] for coded in model.coded(state))
        self.n = len(self.A) // 2
        self.w, self.links, _ = before.first()
        self.ranking = ranking(state)
        self.contest = Contest(self.p.vigilance)
        self.told: list[Phase] = []

    def tell(self, name: str, line: int, sentence: str, *formulas: str, applied: bool = False) -> None:
        self.told.append(Phase(name, line, sentence, formulas, applied, self.contest))

    def name(self, K: int) -> str:
        return f"class {self.model.data.classes[K]}" if self.model.classifies else f"ART_b's category {K + 1}"

    def code(self) -> None:
        row = self.model.train[self.state.sample]
        target = f", of {self.name(self.state.target)}," if self.model.classifies else ""
        scaled = "" if self.p.scaling == "none" else "scaled to [0, 1] and "
        a = f"a = {vec(self.A[: self.n])}"
        self.tell(
            CODE,
            0,
            f"Sample {row + 1}{target} is {scaled}joined to its complement. ρ starts at {num(self.p.vigilance)}.",
            f"x = {vec(self.model.data.X[row], most=4)}  →  {a}" if scaled else a,
            f"A = (a, 1 − a) = {vec(self.A)},  |A| = {self.n}",
        )

    def run_art_b(self) -> None:
        K, rho = self.state.target, num(self.p.vigilance_b)
        coded = f"y = {vec(self.model.Y[self.state.sample], most=3)}  →  B = (b, 1 − b) = {vec(self.B, most=4)}"
        now = f"wᵇ = {vec(self.state.w_b[K], most=4)}:  {consequence(self.model, self.state, K)}"
        if self.before.counts[0, 1] == K:
            sentence = (
                f"No category of ART_b matches the target as well as ρ_b = {rho}, so it commits category {K + 1}."
            )
            self.tell(ART_B, 0, sentence, coded, now)
        else:
            sentence = f"ART_b holds the same contest over the target. Its category {K + 1} resonates and learns."
            self.tell(ART_B, 0, sentence, coded, f"|B∧wᵇ| / |B| = {num(self.state.match_b)} ≥ ρ_b = {rho}", now)

    def search_until(self, J: int | None) -> None:
        """The resets on the way to `J`, which resonates, or to the end of the list."""
        end = len(self.ranking) if J is None else self.ranking.index(J)
        failing = self.ranking[self.contest.out : end]
        singly = len(failing) if len(failing) <= TOLD_RESETS + 1 else TOLD_RESETS
        for j in failing[:singly]:
            self.choose(j)
            self.test(j, passes=False)
            self.contest = replace(self.contest, out=self.contest.out + 1)
            left = count(len(self.ranking) - self.contest.out, "category is", "categories are")
            self.tell(RESET, 2, f"Category {j + 1} is inhibited until the next sample; {left} left.")
        if rest := failing[singly:]:
            self.contest = Contest(self.contest.vigilance, -1, end)
            names = listed(str(j + 1) for j in rest)
            sentence = f"The next {len(rest):,} in order of choice ({names}) fail the same test and are reset in turn."
            best, rho = _apart(self.state.matches[rest].max(), self.contest.vigilance)
            self.tell(RESET_MANY, 2, sentence, f"their best match = {best} < ρ = {rho}")
        if J is not None:
            self.choose(J)
            self.test(J, passes=True)
            self.ask(J)

    def choose(self, j: int) -> None:
        self.contest = replace(self.contest, candidate=j)
        w, overlap = f"w{sub(j + 1)}", num(self.state.matches[j] * self.n)
        among = "of those left" if self.contest.out else f"of all {len(self.ranking):,}"
        sentence = f"Category {j + 1} has the largest choice value {among}."
        if len(self.ranking) == 1:
            sentence = "Category 1 is the only one so far."
        elif (self.state.choices[j + 1 :] == self.state.choices[j]).any():
            sentence += " It wins a tie by its lower index."
        self.tell(
            CHOOSE,
            1,
            sentence,
            f"{w} = {vec(self.w[j], most=8)}",
            f"A∧{w} = {vec(np.minimum(self.A, self.w[j]), most=8)}",
            f"T{sub(j + 1)} = |A∧w| / (α + |w|) = {overlap} / ({num(self.p.choice)} + {num(self.w[j].sum())}) "
            f"= {num(self.state.choices[j])}",
        )

    def test(self, j: int, passes: bool) -> None:
        match, vigilance = self.state.matches[j], self.contest.vigilance
        shown, rho = _apart(match, vigilance)
        size, most = _apart(self.n * (1 - match), self.n * (1 - vigilance))
        verdict = "is small enough: it resonates" if passes else "would be too large: it does not resonate"
        self.tell(
            TEST,
            2,
            f"Stretched to hold the sample, box {j + 1} {verdict}.",
            f"match = |A∧w| / |A| = {num(match * self.n)} / {self.n} = {shown} {'≥' if passes else '<'} ρ = {rho}",
            f"stretched size = n − |A∧w| = {size} {'≤' if passes else '>'} (1 − ρ)·n = {most}",
        )

    def ask(self, J: int) -> None:
        right, passes = self.links[J] == self.state.target, self.state.category == J
        verdict = "which is right" if right else f"but the sample belongs to {self.name(self.state.target)}"
        sentence = f"The map field links category {J + 1} to {self.name(self.links[J])}, {verdict}."
        if passes and not right:
            sentence += " With ρ_ab = 0 even that passes."
        test = f"|y∧wᵃᵇ| / |y| = {int(right)} / 1 {'≥' if passes else '<'} ρ_ab = {num(self.p.map_vigilance)}"
        self.tell(MAP, 3, sentence, test)

    def track(self, J: int, raised: float) -> None:
        self.contest = Contest(raised, J, self.contest.out + 1)
        self.tell(
            TRACK,
            4,
            f"Vigilance rises just above category {J + 1}'s match. That resets it, and only a closer fit will do now.",
            f"ρ ← match + δ = {num(self.state.matches[J])} + {num(self.p.delta)} = {_apart(raised, 1)[0]}",
        )

    def reject(self) -> None:
        sentence = (
            f"No category can match better than 1, not even a new one. The sample is too close to box "
            f"{self.contest.candidate + 1}, which has another target, and ART_a learns nothing."
        )
        self.tell(REJECT, 4, sentence, f"ρ = {_apart(self.contest.vigilance, 1)[0]} > 1", applied=True)

    def learn(self, J: int) -> None:
        old, new, beta = self.w[J], self.state.w[J], self.p.beta
        if self.state.outcome == art.INSIDE:
            why = f"The sample is already inside box {J + 1}" if beta else "The rate β is 0"
            self.tell(LEARN, 5, f"{why}, so nothing changes.", f"w = {vec(new, most=8)}", applied=True)
            return
        how = "just enough to hold the sample" if beta == 1 else f"{num(100 * beta)}% of the way to the sample"
        met = vec(np.minimum(self.A, old), 3, 4)
        rule = f"w ← β(A∧w) + (1 − β)w = {num(beta)}·{met} + {num(1 - beta)}·{vec(old, 3, 4)}"
        self.tell(
            LEARN,
            5,
            f"Box {J + 1} grows {how}.",
            f"w ← A∧w = {vec(self.A, 3, 4)} ∧ {vec(old, 3, 4)}" if beta == 1 else rule,
            f"w = {vec(new, most=8)}",
            f"|R| = n − |w| grows from {num(art.sizes(old)[()])} to {num(art.sizes(new)[()])}",
            applied=True,
        )

    def commit(self) -> None:
        J = self.state.category
        self.contest = replace(self.contest, candidate=J)
        why = "Every category has been reset" if J else "There is no category yet"
        sentence = (
            f"{why}, so category {J + 1} is committed: a box of one point, linked to {self.name(self.state.target)}."
        )
        self.tell(COMMIT, 6, sentence, f"w{sub(J + 1)} ← A = {vec(self.A, most=8)}", applied=True)


def _apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers with enough digits to tell them apart."""
    digits = next((d for d in range(4, 12) if num(a, d) != num(b, d)), 4)
    return num(round(a, 12), digits), num(round(b, 12), digits)


def _opening(model: Artmap, state: ArtmapState) -> Phase:
    p, n = model.params, model.X.shape[1]
    sentence = "There are no categories yet. Each will be a box around some samples, linked to "
    sentence += "their class." if model.classifies else "a box that ART_b draws around their targets."
    if p.voters > 1:
        sentence += f" The first of {p.voters} voters is shown."
    bound = f"every box keeps |R| ≤ (1 − ρ)·n = (1 − {num(p.vigilance)})·{n} = {num((1 - p.vigilance) * n)}"
    return Phase("Start", None, sentence, (bound,))


def _epoch_end(model: Artmap, state: ArtmapState) -> Phase:
    voters = f", over all {model.params.voters} voters," if model.params.voters > 1 else ""
    sentence = (
        f"Epoch {state.round}{voters} had {count(state.mistakes, 'mistake')} that set off match tracking, and "
        f"{count(state.changes, 'box', 'boxes')} committed or stretched."
    )
    tally = (
        f"{count(int(state.counts[0, 0]), 'category', 'categories')}, {count(len(state.rejected), 'sample')} rejected"
    )
    return Phase(END_EPOCH, None, sentence, (tally,))


def notices(model: Artmap, state: ArtmapState) -> list[Notice]:
    p, found = model.params, []
    categories = count(int(state.counts[0, 0]), "category", "categories")
    if state.stop == "converged":
        how = "every training sample is classified correctly" if model.classifies else "an epoch changed nothing"
        found.append(Notice(f"Converged with {categories}: {how}.", warning=False))
    elif state.stop == "full":
        text = (
            f"The limit of {model.capacity:,} categories is reached. Lower the vigilance, or use fewer rows or voters."
        )
        found.append(Notice(text, fix={"vigilance": 0} if p.vigilance else {}))
    elif state.stop == "stable" and not p.map_vigilance:
        text = "The boxes have stopped changing, but errors remain: with ρ_ab = 0 the map field never corrects one."
        found.append(Notice(text, fix={"map_vigilance": 1}))
    elif state.stop == "stable":
        found.append(Notice(f"Stable with {categories}: another epoch would change nothing.", warning=False))
    elif state.stop:
        done = "One pass is done" if p.epochs == 1 else "The epochs ran out"
        text = f"{done}, with {categories}. More epochs go on until there is no error."
        found.append(Notice(text, warning=p.epochs > 1, fix={"epochs": min(20 * p.epochs, MOST_EPOCHS)}))
    if state.stop and len(state.rejected):
        rows = listed(map(str, np.sort(model.train[state.rejected]) + 1), most=4)
        remedy = "A smaller δ admits those that are not inside it." if p.delta > 1e-9 else "Check for contradictions."
        text = f"{count(len(state.rejected), 'sample')} rejected ({rows}): too close to a tiny box of another target. "
        found.append(Notice(text + remedy, fix={"delta": 1e-9} if p.delta > 1e-9 else {}))
    return found


def rules(model: Artmap, state: ArtmapState, categories: list[int], most: int = 6) -> list[tuple[str, str]]:
    """The IF and THEN parts of the first network's `categories`, in the data's own units.

    Of more than `most` conditions, the tightest are given.
    """
    lower, upper = model.boxes(state)
    w, links, _ = state.first()
    found = []
    for j in categories:
        low, high = art.corners(w[j])
        tightest = np.sort(np.argsort(high - low, kind="stable")[:most])
        parts = [_between(lower[j, k], model.data.features[k], upper[j, k]) for k in tightest]
        parts += [f"{len(low) - most} more"] if len(low) > most else []
        found.append((" AND ".join(parts), consequence(model, state, links[j])))
    return found


def consequence(model: Artmap, state: ArtmapState, K: int) -> str:
    """What a link to `K` stands for."""
    if model.classifies:
        return str(model.data.classes[K])
    lower, upper = (corner[K] for corner in model.target_boxes(state))
    names = [model.data.target + (sub(k + 1) if len(lower) > 1 else "") for k in range(len(lower))]
    return listed(map(_between, lower, names, upper), most=3)


def _between(low: float, name: str, high: float) -> str:
    if high - low <= 1e-12 * abs(high):
        return f"{name} = {num(low, 3)}"
    digits = next((d for d in range(3, 13) if num(low, d) != num(high, d)), 13)
    return f"{num(low, digits)} ≤ {name} ≤ {num(high, digits)}"
