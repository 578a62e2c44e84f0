"""Country outlines, from Natural Earth's 1:50m countries (version 4.1.0, public domain).

The file has each border or coast once. `steps` is (2, points): longitude and latitude in hundredths
of a degree, each as the difference from the point before. `lengths` says where the lines end.
"""

from functools import cache
from pathlib import Path

import numpy as np

from kmeans_core.base.arrays import Floats, Ints

CREDIT = "Outlines: Natural Earth."

_MOST_POINTS = 25_000


@cache
def _lines() -> tuple[Floats, Ints]:
    """(2, points), and the line that each point is on."""
    with np.load(Path(__file__).parent / "data" / "country_outlines.npz") as saved:
        lengths = saved["lengths"]
        return saved["steps"].cumsum(axis=1) / 100, np.repeat(np.arange(len(lengths)), lengths)


def outlines_around(east: float, north: float, reach: float) -> Floats:
    """(2, points) in degrees, within `reach` of a place, with NaN between lines.

    Longitudes run on from `east`, past 180 if need be.
    """
    (x, y), line = _lines()
    x = (x - east + 180) % 360 - 180 + east
    near = (np.abs(x - east) <= reach) & (np.abs(y - north) <= reach)
    near = np.flatnonzero(near | np.roll(near, 1) | np.roll(near, -1))
    breaks = (np.diff(near) > 1) | (np.diff(line[near]) != 0) | (np.abs(np.diff(x[near])) > 180)
    starts, ends = np.r_[True, breaks][: len(near)], np.r_[breaks, True][: len(near)]
    kept = starts | ends | (near % (1 + len(near) // _MOST_POINTS) == 0)
    places = np.array([x, y])[:, near[kept]]
    return np.insert(places, np.flatnonzero(starts[kept]), np.nan, axis=1)
