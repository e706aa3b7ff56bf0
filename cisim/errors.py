"""The one kind of error that users are meant to see."""

import difflib
from collections.abc import Iterable, Mapping


class Problem(ValueError):
    """Bad input, told in one line that names the cause and, where there is one, the remedy.

    `fix` holds parameter values that would cure it; the window offers them as a button.
    """

    def __init__(self, message: str, fix: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.fix = dict(fix or {})


def unknown(kind: str, name: str, known: Iterable[str]) -> Problem:
    """The problem of a mistyped name, with the nearest right one or the list of them."""
    names = list(known)
    close = difflib.get_close_matches(name, names, n=1)
    if close:
        return Problem(f"There is no {kind} {name!r}. Did you mean {close[0]!r}?")
    more = ", …" if len(names) > 30 else ""
    return Problem(f"There is no {kind} {name!r}. Choose from: {', '.join(names[:30])}{more}.")
