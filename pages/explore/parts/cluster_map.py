"""The map of the clusters, in 2-D or 3-D."""

import streamlit as st

from kmeans_core.analysis import Analysis
from pages.shared.widgets import show_chart


def show_map(result: Analysis) -> None:
    prepared, chart = result.prepared, st.container()
    names = [
        name for name in result.profile.separation if name in prepared.encoder.number_by_column
    ]
    axes, shown = 2, None
    if prepared.encoder.width > 2:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            axes = 3 if st.toggle("3-D", key="map_3d", persist_state="session") else 2
            if len(names) >= axes and st.toggle(
                "Choose the axes", key="map_axes", persist_state="session"
            ):
                labels = ("Across", "Up") if axes == 2 else ("Across", "Back", "Up")
                shown = tuple(
                    st.selectbox(label, names, index, prepared.label, width=170)
                    for index, label in enumerate(labels)
                )
    with chart:
        show_chart(result.exhibits.map(axes, shown))
