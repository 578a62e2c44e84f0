import numpy as np
import pandas as pd
import pytest
from made_up import csv, people
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from kmeans_core import (
    Filter,
    Grouping,
    InputError,
    Recipe,
    Summary,
    analyze,
    read_table,
    sample_table,
)
from kmeans_core.columns.survey import survey
from kmeans_core.features.prepared import prepare
from kmeans_core.shape.proposals import repeating_key
from kmeans_core.tables.read import as_table

RNG = np.random.default_rng(0)
GROUP = np.repeat(np.arange(3), (60, 50, 40))


def prepared(frame, **choices):
    return prepare(as_table(frame), Recipe(**choices))


def topics(result):
    return {notice.topic: notice for notice in result.notices}


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("same", [7] * 150, "the same in every row"),
        ("", range(1, 151), "row numbers"),
        ("Unnamed: 0", range(150), "row numbers"),
        ("CustomerID", RNG.integers(1e4, 1e6, 150), "an ID"),
        ("account no", RNG.integers(1e4, 1e6, 150), "an ID"),
        ("shuffled", RNG.permutation(150) + 900, "an ID"),
        ("Zip Code", RNG.integers(1e4, 1e5, 150), "postal code"),
        ("Channel", RNG.integers(1, 3, 150), "code"),
        ("Region", RNG.integers(1, 6, 150), "code"),
        ("rare", [0] * 148 + [1, 5], "nearly constant"),
        ("sparse", [1.5, 2.5, None, None, None] * 30, "mostly blank"),
        (
            "comment",
            [f"{i} words that run on and on and on, as comments will do" for i in range(150)],
            "free text",
        ),
        ("rating", RNG.integers(1, 4, 150), ""),
        ("Number of visits", RNG.integers(0, 900, 150), ""),
        ("Price index", RNG.integers(80, 130, 150), ""),
        ("Customer", RNG.integers(1e4, 1e6, 150), "an ID"),
        ("studentid", RNG.integers(1e4, 1e6, 150), "an ID"),
        ("Mobile", RNG.integers(7e9, 8e9, 150), "phone number"),
        ("card", RNG.integers(1e12, 9e12, 150), "an ID"),
        ("Phone calls", RNG.integers(0, 90, 150), ""),
        ("visits_num", RNG.integers(0, 90, 150), ""),
        ("Lines of code", RNG.integers(0, 9000, 150), ""),
        ("paid", RNG.integers(0, 900, 150), ""),
    ],
)
def test_a_column_is_a_feature_unless_there_is_a_reason(name, values, reason):
    frame = people()
    frame[name] = list(values)
    result = prepare(read_table(csv(frame)), Recipe())
    about = [*result.columns.values()][-1]
    assert reason in about.reason
    assert (about.name in result.recipe.columns) == (not reason)


def test_a_table_with_nothing_usable_says_why():
    with pytest.raises(InputError, match=r"no column of amounts.*“id” \(an ID\)"):
        prepared(people()[["id"]].assign(same=1))


def test_a_survey_of_yes_and_no_still_gets_features():
    answers = pd.DataFrame(RNG.choice(["yes", "no"], (40, 3)), columns=[*"abc"])
    assert prepared(answers).recipe.columns == ("a", "b", "c")


@pytest.mark.parametrize(
    ("scaling", "scaler"),
    [("standard", StandardScaler), ("minmax", MinMaxScaler), ("robust", RobustScaler)],
)
@pytest.mark.parametrize("blanks", ["median", "mean"])
def test_filling_and_scaling_equal_scikit_learn(scaling, scaler, blanks):
    frame = people()[["age", "income"]]
    frame.loc[[3, 90], "age"] = np.nan
    result = prepared(frame, scaling=scaling, blanks=blanks)
    assert pytest.approx(scaler().fit_transform(frame.fillna(frame.agg(blanks)))) == result.X
    assert "2 in “age”" in topics(result)["blanks"].text


