"""Work on a whole column of text at once, far cheaper than going cell by cell."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.arrays import Ints


def cell_ends(cells: pa.Array) -> Ints:
    """Where each cell of a `large_string` array starts in its buffer, and where the last ends."""
    return np.frombuffer(cells.buffers()[1], np.int64)[cells.offset : cells.offset + len(cells) + 1]


def bytes_of(cells: pa.Array) -> bytes:
    """All the cells' text, back to back."""
    data, ends = cells.buffers()[2], cell_ends(cells)
    return b"" if data is None else bytes(memoryview(data)[ends[0] : ends[-1]])


def joined(*parts: pa.Array | str, between: str = "") -> pa.Array:
    """Each row's parts as one text; null if any part is."""
    texts = (
        pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, between)
    )
    return pc.binary_join_element_wise(*texts)


def signs_in(text: bytes, signs: str) -> list[str]:
    """Those of `signs` that occur. Looking for one byte is so much faster that it goes first."""
    return [
        sign for sign in signs if all(b in text for b in sign.encode()) and sign.encode() in text
    ]


def cast_all(cells: pa.Array | pa.ChunkedArray, kind: pa.DataType) -> pa.Array | None:
    """The cells as `kind`, or None if any is something else."""
    try:
        pc.cast(cells[:200], kind)  # Arrow takes long over each failure, so find out early.
        return pc.cast(cells, kind)
    except pa.ArrowInvalid:
        return None
