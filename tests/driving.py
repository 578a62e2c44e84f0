"""Starting the app and using it in Chromium. The benchmarks and the screenshots use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]


def chromium_path():
    return next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )


@contextmanager
def running_app(script="app.py", *more_flags, port=0, **env):
    """Yields the address and the process of a server on a free loopback port."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    flags = [
        f"--server.port={port}",
        "--server.headless=true",
        "--server.address=127.0.0.1",
        "--browser.gatherUsageStats=false",
    ]
    command = [sys.executable, "-m", "streamlit", "run", str(script), *flags, *more_flags]
    server = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, env=os.environ | env)
    try:
        while server.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        assert server.poll() is None, "The app did not start."
        yield f"http://127.0.0.1:{port}", server
    finally:
        server.kill()
        server.wait()


@contextmanager
def running_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path())


# Counts the server's "run finished" messages: a quick run never shows as running in the page.
# Such a message is short, and among its protobuf fields is number 6 with the value 0.
COUNT_RUNS = """
window.runs = 0;
window.WebSocket = class extends WebSocket {
  constructor(...parts) {
    super(...parts);
    this.addEventListener("message", ({data}) => {
      const bytes = new Uint8Array(data.byteLength < 128 ? data : 0);
      let at = 0;
      while (at < bytes.length && bytes[at] % 8 === 2) at += 2 + bytes[at + 1];
      if (bytes[at] === 6 * 8 && bytes[at + 1] === 0) {
        setTimeout(() => requestAnimationFrame(() => window.runs++));
      }
    });
  }
};
"""
IDLE = "n => window.runs > n && document.querySelector('[data-test-script-state=notRunning]')"


class Tab:
    """One visitor. `outside` and `faults` collect what should never happen."""

    def __init__(self, browser, address, path="", width=1366, height=768, **options):
        self.address, self.outside, self.faults = address, [], []
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.context.add_init_script(COUNT_RUNS)
        self.page = self.context.new_page()
        self.page.set_default_timeout(120_000)
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", self._note_request)
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._note_message))
        self.largest_message = 0
        self.open(path)

    def _note_message(self, payload):
        self.largest_message = max(self.largest_message, len(payload))

    def _note_request(self, request):
        if not request.url.startswith((self.address, "data:", "blob:", "file:")):
            self.outside.append(request.url)

    def open(self, path):
        self.page.goto(f"{self.address}/{path}")
        self.page.wait_for_function(IDLE, arg=0)

    def wait_for_last_run(self):
        """A page runs again once it has heard from the tab, which renews its download buttons."""
        runs = None
        while runs != (runs := self.page.evaluate("window.runs")):
            self.page.wait_for_timeout(500)
            self.page.wait_for_function(IDLE, arg=0)

    @contextmanager
    def rerun(self):
        """Waits for the run that the enclosed action causes."""
        runs = self.page.evaluate("window.runs")
        yield
        self.page.wait_for_function(IDLE, arg=runs)

    def go(self, title):
        with self.rerun():
            self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()

    def wait_for_charts(self):
        self.page.wait_for_function(
            "!document.querySelector('.stPlotlyChart:not(:has(.main-svg))')"
        )

    def unfold(self, title):
        with self.rerun():
            self.page.locator("summary").get_by_text(title).click()

    def click(self, name, role="button"):
        with self.rerun():
            self.page.get_by_role(role, name=name).first.click()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(200)  # A scroll would close the list again.
        box.click()
        self.click(option, "option")

    def upload(self, file, which=0):
        """`file` is a path, or a name and its bytes."""
        if isinstance(file, tuple):
            file = {"name": file[0], "mimeType": "application/octet-stream", "buffer": file[1]}
        with self.rerun():
            self.page.locator("input[type=file]").nth(which).set_input_files(file)

    def drag(self, first, *more, release=True):
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for pixel in more:
            self.page.mouse.move(*pixel, steps=2)
        if release:
            self.page.mouse.up()

    def rename(self, name):
        """Names the first cluster."""
        self.page.get_by_role("button", name="Rename").first.click()
        box = self.page.get_by_label("Name of cluster 1")
        box.fill(name)
        with self.rerun():
            box.press("Enter")
        self.page.keyboard.press("Escape")

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_test_id("stDownloadButton").get_by_role(
                "button", name=name
            ).first.click()
        return started.value.path().read_bytes()

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")


def swipe(tab, first, *more):
    """Moves a finger through these pixels, and returns how far the page scrolled."""
    finger, before = tab.context.new_cdp_session(tab.page), tab.main.evaluate("e => e.scrollTop")
    for kind, pixels in ("touchStart", [first]), ("touchMove", more), ("touchEnd", [None]):
        for pixel in pixels:
            points = [{"x": pixel[0], "y": pixel[1]}] if pixel else []
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            tab.page.wait_for_timeout(120)
    return tab.main.evaluate("e => e.scrollTop") - before
