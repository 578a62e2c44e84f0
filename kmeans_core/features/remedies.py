"""The few things that matter about a table's features, each with its one-click remedy."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import quoted
from kmeans_core.features.findings import near_duplicates
from kmeans_core.features.prepared import Prepared
from kmeans_core.recipe import Recipe
from kmeans_core.shape.proposals import one_row_per, repeating_key
from kmeans_core.tables.table import Table


@dataclass(frozen=True)
class Finding:
    text: str
    button: str = ""
    changes: dict[str, Any] = field(default_factory=dict)  # to the recipe


def findings_with_remedies(prepared: Prepared, recipe: Recipe) -> list[Finding]:
    """`recipe` is as the user chose it, with its open choices still open."""
    notices = (_with_remedy(notice, prepared, recipe) for notice in prepared.notices)
    return [*shape_findings(prepared.rows.lines, recipe), *notices, *_doubts(prepared, recipe)]


def shape_findings(lines: Table, recipe: Recipe) -> Iterator[Finding]:
    """About what a row is."""
    grouping = recipe.grouping
    if grouping and (over := next((s.where for s in grouping.summaries if s.where), None)):
        text = (
            f"The table is spread out: one row per “{grouping.key}”, and one column for each "
            f"{'month of ' if lines.kinds[over] == 'date' else ''}“{over}”."
        )
        yield Finding(text, "Use the lines as they are", {"grouping": None, "spread": False})
    elif not grouping and (key := lines.remembered("repeating key", lambda: repeating_key(lines))):
        shape = one_row_per(lines, key)
        way = "add them up"
        if shape.filters:
            way = f"take the last year, {shape.filters[0].high:.0f}"
        text = (
            f"The same “{key}” stands on several rows. To cluster those in place "
            f"of single lines, {way}."
        )
        yield Finding(text, f"One row per {key}", shape.changes_to(recipe))


def _with_remedy(notice: Notice, prepared: Prepared, recipe: Recipe) -> Finding:
    if notice.topic == "logged":
        log = {**recipe.log, **dict.fromkeys(notice.columns, False)}
        return Finding(notice.text, "Do without the log", {"log": log})
    if notice.topic == "flagged":
        return Finding(notice.text, "Bring them back in", {"outliers": "keep"})
    if notice.topic == "set_aside":
        return Finding(notice.text, "Let them count again", {"set_aside": ()})
    if notice.topic == "stand_in":
        return Finding(notice.text, "These are real values", {"stand_ins": False})
    if notice.topic == "near_duplicates":
        repeats = {name for family in near_duplicates(prepared) for name in family[1:]}
        rest = [name for name in prepared.recipe.columns or () if name not in repeats]
        return Finding(notice.text, "Keep only one of each", {"columns": rest})
    return Finding(notice.text)


def _doubts(prepared: Prepared, recipe: Recipe) -> Iterator[Finding]:
    skewed = [f.column for f in prepared.encoder.numbers if f.skewed and not f.log_scale]
    if skewed and recipe.scaling != "none" and recipe.compare == "level":
        names = quoted([*map(prepared.label, skewed)], 3)
        text = f"{names}: heavily skewed, so a few large values may decide the clusters."
        yield Finding(text, "Use the log", {"log": {**recipe.log, **dict.fromkeys(skewed, True)}})
