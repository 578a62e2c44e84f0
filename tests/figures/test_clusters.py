import re

import numpy as np
import pandas as pd
import pytest
from figures.internals import comparison_of, why_of
from figures.reading import (
    as_day,
    as_number,
    bands,
    bars,
    cell_color,
    cells,
    channels,
    cluster_colors,
    exported,
    in_units,
    labels_at,
    percents,
    standardized,
    titles,
)
from made_up import groups
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score, pairwise_distances

from kmeans_core import Filter, Recipe, analyze
from kmeans_core.figures import clusters

THREE_DIGITS = 5e-3
BOX_PARTS = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}


@pytest.fixture(scope="module")
def wide():
    """25 features, of which the last two separate the groups best."""
    X = groups(4, rows=30, columns=25, apart=5)[0][:, ::-1].round(3)
    frame = pd.DataFrame(X).add_prefix("f")
    return analyze(frame, Recipe(columns=[*frame], k=4))


def variance_between(X, labels):
    return (X.groupby(labels).transform("mean").var() / X.var()).sort_values(ascending=False)


def test_the_longest_bar_is_the_largest_cluster(result, rows):
    chart, sizes = clusters.sizes(result), rows.groupby("cluster").size()
    drawn, shares = bars(chart), sizes / len(rows)
    assert [*drawn.index] == titles(rows)
    assert [*drawn["length"]] == [*sizes]
    assert [*drawn["text"]] == percents(shares)
    assert [*drawn["color"]] == cluster_colors(3)
    assert chart.title == f"Clusters hold from {shares.min():.0%} to {shares.max():.0%} of the rows"


def test_two_shares_keep_their_own_names_and_colors():
    first, second = ("Then", np.array([0.7, 0.3])), ("Now", np.array([0.4, 0.6]))
    chart = clusters.two_shares("A title", ["a", "b"], first, second)
    then, now = bars(chart, "Then"), bars(chart, "Now")
    assert then["length"].to_dict() == {"a": 0.7, "b": 0.3}
    assert now["text"].to_dict() == {"a": "40%", "b": "60%"}
    assert {*then["color"]}.isdisjoint(now["color"])
    assert chart.figure.layout.showlegend
    assert chart.title == "A title"


@pytest.mark.parametrize("column", ["income", "spend"])
def test_a_share_of_the_total_is_the_clusters_sum_over_everyones(result, rows, column):
    chart = clusters.share_of_total(result, column)
    of_rows, of_total = bars(chart, "Share of rows"), bars(chart, f"Share of {column}")
    assert [*of_total.index] == titles(rows)
    assert_allclose(of_rows["length"], rows.groupby("cluster").size() / len(rows))
    assert_allclose(of_total["length"], rows.groupby("cluster")[column].sum() / rows[column].sum())


def test_the_title_names_the_cluster_that_brings_most_beyond_its_size(result, rows):
    of_rows = rows["cluster_name"].value_counts(normalize=True)
    of_total = rows.groupby("cluster_name")["income"].sum() / rows["income"].sum()
    name = (of_total - of_rows).idxmax()
    assert name != of_total.idxmax()
    assert clusters.share_of_total(result, "income").title == (
        f"“{name}”: {of_rows[name]:.0%} of rows, {of_total[name]:.0%} of income"
    )


def test_a_shift_names_the_largest_change_even_if_it_is_a_fall():
    chart = clusters.shift(["a", "b", "c"], np.array([0.5, 0.3, 0.2]), np.array([0.6, 0.15, 0.25]))
    assert bars(chart, "Original table")["length"].to_dict() == {"a": 0.5, "b": 0.3, "c": 0.2}
    assert bars(chart, "New rows")["length"].to_dict() == {"a": 0.6, "b": 0.15, "c": 0.25}
    assert chart.title == "“b” changed most, from 30% to 15% of rows"


@pytest.mark.parametrize(("change", "words"), [(0.02, "much as the"), (0.04, "changed most")])
def test_only_a_shift_of_three_points_is_news(change, words):
    now = np.array([0.6 + change, 0.4 - change])
    assert words in clusters.shift(["a", "b"], np.array([0.6, 0.4]), now).title


def test_a_profile_cell_is_shaded_by_its_distance_from_the_overall_mean(result, rows, X):
    shades = cells(clusters.profile(result), "z")
    assert [*shades.columns] == ["1", "2", "3", "All rows"]
    assert [*shades.index] == [*variance_between(X, rows["cluster"]).index]
    assert_allclose(shades[["1", "2", "3"]], X.groupby(rows["cluster"]).mean()[shades.index].T)
    assert_allclose(shades["All rows"], 0)


