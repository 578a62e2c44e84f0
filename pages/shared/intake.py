"""The one way to take in a file: its drop zone, how it was read, and how to read it otherwise."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.base.errors import InputError
from kmeans_core.project import File, Project
from kmeans_core.tables.encodings import ENCODINGS
from kmeans_core.tables.preview import file_preview
from kmeans_core.tables.read import sheets_in
from kmeans_core.tables.table import ReadOptions, Table
from kmeans_core.tables.text import SEPARATORS
from pages.shared.server.streamlit_changes import release_files
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import control, edited_table, show_notices

TABLE_HELP = (
    "CSV or other text in columns, Excel, ODS, Parquet, JSON, SPSS or Stata, zipped or not. "
    "A saved project opens here too."
)

# Notices about rows and values that changed come before those about how the file is laid out.
_WEIGHTY = {"sheet", "stacked", "totals", "broken_rows", "damaged", "strays", "limits", "units"}
_ANSWERS = {
    "decimal": {".": "Point, as in 1,234.5", ",": "Comma, as in 1.234,5"},
    "date_order": {"day": "Day first", "month": "Month first"},
}


def uploader(
    label: str,
    name: str,
    take: Callable[[list[File]], None],
    *,
    many: bool = False,
    help: str = TABLE_HELP,
) -> None:
    """A drop zone that hands its files to `take`, and is then empty again.

    Streamlit's own uploader forgets its file on a page switch, so it cannot be the keeper.
    """
    turn = st.session_state.setdefault(f"{name}_turn", 0)
    key = f"{name}_{turn}"

    def changed() -> None:
        files = st.session_state[key] if many else [st.session_state[key]]
        if any(file is not None for file in files):
            st.session_state[f"{name}_turn"] = turn + 1
            take([File(file.name, file.getvalue()) for file in files])
            release_files([file.file_id for file in files])

    if many:
        st.file_uploader(label, key=key, on_change=changed, help=help, accept_multiple_files=True)
    else:
        st.file_uploader(label, key=key, on_change=changed, help=help)


def paste_box(button: str, label: str, name: str, take: Callable[[list[File]], None]) -> None:
    with st.popover(button), st.form("paste", border=False, clear_on_submit=True):
        st.text_area(label, key="pasted")
        st.form_submit_button(
            "Use this", on_click=lambda: take([File(name, st.session_state["pasted"].encode())])
        )


def show_refused(
    workspace: Workspace, more: Callable[[Project, Table], None] | None = None
) -> bool:
    """A file that was turned away, with the means to mend that. Returns whether there is one."""
    if not (workspace.refusal and (draft := workspace.refusal.draft)):
        return False
    st.error(
        plain(f"{draft.name}: {workspace.refusal.reason} Your earlier work is as you left it.")
    )
    st.button(plain(f"Back to {workspace.project.name}"), on_click=workspace.dismiss)
    table = None
    with suppress(InputError):
        table = workspace.stages.table(draft)
    if more and table:
        more(draft, table)
    show_reading(workspace, draft, table)
    return True


def show_reading(
    workspace: Workspace, project: Project, table: Table | None, *, with_preview: bool = False
) -> None:
    """`table` is None if the file could not be read. Unless `with_preview`, that is folded away."""
    if len(project.files) != 1 or project.inside:
        if table and with_preview:
            st.dataframe(file_preview(table).iloc[:, 2:], height=388)
        return

    def reread(**changes: Any) -> None:
        workspace.propose(lambda _: project.reread(replace(project.reading, **changes)))

    _sheet_menu(project, table, reread)
    if table:
        _ask_questions(table, reread)
        told = (notice for notice in table.notices if notice not in table.questions)
        show_notices(sorted(told, key=lambda notice: notice.topic not in _WEIGHTY))
    title = "Not read correctly? Change the header row, the separator or a column's type"
    with (fold := st.expander(title, expanded=table is None, key="reading", on_change="rerun")):
        around = None
        if fold.open or table is None:
            around = _reading_options(table, project.reading, reread)
            if table and not with_preview:
                _preview(workspace, project, table, around)
    if table and with_preview:
        _preview(workspace, project, table, around)


def _sheet_menu(project: Project, table: Table | None, reread: Callable[..., None]) -> None:
    sheets = table.sheets if table else sheets_in(project.files[0].data)
    if len(sheets) > 1:
        # Row numbers mean nothing on another sheet.
        pick = partial(reread, header_row=None, keep_rows=(), skip_rows=())
        shown = table.options.sheet if table else project.reading.sheet
        control(
            st.selectbox, "Sheet", shown, lambda name: pick(sheet=name), options=sheets, width=300
        )


def _ask_questions(table: Table, reread: Callable[..., None]) -> None:
    for question in table.questions:
        option = question.topic.removeprefix("ask_")
        st.warning(plain(question.text))
        buttons = st.container(horizontal=True)
        for value, label in _ANSWERS[option].items():
            buttons.button(label, on_click=reread, kwargs={option: value})


def _preview(workspace: Workspace, project: Project, table: Table, around: int | None) -> None:
    preview = table.remembered(("preview", around), lambda: file_preview(table, around))
    use, reason = preview.columns[:2]
    if table.options.flip:
        st.dataframe(preview.iloc[:, 2:], height=388)
        return

    def ticked(edits: dict[Any, dict[str, Any]]) -> None:
        reading = project.reading
        for row, cells in edits.items():
            reading = reading.with_row(int(row), cells[use])
        workspace.propose(lambda _: project.reread(reading))

    shown = preview if table.skipped else preview.drop(columns=reason)
    narrow = {use: st.column_config.CheckboxColumn(width=62, pinned=True)}
    narrow[reason] = st.column_config.TextColumn(width=170)
    edited_table(shown, "preview", ticked, editable=[use], column_config=narrow, height=388)
    st.caption(
        "The first and last rows as they were typed, and any that are skipped. Untick a row to "
        "skip it, or tick one to bring it back."
    )


def _reading_options(
    table: Table | None, chosen: ReadOptions, reread: Callable[..., None]
) -> int | None:
    """Returns a row number to show in the preview, if one is asked for."""
    used = table.options if table else chosen

    def automatic(name: str, names: dict[Any, str]) -> str:
        found = getattr(used, name)
        is_guess = found is not None and getattr(chosen, name) is None
        return f"Automatic: {names.get(found, found)}" if is_guess else "Automatic"

    def option(label: str, name: str, names: dict[Any, str]) -> None:
        control(
            st.selectbox,
            label,
            getattr(chosen, name),
            lambda value: reread(**{name: value}),
            options=[None, *names],
            format_func=lambda value: names.get(value, automatic(name, names)),
            placeholder=automatic(name, names),
            width=230,
        )

    with st.container(horizontal=True):
        if not table or used.header_row is not None:
            control(
                partial(st.number_input, value=None),  # so that it can be emptied again
                "Header row (0 for none)",
                chosen.header_row,
                lambda row: reread(header_row=row),
                min_value=0,
                placeholder=automatic("header_row", {}),
                width=230,
            )
        if not table or used.separator is not None:
            option("Separator", "separator", SEPARATORS)
        if not table or used.encoding:
            option("Encoding", "encoding", ENCODINGS)
        option("Decimal mark", "decimal", _ANSWERS["decimal"])
        option("Date order", "date_order", _ANSWERS["date_order"])
    control(
        st.toggle,
        "Flip rows and columns",
        chosen.flip,
        lambda on: reread(flip=on),
        help="For a file in which each column is one of the things to group.",
    )
    if not table:
        return None
    with st.container(horizontal=True):
        column = st.selectbox("Column", [*table.kinds], width=230)
        control(
            st.selectbox,
            "Its type",
            table.kinds[column],
            lambda kind: reread(types={**chosen.types, column: kind}),
            options=["number", "date", "text"],
            width=230,
        )
        last = int(table.row_numbers[-1])
        return st.number_input("Show the rows around row", 1, last, None, width=230)
