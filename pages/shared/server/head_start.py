"""Sweep an uploaded table while its owner still reads the preview."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import ref

from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import watched_by
from kmeans_core.features.prepared import Prepared

if TYPE_CHECKING:
    from kmeans_core.choose.sweep import Study

_worker = ThreadPoolExecutor(1, "head start")  # One for all visitors, so that it stays a side job.


class HeadStart:
    """One visitor's. A page that needs the sweep before it is done waits for this one."""

    def __init__(self) -> None:
        self._wanted: ref[Prepared] | None = None

    def begin(self, prepared: Prepared, study: Callable[[], "Study"]) -> None:
        if self._wanted and self._wanted() is prepared:
            return
        mine = self._wanted = ref(prepared)

        def go_on_if_wanted(*_: object) -> None:
            if self._wanted is not mine:
                raise CancelledError

        def sweep() -> None:
            # Whatever is wrong with the table, the page that needs it will say.
            with suppress(CancelledError, InputError), watched_by(go_on_if_wanted):
                go_on_if_wanted()
                _ = study().sweep

        _worker.submit(sweep)

    def cancel(self) -> None:
        self._wanted = None
