"""Which rows the filters let through."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Mask
from kmeans_core.base.errors import InputError
from kmeans_core.columns.values import keys_of, levels, required_amounts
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


def why_none_pass(table: Table, filters: Sequence[Filter]) -> str:
    """A sentence to append, if one filter alone lets nothing through, as last year's does."""
    for rule in filters:
        if not passing_rows(table, [rule]).any():
            if rule.low is not None and rule.low == rule.high:
                return f" The filter on “{rule.column}” keeps only {rule.low:.10g}; see Features."
            return f" None passes the filter on “{rule.column}”; see Features."
    return ""
