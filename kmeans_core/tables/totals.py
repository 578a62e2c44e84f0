"""Rows that add up other rows. Left in, a total would be the largest "customer" of all.

A total is known by its arithmetic: it is the sum of five or more rows, too exactly for chance. A
label such as "Total" is only a hint, which makes a weaker match enough.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.tables.buffers import cells_at

_SUM = (
    "(grand |sub-? ?)?totals?|sums?|totale|totaal|totalt|(ins)?gesamt|gesamtsumme|summe|zusammen"
    "|suma|soma|somme|ensemble|razem|итого|всего|合計|合计|总计|합계"
)
_HINT = rf"(?i)^\s*(({_SUM}|average|mean|overall)([ :(].*)?|.* ({_SUM}):?)\s*$"
_BARE_TOTAL = re.compile(rf"(?i)({_SUM}):?")

_FEWEST_SUMMED = 5
_BY_CHANCE_AT_AN_END = 0.02  # where totals usually stand, and as large as all the rest together
_BY_CHANCE = 1e-4  # that any stretch of a table with no totals would match this well
_COLUMNS = 24
_LABEL_COLUMNS = 4
_HEAD = 5_000  # rows; a longer table is searched for subtotals only if these have some
_ENDS = 5


def total_rows(raw: pa.Table, frame: pd.DataFrame) -> Ints:
    numeric = [j for j, kind in enumerate(frame.dtypes) if kind.kind in "fiu"][:_COLUMNS]
    if len(frame) < 3 or not numeric:
        return np.empty(0, int)
    columns = [frame.iloc[:, j].to_numpy() for j in numeric]
    texts = [raw.column(j) for j, kind in enumerate(frame.dtypes) if kind.kind != "f"]
    texts = texts[:_LABEL_COLUMNS]
    head = _Sums.of([column[:_HEAD] for column in columns])
    found = _with_subtotals(head, [text[:_HEAD] for text in texts])
    if len(frame) <= _HEAD:
        return np.array(sorted(found), int)
    if len(found) > 1:
        return np.array(sorted(_with_subtotals(_Sums.of(columns), texts)), int)
    ends = np.r_[:_ENDS, len(frame) - _ENDS : len(frame)]
    rows = np.unique([*ends, *(np.argmax(column) for column in columns)])
    return rows[sorted(_grand_totals(columns, rows, head.step, _hints(texts, rows)))]


@dataclass(frozen=True, eq=False)
class _Sums:
    """Running sums, so that any stretch of rows can be held against any row at once."""

    values: Floats  # (rows, columns), NaN for blanks
    step: Floats  # (columns,): what each column is rounded to
    sums: Floats  # (rows + 1, columns), as are the rest
    sizes: Floats  # the same without signs
    nonzero: Ints
    changes: Ints  # how often a value has differed from the one above it

    @classmethod
    def of(cls, columns: list[Floats]) -> "_Sums":
        values = np.clip(np.column_stack(columns).astype(float), -1e100, 1e100)
        filled = np.vstack([np.zeros((1, len(columns))), np.nan_to_num(values)])
        changed = np.diff(filled, axis=0, prepend=0) != 0
        step = np.array([_rounding(column[:_HEAD]) for column in values.T])
        counts = (
            mask.cumsum(axis=0, dtype=np.int32) for mask in (np.abs(filled) > step / 2, changed)
        )
        return cls(values, step, filled.cumsum(axis=0), np.abs(filled).cumsum(axis=0), *counts)

    def chances(self, rows: Ints, starts: Ints) -> Floats:
        """(rows, columns): how likely an ordinary row is to match the stretch above it as well."""
        sums, sizes = (part[rows] - part[starts] for part in (self.sums, self.sizes))
        terms = self.nonzero[rows] - self.nonzero[starts]
        varied = self.changes[rows] - self.changes[starts + 1] > 0
        telling = varied & (terms >= np.minimum(rows - starts, _FEWEST_SUMMED)[:, None])
        return np.where(telling, _chances(self.values[rows], sums, sizes, terms, self.step), 1)


def _rounding(values: Floats) -> float:
    """0.01 for prices, 1 for counts, 100 for salaries in whole hundreds."""
    known = values[np.abs(values) < 1e11][:1_000]
    for decimals in range(7):
        scaled = known * 10**decimals
        if (np.abs(scaled - np.rint(scaled)) < 1e-4).all():
            return float(max(np.gcd.reduce(np.rint(scaled).astype(np.int64)), 1) / 10**decimals)
    return 1e-7


def _chances(own: Floats, sums: Floats, sizes: Floats, terms: Ints, step: Floats) -> Floats:
    """By column: the width of the match as a share of the value, or 1 where there is none."""
    miss = np.abs(own - sums) - 1e-11 * np.abs(sums)
    slack = step * (0.5 + 0.9 * np.sqrt(terms))  # The rows may be rounded after they were added.
    width = np.maximum(np.where(miss < step / 2, step, 2 * slack), _roundness(sums))
    cancels = np.abs(sums) < 0.3 * sizes  # Then the sum is no larger than an ordinary value.
    return np.where(
        (miss <= slack) & ~cancels, np.minimum(width / np.maximum(np.abs(sums), 1e-300), 1), 1
    )


def _roundness(values: Floats) -> Floats:
    """50 for 1,250: round numbers match each other far more often than their digits suggest."""
    roundness = np.zeros_like(values)
    for size in (1, 5, 10, 50, 100, 500, 1e3, 5e3, 1e4, 5e4, 1e5, 1e6):
        roundness[np.abs((values + size / 2) % size - size / 2) < 1e-6] = size
    return roundness


def _together(chances: Floats, own: Floats) -> Floats:
    """The best two columns count, since more may only be the same amount in other terms."""
    order = np.argsort(chances, axis=1)[:, :2]
    best, values = np.take_along_axis(chances, order, 1), np.take_along_axis(own, order, 1)
    twice = values[:, 0] == values[:, -1]
    return np.where(twice, best[:, 0], best.prod(axis=1))


def _with_subtotals(sums: _Sums, texts: list[pa.ChunkedArray]) -> set[int]:
    size = len(sums.values)
    under, over = _sections(sums), _sections(_Sums.of([*sums.values[::-1].T]))
    totals = {*under, *(size - 1 - row for row in over)}
    hints = _hints(texts, np.arange(size))
    if len(totals) > 1:
        hints |= _sharing_a_label(texts, sorted(totals))
    hints = {row: label for row, label in hints.items() if row not in totals}

    marks = sorted({*totals, *hints})
    for before, row, after in zip([-1, *marks], marks, [*marks[1:], size], strict=False):
        stretches = (before + 1, row), (row + 1, after)
        if row in hints and any(_adds_up(sums, row, *stretch) for stretch in stretches):
            totals.add(row)
    ends = np.r_[: min(_ENDS, size), max(size - _ENDS, 0) : size]
    largest = np.nan_to_num(sums.values, nan=-np.inf).argmax(axis=0)
    rest = np.setdiff1d(np.arange(size), [*totals])
    rows = np.flatnonzero(np.isin(rest, [*ends, *largest, *[*hints][-200:]]))
    named = {place: hints[row] for place, row in enumerate(rest[rows].tolist()) if row in hints}
    grand = _grand_totals([*sums.values[rest].T], rows, sums.step, named)
    totals |= {int(rest[rows[place]]) for place in grand}
    # A label that also stands on an ordinary row is a category, or a product's name.
    ordinary = {label for row, label in hints.items() if row not in totals}
    return {row for row in totals if hints.get(row) not in ordinary}


def _sections(sums: _Sums) -> set[int]:
    """Rows that are the sum of a stretch right above them.

    Subtotals come in a chain, each section starting where the last one ended. Only the first link
    was free to stand anywhere, and short sections count only in a chain with a long one.
    """
    size = len(sums.values)
    chains: dict[
        int, tuple[float, int, bool]
    ] = {}  # by last row: log chance, start, has a long one
    for row, start, chance, is_long in _links(sums):
        alone = np.log((size if start else 1) * (row - start))
        before, _, had_long = chains.get(start - 1, (alone, 0, False))
        if before > alone:
            before, had_long = alone, False
        found = before + np.log(_FEWEST_SUMMED * chance + 1e-300), start, is_long or had_long
        chains[row] = min(found, chains.get(row, found))
    totals: set[int] = set()
    summed = np.zeros(size, bool)
    for row, (log_chance, start, has_long) in sorted(chains.items(), key=lambda item: item[1]):
        bar = _BY_CHANCE if start - 1 in chains else _BY_CHANCE / 100
        while has_long and log_chance < np.log(bar) and row in chains and not summed[row]:
            totals.add(row)
            summed[chains[row][1] : row + 1] = True
            row = chains[row][1] - 1
    if summed.mean() > 0.5:
        return totals
    # Subtotals cover their table. One that stands alone must add up in several columns.
    rows = np.array([*totals], int)
    matches = sums.chances(rows, np.array([chains[row][1] for row in totals], int)) < 0.01
    return {
        r for r, where in zip(totals, matches, strict=True) if len({*sums.values[r][where]}) > 1
    }


def _links(sums: _Sums) -> list[tuple[int, int, float, bool]]:
    """Each match of a row with a stretch above it: row, start, chance, and whether it is long."""
    found = [np.empty((2, 0), int)]
    for j, (own, running) in enumerate(zip(sums.values.T, sums.sums.T, strict=True)):
        step, two_above = sums.step[j], running[2:-1] - running[:-3]
        rows = np.flatnonzero(own[2:] >= np.maximum(two_above - 2 * step, 20 * step)) + 2
        nearest = np.searchsorted(np.maximum.accumulate(running), running[rows] - own[rows])
        for start in (np.clip(nearest + shift, 0, rows - 2) for shift in (-1, 0, 1)):
            stretch = running[rows] - running[start]
            close = _chances(own[rows], stretch, stretch, rows - start, step) < 0.05
            found.append(np.array([rows[close], start[close]]))
    rows, starts = np.unique(np.hstack(found), axis=1)
    chances = _together(sums.chances(rows, starts), sums.values[rows]) * sums.values.shape[1]
    is_long = (sums.nonzero[rows] - sums.nonzero[starts]).max(axis=1) >= _FEWEST_SUMMED
    kept = chances < np.where(is_long, 0.02, 0.002)
    return [*zip(*(part[kept].tolist() for part in (rows, starts, chances, is_long)), strict=True)]


def _adds_up(sums: _Sums, row: int, start: int, end: int) -> bool:
    """For a row with a hint. The shorter the stretch, the more of its numbers must agree."""
    total = sums.sums[end] - sums.sums[start]
    share = 1 / 3 if end - start >= _FEWEST_SUMMED else 0.6
    return end > start and _is_summary(sums.values[row], total, total / (end - start), share)


def _is_summary(own: Floats, sums: Floats, means: Floats, share: float = 1 / 3) -> bool:
    as_sum, as_mean = _agrees(own, sums, 0.002), _agrees(own, means, 0.005)
    return bool(as_sum.any() and (as_sum | as_mean).sum() >= share * np.isfinite(own).sum())


def _agrees(values: Floats, target: Floats, tolerance: float) -> Mask:
    return np.asarray((np.abs(values - target) <= tolerance * np.abs(target)) & (target != 0))


def _grand_totals(
    columns: list[Floats], rows: Ints, step: Floats, hints: dict[int, str]
) -> set[int]:
    """Which of `rows`, by their place in it, sum up or average all the table's other rows."""
    size = len(columns[0])
    own = np.column_stack([column[rows] for column in columns]).astype(float).clip(-1e100, 1e100)
    whole = np.array([_sums_and_counts(column) for column in columns]).T
    parts = np.array(
        [np.nan_to_num(own), np.nan_to_num(abs(own)), ~np.isnan(own), np.nan_to_num(own) != 0]
    )
    found: set[int] = set()
    trailing = size - rows == len(rows) - np.arange(len(rows))
    # From the bottom up, since a row of averages may stand under the row of sums, or over it.
    for place in [*range(len(rows))[::-1], *np.flatnonzero(trailing)]:
        beside = [other for other in range(len(rows)) if trailing[other] and other > place][:1]
        for apart in ({place, *found, *hints}, {place, *found, *beside}):
            sums, sizes, known, terms = whole - parts[:, [*apart]].sum(axis=1)
            means, filled = sums / np.maximum(known, 1), ~np.isnan(own[place])
            chances = np.where(
                terms >= _FEWEST_SUMMED, _chances(own[place], sums, sizes, terms, step), 1
            )
            at_an_end = min(rows[place], size - 1 - rows[place]) <= len(found) + 1
            bar = _BY_CHANCE_AT_AN_END if at_an_end else _BY_CHANCE
            is_total = _together(chances[None], own[[place]])[0] * len(columns) ** 0.5 < bar
            is_mean = filled.any() and _agrees(own[place], means, 0.005)[filled].all()
            if place in hints:
                is_total |= _is_summary(own[place], sums, means) or (is_mean and trailing[place])
            elif is_mean and trailing[place] and found:
                is_total |= filled.sum() > 1
            if is_total:
                found.add(place)
    return found | _stale(columns, rows, own, {p: t for p, t in hints.items() if trailing[p]})


