import tracemalloc

import numpy as np
import pytest
import sklearn.metrics
from made_up import T, groups
from sklearn.datasets import make_blobs

from kmeans_core import InputError, silhouette_samples, sweep


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_the_smallest_case(offset):
    wanted = [0.904762, 0.894737, 0.894737, 0.904762]
    assert silhouette_samples(T + offset, [0, 0, 1, 1]) == pytest.approx(wanted, abs=1e-6)


def test_a_row_alone_in_its_cluster_scores_zero():
    scores = silhouette_samples([[0], [0.1], [1]], ["a", "a", "b"])
    assert scores == pytest.approx([0.9, 0.888889, 0], abs=1e-6)


def test_one_cluster_has_no_silhouette():
    with pytest.raises(InputError, match="at least 2"):
        silhouette_samples(T, [0, 0, 0, 0])
    assert np.isnan(sweep(T).scores.loc[1, "silhouette"])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("seed", range(4))
def test_it_equals_scikit_learn_alone_and_in_a_sweep(metric, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.integers(20, 900), rng.integers(2, 20)))
    labels = rng.integers(7, size=len(X)) * 10
    wanted = sklearn.metrics.silhouette_samples(X, labels, metric=metric)
    assert silhouette_samples(X, labels, metric=metric) == pytest.approx(wanted, abs=1e-7)
    result = sweep(X, range(2, 6), metric=metric)
    for k, fit in result.fits.items():
        wanted = sklearn.metrics.silhouette_score(X, fit.labels, metric=metric)
        assert result.scores.loc[k, "silhouette"] == pytest.approx(wanted, abs=1e-7)


def test_it_is_the_real_silhouette_not_the_shortcut_through_centroids():
    scores = sweep(make_blobs(500, centers=4, random_state=1)[0]).scores["silhouette"]
    assert [scores[2], scores[4]] == pytest.approx([0.704979, 0.650519], abs=1e-6)


def test_twenty_thousand_rows_are_exact_in_little_memory():
    X, _ = groups(4, rows=5_000, apart=3)
    sweep(T)  # Compiling allocates far more than the work does.
    tracemalloc.start()
    result = sweep(X, [3, 4])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.silhouettes[4].values) == 20_000
    assert not result.notices
    assert peak < 50e6


def test_a_sample_covers_a_tiny_cluster_and_weights_it_by_its_true_size():
    X = np.vstack([groups(2, rows=249_985, apart=6)[0], groups(1, rows=30)[0] + 2_000])
    result = sweep(X, [2, 3])
    scored, labels = result.silhouettes[3], result.fits[3].labels
    assert (scored.labels == 2).sum() == 30
    assert np.bincount(scored.labels, scored.weights) == pytest.approx(np.bincount(labels))
    plain = sklearn.metrics.silhouette_score(X, labels, sample_size=4_000, random_state=0)
    assert scored.mean == pytest.approx(plain, abs=0.01)
    assert "sampled within each cluster" in result.notices[0].text
