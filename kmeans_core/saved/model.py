"""`Model`: a finished clustering without its rows, to save and to apply to other tables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Self

import msgspec
import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import MAX_K, MAX_VALUE
from kmeans_core.base.wording import numbered
from kmeans_core.clustering import Clustering
from kmeans_core.explain.profile import by_cluster
from kmeans_core.features.encoder import Encoder
from kmeans_core.recipe import Recipe
from kmeans_core.saved.assignment import Assignment, new_row_notices, place, rows_like
from kmeans_core.shape.rows import Rows
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.read import Data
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
        rows = rows_like(data, self.options, self.recipe, self.encoder)
        encoded = self.encoder.encode(rows.table, rows.passing)
        assigned, distances, far = place(
            encoded, self.recipe.metric, self.centroid_array, np.array(self.reach)
        )
        notices = new_row_notices(rows, self.options, self.recipe, self.encoder, encoded, far)
        return Assignment(self.names, rows, assigned, distances, far, tuple(notices))

    def describe_row(self, values: Mapping[str, object]) -> str:
        """A sentence on where one typed row belongs. Filters do not apply to it."""
        unfiltered = replace(self, recipe=replace(self.recipe, filters=()))
        result = unfiltered.assign(pd.DataFrame([values]))
        if not result.placed:
            return "Too many of these are blank to place the row. Fill in more of them."
        text = f"This row belongs to cluster {self.titles[result.assigned[0]]}."
        if result.far[0]:
            text += " It is far from every cluster, so that is only the nearest."
        return text

    def was_made_from(self, table: Table) -> bool:
        """Whether this table holds the very values that the model was learned from."""
        try:
            rows = rows_like(table, self.options, self.recipe, self.encoder)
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
