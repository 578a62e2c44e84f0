"""A column as it is described and drawn, whether or not it is a feature: numbers or choices.

Both have `codes`, which sort the rows into a few bins, so that any two sets of rows are compared
by counting.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.lazy import cached_property

if TYPE_CHECKING:
    from kmeans_core.columns.scalar import Scalar

_BINS = 64
_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Numbers:
    column: str
    values: Floats  # for each row of the table; NaN for a blank
    feature: "Scalar"  # knows the unit, and whether the values have a long tail
    is_ordered = True

    @property
    def measure(self) -> str:
        """A few large values would sway an average."""
        return "median" if self.feature.skewed or self.feature.log_scale else "average"

    @cached_property
    def sample(self) -> Floats:
        """Some values that are not blank, in rising order."""
        return sorted_sample(self.values)

    @cached_property
    def edges(self) -> Floats:
        """Bin i holds the values above edge i - 1, up to and with edge i."""
        if len(distinct := np.unique(self.sample)) <= _BINS:
            return distinct
        return np.unique(self.sample[np.linspace(0, len(self.sample) - 1, _BINS).astype(int)])

    @property
    def size(self) -> int:
        return len(self.edges) + 1

    @cached_property
    def codes(self) -> Ints:
        codes = np.searchsorted(self.edges, self.values).astype(np.int8)
        codes[np.isnan(self.values)] = -1
        return codes


@dataclass(frozen=True, eq=False)
class Choices:
    column: str
    codes: Ints  # for each row of the table: a place in `labels`, or -1 for a blank
    labels: tuple[str, ...]
    is_ordered: bool = False
    is_grouping: bool = False  # Its values are classes of rows, which clusters might match.
    featured: tuple[int, ...] = ()  # the codes whose share sums the column up: yes, or agree
    featured_label: str = ""
    opposite: tuple[int, ...] = ()  # those on the other side of the middle: disagree
    opposite_label: str = ""

    @property
    def size(self) -> int:
        return len(self.labels)

    def sides(self) -> dict[str, tuple[int, ...]]:
        """The shares that can be quoted, by name."""
        if self.featured:
            return {self.featured_label: self.featured}
        return {label: (code,) for code, label in enumerate(self.labels)}

    def all_sides(self) -> dict[str, tuple[int, ...]]:
        return self.sides() | ({self.opposite_label: self.opposite} if self.opposite else {})


Variable = Numbers | Choices


def sorted_sample(values: Floats) -> Floats:
    if len(values) > _SAMPLE:
        drawn = values[np.random.default_rng(0).integers(len(values), size=_SAMPLE)]
        values = drawn if np.isnan(drawn).mean() < 0.9 else values
    return np.sort(values[~np.isnan(values)])


def counts_of(variable: Variable, rows: Ints | slice) -> Ints:
    """How many of some rows fall into each bin."""
    return np.bincount(variable.codes[rows] + 1, minlength=variable.size + 1)[1:]


def mean_ranks(counts: Ints) -> Floats:
    """For ordered bins with these counts: where each lies among all rows, from 0 to 1."""
    return np.asarray((counts.cumsum() - counts / 2) / max(counts.sum(), 1))
