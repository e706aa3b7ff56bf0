"""The built-in systems."""

from typing import Literal

from cisim.algorithms.fuzzy.system import Clause, Rule, System, Term, Variable


def _term(name: str, shape: str, *parameters: float) -> Term:
    return Term(name=name, shape=shape, parameters=parameters)


def _line(name: str, corners: dict[float, float]) -> Term:
    """A polyline from {value: grade}."""
    return _term(name, "polyline", *(number for corner in corners.items() for number in corner))


def _triangles(names: list[str], first: float, width: float) -> list[Term]:
    peaks = [first + k * width for k in range(len(names))]
    return [_term(name, "triangle", at - width, at, at + width) for name, at in zip(names, peaks, strict=True)]


def _variable(name: str, low: float, high: float, unit: str, *terms: Term) -> Variable:
    return Variable(name=name, low=low, high=high, unit=unit, terms=terms)


def _rule(
    when: dict[str, str | Clause],
    then: dict[str, str],
    join: Literal["and", "or"] = "and",
    weight: float = 1,
    grade: float = 1,
) -> Rule:
    return Rule(
        when=tuple(t if isinstance(t, Clause) else Clause(variable=name, term=t) for name, t in when.items()),
        then=tuple(Clause(variable=name, term=term) for name, term in then.items()),
        join=join,
        weight=weight,
        grade=grade,
    )


_GAS = ["decrease a lot", "decrease a little", "keep", "increase a little", "increase a lot"]

HEATER = System(
    name="heater",
    inputs=(
        _variable(
            "inside",
            10,
            33,
            "°C",
            _line("cold", {10: 1, 16: 1, 21: 0}),
            _line("comfortable", {15: 0, 21: 1, 27: 0}),
            _line("too warm", {21: 0, 27: 1, 33: 1}),
        ),
        _variable(
            "change",
            -6,
            6,
            "°C",
            _line("small negative", {-4: 0, -2: 1, 0: 0}),
            _line("about zero", {-2: 0, 0: 1, 2: 0}),
            _line("large positive", {2: 0, 4: 1, 6: 1}),
        ),
        _variable("outside", -10, 30, "°C", _line("cold", {-1: 0, 10: 1, 21: 0})),
    ),
    outputs=(_variable("gas flow", -3, 3, "", *_triangles(_GAS, -2, 1)),),
    rules=(
        _rule({"inside": "comfortable", "change": "about zero"}, {"gas flow": "keep"}),
        _rule({"outside": "cold", "change": "small negative"}, {"gas flow": "increase a little"}),
        _rule({"inside": "too warm", "change": "large positive"}, {"gas flow": "decrease a lot"}),
        _rule({"inside": "cold", "change": "about zero"}, {"gas flow": "increase a little"}),
    ),
    example=(20, -1.5, 11),
)

FAN = System(
    name="fan",
    inputs=(
        _variable(
            "temperature",
            0,
            40,
            "°C",
            _term("very cold", "trapezoid", 0, 0, 6, 14),
            *_triangles(["cold", "normal"], 14, 8),
            _term("hot", "trapezoid", 22, 30, 40, 40),
        ),
    ),
    outputs=(_variable("fan", -3, 2, "", *_triangles(["stop", "slow down", "hold", "speed up"], -2, 1)),),
    rules=(
        _rule({"temperature": "very cold"}, {"fan": "stop"}),
        _rule({"temperature": "cold"}, {"fan": "slow down"}),
        _rule({"temperature": "normal"}, {"fan": "hold"}),
        _rule({"temperature": "hot"}, {"fan": "speed up"}),
    ),
    example=(25,),
)

_SERVICE = {"poor": 0, "good": 5, "excellent": 10}
_TIPS = {"cheap": 5, "average": 15, "generous": 25}

TIPPING = System(
    name="tipping",
    inputs=(
        _variable("service", 0, 10, "", *(_term(name, "gaussian", 1.5, at) for name, at in _SERVICE.items())),
        _variable(
            "food", 0, 10, "", _term("rancid", "trapezoid", 0, 0, 1, 3), _term("delicious", "trapezoid", 7, 9, 10, 10)
        ),
    ),
    outputs=(_variable("tip", 0, 30, "%", *(_term(n, "triangle", at - 5, at, at + 5) for n, at in _TIPS.items())),),
    rules=(
        _rule({"service": "poor", "food": "rancid"}, {"tip": "cheap"}, "or"),
        _rule({"service": "good"}, {"tip": "average"}),
        _rule({"service": "excellent", "food": "delicious"}, {"tip": "generous"}, "or"),
    ),
    example=(7, 8),
)

