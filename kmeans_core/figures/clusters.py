"""Charts that explain clusters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.palette import ACCENT, GRAY, color
from kmeans_core.base.wording import number, numbered, percent, sentence_case
from kmeans_core.explain.clusters import distances_between
from kmeans_core.explain.compare import Comparison
from kmeans_core.explain.rows import Why
from kmeans_core.figures.chart import (
    Chart,
    axis,
    bars,
    heatmap,
    height_for,
    safe,
)
from kmeans_core.figures.choosing import flow_figure

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis
    from kmeans_core.saved.movers import Movers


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


def shift(names: Sequence[str], before: Floats, now: Floats) -> Chart:
    most = int(np.abs(now - before).argmax())
    title = "The new rows fall into the clusters much as the original ones did"
    if abs(now[most] - before[most]) >= 0.03:
        title = (
            f"“{names[most]}” changed most, from {percent(before[most])} to {percent(now[most])} "
            "of rows"
        )
    return two_shares(title, names, ("Original table", before), ("New rows", now))


def distances(result: "Analysis") -> Chart:
    apart = distances_between(result.study, result.centroids)
    a, b = np.unravel_index(np.where(np.eye(result.k), np.inf, apart).argmin(), apart.shape)
    texts = [[number(value) if value else "" for value in line] for line in apart]
    return Chart(
        f"Clusters {a + 1} and {b + 1} are the closest pair",
        heatmap(apart, texts, result.titles, _numbers(result.k)),
        "Distances between centroids, after scaling.",
    )


def pulls(result: "Analysis", why: Why) -> Chart:
    strongest = sorted(why.pulls, key=lambda name: -abs(why.pulls[name]))[:8]
    names = [name for name in why.pulls if name in strongest]
    values = [why.pulls[name] for name in names]
    shades = [color(why.cluster if value >= 0 else why.runner_up) for value in values]
    sides = f"← toward {why.runner_up + 1}      toward {why.cluster + 1} →"
    return Chart(
        f"{why.in_words(result.names)} {sentence_case(why.deciding)} decides it most.",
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


def moves(found: "Movers") -> Chart:
    titles, moved, counts = numbered(found.new.names), len(found.moved), found.counts
    shades, noun = [*map(color, range(len(titles)))], found.noun
    title = f"Of {noun.counted(len(found.rows))} with a cluster in both tables, none changed it"
    if moved:
        a, b = np.unravel_index((counts * ~np.eye(len(titles), dtype=bool)).argmax(), counts.shape)
        title = (
            f"Of {noun.counted(len(found.rows))} with a cluster in both tables, {moved:,} changed "
            f"it; {counts[a, b]:,} went from “{found.new.names[a]}” to “{found.new.names[b]}”"
        )
    note = f"Left, before; right, now. Matched by “{found.column}”."
    if found.only_old or found.only_new:
        note += (
            f" Not compared: {found.only_old:,} of the earlier {noun.many} and {found.only_new:,} "
            "of the new, whose ID is missing from one table, repeated, or has no cluster there."
        )
    height = height_for(len(titles)) + 60
    return Chart(
        title,
        flow_figure([titles, _numbers(len(titles))], [shades] * 2, [counts], height, noun.many),
        note,
    )
