"""Clusters: who is in each group, how they fare on an outcome, and whether to trust them."""

import streamlit as st

from pages.explore.parts import cluster_details
from pages.shared.cards import show_cards
from pages.shared.choosing import show_cautions
from pages.shared.outcome import outcome_picker, show_profile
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
left, right = st.columns([2, 1], gap="large")
with left:
    show_chart(exhibits.outcome_chart() or exhibits.picture())
with right:
    outcome_picker(workspace, result)
    assessment = st.container()
add_stability = show_cards(workspace, result)

st.subheader("Look closer", anchor=False)
parts = {
    "Profile": show_profile,
    "Rules": cluster_details.rules,
    "Quality": cluster_details.quality,
    "Compare": cluster_details.compare,
}
show_open_tab(parts, "closer", workspace, result)
next_page("explore/map", "Map")

add_stability()
with assessment:
    st.markdown(f"**Are they real?** {plain(exhibits.assessment())}")
    show_cautions(workspace, result)
