"""`Model`: a finished clustering without its rows, to save and to apply to other tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import TYPE_CHECKING, Self

import msgspec
import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import MAX_K, MAX_VALUE
from kmeans_core.base.wording import listing, numbered, quoted
from kmeans_core.explain.clusters import distances_between
from kmeans_core.features.encoder import Encoder, Reader
from kmeans_core.features.prepared import Prepared
from kmeans_core.recipe import Recipe
from kmeans_core.saved.assignment import (
    Assignment,
    columns_read,
    days_added_up,
    new_row_notices,
    period_notices,
    place,
    rows_like,
)
from kmeans_core.saved.migrations import upgraded_model
from kmeans_core.shape.filters import filter_in_words
from kmeans_core.shape.new_columns import columns_of_summaries
from kmeans_core.shape.rows import Rows
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.read import Data, as_table
from kmeans_core.tables.table import ReadOptions, Table

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

FORMAT = "kmeans-explorer-model"
VERSION = 2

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
    digest_version: int  # the format version under which the table was read
    headers: Mapping[str, str] = field(default_factory=dict)  # as typed, where we tidied them
    days: float | None = None  # that the lines spanned, if they were added up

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

    @property
    def fresh_recipe(self) -> Recipe:
        """Its choices, less those that are about the original table's own rows."""
        return replace(self.recipe, centroids=None, set_aside=())

    @property
    def filters_in_words(self) -> str:
        rules = self.recipe.filters
        return listing(
            [filter_in_words(r, self.options.type_of(r.column) == "date") for r in rules]
        )

    def without_filters(self) -> Self:
        return replace(self, recipe=replace(self.recipe, filters=()))

    def read(self, data: Data) -> Table:
        """Any table, read as the original was."""
        return as_table(data, self.options)

    def assign(self, data: Data) -> Assignment:
        """As `predict`, with notices and a labelled file."""
        rows = rows_like(data, self.options, self.recipe, self.encoder)
        encoded = self.encoder.encode(rows.table, rows.passing)
        assigned, distances, far = place(
            encoded, self.recipe.metric, self.centroid_array, np.array(self.reach)
        )
        notices = new_row_notices(
            Prepared(rows, self.recipe, self.encoder, encoded), self.options, far
        )
        period = period_notices(self.days, days_added_up(rows, self.recipe))
        return Assignment(self.names, rows, assigned, distances, far, (*period, *notices))

    def describe_row(self, values: Mapping[str, object]) -> str:
        """A sentence on where one typed row belongs. Filters do not apply to it."""
        recipe = replace(self.recipe, filters=(), grouping=None, new_columns=())
        options = replace(self.options, types=self.encoder.types)
        unfiltered = replace(self, recipe=recipe, options=options)
        known = {name: value for name, value in values.items() if value not in (None, "")}
        result = unfiltered.assign(pd.DataFrame([known], columns=[*self.encoder.types]))
        if not result.placed:
            return "Too many of these are blank to place the row. Fill in more of them."
        text = f"This row belongs to cluster {self.titles[result.assigned[0]]}."
        if result.far[0]:
            text += " It is far from every cluster, so that is only the nearest."
        if blanks := [
            feature.column
            for feature in self.encoder.features
            if feature.is_blank(feature.read(result.rows.table))[0]
        ]:
            text += f" The usual value stands in for {quoted(blanks)}."
        return text

    def was_made_from(self, table: Table) -> bool:
        """Whether this is the table that the model was learned from."""
        try:
            rows = rows_like(table, self.options, self.recipe, self.encoder)
        except InputError:
            return False
        same_names = all(name in table.kinds for name in self.options.types)
        return same_names and (self.is_digest_of(rows) or self._was_read_otherwise(rows))

    def is_digest_of(self, rows: Rows) -> bool:
        return _digest(rows, self.encoder) == self.table_digest

    def _was_read_otherwise(self, rows: Rows) -> bool:
        """Since an earlier version, a row may be back or a total gone, which changes the digest.

        The size is then still about the same, and each saved median is still among the values.
        """
        if self.digest_version == VERSION:
            return False
        saved = sum(self.sizes)
        swallowed = any(notice.topic == "stray_quotes" for notice in rows.source.notices)
        included = Reader(self.encoder, rows.table).sort_rows(rows.passing)[0]
        near = swallowed or abs(included.sum() - saved) <= max(5, 0.2 * saved)
        if not near:
            return False
        numbers = self.encoder.numbers if self.recipe.blanks != "mean" else ()
        return all(_could_be_a_median(f.fill, f.read(rows.table)[included]) for f in numbers)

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
            model = msgspec.convert(upgraded_model(msgspec.json.decode(data)), cls)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(_DAMAGED) from error
        if not model._is_sound():
            raise InputError(_DAMAGED)
        return model

    def to_sql(self, table: str, dialect: str = "postgres", *, names: bool = False) -> str:
        """One SELECT of all the table's columns, plus the cluster, and if asked its name."""
        from kmeans_core.export.sql import to_sql

        recipe = self.recipe
        if recipe.grouping:  # The table must have one row per key, with the summaries as columns.
            summaries = {summary.name for summary in recipe.grouping.summaries}
            later = columns_of_summaries(recipe)
            summaries |= {new.name for new in later}
            filters = tuple(rule for rule in recipe.filters if rule.column in summaries)
            recipe = replace(recipe, filters=filters, new_columns=tuple(later))
        types = {
            rule.column: self.options.type_of(rule.column) or "number" for rule in recipe.filters
        }
        options = replace(self.options, types={**self.options.types, **types, **self.encoder.types})
        headers = {} if recipe.grouping else self.headers
        return to_sql(
            replace(self, recipe=recipe, options=options, headers=headers), table, dialect, names
        )

    def _is_sound(self) -> bool:
        encoder, grouping = self.encoder, self.recipe.grouping
        columns = [name for feature in encoder.features for name in feature.columns]
        made = {summary.name for summary in grouping.summaries} if grouping else set()
        made |= {new.name for new in self.recipe.new_columns}
        return (
            (self.format, self.version) == (FORMAT, VERSION)
            and 2 <= self.k == len(self.names) == len(self.sizes) == len(self.reach) <= MAX_K
            and all(len(centroid) == encoder.width > 0 for centroid in self.centroids)
            and bool((np.abs(self.centroid_array) < MAX_VALUE).all())
            and all(0 < size < 2**53 for size in self.sizes)
            and sorted(columns) == sorted(self.recipe.columns or ())
            and all(
                name in made or self.options.types.get(name) == kind
                for name, kind in encoder.types.items()
            )
            and (not grouping or {*columns} <= made | {grouping.key})
            and encoder.is_sound
        )


