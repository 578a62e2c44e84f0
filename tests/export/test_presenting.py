"""The report, the slides and the script."""

import html
import io
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from figures.reading import exported
from made_up import ODD_NAMES, csv, every_kind, groups, odd_table, people
from pptx import Presentation

from kmeans_core import (
    Filter,
    InputError,
    Recipe,
    analyze,
    cluster_documents,
    read_table,
    sample_table,
)
from kmeans_core.base.palette import color
from kmeans_core.uses.sample_texts import sample_texts


@pytest.fixture(scope="module")
def result():
    frame = people().assign(
        Churn=np.where(np.arange(150) % 10 < np.repeat([5, 1, 3], (60, 50, 40)), "Yes", "No")
    )
    return (
        analyze(frame, Recipe(["age", "income"], k=3))
        .named({1: "Starters"})
        .noted({2: "Call them."})
    )


def body_of(report):
    return report.decode().split("</head>")[-1]


def slides_of(result, **options):
    return [*Presentation(io.BytesIO(result.to_pptx(**options))).slides]


def texts_of(slide):
    return "\n".join(slide.element.xpath("//a:t/text()"))


def charts_of(slide):
    return [shape.chart for shape in slide.shapes if getattr(shape, "has_chart", False)]


def test_the_deck_has_each_part_in_placeholders_with_the_exports_figures(result):
    deck = Presentation(io.BytesIO(result.to_pptx(title="For Monday")))
    slides, rows = [*deck.slides], exported(result)
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9, 1e-3)
    assert [slide.shapes.title.text[:13] for slide in slides] == [
        "For Monday",
        "The 3 cluster",
        "Churn is high",
        *(title[:13] for title in result.titles),
        "Method, and h",
    ]
    for shape in (shape for slide in slides for shape in slide.shapes):
        assert shape.is_placeholder
        assert not shape.has_text_frame or shape.text_frame.text
        assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
        assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height
    churn = rows["Churn"].eq("Yes")
    [[series]] = (chart.plots[0].series for chart in charts_of(slides[2]))
    assert series.values == pytest.approx(
        [*churn.groupby(rows["cluster"]).mean(), churn.mean()], 1e-5
    )
    assert f"#{series.points[1].format.fill.fore_color.rgb}".lower() == color(1)
    [table] = (shape.table for shape in slides[1].shapes if getattr(shape, "has_table", False))
    cells = [[cell.text for cell in row.cells][1:] for row in table.rows]
    side = pd.DataFrame(cells[1:], columns=cells[0])
    ages = [*rows.groupby("cluster")["age"].mean(), rows["age"].mean()]
    assert [*side["age, average"]] == [f"{age:.3g}" for age in ages]
    assert all(
        part in texts_of(slides[4]) for part in ("50 rows (33%)", "Call them.", "Rule of thumb")
    )
    [chart] = charts_of(slides[4])
    income = rows["income"]
    assert chart.plots[0].categories[0].startswith("income")
    lift = (income[rows["cluster"] == 2].mean() - income.mean()) / income.std(ddof=0)
    assert chart.plots[0].series[0].values[0] == pytest.approx(lift, abs=0.01)


def test_sections_can_be_left_out(result):
    assert len(slides_of(result, sections=["outcome"])) == 2
    assert re.findall("<h2>(.*?)</h2>", body_of(result.to_html(sections=["clusters"]))) == [
        "Each cluster"
    ]
    assert "Churn" not in body_of(result.to_html(sections=["clusters"]))
    with pytest.raises(InputError, match="no section 'tea'"):
        result.to_pptx(sections=["tea"])


def test_the_files_are_about_the_k_that_was_chosen():
    result = analyze(people(), Recipe(k=5))
    for text in body_of(result.to_html()), " ".join(map(texts_of, slides_of(result))):
        assert "was set by the analyst" in text
        assert not re.search("suggest|We are|is at k = 3", text)


def test_the_report_opens_with_its_title_findings_and_notes_and_has_no_rows_unless_asked():
    frame = people().astype({"age": object})
    frame.loc[3, "age"], frame.loc[8, "age"] = 8765, "private remark"
    result = analyze(frame).named({1: "Starters"}).noted({1: "Call them."})
    plain, full = (body_of(result.to_html(title="Q3", include_rows=on)) for on in (False, True))
    opening = plain.partition("</section>")[0]
    assert all(
        part in opening
        for part in ("<h1>Q3", "1. Starters", "Call them.", f"{result.sizes[0]} (39%)")
    )
    for private in ("P00", "8,765", "private remark"):
        assert (private in plain, private in full) == (False, True)
        assert private not in " ".join(map(texts_of, slides_of(result)))
    assert not re.search(r"""(src|href)=["']?http""", plain)


