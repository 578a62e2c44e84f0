import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from made_up import everything, odd_table

from kmeans_core import Filter, InputError, Recipe, analyze
from kmeans_core.export.dialects import ALL

FEATURES = ["age", "income", "city", "spend", "joined", "type"]


def run(model, frame, dialect):
    query = model.to_sql("my table", dialect)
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
    assert {column.name for column in query.find_all(sqlglot.exp.Column)} == {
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
