"""A flat (or 3-D) view of the matrix: chosen features, or principal components."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.wording import percent
from kmeans_core.columns.scalar import Scalar
from kmeans_core.features.prepared import Prepared

_PCA_CELLS = 2_000_000


@dataclass(frozen=True)
class Axis:
    title: str
    feature: Scalar | None = None  # whose units it is marked in


@dataclass(frozen=True, eq=False)
class View:
    axes: tuple[Axis, ...]
    origin: Floats  # (matrix columns,)
    basis: Floats  # (matrix columns, axes)
    note: str  # empty if the view shows everything

    @property
    def is_projection(self) -> bool:
        return bool(self.note)

    def project(self, X: Floats) -> Floats:
        return np.asarray((X - self.origin) @ self.basis)

    def unproject(self, places: Floats) -> Floats:
        """The way back, which is exact if the view shows everything."""
        return np.asarray(places @ np.linalg.pinv(self.basis))


def make_view(prepared: Prepared, columns: Sequence[str] | None = None, axes: int = 2) -> View:
    """With no columns named: the features themselves if they fit, or else principal components."""
    numbers, width = prepared.encoder.numbers, prepared.encoder.width
    if columns is None and not len(numbers) == width <= axes:
        return principal_view(prepared.X, axes)
    place = {feature.column: i for i, feature in enumerate(numbers)}
    chosen = [place[name] for name in columns or place]
    basis = np.zeros((width, axes))
    basis[chosen, range(len(chosen))] = 1
    if prepared.encoder.mixing:
        basis = prepared.encoder.unmixed(np.eye(width)) @ basis
    titles = [Axis(numbers[i].axis_title(prepared.title(numbers[i])), numbers[i]) for i in chosen]
    features = len(prepared.encoder.features)
    note = (
        f"This is a projection: it shows {len(set(chosen))} of the {features} features, so rows "
        "that look close may not be."
    )
    blank = [Axis("")] * (axes - len(chosen))
    return View((*titles, *blank), np.zeros(width), basis, note if len(set(chosen)) < width else "")


def principal_view(X: Floats, axes: int) -> View:
    sample = X[:: 1 + X.size // _PCA_CELLS]
    origin = sample.mean(axis=0)
    _, spread, directions = np.linalg.svd(sample - origin, full_matrices=False)
    shares, basis = np.zeros(axes), np.zeros((X.shape[1], axes))
    shown = min(axes, len(spread))
    shares[:shown] = spread[:shown] ** 2 / ((spread**2).sum() or 1)
    basis[:, :shown] = directions[:shown].T
    basis *= np.sign(basis[np.abs(basis).argmax(axis=0), range(axes)])  # the same on any machine
    titles = [Axis(f"Component {i} ({percent(s)} of variance)") for i, s in enumerate(shares, 1)]
    note = (
        f"This is a projection: the {axes} directions in which rows differ most (principal "
        f"components), which show {percent(shares.sum())} of the variance."
    )
    return View(tuple(titles), origin, basis, note)


def wheel_view(centroids: Floats, X: Floats) -> View:
    """A view that sends the centroids to the spokes of a wheel, similar ones side by side.

    Topics lie nearly at right angles to each other, so two principal components would show
    three of them and pile up the rest.
    """
    view = principal_view(centroids if len(centroids) > 2 else X, 2)
    if len(centroids) > 3:
        x, y = view.project(centroids).T
        angles = np.argsort(np.argsort(np.arctan2(y, x))) * 2 * np.pi / len(centroids)
        spokes = np.column_stack([np.cos(angles), np.sin(angles)])
        basis = np.linalg.lstsq(centroids - view.origin, spokes, rcond=0.1)[0]
        view = replace(view, basis=basis)
    note = "The farther out a row lies, the more clearly it belongs to its cluster."
    return replace(view, axes=(Axis(""), Axis("")), note=note)
