"""How a file is read: the questions that it leaves open, and the options to read it otherwise."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from kmeans_core.tables.encodings import ENCODINGS
from kmeans_core.tables.table import ReadOptions, Table
from kmeans_core.tables.text import SEPARATORS
from pages.shared.text import plain
from pages.shared.widgets import control

Reread = Callable[[ReadOptions], None]

_ANSWERS = {
    "decimal": {".": "Point, as in 1,234.5", ",": "Comma, as in 1.234,5"},
    "date_order": {"day": "Day first", "month": "Month first"},
}


def ask_questions(table: Table, chosen: ReadOptions, reread: Reread) -> None:
    for question in table.questions:
        option = question.topic.removeprefix("ask_")
        st.warning(plain(question.text))
        buttons = st.container(horizontal=True)
        for value, label in _ANSWERS[option].items():
            answer: dict[str, Any] = {option: value}
            buttons.button(label, on_click=reread, args=(replace(chosen, **answer),))


def reading_options(table: Table | None, chosen: ReadOptions, reread: Reread) -> None:
    """`table` is None if the file could not be read at all."""
    used = table.options if table else chosen

    def option(label: str, name: str, names: dict[Any, str], **resets: Any) -> None:
        found = getattr(used, name)
        automatic = "Automatic" + (
            f": {names.get(found, found)}"
            if found is not None and getattr(chosen, name) is None
            else ""
        )
        control(
            st.selectbox,
            label,
            getattr(chosen, name),
            lambda value: reread(replace(chosen, **resets, **{name: value})),
            options=[None, *names],
            format_func=lambda value: names.get(value, automatic),
            placeholder=automatic,
            width=210,
        )

    with st.container(horizontal=True):
        if table and table.sheets:
            option("Sheet", "sheet", {name: name for name in table.sheets}, header_row=None)
        elif not table or used.encoding:
            option("Separator", "separator", SEPARATORS)
            option("Encoding", "encoding", ENCODINGS)
        if not table or used.header_row is not None:
            option("Header row", "header_row", {0: "none"} | {n: f"row {n}" for n in range(1, 151)})
        option("Decimal mark", "decimal", _ANSWERS["decimal"])
        option("Date order", "date_order", _ANSWERS["date_order"])
    if table:
        with st.container(horizontal=True):
            column = st.selectbox("Column", [*table.kinds], width=210)
            control(
                st.selectbox,
                "Its type",
                table.kinds[column],
                lambda kind: reread(replace(chosen, types={**chosen.types, column: kind})),
                options=["number", "date", "text"],
                width=210,
            )
