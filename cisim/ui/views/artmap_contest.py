"""Inside Fuzzy ARTMAP: the contest among the categories, and the map field."""

import numpy as np

from cisim.algorithms.prototypes import art
from cisim.algorithms.prototypes import artmap_story as story
from cisim.algorithms.prototypes.art_story import COMMIT, LEARN
from cisim.algorithms.prototypes.artmap import Artmap
from cisim.algorithms.prototypes.artmap_state import ArtmapState
from cisim.aliases import Ints
from cisim.core.explanation import count, num
from cisim.ui.plots.colours import Colour, shape_of
from cisim.ui.plots.marks import Diagram, Mark, Message, Points, Segments, Text
from cisim.ui.view import Frame
from cisim.ui.views.art_contest import contest_bars, contest_of

ArtmapFrame = Frame[Artmap, ArtmapState]


def colours(model: Artmap, state: ArtmapState) -> Ints:
    """The colour of each target: its class's, or for ART_b that of the half of the range that it lies in."""
    if model.classifies:
        return np.arange(len(model.data.classes))
    if len(model.data.features) == 1:  # The plot's height shows the target already.
        return np.ones(state.counts[0, 1], np.int64)
    return (np.mean(art.corners(state.first().w_b), axis=0)[:, 0] > 0.5).astype(np.int64)


def contest(frame: ArtmapFrame) -> Diagram | Message:
    model, state = frame.model, frame.state
    vigilance = state.raised[-1] if len(state.raised) else model.params.vigilance
    return contest_bars(frame, colours(model, state)[state.first().links], vigilance, state.refused.tolist())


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
        asked = frame.phase.name in (story.MAP, story.TRACK, story.REJECT, LEARN, COMMIT)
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
