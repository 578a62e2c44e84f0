"""Work on a whole column of text at once, far cheaper than going cell by cell."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Bytes, Ints

AS_ONES = bytes.maketrans(b"023456789", b"111111111")  # leaves only the shape of a number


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


def translated(cells: pa.Array, table: bytes) -> pa.Array:
    """The cells with each byte replaced as in `bytes.translate`."""
    valid, ends, data = cells.buffers()
    text = pa.py_buffer(data.to_pybytes().translate(table) if data else b"")
    return pa.Array.from_buffers(cells.type, len(cells), [valid, ends, text], offset=cells.offset)


def with_lengths(text: bytes, lengths: Ints) -> pa.Array:
    """`text` cut into cells of these lengths."""
    ends = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=ends[1:])
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_string(), len(lengths), buffers)


def first_bytes(column: pa.ChunkedArray) -> Bytes:
    """Each cell's first byte, or 0 for an empty one."""

    def of(cells: pa.Array) -> Bytes:
        data, ends = cells.buffers()[2], cell_ends(cells)
        first = np.frombuffer(data or b"\0", np.uint8).take(ends[:-1], mode="clip")
        return np.asarray(first * (ends[1:] > ends[:-1]))

    return np.concatenate([np.empty(0, np.uint8), *(of(c) for c in column.chunks if len(c))])


def cells_at(column: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    """`take` for rising rows. Arrow's own would first copy the whole column into one piece."""
    starts = np.cumsum([0, *map(len, column.chunks)])
    parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    pieces = zip(column.chunks, parts, starts, strict=False)
    return pa.chunked_array([c.take(p - start) for c, p, start in pieces if len(p)], column.type)
