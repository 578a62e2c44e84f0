import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from made_up import csv, everything, odd_table

from kmeans_core import Filter, InputError, Recipe, analyze, read_table
from kmeans_core.export.dialects import ALL

FEATURES = ["age", "income", "city", "spend", "joined", "type"]


def run(model, frame, dialect, **options):
    query = model.to_sql("my table", dialect, **options)
    if dialect == "duckdb":
        return duckdb.connect().register("my table", frame).execute(query).df()
    database = sqlite3.connect(":memory:")
    try:
        frame.to_sql("my table", database, index=False)
        return pd.read_sql(query, database)
    finally:
        database.close()


def assert_same_labels(model, frame, dialect):
    rows = run(model, frame, dialect)
    assert list(rows) == [*frame, model.cluster_column]
    assert rows.iloc[:, -1].astype("Int64").tolist() == model.predict(frame).tolist()


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"metric": "manhattan", "scaling": "robust", "weights": {"city": 3}},
        {"metric": "cosine", "blanks": "mean"},
        {"outliers": "cap", "scaling": "minmax", "blanks": "drop"},
        {
            "filters": [
                Filter("city", drop=("lima",)),
                Filter("joined", low=19_750),
                Filter("type", keep=("1", "3")),
            ]
        },
    ],
)
def test_sql_gives_the_labels_of_predict(dialect, choices):
    model = analyze(everything(), Recipe(FEATURES, k=6, log={"spend": True}, **choices)).model
    new = everything()
    new.loc[:9, "city"] = "Rome"
    assert_same_labels(model, new, dialect)


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
def test_ties_odd_names_and_many_columns(dialect):
    rng = np.random.default_rng(0)
    steps = pd.DataFrame(rng.integers(0, 12, (400, 2)) / 10, columns=["a", "cluster"])
    assert_same_labels(
        analyze(steps, Recipe(["a", "cluster"], "none", 5, metric="manhattan")).model,
        steps,
        dialect,
    )
    odd = odd_table().assign(kind=rng.choice(["O'Neil", "a\\", "'; DROP TABLE t; --"], 90))
    odd["member"] = rng.random(90) < 0.5
    assert_same_labels(analyze(odd, Recipe([*odd], k=4)).model, odd, dialect)
    wide = pd.DataFrame(rng.normal(size=(30, 300))).rename(columns="c{}".format)
    assert_same_labels(analyze(wide, Recipe(k=2)).model, wide, dialect)


@pytest.mark.parametrize("dialect", ALL, ids=lambda dialect: dialect.title)
def test_every_dialect_parses_as_one_select_of_the_right_columns(dialect):
    frame = pd.concat([everything()[:90], odd_table()], axis=1)
    model = analyze(frame, Recipe([*FEATURES, *odd_table()], k=2)).model
    [query] = sqlglot.parse(model.to_sql("shop.people", dialect.title), dialect.sqlglot)
    assert isinstance(query, sqlglot.exp.Select)
    assert {column.name for column in query.find_all(sqlglot.exp.Column) if column.table} == {
        "*",
        *model.recipe.columns,
    }


def test_what_sql_cannot_do_is_refused():
    model = analyze(
        pd.DataFrame(np.random.default_rng(0).normal(size=(30, 700))), Recipe(k=3)
    ).model
    with pytest.raises(InputError, match="SQL is limited"):
        model.to_sql("t", "duckdb")
    with pytest.raises(InputError, match="PostgreSQL, SQLite"):
        model.to_sql("t", "access")


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
@pytest.mark.parametrize(
    ("cells", "rule"),
    [
        (["Oslo\t", "Oslo\xa0", "Lima", "Oslo"], None),
        (["true", "1", "maybe", "false"], None),
        (["New  York", "new york", "Lima", "New\xa0York"], Filter("kind", drop=("New York",))),
        (["n/a", "Oslo", "Lima", "Rome"], Filter("kind", drop=("n/a",))),
        ([1, 2, 3, 4], Filter("kind", drop=("x", "1"))),
    ],
)
def test_untidy_categories_and_filters(dialect, cells, rule):
    frame = pd.DataFrame({"n": np.arange(40) % 7, "kind": cells * 10})
    recipe = Recipe(["n"], k=2, filters=[rule]) if rule else Recipe(["kind"], k=len({*cells}) - 2)
    assert_same_labels(analyze(frame, recipe).model, frame, dialect)


@pytest.mark.parametrize(
    ("dialect", "blank"), [("sqlite", ""), ("sqlite", "n/a"), ("duckdb", "NaN")]
)
def test_blanks_as_a_database_really_holds_them(dialect, blank):
    frame = everything().drop(columns="joined")
    rules = [Filter("age", low=20), Filter("type", keep=("1", "3"))]
    model = analyze(frame, Recipe([*frame][1:], k=5, filters=rules)).model
    database = duckdb.connect() if dialect == "duckdb" else sqlite3.connect(":memory:")
    kinds = ("TEXT" if name in ("id", "city") else "DOUBLE" for name in frame)
    database.execute(f"CREATE TABLE t ({', '.join(map('{} {}'.format, frame, kinds))})")
    cells = frame.fillna({"city": ""}).astype(object).fillna(blank).astype(str)
    database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", cells.to_numpy().tolist())
    labels = [row[-1] for row in database.execute(model.to_sql("t", dialect)).fetchall()]
    database.close()
    assert pd.Series(labels, dtype="Int64").tolist() == model.predict(frame).tolist()


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb"])
def test_accented_capitals_untidy_headers_and_names(dialect):
    frame = pd.DataFrame(
        {
            "Net  pay\n(k)": np.arange(40.0) % 7,
            "Ort ": ["Köln", "KÖLN", "Ulm", "Bonn"] * 10,
        }
    )
    recipe = Recipe(["Net pay (k)"], k=2, filters=[Filter("Ort", keep=("Köln", "Ulm"))])
    for table in frame, read_table(csv(frame)):
        result = analyze(table, recipe).named({1: "It's */ ours"})
        assert_same_labels(result.model, frame, dialect)
    rows = run(result.model, frame, dialect, names=True)
    assert [*rows][-2:] == ["cluster", "cluster_name"]
    assert rows.dropna().groupby("cluster")["cluster_name"].first().tolist() == [*result.names]


@pytest.mark.parametrize("dialect", ["bigquery", "postgres"])
def test_each_feature_is_scaled_once_however_many_clusters_there_are(dialect):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(0, 2, (200, 50))).add_prefix("x")
    recipe = Recipe([*frame], k=20, log=dict.fromkeys(frame, True))
    query = analyze(frame, recipe).model.to_sql("t", dialect)
    assert (query.count("LN("), len(query) < 80_000) == (50, True)


def test_duckdb_finds_a_header_that_its_own_reader_has_trimmed(tmp_path):
    frame = everything()[["age", "joined"]].set_axis([" Age (y) ", "Since "], axis=1)
    (path := tmp_path / "rows.csv").write_bytes(csv(frame))
    model = analyze(path, Recipe(["Age (y)", "Since"], k=3)).model
    database = duckdb.connect()
    database.read_csv(path).create("t")
    labels = database.execute(model.to_sql("t", "duckdb")).df()["cluster"].astype("Int64")
    assert labels.tolist() == model.predict(path).tolist()
