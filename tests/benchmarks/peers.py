"""cisim beside other libraries, on every case in `cases/`."""

import importlib
from pathlib import Path

from tests.benchmarks.timing import best_times, duration, heading, met, row


def cases(word=""):
    found = []
    for path in sorted(Path(__file__).with_name("cases").glob("[!_]*.py")):
        try:
            module = importlib.import_module(f"tests.benchmarks.cases.{path.stem}")
        except ModuleNotFoundError as error:
            raise SystemExit(
                f"{path.name} needs {error.name}. Install the peers: pip install -e '.[benchmark]'"
            ) from None
        found += [case for case in module.CASES if word.lower() in f"{path.stem} {case.work} {case.peer}".lower()]
    return found


def report(chosen, repeats):
    heading("Work", "Peer", "Ours", "Theirs", "Ratio", "Goal", "Met")
    for case in chosen:
        ours, theirs = best_times(case.prepare(), repeats)
        ratio = theirs / ours
        times = (duration(ours), duration(theirs), f"{ratio:,.1f}×")
        row(case.work, case.peer, *times, f"{case.goal:g}×", met(ratio >= case.goal))
