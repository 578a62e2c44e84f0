"""`Rows`: the table to cluster, made from the file's by new columns, filters and a grouping."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kmeans_core.base.arrays import Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.vocabulary import thing_of
from kmeans_core.base.wording import Noun
from kmeans_core.recipe import Filter, Recipe
from kmeans_core.shape.filters import passing_rows, what_they_keep
from kmeans_core.shape.grouping import grouped
from kmeans_core.shape.new_columns import columns_of_summaries, with_new_columns
from kmeans_core.tables.table import Table


@dataclass(frozen=True, eq=False)
class Rows:
    """The table to cluster, and how it relates to the file."""

    source: Table
    lines: Table  # the source with the new columns that are made line by line
    table: Table
    passing: Mask  # the table's rows that the filters let through
    of_line: Ints | None = None  # if grouped: the table's row for each line of the source, or -1
    notices: tuple[Notice, ...] = ()
    made: tuple[str, ...] = ()  # the new columns of `lines`

    @property
    def noun(self) -> Noun:
        return (self.of_line is not None and thing_of(self.table.key or "")) or Noun()

    def per_line(self, values: Any, missing: Any) -> Any:
        """Values for the table's rows, put back on the source's lines."""
        return values if self.of_line is None else np.append(values, missing)[self.of_line]

    def numbered(self, numbers: Sequence[int]) -> Mask:
        """The table's rows that hold any of these rows of the file."""
        if not numbers:
            return np.zeros(len(self.table), bool)
        lines = np.isin(self.source.row_numbers, numbers)
        if self.of_line is None:
            return lines
        return np.isin(np.arange(len(self.table)), self.of_line[lines])


def select_rows(source: Table, recipe: Recipe) -> Rows:
    """A filter on a column of the file picks lines; one on a summary picks grouped rows."""
    of_rows = columns_of_summaries(recipe)
    lines, unmade = with_new_columns(source, [n for n in recipe.new_columns if n not in of_rows])
    later = [new for new in recipe.new_columns if new in of_rows or new in unmade]
    made = tuple(new.name for new in recipe.new_columns if new not in later)
    passing = passing_rows(lines, recipe.filters)
    if recipe.grouping is None:
        notices = _left_out(lines, recipe.filters, passing, Noun())
        return Rows(source, lines, lines, passing, None, notices, made)
    if not passing.any():
        raise InputError(f"The filters leave no line. {what_they_keep(lines, recipe.filters)}")
    table, of_line, skipped = grouped(lines, recipe.grouping, passing)
    table, _ = with_new_columns(table, later)
    rules = [rule for rule in recipe.filters if rule.column not in lines.kinds]
    kept = passing_rows(table, rules)
    notices = (
        *_left_out(lines, recipe.filters, passing, Noun("line", "lines")),
        *skipped,
        *_left_out(table, rules, kept, thing_of(table.key or "") or Noun()),
    )
    return Rows(source, lines, table, kept, of_line, notices, made)


def _left_out(
    table: Table, filters: Sequence[Filter], passing: Mask, noun: Noun
) -> tuple[Notice, ...]:
    if passing.all():
        return ()
    text = f"The filters leave out {noun.counted(int((~passing).sum()))}."
    return (Notice("filtered", f"{text} {what_they_keep(table, filters)}", summary=text),)
