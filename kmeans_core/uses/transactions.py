"""A log of purchases to one row per customer: recency, frequency and monetary value."""

from collections.abc import Iterable

import pandas as pd

from kmeans_core.recipe import Recipe
from kmeans_core.shape.purchases import MADE_BY_RFM, LogColumns
from kmeans_core.shape.rows import select_rows
from kmeans_core.tables.read import Data, as_table


def rfm(
    data: Data,
    *,
    customer: str,
    date: str,
    amount: str,
    price: str | None = None,
    order: str | None = None,
    carry: Iterable[str] = (),
) -> pd.DataFrame:
    """One row per customer. Refunds net out; lines with no customer or no date are left out.

    `recency` is the days before the log's last date, `frequency` the different orders (or days,
    without `order`), and `monetary` the sum of `amount`, times `price` if that is given.
    `.attrs["notices"]` says what was left out.

    Args:
        data: The log, with one line for each purchase.
        customer, date, amount: Its columns that hold these.
        price: With this, `amount` is a quantity.
        order: The column that tells orders apart.
        carry: Further columns. Numbers are summed; of the rest, the latest value is kept.

    Example:
        >>> from kmeans_core import sample_table
        >>> rfm(sample_table("Orders"), customer="customer", date="date", amount="amount").shape
        (600, 3)
    """
    columns = LogColumns(customer, date, amount, price, order, tuple(carry))
    if isinstance(data, pd.DataFrame):
        used = [
            *dict.fromkeys(n for n in (customer, date, amount, price, order, *columns.carry) if n)
        ]
        data = data[used] if {*used} <= {*data.columns} else data
    table = as_table(data)
    rows = select_rows(table, Recipe(grouping=columns.grouping(table)))
    customers = rows.table.frame.set_index(rows.table.key)
    customers.attrs["notices"] = [notice.text for notice in rows.notices]
    customers.attrs[MADE_BY_RFM] = True
    return customers
