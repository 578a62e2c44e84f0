"""`KMeans`: the engine behind scikit-learn's estimator interface."""

from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import check_shape
from kmeans_core.base.progress import Progress, watched_by
from kmeans_core.engine.lloyd import StopRule, settle
from kmeans_core.engine.points import Metric, Points, as_centroids, as_matrix, as_points, as_weights
from kmeans_core.engine.search import best_fit
from kmeans_core.engine.starts import Start, make_start


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means that searches past local optima.

    After `fit` it has `labels_`, `cluster_centers_`, `inertia_`, `n_iter_` and `stop_reason_`.

    Args:
        n_clusters: k.
        init: "k-means++", "random" (rows), "positions" (anywhere among the rows), or centroids.
        search: False gives textbook Lloyd from `init`.
        metric: "euclidean", "manhattan" (centroids are medians) or "cosine".
        max_iter, tol: Stop rules for each run of Lloyd's algorithm, as in scikit-learn.
        random_state: The seed. The same seed gives the same result at any thread count.

    Example:
        >>> KMeans(2, random_state=0).fit([[0], [1], [10], [11]]).inertia_
        1.0
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Start | ArrayLike = "k-means++",
        search: bool = True,
        metric: Metric = "euclidean",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.search = search
        self.metric = metric
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress | None = None,
    ) -> Self:
        everything = self._points(X, reset=True)
        weights = as_weights(sample_weight, len(everything))
        points = everything if weights is None else everything.weighted(weights)
        points.check_k(self.n_clusters)
        stop = StopRule.checked(self.max_iter, self.tol)
        rng = self._generator()
        with watched_by(progress):
            start = self._start(points)
            if self.search:
                fit = best_fit(points, self.n_clusters, start, stop, rng)
            else:
                if isinstance(start, str):
                    start = make_start(points, self.n_clusters, start, rng)
                fit, _ = settle(points, start, stop).result()
        self.cluster_centers_ = fit.centroids
        # Rows of weight 0 shape nothing, but they get a label too.
        complete = len(points) == len(everything)
        self.labels_ = fit.labels if complete else everything.nearest(fit.centroids).labels
        self.inertia_ = fit.inertia
        self.n_iter_ = fit.iterations
        self.stop_reason_ = fit.stop_reason
        self._n_features_out = fit.k
        return self

    def predict(self, X: ArrayLike) -> Ints:
        """Each row's nearest centroid; a tie goes to the lowest number."""
        return self._points(X).nearest(self._centroids).labels

    def transform(self, X: ArrayLike) -> Floats:
        """Each row's distance to each centroid."""
        points = self._points(X)
        return points.distance(points.costs(self._centroids)).T

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Minus the inertia of these rows, so that higher is better."""
        points = self._points(X)
        if (weights := as_weights(sample_weight, len(points))) is not None:
            points = points.weighted(weights)
        return -points.total(points.nearest(self._centroids).cost)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @property
    def _centroids(self) -> Floats:
        return as_matrix(self.cluster_centers_, "The centroids")

    def _points(self, X: ArrayLike, reset: bool = False) -> Points:
        if not reset:
            check_is_fitted(self)
        # Blanks are looked for by `as_points`, in a pass that it makes anyway.
        rows = validate_data(self, X, reset=reset, accept_sparse=True, ensure_all_finite=False)
        if issparse(rows):
            check_shape(*rows.shape)
            rows = rows.toarray()
        return as_points(rows, self.metric)

    def _start(self, points: Points) -> Start | Floats:
        if isinstance(self.init, str):
            return cast(Start, self.init)
        start = as_centroids(self.init, points)
        if len(start) != self.n_clusters:
            raise InputError(f"k is {self.n_clusters}, but init holds {len(start)} centroids.")
        return start

    def _generator(self) -> np.random.Generator:
        if isinstance(self.random_state, np.random.RandomState):
            return np.random.default_rng(self.random_state.randint(2**31))
        return np.random.default_rng(self.random_state)
