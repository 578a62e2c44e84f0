"""Bringing earlier work to a table: a saved model's own table, or next week's version of it."""

from collections.abc import Iterable
from dataclasses import replace

from kmeans_core.base.errors import InputError
from kmeans_core.explain.following import naming_of
from kmeans_core.project import Fitted, Project
from kmeans_core.saved.model import Model
from kmeans_core.tables.table import Table


def with_model(project: Project, table: Table, model: Model, origin: str) -> Project:
    """The model's own table is restored. Any other is clustered alike, under its names."""
    carried = carried_over(project, table, model, ((name, "") for name in model.names))
    if not model.was_made_from(table):
        return carried
    return replace(carried, recipe=model.recipe, fitted=Fitted(model.to_json(), origin=origin))


def carried_over(
    project: Project, table: Table, model: Model, texts: Iterable[tuple[str, str]]
) -> Project:
    """`texts` has each cluster's name and note. They go to the rows that the model puts there."""
    placed = model.assign(table)
    if not placed.placed:
        raise InputError("No row of this table is left to put into the model's clusters.")
    lines = placed.members_by_line
    namings = tuple(
        naming_of(table, lines == cluster, name, note)
        for cluster, (name, note) in enumerate(texts)
        if name or note
    )
    types = {n: kind for n, kind in model.options.types.items() if table.kinds.get(n, kind) != kind}
    reading = (
        project.reading.completed_by(replace(model.options, types=types, units={}))
        if types
        else project.reading
    )
    recipe = model.fresh_recipe
    return replace(
        project, reading=reading, recipe=recipe, fitted=None, namings=(*project.namings, *namings)
    )
