from driving import Tab, running_app
from made_up import csv, people
from playwright.sync_api import expect


def test_the_budget_turns_a_file_away_until_a_table_is_replaced_or_its_visitor_leaves(browser):
    large, small = (("table.csv", csv(people(sizes=(rows,) * 3))) for rows in (1_000, 20))
    quick = "--server.disconnectedSessionTTL=6"
    with running_app("app.py", quick, KMEANS_MEMORY_GB="0.002") as (address, _):
        first, second = Tab(browser, address), Tab(browser, address)
        first.upload(large)
        for page in ("Clusters", "Step through", "Export", "Data"):
            first.go(page)
        second.upload(large)
        expect(second.main).to_contain_text("The app is busy")

        first.upload(small)
        second.upload(large)
        expect(second.main).to_contain_text("3,000 rows")

        second.go("Export")
        second.context.close()
        first.page.wait_for_timeout(8_000)
        first.upload(large)
        expect(first.main).to_contain_text("3,000 rows")
        first.context.close()


def test_a_new_servers_first_visitor_can_come_by_a_deep_link(browser):
    with running_app() as (address, _):
        tab = Tab(browser, address, "choose_k")
        expect(tab.main).to_contain_text("We suggest 5 clusters")
        expect(tab.page.get_by_role("dialog")).to_have_count(0)
        tab.context.close()
