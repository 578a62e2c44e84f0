"""Long tables, panels, flipping and new columns, against pandas and on next month's rows."""

import io
import runpy

import duckdb
import numpy as np
import pandas as pd
import pytest
from made_up import csv, people
from sklearn.metrics import adjusted_rand_score

from kmeans_core import InputError, Model, NewColumn, Recipe, analyze, read_table, sample_table
from kmeans_core.shape.proposals import one_row_per, repeating_key, spread_over
from kmeans_core.shape.purchases import guess_columns
from kmeans_core.tables.read import as_table

RNG = np.random.default_rng(0)


def wide():
    frame = people(sizes=(30, 30, 30))[["age", "income"]].assign(
        life=RNG.normal(70, 1, 90).round(1)
    )
    return frame.set_axis(
        pd.Index([f"Land {chr(65 + i // 9)}{chr(97 + i % 9)}" for i in range(90)], name="country")
    )


def long(frame):
    return frame.reset_index().melt("country", var_name="indicator")


def test_a_long_table_is_spread_by_default_and_so_is_next_years():
    frame = wide()
    result = analyze(long(frame))
    assert (result.prepared.extent, result.recipe.columns) == ("90 countries", (*frame,))
    assert result.labels[:90].tolist() == analyze(frame).labels.tolist()
    model = Model.from_json(result.model.to_json())
    assert model.predict(long(frame)[::-1])[::-1].equals(result.labels)
    assert model.predict(frame).tolist() == result.labels[:90].tolist()
    with pytest.raises(InputError, match="“life” in “indicator”"):
        model.predict(long(frame.drop(columns="life")))
    assert len(analyze(long(frame), Recipe(spread=False, k=2)).prepared.table) == 270


def test_of_several_lines_for_a_pair_those_for_everyone_are_spread():
    lines = long(wide())
    parts = [
        lines.assign(sex=sex, value=lines["value"] * by) for sex, by in (("Total", 1), ("Men", 2))
    ]
    table = analyze(pd.concat(parts)).prepared.table
    assert table.frame["age"].tolist() == wide()["age"].tolist()


def test_one_click_takes_the_last_year_of_a_panel():
    years = [
        wide().reset_index().assign(year=year, age=wide()["age"].to_numpy() + i)
        for i, year in enumerate((2015, 2020, 2025))
    ]
    table = as_table(pd.concat(years, ignore_index=True))
    assert "year" not in analyze(table, Recipe(k=3)).recipe.columns
    result = analyze(table, Recipe(**one_row_per(table, repeating_key(table)).changes_to(Recipe())))
    assert result.prepared.table.frame["age"].tolist() == years[2]["age"].tolist()


def test_a_flag_or_a_musical_key_is_not_what_repeats():
    frame = people().assign(
        Flag=RNG.choice([*"EB"], 150),
        Key=RNG.choice(["C", "C#", "D", "Eb", *"EFGAB", "Bb", "F#"], 150),
    )
    assert repeating_key(as_table(frame)) is None
    assert repeating_key(as_table(frame.assign(Key=RNG.integers(12, size=150)))) is None
    players = [f"Ann {chr(65 + i % 25)}{chr(97 + i % 3)}" for i in range(150)]
    assert repeating_key(as_table(frame.assign(Player=players))) == "Player"


def test_order_lines_spread_over_months_equal_a_pivot_table():
    table = sample_table("Orders")
    log, grouping = table.frame, spread_over(table, "customer", "date", "amount", "sum")
    result = analyze(table, Recipe(k=3, grouping=grouping))
    wanted = log.pivot_table(
        "amount", "customer", log["date"].dt.strftime("%Y-%m"), "sum", fill_value=0
    )
    ours = result.prepared.table.frame.set_index("customer").sort_index()
    pd.testing.assert_frame_equal(ours, wanted, check_names=False)
    with pytest.raises(InputError, match="“2026-06” in “date”"):
        result.model.predict(log[log["date"] < "2026-06"])


def test_flipped_the_columns_are_the_rows():
    values = RNG.normal(0, 0.3, (200, 12)) + RNG.normal(size=(200, 2)).repeat(6, axis=1)
    frame = (
        pd.DataFrame(values.round(2))
        .add_prefix("sample")
        .add_prefix("G", axis=0)
        .reset_index(names="gene")
    )
    result = analyze(read_table(csv(frame), flip=True))
    assert adjusted_rand_score([0] * 6 + [1] * 6, result.labels) == 1
    rows = pd.read_csv(io.BytesIO(result.to_csv()), index_col=0)
    assert rows[frame["gene"]].T.to_numpy() == pytest.approx(values.round(2))


NEW = [
    NewColumn("both", "sum", ("age", "income")),
    NewColumn("gap", "difference", ("income", "age")),
    NewColumn("each", "ratio", ("both", "kids")),
    NewColumn("tenure", "years", ("joined",), "2026-12-31"),
    NewColumn("old", "years", ("born",), "2026-12-31"),
]


def test_new_columns_are_made_alike_in_the_result_new_rows_sql_and_the_script(
    tmp_path, monkeypatch
):
    joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(RNG.integers(0, 2_000, 150), "D")
    frame = people().assign(
        kids=RNG.integers(0, 4, 150), joined=joined, born=RNG.integers(1950, 2000, 150)
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes(csv(frame))
    result = analyze(
        read_table("a.csv"), Recipe(["gap", "each", "tenure", "old"], k=4, new_columns=NEW)
    )
    rows = pd.read_csv(io.BytesIO(result.to_csv()))
    each = (frame["age"] + frame["income"]) / frame["kids"].replace(0, np.nan)
    assert rows["each"].tolist() == pytest.approx(each.tolist(), nan_ok=True)
    assert rows["tenure"].tolist() == pytest.approx(
        ((pd.Timestamp("2026-12-31") - joined).days / 365.25).tolist()
    )
    assert rows["old"].tolist() == (2026 - frame["born"]).tolist()
    model = Model.from_json(result.model.to_json())
    assert model.predict(frame).tolist() == result.labels.tolist()
    found = duckdb.connect().register("t", frame).execute(model.to_sql("t", "duckdb")).df()
    assert found["cluster"].tolist() == result.labels.tolist()
    with pytest.raises(InputError, match="lacks: “kids”"):
        model.predict(frame.drop(columns="kids"))
    (tmp_path / "script.py").write_text(result.to_python(), encoding="utf-8")
    assert runpy.run_path("script.py")["result"].labels.equals(result.labels)


def test_a_status_is_no_order_and_a_signup_is_no_purchase():
    log = sample_table("Orders").frame.drop(columns="order")
    log.insert(0, "signup_date", pd.Timestamp("2020-01-01") + pd.to_timedelta(log.index % 9, "D"))
    guess = guess_columns(
        as_table(log.assign(**{"Order Status": RNG.choice(["Shipped", "Done"], len(log))}))
    )
    assert (guess.date, guess.order) == ("date", None)
