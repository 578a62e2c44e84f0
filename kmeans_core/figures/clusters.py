"""Charts that explain clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from kmeans_core.base.arrays import Floats
from kmeans_core.base.palette import ACCENT, GRAY, color
from kmeans_core.base.wording import number, percent
from kmeans_core.explain import columns
from kmeans_core.explain.compare import Flows, Pinned
from kmeans_core.explain.rows import Why
from kmeans_core.explain.story import Story
from kmeans_core.features.number import NumberFeature
from kmeans_core.figures.chart import (
    Chart,
    axis,
    bars,
    figure,
    height_for,
    named_axis,
    rows_axis,
    safe,
)
from kmeans_core.figures.choosing import flow_figure
from kmeans_core.figures.maps import axis_in_units

_MOST_FEATURES = 20
_DIVERGING = [[0, "#6aa5e0"], [0.5, "#f3f1ec"], [1, "#ee8a4a"]]
_SEQUENTIAL = [[0, "#f3f1ec"], [1, "#55b8b8"]]


def _heatmap(
    values: Floats,
    texts: Sequence[Sequence[str]],
    rows: Sequence[str],
    heads: Sequence[str],
    **scale: Any,
) -> go.Figure:
    trace = {
        "type": "heatmap",
        "z": values,
        "text": texts,
        "texttemplate": "%{text}" if len(heads) <= 20 else "",
        "textfont": {"color": "#1b2430"},
        "hoverinfo": "text",
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    top = named_axis(heads, 16, side="top")
    return figure([trace | scale], height_for(len(rows)), xaxis=top, yaxis=rows_axis(rows))


def _numbers(k: int) -> list[str]:
    return [str(cluster + 1) for cluster in range(k)]


def sizes(story: Story) -> Chart:
    cards = story.cards
    series = {
        "x": [card.size for card in cards],
        "text": [percent(card.share) for card in cards],
        "marker": {"color": [*map(color, range(story.k))]},
    }
    title = (
        f"Clusters hold from {percent(cards[-1].share)} to {percent(cards[0].share)} of the rows"
    )
    return Chart(title, bars(story.titles, [series]))


def two_shares(
    title: str, names: Sequence[str], first: tuple[str, Floats], second: tuple[str, Floats]
) -> Chart:
    """Each cluster's share of two things, side by side."""
    series = [
        {
            "name": safe(name),
            "x": shares,
            "text": [*map(percent, shares)],
            "marker": {"color": shade},
        }
        for (name, shares), shade in ((first, GRAY), (second, ACCENT))
    ]
    return Chart(title, bars(names, series))


def share_of_total(story: Story, column: str, rows: str = "rows", total: str = "") -> Chart:
    of_rows = np.array([card.share for card in story.cards])
    of_total = columns.share_of_total(story.clustering, column)
    top, total = int(np.argmax(of_total - of_rows)), total or column
    title = (
        f"“{story.names[top]}”: {percent(of_rows[top])} of {rows}, "
        f"{percent(of_total[top])} of {total}"
    )
    return two_shares(
        title, story.titles, (f"Share of {rows}", of_rows), (f"Share of {total}", of_total)
    )


def shift(names: Sequence[str], before: Floats, now: Floats) -> Chart:
    most = int(np.abs(now - before).argmax())
    title = "The new rows fall into the clusters much as the original ones did"
    if abs(now[most] - before[most]) >= 0.03:
        title = (
            f"“{names[most]}” changed most, from {percent(before[most])} to {percent(now[most])} "
            "of rows"
        )
    return two_shares(title, names, ("Original table", before), ("New rows", now))


def profile(story: Story) -> Chart:
    everything = story.facts.profile.traits
    traits = story.facts.profile.leading(_MOST_FEATURES)
    lifts = np.array([[*trait.lift, 0] for trait in traits])
    texts = [[trait.show(value) for value in (*trait.typical, trait.overall)] for trait in traits]
    labels = [trait.label for trait in traits]
    if any(trait.uses_median for trait in traits):
        labels = [f"{trait.label}, {trait.measure}" for trait in traits]
    heads = [*_numbers(story.k), "All rows"]
    note = (
        "A column for each cluster, in the file's units; medians where a few large values would "
        "sway a mean. Orange lies above the whole table, and blue below it. "
    )
    note += " ".join(f"{title}." for title in story.titles[:8])
    if len(traits) < len(everything):
        note += f" These are the top {len(traits)} of {len(everything):,}."
    drawing = _heatmap(lifts, texts, labels, heads, colorscale=_DIVERGING, zmin=-1.5, zmax=1.5)
    return Chart("How each cluster differs from the whole table", drawing, note)