def _could_be_a_median(median: float, values: Floats) -> bool:
    """Whether it is one of the values, or halfway between two that are near neighbors."""
    ordered = np.sort(values[~np.isnan(values)])
    place = int(np.searchsorted(ordered, median))
    near = ordered[max(place - 3, 0) : place + 3]
    # Prices such as 49,- were read as negative.
    halves = np.add.outer(near, near) / 2
    return bool(np.isclose(halves, median, 1e-12, 0).any() or np.isin(-median, ordered))


def _digest(rows: Rows, encoder: Encoder) -> str:
    digest = sha256(rows.passing.tobytes())
    for feature in encoder.features:
        values = feature.read(rows.table).astype("<f8")
        digest.update(np.where(np.isnan(values), np.inf, values + 0.0).tobytes())
    return digest.hexdigest()


def model_of(result: "Analysis") -> Model:
    prepared, recipe, source = result.prepared, result.recipe, result.prepared.rows.source
    filtered = replace(recipe, columns=[rule.column for rule in recipe.filters], grouping=None)
    read = [
        name for each in (recipe, filtered) for name in columns_read(each) if name in source.kinds
    ]
    types = {name: source.kinds[name] for name in read}
    units = {name: source.unit(name) for name in read if types[name] == "number"}
    groups = result.members.split(result.distances[prepared.shaping])
    reach = _REACH * np.array([np.percentile(group, 99) for group in groups])
    # A tiny or tight cluster says little about how far its future rows may lie.
    apart = distances_between(result.study, result.centroids).max()
    reach = np.maximum(reach, max(float(np.median(reach)), apart * 1e-6))
    return Model(
        FORMAT,
        VERSION,
        recipe,
        replace(source.options, types=types, units=units),
        prepared.encoder,
        tuple(map(tuple, result.centroids.tolist())),
        result.names,
        tuple(result.sizes.tolist()),
        tuple(reach.tolist()),
        unused("cluster", {key(name) for name in prepared.table.kinds}),
        _digest(prepared.rows, prepared.encoder),
        VERSION,
        {name: own for name, own in source.typed_headers.items() if name in types},
        days_added_up(prepared.rows, recipe),
    )
