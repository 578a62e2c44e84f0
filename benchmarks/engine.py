"""The engine and the choice of k, beside their peers: python -m benchmarks.engine [part ...]"""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import sklearn.cluster
from sklearn.datasets import load_iris
from sklearn.metrics import silhouette_score

from benchmarks.generated import blobs, clouds, lattices, mixtures
from benchmarks.timing import DATA, geometric_mean, heads, line, run, seconds, timed
from kmeans_core import KMeans, sweep

SEEDS = range(100, 120)
IRIS = [152.347952, 78.851441, 57.228473, 46.446182, 39.039987, 34.298230, 29.988944, 27.786092,
        25.834055]  # fmt: skip

warnings.simplefilter("ignore")


def fit() -> None:
    from bkmeans import BKMeans

    heads("Set", "Rows", "k", "Within 0.1%", "Ours", "scikit-learn, 10 starts", "bkmeans", "Ratio")
    hits, ratios = [], []
    for name, about in json.loads((DATA / "benchmarks/expected.json").read_text()).items():
        X, k = pd.read_csv(DATA / f"benchmarks/{name}.csv.gz").drop(columns="label"), about["k"]
        X = np.ascontiguousarray(X, float)
        runs = [timed(partial(KMeans(k, random_state=seed).fit, X), 1) for seed in SEEDS]
        peers = [
            timed(partial(peer.fit, X))
            for peer in (
                sklearn.cluster.KMeans(k, n_init=10, random_state=0),
                BKMeans(n_clusters=k),
            )
        ]
        lowest = min(
            about.get("lowest_inertia_seen", np.inf), *(m.inertia_ for _, m in runs + peers)
        )
        near = [model.inertia_ <= 1.001 * lowest for _, model in runs]
        ours, theirs = np.mean([time for time, _ in runs]), [time for time, _ in peers]
        hits += near
        ratios.append(min(theirs) / ours)
        line(
            name,
            f"{len(X):,}",
            k,
            f"{np.mean(near):.0%}",
            *map(seconds, [ours, *theirs]),
            f"{ratios[-1]:.1f}",
        )
    iris = [
        KMeans(k, random_state=seed).fit(load_iris().data).inertia_ < best + 1e-5
        for k, best in enumerate(IRIS, 2)
        for seed in SEEDS
    ]
    print(
        f"\nWithin 0.1%: {sum(hits)} of {len(hits)}. Iris at its best: {sum(iris)} of {len(iris)}."
    )
    print(f"Geometric mean of the ratios: {geometric_mean(ratios):.1f}")


def lloyd() -> None:
    import faiss
    import sklearnex.cluster

    heads("Rows", "Columns", "k", "Data", "Ours", "scikit-learn", "intelex", "faiss", "Ratio")
    ratios = []
    cases = [
        (30_000, 2, 12),
        (1_000_000, 3, 16),
        (300_000, 6, 8),
        (1_000_000, 12, 10),
        (120_000, 24, 30),
        (100_000, 64, 16),
        (50_000, 160, 40),
        (40_000, 384, 20),
        (30_000, 384, 100),
    ]
    for rows, columns, k in cases:
        for kind, spread in (("groups", 2), ("noise", 0)):
            X = blobs(rows, columns, 3 * k, 7, spread)
            options, single = {"init": X[:k], "max_iter": 30, "tol": 0}, X.astype(np.float32)
            theirs = faiss.Kmeans(columns, k, niter=30, max_points_per_centroid=rows)
            works = [
                partial(KMeans(k, search=False, **options).fit, X),
                partial(sklearn.cluster.KMeans(k, n_init=1, **options).fit, X),
                partial(sklearnex.cluster.KMeans(k, n_init=1, **options).fit, X),
                partial(theirs.train, single, init_centroids=single[:k]),
            ]
            times = [timed(work)[0] for work in works]
            ratios.append(min(times[1:]) / times[0])
            line(f"{rows:,}", columns, k, kind, *map(seconds, times), f"{ratios[-1]:.1f}")
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}; lowest {min(ratios):.1f}")


def usual_sweep(X: np.ndarray) -> dict[int, tuple[sklearn.cluster.KMeans, float]]:
    found = {}
    for k in range(1, 11):
        model = sklearn.cluster.KMeans(k, n_init=10, random_state=0).fit(X)
        sample = 10_000 if len(X) > 10_000 else None
        found[k] = model, silhouette_score(X, model.labels_, sample_size=sample) if k > 1 else -1
    return found


def sweeps() -> None:
    heads("Rows", "Columns", "Data", "Ours", "scikit-learn", "Ratio", "Worst inertia")
    for rows, columns in (
        (1_000, 5),
        (5_000, 3),
        (5_000, 12),
        (20_000, 8),
        (100_000, 20),
        (1_000_000, 3),
    ):
        for kind, spread in (("groups", 4), ("noise", 0)):
            X = blobs(rows, columns, 6, 8, spread)
            ours, result = timed(partial(sweep, X, range(1, 11)))
            theirs, models = timed(partial(usual_sweep, X), 1 + (rows < 10_000))
            worst = max(result.fits[k].inertia / models[k][0].inertia_ for k in models) - 1
            line(
                f"{rows:,}",
                columns,
                kind,
                seconds(ours),
                seconds(theirs),
                f"{theirs / ours:.1f}",
                f"{worst:+.2%}",
            )


def choice() -> None:
    right, index, tried = Counter(), Counter(), Counter()
    for kind, X, k in chain(mixtures(300, seed=2027), lattices(100, seed=2027)):
        tried[kind] += 1
        right[kind] += sweep(X).best_k == k
        index[kind] += sweep(X, range(2, max(21, k + 5))).scores["calinski_harabasz"].idxmax() == k
    heads("Mixtures", "Tried", "Our k right", "Calinski-Harabasz right")
    for kind in tried:
        line(kind, tried[kind], right[kind], index[kind])
    line("all", tried.total(), right.total(), index.total())

    verdicts = Counter((kind, sweep(X).verdict.kind) for kind, X in clouds(300, seed=2027))
    heads("Single clouds", "No clear clusters", "Stable segments", "Separate groups")
    for kind in dict.fromkeys(kind for kind, _ in verdicts):
        line(kind, *(verdicts[kind, verdict] for verdict in ("none", "segments", "groups")))


def compiling() -> None:
    command = [
        sys.executable,
        "-c",
        "import pages.shared.server.warm_up as w; w.compile_everything()",
    ]
    with tempfile.TemporaryDirectory() as empty:
        start = partial(
            subprocess.run, command, env=os.environ | {"NUMBA_CACHE_DIR": empty}, check=True
        )
        print(
            f"First start {seconds(timed(start, 1)[0])}; later starts {seconds(timed(start, 1)[0])}"
        )


if __name__ == "__main__":
    run(fit=fit, lloyd=lloyd, sweep=sweeps, choice=choice, compiling=compiling)