SUGENO_0 = System(
    name="sugeno-0",
    kind="sugeno",
    inputs=TIPPING.inputs,
    outputs=(_variable("tip", 0, 30, "%", *(_term(name, "constant", tip) for name, tip in _TIPS.items())),),
    rules=TIPPING.rules,
    example=TIPPING.example,
)

_SIZES = (_line("small", {-3: 1, 3: 0}), _line("large", {-3: 0, 3: 1}))

SUGENO_1 = System(
    name="sugeno-1",
    kind="sugeno",
    inputs=(_variable("x", -5, 5, "", *_SIZES), _variable("y", -5, 5, "", *_SIZES)),
    outputs=(
        _variable(
            "z",
            -10,
            12,
            "",
            _term("1 − x + y", "linear", 1, -1, 1),
            _term("3 − y", "linear", 3, 0, -1),
            _term("3 − x", "linear", 3, -1, 0),
            _term("2 + x + y", "linear", 2, 1, 1),
        ),
    ),
    rules=(
        _rule({"x": "small", "y": "small"}, {"z": "1 − x + y"}),
        _rule({"x": "small", "y": "large"}, {"z": "3 − y"}),
        _rule({"x": "large", "y": "small"}, {"z": "3 − x"}),
        _rule({"x": "large", "y": "large"}, {"z": "2 + x + y"}),
    ),
    example=(1.5, -0.6),
)

IRIS = System(
    name="iris-classes",
    kind="classes",
    inputs=(
        _variable(
            "petal length",
            0,
            7,
            "cm",
            _term("short", "trapezoid", 0, 0, 2, 3),
            _term("medium", "trapezoid", 2, 3, 4.5, 5.5),
            _term("long", "trapezoid", 4.5, 5.5, 7, 7),
        ),
        _variable(
            "petal width",
            0,
            2.6,
            "cm",
            _term("narrow", "trapezoid", 0, 0, 0.6, 1),
            _term("medium", "trapezoid", 0.6, 1, 1.4, 2),
            _term("wide", "trapezoid", 1.4, 2, 2.6, 2.6),
        ),
    ),
    outputs=(Variable(name="species", terms=tuple(_term(n, "class") for n in ("setosa", "versicolor", "virginica"))),),
    rules=(
        _rule({"petal length": "short", "petal width": "narrow"}, {"species": "setosa"}),
        _rule({"petal length": "medium", "petal width": "medium"}, {"species": "versicolor"}, grade=0.9),
        _rule({"petal length": "long", "petal width": "medium"}, {"species": "virginica"}, grade=0.6),
        _rule({"petal width": "wide"}, {"species": "virginica"}, grade=0.95),
    ),
    example=(4.9, 1.7),
)

GREENHOUSE = System(
    name="greenhouse",
    inputs=(
        _variable(
            "air",
            5,
            40,
            "°C",
            _term("cool", "sigmoid", -0.6, 16),
            _term("mild", "bell", 5, 2, 22),
            _term("hot", "sigmoid", 0.6, 28),
        ),
        _variable("soil", 0, 100, "%", _line("dry", {20: 1, 60: 0}), _line("wet", {40: 0, 80: 1})),
    ),
    outputs=(
        _variable("vent", 0, 100, "%", *_triangles(["shut", "ajar", "open"], 0, 50)),
        _variable("water", 0, 10, "l", *_triangles(["none", "some", "plenty"], 0, 5)),
    ),
    rules=(
        _rule(
            {"air": "hot", "soil": Clause(variable="soil", term="wet", negated=True)},
            {"vent": "open", "water": "plenty"},
        ),
        _rule({"air": "mild"}, {"vent": "ajar", "water": "some"}, weight=0.8),
        _rule({"air": "cool"}, {"vent": "shut", "water": "none"}),
        _rule({"soil": Clause(variable="soil", term="dry", hedge="very")}, {"water": "plenty"}),
        _rule({"air": "hot", "soil": "wet"}, {"vent": "open", "water": "none"}, "or", weight=0.5),
    ),
    example=(27, 44),
)

SYSTEMS = {system.name: system for system in (HEATER, FAN, TIPPING, SUGENO_0, SUGENO_1, IRIS, GREENHOUSE)}
