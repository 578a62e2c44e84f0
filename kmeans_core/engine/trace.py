"""`trace`: every step of one run of k-means, for watching and teaching."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import Progress, pulse, watched_by
from kmeans_core.engine.kernels import assigned_cost
from kmeans_core.engine.lloyd import Phase, Run, StopReason, StopRule, lloyd
from kmeans_core.engine.macqueen import OnlineRun
from kmeans_core.engine.points import Metric, Points, as_centroids, as_points

Update = Literal["pass", "row"]

ROW_BY_ROW = 100  # up to this many rows, each row that changes cluster gets its own steps
_PARTS_OF_A_PASS = 20


@dataclass(frozen=True, eq=False)
class Step:
    """The state after one step. A row with no cluster yet has label -1.

    A step keeps only the rows that it changed, so memory does not grow with steps times rows.
    `inertia` counts a row with no cluster at its nearest centroid.
    """

    phase: Phase
    centroids: Floats
    inertia: float
    iteration: int
    sizes: Ints
    changed: Ints
    joined: Ints  # the new labels of the changed rows
    rows: int
    visited: range | None = None  # with update="row", the rows that this step looked at
    previous: "Step | None" = field(default=None, repr=False)

    @property
    def labels(self) -> Ints:
        history: list[Step] = [self]
        while history[-1].previous:
            history.append(history[-1].previous)
        labels = np.full(self.rows, -1, np.int32)
        for step in reversed(history):
            labels[step.changed] = step.joined
        return labels


@dataclass(frozen=True, eq=False)
class Trace:
    steps: tuple[Step, ...]
    stop_reason: StopReason


@dataclass(frozen=True)
class Method:
    """The ways in which courses differ."""

    medians: bool = False
    update: Update = "pass"
    stop: StopRule = field(default_factory=lambda: StopRule(tol=None))


class _Recorder:
    def __init__(self, points: Points) -> None:
        self.points = points
        self.steps: list[Step] = []
        self._labels = np.full(len(points), -1, np.int32)

    def add(
        self, phase: Phase, centroids: Floats, labels: Ints, iteration: int,
        visited: range | None = None,
    ) -> None:  # fmt: skip
        points, k = self.points, len(centroids)
        previous = self.steps[-1] if self.steps else None
        changed = np.flatnonzero(labels != self._labels).astype(np.int32)
        left, joined = self._labels[changed], labels[changed]
        sizes = np.bincount(joined, minlength=k) - np.bincount(left[left >= 0], minlength=k)
        self._labels[changed] = joined
        inertia = assigned_cost(points.X, centroids, self._labels, points.manhattan)
        self.steps.append(
            Step(
                phase,
                centroids.copy(),
                points.as_cost(inertia),
                iteration,
                sizes + previous.sizes if previous else sizes,
                changed,
                joined.astype(np.int16),
                len(points),
                visited,
                previous,
            )
        )
        pulse()


def record(points: Points, start: Floats, method: Method, labels: Ints | None = None) -> Trace:
    """Run from `start`. `labels` are the rows' clusters so far, if this continues a run."""
    points.check_k(len(start))
    recorder = _Recorder(points)
    if method.update == "row":
        reason = _record_rows(recorder, OnlineRun(points, start, method.medians), method.stop)
        return Trace(tuple(recorder.steps), reason)
    run = Run(points, start, method.medians)
    recorder.add("start", start, run.labels if labels is None else labels, 0)
    for phase in lloyd(run, method.stop):
        recorder.add(phase, run.centroids, run.labels, run.iterations + (phase == "assign"))
    return Trace(tuple(recorder.steps), run.stop_reason)


def _record_rows(recorder: _Recorder, run: OnlineRun, stop: StopRule) -> StopReason:
    recorder.add("start", run.centroids, run.labels, 0)
    iteration, reason = 0, None
    while reason is None:
        iteration += 1
        before = run.centroids.copy()
        changed = sum(_record_pass(recorder, run, iteration))
        shift = float(((run.centroids - before) ** 2).sum())
        reason = stop.after_move(iteration, shift, run.points) if changed else "no_change"
    return reason


def _record_pass(recorder: _Recorder, run: OnlineRun, iteration: int) -> Iterator[int]:
    """One pass over the rows; yields how many changed cluster in each part of it."""
    rows, row = len(run.points), 0
    part = -(-rows // _PARTS_OF_A_PASS) if iteration <= 2 else rows
    while row < rows:
        first, before = row, run.centroids.copy()
        if rows <= ROW_BY_ROW:
            row, changed = run.visit(first, rows, 1)
            recorder.add("assign", before, run.labels, iteration, range(first, row))
        else:
            row, changed = run.visit(first, min(first + part, rows), rows)
        if changed or rows > ROW_BY_ROW:
            phase: Phase = "move" if changed else "assign"
            recorder.add(phase, run.centroids, run.labels, iteration, range(first, row))
        yield changed


def trace(
    X: ArrayLike,
    start: ArrayLike,
    *,
    metric: Metric = "euclidean",
    medians: bool | None = None,
    update: Update = "pass",
    max_iter: int = 300,
    tol: float | None = None,
    progress: Progress | None = None,
) -> Trace:
    """Every step of k-means from the centroids `start`.

    Args:
        X, start: (rows, features), and (k, features).
        metric: "euclidean", "manhattan" or "cosine".
        medians: Move centroids to medians; by default, for Manhattan distance only.
        update: "row" moves the centroids after each single row (MacQueen).
        max_iter, tol: Stop after so many iterations, or once the centroids move this little.
        progress: Called with a fraction and a text; raise from it to cancel.

    Example:
        >>> trace([[0], [1], [10], [11]], [[0], [1]]).steps[-1].centroids.tolist()
        [[0.5], [10.5]]
    """
    if update not in get_args(Update):
        raise InputError('update must be "pass" or "row".')
    points = as_points(X, metric)
    use_medians = points.manhattan if medians is None else medians
    method = Method(use_medians, update, StopRule.checked(max_iter, tol))
    with watched_by(progress):
        return record(points, as_centroids(start, points), method)
