import io

import numpy as np
import pandas as pd
import pytest
from figures.reading import exported, labels_at, titles
from made_up import every_kind, people
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import adjusted_rand_score

from kmeans_core import Filter, InputError, Recipe, analyze
from kmeans_core.explain.contrast import within_chance

FEATURES = Recipe(["age", "income"], k=3)


@pytest.fixture(scope="module")
def table():
    frame, rng = people(sizes=(200, 150, 100)), np.random.default_rng(3)
    odds = np.repeat([0.3, 0.05, 0.55], (200, 150, 100))
    frame["Churn"] = np.where(rng.random(450) < odds, "Yes", "No")
    frame["sales"] = rng.gamma(2, frame["income"] / 1e3).round(2)
    frame["noise"] = rng.integers(1, 40, 450)
    frame.loc[::50, ["Churn", "sales"]] = None
    return frame


@pytest.fixture(scope="module")
def result(table):
    return analyze(table, FEATURES)


def test_churn_is_proposed_and_given_as_a_rate_with_wilsons_interval(result):
    rows, outcome = exported(result).dropna(), result.exhibits.outcome()
    left = rows["Churn"].eq("Yes").groupby(rows["cluster"])
    assert_allclose(outcome.values, left.mean())
    for low, high, (_, own) in zip(outcome.low, outcome.high, left, strict=True):
        wanted = stats.binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
        assert (low, high) == pytest.approx(wanted, abs=1e-6)
    chart, overall = result.exhibits.outcome_chart(), rows["Churn"].eq("Yes").mean()
    assert chart.title == (
        f"Churn is highest in “{result.names[2]}”: {left.mean().max():.0%}, against "
        f"{overall:.0%} overall and {left.mean().min():.0%} at the lowest"
    )
    bars, texts = chart.figure.data
    assert labels_at(chart.figure.layout.yaxis, bars.y) == titles(rows)
    assert_allclose(bars.x, left.mean())
    assert_allclose(bars.x + bars.error_x.array, outcome.high)
    assert_allclose(bars.x - bars.error_x.arrayminus, outcome.low)
    assert [*texts.text] == [f"{rate:.0%}" for rate in left.mean()]
    assert chart.figure.layout.shapes[0].x0 == pytest.approx(overall)
    assert "blank for 9 rows" in chart.note


def test_a_number_gives_its_average_and_share_of_the_total_in_every_file(result):
    result = result.with_outcome("sales")
    sales, outcome = exported(result).groupby("cluster")["sales"], result.exhibits.outcome()
    shares = sales.sum() / sales.sum().sum()
    assert_allclose(outcome.of_total, shares)
    ends = stats.t.interval(0.95, sales.count() - 1, sales.mean(), sales.sem())
    assert_allclose([outcome.low, outcome.high], ends)
    said = result.exhibits.cards()[1].outcome
    assert said.endswith(f"{shares[2]:.0%} of the total.")
    assert said.encode() in result.to_html()
    sheet = pd.read_excel(io.BytesIO(result.to_excel()), "Outcome", engine="openpyxl")
    assert_allclose(sheet["Outcome: average sales"][:3], sales.mean(), rtol=1e-3)


def test_an_outcome_says_if_it_is_a_feature_a_known_grouping_or_mere_chance(result, table):
    def chart(column):
        return result.with_outcome(column).exhibits.outcome_chart()

    assert "it shaped the clusters" in chart("age").note
    assert chart("noise").title.endswith("which could be chance")
    agreement = adjusted_rand_score(result.labels, table["city"])
    assert f"(agreement {agreement:.2f})" in chart("city").title + chart("city").note
    assert "agreement" not in chart("Churn").title + chart("Churn").note
    assert chart(None) is None
    shares = pd.crosstab(result.labels, table["city"], normalize="index")
    drawn = chart("city").figure
    assert_allclose(drawn.data[0].z[:3], shares[labels_at(drawn.layout.xaxis, range(3))])


