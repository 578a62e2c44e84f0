"""Asking for memory before a large matrix is built."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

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