def test_a_profile_is_orange_above_the_whole_table_and_blue_below(result, rows):
    chart, means = clusters.profile(result), rows.groupby("cluster")["age"].mean()
    ages = cells(chart, "z").loc["age"]

    def warmth(head):
        red, _, blue = cell_color(chart, ages[str(head)])
        return red - blue

    assert warmth(means.idxmax()) > 50
    assert warmth(means.idxmin()) < -50
    assert abs(warmth("All rows")) < 10
    assert chart.title == "How each cluster differs from the whole table"
    assert "Orange lies above the whole table, and blue below it" in chart.note
    assert all(title in chart.note for title in titles(rows))


def test_a_profile_cell_says_the_mean_in_the_files_units(result, rows):
    chart = clusters.profile(result)
    texts = cells(chart, "text").map(as_number)
    features = rows[texts.index]
    means = [*features.groupby(rows["cluster"]).mean().to_numpy(), features.mean()]
    assert_allclose(texts.T, means, rtol=THREE_DIGITS)
    assert chart.figure.data[0].texttemplate == "%{text}"


def test_a_profile_gives_medians_of_a_long_tail_and_shares_of_a_category(table):
    result = analyze(table, Recipe(columns=["age", "spend", "city"], k=3))
    rows, texts = exported(result), cells(clusters.profile(result), "text").map(as_number)
    for label, values, how in (
        ("age, average", rows["age"], "mean"),
        ("spend, median", rows["spend"], "median"),
        ("city: Lima, share", rows["city"] == "Lima", "mean"),
        ("city: Oslo, share", rows["city"] == "Oslo", "mean"),
    ):
        expected = [*values.groupby(rows["cluster"]).agg(how), values.agg(how)]
        assert_allclose(texts.loc[label], expected, rtol=THREE_DIGITS, atol=0.005)


def test_the_top_bar_is_the_feature_that_separates_best(result, rows, X):
    chart, shares = clusters.separation(result), variance_between(X, rows["cluster"])
    drawn = bars(chart)
    assert [*drawn.index] == [*shares.index]
    assert_allclose(drawn["length"], shares)
    assert [*drawn["text"]] == percents(shares)
    assert chart.title == f"{shares.idxmax()} separates the clusters best"


def test_a_wide_table_shows_its_twenty_best_features(wide):
    rows, profile = exported(wide), clusters.profile(wide)
    best = [*variance_between(rows[[*wide.recipe.columns]], rows["cluster"]).index[:20]]
    assert [*bars(clusters.separation(wide)).index] == best
    assert [*cells(profile, "z").index] == best
    assert "the top 20 of 25" in profile.note


def test_the_closest_pair_has_the_nearest_centroids(result, rows, X):
    chart = clusters.distances(result)
    apart = pairwise_distances(X.groupby(rows["cluster"]).mean())
    shades, texts = cells(chart, "z"), cells(chart, "text")
    assert ([*shades.index], [*shades.columns]) == (titles(rows), ["1", "2", "3"])
    assert_allclose(shades, apart, atol=1e-6)
    assert_allclose(texts.map(lambda text: as_number(text or "0")), apart, rtol=THREE_DIGITS)
    assert cell_color(chart, apart.max()).sum() < cell_color(chart, 0).sum()
    a, b = min([(1, 2), (1, 3), (2, 3)], key=lambda pair: apart[pair[0] - 1, pair[1] - 1])
    assert chart.title == f"Clusters {a} and {b} are the closest pair"


def test_a_cross_table_counts_each_value_and_shades_its_share_of_the_cluster(result, rows):
    chart = clusters.by_column(result, "city")
    counts = pd.crosstab(rows["cluster"], rows["city"])
    texts, shades = cells(chart, "text"), cells(chart, "z")
    assert ([*texts.index], sorted(texts.columns)) == (titles(rows), [*counts.columns])
    assert_allclose(texts[counts.columns].map(as_number), counts)
    assert_allclose(shades[counts.columns], counts.div(counts.sum(axis=1), axis=0))
    assert cell_color(chart, 0.8).sum() < cell_color(chart, 0.2).sum()
    agreement = adjusted_rand_score(rows["cluster"], rows["city"])
    assert 0.55 < agreement < 0.85
    assert chart.title == f"The clusters match city well (agreement {agreement:.2f})"


@pytest.mark.parametrize("column", ["income", "spend", "joined"])
def test_a_box_holds_the_middle_half_and_its_whiskers_nine_tenths(result, rows, column):
    figure = clusters.by_column(result, column).figure
    read = as_day if column == "joined" else as_number
    values = rows[column].astype(str).map(read).groupby(rows["cluster"])
    assert labels_at(figure.layout.yaxis, [box.y[0] for box in figure.data]) == titles(rows)
    assert [box.marker.color for box in figure.data] == cluster_colors(3)
    assert {box.orientation for box in figure.data} == {"h"}
    assert figure.layout.xaxis.title.text == column
    for part, share in BOX_PARTS.items():
        drawn = in_units(figure.layout.xaxis, [box[part][0] for box in figure.data], read)
        assert_allclose(drawn, values.quantile(share))


