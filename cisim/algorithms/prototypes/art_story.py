"""The contest in an ART module in words and numbers, candidate by candidate, and its boxes as conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.aliases import Floats
from cisim.core.explanation import Phase, count, listed, num, sub, vec

CODE, CHOOSE, TEST, RESET = "Code the sample", "Choose a category", "Test vigilance", "Reset"
RESET_MANY, LEARN, COMMIT, END_EPOCH = "Reset the next ones", "Learn", "Commit a category", "End the epoch"

TOLD_RESETS = 2  # in a row; more than one beyond these are told together


class Settings(Protocol):
    vigilance: float
    choice: float
    beta: float

    @property
    def scaling(self) -> str: ...


class Trace(Protocol):
    """What a step leaves of its contest."""

    w: Floats
    choices: Floats
    matches: Floats
    category: int
    outcome: int


@dataclass(frozen=True)
class Contest:
    """Where the search stands in a phase."""

    vigilance: float
    candidate: int = -1
    out: int = 0
    """How many categories, in order of choice, have been reset."""


def ranking(state: Trace) -> list[int]:
    """The categories of the last contest, in the order in which they are tried."""
    return list(np.argsort(-state.choices, kind="stable").tolist())


class Search:
    """Collects the phases of one step, in which the input `A` met the weights `w`."""

    learn_line, commit_line = 3, 4

    def __init__(self, params: Settings, A: Floats, w: Floats, state: Trace) -> None:
        self.p, self.A, self.w, self.state = params, A, w, state
        self.n = len(A) // 2
        self.ranking = ranking(state)
        self.contest = Contest(params.vigilance)
        self.told: list[Phase] = []

    def tell(self, name: str, line: int, sentence: str, *formulas: str, applied: bool = False) -> None:
        self.told.append(Phase(name, line, sentence, formulas, applied, self.contest))

    def code(self, row: int, x: Floats, target: str = "") -> None:
        scaled = "" if self.p.scaling == "none" else "scaled to [0, 1] and "
        a = f"a = {vec(self.A[: self.n])}"
        self.tell(
            CODE,
            0,
            f"Sample {row + 1}{target} is {scaled}joined to its complement. ρ starts at {num(self.p.vigilance)}.",
            f"x = {vec(x, most=4)}  →  {a}" if scaled else a,
            f"A = (a, 1 − a) = {vec(self.A)},  |A| = {self.n}",
        )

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
            best, rho = apart(self.state.matches[rest].max(), self.contest.vigilance)
            self.tell(RESET_MANY, 2, sentence, f"their best match = {best} < ρ = {rho}")
        if J is not None:
            self.choose(J)
            self.test(J, passes=True)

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
        shown, rho = apart(match, vigilance)
        size, most = apart(self.n * (1 - match), self.n * (1 - vigilance))
        verdict = "is small enough: it resonates" if passes else "would be too large: it does not resonate"
        self.tell(
            TEST,
            2,
            f"Stretched to hold the sample, box {j + 1} {verdict}.",
            f"match = |A∧w| / |A| = {num(match * self.n)} / {self.n} = {shown} {'≥' if passes else '<'} ρ = {rho}",
            f"stretched size = n − |A∧w| = {size} {'≤' if passes else '>'} (1 − ρ)·n = {most}",
        )

    def learn(self, J: int) -> None:
        old, new, beta = self.w[J], self.state.w[J], self.p.beta
        if self.state.outcome == art.INSIDE:
            why = f"The sample is already inside box {J + 1}" if beta else "The rate β is 0"
            self.tell(LEARN, self.learn_line, f"{why}, so nothing changes.", f"w = {vec(new, most=8)}", applied=True)
            return
        how = "just enough to hold the sample" if beta == 1 else f"{num(100 * beta)}% of the way to the sample"
        met = vec(np.minimum(self.A, old), 3, 4)
        rule = f"w ← β(A∧w) + (1 − β)w = {num(beta)}·{met} + {num(1 - beta)}·{vec(old, 3, 4)}"
        self.tell(
            LEARN,
            self.learn_line,
            f"Box {J + 1} grows {how}.",
            f"w ← A∧w = {vec(self.A, 3, 4)} ∧ {vec(old, 3, 4)}" if beta == 1 else rule,
            f"w = {vec(new, most=8)}",
            f"|R| = n − |w| grows from {num(round(float(art.sizes(old)), 12))} to {num(float(art.sizes(new)))}",
            applied=True,
        )

    def commit(self, linked: str = "") -> None:
        J = self.state.category
        self.contest = replace(self.contest, candidate=J)
        why = "Every category has been reset" if J else "There is no category yet"
        sentence = f"{why}, so category {J + 1} is committed: a box of one point{linked}."
        self.tell(COMMIT, self.commit_line, sentence, f"w{sub(J + 1)} ← A = {vec(self.A, most=8)}", applied=True)


def apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers with enough digits to tell them apart."""
    digits = next((d for d in range(4, 12) if num(a, d) != num(b, d)), 4)
    return num(round(a, 12), digits), num(round(b, 12), digits)


def condition(w: Floats, lower: Floats, upper: Floats, features: Sequence[str], most: int) -> str:
    """The box `w`, whose corners are given in the data's own units, by its `most` tightest sides."""
    low, high = art.corners(w)
    tightest = np.sort(np.argsort(high - low, kind="stable")[:most])
    parts = [between(lower[k], features[k], upper[k]) for k in tightest]
    return " AND ".join(parts + ([f"{len(low) - most} more"] if len(low) > most else []))


def between(low: float, name: str, high: float) -> str:
    if high - low <= 1e-12 * abs(high):
        return f"{name} = {num(low, 3)}"
    digits = next((d for d in range(3, 13) if num(low, d) != num(high, d)), 13)
    return f"{num(low, digits)} ≤ {name} ≤ {num(high, digits)}"