def test_by_cluster_equals_pandas_on_the_export_with_flagged_rows_and_filters(table):
    frame = table.assign(income=table["income"].mask(table.index == 3, 9e9))
    result = analyze(frame, Recipe(["age", "income"], k=3, filters=[Filter("noise", high=30)]))
    rows = pd.read_csv(io.BytesIO(result.to_csv())).dropna(subset="cluster")
    shares = pd.crosstab(rows["cluster"], rows["Churn"], normalize="index")
    assert [*result.by_cluster("Churn")] == ["No", "Yes"]
    assert [*result.by_cluster("Churn").index] == [1, 2, 3]
    assert_allclose(result.by_cluster("Churn"), shares)
    for name in "sales", "income":
        wanted = rows.groupby("cluster")[name].agg(["mean", "median", "sum"])
        assert_allclose(result.by_cluster(name)[["mean", "median", "total"]], wanted)
    with pytest.raises(InputError, match="no column “nope”"):
        result.by_cluster("nope")


def test_the_profile_ranks_all_columns_by_independent_statistics(result):
    rows = exported(result)
    ranked = {each.variable.column: each for each in result.exhibits.ranked_columns()}
    assert {*ranked} == {"age", "income", "city", "Churn", "sales", "noise"}
    assert [*ranked][-1] == "noise"
    test = stats.kruskal(*(own for _, own in rows.groupby("cluster")["noise"]))
    assert ranked["noise"].contrast.p_value == pytest.approx(test.pvalue)
    assert ranked["noise"].contrast.strength == pytest.approx(test.statistic / (len(rows) - 1))
    crossed = pd.crosstab(rows["cluster"], rows["Churn"])
    cramer = stats.contingency.association(crossed)
    assert ranked["Churn"].contrast.strength == pytest.approx(cramer**2)
    assert [name for name, each in ranked.items() if each.by_chance] == ["noise"]
    assert ranked["age"].remark == "Feature"
    lines = {line.label: line for _, own in result.exhibits.profile(0, 9) for line in own}
    assert_allclose(lines["age"].values[:3], rows.groupby("cluster")["age"].mean())
    assert [*np.sign(lines["age"].shades)] == [*np.sign(lines["age"].values - rows["age"].mean())]
    is_lima = rows["city"] == "Lima"
    wanted = [*is_lima.groupby(rows["cluster"]).mean(), is_lima.mean()]
    assert_allclose(lines["city: Lima"].values, wanted)


def test_of_many_unrelated_columns_hardly_any_passes_for_real():
    fooled = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        noise = {f"n{i}x": rng.lognormal(size=150) for i in range(20)}
        noise |= {f"c{i}x": rng.choice([*"abcd"], 150, p=[0.6, 0.3, 0.07, 0.03]) for i in range(20)}
        ranked = analyze(people().assign(**noise), FEATURES).exhibits.ranked_columns()
        fooled += any(not each.by_chance for each in ranked if each.variable.column in noise)
    assert fooled <= 2
    assert within_chance(np.array([0.03, 0.001, 0.04])).tolist() == [True, False, True]


@pytest.mark.parametrize("features", [["income"], [*every_kind()]])
def test_every_kind_of_column_can_be_the_outcome_and_is_in_the_profile(features):
    result = analyze(every_kind(), Recipe(features, k=3))
    assert {each.variable.column for each in result.exhibits.ranked_columns()} == {*every_kind()}
    for name in every_kind():
        exhibits = result.with_outcome(name).exhibits
        assert "nan" not in exhibits.outcome_chart().title + exhibits.cards()[0].outcome
        assert len(result.by_cluster(name)) == 3


def test_a_card_has_bars_on_one_scale_and_names_typical_rows():
    frame = people().assign(
        id=[f"{a}{b} Lee" for a in "ABCDEF" for b in "abcdefghijklmnopqrstuvwxy"]
    )
    result = analyze(frame.rename(columns={"id": "name"}), FEATURES)
    card, rows = result.exhibits.cards()[1], exported(result)
    [income] = [each for each in card.differences if each.label == "income"]
    own = rows[rows["cluster"] == 2]
    assert (income.own, income.overall) == pytest.approx(
        (own["income"].mean(), rows["income"].mean())
    )
    assert income.along(income.overall) == pytest.approx(income.overall / income.own)
    assert [*card.examples] == [*own.nsmallest(3, "distance")["name"]]
    assert card.examples[0].encode() not in result.to_html()
    assert not analyze(people(), FEATURES).exhibits.cards()[0].examples  # IDs are no names.
