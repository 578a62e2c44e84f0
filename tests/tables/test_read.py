import csv as csv_module
import datetime as dt
import gzip
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from made_up import csv, people

from kmeans_core import InputError, read_table
from kmeans_core.base import limits

CLEAN = "name,age,income\nAnn,31,1200.5\nBo,45,980\nCy,27,15300.25\nDi,52,40\nEd,38,7\nFay,61,3.5\n"
AGES, INCOMES = [31, 45, 27, 52, 38, 61], [1200.5, 980, 15300.25, 40, 7, 3.5]
HEADER, BODY = CLEAN.split("\n", 1)


def read(text, **options):
    return read_table(text.encode() if isinstance(text, str) else text, **options)


def column(*cells, name="v", separator="\t", **options):
    lines = [f"key{separator}{name}", *(f"k{i}{separator}{cell}" for i, cell in enumerate(cells))]
    return read("\n".join(lines), **options)


def said(table):
    return " ".join(notice.text for notice in table.notices)


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


SAME_TABLE = {
    "clean": (CLEAN, ""),
    "Windows lines": (CLEAN.replace("\n", "\r\n"), ""),
    "old Mac lines": (CLEAN.replace("\n", "\r"), ""),
    "tabs": (CLEAN.replace(",", "\t"), ""),
    "bars": (CLEAN.replace(",", "|"), ""),
    "spaces after commas": (CLEAN.replace(",", ", "), ""),
    "aligned": (CLEAN.replace(",", "    "), ""),
    "single spaces": (CLEAN.replace(",", " "), ""),
    "European": (CLEAN.replace(",", ";").replace(".", ","), "decimal comma"),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), ""),
    "UTF-8 mark": (CLEAN.encode("utf-8-sig"), ""),
    "UTF-16": (CLEAN.encode("utf-16"), "utf-16"),
    "gzip": (gzip.compress(CLEAN.encode()), ""),
    "title": ("Staff, by age\nAs of 2026\n\n" + CLEAN, "header is on row 4"),
    "padded title": ("Staff,,\n,,\n" + CLEAN, "header is on row 3"),
    "title with a value": ("Year,2026\n\n" + CLEAN, "header is on row 3"),
    "comment": ("# exported by hand\n" + CLEAN, "header is on row 2"),
    "units": (f"{HEADER}\n,years,EUR\n{BODY}", "row 2"),
    "dashes for units": (f"{HEADER}\n,-,-\n{BODY}", "row 2"),
    "codes above the names": ("A01,A02,A03\n" + CLEAN, "header is on row 2"),
    "footnote": (CLEAN + "\nSource: the payroll\n", "note under the table: row 9"),
    "footnote with no gap": (CLEAN + "* provisional\n", "note under the table: row 8"),
    "total": (CLEAN + "Total,254,17531.25\n", "total: row 8"),
    "total and note": (CLEAN + "TOTAL,,17531.25\n\nAll figures are in euros.\n", "total: row 8"),
    "total with no label": (CLEAN + ",254,17531.25\n", "total: row 8"),
    "subtotal": (CLEAN.replace("Cy", "North total,76,2180.5\nCy"), "total: row 4"),
    "empty rows": (CLEAN.replace("Cy", "\n,,\n  \nCy") + "\n\n", "empty: rows 4 to 6"),
    "empty column": ("," + CLEAN.strip().replace("\n", "\n,"), "1 empty column"),
    "trailing separators": (HEADER + "\n" + BODY.replace("\n", ",\n"), "1 empty column"),
    "joined files": (CLEAN.replace("Fay", HEADER + "\nFay"), "repeat of the header: row 7"),
    "padded with NUL": (CLEAN.replace("Ann", "Ann\0"), ""),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table_and_says_what_was_skipped(form):
    text, notice = SAME_TABLE[form]
    table = read(text)
    assert list(table.frame) == ["name", "age", "income"]
    assert (table.frame["age"].tolist(), table.frame["income"].tolist()) == (AGES, INCOMES)
    assert notice in said(table) if notice else not table.notices


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1,200", "$35.50 ", "-$4", "($1,000.25)"], [1200, 35.5, -4, -1000.25]),
        (["1.234,5 €", "−7,25 €", "12 €"], [1234.5, -7.25, 12]),
        (["1 234 567", "12\u00a0000", "9\u202f999,5"], [1234567, 12000, 9999.5]),
        (["1'200.50", "CHF 3", "4 USD"], [1200.5, 3, 4]),
        (["58.10%", "7 %", "(2.5%)"], [58.1, 7, -2.5]),
        (["1,23,456.5", "1e3", "+.5", "3504.", "12-"], [123456.5, 1000, 0.5, 3504, -12]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.234", "2.500", "7.125"], [1.234, 2.5, 7.125]),
        (["１２.５", "3.25"], [12.5, 3.25]),
        (["31", "07", "45", "8", "19", "62", "33", "50", "27", "44", "2"], None),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    assert column(*cells).frame["v"].tolist() == (values or [int(cell) for cell in cells])


@pytest.mark.parametrize("blank", ["", " ", "NA", "n/a", "?", "-", "...", "#DIV/0!", "null", "NaN"])
def test_blanks_among_numbers_need_no_notice(blank):
    table = column("1.5", blank, "2")
    assert table.frame["v"].isna().tolist() == [False, True, False]
    assert not table.notices


def test_na_is_namibia_among_country_codes_and_blank_among_words():
    assert column("US", "NA", "DE").frame["v"].tolist() == ["US", "NA", "DE"]
    assert column("male", "NA", "female").frame["v"].isna().sum() == 1


def test_stray_words_and_infinities_are_listed_by_row():
    table = column(*range(10), "about 7", "inf")
    assert table.frame["v"].isna().sum() == 2
    assert "“about 7” on row 12 and “inf” on row 13" in said(table)
    assert table.cells["v"].iloc[10] == "about 7"


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-03-25", "2026-04-01"],
        ["25/03/2026", "01/04/2026"],
        ["3/25/26", "4/1/26"],
        ["25.03.2026", "1.4.2026"],
        ["25-Mar-26", "1 April 2026"],
        ["March 25, 2026", "Wed, Apr 1st, 2026"],
        ["2026/3/25", "2026年4月1日"],
        ["20260325", "20260401"],
        ["46106", "46113"],
        ["2026-03-25T00:00:00Z", "4/1/2026 12:00 AM", "3/25/2026"],
    ],
)
def test_dates_in_the_common_spellings(cells):
    dates = column(*cells, name="date").frame["date"]
    assert dates.tolist()[:2] == [pd.Timestamp("2026-03-25"), pd.Timestamp("2026-04-01")]