def _sums_and_counts(column: Floats) -> Floats:
    """Its sum with and without signs, how many values it has, and how many are not zero."""
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isnan(lowest := column.min()):
            column = column[~np.isnan(column)]
        total = column.sum(dtype=float)
        size = total if lowest >= 0 else np.abs(column).sum(dtype=float)
    terms = len(column) if lowest > 0 else np.count_nonzero(column)
    return np.nan_to_num([total, size, len(column), terms]).clip(-1e120, 1e120)


def _stale(columns: list[Floats], rows: Ints, own: Floats, hints: dict[int, str]) -> set[int]:
    """At the very end, a bare "Total" is one even if its numbers are out of date or missing."""

    def is_stale(place: int) -> bool:
        highest = [np.fmax.reduce(column[: rows[min(hints)]], initial=0) for column in columns]
        return bool((own[place] > 2 * np.array(highest)).any() or np.isnan(own[place]).all())

    last = range(min(hints, default=len(rows)), len(rows))
    if any(place not in hints for place in last):
        return set()
    return {place for place in last if _BARE_TOTAL.fullmatch(hints[place]) and is_stale(place)}


def _hints(texts: list[pa.ChunkedArray], rows: Ints) -> dict[int, str]:
    """Those of `rows`, by their place in it, that are labelled like a total; with that label."""
    labels: dict[int, str] = {}
    for column in texts:
        cells = cells_at(column, rows)
        found = pc.match_substring_regex(cells, _HINT).fill_null(False).to_numpy()
        if found.sum() <= len(rows) / 2:
            labels |= _labels(cells, found)
    return dict(sorted(labels.items()))


def _sharing_a_label(texts: list[pa.ChunkedArray], totals: list[int]) -> dict[int, str]:
    labels: dict[int, str] = {}
    for column in texts:
        cells = column.fill_null("")
        [(label, times)] = Counter(cells.take(totals).to_pylist()).most_common(1)
        if (
            times > len(totals) / 2
            and (same := pc.equal(cells, label).to_numpy()).sum() < 3 * times
        ):
            labels |= _labels(cells, same)
    return labels


def _labels(cells: pa.ChunkedArray, where: Mask) -> dict[int, str]:
    texts = (text.strip() for text in cells.filter(where).to_pylist())
    return dict(zip(np.flatnonzero(where).tolist(), texts, strict=True))
