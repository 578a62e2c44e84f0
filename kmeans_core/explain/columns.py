"""Any column of the table by cluster, feature or not. Flagged rows count, as in the export."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats
from kmeans_core.base.vocabulary import mentions
from kmeans_core.choose.replication import agreement
from kmeans_core.columns.survey import kind_of
from kmeans_core.columns.tails import stand_in
from kmeans_core.columns.values import amounts, levels
from kmeans_core.tables.table import Table
from kmeans_core.tables.units import FRACTION, YEAR, is_currency

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_MOST_VALUES = 12


def values_of(result: "Analysis", column: str) -> Floats:
    """A column of numbers or dates for the rows that have a cluster, with stand-ins blanked."""
    prepared = result.prepared
    values = amounts(prepared.table, column)[prepared.clustered]
    if feature := prepared.encoder.number_by_column.get(column):
        codes = feature.stand_ins
    else:
        known = values[~np.isnan(values)]
        codes = prepared.columns[column].stand_ins or (stand_in(known) if len(known) else ())
    return np.where(np.isin(values, codes), np.nan, values) if result.recipe.stand_ins else values


def groupings_first(result: "Analysis") -> list[str]:
    about = result.prepared.columns
    return sorted(about, key=lambda n: (bool(about[n].role), not kind_of(about[n]).IS_GROUPING))


def summable(result: "Analysis") -> list[str]:
    """The columns whose total can be shared out; first those most likely to be money."""
    table = result.prepared.table
    names = [
        name
        for name, column in result.prepared.columns.items()
        if kind_of(column).IS_ADDITIVE and not column.role and column.unit != YEAR
        if table.remembered(("is positive", name), partial(_is_positive, table, name))
    ]
    return sorted(names, key=lambda name: not _is_money(result, name))


def _is_positive(table: Table, column: str) -> bool:
    return bool(table.frame[column].sum() > 0)


def total_column(result: "Analysis") -> str | None:
    """The column whose total is shared out: the chosen one, or else one that looks like money."""
    if result.total == "" or not result.describer.has_features:
        return None
    options = summable(result)
    usual = next((name for name in options[:1] if _is_money(result, name)), None)
    return result.total if result.total in options else usual


def _is_money(result: "Analysis", column: str) -> bool:
    in_percent = "%" in column or result.prepared.table.unit(column) in ("%", FRACTION)
    # "Total" and "total bill" are money, but "total fat" is not.
    of = {*vocabulary.words(column)} - {"total"}
    is_paid = not of or mentions(column, vocabulary.PAID)
    is_money = mentions(column, vocabulary.MONEY) and (
        is_paid or is_currency(result.prepared.table.unit(column))
    )
    return is_money and not (in_percent or mentions(column, vocabulary.RATIO))


def share_of_total(result: "Analysis", column: str) -> Floats:
    values = np.nan_to_num(values_of(result, column))
    return np.asarray(np.bincount(result.everyone.labels, values, result.k) / (values.sum() or 1))


def quantiles(result: "Analysis", column: str) -> Floats:
    """(k, 5): the 5th, 25th, 50th, 75th and 95th percentile in each cluster."""
    groups, marks = result.everyone.split(values_of(result, column)), [5, 25, 50, 75, 95]
    return np.array([np.percentile(g, marks) if len(g) else [np.nan] * 5 for g in groups])


@dataclass(frozen=True, eq=False)
class CrossTable:
    counts: pd.DataFrame  # a row for each cluster, a column for each value
    agreement: float  # the adjusted Rand index: 1 for the same groups, about 0 for unrelated ones

    @property
    def verdict(self) -> str:
        steps = [(0.85, "almost exactly"), (0.55, "well"), (0.2, "in part"), (-1, "hardly at all")]
        return next(word for least, word in steps if self.agreement >= least)


def cross_table(result: "Analysis", column: str) -> CrossTable:
    found = levels(result.prepared.table, column)
    codes, k = found.codes[result.prepared.clustered], result.k
    known = codes >= 0
    labels, codes = result.everyone.labels[known].astype(np.int64), codes[known]
    totals = found.counts(result.prepared.clustered)
    common = np.argsort(-totals, kind="stable")[: min(_MOST_VALUES, np.count_nonzero(totals))]
    counts = pd.DataFrame(
        {found.labels[code]: np.bincount(labels[codes == code], minlength=k) for code in common},
        index=range(k),
    )
    rest = result.sizes - counts.sum(axis=1)
    if rest.any():
        counts["(other or blank)" if len(common) < len(totals) else "(blank)"] = rest
    return CrossTable(counts, agreement(labels, codes))
