"""What edits in the table of columns mean for the recipe and the labels."""

from collections.abc import Mapping, Sequence
from typing import Any

from kmeans_core.base.errors import InputError
from kmeans_core.columns.kinds import KINDS
from kmeans_core.columns.labels import shown_labels
from kmeans_core.columns.survey import as_chosen, kind_of
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

KIND_TITLES = {kind.TITLE: name for name, kind in KINDS.items()}


def recipe_changes(
    table: Table, recipe: Recipe, chosen: Sequence[str], edits: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """The changes to a recipe that edits in `columns_table` stand for."""

    def cells(head: str) -> dict[str, Any]:
        return {name: row[head] for name, row in edits.items() if row.get(head) is not None}

    for name in (name for name, on in cells("Log").items() if on):
        if not kind_of(as_chosen(table, recipe)[name]).IS_LOGGABLE:
            raise InputError(f"Only an amount can be logged. Make “{name}” one first, under Kind.")
    changes: dict[str, Any] = {
        "log": {**recipe.log, **cells("Log")},
        "weights": {**recipe.weights, **cells("Weight")},
    }
    kinds = {name: KIND_TITLES[title] for name, title in cells("Kind").items()}
    for name, kind in kinds.items():
        KINDS[kind].require_type(name, table.kinds[name])
    changes["kinds"] = {**recipe.kinds, **kinds}
    changes["categories"] = {n: code for n, code in recipe.categories.items() if n not in kinds}
    if ticks := dict.fromkeys(kinds, True) | cells("Use"):
        columns = as_chosen(table, recipe)
        for name, use in [*ticks.items()]:  # Latitude and longitude come and go together.
            pair = [columns[other] for other in columns[name].battery]
            ticks |= dict.fromkeys(kind_of(columns[name]).sources(columns[name], pair), use)
        changes["columns"] = [n for n, use in (dict.fromkeys(chosen, True) | ticks).items() if use]
    return changes


def with_labels(
    table: Table, labels: Mapping[str, str], edits: Mapping[str, Mapping[str, Any]]
) -> dict[str, str]:
    """The user's labels after some edits. An emptied one goes back to ours."""
    typed = {
        n: " ".join((row["Label"] or "").split()) for n, row in edits.items() if "Label" in row
    }
    own = {name: label for name, label in {**labels, **typed}.items() if label}
    shown = [*shown_labels(table, own).values()]
    for label in typed.values():
        if shown.count(label) > 1:
            raise InputError(f"Another column is called “{label}” already. Choose another label.")
    return own


def in_order(
    recipe: Recipe, chosen: Sequence[str], names: Sequence[str], order: Sequence[str]
) -> dict[str, Any]:
    """The changes to a recipe that make these columns features, with answers in this order."""
    return {
        "orders": {**recipe.orders, **dict.fromkeys(names, tuple(order))},
        "kinds": {name: kind for name, kind in recipe.kinds.items() if name not in names},
        "columns": [*chosen, *names],
    }
