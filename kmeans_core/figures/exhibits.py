"""`Exhibits`: all that is shown of a result, on pages and in files. Each is computed once."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

import pandas as pd

from kmeans_core.base.memo import Memo
from kmeans_core.choose.crossing import crossing
from kmeans_core.explain import summary
from kmeans_core.explain.compare import Comparison, Side, compare
from kmeans_core.explain.map_views import Way, map_view, usual_view, ways_for
from kmeans_core.explain.outcome import Outcome, outcome_column, outcome_of
from kmeans_core.explain.overview import Line, Ranked, lines_of, ranked_columns
from kmeans_core.explain.series import Curves, Series, curves_of, find_series
from kmeans_core.explain.summary import Card
from kmeans_core.figures import choosing, clusters, columns, maps
from kmeans_core.figures.chart import Chart
from kmeans_core.figures.scene import Drawing, drawing_of

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_Value = TypeVar("_Value")
_Options = ParamSpec("_Options")
_MOST_KEPT = 60
_VALUES_SHOWN = 3  # of a category, in the Profile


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
    def rules(self) -> pd.DataFrame:
        return summary.rules_table(self.result)

    @_once
    def sizes(self) -> Chart:
        return clusters.sizes(self.result)

    @_once
    def outcome(self) -> Outcome | None:
        column = outcome_column(self.result)
        return outcome_of(self.result, column) if column else None

    @_once
    def outcome_chart(self) -> Chart | None:
        found = self.outcome()
        return columns.outcome_chart(self.result, found) if found else None

    def ranked_columns(self) -> list[Ranked]:
        return self.result.remembered("ranked columns", lambda: ranked_columns(self.result))

    @_once
    def profile(self, start: int, stop: int) -> list[tuple[Ranked, list[Line]]]:
        """Some of the ranked columns, each with its figures."""
        chosen = self.ranked_columns()[start:stop]
        return [(each, lines_of(self.result, each, _VALUES_SHOWN)) for each in chosen]

    @_once
    def series(self) -> list[Series]:
        return find_series(self.result.prepared)

    @_once
    def curves(self, series: Series) -> Curves:
        return curves_of(self.result, series)

    @_once
    def curves_chart(
        self,
        series: Series,
    ) -> Chart:
        return columns.curves_chart(self.result, self.curves(series))

    @_once
    def ways(self) -> list[Way]:
        return ways_for(self.result)

    def picture(self, *, with_rows: bool = True) -> Chart:
        """The one that shows these clusters best, apart from any outcome."""
        if self.ways()[0] == "curves":
            return self.curves_chart(self.series()[0])
        return self.map(legend=True) if with_rows else self.outline_map()

    @_once
    def map(self, *, legend: bool = False) -> Chart:
        return maps.cluster_map(self.result, usual_view(self.result), legend=legend)

    @_once
    def outline_map(self) -> Chart:
        return maps.outline_map(self.result, usual_view(self.result))

    def drawing(self, way: Way, axes: tuple[str, ...], color_by: str | None) -> Drawing:
        """For the Map page. These are large, so only the last few are kept, over all results."""
        return self.result.prepared.memo.get(
            (self, way, axes, color_by),
            lambda: drawing_of(self.result, map_view(self.result, way, axes), color_by),
        )

    @_once
    def distances(self) -> Chart:
        return clusters.distances(self.result)

    @_once
    def comparison(self, pinned: Side) -> tuple[Comparison, Chart]:
        found = compare(pinned, self.result)
        return found, clusters.changes(found)

    @_once
    def first_rows(self, grouped: bool) -> pd.DataFrame:
        """Of the export."""
        return self.result.labelled(grouped=grouped).preview(50)

    @_once
    def sql(self, table: str, dialect: str, names: bool, is_filtered: bool) -> str:
        model = self.result.model if is_filtered else self.result.model.without_filters()
        return model.to_sql(table, dialect, names=names)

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
