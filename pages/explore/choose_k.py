"""Choose k: how well each number of clusters fits."""

import streamlit as st

from kmeans_core.figures import choosing, maps
from pages.shared.choosing import k_picker, show_curves, show_verdict
from pages.shared.widgets import heading, next_page, show_chart, show_notices
from pages.shared.workspace import current_workspace

workspace = current_workspace()
heading("Choose k", workspace)
sweep, analysis = workspace.sweep(), workspace.analysis()
k = analysis.k

show_verdict(sweep)
k_picker(sweep, k, lambda k: workspace.change(k=k))
show_curves(sweep, k, workspace.remembered)

st.subheader(f"A closer look at k = {k}", anchor=False)
left, right = st.columns(2, gap="large")
with left:
    show_chart(
        workspace.about(
            analysis,
            "silhouettes",
            lambda: choosing.silhouette_plot(analysis.clustering.silhouettes),
        )
    )
with right:
    show_chart(
        workspace.about(
            analysis,
            "small map",
            lambda: maps.cluster_map(analysis, workspace.view(), legend=False),
        )
    )
show_notices(sweep.notices)
show_chart(workspace.remembered(("splits", k), lambda: choosing.splits(sweep, k)))

with (more := st.expander("Other measures", key="other_measures", on_change="rerun")):
    if more.open:
        left, right = st.columns(2, gap="large")
        with left:
            show_chart(choosing.calinski_harabasz(sweep, k))
        with right:
            show_chart(choosing.gap(sweep, k))
        st.dataframe(sweep.scores, placeholder="")
next_page("explore/clusters", "Clusters")
