"""Progress of long work, and the means to cancel it.

A caller passes `progress(fraction, text)`. To cancel, it raises from there: the exception
travels up through the work, which holds no state that outlives it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic

Progress = Callable[[float, str], None]

PULSE_SECONDS = 0.1


@dataclass
class Watcher:
    callback: Progress
    last_call: float
    fraction: float = 0.0
    text: str = "Working"


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


present_watcher = _watcher.get


@contextmanager
def watched_by(callback: Progress | None) -> Iterator[None]:
    """Send this thread's progress to `callback`; with None, to whoever watches already."""
    token = _watcher.set(Watcher(callback, monotonic()) if callback else _watcher.get())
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
    if watcher and monotonic() - watcher.last_call > PULSE_SECONDS:
        report(watcher.fraction, watcher.text)
