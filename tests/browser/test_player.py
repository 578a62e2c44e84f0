from dataclasses import replace

import pytest
from driving import IDLE, swipe
from playwright.sync_api import expect

from kmeans_core.teach.setup import Drag, Setup

# The view is centered on the rows, so the middle point is in the middle of the chart.
CROSS = Setup(
    "typed",
    points=((0, 0), (1, 1), (5, 5), (9, 9), (10, 10)),
    k=2,
    start="hand",
    placed=((5, 5), (10, 10)),
)


def player(open_tab, setup=CROSS, **options):
    tab = open_tab(f"step_through?setup={setup.to_link()}", **options)
    expect(tab.page.locator(".heading")).not_to_be_empty()
    return tab, tab.page.locator(".say")


def middle(tab):
    chart = tab.page.locator("canvas.chart")
    chart.scroll_into_view_if_needed()
    chart.hover(trial=True)  # waits until it has stopped moving, and nothing covers it
    box = chart.bounding_box()
    return box["x"] + (box["width"] + 74 - 8) / 2, box["y"] + (box["height"] + 8 - 46) / 2


def test_stepping_by_button_key_and_play_with_the_zoom_kept(open_tab):
    tab, say = player(open_tab)
    page = tab.page
    page.get_by_role("button", name="Zoom in").click()
    page.get_by_role("button", name="Next", exact=True).click()
    expect(say).to_contain_text("All 5 rows joined their nearest centroid. Inertia is 84.")
    page.keyboard.press("ArrowRight")
    expect(say).to_contain_text("Inertia fell from 84 to 29.")
    page.keyboard.press("ArrowLeft")
    expect(say).to_contain_text("Iteration 1: assign")
    page.locator("canvas.chart").focus()
    page.keyboard.press("Space")
    expect(say).to_contain_text("Stopped: no row changed cluster")
    expect(page.get_by_role("button", name="Reset")).to_be_visible()
    assert say.get_attribute("aria-live") == "polite"


def test_hovering_and_clicking_a_row_name_it_and_show_its_arithmetic(open_tab):
    tab, _ = player(open_tab, replace(CROSS, placed=((1, 1), (9, 9))))
    tab.page.mouse.move(*middle(tab))
    expect(tab.page.locator(".tip")).to_have_text("C x: 5 y: 5")
    tab.page.mouse.click(*middle(tab))
    expect(tab.page.locator(".working")).to_contain_text("A tie between centroids 1 and 2")
    tab.page.keyboard.press("End")
    expect(tab.page.locator(".working")).to_contain_text("√((5 − 2)² + (5 − 2)²)")


def test_a_dragged_centroid_carries_on_and_the_link_reopens_the_run(open_tab):
    tab, say = player(open_tab)
    tab.page.keyboard.press("ArrowRight")
    x, y = middle(tab)
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x - 90, y + 60, steps=4)
    with tab.rerun():
        tab.page.mouse.up()
    expect(say).to_contain_text("You moved centroid 1")
    table = tab.page.locator(".centroids").inner_text()

    pupil = open_tab(tab.page.url.removeprefix(f"{tab.address}/"))
    pupil.page.locator(".timeline").fill("2")
    expect(pupil.page.locator(".say")).to_contain_text("You moved centroid 1")
    assert pupil.page.locator(".centroids").inner_text() == table


def test_centroids_are_placed_and_dragged_by_touch_on_a_phone(open_tab):
    tab, say = player(open_tab, replace(CROSS, placed=()), width=390, height=800, has_touch=True)
    x, y = middle(tab)
    tab.page.touchscreen.tap(x, y)
    tab.page.touchscreen.tap(x + 70, y + 70)
    expect(say).to_contain_text("2 centroids start at chosen places")
    first = tab.page.locator(".centroids tr").nth(1)
    expect(first).to_have_text("1055")
    finger = tab.context.new_cdp_session(tab.page)
    for kind, up in (("touchStart", 0), ("touchMove", 30), ("touchMove", 70), ("touchEnd", None)):
        points = [] if up is None else [{"x": x, "y": y - up}]
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(first).not_to_have_text("1055")


def test_drawn_points_can_be_kept_for_the_clusters_page(open_tab):
    tab, say = player(open_tab, Setup("drawn", k=2))
    x, y = middle(tab)
    for dx in (-100, -80, 80, 100):
        tab.page.mouse.click(x + dx, y + 90 * (dx > 0) + dx / 2)
    expect(say).to_contain_text("2 centroids start")
    tab.page.wait_for_url(lambda url: len(Setup.from_link(url.partition("setup=")[2]).points) == 4)
    tab.page.wait_for_function(IDLE, arg=0)  # The last point's run would start the movie again.
    tab.page.wait_for_timeout(1_000)
    tab.page.keyboard.press("End")
    expect(say).to_contain_text("Stopped")
    tab.page.get_by_role("button", name="Keep for the Clusters page").click()
    expect(tab.main).to_contain_text("4 rows fall into 2 clusters")


