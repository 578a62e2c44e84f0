"""Learned scaling: a linear map under which the clusters are round.

It alternates k-means with whitening by the clusters' pooled covariance. docs/method.md has more.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.engine.lloyd import settle
from kmeans_core.engine.points import as_points
from kmeans_core.engine.sampling import blurred
from kmeans_core.engine.search import ROUGH, improve
from kmeans_core.engine.starts import plus_plus

_ROWS = 3_000
_ROUNDS = 6
_KS = range(2, 7)
_SHRINK = 0.005  # toward the diagonal, beside twice columns / rows
_STRESS = 1.5
_FLOOR = 0.0005
WORTH_A_CLUSTER = 0.03  # of gain


@dataclass(frozen=True, eq=False)
class Learned:
    mixing: Floats  # symmetric, so each column stays as like itself as it can
    k: int
    gain: float

    def weighted(self, stretches: Floats) -> Floats:
        """The mixing for columns that carry weights, which whitening must not undo."""
        return self.mixing * stretches / stretches[:, None]


def learn_scaling(X: Floats, k: int | None, seed: int) -> Learned:
    """From standardized rows. With no k, the one that gains most for what it costs."""
    rng = np.random.default_rng([seed, 3])
    X = blurred(X[np.sort(rng.permutation(len(X))[:_ROWS])], rng)  # or a yes/no would be all
    most = as_points(X).distinct(k or _KS[-1])
    cost = WORTH_A_CLUSTER + X.shape[1] * np.log(len(X)) / (2 * len(X))
    gaps = X - X.mean(axis=0)
    starts = np.eye(X.shape[1]), _whitening(gaps), _flattest_first(gaps)
    tries: list[Learned] = []
    for each in [k] if k else _KS:
        rng = np.random.default_rng([seed, 3, each])  # so that naming the k found gives the same
        tries += [_alternate(X, start, min(each, most), rng) for start in starts]
        best = max(tries, key=lambda found: found.gain - cost * found.k)
        if each >= best.k + 2:
            break
    size = np.sqrt(X.var(axis=0).sum() / ((X @ best.mixing).var(axis=0).sum() or 1)) or 1
    return replace(best, mixing=best.mixing * size)


def gain(X: Floats, labels: Ints) -> float:
    total, within = (g.T @ g / len(X) for g in (X - X.mean(axis=0), X - _means(X, labels)[labels]))
    return float(gain_from(total, within, np.bincount(labels) / len(labels)))


def gain_from(total: Floats, within: Floats, shares: Floats) -> Floats:
    """How much better clusters describe the rows than one normal cloud does, in nats per row.

    It takes covariances and the clusters' shares, or stacks of them. Cuts through a normal
    cloud lose, however it is tilted, and cuts through a uniform one earn 0.
    """
    floor = _FLOOR * np.eye(total.shape[-1])  # for columns that repeat each other
    before, after = (np.linalg.slogdet(each + floor)[1] for each in (total, within))
    return np.asarray((before - after) / 2 + (shares * np.log(shares + 1e-300)).sum(axis=-1))


def _flattest_first(gaps: Floats) -> Floats:
    """A whitening that stresses the direction of least kurtosis: across long, parallel groups."""
    values, axes = np.linalg.eigh(gaps.T @ gaps / len(gaps) + _FLOOR * np.eye(gaps.shape[1]))
    rows = gaps @ (white := axes / np.sqrt(values))
    flattest = np.linalg.eigh(rows.T * (rows * rows).sum(axis=1) @ rows)[1][:, :1]
    return np.asarray(white @ (np.eye(len(white)) + _STRESS * flattest @ flattest.T))


def _alternate(X: Floats, mixing: Floats, k: int, rng: Generator) -> Learned:
    points = as_points(X @ mixing)
    fit = improve(points, plus_plus(points, k, rng), ROUGH, rng, patience=2)
    for _ in range(_ROUNDS):
        before, means = fit.labels, _means(X, fit.labels)
        mixing = _whitening(X - means[before])
        fit = settle(as_points(X @ mixing), means @ mixing, ROUGH).result()[0]
        if np.mean(fit.labels != before) < 0.002:
            break
    return Learned(mixing, k, gain(X, fit.labels))


def _means(X: Floats, labels: Ints) -> Floats:
    member = labels == np.arange(labels.max() + 1)[:, None]
    return np.asarray(member @ X / np.maximum(member.sum(axis=1), 1)[:, None])


def _whitening(gaps: Floats) -> Floats:
    covariance, shrink = gaps.T @ gaps / len(gaps), min(_SHRINK + 2 * gaps.shape[1] / len(gaps), 1)
    spreads = np.diag(covariance)
    own = np.diag(np.maximum(spreads, 1e-3 * spreads.max() or 1))
    values, axes = np.linalg.eigh((1 - shrink) * covariance + shrink * own)
    return np.asarray(axes / np.sqrt(values) @ axes.T)
