"""Reading, writing and the whole path: python -m benchmarks.files [part ...]"""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.engine import usual_sweep
from benchmarks.timing import business_table, csv_bytes, heads, line, run, seconds, timed
from kmeans_core import Recipe, analyze, read_table
from kmeans_core.features.prepared import prepare
from kmeans_core.tables.read import as_table


def _compare(name: str, ours, theirs) -> None:
    mine, other = timed(ours)[0], timed(theirs)[0]
    line(name, seconds(mine), seconds(other), f"{other / mine:.1f}")


def _messy(frame: pd.DataFrame) -> bytes:
    """A title, semicolons, Windows text, currency, thousands marks, percent, dates and blanks."""
    european = str.maketrans(",.", ".,")
    days = pd.date_range("2020-01-01", periods=999).strftime("%d/%m/%Y")
    frame = frame.assign(day=days[frame.index % 999])
    frame["amount 1"] = [f"{10 * value:,.2f} €".translate(european) for value in frame["amount 1"]]
    frame["amount 2"] = [f"{value}%".translate(european) for value in frame["amount 2"]]
    frame.loc[::50, "amount 3"] = np.nan
    text = frame.to_csv(index=False, sep=";", decimal=",", na_rep="n/a")
    return f"Übersicht für März\n\n{text}\nSource: generated\n".encode("cp1252")


def reading() -> None:
    heads("File", "Ours", "pandas", "Ratio")
    frame = business_table(1_700_000)
    clean, messy = csv_bytes(frame), _messy(frame[:1_270_000])
    for name, data in (("Clean CSV", clean), ("Messy CSV, against pandas on the clean one", messy)):
        _compare(
            f"{name} ({len(data) / 1e6:.0f} MB)",
            partial(read_table, data),
            lambda: pd.read_csv(io.BytesIO(clean)),
        )
    frame[:50_000].to_excel(book := io.BytesIO(), index=False, engine="xlsxwriter")
    _compare(
        "Workbook, 50,000 rows (openpyxl)",
        partial(read_table, book.getvalue()),
        partial(pd.read_excel, book, engine="openpyxl"),
    )


def writing() -> None:
    heads("File", "Ours", "pandas", "Ratio")
    for rows in (1_000_000, 100_000):
        result = analyze(read_table(csv_bytes(business_table(rows))))
        same = pd.read_csv(io.BytesIO(result.to_csv()))
        if rows > 100_000:
            _compare("CSV, 1,000,000 rows", result.to_csv, partial(csv_bytes, same))
        else:
            _compare(
                "Excel, 100,000 rows (openpyxl)",
                result.to_excel,
                partial(same.to_excel, io.BytesIO(), index=False, engine="openpyxl"),
            )


def preparing() -> None:
    from sklearn.preprocessing import StandardScaler

    rng, words = (
        np.random.default_rng(0),
        np.array(["Never", "Rarely", "Sometimes", "Often", "Always"]),
    )
    frame = pd.DataFrame(words[rng.integers(5, size=(100_000, 100))]).add_prefix("q")
    heads("Work", "Ours", "get_dummies and StandardScaler", "Ratio")
    _compare(
        "100,000 rows of 100 worded answers",
        lambda: prepare(as_table(frame), Recipe()),
        lambda: StandardScaler().fit_transform(pd.get_dummies(frame)),
    )


def _usual_script(data: bytes) -> bytes:
    frame = pd.read_csv(io.BytesIO(data))
    X = frame.filter(like="amount").to_numpy()
    model, _ = max(
        usual_sweep((X - X.mean(axis=0)) / X.std(axis=0)).values(), key=lambda found: found[1]
    )
    return csv_bytes(frame.assign(cluster=model.labels_))


def _ours(data: bytes) -> bytes:
    return analyze(read_table(data), Recipe()).to_csv()


def whole_path() -> None:
    heads("File in, labelled file out", "Ours", "The usual script", "Ratio")
    for rows in (100_000, 1_000_000):
        data = csv_bytes(business_table(rows))
        _compare(f"{rows:,} rows", partial(_ours, data), partial(_usual_script, data))


_ALONE = """
import sys, time, pathlib
from kmeans_core import analyze, read_table
from pages.shared.server import warm_up
warm_up.compile_everything()
began = time.perf_counter()
analyze(read_table(sys.argv[1])).to_csv()
peak = pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
print(time.perf_counter() - began, int(peak) * 1024)
"""


def growth() -> None:
    """Each size in a process of its own, for its peak memory. Linux only."""
    heads("Parquet in, CSV out, 10 columns", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        for rows in (100_000, 1_000_000, 10_000_000):
            business_table(rows, 12).filter(like="amount").to_parquet(
                path := Path(folder, "table.parquet")
            )
            time, peak = map(
                float, subprocess.check_output([sys.executable, "-c", _ALONE, path]).split()
            )
            line(f"{rows:,} rows", seconds(time), f"{peak / 1e9:.2f} GB")


if __name__ == "__main__":
    run(reading=reading, writing=writing, preparing=preparing, whole_path=whole_path, growth=growth)