def test_one_late_date_settles_the_order_for_the_whole_column():
    table = column(*["01/02/2026"] * 5_000, "13/02/2026 3:05 pm")
    assert table.frame["v"].iloc[0] == pd.Timestamp("2026-02-01")
    assert table.frame["v"].iloc[-1] == pd.Timestamp("2026-02-13 15:05")


@pytest.mark.parametrize(
    ("cells", "option", "answers"),
    [
        (
            ["01/02/2026", "03/04/2026"],
            "date_order",
            {"day": pd.Timestamp("2026-02-01"), "month": pd.Timestamp("2026-01-02")},
        ),
        (["1,234", "5,678"], "decimal", {".": 1234, ",": 1.234}),
        (["1.200", "950"], "decimal", {".": 1.2, ",": 1200}),
        (["1.234", "15.678", "87"], "decimal", {".": 1.234, ",": 1234}),
    ],
)
def test_what_is_truly_ambiguous_is_asked_not_guessed(cells, option, answers):
    table = column(*cells)
    assert table.kinds["v"] == "text"
    assert cells[0] in table.questions[0].text
    for answer, value in answers.items():
        assert column(*cells, **{option: answer}).frame["v"].iloc[0] == value


def test_another_column_can_settle_an_ambiguous_one():
    table = read("a;b;c;d\n1.234;0,5;01/02/2026;25/01/2026\n5.678;1,25;03/04/2026;26/01/2026")
    assert table.frame.iloc[0].tolist()[:3] == [1234, 0.5, pd.Timestamp("2026-02-01")]


