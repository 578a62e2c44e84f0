"""Generated tables whose right answer is known."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from kmeans_core.base.arrays import Floats, Ints

MIXTURES = ("round", "unequal", "stretched", "heavy-tailed", "nested")
CLOUDS = ("uniform", "normal", "correlated", "skewed", "ratings")


def _spaced(k: int, columns: int, apart: float, rng: Generator) -> Floats:
    """k random centers, scaled so that the closest two are `apart`."""
    tries = rng.uniform(size=(20, k, columns))
    gaps = np.linalg.norm(tries[:, :, None] - tries[:, None], axis=3) + 9 * np.eye(k)
    closest = gaps.min(axis=(1, 2))
    return tries[closest.argmax()] * apart / closest.max()


def mixture(kind: str, rng: Generator) -> tuple[Floats, Ints]:
    k, columns = int(rng.integers(2, 17)), int(rng.choice([2, 2, 3, 4, 5, 8, 12, 20]))
    apart = rng.uniform(4, 9)
    centers = _spaced(k, columns, apart, rng)
    if kind == "nested":
        outer, inner = rng.integers(2, 5, size=2)
        k = int(outer * inner)
        homes = _spaced(outer, columns, apart * rng.uniform(3, 6), rng)
        centers = np.vstack([home + _spaced(inner, columns, apart, rng) for home in homes])
    sizes = np.full(k, rng.choice([25, 50, 100, 300]))
    if kind == "unequal":
        sizes = np.maximum(sizes * rng.lognormal(0, 0.8, k), 12).astype(int)
    groups = []
    for center, size in zip(centers, sizes, strict=True):
        noise = rng.normal(size=(size, columns))
        if kind == "unequal":
            noise *= rng.uniform(0.6, 1.4)
        if kind == "stretched":
            turn, _ = np.linalg.qr(rng.normal(size=(columns, columns)))
            noise = (noise * rng.uniform(0.4, 1.8, columns)) @ turn
        if kind == "heavy-tailed":
            noise *= 0.8 / np.sqrt(rng.chisquare(4, (size, 1)) / 4)
        groups.append(center + noise)
    return np.vstack(groups), np.repeat(np.arange(k), sizes)


def mixtures(count: int, seed: int) -> Iterator[tuple[str, Floats, int]]:
    """Mixtures that k-means can recover when it is told k (adjusted Rand index of 0.9)."""
    rng = np.random.default_rng(seed)
    for i in range(count):
        kind = MIXTURES[i % len(MIXTURES)]
        while True:
            X, truth = mixture(kind, rng)
            k = int(truth.max()) + 1
            found = KMeans(k, n_init=10, random_state=0).fit_predict(X)
            if adjusted_rand_score(truth, found) >= 0.9 and np.bincount(found).min() > 5:
                yield kind, X, k
                break


def clouds(count: int, seed: int) -> Iterator[tuple[str, Floats]]:
    """Single clouds, standardized."""
    rng = np.random.default_rng(seed)
    for i in range(count):
        kind = CLOUDS[i % len(CLOUDS)]
        shape = (
            int(rng.choice([60, 150, 400, 1500, 6000])),
            int(rng.choice([1, 2, 2, 3, 5, 10, 20])),
        )
        X = rng.normal(size=shape)
        if kind == "uniform":
            X = rng.uniform(size=shape)
        if kind == "correlated":
            X = X @ rng.normal(size=(shape[1], shape[1]))
        if kind == "skewed":
            X = np.exp(X * rng.uniform(0.4, 1.0))
        if kind == "ratings":
            shared = rng.uniform(0, 1) * rng.normal(size=(shape[0], 1))
            X = np.clip(np.round(rng.uniform(2.7, 3.8) + X + shared), 1, 5)
        yield kind, (X - X.mean(axis=0)) / X.std(axis=0)


def blobs(rows: int, columns: int, groups: int, seed: int, spread: float = 4.0) -> Floats:
    """Overlapping groups for timing; `spread` 0 gives plain noise."""
    rng = np.random.default_rng(seed)
    centers = rng.normal(size=(groups, columns)) * spread / columns**0.25
    return centers[rng.integers(groups, size=rows)] + rng.normal(size=(rows, columns))


def hidden(rng: Generator) -> tuple[Floats, Floats, Ints]:
    """2 to 4 columns that hold 2 to 6 clear groups, 6 to 20 that hold none, and the groups."""
    k, rows, others = (int(rng.integers(*ends)) for ends in ((2, 7), (200, 2_000), (6, 21)))
    truth = rng.choice(k, rows, p=rng.dirichlet(np.full(k, 8)))
    centers = _spaced(k, int(rng.integers(2, 5)), rng.uniform(5.5, 9), rng)
    noise = rng.normal(size=(rows, others))
    if blocks := rng.choice([0, 1, 3]):
        noise = (noise + 1.3 * rng.normal(size=(rows, blocks))[:, np.arange(others) % blocks]) / 1.6
    forms = noise, np.exp(0.8 * noise), np.clip(np.round(3.3 + 1.1 * noise), 1, 5)
    rest = np.choose(rng.integers(3, size=others), forms)
    return centers[truth] + rng.normal(size=(rows, centers.shape[1])), rest, truth


def lattices(count: int, seed: int) -> Iterator[tuple[str, Floats, int]]:
    """Groups at regular places, with flat or two-sided exponential noise: unlike `mixtures`."""
    rng = np.random.default_rng(seed)
    for i in range(count):
        kind, k = ("grid", "ring", "line", "corners")[i % 4], int(rng.integers(3, 13))
        turns, across = 2 * np.pi * np.arange(k) / k, int(rng.integers(2, 7))
        centers = {
            "grid": np.array([*np.ndindex(across, int(rng.integers(2, 6)))]),
            "ring": np.column_stack([np.cos(turns), np.sin(turns)]) / (2 * np.sin(np.pi / k)),
            "line": np.outer(np.arange(k), [0.6, 0.8, 0]),
            "corners": np.eye(k) / 2**0.5,
        }[kind] * rng.uniform(6, 12)
        X = np.repeat(centers, rng.integers(30, 120, len(centers)), axis=0)
        noise = rng.uniform(-1.7, 1.7, X.shape) if i % 8 < 4 else rng.laplace(0, 0.7, X.shape)
        yield kind, X + noise, len(centers)
