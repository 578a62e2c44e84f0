"""What each column holds, and whether it makes a sensible feature."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Ints
from kmeans_core.base.wording import percent
from kmeans_core.tables.names import names_an_id, words
from kmeans_core.tables.table import Table

Role = Literal["amount", "code", "category", "date", "id", "names", "text", "constant", "blank"]

MOST_CATEGORIES = 60

CUSTOMER_WORDS = {"customer", "customerid", "cust", "client", "user", "member", "buyer", "kunde"}

_SAMPLE = 20_000
_FEW = 10
_POSTAL = {
    "zip",
    "zipcode",
    "postal",
    "postcode",
    "plz",
    "pincode",
    "phone",
    "telephone",
    "fax",
    "mobile",
    "tel",
}
_CODE_WORDS = {
    "channel", "region", "type", "class", "category", "group", "code", "origin", "gender", "sex",
    "status", "segment", "cluster", "label", "target", "zone", "species", "country", "state",
    "department", "store", "race", "marital", "flag", "variety",
}  # fmt: skip
_AMOUNT_WORDS = {
    "rating", "score", "count", "number", "num", "n", "qty", "quantity", "years", "age", "stars",
    "children", "kids", "visits", "orders", "frequency", "level", "size", "satisfaction", "q",
    "amount", "total", "sum", "mean", "days", "price", "sales", "rows",
}  # fmt: skip


@dataclass(frozen=True)
class Column:
    name: str
    role: Role
    reason: str  # why it is not a feature by default; empty if it is
    blanks: int
    few_integers: bool = False  # so it could be a code or an amount
    repeats: bool = False  # an ID that stands on several rows

    @property
    def is_category(self) -> bool:
        return self.role in ("code", "category", "names", "text")


_surveys: "WeakKeyDictionary[Table, dict[str, Column]]" = WeakKeyDictionary()


def survey(table: Table) -> Mapping[str, Column]:
    """Describe every column, once for as long as the table lives."""
    if table not in _surveys:
        _surveys[table] = _survey(table)
    return _surveys[table]


def _survey(table: Table) -> dict[str, Column]:
    rows = np.arange(len(table))
    if len(rows) > _SAMPLE:
        rows = np.sort(np.random.default_rng(0).choice(len(table), _SAMPLE, replace=False))
    return {name: _describe(table, name, rows) for name in table.kinds}


def default_columns(columns: Mapping[str, Column]) -> tuple[str, ...]:
    """The amounts. A table with none falls back on the next best kinds of column."""
    tiers: list[Callable[[Column], bool]] = [
        lambda column: not column.reason,
        lambda column: column.role == "code" and column.few_integers,
        lambda column: column.role == "amount",
        lambda column: column.role == "category",
    ]
    for suits in tiers:
        if chosen := tuple(name for name, column in columns.items() if suits(column)):
            return chosen
    return ()


def with_overrides(columns: Mapping[str, Column], codes: Mapping[str, bool]) -> dict[str, Column]:
    """The survey, with the user's word on which numbers are codes and which are amounts."""
    changed = dict(columns)
    for name, is_code in codes.items():
        if name in columns and columns[name].role in ("amount", "code", "id"):
            if is_code and columns[name].role != "code":
                changed[name] = replace(columns[name], role="code", reason="marked as a code")
            elif not is_code and columns[name].role == "code":
                changed[name] = replace(columns[name], role="amount", reason="")
    return changed


def repeating_id(columns: Mapping[str, Column]) -> str | None:
    """An ID that stands on several rows; a customer's, if there is one."""
    ids = [name for name, column in columns.items() if column.repeats and column.role == "id"]
    return min(ids, key=lambda name: not CUSTOMER_WORDS & {*words(name)}, default=None)


def label_column(columns: Mapping[str, Column]) -> str | None:
    """The column that best names a row in a chart."""
    names = [name for name, column in columns.items() if column.role == "names"]
    ids = [name for name, column in columns.items() if column.role == "id"]
    return next(iter([*names, *ids]), None)


