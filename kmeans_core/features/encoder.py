"""`Encoder`: the learned features, which turn the rows of any table into a matrix."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_cells
from kmeans_core.base.parallel import each
from kmeans_core.columns.survey import Column
from kmeans_core.features.category import BLANK, CategoryFeature, learn_category
from kmeans_core.features.number import NumberFeature, inspect_number, learn_number
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Kind, Table

Feature = NumberFeature | CategoryFeature


@dataclass(frozen=True, eq=False)
class Encoded:
    """`X` has a line for each row that gets a cluster."""

    X: Floats
    included: Mask  # for each row of the table
    flagged: Mask  # the same; these get their nearest cluster but shape nothing


@dataclass(frozen=True)
class Encoder:
    """The matrix has the numbers first, then a block of columns for each category."""

    numbers: tuple[NumberFeature, ...]
    categories: tuple[CategoryFeature, ...]
    most_blanks: int  # a row with more blank features is left out

    @property
    def features(self) -> tuple[Feature, ...]:
        return (*self.numbers, *self.categories)

    @property
    def width(self) -> int:
        return sum(feature.width for feature in self.features)

    @property
    def by_column(self) -> dict[str, Feature]:
        return {feature.column: feature for feature in self.features}

    @property
    def kinds(self) -> dict[str, Kind]:
        """The type that each feature's column must have."""
        return {feature.column: feature.kind for feature in self.features}

    def blocks(self) -> Iterator[tuple[Feature, slice]]:
        """Each feature with its columns of the matrix."""
        start = 0
        for feature in self.features:
            yield feature, slice(start, start + feature.width)
            start += feature.width

    def encode(self, table: Table, passing: Mask) -> Encoded:
        included, flagged = self.sort_rows(table, passing)
        rows: Mask | slice = slice(None) if included.all() else included
        check_cells(int(included.sum()) * self.width)
        X = np.empty((int(included.sum()), self.width))

        def fill(block: tuple[Feature, slice]) -> None:
            feature, columns = block
            X[:, columns] = feature.scaled(feature.read(table)[rows]).reshape(len(X), feature.width)

        each(fill, [*self.blocks()], len(table))
        return Encoded(X, included, flagged)

    def sort_rows(self, table: Table, passing: Mask) -> tuple[Mask, Mask]:
        """Which rows get a cluster, and which of those are flagged."""
        blanks, flagged = np.zeros(len(table), np.int32), np.zeros(len(table), bool)
        for number in self.numbers:
            values = number.read(table)
            blanks += np.isnan(values)
            if number.fences:
                flagged |= number.outside(values)
        for category in self.categories:
            blanks += category.read(table) == BLANK
        included = passing & (blanks <= self.most_blanks)
        return included, flagged & included


def learn(table: Table, passing: Mask, columns: Mapping[str, Column], recipe: Recipe) -> Encoder:
    """Learn the recipe's columns from the rows that pass the filters."""
    assert recipe.columns
    names = recipe.columns
    codes = [name for name in names if table.kinds[name] == "text" or columns[name].is_category]
    amounts = [name for name in names if name not in codes]
    most_blanks = len(names) - 1 if recipe.keep_sparse_rows else len(names) // 2
    draft = Encoder(
        tuple(each(lambda name: inspect_number(table, name, passing, recipe), amounts, len(table))),
        tuple(learn_category(table, name, passing, recipe) for name in codes),
        0 if recipe.blanks == "drop" else most_blanks,
    )
    included, flagged = draft.sort_rows(table, passing)
    shaping = included & ~flagged
    if not shaping.any():
        cause = "an outlier" if included.any() else "too many blank features"
        raise InputError(
            f"Every row has {cause}, so none is left to cluster. Choose fewer features, or "
            "change how blank cells and outliers are treated under Features."
        )
    numbers = each(
        lambda number: learn_number(number, number.read(table)[shaping], recipe),
        draft.numbers,
        len(table),
    )
    categories = draft.categories
    if (shaping != passing).any():
        categories = tuple(learn_category(table, name, shaping, recipe) for name in codes)
    return Encoder(tuple(numbers), categories, draft.most_blanks)
