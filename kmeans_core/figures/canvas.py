"""What the player and the map both send to their canvas in the browser."""

import base64
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmeans_core.base.arrays import Floats
from kmeans_core.explain.view import Axis
from kmeans_core.tables.units import YEAR

Box = tuple[float, float, float, float]  # left, right, bottom, top


@dataclass(frozen=True)
class Bundle:
    """All of a canvas's own code. `js` exports a function `mount` by default."""

    html: str
    css: str
    js: str


def packed(values: ArrayLike, dtype: str) -> str:
    """Little-endian bytes as text; a tenth of the size and parsing time of a JSON list."""
    return base64.b64encode(np.ascontiguousarray(values, dtype).tobytes()).decode()


@dataclass(frozen=True)
class Ruler:
    """How to mark an axis: value = unlog(place * spread + center)."""

    title: str
    feature: str | None = None
    center: float = 0.0
    spread: float = 1.0
    log_scale: float | None = None
    is_date: bool = False
    is_year: bool = False
    names: tuple[str, ...] = ()  # the values at 0, 1, 2…, in place of numbers
    degrees: str = ""  # "north" ends at the poles, and "east" goes round


def ruler_of(axis: Axis) -> Ruler:
    if (f := axis.feature) is None:
        return Ruler(axis.title, names=axis.names)
    is_date, is_year = f.type == "date", f.unit == YEAR
    return Ruler(
        axis.title, f.column, f.center, f.spread, f.log_scale, is_date, is_year, (), axis.degrees
    )


def box_around(places: Floats) -> Box:
    """For (points, 2), with a margin."""
    if not len(places):
        return -1.0, 1.0, -1.0, 1.0
    low, high = places.min(axis=0), places.max(axis=0)
    room = 0.62 if len(places) <= 30 else 0.54  # A few rows are drawn with their names.
    reach = room * np.where(high > low, high - low, (high - low).max() or 1)
    middle = (low + high) / 2
    (left, bottom), (right, top) = (middle - reach).tolist(), (middle + reach).tolist()
    return left, right, bottom, top
