import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import people, ratings
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from kmeans_core import Recipe, analyze, rfm, sample_table
from kmeans_core.explain import rows
from kmeans_core.explain.compare import compare, side_of
from kmeans_core.explain.map_views import usual_view
from kmeans_core.explain.view import make_view
from kmeans_core.figures.scene import drawn_rows
from kmeans_core.shape.purchases import guess_columns
from kmeans_core.teach.shapes import generate


@pytest.fixture(scope="module")
def result():
    return analyze(people())


def test_names_and_sentences_follow_the_numbers(result):
    assert result.names == ("Low age, low income", "High income", "High age")
    assert f"{people()['income'][60:110].mean():,.0f}" in result.exhibits.cards()[1].sentence
    assert result.named({2: " Well  off "}).names[1] == "Well off"
    assert result.named({2: "Well off"}).named({2: ""}).names == result.names


@pytest.mark.parametrize("k", [2, 6, 25])
def test_generated_names_all_differ(k):
    frame = pd.DataFrame({"v": np.random.default_rng(0).normal(size=300)})
    assert len(set(analyze(frame, Recipe(k=k)).names)) == k


def test_a_skewed_column_is_described_by_its_median():
    spend = np.random.default_rng(0).lognormal(5, 1.4, 400).round()
    result = analyze(pd.DataFrame({"spend": spend}), Recipe(k=2))
    assert (
        f"Median spend is {np.median(spend[result.labels == 2]):,.0f}"
        in result.exhibits.cards()[1].sentence
    )


def test_separation_equals_pandas(result):
    frame, labels = people(), result.labels
    between = frame.groupby(labels)["age"].transform("mean").var() / frame["age"].var()
    assert result.profile.separation["age"] == pytest.approx(between)


@pytest.mark.parametrize("name", ["Countries", "Wine", "Customers"])
def test_a_rule_as_it_is_worded_has_the_accuracy_that_is_claimed(name):
    frame, result = sample_table(name).frame, analyze(sample_table(name))
    for number, rule in enumerate(result.rules, 1):
        meets = pd.Series(True, frame.index)
        for condition in rule.conditions:
            values = frame[condition.trait.column]
            for word, limit in re.findall(r"(over|at most) ([-\d,.]+)", condition.in_words(str)):
                meets &= (values > float(limit.replace(",", ""))) == (word == "over")
        inside = result.labels == number
        assert (rule.catches, rule.right) == pytest.approx(
            (meets[inside].mean(), inside[meets].mean())
        )
        assert min(rule.catches, rule.right) > 0.7


def test_typical_and_similar_rows_equal_plain_distances(result):
    X = result.prepared.X
    to_centroids = cdist(X, result.centroids)
    assert rows.typical_rows(result, 1).tolist() == np.argsort(to_centroids[:, 1])[:5].tolist()
    assert rows.similar_rows(result, 7).tolist() == np.argsort(cdist(X[[7]], X)[0])[1:6].tolist()
    why = rows.why(result, 70)
    assert [why.distance, why.next_distance] == pytest.approx(np.sort(to_centroids[70])[:2])
    assert sum(why.pulls.values()) == pytest.approx(why.next_distance**2 - why.distance**2)
    assert rows.find_rows(result.prepared, "p0042").tolist() == [42]


def test_a_real_group_is_stable_and_half_of_one_is_not(result):
    assert result.stability.min() > 0.95
    X = np.random.default_rng(0).normal(size=(400, 8)) + 30 * (np.arange(400) < 150)[:, None]
    halved = analyze(pd.DataFrame(X), Recipe(k=3, scaling="none")).stability
    assert halved.min() < 0.6


@pytest.mark.parametrize(
    ("shape", "k", "warned"),
    [
        ("rings", 2, True),
        ("moons", 2, True),
        ("stretched", 3, True),
        ("blobs", 3, False),
        ("uniform", 3, False),
    ],
)
def test_shapes_that_suit_k_means_badly_are_pointed_out(shape, k, warned):
    result = analyze(pd.DataFrame(generate(shape, 600, k, 0.55, 1)[0]), Recipe(k=k))
    assert ("shapes" in [notice.topic for notice in result.cautions]) == warned


def test_flows_match_clusters_whatever_their_numbers(result):
    change = compare(side_of(result), analyze(people(), Recipe(k=2)))
    assert change.counts.sum() == 150
    assert len(change.moved) == 40
    assert compare(side_of(result), result).share_kept == 1


def test_the_projection_equals_scikit_learns_pca():
    prepared = analyze(sample_table("Wine")).prepared
    view, pca = make_view(prepared), PCA(2).fit(prepared.X)
    assert np.abs(view.project(prepared.X)) == pytest.approx(np.abs(pca.transform(prepared.X)))
    assert f"{pca.explained_variance_ratio_[0]:.0%}" in view.axes[0].title


def test_the_map_of_a_large_table_is_a_sample_that_keeps_a_small_cluster():
    X = np.random.default_rng(0).normal(size=(100_000, 2)) + 50 * (np.arange(100_000) < 20)[:, None]
    result = analyze(pd.DataFrame(X), Recipe(k=3))
    lines = drawn_rows(result, usual_view(result), 3_000)
    assert len(lines) < 4_000
    assert (lines < 20).sum() == 20


def test_counts_and_totals_include_a_flagged_row_and_averages_say_that_they_do_not():
    frame = people().rename(columns={"income": "revenue"})
    frame.loc[70, "revenue"] = 9e6
    result = analyze(frame)
    rows = pd.read_csv(io.BytesIO(result.to_csv()))
    assert rows["flagged"].sum() == 1
    card, own = result.exhibits.cards()[1], rows[rows["cluster"] == 2]
    assert card.extent.startswith(f"{len(own)} rows")
    assert card.outcome.endswith(
        f"{own['revenue'].sum() / rows['revenue'].sum():.0%} of the total."
    )
    assert card.caveat == "Averages leave out 1 flagged row, except for the outcome, revenue."
    assert result.with_outcome("city").exhibits.outcome().counts.sum() == 150


def test_scores_called_recency_frequency_and_monetary_are_described_as_any_table():
    scores = ratings().iloc[:, :3].set_axis(["recency", "frequency", "monetary"], axis=1)
    assert "purchase" not in analyze(scores).exhibits.cards()[0].sentence
    ours = rfm(sample_table("Orders"), customer="customer", date="date", amount="amount")
    assert "last purchase" in analyze(ours).exhibits.cards()[0].sentence


def test_with_one_row_per_customer_a_comparison_counts_customers():
    table = sample_table("Orders")
    recipe = guess_columns(table).recipe(table)
    three, four = (analyze(table, replace(recipe, k=k)) for k in (3, 4))
    labels = (
        pd.DataFrame({"a": three.labels, "b": four.labels}).groupby(table.frame["customer"]).first()
    )
    counts = pd.crosstab(labels["a"], labels["b"]).to_numpy()
    moved = 600 - counts[linear_sum_assignment(counts, maximize=True)].sum()
    comparison, chart = four.exhibits.comparison(side_of(three))
    assert chart.title.endswith(f"{moved} of 600 customers move")
    assert comparison.moved_rows()[comparison.new.key].nunique() == moved
