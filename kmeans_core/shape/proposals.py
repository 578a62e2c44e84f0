"""Shapes worth proposing: one row per customer, a long table spread out, one year of a panel."""

from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from kmeans_core.base import vocabulary
from kmeans_core.base.errors import InputError
from kmeans_core.base.vocabulary import mentions, thing_of
from kmeans_core.columns.sample import MOST_CATEGORIES
from kmeans_core.columns.survey import Columns, is_panel_year, kind_of, survey
from kmeans_core.columns.values import amounts, levels
from kmeans_core.recipe import Filter, Grouping, How, Recipe, Summary
from kmeans_core.shape.grouping import parts_of
from kmeans_core.tables.table import Kind, Table

# The summaries on offer: a title, and the types of column that each one suits.
HOWS: dict[How, tuple[str, tuple[Kind, ...]]] = {
    "sum": ("Sum of", ("number",)),
    "mean": ("Mean of", ("number",)),
    "count": ("Count of different", ("number", "date", "text")),
    "latest": ("Latest", ("number", "date", "text")),
    "days_since": ("Days since the last", ("date",)),
}
MOST_PARTS = 200  # that a table is spread over

_FEWEST_KEYS = 10
_TEXTS_TRIED = 12


@dataclass(frozen=True)
class Shape:
    grouping: Grouping
    filters: tuple[Filter, ...] = ()

    def changes_to(self, recipe: Recipe) -> dict[str, Any]:
        """A filter of the user's own on the same column stands."""
        own = {rule.column for rule in recipe.filters}
        filters = (*recipe.filters, *(rule for rule in self.filters if rule.column not in own))
        return {"grouping": self.grouping, "filters": filters}


def summary_of(column: str, how: How) -> Summary:
    wording = {"count": "different values", "days_since": "days since last"}
    return Summary(f"{column} ({wording.get(how, how)})", column, how)


def _measured(columns: Columns) -> list[str]:
    return [n for n, c in columns.items() if not c.reason and not kind_of(c).IS_GROUPING]


def repeating_key(table: Table) -> str | None:
    """The thing that stands on several rows: a customer if there is one, or a player, a country."""
    columns = survey(table)

    def repeats(name: str) -> bool:
        column = columns[name]
        if column.role == "id" or (column.role and thing_of(name)):
            return column.repeats
        is_panel = any(map(is_panel_year, columns.values())) and table.kinds[name] == "text"
        return is_panel and _FEWEST_KEYS <= len(levels(table, name)) <= len(table) / 2

    def rank(name: str) -> tuple[bool, bool, bool]:
        return (
            not mentions(name, vocabulary.CUSTOMER),
            columns[name].role != "id",
            not thing_of(name),
        )

    return min(filter(repeats, columns), key=rank, default=None)


def one_row_per(table: Table, key: str) -> Shape:
    """A first guess: a panel's last year; or else count lines, add amounts, and average rates."""
    columns = survey(table)
    names = [name for name in _measured(columns) if name != key]
    if year := next(
        (name for name, c in columns.items() if is_panel_year(c) and name != key), None
    ):
        last = float(np.nanmax(amounts(table, year)))
        summaries = tuple(Summary(name, name, "mean") for name in names)
        return Shape(Grouping(key, summaries), (Filter(year, low=last, high=last),))

    date = next((n for n, kind in table.kinds.items() if kind == "date"), None)
    usual = (summary_of(name, _usual_how(table, name)) for name in names)
    summaries = Summary("Lines", key, "rows"), *usual
    return Shape(Grouping(key, summaries, date if date and not columns[date].blanks else None))


def _usual_how(table: Table, name: str) -> How:
    adds_up = kind_of(survey(table)[name]).IS_ADDITIVE and not mentions(name, vocabulary.AVERAGED)
    return "sum" if adds_up and table.unit(name) != "%" else "mean"


def regrouped(table: Table, key: str, earlier: Grouping | None) -> Shape:
    """One row per another key. The summaries that the user added come along."""
    shape = one_row_per(table, key)
    if earlier is None:
        return shape
    ours = {s.name for s in one_row_per(table, earlier.key).grouping.summaries}
    ours |= {s.name for s in shape.grouping.summaries}
    own = (s for s in earlier.summaries if not s.where and s.name not in ours)
    summaries = *shape.grouping.summaries, *own
    return replace(shape, grouping=replace(shape.grouping, summaries=summaries))


