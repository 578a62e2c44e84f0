"""Choose k: how well each number of clusters fits."""

import streamlit as st

from pages.explore.parts.suggestions import show_suggestions
from pages.shared.choosing import k_picker, show_curves, show_verdict
from pages.shared.state.session import current_workspace
from pages.shared.widgets import heading, next_page, show_chart, show_notices

workspace = current_workspace()
heading("Choose k", workspace)
result = workspace.analysis()
sweep, exhibits = result.sweep, result.exhibits

evidence = exhibits.gap_or_none()
said, shown = st.columns([3, 2], gap="large") if evidence else (st.container(), None)
with said:
    show_verdict(sweep, exhibits.finer_split())
    pointer = st.empty()
if evidence and shown:
    with shown:
        show_chart(evidence)
k_picker(sweep, result.k, lambda k: workspace.change(k=k))
show_curves(exhibits.elbow(), exhibits.silhouette_by_k())
views = st.container()

st.subheader(f"A closer look at k = {result.k}", anchor=False)
left, right = st.columns(2, gap="large")
with left:
    show_chart(exhibits.silhouette_plot())
with right:
    show_chart(exhibits.map())
show_notices(sweep.notices)
show_chart(exhibits.splits())

with (more := st.expander("Other measures", key="other_measures", on_change="rerun")):
    if more.open:
        show_curves(exhibits.calinski_harabasz(), exhibits.gap())
        st.dataframe(sweep.scores, placeholder="")
next_page("explore/clusters", "Clusters")
with views:
    if show_suggestions(workspace):
        pointer.caption("That holds for these features. Another view is **worth a look**, below.")
