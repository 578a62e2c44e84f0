"""One memory budget for all visitors, so that a large file is turned away and crashes nobody."""

import gc
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, TypeVar
from weakref import WeakKeyDictionary, WeakSet

import psutil

from kmeans_core.base.errors import InputError
from kmeans_core.base.reserving import reserving_with
from kmeans_core.features.encoder import Encoder
from kmeans_core.features.prepared import Prepared
from kmeans_core.project import File, Project
from kmeans_core.recipe import Recipe
from kmeans_core.shape.rows import Rows
from kmeans_core.stages import Stages
from kmeans_core.tables.table import ReadOptions, Table
from kmeans_core.tables.typed_sources import PARQUET_MARK, parquet_shape
from pages.shared.server import warm_up

if TYPE_CHECKING:
    from kmeans_core.choose.sweep import Study
    from kmeans_core.uses.collection import Scanned
    from kmeans_core.uses.documents import By, Corpus
    from kmeans_core.uses.pictures import Picture

_Value = TypeVar("_Value")

CONTAINER_LIMITS = (  # by cgroup version 2, and 1
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)
_BYTES_PER_PIXEL = 30
_BYTES_PER_TEXT = {"words": 3_000, "meaning": 20_000}
_MATRIX_BYTES_PER_CELL = 16  # the part of the next that is the matrix
_BYTES_PER_CELL = 40  # typed values, the matrix, and working copies
_BYTES_PER_ROW = 160  # labels for each k, distances, silhouettes
_BYTES_PER_SHEET_CELL = 240  # while a workbook is written
_TEXT_GROWTH, _PACKED_GROWTH = 10, 50


def total() -> int:
    """$KMEANS_MEMORY_GB, or 60% of the memory of the machine or its container."""
    gigabytes = os.environ.get("KMEANS_MEMORY_GB")
    return int(float(gigabytes) * 1e9 if gigabytes else 0.6 * _memory())


def _memory() -> int:
    limits = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            limits.append(int(path.read_text()))
    return min(limits)


def guess_for_file(data: bytes) -> int:
    """Before reading: enough to read the file. `needed_for` then gives the better figure."""
    if data.startswith(PARQUET_MARK):
        return 2 * len(data) + _needed_for_shape(*parquet_shape(data))
    packed = data.startswith((b"PK", b"\x1f\x8b", b"$FL"))
    return len(data) * (_PACKED_GROWTH if packed else _TEXT_GROWTH)


def needed_for(table: Table) -> int:
    return int(2 * table.raw.nbytes + _needed_for_shape(len(table), len(table.kinds)))


def claim_for_workbook(table: Table) -> "Claim":
    return Claim(_BYTES_PER_SHEET_CELL * len(table) * len(table.kinds))


def _needed_for_shape(rows: int, columns: int) -> int:
    return rows * (_BYTES_PER_ROW + _BYTES_PER_CELL * columns)


class Claim:
    """A share of the budget. It is given back when the last reference to it goes."""

    _all: ClassVar["WeakSet[Claim]"] = WeakSet()
    _lock = threading.Lock()

    def __init__(self, size: int) -> None:
        self.size = 0
        self.resize(size)

    def resize(self, size: int) -> None:
        if size <= self.size:
            self.size = size
            return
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

    def during(self, work: Callable[[], _Value]) -> _Value:
        """Keep the claim until the work is done."""
        return work()

    def held_by(self, owner: _Value) -> _Value:
        """Keep the claim for as long as `owner` lives."""
        _claims[owner] = self
        return owner


_claims: "WeakKeyDictionary[object, Claim]" = WeakKeyDictionary()


class BudgetedStages(Stages):
    """Each table, wide matrix, set of texts or picture claims its memory before it is made."""

    def read(self, file: File, reading: ReadOptions, earlier: ReadOptions) -> Table:
        claim = Claim(guess_for_file(file.data))
        table = super().read(file, reading, earlier)
        claim.resize(len(file.data) + needed_for(table))
        return claim.held_by(table)

    def prepare(self, rows: Rows, recipe: Recipe, encoder: Encoder | None) -> Prepared:
        """Categories make the matrix far wider than the table that was claimed for."""
        claim, claimed = (
            Claim(0),
            _MATRIX_BYTES_PER_CELL * len(rows.source) * len(rows.source.kinds),
        )
        with reserving_with(lambda size: claim.resize(max(size - claimed, 0))):
            return claim.held_by(super().prepare(rows, recipe, encoder))

    def study(self, project: Project) -> "Study":
        warm_up.wait()
        return super().study(project)

    def index_texts(self, table: Table, column: str, by: "By") -> "Corpus":
        claim = Claim(8 * table.raw.nbytes + len(table) * _BYTES_PER_TEXT[by])
        return claim.held_by(super().index_texts(table, column, by))

    def scan(self, uploads: Sequence[tuple[str, bytes]], name: str, is_sample: bool) -> "Scanned":
        claim = Claim(3 * sum(len(data) for _, data in uploads))  # with the zip of their groups
        return claim.held_by(super().scan(uploads, name, is_sample))

    def open_picture(self, data: bytes) -> "Picture":
        from kmeans_core.uses.pictures import peek

        width, height = peek(data).size
        claim = Claim(_BYTES_PER_PIXEL * width * height)
        return claim.held_by(super().open_picture(data))
