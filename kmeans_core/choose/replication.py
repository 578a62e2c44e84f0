"""Whether what a learned scaling finds in some rows is there in others."""

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.choose.dips import dips
from kmeans_core.choose.evidence import DEEP, LIKELY_Z
from kmeans_core.choose.verdict import Kind
from kmeans_core.engine.learned_scaling import learn_scaling
from kmeans_core.engine.sampling import blurred

_ROWS = 4_000
_FEWEST_ROWS = 12
_AGREE = 0.45


def borne_out(X: Floats, k: int, seed: int) -> Kind:
    """Each half of the standardized rows learns a scaling, and is judged on the other half."""
    if len(X) < _FEWEST_ROWS:
        return "none"
    rng = np.random.default_rng([seed, 4])
    X = X[rng.permutation(len(X))[:_ROWS]]
    halves = X[::2], X[1::2]
    found = [learn_scaling(half, k, seed) for half in halves]
    if agreement(*(each.labels(X) for each in found)) < _AGREE:
        return "none"
    z, depth = [], []
    for learned, other in zip(found, halves[::-1], strict=True):
        if len(np.unique(labels := learned.labels(other))) > 1:
            gaps = dips(blurred(other, rng) @ learned.mixing, labels, np.ones(len(other)))
            z.append(gaps.z.max())
            depth.append(gaps.depth.max())
    return "groups" if z and sum(z) / 2**0.5 >= LIKELY_Z and min(depth) >= DEEP else "segments"


def agreement(a: Ints, b: Ints) -> float:
    """The adjusted Rand index: 1 for the same groups, about 0 for unrelated ones."""
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(a, b))
