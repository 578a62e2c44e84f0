import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sklearn.cluster
from made_up import T, groups
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from kmeans_core import InputError, KMeans
from kmeans_core.engine import running

METRICS = {"euclidean": "sqeuclidean", "manhattan": "cityblock", "cosine": "cosine"}


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_the_smallest_case_is_exact_even_for_timestamps(offset):
    model = KMeans(2, random_state=0).fit(T + offset)
    assert sorted(model.cluster_centers_.ravel() - offset) == [0.5, 10.5]
    assert model.inertia_ == 1


def test_one_cluster_has_the_total_spread_as_inertia():
    assert KMeans(1).fit([[1, 0], [-1, 0], [0, 1], [0, -1]]).inertia_ == 4


def test_too_large_a_k_says_how_many_rows_differ():
    with pytest.raises(InputError, match="Only 2 rows differ"):
        KMeans(3).fit([[1], [1], [1], [2], [2]])


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (KMeans(0), "from 1 to 256"),
        (KMeans(257), "from 1 to 256"),
        (KMeans(2, init="best"), "start must be"),
        (KMeans(2, init=[[1.0]]), "holds 1 centroids"),
        (KMeans(2, init=[[1, 2], [3, 4]]), "needs 1 values"),
        (KMeans(2, metric="chebyshev"), "distance must be"),
        (KMeans(2, max_iter=0), "max_iter"),
    ],
)
def test_bad_settings_name_their_cause(model, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(T)


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e200])
@pytest.mark.parametrize("row", [0, 3])
def test_blank_or_huge_values_are_refused(bad, row):
    X = T.copy()
    X[row] = bad
    with pytest.raises(InputError, match="infinities"):
        KMeans(2).fit(X)


def test_an_emptied_cluster_is_refilled():
    model = KMeans(3, init=[[4], [0], [1]], search=False).fit([[1], [2], [3]])
    assert model.inertia_ == 0


def test_a_tie_goes_to_the_lowest_number_even_when_rounding_blurs_it():
    for centroids in ([[0.1], [0.3]], [[0.3], [0.1]]):
        model = KMeans(2, init=centroids, search=False).fit(centroids)
        assert model.predict([[0.2]]) == [0]


