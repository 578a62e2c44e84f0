"""Dates, which count as days."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from kmeans_core.base.arrays import Floats
from kmeans_core.columns.amount import Amount
from kmeans_core.columns.feature import Field
from kmeans_core.columns.sample import Column, Sample
from kmeans_core.columns.trait import Groups, Trait
from kmeans_core.columns.values import as_date, day_of


class Date(Amount, frozen=True, kw_only=True, tag="date"):
    TITLE, MADE_OF, IS_ADDITIVE, LEVEL, SIDES = "Date", ("date",), False, "", ("late", "early")

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        for sample in samples:
            if sample.type == "date":
                yield Column(sample.name, cls.name(), "a date; if chosen, it counts as days")

    def show(self, value: float, digits: int = 3) -> str:
        return as_date(value)

    def fields(self) -> list[Field]:
        return [Field(self.column, day_of(self.fill))]

    def averages(self, values: Floats, groups: Groups) -> dict[str, Any]:
        return {self.column: pd.to_datetime(groups.means(values), unit="D").round("s")}

    def rule_values(self, values: Floats, trait: Trait) -> Floats:
        return np.floor(values)