def _describe(table: Table, name: str, rows: Ints) -> Column:
    whole = table.frame[name]
    blanks = len(whole) - int(whole.count())
    if blanks == len(whole):
        return Column(name, "blank", "all blank", blanks)
    if name == table.key or name in table.index:
        return Column(name, "id", "what each row stands for", blanks)
    sample = (whole.iloc[rows] if blanks < len(whole) / 2 else whole).dropna()
    kind = table.kinds[name]
    counts = (sample.str.lower() if kind == "text" else sample).value_counts(sort=False).to_numpy()
    if len(counts) == 1 and (kind == "text" or whole.min() == whole.max()):
        return Column(name, "constant", "the same in every row", blanks)

    repeats = bool(counts.sum() > 1.2 * len(counts))
    role: Role
    few_integers = False
    if kind == "date":
        role, reason = "date", "a date; if chosen, it counts as days"
    elif kind == "text":
        role, reason = _text_role(name, sample, len(counts))
    else:
        values = sample.to_numpy(float)
        integers = bool((values == np.rint(values)).all())
        few_integers = integers and len(counts) <= _FEW and np.abs(values).max() < 100 and repeats
        role, reason = "amount", ""
        if integers:
            role, reason = _integer_role(
                name, whole, len(counts), few_integers, name in table.unnamed
            )
            if _is_saved_index(table, name):
                role, reason = "id", "row numbers"
    if role in ("amount", "code", "category"):
        if blanks > len(whole) / 2:
            reason = f"mostly blank ({percent(blanks / len(whole))})"
        elif counts.max() >= 0.95 * counts.sum():
            reason = (
                f"nearly constant (one value in {percent(counts.max() / counts.sum())} of rows)"
            )
    return Column(name, role, reason, blanks, few_integers, repeats and role in ("id", "names"))


def _is_saved_index(table: Table, name: str) -> bool:
    """pandas and R put the row numbers first, with no header. Filtered, they have gaps."""
    alone_unnamed = table.unnamed == {name} and len(table.kinds) > 1
    return (alone_unnamed and name == table.frame.columns[0]) or name.startswith("Unnamed: 0")


def _text_role(name: str, sample: "pd.Series[str]", distinct: int) -> tuple[Role, str]:
    head = sample.iloc[:500]
    if _POSTAL & {*words(name)}:
        return "text", "a postal code or phone number"
    coded = head.str.fullmatch(r"\S*[0-9]\S*").mean() > 0.9
    # "Member" over yes and no, or "User" over a few kinds of user, names no ID.
    few_kinds = distinct <= min(_FEW, len(sample) / 4) and not coded and "id" not in words(name)
    if (names_an_id(name) and not few_kinds) or (
        coded and distinct > min(MOST_CATEGORIES, 0.9 * len(sample))
    ):
        return "id", "an ID"
    if head.str.len().mean() > 45:
        return "text", "free text"
    if distinct <= min(MOST_CATEGORIES, max(len(sample) / 2, 2)):
        return "category", "a category; it can be chosen"
    if distinct > len(sample) / 2 or "name" in words(name):
        return "names", "names, which label the rows"
    return "text", "text with many different values"


def _integer_role(
    name: str, whole: "pd.Series[float]", distinct: int, few: bool, unnamed: bool
) -> tuple[Role, str]:
    parts, filled = words(name), whole.dropna().to_numpy(float)
    # Row numbers rise by one, apart from rows that were deleted.
    steps = np.diff(filled[:_SAMPLE])
    counts_up = (steps > 0).all() and np.mean(steps == 1) > 0.8 and not _AMOUNT_WORDS & {*parts}
    if counts_up and (
        len(filled) >= 20 or (filled[0] in (0, 1) and (unnamed or names_an_id(name)))
    ):
        return "id", "row numbers"
    if _POSTAL & {*parts} and np.median(filled) >= 1_000:  # "Phone calls" is a count.
        return "text", "a postal code or phone number"
    if names_an_id(name) and not (few and parts[-1] != "id"):
        return "id", "an ID"
    if (parts[-1:] == ["code"] and "of" not in parts) or (
        few and _CODE_WORDS & {*parts} and not _AMOUNT_WORDS & {*parts}
    ):
        return "code", "looks like a code, not an amount"
    if few and len(filled) >= 20 and not _AMOUNT_WORDS & {*parts}:
        if distinct == 2 and filled.max() - filled.min() == 1:
            return "code", "yes/no, or a code with two values; it can be chosen"
        if distinct == 3 and filled.min() == 1 and filled.max() == 3:
            return "code", "looks like a code, not an amount"
    dense = len(filled) >= 50 and np.ptp(filled) < 1.05 * len(filled)
    # Amounts of twelve digits vary in length; card numbers and barcodes do not.
    long = len(filled) >= 20 and filled.min() >= 1e11 and np.ptp(np.floor(np.log10(filled))) == 0
    if (dense or (long and not {"time", "timestamp", "ts"} & {*parts})) and whole.is_unique:
        return "id", "an ID"
    return "amount", ""