@pytest.mark.parametrize("seed", range(24))
def test_textbook_lloyd_gives_scikit_learns_result(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.choice([40, 700, 30_000]), rng.choice([1, 2, 7, 8, 19])
    X, k = rng.normal(size=(rows, columns)) + rng.integers(3, size=(rows, 1)), rng.integers(2, 12)
    weights = rng.uniform(0.1, 3, rows) if seed % 2 else None
    options = {"init": X[:k], "max_iter": rng.choice([3, 300]), "tol": rng.choice([0, 1e-4])}
    ours = KMeans(k, search=False, **options).fit(X, sample_weight=weights)
    theirs = sklearn.cluster.KMeans(k, n_init=1, **options).fit(X, sample_weight=weights)
    assert (ours.labels_ == theirs.labels_).all()
    assert ours.cluster_centers_ == pytest.approx(theirs.cluster_centers_)
    assert (ours.inertia_, ours.n_iter_) == pytest.approx((theirs.inertia_, theirs.n_iter_))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("init", ["k-means++", "random", "positions"])
@pytest.mark.parametrize(("search", "max_iter"), [(True, 300), (True, 1), (False, 2)])
def test_labels_inertia_and_predictions_always_agree(metric, init, search, max_iter):
    X = np.random.default_rng(1).normal(size=(500, 9))
    model = KMeans(6, init=init, metric=metric, search=search, max_iter=max_iter, random_state=1)
    model.fit(X)
    costs = cdist(X, model.cluster_centers_, METRICS[metric])
    assert (model.labels_ == costs.argmin(axis=1)).all()
    assert (model.labels_ == model.predict(X)).all()
    assert model.inertia_ == pytest.approx(costs.min(axis=1).sum())
    assert model.score(X) == pytest.approx(-model.inertia_)
    assert model.transform(X) == pytest.approx(costs**0.5 if metric == "euclidean" else costs)


def test_manhattan_centroids_are_medians_and_weights_count_as_repeats():
    rng = np.random.default_rng(2)
    X, times = rng.normal(size=(80, 3)), rng.integers(0, 4, 80)
    model = KMeans(3, metric="manhattan", random_state=0).fit(X, sample_weight=times)
    for cluster, centroid in enumerate(model.cluster_centers_):
        mine = model.labels_ == cluster
        assert centroid == pytest.approx(np.median(np.repeat(X[mine], times[mine], axis=0), axis=0))


def test_cosine_ignores_the_length_of_rows():
    X, truth = groups(3, columns=3, seed=3)
    X = (X - X.mean(axis=0)) * np.random.default_rng(0).uniform(0.01, 100, (len(X), 1))
    assert (
        adjusted_rand_score(truth, KMeans(3, metric="cosine", random_state=0).fit_predict(X)) == 1
    )


def test_the_result_says_which_rule_stopped_it():
    X = np.random.default_rng(0).normal(size=(3000, 2))

    def reason(**options):
        return KMeans(5, init=X[:5], search=False, **options).fit(X).stop_reason_

    assert [reason(tol=0), reason(tol=0.01), reason(max_iter=2)] == [
        "no_change",
        "small_move",
        "max_iter",
    ]


def test_the_search_reaches_the_best_known_inertia_of_iris():
    best = [152.347952, 78.851441, 57.228473, 46.446182, 39.039987, 34.298230, 29.988944,
            27.786092, 25.834055]  # fmt: skip
    X = load_iris().data
    reached = [
        KMeans(k, random_state=seed).fit(X).inertia_ == pytest.approx(value)
        for k, value in enumerate(best, 2)
        for seed in range(10)
    ]
    assert np.mean(reached) >= 0.95


@pytest.mark.parametrize("seed", range(5))
def test_the_search_finds_every_one_of_many_groups_from_a_poor_start(seed):
    X, truth = groups(36, seed=seed)
    assert adjusted_rand_score(truth, KMeans(36, init=X[:36], random_state=0).fit_predict(X)) == 1


def test_a_tiny_distant_group_survives_the_search_on_a_sample():
    X = np.vstack([groups(2, rows=150_000)[0], groups(1, rows=20)[0] + 900])
    assert np.bincount(KMeans(3, random_state=0).fit_predict(X)).min() == 20


def test_it_passes_the_checks_that_scikit_learns_own_passes():
    def failures(model):
        results = check_estimator(model, on_fail=None, on_skip=None)
        return {result["check_name"] for result in results if result["status"] == "failed"}

    assert failures(KMeans(2)) <= failures(sklearn.cluster.KMeans(2))


def test_it_works_in_a_pipeline():
    X, truth = groups(4)
    pipeline = make_pipeline(StandardScaler(), KMeans(4, random_state=0))
    assert adjusted_rand_score(truth, pipeline.fit(X * [1, 1000]).predict(X * [1, 1000])) == 1


def test_a_seed_gives_one_result_at_any_thread_count_and_for_many_visitors(monkeypatch):
    X = np.random.default_rng(0).normal(size=(60_000, 6))

    def fit(_=None):
        model = KMeans(7, random_state=5).fit(X)
        return model.cluster_centers_.tobytes(), model.inertia_

    results = set()
    for threads in (1, 3, 8):
        monkeypatch.setattr(running, "THREADS", threads)
        results.add(fit())
    with ThreadPoolExecutor(6) as visitors:
        results.update(visitors.map(fit, range(6)))
    assert len(results) == 1


def test_raising_from_the_progress_callback_cancels_a_fit(monkeypatch):
    monkeypatch.setattr("kmeans_core.base.progress.PULSE_SECONDS", -1)

    def cancel(fraction, text):
        raise KeyboardInterrupt

    model = KMeans(4)
    with pytest.raises(KeyboardInterrupt):
        model.fit(groups(4)[0], progress=cancel)
    assert not hasattr(model, "labels_")


def test_it_runs_on_a_plain_processor_with_nowhere_to_keep_compiled_code():
    script = (
        "from kmeans_core import trace; import numpy as np;"
        "X = np.repeat([[0.], [1], [10], [11]], 9, axis=1);"
        "print(trace(X, X[:2]).steps[-1].inertia)"
    )
    # This locator serves notebook cells only, so numba finds no place for a cache.
    env = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | env, capture_output=True, text=True
    )
    assert done.stdout.strip() == "9.0", done.stderr


def test_a_damaged_cache_of_compiled_code_is_rebuilt(tmp_path):
    script = (
        "from kmeans_core.engine.kernels import count_distinct as count; import numpy as np;"
        "print(count(np.eye(3), 9, 0.0), len(count.stats.cache_hits))"
    )

    def start():
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip()

    start()
    for pattern in "*.nbi", "*.nbc":
        for path in tmp_path.rglob(pattern):
            path.write_bytes(path.read_bytes()[:20])
        assert start() == "3 0"
    assert start() == "3 1"
