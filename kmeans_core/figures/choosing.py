"""Charts for choosing k."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kmeans_core.base.arrays import Ints
from kmeans_core.base.palette import ACCENT, GRAY, color
from kmeans_core.base.wording import count, number, percent
from kmeans_core.choose.crossing import Crossing
from kmeans_core.choose.silhouette import Silhouettes
from kmeans_core.choose.sweep import Sweep
from kmeans_core.figures.chart import Chart, axis, figure, safe, translucent

_BARS = 400


def _curve(
    sweep: Sweep, score: str, title: str, chosen: int, marked: int | None, word: str
) -> go.Figure:
    values = _scores(sweep, score).dropna()
    line: dict[str, Any] = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": values.index.tolist(),
        "y": values.tolist(),
        "line": {"color": GRAY, "width": 2.5},
        "marker": {
            "size": [17 if k == chosen else 9 for k in values.index],
            "color": [ACCENT if k == chosen else GRAY for k in values.index],
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertext": [f"k = {k}: {number(value)}" for k, value in values.items()],
        "hoverinfo": "text",
    }
    if score == "gap":
        line["error_y"] = {"array": sweep.scores["gap_error"].tolist(), "color": GRAY}
    style = {"ax": 38, "ay": -32, "arrowcolor": GRAY, "standoff": 9, "font": {"size": 15}}
    marks = [{"x": marked, "y": values[marked], "text": word, **style}] if marked else []
    return figure(
        [line],
        300,
        xaxis=axis("Number of clusters (k)", dtick=1 + len(values) // 15, fixedrange=True),
        yaxis=axis(title, fixedrange=True),
        annotations=marks,
    )


def elbow(sweep: Sweep, chosen: int) -> Chart:
    k = sweep.elbow_k
    return Chart(
        f"The elbow is at k = {k}" if k else "There is no clear elbow",
        _curve(sweep, "inertia", "Inertia", chosen, k, "elbow"),
        "Inertia adds up how far the rows lie from their centroids. It "
        "always falls as k grows; at an elbow, the fall slows down sharply.",
    )


def _peak(sweep: Sweep, score: str, name: str, chosen: int, note: str) -> Chart:
    best = int(sweep.measures.index[int(_scores(sweep, score).argmax())])
    curve = _curve(sweep, score, name[0].upper() + name[1:], chosen, best, "highest")
    return Chart(f"The {name} is highest at k = {best}", curve, note)


def silhouette_by_k(sweep: Sweep, chosen: int) -> Chart:
    note = (
        "A row's silhouette is near 1 if it is much closer to its own cluster than to the next, "
        "and near 0 on a border."
    )
    return _peak(sweep, "silhouette", "mean silhouette", chosen, note)


def calinski_harabasz(sweep: Sweep, chosen: int) -> Chart:
    note = "The spread between clusters, divided by the spread within them."
    return _peak(sweep, "calinski_harabasz", "Calinski-Harabasz score", chosen, note)


def gap(sweep: Sweep, chosen: int) -> Chart:
    note = "How much tighter the clusters are than those found in random, even noise."
    return _peak(sweep, "gap", "gap statistic", chosen, note)


def silhouette_plot(scored: Silhouettes, marked: int | None = None) -> Chart:
    """Every cluster's rows as thin bars, best first; large clusters are thinned evenly."""
    marks = []
    traces, ticks, top, total = [], [], 0.0, scored.weights.sum()
    for cluster in range(len(scored.by_cluster)):
        mine = scored.labels == cluster
        height = max(scored.weights[mine].sum() / total, 0.01)
        bars = min(int(mine.sum()), max(int(_BARS * height), 10))
        values = np.quantile(scored.values[mine], np.linspace(1, 0, bars))
        edges = top + np.linspace(0, height, bars + 1)
        traces.append(
            {
                "type": "scatter",
                "x": np.r_[0, np.repeat(values, 2), 0].round(4),
                "y": np.repeat(edges, 2).round(5),
                "fill": "toself",
                "fillcolor": color(cluster),
                "mode": "none",
                "name": f"Cluster {cluster + 1}: {scored.by_cluster[cluster]:.2f}",
                "hoverinfo": "name",
                "hoverlabel": {"namelength": -1},
            }
        )
        if marked is not None and mine[marked]:
            value = scored.values[marked]
            y = top + height * ((scored.values[mine] > value).sum() + 0.5) / mine.sum()
            marks.append(
                {
                    "x": max(value, 0),
                    "y": y,
                    "text": "This row",
                    "ax": 55,
                    "ay": 0,
                    "arrowcolor": "#e4002b",
                }
            )
        ticks.append(top + height / 2)
        top += height + 0.015
    mean = {"type": "line", "x0": scored.mean, "x1": scored.mean, "y0": 0, "y1": 1, "yref": "paper"}
    labels = [str(cluster + 1) for cluster in range(len(ticks))]
    misplaced = float(np.average(scored.values < 0, weights=scored.weights))
    return Chart(
        f"The mean silhouette is {scored.mean:.2f}",
        figure(
            traces,
            420,
            xaxis=axis("Silhouette of each row", range=[min(scored.values.min(), 0) - 0.02, 1]),
            yaxis=axis(
                "Cluster", tickvals=ticks, ticktext=labels, autorange="reversed", showgrid=False
            ),
            shapes=[mean | {"line": {"color": GRAY, "dash": "dash"}}],
            annotations=marks,
        ),
        "One thin bar for each row; the dashed line is the mean. "
        + (f"{percent(misplaced).capitalize()} of rows score" if misplaced else "No row scores")
        + " below 0, as a row does that lies nearer to another cluster.",
    )


