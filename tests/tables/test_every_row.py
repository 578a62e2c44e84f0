"""No guess loses a row: headers, titles, quotes, totals and stacked tables."""

import csv as csv_module
import io
import itertools

import numpy as np
import pandas as pd
import pytest
from made_up import csv, people

from kmeans_core import Recipe, analyze, read_table
from kmeans_core.tables.preview import file_preview


def read(text, **options):
    return read_table(text.replace(" / ", "\n").encode(), **options)


def towns(rows=90, seed=0):
    rng = np.random.default_rng(seed)
    names = [f"Town {chr(65 + i // 26 % 26)}{chr(97 + i % 26)}" for i in range(rows)]
    return pd.DataFrame(
        {
            "place": names,
            "people": rng.integers(900, 30_000, rows),
            "rate": rng.uniform(5, 40, rows).round(1),
        }
    )


def total_of(frame, label):
    return pd.DataFrame(
        [[label, frame["people"].sum(), frame["rate"].mean().round(1)]], columns=frame.columns
    )


BODY = "Ulm;1;20;3.5 / Kiel;4;31;2.5 / Jena;2;12;8.5 / Gera;7;15;1.5 / Hof;3;44;6.5"


@pytest.mark.parametrize("header_row", [None, 1])
@pytest.mark.parametrize(
    "text",
    [
        "person,mon,tue / A,1950,2000 / B,2300,2100 / C,1800,1750 / D,2500,2600",
        "person,x,y,z / A,1,2,3 / B,9,4,7 / C,5,8,2 / D,7,3,6",
        "well,lead,zinc,ph / W1,<0.5,<0.5,7.1 / W2,1.2,0.9,6.8 / W3,0.8,2.2,7.4 / W4,3.1,1.5,7.0",
        f"town;a;b;c / Bonn;k.A.;k.A.;k.A. / {BODY}",
        f"town;a;b;c / Bonn;zu;neu;offen / {BODY}",
        f"town;a;b;c / {BODY} / Mainz;closed;closed;closed",
        f"town;a;b;c / {BODY} / Mainz;closed for the whole of the season.;closed;closed",
        "x,y / 1,2 / 2,3 / 3,5",
        "x,y / 1,2 / 2,1 / 1,1 / 1,1 / 1,1 / 6,6 / 2,2",
        "x / 1 / 2 / 4 / 8 / 16 / 32 / 64",
    ],
)
def test_an_odd_row_is_a_row(text, header_row):
    table = read(text, header_row=header_row)
    assert (table.options.header_row, len(table)) == (1, text.count(" / "))


def test_without_a_header_a_rising_first_row_is_a_row():
    for text in "A,1,2,3 / B,9,4,7 / C,5,8,2", "A,1950,2000 / B,2300,2100 / C,1800,1750":
        assert len(read(text)) == 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("gene,0,15,30,60 / actin,0.2,1.5,0.1,2.5 / tubulin,1.1,0.4,0.9,0.3", "gene 0 15 30 60"),
        ("gene,0,15,30,60 / G1,12,40,3,25 / G2,31,4,19,33", "gene 0 15 30 60"),
        ("2025;2024;2023 / 15;12;19 / 7;9;4 / 3;8;5", "2025 2024 2023"),
        ("0,1,2 / name,age,pay / Ann,31,12 / Bo,45,9 / Cy,27,15", "name age pay"),
        ("meter,00:00,01:00 / M1,0.3,0.5 / M2,0.7,0.1", "meter 00:00 01:00"),
        ("shop,2026-01,2026-02 / A,3,5 / B,7,1", "shop 2026-01 2026-02"),
        ("mass,size / kg,cm / 3,5 / 7,1 / 2,2", "mass size"),
    ],
)
def test_a_header_of_numbers_or_with_units_under_it_is_found(text, names):
    table = read(text)
    assert list(table.frame) == names.split()
    assert table.frame.iloc[:, -1].notna().all()


@pytest.mark.parametrize("apart", [1, 2, 140])
def test_a_stray_quote_and_a_later_inch_mark_swallow_nothing(apart):
    notes = [f"part {i}" for i in range(200)]
    notes[20], notes[20 + apart] = '"big one', 'pipe 12"'
    table = read("id,note,n\n" + "".join(f"{i},{note},{i % 7}\n" for i, note in enumerate(notes)))
    assert table.cells["note"].tolist() == notes
    assert "quotation mark on line 22" in table.notices[0].text


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ('"Smith, J"', "Smith, J"),
        (r'"Smith, \"J\""', 'Smith, "J"'),
        ("'Smith, J'", "Smith, J"),
        ('"Smith,\nJ"', "Smith,\nJ"),
        ('"Smith" J', '"Smith" J'),
    ],
)
@pytest.mark.parametrize("comma", [",", ", "])
def test_each_value_stays_under_its_own_header(cell, name, comma):
    rows = [
        ["id", "age", "name", "y"],
        *([str(i), str(20 + i), cell, str(i % 2)] for i in range(9)),
    ]
    frame = read("\n".join(map(comma.join, rows))).frame
    assert frame.iloc[3].to_dict() == {"id": 3, "age": 23, "name": name, "y": 1}


