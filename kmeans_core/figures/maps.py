"""Rows as points, colored by cluster."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.palette import color, marker
from kmeans_core.base.wording import count, numbered
from kmeans_core.columns.scalar import Scalar
from kmeans_core.columns.trait import Groups
from kmeans_core.engine.sampling import within_clusters
from kmeans_core.explain.view import View, make_view
from kmeans_core.figures.chart import Chart, axis, figure, safe, translucent, wrapped
from kmeans_core.tables.units import YEAR

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_DRAWN = 3_000
_DRAWN_SMALL = 700
_DRAWN_PER_CLUSTER = 60
_MARKERS_3D = ("circle", "square", "diamond", "cross")


def axis_in_units(title: str, feature: Scalar | None, scaled: Floats) -> dict[str, Any]:
    """An axis of scaled values, marked in the file's units."""
    if feature is None:
        return axis(title, visible=bool(title))
    low, high = feature.unscaled(np.array([scaled.min(), scaled.max()]))
    if feature.log_scale:
        top = np.ceil(np.log10(max(abs(low), abs(high), feature.log_scale)))
        sizes = 10 ** np.arange(np.floor(np.log10(feature.log_scale)), top + 1)
        sizes = np.outer(sizes, [1, 3] if len(sizes) < 5 else [1]).ravel()
        sizes = sizes[sizes > 0.4 * feature.log_scale]
        ticks = np.r_[-sizes[::-1], 0, sizes]
    else:
        rough = (high - low) / 5 or 1.0
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
        step = steps[np.abs(np.log(steps / rough)).argmin()]
        step = max(step, 1) if feature.type == "date" or feature.unit == YEAR else step
        ticks = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    texts = [feature.show(tick, 10) for tick in ticks]
    return axis(title, tickvals=feature.uncapped().scaled(ticks), ticktext=texts)


def point_traces(
    places: Floats, labels: Ints, titles: Sequence[str], hover: Sequence[str] | None = None
) -> list[dict[str, Any]]:
    """One trace for each cluster. `places` is (rows, 2) or (rows, 3); `hover` is safe text."""
    flat, traces = places.shape[1] == 2, []
    size = float(np.interp(len(places), [20, 300, 3_000], [13, 8, 5]))
    for cluster, title in enumerate(titles):
        rows = np.flatnonzero(labels == cluster)
        shape = marker(cluster) if flat else _MARKERS_3D[cluster % len(_MARKERS_3D)]
        traces.append(
            {
                "type": "scatter" if flat else "scatter3d",
                "mode": "markers",
                "name": wrapped(title, 44, 1),
                **dict(zip("xyz", places[rows].T, strict=False)),
                "marker": {
                    "color": color(cluster),
                    "symbol": shape,
                    "size": size / (1 if flat else 2),
                    "opacity": 0.75,
                },
                "hovertext": np.array(hover, dtype=object)[rows] if hover else safe(title),
                "hoverinfo": "text",
            }
        )
    return traces


def centroid_trace(places: Floats) -> dict[str, Any]:
    flat, k = places.shape[1] == 2, len(places)
    return {
        "type": "scatter" if flat else "scatter3d",
        "mode": "markers+text",
        **dict(zip("xyz", places.T, strict=False)),
        "text": [str(cluster + 1) for cluster in range(k)],
        "textposition": "middle center",
        "textfont": {"color": "#1b2430", "size": 13, "weight": 700},
        "marker": {
            "color": "white",
            "size": 22 if flat else 11,
            "line": {"color": [*map(color, range(k))], "width": 3},
        },
        "hovertext": [f"Centroid {cluster + 1}" for cluster in range(k)],
        "hoverinfo": "text",
        "showlegend": False,
    }


