"""Export: take the clusters away, as rows, slides, a report, a model or code."""

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import count, listing, shortened
from kmeans_core.export.delimited import formula_notices
from kmeans_core.export.dialects import ALL
from kmeans_core.export.file_names import file_stem
from kmeans_core.export.script import SCRIPT_NAME
from pages.shared.downloads import show_downloads
from pages.shared.state.session import current_session
from pages.shared.text import plain
from pages.shared.widgets import (
    PageEnds,
    download,
    heading,
    lead,
    next_page,
    show_notices,
    show_open_folds,
)

CODE_SHOWN = 4_000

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
        (session.collection, "images", "groups of pictures"),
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

show_downloads(workspace, analysis, grouped)


def first_rows() -> None:
    st.dataframe(analysis.exhibits.first_rows(grouped), hide_index=True, height=284)
    st.caption(
        "In the file, the new columns come last. **flagged** marks a row that was set aside; "
        "**distance** is to its centroid; **silhouette** is near 1 if it fits well, and near 0 on "
        "a border."
    )


def model() -> None:
    st.markdown(
        "The clusters without the table, for the New rows page on another day. It holds each "
        "cluster's averages, so a cluster of one row gives that row away."
    )
    download("Model", lambda: analysis.model.to_json(), f"{stem} model.json")


def sql() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dialect = st.selectbox("Database", [each.title for each in ALL], width=200)
        name = st.text_input("Table name", "my_table", width=260)
        with_names = st.checkbox("Add the clusters' names")
    is_filtered = bool(analysis.recipe.filters) and st.toggle(
        plain(f"Only rows where {analysis.model.filters_in_words}; others get NULL"), True
    )
    try:
        query = analysis.exhibits.sql(name, dialect, with_names, is_filtered)
    except InputError as error:
        st.error(plain(error))
        return
    needs = "The table needs the features as typed columns: numbers as numbers, dates as dates."
    if grouping:
        columns = listing(analysis.recipe.columns or ())
        needs = f"This is not for the lines, but for one row per {grouping.key}, with {columns}."
    st.caption(plain(needs))
    download("SQL", lambda: query, f"{stem} clusters.sql")
    st.code(shortened(query, CODE_SHOWN), "sql", height=260)


def python() -> None:
    st.markdown(
        f"`python {SCRIPT_NAME} TABLE` labels any file with these clusters. It has the model in "
        "it, and needs this app's package: run `pip install .` once in the app's folder."
    )
    download("Script", analysis.to_python, SCRIPT_NAME)
    st.code(shortened(analysis.to_python(), CODE_SHOWN), "python", height=260)


show_notices(formula_notices(source))
st.subheader("More", anchor=False)
folds = {
    "The first rows of the labelled table": first_rows,
    "The model, to label rows later": model,
    "SQL, to label rows inside your database": sql,
    "Python, to label next month's file": python,
}
show_open_folds(folds)
next_page("explore/new_rows", "New rows")
