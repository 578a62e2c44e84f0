"""Export: take the clusters away, as rows, a report, a model or code."""

from functools import partial

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import count, shortened
from kmeans_core.export.delimited import formula_notices
from kmeans_core.export.dialects import ALL
from kmeans_core.export.file_names import csv_name, file_stem
from pages.shared.cards import save_button, workbook_button
from pages.shared.state.session import current_session
from pages.shared.text import plain
from pages.shared.widgets import (
    PageEnds,
    download,
    heading,
    lead,
    next_page,
    show_notices,
)

SQL_SHOWN = 4_000

session = current_session()
workspace = session.main
heading("Export", workspace)
if workspace.lost:  # Any download here would be the sample's.
    raise PageEnds
analysis, source = workspace.analysis(), workspace.table()
if source.is_sample:
    for other, page, what in (
        (session.texts, "documents", "topics"),
        (session.picture, "images", "picture"),
    ):
        if other.project.files:
            label = f"**To download your {what}, go to {page.capitalize()}**"
            st.page_link(f"pages/uses/{page}.py", label=label, icon=":material/arrow_forward:")
stem, grouping = file_stem(source.name), analysis.recipe.grouping

lead(
    f"The {count(len(source), 'row')} of {source.title}, in their order and as typed, "
    "each with its cluster."
)
grouped = bool(
    grouping and st.toggle(plain(f"One row per {grouping.key}, instead of the original lines"))
)

data, report, model = st.columns(3, border=True)
with data:
    st.markdown("**Your rows**  \nFor a spreadsheet. The workbook adds profiles and settings.")
    with st.container(horizontal=True):
        download(
            "CSV",
            partial(analysis.to_csv, grouped=grouped),
            csv_name(source, "clusters"),
            type="primary",
        )
        obstacle = workbook_button(analysis, f"{stem} clusters.xlsx", grouped)
    if obstacle:
        st.caption(plain(obstacle))
with report:
    st.markdown("**A report**  \nOne file to send or print: findings, charts and method.")
    button = st.container()
    include_rows = st.checkbox(
        "Include single rows", help="Adds typical rows, and each row on the map."
    )
    with button:
        download(
            "Report", partial(analysis.to_html, include_rows=include_rows), f"{stem} report.html"
        )
with model:
    st.markdown("**Your work**  \nTo go on another day. The project file contains your data.")
    save_button(workspace, analysis)
    download(
        "Model only",
        lambda: analysis.model.to_json(),
        f"{stem} model.json",
        type="tertiary",
        help="The clusters without the table, to label new rows later. "
        "A cluster of one row gives that row away.",
    )

show_notices(formula_notices(source))
st.dataframe(analysis.exhibits.first_rows(grouped), hide_index=True, height=284)
st.caption(
    "The first rows; in the file, the new columns come last. **flagged** marks a row set aside "
    "for a wild "
    "value; **distance** is to its centroid; **silhouette** is near 1 if it fits well, and near 0 "
    "on a border."
)

with (sql := st.expander("SQL, to assign rows inside your database", key="sql", on_change="rerun")):
    if sql.open:
        with st.container(horizontal=True):
            dialect = st.selectbox("Database", [each.title for each in ALL], width=200)
            name = st.text_input("Table name", "my_table", width=260)
        try:
            query = analysis.exhibits.sql(name, dialect)
        except InputError as error:
            st.error(plain(error))
        else:
            st.caption(
                "The table needs the features as typed columns: numbers as numbers, dates as dates."
            )
            download("SQL", lambda: query, f"{stem} clusters.sql")
            st.code(shortened(query, SQL_SHOWN), "sql", height=260)
with (python := st.expander("Python, to reproduce this analysis", key="python", on_change="rerun")):
    if python.open:
        download("Script", analysis.to_python, "reproduce.py")
        st.code(analysis.to_python(), "python")
next_page("explore/new_rows", "New rows")
