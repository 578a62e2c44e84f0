"""`Shared`: a result that several threads may ask for at once."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

from kmeans_core.base.progress import PULSE_SECONDS, Watcher, present_watcher, pulse, report

_Value = TypeVar("_Value")


class Shared(Generic[_Value]):
    """One thread computes it, while the others follow its progress."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._worker: Watcher | None = None
        self._results: list[_Value] = []

    @property
    def is_done(self) -> bool:
        return bool(self._results)

    def get(self, compute: Callable[[], _Value]) -> _Value:
        """If the first thread is canceled, the next takes over."""
        while not self._lock.acquire(timeout=PULSE_SECONDS):
            if worker := self._worker:
                report(worker.fraction, worker.text)
            pulse()
        try:
            if not self._results:
                self._worker = present_watcher()
                self._results.append(compute())
        finally:
            self._worker = None
            self._lock.release()
        return self._results[0]
