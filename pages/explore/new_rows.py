"""New rows: put another table's rows, or one typed row, into clusters that already exist."""

from dataclasses import dataclass, field

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import count, listing
from kmeans_core.columns.values import day_of
from kmeans_core.export.file_names import csv_name
from kmeans_core.features.category import CategoryFeature
from kmeans_core.figures import clusters as figures
from kmeans_core.saved.assignment import Assignment
from kmeans_core.saved.model import Model
from kmeans_core.tables.table import ReadOptions
from pages.shared.reading import ask_questions, reading_options
from pages.shared.state import Memo, visitor_state
from pages.shared.text import plain
from pages.shared.uploads import TABLE_HELP, Upload, uploader
from pages.shared.widgets import (
    download,
    heading,
    lead,
    next_page,
    show_chart,
    show_notices,
)
from pages.shared.workspace import current_workspace

MOST_FIELDS = 60


@dataclass
class NewRows:
    saved: Model | None = None
    saved_name: str = ""
    upload: Upload | None = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    problem: str = ""
    results: Memo = field(default_factory=lambda: Memo(4))

    def take_model(self, files: list[Upload]) -> None:
        try:
            self.saved, self.saved_name = Model.from_json(files[0].data), files[0].name
        except InputError as error:
            self.problem = f"{files[0].name}: {error}"

    def take_table(self, files: list[Upload]) -> None:
        self.upload, self.reading, self.results = files[0], ReadOptions(), Memo(4)

    def reread(self, reading: ReadOptions) -> None:
        self.reading = reading


def offer_restore(model: Model, source: Upload | str, reading: ReadOptions) -> None:
    st.success(
        "This is the table that the model was made from, so the whole analysis can be restored."
    )
    if st.button("Restore the analysis", type="primary"):
        workspace.restore(source, reading, model)
        st.switch_page("pages/explore/clusters.py")


def show_assignment(model: Model, result: Assignment) -> None:
    name = result.rows.source.name
    st.subheader(plain(f"{name}: {count(result.placed, 'row')} assigned"), anchor=False)
    download(
        "CSV with clusters", result.to_csv, csv_name(result.rows.source, "clusters"), type="primary"
    )
    show_notices(result.notices)
    show_chart(figures.shift(model.titles, model.shares, result.shares))
    st.dataframe(result.labelled.preview(50), hide_index=True, height=284)


def assign_file(model: Model, upload: Upload) -> None:
    table = None
    try:
        table = upload.table(state.reading, model.options)
        ask_questions(table, state.reading, state.reread)
        needs = model.to_json(), table
        result, same = state.results.get(
            needs, lambda: (model.assign(table), model.was_made_from(table))
        )
        if state.saved and same:
            offer_restore(model, upload, state.reading)
        show_assignment(model, result)
    except InputError as error:
        st.error(plain(f"{upload.name}: {error}"))
    with st.expander("Not read correctly?"):
        reading_options(table, state.reading, state.reread)


def one_row(model: Model) -> None:
    features = model.encoder.features
    if len(features) > MOST_FIELDS:
        st.info(
            f"A form takes up to {MOST_FIELDS} features. Upload a file with the one row instead."
        )
        return
    with st.form("one_row", border=False):
        values: dict[str, object] = {}
        with st.container(horizontal=True):
            for feature in features:
                label, key = plain(feature.column), f"field_{model.table_digest}_{feature.column}"
                if isinstance(feature, CategoryFeature):
                    values[feature.column] = st.selectbox(label, feature.labels, key=key, width=200)
                elif feature.is_date:
                    first, last = day_of(-60_000), day_of(60_000)
                    values[feature.column] = st.date_input(
                        label, day_of(feature.fill), first, last, key=key, width=200
                    )
                else:
                    values[feature.column] = st.number_input(
                        label, value=feature.fill, format="%.10g", key=key, width=200
                    )
        if st.form_submit_button("Find its cluster"):
            st.success(plain(model.describe_row(values)))


workspace, state = current_workspace(), visitor_state(NewRows)
heading("New rows", workspace)
if state.saved:
    model, origin = state.saved, f"the saved model {state.saved_name}"
else:
    analysis = workspace.analysis()
    model, origin = (
        workspace.about(analysis, "model", lambda: analysis.model),
        workspace.table().name,
    )
lead(
    f"Put new rows into the {model.k} clusters of {origin}. They need "
    f"{listing(model.recipe.columns or (), 30)}."
)

left, right = st.columns(2)
with left:
    uploader("A table of new rows", "new_table", state.take_table, help=TABLE_HELP)
with right:
    uploader(
        "A saved model, to use its clusters instead",
        "model",
        state.take_model,
        help="The JSON file from the Export page.",
    )
    if state.saved:
        st.button("Use the present clusters again", on_click=setattr, args=(state, "saved", None))
if state.problem:
    st.error(plain(state.problem))
    state.problem = ""

if state.upload:
    assign_file(model, state.upload)
elif state.saved and state.results.get(
    (model.to_json(), workspace.table(), "same"), lambda: model.was_made_from(workspace.table())
):
    offer_restore(model, workspace.source, workspace.choices.reading)
with st.expander("Or type one row"):
    one_row(model)
next_page("learn/lessons", "Lessons")
