"""The verdict away from round blobs, its evidence, and a case for each part of the rule."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from kmeans_core import Recipe, analyze, sweep
from kmeans_core.choose.evidence import Split, weigh
from kmeans_core.choose.stability import UNSTABLE


def analyzed(X, **choices):
    return analyze(pd.DataFrame(X).add_prefix("c"), Recipe(**choices))


def grid(across, down):
    centers = 12 * np.array([*np.ndindex(across, down)])
    return np.repeat(centers, 40, 0) + np.random.default_rng(0).normal(size=(40 * len(centers), 2))


def two_hills(apart, rows=4_000):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    X[::2] += apart / 2**0.5
    return X


@pytest.mark.parametrize("shape", [(4, 5), (5, 5), (6, 3)])
def test_groups_on_a_grid_are_all_found(shape):
    result = sweep(grid(*shape))
    assert (result.best_k, result.has_clusters) == (shape[0] * shape[1], True)


def test_more_groups_than_the_search_tries_are_said_to_be():
    assert "more groups than the 40" in str(sweep(grid(6, 10)).verdict)


@pytest.mark.parametrize("draw", ["standard_normal", "standard_cauchy", "random"])
def test_one_long_column_does_not_hold_countless_groups(draw):
    assert not sweep(getattr(np.random.default_rng(0), draw)((3_000, 1))).verdict.has_more


@pytest.mark.parametrize("seed", range(3))
def test_symmetric_heavy_tails_are_not_logged_and_have_no_clusters(seed):
    result = analyzed(np.random.default_rng(seed).standard_t(2, (2_000, 4)))
    assert not any(result.recipe.log.values())
    assert result.sweep.verdict.kind == "none"


def test_wide_noise_gets_a_small_k_a_short_sweep_and_no_gap_to_look_at():
    result = analyzed(np.random.default_rng(0).normal(size=(2_000, 30)))
    verdict = result.sweep.verdict
    assert (verdict.kind, max(result.sweep.fits), result.k <= 5) == ("none", 10, True)
    assert min(verdict.stability) < UNSTABLE
    assert "usable" not in verdict.suggestion
    wider = analyzed(np.random.default_rng(0).normal(size=(300, 200)), k=2)
    assert "do not thin out" in wider.exhibits.gap_or_none().title


def test_a_cloud_with_denser_ends_is_a_continuum():
    verdict = sweep(two_hills(3)).verdict
    assert (verdict.kind, verdict.k) == ("segments", 2)
    assert "gap between" not in str(verdict)
    assert sweep(two_hills(4.5)).has_clusters


def test_the_evidence_shows_the_rows_along_the_line():
    chart = analyzed(two_hills(6), k=2).exhibits.gap_or_none()
    places, rows = np.array(chart.figure.data[0].x), np.array(chart.figure.data[0].y)
    normal = sum(np.exp(-((6 * (places - end)) ** 2) / 2) for end in (0, 1))
    assert np.allclose(rows, 4_000 * normal / normal.sum(), atol=50)
    assert "thin out by" in chart.title


def test_more_and_less_comes_with_the_finest_stable_split():
    rng = np.random.default_rng(0)
    level = two_hills(3.2)[:, :1] + two_hills(3.2)[:, 1:]
    other = rng.choice([-1.3, 1.3], (4_000, 1)) + rng.normal(size=(4_000, 1))
    result = analyzed(np.hstack([level + rng.normal(0, 0.5, (4_000, 9)), other]))
    finer = result.sweep.verdict.finer
    assert result.k == 2 < finer
    assert analyze(result.prepared.table, Recipe(k=finer)).stability.min() >= UNSTABLE
    assert f"has {finer} clusters" in result.exhibits.finer_split()


@pytest.mark.parametrize("seed", range(2, 5))
def test_a_few_clusters_among_many_groups_are_as_tight_as_ten_starts(seed):
    result = analyzed(make_blobs(3_000, 10, centers=20, random_state=seed)[0], k=4)
    peer = KMeans(4, n_init=10, random_state=0).fit(result.prepared.X)
    assert result.inertia.sum() < 1.005 * peer.inertia_


CUT = {
    "z": 0,
    "depth": 0,
    "parted": 0,
    "smallest_rows": 50,
    "smallest_share": 0.2,
    "largest_share": 0.5,
    "peels": False,
}
GAPPED = {"z": 2, "depth": 0.8, "parted": 1}


@pytest.mark.parametrize(
    ("favorite", "rival", "score", "bend"),
    [
        pytest.param({"k": 2}, {}, 0.9, 1, id="only more and less"),
        pytest.param({"k": 12}, {}, 0.9, 1, id="too many"),
        pytest.param({"largest_share": 0.9}, {}, 0.3, 1, id="lopsided"),
        pytest.param(
            {"peels": True, "largest_share": 0.999}, {"largest_share": 0.9}, 0.1, 1, id="peels"
        ),
        pytest.param({}, GAPPED, 0.3, 1, id="gaps"),
        pytest.param({}, GAPPED | {"z": 5}, 0.1, 1, id="sure gaps"),
        pytest.param({}, GAPPED, 0.8, 0.9, id="gaps alone"),
    ],
)
def test_each_part_of_the_rule_overturns_the_indexes_favorite(favorite, rival, score, bend):
    k = favorite.get("k", 3)
    shape = {name: value for name, value in favorite.items() if name != "k"}
    splits = {k: Split(k, **CUT | shape), 4: Split(4, **CUT | rival)}
    support = weigh(splits, {k: 1.1, 4: 1.1 * bend * bend}, [{k: 1, 4: score}])
    assert support[4] > support[k]


@pytest.mark.parametrize("seed", range(3))
def test_a_ring_has_no_gaps_and_a_few_far_rows_are_no_segments(seed):
    rng = np.random.default_rng(seed)
    turn = rng.uniform(0, 2 * np.pi, 600)
    ring = np.column_stack([np.cos(turn), np.sin(turn)]) + rng.normal(0, 0.08, (600, 2))
    assert not sweep(ring).has_clusters
    assert sweep(rng.standard_cauchy((1_000, 2))).verdict.kind == "none"
