"""Which rows the filters let through."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import listing, quoted
from kmeans_core.columns.values import as_date, keys_of, levels, required_amounts
from kmeans_core.recipe import Filter
from kmeans_core.tables.table import Table


def passing_rows(table: Table, filters: Sequence[Filter]) -> Mask:
    """A filter on a column that this table lacks lets every row through."""
    passing = np.ones(len(table), bool)
    for rule in filters:
        if rule.column not in table.kinds:
            continue
        if rule.keep is not None or rule.drop:
            found = levels(table, rule.column)
            allowed = ~found.keys.isin(keys_of(pd.Index(rule.drop, dtype="str")))
            if rule.keep is not None:
                allowed &= found.keys.isin(keys_of(pd.Index(rule.keep, dtype="str")))
            passing &= np.append(allowed, rule.keep is None)[found.codes]
        if rule.low is not None or rule.high is not None:
            if rule.low is not None and rule.high is not None and rule.high < rule.low:
                raise InputError(f"In the filter on “{rule.column}”, To is below From.")
            values = required_amounts(table, rule.column)
            passing &= values >= (-np.inf if rule.low is None else rule.low)
            passing &= values <= (np.inf if rule.high is None else rule.high)
    return passing


def filter_in_words(rule: Filter, is_date: bool) -> str:
    """What a row must meet: “Year” is 2026."""

    def show(value: float) -> str:
        return as_date(value) if is_date else f"{value:.10g}"

    limits = {
        word: show(v) for word, v in (("from", rule.low), ("up to", rule.high)) if v is not None
    }
    parts = [" ".join(f"{word} {text}" for word, text in limits.items())] if limits else []
    if len(limits) == 2 and limits["from"] == limits["up to"]:
        parts = [limits["from"]]
    if rule.keep is not None:
        parts.append(quoted(rule.keep, 3, "or") or "nothing")
    if rule.drop:
        parts.append(f"not {quoted(rule.drop, 3, 'or')}")
    return f"“{rule.column}” is {' and '.join(parts) or 'anything'}"


def what_they_keep(table: Table, filters: Sequence[Filter]) -> str:
    rules = (rule for rule in filters if rule.column in table.kinds)
    kept = [filter_in_words(rule, table.kinds[rule.column] == "date") for rule in rules]
    return f"They keep only those where {listing(kept)}."
