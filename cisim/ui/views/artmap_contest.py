"""Inside Fuzzy ARTMAP: the contest among the categories, and the map field."""

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes import artmap_story as story
from cisim.algorithms.prototypes.artmap import Artmap
from cisim.algorithms.prototypes.artmap_state import ArtmapState
from cisim.aliases import Ints
from cisim.core.explanation import count, num
from cisim.ui.plots.colours import Colour, shape_of
from cisim.ui.plots.marks import Boxes, Diagram, Mark, Message, Points, Segments, Text
from cisim.ui.view import Frame

ArtmapFrame = Frame[Artmap, ArtmapState]


def contest_of(frame: ArtmapFrame) -> story.Contest | None:
    """Where the search stands, if this frame is one that shows it."""
    return frame.phase.focus if isinstance(frame.phase.focus, story.Contest) and not frame.hurried else None


def colours(model: Artmap, state: ArtmapState) -> Ints:
    """The colour of each target: its class's, or for ART_b that of the half of the range that it lies in."""
    if model.classifies:
        return np.arange(len(model.data.classes))
    if len(model.data.features) == 1:  # The plot's height shows the target already.
        return np.ones(state.counts[0, 1], np.int64)
    return (np.mean(art.corners(state.first().w_b), axis=0)[:, 0] > 0.5).astype(np.int64)


def contest(frame: ArtmapFrame) -> Diagram | Message:
    """The categories in order of choice, each with its match against the vigilance."""
    model, state = frame.model, frame.state
    if frame.before is None:
        return Message("Step, to see the categories compete for a sample.")
    if not len(state.choices):
        return Message("The first sample has no rivals: it becomes category 1.")
    standing = contest_of(frame) or _outcome(frame)
    ranking, tints = story.ranking(state), colours(model, state)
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
        y, out, tint = top + (row + 0.5) * pitch, first + row < standing.out, int(tints[state.links[j]])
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
            wrong = j in state.refused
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


def _outcome(frame: ArtmapFrame) -> story.Contest:
    """How the last contest ended."""
    state = frame.state
    vigilance = state.raised[-1] if len(state.raised) else frame.model.params.vigilance
    won = 0 <= state.category < len(state.choices)
    return story.Contest(vigilance, state.category, story.ranking(state).index(state.category) if won else 10**9)


def map_field(frame: ArtmapFrame) -> Diagram | Message:
    """ART_a's categories along the top, each linked to a target along the bottom."""
    model, state, standing = frame.model, frame.shown, contest_of(frame)
    links = state.first().links
    if not len(links):
        return Message("The map field will link each box to its target. There are no boxes yet.")
    width, height = frame.diagram_size
    J = -1 if standing is None else standing.candidate
    K = -1 if standing is None else frame.state.target
    tints = colours(model, frame.state)
    shown = list(range(min(len(links), int(width / 7))))
    if len(shown) <= J:
        shown[-1] = J
    targets = np.unique([*links[shown], *([K] if K >= 0 else [])])
    if not model.classifies:
        targets = targets[np.argsort(frame.state.w_b[targets, 0], kind="stable")]
    place = {target: 10 + (k + 0.5) * (width - 20) / len(targets) for k, target in enumerate(targets.tolist())}
    shown.sort(key=lambda j: place[links[j]])
    pitch, room = (width - 20) / len(shown), (width - 20) / len(targets)
    top, bottom, size = 42, height - 56, min(26, pitch - 1)
    heading = f"ART_a: {count(len(links), 'category', 'categories')}"
    footing = "classes" if model.classifies else f"ART_b: categories, by their {model.data.target}"
    marks: list[Mark] = [
        Text(10, 13, heading + (f", {len(shown)} shown" if len(shown) < len(links) else ""), (0, 0.5), colour="muted"),
        Text(10, height - 11, footing, (0, 0.5), colour="muted", room=width / 2 + 40),
    ]
    x = 10 + (np.arange(len(shown)) + 0.5) * pitch
    ends = np.array([[x[k], top, place[links[j]], bottom] for k, j in enumerate(shown)])
    for tint in np.unique(tints[links[shown]]).tolist():
        own = ends[tints[links[shown]] == tint]
        marks += [Segments(own, 1.5, colour=tint, alpha=0.6), Points(own[:, :2], "o", size, colour="paper", edge=tint)]
    if J >= 0:
        asked = frame.phase.name in (story.MAP, story.TRACK, story.REJECT, story.LEARN, story.COMMIT)
        colour: Colour = "focus" if not asked else "good" if links[J] == K else "bad"
        link = ends[shown.index(J)]
        marks += [Segments(link, 3.5, colour=colour), Points(link[:2], "o", size + 3, colour="paper", edge=colour)]
    if size >= 15:
        marks += [Text(x[k], top, str(j + 1), size=11 if size > 19 else 9, bold=j == J) for k, j in enumerate(shown)]
    centres = np.mean(model.target_boxes(frame.state), axis=0)
    for target, at in place.items():
        tint = int(tints[target])
        marks.append(Points((at, bottom), shape_of(tint), min(20, room), colour=tint))
        if room >= 22:
            name = str(model.data.classes[target]) if model.classifies else num(centres[target, 0], 2 + (room > 40))
            marks.append(Text(at, bottom + 25, name, size=12 if room > 40 else 9, bold=target == K, room=room))
    if K >= 0:
        marks += [
            Points((place[K], bottom), size=30, hollow=True, colour="focus"),
            Text(width - 10, height - 11, "○ the sample's target", (1, 0.5), size=11, colour="focus"),
        ]
    return Diagram(marks)
