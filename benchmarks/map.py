"""The map, against Plotly and pandas: python -m benchmarks.map [part ...]"""

import json
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import kmeans_core as core
from benchmarks.streamlit_alone import CLICK_TO_PLOT, FRAGMENT
from benchmarks.timing import business_table, clock, csv_bytes, heads, line, run, seconds, timed
from kmeans_core.explain.selection import Selection
from kmeans_core.figures.columns import gap_chart
from tests.driving import Tab, running_app, running_browser

# From an event's own time stamp to the frame after it has been handled.
_TIME_EVENTS = """() => {
  window.took = {};
  for (const type of ["pointermove", "pointerup", "wheel"])
    document.addEventListener(type, (event) => requestAnimationFrame(() => setTimeout(() =>
      { window.took[type] = (performance.now() - event.timeStamp) / 1000; })), true);
}"""
_BARE = """
import json, pathlib, pandas as pd, plotly.io, streamlit as st

@st.cache_resource
def saved():
    texts = json.loads(pathlib.Path(__file__).with_name("figures.json").read_text())
    rows = pd.read_csv(pathlib.Path(__file__).with_name("table.csv"), nrows=9_000)
    return [[*map(plotly.io.from_json, some)] for some in texts], rows

st.button("Next")
turn = st.session_state["turn"] = st.session_state.get("turn", 0) + 1
figures, rows = saved()
for place, figure in enumerate(figures[turn % len(figures)]):
    st.plotly_chart(figure, key=str(place))
st.dataframe(rows[turn * 500 :][:1_000])
"""


def _open_map(browser, address: str, path: Path):
    (tab := Tab(browser, address)).upload(path)
    tab.go("Map")
    tab.page.wait_for_timeout(1_500)
    box = tab.page.locator("canvas.chart").bounding_box()
    return tab, lambda x, y: (box["x"] + x * box["width"], box["y"] + y * box["height"])


def _loop(at, turn: int) -> list:
    angles = np.linspace(0, 6, 25)
    return [at(0.45 + 0.03 * turn + 0.2 * np.cos(a), 0.45 + 0.2 * np.sin(a)) for a in angles]


def pointing() -> None:
    """At 50,000 points, against a Plotly chart in a fragment that is drawn again."""
    with tempfile.TemporaryDirectory() as folder, running_browser() as browser:
        (path := Path(folder, "table.csv")).write_bytes(csv_bytes(business_table(50_000)))
        (script := Path(folder, "fragment.py")).write_text(FRAGMENT)
        times: dict[str, list[float]] = {}
        with running_app() as (address, _):
            tab, at = _open_map(browser, address, path)
            mouse, keys = tab.page.mouse, tab.page.keyboard
            tab.page.evaluate(_TIME_EVENTS)

            def note(name: str, event: str) -> None:
                tab.page.wait_for_timeout(900)
                times.setdefault(name, []).append(tab.page.evaluate(f"window.took.{event}"))

            for turn in range(7):
                mouse.move(*at(0.4 + turn / 50, 0.5))
                note("Hover", "pointermove")
                keys.down("Control")
                mouse.wheel(0, 60 * (-1) ** turn)
                keys.up("Control")
                note("Zoom", "wheel")
                tab.drag(*_loop(at, turn))
                note("The lasso's highlight", "pointerup")
            tab.page.get_by_role("button", name="Move").click()
            mouse.move(*at(0.5, 0.4))
            mouse.down()
            for turn in range(7):
                mouse.move(*at(0.52 + turn / 100, 0.4))
                note("Pan", "pointermove")
            tab.context.close()
        with running_app(script) as (address, _):
            tab, plotly = Tab(browser, address, "?rows=50000"), []
            tab.page.wait_for_selector(".gtitle")
            for _ in range(7):
                tab.page.wait_for_timeout(600)
                plotly.append(tab.page.get_by_role("button", name="Next").evaluate(CLICK_TO_PLOT))
    heads("Event to paint", "The map", "Plotly in a fragment", "Ratio")
    for name, own in times.items():
        ours, theirs = median(own), median(plotly)
        line(name, seconds(ours), seconds(theirs), f"{theirs / ours:.1f}")


def selection() -> None:
    """A lasso on 1,000,000 rows, against a bare page that draws the same charts and a table."""
    with tempfile.TemporaryDirectory() as folder, running_browser() as browser:
        (path := Path(folder, "table.csv")).write_bytes(csv_bytes(business_table(1_000_000)))
        result = core.analyze(core.read_table(path))
        picks = [Selection(result, np.flatnonzero(result.assigned == c)) for c in range(result.k)]
        charts = [[gap_chart(s, gap).figure.to_json() for gap in s.telling] for s in picks]
        Path(folder, "figures.json").write_text(json.dumps(charts))
        (bare := Path(folder, "bare.py")).write_text(_BARE)

        def until_drawn(tab: Tab, action) -> float:
            def work() -> None:
                with tab.rerun():
                    action()
                tab.wait_for_charts()

            tab.page.wait_for_timeout(800)
            return clock(work)

        with running_app() as (address, _):
            (tab, at), ours = _open_map(browser, address, path), []
            for turn in range(8):
                tab.drag(*_loop(at, turn), release=False)
                ours.append(until_drawn(tab, tab.page.mouse.up))
            tab.context.close()
        with running_app(bare) as (address, _):
            tab = Tab(browser, address)
            button = tab.page.get_by_role("button", name="Next")
            theirs = median(until_drawn(tab, button.click) for _ in range(8))
    heads("Selection", "Ours", "Bare Streamlit", "Ours ÷ bare")
    for name, took in ("The first", ours[0]), ("Later ones", median(ours[1:])):
        line(name, seconds(took), seconds(theirs), f"{took / theirs:.1f}")


def _with_pandas(frame, rows) -> object:
    """Means or shares of both sides, and Cliff's delta from ranks."""
    inside = np.isin(np.arange(len(frame)), rows)
    numbers = frame.select_dtypes("number").drop(columns="id")
    ranks = numbers.rank(pct=True).groupby(inside).mean()
    return (ranks.diff().abs() * 2, *_means_with_pandas(frame, rows))


def _means_with_pandas(frame, rows) -> tuple:
    inside = np.zeros(len(frame), bool)
    inside[rows] = True
    sides = frame.drop(columns="id").groupby(inside)
    return sides.mean(numeric_only=True), sides["region"].value_counts(normalize=True)


def describe() -> None:
    heads("Of 1,000,000 rows", "Ours", "pandas", "Ratio", "pandas, with no ranking", "Ratio")
    table = core.read_table(csv_bytes(business_table(1_000_000)))
    result, amount = core.analyze(table, core.Recipe(k=6)), table.frame["amount 2"]
    for name, share in ("20%, the first call", 0.2), ("20%", 0.2), ("1%", 0.01), ("60%", 0.6):
        rows = np.flatnonzero(amount < amount.quantile(share))
        ours = timed(partial(result.describe, rows), 1 if "first" in name else 5)[0]
        peers = [
            timed(partial(f, table.frame, rows))[0] for f in (_with_pandas, _means_with_pandas)
        ]
        line(name, seconds(ours), *(x for p in peers for x in (seconds(p), f"{p / ours:.1f}")))


if __name__ == "__main__":
    run(pointing=pointing, selection=selection, describe=describe)
