"""Rows as points, colored by cluster."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.palette import GRAY, color, marker
from kmeans_core.base.wording import numbered
from kmeans_core.columns.scalar import Scalar
from kmeans_core.explain.map_views import MapView, usual_view
from kmeans_core.figures.canvas import box_around
from kmeans_core.figures.chart import Chart, axis, figure, named_axis, safe, translucent, wrapped
from kmeans_core.figures.scene import drawn_rows, middles_of, notes_on
from kmeans_core.tables.units import YEAR

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_DRAWN = 3_000
_DRAWN_SMALL = 700


def axis_in_units(title: str, feature: Scalar, scaled: Floats, marks: int = 5) -> dict[str, Any]:
    """An axis of scaled values, marked in the file's units."""
    low, high = feature.unscaled(np.array([scaled.min(), scaled.max()]))
    if feature.log_scale:
        top = np.ceil(np.log10(max(abs(low), abs(high), feature.log_scale)))
        sizes = 10 ** np.arange(np.floor(np.log10(feature.log_scale)), top + 1)
        for times in [1], [1, 3], [1, 2, 5]:  # the fewest that put three marks among the rows
            ticks = np.outer(sizes, times).ravel()
            ticks = ticks[ticks > 0.4 * feature.log_scale]
            ticks = np.r_[-ticks[::-1], 0, ticks]
            if (among := int(((ticks >= low) & (ticks <= high)).sum())) >= 3:
                break
        ticks = ticks[:: 1 + among // (2 * marks)]
    else:
        rough = (high - low) / marks or 1.0
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
        step = steps[np.abs(np.log(steps / rough)).argmin()]
        step = max(step, 1) if feature.type == "date" or feature.unit == YEAR else step
        ticks = np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
    texts = [safe(feature.show(tick, 10)) for tick in ticks]
    return axis(title, tickvals=feature.uncapped().scaled(ticks), ticktext=texts)


def point_traces(
    places: Floats, labels: Ints, titles: Sequence[str], hover: Sequence[str] | None = None
) -> list[dict[str, Any]]:
    """One trace for each cluster. `places` is (rows, 2); `hover` is safe text."""
    size, traces = float(np.interp(len(places), [20, 300, 3_000], [13, 8, 5])), []
    for cluster, title in enumerate(titles):
        rows = np.flatnonzero(labels == cluster)
        style = {"color": color(cluster), "symbol": marker(cluster), "size": size, "opacity": 0.75}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": wrapped(title, 44, 1),
                "x": places[rows, 0],
                "y": places[rows, 1],
                "marker": style,
                "hovertext": np.array(hover, dtype=object)[rows] if hover else safe(title),
                "hoverinfo": "text",
            }
        )
    return traces


