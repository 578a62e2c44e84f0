"""`Trait`: one thing that can be said about a feature in each cluster."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Floats, Ints, cross_table
from kmeans_core.base.wording import percent

if TYPE_CHECKING:
    from kmeans_core.columns.feature import Feature

FEW_ROWS = 3  # A figure about fewer rows than this is about those rows, not about a group.


@dataclass(frozen=True, eq=False)
class Groups:
    """Some rows, each in one of k clusters. Blanks are skipped throughout."""

    labels: Ints
    k: int

    def means(self, values: Floats) -> Floats:
        """NaN for a cluster with only blanks."""
        labels = self.labels
        if not (known := ~np.isnan(values)).all():
            values, labels = values[known], labels[known]
        with np.errstate(invalid="ignore"):
            sums = np.bincount(labels, values, self.k)
            return np.asarray(sums / np.bincount(labels, minlength=self.k))

    def split(self, values: Floats) -> list[Floats]:
        known = ~np.isnan(values)
        values, labels = values[known], self.labels[known].astype(np.int16)
        ends = np.bincount(labels, minlength=self.k).cumsum()
        return np.split(values[np.argsort(labels, kind="stable")], ends[:-1])

    def medians(self, values: Floats) -> Floats:
        return np.array([np.median(part) if len(part) else np.nan for part in self.split(values)])

    def counts(self, codes: Ints, size: int) -> Ints:
        """(k, size): how many rows of each cluster have each code. Negative codes are blank."""
        known = codes >= 0
        return cross_table(self.labels[known], codes[known], (self.k, size))


@dataclass(frozen=True, eq=False)
class Trait:
    """A number, or one value of a category, across the clusters. Arrays have shape (k,)."""

    feature: "Feature"
    column: str
    means: Floats  # in the file's units, or shares
    overall_mean: float
    lift: Floats  # standard deviations from the overall mean, on the scale that was clustered
    measure: str = "average"  # what `typical` holds; or "median", or "share"
    medians: Floats | None = None
    overall_median: float = np.nan
    value: str | None = None  # which value of a category
    sides: Floats | None = None  # (2, k + 1): shares of low and of high answers, overall last
    words: tuple[str, ...] = ()  # for each cluster, where a figure alone would not name it

    @property
    def typical(self) -> Floats:
        return self.means if self.medians is None else self.medians

    @property
    def overall(self) -> float:
        return self.overall_mean if self.medians is None else self.overall_median

    def show(self, value: float) -> str:
        if self.measure == "share":
            return percent(value)
        return self.feature.show(value)

    def direction(self, cluster: int, above: str, below: str, graded: bool) -> str:
        """high or low; if `graded`, highest or lowest where that is so."""
        side = 1 if self.lift[cluster] > 0 else -1
        word = above if side > 0 else below
        if graded and side * self.typical[cluster] >= np.nanmax(side * self.typical):
            return f"{word.removesuffix('e').replace('early', 'earli')}est"
        return word


@dataclass(frozen=True, eq=False)
class Difference:
    """One way in which a cluster stands out: its own figure beside the whole table's."""

    column: str
    label: str
    figures: Floats  # of every cluster
    own: float
    overall: float
    is_mean: bool  # so that the overall figure follows from the clusters'
    show: Callable[[float], str]
    low: float  # the ends of a scale that holds them all
    high: float
    lift: float  # standard deviations from the whole table, on the scale that was clustered

    @property
    def own_text(self) -> str:
        return self.show(self.own)

    @property
    def overall_text(self) -> str:
        return self.show(self.overall)

    def along(self, value: float) -> float:
        """From 0 to 1."""
        return float(np.clip((value - self.low) / (self.high - self.low or 1), 0, 1))


def difference(
    label: str,
    figures: Floats,
    overall: float,
    cluster: int,
    trait: Trait,
    show: Callable[[float], str],
) -> Difference:
    """On a scale from zero, where the figures have one that they stay on one side of."""
    low, high = min(np.nanmin(figures), overall), max(np.nanmax(figures), overall)
    if show is percent:
        low, high = 0, 1
    elif low < 0 or high - low < 0.1 * high:
        low -= 0.15 * (high - low)
    else:
        low = 0
    own = float(figures[cluster])
    lift = float(np.copysign(trait.lift[cluster], own - overall))
    is_mean = figures is not trait.medians and trait.feature.AVERAGES_PLAINLY
    return Difference(
        trait.column, label, figures, own, overall, is_mean, show, float(low), float(high), lift
    )
