"""Settings for which rows are clustered: filters, and "one row per…"."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import cycle
from typing import Any

import streamlit as st

from kmeans_core.columns.survey import survey
from kmeans_core.columns.values import day_number, day_of
from kmeans_core.features.overview import common_values, first_rows, value_range
from kmeans_core.recipe import Filter, Grouping, How
from kmeans_core.shape.rows import HOWS, suggest_grouping, summary_of
from pages.shared.text import plain
from pages.shared.widgets import control
from pages.shared.workspace import Workspace

_VALUES_LISTED = 1_000


def filters(workspace: Workspace) -> None:
    rows, rules = workspace.rows(), {rule.column: rule for rule in workspace.recipe.filters}
    homes = {name: table for table in (rows.table, rows.source) for name in table.kinds}
    column = st.selectbox("By column", homes, index=None, width=300, placeholder="Choose a column")

    def put(name: str, **changes: Any) -> None:
        rule = replace(rules.get(name, Filter(name)), **changes) if changes else Filter(name)
        workspace.change(
            filters=[
                each for each in (rules | {name: rule}).values() if each != Filter(each.column)
            ]
        )

    if column and survey(homes[column])[column].role != "blank":
        table, rule, about = (
            homes[column],
            rules.get(column, Filter(column)),
            survey(homes[column])[column],
        )
        left, right = st.columns(2)
        if about.role in ("amount", "date") or (
            about.role == "constant" and table.kinds[column] != "text"
        ):
            low, high = value_range(table, column)
            for place, label, end, value in (
                (left, "From", "low", rule.low),
                (right, "To", "high", rule.high),
            ):
                if table.kinds[column] == "date":
                    control(
                        place.date_input,
                        label,
                        day_of(value),
                        partial(_put_day, put, column, end),
                        key=f"date_{end}",
                        min_value=day_of(low),
                        max_value=day_of(high),
                    )
                else:
                    control(
                        place.number_input,
                        label,
                        value,
                        partial(_put_end, put, column, end),
                        format="%g",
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


def one_row_per(workspace: Workspace) -> None:
    table, grouping = workspace.table(), workspace.recipe.grouping
    columns = survey(table)

    def regroup(new: Grouping | None) -> None:
        kept = [rule for rule in workspace.recipe.filters if rule.column in table.kinds]
        workspace.change(grouping=new, columns=None, filters=kept)

    st.caption("If the rows are order lines, cluster customers, products or states instead.")
    control(
        st.selectbox,
        "One row per",
        grouping.key if grouping else None,
        lambda key: regroup(suggest_grouping(columns, key) if key else None),
        key="group_key",
        options=[None, *columns],
        format_func=lambda name: name or "line of the file",
        placeholder="line of the file",
        width=300,
    )
    if not grouping:
        return

    def summarize(how: How, names: list[str]) -> None:
        kept = [s for s in grouping.summaries if s.how != how or s.column in names]
        have = {s.column for s in kept if s.how == how}
        regroup(
            replace(
                grouping, summaries=(*kept, *(summary_of(n, how) for n in names if n not in have))
            )
        )

    places = st.columns(2)
    for place, (how, (title, kinds)) in zip(cycle(places), HOWS.items(), strict=False):
        chosen = [*dict.fromkeys(s.column for s in grouping.summaries if s.how == how)]
        options = [name for name, kind in table.kinds.items() if kind in kinds]
        control(
            place.multiselect, title, chosen, partial(summarize, how), options=options, wrap=True
        )
    grouped = workspace.rows().table
    st.dataframe(first_rows(grouped, 50, 60), hide_index=True, height=220, placeholder="")
