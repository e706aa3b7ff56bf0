"""The answer to one query in words and numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from cisim.core.explanation import Notice, Phase, count, listed, num, term, vec

if TYPE_CHECKING:
    from cisim.algorithms.prototypes.knn import Knn, KnnState

MEASURE, VOTE, AVERAGE = "Measure distances", "Count the votes", "Average the targets"
RULES = {"euclidean": "√Σ(xⱼ − qⱼ)²", "cityblock": "Σ|xⱼ − qⱼ|", "chebyshev": "max|xⱼ − qⱼ|"}
LOPSIDED = 10  # One feature's spread is so many times another's before that is worth a notice.


def upcoming(model: Knn, state: KnnState) -> str:
    if not state.measured:
        return MEASURE
    if state.taken < model.params.k:
        return f"Take neighbour {state.taken + 1}"
    return VOTE if model.classifies else AVERAGE


def phase(model: Knn, before: KnnState | None, state: KnnState) -> Phase:
    if before is None:
        sentence = (
            f"There is no training: the {count(len(model.X), 'stored sample')} {'is' if len(model.X) == 1 else 'are'} "
            "the model. Drag the query, or step to see how its answer is found."
        )
        return Phase("Start", None, sentence, (f"q = {vec(model.query)}  →  {verdict(model)}",))
    name = upcoming(model, before)
    if not before.measured:
        sentence = f"The query is measured against every stored sample. For example, sample {model.train[0] + 1}:"
        scaled = "" if model.params.scaling == "none" else f", scaled {vec(model.z, most=4)}"
        return Phase(name, 1, sentence, (f"q = {vec(model.query, most=4)}{scaled}", *_measuring(model, 0)))
    return _taking(model, name, before.taken) if state.taken > before.taken else _answering(model, name)


def verdict(model: Knn) -> str:
    if model.classifies:
        return f"class {model.data.classes[model.answer.argmax()]}"
    return f"{model.data.target} = {num(model.answer[0]) if len(model.answer) == 1 else vec(model.answer)}"


def target_of(model: Knn, i: int) -> str:
    """Training row `i`'s label or number."""
    if model.classifies:
        return str(model.data.classes[model.targets[i]])
    return listed(map(num, model.targets[i]), most=3)


def _measuring(model: Knn, i: int) -> tuple[str, str]:
    kind, x = model.params.distance, model.X[i]
    gaps = np.abs(x - model.z)
    some = gaps if len(gaps) <= 6 else gaps[[0, 1, 2, 3, 4, -1]]  # `listed` leaves out the middle anyway.
    if kind == "euclidean":
        numbers, d = f"√({listed((f'{num(gap)}²' for gap in some), ' + ', 5)})", np.sqrt((gaps**2).sum())
    elif kind == "cityblock":
        numbers, d = listed(map(num, some), " + ", 5), gaps.sum()
    else:
        numbers, d = f"max{vec(some, most=5)}", gaps.max()
    name = "x" if model.params.scaling == "none" else "scaled x"
    return (
        f"{name} = {vec(x, most=4)},  x − q = {vec(x - model.z, most=4)}",
        f"d = {RULES[kind]} = {numbers} = {num(d)}",
    )


def _taking(model: Knn, name: str, place: int) -> Phase:
    rows, distances = model.ranking
    i, d = rows[place], distances[place]
    sentence = f"Sample {model.train[i] + 1} is the nearest{' of those left' if place else ''}"
    if place + 1 < len(rows) and distances[place + 1] == d:
        sentence += f" (sample {model.train[rows[place + 1]] + 1} is as near, but comes later in the table)"
    sentence += ". It votes for class" if model.classifies else f". It has {model.data.target} ="
    sentence += f" {target_of(model, i)}."
    formulas: tuple[str, ...] = _measuring(model, i)
    if model.params.votes == "weighted":
        weight = num(model.weights[place])
        exact = f"v = {weight}: a sample lies on the query, and only such samples count"
        formulas += (exact if model.on_a_sample else f"v = 1/d = 1 / {num(d)} = {weight}",)
    return Phase(name, 2, sentence, formulas)


def _answering(model: Knn, name: str) -> Phase:
    k, v, plain = model.params.k, model.weights, model.params.votes == "plain"
    targets = model.targets[model.ranking.rows[:k]]
    if not model.classifies:
        terms = (term(y) if plain else f"{num(w, 3)}·{term(y)}" for w, y in zip(v, targets[:, 0], strict=True))
        mean = "mean" if plain else "weighted mean"
        sentence = f"The answer is the {mean} of the targets of the {count(k, 'nearest sample')}: {verdict(model)}."
        working = f"= ({listed(terms, ' + ', 7 if plain else 4)}) / {num(v.sum())} = {num(model.answer[0])}"
        return Phase(name, 5, sentence, ("ŷ = Σy / k" if plain else "ŷ = Σv·y / Σv", working))
    totals, winner = model.tally(k), model.answer.argmax()
    lines = []
    for code in np.argsort(-model.answer, kind="stable")[: min(3, np.count_nonzero(totals))]:
        parts = [num(w) for w in v[targets == code] if w]
        working = f"{listed(parts, ' + ')} = " if len(parts) > 1 else ""
        lines.append(f"{model.data.classes[code]}:  {working}{num(totals[code])}")
    share = f"{num(totals[winner])} of the {num(totals.sum())} votes"
    sentence = (
        f"The answer is {verdict(model)}, with {share}." if totals.sum() != 1 else f"The answer is {verdict(model)}."
    )
    if model.tied:
        rule = "the first of the tied classes" if model.params.ties == "first" else "the one with the nearest sample"
        sentence = f"The vote is tied, so it goes to {rule}: {verdict(model)}, with {share}."
    return Phase(name, 4, sentence, tuple(lines))


def notices(model: Knn, state: KnnState) -> list[Notice]:
    p, features, found = model.params, model.data.features, []
    if p.query is not None and len(p.query) != len(features):
        text = f"The query has {count(len(p.query), 'number')} but the data has {count(len(features), 'feature')}, "
        found.append(Notice(text + "so the middle of the data is asked about.", fix={"query": None}))
    if state.stop and model.tied:
        text = "Ties are rare with weighted votes, and with two classes an odd k has none."
        if p.votes == "weighted":
            text = "The tied samples are equally near. Move the query, or change k."
        found.append(Notice(text, fix={"votes": "weighted"} if p.votes == "plain" else {}))
    if p.scaling == "none":
        spreads = np.ptp(model.X[:: len(model.X) // 1000 + 1], axis=0)
        wide, narrow = spreads.argmax(), np.where(spreads > 0, spreads, np.inf).argmin()
        if spreads[wide] > LOPSIDED * spreads[narrow]:
            text = (
                f"{features[wide]} spans {num(spreads[wide], 3)} and {features[narrow]} only "
                f"{num(spreads[narrow], 3)}, so unscaled distances hardly notice the second."
            )
            found.append(Notice(text, fix={"scaling": "standard"}))
    if state.stop and max(len(model.train), len(model.test)) > model.most_scored:
        text = f"The data is large, so each score comes from an even spread of {model.most_scored:,} of its rows."
        found.append(Notice(text, warning=False))
    return found
