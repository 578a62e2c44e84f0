"""Every page, download and public function at four sizes: python -m benchmarks.app [part ...]"""

import tempfile
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from PIL import Image

import kmeans_core as core
from benchmarks.timing import business_table, clock, csv_bytes, heads, line, run, seconds, timed
from kmeans_core.export.sql import MOST_TERMS
from tests.driving import Tab, running_app, running_browser

SIZES = {
    "200 rows": (200, 10),
    "100,000": (100_000, 10),
    "1,000,000": (1_000_000, 10),
    "2,000 × 2,000 columns": (2_000, 2_000),
}
PAGES = ("Features", "Step through", "Choose k", "Clusters", "Map", "Export")
_FOLDS = {"The model, to": "Model", "Python, to": "Script"}
MOST_EXACT_SILHOUETTES = 20_000  # Their time grows with the square of the rows.


def purchases(lines: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "customer": rng.integers(lines // 5, size=lines),
            "date": np.datetime64("2026-01-01") + rng.integers(365, size=lines),
            "amount": rng.gamma(2, 20, lines).round(2),
        }
    )


def texts(rows: int) -> list[str]:
    """Eight made-up words each, half of them from one of six subjects. One for ten rows."""
    rng, count = np.random.default_rng(0), max(rows // 10, 200)
    words = np.array([bytes(w).decode() for w in rng.integers(97, 123, (2_000, 6), np.uint8)])
    own = rng.integers(6, size=(count, 1)) * 50 + rng.integers(50, size=(count, 4))
    return [*map(" ".join, words[np.hstack([own, rng.integers(2_000, size=(count, 4))])])]


def picture(pixels: int) -> Image.Image:
    side = int(pixels**0.5)
    return Image.fromarray(np.random.default_rng(0).integers(256, size=(side, side, 3), dtype="u1"))


def _table(columns: dict[str, dict[str, str]], title: str) -> None:
    heads(title, *columns)
    for name in next(iter(columns.values())):
        line(name, *(cells.get(name, "") for cells in columns.values()))


def _main_path(tab: Tab, path: Path, has_sql: bool) -> dict[str, float]:
    def visit(title: str) -> float:
        return clock(lambda: (tab.go(title), tab.wait_for_charts()))

    times = {"Data: upload": clock(partial(tab.upload, path))}
    times |= {title: visit(title) for title in PAGES}
    for name in ("CSV", "Slides", "Report", "Save project"):
        times[f"Download: {name}"] = clock(partial(tab.download, name))
    for fold, name in (_FOLDS | ({"SQL, to": "SQL"} if has_sql else {})).items():
        times[f"Download: {name}"] = clock(partial(tab.unfold, fold))
        times[f"Download: {name}"] += clock(partial(tab.download, name))
    times["The slowest of these pages again"] = max(map(visit, PAGES))
    times["Lessons"] = visit("Lessons")
    tab.go("New rows")
    times["New rows: upload"] = clock(partial(tab.upload, path))
    times["New rows: download"] = clock(partial(tab.download, "CSV with clusters"))
    return times


def _other_uses(tab: Tab, folder: Path, rows: int) -> dict[str, float]:
    (folder / "log.csv").write_bytes(csv_bytes(purchases(rows)))
    (folder / "texts.txt").write_text("\n".join(texts(rows)))
    picture(rows).save(folder / "picture.png")
    times = {}
    for title, file, downloads in (
        ("Customers", "log.csv", ["Customers with segments"]),
        ("Documents", "texts.txt", ["CSV", "Slides", "Report"]),
        ("Images", "picture.png", ["Picture at full size", "Palette"]),
    ):
        tab.go(title)
        times[f"{title}: upload"] = clock(partial(tab.upload, folder / file))
        times[f"{title}: slowest download"] = max(
            clock(partial(tab.download, n)) for n in downloads
        )
    return times


def pages() -> None:
    results = {}
    with (
        running_app() as (address, _),
        running_browser() as browser,
        tempfile.TemporaryDirectory() as folder,
    ):
        Tab(browser, address, "choose_k").context.close()
        for size, (rows, columns) in SIZES.items():
            path = Path(folder, "table.csv")
            path.write_bytes(csv_bytes(business_table(rows, columns)))
            tab = Tab(browser, address)
            times = _main_path(tab, path, has_sql=2 * columns <= MOST_TERMS)
            if columns < 100:
                times |= _other_uses(tab, Path(folder), rows)
            results[size] = {name: seconds(time) for name, time in times.items()}
            results[size]["Largest message to the browser"] = f"{tab.largest_message / 1e6:.2f} MB"
            tab.context.close()
    _table(results, "In Chromium")


def functions() -> None:
    results = {}
    for size, (rows, columns) in SIZES.items():
        table = core.read_table(data := csv_bytes(business_table(rows, columns)))
        result = core.analyze(table)
        X, model = result.prepared.X, result.model
        works = {
            "read_table": partial(core.read_table, data),
            "analyze": partial(core.analyze, table),
            "KMeans(6).fit": partial(core.KMeans(6, random_state=0).fit, X),
            "trace": partial(core.trace, X, X[:6]),
            "sweep": partial(core.sweep, X),
            "to_csv": result.to_csv,
            "to_pptx": result.to_pptx,
            "suggest": partial(core.suggest, table),
            "describe": partial(result.describe, np.arange(0, rows, 7)),
            "by_cluster": partial(result.by_cluster, "region"),
            "to_html": result.to_html,
            "to_python": result.to_python,
            "Model.predict": partial(model.predict, table),
            "Model.to_json": model.to_json,
            "Model.from_json": partial(core.Model.from_json, model.to_json()),
            "restore": partial(core.restore, model, table),
        }
        if columns < 100:
            names = {name: name for name in ("customer", "date", "amount")}
            works |= {
                "Model.to_sql": partial(model.to_sql, "t", "postgres"),
                "rfm": partial(core.rfm, purchases(rows), **names),
                "cluster_documents": partial(core.cluster_documents, texts(rows)),
                "segment_image": partial(core.segment_image, picture(rows), 8),
            }
        if rows <= MOST_EXACT_SILHOUETTES:
            labels = result.members.labels
            works["silhouette_samples"] = partial(core.silhouette_samples, X, labels)
        results[size] = {name: seconds(timed(work, 1)[0]) for name, work in works.items()}
    _table(results, "From Python")


def wide() -> None:
    rng = np.random.default_rng(0)
    group, codes = rng.integers(5, size=20_000), np.array([f"v{i}" for i in range(12)])
    answers = {
        f"q{j}": codes[
            np.where(rng.random(20_000) < 0.4, group * j % 12, rng.integers(12, size=20_000))
        ]
        for j in range(1, 41)
    }
    heads("analyze", "Time", "Processor time")
    tables = {"2,000 × 2,000": business_table(2_000, 2_000), "20,000 × 40 categories": answers}
    for name, columns in tables.items():
        table, began = core.read_table(csv_bytes(pd.DataFrame(columns))), process_time()
        line(name, seconds(clock(partial(core.analyze, table))), seconds(process_time() - began))


if __name__ == "__main__":
    run(pages=pages, functions=functions, wide=wide)
