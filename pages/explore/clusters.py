"""Clusters: who is in each group, and whether the groups can be trusted."""

from functools import partial

import streamlit as st

from kmeans_core.figures import clusters as figures
from pages.explore.parts import cluster_details, cluster_map
from pages.shared.cards import show_cards
from pages.shared.text import plain
from pages.shared.widgets import heading, lead, next_page, show_chart, show_open_tab
from pages.shared.workspace import current_workspace

workspace = current_workspace()
heading("Clusters", workspace)
analysis = workspace.analysis()

lead(analysis.headline)
left, right = st.columns([3, 2], gap="large")
with left:
    cluster_map.show_map(workspace, analysis)
with right:
    show_chart(workspace.about(analysis, "sizes", lambda: figures.sizes(analysis)))
    assessment = st.container()
total = cluster_details.chosen_total(workspace, analysis)
cards = workspace.about(analysis, ("cards", total), lambda: analysis.cards_with_total(total))
if workspace.choices.names and not any(analysis.given_names):
    st.info(
        f"Your names were for another result, with {len([*workspace.choices.names.values()][-1])} "
        "clusters. Go back to its k and features, and they return."
    )
add_stability = show_cards(analysis, cards, partial(workspace.rename, analysis))
cluster_details.total_picker(workspace, analysis)

st.subheader("Averages, in the file's units", anchor=False)
st.dataframe(analysis.means_in_words(60))
if any(trait.uses_median for trait in analysis.facts.profile.traits):
    st.caption(
        "A few large values pull an average up. For such features the cards give the median, the "
        "middle row's value, which is the one to quote for a typical row."
    )

st.subheader("Look closer", anchor=False)
parts = {
    "Profile": cluster_details.profile,
    "Any column": cluster_details.any_column,
    "Rules": cluster_details.rules,
    "Rows": cluster_details.rows,
    "Quality": cluster_details.quality,
    "Compare": cluster_details.compare,
}
show_open_tab(parts, "closer", workspace, analysis)
next_page("explore/export", "Export")

add_stability()
assessment.markdown(plain(analysis.assessment))
for caution in analysis.facts.cautions:
    assessment.warning(plain(caution.text))
