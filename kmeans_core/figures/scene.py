"""`Scene`: a map as the browser needs it, which can then hover, zoom and lasso on its own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import uuid4

import msgspec
import numpy as np

from kmeans_core.base import palette
from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.wording import count, cut_at_a_word
from kmeans_core.columns.variable import Choices, Numbers
from kmeans_core.engine.sampling import within_clusters
from kmeans_core.explain.map_views import MapView
from kmeans_core.explain.variables import variables_of
from kmeans_core.explain.view import Arrow
from kmeans_core.figures.canvas import Box, Ruler, box_around, packed, ruler_of

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_DRAWN_PER_CLUSTER = 60
_ADDED = 2_000  # selected rows that are drawn although they are not in the sample
_LONGEST_CELL = 110


@dataclass(frozen=True)
class Scene:
    id: str
    view_id: str  # the zoom is kept for as long as this stays the same
    title: str
    note: str
    rulers: list[Ruler]
    places: list[str]  # float32, for each axis and drawn row
    panels: list[tuple[int, int]]
    boxes: list[Box]
    is_to_scale: bool
    shades: str  # uint16, for each drawn row: its place in `colors`, `markers` and `legend`
    colors: list[str]
    markers: list[str]
    legend: list[str]
    is_by_cluster: bool
    hollow: str  # uint32: the drawn rows that are flagged
    row_numbers: str  # uint32
    names: list[str]  # for each drawn row, if rows have names or IDs
    has_names: bool  # that are no mere IDs
    cells: dict[str, list[str]]  # what hovering shows
    thumbnails: list[str]
    middles: list[list[float | None]]  # for each cluster and axis
    cluster_colors: list[str]
    arrows: tuple[Arrow, ...]
    outlines: list[str]  # float32 x and y


@dataclass(frozen=True, eq=False)
class Drawing:
    """A scene, and what is needed to understand the browser's answers about it."""

    scene: Scene
    view: MapView
    rows: Ints  # of the table, for each drawn row
    clustered: Ints

    @cached_property
    def sent(self) -> object:
        return msgspec.to_builtins(self.scene)

    def rows_within(self, panel: int, polygon: list[list[float]]) -> Ints:
        """All rows of the table in that region, drawn or not."""
        return self.clustered[self.view.within(panel, np.array(polygon, np.float64))]

    def highlight(self, rows: Ints) -> dict[str, object]:
        """For rows of the table that have a cluster, in rising order."""
        is_drawn = np.isin(self.rows, rows, kind="table")
        added = np.setdiff1d(rows, self.rows) if len(rows) <= _ADDED else rows[:0]
        places = self.view.places[:, np.searchsorted(self.clustered, added)]
        return {
            "drawn": packed(np.packbits(is_drawn, bitorder="little"), "u1"),
            "added": [_singles(values) for values in places],
            "size": len(rows),
        }


def _singles(values: Floats) -> str:
    return packed(np.clip(values, -1e30, 1e30), "<f4")


