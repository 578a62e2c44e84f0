"""`Feature`: what every kind of column knows how to do. kinds.py lists the kinds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgspec
import numpy as np

from kmeans_core.base.arrays import Floats, Mask
from kmeans_core.base.errors import InputError
from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import number, percent
from kmeans_core.columns.sample import Column, Sample
from kmeans_core.columns.trait import Difference, Groups, Trait, difference
from kmeans_core.columns.variable import Variable
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Kind, Table

if TYPE_CHECKING:
    from kmeans_core.export.sql_writer import Sql, SqlWriter


@dataclass(frozen=True)
class Field:
    """One entry of a form in which a row is typed."""

    column: str
    usual: Any  # a number, a date or text
    options: tuple[str, ...] = ()


class Feature(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    """A column as k-means sees it. Its fields are saved in a model: see docs/model.md.

    Values go from the table (`read`) to the matrix (`scaled`). How they are scaled is learned once,
    in two halves: `inspect` finds what is blank or wild, and `learned` sees only the rest.
    """

    TITLE: ClassVar[str]
    MADE_OF: ClassVar[tuple[Kind, ...]]  # the types of column that can be made this kind
    IS_GROUPING: ClassVar[bool] = False  # Its values are counted, not averaged.
    IS_ADDITIVE: ClassVar[bool] = False  # Its values can be added up.
    IS_LOGGABLE: ClassVar[bool] = False
    AVERAGES_PLAINLY: ClassVar[bool] = True  # not around a circle or a globe
    IS_PLACE: ClassVar[bool] = False
    MIDDLING: ClassVar[str] = "near the average"  # names a cluster that does not stand out in it

    column: str
    type: Kind = "number"

    @classmethod
    def recognize(cls, samples: Sequence[Sample]) -> Iterator[Column]:
        """Those of a table's unclaimed columns that are of this kind."""
        raise NotImplementedError

    @classmethod
    def sources(cls, about: Column, chosen: Sequence[Column]) -> tuple[str, ...]:
        """The chosen columns that make one feature with this one; none if it cannot be made."""
        return (about.name,)

    @classmethod
    def inspect(cls, table: Table, about: Column, rows: Mask, recipe: Recipe) -> Self:
        raise NotImplementedError

    def learned(self, values: Floats, recipe: Recipe) -> Self:
        raise NotImplementedError

    @classmethod
    def variables_of(cls, table: Table, about: Column, recipe: Recipe) -> list[Variable]:
        """A column of this kind as it is described, whether or not it is a feature."""
        return cls.inspect(table, about, np.ones(len(table), bool), recipe).variables(table)

    def variables(self, table: Table) -> list[Variable]:
        raise NotImplementedError

    @classmethod
    def require_type(cls, column: str, type: Kind) -> None:
        if type not in cls.MADE_OF:
            holds = {"number": "numbers", "date": "dates", "text": "text"}
            raise InputError(
                f"“{column}” holds {holds[type]}, and the kind “{cls.TITLE}” needs "
                f"{holds[cls.MADE_OF[0]]}. To change its type, go to the Data page."
            )

    @classmethod
    def name(cls) -> str:
        return str(cls.__struct_config__.tag)

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    @property
    def width(self) -> int:
        """How many columns of the matrix it fills."""
        return 1

    @property
    def compass(self) -> Floats:
        """Of a place, (width, 2): the directions east and north at the middle of its rows."""
        raise NotImplementedError

    @property
    def is_sound(self) -> bool:
        """Whether its fields, perhaps from a damaged file, can be computed with."""
        raise NotImplementedError

    def read(self, table: Table) -> Floats:
        """An entry for each row, in the file's units, with NaN for a blank by default."""
        raise NotImplementedError

    def is_blank(self, values: Floats) -> Mask:
        return np.asarray(np.isnan(values if values.ndim == 1 else values[:, 0]))

    def scaled(self, values: Floats) -> Floats:
        """(rows, width), or (rows,) for a width of 1. Blanks are filled."""
        raise NotImplementedError

    def unscaled_size(self, values: Floats, scaled: Floats) -> Floats:
        """What would count toward the distance with no scaling."""
        return values

    def notices(self, table: Table, rows: Mask, label: str, new_rows: bool) -> Iterator[Notice]:
        """What the user should know about this feature in these rows."""
        yield from ()

    @property
    def filling(self) -> str:
        """What a blank counts as."""
        return "average"

    def fields(self) -> list[Field]:
        raise NotImplementedError

    def averages(self, values: Floats, groups: Groups) -> dict[str, Any]:
        """For `Analysis.means`: by column, each cluster's mean in the file's units."""
        return {}

    def traits(self, values: Floats, groups: Groups, lift: Floats) -> list[Trait]:
        """`lift` is (width, k): how far each cluster lies from the mean, in standard deviations."""
        raise NotImplementedError

    def named(self, label: str) -> str:
        """What its values are values of."""
        return label

    def part_names(self, label: str) -> list[str]:
        """For each of its columns of the matrix; empty for one that has no "more" and "less"."""
        return [self.named(label)] if self.width == 1 else [""] * self.width

    def show(self, value: float, digits: int = 3) -> str:
        return number(value, digits)

    def strength(self, trait: Trait, cluster: int) -> float:
        """How well a trait would serve in the cluster's name."""
        return abs(float(trait.lift[cluster]))

    def phrase(self, trait: Trait, cluster: int, label: str, graded: bool) -> str:
        """For a name: high income. `graded` allows "highest"."""
        raise NotImplementedError

    def fact(self, trait: Trait, cluster: int, label: str) -> str:
        """For a card: average income is 98,000 (56,000 overall)."""
        own, overall = trait.show(trait.typical[cluster]), trait.show(trait.overall)
        return f"{trait.measure} {label} is {own} ({overall} overall)"

    def difference(self, trait: Trait, cluster: int, label: str) -> Difference:
        """For a card's bars: what `fact` says in words."""
        if trait.measure == "share":
            return difference(
                f"{label}: {trait.value}", trait.means, trait.overall, cluster, trait, percent
            )
        figures, overall, name = trait.means, trait.overall_mean, self.named(label)
        # Equal medians would say nothing.
        if trait.medians is not None and self.show(trait.medians[cluster]) != self.show(
            trait.overall
        ):
            figures, overall, name = trait.medians, trait.overall, f"{name}, median"
        return difference(name, figures, overall, cluster, trait, self.show)

    def rule_values(self, values: Floats, trait: Trait) -> Floats:
        """What a rule of thumb compares with its thresholds."""
        return values

    def condition(self, trait: Trait, low: float, high: float, label: str) -> str:
        """low < value <= high, in words."""
        limits = [("over", low), ("at most", high)]
        parts = (f"{word} {self.show(v, 12)}" for word, v in limits if np.isfinite(v))
        return f"{label} {' but '.join(parts)}"

    def sql_is_blank(self, sql: "SqlWriter") -> "Sql":
        raise NotImplementedError

    def sql_scaled(self, sql: "SqlWriter") -> "list[Sql]":
        """Its columns of the matrix."""
        raise NotImplementedError

    def sql_cost(self, sql: "SqlWriter", centroid: Floats) -> "list[Sql]":
        """Its terms of the distance to a centroid."""
        return [sql.cost(*pair) for pair in zip(sql.scaled(self), centroid, strict=True)]


def stretch(column: str, recipe: Recipe) -> float:
    """The factor that makes a feature of weight 2 count in the inertia as two features would."""
    weight = recipe.weights.get(column, 1.0)
    return weight if recipe.metric == "manhattan" else float(weight**0.5)


def all_blank(column: str) -> InputError:
    return InputError(f"“{column}” is blank in all the rows in use. Take it out of the features.")
