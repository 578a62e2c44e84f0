"""A table's columns as plain arrays: amounts, or numbered categories."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.tables.table import Table, as_text

_MOST_SPELLINGS = 200
_SPACES = "[\\s\u00a0\u202f]+"
_EPOCH = np.datetime64("1970-01-01")
_EPOCH_DAY = date(1970, 1, 1).toordinal()


def amounts(table: Table, column: str) -> Floats:
    """Numbers as they are and dates as days since 1970, with NaN for blanks. Do not write to it."""
    values = table.remembered(("array", column), lambda: table.frame[column].to_numpy())
    if values.dtype.kind == "M":
        return np.asarray((values - _EPOCH) / np.timedelta64(1, "D"))
    return np.asarray(values, dtype=np.float64)


def as_date(days: float) -> str:
    return str(day_of(days)) if np.isfinite(days) else "blank"


def day_of(days: float | None) -> date | None:
    if days is None:
        return None
    return date.fromordinal(int(np.clip(_EPOCH_DAY + np.floor(days), 1, date.max.toordinal())))


def day_number(day: date, at_end: bool) -> float:
    """Days since 1970 at the start of `day`, or at its last second."""
    return day.toordinal() - _EPOCH_DAY + (86_399 / 86_400 if at_end else 0)


@dataclass(frozen=True, eq=False)
class Levels:
    """A column's different values. Letter case and stray spaces make no new one."""

    codes: Ints  # for each row; -1 where it is blank
    values: "pd.Index[Any]"  # each as it was first written
    written: "pd.Index[Any]"  # in all their spellings

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def labels(self) -> "pd.Index[str]":
        texts = as_text(pa.table([self.values], ["values"]).column(0))
        labels: pd.Index[str] = pd.Index(texts.to_pandas(), dtype="str")
        return labels

    @cached_property
    def keys(self) -> "pd.Index[str]":
        return keys_of(self.labels)

    def counts(self, rows: Mask | Ints | slice = slice(None)) -> Ints:
        """How many of `rows` have each value."""
        return np.bincount(self.codes[rows] + 1, minlength=len(self) + 1)[1:]


def keys_of(texts: "pd.Index[str]") -> "pd.Index[str]":
    """Like `names.key`, but it lowers where that folds, since SQL must reach the same key."""
    keys = texts.str.lower().str.strip()
    spaced = not keys.str.isalnum().all() and keys.str.contains(_SPACES).any()
    return keys.str.replace(_SPACES, " ", regex=True) if spaced else keys


def key_of(text: str) -> str:
    """One of `keys_of`."""
    return " ".join(text.lower().split())


def levels(table: Table, column: str) -> Levels:
    return table.remembered(("levels", column), lambda: _levels(table, column))


def spellings_of(table: Table, column: str) -> list[str]:
    """The different ways in which a column of few values is written."""
    if table.kinds[column] != "text":
        return [*levels(table, column).labels[:_MOST_SPELLINGS]]
    return [*levels(table, column).written[:_MOST_SPELLINGS]]


def spellings_by_level(table: Table, column: str, chosen: Ints) -> tuple[tuple[str, ...], ...]:
    """How each of some levels is written, since SQL cannot fold all cases and spaces."""
    found = levels(table, column)
    if table.kinds[column] != "text":
        return tuple((label,) for label in found.labels[chosen])
    keys = keys_of(found.written)
    return tuple(tuple(found.written[keys == key][:50]) for key in found.keys[chosen])


def _levels(table: Table, column: str) -> Levels:
    codes, found = table.frame[column].factorize()
    codes = codes.astype(np.int16 if len(found) < 2**15 - 1 else np.int32)
    distinct = pd.Index(found)
    if table.kinds[column] != "text":
        return Levels(codes, distinct, distinct)
    keys = keys_of(distinct)
    if keys.equals(distinct) or keys.str.upper().equals(distinct):  # all in one case already
        return Levels(codes, distinct, distinct)
    merged, _ = keys.factorize()
    return Levels(
        np.append(merged, -1).astype(codes.dtype)[codes],
        distinct.take(np.unique(merged, return_index=True)[1]),
        distinct,
    )


def required_amounts(table: Table, column: str) -> Floats:
    if table.kinds[column] == "text":
        table.require_settled([column])
        raise InputError(
            f"“{column}” holds text, where numbers or dates are needed. "
            "Choose another column, or change its type on the Data page."
        )
    return amounts(table, column)
