"""`prepare`: a table and a recipe to the matrix that k-means works on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.notices import Notice
from kmeans_core.base.progress import report
from kmeans_core.base.wording import listing
from kmeans_core.columns.survey import (
    Column,
    default_columns,
    label_column,
    survey,
    with_overrides,
)
from kmeans_core.features.encoder import Encoded, Encoder, learn
from kmeans_core.features.findings import Share, distance_shares, findings
from kmeans_core.features.number import NumberFeature
from kmeans_core.recipe import Recipe
from kmeans_core.shape.rows import Rows, select_rows
from kmeans_core.tables.table import Table, as_text


@dataclass(frozen=True, eq=False)
class Prepared:
    rows: Rows
    columns: Mapping[str, Column]
    recipe: Recipe  # with the features and their logs filled in
    encoder: Encoder
    encoded: Encoded

    @property
    def table(self) -> Table:
        return self.rows.table

    @property
    def label_column(self) -> str | None:
        return self.table.key or label_column(self.columns)

    @cached_property
    def shaping(self) -> Ints:
        """The rows of the table that shape the clusters: included, and not flagged."""
        return np.flatnonzero(self.encoded.included & ~self.encoded.flagged)

    @cached_property
    def shaping_lines(self) -> Mask | slice:
        """Where those rows are among the included ones."""
        flagged = self.encoded.flagged[self.encoded.included]
        return ~flagged if flagged.any() else slice(None)

    @cached_property
    def X(self) -> Floats:
        """The matrix of those rows."""
        return self.encoded.X[self.shaping_lines]

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        return (*findings(self.rows, self.encoder, self.encoded, self.recipe), *self.rows.notices)

    @cached_property
    def shares(self) -> list[Share]:
        return distance_shares(self.rows, self.encoder, self.encoded, self.recipe)

    def outlying_rows(self, feature: NumberFeature) -> Ints:
        """The rows with an outlier in this feature, the farthest out first."""
        values, (low, high) = feature.read(self.table), feature.usual or (-np.inf, np.inf)
        beyond = np.maximum(low - values, values - high)
        rows = np.flatnonzero((beyond > 0) & self.encoded.included)
        return rows[np.argsort(-beyond[rows], kind="stable")]

    def row_names(self, rows: Ints) -> list[str]:
        """What to call some of the table's rows: their name or ID, or else their row number."""
        column = self.label_column
        names = (
            as_text(self.table.raw[column].take(rows)).to_pylist() if column else [None] * len(rows)
        )
        prefix = f"{column} " if column and self.table.kinds[column] == "number" else ""
        numbers = self.table.row_numbers[rows]
        return [
            prefix + name if name else f"Row {n}" for name, n in zip(names, numbers, strict=True)
        ]


def prepare(
    source: Table, recipe: Recipe, encoder: Encoder | None = None, rows: Rows | None = None
) -> Prepared:
    """With an `encoder`, nothing is learned. `rows` saves selecting them again."""
    report(0, "Preparing the features")
    rows = rows or select_rows(source, recipe.filters, recipe.grouping)
    table = rows.table
    if not rows.passing.any():
        raise InputError("The filters leave no rows. Remove or widen one under Features.")
    if encoder is None:  # Next month's table may well lack a column that was only filtered on.
        source.require([each.column for each in recipe.filters if each.column not in table.kinds])
    columns = with_overrides(survey(table), recipe.categories)
    if recipe.columns is None:
        for question in table.questions:
            if question.topic == "ask_decimal":  # Those columns would have been features.
                raise InputError(question.text)
        recipe = replace(
            recipe, columns=default_columns(columns) or _nothing_usable(table, columns)
        )
    if not recipe.columns:
        raise InputError("No feature is chosen. Choose at least one column under Features.")
    table.require(recipe.columns)
    table.require_settled(recipe.columns)
    encoder = encoder or learn(table, rows.passing, columns, recipe)
    codes = {feature.column for feature in encoder.categories if feature.is_code}
    recipe = replace(
        recipe,
        log={feature.column: bool(feature.log_scale) for feature in encoder.numbers},
        weights={name: w for name, w in recipe.weights.items() if name in (recipe.columns or ())},
        categories={
            n: n in codes for n in recipe.columns or () if n in codes or columns[n].few_integers
        },
    )
    return Prepared(rows, columns, recipe, encoder, encoder.encode(table, rows.passing))


def _nothing_usable(table: Table, columns: Mapping[str, Column]) -> NoReturn:
    if len(table) == 1:
        raise InputError(
            "This table has only one row, so there is nothing to split. Add more rows."
        )
    if table.questions:
        raise InputError(table.questions[0].text)
    reasons = [f"“{name}” ({column.reason})" for name, column in columns.items()]
    raise InputError(
        f"This table has no column of amounts to cluster by: {listing(reasons, 3)}. Add a column "
        "of numbers, or check the header row and the separator."
    )
