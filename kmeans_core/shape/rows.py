"""Which rows there are to cluster: filters, and "one row per…"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.parallel import each
from kmeans_core.base.wording import count
from kmeans_core.columns.survey import Column
from kmeans_core.columns.values import Levels, amounts, keys_of, levels
from kmeans_core.recipe import Filter, Grouping, How, Summary
from kmeans_core.tables.names import tidy_headers, words
from kmeans_core.tables.read import as_table
from kmeans_core.tables.table import ColumnNote, Kind, ReadOptions, Table

# The summaries on offer: a title, and the types of column that each one suits.
HOWS: dict[How, tuple[str, tuple[Kind, ...]]] = {
    "sum": ("Sum of", ("number",)),
    "mean": ("Mean of", ("number",)),
    "count": ("Count of different", ("number", "date", "text")),
    "latest": ("Latest", ("number", "date", "text")),
    "days_since": ("Days since the last", ("date",)),
}
_AVERAGED = {"price", "rate", "discount", "age", "rating", "score", "percent", "ratio", "share"}


@dataclass(frozen=True, eq=False)
class Rows:
    """The table to cluster, and how it relates to the file."""

    source: Table
    table: Table
    passing: Mask  # the table's rows that the filters let through
    of_line: Ints | None = None  # if grouped: the table's row for each line of the source, or -1
    notices: tuple[Notice, ...] = ()

    def per_line(self, values: Any, missing: Any) -> Any:
        """Values for the table's rows, put back on the source's lines."""
        return values if self.of_line is None else np.append(values, missing)[self.of_line]


def select_rows(source: Table, filters: Sequence[Filter], grouping: Grouping | None) -> Rows:
    """A filter on a column of the file picks lines; one on a summary picks grouped rows."""
    passing = _passing(source, filters)
    notices = _filter_notices(passing)
    if grouping is None:
        return Rows(source, source, passing, None, notices)
    table, of_line, skipped = _grouped(source, grouping, passing)
    passing = _passing(table, [rule for rule in filters if rule.column not in source.kinds])
    return Rows(source, table, passing, of_line, (*notices, *skipped, *_filter_notices(passing)))


def _passing(table: Table, filters: Sequence[Filter]) -> Mask:
    passing = np.ones(len(table), bool)
    for rule in filters:
        if rule.column not in table.kinds:
            continue
        if rule.keep is not None or rule.drop:
            found = levels(table, rule.column)
            allowed = ~found.keys.isin(keys_of(pd.Index(rule.drop, dtype="str")))
            if rule.keep is not None:
                allowed &= found.keys.isin(keys_of(pd.Index(rule.keep, dtype="str")))
            passing &= np.append(allowed, rule.keep is None)[found.codes]
        if rule.low is not None or rule.high is not None:
            values = _amounts(table, rule.column)
            passing &= values >= (-np.inf if rule.low is None else rule.low)
            passing &= values <= (np.inf if rule.high is None else rule.high)
    return passing


def _filter_notices(passing: Mask) -> tuple[Notice, ...]:
    left_out = int((~passing).sum())
    text = f"The filters leave out {count(left_out, 'row')}."
    return (Notice("filtered", text),) if left_out else ()


def _amounts(table: Table, column: str) -> Floats:
    if table.kinds[column] == "text":
        table.require_settled([column])
        raise InputError(
            f"“{column}” holds text, where numbers or dates are needed. "
            "Choose another column, or change its type on the Data page."
        )
    return amounts(table, column)


def _identities(table: Table, column: str) -> Levels:
    """A column's values as names. Read as numbers, G10 would be blank, and 1.10 would be 1.1."""
    if table.kinds[column] == "number" and pa.types.is_large_string(table.raw[column].type):
        strays = any(n.topic == "strays" and column in n.columns for n in table.notices)
        if strays or (amounts(table, column) % 1 > 0).any():
            table = as_table(table, ReadOptions(types={column: "text"}))
    return levels(table, column)


def _grouped(source: Table, grouping: Grouping, lines: Mask) -> tuple[Table, Ints, list[Notice]]:
    source.require(grouping.columns)
    counted = [summary.column for summary in grouping.summaries if summary.how == "count"]
    found, *others = each(partial(_identities, source), [grouping.key, *counted], len(source))
    days = _amounts(source, grouping.date) if grouping.date else None
    usable = (found.codes >= 0) if days is None else (found.codes >= 0) & ~np.isnan(days)
    notices = []
    if skipped := int((lines & ~usable).sum()):
        needed = " or ".join(f"“{name}”" for name in (grouping.key, grouping.date) if name)
        notices.append(Notice("ungrouped", f"Left out: {count(skipped, 'line')} with no {needed}."))
    lines = lines & usable
    if not lines.any():
        raise InputError(
            f"No line is left with a value in “{grouping.key}”. Check it, and the filters."
        )
    picked: Mask | slice = slice(None) if lines.all() else lines
    present = np.bincount(found.codes[picked], minlength=len(found)) > 0
    of_line = (
        found.codes if lines.all() else np.where(lines, (present.cumsum() - 1)[found.codes], -1)
    )
    identities = dict(zip(counted, others, strict=True))
    groups = _Groups(source, picked, of_line[picked], int(present.sum()), days, identities)

    keys = found.values[present].array
    columns = [keys, *each(groups.summarize, grouping.summaries, len(source))]
    names = tidy_headers([grouping.key, *(summary.name for summary in grouping.summaries)])
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)))
    raw = pa.table([_as_written(frame[name]) for name in names], names)
    pairs = zip(names[1:], grouping.summaries, strict=True)
    notes = {name: ColumnNote(_unit_of(summary, source)) for name, summary in pairs}
    numbers = np.arange(1, len(frame) + 1)
    table = Table(frame, raw, numbers, source.options, name=source.name, key=names[0], notes=notes)
    return table, of_line, notices


