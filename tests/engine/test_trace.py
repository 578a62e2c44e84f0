from itertools import pairwise

import numpy as np
import pytest
from made_up import T
from scipy.spatial.distance import cdist

from kmeans_core import InputError, trace

WAYS = [
    ("euclidean", False, "sqeuclidean"),
    ("manhattan", False, "cityblock"),
    ("manhattan", True, "cityblock"),
    ("cosine", False, "cosine"),
]


def rows(count, metric, seed):
    X = np.random.default_rng(seed).normal(size=(count, 3))
    return X / np.linalg.norm(X, axis=1, keepdims=True) if metric == "cosine" else X


def middle(X, metric, medians):
    center = np.median(X, axis=0) if medians else X.mean(axis=0)
    return center / np.linalg.norm(center) if metric == "cosine" else center


def test_a_run_by_hand():
    run = trace(T, [[0], [1]])
    assert [step.phase for step in run.steps] == ["start", *["assign", "move"] * 2, "assign"]
    assert [step.inertia for step in run.steps] == pytest.approx([181, 181, 546 / 9, 194 / 9, 1, 1])
    assert run.steps[0].labels.tolist() == [-1] * 4
    assert run.steps[-1].labels.tolist() == [0, 0, 1, 1]
    assert run.stop_reason == "no_change"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("metric", "medians", "cost"), WAYS)
def test_each_step_equals_a_plain_numpy_step(metric, medians, cost, seed):
    X = rows(400, metric, seed)
    run = trace(X, X[:5], metric=metric, medians=medians, max_iter=40)
    for before, step in pairwise(run.steps):
        costs, labels = cdist(X, step.centroids, cost), step.labels
        if step.phase == "assign":
            assert (step.centroids == before.centroids).all()
            assert (labels == costs.argmin(axis=1)).all()
        else:
            assert (labels == before.labels).all()
            wanted = [middle(X[labels == cluster], metric, medians) for cluster in range(5)]
            assert step.centroids == pytest.approx(np.array(wanted))
        assert step.inertia == pytest.approx(costs[np.arange(len(X)), labels].sum())
        assert (step.sizes == np.bincount(labels)).all()


@pytest.mark.parametrize("count", [30, 250])
@pytest.mark.parametrize(("metric", "medians", "cost"), WAYS)
def test_macqueen_equals_a_plain_loop_over_rows(metric, medians, cost, count):
    X = rows(count, metric, 4)
    centroids, labels = X[:3].copy(), np.r_[0, 1, 2, np.full(count - 3, -1)]
    after_row = {}
    for iteration in range(1, 5):
        for row in range(count):
            labels[row] = cdist(X[[row]], centroids, cost).argmin()
            centroids = np.array([middle(X[labels == c], metric, medians) for c in range(3)])
            after_row[iteration, row] = centroids, labels.copy()

    run = trace(X, X[:3], metric=metric, medians=medians, update="row", max_iter=4)
    moves = [step for step in run.steps if step.phase == "move"]
    assert len(moves) >= 20
    for step in moves:
        centroids, labels = after_row[step.iteration, step.visited[-1]]
        assert step.centroids == pytest.approx(centroids)
        assert (step.labels == labels).all()


def test_a_refill_shows_in_the_move_that_made_it():
    move = trace([[1], [2], [3]], [[4], [0], [1]]).steps[2]
    assert (move.changed.tolist(), move.inertia) == ([1], 0)


def test_a_long_trace_keeps_only_what_changed():
    X = np.random.default_rng(0).uniform(size=(50_000, 2))
    run = trace(X, X[:12])
    assert len(run.steps) > 60
    assert sum(len(step.changed) for step in run.steps) < 3 * len(X)


def test_more_centroids_than_distinct_rows_is_refused():
    with pytest.raises(InputError, match="Only 2 rows differ"):
        trace([[1], [1], [2]], [[0], [1], [2]])


def on_the_borders(rng):
    """Rows a hair to one side of the middle between two centroids: too close for an estimate."""
    start = rng.normal(size=(11, 19))
    a, b = start[rng.integers(11, size=(2, 3_000))]
    return a + (b - a) * (0.5 + rng.choice([-1e-8, 1e-8], (3_000, 1))), start


def ties(rng):
    X = np.unique(rng.integers(3, size=(3_000, 9)), axis=0).astype(float)
    return X, rng.permutation(X)[:16]


def with_a_wild_row(rng):
    X = rng.normal(size=(3_000, 24))
    X[-1] = 1e4
    return X, X[-9:]


@pytest.mark.parametrize("make", [on_the_borders, ties, with_a_wild_row])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (2.0**-200, 0), (2.0**200, 0), (1e6, 1.7e9)])
def test_estimates_in_single_precision_never_change_a_label(make, scale, offset):
    X, start = (each * scale + offset for each in make(np.random.default_rng(0)))
    for step in trace(X, start, max_iter=4).steps[1::2]:
        costs = cdist(X, step.centroids, "sqeuclidean")
        nearest = costs <= costs.min(axis=1, keepdims=True) * (1 + 1e-11)
        assert (step.labels == nearest.argmax(axis=1)).all()
