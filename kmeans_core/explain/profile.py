"""Each cluster's values, feature by feature, beside the whole table's."""

from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.vocabulary import words
from kmeans_core.columns.feature import Feature
from kmeans_core.columns.trait import Groups, Trait
from kmeans_core.features.prepared import Prepared

_SLICE_CELLS = 2_000_000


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
        strengths = {trait: trait.feature.strength(trait, cluster) for trait in self.traits}
        best: dict[str, Trait] = {}
        for trait in sorted(self.traits, key=strengths.__getitem__, reverse=True):
            if strengths[trait] >= least:
                best.setdefault(trait.column, trait)
        first = {_stem(trait): trait for trait in reversed(best.values())}
        return sorted(best.values(), key=lambda trait: first[_stem(trait)] is not trait)


def _stem(trait: Trait) -> str:
    return (words(trait.column) or [""])[0]


def profile(prepared: Prepared, members: Groups) -> Profile:
    gaps, variance = _gaps_and_variance(prepared.unmixed, members)
    lift = gaps / np.sqrt(np.where(variance > 0, variance, 1))[:, None]
    between = gaps**2 @ np.bincount(members.labels, minlength=members.k) / len(members.labels)
    blocks = [*prepared.encoder.blocks()]

    def describe(block: tuple[Feature, slice]) -> list[Trait]:
        feature, columns = block
        values = prepared.reader.values(feature)[prepared.shaping]
        return feature.traits(values, members, lift[columns])

    separation = {f.column: float(between[c].sum() / (variance[c].sum() or 1)) for f, c in blocks}
    return Profile(
        tuple(
            trait for traits in parallel_map(describe, blocks, len(prepared.X)) for trait in traits
        ),
        dict(sorted(separation.items(), key=lambda item: -item[1])),
    )


def _gaps_and_variance(X: Floats, members: Groups) -> tuple[Floats, Floats]:
    """(columns, k): each cluster's mean less the overall one; and each column's variance."""
    from scipy.sparse import csc_array

    mean, sums, squares = X.mean(axis=0), np.zeros((members.k, X.shape[1])), np.zeros(X.shape[1])
    step = 1 + _SLICE_CELLS // X.shape[1]
    for start in range(0, len(X), step):
        gaps, labels = X[start : start + step] - mean, members.labels[start : start + step]
        ones = np.ones(len(gaps)), labels, np.arange(len(gaps) + 1)
        sums += csc_array(ones, shape=(members.k, len(gaps))) @ gaps
        squares += np.einsum("ij,ij->j", gaps, gaps)
    return sums.T / np.bincount(members.labels, minlength=members.k), squares / len(X)
