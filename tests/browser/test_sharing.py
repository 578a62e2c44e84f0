import sys
from time import monotonic, sleep

import psutil
import pytest
from driving import running_app
from made_up import csv, people
from playwright.sync_api import expect

QUICK_TO_FORGET = "--server.disconnectedSessionTTL=6"


def eventually(condition):
    deadline = monotonic() + 60
    while not condition():
        assert monotonic() < deadline
        sleep(0.5)


def test_the_budget_turns_a_file_away_until_a_table_is_replaced_or_its_visitor_leaves(open_tab):
    large, small = (("table.csv", csv(people(sizes=(rows,) * 3))) for rows in (1_000, 20))
    with running_app("app.py", QUICK_TO_FORGET, KMEANS_MEMORY_GB="0.002") as (address, _):
        first, second = open_tab(address=address), open_tab(address=address)
        first.upload(large)
        for page in ("Clusters", "Step through", "Export", "Data"):
            first.go(page)
        second.upload(large)
        expect(second.main).to_contain_text("The app is busy")

        first.upload(small)
        second.upload(large)
        expect(second.main).to_contain_text("3,000 rows")

        def admitted():
            first.upload(large)
            return "3,000 rows" in first.main.inner_text()

        second.go("Export")
        second.context.close()
        eventually(admitted)
        first.context.close()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems count writes differently.")
def test_a_large_file_never_touches_the_disk(open_tab, tmp_path):
    large = tmp_path / "large.csv"
    large.write_bytes(csv(people(sizes=(200_000,) * 3)))
    with running_app("app.py", QUICK_TO_FORGET) as (address, server):
        process, tab = psutil.Process(server.pid), open_tab("clusters", address=address)
        tab.go("Data")
        written = process.io_counters().write_chars
        tab.upload(large)
        assert process.io_counters().write_chars - written < large.stat().st_size / 2
        tab.context.close()


def test_a_slow_download_outlasts_other_visitors_clicks(open_tab):
    slow, other = open_tab("export"), open_tab()
    slow.page.evaluate(
        "() => { HTMLAnchorElement.prototype.click = function () { window.file = this.href; }; }"
    )
    slow.page.get_by_test_id("stDownloadButton").get_by_role("button", name="CSV").click()
    file = slow.page.wait_for_function("window.file").json_value()
    for page in ("Features", "Data", "Features"):
        other.go(page)
    answer = slow.context.request.get(file)
    assert b"cluster_name" in answer.body()


def test_a_new_servers_first_visitor_can_come_by_a_deep_link(open_tab):
    with running_app() as (address, _):
        tab = open_tab("choose_k", address=address)
        expect(tab.main).to_contain_text("We suggest 5 clusters")
        expect(tab.page.get_by_role("dialog")).to_have_count(0)
        tab.context.close()


def test_a_download_is_not_gzipped_on_its_way(open_tab):
    (tab := open_tab("export")).wait_for_last_run()
    with tab.page.expect_download() as started:
        tab.page.get_by_role("button", name="CSV").first.click()
    response = tab.page.request.get(started.value.url, headers={"Accept-Encoding": "gzip"})
    assert (response.ok, response.headers.get("content-encoding")) == (True, None)
