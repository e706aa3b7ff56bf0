"""A fuzzy system as a value: variables, their terms, and rules. It is checked when it is made, and never changes."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from cisim.algorithms.fuzzy.operators import Hedge, modify
from cisim.aliases import Floats
from cisim.data.dataset import LARGEST_VALUE
from cisim.errors import unknown
from cisim.maths.membership import SHAPES

MOST_INPUTS, MOST_OUTPUTS, MOST_RULES = 32, 8, 1024

Kind = Literal["mamdani", "sugeno", "classes"]
Name = Annotated[str, Field(min_length=1, max_length=80)]
Number = Annotated[float, Field(ge=-LARGEST_VALUE, le=LARGEST_VALUE)]
Grade = Annotated[float, Field(ge=0, le=1)]

OUTPUT_SHAPES = {"mamdani": tuple(SHAPES), "sugeno": ("constant", "linear"), "classes": ("class",)}


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Term(Value):
    """A word that a rule can use: a fuzzy set, a Sugeno output (`constant`, `linear`) or a `class`.

    A linear term's parameters are the constant, then one coefficient per input.
    """

    name: Name
    shape: str
    parameters: tuple[Number, ...] = Field(default=(), max_length=2000)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.shape in SHAPES:
            if not SHAPES[self.shape].accepts(self.parameters):
                raise ValueError(f"The {self.shape} {self.name!r} needs the parameters {SHAPES[self.shape].needs}")
        elif self.shape not in (others := ("constant", "linear", "class")):
            raise unknown("shape", self.shape, [*SHAPES, *others])
        return self

    def grade(self, x: Floats) -> Floats:
        return SHAPES[self.shape].grade(x, *self.parameters)


class Variable(Value):
    name: Name
    low: Number = 0
    high: Number = 1
    unit: str = Field(default="", max_length=20)
    terms: tuple[Term, ...] = Field(min_length=1, max_length=MOST_RULES)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.high - self.low >= 1 / LARGEST_VALUE:
            raise ValueError(f"The range of {self.name!r} is empty: low must be below high")
        _refuse_repeats(f"terms of {self.name!r}", (term.name for term in self.terms))
        return self


class Clause(Value):
    """One statement in a rule: temperature is not very hot."""

    variable: Name
    term: Name
    negated: bool = False
    hedge: Hedge = ""

    def modify(self, grade: Floats) -> Floats:
        return modify(grade, self.hedge, self.negated)

    @property
    def words(self) -> str:
        return " ".join(word for word in ("not" * self.negated, self.hedge, self.term) if word)

    def __str__(self) -> str:
        return f"{self.variable} is {self.words}"


class Rule(Value):
    when: tuple[Clause, ...] = Field(min_length=1, max_length=2 * MOST_INPUTS)
    join: Literal["and", "or"] = "and"
    then: tuple[Clause, ...] = Field(min_length=1)
    weight: Grade = 1
    """Multiplies the strength with which the rule fires."""
    grade: Grade = 1
    """How certain a class rule is of its class."""

    def __str__(self) -> str:
        return f"IF {f' {self.join.upper()} '.join(map(str, self.when))} THEN {', '.join(map(str, self.then))}"


class System(Value):
    name: Name = "custom"
    kind: Kind = "mamdani"
    inputs: tuple[Variable, ...] = Field(min_length=1, max_length=MOST_INPUTS)
    outputs: tuple[Variable, ...] = Field(min_length=1, max_length=MOST_OUTPUTS)
    rules: tuple[Rule, ...] = Field(min_length=1, max_length=MOST_RULES)
    example: tuple[Number, ...] | None = None
    """The inputs that it opens on. None is the middle of each range."""

    def __str__(self) -> str:
        return self.name

    @model_validator(mode="after")
    def _check(self) -> Self:
        _refuse_repeats("variables", (variable.name for variable in self.inputs + self.outputs))
        if self.example is not None and len(self.example) != len(self.inputs):
            raise ValueError("The example needs one number per input")
        for variable in self.inputs:
            self._check_terms(variable, tuple(SHAPES))
        for variable in self.outputs:
            self._check_terms(variable, OUTPUT_SHAPES[self.kind])
        inputs, outputs = (
            {variable.name: [term.name for term in variable.terms] for variable in side}
            for side in (self.inputs, self.outputs)
        )
        for number, rule in enumerate(self.rules, 1):
            for role, clauses, known in (("input", rule.when, inputs), ("output", rule.then, outputs)):
                for clause in clauses:
                    if clause.variable not in known:
                        raise ValueError(f"Rule {number}: {unknown(role, clause.variable, known)}")
                    if clause.term not in known[clause.variable]:
                        raise ValueError(f"Rule {number}: {unknown('term', clause.term, known[clause.variable])}")
            _refuse_repeats(f"conclusions of rule {number}", (clause.variable for clause in rule.then))
            if self.kind != "mamdani" and any(clause.negated or clause.hedge for clause in rule.then):
                raise ValueError(f"Rule {number}: only a Mamdani conclusion can have NOT or a hedge")
            if self.kind != "classes" and rule.grade != 1:
                raise ValueError(f"Rule {number}: only class rules have a grade; give it a weight instead")
        return self

    def _check_terms(self, variable: Variable, shapes: tuple[str, ...]) -> None:
        sizes = {"constant": 1, "linear": 1 + len(self.inputs), "class": 0}
        for term in variable.terms:
            if term.shape not in shapes:
                raise ValueError(f"The term {term.name!r} of {variable.name!r} must be one of: {', '.join(shapes)}")
            if term.shape in sizes and len(term.parameters) != sizes[term.shape]:
                raise ValueError(f"The number of parameters of {term.name!r} must be {sizes[term.shape]}")


def _refuse_repeats(what: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ValueError(f"Two {what} are named {name!r}")
        seen.add(name)
