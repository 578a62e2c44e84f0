import numpy as np
import pytest
from made_up import T, groups
from sklearn.datasets import load_wine, make_blobs
from sklearn.metrics import calinski_harabasz_score
from sklearn.preprocessing import scale

from kmeans_core import InputError, sweep
from kmeans_core.choose.elbow import elbow
from kmeans_core.choose.stability import STABLE, UNSTABLE


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_inertia_never_rises_as_k_grows(metric):
    X = np.random.default_rng(0).normal(size=(150, 30))
    inertia = sweep(X, [*range(1, 9), 39, 40, 41, 42, 43], metric=metric).scores["inertia"]
    assert inertia.is_monotonic_decreasing


def test_a_sweep_stops_where_rows_stop_differing():
    X = [[1], [1], [1], [2], [2]]
    assert list(sweep(X).fits) == list(sweep(X, range(1, 11)).fits) == [1, 2]
    with pytest.raises(InputError, match="Only 2 rows differ"):
        sweep(X, [3])
    with pytest.raises(InputError, match="All rows are alike"):
        sweep([[1], [1]])


@pytest.mark.parametrize("top", [4, 10, 30, 100])
def test_inertia_that_falls_like_one_over_k_has_no_elbow(top):
    assert elbow({k: 100 / k for k in range(1, top + 1)}) is None


def test_the_answer_does_not_depend_on_the_range():
    X, _ = groups(5)
    short, long = sweep(X, range(1, 11)), sweep(X, range(1, 31))
    assert (short.elbow_k, short.best_k) == (long.elbow_k, long.best_k) == (5, 5)
    assert (sweep(X, [7]).fits[7].labels == long.fits[7].labels).all()


@pytest.mark.parametrize("k", [10, 15, 27])
def test_the_range_widens_for_many_groups(k):
    result = sweep(groups(k, rows=40)[0])
    assert (result.best_k, result.has_clusters) == (k, True)


def test_groups_within_groups_give_the_fine_level_and_name_the_coarse_one():
    X = np.vstack([groups(3, apart=8, seed=i)[0] + 80 * i for i in range(2)])
    verdict = sweep(X).verdict
    assert (verdict.k, verdict.coarser) == (6, 2)
    assert "within 2 larger groups" in verdict.meaning


def test_known_data():
    verdict = sweep(make_blobs(300, centers=5, cluster_std=1.75, random_state=11)[0]).verdict
    assert {verdict.k, verdict.runner_up} == {4, 5}
    assert sweep(scale(load_wine().data)).best_k == 3
    assert (sweep(T).best_k, sweep(T).has_clusters) == (2, True)


@pytest.mark.parametrize("shape", [(200, 2), (3000, 2), (500, 1), (400, 8)])
@pytest.mark.parametrize("cloud", ["normal", "uniform"])
def test_one_cloud_has_no_clear_clusters_but_a_usable_split(cloud, shape):
    result = sweep(getattr(np.random.default_rng(3), cloud)(size=shape))
    assert (result.verdict.title, result.has_clusters) == ("No clear clusters", False)
    assert np.bincount(result.fits[result.best_k].labels).min() > shape[0] / 50


def test_the_steps_of_a_rating_scale_are_not_gaps():
    ratings = np.random.default_rng(0).integers(1, 6, size=(2000, 2))
    assert not sweep(ratings).has_clusters


def test_a_branching_continuum_gives_stable_segments():
    rng = np.random.default_rng(0)
    X = rng.normal(0, 0.4, (1500, 3))
    X[np.arange(1500), rng.integers(3, size=1500)] += rng.exponential(1.5, 1500)
    verdict = sweep(X).verdict
    assert verdict.kind == "segments"
    assert min(verdict.stability) >= UNSTABLE
    assert np.mean(verdict.stability) >= STABLE


def test_cuts_through_a_round_cloud_are_unstable():
    assert min(sweep(np.random.default_rng(0).normal(size=(500, 10))).verdict.stability) < UNSTABLE


def test_a_split_that_only_peels_off_a_few_rows_is_never_suggested():
    X = np.vstack([np.random.default_rng(0).normal(size=(400, 2)), [[60, 60], [61, 60]]])
    result = sweep(X)
    assert np.bincount(result.fits[result.best_k].labels).max() < 0.8 * len(X)


def test_calinski_harabasz_and_the_gap_statistic():
    X, _ = groups(4)
    result = sweep(X)
    wanted = [calinski_harabasz_score(X, result.fits[k].labels) for k in range(2, 11)]
    assert result.scores["calinski_harabasz"][1:].tolist() == pytest.approx(wanted)
    assert result.scores["gap"].idxmax() == 4
    line = np.random.default_rng(0).uniform(size=(1000, 1))  # its own reference, so no gap
    assert np.abs(sweep(line).scores["gap"]).max() < 0.15


def test_a_sweep_reports_its_progress():
    seen = []
    sweep(groups(3)[0], progress=lambda fraction, text: seen.append(fraction))
    assert len(set(seen)) > 10
    assert seen == sorted(seen)
