import numpy as np
import pandas as pd
import pytest
from figures.internals import feature_of, shares_of
from figures.reading import as_number, bars, exported, in_units, percents
from made_up import groups
from numpy.testing import assert_allclose

from kmeans_core import Recipe, analyze
from kmeans_core.base.palette import ACCENT
from kmeans_core.figures import features

SPREADS = {"a": 2, "b": 4, "c": 3}


@pytest.fixture(scope="module")
def frame():
    X = groups(1, rows=80, columns=3)[0] * [*SPREADS.values()]
    return pd.DataFrame(X.round(3), columns=[*SPREADS])


def shares_chart(frame, **choices):
    """The chart, and each column's share of the variance in the file."""
    result = analyze(frame, Recipe(columns=[*frame], k=2, **choices))
    variances = exported(result)[[*frame]].var()
    return features.distance_shares(shares_of(result)), variances / variances.sum()


def test_a_features_share_follows_its_variance_until_scaling_evens_it_out(frame):
    chart, shares = shares_chart(frame)
    before, shares = bars(chart, "As in the file"), shares.sort_values(ascending=False)
    assert [*before.index] == [*shares.index]
    assert_allclose(before["length"], shares)
    assert [*before["text"]] == percents(shares)
    assert_allclose(bars(chart, "With your choices")["length"], 1 / 3)
    assert chart.title == (
        f"Unscaled, b makes up {shares['b']:.0%} of the distance between rows. "
        "Now each feature counts the same: 33%."
    )


def test_the_feature_with_the_most_weight_comes_first_and_counts_most(frame):
    chart, shares = shares_chart(frame, weights={"a": 3})
    after = bars(chart, "With your choices")
    assert [*after.index] == ["a", "b", "c"]
    assert_allclose(after["length"], [0.6, 0.2, 0.2])
    assert chart.title == (
        f"Unscaled, b makes up {shares['b']:.0%} of the distance between rows. "
        "Now a counts most: 60%."
    )


def test_with_no_scaling_the_shares_stay_as_they_are(frame):
    chart, shares = shares_chart(frame, scaling="none")
    assert bars(chart, "With your choices")["length"].to_dict() == pytest.approx(shares.to_dict())
    assert "Now" not in chart.title


def test_of_many_features_the_twenty_loudest_are_shown():
    X = groups(1, rows=80, columns=24)[0] * np.arange(1, 25)
    chart, shares = shares_chart(pd.DataFrame(X.round(3)).add_prefix("f"))
    assert [*bars(chart, "As in the file").index] == [*shares.nlargest(20).index]
    assert chart.note == "The top 20 of 24 features."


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
