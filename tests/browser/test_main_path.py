import io
import zipfile

import pandas as pd
from made_up import ODD_NAMES, csv, odd_table, people
from PIL import Image
from playwright.sync_api import expect
from pptx import Presentation

from kmeans_core import sample_table
from kmeans_core.uses.sample_pictures import sample_pictures

PEOPLE = "people.csv", csv(people())


def test_upload_a_table_and_leave_with_clusters(open_tab, tmp_path):
    tab = open_tab()
    tab.upload(PEOPLE)
    expect(tab.main).to_contain_text("people.csv: 150 rows and 4 columns")
    tab.click("Next: Features", "link")
    expect(tab.main).to_contain_text("2 features: age and income")
    expect(tab.main).to_contain_text("Next: Choose k")
    tab.click("Or watch k-means step by step", "link")
    tab.page.get_by_role("button", name="Jump to the end").click()
    expect(tab.page.locator(".say")).to_contain_text("Stopped: no row changed cluster")
    tab.click("Next: Choose k", "link")
    expect(tab.main).to_contain_text("We suggest 3 clusters")
    tab.click("Next: Clusters", "link")
    expect(tab.main).to_contain_text("Highly stable")
    tab.rename("Starters")
    plot = tab.page.locator(".js-plotly-plot").first
    plot.hover()
    with tab.page.expect_download() as started:
        plot.locator(".modebar-btn").click()
    assert started.value.suggested_filename == "Where the 3 clusters lie.png"
    assert Image.open(started.value.path()).height > 2 * (plot.bounding_box()["height"] + 24)
    tab.click("Next: Map", "link")
    tab.click("Next: Export", "link")

    rows = pd.read_csv(io.BytesIO(tab.download("CSV")))
    assert rows["cluster"].tolist() == [1] * 60 + [2] * 50 + [3] * 40
    assert rows["cluster_name"][0] == "Starters"
    assert len(pd.read_excel(io.BytesIO(tab.download("Excel")), engine="openpyxl")) == 150
    assert len(Presentation(io.BytesIO(tab.download("Slides"))).slides) == 6
    tab.unfold("The model, to label")
    model, report = tab.download("Model"), tab.download("Report")
    expect(tab.main).to_contain_text("The 150 rows of people.csv")

    later = open_tab("new_rows")
    later.upload(("model.json", model), 1)
    later.upload(("later.csv", csv(people(seed=9))))
    assert (
        pd.read_csv(io.BytesIO(later.download("CSV with clusters")))["cluster_name"][0]
        == "Starters"
    )

    (tmp_path / "report.html").write_bytes(report)
    tab.page.goto((tmp_path / "report.html").as_uri())
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(3)


def test_odd_column_names_are_shown_as_typed(open_tab):
    tab, names = open_tab(), [*ODD_NAMES[:4], ":smile: www.a.org ->"]
    tab.upload(("odd.csv", csv(odd_table().set_axis(names, axis=1))))
    tab.go("Features")
    sentence = tab.page.locator(".st-key-lead")
    assert all(name in sentence.inner_text().replace("\u2060", "") for name in names)
    expect(sentence.locator("a, b, em, .katex")).to_have_count(0)
    tab.go("Clusters")
    heads = tab.page.locator(".profile th[scope=row]")
    expect(heads).to_have_count(5)
    assert sorted(t.removesuffix(" average") for t in heads.all_inner_texts()) == sorted(names)


def test_customers(open_tab):
    tab = open_tab("customers")
    tab.upload(("log.csv", csv(sample_table("Orders").frame[::2], sep=";", decimal=",")))
    expect(tab.main).to_contain_text("1,522 lines in log.csv")
    customers = pd.read_csv(io.BytesIO(tab.download("Customers with segments")), sep=";")
    assert list(customers)[:5] == ["customer", "recency", "frequency", "monetary", "cluster"]


def test_documents(open_tab):
    tab = open_tab("documents")
    lines = ["red apple pie", "green apple pie", "fast train ride", "slow train ride"]
    tab.upload(("notes.txt", "\n".join(lines).encode()))
    expect(tab.main).to_contain_text("4 texts fall into 2 topics")
    tab.page.get_by_label("Find", exact=True).fill("Train")
    tab.page.keyboard.press("Enter")
    expect(tab.main).to_contain_text("has 2 texts")
    topics = pd.read_csv(io.BytesIO(tab.download("CSV")))["topic"]
    assert topics[0] == topics[1] != topics[2] == topics[3]


def test_images(open_tab):
    tab, out = open_tab("images"), io.BytesIO()
    Image.radial_gradient("L").resize((1200, 1000)).save(out, "PNG")
    tab.upload(("glow.png", out.getvalue()))
    expect(tab.main).to_contain_text("glow.png has")
    result = Image.open(io.BytesIO(tab.download("Picture at full size")))
    assert (result.size, len(result.getcolors())) == ((1200, 1000), 6)


def test_a_collection_of_pictures(open_tab):
    tab = open_tab("images")
    files = [*sample_pictures()[:40], ("notes.txt", b"hello")]
    with tab.rerun():
        tab.page.locator("input[type=file]").set_input_files(
            [{"name": name, "mimeType": "image/jpeg", "buffer": data} for name, data in files]
        )
    expect(tab.main).to_contain_text("40 pictures fall into 5 groups")
    assert tab.page.locator(".contact-sheet img").first.evaluate("img => img.naturalWidth") > 30
    tab.rename("Favorites")
    archive = zipfile.ZipFile(io.BytesIO(tab.download("A folder for each group")))
    assert sorted(map(archive.read, archive.namelist())) == sorted(data for _, data in files)
    assert any(name.startswith("1 Favorites/") for name in archive.namelist())
