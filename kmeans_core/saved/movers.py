"""Who moved from which cluster to which, between two tables that share a column of IDs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Ints, cross_table
from kmeans_core.base.wording import Noun, numbered
from kmeans_core.columns.survey import survey
from kmeans_core.columns.values import levels
from kmeans_core.saved.assignment import Assignment
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.table import Table, as_text

_MOSTLY_DIFFERENT = 0.9


@dataclass(frozen=True, eq=False)
class Movers:
    """Arrays have an entry for each ID that stands once in both tables, with a cluster in both."""

    new: Assignment
    column: str  # of the new table
    rows: Ints  # of the new table
    before: Ints
    after: Ints
    only_new: int  # rows with a cluster that are not among those
    only_old: int

    @property
    def noun(self) -> Noun:
        return vocabulary.thing_of(self.column) or Noun()

    @property
    def moved(self) -> Ints:
        return np.flatnonzero(self.before != self.after)

    @property
    def counts(self) -> Ints:
        """(from, to)"""
        k = len(self.new.names)
        return cross_table(self.before, self.after, (k, k))

    def frame(self, most: int | None = None) -> pd.DataFrame:
        """Those who moved, with their IDs as typed."""
        moved, titles = self.moved[:most], np.array(numbered(self.new.names), object)
        ids = as_text(self.new.rows.table.raw[self.column].take(self.rows[moved]))
        return pd.DataFrame(
            {
                unused(self.column, {"from", "to"}): ids.to_pandas(),
                "From": titles[self.before[moved]],
                "To": titles[self.after[moved]],
            }
        )


def movers(old: Assignment, new: Assignment) -> Movers | None:
    """By the first column of IDs or names that the tables have in common."""
    earlier = {key(name): name for name in _identifying(old.rows.table)}
    for column in _identifying(new.rows.table):
        if key(column) not in earlier:
            continue
        then, now = _rows_by_id(old, earlier[key(column)]), _rows_by_id(new, column)
        places = then.index.get_indexer(now.index)
        if (both := places >= 0).any():
            rows, earlier_rows = now.to_numpy()[both], then.to_numpy()[places[both]]
            before, after = old.assigned[earlier_rows], new.assigned[rows]
            return Movers(
                new, column, rows, before, after, new.placed - len(rows), old.placed - len(rows)
            )
    return None


def _identifying(table: Table) -> list[str]:
    """Not a mere count of rows, which two files share by accident."""
    about = survey(table)
    names = [
        table.key,
        *(n for role in ("id", "names") for n, c in about.items() if c.role == role),
    ]
    return [
        name
        for name in dict.fromkeys(filter(None, names))
        if name not in table.unnamed and not vocabulary.counts_rows(name)
        if len(levels(table, name)) >= _MOSTLY_DIFFERENT * table.frame[name].count()
    ]


def _rows_by_id(placed: Assignment, column: str) -> "pd.Series[int]":
    found = levels(placed.rows.table, column)
    is_once = np.append(found.counts() == 1, False)[found.codes]
    rows = np.flatnonzero(is_once & (placed.assigned >= 0))
    series = pd.Series(rows, found.keys[found.codes[rows]].str.lstrip("0"))  # Excel drops those.
    return series[~series.index.duplicated(keep=False)]
