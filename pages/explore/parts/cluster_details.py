"""The closer looks at the clusters, one question each."""

from dataclasses import replace

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.base.errors import InputError
from kmeans_core.explain import columns
from kmeans_core.explain import rows as single_rows
from kmeans_core.explain.compare import flows, moved_rows
from kmeans_core.figures import clusters as figures
from pages.shared.text import plain
from pages.shared.widgets import control, pick_one, show_chart, show_notices
from pages.shared.workspace import Workspace


def _summable(workspace: Workspace, analysis: Analysis) -> list[str]:
    return workspace.remembered("summable", lambda: columns.summable(analysis.clustering))


def chosen_total(workspace: Workspace, analysis: Analysis) -> str | None:
    options = _summable(workspace, analysis)
    usual = next(filter(columns.looks_additive, options), None)
    chosen = workspace.choices.total
    if chosen == "":
        return None
    return chosen if chosen in options else usual


def total_picker(workspace: Workspace, analysis: Analysis) -> None:
    with st.popover("Show each cluster's share of…", type="tertiary"):
        control(
            st.selectbox,
            "The total of",
            chosen_total(workspace, analysis),
            lambda name: workspace.choose(replace(workspace.choices, total=name or "")),
            options=[None, *_summable(workspace, analysis)],
            format_func=lambda name: name or "nothing",
            placeholder="nothing",
        )


def profile(workspace: Workspace, analysis: Analysis) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_chart(workspace.about(analysis, "profile", lambda: figures.profile(analysis)))
    with right:
        show_chart(workspace.about(analysis, "separation", lambda: figures.separation(analysis)))


def any_column(workspace: Workspace, analysis: Analysis) -> None:
    about = workspace.prepared().columns
    names = sorted(
        about,
        key=lambda name: (
            about[name].role != "category",
            about[name].role in ("id", "names", "text"),
        ),
    )
    column = st.selectbox(
        "Column",
        names,
        width=320,
        help=(
            "It need not be a feature. Pick a known grouping to see how well the clusters agree "
            "with it."
        ),
    )
    show_chart(
        workspace.about(analysis, ("column", column), lambda: figures.by_column(analysis, column))
    )
    if column in _summable(workspace, analysis):
        show_chart(
            workspace.about(
                analysis, ("total", column), lambda: figures.share_of_total(analysis, column)
            )
        )


def rules(workspace: Workspace, analysis: Analysis) -> None:
    st.caption(
        "A rule of thumb for each cluster, from a small decision tree. It **catches** a share of "
        "the cluster's rows; it **is right** for a share of the rows that meet it."
    )
    st.table(analysis.rules_table.rename(index=plain).map(plain))


def rows(workspace: Workspace, analysis: Analysis) -> None:
    clustering, prepared = analysis.clustering, workspace.prepared()
    cluster = st.selectbox(
        "Cluster", range(analysis.k), format_func=analysis.titles.__getitem__, width=420
    )
    left, right = st.columns(2)
    left.markdown("**Most typical:** nearest to the centroid")
    left.dataframe(single_rows.rows_frame(prepared, single_rows.typical_rows(clustering, cluster)))
    right.markdown("**Most borderline:** almost in another cluster")
    right.dataframe(
        single_rows.rows_frame(prepared, single_rows.borderline_rows(clustering, cluster))
    )

    st.markdown("**Why is a row in its cluster?**")
    with st.container(horizontal=True):
        query = st.text_input("Find a row by its number in the file, name or ID", width=320)
        found = (
            single_rows.find_rows(prepared, query)
            if query.strip()
            else single_rows.typical_rows(clustering, cluster)
        )
        names = dict(zip(found.tolist(), prepared.row_names(found), strict=True))
        row = pick_one("Row", names, width=300)
    if row is None:
        st.info("No row matches. Try a part of its name, or its row number in the file.")
        return
    try:
        show_chart(figures.pulls(analysis, single_rows.why(clustering, row)))
    except InputError as error:
        st.info(plain(error))
        return
    st.markdown("**The row, and the five most like it**")
    st.dataframe(single_rows.with_similar(clustering, row))


def quality(workspace: Workspace, analysis: Analysis) -> None:
    config = st.column_config.NumberColumn
    st.dataframe(
        analysis.quality,
        column_config={
            "Rows": config(format="localized"),
            "Inertia": config(format="%,.1f"),
            "Silhouette": config(format="%.2f"),
            "Stability": config(format="%.2f"),
        },
    )
    st.caption(
        "Inertia adds up how far a cluster's rows lie from its centroid. Silhouette is near 1 for "
        "a cluster well apart from the others. Stability is how well it comes back in resamples."
    )
    show_notices(analysis.sweep.notices)
    show_chart(workspace.about(analysis, "distances", lambda: figures.distances(analysis)))


def compare(workspace: Workspace, analysis: Analysis) -> None:
    st.caption(
        "Pin this result, change the features, scaling or k, and come back to see which rows went "
        "where."
    )
    now = analysis.pinned()
    st.button("Pin this result", on_click=workspace.pin, args=(now,), icon=":material/push_pin:")
    if pinned := workspace.pinned():
        change = flows(pinned, now)
        show_chart(figures.changes(pinned, now, change))
        if len(change.moved):
            st.dataframe(moved_rows(workspace.table(), pinned, now, change.moved[:500]))
