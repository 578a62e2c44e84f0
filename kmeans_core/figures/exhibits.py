"""`Exhibits`: all that is shown of a result, on pages and in files. Each is computed once."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import pandas as pd

from kmeans_core.base.memo import Memo
from kmeans_core.choose.crossing import crossing
from kmeans_core.explain import columns, summary
from kmeans_core.explain.compare import Comparison, Side, compare
from kmeans_core.explain.summary import Card
from kmeans_core.figures import choosing, clusters, maps
from kmeans_core.figures.chart import Chart

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_Value = TypeVar("_Value")
_Options = ParamSpec("_Options")
_MOST_KEPT = 60


def _once(
    compute: Callable[Concatenate["Exhibits", _Options], _Value],
) -> Callable[Concatenate["Exhibits", _Options], _Value]:
    @wraps(compute)
    def remembered(self: "Exhibits", /, *parts: _Options.args, **named: _Options.kwargs) -> _Value:
        needs = compute, parts, tuple(named.items())
        return self.made.get(needs, lambda: compute(self, *parts, **named))

    return remembered


class Exhibits:
    def __init__(self, result: "Analysis") -> None:
        self.result = result
        self.made = Memo(_MOST_KEPT)

    @_once
    def headline(self) -> str:
        return self.result.describer.headline(self.result)

    @_once
    def assessment(self) -> str:
        return summary.assessment(self.result)

    @_once
    def cards(self) -> list[Card]:
        return summary.cards(self.result)

    @_once
    def stability(self) -> list[str]:
        return summary.stability_in_words(self.result)

    @_once
    def averages(self) -> pd.DataFrame:
        return summary.means_in_words(self.result, 60)

    @_once
    def rules(self) -> pd.DataFrame:
        return summary.rules_table(self.result)

    @_once
    def sizes(self) -> Chart:
        return clusters.sizes(self.result)

    @_once
    def share_of_total(self, column: str) -> Chart:
        return clusters.share_of_total(self.result, column)

    def shares(self) -> Chart:
        """The clusters' sizes, beside their share of the chosen total if there is one."""
        column = columns.total_column(self.result)
        return self.share_of_total(column) if column else self.sizes()

    @_once
    def map(
        self,
        axes: int = 2,
        features: tuple[str, ...] | None = None,
        *,
        legend: bool = False,
        marked: tuple[int, ...] = (),
    ) -> Chart:
        view = self.result.describer.view(self.result, features, axes)
        return maps.cluster_map(self.result, view, legend=legend, marked=marked)

    @_once
    def outline_map(self) -> Chart:
        return maps.outline_map(self.result, self.result.describer.view(self.result, None, 2))

    @_once
    def profile(self) -> Chart:
        return clusters.profile(self.result)

    @_once
    def separation(self) -> Chart:
        return clusters.separation(self.result)

    @_once
    def distances(self) -> Chart:
        return clusters.distances(self.result)

    @_once
    def by_column(self, column: str) -> Chart:
        return clusters.by_column(self.result, column)

    @_once
    def comparison(self, pinned: Side) -> tuple[Comparison, Chart]:
        found = compare(pinned, self.result)
        return found, clusters.changes(found)

    @_once
    def first_rows(self, grouped: bool) -> pd.DataFrame:
        """Of the export."""
        return self.result.labelled(grouped=grouped).preview(50)

    @_once
    def sql(self, table: str, dialect: str) -> str:
        return self.result.model.to_sql(table, dialect)

    @_once
    def gap_or_none(self) -> Chart | None:
        """None for too few rows, or where a learned scaling made the gap."""
        result, study = self.result, self.result.study
        found = crossing(study.points, result.members.labels, result.centroids, study.seed)
        return (
            choosing.gap_or_none(found) if found and not result.sweep.verdict.is_made_up else None
        )

    @_once
    def finer_split(self) -> str:
        return summary.finer_split(self.result)

    @_once
    def elbow(self) -> Chart:
        return choosing.elbow(self.result.sweep, self.result.k)

    @_once
    def silhouette_by_k(self) -> Chart:
        return choosing.silhouette_by_k(self.result.sweep, self.result.k)

    @_once
    def silhouette_plot(self) -> Chart:
        return choosing.silhouette_plot(self.result.silhouettes)

    @_once
    def splits(self) -> Chart:
        return choosing.splits(self.result.sweep, self.result.k)

    @_once
    def calinski_harabasz(self) -> Chart:
        return choosing.calinski_harabasz(self.result.sweep, self.result.k)

    @_once
    def gap(self) -> Chart:
        return choosing.gap(self.result.sweep, self.result.k)