def test_a_skewed_column_is_logged_whatever_its_unit_and_the_log_can_be_undone():
    spend = np.random.default_rng(1).lognormal(0, 1.3, 300) * ([1] * 299 + [-1])
    wanted = np.sign(spend) * np.log1p(np.abs(spend) / np.median(np.abs(spend)))
    for unit in (1, 1e-6, 1e9):
        result = prepared(pd.DataFrame({"spend": spend * unit}))
        assert result.X[:, 0] == pytest.approx((wanted - wanted.mean()) / wanted.std())
        assert not result.encoded.flagged.any()
    for choices in ({"log": {"spend": False}}, {"scaling": "none"}):
        result = prepared(pd.DataFrame({"spend": spend}), **choices)
        assert np.corrcoef(result.X[:, 0], spend)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("typos", [{7: 9999}, {7: 9999, 70: 450, 120: -3000}, {7: 1e300}])
def test_wild_values_shape_nothing_but_get_their_nearest_cluster(typos):
    frame = people()
    frame.loc[[*typos], "age"] = [*typos.values()]
    result = analyze(frame)
    clean = analyze(frame.drop(index=[*typos]))
    assert result.k == 3
    assert adjusted_rand_score(np.delete(GROUP, [*typos]), result.labels.drop([*typos])) == 1
    assert np.flatnonzero(result.prepared.encoded.flagged).tolist() == [*typos]
    assert result.labels.notna().all()
    assert result.means.to_numpy() == pytest.approx(clean.means.to_numpy())
    assert not result.recipe.log["age"]


def test_a_real_small_group_stays_in():
    X = np.vstack([RNG.normal(size=(990, 2)), RNG.normal(40, 1, (10, 2))])
    result = analyze(pd.DataFrame(X, columns=["a", "b"]))
    assert not result.prepared.encoded.flagged.any()
    assert result.labels.value_counts().min() == 10


def test_outliers_can_be_kept_capped_or_set_aside():
    frame = pd.DataFrame({"v": [*np.linspace(0, 10, 98), 24, 9999]})
    results = {
        way: prepared(frame, outliers=way, scaling="none")
        for way in ("wild", "keep", "cap", "set_aside")
    }
    assert {way: len(result.X) for way, result in results.items()} == {
        "wild": 99,
        "keep": 100,
        "cap": 100,
        "set_aside": 98,
    }
    assert results["keep"].X.max() == 9999
    assert results["cap"].X[-1] == results["cap"].X[-2] < 24


def test_a_stand_in_counts_as_blank_but_stays_in_the_table():
    frame = people()
    frame.loc[[1, 2, 3], "income"] = -999
    result = analyze(frame)
    assert "-999" in topics(result)["stand_in"].text
    assert result.means["income"].min() == pytest.approx(
        frame["income"][:60].replace(-999, np.nan).mean()
    )
    assert result.to_csv().count(b",-999,") == 3
    assert "stand_in" not in topics(prepared(frame, stand_ins=False))


def test_rows_with_mostly_blank_features_are_left_out_unless_asked_for():
    frame = pd.DataFrame(RNG.normal(size=(30, 3)), columns=[*"abc"])
    frame.iloc[0, :1] = frame.iloc[1, :2] = frame.iloc[2, :3] = np.nan

    def included(**choices):
        return prepared(frame, **choices).encoded.included[:3].tolist()

    assert included() == [True, False, False]
    assert included(keep_sparse_rows=True) == [True, True, False]
    assert included(blanks="drop") == [False, False, False]


def test_a_category_counts_as_one_feature_whatever_its_case_and_spaces():
    frame = people()
    messy = frame.assign(
        city=[[c, c.upper(), f" {c.lower()} "][i % 3] for i, c in enumerate(frame["city"])]
    )
    clean, result = (prepared(f, columns=["age", "city"]) for f in (frame, messy))
    assert (result.X == clean.X).all()
    assert result.X[:, 1:].var(axis=0).sum() == pytest.approx(1)
    assert [share.after for share in result.shares] == pytest.approx([0.5, 0.5])


