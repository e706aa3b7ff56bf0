"""The parts of a generation that every representation shares, in words and numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cisim.algorithms.evolution.loop import Evolution, EvolutionState
from cisim.core.explanation import Notice, Phase, count, listed, num, sub, term

WEIGH, SPIN, COMPETE, PAIR = "Work out the chances", "Spin the wheel", "Hold tournaments", "Choose the mates"
KEEP = "Keep the best"

Model = Evolution[Any, Any]


@dataclass(frozen=True)
class Rows:
    """The focus of a phase: the individuals that its formulas are about."""

    rows: tuple[int, ...] = ()


def weighing(model: Model, state: EvolutionState, line: int) -> Phase:
    p, n, wheel = model.params, len(state.score), model.wheel(state)
    i = int(state.score.argmax())
    at, total = sub(i + 1), wheel.weights.sum()
    share = f"{num(wheel.weights[i])} / {num(total)} = {num(wheel.p[i])}"
    running = f"q{at} = {listed((f'p{sub(j + 1)}' for j in range(i + 1)), ' + ', 3)} = {num(wheel.q[i])}"
    if p.selection == "tournament":
        sentence = f"Only the order of fitness counts: the best, number {i + 1}, wins any tournament that it enters."
        ties = int((state.score == state.score[i]).sum())
        chance = f"1 − ({n - ties}/{n})^{p.tournament}"
        formulas = [f"p{at} = {chance if ties == 1 else f'({chance}) / {ties} equals'} = {num(wheel.p[i])}"]
    elif total == 0:
        sentence = "No individual is fitter than another and the wheel would be empty, so they get equal slices."
        formulas = [f"ΣF = 0, so p{at} = 1 / {np.count_nonzero(wheel.p)} = {num(wheel.p[i])}", running]
    elif p.selection == "rank":
        sentence = f"Slices go by rank, from 1 for the worst to {n} for the best, number {i + 1}. Equals share ranks."
        formulas = [f"p{at} = rank{at} / Σrank = {share}", running]
    else:
        sentence = (
            f"Each individual gets a slice of the wheel in proportion to its fitness F. {_shift(model, wheel.shift)}"
        )
        formulas = [_fitness(model, state, i, wheel.shift), f"p{at} = F{at} / ΣF = {share}", running]
    return Phase(WEIGH, line, sentence.strip(), tuple(formulas), applied=False, focus=Rows((i,)))


def _shift(model: Model, shift: float) -> str:
    turned = "To minimise, F is −f" if model.sign < 0 else "F is"
    if shift:
        return f"{turned} shifted by {num(shift)}, which puts the worst at 0."
    return f"{turned}." if model.sign < 0 else ""


def _fitness(model: Model, state: EvolutionState, i: int, shift: float) -> str:
    minus = "−" if model.sign < 0 else ""
    symbols, numbers = f"{minus}f{sub(i + 1)}", minus + (term if minus else num)(state.value[i])
    if model.constrained:
        symbols, numbers = f"{symbols} − penalty", f"{numbers} − {num(model.penalty(state.violation)[i])}"
    if shift:
        symbols, numbers = f"{symbols} + shift", f"{numbers} + {term(shift)}"
    fitness = num(state.score[i] + shift)
    return f"F{sub(i + 1)} = {symbols} = {numbers}" + ("" if numbers == fitness else f" = {fitness}")


def selecting(model: Model, state: EvolutionState, line: int) -> Phase:
    n, copies = len(state.chosen), np.bincount(state.chosen)
    outcome = (
        f"Number {copies.argmax() + 1} gets {count(copies.max(), 'copy', 'copies')} in the pool, "
        f"which leaves out {len(state.score) - np.count_nonzero(copies)} of the {len(state.score)}."
    )
    formulas = []
    if model.params.selection == "tournament":
        for place, entrants in enumerate(state.entrants[:3]):
            rivals = listed((f"no. {i + 1} ({num(model.sign * state.score[i])})" for i in entrants), most=3)
            formulas.append(f"place {place + 1}:  {rivals}  →  no. {state.chosen[place] + 1}")
        sentence = f"Each place goes to the best of {model.params.tournament} drawn at random. {outcome}"
        return Phase(COMPETE, line, sentence, tuple(formulas), focus=Rows(tuple(range(len(formulas)))))
    q = np.append(0, model.wheel(state).q)
    for place, i in enumerate(state.chosen[:3]):
        between = f"q{sub(i)} = {num(q[i])} < r = {num(state.spins[place])} ≤ q{sub(i + 1)} = {num(q[i + 1])}"
        formulas.append(f"spin {place + 1}:  {between}  →  no. {i + 1}")
    sentence = f"Each of {n} spins draws r and copies the individual whose slice holds it. {outcome}"
    return Phase(SPIN, line, sentence, tuple(formulas), focus=Rows(tuple(range(len(formulas)))))


def telling_pair(before: EvolutionState, state: EvolutionState) -> tuple[int, ...]:
    """The pair whose crossover shows most: its first child differs from both parents in as many genes as can be."""
    firsts = np.flatnonzero(state.mates > np.arange(len(state.mates)))
    if len(firsts) == 0:
        return ()
    parents = before.offspring[np.array([firsts, state.mates[firsts]])]
    unlike = (parents != state.offspring[firsts]).reshape(2, len(firsts), -1).sum(axis=2)
    first = int(firsts[unlike.min(axis=0).argmax()])
    return first, int(state.mates[first])


def pairing(model: Model, before: EvolutionState, state: EvolutionState, line: int) -> Phase:
    chance, pair = model.params.crossover, telling_pair(before, state)
    willing = np.flatnonzero(state.draws < chance)
    sentence = (
        f"Each member of the pool draws r, and mates if r < p_c: {len(willing)} of {len(state.mates)} do, "
        f"which makes {count(len(willing) // 2, 'pair')}."
    )
    if len(willing) % 2:
        sentence += f" Number {willing[-1] + 1} is the odd one, and sits out."
    formulas = [
        f"r{sub(i + 1)} = {num(state.draws[i])} < {num(chance)}: mates with no. {state.mates[i] + 1}" for i in pair
    ]
    for i in np.flatnonzero(state.draws >= chance)[:1]:
        formulas.append(f"r{sub(i + 1)} = {num(state.draws[i])} ≥ {num(chance)}: stays as it is")
    return Phase(PAIR, line, sentence, tuple(formulas), applied=False, focus=Rows(pair))


def keeping(model: Model, state: EvolutionState, line: int) -> Phase:
    places = np.flatnonzero(state.elite >= 0)
    sentence = "With no elite the population can lose its best, so the best ever is recorded separately."
    if len(places) == 1:
        sentence = f"The best parent, number {state.elite[places[0]] + 1}, replaces the worst child, {places[0] + 1}."
    elif len(places):
        sentence = f"The {len(places)} best parents replace the worst children."
    if state.best_round == state.round:
        sentence += f" Generation {state.round} sets a new record."
    _, top, mean, worst, diversity = Evolution.logged(model, state)
    penalised = "with the penalty:  " if (state.violation > 0).any() else ""
    formulas = [
        f"{penalised}best {num(top, 7)},  mean {num(mean)},  worst {num(worst)},  diversity {num(diversity, 3)}"
    ]
    if state.best_violation == 0:
        formulas.append(f"best ever = {num(state.best_value, 7)}, from generation {state.best_round}")
    return Phase(KEEP, line, sentence, tuple(formulas), focus=Rows(tuple(places[:3].tolist())))


def notices(state: EvolutionState) -> list[Notice]:
    undefined = int(np.isinf(state.score).sum())
    if not undefined:
        return []
    n = len(state.score)
    result = "so selection is blind" if undefined == n else "which count as the worst and are left out of the mean"
    return [Notice(f"The fitness is undefined or infinite for {undefined} of the {n} individuals, {result}.")]
