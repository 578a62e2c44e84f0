"""Columns made from others: a sum, a difference, a ratio, or years up to a date."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import cut_at_a_word
from kmeans_core.columns.values import day_number, required_amounts
from kmeans_core.recipe import NewColumn, Operation, Recipe
from kmeans_core.shape.grouping import as_written
from kmeans_core.tables.table import ColumnNote, Table

HOWS: dict[Operation, str] = {
    "sum": "Sum",
    "difference": "Difference",
    "ratio": "Ratio",
    "years": "Years up to a date",
}

DAYS_A_YEAR = 365.25


def with_new_columns(table: Table, wanted: Sequence[NewColumn]) -> tuple[Table, list[NewColumn]]:
    """The table with each new column that it has the makings of; and the others."""
    left = []
    for new in wanted:
        if not all(name in table.kinds for name in new.columns):
            left.append(new)
            continue
        values = pd.Series(_computed(table, new), table.frame.index)
        # An export of ours has the column already, and it is made again.
        raw = table.raw.drop_columns([new.name] if new.name in table.kinds else [])
        frame = table.frame.drop(columns=new.name, errors="ignore")
        table = replace(
            table,
            frame=pd.concat([frame, values.rename(new.name)], axis=1),
            raw=raw.append_column(new.name, as_written(values)),
            notes={**table.notes, new.name: ColumnNote(_unit(table, new))},
        )
    return table, left


def columns_of_summaries(recipe: Recipe) -> list[NewColumn]:
    """The new columns that are made after "one row per…", since it does not summarize them."""
    if recipe.grouping is None:
        return []
    names, found = {summary.name for summary in recipe.grouping.summaries}, []
    for new in recipe.new_columns:
        if {*new.columns} <= names and new.name not in recipe.grouping.columns:
            names.add(new.name)
            found.append(new)
    return found


def usual_name(how: str, columns: Sequence[str]) -> str:
    if how == "years":
        return f"Years since {columns[0]}"
    sign = {"sum": " + ", "difference": " − ", "ratio": " ÷ "}[how]
    return cut_at_a_word(sign.join(columns), 80)


def _computed(table: Table, new: NewColumn) -> Floats:
    needed = {"difference": 2, "ratio": 2, "years": 1}.get(new.how, max(len(new.columns), 2))
    if len(new.columns) != needed:
        raise InputError(f"“{new.name}” needs {('one column', 'two columns')[needed > 1]}.")
    first, *rest = (required_amounts(table, name) for name in new.columns)
    with np.errstate(all="ignore"):
        if new.how == "years":
            values = _years(first, table.kinds[new.columns[0]] == "date", new)
        elif new.how == "sum":
            values = sum(rest, first)
        else:
            values = first - rest[0] if new.how == "difference" else first / rest[0]
    return np.where(np.isfinite(values), values, np.nan)


def _years(values: Floats, are_dates: bool, new: NewColumn) -> Floats:
    try:
        until = date.fromisoformat(new.until or "")
    except ValueError as error:
        raise InputError(f"“{new.name}” needs a date to count up to, as in 2026-12-31.") from error
    if are_dates:
        return (day_number(until, at_end=False) - values) / DAYS_A_YEAR
    return until.year - values


def _unit(table: Table, new: NewColumn) -> str:
    units = {"days" if table.kinds[name] == "date" else table.unit(name) for name in new.columns}
    if new.how == "years":
        return "years"
    return units.pop() if len(units) == 1 and new.how != "ratio" else ""
