from collections import Counter

import numpy as np
import pandas as pd
import pytest
from figures.internals import silhouettes_of
from figures.reading import (
    as_number,
    bands,
    channels,
    cluster_colors,
    exported,
    labels_at,
    reads_downward,
    standardized,
)
from made_up import groups
from numpy.testing import assert_allclose
from sklearn.metrics import calinski_harabasz_score, silhouette_samples, silhouette_score

from kmeans_core import Recipe, analyze, sweep
from kmeans_core.base.palette import ACCENT, GRAY
from kmeans_core.figures import choosing

POINTS = groups(4, rows=40)[0][15:]
KS = range(1, 9)
CURVES = [choosing.elbow, choosing.silhouette_by_k, choosing.calinski_harabasz, choosing.gap]


@pytest.fixture(scope="module")
def swept():
    return sweep(POINTS, KS)


def curve(chart):
    [line] = chart.figure.data
    assert not reads_downward(chart.figure.layout.yaxis)
    return pd.Series(line.y, line.x)


def marks(chart):
    return [(mark.text, mark.x, mark.y) for mark in chart.figure.layout.annotations]


def test_the_elbow_is_marked_on_the_inertia_at_the_true_number_of_groups(swept):
    chart, frame = choosing.elbow(swept, chosen=6), pd.DataFrame(POINTS)
    inertia = {
        k: ((frame - frame.groupby(swept.fits[k].labels).transform("mean")) ** 2).sum().sum()
        for k in KS
    }
    assert curve(chart).to_dict() == pytest.approx(inertia)
    assert marks(chart) == [("elbow", 4, pytest.approx(inertia[4]))]
    assert chart.title == "The elbow is at k = 4"
    assert chart.figure.layout.yaxis.title.text == "Inertia"


def test_one_round_cloud_has_no_elbow_to_mark():
    chart = choosing.elbow(sweep(groups(1, rows=400)[0], KS), chosen=3)
    assert not marks(chart)
    assert chart.title == "There is no clear elbow"


@pytest.mark.parametrize(
    ("draw", "score", "name"),
    [
        (choosing.silhouette_by_k, silhouette_score, "mean silhouette"),
        (choosing.calinski_harabasz, calinski_harabasz_score, "Calinski-Harabasz score"),
    ],
)
def test_highest_marks_the_k_that_scikit_learn_scores_highest(swept, draw, score, name):
    chart = draw(swept, chosen=6)
    scores = {k: score(POINTS, swept.fits[k].labels) for k in KS[1:]}
    best = max(scores, key=scores.get)
    assert curve(chart).to_dict() == pytest.approx(scores)
    assert marks(chart) == [("highest", best, pytest.approx(scores[best]))]
    assert chart.title == f"The {name} is highest at k = {best}"
    assert chart.figure.layout.yaxis.title.text.lower() == name.lower()


def test_each_curve_marks_its_own_answer_when_the_measures_disagree():
    points, truth = groups(4, rows=40, apart=6)
    points[truth > 1, 0] += 10_000  # Two pairs of groups, far apart.
    swept = sweep(points, KS[1:])
    assert swept.best_k == 4
    for draw, k in zip(CURVES, (2, 2, 4, 4), strict=True):
        chart = draw(swept, chosen=6)
        assert [x for _, x, _ in marks(chart)] == [k]
        assert chart.title.endswith(f"k = {k}")


def test_the_gap_peaks_at_the_true_number_of_groups_and_shows_its_errors(swept):
    # The gap rests on random noise, so the published scores are the only exact reference.
    chart, scores = choosing.gap(swept, chosen=6), swept.scores
    assert curve(chart).to_dict() == scores["gap"].to_dict()
    assert_allclose(chart.figure.data[0].error_y.array, scores["gap_error"])
    assert marks(chart) == [("highest", 4, scores["gap"].max())]
    assert chart.title == "The gap statistic is highest at k = 4"


@pytest.mark.parametrize("draw", CURVES)
def test_the_chosen_k_alone_has_a_large_colored_dot(swept, draw):
    [line] = draw(swept, chosen=6).figure.data
    sizes, shades = pd.Series(line.marker.size, line.x), pd.Series(line.marker.color, line.x)
    assert sizes[6] > sizes.drop(6).max()
    assert (shades[6], {*shades.drop(6)}) == (ACCENT, {GRAY})


@pytest.mark.parametrize("draw", CURVES)
def test_hovering_over_a_dot_gives_its_k_and_its_score(swept, draw):
    [line] = draw(swept, chosen=6).figure.data
    ks, scores = zip(*(text.split(": ") for text in line.hovertext), strict=True)
    assert [*ks] == [f"k = {k}" for k in line.x]
    assert_allclose([*map(as_number, scores)], line.y, rtol=5e-3)


