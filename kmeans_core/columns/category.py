"""Categories, and numbers that are codes: one matrix column each, together weighing as one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from msgspec.structs import replace

from kmeans_core.base import vocabulary
from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, quoted
from kmeans_core.columns.answer_words import NO, YES
from kmeans_core.columns.feature import Feature, Field, all_blank, stretch
from kmeans_core.columns.sample import A_CODE, MOST_CATEGORIES, OPTIONAL, Column, Sample
from kmeans_core.columns.trait import FEW_ROWS, Groups, Trait
from kmeans_core.columns.values import keys_of, levels, spellings_by_level
from kmeans_core.columns.variable import Choices, Variable
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter


_BLANK, _UNSEEN = -1, -2
_BATTERY = 3


class Listed(Feature, frozen=True, kw_only=True):
    """What a category and "pick all that apply" share: scaled = (has it - its share) * scale."""

    IS_GROUPING = True

    labels: tuple[str, ...]
    shares: tuple[float, ...] = ()
    scale: float = 1.0

    @property
    def width(self) -> int:
        return len(self.labels)

    @property
    def is_sound(self) -> bool:
        keys = keys_of(pd.Index(self.labels, dtype="str"))
        return (
            len(self.labels) == len(self.shares) == keys.nunique() > 0
            and all(0 <= share <= 1 for share in self.shares)
            and 0 < self.scale < 1e12
            and self.type in self.MADE_OF
        )

    def with_shares(self, shares: Floats, recipe: Recipe) -> Self:
        # Standardized, the columns' variances add up to 1, as one number's does. Otherwise two
        # different categories are 1 apart, like the two ends of a min-max scale.
        unlike = float(shares @ (1 - shares)) or 1.0
        standardized = recipe.scaling not in ("minmax", "none")
        if recipe.metric == "manhattan":
            scale = 0.5 / unlike if standardized else 0.5
        else:
            scale = (unlike if standardized else 2.0) ** -0.5
        return replace(self, shares=(*shares.tolist(),), scale=scale * stretch(self.column, recipe))

    def part_names(self, label: str) -> list[str]:
        return [f"{label}: {value}" for value in self.labels]

    def unscaled_size(self, values: Floats, scaled: Floats) -> Floats:
        return scaled / self.scale

    def traits_of(self, counts: Floats, known: Floats, lift: Floats) -> list[Trait]:
        """`counts` is (k, labels); `known` (k,) counts the rows that are not blank."""
        with np.errstate(invalid="ignore"):
            shares = counts / known[:, None]
        overall = counts.sum(axis=0) / known.sum()
        return [
            Trait(self, self.column, shares[:, i], overall[i], lift[i], "share", value=label)
            for i, label in enumerate(self.labels)
            if counts[:, i].sum() >= FEW_ROWS
        ]

    def strength(self, trait: Trait, cluster: int) -> float:
        """It must hold for most of the cluster."""
        return max(float(trait.lift[cluster]), 0) if trait.means[cluster] > 0.5 else 0.0

    def phrase(self, trait: Trait, cluster: int, label: str, graded: bool) -> str:
        return f"{label}: {trait.value}"

    def fact(self, trait: Trait, cluster: int, label: str) -> str:
        own, overall = trait.show(trait.means[cluster]), trait.show(trait.overall)
        return f"{own} have {label} “{trait.value}” ({overall} overall)"


class Category(Listed, frozen=True, kw_only=True, tag="category"):
    """A blank, rare or unseen value counts as average."""

    TITLE, MADE_OF = "Category", ("text", "number")

    spellings: tuple[tuple[str, ...], ...]  # of each label, as seen; SQL cannot fold all cases

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        texts = [sample for sample in samples if sample.type == "text"]
        # Questions that share their answers are a survey's, in whatever language.
        batteries: defaultdict[frozenset[str], list[str]] = defaultdict(list)
        for sample in sorted(texts, key=lambda sample: -sample.distinct):
            own = frozenset(sample.texts(11)) or frozenset([sample.name])
            wider = (s for s in batteries if own <= s and len(own) > len(s) / 2)
            batteries[next(wider, own)].append(sample.name)
        for values, names in batteries.items():
            battery = tuple(name for name in texts[0].table.kinds if name in names)
            # Yes, No and "No internet service" are facts of a contract, not answers on a scale.
            asked = int(len(names) >= _BATTERY and not (values & YES and values & NO))
            for name in names:
                reason = f"a category{OPTIONAL}"
                yield Column(name, cls.name(), reason, battery=battery, answers=asked)
        for sample in samples:
            if sample.is_whole and _is_a_code(sample, texts, samples):
                yield Column(sample.name, cls.name(), A_CODE)

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        found = levels(table, about.name)
        counts = found.counts(rows)
        most = min(MOST_CATEGORIES, np.count_nonzero(counts))
        common = np.argsort(-counts, kind="stable")[:most]
        if not len(common):
            raise all_blank(about.name)
        return cls(
            column=about.name,
            type=table.kinds[about.name],
            labels=tuple(found.labels[common]),
            spellings=spellings_by_level(table, about.name, common),
        )

    def learned(self, values: Floats, recipe: Recipe) -> Self:
        counts = np.bincount(values[values >= 0].astype(np.intp), minlength=self.width)
        if not counts.any():
            raise all_blank(self.column)
        return self.with_shares(counts / counts.sum(), recipe)

    @property
    def is_sound(self) -> bool:
        written = pd.Series([text for spellings in self.spellings for text in spellings])
        numeric = self.type == "text" or pd.to_numeric(written, errors="coerce").notna().all()
        return super().is_sound and len(self.spellings) == self.width and bool(numeric)

    def read(self, table: Table) -> Floats:
        """Each row's place in `labels`; or -1 for a blank, and -2 for another value."""
        found = levels(table, self.column)
        places = keys_of(pd.Index(self.labels, dtype="str")).get_indexer(found.keys)
        return np.append(np.where(places < 0, _UNSEEN, places), float(_BLANK))[found.codes]

    def variables(self, table: Table) -> list[Variable]:
        codes, labels = self.read(table).astype(np.int8), self.labels
        if (rare := codes == _UNSEEN).any():
            codes[rare], labels = self.width, (*labels, "(any other)")
        return [Choices(self.column, codes, labels, is_grouping=True)]

    def is_blank(self, values: Floats) -> Mask:
        return np.asarray(values == _BLANK)

    def scaled(self, values: Floats) -> Floats:
        lines = np.vstack([np.eye(self.width) - self.shares, np.zeros((2, self.width))])
        return np.asarray((lines * self.scale)[values.astype(np.intp)])

    def notices(self, table: Table, rows: Mask, label: str, new_rows: bool) -> Iterator[Notice]:
        if len(unseen := np.flatnonzero((self.read(table) == _UNSEEN) & rows)):
            values = table.text(self.column).take(unseen[:1_000]).unique().to_pylist()
            why = f"are not among the {MOST_CATEGORIES} most common"
            text = (
                f"In “{label}”, the values of {count(len(unseen), 'row')} ({quoted(values, 3)}) "
                f"{'were not in the original table' if new_rows else why}, so they count as "
                "average in that feature."
            )
            summary = f"In “{label}”, rare values count as average in that feature."
            yield Notice("unseen", text, (self.column,), summary)

    def fields(self) -> list[Field]:
        return [Field(self.column, self.labels[0], self.labels)]

    def traits(self, values: Floats, groups: Groups, lift: Floats) -> list[Trait]:
        counts = groups.counts(values.astype(np.intp), self.width).astype(float)
        known = np.bincount(groups.labels, values != _BLANK, groups.k).astype(float)
        return self.traits_of(counts, known, lift)

    def rule_values(self, values: Floats, trait: Trait) -> Floats:
        return np.asarray(values == self.labels.index(trait.value), dtype=np.float64)

    def condition(self, trait: Trait, low: float, high: float, label: str) -> str:
        return f"{label} {'is not' if high < 1 else 'is'} “{trait.value}”"

    def sql_is_blank(self, sql: "SqlWriter") -> "Sql":
        return sql.is_blank(self.column, self.labels)

    def sql_cost(self, sql: "SqlWriter", centroid: Floats) -> "list[Sql]":
        """Each value's cost is known in advance, so one CASE serves for all matrix columns."""
        values = self.scaled(np.array([*range(self.width), _UNSEEN], float))
        *costs, otherwise = map(sql.double, sql.costs(values, centroid))

        def place() -> "list[Sql]":
            tests = (sql.is_one_of(self.column, spelled, self.labels) for spelled in self.spellings)
            numbered = [(test, sql.double(code)) for code, test in enumerate(tests)]
            return [sql.step("category", sql.case(numbered, None))]

        [code] = sql.once(self.column, place)
        return [sql.case([(code.eq(i), cost) for i, cost in enumerate(costs)], otherwise)]