def drawn_rows(result: "Analysis", view: MapView, most: int) -> Ints:
    """Places among the rows with a cluster: all that are on the view, or a sample that keeps
    small clusters.
    """
    on_view = np.flatnonzero(~np.isnan(view.places).any(axis=0))
    if len(on_view) <= most:
        return on_view
    quota = min(_DRAWN_PER_CLUSTER, most // result.k)
    labels = result.everyone.labels[on_view]
    return on_view[within_clusters([labels], most, quota, np.random.default_rng(0))[0]]


def middles_of(result: "Analysis", view: MapView) -> Floats:
    """(clusters, axes): the mean place of the rows that shape each cluster."""
    return view.middles(result.members, result.prepared.unflagged)


def notes_on(result: "Analysis", view: MapView, drawn: int) -> list[str]:
    on_view = int((~np.isnan(view.places).any(axis=0)).sum())
    notes, noun = [view.note], result.describer.noun(result)
    if drawn < on_view:
        notes.append(f"It draws {drawn:,} of {noun.counted(on_view)}.")
    if (blank := view.places.shape[1] - on_view) and not view.is_sample:
        notes.append(f"Not drawn, for a blank cell: {noun.counted(blank)}.")
    return [note for note in notes if note]


def drawing_of(result: "Analysis", view: MapView, color_by: str | None) -> Drawing:
    prepared, describer = result.prepared, result.describer
    drawn = drawn_rows(result, view, describer.most_drawn // len(view.panels))
    rows, places = prepared.clustered[drawn], view.places[:, drawn]
    flagged, notes = prepared.encoded.flagged[rows], notes_on(result, view, len(drawn))
    if len(drawn) < (~np.isnan(view.places).any(axis=0)).sum():
        notes.append("A selection covers all that lie in its region.")
    if flagged.any():
        notes.append(
            f"Hollow, and perhaps out of view: {count(int(flagged.sum()), 'flagged row')}."
        )
    shades, legend = result.assigned[rows], result.titles
    colors = cluster_colors = [*map(palette.color, range(result.k))]
    markers = [*map(palette.marker, range(result.k))]
    for variable in variables_of(prepared, color_by)[:1] if color_by else ():
        shades, legend, colors = _colored(variable, rows)
        markers = ["circle"] * len(colors)
    cells = {
        str(head): [cut_at_a_word(cell, _LONGEST_CELL) for cell in column.tolist()]
        for head, column in describer.glimpse(result, rows).items()
    }
    is_named = prepared.label_column and prepared.label(prepared.label_column) in cells
    what = prepared.label(color_by) if color_by else describer.word
    scene = Scene(
        uuid4().hex,
        view.id,
        f"{describer.noun(result).many.capitalize()} of {prepared.table.name}, by {what}",
        " ".join(notes),
        [*map(ruler_of, view.axes)],
        [*map(_singles, places)],
        view.panels,
        [box_around(places[[*panel]][:, ~flagged].T) for panel in view.panels],
        view.is_to_scale,
        packed(shades, "<u2"),
        colors,
        markers,
        legend,
        color_by is None,
        packed(np.flatnonzero(flagged), "<u4"),
        packed(prepared.table.row_numbers[rows], "<u4"),
        cells.pop(next(iter(cells))) if is_named else [],
        prepared.has_names,
        cells,
        describer.thumbnails(rows),
        [[None if np.isnan(v) else v for v in own] for own in middles_of(result, view).tolist()],
        cluster_colors,
        view.arrows,
        [] if view.outlines is None else [*map(_singles, view.outlines)],
    )
    return Drawing(scene, view, rows, prepared.clustered)


def _colored(variable: Numbers | Choices, rows: Ints) -> tuple[Ints, list[str], list[str]]:
    """Each row's place in a legend, the legend, and its colors."""
    if isinstance(variable, Choices):
        most = len(palette.OTHERS) if not variable.is_ordered else variable.size
        codes, legend = np.minimum(variable.codes[rows], most), [*variable.labels[:most]]
        colors = palette.ramp(most) if variable.is_ordered else [*palette.OTHERS[: len(legend)]]
        if variable.size > most:
            legend, colors = [*legend, "Any other"], [*colors, palette.GRAY]
    else:
        codes, legend = _classes(variable, variable.values[rows])
        colors = palette.ramp(len(legend))
    if (codes < 0).any():
        codes = np.where(codes < 0, len(legend), codes)
        legend, colors = [*legend, "Blank"], [*colors, palette.FAINT]
    return codes, legend, colors


def _classes(variable: Numbers, values: Floats) -> tuple[Ints, list[str]]:
    """Each value by itself if they are few; otherwise about equally many rows in each class."""
    sample = variable.sample

    def show(value: float) -> str:
        return variable.feature.show(value, 10)

    if len(edges := np.unique(values[~np.isnan(values)])) <= 7:
        legend = [*map(show, edges)]
    else:
        edges = np.quantile(sample, np.arange(1, 6) / 6, method="lower")
        step = 10 ** np.floor(np.log10(np.abs(np.diff(np.r_[sample[0], edges])).max() or 1) - 1)
        steps = np.minimum(step, 10 ** np.floor(np.log10(np.abs(edges) + 1e-300) - 1))
        edges = np.unique([float(f"{v:.12g}") for v in np.rint(edges / steps) * steps])
        legend = [*(f"Up to {show(edge)}" for edge in edges), f"Over {show(edges[-1])}"]
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values)), legend
