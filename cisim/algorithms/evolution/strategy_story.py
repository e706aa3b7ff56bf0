"""A generation of an evolution strategy, in words and numbers. The focus of a phase is one child."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.evolution import loop_story
from cisim.algorithms.evolution.loop import CROSS, MUTATE
from cisim.algorithms.evolution.strategy_params import COMMA, PLUS, PROGRAMMING, SINGLE
from cisim.core.explanation import Notice, Phase, count, listed, num, sub, term, vec

if TYPE_CHECKING:
    from cisim.algorithms.evolution.strategy import Strategy, StrategyState

COPY, RECOMBINE, ADAPT, RULE = "Copy the parents", "Recombine", "Mutate the step sizes", "Check the 1/5 rule"
MOVE, EVALUATE, SURVIVE = "Mutate the points", "Evaluate", "Choose the survivors"

_MATING = (
    "P ← μ points x, each with step sizes σ",
    "each generation: copy λ parents",
    "    recombine pairs of the copies",
    "    σ ← σ·exp(τ′N + τNⱼ)",
    "    x ← x + σ·z, with z normal",
    "    evaluate the children",
)
PSEUDOCODE = {
    COMMA: (*_MATING, "    P ← the best μ children"),
    PLUS: (*_MATING, "    P ← the best μ of P and children"),
    PROGRAMMING: (
        _MATING[0],
        "each generation: copy each parent",
        "    (no recombination)",
        *_MATING[3:],
        "    P ← the μ with most wins",
    ),
    SINGLE: (
        "x ← a point, σ ← its step size",
        "each generation: x′ ← x",
        "    every k generations, by the 1/5 rule:",
        "        σ ← σ/c, σ·c or σ",
        "    x′ ← x′ + σ·z, with z normal",
        "    evaluate x′",
        "    x ← x′, unless x′ is worse",
    ),
}


def upcoming(model: Strategy, state: StrategyState) -> str:
    p = model.params
    if state.stage == MUTATE:
        return MOVE
    if state.stage == CROSS:
        return RULE if p.strategy == SINGLE else RECOMBINE if model.mating and p.recombination != "none" else ADAPT
    return loop_story.WEIGH if model.mating and p.selection != "uniform" else COPY


def phases(model: Strategy, before: StrategyState | None, state: StrategyState) -> list[Phase]:
    if before is None:
        return [_opening(model, state)]
    first, child = upcoming(model, before), telling_child(state)
    if first == loop_story.WEIGH:
        return [loop_story.weighing(model, state, 1), loop_story.selecting(model, state, 1)]
    if first == COPY:
        return [_copying(model, state)]
    if first == RULE:
        return [_one_fifth(model, before, state)]
    if first == MOVE:
        told = [
            _moving(model, before, state, child),
            _evaluating(model, state, child),
            _surviving(model, before, state),
        ]
    else:
        told = [_recombining(model, before, state, child)] if first == RECOMBINE else []
        told.append(_adapting(model, state, child))
    return [replace(phase, focus=child) for phase in told]


def telling_child(state: StrategyState) -> int:
    """The first child of two different parents, if there is one."""
    return int(((state.mates >= 0) & (state.chosen != state.chosen[state.mates])).argmax())


def _opening(model: Strategy, state: StrategyState) -> Phase:
    i = int(state.score.argmax())
    x, sigma = np.split(state.population[i], 2)
    sentence = (
        f"The search has {count(model.mu, 'parent')}. A parent is a real point x with its own step sizes σ, drawn "
        "around it: the reach of a typical mutation."
    )
    best = f"parent {i + 1}:  x = {vec(x, most=4)},  σ = {vec(sigma, 3, 4)},  f = {num(state.value[i])}"
    return Phase("Start", 0, sentence, (str(model.objective)[:75], best))


def _copying(model: Strategy, state: StrategyState) -> Phase:
    x, sigma = np.split(state.offspring[0], 2)
    formulas = [f"child 1 ← parent {state.chosen[0] + 1}:  x = {vec(x, most=4)},  σ = {vec(sigma, 3, 4)}"]
    if not model.mating:
        who = "The parent" if model.mu == 1 else "Every parent, fit or not,"
        return Phase(COPY, 1, f"{who} has exactly one child, which starts as a copy of it.", tuple(formulas))
    copies = listed(map(str, np.bincount(state.chosen, minlength=model.mu)), most=12)
    formulas.append(f"p = 1/μ = {num(1 / model.mu)};  copies: {copies}")
    sentence = (
        f"Each of the {model.lam} children starts as a copy of a parent drawn at random. Fitness plays no part yet."
    )
    return Phase(COPY, 1, sentence, tuple(formulas))


def _recombining(model: Strategy, before: StrategyState, state: StrategyState, i: int) -> Phase:
    mate = state.mates[i]
    if mate < 0:
        return Phase(RECOMBINE, 2, f"With p_c = {num(model.params.crossover)}, child {i + 1} finds no mate.")
    mean = model.params.recombination == "intermediate"
    formulas = []
    rows = (np.split(genes, 2) for genes in (before.offspring[i], before.offspring[mate], state.recombined[i]))
    for name, *parts in zip("xσ", *rows, strict=True):
        own, other, child = (vec(part, 3, 3) for part in parts)
        formulas.append(f"{name} = ({own} + {other}) / 2 = {child}" if mean else f"{name}: {own}, {other} → {child}")
    sentence = (
        f"The copies pair off. Child {i + 1} takes {'the mean of' if mean else 'each variable from one of'} "
        f"parents {state.chosen[i] + 1} and {state.chosen[mate] + 1}: step sizes as well as position."
    )
    return Phase(RECOMBINE, 2, sentence, tuple(formulas))


def _adapting(model: Strategy, state: StrategyState, i: int) -> Phase:
    old, new, noise = state.recombined[i, model.d :], state.offspring[i, model.d :], state.step_noise[i]
    if model.params.adaptation == "none":
        return Phase(ADAPT, 3, "Adaptation is off, so the step sizes stay as they are.", (f"σ = {vec(new)}",))
    shared, own = model.learning_rates()
    formulas = [
        f"τ′ = 1/√(2n) = {num(shared, 3)},  τ = 1/√(2√n) = {num(own, 3)}" if own else f"τ′ = 1/√n = {num(shared, 3)}"
    ]
    for j in range(min(model.d, 2)):
        power = f"{num(shared, 3)}·{term(noise[0], 3)}" + (f" + {num(own, 3)}·{term(noise[1 + j], 3)}" if own else "")
        free = old[j] * np.exp(shared * noise[0] + own * noise[1 + j])
        held = "" if np.isclose(free, new[j], atol=0) else f", held at {num(new[j], 3)}"
        formulas.append(f"σ{sub(j + 1)}′ = {num(old[j], 3)}·exp({power}) = {num(free, 3)}{held}")
    sentence = (
        f"Child {i + 1}, like each other one, stretches its σ at random. Only survival will tell if that was good."
    )
    return Phase(ADAPT, 3, sentence, tuple(formulas))


def _one_fifth(model: Strategy, before: StrategyState, state: StrategyState) -> Phase:
    p, won = model.params, before.successes
    old, new = before.offspring[0, model.d], state.offspring[0, model.d]
    if p.adaptation == "none":
        return Phase(RULE, 2, "Adaptation is off, so the step size stays as it is.", (f"σ = {num(new)}",))
    if not model.rule_is_due(state):
        tried = state.round % p.period
        sentence = f"The rule waits for {count(p.period, 'mutation')}. So far {won} of {tried} beat the parent."
        return Phase(RULE, 2, sentence, (f"σ = {num(new)}",))
    sign, verdict, change, free = "=", "just a fifth, so σ is about right", "", old
    if 5 * won > p.period:
        sign, verdict, change, free = ">", "over a fifth, so the steps are too timid", "/", old / p.factor
    elif 5 * won < p.period:
        sign, verdict, change, free = "<", "under a fifth, so the steps overshoot", "·", old * p.factor
    update = f"σ′ = σ{change}c = {num(old)}{change}{num(p.factor)} = {num(free)}" if change else f"σ′ = σ = {num(new)}"
    held = "" if np.isclose(free, new, atol=0) else f", held at {num(new)}"
    sentence = f"{won} of the last {count(p.period, 'mutation')} beat the parent: {verdict}."
    return Phase(RULE, 3, sentence, (f"φ = {won}/{p.period} = {num(won / p.period)} {sign} 1/5", update + held))


def _moving(model: Strategy, before: StrategyState, state: StrategyState, i: int) -> Phase:
    (x, sigma), moved = np.split(before.offspring[i], 2), state.offspring[i]
    formulas = [
        f"{name}′ = {name} + σ{sub(j + 1)}·z{sub(j + 1)} = {num(x[j])} + {num(sigma[j], 3)}·"
        f"{term(state.noise[i, j], 3)} = {num(moved[j])}"
        for j, name in enumerate(model.objective.names[:3])
    ]
    sentence = "The child jumps" if model.lam == 1 else f"Child {i + 1}, like each other one, jumps"
    sentence += " by normal noise z, scaled by its own σ. Short jumps are likelier than long ones."
    return Phase(MOVE, 4, sentence, tuple(formulas), applied=False)


def _evaluating(model: Strategy, state: StrategyState, i: int) -> Phase:
    children = model.judge(state.offspring, 0)
    place = f"in place {(state.child_score > state.child_score[i]).sum() + 1}"
    sentence = "The child is evaluated." if model.lam == 1 else f"Child {i + 1} comes {place} of {model.lam}."
    if outside := int(children.repaired.sum()):
        sentence += f" {count(outside, 'child', 'children')} left the domain, to be mirrored back at its edge."
    point = children.genes[i, : model.d]
    formulas = [f"f{vec(point, most=4)} = {num(state.child_value[i], 7)}"]
    if children.repaired[i]:
        formulas.insert(0, f"repair: {vec(state.offspring[i, : model.d], most=3)} → {vec(point, most=3)}")
    if children.violation[i] > 0:
        cost = f"{num(model.params.penalty)}·{num(children.violation[i])}"
        formulas.append(f"with the penalty {cost}:  {num(model.sign * state.child_score[i])}")
    return Phase(EVALUATE, 5, sentence, tuple(formulas), applied=False)


def _surviving(model: Strategy, before: StrategyState, state: StrategyState) -> Phase:
    p, mu = model.params, model.mu
    fresh = int((state.survivors >= mu).sum())
    old, new = before.score.max(), state.score.max()
    formula = f"best parent: {num(model.sign * old, 7)} → {num(model.sign * new, 7)}"
    if p.strategy == SINGLE:
        sentence = "The child is no worse, and replaces the parent." if fresh else "The child is worse, and is dropped."
        formula = f"parent {num(model.sign * old, 7)},  child {num(model.sign * state.child_score[0], 7)}"
    elif p.strategy == PROGRAMMING:
        sentence = (
            f"Every parent and child meets {count(p.opponents, 'opponent')} at random, and wins if it is no worse. "
            f"The {mu} with most wins survive, among them {count(fresh, 'child', 'children')}."
        )
        formula = f"survivors' wins: {listed(map(str, state.wins[state.survivors]), most=12)}"
    elif p.strategy == PLUS or p.elitism:
        rivals = "Parents" if p.strategy == PLUS else "The elite parents"
        sentence = f"{rivals} compete with the children. The best {mu} include {count(fresh, 'child', 'children')}."
    else:
        sentence = f"All parents die, and the best {mu} of the {model.lam} children take their place"
        sentence += ", though none is as good as the best parent was." if new < old else "."
    formulas = [formula]
    if state.best_violation == 0:
        formulas.append(f"best ever = {num(state.best_value, 7)}, from generation {state.best_round}")
    return Phase(SURVIVE, 6, sentence, tuple(formulas))


def notices(model: Strategy, state: StrategyState) -> list[Notice]:
    found = []
    if state.stop and state.best_violation == 0:
        where = f"f{vec(state.best[: model.d], 6, 4)} = {num(state.best_value, 7)}"
        text, fix = f"The best of {count(model.evaluations(state.round), 'point')} is {where}.", {}
        if model.params.strategy == SINGLE and state.round < 250:
            text, fix = f"{text} One child at a time needs longer.", {"generations": 500}
        found.append(Notice(text, False, fix))
    elif state.stop and np.isfinite(state.best_violation):
        text = f"No point kept the constraints: the nearest missed by {num(state.best_violation)}."
        found.append(Notice(f"{text} Check them, or raise the penalty."))
    return found + loop_story.notices(state)
