"""Cells to a Table: names, types and totals, and a notice for all that was decided."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kmeans_core.base.arrays import Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_shape
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import quoted, rows_text
from kmeans_core.tables.buffers import cells_at
from kmeans_core.tables.columns import Typed, stray_notice, type_columns
from kmeans_core.tables.grid import Grid
from kmeans_core.tables.layout import find_layout, lines_of
from kmeans_core.tables.names import tidy_headers
from kmeans_core.tables.table import ColumnNote, ReadOptions, Skipped, Table, as_text
from kmeans_core.tables.totals import total_rows
from kmeans_core.tables.typed_sources import Columns
from kmeans_core.tables.units import unit_of_format

TOTAL = "a total"
BY_CHOICE = "your choice"

_STRAYS_LISTED = 8
_SKIPPED_KEPT = 2_000  # rows of each reason, for the preview


def from_grid(grid: Grid, options: ReadOptions, earlier: ReadOptions) -> Table:
    layout = find_layout(grid, options)
    names, notices = _headers(layout.names, announce=layout.header_row > 0)
    everything = grid.cells.select(layout.columns).rename_columns(names)
    lines, broken = layout.lines, layout.broken
    options = replace(options, header_row=layout.header_row)

    def read_lines() -> tuple[pa.Table, Typed, pd.DataFrame]:
        raw = lines_of(everything, lines)
        cells = {n: pc.if_else(broken, None, raw[n]) if broken.any() else raw[n] for n in names}
        typed = type_columns(cells, options, earlier)
        return raw, typed, pd.DataFrame(typed.values, copy=False)

    # Totals come first: they add up the rows that the user skips, too.
    raw, typed, frame = read_lines()
    totals = lines[total_rows(raw, frame)]
    chosen = lines[np.isin(lines + 1, options.skip_rows)]
    totals = totals[~np.isin(totals + 1, [*options.keep_rows, *options.skip_rows])]
    skipped = _skipped(everything, layout.skipped | {TOTAL: totals, BY_CHOICE: chosen})
    if len(out := np.searchsorted(lines, np.concatenate([totals, chosen]))):
        lines, broken = np.delete(lines, out), np.delete(broken, out)
        if not len(lines):
            raise InputError("Every row is skipped. Bring one back.")
        raw, typed, frame = read_lines()  # Those rows may have swayed the type of a column.
    if layout.header_row > 1 and any(each.rows[0] < layout.header_row for each in skipped):
        notices.insert(0, Notice("header", f"The header is on row {layout.header_row}."))
    notes = {
        name: ColumnNote(unit, sheet_format=form)
        for name, column in zip(names, layout.columns, strict=True)
        if (unit := unit_of_format(form := grid.formats.get(column, "")))
        and frame[name].dtype.kind in "fi"
    }
    header = [column[max(layout.header_row - 1, 0)].as_py() for column in everything.columns]
    table = Table(
        frame,
        raw,
        lines + 1,
        typed.options,
        (*grid.notices, *notices, *map(_skip_notice, skipped), *layout.notices),
        unnamed=frozenset(name for name, own in zip(names, layout.names, strict=True) if not own),
        skipped=skipped,
        notes=notes,
        typed_headers=_untidy(names, [cell or "" for cell in header]),
    )
    return _with_findings(table, typed)


def from_columns(columns: Columns, options: ReadOptions, earlier: ReadOptions) -> Table:
    """Typed columns keep their types; text columns are read as a file's would be."""
    own_names = columns.cells.column_names
    names, notices = _headers(own_names, announce=True)
    everything, all_lines = columns.cells.rename_columns(names), np.arange(columns.cells.num_rows)
    chosen = np.isin(all_lines + 1, options.skip_rows)
    if chosen.all() or not names:
        raise InputError("This table has no rows. Add some and try again.")
    raw, lines = lines_of(everything, all_lines[~chosen]), all_lines[~chosen]
    values, texts = {}, {}
    for name, own, column in zip(names, own_names, raw.columns, strict=True):
        if own in columns.missing:
            column = pc.if_else(columns.missing[own][lines], None, column)
        if name in options.types or pa.types.is_large_string(column.type) or _too_long(column):
            texts[name] = as_text(column)
        else:
            values[name] = column.to_numpy()
    typed = type_columns(texts, replace(options, separator=None), earlier)
    for name, array in values.items():
        if array.dtype.kind == "f" and np.isinf(array).any():
            typed.strays[name] = np.flatnonzero(np.isinf(array))
            values[name] = np.where(np.isinf(array), np.nan, array)
    values |= typed.values
    skipped = _skipped(everything, {BY_CHOICE: all_lines[chosen]})
    pairs = [*zip(names, own_names, strict=True)]
    table = Table(
        pd.DataFrame({name: values[name] for name in names}, copy=False),
        raw,
        lines + 1,
        typed.options,
        (*notices, *map(_skip_notice, skipped)),
        unnamed=frozenset(name for name, own in pairs if not own),
        index=frozenset(name for name, own in pairs if own in columns.index),
        skipped=skipped,
        notes={name: columns.notes[own] for name, own in pairs if own in columns.notes},
        typed_headers=_untidy(names, own_names),
    )
    return _with_findings(table, typed)


