"""Other views of a table, learned scaling, and the guard against gaps that a search makes up."""

import sqlite3
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from made_up import groups, people
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from kmeans_core import InputError, Model, Recipe, analyze, restore, suggest
from kmeans_core.engine.learned_scaling import gain
from kmeans_core.engine.quick_fits import quick_gains
from kmeans_core.explain.rows import why
from kmeans_core.explain.view import make_view
from kmeans_core.teach import experiments
from kmeans_core.teach.player_data import player_data_of

TRUTH = np.repeat(np.arange(3), 100)
LEARNED = Recipe(scaling="learned", k=3)


def frame_of(X):
    return pd.DataFrame(X).add_prefix("c")


def noise(rows, columns, seed):
    """Correlated, and a third each normal, skewed and 1-5 ratings."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    X[:, 1::3], X[:, 2::3] = np.exp(X[:, 1::3] / 2), np.clip(X[:, 2::3].round() + 3, 1, 5)
    return X


def stretched():
    rng = np.random.default_rng(0)
    along, across = rng.normal(0, 5, 300), rng.normal(0, 0.3, 300) + 2 * TRUTH
    return pd.DataFrame({"a": 50 + along + across, "b": 9_000 + 100 * (along - across)}).round(3)


@pytest.mark.parametrize(("others", "seed"), [(8, 0), (15, 1), (60, 2)])
def test_the_first_suggestion_has_the_columns_that_hold_the_groups(others, seed):
    X = np.array([(0, 0), (7, 1), (2, 8)])[TRUTH] + np.random.default_rng(9).normal(size=(300, 2))
    frame = frame_of(np.hstack([noise(300, others, seed), X]))
    first = suggest(frame)[0]
    assert first.recipe.columns == tuple(frame.columns[-2:])
    assert "3 separate groups" in first.reason
    assert adjusted_rand_score(TRUTH, analyze(frame, first.recipe).labels) > 0.95
    assert suggest(frame, Recipe(k=4))[0].recipe.k == 4


@pytest.mark.parametrize("rows", [80, 300, 3_000])
def test_noise_and_a_few_repeated_values_get_no_suggestion(rows):
    rng = np.random.default_rng(rows)
    for X in noise(rows, 12, rows), rng.random((rows, 12)):
        assert suggest(frame_of(X).assign(children=rng.integers(3, size=rows))) == []


def test_groups_that_the_default_finds_get_no_suggestion():
    assert suggest(frame_of(groups(4)[0])) == []


def test_categories_are_offered_only_if_they_go_together():
    rng = np.random.default_rng(0)
    amounts = frame_of(rng.normal(size=(300, 3)))
    words = {
        name: np.array([f"{name} {w}" for w in ("red", "big", "old")])[TRUTH] for name in "uvw"
    }
    [found] = suggest(amounts.assign(**words))
    assert adjusted_rand_score(TRUTH, analyze(amounts.assign(**words), found.recipe).labels) > 0.9
    assert suggest(amounts.assign(**{n: rng.permutation(w) for n, w in words.items()})) == []


def test_pattern_is_offered_where_clusters_differ_only_in_level():
    rng = np.random.default_rng(0)
    frame = frame_of(100 + 20 * rng.normal(size=(300, 1)) + rng.normal(0, 4, (300, 8)))
    assert suggest(frame) == []
    frame += 9 * np.eye(8)[TRUTH * 2] + 9 * np.eye(8)[TRUTH * 2 + 1]
    assert "pattern" in [each.recipe.compare for each in suggest(frame.round(-1))]


def test_learned_scaling_parts_stretched_groups_and_is_suggested():
    frame = stretched()
    assert adjusted_rand_score(TRUTH, analyze(frame, Recipe(k=3)).labels) < 0.5
    [found] = suggest(frame)
    result = analyze(frame, found.recipe)
    assert (result.k, result.sweep.has_clusters) == (3, True)
    assert adjusted_rand_score(TRUTH, result.labels) > 0.95
    assert np.allclose(result.means, frame.groupby(result.labels).mean())
    assert experiments.shapes_defeat("stretched", 5, scaling="learned").truth == experiments.YES


def test_learned_scaling_is_as_good_on_iris_as_a_mixture_with_one_covariance():
    X, species = load_iris(return_X_y=True)
    mixture = GaussianMixture(3, covariance_type="tied", n_init=5, random_state=0).fit_predict(X)
    ours = adjusted_rand_score(species, analyze(frame_of(X), LEARNED).labels)
    assert ours > adjusted_rand_score(species, mixture) - 0.1


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_the_model_and_sql_label_as_the_learned_result_does(metric):
    frame = stretched().assign(town=[*"xyz"] * 100)
    frame.loc[5, "a"] = np.nan
    result = analyze(frame, replace(LEARNED, columns=[*frame], metric=metric, weights={"a": 2}))
    model, labels = Model.from_json(result.model.to_json()), result.labels.tolist()
    assert model.assign(frame).labels.tolist() == restore(model, frame).labels.tolist() == labels
    assert analyze(frame, result.recipe).labels.tolist() == labels
    assert duckdb.sql(model.to_sql("frame", "duckdb")).df()["cluster"].tolist() == labels
    frame.to_sql("t", database := sqlite3.connect(":memory:"))
    assert pd.read_sql(model.to_sql("t", "sqlite"), database)["cluster"].tolist() == labels


def test_maps_and_the_player_stay_in_the_files_units():
    frame = stretched()
    result = analyze(frame, LEARNED)
    places = make_view(result.prepared).project(result.prepared.X)
    assert np.allclose(places, (frame - frame.mean()) / frame.std(ddof=0))
    player = player_data_of(result.prepared, result.study, None)
    assert np.allclose(player.typed_centroids(result.means.to_numpy().tolist()), result.centroids)
    assert np.allclose(player.at(*places[7], None), result.prepared.X[7])
    assert player.in_words(result.centroids[0], 1) == [f"{result.means['a'][1]:.1f}"]


def test_a_damaged_learned_scaling_is_refused():
    model = analyze(stretched(), LEARNED).model
    for mixing in ((1.0,),), ((1.0, 1.0), (1.0, 1.0)):
        text = replace(model, encoder=replace(model.encoder, mixing=mixing)).to_json()
        with pytest.raises(InputError, match="damaged"):
            Model.from_json(text)


def test_learned_scaling_refuses_too_many_features_and_none():
    with pytest.raises(InputError, match="1 to 200"):
        analyze(frame_of(np.random.default_rng(0).random((50, 201))), LEARNED)
    with pytest.raises(InputError, match="1 to 200"):
        analyze(people().assign(town=[*"xyz"] * 50), replace(LEARNED, columns=["town"]))


@pytest.mark.parametrize("shape", [(60, 10), (100, 30), (300, 40)])
def test_learned_scaling_makes_no_groups_out_of_noise(shape):
    frame = frame_of(np.random.default_rng(1).normal(size=shape))
    assert analyze(frame, replace(LEARNED, k=2)).sweep.verdict.kind == "none"


def test_the_quick_gain_is_that_of_the_true_groups():
    X = np.array([(0, 0), (9, 1), (2, 12)])[TRUTH] + np.random.default_rng(0).normal(size=(300, 2))
    within = sum(np.cov(X[g == TRUTH].T, bias=True) for g in range(3)) / 3
    wanted = np.log(np.linalg.det(np.cov(X.T, bias=True)) / np.linalg.det(within)) / 2 - np.log(3)
    assert gain(X, TRUTH) == pytest.approx(wanted, abs=0.01)
    assert quick_gains(X, np.array([[0, 1]] * 3), np.array([3])).max() == pytest.approx(
        gain(X, TRUTH)
    )


def test_a_scaling_learned_at_another_k_or_beside_a_category_keeps_real_groups():
    assert analyze(frame_of(groups(4)[0]), replace(LEARNED, k=2)).sweep.has_clusters
    frame = frame_of(np.random.default_rng(0).normal(size=(300, 2))).assign(u=[*"xyz"] * 100)
    result = analyze(frame, replace(LEARNED, columns=[*frame], weights={"u": 30}))
    assert not result.sweep.verdict.is_made_up


def test_under_learned_scaling_only_real_features_describe_and_decide():
    frame = stretched().assign(same=4.2)
    result = analyze(frame, replace(LEARNED, columns=[*frame]))
    assert result.profile.separation["same"] == 0
    found = why(result, 0)
    assert sum(found.pulls.values()) == pytest.approx(found.next_distance**2 - found.distance**2)
    assert found.pulls["same"] == pytest.approx(0, abs=1e-9)


def test_columns_that_repeat_each_other_have_no_pattern_to_suggest():
    same = np.random.default_rng(0).integers(1, 6, (200, 1)).repeat(5, axis=1)
    assert suggest(frame_of(same), Recipe(k=3)) == []


def test_a_dozen_groups_in_one_column_are_found():
    X = np.random.default_rng(0).normal(size=(600, 3))
    X[:, 1] += 10 * (np.arange(600) % 12)
    first = suggest(frame_of(X))[0]
    assert (first.recipe.columns, first.preview.k) == (("c1",), 12)


def test_the_k_that_the_search_found_gives_the_same_scaling_again():
    result = analyze(frame_of(groups(5)[0]), Recipe(scaling="learned"))
    assert analyze(result.prepared.table, result.recipe).model.encoder == result.model.encoder
