"""Progress of long work, and the means to cancel it.

A caller passes `progress(fraction, text)`. To cancel, it raises from there: the exception
travels up through the work, which holds no state that outlives it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Lock
from time import monotonic
from typing import Generic, TypeVar

Progress = Callable[[float, str], None]

_Value = TypeVar("_Value")
_PULSE_SECONDS = 0.1


@dataclass
class _Watcher:
    callback: Progress
    last_call: float
    fraction: float = 0.0
    text: str = "Working"


_watcher: ContextVar[_Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(callback: Progress | None) -> Iterator[None]:
    """Send this thread's progress to `callback`; with None, to whoever watches already."""
    token = _watcher.set(_Watcher(callback, monotonic()) if callback else _watcher.get())
    try:
        yield
    finally:
        _watcher.reset(token)


def report(fraction: float, text: str) -> None:
    """Say which stage has been reached."""
    if watcher := _watcher.get():
        watcher.fraction, watcher.text, watcher.last_call = fraction, text, monotonic()
        watcher.callback(fraction, text)


def pulse() -> None:
    """Give the watcher a chance to cancel. Cheap enough for an inner loop."""
    watcher = _watcher.get()
    if watcher and monotonic() - watcher.last_call > _PULSE_SECONDS:
        report(watcher.fraction, watcher.text)


class Shared(Generic[_Value]):
    """A result that one thread computes, while any other that wants it follows its progress."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._worker: _Watcher | None = None
        self._results: list[_Value] = []

    @property
    def is_done(self) -> bool:
        return bool(self._results)

    def get(self, compute: Callable[[], _Value]) -> _Value:
        """If the first thread is canceled, the next takes over."""
        while not self._lock.acquire(timeout=_PULSE_SECONDS):
            if worker := self._worker:
                report(worker.fraction, worker.text)
        try:
            if not self._results:
                self._worker = _watcher.get()
                self._results.append(compute())
        finally:
            self._worker = None
            self._lock.release()
        return self._results[0]


_reserver: ContextVar[Callable[[int], None] | None] = ContextVar("reserver", default=None)


@contextmanager
def reserving_with(callback: Callable[[int], None]) -> Iterator[None]:
    """Ask `callback` before this thread builds a large matrix. To refuse, it raises."""
    token = _reserver.set(callback)
    try:
        yield
    finally:
        _reserver.reset(token)


def reserve(size: int) -> None:
    """Say that this many bytes are about to be needed."""
    if callback := _reserver.get():
        callback(size)
