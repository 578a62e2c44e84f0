"""`Encoder`: the learned features, which turn the rows of any table into a matrix."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import check_cells
from kmeans_core.base.parallel import parallel_map
from kmeans_core.base.reserving import reserve
from kmeans_core.columns.amount import Amount
from kmeans_core.columns.feature import Feature
from kmeans_core.columns.kinds import AnyFeature
from kmeans_core.columns.sample import Column
from kmeans_core.columns.scalar import Relative, Scalar
from kmeans_core.columns.survey import Columns, kind_of
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Kind, Table

_MATRIX_COPIES = 2  # itself, and one without flagged rows, or of unit length


@dataclass(frozen=True, eq=False)
class Encoded:
    """`X` has a feature row for each row of the table that gets a cluster."""

    X: Floats
    included: Mask  # for each row of the table
    flagged: Mask  # the same; these get their nearest cluster but shape nothing


@dataclass(frozen=True)
class Encoder:
    """The matrix has the features of one column first, then a block for each of the others."""

    features: tuple[AnyFeature, ...]
    most_blanks: int  # a row with more blank features is left out
    mixing: tuple[tuple[float, ...], ...] | None = None  # learned scaling: of the scaled numbers

    def mixed(self, X: Floats, *, transposed: bool = False) -> Floats:
        """Rows in which each column is one scaled feature, as k-means sees them."""
        return _times(X, self._map.T if transposed else self._map) if self.mixing else X

    def unmixed(self, X: Floats) -> Floats:
        """The way back, for centroids or a few rows."""
        return _times(X, self._inverse) if self.mixing else X

    @cached_property
    def _map(self) -> Floats:
        return np.array(self.mixing)

    @cached_property
    def _inverse(self) -> Floats:
        return np.asarray(np.linalg.inv(self._map), np.float64)

    @property
    def is_sound(self) -> bool:
        if self.mixing:
            if {len(self.mixing), *map(len, self.mixing)} != {len(self.numbers)}:
                return False
            if not (np.abs(self._map).max() < 1e9 and np.linalg.cond(self._map) < 1e14):
                return False
        in_order = self.features[: len(self.numbers)] == self.numbers
        return in_order and all(feature.is_sound for feature in self.features)

    @cached_property
    def numbers(self) -> tuple[Scalar, ...]:
        """The features that are one column of the matrix each, and so can be an axis."""
        return tuple(feature for feature in self.features if isinstance(feature, Scalar))

    @property
    def has_blocks(self) -> bool:
        return len(self.numbers) < len(self.features)

    @property
    def width(self) -> int:
        return sum(feature.width for feature in self.features)

    @cached_property
    def by_column(self) -> dict[str, Feature]:
        return {name: feature for feature in self.features for name in feature.columns}

    @cached_property
    def number_by_column(self) -> dict[str, Scalar]:
        return {feature.column: feature for feature in self.numbers}

    @cached_property
    def relative(self) -> dict[str, Scalar]:
        """The features that are compared by pattern."""
        return {feature.column: feature for feature in self.numbers if feature.relative}

    @property
    def types(self) -> dict[str, Kind]:
        """The type that each feature's column must have."""
        return {name: feature.type for name, feature in self.by_column.items()}

    def blocks(self) -> Iterator[tuple[Feature, slice]]:
        """Each feature with its columns of the matrix."""
        start = 0
        for feature in self.features:
            yield feature, slice(start, start + feature.width)
            start += feature.width

    def encode(self, table: Table, passing: Mask) -> Encoded:
        reader = Reader(self, table)
        included, flagged = reader.sort_rows(passing)
        rows: Mask | slice = slice(None) if included.all() else included
        check_cells(cells := int(included.sum()) * self.width)
        reserve(8 * _MATRIX_COPIES * cells)
        X = np.empty((int(included.sum()), self.width))

        def fill(block: tuple[Feature, slice]) -> None:
            feature, columns = block
            X[:, columns] = feature.scaled(reader.values(feature)[rows]).reshape(-1, feature.width)

        parallel_map(fill, [*self.blocks()], len(table))
        return Encoded(self.mixed(X), included, flagged)


def _times(X: Floats, square: Floats) -> Floats:
    """X with its first columns multiplied by a matrix."""
    out = X.astype(np.float64)
    out[..., : len(square)] = X[..., : len(square)] @ square
    return out


