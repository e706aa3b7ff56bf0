"""The benchmark: `python -m tests.benchmarks [FILTER]` prints Markdown tables and the hardware they come from."""

import argparse
import importlib
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from tests.benchmarks import history, peers, waiting


def window():
    """Frame times. The module is imported late, so that the other sections run without Qt."""
    return importlib.import_module("tests.benchmarks.window").report()


def hardware():
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor() or platform.machine()
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}; Python {platform.python_version()}, {libraries}."


def main(argv=None):
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description="Time cisim, on one thread.")
    parser.add_argument(
        "filter",
        nargs="?",
        default="",
        help="a section (peers, history, tables, cli, window), or a word in a case's work, peer or file name",
    )
    parser.add_argument("--repeats", type=int, default=5, help="take the best of this many runs (default: 5)")
    args = parser.parse_args(argv)
    repeats = max(args.repeats, 1)
    sections = {
        "peers": lambda: peers.report(peers.cases(), repeats),
        "history": history.report,
        "tables": lambda: waiting.tables(repeats),
        "cli": lambda: waiting.commands(repeats),
        "window": window,
    }
    if args.filter in sections:
        sections = {args.filter: sections[args.filter]}
    elif args.filter:
        if not (chosen := peers.cases(args.filter)):
            parser.error(f"no section or case matches {args.filter!r}")
        sections = {"peers": lambda: peers.report(chosen, repeats)}
    print(hardware())
    for name, report in sections.items():
        print(f"\n## {name}\n", flush=True)
        if text := report():  # A section prints as it goes, or returns what it has to say.
            print(text)


if __name__ == "__main__":
    main()
