"""Ordered answers: disagree to agree, never to always, "5 - very much", and ranges like 18–24."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import percent
from kmeans_core.columns.answer_words import is_agreement, means_dont_know, rank_answers, scale_of
from kmeans_core.columns.feature import all_blank
from kmeans_core.columns.sample import OPTIONAL, Column, Sample
from kmeans_core.columns.scalar import Relative
from kmeans_core.columns.trait import Difference, Groups, Trait, difference
from kmeans_core.columns.values import key_of, levels
from kmeans_core.columns.variable import Choices, Variable
from kmeans_core.columns.worded import Worded
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

MOST_ANSWERS = 25


class Ordered(Worded, frozen=True, kw_only=True, tag="ordered"):
    """Answers count as 1 to n. "Don't know" is blank."""

    TITLE, MADE_OF, LEVEL = "Ordered answers", ("text",), "gap"

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        batteries: list[tuple[str | tuple[str, ...], set[str], list[str]]] = []
        for sample in samples:
            if not (sample.texts(MOST_ANSWERS) and (scale := _scale(sample, samples))):
                continue
            keys = {*levels(sample.table, sample.name).keys.tolist()}
            for own_scale, shared, names in batteries:
                if scale == own_scale and 2 * len(keys & shared) > min(len(keys), len(shared)):
                    shared |= keys
                    names.append(sample.name)
                    break
            else:
                batteries.append((scale, keys, [sample.name]))
        for scale, shared, names in batteries:
            ranks = rank_answers(shared, scale) if isinstance(scale, str) else _in_order(scale)
            for name in names if len({*ranks.values()}) > 2 else ():
                reason = f"ordered answers{OPTIONAL}"
                yield Column(name, cls.name(), reason, battery=(*names,), ranks=ranks, answers=1)

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        by_hand = recipe.orders.get(about.name)
        if by_hand is not None:
            if len({*map(key_of, by_hand)}) < 2:
                raise InputError(f"An order for “{about.name}” needs two answers at least.")
            ranks = {key_of(text): float(rank) for rank, text in enumerate(by_hand, 1)}
        else:
            ranks = {**about.ranks} or _known_order(table, about)
        if not ranks:
            raise all_blank(about.name)
        wordings = cls.wordings(table, (*about.battery[:20], about.name), ranks)
        return cls(column=about.name, type="text", **wordings)

    @property
    def level(self) -> Relative:
        """Bands of age or income are no ratings."""
        return "" if scale_of(self.answers, [1] * len(self.answers)) == "ranges" else self.LEVEL

    def traits(self, values: Floats, groups: Groups, lift: Floats) -> list[Trait]:
        [trait] = super().traits(values, groups, lift)
        if self.relative:
            return [trait]
        middle, blank = self._middle, 0 * values
        sides = [(values < middle) + blank, (values > middle) + blank]
        return [replace(trait, sides=np.array([[*groups.means(s), np.nanmean(s)] for s in sides]))]

    def variables(self, table: Table) -> list[Variable]:
        ranks, values = sorted({*self.ranks}), self.read(table)
        codes = np.where(np.isnan(values), -1, np.searchsorted(ranks, values)).astype(np.int8)
        labels = tuple(self._spelled(rank)[0] for rank in ranks)
        high = tuple(code for code, rank in enumerate(ranks) if rank > self._middle)
        low = tuple(code for code, rank in enumerate(ranks) if rank < self._middle)
        if not high:
            return [Choices(self.column, codes, labels, True)]
        above = labels[high[0]] + " or higher" * (len(high) > 1)
        below = labels[low[-1]] + " or lower" * (len(low) > 1)
        return [Choices(self.column, codes, labels, True, False, high, above, low, below)]

    @property
    def _middle(self) -> float:
        return (self.ranks[0] + self.ranks[-1]) / 2

    def _side(self, high: int) -> str:
        """What those above or below the middle do: agree, or answer “Often” or higher."""
        if is_agreement(self.answers, self.ranks, self._middle):
            return ("disagree", "agree")[high]
        beyond = [r for r in self.ranks if r != self._middle and (r > self._middle) == high]
        return self._from((min if high else max)(beyond, default=self._middle), high)

    def fact(self, trait: Trait, cluster: int, label: str) -> str:
        if trait.sides is None or np.isnan(trait.means[cluster]):
            return super().fact(trait, cluster, label)
        high = int(trait.lift[cluster] > 0)
        own, overall = percent(trait.sides[high, cluster]), percent(trait.sides[high, -1])
        side = self._side(high)
        what = f"for {label}" if side.startswith("answer") else f"with “{label}”"
        return f"{own} {side} {what} ({overall} overall)"

    def difference(self, trait: Trait, cluster: int, label: str) -> Difference:
        if trait.sides is None:
            return super().difference(trait, cluster, label)
        high = int(trait.lift[cluster] > 0)
        name = f"{label}: {self._side(high).removeprefix('answer ')}"
        return difference(
            name, trait.sides[high, :-1], trait.sides[high, -1], cluster, trait, percent
        )

    def _from(self, rank: float, upward: int) -> str:
        at_an_end = rank == self.ranks[-1 if upward else 0]
        beyond = "" if at_an_end else " or higher" if upward else " or lower"
        return f"answer “{self._spelled(rank)[0]}”{beyond}"

    def condition(self, trait: Trait, low: float, high: float, label: str) -> str:
        inside = [rank for rank in self.ranks if low < rank <= high]
        if self.relative or not inside:
            return super().condition(trait, low, high, label)
        if np.isfinite(low) and np.isfinite(high):
            ends = dict.fromkeys(f"“{self._spelled(rank)[0]}”" for rank in (inside[0], inside[-1]))
            return f"{label} is {' to '.join(ends)}"
        upward = int(np.isfinite(low))
        return f"{label} is {self._from(inside[upward - 1], upward).removeprefix('answer ')}"


def all_answers(table: Table, about: Column) -> list[str]:
    """Of the column's whole battery, each in one spelling."""
    given = (levels(table, name).labels[:60].tolist() for name in (*about.battery, about.name))
    return [*{key_of(text): text for texts in given for text in texts}.values()]


