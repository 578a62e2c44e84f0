"""`prepare`: a table and a recipe to the matrix that k-means works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NoReturn, Self

import numpy as np

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import MOST_LEARNED
from kmeans_core.base.memo import Memo
from kmeans_core.base.notices import Notice
from kmeans_core.base.progress import report
from kmeans_core.base.reserving import reserve
from kmeans_core.base.wording import listing
from kmeans_core.columns.feature import Feature, stretch
from kmeans_core.columns.labels import short_labels
from kmeans_core.columns.scalar import Scalar
from kmeans_core.columns.survey import Columns, as_chosen, default_columns, label_column, survey
from kmeans_core.features.encoder import Encoded, Encoder, Reader, learn
from kmeans_core.features.findings import findings
from kmeans_core.features.shares import Share, distance_shares
from kmeans_core.recipe import Recipe
from kmeans_core.shape.proposals import with_default_shape
from kmeans_core.shape.rows import Rows, select_rows
from kmeans_core.tables.table import Table, as_text


@dataclass(frozen=True, eq=False)
class Prepared:
    rows: Rows
    recipe: Recipe  # with the features, their kinds and their logs filled in
    encoder: Encoder
    encoded: Encoded
    labels: Mapping[str, str] = field(default_factory=dict)  # the user's own short labels

    @property
    def table(self) -> Table:
        return self.rows.table

    @cached_property
    def columns(self) -> Columns:
        return as_chosen(self.table, self.recipe)

    def label(self, column: str) -> str:
        """What people read for a column."""
        return self.labels.get(column) or short_labels(self.table).get(column, column)

    def title(self, feature: Feature) -> str:
        return "/".join(map(self.label, feature.columns))

    @property
    def label_column(self) -> str | None:
        return self.table.key or label_column(self.columns)

    @property
    def has_names(self) -> bool:
        """Whether the rows have names that a person would know, not mere IDs."""
        column = self.label_column
        if column and column == self.table.key and self.table.kinds[column] == "text":
            return not any(map(str.isdigit, "".join(self.table.frame[column].dropna()[:20])))
        return bool(
            column and self.columns[column].role == "names" and not self.columns[column].repeats
        )

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.encoder, self.table)

    @cached_property
    def memo(self) -> Memo:
        """For a few large things that follow from the features, whatever the clusters."""
        return Memo(12)

    @cached_property
    def set_aside(self) -> Mask:
        """The rows that are flagged by hand."""
        return self.rows.numbered(self.recipe.set_aside) & self.encoded.included

    @cached_property
    def clustered(self) -> Ints:
        """The rows of the table that get a cluster."""
        return np.flatnonzero(self.encoded.included)

    @cached_property
    def shaping(self) -> Ints:
        """The rows of the table that shape the clusters: included, and not flagged."""
        return np.flatnonzero(self.encoded.included & ~self.encoded.flagged)

    @cached_property
    def unflagged(self) -> Mask | slice:
        """Where those rows are among the clustered ones."""
        flagged = self.encoded.flagged[self.encoded.included]
        return ~flagged if flagged.any() else slice(None)

    @cached_property
    def X(self) -> Floats:
        """The matrix of those rows."""
        return self.encoded.X[self.unflagged]

    @cached_property
    def unmixed(self) -> Floats:
        """`X` before any learned scaling, so that each column is one feature's."""
        if not self.encoder.mixing:
            return self.X
        # Made afresh, since after undoing the mixing, equal values would differ in a last digit.
        plain = replace(self.encoder, mixing=None).encode(self.table, self.rows.passing)
        return plain.X[self.unflagged]

    @property
    def stretches(self) -> Floats:
        """What the weights multiply each number by."""
        return np.array([stretch(feature.column, self.recipe) for feature in self.encoder.numbers])

    @property
    def standardized(self) -> Floats:
        """The numbers that a scaling is learned from."""
        return self.unmixed[:, : len(self.encoder.numbers)] / self.stretches

    @property
    def extent(self) -> str:
        """344 rows, or 159 of 344 rows."""
        everything = self.rows.noun.counted(len(self.table))
        used = len(self.clustered)
        return everything if used == len(self.table) else f"{used:,} of {everything}"

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        return (*findings(self), *self.rows.notices)

    @cached_property
    def shares(self) -> list[Share]:
        return distance_shares(self)

    def of_rows(self, passing: Mask) -> Self:
        """The same features, for only some of the rows that get a cluster."""
        X = self.encoded.X[passing[self.encoded.included]]
        encoded = Encoded(X, passing, self.encoded.flagged & passing)
        return replace(self, rows=replace(self.rows, passing=passing), encoded=encoded)

    def setting_aside(self, numbers: tuple[int, ...]) -> Self:
        """The same features, with these rows of the file flagged too."""
        flagged = self.encoded.flagged | (self.rows.numbered(numbers) & self.encoded.included)
        if numbers and (self.encoded.included & ~flagged).sum() < 2:
            raise InputError("That would set aside nearly every row, and leave none to cluster.")
        recipe = replace(self.recipe, set_aside=numbers)
        return replace(self, recipe=recipe, encoded=replace(self.encoded, flagged=flagged))

    def outlying_rows(self, feature: Scalar) -> Ints:
        """The rows with an outlier in this feature, the farthest out first."""
        values, (low, high) = (
            self.reader.values(feature),
            feature.outlier_limits or (-np.inf, np.inf),
        )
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
    recipe = with_default_shape(source, recipe)
    rows = rows or select_rows(source, recipe)
    table = rows.table
    if not rows.passing.any():
        raise InputError("The filters leave no rows. Remove or widen one under Features.")
    if encoder is None:  # Next month's table may well lack a column that was only filtered on.
        needed = [rule.column for rule in recipe.filters]
        needed += [name for new in recipe.new_columns for name in new.columns]
        rows.lines.require([name for name in needed if name not in table.kinds])
    columns = as_chosen(table, recipe)
    if recipe.columns is None:
        for question in table.questions:
            if question.topic == "ask_decimal":  # Those columns would have been features.
                raise InputError(question.text)
        recipe = replace(recipe, columns=default_columns(columns) or _nothing_usable(table))
    if not recipe.columns:
        raise InputError("No feature is chosen. Choose at least one column under Features.")
    table.require(recipe.columns)
    table.require_settled(recipe.columns)
    aside = rows.numbered(recipe.set_aside)
    used = encoder or learn(table, rows.passing, aside, columns, recipe)
    prepared = Prepared(
        rows, _filled(recipe, used, columns), used, used.encode(table, rows.passing)
    ).setting_aside(recipe.set_aside)
    return _with_mixing(prepared) if recipe.scaling == "learned" and not encoder else prepared


