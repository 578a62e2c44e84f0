"""Which rows went where, between a pinned result and the present one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Ints, cross_table
from kmeans_core.base.wording import Noun, listing
from kmeans_core.columns.survey import label_column, survey
from kmeans_core.columns.values import levels
from kmeans_core.explain.following import by_line
from kmeans_core.recipe import SCALINGS
from kmeans_core.tables.names import unused
from kmeans_core.tables.table import Table, as_text

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis


@dataclass(frozen=True, eq=False)
class Side:
    """Just enough of a result to compare with: no matrix, no fits."""

    about: str
    titles: tuple[str, ...]
    key: str | None  # of its "one row per…"
    row_numbers: Ints  # of the file's lines
    assigned: Ints  # for each of those: its cluster from 0, or -1


def side_of(result: "Analysis") -> Side:
    prepared, recipe = result.prepared, result.recipe
    about = (
        f"{result.k} clusters by {listing([*map(prepared.title, prepared.encoder.features)], 3)}, "
        f"scaling {SCALINGS[recipe.scaling].lower()}"
    )
    key, numbers = (
        recipe.grouping.key if recipe.grouping else None,
        prepared.rows.source.row_numbers,
    )
    return Side(about, tuple(result.titles), key, numbers, by_line(result).astype(np.int16))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Of the lines of the file; or of customers, say, if both results have one row for each."""

    old: Side
    new: Side
    noun: Noun
    table: Table
    lines: Ints  # one for each thing that is compared
    before: Ints  # its cluster; the one past the last is "left out"
    after: Ints
    counts: Ints  # (old clusters + 1, new clusters + 1)
    moved: Ints  # those that did not go where most of their old cluster's match went

    @property
    def share_kept(self) -> float:
        return 1 - len(self.moved) / len(self.lines)

    def moved_rows(self, most: int | None = None) -> pd.DataFrame:
        """Where each was, and where it is now."""
        moved = self.moved[:most]
        lines, columns = self.lines[moved], {}
        is_grouped = self.old.key == self.new.key and self.new.key
        if label := self.new.key if is_grouped else label_column(survey(self.table)):
            columns[unused(label, {"row", "pinned", "now"})] = as_text(
                self.table.raw[label].take(lines)
            ).to_pandas()
        if not is_grouped:
            columns = {"Row": self.table.row_numbers[lines]} | columns
        for head, side, labels in (
            ("Pinned", self.old, self.before),
            ("Now", self.new, self.after),
        ):
            columns[head] = np.array([*side.titles, "Left out"], object)[labels[moved]]
        return pd.DataFrame(columns)


def compare(old: Side, result: "Analysis") -> Comparison:
    new, table = side_of(result), result.prepared.rows.lines
    places = np.searchsorted(old.row_numbers, new.row_numbers).clip(max=len(old.row_numbers) - 1)
    before = np.where(old.row_numbers[places] == new.row_numbers, old.assigned[places], -1)
    after, lines, noun = new.assigned, np.arange(len(table)), Noun()
    if new.key and new.key == old.key:
        keys, noun = levels(table, new.key).codes, result.describer.noun(result)
        both = pd.DataFrame({"line": lines, "before": before, "after": after})[keys >= 0]
        lines, before, after = both.groupby(keys[keys >= 0]).max().to_numpy().T
    clustered = (before >= 0) | (after >= 0)
    shape = len(old.titles) + 1, len(new.titles) + 1
    lines, before, after = (
        lines[clustered],
        before[clustered] % shape[0],
        after[clustered] % shape[1],
    )
    counts, moved = flows(before, after, shape)
    return Comparison(old, new, noun, table, lines, before, after, counts, moved)


def flows(before: Ints, after: Ints, shape: tuple[int, int]) -> tuple[Ints, Ints]:
    """The cross-table of two labelings, whose last labels mean "left out", and the rows that moved.

    Clusters are matched one to one, so that as many rows as possible count as staying.
    """
    from scipy.optimize import linear_sum_assignment

    counts = cross_table(before, after, shape)
    partner = np.full(shape[0], -1)
    matched, partners = linear_sum_assignment(counts[:-1, :-1], maximize=True)
    partner[matched] = partners
    return counts, np.flatnonzero(partner[before] != after)