def flow_figure(
    labels: Sequence[Sequence[str]],
    shades: Sequence[Sequence[str]],
    counts: Sequence[Ints],
    height: int,
    noun: str = "rows",
) -> go.Figure:
    """Rows flowing from stage to stage. counts[i] is (groups of stage i, groups of stage i + 1)."""
    starts = np.cumsum([0, *map(len, labels)])
    links = [
        (starts[i] + a, starts[i + 1] + b, int(table[a, b]), translucent(shades[i + 1][b], 0.3))
        for i, table in enumerate(counts)
        for a, b in np.argwhere(table)
    ]
    source, target, value, bands = zip(*links, strict=True)
    node = {
        "label": [safe(label) for stage in labels for label in stage],
        "color": [shade for stage in shades for shade in stage],
        "pad": 10,
        "thickness": 14,
        "line": {"width": 0},
        "hovertemplate": f"%{{value:,}} {noun}<extra></extra>",
    }
    link = {"source": source, "target": target, "value": value, "color": bands}
    link |= {"hovertemplate": node["hovertemplate"]}
    trace = {
        "type": "sankey",
        "node": node,
        "link": link,
        "textfont": {"shadow": "none", "size": 13},
    }
    return figure([trace], height)


def splits(sweep: Sweep, chosen: int) -> Chart:
    """How the clusters divide as k grows. Colors are those of the chosen k's clusters."""
    ks = [k for k in sweep.fits if k <= max(chosen + 2, 6)][-7:]

    def shared(a: int, b: int) -> Ints:
        both = sweep.fits[a].labels * b + sweep.fits[b].labels
        return np.bincount(both, minlength=a * b).reshape(a, b)

    def shades(k: int) -> list[str]:
        if chosen not in sweep.fits:
            return [GRAY] * k
        return [
            color(row.argmax()) if row.max() > 0.75 * row.sum() else GRAY
            for row in shared(k, chosen)
        ]

    counts = [shared(a, b) for a, b in pairwise(ks)]
    drawing = flow_figure([[""] * k for k in ks], [*map(shades, ks)], counts, 340)
    for place, k in enumerate(ks):
        text = f"<b>k = {k}</b>" if k == chosen else f"k = {k}"
        x = place / (len(ks) - 1)
        drawing.add_annotation(x=x, y=1, text=text, yanchor="bottom", showarrow=False)
    return Chart(
        f"How the clusters split, from {ks[0]} to {count(ks[-1], 'cluster')}",
        drawing,
        "A real group stays whole as k grows, or splits cleanly in two. Bands that cross and mix "
        "show cuts through a continuum.",
    )


def gap_or_none(found: Crossing) -> Chart:
    a, b = found.pair
    how = f"thin out by {percent(1 - found.valley)}" if found.valley < 0.99 else "do not thin out"
    bars = {
        "type": "bar",
        "x": found.places,
        "y": found.rows,
        "marker": {
            "color": [color(a if x < 0.5 else b) if x != 0.5 else GRAY for x in found.places]
        },
        "hoverinfo": "skip",
    }
    ticks = {"tickvals": [0, 1], "ticktext": [f"Cluster {a + 1}", f"Cluster {b + 1}"]}
    return Chart(
        f"Between the closest clusters, rows {how}",
        figure(
            [bars],
            150,
            xaxis=axis("", fixedrange=True, **ticks),
            yaxis={"visible": False, "fixedrange": True},
            bargap=0.05,
            margin=dict.fromkeys("lrtb", 0),
        ),
        "The rows along the line from one to the other. Look for a deep valley halfway.",
    )


def _scores(sweep: Sweep, score: str) -> "pd.Series[float]":
    return (sweep.measures if score in sweep.measures else sweep.scores)[score]
