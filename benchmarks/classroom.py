"""Thirty visitors on one loopback server: python -m benchmarks.classroom [minutes]

Each has a file of their own, and one of them has a million rows. The browsers run on the same
machine as the server, so the times include their share of the processor.
"""

import asyncio
import random
import re
import sys
import tempfile
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
import psutil
from playwright.async_api import Browser, async_playwright

from benchmarks.timing import business_table, csv_bytes, seconds
from tests.driving import COUNT_RUNS, IDLE, chromium_path, running_app

VISITORS = 30
ARRIVAL_SECONDS = 120
PAGES = ("Features", "Step through", "Choose k", "Clusters", "Map", "Export", "Data")


class Tally:
    def __init__(self) -> None:
        self.times: list[
            tuple[float, float]
        ] = []  # when a page was asked for, and how long it took
        self.downloads = 0
        self.errors: list[str] = []
        self.large = (0.0, 0.0)  # from the large upload to its clusters


async def visitor(
    browser: Browser, address: str, folder: str, number: int, end: float, tally: Tally
) -> None:
    rng, is_large = random.Random(number), number == 0
    await asyncio.sleep((end - perf_counter()) / 2 if is_large else 2 * number)
    context = await browser.new_context()
    await context.add_init_script(COUNT_RUNS)
    page = await context.new_page()
    page.set_default_timeout(180_000)

    async def act(action) -> float:
        runs, began = await page.evaluate("window.runs"), perf_counter()
        await action
        await page.wait_for_function(IDLE, arg=runs, polling=100)
        return perf_counter() - began

    await page.goto(address)
    await page.wait_for_function(IDLE, arg=0, polling=100)
    began = perf_counter()
    await act(page.locator("input[type=file]").set_input_files(Path(folder, f"{number}.csv")))
    title = "Clusters"
    while perf_counter() < end:
        link = page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True)
        asked, took = perf_counter(), await act(link.dispatch_event("click"))
        if not is_large:
            tally.times.append((asked, took))
        elif tally.large == (0, 0):
            tally.large = began, perf_counter()
        text = await page.inner_text("body")
        if {int(n) for n in re.findall(r"visitor(\d+)", text)} != {number}:
            tally.errors.append(f"visitor {number} did not see just their own columns on {title}")
        if await page.get_by_test_id("stAlertContentError").count():
            tally.errors.append(f"visitor {number} saw an error on {title}")
        if title == "Export":
            async with page.expect_download() as started:
                await page.get_by_test_id("stDownloadButton").first.get_by_role("button").click()
            file = await started.value
            tally.downloads += 1
            if await file.failure() or not (await file.path()).read_bytes().startswith(
                b"visitor%d " % number
            ):
                tally.errors.append(f"visitor {number} did not get their own CSV")
        await asyncio.sleep(rng.uniform(15, 45))
        title = rng.choice([each for each in PAGES if each != title])
    await context.close()


async def lesson(address: str, folder: str, minutes: float, server: psutil.Process) -> None:
    tally, memory = Tally(), []

    async def watch() -> None:
        while True:
            memory.append(server.memory_info().rss)
            await asyncio.sleep(1)

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_path())
        watcher, end = asyncio.create_task(watch()), perf_counter() + 60 * minutes
        await asyncio.gather(
            *(visitor(browser, address, folder, n, end, tally) for n in range(VISITORS))
        )
        watcher.cancel()
    asked, took = np.array(tally.times).T
    during = took[(asked + took > tally.large[0]) & (asked < tally.large[1])]
    print(
        f"{len(took)} page views, {tally.downloads} downloads, {len(tally.errors)} errors",
        *tally.errors[:5],
        sep="\n",
    )
    arriving = asked < end - 60 * minutes + ARRIVAL_SECONDS
    for when, times in (("While the browsers start", took[arriving]), ("Later", took[~arriving])):
        median, most = map(seconds, np.percentile(times, [50, 95]))
        print(f"{when}: {len(times)} views, median {median}, 95% within {most}")
    print(f"The server's processor time: {seconds(sum(server.cpu_times()[:2]))}")
    print(
        f"The million rows took {seconds(tally.large[1] - tally.large[0])}; meanwhile "
        f"{len(during)} other views took {seconds(np.median(during))} at the median, "
        f"{seconds(during.max())} at most"
    )
    print(f"Memory: {memory[20] / 1e9:.2f} GB early on, {max(memory) / 1e9:.2f} GB at the peak")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as files, running_app() as (url, process):
        for visitor_number in range(VISITORS):
            rows = 300 * visitor_number or 1_000_000
            table = business_table(rows, seed=visitor_number).add_prefix(
                f"visitor{visitor_number} "
            )
            Path(files, f"{visitor_number}.csv").write_bytes(csv_bytes(table))
        app = psutil.Process(process.pid)
        asyncio.run(lesson(url, files, float(sys.argv[1]) if sys.argv[1:] else 10, app))
        sleep(200)
        print(f"200 s after all have left: {app.memory_info().rss / 1e9:.2f} GB")
