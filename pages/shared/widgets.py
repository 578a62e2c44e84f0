"""Pieces that several pages are built from."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from kmeans_core.base.notices import Notice
from kmeans_core.base.wording import count
from kmeans_core.tables.table import PASTED_CELLS
from kmeans_core.uses.texts import PASTED_LINES
from pages.shared.state.workspace import Opened, Workspace
from pages.shared.text import plain

if TYPE_CHECKING:
    from kmeans_core.figures.chart import Chart

_Value = TypeVar("_Value")
_Items = TypeVar("_Items", bound=Any)  # a list or an array

# No button that sends a chart to Plotly's cloud, and no logo that links out.
_TOOLBAR = {"modeBarButtons": [["toImage"]], "displaylogo": False}


class PageEnds(Exception):
    """A page has no more to show. Unlike `st.stop`, this lets the frame around it finish."""


def control(
    widget: Callable[..., Any],
    label: str,
    value: _Value,
    change: Callable[[_Value], object],
    *,
    key: str = "",
    **options: Any,
) -> None:
    """A widget that shows `value` and reports a new one. The widget itself owns no state."""
    key = key or re.sub(r"\W+", "_", label.lower()).strip("_")
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: change(st.session_state[key]), **options)


def choice(
    label: str,
    value: _Value,
    names: Mapping[Any, str],
    change: Callable[[_Value], object],
    **options: Any,
) -> None:
    """One of a few options, all in view."""
    options |= {"options": [*names], "format_func": names.get, "required": True, "wrap": True}
    control(st.segmented_control, label, value, change, **options)


def edited_table(
    frame: Any,
    name: str,
    change: Callable[[dict[Any, dict[str, Any]]], None],
    *,
    editable: Sequence[str],
    **options: Any,
) -> None:
    """Like `control`, for a table. `change` gets the new cells, by the frame's index and column."""

    def differing(key: str) -> dict[Any, dict[str, Any]]:
        edits = st.session_state.get(key, {}).get("edited_rows", {})
        rows = {int(place): cells for place, cells in edits.items()}
        new = {
            frame.index[place]: {
                c: v for c, v in cells.items() if c in frame and v != frame[c].iloc[place]
            }
            for place, cells in rows.items()
            if place < len(frame)
        }
        return {row: cells for row, cells in new.items() if cells}

    # The editor stays, and so keeps its scroll, unless it holds an edit that is no longer true.
    turn = st.session_state.setdefault(f"{name}_turn", 0)
    if differing(f"{name}_{turn}"):
        turn = st.session_state[f"{name}_turn"] = turn + 1
    key, fixed = f"{name}_{turn}", [column for column in frame.columns if column not in editable]
    st.data_editor(
        frame,
        key=key,
        on_change=lambda: change(differing(key)),
        disabled=[*fixed, "_index"],
        placeholder="",
        **options,
    )


def show_refusal_near(workspace: Workspace, control_name: str) -> None:
    if workspace.refusal and workspace.refusal.near == control_name:
        st.error(plain(f"{workspace.refusal.reason} Nothing was changed."))


def heading(title: str, workspace: Workspace) -> None:
    """A page's title, and a word if the table is only a sample."""
    st.title(title, anchor=False)
    way_back(workspace)
    if workspace.lost:
        ask_for_table_again(workspace.lost, title)
    elif title != "Data" and not workspace.project.inside and not workspace.project.files:
        st.caption(
            f"This is the {workspace.project.name} sample. Upload your own table on the Data page."
        )


def way_back(workspace: Workspace) -> None:
    if (inside := workspace.project.inside) and (outer := workspace.project.outer):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Back out",
                icon=":material/arrow_back:",
                on_click=workspace.propose,
                args=(lambda _: outer,),
                size="small",
            )
            st.caption(
                plain(f"You are looking inside {inside.title[0].lower()}{inside.title[1:]}.")
            )


def ask_for_table_again(lost: Opened, title: str) -> None:
    """`title` is the present page's."""
    home, path = ("Customers", "uses/customers") if lost.is_log else ("Data", "explore/data")
    ask_for_file_again(lost, "here" if title == home else f"on the {home} page")
    if title != home:
        st.page_link(f"pages/{path}.py", label=f"**Go to {home}**", icon=":material/upload:")


def ask_for_file_again(lost: Opened, where: str = "here") -> None:
    step = f"Upload **{plain(lost.file)}**"
    if lost.file in (PASTED_CELLS, PASTED_LINES):
        step = f"Paste the same {lost.file.split()[-1]}"
    st.warning(
        f"The page was reloaded or the app restarted, so your data is gone from its memory. {step} "
        f"once more {where}, and your choices come back."
    )


def lead(text: str, key: str = "lead") -> None:
    """The page's answer, in a plain sentence."""
    st.container(key=key).markdown(plain(text))


def show_chart(chart: "Chart", key: str | None = None) -> None:
    with st.container(gap="xsmall"):
        st.markdown(f"**{plain(chart.title)}**")
        st.plotly_chart(chart.figure, config=_TOOLBAR, alt=chart.title, key=key)
        if chart.note:
            st.caption(plain(chart.note))


def download(label: str, build: Callable[[], bytes | str], name: str, **options: Any) -> None:
    """The file is built only when it is asked for, and the page stays as it is."""
    st.download_button(label, build, name, on_click="ignore", icon=":material/download:", **options)


def show_notices(notices: Iterable[Notice]) -> None:
    """The first few in view, and the rest folded away."""
    texts = [plain(notice.text) for notice in notices]
    most = 4 if len(texts) == 4 else 3
    if texts[:most]:
        st.info("\n".join(f"- {text}" for text in texts[:most]) if len(texts) > 1 else texts[0])
    if texts[most:]:
        with st.expander(count(len(texts) - most, "more notice")):
            st.markdown("\n".join(f"- {text}" for text in texts[most : most + 200]))


def show_open_tab(parts: Mapping[str, Callable[..., None]], key: str, *arguments: object) -> None:
    """A tab for each part. Only the open one is computed."""
    for tab, show in zip(
        st.tabs([*parts], key=key, on_change="rerun"), parts.values(), strict=True
    ):
        if tab.open:
            with tab:
                show(*arguments)


def show_open_folds(parts: Mapping[str, Callable[..., None]], *arguments: object) -> None:
    """A fold for each part. Only the open ones are computed."""
    with st.container(gap="xsmall"):
        for title, show in parts.items():
            with (fold := st.expander(title, key=show.__name__, on_change="rerun")):
                if fold.open:
                    show(*arguments)


def page_of(items: _Items, size: int, key: str) -> _Items:
    """Some of a long list, with a control to turn to the rest."""
    if len(items) <= size:
        return items
    with st.container(horizontal=True, vertical_alignment="center"):
        page = st.pagination(-(-len(items) // size), key=f"{key}_{len(items)}")
        first, last = (page - 1) * size + 1, min(page * size, len(items))
        st.caption(f"Showing {first:,} to {last:,} of {len(items):,}")
    shown: _Items = items[(page - 1) * size : page * size]
    return shown


def next_page(path: str, label: str, detour: tuple[str, str] | None = None) -> None:
    """`detour` is the path and label of a page to offer beside it."""
    st.divider()
    with st.container(horizontal=True):
        icon = ":material/arrow_forward:"
        st.page_link(f"pages/{path}.py", label=f"**Next: {label}**", icon=icon)
        if detour:
            st.page_link(f"pages/{detour[0]}.py", label=detour[1], icon=":material/play_arrow:")
