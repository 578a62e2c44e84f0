"""Compile the kernels, or load them from disk, before anyone needs them."""

import threading
from functools import cache


def compile_everything() -> None:
    from kmeans_core import analyze, sample_table, suggest, sweep, trace

    analyze(sample_table("Customers"))
    suggest(sample_table("Customers"))
    line = [[1.0], [2.0], [3.0]]
    trace(line, [[4.0], [0.0], [1.0]])
    trace(line, line[:2], update="row")
    sweep(line, metric="manhattan")


@cache
def start_in_background() -> None:
    threading.Thread(target=compile_everything, name="warm-up", daemon=True).start()
