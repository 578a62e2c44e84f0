"""`Points`: checked rows, their weights, and the distance that they are measured by."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.limits import MAX_K, MAX_VALUE
from kmeans_core.base.wording import listing
from kmeans_core.engine import centers, kernels
from kmeans_core.engine.running import share

Metric = Literal["euclidean", "manhattan", "cosine"]

_Cost = TypeVar("_Cost", float, Floats)

_CHUNK_CELLS = 40_000
_MOST_CHUNKS = 16


class Nearest(NamedTuple):
    """For each row: its nearest centroid, and its cost there."""

    labels: Ints
    cost: Floats


@dataclass(frozen=True, eq=False)
class Points:
    """Rows ready for the kernels. Make them with `as_points`.

    For cosine, rows and centroids have length 1 and the kernels measure squared distance,
    which is then exactly twice the cosine distance.
    """

    X: Floats
    weights: Floats  # all positive
    metric: Metric = "euclidean"

    def __len__(self) -> int:
        return len(self.X)

    @property
    def manhattan(self) -> bool:
        return self.metric == "manhattan"

    @cached_property
    def chunks(self) -> int:
        """Sums are kept per chunk, and chunks depend on the data alone, never on threads."""
        wanted = min(max(self.X.size // _CHUNK_CELLS, 1), len(self), _MOST_CHUNKS)
        return 1 << (wanted.bit_length() - 1)

    @cached_property
    def variance(self) -> float:
        """The columns' mean variance: the yardstick for "centroids stopped moving"."""
        sums = np.zeros((self.chunks, 2, self.X.shape[1]))
        share(lambda a, b: centers.moments(self.X, sums, a, b), self.chunks, 4 * self.X.size)
        with np.errstate(all="ignore"):
            mean, mean_square = sums.sum(axis=0) / len(self)
            return float(np.mean(mean_square - mean**2))

    @cached_property
    def column_order(self) -> Ints:
        """Each column's sorting, so that medians take one pass and no sort."""
        return np.array([np.argsort(column) for column in self.X.T], dtype=np.int32)

    def take(self, rows: Ints, weights: Floats | None = None) -> "Points":
        chosen = self.weights[rows] if weights is None else weights
        return replace(self, X=self.X[rows], weights=chosen)

    def weighted(self, weights: Floats) -> "Points":
        """These rows with new weights, less those that weigh nothing."""
        if weights.all():
            return replace(self, weights=weights)
        return self.take(np.flatnonzero(weights), weights[weights > 0])

    def placed(self, centroids: Floats) -> Floats:
        """Centroids in the form that this distance needs."""
        return unit_rows(centroids) if self.metric == "cosine" else centroids

    def as_cost(self, measured: _Cost) -> _Cost:
        """What the kernels measure, as a part of the inertia."""
        return measured / 2 if self.metric == "cosine" else measured

    def nearest(self, centroids: Floats) -> Nearest:
        n = len(self)
        out = np.empty(n, np.int32), np.empty(n)
        share(
            lambda a, b: kernels.find_nearest(self.X, centroids, self.manhattan, out, a, b),
            n,
            self.work(n, len(centroids)),
        )
        return Nearest(out[0], self.as_cost(out[1]))

    def costs(self, targets: Floats) -> Floats:
        """(targets, rows): what each row would add to the inertia at each target."""
        table = np.empty((len(targets), len(self)))
        share(
            lambda a, b: kernels.cost_table(self.X, targets, self.manhattan, table, a, b),
            len(self),
            self.work(len(self), len(targets)),
        )
        return self.as_cost(table)

    def terms(self, row: Floats, centroids: Floats) -> Floats:
        """(k, columns): what each column adds to one row's cost at each centroid."""
        gaps = np.abs(row - centroids)
        return gaps if self.manhattan else self.as_cost(gaps**2)

    def distance(self, cost: Floats) -> Floats:
        """Costs as distances. Only the Euclidean cost is a square."""
        return np.sqrt(cost) if self.metric == "euclidean" else cost

    def total(self, cost: Floats) -> float:
        # Not `@`: the rounding of BLAS depends on its thread count.
        return float(np.einsum("i,i", self.weights, cost))

    def work(self, rows: int, k: int) -> int:
        """Roughly the multiplications that measuring `rows` against k centroids is worth."""
        return rows * (k + 12) * (len(self.X.T) + 3)

    def distinct(self, most: int) -> int:
        """How many rows differ from each other, counting no further than `most`."""
        return kernels.count_distinct(self.X, most, 1e-24 if self.metric == "cosine" else 0.0)

    def check_k(self, k: int) -> None:
        if isinstance(k, bool) or not isinstance(k, int | np.integer) or not 1 <= k <= MAX_K:
            raise InputError(f"k must be a whole number from 1 to {MAX_K}, not {k}.")
        distinct = self.distinct(int(k))
        if len(self) == 1 < k:
            raise InputError("There is only one row (one sample), so there is nothing to split.")
        if distinct == 1 < k:
            raise InputError("All rows are alike in these features, so there is nothing to split.")
        if distinct < k:
            raise InputError(
                f"Only {distinct} rows differ from each other, so k can be {distinct} at most."
            )


def unit_rows(X: Floats) -> Floats:
    """Rows scaled to length 1. A row of zeros has no direction and stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", X, X))[:, None]
    return np.asarray(X / np.where(lengths > 0, lengths, 1.0))


def as_matrix(values: ArrayLike, what: str) -> Floats:
    """A (rows, columns) array in the one layout that the kernels are compiled for."""
    try:
        matrix = np.require(values, np.float64, ["C", "W", "A", "E"])
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be rows of numbers, all of one length.") from error
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"{what} must have at least one row and one column.")
    return matrix


def as_points(X: ArrayLike, metric: Metric = "euclidean") -> Points:
    """Check the input once, so that nothing further in has to."""
    if metric not in get_args(Metric):
        raise InputError(f"The distance must be {listing(get_args(Metric), last='or')}.")
    matrix = as_matrix(X, "The data")
    points = Points(matrix, np.ones(len(matrix)), metric)
    if not (points.variance < MAX_VALUE**2 and np.abs(matrix[0]).max() < MAX_VALUE):
        raise InputError(
            f"The data holds blanks (NaN), infinities or numbers beyond {MAX_VALUE:g}. "
            "Fill them in or leave those rows out."
        )
    return replace(points, X=unit_rows(matrix)) if metric == "cosine" else points


def as_centroids(values: ArrayLike, points: Points) -> Floats:
    centroids = as_matrix(values, "The starting centroids").copy()
    if centroids.shape[1] != points.X.shape[1]:
        raise InputError(
            f"Each starting centroid needs {points.X.shape[1]} values, one for each feature, "
            f"but has {centroids.shape[1]}."
        )
    if not (np.abs(centroids) < MAX_VALUE).all():
        raise InputError("A starting centroid has a blank or infinite value. Fill it in.")
    return points.placed(centroids)


def as_weights(values: ArrayLike | None, rows: int) -> Floats | None:
    if values is None:
        return None
    weights = np.array(values, dtype=np.float64)
    if weights.shape != (rows,):
        raise InputError(f"Give one weight for each of the {rows:,} rows.")
    if not ((weights >= 0) & (weights < MAX_VALUE)).all() or not weights.any():
        raise InputError("Row weights must not be negative or blank, nor all zero.")
    return weights
