"""One memory budget for all visitors, so that a large file is turned away and crashes nobody."""

import gc
import os
import threading
from typing import ClassVar
from weakref import WeakSet

import psutil

from kmeans_core.base.errors import InputError
from kmeans_core.tables.table import Table
from kmeans_core.tables.typed_sources import PARQUET_MARK, parquet_shape

_BYTES_PER_CELL = 40  # typed values, the matrix, and working copies
_BYTES_PER_ROW = 160  # labels for each k, distances, silhouettes
_TEXT_GROWTH, _PACKED_GROWTH = 10, 50


def total() -> int:
    """$KMEANS_MEMORY_GB, or 60% of the machine's memory."""
    gigabytes = os.environ.get("KMEANS_MEMORY_GB")
    return int(float(gigabytes) * 1e9 if gigabytes else 0.6 * psutil.virtual_memory().total)


def guess_for_file(data: bytes) -> int:
    """Before reading: enough to read the file. `needed_for` then gives the better figure."""
    if data.startswith(PARQUET_MARK):
        return 2 * len(data) + _needed_for_shape(*parquet_shape(data))
    packed = data.startswith((b"PK", b"\x1f\x8b"))
    return len(data) * (_PACKED_GROWTH if packed else _TEXT_GROWTH)


def needed_for(table: Table) -> int:
    return int(2 * table.raw.nbytes + _needed_for_shape(len(table), len(table.kinds)))


def _needed_for_shape(rows: int, columns: int) -> int:
    return rows * (_BYTES_PER_ROW + _BYTES_PER_CELL * columns)


def needed_for_texts(table: Table, by: str) -> int:
    return int(8 * table.raw.nbytes + len(table) * (20_000 if by == "meaning" else 3_000))


def needed_for_pixels(width: int, height: int) -> int:
    return 30 * width * height


class Claim:
    """A share of the budget. It is given back when the last reference to it goes."""

    _all: ClassVar["WeakSet[Claim]"] = WeakSet()
    _lock = threading.Lock()

    def __init__(self, size: int) -> None:
        self.size = 0
        self.resize(size)

    def resize(self, size: int) -> None:
        if size > total():
            raise InputError(
                f"This needs about {size / 1e9:.1f} GB of memory, and the app may use "
                f"{total() / 1e9:.1f} GB. Try a smaller file."
            )
        if not self._take(size):
            gc.collect()  # Visitors who have left may still be waiting to be cleared away.
            if not self._take(size):
                raise InputError(
                    "The app is busy: other work is using the memory that this file needs. "
                    "Try again in a few minutes, or try a smaller file."
                )

    def _take(self, size: int) -> bool:
        with self._lock:
            if sum(claim.size for claim in self._all) - self.size + size > total():
                return False
            self.size = size
            self._all.add(self)
            return True