@dataclass(frozen=True, eq=False)
class Reader:
    """One table's values as they are clustered: by pattern, with each row's own level taken out."""

    encoder: Encoder
    table: Table

    @cached_property
    def level(self) -> Floats:
        """Each row's mean over the features that are compared by pattern, blanks skipped."""
        sums, counts = np.zeros(len(self.table)), np.zeros(len(self.table))
        for feature in self.encoder.relative.values():
            values = feature.read(self.table)
            sums += np.nan_to_num(values)
            counts += ~np.isnan(values)
        return sums / np.maximum(counts, 1)

    def values(self, feature: Feature) -> Floats:
        values, relative = feature.read(self.table), self.encoder.relative
        if feature.column not in relative:
            return values
        if relative[feature.column].relative == "gap":
            return values - self.level
        # A row of zeros has no shape, so it counts as flat.
        ratio = np.divide(values, self.level, out=0 * values + 1, where=self.level != 0)
        return np.asarray(ratio / len(relative))

    def sort_rows(self, passing: Mask) -> tuple[Mask, Mask]:
        """Which rows get a cluster, and which of those are flagged."""
        blanks, flagged = np.zeros(len(passing), np.int32), np.zeros(len(passing), bool)
        for feature in self.encoder.features:
            blanks += feature.is_blank(feature.read(self.table))
        for number in self.encoder.numbers:
            if number.fences:
                flagged |= number.outside(self.values(number))
        included = passing & (blanks <= self.encoder.most_blanks)
        return included, flagged & included


def learn(table: Table, passing: Mask, aside: Mask, columns: Columns, recipe: Recipe) -> Encoder:
    """Learn the recipe's columns from the rows that pass the filters."""
    size, chosen = len(table), _one_for_each_feature([columns[n] for n in recipe.columns or ()])
    features = parallel_map(
        lambda about: kind_of(about).inspect(table, about, passing, recipe), chosen, size
    )
    most_blanks = len(chosen) - 1 if recipe.keep_sparse_rows else len(chosen) // 2
    draft = Encoder(tuple(features), 0 if recipe.blanks == "drop" else most_blanks)
    blocks = tuple(f for f in features if f.column not in draft.number_by_column)
    numbers = _by_pattern(draft.numbers, table) if recipe.compare == "pattern" else draft.numbers

    reader = Reader(replace(draft, features=numbers), table)
    judged = parallel_map(lambda f: f.with_tails(reader.values(f)[passing], recipe), numbers, size)
    reader = Reader(draft := replace(draft, features=(*judged, *blocks)), table)
    included, flagged = reader.sort_rows(passing)
    if not (shaping := included & ~flagged).any():
        cause = "an outlier" if included.any() else "too many blank features"
        raise InputError(
            f"Every row has {cause}, so none is left to cluster. Choose fewer features, or "
            "change how blank cells and outliers are treated under Features."
        )
    if (shaping & ~aside).any():  # Otherwise `Prepared.setting_aside` will refuse.
        shaping &= ~aside
    rows: Mask | slice = slice(None) if shaping.all() else shaping
    learned = parallel_map(
        lambda f: f.learned(reader.values(f)[rows], recipe), draft.features, size
    )
    return replace(draft, features=tuple(learned))


def _one_for_each_feature(chosen: list[Column]) -> list[Column]:
    """Latitude and longitude make one feature; either one alone is an amount."""
    found = []
    for about in chosen:
        sources = kind_of(about).sources(about, chosen)
        if not sources:
            found.append(replace(about, kind=Amount.name()))
        elif about.name == sources[0]:
            found.append(replace(about, battery=sources) if len(sources) > 1 else about)
    return found


def comparable(numbers: tuple[Scalar, ...]) -> list[Scalar]:
    """The features that a pattern is taken over: the ratings, or the amounts in one unit."""
    families: defaultdict[tuple[Relative, str], list[Scalar]] = defaultdict(list, {("gap", ""): []})
    for feature in numbers:
        if way := feature.level:
            families[way, feature.unit].append(feature)
    return max(families.values(), key=len)


def _by_pattern(numbers: tuple[Scalar, ...], table: Table) -> tuple[Scalar, ...]:
    family = comparable(numbers)
    if len(family) < 2:
        raise InputError(
            "A pattern needs at least two ratings, or two amounts in one unit, among the features. "
            "Choose more, or compare by level."
        )
    # Changes that go below zero have no total to share out.
    signed = np.mean([(feature.read(table) < 0).mean() for feature in family]) > 0.05
    way: Relative = "gap" if signed else family[0].LEVEL
    names = {feature.column for feature in family}
    return tuple(
        msgspec.structs.replace(f, relative=way) if f.column in names else f for f in numbers
    )
