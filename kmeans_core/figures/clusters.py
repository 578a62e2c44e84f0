"""Charts that explain clusters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from kmeans_core.base.arrays import Floats
from kmeans_core.base.palette import ACCENT, GRAY, color
from kmeans_core.base.wording import listing, number, percent
from kmeans_core.columns.amount import Amount
from kmeans_core.columns.date import Date
from kmeans_core.columns.survey import kind_of
from kmeans_core.columns.trait import Trait
from kmeans_core.explain import columns
from kmeans_core.explain.clusters import distances_between
from kmeans_core.explain.compare import Comparison
from kmeans_core.explain.rows import Why
from kmeans_core.explain.summary import trait_label, without_flagged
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

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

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


def sizes(result: "Analysis") -> Chart:
    shares, noun = result.sizes / result.sizes.sum(), result.describer.noun(result)
    series = {
        "x": result.sizes.tolist(),
        "text": [*map(percent, shares)],
        "marker": {"color": [*map(color, range(result.k))]},
    }
    least, most, word = percent(shares.min()), percent(shares.max()), result.describer.word
    span = f"Each {word} holds {most}"
    if least != most:
        span = f"{word.capitalize()}s hold from {least} to {most}"
    return Chart(f"{span} of the {noun.many}", bars(result.titles, [series]))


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


def share_of_total(result: "Analysis", column: str) -> Chart:
    rows, total = result.describer.noun(result).many, result.describer.total_label(result, column)
    of_rows = result.sizes / result.sizes.sum()
    of_total = columns.share_of_total(result, column)
    top = int(np.argmax(of_total - of_rows))
    title = (
        f"“{result.names[top]}”: {percent(of_rows[top])} of {rows}, "
        f"{percent(of_total[top])} of {total}"
    )
    return two_shares(
        title, result.titles, (f"Share of {rows}", of_rows), (f"Share of {total}", of_total)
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


def _shade(trait: Trait) -> Floats:
    """Its lift, but never against the printed figure: a median may lie on the other side."""
    agrees = trait.lift * (trait.typical - trait.overall) >= 0
    return np.where(agrees, trait.lift, 0)


def profile(result: "Analysis") -> Chart:
    everything = result.profile.traits
    traits = result.profile.leading(_MOST_FEATURES)
    lifts = np.array([[*_shade(trait), 0] for trait in traits])
    texts = [[trait.show(value) for value in (*trait.typical, trait.overall)] for trait in traits]
    labels = [trait_label(result, trait) for trait in traits]
    if any(trait.medians is not None for trait in traits):
        labels = [f"{trait_label(result, trait)}, {trait.measure}" for trait in traits]
    heads = [*_numbers(result.k), "All rows"]
    note = (
        "A column for each cluster, in the file's units; medians where a few large values would "
        "sway a mean. Orange lies above the whole table, and blue below it. "
    )
    note += without_flagged(result) and f"{without_flagged(result)} "
    note += " ".join(f"{title}." for title in result.titles[:8])
    if len(traits) < len(everything):
        note += f" These are the top {len(traits)} of {len(everything):,}."
    drawing = _heatmap(lifts, texts, labels, heads, colorscale=_DIVERGING, zmin=-1.5, zmax=1.5)
    return Chart("How each cluster differs from the whole table", drawing, note)


def separation(result: "Analysis") -> Chart:
    ranked = [*result.profile.separation.items()][:_MOST_FEATURES]
    prepared, shares = result.prepared, [share for _, share in ranked]
    names = [prepared.title(prepared.encoder.by_column[column]) for column, _ in ranked]
    series = {"x": shares, "text": [*map(percent, shares)], "marker": {"color": ACCENT}}
    note = "The share of each feature's variance that lies between clusters, not within them."
    return Chart(f"{names[0]} separates the clusters best", bars(names, [series]), note)


def distances(result: "Analysis") -> Chart:
    apart = distances_between(result.study, result.centroids)
    a, b = np.unravel_index(np.where(np.eye(result.k), np.inf, apart).argmin(), apart.shape)
    texts = [[number(value) if value else "" for value in line] for line in apart]
    return Chart(
        f"Clusters {a + 1} and {b + 1} are the closest pair",
        _heatmap(apart, texts, result.titles, _numbers(result.k), colorscale=_SEQUENTIAL),
        "Distances between centroids, after scaling.",
    )


def by_column(result: "Analysis", column: str) -> Chart:
    """Boxes for a column of amounts or dates; a cross-table for any other."""
    prepared = result.prepared
    label, about = prepared.label(column), prepared.columns[column]
    if kind_of(about).IS_GROUPING:
        crossed = columns.cross_table(result, column)
        counts = crossed.counts.to_numpy()
        texts = [[f"{value:,}" for value in line] for line in counts]
        shares = counts / counts.sum(axis=1, keepdims=True)
        return Chart(
            f"The clusters match {label} {crossed.verdict} (agreement {crossed.agreement:z.2f})",
            _heatmap(
                shares, texts, result.titles, [*crossed.counts.columns], colorscale=_SEQUENTIAL
            ),
            "Counts of rows. Agreement (the adjusted Rand index) is 1 for the same groups, and "
            "near 0 for unrelated ones.",
        )
    marks = columns.quantiles(result, column)
    plain = Amount(column=column, unit=about.unit)
    if prepared.table.kinds[column] == "date":
        plain = Date(column=column, type="date")
    if np.isnan(marks).all():
        return Chart(f"{label} is blank in all the clustered rows", figure([], 120))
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
        for i in range(result.k)
    ]
    top = int(np.nanargmax(marks[:, 2]))
    layout = {
        "xaxis": axis_in_units(label, plain, marks[np.isfinite(marks)]),
        "yaxis": rows_axis(result.titles),
    }
    title = f"{label} is highest in cluster {top + 1}, with a median of {plain.show(marks[top, 2])}"
    if (marks[:, 2] == marks[top, 2]).sum() > 1:
        tied = listing(np.flatnonzero(marks[:, 2] == marks[top, 2]) + 1)
        title = f"{label} has its highest median, {plain.show(marks[top, 2])}, in clusters {tied}"
    return Chart(
        title,
        figure(traces, height_for(result.k), **layout),
        "A box holds the middle half of a cluster's rows; its whiskers hold 90%.",
    )


def pulls(result: "Analysis", why: Why) -> Chart:
    strongest = sorted(why.pulls, key=lambda name: -abs(why.pulls[name]))[:8]
    names = [name for name in why.pulls if name in strongest]
    values = [why.pulls[name] for name in names]
    shades = [color(why.cluster if value >= 0 else why.runner_up) for value in values]
    sides = f"← toward {why.runner_up + 1}      toward {why.cluster + 1} →"
    return Chart(
        f"It is in “{result.names[why.cluster]}”, {number(why.distance)} from the centroid. "
        f"Next is “{result.names[why.runner_up]}”, at {number(why.next_distance)}. "
        f"{why.deciding} decides it most.",
        bars(
            names,
            [{"x": values, "marker": {"color": shades}}],
            xaxis=axis(sides, showticklabels=False),
        ),
    )


def changes(comparison: Comparison) -> Chart:
    old, new, counts = comparison.old, comparison.new, comparison.counts
    stages = [[*old.titles, "Left out"], [*new.titles, "Left out"]]
    shades = [[*map(color, range(len(stage) - 1)), GRAY] for stage in stages]
    kept, moved = percent(comparison.share_kept).capitalize(), len(comparison.moved)
    one_sided = int(counts[-1].sum() + counts[:, -1].sum())
    return Chart(
        f"{kept} stay together; {moved:,} of {comparison.noun.counted(len(comparison.lines))} "
        f"{'moves' if moved == 1 else 'move'}"
        + (f", {one_sided:,} of them to or from “Left out”" if one_sided else ""),
        flow_figure(
            stages, shades, [counts], height_for(max(counts.shape)) + 60, comparison.noun.many
        ),
        f"Left, pinned: {old.about}. Right, now: {new.about}.",
    )
