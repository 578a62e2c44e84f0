"""How kernels are compiled, and how their work is shared among threads.

Kernels are serial and release the GIL, and all visitors share one pool. numba's own
`parallel=True` can abort the process when two visitors compute at once.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # the usable cores, or $NUMBA_NUM_THREADS
_WORK_PER_THREAD = 1_000_000  # multiplications; below this, waking a thread costs more

_pool = ThreadPoolExecutor(THREADS, thread_name_prefix="kmeans")


def kernel(function: _Function) -> _Function:
    """Compile on first use, and keep the result on disk for the next start."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    # It fails if neither the package's folder nor the user's cache folder can be written.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(_Function, compiled)


def helper(function: _Function) -> _Function:
    """A piece of a kernel: called by compiled code only, and allocates nothing."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(_Function, numba.njit(error_model="numpy", _nrt=False, **options)(function))


def share(task: Callable[[int, int], _Result], size: int, work: float) -> list[_Result]:
    """Run `task(first, last)` over parts of `range(size)`, on as many threads as pay off.

    A task's effect must not depend on where the range is cut; that is what makes results the
    same at any thread count.
    """
    parts = min(THREADS, size, int(work // _WORK_PER_THREAD))
    if parts <= 1:
        return [task(0, size)]
    mine, *others = pairwise(size * part // parts for part in range(parts + 1))
    futures = [_pool.submit(task, *span) for span in others]
    results = [task(*mine)]
    for future, span in zip(futures, others, strict=True):
        # If other visitors keep the pool busy, do the part here instead of queueing.
        results.append(task(*span) if future.cancel() else future.result())
    return results
