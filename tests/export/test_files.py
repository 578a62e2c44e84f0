import csv as csv_module
import datetime as dt
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from made_up import csv, people

from kmeans_core import (
    Grouping,
    InputError,
    Recipe,
    Summary,
    analyze,
    read_table,
)
from kmeans_core.export import excel, file_names
from kmeans_core.tables.table import PASTED_CELLS

TYPED = """id;share;price;day;note;change;Cluster
00123;58.10%;$1,200;25/03/2026;=1+1;-5;old
12345678901234567890;1.5%;$30.00;26/03/2026;"Zoë; ""Z\""";-6.5;old
00125;60%;$1,250;27/03/2026;@home;n/a;old
00126;2%;oops;28/03/2026;-;4;old
00127;3%;$35;29/03/2026;<r>x</r>;4;old
"""


@pytest.fixture(scope="module")
def typed():
    return analyze(read_table(TYPED.encode()), Recipe(["share", "price"], k=2)).named({1: "=low"})


def cells(text):
    return list(csv_module.reader(io.StringIO(text), delimiter=";"))


def test_the_csv_is_the_input_as_typed_and_formulas_stay_text(typed):
    data = typed.to_csv()
    rows, guarded = cells(data.decode("utf-8-sig")), TYPED.replace("=1", "'=1").replace("@", "'@")
    assert data.startswith(b"\xef\xbb\xbf")
    assert [row[:7] for row in rows] == cells(guarded)
    assert rows[0][7:] == ["cluster_2", "cluster_name", "flagged", "distance", "silhouette"]
    assert rows[2][7:9] == ["1", "'=low"]
    assert "2 cells" in next(n.text for n in typed.notices if n.topic == "formulas")


def test_our_numbers_use_the_files_decimal_mark():
    result = analyze(read_table(csv(people(), sep=";", decimal=",")))
    again = pd.read_csv(io.BytesIO(result.to_csv()), sep=";", decimal=",")
    assert again["silhouette"].mean() == pytest.approx(result.silhouettes.mean)


def test_a_large_csv_is_written_whole_and_in_order():
    frame = people(sizes=(150_000, 90_000, 60_000)).assign(big=123456789012.0)
    again = pd.read_csv(io.BytesIO(analyze(frame, Recipe(k=3)).to_csv()), dtype={"big": str})
    pd.testing.assert_frame_equal(again[[*people()]], frame[[*people()]], check_dtype=False)
    assert set(again["big"]) == {"123456789012"}


def test_the_workbook_has_values_as_values_and_text_as_text(typed):
    book = openpyxl.load_workbook(io.BytesIO(typed.to_excel()))
    rows = list(book["Rows"].values)
    assert book.sheetnames == ["Rows", "Clusters", "Profiles", "Settings"]
    assert rows[1][:6] == ("00123", 58.1, 1200, dt.datetime(2026, 3, 25), "=1+1", -5)
    assert rows[2][0] == "12345678901234567890"
    assert rows[2][4] == 'Zoë; "Z"'
    assert rows[4][2] == "oops"
    assert rows[5][4] == "<r>x</r>"
    assert not any(cell.data_type == "f" for sheet in book for row in sheet.rows for cell in row)
    assert next(row for row in book["Profiles"].values if row[0] == "share")[3:-2] == pytest.approx(
        [*typed.means["share"], typed.prepared.table.frame["share"].mean()], 1e-3
    )


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize("engine", ["openpyxl", "calamine"])
def test_a_large_workbook_comes_back_whole_in_other_readers(engine):
    frame = people(sizes=(1_200, 900, 400)).assign(share=np.float32(0.13), note="a & <b>\nc")
    frame.loc[::9, "income"] = frame.loc[::7, "city"] = None
    result = analyze(frame)
    again = pd.read_excel(io.BytesIO(result.to_excel()), engine=engine)
    pd.testing.assert_frame_equal(again[[*frame]], frame.assign(share=0.13), check_dtype=False)
    assert again["cluster"].tolist() == result.labels.tolist()
    assert again["flagged"].dtype == bool


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_signs_that_xml_cannot_hold_come_back_from_the_workbook():
    notes = ["bell\x07", "_x0041_", " a\rb ", "plain"]
    book = analyze(pd.DataFrame({"n": [1, 2, 8, 9.5], "note": notes})).to_excel()
    assert pd.read_excel(io.BytesIO(book), engine="calamine")["note"].tolist() == notes


@pytest.mark.parametrize(
    ("name", "decimal", "separator", "suffix"),
    [(PASTED_CELLS, ".", ",", "csv"), (PASTED_CELLS, ",", ";", "csv"), ("a.txt", ".", "\t", "tsv")],
)
def test_tab_separated_input_comes_back_in_a_form_that_opens(name, decimal, separator, suffix):
    table = read_table(csv(people(), sep="\t", decimal=decimal), name=name)
    assert analyze(table).to_csv().decode("utf-8-sig").startswith(f"id{separator}age")
    assert file_names.csv_name(table, "clusters").endswith(f" clusters.{suffix}")


def test_each_date_and_percent_column_keeps_its_type_and_format_in_the_workbook():
    text = "n,from,to,a,b,pay,lap,at,worth\n" + "".join(
        f"{n},2026-03-2{n},2026-04-0{n},{n}.5%,{n}0%,${n}00,0:36:2{n},2026-03-25T12:00:00.25+0{n}:00,€{n}.5M\n"
        for n in (1, 2, 8, 9)
    )
    book = analyze(read_table(text.encode()), Recipe(["n"], k=2)).to_excel()
    cells = openpyxl.load_workbook(io.BytesIO(book))["Rows"][2][1:9]
    assert [(cell.value, cell.number_format) for cell in cells] == [
        (dt.datetime(2026, 3, 21), "yyyy-mm-dd"),
        (dt.datetime(2026, 4, 1), "yyyy-mm-dd"),
        (1.5, '#,##0.0"%"'),
        (10, '#,##0"%"'),
        (100, '"$"#,##0'),
        (dt.timedelta(minutes=36, seconds=21), "[h]:mm:ss"),
        ("2026-03-25T12:00:00.25+01:00", "yyyy-mm-dd hh:mm:ss.000"),
        ("€1.5M", "General"),
    ]


def test_sums_per_customer_have_the_files_decimal_mark_and_no_noise():
    table = read_table(b"who;paid\nA;0,1\nA;0,2\nB;1148,7\nB;0,08\nC;0,3\nC;-0,1\nC;-0,2\nD;5\n")
    recipe = Recipe(["sum"], k=2, grouping=Grouping("who", (Summary("sum", "paid", "sum"),)))
    rows = cells(analyze(table, recipe).to_csv(grouped=True).decode())
    assert [row[1] for row in rows[1:]] == ["0,3", "1148,78", "0", "5"]


def test_past_excels_limit_it_offers_csv(monkeypatch):
    monkeypatch.setattr(excel, "_MOST_ROWS", 3)
    with pytest.raises(InputError, match="Download the CSV instead"):
        analyze(people(), Recipe(k=2)).to_excel()
