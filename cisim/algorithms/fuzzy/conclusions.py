"""The THEN side of the rules, for one output: imply, aggregate, defuzzify.

Arrays have a row per case. `w` holds the strengths of the rules that speak of this output, one per column.
"""

from abc import ABC, abstractmethod
from typing import Literal, get_args

import numpy as np

from cisim.algorithms.fuzzy.defuzzify import DEFUZZIFIERS, NEARLY, Defuzzifier, defuzzify, sums
from cisim.algorithms.fuzzy.system import System, Variable
from cisim.aliases import Floats, Ints
from cisim.maths.compiled import kernel

Implication = Literal["min", "product"]
Aggregation = Literal["max", "sum", "probabilistic"]
AGGREGATIONS = get_args(Aggregation)
MAX, SUM, PROBABILISTIC = range(3)

WEIGHTED = ("weighted-average", "weighted-sum")


@kernel
def implied_grade(strength: float, grade: float, clip: bool) -> float:
    return min(strength, grade) if clip else strength * grade


@kernel
def joined(a: float, b: float, method: int) -> float:
    return max(a, b) if method == MAX else a + b if method == SUM else a + b * (1 - a)


@kernel
def aggregate_sets(w: Floats, sets: Floats, places: Ints, clip: bool, method: int) -> Floats:
    """Join the rules' implied sets. A row of `places` says which set a rule names, and where that is above 0."""
    total = np.zeros((len(w), sets.shape[1]))
    for row in range(len(w)):
        for rule in range(len(places)):
            strength = w[row, rule]
            if strength > 0:
                first, last = places[rule, 1], places[rule, 2]
                mu, grades = total[row, first:last], sets[places[rule, 0], first:last]
                for i in range(len(mu)):
                    mu[i] = joined(mu[i], implied_grade(strength, grades[i], clip), method)
    return total


class Conclusions(ABC):
    width: int
    """The length of the aggregate."""

    def __init__(self, system: System, variable: Variable) -> None:
        self.variable = variable
        found = {r: c for r, rule in enumerate(system.rules) for c in rule.then if c.variable == variable.name}
        terms = {term.name: k for k, term in enumerate(variable.terms)}
        self.rules = np.array(list(found), dtype=np.int64)
        self.clauses = list(found.values())
        self.terms = [terms[clause.term] for clause in self.clauses]

    @abstractmethod
    def imply(self, X: Floats, w: Floats) -> Floats:
        """One number for what each rule concludes."""

    @abstractmethod
    def aggregate(self, w: Floats, implied: Floats) -> Floats:
        """What the rules conclude together."""

    @abstractmethod
    def defuzzify(self, w: Floats, implied: Floats, aggregate: Floats) -> Floats:
        """The crisp output, or NaN where there is none."""

    def sample(self, y: Floats) -> tuple[Floats, list[int]]:
        """The distinct sets that Mamdani rules name, at the points `y`, and each rule's row among them."""
        distinct = dict(zip(self.clauses, self.terms, strict=True))
        sets = [clause.modify(self.variable.terms[k].grade(y)) for clause, k in distinct.items()]
        rows = {clause: row for row, clause in enumerate(distinct)}
        return np.array(sets).reshape(-1, len(y)), [rows[clause] for clause in self.clauses]


class Sets(Conclusions):
    """Mamdani: each rule clips or scales a fuzzy set, and the output is read from their union."""

    def __init__(
        self,
        system: System,
        variable: Variable,
        resolution: int,
        implication: Implication,
        aggregation: Aggregation,
        defuzzifier: Defuzzifier,
    ) -> None:
        super().__init__(system, variable)
        self.y = np.linspace(variable.low, variable.high, resolution)
        self.width, self.clip = resolution, implication == "min"
        self.aggregation, self.defuzzifier = AGGREGATIONS.index(aggregation), DEFUZZIFIERS.index(defuzzifier)
        self.sets, rows = self.sample(self.y)
        above = self.sets > 0
        first, last = above.argmax(axis=1), resolution - above[:, ::-1].argmax(axis=1)
        self.places = np.array([(row, first[row], last[row]) for row in rows], dtype=np.int64).reshape(-1, 3)
        self.peaks = self.sets.max(axis=1)[rows]

    def imply(self, X: Floats, w: Floats) -> Floats:
        """The heights of the implied sets."""
        return self.cut(w, self.peaks)

    def cut(self, strength: Floats | float, grades: Floats) -> Floats:
        return np.minimum(strength, grades) if self.clip else strength * grades

    def aggregate(self, w: Floats, implied: Floats) -> Floats:
        return aggregate_sets(w, self.sets, self.places, self.clip, self.aggregation)

    def defuzzify(self, w: Floats, implied: Floats, aggregate: Floats) -> Floats:
        return defuzzify(self.y[None], aggregate, self.defuzzifier)


