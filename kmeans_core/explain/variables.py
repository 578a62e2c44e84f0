"""Every column of a prepared table that has something to say about its rows."""

from dataclasses import replace

from kmeans_core.base.errors import InputError
from kmeans_core.base.parallel import parallel_map
from kmeans_core.columns.survey import kind_of
from kmeans_core.columns.variable import Numbers, Variable
from kmeans_core.features.prepared import Prepared
from kmeans_core.recipe import Recipe


def describable(prepared: Prepared) -> list[str]:
    """All columns but IDs, names, free text, and those that never vary."""
    used = prepared.encoder.by_column
    return [name for name, about in prepared.columns.items() if name in used or not about.role]


def variables_of(prepared: Prepared, column: str) -> list[Variable]:
    """One for most columns; one for each option of "pick all that apply"."""
    about, recipe = prepared.columns[column], prepared.recipe
    order = recipe.orders.get(column)

    def compute() -> list[Variable]:
        plain = Recipe(stand_ins=recipe.stand_ins, orders={column: order} if order else {})
        try:
            return kind_of(about).variables_of(prepared.table, about, plain)
        except InputError:  # It is all blank, or cannot be the kind that it was made.
            return []

    needs = "variables", column, about.kind, order, recipe.stand_ins
    return prepared.table.remembered(needs, compute)


def all_variables(prepared: Prepared) -> list[Variable]:
    def binned(column: str) -> list[Variable]:
        """Asking for the codes here has them worked out on the threads."""
        return [variable for variable in variables_of(prepared, column) if len(variable.codes)]

    def compute() -> list[Variable]:
        found = parallel_map(binned, describable(prepared), len(prepared.table))
        return [variable for variables in found for variable in variables]

    return prepared.memo.get("variables", compute)


def as_clustered(prepared: Prepared, variable: Variable) -> Variable:
    """A feature as k-means saw it: on the chosen scale, and by pattern without the row's level."""
    feature = prepared.encoder.number_by_column.get(variable.column)
    if feature and feature.relative:
        return Numbers(variable.column, prepared.reader.values(feature), feature)
    if not (feature and isinstance(variable, Numbers)):
        return variable
    is_alike = (feature.skewed, feature.log_scale) == (
        variable.feature.skewed,
        variable.feature.log_scale,
    )
    return variable if is_alike else replace(variable, feature=feature)


def label_of(prepared: Prepared, variable: Variable) -> str:
    label = prepared.label(variable.column)
    return variable.feature.named(label) if isinstance(variable, Numbers) else label
