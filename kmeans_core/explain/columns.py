"""Any column of the table by cluster, whether or not it was a feature. Flagged rows stay out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.clustering import Clustering
from kmeans_core.columns.values import amounts, levels
from kmeans_core.explain.profile import by_cluster
from kmeans_core.features.number import NumberFeature
from kmeans_core.tables.names import words

_MOST_VALUES = 12
_MONEY = {"monetary", "revenue", "sales", "purchases", "spend", "amount", "profit", "total"}


def values_of(clustering: Clustering, column: str) -> Floats:
    """A column of numbers or dates, for the rows that shape the clusters."""
    prepared = clustering.prepared
    feature = prepared.encoder.by_column.get(column)
    values = (
        feature.read(prepared.table)
        if isinstance(feature, NumberFeature)
        else amounts(prepared.table, column)
    )
    return values[prepared.shaping]


def summable(clustering: Clustering) -> list[str]:
    """The columns whose total can be shared out; first those most likely to be money."""
    prepared = clustering.prepared
    names = [name for name, column in prepared.columns.items() if column.role == "amount"]
    positive = [name for name in names if prepared.table.frame[name].sum() > 0]
    return sorted(positive, key=lambda name: not looks_additive(name))


def main_total(clustering: Clustering) -> str | None:
    """The column whose total is most worth sharing out, if any looks like money."""
    return next(filter(looks_additive, summable(clustering)), None)


def looks_additive(column: str) -> bool:
    parts = {*words(column)}
    ratio = "%" in column or parts & {
        "frequency",
        "score",
        "rate",
        "per",
        "mean",
        "trx",
        "percent",
        "share",
    }
    return bool(parts & _MONEY) and not ratio


def share_of_total(clustering: Clustering, column: str) -> Floats:
    values = np.nan_to_num(values_of(clustering, column))
    return np.asarray(np.bincount(clustering.members, values, clustering.k) / (values.sum() or 1))


def quantiles(clustering: Clustering, column: str) -> Floats:
    """(k, 5): the 5th, 25th, 50th, 75th and 95th percentile in each cluster."""
    groups = by_cluster(values_of(clustering, column), clustering.members, clustering.k)
    marks = [5, 25, 50, 75, 95]
    return np.array([np.percentile(g, marks) if len(g) else [np.nan] * 5 for g in groups])


@dataclass(frozen=True, eq=False)
class CrossTable:
    counts: pd.DataFrame  # a row for each cluster, a column for each value
    agreement: float  # the adjusted Rand index: 1 for the same groups, about 0 for unrelated ones

    @property
    def verdict(self) -> str:
        steps = [(0.85, "almost exactly"), (0.55, "well"), (0.2, "in part"), (-1, "hardly at all")]
        return next(word for least, word in steps if self.agreement >= least)


def cross_table(clustering: Clustering, column: str) -> CrossTable:
    found = levels(clustering.prepared.table, column)
    codes, k = found.codes[clustering.prepared.shaping], clustering.k
    known = codes >= 0
    labels, codes = clustering.members[known].astype(np.int64), codes[known]
    totals = found.counts(clustering.prepared.shaping)
    common = np.argsort(-totals, kind="stable")[: min(_MOST_VALUES, np.count_nonzero(totals))]
    counts = pd.DataFrame(
        {found.labels[code]: np.bincount(labels[codes == code], minlength=k) for code in common},
        index=range(k),
    )
    rest = np.bincount(clustering.members, minlength=k) - counts.sum(axis=1)
    if rest.any():
        counts["(other or blank)" if len(common) < len(totals) else "(blank)"] = rest
    return CrossTable(counts, agreement(labels, codes))


def agreement(a: Ints, b: Ints) -> float:
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(a, b))
