""" "Pick all that apply", with the picks in one cell: Tea; Coffee."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.columns.category import Listed
from kmeans_core.columns.feature import Field, all_blank
from kmeans_core.columns.sample import MOST_CATEGORIES, OPTIONAL, Column, Sample
from kmeans_core.columns.trait import Groups, Trait
from kmeans_core.columns.values import key_of, levels
from kmeans_core.columns.variable import Choices, Variable
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter

_SEPARATORS = ";|,"
_CELLS_JUDGED = 1_000


class PickAll(Listed, frozen=True, kw_only=True, tag="pick_all"):
    """One matrix column for each option. An empty cell is a blank, and counts as average."""

    TITLE, MADE_OF = "Pick all that apply", ("text",)

    separator: str

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        for sample in samples:
            if sample.type != "text" or sample.distinct < 4:
                continue
            texts = sample.values[:_CELLS_JUDGED].tolist()
            cells = [_picks(text, _separator_of(texts[:50])) for text in texts]
            options = Counter(pick for picks in cells for pick in picks)
            several = [picks for picks in cells if len(picks) > 1]
            # In "Springfield, Ohio", each part has its own place. Options mix, and stand alone.
            first, later = (
                {picks[0] for picks in cells if picks},
                {p for s in several for p in s[1:]},
            )
            mixes = len(first & later) >= max(2, min(len(options), MOST_CATEGORIES) / 4)
            common = sum(n for _, n in options.most_common(MOST_CATEGORIES)) > 0.9 * options.total()
            worded = sum(any(map(str.isalpha, option)) for option in options) > len(options) / 2
            if len(several) > len(cells) / 4 and mixes and common and worded:
                reason = f"several picks in a cell{OPTIONAL}"
                yield Column(sample.name, cls.name(), reason, answers=len(options))

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        found = levels(table, about.name)
        texts, times = found.labels.tolist(), Counter[str]()
        separator, written = _separator_of(texts[:_CELLS_JUDGED]), dict[str, str]()
        for text, cells in zip(texts, found.counts(rows).tolist(), strict=True):
            for pick in _picks(text, separator) if cells else ():
                times[written.setdefault(key_of(pick), pick)] += cells
        if not times:
            raise all_blank(about.name)
        labels = tuple(pick for pick, _ in times.most_common(MOST_CATEGORIES))
        return cls(column=about.name, type="text", labels=labels, separator=separator)

    def learned(self, values: Floats, recipe: Recipe) -> Self:
        if self.is_blank(values).all():
            raise all_blank(self.column)
        return self.with_shares(np.nanmean(values, axis=0), recipe)

    @property
    def is_sound(self) -> bool:
        return super().is_sound and self.separator in [*_SEPARATORS]

    def read(self, table: Table) -> Floats:
        """(rows, options): 1 where it is picked."""
        found, options = levels(table, self.column), [*map(key_of, self.labels)]
        cells = ({*_picks(key, self.separator)} for key in found.keys.tolist())
        picked = [[option in picks for option in options] for picks in cells]
        return np.asarray(np.array([*picked, [np.nan] * self.width], float)[found.codes])

    def variables(self, table: Table) -> list[Variable]:
        picked = np.nan_to_num(self.read(table), nan=-1).astype(np.int8)
        return [
            Choices(
                self.column, codes, (f"not {label}", label), featured=(1,), featured_label=label
            )
            for label, codes in zip(self.labels, picked.T, strict=True)
        ]

    def scaled(self, values: Floats) -> Floats:
        return np.asarray(np.nan_to_num((values - self.shares) * self.scale))

    def fields(self) -> list[Field]:
        return [Field(self.column, self.labels[0])]

    def traits(self, values: Floats, groups: Groups, lift: Floats) -> list[Trait]:
        counts = [np.bincount(groups.labels, np.nan_to_num(own), groups.k) for own in values.T]
        known = np.bincount(groups.labels, ~self.is_blank(values), groups.k)
        return self.traits_of(np.transpose(counts), known.astype(float), lift)

    def rule_values(self, values: Floats, trait: Trait) -> Floats:
        return np.asarray(np.nan_to_num(values[:, self.labels.index(trait.value)]))

    def condition(self, trait: Trait, low: float, high: float, label: str) -> str:
        return f"{label} {'lacks' if high < 1 else 'has'} “{trait.value}”"

    def sql_is_blank(self, sql: "SqlWriter") -> "Sql":
        return sql.is_blank(self.column, ())

    def sql_scaled(self, sql: "SqlWriter") -> "list[Sql]":
        return [
            sql.case(
                [
                    (self.sql_is_blank(sql), sql.double(0)),
                    (
                        sql.lists(self.column, label, self.separator),
                        sql.double((1 - s) * self.scale),
                    ),
                ],
                sql.double(-s * self.scale),
            )
            for label, s in zip(self.labels, self.shares, strict=True)
        ]


def _separator_of(texts: Sequence[str]) -> str:
    return next((s for s in _SEPARATORS if sum(s in t for t in texts) > len(texts) / 10), ",")


def _picks(text: str, separator: str) -> list[str]:
    return [*dict.fromkeys(filter(None, map(str.strip, text.split(separator))))]
