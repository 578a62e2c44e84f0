"""The table of all columns, in which features are ticked, labelled and weighted."""

from dataclasses import replace
from typing import Any

import streamlit as st

from kmeans_core.base.palette import ACCENT
from kmeans_core.features.edits import KIND_TITLES, recipe_changes, with_labels
from kmeans_core.features.overview import (
    columns_table,
    matching_columns,
)
from kmeans_core.features.prepared import Prepared
from kmeans_core.project import Project
from pages.shared.state.workspace import Workspace
from pages.shared.widgets import edited_table, show_refusal_near

_MANY = 8  # columns, from which ticking them one by one is a chore
_ROWS_IN_VIEW = 9
_ROW_HEIGHT = 35


def show_columns(workspace: Workspace, prepared: Prepared | None) -> None:
    table, project = workspace.rows().table, workspace.project
    chosen, names = [*(prepared.recipe.columns or ())] if prepared else [], [*table.kinds]
    if len(names) > _MANY:
        with st.container(horizontal=True, vertical_alignment="center"):
            search = st.text_input(
                "Find columns",
                placeholder="Find columns",
                label_visibility="collapsed",
                icon=":material/search:",
                width=240,
            )
            names = matching_columns(table, project.labels, search)
            _tick_many(workspace, names, chosen)

    def edited(edits: dict[Any, dict[str, Any]]) -> None:
        def editing(project: Project) -> Project:
            changed = project.changed(**recipe_changes(table, project.recipe, chosen, edits))
            return replace(changed, labels=with_labels(table, project.labels, edits))

        workspace.propose(editing, near="columns")

    show_refusal_near(workspace, "columns")
    config = st.column_config
    edited_table(
        columns_table(table, workspace.recipe, project.labels, prepared, names),
        "columns",
        edited,
        editable=["Use", "Label", "Kind", "Weight", "Log"],
        hide_index=True,
        height=_ROW_HEIGHT * (min(len(names), _ROWS_IN_VIEW) + 1) + 3,
        column_config={
            "Use": config.CheckboxColumn(width=62, pinned=True),
            "Label": config.TextColumn(
                width=190,
                max_chars=60,
                help="What pages and reports call it. Double-click to edit.",
            ),
            "Histogram": config.BarChartColumn(width=84, y_min=0, color=ACCENT),
            "Kind": config.SelectboxColumn(width=125, options=[*KIND_TITLES]),
            "Values, or why not used": config.TextColumn(width=290),
            "Share": config.NumberColumn(
                width=62, format="%.0f%%", help="Of the distance between rows."
            ),
            "Weight": config.NumberColumn(
                width=80, min_value=0.01, max_value=100, help="2 counts as two features."
            ),
            "Log": config.CheckboxColumn(width=62, help="Pulls in a long tail of large amounts."),
        },
    )


def _tick_many(workspace: Workspace, names: list[str], chosen: list[str]) -> None:
    with st.popover("Tick many", disabled=not names):
        if names:
            label = workspace.stages.labels(workspace.project).__getitem__
            first = st.selectbox("From", range(len(names)), format_func=lambda i: label(names[i]))
            last = st.selectbox("To", range(len(names)), len(names) - 1, lambda i: label(names[i]))
            span = names[min(first, last) : max(first, last) + 1]
            ways = {
                "Use only these": span,
                "Add these": [*chosen, *span],
                "Take these out": [name for name in chosen if name not in span],
            }
            with st.container(horizontal=True):
                for title, columns in ways.items():
                    st.button(title, on_click=workspace.change, kwargs={"columns": columns})
    defaults: dict[str, Any] = {
        "columns": None,
        "log": {},
        "weights": {},
        "categories": {},
        "kinds": {},
        "orders": {},
    }
    st.button("Back to the defaults", on_click=workspace.change, kwargs=defaults, type="tertiary")
