"""Numbers with units, durations, limits and instants."""

import numpy as np
import pandas as pd
import pytest

from kmeans_core import read_table
from kmeans_core.tables import units


def column(*cells, name="v", **options):
    lines = [f"key\t{name}", *(f"k{i}\t{cell}" for i, cell in enumerate(cells))]
    return read_table("\n".join(lines).encode(), **options)


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["49,-", "1.299,-", "199,50"], [49, 1299, 199.5], ""),
        (["49,- €", "1.299,-- €", "-5,- €"], [49, 1299, -5], "€"),
        (["CHF 12.-", "CHF 7.50", "CHF 1'200.–"], [12, 7.5, 1200], "CHF"),
        (["€95.5M", "€500K", "€0", "€1.1bn"], [95.5e6, 5e5, 0, 1.1e9], "€"),
        (["850", "1.2K", "3M"], [850, 1200, 3e6], ""),
        (["13.2K", "5.6K", "30K"], [13.2, 5.6, 30], "K"),
        (["1248 CC", "998 CC", "1498cc"], [1248, 998, 1498], "cc"),
        (["3 beds", "1 bed", "4 beds"], [3, 1, 4], "beds"),
        (["63,2 kg", "80 KG", "500 g"], [63.2, 80, 0.5], "kg"),
        (["-3.5 °C", "12 °C", "0°C"], [-3.5, 12, 0], "°C"),
        (["00:36:26", "01:02:00", "0:00:30.6"], [36 + 26 / 60, 62, 0.51], "min"),
        (["5:47", "6:30", "12:00"], [5 + 47 / 60, 6.5, 12], "min"),
        (["1h 30m", "45 min", "2h 5m"], [90, 45, 125], "min"),
        (["08:30", "23:00", "0:15"], [8.5, 23, 0.25], "time of day"),
        (["8:30 AM", "12:00 am", "2:45 PM"], [8.5, 0, 14.75], "time of day"),
        (["5'1\"", "6'2\"", "5'11"], [61, 74, 71], "in"),
        (["<0.5", "1.5", ">100", "3+"], [0.25, 1.5, 100, 3], ""),
        (["1,5e3", "2,25", "1234567890123456,5"], [1500, 2.25, 1234567890123456.5], ""),
    ],
)
def test_a_number_keeps_its_unit_and_its_cell(cells, values, unit):
    table = column(*cells)
    assert table.frame["v"].tolist() == pytest.approx(values, rel=1e-12)
    assert (table.unit("v"), table.cells["v"].tolist()) == (unit, cells)


@pytest.mark.parametrize(
    "cells",
    [
        ["12B", "14B", "3B"],
        ["12A", "12B", "7C", "3"],
        ["3G", "4G", "5G"],
        ["1st", "2nd", "3rd"],
        ["12 Main", "7 Oak", "3 Elm"],
        ["<=50K", ">50K", "<=50K"],
        ["18-24", "25-34", "<18", "65+"],
    ],
)
def test_what_only_starts_with_a_number_stays_text(cells):
    assert column(*cells).frame["v"].tolist() == cells


def test_an_apartment_among_house_numbers_is_no_twelve_billion():
    assert column(*range(1, 12), "12B").frame["v"].max() == 11


@pytest.mark.parametrize(
    ("other", "value", "said"),
    [("2 lb", 0.90718474, "converted to kg"), ("2 km", np.nan, "count as blank")],
)
def test_units_that_conflict_get_a_notice(other, value, said):
    table = column("1 kg", "2 kg", "3 kg", "4 kg", other)
    assert table.frame["v"].iloc[-1] == pytest.approx(value, nan_ok=True)
    assert said in table.notices[0].text


def test_two_currencies_get_a_notice_and_no_label():
    table = column("$1", "$2", "€3")
    assert (table.unit("v"), table.notices[0].topic) == ("", "units")


def test_a_limit_is_announced_and_a_unit_can_be_asked_for():
    assert "half its limit" in column("<0.5", "1.5", "2.5").notices[0].text
    assert column("500 g", "250 g", units={"v": "kg"}).frame["v"].tolist() == [0.5, 0.25]


@pytest.mark.parametrize("seed", range(10))
def test_money_is_read_to_the_last_bit(seed):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=300) * 10.0 ** rng.integers(0, 11, 300)).round(2)
    cells = [f"{value:,.2f} €".translate(str.maketrans(",.", ".,")) for value in values]
    assert column(*cells).frame["v"].tolist() == values.tolist()


def test_one_instant_in_three_time_zones_is_one_instant():
    cells = [
        "2026-03-25T12:00:00.250Z",
        "2026-03-25 07:00:00.25-05:00",
        "2026-03-25T17:30:00.250+0530",
    ]
    table = column(*cells)
    assert set(table.frame["v"]) == {pd.Timestamp("2026-03-25 12:00:00.250")}
    assert table.cells["v"].tolist() == cells
    assert column(cells[1], cells[1]).frame["v"][0].hour == 7


def test_milli_is_not_mega_and_milliseconds_are_not_meters():
    assert [*map(units.usual_spelling, ["mW", "MW", "mw", "KG"])] == ["mW", "MW", "MW", "kg"]
    assert units.conversion("mW", "MW") == pytest.approx(1e-9)
    assert units.conversion("ms", "m") is None
