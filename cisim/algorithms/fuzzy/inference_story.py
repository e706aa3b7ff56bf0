"""An inference's steps in words and numbers. A phase's focus is the number of its input, rule or output."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.algorithms.fuzzy.conclusions import Sets, Spikes, Votes
from cisim.algorithms.fuzzy.defuzzify import NEARLY, maxima, sums
from cisim.algorithms.fuzzy.operators import POWERS
from cisim.algorithms.fuzzy.stages import Stage
from cisim.algorithms.fuzzy.system import Clause, Variable
from cisim.aliases import Floats
from cisim.core.explanation import Notice, Phase, count, dot, listed, num, sub

if TYPE_CHECKING:
    from cisim.algorithms.fuzzy.inference import Inference, InferenceState

Told = tuple[str, list[str]]
"""A sentence and its formulas."""

KINDS = {"mamdani": "Mamdani rule", "sugeno": "Sugeno rule", "classes": "class rule"}
JOINS = {"max": "max", "sum": "sum", "probabilistic": "probabilistic OR"}


def pseudocode(model: Inference) -> tuple[str, ...]:
    output, p = model.conclusions[0], model.params
    if isinstance(output, Sets):
        imply = "B′ ← min(w, B)" if output.clip else "B′ ← w·B"
        rest = (imply, f"μ ← {JOINS[p.aggregation]} of all B′", f"y* ← {_method(p.defuzzifier)} of μ")
    elif isinstance(output, Spikes):
        rest = ("z ← each rule's number", "Σ w·z and Σ w", f"y* ← {_method(output.method)}")
    else:
        rest = ("vote ← w·grade", f"{JOINS[p.aggregation]} per class", "the best class wins")
    return (
        "read the crisp inputs x",
        "fuzzify: μ(x) for every term",
        "fire each rule: w ← AND / OR of its μ",
        *(f"{stage}: {line}" for stage, line in zip(("imply", "aggregate", "defuzzify"), rest, strict=True)),
    )


def title(model: Inference, position: int, index: int = 0) -> str:
    """The name of a phase of the step that leads to `position`."""
    stage = model.stage(position)
    if stage == Stage.FIRE:
        return f"Fire rule {position - 1}"
    variables = model.system.inputs if stage == Stage.FUZZIFY else model.system.outputs
    verb = stage.name.capitalize()
    return verb if stage == Stage.START or len(variables) == 1 else shortened(f"{verb} {variables[index].name}", 22)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: max(most - 1, 0)] + "…"


def amount(variable: Variable, value: float, digits: int = 4) -> str:
    return f"{num(value, digits)} {variable.unit}".rstrip()


def answer(model: Inference, state: InferenceState, o: int) -> str:
    """An output as it is read out."""
    variable = model.system.outputs[o]
    if not state.defined[o]:
        return "undefined"
    if model.system.kind == "classes":
        return variable.terms[int(state.outputs[o])].name
    return amount(variable, _crisp(variable, state.outputs[o]), _digits(state.outputs[o]))


def phases(model: Inference, state: InferenceState) -> list[Phase]:
    stage = model.stage(state.position)
    if stage == Stage.START:
        told = {0: _opening(model)}
    elif stage == Stage.FUZZIFY:
        told = {i: _fuzzify(model, state, i) for i in range(len(model.x))}
    elif stage == Stage.FIRE:
        told = {state.position - 2: _fire(model, state, state.position - 2)}
    else:
        tell = {Stage.IMPLY: _imply, Stage.AGGREGATE: _aggregate, Stage.DEFUZZIFY: _defuzzify}[stage]
        told = {o: tell(model, state, o) for o in range(len(model.conclusions))}
    return [
        Phase(title(model, state.position, index), int(stage), sentence, _three(formulas), focus=index)
        for index, (sentence, formulas) in told.items()
    ]


def _opening(model: Inference) -> Told:
    system = model.system
    rules, outputs = count(len(system.rules), KINDS[system.kind]), listed((v.name for v in system.outputs), " and ", 3)
    values = listed((f"{v.name} = {amount(v, x)}" for v, x in zip(system.inputs, model.x, strict=True)), most=4)
    return f"From these inputs, {rules} will decide {outputs}. Drag an input at any step to see what changes.", [values]


def _fuzzify(model: Inference, state: InferenceState, i: int) -> Told:
    variable, x = model.system.inputs[i], model.x[i]
    grades = {t.name: state.grades[model.term_index[variable.name, t.name]] for t in variable.terms}
    ranked = sorted(grades, key=lambda name: -grades[name])
    top = grades[ranked[0]]
    holding = [f"“{name}” to degree {num(grades[name], 3)}" for name in ranked[:3] if grades[name] > 1e-3 * top]
    verdict = f"is {' and '.join(holding)}" if holding else "belongs to none of its terms"
    formulas = [f"μ[{name}]({num(x)}) = {num(grades[name])}" for name in grades if name in ranked[:3]]
    return f"Read each set's height at the input: {variable.name} = {amount(variable, x)} {verdict}.", formulas


def _fire(model: Inference, state: InferenceState, r: int) -> Told:
    rule, p, w = model.system.rules[r], model.params, state.strengths[r]
    truths, match = model.truths(r, state.grades), model.match(r, state.grades[:, None])[0]
    modified = [
        f"{clause.words} = {_modified(clause, state.grades[model.term_index[clause.variable, clause.term]])} = {num(t)}"
        for clause, t in zip(rule.when, truths, strict=True)
        if clause.negated or clause.hedge
    ]
    working = _combined(truths, p.and_method if rule.join == "and" else p.or_method, p.gamma)
    if rule.weight != 1:
        working = f"weight·match = {num(rule.weight)}·[{working}]"
    unclipped = num(rule.weight * match)
    formulas = [listed(modified, ";  ", 3)] if modified else []
    formulas.append(f"w{sub(r + 1)} = {working}" + ("" if working == unclipped else f" = {unclipped}"))
    if w == 0 and rule.weight * match > 0:
        formulas.append(f"{unclipped} < α = {num(p.alpha)}, so w{sub(r + 1)} = 0")
    verdict = f"It fires with strength {num(w)}." if w > 0 else "It does not fire."
    return f"{shortened(str(rule), 135)}. {verdict}", formulas


def _modified(clause: Clause, grade: float) -> str:
    hedged = f"{num(grade)}^{num(POWERS[clause.hedge])}" if clause.hedge else num(grade)
    return f"1 − {hedged}" if clause.negated else hedged


def _combined(truths: Floats, method: str, gamma: float) -> str:
    parts = [num(truth) for truth in truths]
    if len(parts) == 1:
        return parts[0]
    product, total = listed(parts, "·"), listed(parts, " + ")
    either = "1 − " + listed((f"(1 − {part})" for part in parts), "·", 3)
    return {
        "min": f"min({listed(parts)})",
        "max": f"max({listed(parts)})",
        "product": product,
        "mean": f"({total}) / {len(parts)}",
        "gamma": f"({product})^{num(1 - gamma)}·({either})^{num(gamma)}",
        "probabilistic": either,
        "bounded": f"min(1, {total})",
    }[method]


def _firing(model: Inference, state: InferenceState, o: int) -> list[tuple[int, int]]:
    """The rules that fire for an output: their places among its conclusions, and among all rules."""
    return [(k, r) for k, r in enumerate(model.conclusions[o].rules.tolist()) if state.strengths[r] > 0]


def _imply(model: Inference, state: InferenceState, o: int) -> Told:
    output, firing = model.conclusions[o], _firing(model, state, o)
    name, formulas = output.variable.name, []
    if not firing:
        return f"No rule fires for {name}, so nothing is concluded about it.", []
    for k, r in firing:
        w, n, words, value = num(state.strengths[r]), sub(r + 1), output.clauses[k].words, num(state.implied[o, r])
        if isinstance(output, Sets):
            formulas.append(f"B′{n} = min({w}, {words})" if output.clip else f"B′{n} = {w}·({words})")
        elif isinstance(output, Votes):
            formulas.append(f"vote{n} for {words} = w{n}·grade = {w}·{num(output.grades[k])} = {value}")
        elif isinstance(output, Spikes) and output.coefficients[k, 1:].any():
            constant, *slopes = output.coefficients[k]
            formulas.append(f"z{n} = {num(constant)} + {dot(slopes, model.x, 4)} = {value}")
        else:
            formulas.append(f"z{n} = {'centroid of ' * (model.system.kind == 'mamdani')}{words} = {value}")
    if isinstance(output, Sets):
        verb = "clips its set at" if output.clip else "scales its set by"
        return f"Each rule that fires {verb} its strength: a conclusion is only as true as its condition.", formulas
    if isinstance(output, Votes):
        return "Each rule that fires votes for its class, with its strength times its grade of certainty.", formulas
    return f"Each rule proposes one number for {name}: a spike, as high as the rule is strong.", formulas


def _aggregate(model: Inference, state: InferenceState, o: int) -> Told:
    output, firing, total = model.conclusions[o], _firing(model, state, o), state.aggregate[model.spans[o]]
    name, join, rules = output.variable.name, JOINS[model.params.aggregation], [r for _, r in firing]
    if not firing:
        return f"No rule fires for {name}, so there is nothing to join.", []
    if isinstance(output, Sets):
        sets = listed(f"B′{sub(r + 1)}(y)" for r in rules)
        return f"The implied sets are joined, point by point, into one fuzzy set for {name}.", [
            f"μ(y) = {join}({sets})",
            f"heights {listed(num(state.implied[o, r]) for r in rules)}; μ reaches {num(total.max())}",
        ]
    if isinstance(output, Votes):
        votes: dict[int, list[str]] = {}
        for k, r in firing:
            votes.setdefault(output.terms[k], []).append(num(state.implied[o, r]))
        return "The votes for each class are joined into its support.", [
            f"{output.variable.terms[c].name} = {join}({listed(cast)}) = {num(total[c])}" for c, cast in votes.items()
        ]
    w = state.strengths[rules]
    return "The proposals are added up, each weighted by the strength of its rule.", [
        f"Σ w·z = {dot(w, state.implied[o, rules], 4)} = {num(total[0])}",
        f"Σ w = {listed(map(num, w), ' + ')} = {num(total[1])}",
    ]


def _defuzzify(model: Inference, state: InferenceState, o: int) -> Told:
    output, total = model.conclusions[o], state.aggregate[model.spans[o]]
    name = output.variable.name
    if not state.defined[o]:
        return f"There is nothing to defuzzify, so {name} is undefined: not 0, and not the middle of its range.", []
    result = f"{name} = {answer(model, state, o)}."
    if isinstance(output, Votes):
        tie = " It is a tie, which goes to the first class." * int(np.count_nonzero(total >= NEARLY * total.max()) > 1)
        supports = listed((f"{t.name} {num(v)}" for t, v in zip(output.variable.terms, total, strict=True)), most=4)
        return f"The class with the most support wins: {result}{tie}", [f"max({supports}) = {num(total.max())}"]
    crisp = num(_crisp(output.variable, state.outputs[o]), _digits(state.outputs[o]))
    if isinstance(output, Sets):
        method, y, mu = str(model.params.defuzzifier), output.y, total
        over = [f"over {len(y):,} points y, {num(y[1] - y[0])} apart, from {num(y[0])} to {num(y[-1])}"]
    else:
        assert isinstance(output, Spikes)
        rules = output.rules[state.implied[o, output.rules].argsort()]
        method, y, mu, over = output.method, state.implied[o, rules], state.strengths[rules], []
    if method == "weighted-average":
        working = f"y* = Σ w·z / Σ w = {num(total[0], 5)} / {num(total[1], 5)} = {crisp}"
        return f"The weighted average is where the spikes would balance: {result}", [working]
    if method == "weighted-sum":
        return f"The weighted sum is not divided by the strengths, so it grows with them: {result}", [
            f"y* = Σ w·z = {crisp}"
        ]
    moment, area = sums(y, mu)
    if method == "centroid":
        working = f"y* = Σ y·μ(y) / Σ μ(y) = {num(moment, 6)} / {num(area, 6)} = {crisp}"
        return f"The centroid is where the shape would balance: {result}", [working, *over]
    if method == "bisector":
        working = f"Σ μ(y) = {num(area, 5)}, and its half, {num(area / 2, 5)}, is reached at y* = {crisp}"
        return f"The bisector has half of the area on each side: {result}", [working, *over]
    smallest, _, largest = maxima(y, mu)
    top = f"{count(int(np.count_nonzero(mu >= NEARLY * mu.max())), 'point')}, from {num(smallest)} to {num(largest)}"
    return f"The {_method(method)} heeds only the highest grade: {result}", [
        f"μ is {num(mu.max())} at {top}",
        f"y* = their {method.split('-')[0]} = {crisp}",
        *over,
    ]


def notices(model: Inference, state: InferenceState) -> list[Notice]:
    found = []
    if state.stop:
        found = [_undefined(model, state, o) for o in np.flatnonzero(~state.defined).tolist()]
    for variable, given, x in zip(model.system.inputs, model.given, model.x, strict=True):
        if given != x:
            limits = f"{num(variable.low)} to {num(variable.high)}"
            text = f"The input {variable.name} = {num(given)} is outside its range, {limits}, and is taken as {num(x)}."
            found.append(Notice(text, fix={"inputs": model.x.tolist()}))
    if state.stop == "done":
        results = listed(f"{v.name} = {answer(model, state, o)}" for o, v in enumerate(model.system.outputs))
        found.append(Notice(f"Done: {results}. Drag an input or change an operator to see it follow.", warning=False))
    return found


def _undefined(model: Inference, state: InferenceState, o: int) -> Notice:
    name = model.system.outputs[o].name
    rules = [r for r, rule in enumerate(model.system.rules) if any(c.variable == name for c in rule.then)]
    if state.strengths[rules].any():
        if model.system.kind == "classes":
            return Notice(f"The rules that fire have grade 0, so {name} is undefined. Give them a higher grade.")
        return Notice(
            f"Rules fire, but their sets are 0 at all {model.params.resolution:,} points, so {name} is undefined. "
            "Raise the resolution, or widen the sets within the range.",
            fix={"resolution": 1001} if model.params.resolution < 1001 else {},
        )
    if any(model.system.rules[r].weight * model.match(r, state.grades[:, None])[0] > 0 for r in rules):
        return Notice(f"No rule fires as strongly as the α-cut, so {name} is undefined. Lower it.", fix={"alpha": 0})
    return Notice(
        f"No rule fires, so {name} is undefined: these inputs lie in a hole of the control surface. "
        "Move them, or add a rule that covers them."
    )


def _method(name: str) -> str:
    return name.replace("-", " ")


def _digits(value: float) -> int:
    """Enough for three decimals up to 100, as the course prints its results."""
    return 5 if abs(value) >= 10 else 4


def _crisp(variable: Variable, value: float) -> float:
    """A symmetric set balances at 0, not at the 1e-17 that rounding leaves."""
    return 0.0 if abs(value) < 1e-13 * (variable.high - variable.low) else value


def _three(formulas: list[str]) -> tuple[str, ...]:
    """At most three lines, with two formulas to a line if they are many and short."""
    if 3 < len(formulas) <= 6 and max(map(len, formulas)) <= 36:
        return tuple(";   ".join(formulas[k : k + 2]) for k in range(0, len(formulas), 2))
    return tuple(formulas if len(formulas) <= 3 else [*formulas[:2], f"… and {len(formulas) - 2} more"])
