"""`Model`: a finished clustering without its rows, to save and to apply to other tables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Self

import msgspec
import numpy as np
import pandas as pd

from kmeans_core.arrays import Floats, Ints, Mask
from kmeans_core.clustering import Clustering, spread
from kmeans_core.engine.points import as_points
from kmeans_core.explain.profile import by_cluster
from kmeans_core.export.delimited import to_csv
from kmeans_core.export.labelled import Labelled, labelled
from kmeans_core.features.encoder import Encoder
from kmeans_core.features.findings import (
    blank_notices,
    left_out_notices,
    unit_notices,
    unseen_notices,
)
from kmeans_core.features.rows import Rows, select_rows
from kmeans_core.lazy import cached_property
from kmeans_core.limits import MAX_K, MAX_VALUE
from kmeans_core.notices import InputError, Notice, count, numbered, quoted
from kmeans_core.recipe import Recipe
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.read import Data, as_table
from kmeans_core.tables.table import ReadOptions, Table

FORMAT = "kmeans-explorer-model"
VERSION = 1

_MOST_BYTES = 50_000_000
_REACH = 1.5  # times the distance within which 99% of a cluster's rows lie
_DAMAGED = "This model file is damaged, or is not from K-Means Explorer. Download the model again."


@dataclass(frozen=True)
class _Heading:
    format: str
    version: int


@dataclass(frozen=True, eq=False)
class Assignment:
    """New rows in a model's clusters. Arrays have an entry for each row of `rows.table`."""

    model: "Model"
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
        sizes = np.bincount(self.assigned[self.assigned >= 0], minlength=self.model.k)
        return np.asarray(sizes / max(sizes.sum(), 1))

    @property
    def labelled(self) -> Labelled:
        line = self.rows.per_line
        details = {"far": line(self.far, False), "distance": line(self.distances, np.nan)}
        return labelled(self.rows.source, line(self.assigned, -1), self.model.names, details)

    def to_csv(self) -> bytes:
        return to_csv(self.labelled)


def labels_series(rows: Rows, assigned: Ints) -> "pd.Series[int]":
    """From 1, with NA for a row left out, and an entry for each line of the source."""
    numbers = rows.per_line(assigned, -1).astype(np.int64) + 1
    values = pd.arrays.IntegerArray(numbers, numbers == 0)
    return pd.Series(values, index=rows.source.frame.index, name="cluster")


