"""The report: findings first, then charts, then method and notices."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.wording import percent
from kmeans_core.columns.trait import FEW_ROWS
from kmeans_core.explain import summary
from kmeans_core.explain.rules import Rule
from kmeans_core.explain.terms import TERMS
from kmeans_core.export.html import render

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_WITHHELD = "Its figures are left out of this report, because they would show single rows."
_USEFUL_RULE = 0.6


def write_report(result: "Analysis", include_rows: bool) -> bytes:
    exhibits, describer, sweep = result.exhibits, result.describer, result.sweep
    cards, notices = [*exhibits.cards()], [*result.notices, *sweep.notices]
    charts = [
        exhibits.outcome_chart() or exhibits.sizes(),
        exhibits.picture(with_rows=include_rows),
    ]
    profile = exhibits.profile(0, 20)
    rules, examples = [""] * result.k, []
    if describer.has_features:
        rules = [_rule_of_thumb(result, rule) for rule in result.rules]
    if include_rows:
        examples = [
            describer.glimpse(result, describer.typical(result, c)) for c in range(result.k)
        ]
    else:
        notices = [notice.without_rows() for notice in notices]
        # The average of one or two rows would give those rows away.
        for tiny in np.flatnonzero(np.bincount(result.members.labels) < FEW_ROWS):
            cards[tiny], rules[tiny] = (
                replace(cards[tiny], sentence=_WITHHELD, outcome="", differences=()),
                "",
            )
            charts, profile = [exhibits.sizes()], []
    return render(
        "report.html",
        title=f"{describer.word.capitalize()}s in {result.prepared.table.name}",
        result=result,
        cards=cards,
        rules=rules,
        charts=charts,
        profile=profile,
        examples=examples,
        settings=[*summary.settings(result)],
        notices=[notice for notice in notices if notice.topic != "formulas"],
        terms=TERMS,
    )


def _rule_of_thumb(result: "Analysis", rule: Rule) -> str:
    if not rule.conditions or min(rule.catches, rule.right) < _USEFUL_RULE:
        return "No simple rule describes this cluster well."
    return (
        f"Rule of thumb: {rule.in_words(result.prepared.label)}. It catches "
        f"{percent(rule.catches)} of the cluster, and is right {percent(rule.right)} of the time."
    )
