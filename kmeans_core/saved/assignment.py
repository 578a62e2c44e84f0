"""New rows into clusters that exist already."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, quoted
from kmeans_core.columns.values import amounts
from kmeans_core.engine.points import Metric, as_points
from kmeans_core.explain.clusters import per_row
from kmeans_core.export.delimited import to_csv
from kmeans_core.export.labelled import Labelled, labelled, labels_series
from kmeans_core.features.encoder import Encoded, Encoder
from kmeans_core.features.findings import blank_notices, feature_notices, left_out_notices
from kmeans_core.features.prepared import Prepared
from kmeans_core.recipe import Recipe
from kmeans_core.shape.rows import Rows, select_rows
from kmeans_core.tables.names import key
from kmeans_core.tables.read import Data, as_table
from kmeans_core.tables.table import ReadOptions, Table

_UNLIKE = 1.5  # times as long


@dataclass(frozen=True, eq=False)
class Assignment:
    """New rows in a model's clusters. Arrays have an entry for each row of `rows.table`."""

    names: tuple[str, ...]
    rows: Rows
    assigned: Ints  # from 0; -1 for a row left out
    distances: Floats
    far: Mask  # beyond the reach of every cluster
    notices: tuple[Notice, ...]

    @property
    def labels(self) -> "pd.Series[int]":
        return labels_series(self.rows, self.assigned)

    @property
    def members_by_line(self) -> Ints:
        """For passing names on. A far row is one of a new group, so it is in none: -1."""
        return np.asarray(self.rows.per_line(np.where(self.far, -1, self.assigned), -1))

    @property
    def is_comparable(self) -> bool:
        """With the original table, cluster by cluster."""
        return self.placed > 0 and all(notice.topic != "period" for notice in self.notices)

    @property
    def placed(self) -> int:
        return int((self.assigned >= 0).sum())

    @property
    def shares(self) -> Floats:
        sizes = np.bincount(self.assigned[self.assigned >= 0], minlength=len(self.names))
        return np.asarray(sizes / max(sizes.sum(), 1))

    @property
    def labelled(self) -> Labelled:
        details = {"far": self.far, "distance": self.distances}
        return labelled(self.rows, self.assigned, self.names, details)

    def to_csv(self) -> bytes:
        return to_csv(self.labelled)


def rows_like(data: Data, options: ReadOptions, recipe: Recipe, encoder: Encoder) -> Rows:
    """The rows of any table, read and grouped as the original's were."""
    source = as_table(data, options)
    table = _renamed(source, options)
    if recipe.grouping and all(name in table.kinds for name in encoder.by_column):
        recipe = replace(recipe, grouping=None)  # It has one row per key already.
    needed = columns_read(recipe)
    if missing := [name for name in needed if name not in table.kinds]:
        raise InputError(
            f"The model needs {count(len(missing), 'column')} that this table lacks: "
            f"{quoted(missing, 8)}. Add or rename {'it' if len(missing) == 1 else 'them'}."
        )
    table.require_settled(needed)
    unread = {name for n in table.notices if n.topic == "strays" for name in n.columns}
    for name in needed:
        if name in unread and table.frame[name].isna().all():
            raise InputError(
                f"“{name}” must hold {options.type_of(name) or 'number'}s, as it did in the "
                "original table."
            )
    return replace(select_rows(table, recipe), source=source)


def columns_read(recipe: Recipe) -> list[str]:
    """The columns of the file that the features are made from."""
    made = {new.name: new.columns for new in recipe.new_columns}

    def sources(names: Iterable[str]) -> list[str]:
        return [s for name in names for s in (sources(made.pop(name)) if name in made else [name])]

    known = {*made}
    found = sources(recipe.grouping.columns if recipe.grouping else recipe.columns or ())
    return [*dict.fromkeys(name for name in found if name not in known)]


def _renamed(table: Table, options: ReadOptions) -> Table:
    """Next month's file may write "Income" as "INCOME"."""
    wanted = {key(name): name for name in options.types if name not in table.kinds}
    names = [name if name in options.types else wanted.pop(key(name), name) for name in table.kinds]
    if names == [*table.kinds]:
        return table
    return replace(
        table, frame=table.frame.set_axis(names, axis=1), raw=table.raw.rename_columns(names)
    )


def place(
    encoded: Encoded, metric: Metric, centroids: Floats, reach: Floats
) -> tuple[Ints, Floats, Mask]:
    """For each row: its cluster, its distance to it, and whether it is beyond every `reach`."""
    labels: Ints = np.empty(0, np.int32)
    distances, far = np.empty(0), np.empty(0, bool)
    if len(encoded.X):
        points = as_points(encoded.X, metric)
        labels, cost = points.nearest(centroids)
        distances = points.distance(cost)
        far = distances > reach[labels]
        to_all = points.distance(points.take(np.flatnonzero(far)).costs(centroids))
        far[far] = (to_all > reach[:, None]).all(axis=0)
    where = encoded.included
    return per_row(labels, where, -1), per_row(distances, where, np.nan), per_row(far, where, False)


def new_row_notices(prepared: Prepared, options: ReadOptions, far: Mask) -> Iterator[Notice]:
    rows = prepared.rows
    if far.any():
        text = f"Far from every cluster: {count(int(far.sum()), 'row')}. Each gets the nearest."
        yield Notice("far", text)
    for notice in rows.source.notices:
        concerns_us = not notice.columns or any(map(options.type_of, notice.columns))
        if concerns_us and notice.topic != "renamed":
            yield notice
    yield from rows.notices
    yield from feature_notices(prepared, new_rows=True)
    yield from left_out_notices(prepared)
    yield from blank_notices(prepared)


def days_added_up(rows: Rows, recipe: Recipe) -> float | None:
    """How long a log runs, if any of the features grows with that."""
    grouping = recipe.grouping
    if not (grouping and grouping.date and rows.of_line is not None):
        return None
    growing = {s.name for s in grouping.summaries if s.how in ("sum", "count", "rows", "days")}
    if not growing & {*(recipe.columns or ())} or rows.lines.kinds[grouping.date] != "date":
        return None
    return (
        float(
            np.ptp(np.nanpercentile(amounts(rows.lines, grouping.date)[rows.of_line >= 0], [1, 99]))
        )
        + 1
    )


def period_notices(before: float | None, now: float | None) -> Iterator[Notice]:
    if before and now and not 1 / _UNLIKE < now / before < _UNLIKE:
        text = (
            f"This log spans about {count(round(now), 'day')}, and the original about "
            f"{round(before):,}. Counts and totals grow with time, so these clusters cannot be "
            "compared with the original's. Use a log as long as that, ending with the new lines."
        )
        yield Notice("period", text)