def centroid_trace(places: Floats) -> dict[str, Any]:
    clusters = range(len(places))
    return {
        "type": "scatter",
        "mode": "markers+text",
        "x": places[:, 0],
        "y": places[:, 1],
        "text": [str(cluster + 1) for cluster in clusters],
        "textposition": "middle center",
        "textfont": {"color": "#1b2430", "size": 13, "weight": 700},
        "marker": {
            "color": "white",
            "size": 22,
            "line": {"color": [*map(color, clusters)], "width": 3},
        },
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _shaping(result: "Analysis", view: MapView, most: int) -> Ints:
    """Some rows to draw, none of them flagged."""
    drawn = drawn_rows(result, view, most)
    return drawn[~result.prepared.encoded.flagged[result.prepared.clustered[drawn]]]


def _on_map(
    view: MapView, traces: list[dict[str, Any]], places: Floats, height: int, **layout: Any
) -> go.Figure:
    """The traces between the view's axes, which take in `places`."""
    box = box_around(places)
    for name, each, ends in zip(("xaxis", "yaxis"), view.axes, (box[:2], box[2:]), strict=True):
        if each.degrees:  # The outlines say where this is.
            own = axis("", visible=False)
        elif each.feature:
            own = axis_in_units(each.title, each.feature, np.array(ends))
        elif each.names:
            own = named_axis(each.names, 14) | {"title": axis(each.title)["title"]}
        else:
            own = axis("", visible=bool(each.title), showticklabels=False)
            own["title"]["text"] = wrapped(each.title, 42)
        layout[name] = own | {"range": ends} | layout.get(name, {})
    if view.outlines is not None:
        x, y = view.outlines.astype(np.float32)
        line = {"mode": "lines", "line": {"color": GRAY, "width": 0.7}, "showlegend": False}
        traces = [{"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", **line}, *traces]
        layout["yaxis"] |= {"scaleanchor": "x", "showgrid": False}
    return figure(traces, height, **layout)


def cluster_map(result: "Analysis", view: MapView, *, legend: bool = True) -> Chart:
    prepared, drawn = result.prepared, _shaping(result, view, _DRAWN)
    cells = result.describer.glimpse(result, prepared.clustered[drawn])
    columns = [[wrapped(f"{name}: {cell[:150]}", 50, 3) for cell in cells[name]] for name in cells]
    hover = [
        "<br>".join([f"<b>Row {n}</b>", *row])
        for n, *row in zip(cells.index, *columns, strict=True)
    ]
    # Names take a pass over every feature, so they are worked out only if they will show.
    titles = result.titles if legend else numbered([""] * result.k)
    places = view.places[:, drawn].T
    traces = point_traces(places, result.everyone.labels[drawn], titles, hover)
    traces.append(centroid_trace(middles_of(result, view)))
    notes = ["A number marks the middle of its cluster.", *notes_on(result, view, len(drawn))]
    drawing = _on_map(
        view, traces, places, 460 if legend else 380, showlegend=legend and result.k <= 20
    )
    return Chart(f"Where the {result.k} {result.describer.word}s lie", drawing, " ".join(notes))


def outline_map(result: "Analysis", view: MapView) -> Chart:
    """The same map with no single row in it: each cluster as an ellipse."""
    drawn, angles = _shaping(result, view, _DRAWN), np.linspace(0, 2 * np.pi, 60)
    places, labels = view.places[:, drawn].T, result.everyone.labels[drawn]
    traces, outlines = [], [np.empty((0, 2))]
    for cluster in np.unique(labels).tolist():
        mine = places[labels == cluster]
        variances, directions = np.linalg.eigh(np.cov(mine.T, bias=True))
        circle = np.array([np.cos(angles), np.sin(angles)]) * np.sqrt(np.abs(variances))[:, None]
        outlines.append(mine.mean(axis=0) + 1.8 * (directions @ circle).T)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": outlines[-1][:, 0],
                "y": outlines[-1][:, 1],
                "name": wrapped(result.titles[cluster], 44, 1),
                "hoverinfo": "skip",
                "fill": "toself",
                "fillcolor": translucent(color(cluster), 0.25),
                "line": {"color": color(cluster)},
            }
        )
    traces.append(centroid_trace(middles_of(result, view)))
    drawing = _on_map(view, traces, np.vstack(outlines), 460, showlegend=result.k <= 20)
    note = f"Each ellipse covers the bulk of a cluster's rows. {view.note}"
    return Chart(f"Where the {result.k} {result.describer.word}s lie", drawing, note.strip())


def small_map(result: "Analysis") -> go.Figure:
    """A thumbnail: the clusters' rows, and nothing to read."""
    drawn = _shaping(result, view := usual_view(result), _DRAWN_SMALL)
    places, hidden = view.places[:, drawn].T, {"visible": False}
    traces = point_traces(places, result.everyone.labels[drawn], [""] * result.k)
    for trace in traces:
        trace["marker"]["size"], trace["hoverinfo"] = 5, "skip"
    margin = dict.fromkeys("lrtb", 0)
    return _on_map(view, traces, places, 150, xaxis=hidden, yaxis=hidden, margin=margin)
