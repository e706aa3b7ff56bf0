"""A generation of genetic programming, in words and formulas."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution.loop import CROSS, MUTATE, SELECT
from cisim.algorithms.evolution.loop_story import Rows
from cisim.algorithms.evolution.programs_text import shortened, written
from cisim.algorithms.evolution.programs_trees import LEAF, Trees, depths, end_of, graft
from cisim.core.explanation import Notice, Phase, count, listed, num, term

if TYPE_CHECKING:
    from cisim.algorithms.evolution.programs import Programs, ProgramsState

SWAP, LIMIT, REGROW, EVALUATE = "Swap subtrees", "Apply the depth limit", "Regrow subtrees", "Run the formulas"


@dataclass(frozen=True)
class Graft:
    """One replacement of a subtree, by crossover or by mutation."""

    stock: Trees
    cut: int
    donor: Trees
    start: int
    refused: bool

    @classmethod
    def of(cls, stock: Trees, cut: int, donor: Trees, start: int, refused: bool) -> Graft | None:
        """None if there was no cut. A saved file's cuts are checked here, against the trees they belong to."""
        inside = 0 <= cut < np.count_nonzero(stock) and 0 <= start < np.count_nonzero(donor)
        return cls(stock, int(cut), donor, int(start), bool(refused)) if inside else None

    @property
    def child(self) -> Trees:
        return graft(self.stock, self.cut, self.donor, self.start)


def crossing(parents: ProgramsState, state: ProgramsState, i: int) -> Graft | None:
    j = state.mates[i]
    stock, donor = parents.population[state.chosen[[i, j]]]
    return Graft.of(stock, state.cuts[i], donor, state.cuts[j], state.cross_refused[i]) if j >= 0 else None


def mutating(before: ProgramsState, state: ProgramsState, i: int) -> Graft | None:
    return Graft.of(before.offspring[i], state.sites[i], state.twigs[i], 0, state.mutation_refused[i])


def telling_child(parents: ProgramsState, state: ProgramsState) -> int:
    """A child that is easy to follow: crossed below the root, from small parents, and mutated if that is known."""
    sizes = np.count_nonzero(parents.population, axis=1)[state.chosen]
    awkward = np.abs(sizes - 11) + np.abs(sizes[state.mates] - 11) + 600 * (state.mates < 0)
    awkward += 20 * ((state.cuts <= 0) | (state.cuts[state.mates] <= 0) | state.cross_refused)
    if state.stage == SELECT:
        awkward += 2000 * (state.sites < 0) + 20 * ((state.sites == 0) | state.mutation_refused)
    return int(awkward.argmin())