def flipped(table: Table, options: ReadOptions, earlier: ReadOptions) -> Table:
    """Each column becomes a row. The first column gives the new columns their names."""
    first, *others = table.kinds
    check_shape(len(others), len(table) + 1)
    if not others:
        raise InputError("A table of one column cannot be flipped: no rows would be left.")
    cells = pa.chunked_array(
        [part for name in others for part in table.text(name).chunks], pa.large_string()
    ).combine_chunks()
    places = np.arange(len(others)) * len(table)
    columns = [
        pa.array(others, pa.large_string()),
        *(cells.take(places + row) for row in range(len(table))),
    ]
    names = ["name", *table.text(first).fill_null("").to_pylist()]
    reading = replace(options, skip_rows=(), decimal=table.options.decimal)
    turned = from_columns(Columns(pa.table(columns, names)), reading, earlier)
    about_rows = [notice for notice in table.notices if not notice.columns]
    used = replace(table.options, flip=True, types=options.types, units=options.units)
    return replace(
        turned,
        options=used,
        sheets=table.sheets,
        notices=(*about_rows, *turned.notices),
        key=next(iter(turned.kinds)),
    )


def _skipped(cells: pa.Table, lines_by_reason: dict[str, Ints]) -> tuple[Skipped, ...]:
    def copied(lines: Ints) -> pa.Table:
        columns = [cells_at(column, lines[:_SKIPPED_KEPT]) for column in cells.columns]
        return pa.table(columns, cells.column_names)

    found = lines_by_reason.items()
    return tuple(Skipped(why, lines + 1, copied(lines)) for why, lines in found if len(lines))


def _skip_notice(skipped: Skipped) -> Notice:
    how = "by" if skipped.reason == BY_CHOICE else "as"
    topic = "totals" if skipped.reason == TOTAL else "skipped_rows"
    return Notice(topic, f"Skipped {how} {skipped.reason}: {rows_text(skipped.rows)}.")


def _headers(typed: list[str], announce: bool) -> tuple[list[str], list[Notice]]:
    names = tidy_headers(typed)
    renamed = [new for old, new in zip(typed, names, strict=True) if new != " ".join(old.split())]
    if not (renamed and announce):
        return names, []
    text = f"Empty or repeated headers are now called {quoted(renamed)}."
    return names, [Notice("renamed", text, tuple(renamed))]


def _untidy(names: list[str], typed: list[str]) -> dict[str, str]:
    """The headers from which we took spaces or line breaks."""
    pairs = zip(names, typed, strict=True)
    return {name: own for name, own in pairs if own != name == " ".join(own.split())}


def _with_findings(table: Table, typed: Typed) -> Table:
    notices = [*table.notices, *typed.notices]
    for name, rows in typed.strays.items():
        cells = as_text(cells_at(table.raw[name], rows[:_STRAYS_LISTED])).to_pylist()
        notices.append(stray_notice(name, table.kinds[name], cells, table.row_numbers[rows]))
    notes = {**table.notes}
    for name, found in typed.notes.items():
        own = table.note(name)
        notes[name] = replace(own, unit=found.unit or own.unit, computed=found.computed)
    return replace(table, notices=tuple(notices), notes=notes)


def retyped(table: Table, earlier: ReadOptions) -> Table:
    """The table with the types in `earlier`, which also answers what those columns left open."""
    names = [
        name
        for name, kind in table.kinds.items()
        if earlier.type_of(name) not in (None, kind)
        or (table.unit(name) and earlier.unit_of(name) not in (None, table.unit(name)))
    ]
    if not names:
        return table
    options = replace(table.options, types={})
    typed = type_columns({name: table.text(name) for name in names}, options, earlier)
    others = tuple(notice for notice in table.notices if not {*notice.columns} & {*names})
    frame = table.frame.copy(deep=False)
    for name, values in typed.values.items():
        frame[name] = values
    notes = {name: replace(n, unit="") if name in names else n for name, n in table.notes.items()}
    retyped = replace(table, frame=frame, options=typed.options, notices=others, notes=notes)
    return _with_findings(retyped, typed)


def _too_long(column: pa.ChunkedArray) -> bool:
    """Whole numbers with blanks become floats, which would merge long IDs."""
    if not (pa.types.is_integer(column.type) and 0 < column.null_count < len(column)):
        return False
    return bool(max(pc.max(column).as_py(), -pc.min(column).as_py()) > 2**53)
