"""Each cluster's values, feature by feature, beside the whole table's."""

from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.parallel import each
from kmeans_core.base.wording import percent
from kmeans_core.clustering import Clustering
from kmeans_core.features.category import CategoryFeature
from kmeans_core.features.encoder import Feature
from kmeans_core.features.number import NumberFeature
from kmeans_core.tables.names import words

FEW_ROWS = 3  # A figure about fewer rows than this is about those rows, not about a group.


@dataclass(frozen=True, eq=False)
class Trait:
    """One number, or one value of a category, across the clusters. Arrays have shape (k,)."""

    feature: Feature
    value: str | None  # which value of a category
    means: Floats  # in the file's units, blanks skipped; for a category, shares
    typical: Floats  # the medians of a skewed column, otherwise the means
    overall: float  # the same, for all rows
    overall_mean: float
    lift: Floats  # standard deviations from the overall mean, on the scale that was clustered

    @property
    def label(self) -> str:
        return self.feature.column + (f": {self.value}" if self.value is not None else "")

    @property
    def uses_median(self) -> bool:
        return self.typical is not self.means

    @property
    def measure(self) -> str:
        """What `typical` holds."""
        if self.value is not None:
            return "share"
        return "median" if self.uses_median else "average"

    def show(self, value: float) -> str:
        return (
            self.feature.show(value) if isinstance(self.feature, NumberFeature) else percent(value)
        )


@dataclass(frozen=True, eq=False)
class Profile:
    traits: tuple[Trait, ...]
    separation: dict[str, float]  # each feature's share of variance between clusters, best first

    def leading(self, most: int) -> list[Trait]:
        """The traits of the features that separate the clusters best."""
        rank = {column: place for place, column in enumerate(self.separation)}
        return sorted(self.traits, key=lambda trait: rank[trait.feature.column])[:most]

    def distinctive(self, cluster: int, least: float) -> list[Trait]:
        """Traits that stand out by `least`, the most striking first.

        Of features whose names start alike (CASH and CASH_COUNT), others come before the second.
        """

        def strength(trait: Trait) -> float:
            lift = float(trait.lift[cluster])
            if trait.value is None:
                return abs(lift)
            return lift if trait.means[cluster] > 0.5 else 0.0  # A category must hold for most.

        best: dict[str, Trait] = {}
        for trait in sorted(self.traits, key=strength, reverse=True):
            if strength(trait) >= least:
                best.setdefault(trait.feature.column, trait)
        first = {_stem(trait): trait for trait in reversed(best.values())}
        return sorted(best.values(), key=lambda trait: first[_stem(trait)] is not trait)


def _stem(trait: Trait) -> str:
    return (words(trait.feature.column) or [""])[0]


def cluster_means(values: Floats, labels: Ints, k: int) -> Floats:
    """Blanks are skipped; a cluster with only blanks gets NaN."""
    if not (known := ~np.isnan(values)).all():
        values, labels = values[known], labels[known]
    with np.errstate(invalid="ignore"):
        return np.asarray(np.bincount(labels, values, k) / np.bincount(labels, minlength=k))


def by_cluster(values: Floats, labels: Ints, k: int) -> list[Floats]:
    """The values of each cluster, without blanks."""
    known = ~np.isnan(values)
    values, labels = values[known], labels[known].astype(np.int16)
    ends = np.bincount(labels, minlength=k).cumsum()
    return np.split(values[np.argsort(labels, kind="stable")], ends[:-1])


def profile(clustering: Clustering) -> Profile:
    prepared, labels, k = clustering.prepared, clustering.members, clustering.k
    shares = np.bincount(labels, minlength=k) / len(labels)

    def describe(block: tuple[Feature, slice]) -> tuple[list[Trait], float]:
        feature, columns = block
        X = np.ascontiguousarray(prepared.X[:, columns].T)
        gaps = np.array([cluster_means(line, labels, k) - line.mean() for line in X])
        variance = X.var(axis=1)
        lift = np.nan_to_num(gaps) / np.sqrt(np.where(variance > 0, variance, 1))[:, None]
        explained = float((np.nan_to_num(gaps) ** 2 @ shares).sum() / (variance.sum() or 1))
        values = np.asarray(feature.read(prepared.table)[prepared.shaping], dtype=np.float64)
        if isinstance(feature, CategoryFeature):
            traits = []
            for place, label in enumerate(feature.labels):
                if (values == place).sum() < FEW_ROWS:
                    continue
                means = cluster_means((values == place).astype(float), labels, k)
                overall = float(np.mean(values == place))
                traits.append(Trait(feature, label, means, means, overall, overall, lift[place]))
            return traits, explained
        means = typical = cluster_means(values, labels, k)
        if skewed := feature.skewed or bool(feature.log_scale):
            groups = by_cluster(values, labels, k)
            typical = np.array([np.median(group) if len(group) else np.nan for group in groups])
        overall = float((np.nanmedian if skewed else np.nanmean)(values))
        return [
            Trait(feature, None, means, typical, overall, float(np.nanmean(values)), lift[0])
        ], explained

    described = each(describe, [*prepared.encoder.blocks()], len(labels))
    features = zip(prepared.encoder.features, described, strict=True)
    separation = {feature.column: share for feature, (_, share) in features}
    return Profile(
        tuple(trait for traits, _ in described for trait in traits),
        dict(sorted(separation.items(), key=lambda item: -item[1])),
    )
