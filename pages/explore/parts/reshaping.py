"""Reshaping without a spreadsheet: one row per…, spreading a long table, and new columns."""

from dataclasses import replace
from datetime import date
from functools import partial
from itertools import cycle
from typing import Any

import streamlit as st

from kmeans_core.features.overview import first_rows
from kmeans_core.project import Project
from kmeans_core.recipe import Grouping, How, NewColumn
from kmeans_core.shape import new_columns
from kmeans_core.shape.proposals import (
    HOWS,
    one_row_per,
    regrouped,
    spread_over,
    summary_of,
    usual_spread,
)
from kmeans_core.tables.names import key, unused
from kmeans_core.tables.table import Table
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import control, show_refusal_near

_SPREAD_HOWS: dict[How, str] = {"sum": "Sum", "mean": "Mean", "rows": "Number of lines"}


def one_row_per_key(workspace: Workspace) -> None:
    table, grouping = workspace.rows().lines, workspace.recipe.grouping

    def regroup(name: str | None) -> None:
        changes = (
            regrouped(table, name, grouping).changes_to(workspace.project.recipe)
            if name
            else {"grouping": None}
        )
        workspace.change("shape", **changes)

    st.caption("If the rows are order lines, cluster customers, products or states instead.")
    with st.container(horizontal=True):
        control(
            st.selectbox,
            "One row per",
            grouping.key if grouping else None,
            regroup,
            key="group_key",
            options=[None, *table.kinds],
            format_func=lambda name: name or "line of the file",
            placeholder="line of the file",
            width=240,
        )
        is_spread = grouping and _spread(workspace, table, grouping)
    show_refusal_near(workspace, "shape")
    if grouping:
        if not is_spread:
            _summaries(workspace, table, grouping)
        st.dataframe(
            first_rows(workspace.rows().table, 50, 60), hide_index=True, height=220, placeholder=""
        )


def _spread(workspace: Workspace, table: Table, grouping: Grouping) -> bool:
    """Returns whether the table is spread."""
    first = next((summary for summary in grouping.summaries if summary.where), None)
    values, how = (first.column, first.how) if first else (None, None)
    now: dict[str, Any] = {"over": first and first.where, "values": values, "how": how}

    def change(part: str, value: str | None) -> None:
        def spreading(project: Project) -> Project:
            parts: dict[str, Any] = now | {part: value}
            if not parts["over"]:
                return project.changed(grouping=one_row_per(table, grouping.key).grouping)
            if not first:
                parts["values"], parts["how"] = usual_spread(table, grouping.key, parts["over"])
            return project.changed(grouping=spread_over(table, grouping.key, **parts))

        workspace.propose(spreading, "shape")

    control(
        st.selectbox,
        "One column for each",
        now["over"],
        partial(change, "over"),
        options=[None, *(name for name in table.kinds if name != grouping.key)],
        format_func=lambda name: (
            "summary below"
            if not name
            else f"month of {name}"
            if table.kinds[name] == "date"
            else name
        ),
        placeholder="summary below",
        width=240,
    )
    if first:
        numbers = [name for name, kind in table.kinds.items() if kind == "number" or name == values]
        options = _SPREAD_HOWS
        control(
            st.selectbox,
            "Holding the",
            how,
            partial(change, "how"),
            options=[*options],
            format_func=options.get,
            width=170,
        )
        control(st.selectbox, "Of", values, partial(change, "values"), options=numbers, width=200)
    return first is not None


def _summaries(workspace: Workspace, table: Table, grouping: Grouping) -> None:
    def summarize(how: How, names: list[str]) -> None:
        kept = [s for s in grouping.summaries if s.how != how or s.column in names]
        have = {s.column for s in kept if s.how == how}
        summaries = *kept, *(summary_of(name, how) for name in names if name not in have)
        workspace.change("shape", grouping=replace(grouping, summaries=summaries))

    for place, (how, (title, kinds)) in zip(cycle(st.columns(2)), HOWS.items(), strict=False):
        chosen = [*dict.fromkeys(s.column for s in grouping.summaries if s.how == how)]
        options = [name for name, kind in table.kinds.items() if kind in kinds or name in chosen]
        control(
            place.multiselect, title, chosen, partial(summarize, how), options=options, wrap=True
        )


def add_a_column(workspace: Workspace) -> None:
    table, recipe = workspace.rows().table, workspace.project.recipe
    how = st.segmented_control(
        "Make a",
        [*new_columns.HOWS],
        default="ratio",
        format_func=new_columns.HOWS.__getitem__,
        required=True,
        wrap=True,
    )
    kinds = ("number",) if how in ("sum", "ratio") else ("number", "date")
    options, until = [name for name, kind in table.kinds.items() if kind in kinds], None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if how == "sum":
            picked = st.multiselect("Of the columns", options, wrap=True)
        else:
            labels = {
                "difference": ("Take", "Minus"),
                "ratio": ("Divide", "By"),
                "years": ("From the date or year in",),
            }[how]
            boxes = [st.selectbox(label, options, None, width=220) for label in labels]
            picked = [name for name in boxes if name] if all(boxes) else []
        if how == "years":
            until = st.date_input(
                "Up to", date.today(), date(1900, 1, 1), date(2200, 1, 1), width=160
            ).isoformat()
        usual = new_columns.usual_name(how, picked) if picked else ""
        typed = st.text_input("Its name", placeholder=usual, width=220).strip()
        name = unused(typed or usual, {*map(key, [*table.kinds, *workspace.rows().lines.kinds])})
        added = (*recipe.new_columns, NewColumn(name, how, tuple(picked), until))
        features = recipe.columns if recipe.columns is None else [*recipe.columns, name]
        changes = {"near": "new column", "new_columns": added, "columns": features}
        st.button("Add it", disabled=not picked, on_click=workspace.change, kwargs=changes)
    show_refusal_near(workspace, "new column")
    with st.container(horizontal=True):
        for new in recipe.new_columns:
            rest = [other for other in recipe.new_columns if other != new]
            features = [n for n in recipe.columns or () if n != new.name] or None
            st.button(
                plain(f"Remove {new.name}"),
                on_click=workspace.change,
                kwargs={"new_columns": rest, "columns": features},
                icon=":material/close:",
            )