def test_a_silhouette_plot_has_a_bar_for_each_row_best_first(result, rows, X):
    chart = choosing.silhouette_plot(silhouettes_of(result))
    scores = pd.Series(silhouette_samples(X, rows["cluster"]))
    for trace, (cluster, own) in zip(
        chart.figure.data, scores.groupby(rows["cluster"]), strict=True
    ):
        assert_allclose(trace.x[1:-1:2], own.sort_values(ascending=False), atol=1e-4)
        assert (np.diff(trace.y) >= 0).all()
        assert np.ptp(trace.y) == pytest.approx(len(own) / len(rows), abs=1e-4)
        assert trace.name == f"Cluster {cluster}: {own.mean():.2f}"
    [line] = chart.figure.layout.shapes
    assert_allclose([line.x0, line.x1], scores.mean())
    assert chart.title == f"The mean silhouette is {scores.mean():.2f}"
    assert scores.min() > 0
    assert "No row scores below 0" in chart.note


def test_each_silhouette_block_lies_beside_its_number_in_its_color(result):
    figure = choosing.silhouette_plot(silhouettes_of(result)).figure
    axis = figure.layout.yaxis
    assert reads_downward(axis)
    assert labels_at(axis, axis.tickvals) == ["1", "2", "3"]
    assert_allclose(axis.tickvals, [np.mean(trace.y) for trace in figure.data], atol=1e-4)
    assert (np.diff(np.concatenate([trace.y for trace in figure.data])) >= 0).all()
    assert [trace.fillcolor for trace in figure.data] == cluster_colors(3)


def test_rows_with_a_negative_silhouette_are_in_view_and_counted():
    frame = pd.DataFrame(groups(1, rows=80, columns=6)[0].round(3)).add_prefix("f")
    result = analyze(frame, Recipe(columns=[*frame], k=5))
    rows, chart = exported(result), choosing.silhouette_plot(silhouettes_of(result))
    scores = silhouette_samples(standardized(rows[[*frame]]), rows["cluster"])
    assert chart.figure.layout.xaxis.range[0] < scores.min() < 0
    assert f"{np.mean(scores < 0):.0%} of rows score below 0" in chart.note


def test_a_flow_has_a_band_for_each_count_in_the_color_of_where_it_ends():
    shades = [["#010101", "#020202"], ["#030303", "#040404", "#050505"]]
    counts = [np.array([[5, 0, 2], [0, 7, 1]])]
    [flow] = choosing.flow_figure([["a", "b"], ["x", "y", "z"]], shades, counts, 300).data
    names, link = flow.node.label, flow.link
    drawn = {
        (names[start], names[end], rows, channels(shade)[0])
        for start, end, rows, shade in zip(
            link.source, link.target, link.value, link.color, strict=True
        )
    }
    assert drawn == {("a", "x", 5, 3), ("a", "z", 2, 5), ("b", "y", 7, 4), ("b", "z", 1, 5)}
    assert [*flow.node.color] == shades[0] + shades[1]


@pytest.mark.parametrize(("chosen", "ks"), [(3, range(1, 7)), (6, range(2, 9))])
def test_splits_follow_the_rows_from_each_k_to_the_next(swept, chosen, ks):
    chart = choosing.splits(swept, chosen)
    nodes = [(k, cluster) for k in ks for cluster in range(k)]
    expected = Counter(
        (nodes.index((k, before)), nodes.index((k + 1, after)))
        for k in ks[:-1]
        for before, after in zip(swept.fits[k].labels, swept.fits[k + 1].labels, strict=True)
    )
    assert bands(chart) == expected
    texts, places, _ = zip(*marks(chart), strict=True)
    assert [*texts] == [f"<b>k = {k}</b>" if k == chosen else f"k = {k}" for k in ks]
    assert_allclose(places, np.linspace(0, 1, len(ks)))
    assert chart.title == f"How the clusters split, from {ks[0]} to {ks[-1]} clusters"


def test_a_split_takes_the_color_of_the_chosen_cluster_that_holds_most_of_it(swept):
    expected = []
    for k in range(1, 7):
        shares = pd.crosstab(swept.fits[k].labels, swept.fits[4].labels, normalize="index")
        for _, share in shares.iterrows():
            expected.append(cluster_colors(4)[share.idxmax()] if share.max() > 0.75 else GRAY)
    assert [*choosing.splits(swept, 4).figure.data[0].node.color] == expected


def test_splits_are_gray_if_the_chosen_k_was_not_swept(swept):
    assert {*choosing.splits(swept, 20).figure.data[0].node.color} == {GRAY}
