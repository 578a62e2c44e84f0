import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import T, csv, people

from kmeans_core import Filter, InputError, Model, Recipe, analyze, read_table, restore
from kmeans_core.engine import ladder

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def result():
    return analyze(people(), Recipe(["age", "income", "city"], k=3)).named({2: "Well off"})


def test_new_rows_are_scaled_as_the_original_was():
    result = analyze(pd.DataFrame(T, columns=["x"]), Recipe(k=2))
    assert result.model.predict(pd.DataFrame({"x": [2, 9]})).tolist() == [
        result.labels[0],
        result.labels[3],
    ]
    assert result.model.predict(pd.DataFrame({"x": [2, 3]})).tolist() == [result.labels[0]] * 2


def test_a_saved_model_restores_the_analysis_and_holds_no_rows(result):
    text = result.model.to_json()
    again = restore(Model.from_json(text), read_table(csv(people(), sep=";")))
    assert Model.from_json(text) == result.model
    assert again.labels.equals(result.labels)
    assert again.names == result.names
    assert again.means.equals(result.means)
    assert "P0007" not in text
    assert str(people()["income"][7]) not in text
    with pytest.raises(InputError, match="not the table that the model was made from"):
        restore(result.model, people(seed=1))


def test_a_version_1_file_opens_whole():
    text = (FIXTURES / "model_v1.json").read_text(encoding="utf-8")
    model, table = Model.from_json(text), read_table(FIXTURES / "model_v1_table.csv")
    wanted = table.frame["saved cluster"].astype("Int64").tolist()
    assert Model.from_json(model.to_json()) == model
    assert model.predict(table).tolist() == wanted
    assert restore(model, table).labels.tolist() == wanted
    assert restore(model, table).names[0] == "Young & thrifty"


def test_next_months_file_may_be_written_differently(result):
    later = people(seed=5)
    written = (
        later.rename(columns=str.upper)
        .assign(CITY=later["city"].str.upper(), extra=1)
        .iloc[:, ::-1]
    )
    labels = result.model.predict(read_table(csv(written, sep=";", decimal=",")))
    assert labels.equals(result.model.predict(later))


def test_the_originals_reading_options_settle_an_ambiguous_new_file():
    original = read_table(b"x;y\n1,5;1\n2,5;2\n1.200,5;3\n1.300,5;4\n")
    model = analyze(original, Recipe(["x"], k=2, outliers="keep")).model
    for new in b"x;y\n1.250;1\n", read_table(b"x;y\n1.250;1\n"):
        assert model.predict(new).tolist() == [model.predict(original)[3]]


def test_far_rows_unseen_categories_and_blanks_are_reported(result):
    new = pd.DataFrame(
        {"age": [25, 300, None], "income": [30e3, 9e5, None], "city": ["Rome", "Oslo", None]}
    )
    assigned = result.model.assign(new)
    assert assigned.far.tolist() == [False, True, False]
    assert assigned.labels.isna().tolist() == [False, False, True]
    assert "“Rome”" in " ".join(notice.text for notice in assigned.notices)
    assert result.model.assign(people(seed=3)).far.mean() < 0.02
    assert "Well off" in result.model.describe_row({"age": 45, "income": 9e4, "city": "Lima"})


def test_a_table_that_does_not_fit_says_what_is_wrong(result):
    with pytest.raises(InputError, match="lacks: “income”"):
        result.model.predict(people().drop(columns="income"))
    with pytest.raises(InputError, match="“age” must hold numbers"):
        result.model.predict(people().assign(age="old"))


def test_a_filter_applies_only_where_its_column_exists():
    model = analyze(people(), Recipe(k=2, filters=[Filter("city", drop=("Oslo",))])).model
    assert model.predict(people()).isna().sum() == (people()["city"] == "Oslo").sum()
    assert model.predict(people().drop(columns="city")).notna().all()


def test_damaged_and_newer_files_get_their_own_messages(result):
    text = result.model.to_json()
    with pytest.raises(InputError, match="format version 3"):
        Model.from_json(json.dumps({"format": "kmeans-explorer-model", "version": 3}))
    short = json.loads(text) | {"centroids": [[1], [2], [3]]}
    for damaged in "", "[]", text[:200], json.dumps(short), b"\xff\xfe":
        with pytest.raises(InputError, match="damaged"):
            Model.from_json(damaged)
    assert np.sum(result.model.shares) == pytest.approx(1)


def test_a_plain_file_is_not_read_with_a_european_models_decimal_comma():
    model = analyze(
        read_table(b"x;y\n1,5;1\n2,5;2\n1.200,5;3\n1.300,5;4\n"), Recipe(["x"], k=2)
    ).model
    assert (
        model.predict(b"x,y\n1.250,1\n").tolist()
        == model.predict(pd.DataFrame({"x": [1.25]})).tolist()
    )


def test_a_column_in_another_unit_is_pointed_out(result):
    notices = result.model.assign(people().assign(age=people()["age"] / 100)).notices
    assert [notice.columns for notice in notices if notice.topic == "unit"] == [("age",)]


def test_a_batch_that_the_filter_excludes_gets_no_clusters():
    model = analyze(people(), Recipe(k=2, filters=[Filter("city", drop=("Oslo",))])).model
    assert model.predict(people().assign(city="Oslo")).isna().all()


@pytest.mark.parametrize("change", ["a row is back", "a total is gone"])
def test_a_version_1_model_restores_a_table_that_is_now_read_differently(change):
    model = Model.from_json((FIXTURES / "model_v1.json").read_bytes())
    header, *lines = (FIXTURES / "model_v1_table.csv").read_bytes().splitlines(keepends=True)
    lines = [lines[20], *lines] if change == "a row is back" else lines[:-1]
    table = read_table(b"".join([header, *lines]))
    result = restore(model, table)
    assert result.labels.equals(model.predict(table))
    assert "put into the saved clusters" in result.notices[0].text
    other = table.frame.assign(income=table.frame["income"] + 0.37)
    with pytest.raises(InputError, match="not the table"):
        restore(model, other)


def test_restoring_and_exporting_fit_nothing_and_a_fixed_k_fits_no_larger_one(result, monkeypatch):
    fixed = analyze(people(), Recipe(k=3))
    assert fixed.to_csv() and fixed.to_excel()
    assert max(fixed.study.ladder._fits) == 3
    monkeypatch.setattr(ladder.Ladder, "fit", None)
    assert restore(result.model, people()).to_csv() == result.to_csv()


def test_names_follow_into_next_weeks_table_and_to_no_other_cluster(result):
    later = people(sizes=(20, 70, 40), seed=2)
    assert analyze(later, Recipe(k=3)).named_after(result.model).names[0] == "Well off"
    assert "Well off" not in analyze(later, Recipe(["age"], k=9)).named_after(result.model).names


def test_new_rows_are_converted_to_the_originals_unit():
    model = analyze(pd.DataFrame({"mass": ["1 kg", "2 kg", "90 kg", "91 kg"]}), Recipe(k=2)).model
    labels = model.predict(pd.DataFrame({"mass": ["1500 g", "90000 g"]}))
    assert labels.tolist() == model.predict(pd.DataFrame({"mass": [1.5, 90]})).tolist()
    assert labels.nunique() == 2
