"""Clusters: who is in each group, and whether the groups can be trusted."""

import streamlit as st

from kmeans_core.explain.summary import without_flagged
from pages.explore.parts import cluster_details, cluster_map
from pages.shared.cards import show_cards
from pages.shared.choosing import show_cautions
from pages.shared.state.session import current_workspace
from pages.shared.text import plain
from pages.shared.widgets import heading, lead, next_page, show_chart, show_open_tab

workspace = current_workspace()
heading("Clusters", workspace)
result = workspace.analysis()
exhibits = result.exhibits

lead(exhibits.headline())
for notice in result.more_notices:
    st.info(plain(notice))
left, right = st.columns([3, 2], gap="large")
with left:
    cluster_map.show_map(result)
with right:
    show_chart(exhibits.sizes())
    assessment = st.container()
add_stability = show_cards(workspace, result)
cluster_details.total_picker(workspace, result)

st.subheader("Averages, in the file's units", anchor=False)
st.dataframe(exhibits.averages())
caveat = without_flagged(result)
if any(trait.medians is not None for trait in result.profile.traits):
    caveat += (
        " A few large values pull an average up. For such features the cards give the median, the "
        "middle row's value, which is the one to quote for a typical row."
    )
if caveat:
    st.caption(caveat)

st.subheader("Look closer", anchor=False)
parts = {
    "Profile": cluster_details.profile,
    "Any column": cluster_details.any_column,
    "Rules": cluster_details.rules,
    "Rows": cluster_details.rows,
    "Quality": cluster_details.quality,
    "Compare": cluster_details.compare,
}
show_open_tab(parts, "closer", workspace, result)
next_page("explore/export", "Export")

add_stability()
with assessment:
    st.markdown(plain(exhibits.assessment()))
    show_cautions(workspace, result)
