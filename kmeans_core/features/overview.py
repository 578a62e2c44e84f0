"""Small tables about a table's columns, for the Data and Features pages."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kmeans_core.base.wording import count, listing, percent, shortened
from kmeans_core.columns.labels import shown_labels
from kmeans_core.columns.ordered import MOST_ANSWERS, Ordered
from kmeans_core.columns.sample import OPTIONAL
from kmeans_core.columns.survey import Columns, as_chosen, kind_of, survey
from kmeans_core.columns.values import amounts, as_date, key_of, levels
from kmeans_core.features.prepared import Prepared
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table
from kmeans_core.tables.units import with_unit

_SAMPLE = 50_000
_BINS = 16


def _glance(table: Table, name: str) -> tuple[list[int], str]:
    """A small histogram, and the range or the common values."""

    def compute() -> tuple[list[int], str]:
        step, about = 1 + len(table) // _SAMPLE, survey(table)[name]
        if about.blanks < (empty := int(table.frame[name].isna().sum())):  # a tick box
            ticked = len(table) - empty
            return [empty, ticked], f"ticked in {percent(ticked / len(table))} of rows"
        if table.kinds[name] == "text":
            counts = table.frame[name].iloc[::step].value_counts()
            common = listing([shortened(text, 25) for text in counts.index[:3]])
            if about.ranks:
                counts = counts.groupby(
                    counts.index.map(lambda t: about.ranks.get(key_of(t)))
                ).sum()
            return counts.to_numpy()[:_BINS].tolist(), common + " …" * (len(counts) > 3)
        values = amounts(table, name)
        if not len(values := values[~np.isnan(values) & ~np.isin(values, about.stand_ins)]):
            return [0], ""
        low, high = values.min(), values.max()
        places = (values[::step] / 2 - low / 2) / (high / 2 - low / 2 or 1)
        is_short = high / 2 - low / 2 < _BINS / 2 and not (values[::step] % 1).any()
        bars = np.histogram(places, int(high - low + 1) if is_short else _BINS, (0, 1))[0]
        is_date = table.kinds[name] == "date"
        ends = (as_date(v) if is_date else with_unit(v, about.unit) for v in (low, high))
        return bars.tolist(), " to ".join(ends)

    return table.remembered(("glance", name), compute)


def _answers_in_order(table: Table, feature: Ordered) -> tuple[list[int], str]:
    def compute() -> tuple[list[int], str]:
        names = dict(zip(feature.ranks[::-1], feature.answers[::-1], strict=True))
        ranks, values = sorted(names), feature.read(table)[:: 1 + len(table) // _SAMPLE]
        ends = (shortened(names[rank], 25) for rank in (ranks[0], ranks[-1]))
        return [int((values == rank).sum()) for rank in ranks], " → ".join(ends)

    return table.remembered(("order", feature.column, feature.answers), compute)


def column_overview(table: Table, names: Sequence[str]) -> pd.DataFrame:
    """Each column's type, blanks, and range or common values."""
    about = survey(table)
    lines = [(n, table.kinds[n], about[n].blanks, _glance(table, n)[1]) for n in names]
    return pd.DataFrame(lines, columns=["Column", "Type", "Blanks", "Values"])


def first_rows(table: Table, rows: int, columns: int) -> pd.DataFrame:
    """The top of the table as it was understood, by the file's row numbers."""
    head = table.frame.iloc[:rows, :columns]
    return head.set_axis(pd.Index(table.row_numbers[:rows], name="Row"))


def not_chosen(columns: Columns, chosen: Sequence[str]) -> dict[str, str]:
    """The columns that are not features, each with its reason."""
    used = {*chosen}
    return {n: column.reason or "your choice" for n, column in columns.items() if n not in used}


def matching_columns(table: Table, labels: Mapping[str, str], search: str) -> list[str]:
    shown, wanted = shown_labels(table, labels), search.strip().casefold()
    return [name for name in table.kinds if wanted in f"{name}\n{shown[name]}".casefold()]


def columns_table(
    table: Table,
    recipe: Recipe,
    labels: Mapping[str, str],
    prepared: Prepared | None,
    names: Sequence[str],
) -> pd.DataFrame:
    """A line for each of `names`, to be edited. `prepared` is None while no feature is chosen."""
    columns, shown = as_chosen(table, recipe), shown_labels(table, labels)
    used = prepared.encoder.by_column if prepared else {}
    shares = {share.column: share.after for share in prepared.shares} if prepared else {}

    def line(name: str) -> dict[str, Any]:
        column, feature = columns[name], used.get(name)
        bars, values = _glance(table, name)
        if isinstance(feature, Ordered):
            bars, values = _answers_in_order(table, feature)
        why = values if feature else column.reason or "your choice"
        why = "this kind waits for your tick" if why.endswith(OPTIONAL) and not feature else why
        kind = type(feature) if feature else kind_of(column)
        return {
            "Use": feature is not None,
            "Label": shown[name],
            "Histogram": bars,
            "Kind": kind.TITLE if feature or not column.role else None,
            "Values, or why not used": why,
            "Share": round(100 * round(shares[name], 12)) if name in shares else np.nan,
            "Weight": recipe.weights.get(name, 1.0) if name in shares else np.nan,
            "Log": bool(prepared and prepared.recipe.log.get(name)),
            "Header": name,
        }

    listed = [*names] or [*table.kinds][:1]
    lines = pd.DataFrame([*map(line, listed)], index=listed)[: len(names)]
    return lines if (lines["Header"] != lines["Label"]).any() else lines.drop(columns="Header")


def orderable(table: Table, columns: Columns) -> list[str]:
    """The columns of a few different words; a survey's first."""
    names = [n for n, c in columns.items() if table.kinds[n] == "text" and not c.role]
    few = [name for name in names if len(levels(table, name)) <= MOST_ANSWERS]
    return sorted(few, key=lambda name: len(columns[name].battery) < 2)


def common_values(table: Table, column: str, most: int) -> list[str]:
    found = levels(table, column)
    return [*found.labels[np.argsort(-found.counts(), kind="stable")[:most]]]


def value_range(table: Table, column: str) -> tuple[float, float]:
    values = amounts(table, column)
    return float(np.nanmin(values)), float(np.nanmax(values))


def size_of(table: Table) -> str:
    return f"{count(len(table), 'row')} and {count(len(table.kinds), 'column')}"
