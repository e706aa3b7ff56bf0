"""The contest in an ART module, as bars."""

from collections.abc import Sequence

from cisim.algorithms.prototypes import art_story as story
from cisim.aliases import Ints
from cisim.core.explanation import num
from cisim.ui.plots.colours import Colour, shape_of
from cisim.ui.plots.marks import Boxes, Diagram, Mark, Message, Points, Segments, Text
from cisim.ui.view import AnyFrame


def contest_of(frame: AnyFrame) -> story.Contest | None:
    """Where the search stands, if this frame is one that shows it."""
    return frame.phase.focus if isinstance(frame.phase.focus, story.Contest) and not frame.hurried else None


def contest_bars(frame: AnyFrame, tints: Ints, vigilance: float, refused: Sequence[int] = ()) -> Diagram | Message:
    """The categories in order of choice, each with its match against the vigilance.

    `tints` has a colour per category, `vigilance` is ρ as the search ended, and `refused` had a wrong link.
    """
    state = frame.state
    if frame.before is None:
        return Message("Step, to see the categories compete for a sample.")
    if not len(state.choices):
        return Message("The first sample has no rivals: it becomes category 1.")
    standing = contest_of(frame) or _outcome(frame, vigilance)
    ranking = story.ranking(state)
    width, height = frame.diagram_size
    fits = max(2, int((height - 46) / 22))
    pitch = min(34, (height - 46) / min(fits, len(ranking)))
    current = ranking.index(standing.candidate) if standing.candidate in ranking else standing.out
    first = max(0, min(current - fits + 2, len(ranking) - fits))
    shown = ranking[first : first + fits]
    span = 0.62 * (width - 232)
    left, right, top = 98.0, width - 78 - span, 24.0
    bottom = top + pitch * len(shown)
    marks: list[Mark] = [
        Text(12, 12, "box", (0, 0.5), size=11, colour="muted"),
        Text(left - 44, 12, "choice T", (0, 0.5), size=11, colour="muted"),
        Text(right - 44, 12, "match", (0, 0.5), size=11, colour="muted"),
    ]
    for row, j in enumerate(shown):
        y, out, tint = top + (row + 0.5) * pitch, first + row < standing.out, int(tints[j])
        colour: Colour = "faint" if out else tint
        if j == standing.candidate:
            marks.append(Boxes([4, y - pitch / 2, width - 4, y + pitch / 2], 0.07, 1.5, radius=4, colour="focus"))
        marks += [
            Points((16, y), shape_of(tint), 10, colour=tint),
            Text(26, y, str(j + 1), (0, 0.5), bold=j == standing.candidate),
        ]
        for x, full, value in ((left, right - left - 56, state.choices[j]), (right, span, state.matches[j])):
            marks += [
                Boxes([x, y - 0.3 * pitch, x + full * value, y + 0.3 * pitch], 0.7, 0, radius=2, colour=colour),
                Text(x - 44, y, f"{value:.4f}", (0, 0.5), size=11, colour="muted" if out else "ink"),
            ]
        if out:
            wrong = j in refused
            verdict = "wrong link" if wrong else "match < ρ"
            marks.append(Text(width - 10, y, verdict, (1, 0.5), size=11, colour="bad" if wrong else "muted"))
        elif j == standing.candidate and frame.phase.applied:
            marks.append(Text(width - 10, y, "learns", (1, 0.5), size=11, bold=True, colour="good"))
    x = right + span * min(standing.vigilance, 1.02)
    marks += [
        Segments([x, top - 3, x, bottom + 3], 2, colour="ink"),
        Text(x, bottom + 12, f"ρ = {num(standing.vigilance)}", size=11, bold=True),
    ]
    if standing.candidate == len(ranking):
        marks.append(Text(12, bottom + 12, f"new box {len(ranking) + 1}", (0, 0.5), size=11, bold=True, colour="good"))
    elif len(shown) < len(ranking):
        places = f"{first + 1}–{first + len(shown)} of {len(ranking):,}"
        marks.append(Text(12, bottom + 12, places, (0, 0.5), size=11, colour="muted"))
    return Diagram(marks)


def _outcome(frame: AnyFrame, vigilance: float) -> story.Contest:
    """How the last contest ended."""
    state = frame.state
    won = 0 <= state.category < len(state.choices)
    return story.Contest(vigilance, state.category, story.ranking(state).index(state.category) if won else 10**9)
