"""A refresh, or a connection that stays down, costs at most picking the file again."""

import io
import re

from driving import running_app
from made_up import csv, people
from PIL import Image
from playwright.sync_api import expect

from kmeans_core import sample_table

PEOPLE = "people.csv", csv(people())


def refresh(tab, path, file):
    tab.open(path)
    expect(tab.main).to_contain_text(f"Upload {file[0]} once more")
    tab.upload(file)


def test_a_tables_choices_names_and_player_come_back_in_this_tab_only(open_tab):
    tab, stranger = open_tab(), open_tab()
    for each in (tab, stranger):
        each.upload(PEOPLE)
        each.go("Choose k")
        each.click("4", "radio")
    tab.go("Step through")
    tab.choose("Start", "Random positions")
    tab.go("Clusters")
    tab.rename("Starters")
    tab.click("Compare", "tab")
    tab.click("Pin this result")
    assert "?" not in tab.page.url
    refresh(tab, "", PEOPLE)
    expect(tab.main).to_contain_text("Your earlier choices for this file are back")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("k: 4")
    tab.go("Clusters")
    expect(tab.main).to_contain_text("1. Starters")
    tab.go("Choose k")
    tab.click("2", "radio")
    tab.go("Clusters")
    tab.click("Compare", "tab")
    expect(tab.main).to_contain_text(re.compile("pinned: 4 clusters .* now: 2 clusters"))
    tab.go("Step through")
    expect(tab.page.locator(".say")).to_contain_text("at random positions")
    stranger.go("Clusters")
    expect(stranger.main).to_contain_text("150 rows fall into 4 clusters")
    expect(stranger.main).not_to_contain_text("Starters")


def test_the_player_keeps_its_step_and_then_follows_an_upload(open_tab):
    tab = open_tab("step_through")
    say = tab.page.locator(".say")
    tab.page.get_by_role("button", name="Next", exact=True).click()
    expect(say).to_contain_text("All 300 rows joined")
    tab.page.wait_for_url(lambda url: "setup=" in url)
    tab.open(tab.page.url.removeprefix(f"{tab.address}/"))
    expect(tab.page.get_by_role("combobox", name="Data")).to_have_value("Customers (sample)")
    expect(say).to_contain_text("All 300 rows joined")
    tab.go("Data")
    tab.upload(PEOPLE)
    tab.go("Step through")
    tab.page.get_by_role("button", name="Next", exact=True).click()
    expect(say).to_contain_text("All 150 rows joined")


def test_segments_and_topics_keep_their_names(open_tab):
    lines = ["red apple pie", "green apple pie", "fast train ride", "slow train ride"]
    files = {
        "customers": ("log.csv", csv(sample_table("Orders").frame[::2])),
        "documents": ("notes.txt", "\n".join(lines).encode()),
    }
    tab = open_tab()
    for page, file in files.items():
        tab.go(page.capitalize())
        tab.upload(file)
        tab.rename(f"My {page}")
        refresh(tab, page, file)
        expect(tab.main).to_contain_text(f"1. My {page}")


def test_a_picture_keeps_its_number_of_colors(open_tab):
    tab, out = open_tab("images"), io.BytesIO()
    Image.radial_gradient("L").save(out, "PNG")
    tab.upload(file := ("glow.png", out.getvalue()))
    with tab.rerun():
        tab.page.get_by_role("slider", name="Colors (k)").press("ArrowRight")
    expect(tab.main).to_contain_text("7 colors")
    refresh(tab, "images", file)
    expect(tab.main).to_contain_text("glow.png has")
    expect(tab.main).to_contain_text("7 colors")


def test_a_sample_and_its_names_outlast_the_server(open_tab):
    with running_app() as (address, _):
        tab = open_tab(address=address)
        tab.click("Iris")
        tab.go("Clusters")
        tab.rename("Tall ones")
    connected = tab.page.locator("[data-test-connection-state=CONNECTED]")
    expect(connected).to_have_count(0)
    with running_app(port=int(address.rpartition(":")[2])):
        connected.wait_for()
        tab.go("Choose k")
        expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("Iris")
        tab.go("Clusters")
        expect(tab.main).to_contain_text("1. Tall ones")
        tab.context.close()


def test_a_restart_under_an_open_page_says_what_to_upload_again(open_tab):
    with running_app() as (address, _):
        tab = open_tab(address=address)
        tab.upload(PEOPLE)
        tab.go("Export")
    with running_app(port=int(address.rpartition(":")[2])):
        expect(tab.main).to_contain_text("Upload people.csv once more", timeout=60_000)
