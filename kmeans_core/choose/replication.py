"""Whether what a learned scaling finds in some rows is there in others."""

from itertools import permutations

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.choose.agreement import agreement
from kmeans_core.choose.dips import dips
from kmeans_core.choose.evidence import DEEP, LIKELY_Z
from kmeans_core.choose.verdict import Kind
from kmeans_core.engine.learned_scaling import learn_scaling
from kmeans_core.engine.points import as_points
from kmeans_core.engine.sampling import blurred
from kmeans_core.engine.search import ROUGH, improve
from kmeans_core.engine.starts import plus_plus

_ROWS = 4_000
_FEWEST_ROWS = 12
_AGREE = 0.45


def borne_out(X: Floats, stretches: Floats, k: int, seed: int) -> Kind:
    """Each half of the rows learns a scaling and k clusters, and is judged on the other half.

    The columns that a scaling mixes come first in X, with `stretches` for their weights.
    """
    if len(X) < max(_FEWEST_ROWS, 2 * k):
        return "none"
    rng, mixed = np.random.default_rng([seed, 4]), len(stretches)
    X = X[rng.permutation(len(X))[:_ROWS]]
    labelings, z, depth, spread = [], [], [], blurred(X, rng)
    for own, other in permutations([slice(0, None, 2), slice(1, None, 2)]):
        mixing = learn_scaling(X[own, :mixed] / stretches, k, seed).weighted(stretches)
        seen, blurry = (np.hstack([Y[:, :mixed] @ mixing, Y[:, mixed:]]) for Y in (X, spread))
        half = as_points(seen[own])
        start = plus_plus(half, half.distinct(k), rng)
        labels = as_points(seen).nearest(improve(half, start, ROUGH, rng, 4).centroids).labels
        labelings.append(labels)
        if len(np.unique(labels[other])) > 1:
            gaps = dips(blurry[other], labels[other], np.ones(len(labels[other])))
            z.append(gaps.z.max())
            depth.append(gaps.depth.max())
    if agreement(*labelings) < _AGREE:
        return "none"
    return "groups" if z and sum(z) / 2**0.5 >= LIKELY_Z and min(depth) >= DEEP else "segments"
