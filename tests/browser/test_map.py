import io

import pandas as pd
from driving import swipe
from made_up import csv, people
from PIL import Image
from playwright.sync_api import expect

PEOPLE = "people.csv", csv(people())


def on_map(open_tab, **options):
    tab = open_tab(**options)
    tab.upload(PEOPLE)
    tab.click("See its clusters", "link")
    tab.click("Next: Map", "link")
    chart = tab.page.locator("canvas.chart")
    expect(tab.page.get_by_role("button", name="Lasso")).to_have_attribute("aria-pressed")
    tab.page.wait_for_timeout(300)
    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    left, wide, high = box["x"] + 74, box["width"] - 82, box["height"] - 54
    # Age is across and income up, so the old lie in the right third, and the rich in the top half.
    return tab, lambda x, y: (left + x * wide, box["y"] + 8 + y * high)


def test_a_lasso_is_described_listed_and_set_aside_with_undo(open_tab):
    tab, at = on_map(open_tab)
    with tab.rerun():
        tab.drag(at(0.69, 0.01), at(0.99, 0.01), at(0.99, 0.99), at(0.69, 0.99))
    expect(tab.main).to_contain_text("has 40 rows")
    old = people()[110:]
    expect(tab.main).to_contain_text(f"Average age is {old['age'].mean():.3g}")
    assert [*pd.read_csv(io.BytesIO(tab.download("These 40 rows")))["id"]] == [*old["id"]]
    with tab.page.expect_download() as started:
        tab.page.get_by_role("button", name="Save as a picture").first.click()
    assert Image.open(started.value.path()).width > 1_000
    tab.click("Set aside")
    expect(tab.main).to_contain_text("40 flagged rows")
    tab.click("Undo setting aside 40 rows")
    expect(tab.main).not_to_contain_text("flagged")


def test_the_keyboard_picks_a_row_and_a_box(open_tab):
    tab, _ = on_map(open_tab)
    keys = tab.page.keyboard
    tab.page.locator("canvas.chart").focus()
    for _ in range(10):
        keys.press("ArrowUp")
    expect(tab.page.locator(".tip")).to_contain_text("High income")
    keys.down("Shift")
    for key in ["ArrowUp"] * 8 + ["ArrowRight"] * 3:
        keys.press(key)
    with tab.rerun():
        keys.up("Shift")
    expect(tab.main).to_contain_text("all in cluster 2")
    for key in ["ArrowDown"] * 2:
        keys.press(key)
    with tab.rerun():
        keys.press("Enter")
    expect(tab.main).to_contain_text("and those most like it")
    tab.click("Show all 50 in its cluster")
    tab.click("Look inside")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("50 rows")
    tab.click("Back out")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("150 rows")


def test_a_swipe_scrolls_until_a_tool_is_pressed(open_tab):
    tab, at = on_map(open_tab, width=390, height=700, has_touch=True, is_mobile=True)
    assert swipe(tab, at(0.5, 0.9), at(0.5, 0.5), at(0.5, 0.3)) > 30
    tab.page.get_by_role("button", name="Box").tap()
    box = tab.page.locator("canvas.chart").bounding_box()
    right, bottom = box["x"] + box["width"], box["y"] + box["height"]
    assert (
        swipe(
            tab, (right - 10, bottom - 50), (right - 40, bottom - 150), (right - 95, box["y"] + 20)
        )
        == 0
    )
    expect(tab.main).to_contain_text("has 40 rows")
