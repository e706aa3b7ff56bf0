"""Fuzzy ART's steps in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes.art_story import END_EPOCH, Search
from cisim.core.explanation import Notice, Phase, count, num

if TYPE_CHECKING:
    from cisim.algorithms.prototypes.fuzzy_art import FuzzyArt, FuzzyArtState


def phases(model: FuzzyArt, before: FuzzyArtState | None, state: FuzzyArtState) -> list[Phase]:
    if before is None:
        rho, n = model.params.vigilance, model.X.shape[1]
        sentence = "There are no categories yet. Each will be a box, and the vigilance ρ limits the sum of its sides."
        bound = f"every box keeps |R| ≤ (1 − ρ)·n = (1 − {num(rho)})·{n} = {num((1 - rho) * n)}"
        return [Phase("Start", None, sentence, (bound,))]
    search = Search(model.params, model.A[state.sample], before.w, state)
    search.code(state.sample, model.data.X[state.sample])
    if state.outcome == art.COMMITTED:
        search.search_until(None)
        search.commit()
    else:
        search.search_until(state.category)
        search.learn(state.category)
    return search.told + ([_epoch_end(state)] if state.round > before.round else [])


def _epoch_end(state: FuzzyArtState) -> Phase:
    sentence = f"In epoch {state.round}, {count(state.changes, 'sample')} committed or stretched a box."
    if not state.changes:
        sentence = f"Epoch {state.round} changed no box, so no later one would."
    largest = round(art.sizes(state.w).max(), 12)  # Rounding leaves a single point a trace of size.
    tally = f"{count(len(state.w), 'category', 'categories')}, the largest of size |R| = {num(largest)}"
    return Phase(END_EPOCH, 5, sentence, (tally,))


def notices(model: FuzzyArt, state: FuzzyArtState) -> list[Notice]:
    p, categories = model.params, count(len(state.w), "category", "categories")
    if state.stop == "stable":
        return [Notice(f"Stable with {categories}: another epoch would change nothing.", warning=False)]
    if state.stop == "full":
        text = (
            f"The limit of {model.capacity:,} categories is reached. Lower the vigilance and reset, or use fewer rows."
        )
        return [Notice(text)]
    if not state.stop:
        return []
    if p.epochs == 1:
        text = f"One pass is done, with {categories}. A second would show whether they are stable."
        return [Notice(text, warning=False, fix={"epochs": 20})]
    text = f"The epochs ran out with {categories}, some still growing. At β = 1 a box reaches its sample at once."
    return [Notice(text, fix={"beta": 1} if p.beta < 1 else {})]