def test_the_boxes_title_names_the_cluster_with_the_highest_median(result, rows):
    medians = rows.groupby("cluster")["income"].median()
    assert clusters.by_column(result, "income").title == (
        f"income is highest in cluster {medians.idxmax()}, with a median of {medians.max():,.0f}"
    )


def test_a_cluster_with_a_few_high_values_is_not_called_highest(table):
    bonus = table["income"].mask((table["age"] < 35) & (table.index % 3 == 0), 120_000)
    result = analyze(table.assign(bonus=bonus), Recipe(columns=["age", "income"], k=3))
    values = exported(result).groupby("cluster")["bonus"]
    highest = values.median().idxmax()
    assert highest != values.quantile(0.75).idxmax()
    assert f"highest in cluster {highest}," in clusters.by_column(result, "bonus").title


def test_a_column_with_values_only_in_rows_left_out_draws_no_boxes(table):
    frame = table.assign(bonus=table["income"].where(table["age"] > 55))
    recipe = Recipe(columns=["age", "income"], k=2, filters=(Filter("age", high=55),))
    chart = clusters.by_column(analyze(frame, recipe), "bonus")
    assert not chart.figure.data
    assert chart.title == "bonus is blank in all the clustered rows"


def pulls_on(row, X, labels):
    """A row's distance to each centroid, nearest first, and each feature's pull to the nearest."""
    squares = (X.groupby(labels).mean() - X.loc[row]) ** 2
    distances = np.sqrt(squares.sum(axis=1)).sort_values()
    own, other = distances.index[:2]
    return distances, (squares.loc[other] - squares.loc[own]).sort_values(ascending=False)


def test_each_feature_pulls_a_row_toward_the_centroid_that_it_is_nearer(result, rows, X):
    names, pulled_away = rows.groupby("cluster")["cluster_name"].first(), []
    shades = dict(enumerate(cluster_colors(3), 1))
    for row in rows.groupby("cluster").head(3).index:
        chart = clusters.pulls(result, why_of(result, row))
        (distances, pulls), drawn = pulls_on(row, X, rows["cluster"]), bars(chart)
        own, other = distances.index[:2]
        assert [*drawn.index] == [*pulls.index]
        assert_allclose(drawn["length"], pulls)
        assert [*drawn["color"]] == [shades[own if pull > 0 else other] for pull in pulls]
        sides = chart.figure.layout.xaxis.title.text
        assert re.fullmatch(f"← toward {other} +toward {own} →", sides)
        assert chart.title == (
            f"It is in “{names[own]}”, {distances[own]:.3g} from the centroid. Next is "
            f"“{names[other]}”, at {distances[other]:.3g}. {pulls.idxmax()} decides it most."
        )
        pulled_away.append(pulls.min() < 0)
    assert any(pulled_away)


def test_the_eight_strongest_pulls_are_shown_whichever_way_they_pull(wide):
    rows = exported(wide)
    X, pulled_away = standardized(rows[[*wide.recipe.columns]]), []
    for row in rows.nsmallest(10, "silhouette").index:
        _, pulls = pulls_on(row, X, rows["cluster"])
        strongest = pulls.abs().nlargest(8).index
        assert {*bars(clusters.pulls(wide, why_of(wide, row))).index} == {*strongest}
        pulled_away.append(pulls[strongest].min() < 0)
    assert any(pulled_away)


def test_a_band_holds_the_rows_that_went_from_one_cluster_to_another(table, result, rows):
    recipe = Recipe(columns=["age", "income"], k=2, filters=(Filter("visits", high=14),))
    other = analyze(table, recipe).named({1: "Most", 2: "Rest"})
    chart, after = clusters.changes(*comparison_of(result, other)), exported(other)
    node = chart.figure.data[0].node
    assert [*node.label] == [*titles(rows), "Left out", *titles(after), "Left out"]
    assert [*node.color[:3], *node.color[4:6]] == cluster_colors(3) + cluster_colors(2)
    assert after["cluster"].isna().any()
    moves = pd.DataFrame({"from": rows["cluster"] - 1, "to": after["cluster"].fillna(3) + 3})
    assert bands(chart) == moves.value_counts().to_dict()
    link = chart.figure.data[0].link
    assert [*map(channels, link.color)] == [channels(node.color[end]) for end in link.target]

    counts = pd.crosstab(rows["cluster"], after["cluster"]).reindex([1, 2, 3], fill_value=0)
    first, second = counts.to_numpy().T
    stay = max(first[a] + second[b] for a in range(3) for b in range(3) if a != b)
    assert chart.title == (
        f"{stay / len(rows):.0%} stay together; {len(rows) - stay} of 150 rows move, "
        "25 of them to or from “Left out”"
    )
    assert re.match("Left, pinned: 3 clusters.*Right, now: 2 clusters", chart.note)
