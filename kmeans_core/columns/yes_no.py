"""Yes or no, 0 or 1, and tick boxes, which are empty for no."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Self

import numpy as np

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import percent
from kmeans_core.columns.answer_words import NO, YES, means_dont_know
from kmeans_core.columns.sample import OPTIONAL, Column, Sample
from kmeans_core.columns.trait import Groups, Trait
from kmeans_core.columns.values import key_of, levels
from kmeans_core.columns.variable import Choices, Variable
from kmeans_core.columns.worded import Worded
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table


class YesNo(Worded, frozen=True, kw_only=True, tag="yes_no"):
    TITLE, MADE_OF = "Yes/no", ("text", "number")

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        for is_box, run in groupby(samples, _could_be_a_box):
            side_by_side = [*run]
            for sample in side_by_side:
                ticked = is_box and (len(side_by_side) > 1 or {*sample.values} <= YES)
                if not (ticked or _is_yes_or_no(sample)):
                    continue
                is_short = len(vocabulary.words(sample.name)) <= 3
                if is_short and sample.mentions(vocabulary.OUTCOME):
                    yield Column(sample.name, cls.name(), "probably an outcome, not a cause")
                else:
                    yield Column(sample.name, cls.name(), f"yes/no{OPTIONAL}", answers=1)

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        keys = [key for key in levels(table, about.name).keys[:50] if not means_dont_know(key)]
        ranks = {key: float(key in YES | {"1"}) for key in keys if key in YES | NO | {"0", "1"}}
        is_box = len(keys) == 1 and ranks.get(keys[0]) != 0
        if is_box:
            ranks = {keys[0]: 1}
        elif len({*ranks.values()}) < 2 and len(keys) == 2:
            ranks = {key: rank for rank, key in enumerate(sorted(keys))}
        if not ranks or (len(keys) > 2 and len({*ranks.values()}) < 2):
            raise InputError(f"“{about.name}” does not hold two values, so it cannot be yes/no.")
        wordings = cls.wordings(table, (about.name,), ranks)
        blank = 0.0 if is_box else None
        return cls(column=about.name, type=table.kinds[about.name], blank_rank=blank, **wordings)

    def _fill(self, known: Floats, recipe: Recipe) -> float:
        return float(known.mean())  # The median would put every blank on the larger side.

    @property
    def filling(self) -> str:
        return "average"

    def _said(self, yes: bool) -> str:
        spelled = self._spelled(float(yes))
        plain = self.blank_rank is not None or {*map(key_of, self.answers)} <= YES | NO | {"0", "1"}
        return ("yes" if yes else "no") if plain or not spelled else spelled[0]

    def variables(self, table: Table) -> list[Variable]:
        codes = np.nan_to_num(self.read(table), nan=-1).astype(np.int8)
        no, yes = self._said(False), self._said(True)
        return [Choices(self.column, codes, (no, yes), featured=(1,), featured_label=yes)]

    def traits(self, values: Floats, groups: Groups, lift: Floats) -> list[Trait]:
        shares, overall = groups.means(values), float(np.nanmean(values))
        return [Trait(self, self.column, shares, overall, lift[0], "share", value=self._said(True))]

    def strength(self, trait: Trait, cluster: int) -> float:
        """It must hold for most of the cluster."""
        lift = float(trait.lift[cluster])
        return abs(lift) if lift * (trait.means[cluster] - 0.5) > 0 else 0.0

    def phrase(self, trait: Trait, cluster: int, label: str, graded: bool) -> str:
        return f"{label}: {self._said(trait.lift[cluster] > 0)}"

    def fact(self, trait: Trait, cluster: int, label: str) -> str:
        own, overall = trait.show(trait.means[cluster]), percent(trait.overall)
        return f"{label} is “{trait.value}” for {own} ({overall} overall)"

    def condition(self, trait: Trait, low: float, high: float, label: str) -> str:
        return f"{label} is “{self._said(high >= 1)}”"


def _could_be_a_box(sample: Sample) -> bool:
    """One value, and otherwise empty."""
    if sample.distinct != 1 or sample.blanks < 0.02 * len(sample.whole) or sample.type == "date":
        return False
    return sample.values[0] == 1 if sample.type == "number" else sample.values[0] not in NO


def _is_yes_or_no(sample: Sample) -> bool:
    if sample.type == "number":
        is_count = sample.mentions(vocabulary.AMOUNT) and len(vocabulary.words(sample.name)) <= 3
        return sample.values.tolist() == [0, 1] and len(sample.cells) >= 20 and not is_count
    given = {text for text in sample.texts(8) if not means_dont_know(text)}
    return given <= YES | NO and bool(given & YES and given & NO)