def separation(story: Story) -> Chart:
    ranked = [*story.facts.profile.separation.items()][:_MOST_FEATURES]
    names, shares = zip(*ranked, strict=True)
    series = {"x": shares, "text": [*map(percent, shares)], "marker": {"color": ACCENT}}
    note = "The share of each feature's variance that lies between clusters, not within them."
    return Chart(f"{names[0]} separates the clusters best", bars(names, [series]), note)


def distances(story: Story) -> Chart:
    apart = story.clustering.separation
    a, b = np.unravel_index(np.where(np.eye(story.k), np.inf, apart).argmin(), apart.shape)
    texts = [[number(value) if value else "" for value in line] for line in apart]
    return Chart(
        f"Clusters {a + 1} and {b + 1} are the closest pair",
        _heatmap(apart, texts, story.titles, _numbers(story.k), colorscale=_SEQUENTIAL),
        "Distances between centroids, after scaling.",
    )


def by_column(story: Story, column: str) -> Chart:
    """Boxes for a column of amounts or dates; a cross-table for any other."""
    prepared = story.clustering.prepared
    if prepared.table.kinds[column] == "text" or prepared.columns[column].is_category:
        crossed = columns.cross_table(story.clustering, column)
        counts = crossed.counts.to_numpy()
        texts = [[f"{value:,}" for value in line] for line in counts]
        shares = counts / counts.sum(axis=1, keepdims=True)
        return Chart(
            f"The clusters match {column} {crossed.verdict} (agreement {crossed.agreement:.2f})",
            _heatmap(
                shares, texts, story.titles, [*crossed.counts.columns], colorscale=_SEQUENTIAL
            ),
            "Counts of rows. Agreement (the adjusted Rand index) is 1 for the same groups, and "
            "near 0 for unrelated ones.",
        )
    marks = columns.quantiles(story.clustering, column)
    plain = NumberFeature(column, is_date=prepared.table.kinds[column] == "date")
    if np.isnan(marks).all():
        return Chart(f"{column} is blank in all the clustered rows", figure([], 120))
    parts = ("lowerfence", "q1", "median", "q3", "upperfence")
    traces = [
        {
            "type": "box",
            "y": [i],
            "orientation": "h",
            "marker": {"color": color(i)},
            "hoverinfo": "skip",
        }
        | {part: [value] for part, value in zip(parts, marks[i], strict=True)}
        for i in range(story.k)
    ]
    top = int(np.nanargmax(marks[:, 2]))
    layout = {
        "xaxis": axis_in_units(column, plain, marks[np.isfinite(marks)]),
        "yaxis": rows_axis(story.titles),
    }
    return Chart(
        f"{column} is highest in cluster {top + 1}, with a median of {plain.show(marks[top, 2])}",
        figure(traces, height_for(story.k), **layout),
        "A box holds the middle half of a cluster's rows; its whiskers hold 90%.",
    )


def pulls(story: Story, why: Why) -> Chart:
    strongest = sorted(why.pulls, key=lambda name: -abs(why.pulls[name]))[:8]
    names = [name for name in why.pulls if name in strongest]
    values = [why.pulls[name] for name in names]
    shades = [color(why.cluster if value >= 0 else why.runner_up) for value in values]
    sides = f"← toward {why.runner_up + 1}      toward {why.cluster + 1} →"
    return Chart(
        f"It is in “{story.names[why.cluster]}”, {number(why.distance)} from the centroid. Next is "
        f"“{story.names[why.runner_up]}”, at {number(why.next_distance)}. "
        f"{why.deciding} decides it most.",
        bars(
            names,
            [{"x": values, "marker": {"color": shades}}],
            xaxis=axis(sides, showticklabels=False),
        ),
    )


def changes(old: Pinned, new: Pinned, flows: Flows) -> Chart:
    stages = [[*old.names, "Left out"], [*new.names, "Left out"]]
    shades = [[*map(color, range(len(stage) - 1)), GRAY] for stage in stages]
    kept = percent(flows.share_kept).capitalize()
    return Chart(
        f"{kept} of rows stay together; {len(flows.moved):,} move",
        flow_figure(stages, shades, [flows.counts], height_for(max(flows.counts.shape)) + 60),
        f"Left, pinned: {old.about}. Right, now: {new.about}.",
    )
