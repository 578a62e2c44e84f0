import os

import pytest
from driving import Tab, chromium_path, running_app, running_browser
from playwright.sync_api import expect

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    if not chromium_path():
        if os.environ.get("CI") == "true":
            pytest.fail("Chromium is not on PATH, and CI needs it.")
        pytest.skip("Chromium is not on PATH.")
    with running_browser() as browser:
        yield browser


@pytest.fixture(scope="package")
def address(browser):
    with running_app() as (address, _):
        yield address


@pytest.fixture
def open_tab(browser, address):
    tabs = []

    def open_tab(path="", address=address, **options):
        tabs.append(Tab(browser, address, path, **options))
        tabs[-1].page.set_default_timeout(45_000)
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.context.close()
        assert (tab.outside, tab.faults) == ([], [])
