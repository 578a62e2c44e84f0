"""A short Python script that reproduces an analysis."""

from dataclasses import fields
from pprint import pformat

from kmeans_core.export.file_names import csv_name
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import ReadOptions, Table


def _arguments(value: Recipe | ReadOptions, default: Recipe | ReadOptions) -> str:
    """The fields that differ from the default, as keyword arguments. `repr` does the quoting."""
    lines = []
    for name in (each.name for each in fields(value)):
        if (chosen := getattr(value, name)) != getattr(default, name):
            text = pformat(chosen, width=88, compact=True, sort_dicts=False)
            lines.append(f"    {name}=" + text.replace("\n", "\n" + " " * (5 + len(name))) + ",\n")
    return "".join(lines)


def to_python(table: Table, recipe: Recipe, names: tuple[str, ...]) -> str:
    imports = ["Filter"] if recipe.filters else []
    if recipe.new_columns:
        imports += ["NewColumn"]
    if recipe.grouping:
        imports += ["Grouping", "Summary"]
    if table.is_sample:
        reader, reading = "sample_table", f"sample_table({table.name!r})"
    else:
        options = _arguments(table.options, ReadOptions())
        reader, reading = "read_table", f"read_table(\n    {table.name!r},\n{options})"
    return f'''"""Reproduces an analysis from K-Means Explorer. Run it beside the table."""

from pathlib import Path

from kmeans_core import {", ".join([*sorted([*imports, "Recipe"]), "analyze", reader])}

table = {reading}
recipe = Recipe(
{_arguments(recipe, Recipe())})
names = {pformat(dict(enumerate(names, 1)), width=88)}

result = analyze(table, recipe).named(names)
print(result.means)
Path({csv_name(table, "clusters")!r}).write_bytes(result.to_csv())
'''
