"""`Worded`: what ordered answers and yes/no have in common. Each wording stands for a number."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, quoted
from kmeans_core.columns.answer_words import means_dont_know
from kmeans_core.columns.feature import Field
from kmeans_core.columns.scalar import Scalar
from kmeans_core.columns.values import key_of, levels, spellings_of
from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter


class Worded(Scalar, frozen=True, kw_only=True):
    IS_GROUPING = True

    answers: tuple[str, ...]  # each spelling that was seen, lowest first
    ranks: tuple[float, ...]
    blank_rank: float | None = None  # An empty tick box means "no".

    @staticmethod
    def wordings(
        table: Table, columns: tuple[str, ...], ranks: Mapping[str, float]
    ) -> dict[str, Any]:
        """The fields that say how these columns spell their answers."""
        seen = dict.fromkeys(text for name in columns for text in spellings_of(table, name))
        used = {key_of(text) for text in seen}
        texts = [*(t for t in seen if key_of(t) in ranks), *(k for k in ranks if k not in used)]
        answers = tuple(sorted(texts, key=lambda text: ranks[key_of(text)]))
        return {"answers": answers, "ranks": tuple(float(ranks[key_of(t)]) for t in answers)}

    @property
    def is_sound(self) -> bool:
        ranks = (*self.ranks, self.blank_rank or 0)
        listed = len(self.answers) == len(self.ranks) > 0 and max(map(abs, ranks)) < 1e6
        return listed and super().is_sound

    @property
    def is_linear(self) -> bool:
        return False

    def _level_ranks(self, table: Table) -> Floats:
        ranks = dict(zip(map(key_of, self.answers), self.ranks, strict=True))
        return np.array(
            [ranks.get(key, np.nan) for key in levels(table, self.column).keys.tolist()]
        )

    def read(self, table: Table) -> Floats:
        blank = np.nan if self.blank_rank is None else self.blank_rank
        return np.append(self._level_ranks(table), blank)[levels(table, self.column).codes]

    def notices(self, table: Table, rows: Mask, label: str, new_rows: bool) -> Iterator[Notice]:
        found = levels(table, self.column)
        unranked = np.flatnonzero(np.isnan(self._level_ranks(table))).tolist()
        odd: list[int] = [i for i in unranked if not means_dont_know(found.labels[i])]
        if odd and (cells := int(found.counts(rows)[odd].sum())):
            summary = f"In “{label}”, {count(cells, 'cell')} off the scale count as blank"
            text = f"{summary}: {quoted([*found.labels[odd]], 3)}."
            yield Notice("unseen", text, (self.column,), f"{summary}.")

    def fields(self) -> list[Field]:
        options = tuple(dict(zip(self.ranks, self.answers, strict=True)).values())
        return [Field(self.column, None, options)]

    def sql_value(self, sql: "SqlWriter") -> "Sql":
        by_rank = [
            (sql.is_one_of(self.column, self._spelled(rank), self.answers), sql.double(rank))
            for rank in dict.fromkeys(self.ranks)
        ]
        if self.blank_rank is not None:
            by_rank.append((sql.is_blank(self.column, self.answers), sql.double(self.blank_rank)))
        return sql.case(by_rank, None)

    def _spelled(self, rank: float) -> list[str]:
        return [text for text, own in zip(self.answers, self.ranks, strict=True) if own == rank]
