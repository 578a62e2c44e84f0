"""Where texts come from: a table's column, files, or pasted lines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_bytes
from kmeans_core.tables.assemble import from_columns
from kmeans_core.tables.encodings import Decoded, decode
from kmeans_core.tables.read import as_table
from kmeans_core.tables.table import ReadOptions, Table
from kmeans_core.tables.typed_sources import Columns

TEXT = "text"
PASTED_LINES = "Pasted lines"

_AS_TEXT = ReadOptions(types={TEXT: "text", "file": "text"})


def table_of_texts(texts: Iterable[str | None], name: str = "Texts") -> Table:
    if isinstance(texts, str | bytes):
        raise InputError("Give a list of texts, not one string.")
    column = pd.Series(texts if isinstance(texts, pd.Series) else [*texts], dtype="str")
    if column.empty:
        raise InputError("There are no texts. Add some, one on each line.")
    return replace(as_table(column.to_frame(TEXT), _AS_TEXT), name=name)


def _decoded(name: str, data: bytes, encoding: str | None = None) -> Decoded:
    try:
        return decode(data, encoding)
    except InputError as error:
        raise InputError(f"“{name}” is not plain text. Save it as a .txt file first.") from error


def is_lines(name: str, data: bytes) -> bool:
    """Whether a file is one text per line. Read as a table, its commas would cut the texts up."""
    is_text = name.lower().endswith((".txt", ".md", ".text")) and b"\t" not in data[:1_000]
    return is_text or name == PASTED_LINES


def table_of_lines(name: str, data: bytes, reading: ReadOptions) -> Table:
    """Every line is a text, an empty one too, so that the export lines up with the file."""
    decoded = _decoded(name, data, reading.encoding)
    lines = re.split(r"\r\n|[\r\n]", decoded.text.decode().rstrip())
    if not any(lines):
        raise InputError("There are no texts. Add some, one on each line.")
    cells = Columns(pa.table({TEXT: pa.array(lines, pa.large_string())}))
    table = from_columns(cells, replace(reading, encoding=decoded.encoding, flip=False), _AS_TEXT)
    return replace(table, name=name, notices=(*decoded.notices, *table.notices))


def table_of_files(files: Sequence[tuple[str, bytes]]) -> Table:
    """One document for each file."""
    check_bytes(sum(len(data) for _, data in files))
    frame = pd.DataFrame(
        [(name, _decoded(name, data).text.decode()) for name, data in files], columns=["file", TEXT]
    )
    return replace(as_table(frame, _AS_TEXT), name=f"{len(files)} files")


def text_columns(table: Table) -> list[str]:
    """The columns of text, the wordiest first."""
    names = [name for name, kind in table.kinds.items() if kind == "text"]
    if not names:
        raise InputError("This table has no column of text. To cluster numbers, use the Data page.")
    return sorted(names, key=lambda name: -table.frame[name].iloc[:2_000].str.len().sum())
