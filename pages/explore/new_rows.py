"""New rows: put another table's rows, or one typed row, into clusters that already exist."""

from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import number, some_of
from kmeans_core.columns.feature import Field
from kmeans_core.export.delimited import frame_to_csv
from kmeans_core.export.file_names import csv_name
from kmeans_core.figures import clusters as figures
from kmeans_core.project import Project
from kmeans_core.saved.assignment import Assignment, columns_read
from kmeans_core.saved.model import Model
from pages.shared.intake import show_reading, uploader
from pages.shared.state.session import current_session
from pages.shared.text import plain
from pages.shared.widgets import (
    ask_for_file_again,
    control,
    download,
    heading,
    lead,
    next_page,
    show_chart,
    show_notices,
)

MOST_FIELDS = 60
MOVERS_LISTED = 500


def offer_restore(model: Model, of: Project) -> None:
    assert project.fitted
    st.success("The model was made from this table, so the whole analysis can be restored.")
    st.button(
        "Restore the analysis",
        type="primary",
        on_click=session.restore,
        args=(model, project.fitted.origin, of),
    )


def show_assignment(model: Model, result: Assignment) -> None:
    source = result.rows.source
    st.subheader(
        plain(f"{source.name}: {result.rows.noun.counted(result.placed)} assigned"), anchor=False
    )
    download("CSV with clusters", result.to_csv, csv_name(source, "clusters"), type="primary")
    show_notices(notice for notice in result.notices if notice not in source.notices)
    if result.is_comparable:
        show_chart(figures.shift(model.titles, model.shares, result.shares))
    has_both = result.is_comparable and (main.project.files or not saved)
    if has_both and (movers := workspace.stages.movers(main.table(), result, model)):
        show_chart(figures.moves(movers))
        if len(movers.moved):
            name = csv_name(source, "moved")
            download("Those who moved", lambda: frame_to_csv(movers.frame(), source), name)
            st.dataframe(movers.frame(MOVERS_LISTED), hide_index=True, height=214)
    with st.expander("The first rows"):
        st.dataframe(result.labelled.preview(50), hide_index=True, height=284)


def with_chosen_filters(model: Model) -> Model:
    if model.recipe.filters:
        control(
            st.toggle,
            plain(f"Only rows where {model.filters_in_words}, as in the original"),
            project.filtered,
            lambda on: workspace.update(filtered=on),
            key="filter_new_rows",
        )
    return model if project.filtered else model.without_filters()


def assign_file(model: Model) -> None:
    table = None
    try:
        table = workspace.stages.table(project, model.options)
        if saved and workspace.stages.is_original(table, model):
            offer_restore(model, project)
        model = with_chosen_filters(model)
        show_assignment(model, workspace.stages.assignment(table, model))
    except InputError as error:
        st.error(plain(f"{project.name}: {error}"))
    show_reading(workspace, project, table)


def typed_value(field: Field, key: str) -> object:
    """Each starts blank, and may stay so."""
    label, common = plain(field.column), dict[str, Any](key=key, width=200)
    if field.options:
        return st.selectbox(label, field.options, None, placeholder="blank", **common)
    if isinstance(field.usual, date):
        return st.date_input(label, None, date.min, date.max, **common)
    if isinstance(field.usual, str):
        return st.text_input(label, placeholder=f"such as {field.usual}", **common)
    usual = "blank" if field.usual is None else f"such as {number(field.usual)}"
    return st.number_input(label, value=None, format="%.10g", placeholder=usual, **common)


def one_row(model: Model) -> None:
    fields = [field for feature in model.encoder.features for field in feature.fields()]
    if len(fields) > MOST_FIELDS:
        st.info(
            f"A form takes up to {MOST_FIELDS} features. Upload a file with the one row instead."
        )
        return
    with st.form("one_row", border=False):
        with st.container(horizontal=True):
            values = {
                f.column: typed_value(f, f"field_{model.table_digest}_{f.column}") for f in fields
            }
        if st.form_submit_button("Find its cluster"):
            st.success(plain(model.describe_row(values)))


session = current_session()
main, workspace = session.main, session.new_rows
project, saved = workspace.project, workspace.stages.model(workspace.project)
if saved and project.fitted:
    st.title("New rows", anchor=False)
    model, origin = saved, f"the saved model {project.fitted.origin}"
else:
    heading("New rows", main)
    model, origin = main.analysis().model, main.table().name
if workspace.lost:
    ask_for_file_again(workspace.lost)
needs = some_of(columns_read(model.recipe), 140)
lead(f"Put new rows into the {model.k} clusters of {origin}. They need {needs}.")

left, right = st.columns(2)
with left:
    uploader("A table of new rows", "new_table", partial(session.take, workspace))
with right:
    uploader(
        "A saved model, to use its clusters instead",
        "model",
        lambda files: session.use_for_new_rows(files[0]),
        help="The JSON file from the Export page.",
    )
    if saved:
        st.button("Use the present clusters again", on_click=session.use_for_new_rows, args=(None,))

if project.files:
    assign_file(model)
elif saved and workspace.stages.is_original(main.table(), model):
    offer_restore(model, main.project)
with st.expander("Or type one row"):
    one_row(model)
next_page("learn/lessons", "Lessons")