@dataclass(frozen=True)
class Model:
    """These fields, and those of the classes in them, are the saved format: see docs/model.md."""

    format: str
    version: int
    recipe: Recipe
    options: ReadOptions  # `types` lists each column that the model reads
    encoder: Encoder
    centroids: tuple[tuple[float, ...], ...]
    names: tuple[str, ...]
    sizes: tuple[int, ...]
    reach: tuple[float, ...]
    cluster_column: str
    table_digest: str

    @property
    def k(self) -> int:
        return len(self.centroids)

    @property
    def shares(self) -> Floats:
        return np.divide(self.sizes, sum(self.sizes))

    @property
    def titles(self) -> list[str]:
        return numbered(self.names)

    @cached_property
    def centroid_array(self) -> Floats:
        return np.array(self.centroids, dtype=np.float64)

    def predict(self, data: Data) -> "pd.Series[int]":
        """Each row's cluster, from 1, with NA for a row left out."""
        return self.assign(data).labels

    def assign(self, data: Data) -> Assignment:
        rows = self.rows_of(data)
        encoded = self.encoder.encode(rows.table, rows.passing)
        labels: Ints = np.empty(0, np.int32)
        distances, far = np.empty(0), np.empty(0, bool)
        if len(encoded.X):
            points = as_points(encoded.X, self.recipe.metric)
            labels, cost, _ = points.nearest(self.centroid_array)
            distances, reach = points.distance(cost), np.array(self.reach)
            far = distances > reach[labels]
            to_all = points.distance(points.take(np.flatnonzero(far)).costs(self.centroid_array))
            far[far] = (to_all > reach[:, None]).all(axis=0)
        notices = [
            *(n for n in rows.source.notices if n.topic != "renamed" and self._concerns(n)),
            *rows.notices,
            *unit_notices(rows, self.encoder),
            *left_out_notices(rows, encoded, self.recipe),
            *unseen_notices(rows, self.encoder, "were not in the original table, so they"),
            *blank_notices(rows, self.encoder, encoded, self.recipe),
        ]
        if far.any():
            text = f"Far from every cluster: {count(int(far.sum()), 'row')}. Each gets the nearest."
            notices.insert(0, Notice("far", text))
        where = encoded.included
        return Assignment(
            self,
            rows,
            spread(labels, where, -1),
            spread(distances, where, np.nan),
            spread(far, where, False),
            tuple(notices),
        )

    def describe_row(self, values: Mapping[str, object]) -> str:
        """A sentence on where one typed row belongs. Filters do not apply to it."""
        unfiltered = replace(self, recipe=replace(self.recipe, filters=()))
        result = unfiltered.assign(pd.DataFrame([values]))
        if not result.placed:
            return "Too many of these are blank to place the row. Fill in more of them."
        text = f"This row belongs to cluster {self.titles[result.assigned[0]]}."
        return text + " It is far from every cluster, so that is only the nearest." * bool(
            result.far[0]
        )

    def rows_of(self, data: Data) -> Rows:
        """The rows of any table, read and grouped as the original's were."""
        source = as_table(data, self.options)
        table = self._with_our_names(source)
        grouping, features = self.recipe.grouping, [f.column for f in self.encoder.features]
        if grouping and all(name in table.kinds for name in features):
            grouping = None  # It has one row per key already.
        needed = grouping.columns if grouping else features
        if missing := [name for name in needed if name not in table.kinds]:
            raise InputError(
                f"The model needs {count(len(missing), 'column')} that this table lacks: "
                f"{quoted(missing, 8)}. Add or rename {'it' if len(missing) == 1 else 'them'}."
            )
        table.require_settled(needed)
        for name in needed:
            if table.frame[name].isna().all() and any(
                name in n.columns for n in table.notices if n.topic == "strays"
            ):
                raise InputError(
                    f"“{name}” must hold {self.options.type_of(name) or 'number'}s, as it did in "
                    "the original table."
                )
        return replace(select_rows(table, self.recipe.filters, grouping), source=source)

    def was_made_from(self, table: Table) -> bool:
        """Whether this table holds the very values that the model was learned from."""
        try:
            rows = self.rows_of(table)
        except InputError:
            return False
        same_names = all(name in table.kinds for name in self.options.types)
        return same_names and _digest(rows, self.encoder) == self.table_digest

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self), indent=1).decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        data = (text.encode() if isinstance(text, str) else text).removeprefix(b"\xef\xbb\xbf")
        if len(data) > _MOST_BYTES:
            raise InputError(_DAMAGED)
        try:
            heading = msgspec.json.decode(data, type=_Heading)
            if heading.format == FORMAT and heading.version > VERSION:
                raise InputError(
                    f"This model is in format version {heading.version}, and this K-Means Explorer "
                    f"reads up to version {VERSION}. Update the app to open it."
                )
            model = msgspec.json.decode(data, type=cls)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(_DAMAGED) from error
        if not model._is_sound():
            raise InputError(_DAMAGED)
        return model

    def to_sql(self, table: str, dialect: str = "postgres") -> str:
        """One SELECT of all the table's columns, plus the cluster."""
        from kmeans_core.export.sql import to_sql

        recipe = self.recipe
        if recipe.grouping:  # The table must have one row per key, with the summaries as columns.
            summaries = {summary.name for summary in recipe.grouping.summaries}
            recipe = replace(
                recipe, filters=tuple(f for f in recipe.filters if f.column in summaries)
            )
        types = {
            rule.column: self.options.type_of(rule.column) or "number" for rule in recipe.filters
        }
        options = replace(self.options, types=types | self.encoder.kinds)
        return to_sql(
            table, dialect, self.encoder, self.centroid_array, recipe, options, self.cluster_column
        )

    def _concerns(self, notice: Notice) -> bool:
        return not notice.columns or any(map(self.options.type_of, notice.columns))

    def _with_our_names(self, table: Table) -> Table:
        """Next month's file may write "Income" as "INCOME"."""
        wanted = {key(name): name for name in self.options.types if name not in table.kinds}
        names = [
            name if name in self.options.types else wanted.pop(key(name), name)
            for name in table.kinds
        ]
        return replace(
            table, frame=table.frame.set_axis(names, axis=1), raw=table.raw.rename_columns(names)
        )

    def _is_sound(self) -> bool:
        encoder, grouping = self.encoder, self.recipe.grouping
        columns = [feature.column for feature in encoder.features]
        made = {summary.name for summary in grouping.summaries} if grouping else set()
        return (
            (self.format, self.version) == (FORMAT, VERSION)
            and 2 <= self.k == len(self.names) == len(self.sizes) == len(self.reach) <= MAX_K
            and all(len(centroid) == encoder.width > 0 for centroid in self.centroids)
            and bool((np.abs(self.centroid_array) < MAX_VALUE).all())
            and all(0 < size < 2**53 for size in self.sizes)
            and sorted(columns) == sorted(self.recipe.columns or ())
            and all(
                name in made or self.options.types.get(name) == kind
                for name, kind in encoder.kinds.items()
            )
            and (not grouping or {*columns} <= made | {grouping.key})
            and all(feature.is_sound for feature in encoder.features)
        )


def _digest(rows: Rows, encoder: Encoder) -> str:
    digest = sha256(rows.passing.tobytes())
    for feature in encoder.features:
        values = feature.read(rows.table).astype("<f8")
        digest.update(np.where(np.isnan(values), np.inf, values + 0.0).tobytes())
    return digest.hexdigest()


def model_of(clustering: Clustering, recipe: Recipe, names: tuple[str, ...]) -> Model:
    prepared = clustering.prepared
    source = prepared.rows.source
    read = [*(recipe.grouping.columns if recipe.grouping else recipe.columns or ())]
    read += [rule.column for rule in recipe.filters if rule.column in source.kinds]
    groups = by_cluster(clustering.distances[prepared.shaping], clustering.members, clustering.k)
    reach = _REACH * np.array([np.percentile(group, 99) for group in groups])
    # A tiny or tight cluster says little about how far its future rows may lie.
    reach = np.maximum(reach, max(float(np.median(reach)), clustering.separation.max() * 1e-6))
    return Model(
        FORMAT,
        VERSION,
        recipe,
        replace(source.options, types={name: source.kinds[name] for name in read}),
        prepared.encoder,
        tuple(map(tuple, clustering.centroids.tolist())),
        names,
        tuple(clustering.sizes.tolist()),
        tuple(reach.tolist()),
        unused("cluster", {key(name) for name in prepared.table.kinds}),
        _digest(prepared.rows, prepared.encoder),
    )
