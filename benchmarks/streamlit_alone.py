"""The app against plain Streamlit, in Chromium: python -m benchmarks.streamlit_alone [part ...]"""

import json
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import kmeans_core as core
from benchmarks.timing import DATA, business_table, clock, csv_bytes, heads, line, run, seconds
from kmeans_core.figures import choosing
from kmeans_core.teach.setup import Setup
from tests.driving import Tab, running_app, running_browser

# From a click to the frame after the page has stopped changing.
_CLICK_TO_PAINT = """async (button) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const began = performance.now();
  button.click();
  await frame();
  return (performance.now() - began) / 1000;
}"""
CLICK_TO_PLOT = """(button) => new Promise((done) => {
  const began = performance.now();
  const title = () => document.querySelector(".gtitle")?.textContent;
  const before = title();
  const look = () => title() && title() !== before
    ? setTimeout(() => done((performance.now() - began) / 1000)) : requestAnimationFrame(look);
  button.click();
  look();
})"""
FRAGMENT = """
import numpy as np, plotly.graph_objects as go, streamlit as st
X = np.random.default_rng(0).normal(size=(int(st.query_params["rows"]), 2))

@st.fragment
def player():
    step = st.session_state["step"] = st.session_state.get("step", 0) + 1
    st.button("Next")
    labels = (X[:, 0] * step).astype(int) % 4
    parts = [X[labels == cluster].T for cluster in range(4)]
    traces = [go.Scattergl(x=x, y=y, mode="markers") for x, y in parts]
    st.plotly_chart(go.Figure(traces, {"title": {"text": str(step)}}), key="chart")

player()
"""
_BARE = """
import json, pathlib, plotly.io, streamlit as st

@st.cache_resource
def figures():
    texts = json.loads(pathlib.Path(__file__).with_name("figures.json").read_text())
    return {name: [*map(plotly.io.from_json, some)] for name, some in texts.items()}

def draw(name):
    for figure in figures()[name]:
        st.plotly_chart(figure)

def choose_k():
    draw(st.segmented_control("k", [*"2345789"]) or "Choose k")

st.navigation([
    st.Page(lambda: st.title("Empty"), title="Data"),
    st.Page(choose_k, title="Choose k"),
    st.Page(lambda: draw("Clusters"), title="Clusters", url_path="clusters"),
]).run()
"""
OTHER_KS = "2345789"


def _figures(table: core.Table) -> dict[str, list[str]]:
    """The app's charts as JSON: of two pages, and of Choose k at each of the other ks."""

    def choose_k(result: core.Analysis) -> list:
        sweep, k = result.sweep, result.k
        return [
            choosing.elbow(sweep, k),
            choosing.silhouette_by_k(sweep, k),
            choosing.silhouette_plot(result.silhouettes),
            result.exhibits.map(),
            choosing.splits(sweep, k),
        ]

    result = core.analyze(table)
    charts = {k: choose_k(core.analyze(table, core.Recipe(k=int(k)))) for k in OTHER_KS}
    charts["Choose k"] = choose_k(result)
    charts["Clusters"] = [result.exhibits.outcome_chart() or result.exhibits.picture()]
    return {name: [chart.figure.to_json() for chart in some] for name, some in charts.items()}


def _first_page(browser, script: str | Path) -> float:
    began = perf_counter()
    with running_app(script) as (address, _):
        tab = Tab(browser, address)
        took = perf_counter() - began
        tab.context.close()
    return took


def _moves(tab: Tab) -> dict[str, float]:
    def go(title: str) -> float:
        return clock(lambda: (tab.go(title), tab.wait_for_charts()))

    def pick(k: str) -> float:
        return clock(lambda: (tab.click(k, "radio"), tab.wait_for_charts()))

    titles = ("Clusters", "Choose k")
    visits = [{title: go(title) for title in titles} for _ in range(6)]
    times = {f"Back to {title}": median(v[title] for v in visits[1:]) for title in titles}
    times["Another swept k"] = median(map(pick, OTHER_KS))
    times["That k again"] = median(map(pick, OTHER_KS))
    tab.context.close()
    return times