def test_a_code_can_be_made_an_amount_and_dates_become_days():
    frame = pd.DataFrame({"type": [1, 2, 5] * 10, "day": pd.date_range("1970-01-11", periods=30)})
    assert prepared(frame, columns=["type"]).X.shape[1] == 3
    result = prepared(frame, columns=["type", "day"], categories={"type": False}, scaling="none")
    assert result.X[:3].tolist() == [[1, 10], [2, 11], [5, 12]]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_weight_of_two_counts_as_the_column_twice(metric):
    frame = people()[["age", "income"]]
    weighted = analyze(frame, Recipe(k=4, metric=metric, weights={"age": 2}))
    doubled = analyze(frame.assign(again=frame["age"]), Recipe(k=4, metric=metric))
    assert weighted.sweep.fits[1].inertia == pytest.approx(doubled.sweep.fits[1].inertia)


def test_shares_of_the_distance_and_near_duplicates():
    frame = people().assign(months=lambda f: f["age"] * 12 + 1)
    result, variances = prepared(frame), frame[["age", "income", "months"]].var()
    assert [share.before for share in result.shares] == pytest.approx(
        list(variances / variances.sum())
    )
    assert topics(result)["near_duplicates"].columns == ("age", "months")


def test_filters_leave_rows_out_of_the_clusters_and_of_the_scaling():
    frame = people()
    filters = [Filter("city", drop=("OSLO",)), Filter("age", high=66)]
    result = analyze(frame, Recipe(filters=filters, k=2))
    wanted = (frame["city"] != "Oslo") & (frame["age"] <= 66)
    assert result.labels.notna().tolist() == wanted.tolist()
    assert result.labels[wanted].tolist() == analyze(frame[wanted], Recipe(k=2)).labels.tolist()
    with pytest.raises(InputError, match="leave no rows"):
        analyze(frame, Recipe(filters=[Filter("city", keep=("Rome",))]))


def test_one_row_per_key_equals_a_pandas_group_by_and_goes_back_on_the_lines():
    lines = pd.DataFrame(
        {
            "order id": RNG.integers(1e4, 2e4, 400),
            "customer id": pd.Series(RNG.integers(40, size=400)).map("C{}".format),
            "day": pd.Timestamp("2026-01-01") + pd.to_timedelta(RNG.permutation(400), "D"),
            "sales": RNG.gamma(2, 50, 400),
            "shop": RNG.choice([*"xyz"], 400),
        }
    )
    lines.loc[5, "customer id"] = lines.loc[6, "sales"] = None
    assert repeating_key(as_table(lines)) == "customer id"
    ways = {"sum": "sales", "mean": "sales", "count": "shop", "latest": "shop", "rows": "day"}
    grouping = Grouping(
        "customer id", tuple(Summary(how, c, how) for how, c in ways.items()), "day"
    )
    result = analyze(lines, Recipe(["sum", "mean"], k=3, grouping=grouping))

    ours = result.prepared.table.frame.set_index("customer id").sort_index()
    theirs = (
        lines.sort_values("day")
        .groupby("customer id")
        .agg(
            sum=("sales", "sum"),
            mean=("sales", "mean"),
            count=("shop", "nunique"),
            latest=("shop", "last"),
            rows=("day", "size"),
        )
    )
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)
    assert result.labels.isna().tolist() == lines["customer id"].isna().tolist()
    assert (result.labels.groupby(lines["customer id"]).nunique() == 1).all()
    assert len(read_table(result.to_csv(grouped=True))) == 40
    assert result.model.predict(lines).equals(result.labels)


def test_a_yes_or_no_column_called_member_is_no_id():
    assert survey(sample_table("Customers"))["member"].kind == "yes_no"