def drawn_lines(result: "Analysis") -> Ints:
    """The rows to draw, as lines of the matrix: all, or a sample that keeps small clusters."""
    quota = min(_DRAWN_PER_CLUSTER, _DRAWN // result.k)
    return within_clusters([result.members.labels], _DRAWN, quota, np.random.default_rng(0))[0]


def _layout(view: View, places: Floats) -> dict[str, Any]:
    axes = {
        f"{letter}axis": axis_in_units(each.title, each.feature, values)
        for letter, each, values in zip("xyz", view.axes, places.T, strict=False)
    }
    if len(axes) == 2:
        return axes
    flat_only = ("automargin",)
    return {
        "scene": {
            name: {k: v for k, v in a.items() if k not in flat_only} for name, a in axes.items()
        }
    }


def _centers(result: "Analysis", view: View, places: Floats, labels: Ints) -> Floats:
    """A cosine centroid is only a direction, so it is drawn in the middle of its rows."""
    if result.study.points.metric == "cosine":
        return np.column_stack([Groups(labels, result.k).means(values) for values in places.T])
    return view.project(result.centroids)


def cluster_map(
    result: "Analysis",
    view: View,
    *,
    legend: bool = True,
    marked: Sequence[int] = (),
) -> Chart:
    """`marked` rows of the table get a ring."""
    prepared = result.prepared
    lines = drawn_lines(result)
    rows, labels, places = (
        prepared.shaping[lines],
        result.members.labels[lines],
        view.project(prepared.X[lines]),
    )
    cells = result.describer.glimpse(result, rows)
    columns = [[wrapped(f"{name}: {cell[:150]}", 50, 3) for cell in cells[name]] for name in cells]
    hover = [
        "<br>".join([f"<b>Row {n}</b>", *row])
        for n, *row in zip(cells.index, *columns, strict=True)
    ]
    # Names take a pass over every feature, so they are worked out only if they will show.
    titles = result.titles if legend else numbered([""] * result.k)
    traces = point_traces(places, labels, titles, hover)
    if len(marked):
        x, y = view.project(prepared.X[np.isin(prepared.shaping, marked)][:_DRAWN]).T
        ring = {"symbol": "circle-open", "size": 13, "color": "#e4002b", "line": {"width": 2}}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": x,
                "y": y,
                "marker": ring,
                "hoverinfo": "skip",
                "showlegend": False,
            }
        )
    traces.append(centroid_trace(_centers(result, view, places, labels)))
    notes = ["Numbered circles are the centroids.", view.note]
    if len(lines) < len(prepared.X):
        notes.append(f"It draws {len(lines):,} of {len(prepared.X):,} rows, with every cluster in.")
    if flagged := int(prepared.encoded.flagged.sum()):
        notes.append(f"Not drawn: {count(flagged, 'flagged row')}.")
    drawing = figure(
        traces,
        500 if legend else 380,
        showlegend=legend and result.k <= 20,
        **_layout(view, places),
    )
    return Chart(
        f"Where the {result.k} {result.describer.word}s lie", drawing, " ".join(filter(None, notes))
    )


def outline_map(result: "Analysis", view: View) -> Chart:
    """The same map with no single row in it: each cluster as an ellipse."""
    lines = drawn_lines(result)
    places, labels = view.project(result.prepared.X[lines]), result.members.labels[lines]
    angles = np.linspace(0, 2 * np.pi, 60)
    traces, outlines = [], []
    for cluster, title in enumerate(result.titles):
        mine = places[labels == cluster]
        variances, directions = np.linalg.eigh(np.cov(mine.T, bias=True))
        circle = (
            np.array([np.cos(angles), np.sin(angles)]) * 1.8 * np.sqrt(np.abs(variances))[:, None]
        )
        outlines.append(mine.mean(axis=0) + (directions @ circle).T)
        x, y = outlines[-1].T
        style = {
            "fill": "toself",
            "fillcolor": translucent(color(cluster), 0.25),
            "line": {"color": color(cluster)},
        }
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": x,
                "y": y,
                "name": wrapped(title, 44, 1),
                "hoverinfo": "skip",
                **style,
            }
        )
    traces.append(centroid_trace(_centers(result, view, places, labels)))
    drawing = figure(traces, 460, showlegend=result.k <= 20, **_layout(view, np.vstack(outlines)))
    note = f"Each ellipse covers the bulk of a cluster's rows. {view.note}"
    return Chart(f"Where the {result.k} {result.describer.word}s lie", drawing, note.strip())


def small_map(result: "Analysis") -> go.Figure:
    """A thumbnail: the clusters' rows, and nothing to read."""
    lines = drawn_lines(result)[:: 1 + len(result.members.labels) // _DRAWN_SMALL]
    places = make_view(result.prepared).project(result.prepared.X[lines])
    traces = point_traces(places, result.members.labels[lines], [""] * result.k)
    for trace in traces:
        trace["marker"]["size"], trace["hoverinfo"] = 5, "skip"
    hidden = {"visible": False, "fixedrange": True}
    return figure(traces, 150, xaxis=hidden, yaxis=hidden, margin=dict.fromkeys("lrtb", 0))
