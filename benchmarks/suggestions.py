"""How often `suggest` finds hidden groups, how well it does on real tables, and its time."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.generated import blobs, hidden
from benchmarks.timing import DATA, heads, line, run, seconds, timed
from kmeans_core import Recipe, analyze, suggest
from kmeans_core.base.arrays import Floats


def _frame(X: Floats) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("c")


def _agreement(frame: pd.DataFrame, recipe: Recipe, truth: object) -> float:
    return float(adjusted_rand_score(truth, analyze(frame, recipe).labels.fillna(0)))


def recovery() -> None:
    rng, tables, counts = np.random.default_rng(2027), 100, np.zeros(4, int)
    for _ in range(tables):
        groups, rest, truth = hidden(rng)
        frame = _frame(rng.permutation(np.hstack([groups, rest]), axis=1))
        first = [each.recipe for each in suggest(frame)][:1] or [Recipe()]
        false = suggest(_frame(rest))
        counts += (
            _agreement(frame, Recipe(), truth) > 0.85,
            _agreement(frame, first[0], truth) > 0.85,
            bool(false),
            any(analyze(_frame(rest), each.recipe).sweep.has_clusters for each in false),
        )
    heads(
        "Tables",
        "Recovered by default",
        "With the first suggestion",
        "Without the groups: any view",
        "Called separate groups",
    )
    line(tables, *counts)


def labelled() -> None:
    heads("Table", "Default", "Best with suggestions")
    scores = []
    for path in sorted((DATA / "labelled").glob("*.csv.gz")):
        frame = pd.read_csv(path)
        truth = frame.pop("class")
        recipe = Recipe(k=truth.nunique())
        recipes = recipe, *(each.recipe for each in suggest(frame, recipe))
        found = [_agreement(frame, each, truth) for each in recipes]
        scores.append((found[0], max(found)))
        line(path.name, *(f"{score:.2f}" for score in scores[-1]))
    line("mean", *(f"{score:.3f}" for score in np.mean(scores, axis=0)))


def time() -> None:
    heads("Rows", "Columns", "suggest", "analyze", "Ratio")
    for rows, columns in (200, 5), (2_000, 20), (50_000, 20), (1_000_000, 10), (1_000, 2_000):
        X = np.hstack([blobs(rows, 3, 4, 0, 8), blobs(rows, columns - 3, 1, 1)])
        ours, whole = (timed(partial(work, _frame(X)), 2)[0] for work in (suggest, analyze))
        line(f"{rows:,}", f"{columns:,}", seconds(ours), seconds(whole), f"{ours / whole:.1f}")


if __name__ == "__main__":
    run(recovery=recovery, labelled=labelled, time=time)
