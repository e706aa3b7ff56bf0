"""The `cisim` command. `resources/docs/command-line.md` describes it. Only the window and `--screenshot` load Qt."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from cisim.cli import arguments, console, listing, running, tables
from cisim.errors import Problem, unknown
from cisim.lessons import lessons

BAD_INPUT = 2
# What a shell reports for a process that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Carry out one command, and return its exit status."""
    console.prepare()
    try:
        return _carry_out(arguments.parse(sys.argv[1:] if argv is None else argv))
    except SystemExit as done:  # How argparse ends after --help and --version.
        return int(done.code or 0)
    except Problem as problem:
        remedy = " ".join(arguments.as_option(name, value) for name, value in problem.fix.items())
        console.tell(f"cisim: {problem}" + (f" Try {remedy}" if remedy else ""))
        return BAD_INPUT
    except MemoryError:
        console.tell("cisim: There is not enough memory. Use less data or a smaller model.")
        return BAD_INPUT
    except KeyboardInterrupt:
        console.tell("cisim: Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED


def _carry_out(args: Namespace) -> int:
    if args.command is None:
        return _open_window(args.file)
    {"list": listing.show, "inspect": tables.inspect, "run": running.run}[args.command](args)
    return 0


def _open_window(file: str | None) -> int:
    if file is not None and not os.path.lexists(file):
        if file in lessons():
            file = str(lessons()[file].path)
        elif Path(file).stem == file:
            raise unknown("command or file", file, arguments.COMMANDS)
        else:
            raise Problem(f"Cannot read {file}: there is no such file.")
    from cisim.ui.display import require_display

    require_display()  # Before the import below, which fails without Qt's system libraries.
    from cisim.ui.app import show

    return show(file)