def default_order(table: Table, about: Column) -> tuple[str, ...]:
    """A column's answers from lowest to highest, as far as that is known, to be put right."""
    texts = {key_of(text): text for text in all_answers(table, about)}
    coded = [*map(key_of, table.note(about.name).answers)]
    place = about.ranks or {key: coded.index(key) if key in coded else len(coded) for key in texts}
    known = [key for key in texts if key in place and not means_dont_know(key)]
    return tuple(texts[key] for key in sorted(known, key=lambda key: (place[key], key)))


def _known_order(table: Table, about: Column) -> dict[str, float]:
    """For a column that the user calls ordered. The alphabet is no order of answers."""
    order, keys = default_order(table, about), levels(table, about.name).keys[:60].tolist()
    if scale := scale_of(keys, [1] * len(keys)):
        return rank_answers(keys, scale)
    if len(order) > 2 and not table.note(about.name).answers:
        raise InputError(
            f"The order of the answers in “{about.name}” is not one that we know. Use “Put "
            "answers in order”, under Features."
        )
    return _in_order(order)


def _scale(sample: Sample, others: Sequence[Sample]) -> str | tuple[str, ...] | None:
    """The name of a scale that we know; or SPSS's labels, if they are an order and no mere list."""
    known = scale_of(sample.texts(), sample.counts.tolist())
    note = sample.table.note(sample.name)
    if note.answers:
        shared = sum(sample.table.note(other.name).answers == note.answers for other in others) > 2
        # Labels that we know keep their meaning, even where 1 stands for "strongly agree".
        return known or (note.answers if note.is_ordinal or shared else None)
    return known


def _in_order(answers: tuple[str, ...]) -> dict[str, float]:
    known = (text for text in answers if not means_dont_know(text))
    return {key_of(text): rank for rank, text in enumerate(known, 1)}
