"""The evidence for each k, and how it is weighed. docs/method.md explains the choices."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kmeans_core.choose.dips import dips
from kmeans_core.engine.lloyd import Fit
from kmeans_core.engine.points import Points
from kmeans_core.engine.sampling import blurred, within_clusters

_DIP_ROWS = 4_000
_DIP_ROWS_PER_CLUSTER = 150
LIKELY_Z = 1.7
_CERTAIN_Z = 2.5
_LEAST_DEPTH = 0.15
DEEP = 0.42
_FULL_BEND = 2.5  # sharper bends earn no more, or coarse levels would always beat fine ones

# What a k earns or loses. Each has a test that fails without it.
GAPS, SURE_GAPS, GAPS_ALONE = 0.9, 1.4, 0.5
ONLY_MORE_AND_LESS = 0.2  # halving a continuum
TOO_MANY = 0.03  # for each segment past PRESENTABLE
PRESENTABLE = 6
LOPSIDED = 1.5  # a cluster too small or too large to present
PEELS = 5  # a few rows are taken off the rest


@dataclass(frozen=True)
class Split:
    """The shape of one fit."""

    groups: int  # clusters, less any that hold only a few stray rows
    z: float  # of the weakest dip between two of them
    depth: float  # of the shallowest dip
    parted: float  # the share of clusters that have a likely dip toward every other
    smallest_rows: int
    smallest_share: float
    largest_share: float
    peels: bool  # it only takes a few rows off the rest

    @property
    def clear(self) -> bool:
        """Every pair of clusters has a gap between them."""
        return self.parted == 1 and not self.peels

    @property
    def deep(self) -> bool:
        """Every gap is a real valley. A cloud with denser ends has only a shallow one."""
        return self.clear and self.depth >= DEEP

    @property
    def certain(self) -> bool:
        return self.deep and self.z >= _CERTAIN_Z

    @property
    def balanced(self) -> bool:
        return self.smallest_rows > 3 and self.smallest_share >= 0.01 and self.largest_share <= 0.8


def describe_splits(points: Points, fits: Mapping[int, Fit], seed: int) -> dict[int, Split]:
    rng = np.random.default_rng(seed)
    labelings = [fit.labels for fit in fits.values()]
    rows, stands_for = within_clusters(labelings, _DIP_ROWS, _DIP_ROWS_PER_CLUSTER, rng)
    X, weights = blurred(points.X[rows], rng), points.weights[rows] * stands_for
    few = max(1, min(3, len(points) // 8))
    splits = {}
    for k, fit in fits.items():
        counts = np.bincount(fit.labels, minlength=k)
        shares = np.bincount(fit.labels, points.weights, k) / points.weights.sum()
        real = counts > few
        z = depth = parted = 0.0
        if real.sum() > 1 and counts[~real].sum() <= len(points) // 50:
            kept = real[fit.labels[rows]]
            found = dips(X[kept], fit.labels[rows][kept], weights[kept])
            z, depth = float(found.z.min()), float(found.depth.min())
            touching = found.pairs[(found.z < LIKELY_Z) | (found.depth < _LEAST_DEPTH)]
            parted = 1 - len(np.unique(touching)) / int(real.sum())
        peels = len(points) - counts.max() <= few or shares.max() > 0.995
        splits[k] = Split(
            int(real.sum()),
            z,
            depth,
            parted,
            int(counts.min()),
            shares.min(),
            shares.max(),
            bool(peels),
        )
    return splits


def clear_levels(splits: Mapping[int, Split]) -> list[int]:
    """The ks at which the clusters are separate groups, from coarse to fine."""
    levels: list[int] = []
    for k, split in sorted(splits.items()):
        if split.clear and (not levels or split.groups > splits[levels[-1]].groups):
            levels.append(k)
    return levels


def weigh(
    splits: Mapping[int, Split],
    bends: Mapping[int, float],
    indexes: list[Mapping[int, float]],
) -> dict[int, float]:
    """The support for each k. `indexes` are scores where higher is better."""
    finest = clear_levels(splits)[-1:]
    supports = {}
    for k, split in splits.items():
        support = float(np.clip(np.log(max(bends.get(k, 1), 1e-9)) / np.log(_FULL_BEND), -0.3, 1))
        rating = np.mean([max(index[k], 0) / max(*index.values(), 1e-12) for index in indexes])
        if k in finest:
            alone = support < 0 and rating < 0.85  # gaps that no other measure backs up
            support += GAPS_ALONE if alone else SURE_GAPS if split.z >= 3 else GAPS
        if not split.clear:
            support -= ONLY_MORE_AND_LESS * (k == 2) + LOPSIDED * (not split.balanced)
            support -= TOO_MANY * max(k - PRESENTABLE, 0)
        supports[k] = support + float(rating) - PEELS * split.peels
    return supports
