"""Charts for the lessons."""

import numpy as np

from kmeans_core.base.palette import ACCENT, GRAY
from kmeans_core.figures.chart import Chart, axis, figure, rows_axis
from kmeans_core.figures.maps import centroid_trace, point_traces
from kmeans_core.teach.lessons import Picture, Starts


def picture(shown: Picture) -> Chart:
    titles = [f"Cluster {cluster + 1}" for cluster in range(shown.labels.max() + 1)]
    traces = point_traces(shown.places, shown.labels, titles)
    if shown.centroids is not None:
        traces.append(centroid_trace(shown.centroids))
    same_scale = {"scaleanchor": "x"} if shown.axes == ("x", "y") else {}
    layout = {"xaxis": axis(shown.axes[0]), "yaxis": axis(shown.axes[1], **same_scale)}
    return Chart(shown.title, figure(traces, 360, **layout))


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
