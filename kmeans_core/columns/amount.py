"""Amounts: numbers that can be compared, averaged and mostly added up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

import numpy as np
from msgspec.structs import replace

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.notices import Notice
from kmeans_core.columns.feature import all_blank
from kmeans_core.columns.sample import Column, Sample
from kmeans_core.columns.scalar import LARGEST, Relative, Scalar
from kmeans_core.columns.tails import stand_in, tail
from kmeans_core.columns.values import amounts
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Kind, Table
from kmeans_core.tables.units import YEAR

PANEL_YEAR = "the year of a panel, in which the same things come again"

_NEW_ROWS_CHECKED = 5_000


class Amount(Scalar, frozen=True, kw_only=True, tag="amount"):
    TITLE, IS_ADDITIVE, IS_LOGGABLE = "Amount", True, True
    MADE_OF: ClassVar[tuple[Kind, ...]] = ("number",)
    LEVEL: ClassVar[Relative] = "share"

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        numeric = [sample for sample in samples if sample.type == "number"]
        shared = _shared_stand_ins(numeric)
        for sample in numeric:
            in_years = sample.is_whole and sample.values[0] >= 1500 and sample.values[-1] <= 2100
            is_panel = in_years and _repeats_evenly(sample)
            is_year = is_panel or (in_years and sample.mentions(vocabulary.YEAR | vocabulary.BIRTH))
            yield Column(
                sample.name,
                cls.name(),
                PANEL_YEAR if is_panel else "",
                unit=YEAR if is_year else sample.table.unit(sample.name),
                stand_ins=shared.get(sample.name, ()),
            )

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        values = amounts(table, about.name)
        known = values[rows & ~np.isnan(values)]
        if not len(known):
            raise all_blank(about.name)
        codes = about.stand_ins or stand_in(known) if recipe.stand_ins else ()
        return cls(
            column=about.name, type=table.kinds[about.name], unit=about.unit, stand_ins=codes
        )

    def with_tails(self, values: Floats, recipe: Recipe) -> Self:
        ordered = np.sort(values[~np.isnan(values)])
        if not len(ordered):
            raise all_blank(self.column)
        found = tail(np.clip(ordered, -LARGEST, LARGEST))
        skewed = found.skewed and self.type == "number" and self.unit != YEAR
        by_default = skewed and recipe.scaling != "none" and not self.relative
        unusual = found.outliers or found.wild
        return replace(
            self,
            skewed=skewed,
            outlier_limits=unusual,
            log_scale=found.log_scale if recipe.log.get(self.column, by_default) else None,
            fences={"wild": found.wild, "set_aside": unusual}.get(recipe.outliers),
            caps=unusual if recipe.outliers == "cap" else None,
        )

    def notices(self, table: Table, rows: Mask, label: str, new_rows: bool) -> Iterator[Notice]:
        """For new rows: whether they seem to be in another unit, such as 0.13 for 13%."""
        yield from super().notices(table, rows, label, new_rows)
        if not new_rows or self.relative or self.fill <= 0:
            return
        values = self.read(table)[:_NEW_ROWS_CHECKED]
        values = values[~np.isnan(values)]
        if len(values) >= 5 and (median := float(np.median(values))) > 0:
            unlike = not 1 / 30 < median / self.fill < 30
            if unlike and (values < self.fill).mean() in (0, 1):
                text = (
                    f"“{label}” is typically {self.show(median)} here, but was "
                    f"{self.show(self.fill)} in the original table. Check that it is in the "
                    "same unit (a workbook holds 13% as 0.13), or these clusters will be wrong."
                )
                yield Notice("unit", text, (self.column,))


def _repeats_evenly(sample: Sample) -> bool:
    """Years in even steps, each on about as many rows: the same things, measured again."""
    steps, counts = np.diff(sample.values), sample.counts
    if not len(steps) or counts.min() < 3 or sample.values[0] < 1800:
        return False
    is_even = np.ptp(steps) == 0 and counts.max() <= 1.15 * np.median(counts)
    if is_even and (sample.mentions(vocabulary.YEAR) or (sample.distinct > 2 and steps[0] <= 10)):
        return not sample.mentions(vocabulary.AMOUNT | vocabulary.BIRTH)
    # An uneven panel shows in a name or ID that has each year only once.
    table, rows = sample.table, slice(0, 5_000)
    keys = [name for name, kind in table.kinds.items() if kind == "text"][:3]
    return sample.mentions(vocabulary.YEAR) and any(
        len(part := table.frame[[name, sample.name]].iloc[rows]) > 2 * part[name].nunique()
        and not part.duplicated().any()
        for name in keys
    )


def _shared_stand_ins(samples: Sequence[Sample]) -> dict[str, tuple[float, ...]]:
    """A logger that is down writes the same impossible number, such as -200, in every column."""
    suspects = defaultdict(list)
    for sample in samples:
        if sample.distinct > 5 and sample.counts[0] > 1:
            lowest, others = sample.values[0], sample.values[1:]
            if lowest <= -9 and others[0] - lowest > max(np.ptp(others) / 2 * (others[0] < 0), 5):
                suspects[lowest].append(sample)
    found: dict[str, tuple[float, ...]] = {}
    for code, sharing in suspects.items():
        rows = np.array([sample.whole.to_numpy()[sample.rows] == code for sample in sharing])
        together = rows.sum(axis=0) > 1
        for sample, own in zip(sharing, rows, strict=True):
            if (own & together).sum() > together.sum() / 10 and (own & together).sum() > 1:
                found[sample.name] = (float(code),)
    return found
