"""A sheet's cells as Excel's XML, a column at a time.

XlsxWriter makes the workbook around them. It could write the cells too, but one by one in Python,
which takes ten times as long and holds every cell in memory as an object.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.progress import pulse
from kmeans_core.tables.buffers import bytes_of, joined, signs_in

_SLICE_CELLS = 400_000
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
# XML cannot hold these signs. Excel writes them as _x0001_, so text of that form needs it too.
_UNWRITABLE = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_LOOKS_CODED = "x[0-9A-Fa-f]{4}_"


@dataclass(frozen=True)
class Cells:
    """One column. A row has its value, or else its text, or else is empty."""

    values: pa.Array  # numbers, or true and false
    texts: pa.Array
    number_format: str | None = None

    def __len__(self) -> int:
        return len(self.values)


def rows_xml(
    columns: Sequence[Cells], letters: Sequence[str], styles: Sequence[int], first_row: int
) -> Iterator[bytes]:
    step = max(_SLICE_CELLS // len(columns), 1_000)
    for start in range(0, len(columns[0]), step):
        part = slice(start, min(start + step, len(columns[0])))
        rows = pa.array(np.arange(part.start, part.stop) + first_row).cast(pa.large_string())
        cells = [
            _cells_xml(column.values[part], column.texts[part], letter, rows, style)
            for column, letter, style in zip(columns, letters, styles, strict=True)
        ]
        yield bytes_of(joined('<row r="', rows, '">', *cells, "</row>"))
        pulse()


def _cells_xml(
    values: pa.Array, texts: pa.Array, letter: str, rows: pa.Array, style: int
) -> pa.Array:
    """Joining with a null gives a null, so each row takes the first form that it has a part for."""
    start, styled = f'<c r="{letter}', f'" s="{style}"' if style else '"'
    kind = ""
    if pa.types.is_boolean(values.type):
        values, kind = values.cast(pa.int8()), ' t="b"'
    cells = joined(start, rows, f"{styled}{kind}><v>", values.cast(pa.large_string()), "</v></c>")
    if texts.null_count < len(texts):
        opening = f'{styled} t="inlineStr"><is><t xml:space="preserve">'
        cells = pc.coalesce(cells, joined(start, rows, opening, _escaped(texts), "</t></is></c>"))
    return cells.fill_null("")


def _escaped(texts: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring_regex(texts, f"{_UNWRITABLE}|_{_LOOKS_CODED}")).as_py():
        signs = re.compile(f"{_UNWRITABLE}|_(?={_LOOKS_CODED})")
        coded = [
            text and signs.sub(lambda sign: f"_x{ord(sign[0]):04X}_", text)
            for text in texts.to_pylist()
        ]
        texts = pa.array(coded, pa.large_string())
    for sign in signs_in(bytes_of(texts), "".join(_ENTITIES)):
        texts = pc.replace_substring(texts, sign, _ENTITIES[sign])
    return texts
