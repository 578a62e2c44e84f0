import numpy as np
import pandas as pd
import pytest
from figures.internals import feature_of, shares_of
from figures.reading import as_number, exported, in_units
from made_up import groups
from numpy.testing import assert_allclose

from kmeans_core import Recipe, analyze
from kmeans_core.base.palette import ACCENT
from kmeans_core.features.shares import what_scaling_does
from kmeans_core.figures import features

SPREADS = {"a": 2, "b": 4, "c": 3}


@pytest.fixture(scope="module")
def frame():
    X = groups(1, rows=80, columns=3)[0] * [*SPREADS.values()]
    return pd.DataFrame(X.round(3), columns=[*SPREADS])


def shares_of_distance(frame, **choices):
    """Ours, and each column's share of the variance in the file."""
    result = analyze(frame, Recipe(columns=[*frame], k=2, **choices))
    variances = exported(result)[[*frame]].var()
    return shares_of(result), variances / variances.sum()


def test_a_features_share_follows_its_variance_until_scaling_evens_it_out(frame):
    ours, shares = shares_of_distance(frame)
    assert_allclose([share.before for share in ours], shares)
    assert what_scaling_does(ours) == (
        f"Unscaled, b makes up {shares['b']:.0%} of the distance between rows; "
        "now each feature counts the same, 33%."
    )


def test_the_feature_with_the_most_weight_counts_most(frame):
    ours, _ = shares_of_distance(frame, weights={"c": 3})
    assert what_scaling_does(ours).endswith("now c counts most, 60%.")


def test_with_no_scaling_the_shares_stay_as_they_are(frame):
    ours, shares = shares_of_distance(frame, scaling="none")
    assert_allclose([share.after for share in ours], shares)
    assert "now" not in what_scaling_does(ours)


def test_a_histogram_counts_the_rows_near_each_value(result, rows):
    chart = features.distribution(*feature_of(result, "income"))
    [bar], axis = chart.figure.data, chart.figure.layout.xaxis
    counts, edges = np.histogram(rows["income"], len(bar.x))
    middles = (edges[:-1] + edges[1:]) / 2
    assert [*bar.y] == [*counts]
    assert_allclose(in_units(axis, bar.x), middles)
    hovered = np.array([[*map(as_number, text.split()[::3])] for text in bar.hovertext])
    assert_allclose(hovered, np.column_stack([counts, middles]), rtol=1e-4)
    assert {*bar.marker.color} == {ACCENT}
    assert (chart.title, axis.title.text) == ("income has no outliers", "income")


def test_outliers_at_both_ends_are_counted_and_their_bars_stand_out(frame):
    frame = frame.copy()
    frame.loc[:2, "a"] = frame["a"].median() + np.array([-16, 16, 17])
    result = analyze(frame, Recipe(columns=[*frame], k=2, outliers="keep"))
    values, chart = exported(result)["a"], features.distribution(*feature_of(result, "a"))
    low, high = values.quantile([0.25, 0.75])
    usual = values.between(low - 3 * (high - low), high + 3 * (high - low))
    [bar] = chart.figure.data
    marked = np.array(bar.marker.color) != ACCENT
    assert (~usual).sum() == 3
    assert [*(bar.y * marked)] == [*np.histogram(values[~usual], len(bar.x))[0]]
    assert chart.title == "a has 3 outliers"
