"""SPSS and Stata files, with their variable labels and value labels."""

import io
from typing import Any

import numpy as np
import pandas as pd

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_ROWS, check_bytes, check_shape
from kmeans_core.tables.table import ColumnNote
from kmeans_core.tables.typed_sources import Columns, from_frame

_SPSS_MARKS = b"$FL2", b"$FL3"


def is_statistics_file(data: bytes) -> bool:
    # Before version 13, Stata starts with its version, its byte order, a 1 and a 0.
    old_stata = len(data) > 4 and 104 <= data[0] <= 115 and data[1:4] in (b"\1\1\0", b"\2\1\0")
    return old_stata or data.startswith((*_SPSS_MARKS, b"<stata_dta>"))


def from_statistics_file(data: bytes) -> Columns:
    frame, about = _read(data)
    notes, missing = {}, {}
    for name in about.column_names:
        values, labels = frame[name], about.variable_value_labels.get(name, {})
        declared = np.zeros(len(frame), bool)
        for codes in about.missing_ranges.get(name, ()):
            declared |= values.between(codes["lo"], codes["hi"]).to_numpy()
        answers: tuple[str, ...] = ()
        # A scale labelled only at its ends, or an income with a label for 999, stays numbers.
        if labels and values[~declared].dropna().isin([*labels]).all():
            frame[name] = values.map(labels).fillna(values.astype("str")).astype("str")
            left_out = {*values[declared]}
            answers = tuple(labels[code] for code in sorted(labels) if code not in left_out)
        title = about.column_names_to_labels.get(name) or ""
        is_ordinal = about.variable_measure.get(name) == "ordinal"
        notes[name] = ColumnNote(title=title, answers=answers, is_ordinal=is_ordinal)
        missing[name] = declared
    return Columns(from_frame(frame).cells, notes=notes, missing=missing)


def _read(data: bytes) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    is_spss = data.startswith(_SPSS_MARKS)
    read: Any = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    try:
        _, about = read(io.BytesIO(data), metadataonly=True)
        # Where the count is not stated, a row takes at least a byte for each column.
        rows = about.number_rows or min(len(data) // max(about.number_columns, 1), MAX_ROWS)
        check_shape(rows, about.number_columns)
        check_bytes(rows * sum(about.variable_storage_width.values()) // 8, unpacked=True)
        frame, about = read(io.BytesIO(data), user_missing=is_spss, row_limit=rows)
    except InputError:
        raise
    except Exception as error:
        program = "SPSS" if is_spss else "Stata"
        raise InputError(f"This {program} file is damaged. Save it again.") from error
    return frame, about
