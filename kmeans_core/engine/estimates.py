"""Squared distances in single precision, with a bound on how wrong they can be.

With many columns and centroids, |x|² − 2x·c + |c|² in single precision is several times as fast
as exact differences. A row whose nearest centroid wins by more than the bound needs no more.
"""

from typing import Any, NamedTuple

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.engine.kernels import squared_distance
from kmeans_core.engine.lanes import load, multiply_block, repeat, sqrt, store
from kmeans_core.engine.running import helper, kernel

_ROUNDING = 2.0**-24  # the relative error of one operation in single precision


class Targets(NamedTuple):
    """Centroids counted from their mean, which keeps the digits of values far from zero."""

    mean: Floats
    squares: Floats  # (k,): each one's squared length
    reach: float  # the greatest length
    blocks: Any  # (k / 8, columns, 8), as a share of `reach`, so that nothing overflows


def pays_off(k: int, columns: int) -> bool:
    return k >= 8 and columns >= 8 and k * columns >= 400


@kernel
def as_targets(centroids: Floats) -> Targets:
    k, columns = centroids.shape
    mean, squares, reach = np.zeros(columns), np.zeros(k), 0.0
    blocks = np.zeros(((k + 7) // 8, columns, 8), np.float32)
    for t in range(k):
        for column in range(columns):
            mean[column] += centroids[t, column] / k
    for t in range(k):
        squares[t] = squared_distance(centroids[t], mean)
        reach = max(reach, squares[t] ** 0.5)
    for t in range(k):
        for column in range(columns):
            blocks[t // 8, column, t % 8] = (centroids[t, column] - mean[column]) / reach
    return Targets(mean, squares, reach, blocks)


@helper
def estimate_costs(costs: Floats, tile: Floats, targets: Targets, singles: Any) -> Any:
    """Fill `costs` as `fill_costs` does, but roughly. Returns each row's greatest error.

    `costs` needs seven spare lines, and `singles` is room for the tile in single precision.
    """
    mean, squares, reach, blocks = targets
    own = repeat(0.0)
    for column in range(len(mean)):
        values = load(tile, column) - repeat(mean[column])
        own = own + values * values
        store(singles, column, values * repeat(1 / reach))
    for block in range(len(blocks)):
        multiply_block(costs[8 * block :], blocks[block], singles)
    for t in range(len(squares)):
        store(costs, t, own + repeat(squares[t]) - load(costs, t) * repeat(2 * reach**2))
    # A dot product errs by at most a rounding of |x||c| for each column, and two for its inputs.
    return (sqrt(own) * repeat(2.0) + repeat(reach)) * repeat((len(mean) + 4) * _ROUNDING * reach)
