"""How much a column differs between clusters, and whether chance would explain that."""

from dataclasses import dataclass

import numpy as np

from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.choose.agreement import agreement_of
from kmeans_core.columns.trait import Groups
from kmeans_core.columns.variable import Choices, Variable, mean_ranks

_LEVEL = 0.05
AGREES_WELL, AGREES_IN_PART = 0.55, 0.2


@dataclass(frozen=True, eq=False)
class Contrast:
    counts: Ints  # (clusters, bins)
    strength: float  # the share of the column's variation that lies between clusters
    p_value: float  # of so large a difference, were the column unrelated to the clusters


def contrast(variable: Variable, rows: Ints, groups: Groups) -> Contrast:
    """Kruskal and Wallis's test for what has an order, and a test of the cross-table otherwise."""
    from scipy.special import chdtrc

    counts = groups.counts(variable.codes[rows], variable.size)
    table = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(table.shape) < 2:
        return Contrast(counts, 0.0, 1.0)
    sizes, totals, n = table.sum(axis=1), table.sum(axis=0), table.sum()
    if variable.is_ordered and len(totals) > 2:
        ranks = mean_ranks(totals) - 0.5
        strength = float(((table @ ranks) ** 2 / sizes).sum() / (totals @ ranks**2))
        return Contrast(counts, strength, float(chdtrc(len(sizes) - 1, (n - 1) * strength)))
    expected = np.outer(sizes, totals) / n
    squares = (table - expected) ** 2
    strength = float((squares / sizes[:, None]).sum() / (totals * (1 - totals / n)).sum())
    # With rare values each of these two can be too eager, in different tables. Take the milder.
    pearson = (squares / expected).sum()
    likelihood_ratio = 2 * (table * np.log(np.maximum(table, 1) / expected)).sum()
    freedom = (len(sizes) - 1) * (len(totals) - 1)
    return Contrast(counts, strength, float(chdtrc(freedom, min(pearson, likelihood_ratio))))


def within_chance(p_values: Floats) -> Mask:
    """Holm's method: the odds that any unrelated column goes unmarked stay under 1 in 20."""
    order = np.argsort(p_values, kind="stable")
    marked = np.empty(len(order), bool)
    limits = _LEVEL / np.arange(len(order), 0, -1)
    marked[order] = np.logical_or.accumulate(p_values[order] > limits)
    return marked


def agreement_with(variable: Variable, counts: Ints) -> float | None:
    """Of the clusters with a column that is a grouping; None for any other column."""
    return agreement_of(counts) if isinstance(variable, Choices) and variable.is_grouping else None


def agreement_in_words(agreement: float) -> str:
    steps = [
        (0.85, "almost exactly"),
        (AGREES_WELL, "well"),
        (AGREES_IN_PART, "in part"),
        (-1, "hardly at all"),
    ]
    word = next(word for least, word in steps if agreement >= least)
    return f"{word} (agreement {agreement:z.2f})"
