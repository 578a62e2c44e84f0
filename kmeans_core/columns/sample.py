"""`Sample`: what there is to go by in judging a column. `Column`: what it was judged to be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats, Ints
from kmeans_core.base.lazy import cached_property
from kmeans_core.base.vocabulary import mentions
from kmeans_core.tables.table import Table

MOST_CATEGORIES = 60
FEW = 10  # different values
OPTIONAL = "; it can be chosen"
A_CODE = "looks like a code, not an amount"


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # what it is as a feature: a key of `KINDS`
    reason: str = ""  # why it is not a feature by default; empty if it is
    role: str = ""  # "id", "names", "text", "constant" or "blank", if it holds nothing to measure
    blanks: int = 0
    few_integers: bool = False  # so it could be a code or an amount
    repeats: bool = False  # an ID or name that stands on several rows
    unit: str = ""
    battery: tuple[str, ...] = ()  # the columns that share its scale, itself among them
    ranks: Mapping[str, float] = field(default_factory=dict)  # of worded answers, by key
    stand_ins: tuple[float, ...] = ()  # numbers that other columns show to mean "blank"
    scale: tuple[int, int] | None = None  # of a rating: its lowest and highest answer
    answers: int = 0  # how many questions of a survey it stands for

    @property
    def is_optional(self) -> bool:
        """Whether only its kind keeps it from being a feature by default."""
        return self.reason.endswith(OPTIONAL) or self.reason == A_CODE


@dataclass(frozen=True, eq=False)
class Sample:
    table: Table
    name: str
    rows: Ints  # an even draw, the same for all columns

    @property
    def type(self) -> str:
        return self.table.kinds[self.name]

    def mentions(self, vocabulary: frozenset[str]) -> bool:
        return mentions(self.name, vocabulary)

    @cached_property
    def whole(self) -> "pd.Series[Any]":
        return self.table.frame[self.name]

    @cached_property
    def blanks(self) -> int:
        return len(self.whole) - int(self.whole.count())

    @cached_property
    def cells(self) -> "pd.Series[Any]":
        """Some cells that are not blank."""
        drawn = len(self.rows) < len(self.whole) and self.blanks < len(self.whole) / 2
        cells = self.whole.iloc[self.rows] if drawn else self.whole
        return cells.dropna() if self.blanks else cells

    @cached_property
    def numbers(self) -> Floats:
        return self.cells.to_numpy(float) if self.type == "number" else np.empty(0)

    @cached_property
    def counted(self) -> tuple[Any, Ints]:
        """The different values, text in lower case, and how often each occurs."""
        if self.type == "number":
            return np.unique(self.numbers, return_counts=True)
        counts = self.cells.value_counts(sort=False)
        if self.type == "text" and len(counts) < len(self.cells) / 2:
            counts = counts.groupby(counts.index.str.lower(), sort=False).sum()
        return counts.index, counts.to_numpy()

    @property
    def values(self) -> Any:
        return self.counted[0]

    @property
    def counts(self) -> Ints:
        return self.counted[1]

    @property
    def distinct(self) -> int:
        return len(self.counts)

    @property
    def repeats(self) -> bool:
        return bool(len(self.cells) > 1.2 * self.distinct)

    @cached_property
    def is_whole(self) -> bool:
        return self.type == "number" and bool((self.values == np.rint(self.values)).all())

    @property
    def few_integers(self) -> bool:
        small = self.is_whole and self.distinct <= FEW and np.abs(self.values).max() < 100
        return bool(small and self.repeats)

    def texts(self, most: int = MOST_CATEGORIES) -> list[str]:
        """Its different texts, if they are few."""
        return [*self.values] if self.type == "text" and self.distinct <= most else []
