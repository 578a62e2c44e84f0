"""The two things that the map does to a project: set rows aside, and look inside a cluster."""

import zlib
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kmeans_core.base.arrays import Ints
from kmeans_core.base.errors import InputError
from kmeans_core.base.limits import MAX_ROWS
from kmeans_core.project import Inside, Project
from kmeans_core.recipe import Recipe
from kmeans_core.tables.table import Table

if TYPE_CHECKING:
    from kmeans_core.analysis import Analysis

_DAMAGED = "The rows of the cluster that was looked inside are no longer in this table."


def with_rows_set_aside(project: Project, result: "Analysis", rows: Ints) -> Project:
    """A "one row per…" row is remembered by its first line. k stays as it is."""
    of_line, lines = result.prepared.rows.of_line, rows
    if of_line is not None:
        keys, first = np.unique(of_line, return_index=True)
        lines = first[np.searchsorted(keys, rows)]
    numbers = result.prepared.rows.source.row_numbers[lines]
    aside = tuple(sorted({*project.recipe.set_aside, *numbers.tolist()}))
    return project.changed(set_aside=aside, k=result.k)


def inside_of(project: Project, result: "Analysis", cluster: int) -> Project:
    """With the same features, but for those that are all blank in there."""
    prepared, recipe = result.prepared, result.recipe
    table, rows = prepared.table, np.flatnonzero(result.assigned == cluster)
    bits = np.zeros(table.row_numbers.max() + 1, bool)
    bits[table.row_numbers[rows]] = True
    own = f", {name}," if (name := result.given_names.get(cluster + 1)) else ""
    title = f"{result.describer.word.capitalize()} {cluster + 1}{own} of {table.name}"
    outer = replace(project, files=(), sample="")
    inside = Inside(outer, title, zlib.compress(np.packbits(bits).tobytes()))
    shaping = np.intersect1d(rows, prepared.shaping)
    columns = [
        name
        for feature in prepared.encoder.features
        if not feature.is_blank(feature.read(table)[shaping]).all()
        for name in feature.columns
    ]
    aside = table.row_numbers[rows[prepared.set_aside[rows]]]
    inner = Recipe(set_aside=tuple(aside.tolist()))
    if columns:  # What shaped the outer table has gone into its rows.
        inner = replace(
            recipe, columns=columns, k=None, learned_k=None, centroids=None, filters=(),
            grouping=None, new_columns=(), spread=False, log=project.recipe.log,
            set_aside=inner.set_aside,
        )  # fmt: skip
    return replace(project, inside=inside, recipe=inner, fitted=None, namings=(), pinned=None)


def table_inside(outer: Table, inside: Inside) -> Table:
    """Its rows keep their numbers."""
    try:
        packed = zlib.decompressobj().decompress(inside.rows, MAX_ROWS)
    except zlib.error as error:
        raise InputError(_DAMAGED) from error
    numbers = np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8)))
    if not len(rows := np.flatnonzero(np.isin(outer.row_numbers, numbers))):
        raise InputError(_DAMAGED)
    return replace(
        outer,
        frame=outer.frame.iloc[rows].reset_index(drop=True),
        raw=outer.raw.take(rows),
        row_numbers=outer.row_numbers[rows],
        name=inside.title,
        notices=(),
        skipped=(),
        is_sample=False,
    )
