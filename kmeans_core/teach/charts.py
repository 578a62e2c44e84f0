"""Charts for the lessons."""

from typing import Any

import numpy as np

from kmeans_core.base.palette import ACCENT, GRAY, color
from kmeans_core.figures import choosing
from kmeans_core.figures.chart import Chart, axis, figure, rows_axis
from kmeans_core.figures.maps import centroid_trace, point_traces
from kmeans_core.teach.experiments import Choosing, Outcome, Picture, Reading, Starts


def after(outcome: Outcome) -> list[Chart]:
    """What is shown once a prediction has been made."""
    shown = [*map(picture, outcome.pictures)]
    if isinstance(outcome, Starts):
        shown.append(final_inertia(outcome))
    elif isinstance(outcome, Choosing):
        shown += [
            draw(outcome.sweep, outcome.k) for draw in (choosing.elbow, choosing.silhouette_by_k)
        ]
    elif isinstance(outcome, Reading):
        shown.append(choosing.silhouette_plot(outcome.scored, outcome.row))
    return shown


def picture(shown: Picture) -> Chart:
    places, labels, traces = shown.places, shown.labels, list[dict[str, Any]]()
    for name, rows in shown.links:
        assert labels is not None
        x, y = (
            np.array([[places[shown.ringed], places[row], [np.nan] * 2] for row in rows])
            .reshape(-1, 2)
            .T
        )
        line = {"color": color(labels[rows[0]]), "width": 1.2}
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": x,
                "y": y,
                "name": name,
                "line": line,
                "hoverinfo": "name",
            }
        )
    if labels is None:
        [points] = point_traces(places, np.zeros(len(places), int), ["A row"])
        clouds = [points | {"marker": points["marker"] | {"color": GRAY}}]
    else:
        clouds = point_traces(places, labels, [f"Cluster {n + 1}" for n in range(labels.max() + 1)])
    traces += [cloud | {"showlegend": False} for cloud in clouds]
    if shown.ringed is not None:
        ring = {"symbol": "circle-open", "size": 24, "color": "#e4002b", "line": {"width": 3}}
        x, y = places[[shown.ringed]].T
        traces.append(
            {
                "type": "scatter",
                "x": x,
                "y": y,
                "marker": ring,
                "showlegend": False,
                "hoverinfo": "skip",
            }
        )
    if shown.centroids is not None:
        traces.append(centroid_trace(shown.centroids))
    same_scale = {"scaleanchor": "x"} if shown.axes == ("x", "y") else {}
    layout = {"xaxis": axis(shown.axes[0]), "yaxis": axis(shown.axes[1], **same_scale)}
    return Chart(shown.title, figure(traces, 360, showlegend=bool(shown.links), **layout))


def final_inertia(starts: Starts) -> Chart:
    rng = np.random.default_rng(0)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": values,
            "y": row + rng.uniform(-0.3, 0.3, len(values)),
            "marker": {"color": shade, "size": 9, "opacity": 0.7},
            "hoverinfo": "x",
        }
        for row, (values, shade) in enumerate(
            zip(starts.inertia.values(), (GRAY, ACCENT), strict=True)
        )
    ]
    best = {
        "x": starts.best,
        "y": 1,
        "yref": "paper",
        "yanchor": "bottom",
        "text": "best",
        "showarrow": False,
    }
    layout = {
        "xaxis": axis("Final inertia"),
        "yaxis": rows_axis([*starts.inertia]),
        "annotations": [best],
    }
    return Chart("Where each start ends", figure(traces, 230, **layout), "One dot for each run.")