def _is_a_code(sample: Sample, texts: Sequence[Sample], others: Sequence[Sample]) -> bool:
    parts, values = vocabulary.words(sample.name), sample.values
    if parts[-1:] and parts[-1] in vocabulary.ALWAYS_A_CODE and not {"of", "per"} & {*parts}:
        return True
    if sample.mentions(vocabulary.AMOUNT):
        return False
    if (
        len(parts) == 1
        and sample.mentions(vocabulary.DATE_PART)
        and 0 <= values[0] < values[-1] < 54
    ):
        return "date" in sample.table.kinds.values() or any(
            other.mentions(vocabulary.YEAR) for other in others
        )
    if sample.few_integers:
        two_or_three = values.tolist() == [1, 2, 3] or (len(values) == 2 and np.ptp(values) == 1)
        if sample.mentions(vocabulary.CODE) or (two_or_three and len(sample.cells) >= 20):
            return True
    # Small numbers that say just what a column of text says: 5 for Arkansas.
    if not (sample.repeats and values[0] >= 0 and values[-1] <= 2 * sample.distinct):
        return False
    frame = sample.table.frame
    return any(
        len(frame[[sample.name, text.name]].iloc[sample.rows].dropna().drop_duplicates())
        == sample.distinct
        for text in texts
        if text.distinct == sample.distinct > 3
    )
