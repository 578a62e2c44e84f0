"""The panels about whatever is selected on the map: a cluster, some rows, or one row."""

from functools import partial

import streamlit as st

from kmeans_core.analysis import Analysis
from kmeans_core.base.arrays import Ints
from kmeans_core.base.palette import ACCENT, GRAY
from kmeans_core.explain import rows as single_rows
from kmeans_core.explain.selection import Selection
from kmeans_core.export.delimited import to_csv
from kmeans_core.export.file_names import csv_name
from kmeans_core.export.labelled import only_rows
from kmeans_core.figures.clusters import pulls
from kmeans_core.figures.columns import gap_chart
from kmeans_core.narrowing import with_rows_set_aside
from pages.shared.map.map_state import MapState
from pages.shared.state.workspace import Workspace
from pages.shared.text import plain
from pages.shared.widgets import download, show_chart

_LISTED = 1_000


def show_findings(workspace: Workspace, state: MapState, selection: Selection) -> None:
    if len(selection.rows) == 1 and selection.cluster is None:
        _one_row(workspace, state, selection)
    elif len(selection.rows):
        st.markdown(plain(f"{selection.sentence} {selection.remarks}"))
        if selection.members:
            st.caption(plain(selection.members))
        _actions(workspace, state, selection)
        if selection.telling:
            keys = (("Selected", ACCENT), ("The rest", GRAY))
            st.caption(" ".join(f':color[■]{{foreground="{shade}"}} {key}' for key, shade in keys))
        for place, gap in enumerate(selection.telling):
            show_chart(gap_chart(selection, gap), f"gap_{place}")
    else:
        st.button("Clear", on_click=state.select, args=(None,))


def _one_row(workspace: Workspace, state: MapState, selection: Selection) -> None:
    result, row = selection.result, int(selection.rows[0])
    cluster = int(result.assigned[row])
    st.button(
        f"Show all {result.sizes[cluster]:,} in its {result.describer.word}",
        type="primary",
        on_click=state.select_cluster,
        args=(cluster,),
    )
    _actions(workspace, state, selection)
    why = single_rows.why(result, row)
    if result.describer.has_features:
        show_chart(pulls(result, why))
    else:
        about = result.describer.about_rows(result, selection.rows)
        st.markdown(plain(f"{why.in_words(result.names)} {about}"))


def _actions(workspace: Workspace, state: MapState, selection: Selection) -> None:
    result, cluster = selection.result, selection.cluster
    rows = result.describer.noun(result).counted(len(selection.rows))
    with st.container(horizontal=True, gap="xsmall"):
        if cluster is not None:
            st.button(
                "Look inside",
                on_click=workspace.look_inside,
                args=(cluster,),
                help=f"This {result.describer.word} becomes a table of its own, to be split again.",
            )
        st.button(
            "Set aside",
            on_click=workspace.propose,
            args=(partial(with_rows_set_aside, result=result, rows=selection.rows),),
            kwargs={"label": f"setting aside {rows}"},
            help="They stop shaping the clusters, and still get their nearest one.",
        )
        st.button("Clear", type="tertiary", on_click=state.select, args=(None,))


def show_rows(selection: Selection) -> None:
    result, rows = selection.result, selection.listed
    noun = result.describer.noun(result)
    if not len(rows):
        return
    if len(rows) == 1 and len(selection.rows) and selection.cluster is None:
        st.markdown(f"**This {noun.one}, and those most like it**")
        _list(result, single_rows.with_similar(result, int(rows[0])))
        return
    column, falling = None, False
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = csv_name(result.prepared.table, "selection")
        label = f"These {noun.counted(len(rows))}" if len(rows) > 1 else f"This {noun.one}"
        download(label, lambda: to_csv(only_rows(result, rows)), name)
        if len(rows) > _LISTED:  # The table's own sorting would see only those listed.
            column = st.selectbox(
                "Sort by",
                [None, *single_rows.listed_columns(result)],
                format_func=lambda name: result.prepared.label(name) if name else "Most typical",
                placeholder="Most typical",
                width=220,
            )
            falling = st.toggle("Reversed")
            st.caption(f"The first {_LISTED:,} are listed. The download has them all.")
        elif len(selection.rows) > 1:
            st.caption("The most typical come first. Click a heading to sort.")
    first = single_rows.in_order(result, rows, column, falling, _LISTED)
    _list(result, first)


def _list(result: Analysis, rows: Ints) -> None:
    frame = single_rows.listed_rows(result, rows)
    st.dataframe(
        frame,
        placeholder="",
        column_config={single_rows.PICTURE: st.column_config.ImageColumn()},
        row_height=96 if single_rows.PICTURE in frame else None,
        key=f"{rows[0]} {len(rows)}",  # Or it would keep the last table's widths and sorting.
    )
