"""The time of day, on a circle, so that 23:00 is next to 0:00."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.columns.round import Round
from kmeans_core.columns.sample import Column, Sample
from kmeans_core.columns.trait import Groups, Trait
from kmeans_core.columns.values import amounts
from kmeans_core.columns.variable import Choices, Variable
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table
from kmeans_core.tables.units import TIME_OF_DAY, with_unit

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter

_RADIANS_AN_HOUR = np.pi / 12
_SPAN = 3  # hours


class TimeOfDay(Round, frozen=True, kw_only=True, tag="time_of_day"):
    TITLE, MADE_OF = "Time of day", ("number",)

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        for sample in samples:
            if sample.type != "number":
                continue
            named = sample.mentions(vocabulary.HOUR_OF_DAY) and "per" not in sample.name.lower()
            in_hours = named and sample.values[0] >= 0 and 13 <= sample.values[-1] <= 24
            if in_hours or sample.table.unit(sample.name) == TIME_OF_DAY:
                yield Column(sample.name, cls.name(), unit=TIME_OF_DAY)

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        return cls(column=about.name)

    @property
    def width(self) -> int:
        return 2

    def read(self, table: Table) -> Floats:
        return amounts(table, self.column)

    def variables(self, table: Table) -> list[Variable]:
        """In spans of the clock, since 23:00 and 1:00 do not average to noon."""
        codes = np.nan_to_num(self.read(table) % 24 // _SPAN, nan=-1).astype(np.int8)
        spans = tuple(f"{hour:02}:00–{hour + _SPAN - 1:02}:59" for hour in range(0, 24, _SPAN))
        return [Choices(self.column, codes, spans)]

    def points(self, values: Floats) -> Floats:
        """On a circle that is 24 hours around."""
        angles = values * _RADIANS_AN_HOUR
        return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) / _RADIANS_AN_HOUR)

    def show(self, value: float, digits: int = 3) -> str:
        return with_unit(value, TIME_OF_DAY)

    def averages(self, values: Floats, groups: Groups) -> dict[str, Any]:
        x, y = map(groups.means, self.points(values).T)
        return {self.column: np.arctan2(y, x) / _RADIANS_AN_HOUR % 24}

    def traits(self, values: Floats, groups: Groups, lift: Floats) -> list[Trait]:
        means = self.averages(values, groups)[self.column]
        overall = np.arctan2(self.center[1], self.center[0]) / _RADIANS_AN_HOUR % 24
        return [Trait(self, self.column, means, float(overall), np.sqrt((lift**2).mean(axis=0)))]

    def phrase(self, trait: Trait, cluster: int, label: str, graded: bool) -> str:
        return f"{label} around {self.show(np.round(trait.means[cluster]))}"

    def fact(self, trait: Trait, cluster: int, label: str) -> str:
        return f"{label} is around {self.show(trait.means[cluster])}"

    def rule_values(self, values: Floats, trait: Trait) -> Floats:
        return np.asarray(np.round(values * 60) / 60)

    def sql_points(self, sql: "SqlWriter") -> "list[Sql]":
        angle = sql.amount(self.column) * sql.double(_RADIANS_AN_HOUR)
        return [sql.call(way, angle) * sql.double(1 / _RADIANS_AN_HOUR) for way in ("COS", "SIN")]
