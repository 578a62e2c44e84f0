"""The closer looks at the clusters, one question each."""

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.base.errors import InputError
from kmeans_core.explain import columns
from kmeans_core.explain import rows as single_rows
from kmeans_core.explain.terms import TERMS
from kmeans_core.export.delimited import frame_to_csv
from kmeans_core.export.file_names import csv_name
from kmeans_core.figures import clusters as figures
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import control, download, pick_one, show_chart, show_notices

_MOVED_LISTED = 500


def total_picker(workspace: Workspace, result: Analysis) -> None:
    with st.popover("Show each cluster's share of…", type="tertiary"):
        control(
            st.selectbox,
            "The total of",
            columns.total_column(result),
            lambda name: workspace.update(total=name or ""),
            options=[None, *columns.summable(result)],
            format_func=lambda name: result.prepared.label(name) if name else "nothing",
            placeholder="nothing",
        )


def profile(workspace: Workspace, result: Analysis) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_chart(result.exhibits.profile())
    with right:
        show_chart(result.exhibits.separation())


def any_column(workspace: Workspace, result: Analysis) -> None:
    column = st.selectbox(
        "Column",
        columns.groupings_first(result),
        format_func=result.prepared.label,
        width=320,
        help="It need not be a feature. Pick a known grouping to see how well the clusters agree "
        "with it.",
    )
    show_chart(result.exhibits.by_column(column))
    if column in columns.summable(result):
        show_chart(result.exhibits.share_of_total(column))


def rules(workspace: Workspace, result: Analysis) -> None:
    st.caption(
        "A rule of thumb for each cluster, from a small decision tree. It **catches** a share of "
        "the cluster's rows; it **is right** for a share of the rows that meet it."
    )
    st.table(result.exhibits.rules().rename(index=plain).map(plain))


def rows(workspace: Workspace, result: Analysis) -> None:
    prepared = result.prepared
    cluster = st.selectbox(
        "Cluster", range(result.k), format_func=result.titles.__getitem__, width=420
    )
    left, right = st.columns(2)
    left.markdown("**Most typical:** nearest to the centroid")
    left.dataframe(single_rows.rows_frame(prepared, single_rows.typical_rows(result, cluster)))
    right.markdown("**Most borderline:** almost in another cluster")
    right.dataframe(single_rows.rows_frame(prepared, single_rows.borderline_rows(result, cluster)))

    st.markdown("**Why is a row in its cluster?**")
    with st.container(horizontal=True):
        query = st.text_input("Find a row by its number in the file, name or ID", width=320)
        found = (
            single_rows.find_rows(prepared, query)
            if query.strip()
            else single_rows.typical_rows(result, cluster)
        )
        names = dict(zip(found.tolist(), prepared.row_names(found), strict=True))
        row = pick_one("Row", names, width=300)
    if row is None:
        st.info("No row matches. Try a part of its name, or its row number in the file.")
        return
    try:
        show_chart(figures.pulls(result, single_rows.why(result, row)))
    except InputError as error:
        st.info(plain(error))
        return
    st.markdown("**The row, and the five most like it**")
    st.dataframe(single_rows.with_similar(result, row))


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
