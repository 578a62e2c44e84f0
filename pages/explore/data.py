"""Data: upload a table or pick a sample, and check how it was read."""

from contextlib import suppress

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.choices import Choices
from kmeans_core.features.overview import column_overview, first_rows, size_of
from kmeans_core.tables.samples import SAMPLES
from kmeans_core.tables.table import PASTED_CELLS, ReadOptions, Table
from pages.shared.reading import ask_questions, reading_options
from pages.shared.text import plain
from pages.shared.uploads import TABLE_HELP, Upload, uploader
from pages.shared.widgets import heading, next_page, page_of, show_notices
from pages.shared.workspace import Draft, current_workspace

workspace = current_workspace()


def offer(upload: Upload, reading: ReadOptions | None = None) -> None:
    workspace.draft = Draft(upload, reading)


def show_table(table: Table | None, upload: Upload | None, reading: ReadOptions) -> None:
    if table and upload:
        ask_questions(table, reading, lambda options: offer(upload, options))
        show_notices(notice for notice in table.notices if notice not in table.questions)
    if upload:
        with st.expander("Not read correctly? Change the header row, separator or a column's type"):
            reading_options(table, reading, lambda options: offer(upload, options))
    if table:
        st.dataframe(first_rows(table, 100, 60), height=248, placeholder="")
        st.subheader("Columns", anchor=False)
        st.dataframe(
            column_overview(table, page_of([*table.kinds], 40, "overview")),
            hide_index=True,
            height="content",
            column_config={"Histogram": st.column_config.BarChartColumn(y_min=0)},
        )


def show_refused(draft: Draft, problem: str) -> None:
    st.error(plain(f"{draft.upload.name}: {problem} Your earlier work is as you left it."))
    st.button(plain(f"Back to {workspace.table().name}"), on_click=workspace.drop_draft)
    table, reading = None, draft.reading or ReadOptions()
    with suppress(InputError):
        table = draft.upload.table(reading)
    show_table(table, draft.upload, reading)


draft = workspace.draft
problem = workspace.admit_draft()
workspace.settle()

heading("Data", workspace)
st.markdown("Find the groups in a table. Your file stays on the computer that runs this app.")
uploader(
    "Upload a table: CSV, Excel and more", "table", lambda files: offer(files[0]), help=TABLE_HELP
)
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("Or try a sample:", width="content")
    for name, sample in SAMPLES.items():
        st.button(name, help=sample.about, on_click=workspace.open, args=(name,))
    with st.popover("Paste cells"), st.form("paste", border=False, clear_on_submit=True):
        st.text_area("Cells copied from a spreadsheet, with their headers", key="pasted")
        st.form_submit_button(
            "Use these cells",
            on_click=lambda: offer(Upload(PASTED_CELLS, st.session_state["pasted"].encode())),
        )

if workspace.draft:
    show_refused(workspace.draft, problem)
else:
    table, source = workspace.table(), workspace.source
    if draft and draft.reading is None and workspace.choices != Choices():
        st.success("Your earlier choices for this file are back.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(plain(f"{table.title}: {size_of(table)}"), anchor=False)
        st.page_link(
            "pages/explore/clusters.py",
            label="**See its clusters**",
            icon=":material/arrow_forward:",
        )
    show_table(table, source if isinstance(source, Upload) else None, workspace.choices.reading)
next_page("explore/features", "Features")
