"""`Scalar`: what all kinds that fill one column of the matrix have in common."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from msgspec.structs import replace

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_VALUE
from kmeans_core.base.notices import Notice
from kmeans_core.columns.feature import Feature, Field, all_blank, stretch
from kmeans_core.columns.tails import Fences, logged, unlogged
from kmeans_core.columns.trait import Groups, Trait
from kmeans_core.columns.values import amounts
from kmeans_core.columns.variable import Numbers, Variable, sorted_sample
from kmeans_core.recipe import Recipe, Scaling
from kmeans_core.tables import units
from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter

LARGEST = MAX_VALUE / 1e20
Relative = Literal["", "share", "gap"]


class Scalar(Feature, frozen=True, kw_only=True):
    """scaled = (log(cap(fill(value))) - center) / spread, each step only where it applies."""

    LEVEL: ClassVar[Relative] = ""  # how "compare by pattern" takes a row's own level out
    SIDES: ClassVar[tuple[str, str]] = "high", "low"

    unit: str = ""
    stand_ins: tuple[float, ...] = ()  # numbers that mean "blank"
    relative: Relative = ""  # By pattern, the value is a share of the row's total, or a gap.
    skewed: bool = False
    fences: Fences | None = None  # a row with a value outside is flagged
    caps: Fences | None = None
    outlier_limits: Fences | None = None  # whatever is done about those outside
    log_scale: float | None = None
    fill: float = 0.0
    center: float = 0.0
    spread: float = 1.0  # the feature's weight is folded in

    @property
    def level(self) -> Relative:
        return "" if self.unit == units.YEAR else self.LEVEL

    def with_tails(self, values: Floats, recipe: Recipe) -> Self:
        """With what is wild or skewed among these values. A bounded scale has no tails."""
        return self

    def learned(self, values: Floats, recipe: Recipe) -> Self:
        known = values[~np.isnan(values)]
        if not len(known):
            raise all_blank(self.column)
        if np.abs(known).max() > LARGEST and not self.caps:
            raise InputError(
                f"“{self.column}” holds numbers too large to compute with. Divide the column by "
                "a large number in your spreadsheet, or take it out of the features."
            )
        filled = replace(self, fill=self._fill(known, recipe))
        center, spread = _center_and_spread(filled.scaled(values), recipe.scaling)
        return replace(filled, center=center, spread=spread / stretch(self.column, recipe))

    def _fill(self, known: Floats, recipe: Recipe) -> float:
        return float(known.mean() if recipe.blanks == "mean" else np.median(known))

    @property
    def is_sound(self) -> bool:
        sizes = (self.spread, 1 if self.log_scale is None else self.log_scale)
        values = (self.fill, self.center, *(self.caps or ()))
        in_range = max(map(abs, values)) < MAX_VALUE
        return all(1e-200 < v < MAX_VALUE for v in sizes) and in_range and self.type in self.MADE_OF

    @property
    def is_linear(self) -> bool:
        """Whether a mean of scaled values is the scaled mean of the numbers in the file."""
        return not self.log_scale and not self.relative and self.type == "number"

    def read(self, table: Table) -> Floats:
        values = amounts(table, self.column)
        if self.stand_ins:
            return np.where(np.isin(values, self.stand_ins), np.nan, values)
        return values

    def variables(self, table: Table) -> list[Variable]:
        values = self.read(table)
        return [Numbers(self.column, values, self.with_tails(sorted_sample(values), Recipe()))]

    def outside(self, values: Floats) -> Mask:
        low, high = self.fences or (-np.inf, np.inf)
        return (values < low) | (values > high)

    def scaled(self, values: Floats) -> Floats:
        out: Floats = np.where(np.isnan(values), self.fill, values)
        # However wild a value is, its square must stay finite.
        np.clip(out, *(self.caps or (-LARGEST, LARGEST)), out=out)
        if self.log_scale:
            out = logged(out, self.log_scale)
        out -= self.center
        out /= self.spread
        return out

    def uncapped(self) -> Self:
        return replace(self, caps=None)

    def for_drawing(self) -> Self:
        """With no scaling but its log, if it has one."""
        return replace(self, caps=None, center=0.0, spread=1.0)

    def unscaled(self, scaled: Floats) -> Floats:
        values = scaled * self.spread + self.center
        return unlogged(values, self.log_scale) if self.log_scale else values

    def show(self, value: float, digits: int = 3) -> str:
        unit = {"share": units.FRACTION, "gap": ""}.get(self.relative, self.unit)
        if abs(value) < 1e-12 * self.spread and not self.log_scale:
            value = 0  # what rounding leaves of a mean of zero
        return units.with_unit(value, unit, digits)

    def named(self, label: str) -> str:
        forms = {
            "share": f"share {label}" if label[:3] in ("at ", "in ") else f"share of {label}",
            "gap": f"{label} against the row's own average",
        }
        return forms.get(self.relative, label)

    def axis_title(self, label: str) -> str:
        return f"{self.named(label)} (log scale)" if self.log_scale else self.named(label)

    @property
    def filling(self) -> str:
        return self.show(self.fill)

    def notices(self, table: Table, rows: Mask, label: str, new_rows: bool) -> Iterator[Notice]:
        if self.stand_ins and not new_rows:
            present = np.intersect1d(self.stand_ins, amounts(table, self.column)[rows])
            if len(present):
                codes = " ".join(f"{code:.10g}" for code in present)
                # findings.py words one sentence for all columns that have some.
                yield Notice("stand_in", codes, (self.column,))

    def fields(self) -> list[Field]:
        return [Field(self.column, None if self.relative else self.fill)]

    def averages(self, values: Floats, groups: Groups) -> dict[str, Any]:
        return {self.column: groups.means(values)}

    def traits(self, values: Floats, groups: Groups, lift: Floats) -> list[Trait]:
        parts = self, self.column, groups.means(values), float(np.nanmean(values)), lift[0]
        if self.skewed or self.log_scale:  # A few large values would sway a mean.
            return [Trait(*parts, "median", groups.medians(values), float(np.nanmedian(values)))]
        return [Trait(*parts)]

    def strength(self, trait: Trait, cluster: int) -> float:
        """Nothing is called high whose own figure is below the whole table's, or is blank."""
        lift = float(trait.lift[cluster])
        return abs(lift) if lift * (trait.typical[cluster] - trait.overall) >= 0 else 0.0

    def phrase(self, trait: Trait, cluster: int, label: str, graded: bool) -> str:
        if self.relative:
            return f"{'more' if trait.lift[cluster] > 0 else 'less'} {_spoken(label)}"
        sides = ("late", "early") if self.unit == units.YEAR else self.SIDES
        return f"{trait.direction(cluster, *sides, graded)} {_spoken(label)}"

    def fact(self, trait: Trait, cluster: int, label: str) -> str:
        own, overall = trait.show(trait.typical[cluster]), trait.show(trait.overall)
        label = _spoken(label)
        if own == overall:  # Equal medians would say nothing.
            own, overall = trait.show(trait.means[cluster]), trait.show(trait.overall_mean)
            return f"average {self.named(label)} is {own} ({overall} overall)"
        return super().fact(trait, cluster, self.named(label))

    def condition(self, trait: Trait, low: float, high: float, label: str) -> str:
        return super().condition(trait, low, high, self.named(label))

    def sql_value(self, sql: "SqlWriter") -> "Sql":
        """What `read` gives, with NULL for a blank."""
        value = sql.amount(self.column)
        for code in self.stand_ins:
            value = sql.call("NULLIF", value, sql.double(code))
        return value

    def sql_is_blank(self, sql: "SqlWriter") -> "Sql":
        return sql.is_null(sql.value(self))

    def sql_scaled(self, sql: "SqlWriter") -> "list[Sql]":
        value = sql.relative(sql.value(self), self.relative)
        value = sql.call("COALESCE", value, sql.double(self.fill))
        if self.caps:
            value = sql.step("filled", value)
            low, high = map(sql.double, self.caps)
            value = sql.case([(value < low, low), (value > high, high)], value)
        if self.log_scale:
            value = sql.step("filled", value)
            size = sql.call("ABS", value) * sql.double(1 / self.log_scale) + sql.double(1)
            value = sql.call("SIGN", value) * sql.call("LN", size)
        return [sql.less(value, self.center) * sql.double(1 / self.spread)]


def _spoken(label: str) -> str:
    """A header that is a year or a time would be a bare number in a sentence: in 1995, at 08:00."""
    if re.fullmatch(r"(18|19|20)\d\d(-\d\d)?", label):
        return f"in {label}"
    return f"at {label}" if re.fullmatch(r"[\d:.]+", label) else label


def _center_and_spread(values: Floats, scaling: Scaling) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    if scaling == "none":
        return 0.0, 1.0
    if scaling == "minmax" or low == high:
        return low, high - low or 1.0
    deviation = float((values / (high - low)).std()) * (high - low)
    if scaling in ("standard", "learned"):
        return float(values.mean()), deviation
    lower, median, upper = map(float, np.percentile(values, [25, 50, 75]))
    return median, upper - lower or deviation  # Mostly equal values have no middle half.
