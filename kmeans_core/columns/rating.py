"""Ratings: several questions answered in whole numbers on one scale, such as 1 to 5."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.notices import Notice
from kmeans_core.columns.sample import Column, Sample
from kmeans_core.columns.scalar import Scalar
from kmeans_core.columns.trait import Trait
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter

_BATTERY = 3  # columns at least
_TOP = 10
# What surveys write for "don't know" and "no answer". Any negative number may be one too.
_USUAL_CODES = {9, 66, 77, 88, 95, 96, 97, 98, 99, 777, 888, 997, 998, 999, 9999}


class Rating(Scalar, frozen=True, kw_only=True, tag="rating"):
    TITLE, MADE_OF, LEVEL = "Rating", ("number",), "gap"

    scale: tuple[float, float] | None = None  # A code outside it is blank, even a new one.

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        scales = {s: scale for s in samples if (scale := _scale_of(s))}
        common = Counter(scales.values())
        batteries = defaultdict(list)
        for sample, (low, high) in scales.items():
            # On a question that nobody gave a 1, the scale still starts at 1.
            wider = [(a, b) for a, b in common if 0 <= low - a <= 2 and 0 <= b - high <= 2]
            batteries[max(wider, key=common.__getitem__)].append(sample)
        for (low, high), battery in batteries.items():
            reaches_top = sum(_share(s, high) > 0.02 for s in battery) > len(battery) / 2
            asked = sum(not _names_a_count(sample.name) for sample in battery)
            if asked >= _BATTERY and reaches_top:  # Counts thin out toward their top.
                yield from cls._columns_of(battery, low, high)

    @classmethod
    def _columns_of(cls, battery: list[Sample], low: int, high: int) -> Iterator[Column]:
        off = {s.name: {v for v in s.values.tolist() if not low <= v <= high} for s in battery}
        times = Counter(value for values in off.values() for value in values)
        codes = {v for v, n in times.items() if v < 0 or v in _USUAL_CODES or n > 1}
        counts = {name for name in off if _names_a_count(name)}  # A household of 9 is no code.
        names = tuple(
            name for name, own in off.items() if own <= codes and not (own and name in counts)
        )
        stand_ins = tuple(sorted({code for name in names for code in off[name]}))
        for name in names if len(names) >= _BATTERY else ():
            yield Column(
                name, cls.name(), battery=names, stand_ins=stand_ins, scale=(low, high), answers=1
            )

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        if not (recipe.stand_ins and about.scale):
            return cls(column=about.name)
        widest = -_TOP if about.scale[0] < 0 else 0, _TOP
        return cls(column=about.name, stand_ins=about.stand_ins, scale=widest)

    def read(self, table: Table) -> Floats:
        values = super().read(table)
        return np.where(self._is_off(values), np.nan, values)

    def _is_off(self, values: Floats) -> Mask:
        low, high = self.scale or (-np.inf, np.inf)
        return (values < low) | (values > high)

    def notices(self, table: Table, rows: Mask, label: str, new_rows: bool) -> Iterator[Notice]:
        yield from super().notices(table, rows, label, new_rows)
        values = super().read(table)[rows]
        if len(codes := np.unique(values[self._is_off(values)])):
            yield Notice("stand_in", " ".join(f"{c:.10g}" for c in codes[:20]), (self.column,))

    def sql_value(self, sql: "SqlWriter") -> "Sql":
        value = super().sql_value(sql)
        if not self.scale:
            return value
        low, high = map(sql.double, self.scale)
        return sql.case([((value >= low).and_(value <= high), value)], None)

    def phrase(self, trait: Trait, cluster: int, label: str, graded: bool) -> str:
        if "rank" in vocabulary.words(label) and not self.relative:  # "High" could mean first.
            return f"{label} around {trait.means[cluster]:.0f}"
        return super().phrase(trait, cluster, label, graded)


def _names_a_count(name: str) -> bool:
    """A whole question may mention anything, and N1 is an item's number."""
    parts = vocabulary.words(name)
    return parts != ("n",) and len(parts) <= 4 and vocabulary.mentions(name, vocabulary.COUNT)


def _share(sample: Sample, value: int) -> float:
    return float(sample.counts[sample.values == value].sum() / len(sample.cells))


def _scale_of(sample: Sample) -> tuple[int, int] | None:
    """The run of small whole numbers that holds most of the column, with at most a few beyond."""
    if not (sample.is_whole and sample.repeats and 2 <= sample.distinct <= _TOP + 5):
        return None
    if vocabulary.words(sample.name)[-1:] == ("id",):
        return None
    small = np.abs(sample.values) <= _TOP
    if not small.any():
        return None
    values, counts = sample.values[small], sample.counts[small]
    # One level may have gone unused, but 9 above 7 and -1 below 1 are codes.
    steps = np.diff(values)
    ends = (steps > 2) | ((steps == 2) & ((values[1:] == 9) | (values[:-1] < 0)))
    run = np.r_[0, ends.cumsum()]
    inside = run == np.bincount(run, counts).argmax()
    low, high = int(values[inside][0]), int(values[inside][-1])
    if counts[inside].sum() < 0.6 * len(sample.cells) or sample.distinct - inside.sum() > 4:
        return None
    return (low, high) if high - low >= 3 or (high - low == 2 and high > 3) else None
