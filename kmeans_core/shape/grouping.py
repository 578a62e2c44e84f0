""" "One row per…": a table's lines, summed up for each value of a key."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.wording import count, quoted
from kmeans_core.columns.values import Levels, amounts, key_of, levels, required_amounts
from kmeans_core.recipe import Grouping, Summary
from kmeans_core.tables.names import tidy_headers
from kmeans_core.tables.read import as_table
from kmeans_core.tables.table import ColumnNote, ReadOptions, Table


def parts_of(table: Table, column: str) -> Levels:
    """What a table can be spread over: a column's values, or a date's months."""
    if table.kinds[column] != "date":
        return levels(table, column)

    def months() -> Levels:
        codes, found = pd.factorize(
            table.frame[column].to_numpy().astype("datetime64[M]"), sort=True
        )
        texts = pd.Index(np.datetime_as_string(found, "M"), dtype="str")
        return Levels(codes, texts, texts)

    return table.remembered(("months", column), months)


def _require_parts(source: Table, grouping: Grouping) -> None:
    for column in dict.fromkeys(s.where for s in grouping.summaries if s.where):
        have = {*parts_of(source, column).keys.tolist()}
        wanted = (s.equals or "" for s in grouping.summaries if s.where == column)
        if missing := [part for part in wanted if key_of(part) not in have]:
            raise InputError(
                f"The clusters need lines with {quoted(missing, 6)} in “{column}”, and this table "
                "has none. Add those lines, or cluster this table afresh."
            )


def _identities(table: Table, column: str) -> Levels:
    """A column's values as names. Read as numbers, G10 would be blank, and 1.10 would be 1.1."""
    if table.kinds[column] == "number" and pa.types.is_large_string(table.raw[column].type):
        strays = any(n.topic == "strays" and column in n.columns for n in table.notices)
        if strays or (amounts(table, column) % 1 > 0).any():
            table = as_table(table, ReadOptions(types={column: "text"}))
    return levels(table, column)


def grouped(source: Table, grouping: Grouping, lines: Mask) -> tuple[Table, Ints, list[Notice]]:
    """The grouped table, its row for each line of the source (or -1), and what was left out."""
    source.require(grouping.columns)
    _require_parts(source, grouping)
    counted = [summary.column for summary in grouping.summaries if summary.how == "count"]
    found, *others = parallel_map(
        partial(_identities, source), [grouping.key, *counted], len(source)
    )
    days = required_amounts(source, grouping.date) if grouping.date else None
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
    columns = [keys, *parallel_map(groups.summarize, grouping.summaries, len(source))]
    names = tidy_headers([grouping.key, *(summary.name for summary in grouping.summaries)])
    frame = pd.DataFrame(dict(zip(names, columns, strict=True)))
    raw = pa.table([as_written(frame[name]) for name in names], names)
    pairs = zip(names[1:], grouping.summaries, strict=True)
    notes = {name: ColumnNote(_unit_of(summary, source)) for name, summary in pairs}
    numbers = np.arange(1, len(frame) + 1)
    table = Table(frame, raw, numbers, source.options, name=source.name, key=names[0], notes=notes)
    return table, of_line, notices


def as_written(values: "pd.Series[Any]") -> pa.Array:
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
    lines: Mask | Ints | slice
    codes: Ints  # for each of those lines
    size: int
    days: Floats | None
    identities: Mapping[str, Levels]  # of the columns whose different values are counted

    def summarize(self, summary: Summary) -> Any:
        if summary.where:
            return self._of_a_part(summary, parts_of(self.source, summary.where))
        if summary.how == "rows":
            return np.bincount(self.codes, minlength=self.size)
        if summary.how == "latest":
            return self.latest(summary.column)
        if summary.how == "count":
            return self._distinct(self.identities[summary.column].codes[self.lines])
        values = required_amounts(self.source, summary.column)[self.lines]
        if summary.times:
            values = values * required_amounts(self.source, summary.times)[self.lines]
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

    def _of_a_part(self, summary: Summary, parts: Levels) -> Any:
        """A customer with no line in March spent 0 in March, but has no mean for it."""
        own = parts.codes[self.lines] == parts.keys.get_loc(key_of(summary.equals or ""))
        lines = (
            np.flatnonzero(own)
            if isinstance(self.lines, slice)
            else np.flatnonzero(self.lines)[own]
        )
        if not len(lines):
            return np.full(self.size, np.nan)
        part = replace(self, lines=lines, codes=self.codes[own])
        values = part.summarize(replace(summary, where=None))
        has_lines = np.bincount(part.codes, minlength=self.size) > 0
        return np.where(has_lines, values, 0) if summary.how == "sum" else values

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