def test_a_lessons_link_shows_what_the_teacher_sees(open_tab):
    teacher = open_tab("lessons?lesson=5&distance=30&guess=Pull+a+centroid")
    teacher.click("Use medians", "radio")
    pupil = open_tab(teacher.page.url.removeprefix(f"{teacher.address}/"))
    expect(pupil.page.get_by_test_id("stAlert")).to_contain_text("A median asks only")
    assert (
        pupil.page.get_by_test_id("stAlert").inner_text()
        == teacher.page.get_by_test_id("stAlert").inner_text()
    )


WIDE = Setup(
    "drawn",
    points=((-4, 2), (-3, 3), (-3.5, 8), (13, 2), (14, 7), (13.5, 8)),
    k=2,
    drags=(Drag(1, 0, (5, 9)),),
)


@pytest.mark.parametrize(("width", "height"), [(390, 800), (1280, 720), (1920, 1080)])
def test_a_link_shows_every_drawn_point_on_any_screen(open_tab, width, height):
    tab, _ = player(open_tab, WIDE, width=width, height=height)
    names = tab.page.locator("canvas.chart").evaluate(
        """(canvas) => {
          const box = canvas.getBoundingClientRect(), found = new Set();
          for (let x = 0; x < box.width; x += 12) for (let y = 0; y < box.height; y += 12) {
            canvas.onpointermove({ clientX: box.left + x, clientY: box.top + y });
            const tip = canvas.nextElementSibling;
            if (!tip.hidden) found.add(tip.textContent[0]);
          }
          return [...found];
        }"""
    )
    assert len(names) >= 4  # The other two lie under the centroids.


def test_a_stray_click_or_swipe_changes_nothing_and_a_new_point_can_be_undone(open_tab):
    tab, _ = player(open_tab, WIDE, width=390, height=700, has_touch=True, is_mobile=True)

    def in_the_link():
        return Setup.from_link(tab.page.url.partition("setup=")[2])

    x, y = middle(tab)
    tab.page.touchscreen.tap(x, y)
    assert swipe(tab, (x, y), (x, y - 40), (x, y - 90)) > 30
    assert in_the_link() == WIDE
    tab.page.get_by_role("button", name="Draw", exact=True).tap()
    with tab.rerun():
        tab.page.touchscreen.tap(*middle(tab))
    tab.page.wait_for_url(lambda _: len(in_the_link().points) == 7)
    tab.click("Undo")
    tab.page.wait_for_url(lambda _: in_the_link() == WIDE)
    tab.page.locator("canvas.chart").press("r")
    tab.click("Remove this point")
    tab.page.wait_for_url(lambda _: in_the_link().points == WIDE.points[1:])


def test_a_swipe_over_a_lessons_chart_scrolls(open_tab):
    tab = open_tab(
        "lessons?lesson=6&guess=No", width=390, height=700, has_touch=True, is_mobile=True
    )
    tab.wait_for_charts()
    (chart := tab.page.locator(".js-plotly-plot").first).scroll_into_view_if_needed()
    y = chart.bounding_box()["y"] + 250
    assert swipe(tab, (220, y), (220, y - 40), (220, y - 120)) > 30


def test_the_keyboard_never_loses_its_place_and_a_bad_links_error_stays(open_tab):
    tab, say = player(open_tab, width=1280, height=720)
    page = tab.page
    page.get_by_role("button", name="New start").first.focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Method")).to_be_focused()
    page.get_by_role("button", name="Jump to the end").click()
    with tab.rerun():
        page.get_by_role("button", name="Try a new start").press("Enter")
    expect(page.locator("canvas.chart")).to_be_focused()
    for _ in range(2):
        page.get_by_role("button", name="Method").click()
        (box := page.get_by_label("Or type the starting centroids")).fill("A, E")
        with tab.rerun():
            box.press("Enter")
        expect(say).to_contain_text("2 centroids start at chosen places")
        page.keyboard.press("Escape")
        tab.click("New start")
        expect(say).to_contain_text("to place centroid 1")
    tab.open(f"step_through?setup={CROSS.to_link()[:-20]}")
    page.wait_for_timeout(1_200)
    expect(tab.main).to_contain_text("This link is cut off")
