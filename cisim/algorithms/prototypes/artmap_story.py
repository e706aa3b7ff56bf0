"""Fuzzy ARTMAP's steps in words and numbers, candidate by candidate, and its boxes as rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes.art_story import END_EPOCH, Contest, Search, apart, between, condition
from cisim.algorithms.prototypes.artmap_field import REJECTED
from cisim.algorithms.prototypes.artmap_state import MOST_EPOCHS, ArtmapState
from cisim.core.explanation import Notice, Phase, count, listed, num, sub, vec

if TYPE_CHECKING:
    from cisim.algorithms.prototypes.artmap import Artmap

ART_B, MAP, TRACK, REJECT = "Run ART_b", "Ask the map field", "Track the match", "Reject the sample"


def phases(model: Artmap, before: ArtmapState | None, state: ArtmapState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    step = _Step(model, before, state)
    row = model.train[state.sample]
    step.code(row, model.data.X[row], f", of {step.name(state.target)}," if model.classifies else "")
    if not model.classifies:
        step.run_art_b()
    for J, raised in zip(state.refused.tolist(), state.raised.tolist(), strict=True):
        step.search_until(J)
        step.ask(J)
        step.track(J, raised)
    if state.outcome == REJECTED:
        step.reject()
    elif state.outcome == art.COMMITTED:
        step.search_until(None)
        step.commit(f", linked to {step.name(state.target)}")
    else:
        step.search_until(state.category)
        step.ask(state.category)
        step.learn(state.category)
    return step.told + ([_epoch_end(model, state)] if state.round > before.round else [])


class _Step(Search):
    learn_line, commit_line = 5, 6

    def __init__(self, model: Artmap, before: ArtmapState, state: ArtmapState) -> None:
        A, self.B = (coded[state.sample] for coded in model.coded(state))
        w, self.links, _ = before.first()
        super().__init__(model.params, A, w, state)
        self.model, self.before, self.after = model, before, state

    def name(self, K: int) -> str:
        return f"class {self.model.data.classes[K]}" if self.model.classifies else f"ART_b's category {K + 1}"

    def run_art_b(self) -> None:
        K, rho = self.after.target, num(self.model.params.vigilance_b)
        coded = f"y = {vec(self.model.Y[self.after.sample], most=3)}  →  B = (b, 1 − b) = {vec(self.B, most=4)}"
        now = f"wᵇ = {vec(self.after.w_b[K], most=4)}:  {consequence(self.model, self.after, K)}"
        if self.before.counts[0, 1] == K:
            sentence = (
                f"No category of ART_b matches the target as well as ρ_b = {rho}, so it commits category {K + 1}."
            )
            self.tell(ART_B, 0, sentence, coded, now)
        else:
            sentence = f"ART_b holds the same contest over the target. Its category {K + 1} resonates and learns."
            self.tell(ART_B, 0, sentence, coded, f"|B∧wᵇ| / |B| = {num(self.after.match_b)} ≥ ρ_b = {rho}", now)

    def ask(self, J: int) -> None:
        right, passes = self.links[J] == self.after.target, self.after.category == J
        verdict = "which is right" if right else f"but the sample belongs to {self.name(self.after.target)}"
        sentence = f"The map field links category {J + 1} to {self.name(self.links[J])}, {verdict}."
        if passes and not right:
            sentence += " With ρ_ab = 0 even that passes."
        test = (
            f"|y∧wᵃᵇ| / |y| = {int(right)} / 1 {'≥' if passes else '<'} ρ_ab = {num(self.model.params.map_vigilance)}"
        )
        self.tell(MAP, 3, sentence, test)

    def track(self, J: int, raised: float) -> None:
        self.contest = Contest(raised, J, self.contest.out + 1)
        self.tell(
            TRACK,
            4,
            f"Vigilance rises just above category {J + 1}'s match. That resets it, and only a closer fit will do now.",
            f"ρ ← match + δ = {num(self.after.matches[J])} + {num(self.model.params.delta)} = {apart(raised, 1)[0]}",
        )

    def reject(self) -> None:
        sentence = (
            f"No category can match better than 1, not even a new one. The sample is too close to box "
            f"{self.contest.candidate + 1}, which has another target, and ART_a learns nothing."
        )
        self.tell(REJECT, 4, sentence, f"ρ = {apart(self.contest.vigilance, 1)[0]} > 1", applied=True)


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
    return [
        (condition(w[j], lower[j], upper[j], model.data.features, most), consequence(model, state, links[j]))
        for j in categories
    ]


def consequence(model: Artmap, state: ArtmapState, K: int) -> str:
    """What a link to `K` stands for."""
    if model.classifies:
        return str(model.data.classes[K])
    lower, upper = (corner[K] for corner in model.target_boxes(state))
    names = [model.data.target + (sub(k + 1) if len(lower) > 1 else "") for k in range(len(lower))]
    return listed(map(between, lower, names, upper), most=3)
