"""The rows along the line between the two closest clusters: a gap, or its absence, to look at."""

from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.points import Points
from kmeans_core.engine.sampling import blurred, within_clusters

_ROWS = 20_000
_ROWS_PER_CLUSTER = 2_000
_FEWEST_ROWS = 20


@dataclass(frozen=True, eq=False)
class Crossing:
    """Places run from the first cluster's middle, at 0, to the second's, at 1."""

    pair: tuple[int, int]
    places: Floats  # the middles of the bins
    rows: Floats  # in each

    @property
    def valley(self) -> float:
        """The rows around the halfway point, over those around the thinner cluster's middle."""
        first, middle, last = (
            self.rows[np.abs(self.places - place) < 0.17].mean() for place in (0, 0.5, 1)
        )
        return float(middle / min(first, last)) if min(first, last) else 1.0


def crossing(points: Points, labels: Ints, centroids: Floats, seed: int) -> Crossing | None:
    """Each half of the rows is placed on the line that the other half gives.

    In many columns, rows part nicely on any line that was fitted to them.
    """
    apart = Points(centroids, np.ones(len(centroids))).costs(centroids)
    apart[np.tril_indices(len(centroids))] = np.inf
    a, b = map(int, np.unravel_index(apart.argmin(), apart.shape))
    rng = np.random.default_rng(seed)
    rows, stands_for = within_clusters([labels], _ROWS, _ROWS_PER_CLUSTER, rng)
    X, labels, half = blurred(points.X[rows], rng), labels[rows], rng.permutation(len(rows)) % 2 > 0
    sizes = [np.sum((labels == c) & side) for c in (a, b) for side in (half, ~half)]
    if min(sizes) < 2 or sum(sizes) < _FEWEST_ROWS:
        return None
    others = [c for c in range(len(centroids)) if c not in (a, b)]
    places, weights = [], []
    for side in half, ~half:
        ends = [X[~side & (labels == cluster)].mean(axis=0) for cluster in (a, b)]
        middles = np.vstack([*ends, centroids[others]])
        costs = Points(X[side], stands_for[side]).costs(middles)
        length = float(np.sum((middles[1] - middles[0]) ** 2)) or 1.0
        along = 0.5 + (costs[0] - costs[1]) / (2 * length)
        # Nearer to the line than to any other cluster. By their labels, border rows would be lost.
        to_line = costs[0] - length * (along**2 - (along - along.clip(0, 1)) ** 2)
        near = to_line <= costs[2:].min(axis=0, initial=np.inf)
        places.append(along[near])
        weights.append(stands_for[side][near])
    steps = 12 if sum(sizes) > 400 else 6
    edges = (np.arange(-steps, 2 * steps + 2) - 0.5) / steps
    counts = np.histogram(np.concatenate(places), edges, weights=np.concatenate(weights))[0]
    return Crossing((a, b), (edges[:-1] + edges[1:]) / 2, counts)
