"""Input at each limit and just past it: python -m benchmarks.limits [word in a case's name ...]

Each case runs in a process of its own, which is ended at a cap on memory or time.
"""

import gzip
import io
import multiprocessing
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import psutil
import xlsxwriter
from PIL import Image

import kmeans_core as core
from benchmarks.timing import business_table, clock, csv_bytes, heads, line, seconds
from kmeans_core.base import limits
from pages.shared.server import warm_up

MOST_BYTES, MOST_SECONDS = 12e9, 300
rng = np.random.default_rng(3)


def repeated(frame: pd.DataFrame, rows: int) -> bytes:
    header, *lines = csv_bytes(frame).splitlines(keepends=True)
    return header + b"".join(lines) * (rows // len(lines)) + b"".join(lines[: rows % len(lines)])


def long_file(extra: int) -> bytes:
    data = repeated(business_table(200_000), 9_900_000)
    return data[: data.rindex(b"\n", 0, limits.MAX_BYTES) + 1] + b"\n" * 100 * extra


def digits(rows: int, columns: int) -> bytes:
    """Ratings in three groups: the most cells that fit in a file."""
    middles = rng.integers(2, 7, (3, columns))[rng.integers(3, size=2_000_000 // columns)]
    frame = pd.DataFrame(middles + rng.integers(-2, 3, middles.shape))
    return repeated(frame.add_prefix("score "), rows)


def far_cell(extra: int) -> bytes:
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        for row, values in enumerate(rng.normal(size=(50, 2)), 1):
            sheet.write_row(row, 0, values)
        sheet.write(limits.MAX_SHEET_CELLS // 25 - 1 + extra, 24, "A note, far from the table.")
    return out.getvalue()


def texts(count: int, size: int) -> bytes:
    """Lines of `size` bytes in all, each of words from one of six subjects."""
    words = np.array([bytes(w) for w in rng.integers(97, 123, (6_000, 7), np.uint8)])
    picks = rng.integers(1_000, size=(count, size // count // 8))
    return b"\n".join(map(b" ".join, words[picks + 1_000 * rng.integers(6, size=(count, 1))]))


def picture(extra: int) -> bytes:
    small = Image.fromarray(rng.integers(256, size=(100, 100, 3), dtype=np.uint8))
    small.resize((limits.MAX_PIXELS // 10_000, 10_000 + extra)).save(out := io.BytesIO(), "JPEG")
    return out.getvalue()


def to_csv(path: Path) -> object:
    return core.analyze(core.read_table(path)).to_csv()


def to_excel(path: Path) -> object:
    return core.analyze(core.read_table(path)).to_excel()


def many_clusters(path: Path) -> object:
    return core.analyze(business_table(100_000), core.Recipe(k=int(path.read_text()))).to_html()


def topics(path: Path) -> object:
    return core.cluster_documents(path.read_text().splitlines()).to_csv()


def colors(path: Path) -> object:
    return core.segment_image(path, 16).to_png()


# For each limit: a file that is at it (given 0) or just past it (given 1), and what to do with it.
CASES: dict[str, tuple[Callable[[int], bytes], Callable[[Path], object]]] = {
    "500 MB of CSV": (long_file, to_csv),
    "500 MB, gzipped": (lambda extra: gzip.compress(long_file(extra), 1), to_csv),
    "10,000,000 rows": (lambda extra: digits(limits.MAX_ROWS + extra, 3), to_csv),
    "5,000 columns": (lambda extra: digits(400, limits.MAX_COLUMNS + extra), to_csv),
    "200,000,000 cells": (lambda extra: digits(limits.MAX_CELLS // 50 + extra, 50), to_csv),
    "25,000,000 cells of a sheet, in": (far_cell, to_csv),
    "25,000,000 cells of a sheet, out": (
        lambda extra: digits(limits.MAX_SHEET_CELLS // 25 + extra, 25),
        to_excel,
    ),
    "k = 256, 100,000 rows, report": (lambda extra: b"%d" % (limits.MAX_K + extra), many_clusters),
    "500,000 texts": (lambda extra: texts(limits.MAX_TEXTS + extra, 40_000_000), topics),
    "200 MB of text": (
        lambda extra: texts(50_000, limits.MAX_TEXT_BYTES + (extra - 1) * 400_000),
        topics,
    ),
    "100 megapixels": (picture, colors),
}


def attempt(work: Callable[[Path], object], path: Path, outcome: Path) -> None:
    warm_up.compile_everything()
    began = perf_counter()
    try:
        outcome.write_text(seconds(clock(lambda: work(path))))
    except core.InputError:
        outcome.write_text(f"refused in {seconds(perf_counter() - began)}")


def capped(work: Callable[[Path], object], data: bytes) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "input")).write_bytes(data)
        (outcome := Path(folder, "outcome")).write_text("FAILED")
        child = multiprocessing.get_context("spawn").Process(
            target=attempt, args=(work, path, outcome)
        )
        child.start()
        process, began, peak = psutil.Process(child.pid), perf_counter(), 0
        while child.is_alive():
            peak = max(peak, process.memory_info().rss)
            if peak > MOST_BYTES or perf_counter() - began > MOST_SECONDS:
                child.kill()
            child.join(0.02)
        return f"{outcome.read_text()}, {peak / 1e9:.1f} GB"


if __name__ == "__main__":
    heads("Limit", "At it", "Just past it")
    for name, (make, work) in CASES.items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            line(name, *(capped(work, make(extra)) for extra in (0, 1)))
