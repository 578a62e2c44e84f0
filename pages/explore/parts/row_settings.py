"""Filters: which rows are clustered."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from kmeans_core.columns.survey import kind_of, survey
from kmeans_core.columns.values import day_number, day_of
from kmeans_core.features.overview import common_values, value_range
from kmeans_core.recipe import Filter
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import control, show_refusal_near

_VALUES_LISTED = 1_000


def filters(workspace: Workspace) -> None:
    rows, rules = workspace.rows(), {rule.column: rule for rule in workspace.project.recipe.filters}
    homes = {name: table for table in (rows.table, rows.lines) for name in table.kinds}
    column = st.selectbox("By column", homes, index=None, width=300, placeholder="Choose a column")

    def put(name: str, **changes: Any) -> None:
        rule = replace(rules.get(name, Filter(name)), **changes) if changes else Filter(name)
        workspace.change(
            "filters",
            filters=[
                each for each in (rules | {name: rule}).values() if each != Filter(each.column)
            ],
        )

    if column and survey(homes[column])[column].role != "blank":
        table, rule, about = (
            homes[column],
            rules.get(column, Filter(column)),
            survey(homes[column])[column],
        )
        left, right = st.columns(2)
        if table.kinds[column] != "text" and (
            about.role != "id" and not kind_of(about).IS_GROUPING
        ):
            low, high = value_range(table, column)
            for place, label, end, value in (
                (left, "From", "low", rule.low),
                (right, "To", "high", rule.high),
            ):
                if table.kinds[column] == "date":
                    control(
                        partial(place.date_input, value=None),
                        label,
                        day_of(value),
                        partial(_put_day, put, column, end),
                        key=f"date_{end}",
                        min_value=day_of(low),
                        max_value=day_of(high),
                    )
                else:
                    control(
                        partial(place.number_input, value=None),
                        label,
                        value,
                        partial(_put_end, put, column, end),
                        format="%.10g",
                        placeholder=f"{low if end == 'low' else high:.10g}",
                    )
        else:
            values = [
                *dict.fromkeys(
                    [*common_values(table, column, _VALUES_LISTED), *rule.drop, *(rule.keep or ())]
                )
            ]
            options: dict[str, Any] = {
                "options": values,
                "accept_new_options": len(values) >= _VALUES_LISTED,
            }
            control(
                left.multiselect,
                "Leave out",
                [*rule.drop],
                lambda drop: put(column, drop=tuple(drop)),
                **options,
            )
            control(
                right.multiselect,
                "Or keep only",
                [*(rule.keep or ())],
                lambda keep: put(column, keep=tuple(keep) or None),
                **options,
            )
    show_refusal_near(workspace, "filters")
    with st.container(horizontal=True):
        for name in rules:
            st.button(
                plain(f"Remove the filter on {name}"),
                on_click=put,
                args=(name,),
                icon=":material/close:",
            )


def _put_end(put: Callable[..., None], column: str, end: str, value: float | None) -> None:
    put(column, **{end: value})


def _put_day(put: Callable[..., None], column: str, end: str, day: date | None) -> None:
    put(column, **{end: day and day_number(day, at_end=end == "high")})
