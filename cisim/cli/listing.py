"""`cisim list`."""

import textwrap
from argparse import Namespace
from typing import Any

from cisim.algorithms.registry import ENTRIES, find
from cisim.cli import console
from cisim.cli.arguments import as_value
from cisim.core.params import Spec, specs
from cisim.data.catalogue import REAL_SETS
from cisim.data.generators import GENERATORS
from cisim.lessons import lessons

_WIDTH = 100


def show(args: Namespace) -> None:
    ids = list(ENTRIES) if args.algorithm is None else [args.algorithm]
    algorithms = [_algorithm(id) for id in ids]
    taught = [
        {"id": lesson.id, "algorithm": lesson.algorithm, "title": lesson.title}
        for lesson in lessons().values()
        if lesson.algorithm in ids
    ]
    if args.json:
        console.show_json({"algorithms": algorithms, "lessons": taught, "data": [*GENERATORS, *REAL_SETS]})
        return
    lines = _overview(algorithms) if args.algorithm is None else _reference(algorithms[0])
    lines += ["", "Lessons", *console.aligned([(lesson["id"], lesson["title"]) for lesson in taught])]
    if args.algorithm is None:
        lines += ["", "Generated data", _wrapped(", ".join(GENERATORS), 2)]
        lines += ["", "Real data", _wrapped(", ".join(REAL_SETS), 2)]
        lines += ["", "`cisim list ALGORITHM` describes an algorithm's parameters."]
    console.show("\n".join(lines))


def _algorithm(id: str) -> dict[str, Any]:
    kind = find(id)
    implied = kind.built_in(kind.example).values if kind.takes == "problem" else {}
    return {
        "id": id,
        "title": ENTRIES[id].title,
        "family": ENTRIES[id].family,
        "data": kind.example or None,
        **({"instances": list(kind.instances)} if kind.instances else {}),
        "parameters": kind.Parameters.parse(implied).values(),
        "declarations": {
            name: {"label": spec.label, "help": spec.help, "low": spec.low, "high": spec.high, "choices": spec.choices}
            for name, spec in specs(kind.Parameters).items()
        },
    }


def _overview(algorithms: list[dict[str, Any]]) -> list[str]:
    indent = 4 + max(map(len, ENTRIES))
    lines = ["Algorithms"]
    for algorithm in algorithms:
        lines.append(f"  {algorithm['id']}".ljust(indent) + algorithm["title"])
        lines.append(_wrapped(", ".join(algorithm["parameters"]), indent))
    return lines


def _reference(algorithm: dict[str, Any]) -> list[str]:
    data = f"default data: {algorithm['data']}" if algorithm["data"] else "takes no data"
    lines = [f"{algorithm['title']} ({data})", "", "Parameters"]
    for name, spec in specs(find(algorithm["id"]).Parameters).items():
        lines.append(f"  {name}={as_value(algorithm['parameters'][name])}  {_allowed(spec)}".rstrip())
        lines.append(_wrapped(spec.help, 6))
    if "instances" in algorithm:
        lines += ["", "Built-in problems", _wrapped(", ".join(algorithm["instances"]), 2)]
    return lines


def _allowed(spec: Spec) -> str:
    bounds = " ".join(
        f"{word} {bound:.10g}" for word, bound in (("from", spec.low), ("to", spec.high)) if bound is not None
    )
    parts = [
        ", ".join(map(as_value, spec.choices)),
        bounds,
        f"null: {spec.hints.blank}" if spec.default is None else "",
    ]
    return f"({'; '.join(filter(None, parts))})" if any(parts) else ""


def _wrapped(text: str, indent: int) -> str:
    margin = " " * indent
    return textwrap.fill(text, _WIDTH, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False)
