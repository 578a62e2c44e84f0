"""The search for a few columns that hold clear groups. docs/method.md has the method."""

from itertools import combinations

import numpy as np

from kmeans_core.base.arrays import Floats, Ints, standardized
from kmeans_core.engine.learned_scaling import WORTH_A_CLUSTER
from kmeans_core.engine.quick_fits import quick_gains
from kmeans_core.engine.sampling import blurred

_ROWS = 500  # to search on; as many again judge what was found
_FEWEST_ROWS = 60
FEWEST_VALUES = 12
_SHORTLIST = 24
_MOST_COLUMNS = 5
_PAIRS_GROWN = 3
_PAIR_KS = np.array([2, 3, 5])
_KS = np.array([*range(2, 9), 12, 16])
_WORTH_A_COLUMN = 0.12  # of gain
_LEAST_GAIN = 0.1


def columns_with_groups(X: Floats, seed: int) -> list[int]:
    """None, unless the groups are there in other rows too."""
    rng = np.random.default_rng([seed, 5])
    X = X[rng.permutation(len(X))[: 2 * _ROWS]]
    usable = np.flatnonzero([*map(_varies_freely, X.T)])
    if len(X) < _FEWEST_ROWS or not len(usable):
        return []
    X = np.column_stack([*map(_symmetric, blurred(X[:, usable], rng).T)])
    is_split = len(X) >= 0.8 * _ROWS
    rows, others = (X[::2], X[1::2]) if is_split else (X, X)
    found, own = _search(rows)
    if is_split:
        own = _best_gain(others, found)[0]
    else:  # Too few to spare any: it must beat uniform noise that went through the same search.
        own -= max(_search(standardized(rng.random(X.shape)))[1], 0) / 2
    return sorted(usable[found].tolist()) if own >= _LEAST_GAIN else []


def _varies_freely(values: Floats) -> bool:
    """0, 1 or 2 children, or a pile of zeros, are no discovery."""
    counts = np.unique(values, return_counts=True)[1]
    piled = max(counts.max() / 3, counts[0], counts[-1]) > 0.1 * len(values)
    return len(counts) >= FEWEST_VALUES and not piled


def _symmetric(values: Floats) -> Floats:
    """With a long tail pulled in, which would otherwise pass for a second group."""
    values = standardized(values)
    side = np.sign(np.mean(values**3)) or 1
    above = side * values - (side * values).min()
    # Each is scored by its normal likelihood, as Box and Cox do.
    options = [(values, 0.0), (np.arcsinh(2 * values), np.log(2 / np.hypot(2 * values, 1)).mean())]
    for offset in 0.03, 0.2, 1:
        logs = np.log(above + offset)
        options.append((side * logs, -logs.mean()))
    best, slope = min(options, key=lambda option: np.log(option[0].std()) - option[1])
    return standardized(best if slope - np.log(best.std()) > 0.03 else values)


def _search(X: Floats) -> tuple[list[int], float]:
    listed = np.arange(X.shape[1])
    if len(listed) > _SHORTLIST:  # Pairs grow with the square of the columns.
        listed = np.argsort(-quick_gains(X, listed[:, None], _PAIR_KS[:2]).max(axis=1))[:_SHORTLIST]
    pairs = np.array([*combinations(listed, min(2, len(listed)))])
    gains = quick_gains(X, pairs, _PAIR_KS).max(axis=1)
    starts = pairs[np.argsort(-gains)[:_PAIRS_GROWN]].tolist()
    # Many groups in one column look uniform at a small k.
    starts.append([int(listed[quick_gains(X, listed[:, None], _KS[-2:]).max(axis=1).argmax()])])
    grown = (_grown(X, start, listed) for start in starts)
    return max(grown, key=lambda found: found[1] - _WORTH_A_COLUMN * len(found[0]))


def _grown(X: Floats, chosen: list[int], listed: Ints) -> tuple[list[int], float]:
    """Add the column that helps most, while one does; then drop any that is not missed."""
    best, k = _best_gain(X, chosen)
    while len(chosen) < min(_MOST_COLUMNS, len(listed)):
        wider = np.array([[*chosen, column] for column in listed if column not in chosen])
        trial = wider[quick_gains(X, wider, np.array([k, k + 1])).max(axis=1).argmax()].tolist()
        if (found := _best_gain(X, trial))[0] < best + _WORTH_A_COLUMN:
            break
        chosen, (best, k) = trial, found
    for column in [*chosen]:
        rest = [other for other in chosen if other != column]
        if rest and (found := _best_gain(X, rest))[0] > best - _WORTH_A_COLUMN / 2:
            chosen, (best, k) = rest, found
    return chosen, best


def _best_gain(X: Floats, columns: list[int]) -> tuple[float, int]:
    gains = quick_gains(X, np.array([columns] * 3), _KS).max(axis=0)  # three starts
    gains -= 3 * np.maximum(_KS - 8, 0) / len(X)  # Many clusters of few rows gain by chance.
    best = int((gains - WORTH_A_CLUSTER * _KS).argmax())
    return float(gains[best]), int(_KS[best])
