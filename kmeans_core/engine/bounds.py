"""The assignment step, which measures as few rows as it can (Hamerly's bound).

A row's *margin* is how much nearer its centroid is than the next. A cluster's *total shift* grows
by the most that any move could have cut that margin, so the row is safe from a change of cluster
until the total shift has grown by the whole margin.
"""

from typing import Any

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.centers import means
from kmeans_core.engine.estimates import as_targets, estimate_costs
from kmeans_core.engine.kernels import (
    TIE,
    fill_costs,
    fill_tile,
    lane_array,
    pair_cost,
    squared_distance,
    tally,
    two_lowest,
)
from kmeans_core.engine.lanes import LANES, prefetch, repeat, sqrt, store
from kmeans_core.engine.running import helper, kernel

_BATCH = 64 * LANES


@helper
def _queue_unsafe(
    queue: Ints, labels: Ints, safe_until: Floats, total_shift: Floats, first: int, last: int
) -> Any:
    """Put the rows that are no longer safe in the queue. Returns how many."""
    queued = np.uint64(0)
    for row in range(np.uint64(first), np.uint64(last)):
        queue[queued] = row
        queued += np.uint64(safe_until[row] <= total_shift[np.uint64(max(labels[row], 0))])
    return np.int64(queued)


@helper
def _prefetch_rows(X: Floats, queue: Ints, first: int, last: int) -> None:
    for place in range(first, last):
        for column in range(0, X.shape[1], 8):
            prefetch(X, np.int64(queue[place]) * X.shape[1] + column)


@helper
def _find_margins(found: Floats, costs: Floats, error: Any, manhattan: bool) -> None:
    """found = each row's nearest centroid, and the least that its margin can be."""
    winner, lowest, second = two_lowest(costs)
    if not manhattan:
        lowest, second = sqrt(lowest + error), sqrt(second - error)
    store(found, 0, winner)
    store(found, 1, second * repeat(1 - 100 * TIE) - lowest)


@helper
def _relabel(sums: Floats, X: Floats, weights: Floats, labels: Ints, row: Any, label: Any) -> None:
    if labels[row] >= 0:
        tally(sums, X, row, -weights[row], np.uint64(labels[row]))
    tally(sums, X, row, weights[row], np.uint64(label))
    labels[row] = label


@kernel
def add_center_shift(total_shift: Floats, old: Floats, new: Floats, manhattan: bool) -> float:
    """Add one move to each cluster's total shift. Returns the move's summed squared shift."""
    shift = farthest = runner_up = 0.0
    drift = np.empty(len(old))
    for cluster in range(len(old)):
        squared = squared_distance(old[cluster], new[cluster])
        shift += squared
        drift[cluster] = (
            pair_cost(old[cluster], new[cluster], manhattan) if manhattan else squared**0.5
        )
        runner_up = max(runner_up, min(farthest, drift[cluster]))
        farthest = max(farthest, drift[cluster])
    for cluster in range(len(old)):
        rival = runner_up if drift[cluster] == farthest else farthest
        total_shift[cluster] = (total_shift[cluster] + drift[cluster] + rival) * (1 + 1e-14)
    return shift


@kernel
def reassign(
    X: Floats, weights: Floats, centroids: Floats, manhattan: bool, estimating: bool | None,
    labels: Ints, safe_until: Floats, total_shift: Floats, sums: Floats,
    first: int, last: int, most_moves: int, small_shift: float,
) -> tuple[int, int, int, float]:  # fmt: skip
    """One assignment pass over chunks first..last; the arrays are those of a `Run`.

    With all chunks, it can go on to move the `centroids` to their means and assign again, up to
    `most_moves` times, for as long as nothing happens that may end the run. On small tables that
    saves half the time. With `estimating` None, the estimates are not even compiled.

    Returns the rows changed and measured in the last pass, the moves, and the last one's shift.
    """
    k, columns = centroids.shape
    tile, roomy_costs, found = lane_array(columns), lane_array(k + 7), lane_array(np.int64(2))
    costs, moved = roomy_costs[:k], np.empty((k, columns))
    queue = np.zeros(_BATCH, np.uint64)  # unsigned: numba checks signed indexes for wrapping
    moves, shift = 0, np.inf
    while True:
        changed = measured = 0
        if estimating is not None:
            targets, singles = as_targets(centroids), lane_array(columns).view(np.float32)
        for chunk in range(first, last):
            chunk_sums, end = sums[chunk], len(X) * (chunk + 1) // len(sums)
            for start in range(len(X) * chunk // len(sums), end, _BATCH):
                waiting = _queue_unsafe(
                    queue, labels, safe_until, total_shift, start, min(start + _BATCH, end)
                )
                measured += waiting
                rough = estimating is not None
                while waiting:  # Rows that an estimate leaves in doubt queue again, to be measured.
                    doubtful = 0
                    for head in range(0, waiting, LANES):
                        rows, error = queue[head : head + LANES], repeat(0.0)
                        fill_tile(tile, X, rows)
                        _prefetch_rows(X, queue, head + LANES, min(head + 2 * LANES, waiting))
                        if not rough:
                            fill_costs(costs, tile, centroids, manhattan)
                        elif estimating is not None:
                            error = estimate_costs(roomy_costs, tile, targets, singles)
                        _find_margins(found, costs, error, manhattan)
                        for lane in range(min(LANES, waiting - head)):
                            row, label, margin = (
                                rows[lane],
                                np.int32(found[0, lane]),
                                found[1, lane],
                            )
                            if rough and not 0 < margin < np.inf:
                                queue[doubtful] = row
                                doubtful += 1
                                continue
                            safe_until[row] = total_shift[np.uint64(label)] + margin
                            if label != labels[row]:
                                _relabel(chunk_sums, X, weights, labels, row, label)
                                changed += 1
                    waiting, rough = doubtful, False
        if moves == most_moves or not changed or shift <= small_shift or means(sums, X, moved):
            return changed, measured, moves, shift
        shift, moves = add_center_shift(total_shift, centroids, moved, manhattan), moves + 1
        for cluster in range(k):
            for column in range(columns):
                centroids[cluster, column] = moved[cluster, column]
