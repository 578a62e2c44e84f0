"""Sweep an uploaded table while its owner still reads the preview."""

from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from weakref import ref

from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import watched_by
from kmeans_core.stages import Features

_worker = ThreadPoolExecutor(1, "head start")  # One for all visitors, so that it stays a side job.


class _Job:
    """It runs for as long as its visitor holds on to it."""

    def __init__(self, features: Features) -> None:
        self.features = ref(features)


def _sweep(job: "ref[_Job]", features: "ref[Features]") -> None:
    def go_on_if_wanted(*_: object) -> None:
        if job() is None:
            raise CancelledError

    # Whatever is wrong with the table, the page that needs it will say.
    with suppress(CancelledError, InputError), watched_by(go_on_if_wanted):
        if job() and (found := features()):
            _ = found.study.sweep


class HeadStart:
    """One visitor's. A page that needs the sweep before it is done waits for this one."""

    def __init__(self) -> None:
        self._job: _Job | None = None

    def begin(self, features: Features) -> None:
        if not (self._job and self._job.features() is features):
            self._job = _Job(features)
            _worker.submit(_sweep, ref(self._job), ref(features))

    def cancel(self) -> None:
        self._job = None
