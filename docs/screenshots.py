"""Makes the pictures in docs/images: python -m docs.screenshots"""

import io
from pathlib import Path

from PIL import Image

from kmeans_core.teach.setup import Setup
from tests.driving import Tab, running_app, running_browser

IMAGES = Path(__file__).parent / "images"
RUN = Setup("generated", groups=4, rows=400, seed=3, start="positions")


def grab(tab: Tab, selector: str | None = None) -> Image.Image:
    target = tab.page.locator(selector) if selector else tab.page
    return Image.open(io.BytesIO(target.screenshot())).convert("RGB")


def save(tab: Tab, name: str) -> None:
    tab.page.mouse.move(600, 0)
    tab.page.wait_for_timeout(1_500)
    grab(tab).save(IMAGES / f"{name}.png", optimize=True)


def record_player(tab: Tab) -> None:
    tab.open(f"step_through?setup={RUN.to_link()}")
    tab.page.get_by_label("Regions").check()
    frames, waits = [grab(tab, ".player")], [1_200]
    # With the page's clock in our hands, each glide is caught at even moments.
    tab.page.clock.install(time=0)
    tab.page.clock.pause_at(10)
    while not tab.page.locator(".ending").inner_text():
        tab.page.keyboard.press("ArrowRight")
        for wait in (70, 70, 70, 900):
            tab.page.clock.run_for(wait)
            frames.append(grab(tab, ".player"))
            waits.append(wait)
    waits[-1] = 3_000
    colors = frames[len(frames) // 2].quantize(128)
    first, *rest = (frame.quantize(palette=colors, dither=Image.Dither.NONE) for frame in frames)
    first.save(IMAGES / "player.gif", save_all=True, append_images=rest, duration=waits, loop=0)


if __name__ == "__main__":
    with running_app() as (address, _), running_browser() as browser:
        tab = Tab(browser, address, height=860)
        for title, name in (("Choose k", "choose_k"), ("Clusters", "clusters")):
            tab.go(title)
            save(tab, name)
        tab.go("Map")
        with tab.rerun():
            tab.page.get_by_role("button", name="2. ").click()
        save(tab, "map")
        tab.open("lessons?guess=No")
        tab.page.get_by_label("Regions").check()
        tab.page.locator("canvas.chart").focus()
        for key in ("ArrowRight", "ArrowRight", "ArrowRight", "r"):
            tab.page.keyboard.press(key)
        save(tab, "player")
        record_player(Tab(browser, address, height=720))
