"""`Grid`: the cells of a text file or a sheet, before anything is known about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import pyarrow as pa

from kmeans_core.base.arrays import Ints
from kmeans_core.base.notices import Notice

Row = list[str]


@dataclass(frozen=True, eq=False)
class Grid:
    """Line i is the file's row i + 1. Empty cells are null."""

    cells: pa.Table
    lengths: Ints | None = None  # the number of cells on each line, where that varies
    notices: tuple[Notice, ...] = ()
    formats: Mapping[int, str] = field(default_factory=dict)  # a workbook's, by column

    def __len__(self) -> int:
        return int(self.cells.num_rows)

    def rows(self, first: int, count: int) -> list[Row]:
        """Some lines as trimmed text."""
        columns = [column.to_pylist() for column in self.cells.slice(first, count).columns]
        return [[(cell or "").strip() for cell in row] for row in zip(*columns, strict=True)]

    def spaced_lines(self, first: int, count: int) -> list[int]:
        """Which of some lines have a space after each separator, as a sentence's commas do."""
        later = [column.to_pylist() for column in self.cells.slice(first, count).columns[1:20]]
        starts = ({cell[0] for cell in row if cell} for row in zip(*later, strict=True))
        return [i for i, found in enumerate(starts) if found == {" "}]


def cells_from_rows(rows: Sequence[Sequence[str | None]], width: int = 0) -> pa.Table:
    columns = [*zip_longest(*rows)]
    columns += [(None,) * len(rows)] * (width - len(columns))
    arrays = [pa.array([cell or None for cell in column], pa.large_string()) for column in columns]
    return pa.table(arrays, names=[str(i) for i in range(len(arrays))])
