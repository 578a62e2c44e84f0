"""`Recipe`: every choice that changes the clusters, as one value that round-trips through JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, get_args

import msgspec
import numpy as np

from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_K, MOST_SET_ASIDE
from kmeans_core.base.wording import listing

Scaling = Literal["standard", "minmax", "robust", "learned", "none"]
Blanks = Literal["median", "mean", "drop"]
Outliers = Literal["wild", "keep", "cap", "set_aside"]
SCALINGS = {
    "standard": "Standard",
    "minmax": "Min-max",
    "robust": "Robust",
    "learned": "Learned",
    "none": "None",
}
METRICS = {"euclidean": "Euclidean", "manhattan": "Manhattan", "cosine": "Cosine"}
Operation = Literal["sum", "difference", "ratio", "years"]
How = Literal["sum", "mean", "count", "latest", "rows", "days", "days_since"]


@dataclass(frozen=True)
class Filter:
    """Which rows take part, by one column. Dates are given as days since 1970."""

    column: str
    keep: tuple[str, ...] | None = None
    drop: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Summary:
    """One column of a "one row per…" table.

    "count" counts different values, "rows" counts lines, "days" counts different days, and
    "days_since" is the days from the key's last date to the table's. `times` multiplies each
    value by another column first. With `where`, only lines count whose value in that column
    `equals` the text; a date's is its month, as in "2026-03".
    """

    name: str
    column: str
    how: How
    times: str | None = None
    where: str | None = None
    equals: str | None = None


@dataclass(frozen=True)
class Grouping:
    """One row per value of `key`. `date` says which line is the latest; lines need both."""

    key: str
    summaries: tuple[Summary, ...]
    date: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns of the file that it reads."""
        used = [name for s in self.summaries for name in (s.column, s.times, s.where)]
        return tuple(dict.fromkeys(name for name in (self.key, self.date, *used) if name))


@dataclass(frozen=True)
class NewColumn:
    """A column made from others, row by row.

    "difference" and "ratio" take two columns, and a ratio is blank where it divides by zero.
    "years" is the time from one column's date, or year, up to `until`, such as "2026-12-31".
    """

    name: str
    how: Operation
    columns: tuple[str, ...]
    until: str | None = None


@dataclass(frozen=True)
class Recipe:
    """Every choice that changes the clusters. docs/python.md lists the fields and their values.

    None, or a column that a mapping does not name, means "choose for me".

    Example:
        >>> recipe = Recipe(["income", "spending"], scaling="robust", k=5)
        >>> Recipe.from_json(recipe.to_json()) == recipe
        True
    """

    columns: Sequence[str] | None = None
    scaling: Scaling = "standard"
    k: int | None = None
    seed: int = 0
    metric: Literal["euclidean", "manhattan", "cosine"] = "euclidean"
    log: Mapping[str, bool] = field(default_factory=dict)
    categories: Mapping[str, bool] = field(default_factory=dict)  # numbers that are codes
    weights: Mapping[str, float] = field(default_factory=dict)
    blanks: Blanks = "median"
    keep_sparse_rows: bool = False  # cluster rows that have over half of their features blank
    stand_ins: bool = True  # count values such as -999 as blank
    outliers: Outliers = "wild"
    filters: tuple[Filter, ...] = ()
    grouping: Grouping | None = None
    centroids: tuple[tuple[float, ...], ...] | None = None  # scaled; used instead of a search
    compare: Literal["level", "pattern"] = "level"
    kinds: Mapping[str, str] = field(default_factory=dict)
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # answers, lowest first
    new_columns: tuple[NewColumn, ...] = ()
    spread: bool = True  # a long table, where no columns and no grouping are chosen
    learned_k: int | None = None  # the k that a learned scaling suits; by default, `k`
    set_aside: tuple[int, ...] = ()  # rows of the file, from 1, that are flagged by hand

    def __post_init__(self) -> None:
        if self.columns is not None:
            names = [self.columns] if isinstance(self.columns, str) else self.columns
            object.__setattr__(self, "columns", tuple(dict.fromkeys(map(str, names))))
        for name, kind in _FIELDS.items():
            if name != "columns":
                object.__setattr__(self, name, _checked(name, getattr(self, name), kind))
        for k in self.k, self.learned_k:
            if k is not None and not 2 <= k <= MAX_K:
                raise InputError(f"k must be from 2 to {MAX_K}, not {k}.")
        if len(self.set_aside) > MOST_SET_ASIDE:
            raise InputError(
                f"Up to {MOST_SET_ASIDE:,} rows can be set aside. To leave out more, use a filter."
            )
        if self.seed < 0 or not all(0 < weight <= 1e6 for weight in self.weights.values()):
            raise InputError("The seed must not be negative, and weights must be above zero.")

    def __hash__(self) -> int:
        return hash(self.to_json())

    def to_json(self) -> str:
        return msgspec.json.encode(self, order="deterministic").decode()

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            return msgspec.json.decode(text, type=cls)
        except msgspec.DecodeError as error:
            raise InputError(f"These are not the choices of a recipe: {error}.") from error


_FIELDS = {each.name: each.type for each in fields(Recipe)}


def _checked(name: str, value: object, kind: Any) -> object:
    """`value` in the one form that JSON gives back, so that equal choices compare equal."""
    try:
        plain = msgspec.to_builtins(value, enc_hook=lambda item: np.asarray(item).tolist())
        return msgspec.convert(plain, kind)
    except (msgspec.ValidationError, TypeError, RecursionError) as error:
        allowed = [repr(option) for option in get_args(kind) if isinstance(option, str)]
        advice = f"Choose {listing(allowed, last='or')}" if allowed else str(error)
        raise InputError(f"The recipe's {name} cannot be {value!r}. {advice}.") from error
