"""What other tools save: code pages, zips, JSON, SPSS, Stata, web pages and workbook formats."""

import datetime as dt
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from made_up import csv, people

from kmeans_core import InputError, read_table
from kmeans_core.base import limits
from kmeans_core.tables.encodings import ENCODINGS
from kmeans_core.tables.read import sheets_in

NAMES = {
    "cp1253": "Γιώργος Μαρία Νίκος Ελένη Δημήτρης",
    "cp1255": "דוד שרה משה רחל יוסף",
    "cp1256": "محمد فاطمة أحمد خديجة يوسف",
    "cp874": "สมชาย สมศรี กรุงเทพ เชียงใหม่ ภูเก็ต",
    "cp1257": "Rīga Liepāja Šiauliai Klaipėda Panevėžys",
    "big5hkscs": "台北市 高雄市 臺中市 陳大文 新竹縣",
}


@pytest.mark.parametrize("encoding", NAMES)
def test_each_script_is_read_and_is_in_the_menu(encoding):
    names = NAMES[encoding].split() * 4
    data = csv(pd.DataFrame({"name": names, "n": range(20)})).decode().encode(encoding)
    assert read_table(data).frame["name"].tolist() == names
    assert encoding in ENCODINGS


def test_utf8_with_a_damaged_byte_loses_only_that_letter():
    data = "name,n\nΓιώργος,1\nMar?a,2\n".encode().replace(b"?", b"\xed")
    table = read_table(data, encoding="utf-8")
    assert table.frame["name"].tolist() == ["Γιώργος", "Mar\ufffda"]
    assert "1 letter" in table.notices[0].text


def zipped(**files):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def saved(write, tmp_path):
    write(people(), tmp_path / "file")
    return (tmp_path / "file").read_bytes()


def as_workbook(frame):
    frame.to_excel(out := io.BytesIO(), index=False)
    return out.getvalue()


WAYS = {
    "zip": lambda _: zipped(**{"a/people.csv": csv(people()), "__MACOSX/._people.csv": "\0"}),
    "zipped workbook": lambda _: zipped(**{"people.xlsx": as_workbook(people())}),
    "JSON": lambda _: people().to_json(orient="records", indent=1).encode(),
    "JSON lines": lambda _: people().to_json(orient="records", lines=True).encode(),
    "wrapped JSON": lambda _: people().to_json(orient="table", index=False).encode(),
    "SPSS": lambda folder: saved(pyreadstat.write_sav, folder),
    "Stata": lambda folder: saved(
        lambda f, to: f.to_stata(to, write_index=False, version=118), folder
    ),
    "old Stata": lambda folder: saved(lambda f, to: f.to_stata(to, write_index=False), folder),
    "web page": lambda _: people().to_html(index=False).encode(),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_kind_of_file_gives_the_same_table(way, tmp_path):
    frame = read_table(WAYS[way](tmp_path)).frame
    pd.testing.assert_frame_equal(frame, people(), check_dtype=False)


@pytest.mark.parametrize("way", WAYS)
def test_each_kind_of_file_has_the_same_limits(way, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(InputError, match="100 rows"):
        read_table(WAYS[way](tmp_path))


def test_a_zip_is_measured_before_it_is_unpacked_and_its_tables_can_be_picked(monkeypatch):
    data = zipped(**{"big.csv": csv(people()), "small.csv": "a,b\n1,2\n", "about.txt": "x" * 9_000})
    assert (len(read_table(data)), len(read_table(data, sheet="small.csv"))) == (150, 1)
    monkeypatch.setattr(limits, "MAX_BYTES", len(data))
    with pytest.raises(InputError, match="unpacks to"):
        read_table(data)


def test_json_keeps_long_ids_and_unfolds_inner_records():
    records = [
        {"id": 12345678901234567890, "at": {"x": 1.5}, "tags": ["a", "b"]},
        {"id": None, "at": {"x": 2}},
    ]
    assert read_table(json.dumps(records).encode()).cells.to_dict("list") == {
        "id": ["12345678901234567890", ""],
        "at.x": ["1.5", "2"],
        "tags": ["a; b", ""],
    }


def test_spss_labels_are_read_and_its_missing_codes_are_blank_but_exported(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"q1": [2, 1, 9, 3], "pay": [10, 999, 30, 20]}),
        tmp_path / "a.sav",
        column_labels={"q1": "I like it"},
        variable_value_labels={
            "q1": {1: "No", 2: "Meh", 3: "Very", 9: "Refused"},
            "pay": {999: "?"},
        },
        missing_ranges={"q1": [9], "pay": [999]},
    )
    table = read_table(tmp_path / "a.sav")
    assert table.cells.to_dict("list") == {
        "q1": ["Meh", "No", "Refused", "Very"],
        "pay": ["10", "999", "30", "20"],
    }
    assert table.frame.isna().sum().tolist() == [1, 1]
    assert (table.note("q1").title, table.note("q1").answers) == (
        "I like it",
        ("No", "Meh", "Very"),
    )


