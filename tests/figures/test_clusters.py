import re

import numpy as np
import pandas as pd
import pytest
from figures.internals import comparison_of, why_of
from figures.reading import (
    as_number,
    bands,
    bars,
    cell_color,
    cells,
    channels,
    cluster_colors,
    exported,
    percents,
    standardized,
    titles,
)
from made_up import groups
from numpy.testing import assert_allclose
from sklearn.metrics import pairwise_distances

from kmeans_core import Filter, Recipe, analyze
from kmeans_core.figures import clusters

THREE_DIGITS = 5e-3


@pytest.fixture(scope="module")
def wide():
    """25 features, of which the last two separate the groups best."""
    X = groups(4, rows=30, columns=25, apart=5)[0][:, ::-1].round(3)
    frame = pd.DataFrame(X).add_prefix("f")
    return analyze(frame, Recipe(columns=[*frame], k=4))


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


def test_the_title_names_the_cluster_that_brings_most_beyond_its_size(table):
    result = analyze(table.rename(columns={"income": "revenue"}), Recipe(["age", "revenue"], k=3))
    result = result.with_outcome("revenue")
    rows = exported(result)
    of_rows = rows["cluster_name"].value_counts(normalize=True)
    of_total = rows.groupby("cluster_name")["revenue"].sum() / rows["revenue"].sum()
    name = (of_total - of_rows).idxmax()
    assert name != of_total.idxmax()
    assert result.exhibits.outcome_chart().title == (
        f"“{name}” has {of_rows[name]:.0%} of the rows and {of_total[name]:.0%} of revenue"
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
            f"It is {distances[own]:.3g} from its centroid, and {distances[other]:.3g} from the "
            f"next, “{names[other]}”. {pulls.idxmax().capitalize()} decides it most."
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
