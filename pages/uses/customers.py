"""Customers: a log of purchases becomes segments by recency, frequency and monetary value."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.base.wording import count
from kmeans_core.choices import Choices
from kmeans_core.export.file_names import csv_name
from kmeans_core.features.prepared import prepare
from kmeans_core.figures import clusters as figures
from kmeans_core.tables.samples import sample_table
from kmeans_core.tables.table import ReadOptions, Table
from kmeans_core.uses.transactions import LogColumns, columns_of, guess_columns
from pages.shared.cards import show_cards
from pages.shared.choosing import k_picker
from pages.shared.reading import ask_questions, reading_options
from pages.shared.state import visitor_state
from pages.shared.text import plain
from pages.shared.uploads import TABLE_HELP, Upload, uploader
from pages.shared.widgets import (
    ask_for_file_again,
    control,
    download,
    lead,
    next_page,
    show_chart,
    show_notices,
)
from pages.shared.workspace import Workspace, current_workspace, table_of

SAMPLE = "Orders"
ROLES = {
    "customer": "Customer",
    "date": "Date",
    "amount": "Amount, or quantity",
    "price": "Times the price",
    "order": "Order",
}


@dataclass(frozen=True)
class Log:
    """A log on its way in. It becomes the table of the main pages once its columns work."""

    source: Upload | str
    reading: ReadOptions = field(default_factory=ReadOptions)
    columns: LogColumns | None = None


class CustomersState:
    def __init__(self) -> None:
        self.log: Log | None = None
        # The sample is shown in a workspace of its own, so that looking costs nobody their table.
        self.preview = Workspace()
        table = sample_table(SAMPLE)
        self.usual = Choices(recipe=guess_columns(table).recipe(table))
        self.preview.open(SAMPLE, self.usual)

    def offer(self, log: Log | None) -> None:
        self.log = log


def as_last_used(source: Upload | str) -> Log:
    choices = main.choices_for(source)
    return Log(source, choices.reading, columns_of(choices.recipe.grouping))


def admit(log: Log) -> None:
    table = table_of(log.source, log.reading)
    recipe = (log.columns or guess_columns(table)).recipe(table)
    choices, earlier = Choices(log.reading, recipe), main.choices_for(log.source)
    if columns_of(earlier.recipe.grouping):
        choices = earlier.changed(grouping=recipe.grouping).reread(log.reading, table)
    main.adopt(log.source, choices, prepare(table, replace(choices.recipe, k=None)))
    state.log = None


def column_controls(log: Log, table: Table | None) -> None:
    def reread(reading: ReadOptions) -> None:
        state.offer(replace(log, reading=reading, columns=None))

    if table:
        columns = log.columns or guess_columns(table)

        def correct(role: str, value: Any) -> None:
            state.offer(replace(log, columns=replace(columns, **{role: value})))

        ask_questions(table, log.reading, reread)
        with st.container(horizontal=True):
            for role, label in ROLES.items():
                control(
                    st.selectbox,
                    label,
                    getattr(columns, role),
                    partial(correct, role),
                    width=170,
                    options=[None, *table.kinds],
                    format_func=lambda name: name or "none",
                    placeholder="none",
                )
        control(
            st.multiselect,
            "Also carry along",
            [*columns.carry],
            lambda names: correct("carry", tuple(names)),
            options=[*table.kinds],
            help="Numbers, such as profit, are summed. For the rest, the latest value is kept.",
        )
    if isinstance(log.source, Upload):
        with st.popover("Not read correctly?"):
            reading_options(table, log.reading, reread)


def show_refused(log: Log, problem: str) -> None:
    st.error(plain(f"{problem} Your earlier work is as you left it."))
    table = None
    with suppress(InputError):
        table = table_of(log.source, log.reading)
    column_controls(log, table)
    st.button("Cancel", on_click=state.offer, args=(None,))


def show_segments(workspace: Workspace) -> None:
    analysis, table = workspace.analysis(), workspace.table()
    columns = columns_of(workspace.recipe.grouping)
    assert columns
    lead(
        f"{count(len(table), 'line')} in {table.title} come from "
        f"{count(len(workspace.rows().table), 'customer')}, who fall into {analysis.k} segments."
    )
    st.caption(
        "**Recency** is the days since a customer's last purchase, **frequency** their number of "
        "orders, and **monetary** what they spent, less refunds."
    )
    with st.expander(plain(f"{columns} Change the columns")):
        column_controls(Log(workspace.source, workspace.choices.reading, columns), table)
    show_chart(
        workspace.about(
            analysis,
            "revenue",
            lambda: figures.share_of_total(analysis, "monetary", "customers", "revenue"),
        )
    )
    k_picker(workspace.sweep(), analysis.k, lambda k: workspace.change(k=k), "segments")
    cards = workspace.about(
        analysis, "segments", lambda: analysis.cards_with_total("monetary", "customers", "revenue")
    )
    add_stability = show_cards(analysis, cards, partial(workspace.rename, analysis), "customers")
    show_notices(
        notice
        for notice in workspace.prepared().notices
        if notice.topic not in ("logged", "near_duplicates")
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Customers with segments",
            partial(analysis.to_csv, grouped=True),
            csv_name(table, "customers"),
            type="primary",
        )
        if workspace is main:
            st.page_link(
                "pages/explore/clusters.py",
                label="These are now on Clusters and Export too",
                icon=":material/arrow_forward:",
            )
    add_stability()


main, state = current_workspace(), visitor_state(CustomersState)
st.title("Customers", anchor=False)
uploader(
    "Upload a log of purchases: one line each, with a customer, a date and an amount",
    "log",
    lambda files: state.offer(as_last_used(files[0])),
    help=TABLE_HELP,
)
buttons = st.container(horizontal=True, vertical_alignment="center")
try:
    if state.log:
        admit(state.log)
except InputError as error:
    assert state.log
    show_refused(state.log, str(error))
else:
    is_log = columns_of(main.recipe.grouping) is not None
    if not is_log and not main.table().is_sample:
        buttons.button(
            plain(f"Use {main.table().name}"),
            on_click=state.offer,
            args=(as_last_used(main.source),),
        )
    if not (is_log and main.source == SAMPLE):
        buttons.button(
            "Use the sample on all pages", on_click=state.offer, args=(as_last_used(SAMPLE),)
        )
    buttons.caption("A log becomes the table of the other pages too.")
    shown = main if is_log else state.preview
    shown.settle()
    state.preview.choices = main.tab.sync("sample log", state.preview.choices, state.usual)
    if main.lost_file:
        ask_for_file_again(main.lost_file)
    if state.preview.refusal:
        st.error(plain(state.preview.refusal))
        state.preview.refusal = ""
    show_segments(shown)
next_page("uses/documents", "Documents")
