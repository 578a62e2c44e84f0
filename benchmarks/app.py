"""The app as a user feels it, in Chromium: python -m benchmarks.app [part ...]"""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
from PIL import Image

import kmeans_core as core
from benchmarks.timing import business_table, csv_bytes, heads, line, run, seconds, timed
from kmeans_core.explain.view import make_view
from kmeans_core.figures import choosing, clusters, maps
from kmeans_core.teach.setup import Setup
from tests.driving import Tab, running_app, running_browser

SIZES = {
    "200 rows": (200, 10),
    "100,000": (100_000, 10),
    "1,000,000": (1_000_000, 10),
    "2,000 × 2,000 columns": (2_000, 2_000),
}
PAGES = ("Features", "Step through", "Choose k", "Clusters", "Export")

# From a click to the frame after the page has stopped changing.
_CLICK_TO_PAINT = """async (button) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const began = performance.now();
  button.click();
  await frame();
  return (performance.now() - began) / 1000;
}"""
_CLICK_TO_PLOT = """(button) => new Promise((done) => {
  const began = performance.now();
  const title = () => document.querySelector(".gtitle")?.textContent;
  const before = title();
  const look = () => title() && title() !== before
    ? setTimeout(() => done((performance.now() - began) / 1000)) : requestAnimationFrame(look);
  button.click();
  look();
})"""
_FRAGMENT = """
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
def figures(name):
    texts = json.loads(pathlib.Path(__file__).with_name(name + ".json").read_text())
    return [plotly.io.from_json(text) for text in texts]

def page(name):
    draw = lambda: [st.plotly_chart(figure) for figure in figures(name)]
    return st.Page(draw, title=name, url_path=name[:3])

empty = st.Page(lambda: st.title("Empty"), title="Data")
st.navigation([empty, page("Choose k"), page("Clusters")]).run()
"""


def clock(work: Callable) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def _visit(tab: Tab, title: str) -> None:
    """Go to a page, and wait until its charts are drawn."""
    tab.go(title)
    tab.page.wait_for_function(
        "[...document.querySelectorAll('.stPlotlyChart')].every(c => c.querySelector('.main-svg'))"
    )


def _table(columns: dict[str, dict[str, str]], title: str) -> None:
    heads(title, *columns)
    for name in next(iter(columns.values())):
        line(name, *(cells.get(name, "") for cells in columns.values()))


def pages() -> None:
    results = {}
    with (
        running_app() as (address, _),
        running_browser() as browser,
        tempfile.TemporaryDirectory() as folder,
    ):
        Tab(browser, address, "choose_k").context.close()
        for size, shape in SIZES.items():
            (path := Path(folder, "table.csv")).write_bytes(csv_bytes(business_table(*shape)))
            tab = Tab(browser, address)
            times = {"Data: upload": clock(partial(tab.upload, path))}
            times |= {title: clock(partial(_visit, tab, title)) for title in PAGES}
            for name in ("CSV", "Excel", "Report", "Model"):
                if (
                    name != "Excel" or shape[0] * shape[1] <= 1_000_000
                ):  # Excel takes minutes beyond.
                    times[f"Download: {name}"] = clock(partial(tab.download, name))
            for title in PAGES:
                times[f"{title}, again"] = clock(partial(_visit, tab, title))
            tab.go("Choose k")
            times["Another swept k"] = clock(partial(tab.click, "8", "radio"))
            tab.go("New rows")
            times["New rows: upload"] = clock(partial(tab.upload, path))
            results[size] = {name: seconds(time) for name, time in times.items()}
            results[size]["Largest message to the browser"] = f"{tab.largest_message / 1e6:.2f} MB"
            tab.context.close()
        tab = Tab(browser, address)
        for title in ("Lessons", "Customers", "Documents", "Images"):
            results["200 rows"][f"{title}, on its sample"] = seconds(
                clock(partial(_visit, tab, title))
            )
    _table(results, "In Chromium")


