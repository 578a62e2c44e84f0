import numpy as np
import pandas as pd
import pytest
from figures.internals import view_of
from figures.reading import (
    as_day,
    as_number,
    channels,
    cluster_colors,
    exported,
    in_units,
    titles,
)
from made_up import people
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

from kmeans_core import Recipe, analyze
from kmeans_core.figures import maps

SHOWN = ["income", "age"]


def places(chart, trace):
    """A trace's points in the file's units, as read from the ticks: (points, axes)."""
    return np.column_stack([in_units(chart.figure.layout[f"{e}axis"], trace[e]) for e in "xy"])


@pytest.mark.parametrize("columns", [SHOWN, ["age", "visits"]])
def test_rows_lie_at_their_values_and_centroids_at_their_means(result, rows, columns):
    chart = maps.cluster_map(result, view_of(result, columns))
    *clouds, centroids = chart.figure.data
    by_cluster = rows.groupby("cluster")[columns]
    for cloud, (_, own) in zip(clouds, by_cluster, strict=True):
        assert_allclose(places(chart, cloud), own[columns])
    assert_allclose(places(chart, centroids), by_cluster.mean())
    axes = chart.figure.layout
    assert [axes[f"{letter}axis"].title.text for letter in "xy"] == columns
    assert chart.title == "Where the 3 clusters lie"


def test_each_cluster_has_its_own_name_number_color_and_shape(result, rows):
    figure = maps.cluster_map(result, view_of(result, SHOWN)).figure
    *clouds, centroids = figure.data
    assert figure.layout.showlegend
    assert [cloud.name for cloud in clouds] == titles(rows)
    assert [cloud.marker.color for cloud in clouds] == cluster_colors(3)
    assert len({cloud.marker.symbol for cloud in clouds}) == 3
    assert [*centroids.text] == ["1", "2", "3"]
    assert [*centroids.marker.line.color] == cluster_colors(3)


def test_hovering_over_a_point_describes_that_row(result, rows):
    *clouds, _ = maps.cluster_map(result, view_of(result, SHOWN)).figure.data
    for cloud, (_, own) in zip(clouds, rows.groupby("cluster"), strict=True):
        lines = [text.split("<br>")[1:] for text in cloud.hovertext]
        said = pd.DataFrame([dict(line.split(": ") for line in each) for each in lines])
        assert [*said["id"]] == [*own["id"]]
        heads = [text.split("<br>")[0] for text in cloud.hovertext]
        assert heads == [f"<b>Row {row + 1}</b>" for row in own.index]
        assert_allclose(said[SHOWN].astype(float), own[SHOWN])


def test_more_features_than_axes_are_drawn_on_their_principal_components(result, rows, X):
    chart, pca = maps.cluster_map(result, view_of(result)), PCA(2).fit(X)
    *clouds, centroids = chart.figure.data
    expected = pd.DataFrame(pca.transform(X), rows["cluster"]).sort_index(kind="stable")
    drawn = np.vstack([np.column_stack([cloud.x, cloud.y]) for cloud in clouds])
    expected *= np.sign(drawn[0] * expected.iloc[0])  # A component may point either way.
    assert_allclose(drawn, expected, atol=1e-6)
    means = expected.groupby("cluster").mean()
    assert_allclose(np.column_stack([centroids.x, centroids.y]), means, atol=1e-6)
    layout, (first, second) = chart.figure.layout, pca.explained_variance_ratio_
    drawn = pd.DataFrame(drawn, rows.sort_values("cluster", kind="stable").index)
    for axis, share, (_, own) in zip(
        (layout.xaxis, layout.yaxis), (first, second), drawn.items(), strict=True
    ):
        along, title = X.corrwith(own), axis.title.text.replace("<br>", " ")
        best = along.abs().idxmax()
        assert title.startswith(f"{'More' if along[best] > 0 else 'Less'} {best}")
        assert title.endswith(f"({share:.0%} of variance)")
    for arrow in view_of(result).arrows:
        assert_allclose([arrow.x, arrow.y], drawn.corrwith(X[arrow.label]))
    assert f"{first + second:.0%} of the variance" in chart.note


def test_a_cosine_centroid_is_drawn_in_the_middle_of_its_rows(table):
    result = analyze(table, Recipe(columns=SHOWN, k=3, metric="cosine"))
    chart = maps.cluster_map(result, view_of(result))
    means = exported(result).groupby("cluster")[SHOWN].mean()
    assert_allclose(places(chart, chart.figure.data[-1]), means)


