"""The order of the phases of a generation whose children are traced, and how their genes are written."""

from collections.abc import Callable
from typing import Any

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution.lineage import Lineage, LineageState
from cisim.algorithms.evolution.loop import CROSS, SELECT
from cisim.algorithms.evolution.loop_story import Rows
from cisim.aliases import Array
from cisim.core.explanation import Phase, count

START, SWAP, MUTATE, EVALUATE = "Start", "Swap the tails", "Mutate", "Evaluate"
SELECT_LINE, CROSS_LINE, MUTATE_LINE, REPAIR_LINE, EVALUATE_LINE, KEEP_LINE = range(1, 7)

Model = Lineage[Any]


def phases(
    model: Model,
    before: LineageState,
    state: LineageState,
    crossing: Callable[[int], Phase],
    finishing: Callable[[int], list[Phase]],
) -> list[Phase]:
    """`crossing` tells of one child's crossover, and `finishing` of its mutation, repair and evaluation."""
    if before.stage == SELECT:
        return [loop_story.weighing(model, before, SELECT_LINE), loop_story.selecting(model, state, SELECT_LINE)]
    if before.stage == CROSS:
        pair = loop_story.telling_pair(before, state)
        return [loop_story.pairing(model, before, state, CROSS_LINE), *map(crossing, pair[:1])]
    return [*finishing(telling_child(state)), loop_story.keeping(model, state, KEEP_LINE)]


def upcoming(state: LineageState) -> str:
    return (loop_story.WEIGH, loop_story.PAIR, MUTATE)[state.stage]


def telling_child(state: LineageState) -> int:
    """The fittest of the children to which most has happened."""
    events = 2 * (state.offspring != state.crossed).any(axis=1) + 3 * state.repaired
    events += (state.crossed != state.pool).any(axis=1)
    return int(np.lexsort((state.score, state.elite < 0, events))[-1])


def written(genes: Array, cuts: tuple[int, ...] = (), around: int = 0, room: int = 60) -> str:
    """As many genes near the place `around` as fit into `room` characters, with a bar at each cut."""
    gap = "" if genes.dtype == np.uint8 else " "
    most = room // (len(str(genes.max())) + len(gap))
    first = max(0, min(around - most // 2, len(genes) - most))
    shown = range(first, min(first + most, len(genes)))
    text = gap.join(f"|{gap}" * (j in cuts and j > 0) + str(genes[j]) for j in shown)
    return "…" * (first > 0) + text + "…" * (shown.stop < len(genes))


def swapping(state: LineageState, row: int, remark: str) -> Phase:
    mate, cut = int(state.mates[row]), int(state.cuts[row, 1])
    sentence = f"Numbers {row + 1} and {mate + 1} are cut after gene {cut} and swap their tails. {remark}"
    lines = {"parent": state.pool[row], "mate": state.pool[mate], "child": state.crossed[row]}
    formulas = tuple(f"{written(genes, (cut,), cut)}   {name}" for name, genes in lines.items())
    return Phase(SWAP, CROSS_LINE, sentence, formulas, focus=Rows((row, mate)))


def mutating(model: Model, state: LineageState, row: int, rule: str) -> Phase:
    changed = state.offspring != state.crossed
    sentence = f"{rule} That changes {changed.any(axis=1).sum()} of the {len(changed)} children"
    formulas: tuple[str, ...] = ()
    if len(places := np.flatnonzero(changed[row])):
        sentence += f"; number {row + 1} in {count(len(places), 'gene')}, from gene {places[0] + 1}"
        lines = {"before": state.crossed[row], "after": state.offspring[row]}
        formulas = tuple(
            f"{written(model.spelt(genes), around=int(places[0]))}   {name}" for name, genes in lines.items()
        )
    return Phase(MUTATE, MUTATE_LINE, f"{sentence}.", formulas, focus=Rows((row,)))
