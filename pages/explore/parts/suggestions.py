"""Cards for other views of the table. Call it last, so that the page need not wait."""

from functools import partial

import streamlit as st

from kmeans_core.project import Project
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain


def show_suggestions(workspace: Workspace) -> bool:
    """Returns whether there are any."""
    from kmeans_core.figures.maps import small_map

    if not (found := workspace.stages.suggestions(workspace.project)):
        return False
    outlooks = [each.outlook for each in found]
    st.subheader("Worth a look", anchor=False)
    grid = st.grid(3, min_column_width=250, border=True)
    for each, outlook in zip(found, outlooks, strict=True):
        with grid.container(gap="xsmall", height="stretch"):
            st.markdown(f"**{each.title}**  \n:gray[{plain(outlook)}]")
            st.plotly_chart(
                small_map(each.preview),
                config={"staticPlot": True},
                alt=f"The clusters with {each.title.lower()}",
                key=f"map {each.title}",
            )
            st.markdown(plain(each.reason))
            st.button(
                "Take this view",
                f"take {each.title}",
                on_click=workspace.propose,
                args=(partial(Project.changed, **each.changes),),
                kwargs={"label": f"the view “{each.title}”"},
            )
    return True