def test_ids_keep_their_zeros_and_every_digit():
    ids = ["00123", "12345678901234567890"]
    assert column(*ids).frame["v"].tolist() == ids
    assert column(*ids[:1], "45678", types={"v": "number"}).frame["v"].tolist() == [123, 45678]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1.5,2,a\n3,4.5,b\n", ["Column 1", "Column 2", "Column 3"], 2),
        ("0\n1\n10\n11\n", ["Column 1"], 4),
        ("x\n0\n1\n10\n11\n", ["x"], 4),
        ("x\n1,5\n2,25\n3\n", ["x"], 3),
        (' a ,a,,"b\nc"\n1,2,3,4\n', ["a", "a_2", "Column 3", "b c"], 1),
        ("land,2019,2020\nPeru,5.5,6\nChad,1,2.5\n", ["land", "2019", "2020"], 2),
        ("0,1,2\n0.5,7,3\n1.5,2,9\n", ["0", "1", "2"], 2),
        ("x\ty\nAnn\t1\t2\nBo\t3\t4\n", ["Column 1", "x", "y"], 2),
        (
            ",Size,,Mass,\nid,min,max,min,max\na,1,2,3,4\n",
            ["id", "Size min", "Size max", "Mass min", "Mass max"],
            1,
        ),
        (
            "full name    annual pay\nAnn Lee      10.5\nBo Li        20\n",
            ["full name", "annual pay"],
            2,
        ),
        ("city,land\nOslo,Norway\nLima,Peru\n", ["city", "land"], 2),
        ("id,x,y\nA,,\nB,1,2\nC,3,4\nD,5,6\nE,,\n", ["id", "x", "y"], 5),
        ("firm,x,y\nShell,5,6\nTotal,4,9\nBP,3,1\nEni,2,8\n", ["firm", "x", "y"], 4),
        ("id,age\nA,unknown\nB,30\nC,41\nD,52\nE,28\nF,33\n", ["id", "age"], 6),
    ],
)
def test_headers_are_found_and_no_real_row_is_taken_for_one(text, names, rows):
    table = read(text)
    assert (list(table.frame), len(table)) == (names, rows)


def test_quotes_hold_separators_quotes_and_line_breaks():
    cells = ['a, "b"', "one\ntwo,2", "ünï"]
    assert read(csv(pd.DataFrame({"text": cells, "n": range(3)}))).cells["text"].tolist() == cells


def test_a_row_with_too_many_cells_is_kept_but_its_shifted_values_are_not_used():
    table = read(CLEAN.replace("Bo,", "Bo,Jr,"))
    assert table.frame["income"].isna().tolist() == [False, True, *[False] * 4]
    assert table.cells.iloc[1].tolist() == ["Bo", "Jr", "45", "980"]
    assert "row 3 do not line up" in said(table)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Société Générale", "Müller Brüder", "São João", "crème brûlée"]),
        ("cp1251", ["Москва столица", "Санкт-Петербург", "Нижний Новгород", "Казань город"]),
        ("cp932", ["北海道札幌市", "東京都の人口", "大阪府おおさか", "沖縄県那覇市"]),
    ],
)
def test_other_encodings_are_read_and_named(encoding, words):
    table = read(csv(pd.DataFrame({"place": words * 3, "n": range(12)})).decode().encode(encoding))
    assert table.frame["place"].tolist()[:4] == words
    assert encoding in said(table)


def test_the_sheet_with_the_data_is_found_and_another_can_be_picked():
    rows = [
        ["id", "when", "x", "ok"],
        ["007", dt.date(2026, 1, 2), 1.234, True],
        ["008", dt.datetime(2026, 1, 3, 9, 30), "#N/A", False],
        ["009", None, 0.1 + 0.2, True],
    ]
    data = workbook(About=[["Read me"], ["Some words"]], Data=[["Title"], [], *rows])
    table = read(data)
    assert (table.options.sheet, table.options.header_row) == ("Data", 3)
    assert table.frame["id"].tolist() == ["007", "008", "009"]
    assert table.frame["when"].iloc[1] == pd.Timestamp("2026-01-03 09:30")
    assert table.frame["x"].dropna().tolist() == [1.234, 0.3]
    assert list(read(data, sheet="About").frame) == ["Read me"]


def test_a_sheets_own_numbers_stay_right_beside_text_with_decimal_commas():
    table = read(workbook(S=[["a", "b"], [1.234, "2,5"], [5.678, 1.125], [9.012, "7,25"]]))
    assert table.frame.to_numpy().tolist() == [[1.234, 2.5], [5.678, 1.125], [9.012, 7.25]]


