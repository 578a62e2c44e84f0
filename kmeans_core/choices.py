"""`Choices`: all that a visitor has decided about one table, as one value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import ReadOptions, Table

_NAMINGS_KEPT = 30


@dataclass(frozen=True)
class Choices:
    reading: ReadOptions = field(default_factory=ReadOptions)
    recipe: Recipe = field(default_factory=Recipe)
    # By the clustering's fingerprint, so that a name can never land on a different group.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    model: str | None = None  # a restored model's JSON, in force until the recipe changes
    total: str | None = None  # the column whose total the cards share out; "" for none
    pinned: "Choices | None" = None  # those that gave the pinned result

    def changed(self, **changes: Any) -> Self:
        """With another recipe. Centroids that were kept or restored belong to the old one."""
        changes.setdefault("centroids", None)
        recipe = replace(self.recipe, **changes)
        return self if recipe == self.recipe else replace(self, recipe=recipe, model=None)

    def named(self, fingerprint: str, names: tuple[str, ...]) -> Self:
        others = [item for item in self.names.items() if item[0] != fingerprint]
        return replace(self, names=dict([*others, (fingerprint, names)][-_NAMINGS_KEPT:]))

    def pinning(self) -> Self:
        return replace(self, pinned=replace(self, pinned=None))

    def reread(self, reading: ReadOptions, table: Table) -> Self:
        """For the same file read another way: choices about columns that are gone are dropped."""
        recipe, have = self.recipe, table.kinds.keys()
        grouping = (
            recipe.grouping if recipe.grouping and {*recipe.grouping.columns} <= have else None
        )
        known = {*have, *(summary.name for summary in grouping.summaries)} if grouping else have
        columns = recipe.columns if {*(recipe.columns or ())} <= known else None
        filters = tuple(rule for rule in recipe.filters if rule.column in known)
        kept = self.changed(columns=columns, filters=filters, grouping=grouping)
        return replace(kept, reading=reading, model=None)
