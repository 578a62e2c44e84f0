"""Long tables, panels, flipping and new columns, against pandas and on next month's rows."""

import io
import runpy
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from made_up import csv, people
from sklearn.metrics import adjusted_rand_score

from kmeans_core import InputError, Model, NewColumn, Recipe, analyze, read_table, sample_table
from kmeans_core.shape.proposals import (
    one_row_per,
    regrouped,
    repeating_key,
    spread_over,
    summary_of,
    usual_spread,
)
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
    monkeypatch.setattr("sys.argv", ["script.py"])
    runpy.run_path("script.py")
    assert [*pd.read_csv(next(tmp_path.glob("* clusters.csv")))["cluster"]] == [*result.labels]


def test_a_status_is_no_order_and_a_signup_is_no_purchase():
    log = sample_table("Orders").frame.drop(columns="order")
    log.insert(0, "signup_date", pd.Timestamp("2020-01-01") + pd.to_timedelta(log.index % 9, "D"))
    guess = guess_columns(
        as_table(log.assign(**{"Order Status": RNG.choice(["Shipped", "Done"], len(log))}))
    )
    assert (guess.date, guess.order) == ("date", None)


def panel(years=(1998, 1999)):
    parts = (wide().reset_index().assign(year=year) for year in years)
    return as_table(pd.concat(parts, ignore_index=True))


def last_year():
    shape = one_row_per(panel((1997, 1998, 1999)), "country")
    return Recipe(k=3, **shape.changes_to(Recipe()))


def test_a_column_added_to_a_panels_year_is_a_feature():
    ratio = NewColumn("per year of age", "ratio", ("income", "age"))
    result = analyze(panel(), replace(last_year(), new_columns=[ratio]))
    frame = result.prepared.table.frame
    assert ratio.name in result.recipe.columns
    assert np.allclose(frame[ratio.name], frame["income"] / frame["age"])
    again = Model.from_json(result.model.to_json()).assign(panel())
    assert again.labels.tolist() == result.labels.tolist()


def test_another_year_of_a_panel_is_told_which_year_is_kept():
    placed = analyze(panel(), last_year()).model.assign(panel((2000,)))
    assert any("“year” is 1999" in notice.text for notice in placed.notices)


def test_order_lines_are_added_up_and_readings_are_not():
    lines = pd.DataFrame({"who": [*"aabbcc"] * 9, "what": [*"xyz"] * 18, "qty": RNG.random(54)})
    assert usual_spread(as_table(lines), "who", "what") == ("qty", "sum")
    once = as_table(lines.drop_duplicates(["who", "what"]))
    assert usual_spread(once, "who", "what") == ("qty", "mean")


def test_a_summary_of_the_users_own_comes_along_to_another_key():
    table, own = sample_table("Orders"), summary_of("amount", "latest")
    first, second = [name for name, kind in table.kinds.items() if kind == "text"][:2]
    usual = one_row_per(table, first).grouping
    grouping = regrouped(table, second, replace(usual, summaries=(*usual.summaries, own))).grouping
    assert grouping.summaries == (*one_row_per(table, second).grouping.summaries, own)


def test_subjects_that_are_numbered_in_blocks_are_what_repeats():
    frame = pd.DataFrame({"chick": np.repeat(np.arange(1, 31), 6), "weight": RNG.random(180)})
    assert repeating_key(as_table(frame)) == "chick"
    sorted_scores = frame.assign(chick=np.sort(RNG.integers(1, 31, 180)))
    assert repeating_key(as_table(sorted_scores)) is None


def test_new_rows_are_flipped_if_they_need_it():
    sideways = wide().T.to_csv().encode()
    result = analyze(read_table(sideways, flip=True), Recipe(k=3))
    for data in sideways, wide().to_csv().encode():
        assert result.model.assign(data).labels.tolist() == result.labels.tolist()