def test_the_ticks_of_a_log_axis_and_a_date_axis_lie_among_the_rows_they_describe(table):
    recipe = Recipe(columns=["spend", "joined"], k=2, log={"spend": True})
    result = analyze(table, recipe)
    figure = maps.cluster_map(result, view_of(result)).figure
    rows, (*clouds, _) = exported(result).sort_values("cluster", kind="stable"), figure.data
    x, y = (np.concatenate([cloud[letter] for cloud in clouds]) for letter in "xy")
    assert_allclose(in_units(figure.layout.yaxis, y, as_day), rows["joined"].map(as_day))
    axis = figure.layout.xaxis
    assert axis.title.text == "spend (log scale)"
    ticks = np.array([*map(as_number, axis.ticktext)])
    assert sum((rows["spend"].min() < ticks) & (ticks < rows["spend"].max())) >= 3
    for place, tick in zip(axis.tickvals, ticks, strict=True):
        assert [*(x < place)] == [*(rows["spend"] < tick)]


@pytest.mark.parametrize("outliers", ["keep", "cap"])
def test_ticks_span_the_rows_and_stay_evenly_spaced_beyond_a_cap(table, outliers):
    frame = table.assign(visits=table["visits"].mask(table.index == 0, 27))
    result = analyze(frame, Recipe(columns=["visits", "income"], k=2, outliers=outliers))
    chart = maps.cluster_map(result, view_of(result))
    drawn = np.vstack([places(chart, cloud) for cloud in chart.figure.data[:-1]])
    assert drawn[:, 0].max() == pytest.approx(27)
    for axis, values in zip(
        (chart.figure.layout.xaxis, chart.figure.layout.yaxis), drawn.T, strict=True
    ):
        ticks = [*map(as_number, axis.ticktext)]
        assert ticks[0] <= values.min() < ticks[2]
        assert ticks[-3] < values.max() <= ticks[-1]
        assert 4 <= len(ticks) <= 10


def test_a_large_table_is_drawn_as_a_sample_that_keeps_its_small_cluster():
    result = analyze(people(sizes=(2_200, 1_400, 50)), Recipe(columns=SHOWN, k=3, outliers="keep"))
    chart, rows = maps.cluster_map(result, view_of(result), legend=False), exported(result)
    *clouds, centroids = chart.figure.data
    for cloud, (_, own) in zip(clouds, rows.groupby("cluster"), strict=True):
        assert {*map(tuple, places(chart, cloud).round(2))} <= {*map(tuple, own[SHOWN].to_numpy())}
    assert len(clouds[2].x) == (rows["cluster"] == 3).sum()
    drawn = sum(len(cloud.x) for cloud in clouds)
    assert drawn < len(rows)
    assert f"It draws {drawn:,} of {len(rows):,} rows" in chart.note
    assert_allclose(places(chart, centroids), rows.groupby("cluster")[SHOWN].mean())
    assert not chart.figure.layout.showlegend


def test_an_outline_follows_its_clusters_spread_and_holds_most_of_its_rows(result, rows):
    columns = ["visits", "income"]
    chart = maps.outline_map(result, view_of(result, columns))
    *outlines, centroids = chart.figure.data
    for outline, (_, own) in zip(outlines, rows.groupby("cluster")[columns], strict=True):
        own, inverse = own[columns], np.linalg.inv(own[columns].cov(ddof=0))
        edge, members = (
            np.einsum("ij,jk,ik->i", gaps, inverse, gaps)  # squared Mahalanobis distances
            for gaps in (places(chart, outline) - own.mean().to_numpy(), own - own.mean())
        )
        assert_allclose(edge, edge[0], rtol=1e-6)
        assert 0.65 < np.mean(members < edge[0]) < 0.95
    assert_allclose(places(chart, centroids), rows.groupby("cluster")[columns].mean())
    assert chart.title == "Where the 3 clusters lie"


def test_an_outline_has_its_clusters_name_and_color(result, rows):
    *outlines, _ = maps.outline_map(result, view_of(result)).figure.data
    assert [outline.name for outline in outlines] == titles(rows)
    assert [outline.line.color for outline in outlines] == cluster_colors(3)
    assert [channels(each.fillcolor) for each in outlines] == [*map(channels, cluster_colors(3))]