def _as_written(values: "pd.Series[Any]") -> pa.Array:
    """Without the noise that adding leaves, as in 1148.7800000000002."""
    if values.dtype.kind != "f":
        return pa.array(values, from_pandas=True)
    sizes = values.abs()
    with np.errstate(all="ignore"):
        scale = 10.0 ** (12 - np.floor(np.log10(sizes)))
        tidy = (np.rint(values * scale) / scale).where(sizes.between(1e-9, 1e11), values)
    return pa.array(tidy.mask(sizes < 1e-15 * sizes.max(), 0), from_pandas=True)


def _unit_of(summary: Summary, source: Table) -> str:
    if summary.how in ("sum", "mean", "latest"):
        return source.unit(summary.times or "") or source.unit(summary.column)
    return "days" if summary.how == "days_since" else ""


@dataclass(frozen=True)
class _Groups:
    source: Table
    lines: Mask | slice
    codes: Ints  # for each of those lines
    size: int
    days: Floats | None
    identities: Mapping[str, Levels]  # of the columns whose different values are counted

    def summarize(self, summary: Summary) -> Any:
        if summary.how == "rows":
            return np.bincount(self.codes, minlength=self.size)
        if summary.how == "latest":
            return self.latest(summary.column)
        if summary.how == "count":
            return self._distinct(self.identities[summary.column].codes[self.lines])
        values = _amounts(self.source, summary.column)[self.lines]
        if summary.times:
            values = values * _amounts(self.source, summary.times)[self.lines]
        known = ~np.isnan(values)
        if summary.how in ("days", "days_since") and known.any():
            day = np.floor(values)
            if summary.how == "days":
                return self._distinct(np.where(known, day - np.nanmin(day), -1).astype(np.int64))
            last_of_all = np.floor(np.nanmax(amounts(self.source, summary.column)))
            return last_of_all - self._highest(day)
        totals = np.bincount(self.codes, np.where(known, values, 0), self.size)
        counts = np.bincount(self.codes, known, self.size)
        return np.where(
            counts > 0, totals / (np.maximum(counts, 1) if summary.how == "mean" else 1), np.nan
        )

    def latest(self, column: str) -> Any:
        """The last value that is not blank: by date if there is one, then by place in the file."""
        values = self.source.frame[column].array[self.lines]
        place = np.arange(len(values), dtype=np.float64)
        place[values.isna()] = np.nan
        if self.days is not None:
            days = self.days[self.lines] + 0 * place
            place[days != self._highest(days)[self.codes]] = np.nan
        return values.take(
            np.nan_to_num(self._highest(place), nan=-1).astype(np.int64), allow_fill=True
        )

    def _highest(self, values: Floats) -> Floats:
        highest = np.full(self.size, -np.inf)
        np.maximum.at(highest, self.codes, np.fmax(values, -np.inf))
        return np.where(highest > -np.inf, highest, np.nan)

    def _distinct(self, codes: Ints) -> Ints:
        """How many different codes each group has, not counting -1."""
        span = int(codes.max()) + 1
        pairs = np.sort((self.codes.astype(np.int64) * span + codes)[codes >= 0])
        return np.bincount(
            pairs[np.diff(pairs, prepend=-1) > 0] // max(span, 1), minlength=self.size
        )


def summary_of(column: str, how: How) -> Summary:
    wording = {
        "count": "different values",
        "days_since": "days since last",
        "days": "different days",
    }
    return Summary(f"{column} ({wording.get(how, how)})", column, how)


def suggest_grouping(columns: Mapping[str, Column], key: str) -> Grouping:
    """A first guess: count the lines, add up amounts, average prices and rates."""
    date = next((name for name, column in columns.items() if column.role == "date"), None)
    summaries = [Summary("Lines", key, "rows")]
    for name, column in columns.items():
        if name != key and not column.reason:
            summaries.append(summary_of(name, "mean" if _AVERAGED & {*words(name)} else "sum"))
    return Grouping(key, tuple(summaries), date if date and not columns[date].blanks else None)
