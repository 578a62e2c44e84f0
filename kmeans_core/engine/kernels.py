"""The compiled loops that measure rows against centroids.

All of them copy LANES rows into a *tile*, column by column, and work on those rows at once.
A row's *cost* is what it adds to the inertia: its squared distance, or with `manhattan` its
sum of absolute differences. Differences are taken directly, not through dot products, so that
values near 1e9 keep their digits.

Shapes: X (rows, columns); centroids (k, columns); tile (columns, LANES); costs (k, LANES).
"""

from typing import Any

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.lanes import LANES, absolute, copy_block, if_less, load, repeat, store
from kmeans_core.engine.running import helper, kernel

# Costs this close are a tie that rounding has blurred: 0.2 is as far from 0.1 as from 0.3.
TIE = 1e-11


@kernel
def lane_array(lines: int | np.int64) -> Floats:
    """A zeroed (lines, LANES) array that starts on a cache line, which doubles load speed.

    Give a constant as an np.int64, or this is compiled once more for that constant.
    """
    memory = np.zeros(lines * LANES + 8)
    skip = (64 - np.int64(memory.ctypes.data) % 64) % 64 // 8
    return memory[skip : skip + lines * LANES].reshape(lines, LANES)


@helper
def fill_tile(tile: Floats, X: Floats, rows: Ints) -> None:
    """tile = X[rows].T, for LANES rows."""
    whole = X.shape[1] - X.shape[1] % 8
    for lane in range(0, LANES, 8):
        for column in range(0, whole, 8):
            copy_block(tile, lane, X, rows, column)
    for column in range(whole, X.shape[1]):
        for lane in range(LANES):
            tile[np.uint64(column), lane] = X[rows[lane], np.uint64(column)]


@helper
def next_rows(rows: Ints, start: int, last: int) -> int:
    """Number the next LANES rows, repeating the last if they run out. Returns how many are new."""
    for lane in range(LANES):
        rows[lane] = min(start + lane, last - 1)
    return min(LANES, last - start)


@helper
def _add_term(total: Any, values: Any, target: float, manhattan: bool) -> Any:
    gap = values - repeat(target)
    return total + absolute(gap) if manhattan else total + gap * gap


@helper
def fill_costs(costs: Floats, tile: Floats, targets: Floats, manhattan: bool) -> None:
    """costs[t] = the cost of each row of the tile against targets[t]."""
    count, columns = targets.shape
    for block in range(count // 4):  # four targets at a time, for one load of the tile
        t = 4 * block
        a = b = c = d = repeat(0.0)
        for column in range(columns):
            values = load(tile, column)
            a = _add_term(a, values, targets[t, column], manhattan)
            b = _add_term(b, values, targets[t + 1, column], manhattan)
            c = _add_term(c, values, targets[t + 2, column], manhattan)
            d = _add_term(d, values, targets[t + 3, column], manhattan)
        store(costs, t, a)
        store(costs, t + 1, b)
        store(costs, t + 2, c)
        store(costs, t + 3, d)
    for t in range(count - count % 4, count):
        a = repeat(0.0)
        for column in range(columns):
            a = _add_term(a, load(tile, column), targets[t, column], manhattan)
        store(costs, t, a)


@helper
def two_lowest(costs: Floats) -> tuple[Any, Any, Any]:
    """For each lane: the winning line (the first of a tie), its cost, and the next lowest."""
    winner, lowest, second = repeat(0.0), load(costs, 0), repeat(np.inf)
    for line in range(1, len(costs)):
        cost, to_beat = load(costs, line), lowest * repeat(1 - TIE)
        loser = if_less(cost, to_beat, lowest, cost)
        winner = if_less(cost, to_beat, repeat(float(line)), winner)
        lowest = if_less(cost, to_beat, cost, lowest)
        second = if_less(loser, second, loser, second)
    return winner, lowest, second


@kernel
def cost_table(
    X: Floats, targets: Floats, manhattan: bool, table: Floats, first: int, last: int
) -> None:
    """table[t, row] = the row's cost against targets[t], for rows first..last."""
    tile, costs = lane_array(X.shape[1]), lane_array(len(targets))
    rows = np.empty(LANES, np.uint64)
    for start in range(first, last, LANES):
        size = next_rows(rows, start, last)
        fill_tile(tile, X, rows)
        fill_costs(costs, tile, targets, manhattan)
        for t in range(len(targets)):
            for lane in range(size):
                table[t, rows[lane]] = costs[t, lane]


@kernel
def find_nearest(
    X: Floats, centroids: Floats, manhattan: bool, out: tuple[Ints, Floats],
    first: int, last: int,
) -> None:  # fmt: skip
    """Write each row's nearest centroid, and its cost there."""
    labels, own = out
    tile, costs, found = lane_array(X.shape[1]), lane_array(len(centroids)), lane_array(np.int64(2))
    rows = np.empty(LANES, np.uint64)
    for start in range(first, last, LANES):
        size = next_rows(rows, start, last)
        fill_tile(tile, X, rows)
        fill_costs(costs, tile, centroids, manhattan)
        winner, lowest, _ = two_lowest(costs)
        store(found, 0, winner)
        store(found, 1, lowest)
        for lane in range(size):
            row = rows[lane]
            labels[row], own[row] = found[0, lane], found[1, lane]


@helper
def tally(sums: Floats, X: Floats, row: Any, weight: float, cluster: Any) -> None:
    """Add a row to a cluster's line of `sums`; a negative weight takes it out.

    sums (k, columns + 2) holds weighted values, then total weight, then the number of rows.
    Values count from the first row's: sums of raw timestamps would lose their last digits.
    """
    columns = X.shape[1]
    for column in range(columns):
        sums[cluster, column] += weight * (X[row, column] - X[0, column])
    sums[cluster, columns] += weight
    sums[cluster, columns + 1] += 1.0 if weight > 0 else -1.0


@helper
def pair_cost(a: Floats, b: Floats, manhattan: bool) -> float:
    total = 0.0
    for column in range(len(a)):
        gap = a[column] - b[column]
        total += abs(gap) if manhattan else gap * gap
    return total


@helper
def squared_distance(a: Floats, b: Floats) -> float:
    return pair_cost(a, b, False)


@kernel
def count_distinct(X: Floats, most: int, noise: float) -> int:
    """How many rows differ by a squared distance over `noise`, counting up to `most`."""
    seen, found = np.empty(most, np.int64), 0
    for row in range(len(X)):
        earlier = 0
        while earlier < found and squared_distance(X[row], X[seen[earlier]]) > noise:
            earlier += 1
        if earlier == found:
            seen[found] = row
            found += 1
            if found == most:
                break
    return found


@kernel
def assigned_cost(X: Floats, centroids: Floats, labels: Ints, manhattan: bool) -> float:
    """The summed cost of rows at their labelled centroid, or the nearest if the label is -1."""
    total = 0.0
    for row in range(len(X)):
        if labels[row] >= 0:
            total += pair_cost(X[row], centroids[labels[row]], manhattan)
            continue
        lowest = np.inf
        for cluster in range(len(centroids)):
            lowest = min(lowest, pair_cost(X[row], centroids[cluster], manhattan))
        total += lowest
    return total
