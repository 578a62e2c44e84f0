"""How kernels are compiled, and how their work is shared among threads.

Kernels are serial and release the GIL, and all visitors share one pool. numba's own
`parallel=True` can abort the process when two visitors compute at once.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # the usable cores, or $NUMBA_NUM_THREADS
_WORK_PER_THREAD = 1_000_000  # multiplications; below this, waking a thread costs more

_pool = ThreadPoolExecutor(THREADS, thread_name_prefix="kmeans")


KERNELS: list[Any] = []
_SOURCE = sha256(
    b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
).digest()


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own fails on a damaged file, and overlooks changes to a kernel's helpers."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return *super()._index_key(signature, codegen), _SOURCE

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None


def kernel(function: _Function) -> _Function:
    """Compile on first use, and keep the result on disk for the next start."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    # It fails if neither the package's folder nor the user's cache folder can be written.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    KERNELS.append(compiled)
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
