"""The report: findings first, then charts, then method and notices."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from kmeans_core.explain import columns
from kmeans_core.explain.rows import rows_frame, typical_rows
from kmeans_core.explain.story import Card, Story
from kmeans_core.explain.view import make_view
from kmeans_core.export.html import render
from kmeans_core.figures import choosing, clusters, maps
from kmeans_core.figures.chart import Chart
from kmeans_core.notices import Notice, percent

_EXAMPLE_COLUMNS = 6


@dataclass(frozen=True)
class Contents:
    """What a report says about one kind of input; the rest is the same for all kinds."""

    headline: str
    cards: Sequence[Card]
    details: Sequence[Sequence[str]]  # further lines for each card
    charts: Sequence[Chart]
    examples: Sequence[pd.DataFrame]  # for each cluster, if rows were asked for
    settings: Sequence[tuple[str, str]]
    notices: Sequence[Notice]


def write_report(title: str, story: Story, contents: Contents) -> bytes:
    sweep = story.clustering.study.sweep
    method_charts = [choosing.elbow(sweep, story.k), choosing.silhouette_by_k(sweep, story.k)]
    return render(
        "report.html",
        title=title,
        story=story,
        contents=contents,
        sweep=sweep,
        method_charts=method_charts,
    )


def cluster_report(story: Story, include_rows: bool) -> bytes:
    clustering, prepared = story.clustering, story.clustering.prepared
    details = [
        [
            f"Rule of thumb: {rule}. It catches {percent(rule.catches)} of the cluster, and is "
            f"right {percent(rule.right)} of the time."
        ]
        if rule.conditions
        else []
        for rule in story.facts.rules
    ]
    total = columns.main_total(clustering)
    draw_map = maps.cluster_map if include_rows else maps.outline_map
    charts = [
        clusters.share_of_total(story, total) if total else clusters.sizes(story),
        clusters.profile(story),
        draw_map(story, make_view(prepared)),
        clusters.separation(story),
    ]
    examples = [
        rows_frame(prepared, typical_rows(clustering, cluster), _EXAMPLE_COLUMNS)
        for cluster in range(story.k * include_rows)
    ]
    # Some notices quote cells or point at rows.
    notices = [notice if include_rows else notice.without_rows() for notice in story.notices]
    contents = Contents(
        story.headline,
        story.cards_with_total(total),
        details,
        charts,
        examples,
        [*story.settings()],
        notices,
    )
    return write_report(f"Clusters in {prepared.table.name}", story, contents)