def functions() -> None:
    results = {}
    for size, (rows, columns) in SIZES.items():
        frame = business_table(rows, columns)
        data, table = csv_bytes(frame), core.read_table(csv_bytes(frame))
        analyzing, result = timed(partial(core.analyze, table), 1)
        X, labels = result.clustering.prepared.X, result.clustering.members
        log = frame.iloc[:, :3].assign(
            customer=frame["id"] // 5,
            day=np.datetime64("2026-01-01") + frame["id"].to_numpy() % 365,
        )
        side = int(rows**0.5)
        noise = Image.fromarray(
            np.random.default_rng(0).integers(256, size=(side, side, 3), dtype=np.uint8)
        )
        words = np.random.default_rng(0).integers(
            97, 103, (min(rows, 100_000), 8, 4), dtype=np.uint8
        )
        texts = [b" ".join(map(bytes, text)).decode() for text in words]
        works = {
            "read_table": partial(core.read_table, data),
            "KMeans(6).fit": partial(core.KMeans(6, random_state=0).fit, X),
            "trace": partial(core.trace, X, X[:6]),
            "sweep": partial(core.sweep, X),
            "to_csv": result.to_csv,
            "to_html": result.to_html,
            "Model.predict": partial(result.model.predict, table),
            "restore": partial(core.restore, result.model, table),
        }
        if columns < 100:
            works["Model.to_sql"] = partial(result.model.to_sql, "t", "postgres")
            works["rfm"] = partial(
                core.rfm, log, customer="customer", date="day", amount="amount 1"
            )
            works["segment_image, a pixel a row"] = partial(core.segment_image, noise, 8)
        if rows <= 100_000:  # Exact silhouettes take the square of the rows; texts have a limit.
            works["silhouette_samples"] = partial(core.silhouette_samples, X, labels)
            works["cluster_documents, k = 6"] = partial(core.cluster_documents, texts, 6)
        results[size] = {"analyze": seconds(analyzing)} | {
            name: seconds(timed(work, 2)[0]) for name, work in works.items()
        }
    _table(results, "From Python")


def against_bare() -> None:
    """The first page against an empty app; a return to a page against its charts alone."""
    table = core.read_table(data := csv_bytes(business_table(100_000)))
    result = core.analyze(table)
    sweep, k = result.sweep, result.k
    a_map = maps.cluster_map(result, make_view(result.clustering.prepared), legend=False)
    charts = {
        "Choose k": [
            choosing.elbow(sweep, k),
            choosing.silhouette_by_k(sweep, k),
            choosing.silhouette_plot(result.clustering.silhouettes),
            a_map,
            choosing.splits(sweep, k),
        ],
        "Clusters": [
            a_map,
            clusters.sizes(result),
            clusters.profile(result),
            clusters.separation(result),
        ],
    }
    times = {}
    with tempfile.TemporaryDirectory() as folder, running_browser() as browser:
        (bare := Path(folder, "bare.py")).write_text(_BARE)
        for title, some in charts.items():
            Path(folder, f"{title}.json").write_text(
                json.dumps([chart.figure.to_json() for chart in some])
            )
        for who, script in (("Ours", "app.py"), ("Bare", bare)):
            first = []
            for _ in range(3):
                began = perf_counter()
                with running_app(script) as (address, _):
                    tab = Tab(browser, address)
                    first.append(perf_counter() - began)
                    tab.context.close()
            times[who] = {"Launch to first page": median(first)}
            with running_app(script) as (address, _):
                tab = Tab(browser, address)
                if who == "Ours":
                    tab.upload(("table.csv", data))
                visits = [
                    {title: clock(partial(_visit, tab, title)) for title in charts}
                    for _ in range(6)
                ]
                times[who] |= {
                    f"Back to {title}": median(v[title] for v in visits[1:]) for title in charts
                }
                tab.context.close()
    heads("100,000 rows", "Ours", "Bare Streamlit", "Ours ÷ bare")
    for name, ours in times["Ours"].items():
        line(name, seconds(ours), seconds(times["Bare"][name]), f"{ours / times['Bare'][name]:.1f}")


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
        (script := Path(folder, "fragment.py")).write_text(_FRAGMENT)
        with running_app() as (ours, _), running_app(script) as (theirs, _):
            for rows in (300, 5_000, 50_000):
                link = Setup("generated", shape="uniform", rows=rows, k=4).to_link()
                mine = steps(Tab(browser, ours, f"step_through?setup={link}"), _CLICK_TO_PAINT)
                other = steps(Tab(browser, theirs, f"?rows={rows}"), _CLICK_TO_PLOT)
                line(f"{rows:,} rows", seconds(mine), seconds(other), f"{other / mine:.1f}")


if __name__ == "__main__":
    run(pages=pages, functions=functions, against_bare=against_bare, player=player)
