"""The grammar of the command line."""

import json
import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import Any, NoReturn

from cisim import __version__
from cisim.errors import Problem

COMMANDS = {
    "list": "show the algorithms, their parameters, the lessons and the data sets",
    "inspect": "show how a table is read",
    "run": "run an algorithm, a lesson or a saved experiment, without a window",
}

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMALS = {"point": ".", "comma": ","}
_EXAMPLES = """examples:
  cisim run perceptron --data and --set rate=1 --steps 3 --explain
  cisim run kmeans --data iris --set k=3 --json
  cisim run mlp --data mine.csv --target class --predict new.csv --save mine.cisim"""


class _Parser(ArgumentParser):
    def __init__(self, prog: str, description: str, **texts: Any) -> None:
        # An abbreviation in a script would stop working when an option is added.
        super().__init__(
            prog, description=description, allow_abbrev=False, formatter_class=RawDescriptionHelpFormatter, **texts
        )

    def error(self, message: str) -> NoReturn:
        raise Problem(f"{message[0].upper()}{message[1:].rstrip('.')}. See `{self.prog} --help`.")


def parse(argv: Sequence[str]) -> Namespace:
    """`command` is None for the window. argparse's subcommands cannot stand in the same place as an optional FILE."""
    if argv and argv[0] in COMMANDS:
        command = argv[0]
        parser = _Parser(f"cisim {command}", f"{COMMANDS[command].capitalize()}.")
        {"list": _list, "inspect": _inspect, "run": _run}[command](parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        return parser.parse_args(argv[1:], Namespace(command=command))
    commands = "\n".join(f"  {name:9}{help}" for name, help in COMMANDS.items())
    parser = _Parser(
        "cisim",
        "Step, rewind and explain learning algorithms. Without a command, open the window.",
        usage="cisim [FILE]\n       cisim COMMAND ...",
        epilog=f"commands (each has its own --help):\n{commands}",
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="an experiment, a table or a lesson's id to open")
    parser.add_argument("--version", action="version", version=f"cisim {__version__}")
    args, rest = parser.parse_known_args(argv, Namespace(command=None))
    if rest:
        parser.error(f"{shlex.join(argv)!r} is neither one file nor a command ({', '.join(COMMANDS)})")
    return args


def _list(parser: ArgumentParser) -> None:
    parser.add_argument("algorithm", nargs="?", metavar="ALGORITHM", help="describe this one's parameters in full")


def _inspect(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="CSV, TSV, text with blanks between cells, ARFF or XLSX")
    _reading(parser)


def _run(parser: ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("what", metavar="ALGORITHM|LESSON|FILE.cisim", help="`cisim list` shows the algorithms and lessons")
    add("--data", metavar="NAME|FILE", help="a bundled set, a generator such as moons:size=500, a table or a problem")
    add(
        "--set",
        metavar="NAME=VALUE",
        type=_assignment,
        action="append",
        default=[],
        help="a parameter, as JSON or bare text; may be repeated",
    )
    add("--seed", metavar="N", type=_count, help="the seed of everything random (default: 0, or the file's)")
    add("--steps", metavar="N", type=_count, help="go this many steps further (default: to the end)")
    add("--explain", action="store_true", help="explain the last step in words and numbers")
    add("--predict", metavar="TABLE", help="give the model's output for each row of a table")
    add("--save", metavar="FILE.cisim", help="save the experiment where it stops")
    add("--screenshot", metavar="FILE.png", help="draw the window at 1280x720 where it stops")
    _reading(parser)


def _reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading tables (each is detected unless given)").add_argument
    add("--target", metavar="COLUMN", help="the column to learn: a name, or a number from 1")
    add("--separator", metavar="MARK", type=lambda s: _SEPARATORS.get(s, s), help="one character, tab or space")
    add("--decimal", metavar="MARK", type=lambda s: _DECIMALS.get(s, s), help="point or comma")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1250")
    add("--header", metavar="yes|no", type=_truth, nargs="?", const=True, help="whether a row names the columns")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")


def _count(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 100):
        raise ArgumentTypeError(f"it must be a whole number, 0 or more, not {text[:40]!r}")
    return int(text)


def _truth(text: str) -> bool:
    if text.lower() not in ("yes", "no", "true", "false"):
        raise ArgumentTypeError(f"it must be yes or no, not {text[:40]!r}")
    return text.lower() in ("yes", "true")


def _assignment(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"write NAME=VALUE, not {text[:40]!r}")
    try:
        return name.strip(), json.loads(value)
    except (ValueError, RecursionError):
        return name.strip(), value


def as_value(value: object) -> str:
    """A parameter's value as `--set` takes it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_option(name: str, value: object) -> str:
    return f"--set {shlex.quote(f'{name}={as_value(value)}')}"
