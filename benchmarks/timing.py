"""What all the benchmarks share: a clock, tables in Markdown, and generated files."""

import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter, sleep

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"


def clock(work: Callable) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def timed(work: Callable, repeats: int = 3) -> tuple[float, object]:
    """The shortest of a few runs, and the result. Work that takes over 3 s runs once."""
    times = []
    while len(times) < repeats and sum(times) < 3:
        sleep(0.12)  # The last library's threads spin for a while after it returns.
        began = perf_counter()
        result = work()
        times.append(perf_counter() - began)
    return min(times), result


def seconds(time: float) -> str:
    return f"{time * 1000:.3g} ms" if time < 0.9995 else f"{time:.3g} s"


def geometric_mean(ratios: list[float]) -> float:
    return float(np.exp(np.mean(np.log(ratios))))


def heads(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)


def line(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def run(**parts: Callable[[], None]) -> None:
    """Run the parts that are named on the command line, or else all."""
    from pages.shared.server.warm_up import compile_everything

    compile_everything()
    for name in sys.argv[1:] or parts:
        print(f"\n## {name}")
        parts[name]()


def business_table(rows: int, columns: int = 10, seed: int = 11) -> pd.DataFrame:
    """An ID, a category and amounts in six overlapping groups, a third of them skewed."""
    rng = np.random.default_rng(seed)
    group, width = rng.choice(6, rows, p=[0.3, 0.25, 0.2, 0.12, 0.08, 0.05]), columns - 2
    centers = rng.normal(size=(6, width)) * 2.8 / width**0.25
    table = {
        "id": np.arange(1, rows + 1),
        "region": pd.Categorical.from_codes(group % 4, [*"NESW"]),
    }
    for j in range(width):
        values = centers[group, j] + rng.normal(size=rows)
        table[f"amount {j + 1}"] = (
            np.exp(values / 2 + 5) if j % 3 == 0 else 50 + 9 * values
        ).round(2)
    return pd.DataFrame(table)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    return frame.to_csv(index=False).encode()