def pages() -> None:
    """The first page against an empty app; other pages against their charts alone."""
    heads("Move", "Ours", "Bare Streamlit", "Ours ÷ bare")
    with tempfile.TemporaryDirectory() as folder, running_browser() as browser:
        (bare := Path(folder, "bare.py")).write_text(_BARE)
        launches = [[_first_page(browser, script) for script in ("app.py", bare)] for _ in range(5)]
        _compare("Launch to the first page", *map(median, zip(*launches, strict=True)))
        for rows in (100_000, 1_000_000):
            (path := Path(folder, "table.csv")).write_bytes(csv_bytes(business_table(rows)))
            Path(folder, "figures.json").write_text(json.dumps(_figures(core.read_table(path))))
            with running_app() as (address, _):
                (tab := Tab(browser, address)).upload(path)
                ours = _moves(tab)
            with running_app(bare) as (address, _):
                for name, theirs in _moves(Tab(browser, address)).items():
                    _compare(f"{name}, {rows:,} rows", ours[name], theirs)


def upload() -> None:
    """Upload a real table, and open Clusters: after reading the preview, and on a first launch."""

    def clusters(address: str, reading: float) -> float:
        tab = Tab(browser, address)
        if tab.page.locator("input[type=file]").count():  # The bare app has its charts already.
            tab.upload(path)
        tab.page.wait_for_timeout(1_000 * reading)
        took = clock(lambda: (tab.go("Clusters"), tab.page.wait_for_selector(".main-svg")))
        tab.context.close()
        return took

    heads("Opening Clusters", "Ours", "Bare Streamlit", "Ours ÷ bare")
    path = DATA / "tables" / "CC GENERAL.csv"
    with tempfile.TemporaryDirectory() as folder, running_browser() as browser:
        (bare := Path(folder, "bare.py")).write_text(_BARE)
        Path(folder, "figures.json").write_text(json.dumps(_figures(core.read_table(path))))
        with running_app(bare) as (address, _):
            theirs = median(clusters(address, 3) for _ in range(3))
        with running_app() as (address, _):
            _compare("3 s after the upload", median(clusters(address, 3) for _ in range(3)), theirs)
            _compare("At once", median(clusters(address, 0) for _ in range(3)), theirs)
        with running_app(NUMBA_CACHE_DIR=f"{folder}/compiled") as (address, _):
            _compare("At once, on the very first launch", clusters(address, 0), theirs)


def _compare(name: str, ours: float, bare: float) -> None:
    line(name, seconds(ours), seconds(bare), f"{ours / bare:.1f}")


def player() -> None:
    def steps(tab: Tab, script: str) -> float:
        tab.page.wait_for_selector(".gtitle, canvas.chart")
        button, times = tab.page.get_by_role("button", name="Next", exact=True), []
        for _ in range(9):
            tab.page.wait_for_timeout(600)
            times.append(button.evaluate(script))
        tab.context.close()
        return median(times)

    heads("Click to paint", "The player", "Plotly in a fragment", "Ratio")
    with tempfile.TemporaryDirectory() as folder, running_browser() as browser:
        (script := Path(folder, "fragment.py")).write_text(FRAGMENT)
        with running_app() as (ours, _), running_app(script) as (theirs, _):
            for rows in (300, 5_000, 50_000):
                link = Setup("generated", shape="uniform", rows=rows, k=4).to_link()
                mine = steps(Tab(browser, ours, f"step_through?setup={link}"), _CLICK_TO_PAINT)
                other = steps(Tab(browser, theirs, f"?rows={rows}"), CLICK_TO_PLOT)
                line(f"{rows:,} rows", seconds(mine), seconds(other), f"{other / mine:.1f}")


if __name__ == "__main__":
    run(pages=pages, upload=upload, player=player)
