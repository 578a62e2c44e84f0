"""Where the features meet the engine: a prepared table's rows into clusters."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.choose.replication import borne_out
from kmeans_core.choose.sweep import Study
from kmeans_core.engine.ladder import largest_first
from kmeans_core.engine.points import Nearest, Points, as_centroids, as_points
from kmeans_core.features.prepared import Prepared
from kmeans_core.recipe import Recipe


def per_row(values: NDArray[Any], where: Mask, missing: float) -> NDArray[Any]:
    """`values` at the places that `where` marks, and `missing` elsewhere."""
    if len(values) == len(where):
        return values
    out = np.full(len(where), missing, values.dtype)
    out[where] = values
    return out


def study_of(prepared: Prepared) -> Study:
    recipe = prepared.recipe
    points = as_points(prepared.X, recipe.metric)
    if not prepared.encoder.mixing:
        return Study(points, recipe.seed)
    return Study(
        points,
        recipe.seed,
        lambda k: borne_out(prepared.unmixed, prepared.stretches, k, recipe.seed),
    )


def all_points(prepared: Prepared, study: Study) -> Points:
    """The study's points, and the flagged rows too."""
    if len(prepared.X) == len(prepared.encoded.X):
        return study.points
    return as_points(prepared.encoded.X, prepared.recipe.metric)


def find(prepared: Prepared, study: Study, recipe: Recipe) -> tuple[Floats, Nearest]:
    """The centroids, largest cluster first, and each row's nearest."""
    points = all_points(prepared, study)
    if recipe.centroids is not None:
        centroids = as_centroids(recipe.centroids, points)
        if recipe.k not in (None, len(centroids)):
            raise InputError(f"k is {recipe.k}, but the recipe holds {len(centroids)} centroids.")
    else:
        centroids = study.fit(recipe.k or study.sweep.best_k).centroids
    nearest = points.nearest(centroids)
    ordered, _ = largest_first(points, centroids, nearest.labels)
    if ordered is not centroids:
        nearest = points.nearest(ordered)
    sizes = np.bincount(nearest.labels[prepared.unflagged], minlength=len(ordered))
    if len(ordered) < 2 or not sizes.all():
        raise InputError("These centroids leave a cluster with no rows. Try another start.")
    return ordered, nearest


def distances_between(study: Study, centroids: Floats) -> Floats:
    """(k, k), in scaled units."""
    points = replace(study.points, X=centroids, weights=np.ones(len(centroids)))
    return points.distance(points.costs(centroids))
