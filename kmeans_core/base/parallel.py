"""Work on a table's columns side by side. NumPy and Arrow release the GIL on long arrays."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from kmeans_core.base.progress import pulse

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

LONG = 30_000
_THREADS = min(os.cpu_count() or 1, 8)


def parallel_map(
    work: Callable[[_Item], _Result], items: Sequence[_Item], rows: int = LONG
) -> list[_Result]:
    """`work` on each item, in order; on several threads, unless the columns have few `rows`."""
    pool, results = ThreadPoolExecutor(_THREADS), []
    try:
        for result in (pool.map if rows >= LONG else map)(work, items):
            results.append(result)
            pulse()
    finally:
        pool.shutdown(cancel_futures=True)
    return results
