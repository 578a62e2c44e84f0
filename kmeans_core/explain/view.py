"""A flat view of the matrix: chosen features, the compass, or principal components."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kmeans_core.base.arrays import Floats
from kmeans_core.base.wording import cut_at_a_word, percent, sentence_case
from kmeans_core.columns.scalar import Scalar
from kmeans_core.features.prepared import Prepared

_PCA_CELLS = 2_000_000
_MOST_ARROWS = 5
_NAMES_AN_AXIS = 0.7  # of the strongest correlation with it
_WORTH_AN_ARROW = 0.4


@dataclass(frozen=True)
class Axis:
    title: str
    feature: Scalar | None = None  # whose units it is marked in
    names: tuple[str, ...] = ()  # or the values at 0, 1, 2…
    degrees: Literal["", "north", "east"] = ""


@dataclass(frozen=True)
class Arrow:
    """A feature's correlation with each axis."""

    label: str
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class View:
    axes: tuple[Axis, ...]
    origin: Floats  # (matrix columns,)
    basis: Floats  # (matrix columns, 2)
    note: str  # empty if the view shows everything
    arrows: tuple[Arrow, ...] = ()

    @property
    def is_projection(self) -> bool:
        return bool(self.note)

    def project(self, X: Floats) -> Floats:
        return np.asarray((X - self.origin) @ self.basis)

    def unproject(self, places: Floats) -> Floats:
        """The way back, which is exact if the view shows everything."""
        return np.asarray(places @ np.linalg.pinv(self.basis))


def make_view(prepared: Prepared, columns: Sequence[str] | None = None) -> View:
    """With no columns named: the features themselves if they fit, or else principal components."""
    numbers, width = prepared.encoder.numbers, prepared.encoder.width
    if columns is None and not len(numbers) == width <= 2:
        return _compass_view(prepared) or components_view(prepared)
    place = {feature.column: i for i, feature in enumerate(numbers)}
    chosen = [place[name] for name in columns or place]
    basis = np.zeros((width, 2))
    basis[chosen, range(len(chosen))] = 1
    if prepared.encoder.mixing:
        basis = prepared.encoder.unmixed(np.eye(width)) @ basis
    titles = [Axis(numbers[i].axis_title(prepared.title(numbers[i])), numbers[i]) for i in chosen]
    features = len(prepared.encoder.features)
    note = (
        f"This is a projection: it shows {len(set(chosen))} of the {features} features, so rows "
        "that look close may not be."
    )
    blank = [Axis("")] * (2 - len(chosen))
    return View((*titles, *blank), np.zeros(width), basis, note if len(set(chosen)) < width else "")


def _compass_view(prepared: Prepared) -> View | None:
    """Places on the globe, seen from straight above their middle."""
    for feature, block in prepared.encoder.blocks():
        if feature.IS_PLACE:
            basis = np.zeros((prepared.encoder.width, 2))
            basis[block] = feature.compass
            note = "This is a projection: the globe, seen from above the middle of the places."
            return View(
                (Axis("West to east"), Axis("South to north")), 0 * basis[:, 0], basis, note
            )
    return None


def components_view(prepared: Prepared) -> View:
    """Principal components, each named for the features that go with it most."""
    view, shares = principal_view(prepared.X)
    step = 1 + prepared.X.size // _PCA_CELLS
    places, columns = view.project(prepared.X[::step]), prepared.unmixed[::step]
    places, columns = (
        (part := each - each.mean(axis=0)) / (np.linalg.norm(part, axis=0) + 1e-300)
        for each in (places, columns)
    )
    correlations, best = columns.T @ places * (shares > 1e-12), []
    for feature, block in prepared.encoder.blocks():
        names, own = feature.part_names(prepared.title(feature)), correlations[block]
        if names[part := int(np.hypot(*own.T).argmax())]:
            best.append(Arrow(cut_at_a_word(names[part], 28), *own[part].tolist()))
    across, up = ({a.label: getattr(a, letter) for a in best} for letter in "xy")
    first, second = _mostly(across), _mostly(up)
    if " and " in first and sorted(first.split()) == sorted(second.split()):
        up = {label: value for label, value in up.items() if label not in first}
    titles = [
        Axis(f"{_mostly(each)} ({percent(share)} of variance)")
        for each, share in zip((across, up), shares, strict=True)
    ]
    return replace(view, axes=tuple(titles), arrows=_spread_out(best))


def _mostly(correlations: dict[str, float]) -> str:
    """More income and age; more income, less age."""
    ranked = sorted(correlations.items(), key=lambda item: -abs(item[1]))[:2]
    if not ranked or abs(ranked[0][1]) < _WORTH_AN_ARROW:
        return "A mix of the features"
    (first, a), (second, b) = ranked[0], ranked[-1]
    text = f"{'more' if a > 0 else 'less'} {first}"
    if len(ranked) > 1 and abs(b) >= _NAMES_AN_AXIS * abs(a):
        text += f" and {second}" if a * b > 0 else f", {'more' if b > 0 else 'less'} {second}"
    return sentence_case(text)


def _spread_out(arrows: list[Arrow]) -> tuple[Arrow, ...]:
    """The longest few, of which no two point the same way."""
    kept: list[Arrow] = []
    for arrow in sorted(arrows, key=lambda each: -np.hypot(each.x, each.y)):
        direction = complex(arrow.x, arrow.y)
        is_new = all(abs(np.angle(direction / complex(a.x, a.y))) > 0.3 for a in kept)
        if is_new and abs(direction) >= _WORTH_AN_ARROW and len(kept) < _MOST_ARROWS:
            kept.append(arrow)
    return tuple(kept)


def principal_view(X: Floats) -> tuple[View, Floats]:
    """With the share of the variance on each axis."""
    sample = X[:: 1 + X.size // _PCA_CELLS]
    origin = sample.mean(axis=0)
    _, spread, directions = np.linalg.svd(sample - origin, full_matrices=False)
    shares, basis, shown = np.zeros(2), np.zeros((X.shape[1], 2)), min(2, len(spread))
    shares[:shown] = spread[:shown] ** 2 / ((spread**2).sum() or 1)
    basis[:, :shown] = directions[:shown].T
    basis *= np.sign(basis[np.abs(basis).argmax(axis=0), range(2)])  # the same on any machine
    note = (
        "This is a projection: the 2 directions in which rows differ most (principal "
        f"components), which show {percent(shares.sum())} of the variance."
    )
    return View((Axis(""), Axis("")), origin, basis, note), shares


def wheel_view(centroids: Floats, X: Floats) -> View:
    """A view that sends the centroids to the spokes of a wheel, similar ones side by side.

    Topics lie nearly at right angles to each other, so two principal components would show
    three of them and pile up the rest.
    """
    view, _ = principal_view(centroids if len(centroids) > 2 else X)
    if len(centroids) > 3:
        x, y = view.project(centroids).T
        angles = np.argsort(np.argsort(np.arctan2(y, x))) * 2 * np.pi / len(centroids)
        spokes = np.column_stack([np.cos(angles), np.sin(angles)])
        basis = np.linalg.lstsq(centroids - view.origin, spokes, rcond=0.1)[0]
        view = replace(view, basis=basis)
    return replace(view, note="The farther out a point lies, the more clearly it belongs there.")
