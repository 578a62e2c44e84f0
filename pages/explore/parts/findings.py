"""The few things that matter about this table's features, each with its one-click remedy."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import streamlit as st

from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count, quoted
from kmeans_core.columns.survey import repeating_id
from kmeans_core.features.prepared import Prepared
from kmeans_core.shape.rows import suggest_grouping
from pages.shared.text import plain
from pages.shared.workspace import Workspace

_IN_VIEW = 3


@dataclass(frozen=True)
class Finding:
    text: str
    button: str = ""
    changes: dict[str, Any] = field(default_factory=dict)


def _with_remedy(notice: Notice, workspace: Workspace, prepared: Prepared) -> Finding:
    recipe, names = workspace.recipe, notice.columns
    if notice.topic == "logged":
        return Finding(
            notice.text, "Undo the log", {"log": {**recipe.log, **dict.fromkeys(names, False)}}
        )
    if notice.topic == "flagged":
        return Finding(notice.text, "Bring them back in", {"outliers": "keep"})
    if notice.topic == "stand_in":
        return Finding(notice.text, "It is a real value", {"stand_ins": False})
    if notice.topic == "near_duplicates":
        rest = [name for name in prepared.recipe.columns or () if name not in names[1:]]
        return Finding(notice.text, f"Keep only {names[0]}", {"columns": rest})
    return Finding(notice.text)


def _findings(workspace: Workspace, prepared: Prepared) -> Iterator[Finding]:
    recipe, columns = workspace.recipe, workspace.columns()
    changes: dict[str, Any]
    chosen = prepared.recipe.columns or ()
    if not recipe.grouping and (key := repeating_id(columns)):
        changes = {"grouping": suggest_grouping(columns, key), "columns": None}
        text = (
            f"The same “{key}” stands on several rows. To cluster those instead of single lines, "
            "add them up."
        )
        yield Finding(text, f"One row per {key}", changes)
    yield from (_with_remedy(notice, workspace, prepared) for notice in prepared.notices)
    if recipe.scaling != "none" and (
        plain_ones := [f.column for f in prepared.encoder.numbers if f.skewed and not f.log_scale]
    ):
        text = (
            f"{quoted(plain_ones)}: heavily skewed, so a few large values may decide the clusters."
        )
        yield Finding(
            text, "Use the log", {"log": {**recipe.log, **dict.fromkeys(plain_ones, True)}}
        )
    for name, column in columns.items():
        if column.few_integers and column.role == "code" and name not in chosen:
            changes = {"categories": {**recipe.categories, name: False}, "columns": [*chosen, name]}
            yield Finding(
                f"“{name}” is taken for a code, and not used.", "It is an amount", changes
            )
        elif column.few_integers and column.role == "amount" and name in chosen:
            changes = {"categories": {**recipe.categories, name: True}}
            yield Finding(
                f"“{name}” has only a few values, and is taken for an amount.",
                "It is a code",
                changes,
            )


def show_findings(workspace: Workspace, prepared: Prepared | None) -> None:
    if prepared is None:
        return
    findings = [*islice(_findings(workspace, prepared), 20)]
    places = [st.container(gap="xsmall")] * _IN_VIEW
    if len(findings) > _IN_VIEW:
        places += [st.expander(count(len(findings) - _IN_VIEW, "more finding"))] * len(findings)
    for number, (finding, place) in enumerate(zip(findings, places, strict=False)):
        with place.container(border=True, gap="xsmall"):
            st.markdown(plain(finding.text))
            if finding.button:
                st.button(
                    plain(finding.button),
                    f"remedy_{number}",
                    on_click=workspace.change,
                    kwargs=finding.changes,
                    size="small",
                )
