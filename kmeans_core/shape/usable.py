"""A recipe as far as a table allows it. The rest waits until its columns are back."""

from dataclasses import replace

from kmeans_core.base.wording import quoted
from kmeans_core.recipe import NewColumn, Recipe
from kmeans_core.tables.table import Table


def usable(recipe: Recipe, table: Table) -> Recipe:
    new_columns: set[NewColumn] = set()

    def with_new(names: set[str]) -> set[str]:
        for new in recipe.new_columns:
            if {*new.columns} <= names:
                new_columns.add(new)
                names = names | {new.name}
        return names

    in_lines = in_rows = with_new({*table.kinds})
    grouping = (
        recipe.grouping if recipe.grouping and {*recipe.grouping.columns} <= in_lines else None
    )
    if grouping:
        in_rows = with_new({grouping.key, *(summary.name for summary in grouping.summaries)})
    columns = recipe.columns and (tuple(name for name in recipe.columns if name in in_rows) or None)
    filters = tuple(rule for rule in recipe.filters if rule.column in in_lines | in_rows)
    changes = {
        "columns": columns,
        "filters": filters,
        "grouping": grouping,
        "new_columns": tuple(new for new in recipe.new_columns if new in new_columns),
    }
    if all(getattr(recipe, name) == value for name, value in changes.items()):
        return recipe
    return replace(recipe, **changes)  # type: ignore[arg-type]


def waiting_choices(chosen: Recipe, used: Recipe) -> list[str]:
    """What `usable` left out, in words."""
    features = [name for name in chosen.columns or () if name not in (used.columns or ())]
    filters = [rule.column for rule in chosen.filters if rule not in used.filters]
    added = [new.name for new in chosen.new_columns if new not in used.new_columns]
    parts = {"the features": features, "the filter on": filters, "the added column": added}
    if chosen.grouping and not used.grouping:
        parts["one row per"] = [chosen.grouping.key]
    return [f"{what} {quoted(names, 3)}" for what, names in parts.items() if names]
