"""Generated points in two columns, roughly within 0..10, with the group that each came from."""

from typing import Literal

import numpy as np
from numpy.random import Generator

from kmeans_core.base.arrays import Floats, Ints

Shape = Literal[
    "blobs", "uneven", "stretched", "overlapping", "rings", "moons", "uniform", "outliers"
]

SHAPES: dict[Shape, str] = {
    "blobs": "Blobs",
    "uneven": "Uneven sizes",
    "stretched": "Stretched",
    "overlapping": "Overlapping",
    "rings": "Rings",
    "moons": "Moons",
    "uniform": "Uniform",
    "outliers": "With outliers",
}
FIXED_GROUPS = ("moons", "uniform")


def _centers(groups: int, rng: Generator) -> Floats:
    """Random places, kept apart: each is the best of a few tries."""
    centers = rng.uniform(1, 9, (1, 2))
    while len(centers) < groups:
        tries = rng.uniform(1, 9, (25, 2))
        room = np.linalg.norm(tries[:, None] - centers, axis=2).min(axis=1)
        centers = np.vstack([centers, tries[room.argmax()]])
    return centers


def generate(shape: Shape, rows: int, groups: int, spread: float, seed: int) -> tuple[Floats, Ints]:
    """Values have two decimals, so that the arithmetic can be checked by hand."""
    rng = np.random.default_rng(seed)
    centers = _centers(groups, rng)
    truth = rng.permutation(np.arange(rows) % (2 if shape == "moons" else groups))
    noise, turn = rng.normal(0, spread, (rows, 2)), rng.uniform(0, 2 * np.pi, rows)
    if shape == "uneven":
        shares = 0.3 ** np.arange(groups) + 0.03
        truth = rng.choice(groups, rows, p=shares / shares.sum())
        noise *= (0.5 + 2 * np.sqrt(shares))[truth, None]
    elif shape == "stretched":
        centers = 5 + np.outer(np.arange(groups) - (groups - 1) / 2, [-1.3, 1.3])
        noise = noise @ np.array([[3.2, 3.2], [-0.3, 0.3]])
    elif shape == "overlapping":
        centers, noise = 5 + (centers - 5) / 2, 1.6 * noise
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    if shape == "rings":
        points = 5 + circle * np.linspace(1.5, 4.5, groups)[truth, None] + noise / 3
    elif shape == "moons":
        arc = np.column_stack([circle[:, 0], np.abs(circle[:, 1])])
        points = 5 + (3 * arc - [1.5, 0.8]) * (1 - 2 * truth[:, None]) + noise / 2.5
    elif shape == "uniform":
        points, truth = rng.uniform(0, 10, (rows, 2)), np.zeros(rows, int)
    else:
        points = centers[truth] + noise
    if shape == "outliers":
        few = max(1, rows // 100)
        points[:few] = 5 + circle[:few] * rng.uniform(14, 22, (few, 1))
    return points.round(2), truth
