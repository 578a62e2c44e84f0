"""Data: upload a table or pick a sample, and check how it was read."""

from functools import partial

import streamlit as st

from kmeans_core.features.overview import column_overview, size_of
from kmeans_core.features.remedies import shape_findings
from kmeans_core.project import Project
from kmeans_core.tables.samples import SAMPLES
from kmeans_core.tables.table import PASTED_CELLS
from pages.explore.parts.findings import show_finding
from pages.shared.intake import paste_box, show_reading, show_refused, uploader
from pages.shared.state.session import current_session
from pages.shared.text import plain
from pages.shared.widgets import heading, next_page, page_of

session = current_session()
workspace = session.main
take = partial(session.take, workspace)

heading("Data", workspace)
st.markdown("Find the groups in a table. Your file stays on the computer that runs this app.")
if session.waiting_model:
    st.info(
        plain(f"{session.waiting_model.name} is a saved model. Now upload the table to use it on.")
    )
uploader("Upload a table, or a saved project or model", "table", take)
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("Or try a sample:", width="content")
    for name, sample in SAMPLES.items():
        st.button(
            name, help=sample.about, on_click=session.open, args=(workspace, Project(sample=name))
        )
    paste_box(
        "Paste cells", "Cells copied from a spreadsheet, with their headers", PASTED_CELLS, take
    )

if not show_refused(workspace):
    table = workspace.table()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(plain(f"{table.title}: {size_of(table)}"), anchor=False)
        st.page_link(
            "pages/explore/clusters.py",
            label="**See its clusters**",
            icon=":material/arrow_forward:",
        )
    for finding in shape_findings(workspace.rows().lines, workspace.recipe):
        show_finding(workspace, finding)
    show_reading(workspace, workspace.project, table, with_preview=True)
    st.subheader("Columns", anchor=False)
    overview = column_overview(table, page_of([*table.kinds], 40, "overview"))
    st.dataframe(overview, hide_index=True, height="content")
next_page("explore/features", "Features")
