import io
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from made_up import T, csv, people
from sklearn.metrics import silhouette_samples

from kmeans_core import Filter, InputError, Recipe, analyze, read_table, sample_table
from kmeans_core.explain.naming import Naming
from kmeans_core.project import Project
from kmeans_core.tables.table import ReadOptions


def exported(result):
    return pd.read_csv(io.BytesIO(result.to_csv()))


def messy():
    frame = people()
    frame.loc[4, "age"], frame.loc[9, "income"], frame.loc[75, ["age", "income"]] = 9999, None, None
    return frame


@pytest.mark.parametrize(("name", "k"), [("Customers", 5), ("Wine", 3), ("Blobs", 4), ("Iris", 2)])
def test_defaults_find_the_samples_groups(name, k):
    result = analyze(sample_table(name))
    assert (result.k, result.sweep.has_clusters) == (k, True)


def test_labels_follow_the_input_and_count_from_one_by_falling_size():
    frame = people(sizes=(20, 70, 40)).set_index("id")
    labels = analyze(frame).labels
    assert labels.index.equals(frame.index)
    assert labels.tolist() == [3] * 20 + [1] * 70 + [2] * 40


def test_a_flagged_row_counts_toward_the_order_of_sizes():
    frame = people(sizes=(50, 50, 51))
    frame.loc[150, "age"] = 9999
    result = analyze(frame)
    assert result.labels.value_counts().sort_index().is_monotonic_decreasing
    assert result.silhouettes.mean == result.sweep.scores.loc[3, "silhouette"]


def test_blank_rows_keep_their_place_in_the_export():
    rows = exported(analyze(messy()))
    assert rows["id"].tolist() == messy()["id"].tolist()
    assert np.flatnonzero(rows["cluster"].isna()).tolist() == [75]
    assert np.flatnonzero(rows["flagged"]).tolist() == [4]


def test_means_equal_a_group_by_of_the_exports_unflagged_rows():
    result = analyze(messy())
    rows = exported(result)
    wanted = rows[~rows["flagged"]].groupby("cluster")[["age", "income"]].mean()
    assert result.means.index.tolist() == [1, 2, 3]
    assert result.means.to_numpy() == pytest.approx(wanted.to_numpy())


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_there_is_one_silhouette_in_chart_cards_and_export(metric):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 12, (300, 2)), columns=["a", "b"])
    result = analyze(frame, Recipe(k=4, metric=metric))
    rows = exported(result)
    wanted = silhouette_samples(result.prepared.X, rows["cluster"], metric=metric)
    assert rows["silhouette"].to_numpy() == pytest.approx(wanted, abs=1e-6)
    assert result.sweep.scores.loc[4, "silhouette"] == pytest.approx(wanted.mean())
    by_cluster = rows.groupby("cluster")["silhouette"].mean()
    assert result.quality["Silhouette"].to_numpy() == pytest.approx(by_cluster.to_numpy(), abs=1e-6)
    assert result.quality["Inertia"].sum() == pytest.approx(result.sweep.scores.loc[4, "inertia"])


@pytest.mark.parametrize("name", ["Countries", "Iris", "Orders"])
def test_the_filled_in_recipe_gives_the_same_labels_again(name):
    result = analyze(sample_table(name))
    recipe = Recipe.from_json(result.recipe.to_json())
    assert recipe == result.recipe
    assert None not in (recipe.columns, recipe.k)
    assert analyze(sample_table(name), recipe).labels.equals(result.labels)


def test_choices_are_one_value_that_round_trips():
    recipe = Recipe(
        ["a"],
        "robust",
        np.int64(3),
        log={"a": True},
        filters=[Filter("b", low=1)],
        centroids=np.eye(3),
    )
    reading, naming = (
        ReadOptions(decimal=",", types={"a": "number"}),
        Naming("Big", "", "", 2, (1, 5)),
    )
    project = Project(reading=reading, recipe=recipe, namings=(naming,))
    for each in (project, replace(project, pinned=project)):
        assert msgspec.json.decode(msgspec.json.encode(each), type=Project) == each
    assert project.changed(scaling="none").recipe.centroids is None


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"k": 5}, "Only 4 rows differ"),
        ({"k": 1}, "from 2 to 256"),
        ({"k": 2.5}, "k cannot be 2.5"),
        ({"columns": ["y"]}, "no column “y”"),
        ({"columns": []}, "No feature is chosen"),
        ({"scaling": "zscore"}, "'standard', 'minmax'"),
        ({"centroids": [[0], [99]]}, "leave a cluster with no rows"),
    ],
)
def test_a_recipe_that_cannot_work_names_its_cause(choices, cause):
    with pytest.raises(InputError, match=cause):
        analyze(pd.DataFrame(T, columns=["x"]), Recipe(**choices))


def test_an_ambiguous_column_is_never_silently_left_out_of_the_features():
    table = read_table(b"age;income\n31;1.200\n45;2.500\n52;3.750\n")
    with pytest.raises(InputError, match="Choose the decimal mark"):
        analyze(table)


def test_kept_centroids_are_used_as_they_are():
    result = analyze(pd.DataFrame(T, columns=["x"]), Recipe(scaling="none", centroids=[[0], [1]]))
    assert result.labels.tolist() == [2, 1, 1, 1]
    assert "these borders need not all follow" in result.exhibits.assessment()
    assert analyze(
        pd.DataFrame(T, columns=["x"]), replace(result.recipe, centroids=None)
    ).labels.tolist() == [1, 1, 2, 2]


def test_the_same_file_saved_another_way_gives_the_same_clusters():
    frame = people()
    european = csv(frame, sep=";", decimal=",").decode().encode("cp1252")
    assert analyze(read_table(european)).labels.equals(analyze(read_table(csv(frame))).labels)
