"""The closer looks at the clusters, one question each."""

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.explain.terms import TERMS
from kmeans_core.export.delimited import frame_to_csv
from kmeans_core.export.file_names import csv_name
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import download, show_chart, show_notices

_MOVED_LISTED = 500


def rules(workspace: Workspace, result: Analysis) -> None:
    st.caption(
        "A rule of thumb for each cluster, from a small decision tree. It **catches** a share of "
        "the cluster's rows; it **is right** for a share of the rows that meet it."
    )
    st.table(result.exhibits.rules().rename(index=plain).map(plain))


def quality(workspace: Workspace, result: Analysis) -> None:
    config, notices = st.column_config.NumberColumn, result.sweep.notices
    st.dataframe(
        result.quality,
        column_config={
            "Rows": config(format="localized"),
            "Inertia": config(format="%,.1f"),
            "Silhouette": config(format="%.2f"),
            "Stability": config(format="%.2f"),
        },
    )
    st.caption(
        " ".join(f"**{term}:** {TERMS[term]}" for term in ("Inertia", "Silhouette", "Stability"))
    )
    show_notices(notices)
    show_chart(result.exhibits.distances())


def compare(workspace: Workspace, result: Analysis) -> None:
    st.caption(
        "Pin this result, change the features, scaling or k, and come back to see which rows went "
        "where."
    )
    st.button("Pin this result", on_click=workspace.pin, icon=":material/push_pin:")
    if not (pinned := workspace.stages.pinned(workspace.project)):
        return
    comparison, chart = result.exhibits.comparison(pinned)
    show_chart(chart)
    if moved := len(comparison.moved):
        st.dataframe(comparison.moved_rows(_MOVED_LISTED), hide_index=True)
        if moved > _MOVED_LISTED:
            st.caption(f"The first {_MOVED_LISTED} of {moved:,}. The download has them all.")
        table = result.prepared.rows.source
        download(
            "All that moved",
            lambda: frame_to_csv(comparison.moved_rows(), table),
            csv_name(table, "moved"),
        )