def spread_over(table: Table, key: str, over: str, values: str, how: How) -> Grouping:
    """One row per key, and one column for each value or month of `over`."""
    parts = parts_of(table, over)
    if not 1 < len(parts) <= MOST_PARTS:
        raise InputError(
            f"A table can be spread over 2 to {MOST_PARTS} values, and “{over}” has "
            f"{len(parts):,}. Choose another column."
        )
    labels, prefix = parts.labels.tolist(), ""
    if table.kinds[over] == "number":
        labels.sort(key=float)
        prefix = "" if table.unit(over) or survey(table)[over].unit else f"{over} "  # Week 3
    summaries = (Summary(prefix + p, values, how, where=over, equals=p) for p in labels)
    return Grouping(key, tuple(summaries))


def usual_spread(table: Table, key: str, over: str) -> tuple[str, How]:
    """What the new columns hold: sums of order lines, a reading as it stands, or a count."""
    names = [n for n in _measured(survey(table)) if table.kinds[n] == "number"]
    names = [name for name in names if name not in (key, over)]
    if money := [name for name in names if mentions(name, vocabulary.MONEY)]:
        return money[0], "sum"
    if not names:
        return key, "rows"
    keys, parts = levels(table, key), parts_of(table, over)
    pairs = keys.codes.astype(np.intp) * (len(parts) + 1) + parts.codes
    is_reading = len(np.unique(pairs)) > 0.9 * len(pairs) or mentions(over, vocabulary.INDICATOR)
    return names[0], "mean" if is_reading else _usual_how(table, names[0])


def with_default_shape(table: Table, recipe: Recipe) -> Recipe:
    """A long table is spread, unless the recipe is about the table as it stands."""
    chosen = recipe.columns and all(name in table.kinds for name in recipe.columns)
    is_open = recipe.spread and not (recipe.grouping or chosen or recipe.new_columns)
    if is_open and (shape := table.remembered("long", lambda: _long_shape(table))):
        recipe = replace(recipe, **shape.changes_to(recipe))
    return replace(recipe, spread=False)


def _long_shape(table: Table) -> Shape | None:
    """One column of values, with one line for each pair of a thing and an indicator."""
    columns = survey(table)
    measured = [name for name in _measured(columns) if table.kinds[name] == "number"]
    named = [name for name in measured if mentions(name, vocabulary.LONG_VALUE)]
    if len(measured) != 1 and len(named) != 1:
        return None
    [values] = named or measured
    texts = [
        name
        for name, column in columns.items()
        if (table.kinds[name] == "text" or column.role == "id")
        and column.blanks == 0
        and (column.repeats or not column.role)
    ][:_TEXTS_TRIED]
    shapes = [
        (_readability(table, key) + _readability(table, over), shape)
        for key, over in permutations(texts, 2)
        if (shape := _spread_shape(table, key, over, values, texts, len(measured) == 1))
    ]
    return max(shapes, key=lambda pair: pair[0])[1] if shapes else None


def _spread_shape(
    table: Table, key: str, over: str, values: str, texts: list[str], is_alone: bool
) -> Shape | None:
    keys, parts = levels(table, key), levels(table, over)
    is_named = mentions(over, vocabulary.INDICATOR) and not mentions(key, vocabulary.INDICATOR)
    most = MOST_PARTS if is_named else min(len(keys) - 1, MOST_CATEGORIES) * is_alone
    cells = len(keys) * len(parts)
    if len(keys) < _FEWEST_KEYS or not 1 < len(parts) <= most or cells > len(table) / 0.7:
        return None
    pairs = keys.codes.astype(np.intp) * len(parts) + parts.codes
    if np.count_nonzero(times := np.bincount(pairs, minlength=cells)) < 0.7 * cells:
        return None
    grouping = spread_over(table, key, over, values, "mean")
    if times.max() == 1:
        return Shape(grouping)
    if not (is_named and mentions(values, vocabulary.LONG_VALUE)):
        return None
    # Several lines for a pair: those for all people together, or those of the last year.
    for name in texts:
        together = [
            t for t in levels(table, name).labels[:12] if t.lower() in vocabulary.ALL_TOGETHER
        ]
        if together and name not in (key, over):
            rule = Filter(name, keep=(together[0],))
            own = table.frame[name].to_numpy() == together[0]
            if np.bincount(pairs[own]).max() == 1 and own.sum() >= 0.7 * cells:
                return Shape(grouping, (rule,))
    return Shape(grouping, one_row_per(table, key).filters)


def _readability(table: Table, name: str) -> float:
    """Of LOCATION and Country, which say the same, the one with names and not codes."""
    return float(levels(table, name).labels[:100].str.contains("[a-z]{3}").mean())