def _with_mixing(prepared: Prepared) -> Prepared:
    from kmeans_core.engine.learned_scaling import learn_scaling

    recipe, weights = prepared.recipe, prepared.stretches
    if not 0 < len(weights) <= MOST_LEARNED:
        raise InputError(
            f"Learned scaling takes 1 to {MOST_LEARNED} features that are numbers or ordered "
            f"answers, and there are {len(weights):,}. Choose other features, or another scaling."
        )
    report(0, "Learning the scaling")
    reserve(4 * prepared.encoded.X.nbytes)  # The unmixed matrix stays, for describing clusters.
    found = learn_scaling(prepared.standardized, recipe.learned_k or recipe.k, recipe.seed)
    mixing = found.weighted(weights)
    encoder = replace(prepared.encoder, mixing=tuple(map(tuple, mixing.tolist())))
    encoded = replace(prepared.encoded, X=encoder.mixed(prepared.encoded.X))
    return Prepared(prepared.rows, replace(recipe, learned_k=max(found.k, 2)), encoder, encoded)


def prepare_vectors(table: Table, vectors: Floats, recipe: Recipe) -> Prepared:
    """Rows that are compared by something other than their columns. A row of NaN is left out."""
    included = ~np.isnan(vectors[:, 0])
    encoded = Encoded(vectors[included], included, np.zeros(len(table), bool))
    return Prepared(select_rows(table, recipe), recipe, Encoder((), 0), encoded)


def _filled(recipe: Recipe, encoder: Encoder, columns: Columns) -> Recipe:
    used = encoder.by_column
    return replace(
        recipe,
        log={f.column: bool(f.log_scale) for f in encoder.numbers if f.IS_LOGGABLE},
        weights={name: weight for name, weight in recipe.weights.items() if name in used},
        kinds={name: feature.name() for name, feature in used.items()},
        orders={name: order for name, order in recipe.orders.items() if name in used},
        categories={
            name: feature.IS_GROUPING
            for name, feature in used.items()
            if feature.type == "number"
            and (feature.IS_GROUPING or (columns[name].few_integers and feature.IS_ADDITIVE))
        },
    )


def _nothing_usable(table: Table) -> NoReturn:
    if len(table) == 1:
        raise InputError(
            "This table has only one row, so there is nothing to split. Add more rows."
        )
    if table.questions:
        raise InputError(table.questions[0].text)
    reasons = [f"“{name}” ({column.reason})" for name, column in survey(table).items()]
    raise InputError(
        f"This table has no column of amounts to cluster by: {listing(reasons, 3)}. Add a column "
        "of numbers, or check the header row and the separator."
    )