@pytest.mark.parametrize("label", ["National", "Nacional", "Insgesamt", "Σύνολο", ""])
@pytest.mark.parametrize("place", [0, 40, 90])
def test_a_total_is_known_by_its_arithmetic_wherever_it_stands(label, place):
    frame = towns()
    table = read_table(csv(pd.concat([frame[:place], total_of(frame, label), frame[place:]])))
    assert table.frame["place"].tolist() == frame["place"].tolist()
    assert [(s.reason, s.rows.tolist()) for s in table.skipped] == [("a total", [place + 2])]


@pytest.mark.parametrize("rows", [90, 30_000])
@pytest.mark.parametrize("above", [False, True])
def test_subtotals_of_long_and_short_sections_are_found_in_any_language(above, rows):
    frame = towns(rows)
    cuts = [0, 11, 17, 19, 40, 44, *range(60, rows, 500), rows]
    sections = [frame[a:b] for a, b in itertools.pairwise(cuts)]
    pairs = [
        [part, total_of(part, f"Kraj {i}")][:: -1 if above else 1]
        for i, part in enumerate(sections)
    ]
    table = read_table(
        csv(pd.concat([*(part for pair in pairs for part in pair), total_of(frame, "Polska")]))
    )
    assert table.frame["people"].tolist() == frame["people"].tolist()


def test_a_long_table_loses_its_total_and_its_row_of_averages():
    frame = towns(30_000)
    means = pd.DataFrame([["Ø", *frame[["people", "rate"]].mean().round(2)]], columns=frame.columns)
    assert len(read_table(csv(pd.concat([frame, total_of(frame, "Alle"), means])))) == 30_000


