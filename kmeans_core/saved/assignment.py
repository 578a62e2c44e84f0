"""New rows into clusters that exist already."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, quoted
from kmeans_core.clustering import spread
from kmeans_core.engine.points import Metric, as_points
from kmeans_core.export.delimited import to_csv
from kmeans_core.export.labelled import Labelled, labelled
from kmeans_core.features.encoder import Encoded, Encoder
from kmeans_core.features.findings import (
    blank_notices,
    left_out_notices,
    unit_notices,
    unseen_notices,
)
from kmeans_core.recipe import Recipe
from kmeans_core.shape.rows import Rows, select_rows
from kmeans_core.tables.names import key
from kmeans_core.tables.read import Data, as_table
from kmeans_core.tables.table import ReadOptions, Table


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
    def placed(self) -> int:
        return int((self.assigned >= 0).sum())

    @property
    def shares(self) -> Floats:
        sizes = np.bincount(self.assigned[self.assigned >= 0], minlength=len(self.names))
        return np.asarray(sizes / max(sizes.sum(), 1))

    @property
    def labelled(self) -> Labelled:
        line = self.rows.per_line
        details = {"far": line(self.far, False), "distance": line(self.distances, np.nan)}
        return labelled(self.rows.source, line(self.assigned, -1), self.names, details)

    def to_csv(self) -> bytes:
        return to_csv(self.labelled)


def labels_series(rows: Rows, assigned: Ints) -> "pd.Series[int]":
    """From 1, with NA for a row left out, and an entry for each line of the source."""
    numbers = rows.per_line(assigned, -1).astype(np.int64) + 1
    values = pd.arrays.IntegerArray(numbers, numbers == 0)
    return pd.Series(values, index=rows.source.frame.index, name="cluster")


def rows_like(data: Data, options: ReadOptions, recipe: Recipe, encoder: Encoder) -> Rows:
    """The rows of any table, read and grouped as the original's were."""
    source = as_table(data, options)
    table = _renamed(source, options)
    grouping, features = recipe.grouping, [feature.column for feature in encoder.features]
    if grouping and all(name in table.kinds for name in features):
        grouping = None  # It has one row per key already.
    needed = grouping.columns if grouping else features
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
    return replace(select_rows(table, recipe.filters, grouping), source=source)


def _renamed(table: Table, options: ReadOptions) -> Table:
    """Next month's file may write "Income" as "INCOME"."""
    wanted = {key(name): name for name in options.types if name not in table.kinds}
    names = [name if name in options.types else wanted.pop(key(name), name) for name in table.kinds]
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
        labels, cost, _ = points.nearest(centroids)
        distances = points.distance(cost)
        far = distances > reach[labels]
        to_all = points.distance(points.take(np.flatnonzero(far)).costs(centroids))
        far[far] = (to_all > reach[:, None]).all(axis=0)
    where = encoded.included
    return spread(labels, where, -1), spread(distances, where, np.nan), spread(far, where, False)


def new_row_notices(
    rows: Rows, options: ReadOptions, recipe: Recipe, encoder: Encoder, encoded: Encoded, far: Mask
) -> Iterator[Notice]:
    if far.any():
        text = f"Far from every cluster: {count(int(far.sum()), 'row')}. Each gets the nearest."
        yield Notice("far", text)
    for notice in rows.source.notices:
        concerns_us = not notice.columns or any(map(options.type_of, notice.columns))
        if concerns_us and notice.topic != "renamed":
            yield notice
    yield from rows.notices
    yield from unit_notices(rows, encoder)
    yield from left_out_notices(rows, encoded, recipe)
    yield from unseen_notices(rows, encoder, "were not in the original table, so they")
    yield from blank_notices(rows, encoder, encoded, recipe)
