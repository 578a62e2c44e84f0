"""Compile the kernels, or load them from disk, before anyone needs them."""

import gc
import threading

from kmeans_core.base.progress import report

_USUAL_KERNELS = 12  # that an analysis with the default choices calls
_is_started, _is_ready = threading.Lock(), threading.Event()


def compile_the_usual() -> None:
    from kmeans_core import sweep

    sweep([[x % 7, x % 5] for x in range(30)], [1, 2, 3])


def compile_everything() -> None:
    """In the order in which a newcomer needs them."""
    gc.disable()  # Compiling makes so many objects that sweeping them takes a sixth of its time.
    try:
        compile_the_usual()
    finally:
        gc.enable()
        _is_ready.set()
    from kmeans_core import KMeans, analyze, sample_table, suggest, sweep, trace

    analyze(sample_table("Customers")).exhibits.picture().figure.to_json()
    KMeans(20, search=False).fit([[row == column for column in range(20)] for row in range(20)])
    suggest(sample_table("Customers"))
    line = [[1.0], [2.0], [3.0]]
    trace(line, [[4.0], [0.0], [1.0]])
    trace(line, line[:2], update="row")
    sweep(line, metric="manhattan")


def start_in_background() -> None:
    if _is_started.acquire(blocking=False):
        threading.Thread(target=compile_everything, name="warm-up", daemon=True).start()


def wait() -> None:
    """With a bar that says why."""
    from kmeans_core.engine.running import KERNELS

    start_in_background()
    while not _is_ready.wait(0.1):
        text = "Starting the engine"
        if any(kernel.stats.cache_misses for kernel in KERNELS):
            text = "Fitting the engine to this computer, which only the first start needs"
        report(min(sum(bool(kernel.signatures) for kernel in KERNELS) / _USUAL_KERNELS, 1), text)
