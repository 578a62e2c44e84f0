"""Customers: a log of purchases becomes segments by recency, frequency and monetary value."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.base.wording import count
from kmeans_core.export.file_names import csv_name
from kmeans_core.project import Project
from kmeans_core.shape.purchases import LogColumns, columns_of, guess_columns
from kmeans_core.tables.table import Table
from pages.shared.cards import show_cards
from pages.shared.choosing import k_picker
from pages.shared.downloads import save_button
from pages.shared.intake import show_reading, show_refused, uploader
from pages.shared.state.session import SAMPLE_LOG, current_session
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import (
    ask_for_table_again,
    control,
    download,
    lead,
    next_page,
    show_chart,
    show_notices,
)

ROLES = {
    "customer": "Customer",
    "date": "Date",
    "amount": "Amount, or quantity",
    "price": "Times the price",
    "order": "Order",
}


def column_controls(workspace: Workspace, project: Project, table: Table) -> None:
    chosen = project.log if project.log != LogColumns() else None
    columns = chosen or columns_of(project.recipe.grouping) or guess_columns(table)

    def correct(role: str, value: Any) -> None:
        workspace.propose(
            lambda _: replace(project, log=replace(columns, **{role: value}), fitted=None)
        )

    with st.container(horizontal=True):
        for role, label in ROLES.items():
            control(
                st.selectbox,
                label,
                getattr(columns, role) if getattr(columns, role) in table.kinds else None,
                partial(correct, role),
                width=170,
                options=[None, *table.kinds],
                format_func=lambda name: name or "none",
                placeholder="none",
            )
    control(
        st.multiselect,
        "Also carry along",
        [name for name in columns.carry if name in table.kinds],
        lambda names: correct("carry", tuple(names)),
        options=[*table.kinds],
        help="Numbers, such as profit, are summed. For the rest, the latest value is kept.",
    )


def show_segments(workspace: Workspace) -> None:
    result, table, project = workspace.analysis(), workspace.table(), workspace.project
    lead(
        f"{count(len(table), 'line')} in {table.title} come from "
        f"{count(len(workspace.rows().table), 'customer')}, who fall into {result.k} segments."
    )
    st.caption(
        "**Recency** is the days since a customer's last purchase, **frequency** their number of "
        "orders, and **monetary** what they spent, less refunds."
    )
    with st.container(gap="xsmall"):
        with st.expander(plain(f"{columns_of(project.recipe.grouping)} Change the columns")):
            column_controls(workspace, project, table)
        show_reading(workspace, project, table)
    show_chart(result.exhibits.outcome_chart() or result.exhibits.sizes())
    picker = st.container()
    add_stability = show_cards(workspace, result)
    show_notices(n for n in result.prepared.notices if n.topic not in ("logged", "near_duplicates"))
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Customers with segments",
            partial(result.to_csv, grouped=True),
            csv_name(table, "customers"),
            type="primary",
        )
        save_button(workspace, result)
        if workspace is main:
            st.page_link(
                "pages/explore/clusters.py",
                label="These are now on Clusters and Export too",
                icon=":material/arrow_forward:",
            )
    with picker:
        k_picker(result.sweep, result.k, lambda k: workspace.change(k=k), "segments")
    add_stability()


def other_tables() -> None:
    own = Project(files=main.project.files, sample=main.project.sample)
    if own.files and not is_log:
        log = replace(own, log=LogColumns())
        st.button(plain(f"Use {own.name}"), on_click=session.open, args=(main, log))
    elif own.files and main.as_last_left(own):
        st.button("Back to clustering its lines", on_click=session.open, args=(main, own))
    if not (is_log and own.sample == SAMPLE_LOG):
        sample = session.sample_log().project
        st.button("Use the sample on all pages", on_click=main.propose, args=(lambda _: sample,))
    st.caption("Choose k, Clusters, Map and Export then work on these customers.")


session = current_session()
main = session.main
is_log = columns_of(main.recipe.grouping) is not None

st.title("Customers", anchor=False)
if main.lost:
    ask_for_table_again(main.lost, "Customers")
uploader(
    "Upload a log of purchases: one line each, with a customer, a date and an amount",
    "log",
    partial(session.take, main, as_log=True),
)
shown = main if is_log else session.sample_log()
if not any(show_refused(each, partial(column_controls, each)) for each in (main, shown)):
    with st.container(horizontal=True, vertical_alignment="center"):
        other_tables()
    show_segments(shown)
next_page("uses/documents", "Documents")
