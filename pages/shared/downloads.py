"""What most people leave with: the labelled table, slides or a report, a project."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.base.errors import InputError
from kmeans_core.export.excel import excel_obstacle
from kmeans_core.export.file_names import csv_name, file_stem
from kmeans_core.export.sections import SECTIONS
from kmeans_core.export.story import usual_title
from kmeans_core.project_file import SUFFIX, save_project
from pages.shared.server.budget import claim_for_workbook
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import control, download, page_of


def show_downloads(workspace: Workspace, result: Analysis, grouped: bool = False) -> None:
    source, contents = result.prepared.rows.source, f"{result.describer.word}s"
    stem, chosen = file_stem(source.name), workspace.project.presentation
    options: dict[str, Any] = {
        "title": chosen.title,
        "sections": [name for name in SECTIONS if name not in chosen.without],
        "include_rows": chosen.include_rows,
    }
    data, telling, work = st.columns(3, border=True)
    with data:
        st.markdown("**The labelled table**  \nFor a spreadsheet. Excel adds the profiles.")
        with st.container(horizontal=True):
            build = partial(result.to_csv, grouped=grouped)
            download("CSV", build, csv_name(source, contents), type="primary")
            obstacle = _workbook_button(result, f"{stem} {contents}.xlsx", grouped)
        if obstacle:
            st.caption(plain(obstacle))
    with telling:
        rows = "They include single rows." if chosen.include_rows else "They show no single row."
        st.markdown(f"**Slides or a report**  \nFor a meeting. {rows}")
        with st.container(horizontal=True):
            download("Slides", partial(result.to_pptx, **options), f"{stem} {contents}.pptx")
            download("Report", partial(result.to_html, **options), f"{stem} report.html")
    with work:
        st.markdown("**The project**  \nTo go on another day. It contains your data.")
        save_button(workspace, result)
    title = "Title, notes and sections of the slides and report"
    with (fold := st.expander(title, key=f"presenting_{workspace.slot}", on_change="rerun")):
        if fold.open:
            _presenting(workspace, result)


def _presenting(workspace: Workspace, result: Analysis) -> None:
    chosen = workspace.project.presentation

    def change(**changes: Any) -> None:
        workspace.propose(lambda p: replace(p, presentation=replace(p.presentation, **changes)))

    def tick(name: str, on: bool) -> None:
        change(without=tuple(s for s in SECTIONS if (not on if s == name else s in chosen.without)))

    control(
        st.text_input,
        "Title",
        chosen.title,
        lambda text: change(title=text.strip()),
        placeholder=usual_title(result),
        max_chars=120,
    )
    with st.container(horizontal=True):
        for name, label in SECTIONS.items():
            if name != "outcome" or result.exhibits.outcome():
                control(st.checkbox, label, name not in chosen.without, partial(tick, name))
    control(
        st.checkbox,
        "Include single rows",
        chosen.include_rows,
        lambda on: change(include_rows=on),
        help="Adds typical rows, each row on the map, and the figures of a cluster of one or two.",
    )
    for card in page_of(result.exhibits.cards(), 12, "notes"):
        control(
            st.text_input,
            plain(f"Note on {card.number}. {card.name}"),
            card.note,
            partial(workspace.rename, card.number, None),
            key=f"export_note_{card.number}",
            max_chars=2_000,
        )


def save_button(workspace: Workspace, result: Analysis) -> None:
    download(
        "Save project",
        partial(save_project, workspace.project, result),
        file_stem(result.prepared.rows.source.name) + SUFFIX,
        help="One file with your data, choices, clusters and names. "
        "Drop it on the Data page to go on.",
    )


def _workbook_button(result: Analysis, name: str, grouped: bool) -> str | None:
    """Returns why it is disabled, if it is."""
    table = result.prepared.table if grouped else result.prepared.rows.source
    obstacle = excel_obstacle(table)
    try:
        claim_for_workbook(table)
    except InputError:
        obstacle = obstacle or "There is too little memory for a workbook. Download the CSV."

    def build() -> bytes:
        return claim_for_workbook(table).during(partial(result.to_excel, grouped=grouped))

    download("Excel", build, name, disabled=bool(obstacle), help=obstacle and plain(obstacle))
    return obstacle
