"""Fuzzy inference: Mamdani (1975), Takagi-Sugeno-Kang (1985), and class rules with a grade.

    fuzzify     μ_A(x) for every term A of every input x
    fire        w = weight · (AND or OR of the rule's grades)          one step per rule
    imply       B′(y) = min(w, μ_B(y))
    aggregate   μ(y) = max of the B′(y)
    defuzzify   y* = Σ y·μ(y) / Σ μ(y)

Those are Mamdani's operators. The others are in `operators`, `conclusions` and `defuzzify`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError, field_validator

from cisim.algorithms.fuzzy import inference_story as story
from cisim.algorithms.fuzzy.conclusions import WEIGHTED, Aggregation, Conclusions, Implication, Sets, Spikes, Votes
from cisim.algorithms.fuzzy.defuzzify import Defuzzifier
from cisim.algorithms.fuzzy.examples import SYSTEMS
from cisim.algorithms.fuzzy.operators import And, Or, conjoin, disjoin
from cisim.algorithms.fuzzy.stages import Stage, stage_at
from cisim.algorithms.fuzzy.system import System, Variable
from cisim.aliases import Array, Bools, Floats
from cisim.core.algorithm import Algorithm, State
from cisim.core.explanation import Notice, Phase, count, listed
from cisim.core.learner import checked_rows
from cisim.core.params import Params, param
from cisim.data.dataset import Dataset
from cisim.errors import Problem, unknown

MOST_SAMPLES = 5_000_000  # conclusions × resolution, which bounds both memory and the time of a step
BATCH, CACHED = 4096, 32_768  # Cases are fired in batches, and aggregated in parts that fit the processor's cache.


class InferenceParams(Params):
    system: str | System = param("heater", "System", "The variables, terms and rules.", presets=tuple(SYSTEMS))
    inputs: tuple[float, ...] | None = param(
        None, "Inputs", "One number per input. You can also drag them on the plots.", blank="the example"
    )
    and_method: And = param(
        "min", "AND", "The least grade, their product, or one that compensates: their mean, or gamma."
    )
    gamma: float = param(
        0.3,
        "Gamma γ",
        "(Πμ)^(1−γ)·(1 − Π(1 − μ))^γ: 0 is the product, and 1 the probabilistic OR.",
        low=0,
        high=1,
        slider=(0, 1),
        when={"and_method": ["gamma"]},
    )
    or_method: Or = param(
        "max", "OR", "The largest grade, 1 − Π(1 − μ) (probabilistic), or their sum up to 1 (bounded)."
    )
    implication: Implication = param(
        "min", "Implication", "A Mamdani rule clips its set at its strength (min) or scales it (product)."
    )
    aggregation: Aggregation = param(
        "max", "Aggregation", "How Mamdani rules' sets, or class rules' votes, are joined."
    )
    defuzzifier: Defuzzifier = param(
        "centroid",
        "Defuzzifier",
        "How the result becomes one number. For Sugeno rules the centroid is the weighted average; "
        "for Mamdani rules the weighted methods use the centroid of each rule's set.",
    )
    resolution: int = param(
        1001,
        "Resolution",
        "The number of evenly spaced points at which a Mamdani output is summed. MATLAB uses 101.",
        low=2,
        high=100_001,
        more=True,
        slider=(5, 10_001),
    )
    alpha: float = param(
        0.0,
        "α-cut",
        "Rules that fire more weakly than this are left out.",
        low=0,
        high=1,
        more=True,
        slider=(0, 1),
    )

    @field_validator("system", mode="before")
    @classmethod
    def _name_or_system(cls, value: object) -> str | System:
        if isinstance(value, str):
            if value not in SYSTEMS:
                raise unknown("built-in system", value, SYSTEMS)
            return value
        try:
            return System.model_validate(value)
        except ValidationError as failure:
            error = failure.errors()[0]
            where = f" (at {'.'.join(map(str, error['loc']))})" if error["loc"] else ""
            raise ValueError(error["msg"].removeprefix("Value error, ").rstrip(".") + where) from None

    @field_validator("inputs", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, int | float) else value

    @property
    def chosen(self) -> System:
        return SYSTEMS[self.system] if isinstance(self.system, str) else self.system

    def changed(self, values: Mapping[str, object]) -> Self:
        """A system with other input variables opens on its own example: the old numbers mean nothing to it."""
        new = super().changed(values)
        old_names, new_names = ([variable.name for variable in params.chosen.inputs] for params in (self, new))
        return new if "inputs" in values or old_names == new_names else new.model_copy(update={"inputs": None})


@dataclass(kw_only=True)
class InferenceState(State):
    """Whatever has not been reached yet is 0."""

    grades: Floats  # (terms,), input after input
    strengths: Floats  # (rules,)
    implied: Floats  # (outputs, rules): a set's height, a Sugeno z, or a vote
    aggregate: Floats  # output after output
    outputs: Floats  # (outputs,)
    defined: Bools  # (outputs,)


class Inference(Algorithm[InferenceParams, InferenceState]):
    Parameters = InferenceParams
    round_name = "stage"
    keeps_place = True
    uses_seed = False

    def __init__(self, params: InferenceParams, data: Dataset | None, seed: int, held_out: Bools | None = None) -> None:
        super().__init__(params, data, seed, held_out)
        self.system = system = params.chosen
        self.low, self.high = np.array([(v.low, v.high) for v in system.inputs], dtype=float).T
        given = system.example if params.inputs is None else params.inputs
        self.given = (self.low + self.high) / 2 if given is None else np.array(given, dtype=float)
        if len(self.given) != len(system.inputs):
            needed = f"{count(len(system.inputs), 'number')} ({listed(self.input_names())})"
            raise Problem(f"inputs needs {needed}, not {len(self.given)}.", {"inputs": None})
        self.x = self.given.clip(self.low, self.high)

        terms = [(variable.name, term.name) for variable in system.inputs for term in variable.terms]
        self.term_index = {names: k for k, names in enumerate(terms)}
        affordable = MOST_SAMPLES // sum(len(rule.then) for rule in system.rules)
        if system.kind == "mamdani" and params.resolution > affordable:
            raise Problem(f"With so many rules, resolution can be at most {affordable:,}.", {"resolution": affordable})
        self.conclusions = [self._conclusions(variable) for variable in system.outputs]
        edges = accumulate((output.width for output in self.conclusions), initial=0)
        self.spans = [slice(*pair) for pair in pairwise(edges)]
        self.pseudocode = story.pseudocode(self)

    def _conclusions(self, variable: Variable) -> Conclusions:
        p = self.params
        if self.system.kind == "classes":
            return Votes(self.system, variable, p.aggregation)
        if self.system.kind == "sugeno" or p.defuzzifier in WEIGHTED:
            return Spikes(self.system, variable, p.resolution, p.defuzzifier)
        return Sets(self.system, variable, p.resolution, p.implication, p.aggregation, p.defuzzifier)

    # The IF side. Each term or clause has a row, and each case a column.

    def fuzzify(self, X: Floats) -> Floats:
        columns = zip(self.system.inputs, np.ascontiguousarray(X.T), strict=True)
        return np.array([term.grade(x) for variable, x in columns for term in variable.terms])

    def truths(self, rule: int, grades: Floats) -> Floats:
        """How true each clause of a rule is."""
        return np.array([c.modify(grades[self.term_index[c.variable, c.term]]) for c in self.system.rules[rule].when])

    def match(self, rule: int, grades: Floats) -> Floats:
        """How true the whole IF part is."""
        truths, p = self.truths(rule, grades), self.params
        if len(truths) == 1:
            return truths[0]
        if self.system.rules[rule].join == "and":
            return conjoin(truths, p.and_method, p.gamma)
        return disjoin(truths, p.or_method)

    def fire(self, rule: int, grades: Floats) -> Floats:
        strength = self.system.rules[rule].weight * self.match(rule, grades)
        return np.where(strength >= self.params.alpha, strength, 0.0)

    def start(self) -> InferenceState:
        rules, outputs = len(self.system.rules), len(self.system.outputs)
        return InferenceState(
            grades=np.zeros(len(self.term_index)),
            strengths=np.zeros(rules),
            implied=np.zeros((outputs, rules)),
            aggregate=np.zeros(self.spans[-1].stop),
            outputs=np.zeros(outputs),
            defined=np.zeros(outputs, dtype=bool),
        )

    def step(self, state: InferenceState) -> Sequence[float] | None:
        s, X = state, self.x[None]
        s.position += 1
        stage = self.stage(s.position)
        if stage == Stage.FUZZIFY:
            s.grades = self.fuzzify(X)[:, 0]
        elif stage == Stage.FIRE:
            s.strengths[s.position - 2] = self.fire(s.position - 2, s.grades[:, None])[0]
        else:
            for o, (output, span) in enumerate(zip(self.conclusions, self.spans, strict=True)):
                w, implied = s.strengths[output.rules][None], s.implied[o, output.rules][None]
                if stage == Stage.IMPLY:
                    s.implied[o, output.rules] = output.imply(X, w)[0]
                elif stage == Stage.AGGREGATE:
                    s.aggregate[span] = output.aggregate(w, implied)[0]
                else:
                    crisp = output.defuzzify(w, implied, s.aggregate[span][None])[0]
                    s.outputs[o], s.defined[o] = np.nan_to_num(crisp), not np.isnan(crisp)
        if stage == Stage.DEFUZZIFY:
            s.stop = "done" if s.defined.all() else "undefined"
        elif stage == self.stage(s.position + 1):
            return None
        s.round += 1
        return ()

    def infer(self, X: Floats) -> Floats:
        """All five stages for each row: (cases, outputs), with classes as numbers and NaN where no rule fires."""
        crisp = np.empty((len(X), len(self.conclusions)))
        for first in range(0, len(X), BATCH):
            batch, results = X[first : first + BATCH].clip(self.low, self.high), crisp[first : first + BATCH]
            grades = self.fuzzify(batch)
            strengths = np.array([self.fire(rule, grades) for rule in range(len(self.system.rules))])
            for o, output in enumerate(self.conclusions):
                w = np.ascontiguousarray(strengths[output.rules].T)
                implied = output.imply(batch, w)
                size = max(1, CACHED // output.width)
                for part in (slice(k, k + size) for k in range(0, len(batch), size)):
                    aggregate = output.aggregate(w[part], implied[part])
                    results[part, o] = output.defuzzify(w[part], implied[part], aggregate)
        return crisp

    def predict(self, state: InferenceState, X: ArrayLike) -> Array:
        answers = self.labelled(self.infer(checked_rows(X, len(self.x))))
        return answers[:, 0] if len(self.conclusions) == 1 else answers

    def labelled(self, crisp: Floats) -> Array:
        """`crisp` with the names of classes in place of their numbers."""
        if self.system.kind != "classes":
            return crisp
        answers = np.empty(crisp.shape, dtype=object)
        for o, variable in enumerate(self.system.outputs):
            names = np.array([*(term.name for term in variable.terms), np.nan], dtype=object)
            answers[:, o] = names[np.nan_to_num(crisp[:, o], nan=-1).astype(int)]
        return answers

    def input_names(self) -> Sequence[str]:
        return [variable.name for variable in self.system.inputs]

    def stage(self, position: int) -> Stage:
        return stage_at(position, len(self.system.rules))

    def fired(self, state: InferenceState) -> int:
        """How many rules have had their turn."""
        return min(max(state.position - 1, 0), len(self.system.rules))

    def steps_left_in_round(self, state: InferenceState) -> int:
        return max(len(self.system.rules) - self.fired(state), 1) if state.position else 1

    def planned_rounds(self) -> int:
        return int(Stage.DEFUZZIFY)

    def metrics(self, state: InferenceState) -> dict[str, float]:
        found = {"rules_fired": float(np.count_nonzero(state.strengths)), "strongest": state.strengths.max()}
        if self.stage(state.position) == Stage.DEFUZZIFY:
            for o in np.flatnonzero(state.defined):
                found["output" if o == 0 else f"output_{o + 1}"] = state.outputs[o]
            found["undefined"] = float(np.count_nonzero(~state.defined))
        return found

    def variables(self, state: InferenceState) -> Mapping[str, Array]:
        found: dict[str, Array] = {}
        if self.stage(state.position) == Stage.DEFUZZIFY:
            found["output"] = np.where(state.defined, state.outputs, np.nan)
        found |= {"strengths": state.strengths, "inputs": self.x, "grades": state.grades, "implied": state.implied}
        for o, span in enumerate(self.spans):
            found["aggregate" if o == 0 else f"aggregate_{o + 1}"] = state.aggregate[span]
        return found

    def explain(self, before: InferenceState | None, state: InferenceState) -> list[Phase]:
        return story.phases(self, state)

    def upcoming(self, state: InferenceState) -> str:
        return story.title(self, state.position + 1)

    def notices(self, state: InferenceState) -> list[Notice]:
        return story.notices(self, state)

    def accepts(self, state: InferenceState) -> bool:
        """A state follows from its position, so that is checked in full."""
        if not (super().accepts(state) and 0 <= state.position <= len(self.system.rules) + 4):
            return False
        expected = self.start()
        self.advance(expected, state.position)
        arrays = [(value, getattr(state, name)) for name, value in vars(expected).items() if np.ndim(value)]
        return state.stop == expected.stop and all(np.allclose(a, b, rtol=1e-6, atol=1e-9) for a, b in arrays)
