"""Signs that the data suits k-means badly."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import percent
from kmeans_core.features.encoder import comparable

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_ROWS = 1_500
_NEIGHBORS = 8
_FEWEST_FOR_A_PATTERN = 4
_ONLY_LEVEL = 0.85  # of the variance between clusters
_WEAK_SILHOUETTE = 0.25


def cautions(result: "Analysis") -> Iterator[Notice]:
    if levelled := differ_only_in_level(result):
        yield Notice(
            "level",
            "These clusters differ only in level: the highest is above the lowest on all "
            f"{levelled} features of one kind. To group rows by what stands out for them, "
            "compare by pattern.",
            summary="These clusters differ only in level: the highest is above the lowest "
            "throughout.",
        )
    if _cuts_across_shapes(result):
        yield Notice(
            "shapes",
            "The rows form separate shapes, and these clusters cut across them. k-means suits "
            "round groups, not rings or long bands. Try learned scaling, another k or other "
            "features.",
            summary="The rows form separate shapes, and these clusters cut across them.",
        )
    scored = result.silhouettes
    if scored.mean < _WEAK_SILHOUETTE:
        border = float(np.average(scored.values < 0.1, weights=scored.weights))
        yield Notice(
            "overlap",
            f"The clusters overlap: {percent(border)} of rows lie near a border. Do not rely "
            "on any one row's cluster.",
        )


def differ_only_in_level(result: "Analysis") -> int:
    """On how many like features the clusters are one above the other; 0 if they are not."""
    encoder = result.prepared.encoder
    family = {feature.column for feature in comparable(encoder.numbers)}
    if encoder.relative or len(family) < max(_FEWEST_FOR_A_PATTERN, 0.9 * len(encoder.features)):
        return 0
    lifts = np.array([trait.lift for trait in result.profile.traits if trait.column in family])
    level = lifts.mean(axis=0)
    explained = (level**2 @ result.sizes) / ((lifts**2).mean(axis=0) @ result.sizes or 1)
    ends = lifts[:, level.argmax()] > lifts[:, level.argmin()]
    return len(family) if explained > _ONLY_LEVEL and ends.all() else 0


def _cuts_across_shapes(result: "Analysis") -> bool:
    """Link each row to its nearest neighbors. Do the linked shapes and the clusters disagree?"""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    everything = result.study.points
    rows = np.random.default_rng(0).permutation(len(everything))[:_ROWS]
    points = everything.take(rows)
    if len(rows) < 100 or points.distinct(len(rows)) < 0.9 * len(rows):
        return False  # Repeated rows link only to each other.
    near = np.argpartition(points.costs(points.X), _NEIGHBORS, axis=1)[:, : _NEIGHBORS + 1]
    starts = np.arange(0, near.size + 1, _NEIGHBORS + 1)
    links = csr_array((np.ones(near.size), near.ravel(), starts), shape=(len(rows), len(rows)))
    shapes, shape_of = connected_components(links.multiply(links.T), directed=False)
    shared = np.zeros((shapes, result.k))
    np.add.at(shared, (shape_of, result.members.labels[rows]), 1)
    shared = shared[shared.sum(axis=1) >= 0.1 * len(rows)]
    # One cluster holds a good part, but not all, of a shape, along with much of another.
    part = shared / shared.sum(axis=1, keepdims=True)
    return bool(
        (((part > 0.12).sum(axis=0) > 1) & ((part > 0.12) & (part < 0.88)).any(axis=0)).any()
    )
