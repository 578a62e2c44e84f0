"""The outcome: one column, such as churn or sales, that the clusters are held against.

Flagged rows count, so that every figure is the one that the export gives.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats, Ints, Mask
from kmeans_core.base.vocabulary import mentions
from kmeans_core.base.wording import listing, percent, sentence_case
from kmeans_core.columns.survey import kind_of
from kmeans_core.columns.trait import Groups
from kmeans_core.columns.values import amounts, levels
from kmeans_core.columns.variable import Choices, Numbers, Variable
from kmeans_core.explain.contrast import (
    AGREES_WELL,
    agreement_in_words,
    agreement_with,
    contrast,
    within_chance,
)
from kmeans_core.explain.variables import describable, variables_of
from kmeans_core.tables.units import FRACTION, YEAR, is_currency

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_Z = 1.959964  # for intervals of 95%
_MOST_CLASSES = 12


@dataclass(frozen=True, eq=False)
class Outcome:
    """Arrays have an entry for each cluster, and NaN where all its cells are blank."""

    variable: Variable
    label: str
    name: str  # of the figure: Churn, average Sales, Contract “Two year”
    values: Floats  # rates or averages
    low: Floats  # the ends of a 95% interval
    high: Floats
    overall: float
    show: Callable[[float], str]
    of_total: Floats | None  # each cluster's share of the column's total
    counts: Ints  # (clusters, bins of the variable)
    is_feature: bool
    by_chance: bool
    hidden: Mask | None = None  # clusters whose figure would show single rows

    @property
    def column(self) -> str:
        return self.variable.column

    @property
    def is_rate(self) -> bool:
        return isinstance(self.variable, Choices)

    @property
    def agreement(self) -> float | None:
        return agreement_with(self.variable, self.counts)

    def is_hidden(self, cluster: int) -> bool:
        return self.hidden is not None and bool(self.hidden[cluster])

    def text(self, cluster: int) -> str:
        return "–" if self.is_hidden(cluster) else self.show(self.values[cluster])

    def on_card(self, cluster: int) -> str:
        if self.is_hidden(cluster):
            return ""
        if np.isnan(self.values[cluster]):
            return f"{sentence_case(self.label)}: all blank."
        own, overall = self.show(self.values[cluster]), self.show(self.overall)
        text = f"{sentence_case(self.name)}: {own}, against {overall} overall"
        if self.of_total is not None:
            text += f"; {percent(self.of_total[cluster])} of the total"
        return f"{text}."


def outcome_column(result: "Analysis") -> str | None:
    """The chosen one; or else a yes/no such as churn, then money, then a known class."""
    prepared = result.prepared
    options = outcome_options(result)
    if result.outcome == "" or result.outcome in options:
        return result.outcome or None
    about, used = prepared.columns, prepared.encoder.by_column
    named = [
        name
        for name in options[::-1]
        if name not in used and len(vocabulary.words(name)) <= 4
        if mentions(name, vocabulary.OUTCOME) and kind_of(about[name]).IS_GROUPING
    ]
    money = [name for name in options if _is_money(result, name)]
    money.sort(key=lambda name: name in used)
    likely = [*(name for name in named if len(levels(prepared.table, name)) == 2), *money]
    likely += [name for name in named if len(levels(prepared.table, name)) <= _MOST_CLASSES]
    return next(iter(likely), None)


def outcome_options(result: "Analysis") -> list[str]:
    return [n for n in describable(result.prepared) if n not in result.describer.own_columns]


def _is_money(result: "Analysis", column: str) -> bool:
    about = result.prepared.columns[column]
    # "Total" and "total bill" are money, but "total fat" is not.
    is_paid = {*vocabulary.words(column)} <= {"total"} or mentions(column, vocabulary.PAID)
    is_named = mentions(column, vocabulary.MONEY) and not mentions(column, vocabulary.RATIO)
    return is_named and (is_paid or is_currency(about.unit)) and _adds_up(result, column)


def _adds_up(result: "Analysis", column: str) -> bool:
    about = result.prepared.columns[column]
    is_amount = kind_of(about).IS_ADDITIVE and about.unit not in (YEAR, "%", FRACTION)
    return is_amount and "%" not in column and not mentions(column, vocabulary.LEVELS)


def outcome_of(result: "Analysis", column: str) -> Outcome | None:
    """None if the column is blank in all the rows that have a cluster."""
    prepared, everyone = result.prepared, result.everyone
    options = [
        (variable, contrast(variable, prepared.clustered, everyone))
        for variable in variables_of(prepared, column)
    ]
    if not any(found.counts.any() for _, found in options):
        return None
    variable, found = max(options, key=lambda option: option[1].strength)
    label, of_total = result.describer.outcome_label(result, column), None
    show: Callable[[float], str]
    if isinstance(variable, Numbers):
        numbers = variable.values[prepared.clustered]
        name, show, overall = f"average {label}", variable.feature.show, np.nanmean(numbers)
        values, low, high = _averages(numbers, everyone)
        totals = np.bincount(everyone.labels, np.nan_to_num(numbers), result.k)
        if _adds_up(result, column) and totals.min() >= 0 and totals.any():
            of_total = totals / totals.sum()
    else:
        side, having = _telling_side(variable, found.counts)
        name = label if side == "yes" else f"{label} “{side}”"
        show, overall = percent, having.sum() / found.counts.sum()
        values, low, high = _rates(having, found.counts.sum(axis=1))
    is_feature = column in prepared.encoder.by_column
    tests = np.array([each.p_value for _, each in options])
    by_chance = not is_feature and bool(within_chance(tests).all())
    return Outcome(
        variable, label, name, values, low, high, float(overall), show, of_total, found.counts,
        is_feature, by_chance,
    )  # fmt: skip


def _telling_side(variable: Choices, counts: Ints) -> tuple[str, Ints]:
    """The value whose share differs most between clusters; of two values, the rarer."""
    having = {name: counts[:, codes].sum(axis=1) for name, codes in variable.sides().items()}
    sizes = counts.sum(axis=1)

    def spread(name: str) -> tuple[float, int]:
        gaps = having[name] - sizes * having[name].sum() / sizes.sum()
        share = having[name].sum() / sizes.sum()
        chance = max(share * (1 - share), 0.04)  # so that no rare value wins by being rare
        return round(float((gaps**2 / np.maximum(sizes, 1)).sum() / chance), 6), -having[name].sum()

    return (best := max(having, key=spread)), having[best]


def _rates(having: Ints, known: Ints) -> tuple[Floats, Floats, Floats]:
    """With Wilson's interval, which stays between 0 and 1."""
    n = np.where(known > 0, known, np.nan)
    rates = having / n
    middle = (having + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * np.sqrt(n * rates * (1 - rates) + _Z**2 / 4) / (n + _Z**2)
    return rates, np.minimum(middle - reach, rates), np.maximum(middle + reach, rates)


def _averages(values: Floats, groups: Groups) -> tuple[Floats, Floats, Floats]:
    """With Student's interval; a single row has none."""
    from scipy.special import stdtrit

    means, size = groups.means(values), np.nanmax(np.abs(values)) or 1.0
    known = np.bincount(groups.labels, ~np.isnan(values), groups.k)
    freedom = np.where(known > 1, known - 1, np.nan)
    variance = groups.means(((values - means[groups.labels]) / size) ** 2)
    reach = stdtrit(freedom, 0.975) * np.sqrt(variance / freedom) * size
    return means, means - reach, means + reach


def finding(result: "Analysis", outcome: Outcome) -> str:
    """What the outcome shows, in one sentence with no full stop."""
    values, show, noun = outcome.values, outcome.show, result.describer.noun(result)
    if (agreement := outcome.agreement) and agreement >= AGREES_WELL and not outcome.is_feature:
        return f"The {result.describer.word}s match {outcome.label} {agreement_in_words(agreement)}"
    least, most = np.nanmin(values), np.nanmax(values)
    if show(least) == show(most):
        return f"{sentence_case(outcome.name)} is {show(most)} throughout"
    if outcome.of_total is not None and _is_money(result, outcome.column) and not outcome.by_chance:
        of_rows = result.sizes / result.sizes.sum()
        top = int(np.argmax(outcome.of_total - of_rows))
        if outcome.of_total[top] - of_rows[top] >= 0.03:
            return (
                f"“{result.names[top]}” has {percent(of_rows[top])} of the {noun.many} and "
                f"{percent(outcome.of_total[top])} of {outcome.label}"
            )
    if outcome.by_chance:
        span = f"from {show(least)} to {show(most)}"
        return f"{sentence_case(outcome.name)} runs {span}, which could be chance"
    tops = listing([f"“{result.names[top]}”" for top in np.flatnonzero(values == most)], 2)
    return (
        f"{sentence_case(outcome.name)} is highest in {tops}: {show(most)}, against "
        f"{show(outcome.overall)} overall and {show(least)} at the lowest"
    )


def by_cluster(result: "Analysis", column: str) -> pd.DataFrame:
    prepared, everyone = result.prepared, result.everyone
    table, index = prepared.table, pd.RangeIndex(1, result.k + 1, name="cluster")
    table.require([column])
    variables = variables_of(prepared, column)
    is_code = any(isinstance(each, Choices) and each.is_grouping for each in variables)
    if table.kinds[column] == "text" or is_code:
        found = levels(table, column)
        counts = everyone.counts(found.codes[prepared.clustered], len(found))
        known, seen = counts.sum(axis=1, keepdims=True), np.flatnonzero(counts.any(axis=0))
        shares = counts[:, seen] / np.where(known, known, np.nan)
        return pd.DataFrame(shares, index, found.values[seen].rename(column)).sort_index(axis=1)
    read = (each.values for each in variables if isinstance(each, Numbers))
    values = next(read, amounts(table, column))[prepared.clustered]
    figures = {"mean": everyone.means(values), "median": everyone.medians(values)}
    if table.kinds[column] == "date":
        dates = {name: pd.to_datetime(days, unit="D").round("s") for name, days in figures.items()}
        return pd.DataFrame(dates, index)
    totals = np.bincount(everyone.labels, np.nan_to_num(values), result.k)
    return pd.DataFrame(figures | {"total": totals}, index)