def test_ods():
    cells = [
        'office:value-type="string" office:string-value="x"',
        *(f'office:value-type="float" office:value="{value}"' for value in (1.5, 2)),
    ]
    rows = (f"<table:table-row><table:table-cell {cell}/></table:table-row>" for cell in cells)
    body = f'<table:table table:name="S">{"".join(rows)}</table:table>'
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content>{body}</office:document-content>",
        )
    assert read(out.getvalue()).frame["x"].tolist() == [1.5, 2]


def test_parquet_paths_and_open_files(tmp_path):
    frame = people().assign(when=pd.Timestamp("2026-01-02 03:00", tz="Asia/Tokyo"), ok=True)
    frame.to_parquet(tmp_path / "people.parquet")
    table = read_table(str(tmp_path / "people.parquet"))
    assert table.name == "people.parquet"
    assert table.frame["income"].equals(frame["income"])
    assert table.cells.iloc[0].tolist()[-2:] == ["2026-01-02 03:00:00+0900", "true"]
    assert read_table(io.StringIO(CLEAN)).frame["age"].tolist() == AGES


def test_the_options_that_were_used_read_the_same_table_again():
    for text, _ in SAME_TABLE.values():
        table = read(text)
        options = {
            n: getattr(table.options, n) for n in ("header_row", "separator", "decimal", "encoding")
        }
        assert read(text, **options).frame.equals(table.frame)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \r\n\r\n", "is empty"),
        (b",,\n,,\n", "no cells"),
        (b"a,b\n", "no rows under it"),
        (b"%PDF-1.7\n" + bytes(range(256)), "not a table"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "Images page"),
        (b'{"a": [1, 2]}', "not a table"),
        (b"<!DOCTYPE html><p>hi", "not a table"),
        (b"PK\x03\x04 broken", "workbook or compressed file is damaged"),
        (b"PAR1 broken", "Parquet file is damaged"),
        (gzip.compress(CLEAN.encode())[:-12], "compressed file is damaged"),
    ],
)
def test_what_cannot_be_read_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize("later", ["Ed", '"Ed"'])
def test_a_quote_that_is_never_closed_is_text(later):
    table = read(CLEAN.replace("Bo", '"Bo').replace("Ed", later))
    assert table.frame["name"].tolist() == ["Ann", '"Bo', "Cy", "Di", "Ed", "Fay"]


def test_limits_refuse_before_the_memory_is_spent(monkeypatch):
    with pytest.raises(InputError, match="5,000 columns"):
        read(",".join(["1"] * 5_001) + "\n" + ",".join(["2"] * 5_001))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "a", 1
    book.save(out := io.BytesIO())
    with pytest.raises(InputError, match="row 1,000,000 and column 16,384"):
        read(out.getvalue())
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    with pytest.raises(InputError, match="5 rows"):
        read(CLEAN)
    monkeypatch.setattr(limits, "MAX_BYTES", 20_000)
    for packed in gzip.compress(b"1,2\n" * 9_000), workbook(S=[[1, 2]] * 900):
        with pytest.raises(InputError, match="unpacks to"):
            read(packed)


