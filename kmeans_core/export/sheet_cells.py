"""A column as a sheet's cells: values where Excel can show what was typed, and text elsewhere."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Floats
from kmeans_core.tables import units
from kmeans_core.tables.dates import DAY_ZERO
from kmeans_core.tables.table import Table, as_text

_SAMPLE = 200
_CLOCK = r"^\s*\d+:\d\d(:\d\d)?([.,]\d+)?\s*$"
_BARE = r"^[^\pL<>≤≥+:'′]*$"


@dataclass(frozen=True)
class Cells:
    values: list[Any]  # numbers, true and false, text, or None
    number_format: str = "General"


def cells_of(table: Table, name: str) -> Cells:
    kind, note = table.kinds[name], table.note(name)
    if kind == "text":
        return Cells(table.text(name).to_pylist())
    values = table.frame[name].to_numpy()
    typed = "|".join(as_text(table.raw[name][:_SAMPLE]).drop_null().to_pylist())
    if kind == "date":
        values, form = _dates(values)
        if note.computed:  # Excel has no time zones.
            values[_matches(table, name, r"(?i):\d\d.*(z|utc|gmt|[-+]\d)")] = np.nan
    elif note.computed and ":" in typed:
        values, form = _times(values, note.unit, typed)
        values[~_matches(table, name, _CLOCK)] = np.nan
    elif note.computed:  # 1.2K, <0.5 and 3 lb among kilograms are not what they count as.
        values, form = np.where(_matches(table, name, _BARE), values, np.nan), "General"
        values[_matches(table, name, f"[{units.CURRENCY_SIGNS}%]")] = np.nan
    else:
        values = pc.cast(table.text(name), "double").to_numpy() if values.itemsize < 8 else values
        form = note.sheet_format or _number_format(values, note.unit, typed)
    odd = ~(np.abs(values) < (1e15 if form == "0" else np.inf))
    cells = values.tolist()
    texts = as_text(table.raw[name].filter(odd)).to_pylist()
    for row, text in zip(np.flatnonzero(odd).tolist(), texts, strict=True):
        cells[row] = text
    return Cells(cells, form)


def _matches(table: Table, name: str, pattern: str) -> pa.Array:
    return pc.match_substring_regex(table.text(name), pattern).fill_null(False).to_numpy()


def _dates(stamps: Any) -> tuple[Floats, str]:
    days = (stamps - DAY_ZERO) / np.timedelta64(1, "D")
    days[days < 61] = np.nan  # Excel's calendar is wrong or missing before March 1900.
    known = stamps[~np.isnat(stamps)]
    time = " hh:mm:ss" if (days % 1 > 0).any() else ""
    fraction = ".000" if (known != known.astype("datetime64[s]")).any() else ""
    return days, f"yyyy-mm-dd{time}{fraction}"


def _times(values: Floats, unit: str, typed: str) -> tuple[Floats, str]:
    """Excel counts time in days."""
    three_parts = bool(re.search(r":\d\d:", typed))
    form = "[h]:mm:ss" if three_parts else "[m]:ss" if unit == "min" else "[h]:mm"
    fractions = re.findall(r":\d\d[.,](\d{1,3})", typed) if form.endswith("s") else []
    decimals = max(map(len, fractions), default=0)
    days = values * (units.conversion(unit, "days") or np.nan)
    return days, form + ("." + "0" * decimals if decimals else "")


def _number_format(values: Floats, unit: str, typed: str) -> str:
    """58.10% stays 58.1, as on the other sheets, and its format adds the sign."""
    whole = not (values % 1 > 0).any()
    if not unit:
        return "0" if whole else "General"  # or long IDs would show as 1.2E+11
    known = values[np.abs(values) < 1e15]
    decimals = next((d for d in range(7) if np.allclose(known.round(d), known, 1e-12, 0)), 6)
    digits, sign = "#,##0" + ("." + "0" * decimals if decimals else ""), unit.replace('"', "")
    if units.is_currency(unit) and not re.search(rf"\d\s?{re.escape(unit)}", typed):
        return f'"{sign}"{digits}'
    return f'{digits}"{"" if unit == "%" else " "}{sign}"'
