"""The report: findings first, then charts, then method and notices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import percent
from kmeans_core.explain import columns
from kmeans_core.explain.profile import FEW_ROWS
from kmeans_core.explain.rows import rows_frame, typical_rows
from kmeans_core.explain.rules import Rule
from kmeans_core.explain.story import Card, Story
from kmeans_core.explain.terms import TERMS
from kmeans_core.explain.view import make_view
from kmeans_core.export.html import render
from kmeans_core.figures import choosing, clusters, maps
from kmeans_core.figures.chart import Chart

_EXAMPLE_COLUMNS = 6
_WITHHELD = "Its figures are left out of this report, because they would show single rows."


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
        terms=TERMS,
        method_charts=method_charts,
    )


def cluster_report(story: Story, include_rows: bool) -> bytes:
    clustering, prepared = story.clustering, story.clustering.prepared
    total = columns.main_total(clustering)
    cards, details = story.cards_with_total(total), [*map(_rule_lines, story.facts.rules)]
    draw_map = maps.cluster_map if include_rows else maps.outline_map
    charts = [
        clusters.share_of_total(story, total) if total else clusters.sizes(story),
        draw_map(story, make_view(prepared)),
        clusters.profile(story),
        clusters.separation(story),
    ]
    examples, notices = [], [*story.notices]
    if include_rows:
        typical = (typical_rows(clustering, cluster) for cluster in range(story.k))
        examples = [rows_frame(prepared, rows, _EXAMPLE_COLUMNS) for rows in typical]
    else:
        notices = [notice.without_rows() for notice in notices]
        # The average of one or two rows would give those rows away.
        for tiny in np.flatnonzero(np.bincount(clustering.members) < FEW_ROWS):
            cards[tiny], details[tiny] = replace(cards[tiny], sentence=_WITHHELD), []
            charts = [clusters.sizes(story), clusters.separation(story)]
    contents = Contents(
        story.headline, cards, details, charts, examples, [*story.settings()], notices
    )
    return write_report(f"Clusters in {prepared.table.name}", story, contents)


def _rule_lines(rule: Rule) -> list[str]:
    text = (
        f"Rule of thumb: {rule}. It catches {percent(rule.catches)} of the cluster, and is "
        f"right {percent(rule.right)} of the time."
    )
    if not rule.conditions or min(rule.catches, rule.right) < 0.6:
        return ["No simple rule describes this cluster well."]
    return [text]
