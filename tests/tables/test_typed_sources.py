import io
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from made_up import people
from pyarrow import parquet

from kmeans_core import InputError, Recipe, analyze, read_table
from kmeans_core.base import limits


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), out := io.BytesIO())
    return out.getvalue()


def exported(data, **choices):
    return pd.read_csv(io.BytesIO(analyze(data, Recipe(**choices)).to_csv()), dtype=str)


def test_decimals_keep_every_digit():
    ids, prices = [f"12345678901234567{n}" for n in range(4)], ["19.99", "1.10", "250.00", "7.07"]
    table = read_table(
        as_parquet(
            id=pa.array(map(Decimal, ids), pa.decimal128(38, 0)),
            price=pa.array(map(Decimal, prices), pa.decimal128(10, 2)),
        )
    )
    assert table.frame["price"].tolist() == [19.99, 1.1, 250, 7.07]
    assert exported(table, k=2)[["id", "price"]].to_dict("list") == {"id": ids, "price": prices}


@pytest.mark.parametrize("route", [lambda frame: frame, pd.DataFrame.to_parquet])
@pytest.mark.parametrize("numbers", [pd.RangeIndex(1001, 1151), [7 * n % 151 for n in range(150)]])
def test_a_named_index_is_exported_and_is_no_feature(route, numbers):
    frame = people()[["age", "income"]].set_axis(pd.Index(numbers, name="patron"))
    assert analyze(route(frame)).recipe.columns == ("age", "income")
    assert exported(route(frame))["patron"].tolist() == [*map(str, numbers)]


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, lambda frame: frame.to_csv().encode()])
def test_the_row_numbers_of_a_shuffled_frame_are_no_feature(save):
    assert analyze(save(people().sample(100, random_state=0))).recipe.columns == ("age", "income")


def test_periods_and_unknown_time_zones():
    months = pd.DataFrame({"month": pd.period_range("2024-01", periods=2, freq="M"), "n": [1, 5]})
    assert read_table(months.to_parquet()).cells["month"].tolist() == ["2024-01", "2024-02"]
    zoned = as_parquet(at=pa.array([0, 3_600_000], pa.timestamp("ms", "Nowhere/Land")))
    assert read_table(zoned).frame["at"][1] == pd.Timestamp("1970-01-01 01:00")


def test_repeated_text_is_measured_before_it_is_unpacked(monkeypatch):
    data = as_parquet(text=["x" * 1_000] * 1_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 500_000)
    with pytest.raises(InputError, match="unpacks to"):
        read_table(data)


def test_damaged_text_is_refused():
    parquet.write_table(pa.table({"city": ["Oslo"]}), out := io.BytesIO(), compression="none")
    with pytest.raises(InputError, match="damaged"):
        read_table(out.getvalue().replace(b"Oslo", b"O\xa2lo"))


def test_a_frame_is_no_file():
    with pytest.raises(InputError, match="needs no reading"):
        read_table(people())