def test_a_web_pages_cells_stay_as_typed_and_its_spans_are_limited():
    page = "<table><tr><th>zip</th><th>n</th></tr>"
    page += "<tr><td rowspan=2>00101</td><td>1,200.50</td></tr><tr><td>7</td></tr></table>"
    assert read_table(page.encode()).cells.to_numpy().tolist() == [
        ["00101", "1,200.50"],
        ["00101", "7"],
    ]
    with pytest.raises(InputError, match="limit"):
        read_table(page.replace("rowspan=2", "colspan=999999999").encode())


def test_a_workbook_is_read_as_it_is_shown():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["region", "zip", "lap", "ratio", "share"])
    sheet.append(["North", 101, dt.timedelta(seconds=62.37), "#DIV/0!", 0.58])
    sheet.append([None, 90210, dt.timedelta(seconds=75), 2.5, 0.1])
    sheet.merge_cells("A2:A3")
    for row in 2, 3:
        for column, form in {"B": "00000", "C": "mm:ss.00", "E": "0.0%"}.items():
            sheet[f"{column}{row}"].number_format = form
    book.create_sheet("Empty")
    book.save(out := io.BytesIO())
    table = read_table(out.getvalue())
    assert table.cells.iloc[0, :2].tolist() == ["North", "00101"]
    assert (table.frame["region"][1], table.cells["ratio"][0]) == ("North", "#DIV/0!")
    assert table.frame["lap"][0] * 60 == pytest.approx(62.37)
    assert (table.frame["share"][0], table.note("share").sheet_format) == (0.58, "0.0%")
    with pytest.raises(InputError, match="“Empty” is empty"):
        read_table(out.getvalue(), sheet="Empty")
    assert sheets_in(out.getvalue()) == ("Sheet", "Empty")


def workbook_of(rows, merged=(), formats=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for column, form in zip(book.active.iter_cols(min_row=2), formats, strict=False):
        for cell in column:
            cell.number_format = form
    book.save(file)
    return file.getvalue()


def test_a_header_of_merged_cells_over_two_rows_is_no_row():
    rows = [[f"Town {chr(65 + i)}", i * i, 40 - 3 * i] for i in range(12)]
    data = workbook_of([["Region", "Sales"], [None, "Q1", "Q2"], *rows], ["A1:A2", "B1:C1"])
    table = read_table(data)
    assert [*table.kinds] == ["Region", "Q1", "Q2"]
    assert table.frame.to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("form", "unit"),
    [
        ("#,##0.00 [$€-407]", "€"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$"),
        ('0.0 "kg"', "kg"),
        ('0.0"%"', "%"),
        ("0.0%", "fraction"),
        ('"$"#,##0,', ""),
        ("[Red]0.00", ""),
    ],
)
def test_a_workbooks_format_gives_the_unit_and_leaves_the_value(form, unit):
    table = read_table(workbook_of([["a", "b"], [1.5, 2], [4.25, 9], [7, 3]], formats=[form]))
    assert (table.unit("a"), table.unit("b")) == (unit, "")
    assert table.frame["a"].tolist() == [1.5, 4.25, 7]
    assert table.note("a").sheet_format == (form if unit else "")


def test_a_footnote_mark_in_a_web_page_is_no_digit():
    cells = ["1200<sup>1</sup>", *map(str, range(900, 1_900, 70))]
    page = "<table><tr><th>n<th>b" + "".join(f"<tr><td>{cell}<td>1" for cell in cells)
    table = read_table(f"{page}</table>".encode())
    assert table.frame["n"].max() == 1_880
    assert any("1200^1" in notice.text for notice in table.notices)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1.2k|850|3m|20k", [1_200, 850, 3e6, 2e4]),
        ("1.5 Mio|850 Tsd|2.25 Mrd", [1.5e6, 8.5e5, 2.25e9]),
        ("500 Tsd. €|2 Mio. €|3 Mrd. €", [5e5, 2e6, 3e9]),
        ("1h 30m|45m|2h|50m", [90, 45, 120, 50]),
        ("3m|12m|7m", [3, 12, 7]),
        ("800m|1500m|5k|10k", ["800m", "1500m", "5k", "10k"]),
    ],
)
def test_a_letter_means_what_its_column_makes_it(cells, values):
    text = "x;y\n" + "".join(f"{cell};a\n" for cell in cells.split("|"))
    assert read_table(text.encode()).frame["x"].tolist() == values
