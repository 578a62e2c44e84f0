"""The map of the clusters, in 2-D or 3-D."""

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.figures.maps import cluster_map
from pages.shared.widgets import show_chart
from pages.shared.workspace import Workspace


def show_map(workspace: Workspace, analysis: Analysis) -> None:
    prepared, chart = workspace.prepared(), st.container()
    numbers = {feature.column for feature in prepared.encoder.numbers}
    names = [name for name in analysis.facts.profile.separation if name in numbers]
    axes, shown = 2, None
    if prepared.encoder.width > 2:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            axes = 3 if st.toggle("3-D", key="map_3d", persist_state="session") else 2
            if len(names) >= axes and st.toggle(
                "Choose the axes", key="map_axes", persist_state="session"
            ):
                labels = ("Across", "Up") if axes == 2 else ("Across", "Back", "Up")
                shown = tuple(
                    st.selectbox(label, names, index, width=170)
                    for index, label in enumerate(labels)
                )
    with chart:
        show_chart(
            workspace.about(
                analysis,
                ("map", shown, axes),
                lambda: cluster_map(analysis, workspace.view(shown, axes), legend=False),
            )
        )