class Spikes(Conclusions):
    """Sugeno: each rule proposes a number z = c₀ + c·x, a spike as high as the rule is strong.

    The weighted defuzzifiers treat a Mamdani system so too, with a spike at the centroid of each set.
    """

    width = 2

    def __init__(self, system: System, variable: Variable, resolution: int, defuzzifier: Defuzzifier) -> None:
        super().__init__(system, variable)
        self.method = "weighted-average" if defuzzifier == "centroid" else defuzzifier  # Of spikes, they are the same.
        self.coefficients = np.zeros((len(self.rules), 1 + len(system.inputs)))
        if system.kind == "mamdani":
            y = np.linspace(variable.low, variable.high, resolution)
            sets, rows = self.sample(y)
            moments = np.array([sums(y, grades) for grades in sets]).reshape(-1, 2)[rows]
            seen = moments[:, 1] > 0  # A set that no point falls in has no centroid, and so no say.
            self.rules, self.coefficients = self.rules[seen], self.coefficients[seen]
            self.clauses = [clause for clause, kept in zip(self.clauses, seen, strict=True) if kept]
            self.terms = [term for term, kept in zip(self.terms, seen, strict=True) if kept]
            self.coefficients[:, 0] = moments[seen, 0] / moments[seen, 1]
        else:
            for row, k in zip(self.coefficients, self.terms, strict=True):
                row[: len(variable.terms[k].parameters)] = variable.terms[k].parameters

    def imply(self, X: Floats, w: Floats) -> Floats:
        """Each rule's z."""
        return self.coefficients[:, 0] + X @ self.coefficients[:, 1:].T

    def aggregate(self, w: Floats, implied: Floats) -> Floats:
        """Σ w·z and Σ w."""
        return np.column_stack([(w * implied).sum(axis=1), w.sum(axis=1)])

    def defuzzify(self, w: Floats, implied: Floats, aggregate: Floats) -> Floats:
        if self.method in WEIGHTED:
            moment, total = aggregate.T
            divisor = total if self.method == "weighted-average" else 1.0
            return np.divide(moment, divisor, out=np.full(len(w), np.nan), where=total > 0)
        order = implied.argsort(axis=1)
        z, heights = (np.ascontiguousarray(np.take_along_axis(values, order, axis=1)) for values in (implied, w))
        return defuzzify(z, heights, DEFUZZIFIERS.index(self.method))


class Votes(Conclusions):
    """Class rules: each rule supports its class with strength × grade, and the best supported class wins."""

    def __init__(self, system: System, variable: Variable, aggregation: Aggregation) -> None:
        super().__init__(system, variable)
        self.width, self.aggregation = len(variable.terms), AGGREGATIONS.index(aggregation)
        self.grades = np.array([system.rules[r].grade for r in self.rules], dtype=float)
        # A class is a set with one member, so the same loop joins the votes.
        self._sets = np.ones((1, self.width))
        self._places = np.array([(0, k, k + 1) for k in self.terms], dtype=np.int64).reshape(-1, 3)

    def imply(self, X: Floats, w: Floats) -> Floats:
        return w * self.grades

    def aggregate(self, w: Floats, implied: Floats) -> Floats:
        """Each class's support."""
        return aggregate_sets(implied, self._sets, self._places, True, self.aggregation)

    def defuzzify(self, w: Floats, implied: Floats, aggregate: Floats) -> Floats:
        """The number of the winning class, from 0. A tie goes to the first."""
        best = aggregate >= NEARLY * aggregate.max(axis=1, keepdims=True)
        return np.where(aggregate.any(axis=1), best.argmax(axis=1), np.nan)
