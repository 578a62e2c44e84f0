"""Small tables about a table's columns, for the Data and Features pages."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kmeans_core.base.wording import count, listing, number, shortened
from kmeans_core.columns.survey import Column, survey
from kmeans_core.columns.values import amounts, as_date, levels
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

_SAMPLE = 50_000
_BINS = 16


def column_overview(table: Table, names: Sequence[str]) -> pd.DataFrame:
    """Each column's type, blanks, range or common values, and a small histogram."""
    step, lines = 1 + len(table) // _SAMPLE, []
    for name in names:
        kind, bars, about = table.kinds[name], np.zeros(1, int), ""
        if kind == "text":
            counts = table.frame[name].iloc[::step].value_counts()
            bars = counts.to_numpy()[:_BINS]
            about = listing([shortened(text, 25) for text in counts.index[:3]])
            if len(counts) > 3:
                about += " …"
        elif len(values := (everything := amounts(table, name))[~np.isnan(everything)]):
            low, high, show = values.min(), values.max(), as_date if kind == "date" else number
            places = (values[::step] / 2 - low / 2) / (high / 2 - low / 2 or 1)
            bars, about = np.histogram(places, _BINS, (0, 1))[0], f"{show(low)} to {show(high)}"
        lines.append((name, kind, survey(table)[name].blanks, bars.tolist(), about))
    return pd.DataFrame(lines, columns=["Column", "Type", "Blanks", "Histogram", "Values"])


def first_rows(table: Table, rows: int, columns: int) -> pd.DataFrame:
    """The top of the table as it was understood, by the file's row numbers."""
    head = table.frame.iloc[:rows, :columns]
    return head.set_axis(pd.Index(table.row_numbers[:rows], name="Row"))


def not_chosen(columns: Mapping[str, Column], chosen: Sequence[str]) -> dict[str, str]:
    """The columns that are not features, each with its reason."""
    used = {*chosen}
    return {n: column.reason or "your choice" for n, column in columns.items() if n not in used}


def settings_table(
    columns: Mapping[str, Column], recipe: Recipe, names: Sequence[str]
) -> pd.DataFrame:
    """The recipe's choices for each column, to be edited."""
    used = {*(recipe.columns or ())}
    lines = [
        (
            n,
            n in used,
            recipe.log.get(n, False),
            columns[n].is_category,
            recipe.weights.get(n, 1.0),
            columns[n].reason,
        )
        for n in names
    ]
    return pd.DataFrame(lines, columns=["Column", "Use", "Log", "Code", "Weight", "Note"])


def edited_settings(
    recipe: Recipe, filled: Recipe, edits: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """The changes to a recipe that edits in `settings_table` stand for."""

    def cells(head: str) -> dict[str, Any]:
        return {name: row[head] for name, row in edits.items() if row.get(head) is not None}

    used = dict.fromkeys(filled.columns or (), True) | cells("Use")
    return {
        "columns": [name for name, use in used.items() if use],
        "log": {**recipe.log, **cells("Log")},
        "categories": {**recipe.categories, **cells("Code")},
        "weights": {**recipe.weights, **cells("Weight")},
    }


def common_values(table: Table, column: str, most: int) -> list[str]:
    found = levels(table, column)
    return [*found.labels[np.argsort(-found.counts(), kind="stable")[:most]]]


def value_range(table: Table, column: str) -> tuple[float, float]:
    values = amounts(table, column)
    return float(np.nanmin(values)), float(np.nanmax(values))


def size_of(table: Table) -> str:
    return f"{count(len(table), 'row')} and {count(len(table.kinds), 'column')}"
