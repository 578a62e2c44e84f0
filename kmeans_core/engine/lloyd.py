"""Lloyd's algorithm: assign each row to its nearest centroid, move each centroid, repeat."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import pulse
from kmeans_core.engine import bounds, centers
from kmeans_core.engine.estimates import pays_off
from kmeans_core.engine.points import Nearest, Points
from kmeans_core.engine.running import share

Phase = Literal["start", "assign", "move"]
StopReason = Literal["no_change", "small_move", "max_iter"]

_SMALL_WORK = 4_000_000  # for one pass: too little to share, and no wait for whoever cancels


@dataclass(frozen=True)
class StopRule:
    """A run ends when no row changes cluster, or earlier by one of these.

    `tol` is scikit-learn's: the centroids' total squared shift, as a share of the columns'
    mean variance. None turns that rule off.
    """

    max_iter: int = 300
    tol: float | None = 1e-4

    @classmethod
    def checked(cls, max_iter: int, tol: float | None) -> "StopRule":
        if max_iter < 1 or (tol is not None and not tol >= 0):
            raise InputError("max_iter must be 1 or more, and tol must not be negative.")
        return cls(max_iter, tol)

    def after_move(self, iteration: int, shift: float, points: Points) -> StopReason | None:
        if self.tol is not None and shift <= self.tol * points.variance:
            return "small_move"
        return "max_iter" if iteration >= self.max_iter else None


@dataclass(frozen=True, eq=False)
class Fit:
    """A clustering. Each label is the row's nearest centroid, and the inertia belongs to both."""

    centroids: Floats
    labels: Ints
    inertia: float
    iterations: int
    stop_reason: StopReason

    @property
    def k(self) -> int:
        return len(self.centroids)


class Run:
    """The changing state of one run. `assign` and `move` are the algorithm's two steps."""

    def __init__(self, points: Points, start: Floats, medians: bool | None = None) -> None:
        (rows, columns), k = points.X.shape, len(start)
        self.points = points
        self.medians = points.manhattan if medians is None else medians
        self.centroids = start
        self.labels: Ints = np.full(rows, -1, np.int32)  # -1 before the first pass
        self.iterations = 0
        self.stop_reason: StopReason = "max_iter"
        self._safe_until = np.zeros(rows)  # the total shift at which to measure the row again
        self._total_shift = np.zeros(k)
        self._sums = np.zeros((points.chunks, k, columns + 2))
        self._measured = rows
        self._estimating = (pays_off(k, columns) and not points.manhattan) or None

    def _reassign(
        self, first: int, last: int, most_moves: int = 0, small_shift: float = 0.0
    ) -> tuple[int, int, int, float]:
        points = self.points
        return bounds.reassign(
            points.X, points.weights, self.centroids, points.manhattan, self._estimating,
            self.labels, self._safe_until, self._total_shift, self._sums,
            first, last, most_moves, small_shift,
        )  # fmt: skip

    def assign(self) -> int:
        """Give each row to its nearest centroid. Returns how many changed cluster."""
        points = self.points
        work = points.work(self._measured, len(self._total_shift)) + 12 * len(points)
        changed, measured, *_ = zip(*share(self._reassign, points.chunks, work), strict=True)
        self._measured = sum(measured)
        return sum(changed)

    def hurry(self, stop: StopRule) -> StopReason | None:
        """The first assignment and the plain rounds after it, in one call."""
        self.centroids = self.centroids.copy()
        small = -1.0 if stop.tol is None else stop.tol * self.points.variance
        changed, _, self.iterations, shift = self._reassign(
            0, self.points.chunks, stop.max_iter, small
        )
        return _why_stop(self, stop, shift, changed) if self.iterations else None

    def move(self) -> float:
        """Move each centroid to the middle of its rows. Returns the total squared shift."""
        points, moved = self.points, np.empty_like(self.centroids)
        if centers.means(self._sums, points.X, moved):
            self._refill()
            centers.means(self._sums, points.X, moved)
        if self.medians:
            centers.medians(points.X, points.weights, points.column_order, self.labels, moved)
        moved = points.placed(moved)
        shift = bounds.add_center_shift(self._total_shift, self.centroids, moved, points.manhattan)
        self.centroids = moved
        self.iterations += 1
        return shift

    def sizes(self) -> Floats:
        """Each cluster's total weight."""
        return np.asarray(self._sums[:, :, -2].sum(axis=0))

    def members(self) -> Floats:
        """Each cluster's number of rows."""
        return np.asarray(self._sums[:, :, -1].sum(axis=0))

    def _refill(self) -> None:
        """Give each empty cluster the row that lies farthest from its own centroid."""
        points, members = self.points, self.members()
        cost = points.nearest(self.centroids).cost
        for empty in np.flatnonzero(members == 0):
            row = int(np.argmax(np.where(members[self.labels] > 1, cost, -1.0)))
            old = int(self.labels[row])
            centers.transfer(self._sums[0], points.X, row, points.weights[row], old, int(empty))
            members[old] -= 1
            self.labels[row], self._safe_until[row] = empty, -np.inf

    def result(self) -> tuple[Fit, Nearest]:
        nearest = self.points.nearest(self.centroids)
        inertia = self.points.total(nearest.cost)
        fit = Fit(self.centroids, nearest.labels, inertia, self.iterations, self.stop_reason)
        return fit, nearest


def lloyd(run: Run, stop: StopRule) -> Iterator[Phase]:
    """Yield after each assignment and each move until a stop rule holds.

    The last step is always an assignment, so that every row ends with its nearest centroid.
    """
    run.assign()
    yield "assign"
    yield from _rounds(run, stop, None)


def _rounds(run: Run, stop: StopRule, reason: StopReason | None) -> Iterator[Phase]:
    while reason is None:
        shift = run.move()
        yield "move"
        changed = run.assign()
        yield "assign"
        reason = _why_stop(run, stop, shift, changed)
        pulse()
    run.stop_reason = reason


def _why_stop(run: Run, stop: StopRule, shift: float, changed: int) -> StopReason | None:
    early = stop.after_move(run.iterations, shift, run.points)
    if not changed:
        if early is None:
            run.iterations += 1  # scikit-learn would need one more round to notice, and counts it.
        return "no_change"
    if early == "small_move" and run.iterations < stop.max_iter and not run.members().all():
        return None  # One more round refills the empty cluster.
    return early


def settle(points: Points, start: Floats, stop: StopRule) -> Run:
    """Run Lloyd's algorithm to its end."""
    run = Run(points, start)
    is_small = points.metric == "euclidean" and points.work(len(points), len(start)) < _SMALL_WORK
    for _ in _rounds(run, stop, run.hurry(stop)) if is_small else lloyd(run, stop):
        pass
    pulse()
    return run
