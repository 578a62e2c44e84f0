"""Where the centroids start."""

from collections.abc import Iterator
from math import log
from typing import Literal, get_args

import numpy as np
from numpy.random import Generator

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.progress import pulse
from kmeans_core.base.wording import listing
from kmeans_core.engine.points import Points

Start = Literal["k-means++", "random", "positions"]


def draw(odds: Floats, size: int, rng: Generator) -> Ints:
    """Row numbers, each drawn with a chance in proportion to its odds."""
    running = odds.cumsum()
    rows: Ints = running.searchsorted(rng.random(size) * running[-1], "right")
    return np.minimum(rows, len(odds) - 1)


def plus_plus_picks(
    points: Points, rng: Generator, trials: int, cost: Floats | None = None
) -> Iterator[tuple[int, Floats]]:
    """Yield k-means++ picks without end: the row, and the odds that it was drawn by.

    A row's odds are its cost at the nearest centroid so far (`cost`, if there are some already).
    One trial is the textbook method; with more, the draw that lowers the inertia most is kept.
    """
    while True:
        odds = points.weights if cost is None else points.weights * cost
        rows = draw(odds, 1 if cost is None else trials, rng)
        table = points.costs(points.X[rows])
        if cost is not None:
            np.minimum(table, cost, out=table)
        best = np.einsum("tr,r->t", table, points.weights).argmin()
        cost = table[best]
        yield int(rows[best]), odds
        pulse()


def plus_plus(
    points: Points, k: int, rng: Generator, cost: Floats | None = None, trials: int | None = None
) -> Floats:
    """k centroids by k-means++, which is greedy unless `trials` is 1."""
    picks = plus_plus_picks(points, rng, trials or 3 + int(log(k)), cost)
    return points.X[[next(picks)[0] for _ in range(k)]]


def random_rows(points: Points, k: int, rng: Generator) -> Floats:
    """k rows that differ from each other."""
    odds, rows = points.weights.copy(), []
    for _ in range(k):
        rows.append(draw(odds, 1, rng)[0])
        odds[points.costs(points.X[rows[-1:]])[0] == 0] = 0
    return points.X[rows]


def random_positions(points: Points, k: int, rng: Generator) -> Floats:
    """k places anywhere in the box that holds the rows."""
    low, high = points.X.min(axis=0), points.X.max(axis=0)
    return points.placed(rng.uniform(low, high, (k, len(low))))


def make_start(points: Points, k: int, start: Start, rng: Generator) -> Floats:
    if start not in get_args(Start):
        names = listing([*map(repr, get_args(Start)), "an array of centroids"], last="or")
        raise InputError(f"The start must be {names}.")
    method = {"k-means++": plus_plus, "random": random_rows, "positions": random_positions}
    return method[start](points, k, rng)
