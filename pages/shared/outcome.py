"""Clusters against the table's columns: the choice of an outcome, and the Profile of them all."""

from dataclasses import replace

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.explain.outcome import outcome_column, outcome_options
from kmeans_core.explain.overview import profile_note
from kmeans_core.export.html import part
from kmeans_core.project import Project
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import control, page_of

_COLUMNS_SHOWN = 20


def outcome_picker(workspace: Workspace, result: Analysis) -> None:
    prepared, column = result.prepared, outcome_column(result)
    if not (options := outcome_options(result)):
        return
    control(
        st.selectbox,
        "Outcome",
        column or "",
        lambda name: workspace.update(outcome=name),
        options=["", *options],
        format_func=lambda name: prepared.label(name) if name else "(none)",
        help="A column to hold the clusters against, such as churn or sales.",
        width=320,
    )
    if column and not result.exhibits.outcome():
        st.caption(plain(f"{prepared.label(column)} is blank wherever there is a cluster."))
    if (
        column
        and (feature := prepared.encoder.by_column.get(column))
        and len(prepared.encoder.features) > 1
    ):
        rest = [name for name in prepared.recipe.columns or () if name not in feature.columns]

        def without(project: Project) -> Project:
            return replace(project.changed(columns=rest), outcome=column)

        st.button(
            plain(f"Take {prepared.label(column)} out of the features"),
            on_click=workspace.propose,
            args=(without,),
            wrap=True,
        )


def show_profile(workspace: Workspace, result: Analysis) -> None:
    shown = page_of(range(len(result.exhibits.ranked_columns())), _COLUMNS_SHOWN, "profile")
    st.html(part("profile", result.titles, result.exhibits.profile(shown.start, shown.stop)))
    st.caption(plain(profile_note(result)))
