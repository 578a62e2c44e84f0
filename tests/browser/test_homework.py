import io
import re
import zipfile

from playwright.sync_api import expect

from kmeans_core.teach.class_set import ClassSet
from kmeans_core.teach.setup import Setup
from pages.shared.canvas.component import bundle
from pages.shared.player.player_state import WEB

BOOK = Setup(
    "typed", points=((1, 1), (2, 1), (4, 3), (5, 4)), k=2, start="hand", placed=((1, 1), (2, 1))
)


def open_file(tab, folder, data):
    (path := folder / "file.html").write_bytes(data)
    tab.context.set_offline(True)
    tab.page.goto(path.as_uri())
    return tab.page


def test_a_student_works_through_the_practice_file(open_tab, tmp_path):
    tab = open_tab(f"step_through?setup={BOOK.to_link()}&for=practice")
    expect(tab.main).to_contain_text("Pick each point's nearest centroid")
    tab.click("Watch it in the player")
    expect(tab.page.get_by_role("button", name="Worksheet")).to_be_visible()
    expect(tab.page.get_by_role("button", name="Answer key")).to_have_count(0)
    tab.open(f"step_through?setup={BOOK.to_link()}")
    tab.wait_for_last_run()
    page = open_file(tab, tmp_path, tab.download("Practice file"))
    lines, feedback = page.locator(".question"), page.locator(".working:visible")

    def pick(*options):
        for line, option in enumerate(options):
            lines.nth(line).get_by_role("button", name=option, exact=True).click()
        page.get_by_role("button", name="Continue").click()

    def type_in(line, x, y):
        lines.nth(line).get_by_label("x").fill(x)
        lines.nth(line).get_by_label("y").fill(y)
        page.keyboard.press("Enter")

    pick(*"1222")
    type_in(0, "1", "one")
    expect(feedback).to_contain_text("Type a number")
    type_in(0, "1", "1")
    type_in(1, "11", "8")
    expect(feedback).to_contain_text("That is the sum")
    expect(feedback).to_contain_text("(2 + 4 + 5) ÷ 3 ≈ 3.67")
    type_in(1, "3.71", "2.63")
    expect(feedback).to_contain_text("check your rounding")
    type_in(1, "3,7", "2 2/3")
    page.get_by_role("button", name="Continue").click()
    lines.nth(1).get_by_role("button", name="2").click()
    expect(feedback).to_contain_text("old centroids")
    page.get_by_role("button", name="Start again").click()
    page.evaluate("sessionStorage.clear()")  # as in a new tab
    page.reload()
    pick(*"1122")
    pick("Go on")
    type_in(0, "1.5", "1")
    type_in(1, "4.5", "3.5")
    page.get_by_role("button", name="Continue").click()
    pick(*"1122")
    pick("Stop")
    expect(page.locator(".say")).to_contain_text("16 of 18 right the first time")
    expect(page.locator(".questions")).to_contain_text("Missed: B (2, 1)")


def test_a_run_plays_from_a_small_file_with_its_arithmetic(open_tab, tmp_path):
    tab = open_tab(f"step_through?setup={Setup('generated').to_link()}")
    tab.page.locator("canvas.chart").press("End")
    tab.page.locator("canvas.chart").press("r")
    expect(working := tab.page.locator(".working")).to_contain_text("Distances from")
    in_the_app, data = working.inner_text(), tab.download("This run as a file")
    assert len(data) < 500_000
    page = open_file(tab, tmp_path, data)
    page.get_by_role("button", name="Jump to the end").click()
    page.locator("canvas.chart").press("r")
    assert page.locator(".working").inner_text() == in_the_app
    expect(page.get_by_role("button", name="Try a new start")).to_be_hidden()


def test_the_largest_worksheets_and_keys_print_one_to_a_page(open_tab, tmp_path):
    archive = zipfile.ZipFile(io.BytesIO(ClassSet(3, 12, 3, 4).to_zip(bundle(WEB, "practice"))))
    tab = open_tab()
    for name in "for students/worksheets.html", "for the teacher/answer keys.html":
        printed = open_file(tab, tmp_path, archive.read(name)).pdf(format="Letter")
        assert len(re.findall(rb"/Type /Page\b", printed)) == 3