@pytest.mark.parametrize("seed", range(120))
def test_random_tables_in_random_dialects_come_back(seed):
    rng = np.random.default_rng(seed)
    rows, separator = int(rng.integers(8, 60)), rng.choice([*",;\t|"])
    decimal, group = [(".", ""), (".", ","), (",", ""), (",", "."), (",", " ")][rng.integers(5)]
    money, date_form = (
        rng.choice(["{}", "${}", "{} €", "{}%"]),
        rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]),
    )
    truth = {
        "Label": rng.choice(
            ["plain", "a, b", 'say "hi"', "x;y", "Ünïcode", "two\nlines"], rows
        ).tolist(),
        "Amount": rng.normal(0, 10 ** rng.integers(1, 7), rows).round(2).tolist(),
        "Count": rng.integers(0, 500, rows).tolist(),
        "Day": [
            pd.Timestamp("2025-01-28") + pd.Timedelta(days=int(d))
            for d in [0, *rng.integers(0, 999, rows - 1)]
        ],
    }
    marks = str.maketrans({",": group, ".": decimal})
    typed = truth | {
        "Amount": [money.format(f"{value:,.2f}".translate(marks)) for value in truth["Amount"]],
        "Day": [day.strftime(date_form) for day in truth["Day"]],
    }
    gap = rng.integers(1, rows)
    typed["Amount"][gap], truth["Amount"][gap] = rng.choice(["", "NA", "-", "?"]), np.nan
    names = rng.permutation([*truth]).tolist()

    out = io.StringIO()
    quoting = rng.choice([csv_module.QUOTE_MINIMAL, csv_module.QUOTE_ALL])
    writer = csv_module.writer(
        out, delimiter=separator, quoting=int(quoting), lineterminator=rng.choice(["\n", "\r\n"])
    )
    padding = [""] * rng.choice([0, 3])
    writer.writerows([["Quarterly report", *padding], padding][: rng.integers(3)])
    writer.writerows([names, *zip(*(typed[name] for name in names), strict=True)])
    writer.writerows([padding, ["Source: made up", *padding]] * rng.integers(2))

    frame = read(out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))).frame
    pd.testing.assert_frame_equal(frame, pd.DataFrame(truth)[names], check_dtype=False)


@pytest.mark.parametrize("label", ["Average", "Total Care Shampoo", "Total"])
def test_a_category_or_product_that_reads_like_a_total_keeps_its_rows(label):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "kind": [*rng.choice(["Good", label, "Poor"], 999), label],
            "year": rng.integers(2020, 2024, 1000),
            "stars": rng.integers(1, 6, 1000),
        }
    )
    assert len(read(csv(frame))) == len(read(csv(frame[["kind", "stars"]]))) == 1000


@pytest.mark.parametrize("word", ["unknown", "ask HR"])
@pytest.mark.parametrize("row", [1, 3])
def test_a_row_of_words_near_the_top_does_not_become_the_header(word, row):
    lines = [f"p{i},{20 + i},{100 * i}" for i in range(40)]
    lines[row] = f"p{row},{word},{word}"
    table = read("\n".join(["n,age,income", *lines]))
    assert (list(table.frame), len(table)) == (["n", "age", "income"], 40)
    assert f"on row {row + 2}" in said(table)


def test_a_last_review_with_no_stars_is_a_row_and_a_short_row_is_announced():
    table = read("review,stars\n" + "It works well enough.,4\n" * 9 + "I did not like it at all.,")
    assert len(table) == 10
    assert "blank at the end: row 3" in said(read(CLEAN.replace("45,980", "45")))


def test_a_few_lettered_invoices_among_thousands_make_the_column_text():
    table = column(*range(5_000), "C5005", 1, 2, name="InvoiceNo")
    assert (table.frame["InvoiceNo"].count(), table.notices) == (5_003, ())


def test_two_digit_years_of_birth_are_in_the_past():
    assert column("25/03/45", name="dob").frame["dob"][0].year == 1945


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_large_file_is_read_right(encoding):
    text = "name,n\n" + "plain old words,1\n" * 200_000 + "Société Générale à Besançon,2\n"
    assert read(text.encode(encoding)).frame["name"].iloc[-1] == "Société Générale à Besançon"


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_a_far_cell_counts_only_if_it_holds_something_even_with_no_size_declared():
    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 2], [3, 4]):
        book.active.append(row)
    book.active["XFD900000"].fill = openpyxl.styles.PatternFill("solid", "FFFF00")
    assert read_table(saved(book)).frame.shape == (2, 2)

    book.active["XFD900000"] = "note"
    source = zipfile.ZipFile(io.BytesIO(saved(book)))
    with zipfile.ZipFile(out := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(rb"<dimension[^>]*>", b"", source.read(name)))
    with pytest.raises(InputError, match="stray cell"):
        read_table(out.getvalue())


def test_a_workbooks_durations_stay_as_they_are_shown():
    book = openpyxl.Workbook()
    for row in (["n", "took"], [1, dt.timedelta(hours=36)], [2, dt.timedelta(minutes=2.5)]):
        book.active.append(row)
    assert read_table(saved(book)).cells["took"].tolist() == ["36:00:00", "0:02:30"]