def phases(model: Programs, before: ProgramsState | None, state: ProgramsState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    if state.stage == CROSS:
        return [loop_story.weighing(model, state, 2), loop_story.selecting(model, state, 2)]
    i = telling_child(before, state)
    if state.stage == MUTATE:
        pairing = replace(loop_story.pairing(model, before, state, 3), focus=Rows((i,)))
        if state.mates[i] >= 0:
            lines = (
                f"r = {num(state.draws[k])} < p_c: no. {k + 1}, a copy of tree {state.chosen[k] + 1}, mates"
                for k in (i, state.mates[i])
            )
            pairing = replace(pairing, formulas=tuple(lines))
        return [pairing, _swapping(model, state, i), *_limiting(model, state)]
    keeping = replace(loop_story.keeping(model, state, 6), focus=Rows((i,)))
    return [_regrowing(model, before, state, i), _evaluating(model, state, i), keeping]


def _opening(model: Programs, state: ProgramsState) -> Phase:
    sentence = (
        f"The first {len(state.population):,} formulas are random trees. The smaller its error, the fitter a tree is."
    )
    if model.rescales:
        sentence += " Each is judged as a + b·tree, with the best a and b."
    parts = f"functions: {' '.join(model.names[f] for f in model.functions)}     leaves: {listed(model.names[LEAF:])}"
    best = f"best: {shortened(model.formula(state.best), 50)},  error {num(state.best_value)}"
    return Phase("Start", 0, sentence, (shortened(parts, 75), best))


def _change(model: Programs, made: Graft) -> tuple[str, ...]:
    old, new = written(made.stock, model.names, made.cut), written(made.donor, model.names, made.start)
    return (
        f"before:  {shortened(written(made.stock, model.names), 66)}",
        f"subtree:  {shortened(old, 30)}   →   {shortened(new, 30)}",
        f"after:  {shortened(written(made.child, model.names), 66)}",
    )


def _swapping(model: Programs, state: ProgramsState, i: int) -> Phase:
    made = crossing(state, state, i)
    if made is None:
        return Phase(SWAP, 3, "No pair has formed, so the trees stay as they are.", focus=Rows((i,)))
    lost, gained = end_of(made.stock, made.cut) - made.cut, end_of(made.donor, made.start) - made.start
    sentence = (
        f"Each of a pair is cut at a random node, and they exchange what hangs there. Child {i + 1} gives up "
        f"{count(lost, 'node')} and gets {gained}. The result is always a formula."
    )
    return Phase(SWAP, 3, sentence, _change(model, made), focus=Rows((i,)))


def excess(model: Programs, tree: Trees) -> str:
    depth = depths(tree).max()
    return (
        f"depth {depth} > {model.params.depth}" if depth > model.params.depth else f"{len(tree)} nodes > {model.width}"
    )


def _limiting(model: Programs, state: ProgramsState) -> list[Phase]:
    refused = np.flatnonzero(state.cross_refused)
    if len(refused) == 0:
        return []
    i = int(refused[np.count_nonzero(state.offspring[refused], axis=1).argmin()])
    made = crossing(state, state, i)
    sentence = (
        f"{count(len(refused), 'child', 'children')} of the {len(state.mates)} passed the limit. "
        "Each is repaired in the simplest way: its parent takes its place."
    )
    formulas = (
        (f"child {i + 1}:  {excess(model, made.child)}  →  a copy of tree {state.chosen[i] + 1}",) if made else ()
    )
    return [Phase(LIMIT, 3, sentence, formulas, focus=Rows((i,)))]


def _regrowing(model: Programs, before: ProgramsState, state: ProgramsState, i: int) -> Phase:
    made, refused = mutating(before, state, i), int(state.mutation_refused.sum())
    sentence = (
        f"With p_m = {num(model.params.mutation)}, a random subtree is replaced by a new one in "
        f"{(state.sites >= 0).sum()} of the {len(state.sites)} children{f', among them {i + 1}' if made else ''}."
    )
    if refused:
        sentence += f" In {refused} that passes the limit, and is undone."
    return Phase(REGROW, 4, sentence, _change(model, made) if made else (), applied=False, focus=Rows((i,)))


def _evaluating(model: Programs, state: ProgramsState, i: int) -> Phase:
    tree, m = state.offspring[i], len(model.y)
    outputs = model.outputs(tree, model.columns.T[:2])
    squares = [f"({num(o, 3)} − {term(y, 3)})²" for o, y in zip(outputs, model.y, strict=False)] + ["…"] * (m > 2)
    formulas = (
        f"child {i + 1}:  {shortened(model.simplified(tree), 62)}",
        f"error = √(({' + '.join(squares)}) / {m}) = {num(model.fits(tree[None])[0, 0])}",
    )
    sentence = f"Each child is run on {count(m, 'training row')}, and its root mean square error is its fitness."
    return Phase(EVALUATE, 5, sentence, formulas, applied=False, focus=Rows((i,)))


def notices(model: Programs, state: ProgramsState) -> list[Notice]:
    found = []
    if state.stop and np.isfinite(state.best_value):
        formula = f"{model.data.target} = {shortened(model.simplified(state.best), 60)}"
        verdict = (
            "An exact fit" if state.stop == "exact" else f"The best formula has an error of {num(state.best_value)}"
        )
        found.append(Notice(f"{verdict}: {formula}", warning=False))
        if holes := int(np.isnan(model.outputs(state.best, model.X_check)).sum()):
            found.append(Notice(f"It is undefined on {count(holes, 'test row')}, where the mean target stands in."))
    elif state.best_violation == np.inf:
        found.append(Notice("Every formula overflows or is undefined on this data. Try other functions."))
    if len(model.y) < len(model.train):
        sample = f"Fitness is measured on a sample of {len(model.y):,} of the {len(model.train):,} training rows."
        found.append(Notice(sample, warning=False))
    return found