@pytest.mark.parametrize("outcome", ["income", "city"])
def test_a_cluster_of_one_is_given_away_by_neither_file(outcome):
    frame = people(sizes=(6, 5, 1))
    result = analyze(frame, Recipe(["age", "income", "id"], k=3, outliers="keep")).with_outcome(
        outcome
    )
    assert result.sizes[-1] == 1
    slides, income = slides_of(result), f"{frame['income'][11]:,.0f}"
    for text in body_of(result.to_html()), " ".join(map(texts_of, slides)):
        assert income not in text
        assert "P00" not in text
    assert charts_of(slides[2])[0].plots[0].series[0].values[2] is None
    assert not charts_of(slides[5])
    assert f"{frame['income'].mean():,.0f}" not in body_of(result.to_html())
    assert f"{frame['income'][:11].mean():,.0f}" in texts_of(slides[1])
    assert income in body_of(result.to_html(include_rows=True))


def test_odd_names_stay_text():
    frame = odd_table().rename(columns={ODD_NAMES[0]: "=1+1"})
    result = analyze(frame).named({1: "</script><script>alert(1)</script>", 2: "a\x07b"})
    body = body_of(result.to_html(include_rows=True))
    assert "<b>x</b>" not in body
    assert "<script>alert" not in body
    text = html.unescape(re.sub(r"(?s)<script.*?</script>", "", body))
    assert all(name in text for name in frame)
    slides = slides_of(result.with_outcome("=1+1"))
    assert slides[3].shapes.title.text == result.titles[0]
    for chart in (chart for slide in slides for chart in charts_of(slide)):
        book = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))
        assert all(cell.data_type != "f" for row in book.active.rows for cell in row)


def test_slides_can_be_made_of_any_result():
    kinds = analyze(every_kind(), Recipe([*every_kind()], k=2))
    for name in "joined", "income", "uses", "hour", "Item D":
        assert len(slides_of(kinds.with_outcome(name))) == 6
    many = analyze(pd.DataFrame(groups(13, 8)[0], columns=["a", "b"]), Recipe(k=13))
    assert len(slides_of(many.noted({1: "Long. " * 400}))) == 1 + 2 + 13 + 1
    topics = cluster_documents(sample_texts().frame["text"], 5)
    assert "Keywords" in texts_of(slides_of(topics)[2])


def run_script(result, monkeypatch, *arguments):
    Path("script.py").write_text(result.to_python(), encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["script.py", *arguments])
    runpy.run_path("script.py")


@pytest.mark.parametrize("source", ["file", "sample"])
def test_with_no_file_named_the_script_labels_the_original(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "it's odd.csv").write_bytes(
        b"Title\n\n" + csv(odd_table(), sep=";", decimal=",")
    )
    if source == "file":
        result = analyze(read_table(path), Recipe(filters=[Filter(ODD_NAMES[4], low=-1)]))
    else:
        result = analyze(sample_table("Countries"))
    result = result.named({2: 'say """hi""" \\'})
    run_script(result, monkeypatch)
    rows = read_table(next(tmp_path.glob("* clusters.csv"))).frame
    assert rows["cluster"].astype("Int64").tolist() == result.labels.tolist()
    assert {*rows["cluster_name"].dropna()} == {*result.names}


@pytest.mark.parametrize("flags", [[], ["--refit"]])
def test_next_months_rows_get_the_right_names_although_the_sizes_have_changed(
    result, flags, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "next.csv").write_bytes(csv(people(sizes=(20, 50, 90), seed=4)))
    run_script(result, monkeypatch, "next.csv", *flags)
    rows = pd.read_csv("next clusters.csv")
    assert [*rows["cluster_name"][:20].unique()] == ["Starters"]
    assert rows["cluster"][0] == (3 if flags else 1)


def test_without_the_package_the_script_says_how_to_install_it(result, tmp_path):
    (script := tmp_path / "label_rows.py").write_text(result.to_python(), encoding="utf-8")
    ran = subprocess.run([sys.executable, "-I", "-S", script], capture_output=True, text=True)
    assert "pip install ." in ran.stderr
    assert "Traceback" not in ran.stderr
