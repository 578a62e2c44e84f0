"""`Movie`: a run as the player's browser side needs it, which then only has to draw."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any
from uuid import uuid4

import numpy as np

from kmeans_core.base import palette
from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.progress import pulse
from kmeans_core.base.wording import count, number
from kmeans_core.engine.points import Points
from kmeans_core.figures.canvas import Box, Ruler, box_around, packed, ruler_of
from kmeans_core.teach import narration
from kmeans_core.teach.arithmetic import Working, centroid_working, row_working
from kmeans_core.teach.player_data import PlayerData
from kmeans_core.teach.run import Pick, PlayerRun
from kmeans_core.teach.setup import Setup

NO_CLUSTER = 255
_GRID = 400  # regions are found on a grid of this many cells a side
_TABLE_FEATURES = 4


@dataclass(frozen=True)
class Frame:
    heading: str
    sentence: str
    centroids: list[list[float]] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)  # a line for each centroid
    inertia: float | None = None
    inertia_text: str = ""
    changed: str = ""  # uint32: the drawn rows whose label differs from the frame before
    joined: str = ""  # uint8: their labels
    stand_out: bool = False
    chance: str = ""  # in k-means++, uint8 for each drawn row, where 255 is `top_chance`
    top_chance: float = 0.0
    regions: str | None = None  # uint32 pairs of run length and label; None repeats the last


@dataclass(frozen=True)
class Movie:
    id: str
    rows_id: str  # the zoom is kept for as long as this stays the same
    places: str  # float64 x, y for each drawn row
    names: list[str]
    rulers: tuple[Ruler, ...]
    box: Box
    frames: list[Frame]
    start_at: int = 0
    heads: list[str] = field(default_factory=list)
    region_box: Box | None = None
    region_grid: int = _GRID
    note: str = ""
    ending: str = ""
    click: str = "inspect"  # or "place" a centroid, or "draw" a point
    snap: bool = False  # centroids can only be put on rows
    colors: list[str] = field(default_factory=list)
    markers: list[str] = field(default_factory=list)


def _drawing_box(places: Floats) -> Box:
    """0 to 10, and whatever was drawn beyond that on a wide screen."""
    return box_around(np.vstack([places, [[0.5, 0.5], [9.5, 9.5]]]))


def sketch(setup: Setup, k: int) -> Movie:
    """Drawn points that are still too few for k clusters."""
    sentence = (
        f"Click or drag on the chart to draw points. k = {k} needs {count(k, 'point')} at least."
    )
    places = np.array(setup.points, dtype=np.float64).reshape(-1, 2)
    names, rulers = (
        [f"Point {i + 1}" for i in range(len(places))],
        (Ruler("x", "x"), Ruler("y", "y")),
    )
    frames = [Frame("Draw", sentence)]
    return Movie(
        uuid4().hex,
        "drawn",
        packed(places, "<f8"),
        names,
        rulers,
        _drawing_box(places),
        frames,
        click="draw",
    )


class _Regions:
    """Which centroid is nearest, all over the view and well beyond it."""

    def __init__(self, player_data: PlayerData, box: Box) -> None:
        x, y = (box[0] + box[1]) / 2, (box[2] + box[3]) / 2
        reach = max(box[1] - box[0], box[3] - box[2])
        wide, high = (reach * 1.15, reach * 0.75)
        if reach > 6 * min(box[1] - box[0], box[3] - box[2]):  # too unequal for one scale
            wide, high = (box[1] - box[0]) * 0.75, (box[3] - box[2]) * 0.75
        self.box: Box = x - wide, x + wide, y - high, y + high
        cells = (np.arange(_GRID) + 0.5) / _GRID * 2 - 1
        grid = np.stack(np.meshgrid(x + wide * cells, y - high * cells), axis=-1).reshape(-1, 2)
        X = player_data.points.placed(np.ascontiguousarray(player_data.view.unproject(grid)))
        self._points = Points(X, np.ones(len(X)), player_data.points.metric)

    def of(self, centroids: Floats) -> str:
        labels = self._points.nearest(centroids).labels
        starts = np.flatnonzero(np.diff(labels, prepend=-1))
        return packed(np.column_stack([np.diff(starts, append=len(labels)), labels[starts]]), "<u4")


def _placed(
    player_data: PlayerData, centroids: Floats, sizes: Ints | None = None
) -> dict[str, Any]:
    table = [
        [
            f"{sizes[i]:,}" if sizes is not None else "0",
            *player_data.in_words(centroid, _TABLE_FEATURES),
        ]
        for i, centroid in enumerate(centroids)
    ]
    return {"centroids": player_data.on_screen(centroids).tolist(), "table": table}


def _step_frames(show: PlayerRun, regions: _Regions | None) -> Iterator[Frame]:
    player_data = show.player_data
    labels = np.full(len(player_data.points), NO_CLUSTER, np.uint8)
    shown = labels[player_data.drawn]
    for index, step in enumerate(show.steps):
        if step.previous is None:
            labels[:] = NO_CLUSTER
        labels[step.changed] = step.joined
        before, shown = shown, labels[player_data.drawn]
        changed = np.flatnonzero(before != shown)
        yield Frame(
            narration.heading(show, index),
            narration.step_sentence(show, index),
            **_placed(player_data, step.centroids, step.sizes),
            inertia=step.inertia if step.sizes.sum() == step.rows or step.visited else None,
            inertia_text=number(step.inertia),
            changed=packed(changed, "<u4"),
            joined=packed(shown[changed], "u1"),
            stand_out=len(changed) < len(shown) and step.phase != "start",
            regions=regions.of(step.centroids) if regions and step.phase != "assign" else None,
        )
        pulse()


def _pick_frame(show: PlayerRun, pick: Pick) -> Frame:
    # Even chances are drawn at the usual size, not all at the largest.
    top = max(float(pick.chance.max()), 5 / len(show.player_data.points))
    return Frame(
        f"k-means++: {len(pick.centroids)} of {show.k} picked",
        narration.pick_sentence(show, pick),
        **_placed(show.player_data, pick.centroids),
        chance=packed(np.rint(255 * pick.chance / top), "u1"),
        top_chance=top,
    )


def make_movie(show: PlayerRun, start_at: int = 0, *, with_regions: bool = True) -> Movie:
    player_data, drawing = show.player_data, show.setup.source == "drawn"
    frames = [_pick_frame(show, pick) for pick in show.picks]
    outer = player_data.places
    if not show.steps:
        so_far = np.array(show.setup.placed, dtype=np.float64).reshape(
            -1, player_data.points.X.shape[1]
        )
        frames = [
            Frame(
                "Start",
                narration.placing_sentence(show),
                **_placed(player_data, player_data.points.placed(so_far)),
            )
        ]
        outer = np.vstack([outer, player_data.on_screen(player_data.points.placed(so_far))])
    elif show.setup.start == "hand":
        outer = np.vstack([outer, player_data.on_screen(show.steps[0].centroids)])
    outer = np.vstack(
        [outer, *(player_data.on_screen(show.steps[i].centroids) for i in show.dragged)]
    )
    box = _drawing_box(outer) if drawing else box_around(outer)
    has_regions = with_regions and show.steps and not player_data.view.is_projection
    regions = _Regions(player_data, box) if has_regions else None
    frames += _step_frames(show, regions)

    notes = [player_data.view.note]
    if player_data.view.is_projection:
        notes.append("k-means runs on all the features.")
    if len(player_data.drawn) < len(player_data.points):
        drawn, rows = len(player_data.drawn), len(player_data.points)
        notes.append(f"It draws {drawn:,} random rows, and computes on all {rows:,}.")
    return Movie(
        uuid4().hex,
        "drawn" if drawing else sha256(player_data.places.tobytes()).hexdigest(),
        packed(player_data.places, "<f8"),
        [name[:60] for name in player_data.names(player_data.drawn)],
        tuple(map(ruler_of, player_data.view.axes)),
        box,
        frames,
        min(start_at, len(frames) - 1),
        [
            "Rows",
            *map(
                player_data.prepared.title, player_data.prepared.encoder.numbers[:_TABLE_FEATURES]
            ),
        ],
        regions.box if regions else None,
        note=" ".join(filter(None, notes)),
        ending=f"{narration.stop_sentence(show)} {narration.comparison(show)}"
        if show.steps
        else "",
        click="place" if not show.steps else "draw" if drawing else "inspect",
        snap=player_data.view.is_projection,
        colors=[*map(palette.color, range(show.k))],
        markers=[*map(palette.marker, range(show.k))],
    )


def working(show: PlayerRun, frame: int, kind: str, index: int) -> Working | None:
    """The arithmetic for a clicked row (its place among those drawn) or centroid."""
    step = frame - len(show.picks)
    if not 0 <= frame < len(show.picks) + len(show.steps):
        return None
    centroids = (show.steps[step] if step >= 0 else show.picks[frame]).centroids
    if kind == "row" and len(centroids) and 0 <= index < len(show.player_data.drawn):
        return row_working(show, centroids, int(show.player_data.drawn[index]))
    if kind == "centroid" and 0 <= index < len(centroids):
        return centroid_working(show, max(step, 0), index)
    return None