@pytest.mark.parametrize("seed", range(60))
def test_no_total_is_found_where_there_is_none(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([8, 30, 300, 3_000]), rng.integers(1, 9)
    values = [
        rng.integers(1, 6, shape),
        rng.poisson(0.3, shape),
        rng.lognormal(3, 2, shape).round(),
        np.sort(rng.pareto(1, shape).round(1), axis=0),
        rng.lognormal(2, 2, (shape[0], 1)).round() * np.arange(1, shape[1] + 1),
    ][seed % 5]
    assert len(read_table(csv(pd.DataFrame(values).add_prefix("v")))) == shape[0]


@pytest.mark.parametrize("between", ["\n", "\nPrices in 2026\n", ""])
def test_stacked_tables_are_never_merged_and_either_can_be_read(between):
    first, second = csv(people()[["id", "age", "income"]]).decode(), csv(towns(12)).decode()
    table = read(first + between + second)
    assert (len(table), list(table.frame)) == (150, ["id", "age", "income"])
    row = 152 + between.count("\n")
    assert f"set the header row to {row}" in " ".join(n.text for n in table.notices)
    assert read(first + between + second, header_row=row).frame.equals(read(second).frame)


def test_the_same_header_under_a_new_title_is_another_table():
    text = f"Year 2025\n{csv(towns(20)).decode()}\nYear 2026\n{csv(towns(12, 1)).decode()}"
    assert len(read(text)) == 20


@pytest.mark.parametrize("blank", ["", '""'])
def test_blank_answers_in_one_column_keep_their_place(blank):
    answers = [f"I liked part {i} of it" for i in range(124)]
    answers[0] = answers[77] = blank
    frame = read("\n".join(["What did you like about it?", *answers, "", ""])).frame
    assert np.flatnonzero(frame["What did you like about it?"].isna()).tolist() == [0, 77]
    assert len(frame) == 124


@pytest.mark.parametrize("header", [[], ["headline"]])
@pytest.mark.parametrize("commas", [0, 1, 3])
def test_every_headline_is_a_text(header, commas):
    lines = [
        f"Rates rise again in week {i}" + ", say banks" * (commas and 1 + i % commas)
        for i in range(30)
    ]
    lines[4] = '"Never again" says the mayor of 12,000, at last'
    assert read("\n".join(header + lines)).cells.iloc[:, 0].tolist() == lines


def test_the_users_word_on_a_row_beats_every_guess():
    frame = towns()
    data = b"Census\n" + csv(pd.concat([frame, total_of(frame, "All")])) + b"Source: made up\n"
    table = read_table(data, keep_rows=[93, 94], skip_rows=[5])
    assert table.row_numbers.tolist() == [3, 4, *range(6, 95)]
    assert read_table(frame.to_parquet(), skip_rows=[1, 90]).row_numbers.tolist() == [*range(2, 90)]


def test_the_preview_has_the_head_the_tail_and_each_skipped_row_in_place():
    frame = towns(400)
    data = b"Census\n" + csv(pd.concat([frame[:200], total_of(frame, "All"), frame[200:]]))
    preview = file_preview(read_table(data, skip_rows=[300]), around=100)
    assert preview.index.is_monotonic_increasing
    assert {3, 100, 202, 204, 403} <= {*preview.index}
    skipped = preview[~preview["Use"]]
    assert skipped["Skipped as"].to_dict() == {1: "a title", 203: "a total", 300: "your choice"}
    assert skipped["place"].tolist()[:2] == ["Census", "All"]


ODD = ["", "n/a", "<0.5", "k.A.", "closed", "?", "see note"]
TEXTS = ["plain", "a, b", 'say "hi"', "x;y", "Ünïcode", "two\nlines", 'pipe 12"', "Total Care"]


@pytest.mark.parametrize("seed", range(150))
def test_every_data_row_is_exported_once_in_order_and_as_typed(seed):
    rng = np.random.default_rng(seed)
    size, separator = int(rng.integers(12, 80)), str(rng.choice([*",;\t|"]))
    amounts = rng.integers(150, 9_000, (size, 2))
    form = rng.choice(["{}", "${}", "{} kg", "{}%"])
    rows = [
        [f"R{i:03}", str(a), form.format(b), str(rng.choice(TEXTS))]
        for i, (a, b) in enumerate(amounts)
    ]
    for row in rng.choice([0, size - 1, *rng.integers(size, size=2)], rng.integers(3)):
        rows[row][1] = rows[row][2] = str(rng.choice(ODD))
        amounts[row] = 0
    lines = [*rows]
    if rng.random() < 0.6:
        label = str(rng.choice(["Total", "Gesamt", "Nacional", "All", ""]))
        sums = amounts.sum(axis=0)
        lines.insert(rng.choice([0, size, size]), [label, str(sums[0]), form.format(sums[1]), ""])
    padding = [""] * rng.choice([0, 3])
    above = [["Quarterly report", *padding], ["As of March", *padding], padding][: rng.integers(4)]
    below = [padding, ["Source: made up", *padding]] * rng.integers(2)

    out, quoting = io.StringIO(), rng.choice([csv_module.QUOTE_MINIMAL, csv_module.QUOTE_ALL])
    writer = csv_module.writer(out, delimiter=separator, quoting=int(quoting))
    writer.writerows([*above, ["id", "sold", "worth", "note"], *lines, *below])
    result = analyze(read_table(out.getvalue().encode()), Recipe(["sold", "worth"], k=2))
    text = result.to_csv().decode("utf-8-sig")
    exported = [*csv_module.reader(io.StringIO(text, newline=""), delimiter=separator)]
    assert [line[:4] for line in exported[1:]] == rows


def test_short_answers_with_commas_are_one_column():
    answers = ["Too slow, really late", "Good staff", "", "Great service", "Dear, slow, rude"]
    for times in (1, 7):
        table = read_table("\n".join(["Answer", *answers * times]).encode())
        assert table.frame.fillna("").to_dict("list") == {"Answer": answers * times}


def test_an_empty_line_after_the_last_answer_is_shown_and_can_come_back():
    text = "Answer / good one /  / bad one /  / "
    assert [(each.reason, [*each.rows]) for each in read(text).skipped] == [("empty", [5])]
    assert len(read(text, keep_rows=[5])) == 4


@pytest.mark.parametrize(
    "title", ["Report:,Sales,Date:", "Sales, by town, final", "Sales, by town", "Run:,2025-01-03,"]
)
def test_a_title_as_wide_as_the_table_is_no_header(title):
    frame = towns(12)
    table = read_table(f"{title}\n{frame.to_csv(index=False)}".encode())
    assert table.frame.to_dict("list") == frame.to_dict("list")


def test_a_header_with_spaces_after_its_commas_is_no_title():
    table = read("town, a, b / Bonn,zu,neu / Ulm,1,2 / Kiel,4,3 / Jena,2,9 / Hof,7,1")
    assert (len(table), [*table.kinds]) == (5, ["town", "a", "b"])


def test_a_source_line_with_a_year_is_a_note():
    frame = towns(12).assign(area=np.arange(12) ** 2)
    table = read_table(f"{frame.to_csv(index=False)}\nSource: office, 2026\n".encode())
    assert table.frame.to_dict("list") == frame.to_dict("list")
